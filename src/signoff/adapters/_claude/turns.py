"""A turn, from its prompt or its saved calls to its answer.

With no pause it is one process of the CLI. After one, each call that has yet to run takes one.
"""

import asyncio
import json
import re
from collections.abc import AsyncIterator
from dataclasses import asdict, replace
from typing import Any

from claude_agent_sdk import (
    AssistantMessage,
    ClaudeAgentOptions,
    ClaudeSDKClient,
    ResultError,
    ResultMessage,
    StreamEvent,
)

from signoff import Call, Invalid, Paused
from signoff.adapters._calls import Offer, Rerouted, ToolCall
from signoff.adapters._claude.calls import LiveCall, Restart
from signoff.adapters._claude.gate import asked_for
from signoff.adapters._claude.hooks import Ended, Hooks
from signoff.adapters._claude.options import for_watching
from signoff.adapters._claude.sessions import Sessions
from signoff.adapters._claude.state import State, Use, added
from signoff.adapters._claude.tools import RESULT, Tools, serving
from signoff.adapters._leg import Leg
from signoff.adapters._values import NOTE

_COMEBACK = 120
_GO_ON = {"CLAUDE_CODE_RESUME_INTERRUPTED_TURN": "1"}
"""Has the CLI ask its model again when a session ends in results."""


