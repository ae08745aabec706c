"""The gate's own hooks, for one process of the CLI."""

import asyncio
import uuid
from contextlib import suppress
from dataclasses import replace
from typing import Any

from claude_agent_sdk import ClaudeAgentOptions, HookMatcher, ToolResultBlock, UserMessage

from signoff import Cancelled
from signoff._executor.modes import in_thread
from signoff.adapters._calls import enclosing_call
from signoff.adapters._claude.app_hooks import AppHooks
from signoff.adapters._claude.calls import LiveCall, Restart
from signoff.adapters._claude.checks import Checks, HookOutput, denial, hook_output
from signoff.adapters._claude.gate import NOT_YET, Gate
from signoff.adapters._claude.sessions import Sessions
from signoff.adapters._claude.state import ANSWER, State, ToolUse
from signoff.adapters._claude.stream import Reply, Stream
from signoff.adapters._claude.tools import WITHDRAW, Tools
from signoff.adapters._helpers import with_value
from signoff.adapters._resumable import ResumableTurn
from signoff.adapters._turn import Turn
from signoff.adapters._values import NOTE, short_hash

_HOOK_TIMEOUT = 2_000_000
"""Seconds that a hook may wait: about the longest that the CLI's timers can count."""
_LATE = 2
"""Seconds by which a reply's message may come after the hook for one of its calls."""
_CLASH = "It did not run, as another call under way has its id. Make the call again."
_STOP = {"continue_": False}


class Ended(BaseException):
    """The turn ends with the calls that the CLI resumed at, though the CLI would continue."""


