"""Runs a turn, from its prompt or its saved calls to its answer.

A turn with no pause takes one CLI process. After a pause, each call that has yet to run takes a
process of its own.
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
from signoff._executor.modes import in_thread
from signoff.adapters._calls import OfferedTool, Rerouted, ToolCall
from signoff.adapters._claude.calls import LiveCall, Restart
from signoff.adapters._claude.gate import tool_call_of
from signoff.adapters._claude.hooks import Ended, Hooks
from signoff.adapters._claude.options import for_gating
from signoff.adapters._claude.sessions import Sessions
from signoff.adapters._claude.state import State, ToolUse, added
from signoff.adapters._claude.tools import CODEC, Tools, serving, with_withdrawing
from signoff.adapters._resumable import ResumableTurn
from signoff.adapters._values import NOTE

_RESUME_TIMEOUT = 120
_GO_ON = {"CLAUDE_CODE_RESUME_INTERRUPTED_TURN": "1"}
"""Has the CLI ask its model again when a session ends in results."""


class ClaudeTurn:
    def __init__(self, main: ResumableTurn, options: ClaudeAgentOptions) -> None:
        self._main, self._options = main, options
        self._tools, self._sessions, self._state = Tools(), Sessions(options), State()

    async def advance(self) -> tuple[Any, State, ResultMessage]:
        main, sessions = self._main, self._sessions
        await self._tools.load_served(self._options)
        self._state = state = await sessions.load(main.state)
        if prompt := main.prompt:
            await main.directions([{"role": "user", "content": prompt}])
            await sessions.leave_out_later(state)
        held = [] if prompt else state.held
        while True:
            hooks = Hooks(main, self._options, self._tools, sessions, state)
            state.held = hooks.app_hooks.held = held
            try:
                result = await self._launch(hooks, prompt)
                break
            except Restart:
                prompt = None
        output = result.result if result.structured_output is None else result.structured_output
        return output, State(state.session, sessions.last, held=held), result

    async def history(self, notes: list[str]) -> State:
        """The state that the next turn starts from. This turn may be unfinished."""
        state = await self._sessions.load(self._main.state)
        if state.calls:
            await self._tools.load_served(self._options)
            for use in state.open:
                outcome_so_far = await in_thread(
                    self._main.outcome_so_far, self._tool_call(use), CODEC
                )
                self._set_result(
                    state,
                    use,
                    outcome_so_far.text,
                    outcome_so_far.is_error,
                    outcome_so_far.use_native,
                )
            await self._sessions.rebuild(state, in_place=False)
            state.at = self._sessions.last
        return State(state.session, state.at, [*state.to_tell, *notes])

    async def _launch(self, hooks: Hooks, prompt: str | None) -> ResultMessage:
        state, sessions = self._state, self._sessions
        options = for_gating(self._options)
        if self._main.withdraw:
            options = with_withdrawing(options, self._main.withdraw)
        if prompt is None:
            options = await self._prepare_resume(hooks, options)
        hooks.app_hooks.own_prompt = prompt is None or prompt.startswith(NOTE)
        uses, cost, given = state.uses, sessions.cost, self._main.options
        try:
            result = await self._converse(hooks, replace(options, resume=state.session), prompt)
        finally:
            self._main.options = given  # Undo the `wait` that a background sub-agent sets.
            await hooks.gate.abandon()
        for child in hooks.children.values():  # They end with the CLI's process.
            await in_thread(child.finish)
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
            await self._main.save(state=state)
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
                timeout = None if prompt or hooks.is_called else _RESUME_TIMEOUT
                async with asyncio.timeout(timeout) as hooks.deadline:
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
        """The prompt's message.

        It is sent verbatim if it has an "@path" or a "/command" that a rule could stop, since the
        CLI acts on those without calling a hook.
        """
        hidden = ["Read"] * bool(re.search(r"(^|\s)@", prompt))
        hidden += ["Bash", "Skill"] * bool(re.match(r"\s*/(?!(compact|context|cost)\b)", prompt))
        found = [await in_thread(self._main.possible_actions, OfferedTool(each)) for each in hidden]
        is_verbatim = any(each.holds for each in found) or (hidden and prompt.startswith(NOTE))
        message = {"role": "user", "content": prompt}
        sent = {"type": "user", "message": message, "parent_tool_use_id": None}
        yield sent | ({"client_composed": True} if is_verbatim else {})

    async def _prepare_resume(
        self, hooks: Hooks, options: ClaudeAgentOptions
    ) -> ClaudeAgentOptions:
        """End the session with the next call to make, and reduce the limits by what was used."""
        state, sessions, live = self._state, self._sessions, None
        while state.open and live is None:
            live = await self._next(state.open[0])
        if state.calls:
            marked = (live.use, live.tool, live.shown) if live else None
            await sessions.rebuild(state, self._owns_session, marked)
            await self._main.save(state=state)
        hooks.is_resuming = True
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

    async def _next(self, use: ToolUse) -> LiveCall | None:
        """Prepare an open call for the CLI. None if its outcome is known without the CLI."""
        main, state = self._main, self._state
        found = await in_thread(main.find, self._tool_call(use))
        tool = self._tool_of(use, found)
        if found and not self._needs_cli(found, tool):
            try:
                outcome = await main.acall(self._tool_call(use, tool), _restart, CODEC)
            except Restart:  # It has just been approved.
                return await self._next(use)
            self._set_result(state, use, outcome.text, outcome.is_error, outcome.use_native)
            use.notice = outcome.notice if use.told is None else None
            return None
        shown = found.args if found and found.edited else use.args
        return LiveCall(use, main, tool, shown, state.reason, state.ending, found is not None)

    def _needs_cli(self, found: Call, tool: str) -> bool:
        if found.review and found.review.status == "pending":
            return bool(self._main.options.get("wait"))
        if found.status == "done" and not found.problem:
            # The application's hooks have yet to see a result that was held in its server.
            was_held = found.review and found.review.kind == "verification"
            return tool in self._tools.served and bool(was_held or not found.by)
        return not found.problem

    def _set_result(
        self, state: State, use: ToolUse, text: str, is_error: bool, use_native: bool
    ) -> None:
        kept = self._sessions.result(state, use)
        if use_native and kept and not kept.get("is_error") and not use.has_placeholder:
            use.done = True
        else:
            use.tell(text, is_error)

    def _tool_of(self, use: ToolUse, found: Call | None) -> str:
        if found is None:
            return use.tool
        for tool in (use.tool, *self._tools.served, *self._state.tools):
            if self._tools.offer(tool).name == found.tool:
                return tool
        raise Rerouted(found, use.tool)

    def _tool_call(self, use: ToolUse, tool: str | None = None) -> ToolCall:
        return tool_call_of(self._tools, use, tool)

    @property
    def _owns_session(self) -> bool:
        """Whether the session may be rewritten in place.

        After a rewind, a process that was cut off may still be writing to it.
        """
        return not self._main.rewinds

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
        if hooks.app_hooks.has_halted:
            return replace(result, result="", terminal_reason="hook_stopped")
        most = self._options.max_turns
        limit = "max_turns" if most and self._state.replies >= most else "max_budget_usd"
        result = replace(result, is_error=True, result=None)
        return replace(result, subtype=f"error_{limit}", terminal_reason=limit)

    def _failure(self, result: ResultMessage | None) -> ResultError:
        """The error for a turn with no answer.

        It names the whole limit, where the CLI would name what was left of it after a pause.
        """
        if result is None:
            return ResultError("Claude ended without an answer.")
        limit = {
            "error_max_turns": f"Reached maximum number of turns ({self._options.max_turns})",
            "error_max_budget_usd": f"Reached maximum budget (${self._options.max_budget_usd})",
        }.get(result.subtype)
        result = replace(result, errors=[limit]) if limit else result
        why = "; ".join(result.errors or ()) or result.result or result.subtype
        return ResultError(f"Claude ended without an answer: {why}", asdict(result))


async def _restart(_: Any) -> Any:
    raise Restart()


def _is_the_models(message: Any) -> bool:
    return isinstance(message, StreamEvent) or (
        isinstance(message, AssistantMessage) and message.model != "<synthetic>"
    )