class ClaudeTurn:
    def __init__(self, leg: Leg, options: ClaudeAgentOptions) -> None:
        self._leg, self._options = leg, options
        self._tools, self._sessions, self._state = Tools(), Sessions(options), State()

    async def advance(self) -> tuple[Any, State, ResultMessage]:
        leg, sessions = self._leg, self._sessions
        await self._tools.meet(self._options)
        self._state = state = await sessions.load(leg.state)
        if prompt := leg.prompt:
            await leg.directions([{"role": "user", "content": prompt}])
            await sessions.leave_out_later(state)
        held = [] if prompt else state.held
        while True:
            hooks = Hooks(leg, self._options, self._tools, sessions, state)
            state.held = hooks.relays.held = held
            try:
                result = await self._launch(hooks, prompt)
                break
            except Restart:
                prompt = None
        output = result.result if result.structured_output is None else result.structured_output
        return output, State(state.session, sessions.last, held=held), result

    async def history(self, notes: list[str]) -> State:
        """The state for the turn after this one, which may not have come to its end."""
        state = await self._sessions.load(self._leg.state)
        if state.calls:
            await self._tools.meet(self._options)
            for use in state.open:
                so_far = await asyncio.to_thread(self._leg.so_far, self._asked(use), RESULT)
                self._settle(state, use, so_far.text, so_far.is_error, so_far.stands)
            await self._sessions.rebuild(state, in_place=False)
            state.at = self._sessions.last
        return State(state.session, state.at, [*state.to_tell, *notes])

    async def _launch(self, hooks: Hooks, prompt: str | None) -> ResultMessage:
        state, sessions = self._state, self._sessions
        options = for_watching(self._options)
        if prompt is None:
            options = await self._come_back(hooks, options)
        hooks.relays.own_prompt = prompt is None or prompt.startswith(NOTE)
        uses, cost, given = state.uses, sessions.cost, self._leg.options
        try:
            result = await self._converse(hooks, replace(options, resume=state.session), prompt)
        finally:
            self._leg.options = given  # Calls wait in place while a sub-agent is in the background.
            await hooks.gate.abandon()
        for child in hooks.children.values():  # They end with the CLI's process.
            await asyncio.to_thread(child.finish)
        if result:
            state.session = result.session_id
            result = self._count(result, uses, cost)
        await sessions.read(state.session)
        if isinstance(stop := hooks.gate.stop, Ended) and result:
            await sessions.rebuild(state, self._owns_session)
            result, stop = self._ended(hooks, result), None
        if result and result.deferred_tool_use:
            stop = stop or Invalid("A hook of a settings file deferred a call. Have a rule ask.")
        if result and not result.is_error and not stop:
            return result
        if state.calls and (stop is None or isinstance(stop, Restart | Paused)):
            await self._leg.save(state=state)
        if stop:
            raise stop
        raise self._failure(result)

    async def _converse(
        self, hooks: Hooks, options: ClaudeAgentOptions, prompt: str | None
    ) -> ResultMessage | None:
        result, token = None, serving.set(hooks.gate.serve)
        try:
            async with ClaudeSDKClient(hooks.install(options)) as client:
                if prompt:
                    await client.query(self._as_sent(prompt))
                patience = None if prompt or hooks.is_called else _COMEBACK
                async with asyncio.timeout(patience) as hooks.deadline:
                    async for message in client.receive_response():
                        if _is_the_models(message) and not hooks.is_called:
                            await client.interrupt()
                            raise Invalid("The CLI calls no hook, so nothing can be gated.")
                        hooks.see(message)
                        result = message if isinstance(message, ResultMessage) else result
        except TimeoutError:
            raise Invalid(
                f"The CLI did not go on with session {options.resume}. Use the one that comes "
                "with the Claude Agent SDK."
            ) from None
        finally:
            serving.reset(token)
        return result

    async def _as_sent(self, prompt: str) -> AsyncIterator[dict[str, Any]]:
        """The CLI reads a file for "@path", and runs what a "/command" has in it, with no hook."""
        hidden = ["Read"] * bool(re.search(r"(^|\s)@", prompt))
        hidden += ["Bash", "Skill"] * bool(re.match(r"\s*/(?!(compact|context|cost)\b)", prompt))
        found = [await asyncio.to_thread(self._leg.scrutiny, Offer(each)) for each in hidden]
        is_verbatim = any(each.holds for each in found) or (hidden and prompt.startswith(NOTE))
        message = {"role": "user", "content": prompt}
        sent = {"type": "user", "message": message, "parent_tool_use_id": None}
        yield sent | ({"client_composed": True} if is_verbatim else {})

    async def _come_back(self, hooks: Hooks, options: ClaudeAgentOptions) -> ClaudeAgentOptions:
        """Have the session end with the next call to make, and the limits go on from before."""
        state, sessions, live = self._state, self._sessions, None
        while state.open and live is None:
            live = await self._next(state.open[0])
        if state.calls:
            marked = (live.use, live.tool, live.shown) if live else None
            await sessions.rebuild(state, self._owns_session, marked)
            await self._leg.save(state=state)
        hooks.is_back = True
        if live:
            hooks.gate.expect(live)
        else:
            options = replace(options, env=options.env | _GO_ON)
        if options.max_turns:
            hooks.is_at_limit = state.replies >= options.max_turns
            options = replace(options, max_turns=max(options.max_turns - state.replies, 1))
        if options.max_budget_usd is not None:
            left = options.max_budget_usd - state.spent
            hooks.is_at_limit |= left <= 0
            options = replace(options, max_budget_usd=left if left > 0 else None)
        # Naming "default" where the application named none would override its settings.
        mode: Any = state.mode if state.mode != "default" or options.permission_mode else None
        return replace(options, permission_mode=mode or options.permission_mode)

    async def _next(self, use: Use) -> LiveCall | None:
        """None if the call has come to its outcome with no need of the CLI."""
        leg, state = self._leg, self._state
        found = await asyncio.to_thread(leg.find, self._asked(use))
        tool = self._tool_of(use, found)
        if found and not self._needs_cli(found, tool):
            try:
                outcome = await leg.acall(self._asked(use, tool), _leave, RESULT)
            except Restart:  # It has just been approved.
                return await self._next(use)
            self._settle(state, use, outcome.text, outcome.is_error, outcome.stands)
            use.notice = outcome.notice if use.told is None else None
            return None
        shown = found.args if found and found.edited else use.args
        return LiveCall(use, leg, tool, shown, state.reason, state.ending, found is not None)

    def _needs_cli(self, found: Call, tool: str) -> bool:
        if found.review and found.review.status == "pending":
            return bool(self._leg.options.get("wait"))
        if found.status == "done" and not found.problem:
            # The application's hooks have yet to see a result that was held in its server.
            was_held = found.review and found.review.kind == "verification"
            return tool in self._tools.served and bool(was_held or not found.by)
        return not found.problem

    def _settle(self, state: State, use: Use, text: str, is_error: bool, stands: bool) -> None:
        kept = self._sessions.result(state, use)
        if stands and kept and not kept.get("is_error") and not use.has_placeholder:
            use.done = True
        else:
            use.tell(text, is_error)

    def _tool_of(self, use: Use, found: Call | None) -> str:
        if found is None:
            return use.tool
        for tool in (use.tool, *self._tools.served, *self._state.tools):
            if self._tools.offer(tool).name == found.tool:
                return tool
        raise Rerouted(found, use.tool)

    def _asked(self, use: Use, tool: str | None = None) -> ToolCall:
        return asked_for(self._tools, use, tool)

    @property
    def _owns_session(self) -> bool:
        """After a rewind, a process that it cut off may still be writing to the session."""
        return not self._leg.rewinds

    def _count(self, result: ResultMessage, uses: int, cost: float) -> ResultMessage:
        """The result as if one process had made the whole turn."""
        state, waiting = self._state, {each.id for each in self._state.open}
        state.spent += max((result.total_cost_usd or 0) - cost, 0)
        state.usage = added(state.usage, result.usage or {})
        denials = result.permission_denials or ()
        state.denials += [each for each in denials if each.get("tool_use_id") not in waiting]
        if not uses:
            return result
        return replace(
            result,
            num_turns=max(result.num_turns, 1) + uses,
            usage=state.usage,
            permission_denials=state.denials,
            # A session store does not keep the total cost.
            total_cost_usd=max(result.total_cost_usd or 0, state.spent),
        )

    def _ended(self, hooks: Hooks, result: ResultMessage) -> ResultMessage:
        result = replace(result, stop_reason=self._state.ending)
        if answer := self._state.answer:
            text = json.dumps(answer.args, ensure_ascii=False, separators=(",", ":"))
            result = replace(result, result=text, structured_output=answer.args)
            return replace(result, terminal_reason="completed")
        if hooks.relays.has_halted:
            return replace(result, result="", terminal_reason="hook_stopped")
        most = self._options.max_turns
        limit = "max_turns" if most and self._state.replies >= most else "max_budget_usd"
        result = replace(result, is_error=True, result=None)
        return replace(result, subtype=f"error_{limit}", terminal_reason=limit)

    def _failure(self, result: ResultMessage | None) -> ResultError:
        """The CLI would name what was left of a limit after a pause, and not the limit."""
        if result is None:
            return ResultError("Claude ended without an answer.")
        limit = {
            "error_max_turns": f"Reached maximum number of turns ({self._options.max_turns})",
            "error_max_budget_usd": f"Reached maximum budget (${self._options.max_budget_usd})",
        }.get(result.subtype)
        result = replace(result, errors=[limit]) if limit else result
        why = "; ".join(result.errors or ()) or result.result or result.subtype
        return ResultError(f"Claude ended without an answer: {why}", asdict(result))


async def _leave(_: Any) -> Any:
    raise Restart()


def _is_the_models(message: Any) -> bool:
    return isinstance(message, StreamEvent) or (
        isinstance(message, AssistantMessage) and message.model != "<synthetic>"
    )