class Hooks:
    def __init__(
        self,
        main: ResumableTurn,
        options: ClaudeAgentOptions,
        tools: Tools,
        sessions: Sessions,
        state: State,
    ) -> None:
        self._main, self._options, self._tools = main, options, tools
        self._sessions, self._state = sessions, state
        self.stream, self.gate = Stream(main), Gate(main, options, tools, state)
        self._checks = Checks(self.stream)
        self.app_hooks = AppHooks(main, options, self.gate, self._checks)
        self.is_called = False
        self.deadline: asyncio.Timeout | None = None
        """The timeout by which the CLI must have called one of these hooks."""
        self.is_resuming = False
        """The CLI began with a session that ends in calls, and has not asked the model since."""
        self.is_at_limit = False
        self.children: dict[str, Turn] = {}
        self._reply: Reply | None = None
        self._early: dict[str, ToolResultBlock] = {}
        self._clashes: list[str] = []
        self._opening = asyncio.Lock()

    def install(self, options: ClaudeAgentOptions) -> ClaudeAgentOptions:
        hooks = self.app_hooks.hooks()
        ours: Any = {
            "UserPromptSubmit": self._prompted,
            "PreToolUse": self._before,
            "PostToolUse": self._after,
            "PostToolBatch": self._after_batch,
        }
        for event, hook in ours.items():
            # By default the tool runs when its hook fails.
            matcher = HookMatcher(hooks=[hook], timeout=_HOOK_TIMEOUT, on_failure="block")
            hooks[event] = [*hooks.get(event, ()), matcher]
        callback = options.can_use_tool and self.app_hooks.can_use_tool
        return replace(options, hooks=hooks, can_use_tool=callback)

    def see(self, message: Any) -> None:
        self.stream.see(message)
        for block in message.content if isinstance(message, UserMessage) else ():
            if not isinstance(block, ToolResultBlock):
                continue
            if (id := block.tool_use_id) in self._clashes:
                self._clashes.remove(id)
            elif (live := self.gate.calls.get(id)) and not live.has_result:
                self.gate.see_result(live, block)
            else:
                self._early[id] = block
            self._checks.judged.discard(id)

    async def _prompted(self, given: Any, *_: object) -> HookOutput:
        self._note_call()
        self._state.session = given["session_id"]
        try:
            await self._catch_up()
            if self.is_resuming and not self.gate.stop:
                self._close_batch(given)
            return await self._before_request("UserPromptSubmit")
        except Exception as error:
            self.gate.halt(error)
            return _STOP
        finally:
            self.is_resuming = self.app_hooks.own_prompt = False

    async def _before(self, given: Any, id: str, _: object) -> HookOutput:
        self._note_call()
        self.gate.shell.see(given)
        live = None
        try:
            if given["tool_name"] == ANSWER and self._options.output_format:
                await self._find(given, id)
                await self.gate.wait_for_results()
                return denial(NOT_YET) if self.gate.stop else {}
            checked = await self._checks.collect(given, id)
            if (live := await self._find(given, id)).checked:
                self._clashes.append(id)  # Nothing later could tell the two calls apart.
                return denial(_CLASH)
            return await self.gate.before(live, checked)
        except Exception as error:
            self.gate.halt(error)
            if live:
                live.is_interrupted = True
            return denial(NOT_YET)

    async def _after(self, given: Any, id: str, _: object) -> HookOutput:
        self.gate.shell.see(given)
        response, live = given["tool_response"], self.gate.calls.get(id)
        if isinstance(response, dict) and response.get("status") == "async_launched":
            # Wait in place from now on, since a pause would end the sub-agent that runs in the
            # background.
            self._main.options = self._main.options | {"wait": True}
        return await self.gate.after(live, response) if live else {}

    async def _after_batch(self, given: Any, *_: object) -> HookOutput:
        try:
            await self._catch_up()
            if "agent_id" in given:
                return await self._guide_child(given)
            await self._open(self.stream.latest.get(None), given)
            await self.gate.wait_for_results()
            return await self._before_request("PostToolBatch")
        except Exception as error:
            self.gate.halt(error)
            return _STOP

    def _note_call(self) -> None:
        if self.deadline and not self.is_called:
            self.deadline.reschedule(None)
        self.is_called = True

    async def _catch_up(self) -> None:
        await self.stream.catch_up()
        await self.gate.wait_for_results()

    async def _before_request(self, event: str) -> HookOutput:
        """Stop the CLI if the turn is halted, or else add any directions to its next request."""
        main, state = self._main, self._state
        if self.gate.stop:
            return _STOP
        if state.calls:
            await main.save(state=state)
        told, directions = main.told, await main.directions([])
        is_new = event == "UserPromptSubmit" or main.told != told
        main.note_reply()
        text = "\n".join(state.to_tell + [f"{NOTE}{directions}"] * bool(is_new and directions))
        return hook_output(event, additionalContext=text) if text else {}

    def _close_batch(self, given: Any) -> None:
        """Make the checks that the CLI makes after a batch, but skips for a resumed one."""
        calls, answer = self.gate.calls.values(), self._state.answer
        if self._state.open or any((e.tool, e.shown) != (e.use.tool, e.use.args) for e in calls):
            self.gate.halt(Restart())
        elif answer or self.app_hooks.has_halted or self.is_at_limit:
            self.gate.halt(Ended())
            if answer and not self.app_hooks.has_halted:
                self.app_hooks.hold_stop(given)

    async def _find(self, given: Any, id: str) -> LiveCall:
        stream, calls = self.stream, self.gate.calls
        await stream.catch_up()
        if (live := calls.get(id)) and not live.has_result:
            return live
        with suppress(TimeoutError):
            await asyncio.wait_for(stream.until(lambda: stream.reply_with(id)), _LATE)
        reply = stream.reply_with(id)
        if reply and not reply.parent and "agent_id" not in given:
            # The CLI starts a call while the rest of its reply is still being written.
            await stream.until(lambda: not reply.is_streaming)
            await self._open(reply, given)
        if (live := calls.get(id)) is None or live.has_result:
            live = await self._of_child(given, id, reply or Reply(uuid.uuid4().hex))
            self.gate.expect(live)
        return live

    async def _open(self, reply: Reply | None, given: Any) -> None:
        """Save a reply's calls, before any of them comes to the gate."""
        async with self._opening:
            if reply is None or reply is self._reply or not reply.uses:
                return
            main, state = self._main, self._state
            await self._sessions.wait_for(given["transcript_path"], reply.entries[-1])
            if self.stream.tools != state.tools:
                own = [each for each in self.stream.tools if each not in (ANSWER, WITHDRAW)]
                await main.declare(map(self._tools.offer, own))
            if main.may_hold_answer and any(each.name == ANSWER for each in reply.uses):
                # They may contain a draft of the structured answer.
                reply.text, reply.reasoning, main.reporter.unsent = "", "", []
            state.calls = [
                ToolUse(each.id, each.name, each.input, f"{main.batch + 1}.{number}")
                for number, each in enumerate(reply.uses)
            ]
            state.session, state.mode = given["session_id"], given.get("permission_mode")
            state.reply, state.reason, state.ending = reply.entries, reply.text, reply.ending
            state.tools, state.at, state.notes = self.stream.tools, None, []
            state.replies, state.uses = state.replies + 1, state.uses + len(reply.uses)
            # The store tells repeated messages apart by counting them, so send every repeat.
            words = short_hash(reply.text or reply.reasoning)
            state.said[words] = state.said.get(words, 0) + 1
            await main.before_batch(state, [reply.message()] * state.said[words])
            self._reply, self.app_hooks.has_halted = reply, False
            for use in reversed(state.calls):
                live = LiveCall(use, main, use.tool, use.args, reply.text, reply.ending)
                self.gate.expect(live)
                if use.id in self._early:
                    self.gate.see_result(live, self._early.pop(use.id))

    async def _of_child(self, given: Any, id: str, reply: Reply) -> LiveCall:
        """A call of the CLI's own sub-agent. It waits in place, since the CLI cannot resume it."""
        main, tool, args = self._main, given["tool_name"], given["tool_input"]
        name, caller = given.get("agent_id", ""), self.gate.calls.get(reply.parent or "")
        if name not in self.children:
            about = {"agent": given.get("agent_type", main.agent), "parent": main.id}
            options = main.options | {"wait": True}
            self.children[name] = Turn(
                main.so, f"run-{short_hash(main.id, name)}", about, **options
            )
        turn, prompt = self.children[name], caller and caller.use.args.get("prompt")
        turn.model = main.model
        messages = [{"role": "user", "content": prompt or ""}, reply.message()]
        parent = caller.execution.call if caller and caller.execution else None
        # If the run is cancelled, the call itself reports that.
        with with_value(enclosing_call, parent), suppress(Cancelled):
            await in_thread(turn.record, messages)
        use = ToolUse(id, tool, args, f"{reply.id}.{id}")
        return LiveCall(use, turn, tool, args, reply.text, reply.ending)

    async def _guide_child(self, given: Any) -> HookOutput:
        if (turn := self.children.get(given["agent_id"])) is None:
            return {}
        try:
            directions = await in_thread(turn.record) or ""
        except Cancelled:
            return _STOP
        calls = [self.gate.calls.get(each["tool_use_id"]) for each in given["tool_calls"]]
        told = [each.use.notice for each in calls if each]
        told += [directions] if directions != turn.told else []
        turn.told = directions
        turn.note_reply()
        text = "\n".join(f"{NOTE}{each}" for each in told if each)
        return hook_output("PostToolBatch", additionalContext=text) if text else {}
