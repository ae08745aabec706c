"""Gates Claude's calls: in a hook, in a permission callback and in an in-process MCP server."""

import asyncio
from dataclasses import replace
from functools import partial
from typing import Any

from claude_agent_sdk import ClaudeAgentOptions, ToolResultBlock

from signoff import Cancelled, Paused
from signoff._executor.modes import in_thread
from signoff.adapters._arguments import CHANGED_AFTER_APPROVAL
from signoff.adapters._calls import Outcome, Pending, Refused, ToolCall, ToolError
from signoff.adapters._claude.calls import Ending, Execution, LiveCall, Restart
from signoff.adapters._claude.checks import Checked, HookOutput, denial, hook_output
from signoff.adapters._claude.shell import Shell
from signoff.adapters._claude.state import State, ToolUse
from signoff.adapters._claude.tools import (
    WITHDRAW,
    Run,
    Tools,
    as_result,
    notice_left_out,
    read,
    result_of,
)
from signoff.adapters._resumable import ResumableTurn
from signoff.adapters._values import Args, as_text

NOT_YET = "It has no result yet."
_ALONE = "It did not run, as a hook changed one of several calls at once. Make one at a time."


def tool_call_of(tools: Tools, use: ToolUse, tool: str | None = None) -> ToolCall:
    """Describe a call for the gate. `tool` is the one that would run, if it is not the model's."""
    own, offer = tools.offer(use.tool).name, tools.offer(tool or use.tool)
    instead = None if offer.name == own else offer.name
    return ToolCall(own, use.args, use.place, offer.description, offer.parameters, instead=instead)


class Gate:
    def __init__(
        self, main: ResumableTurn, options: ClaudeAgentOptions, tools: Tools, state: State
    ) -> None:
        self._main, self._tools, self._state = main, tools, state
        self._has_callback = bool(
            options.can_use_tool
            or options.permission_prompt_tool_name
            or (options.hooks or {}).get("PermissionRequest")
        )
        self.shell = Shell(state)
        self.calls: dict[str, LiveCall] = {}
        self.stop: BaseException | None = None
        """The reason why this CLI process must not ask the model again."""
        self._closing: list[asyncio.Task[None]] = []

    def expect(self, live: LiveCall) -> None:
        self.calls[live.use.id] = live

    def halt(self, why: BaseException) -> None:
        """Set `stop`. An error takes precedence over a pause, and a pause over a restart."""
        if self.stop is None or _rank(why) > _rank(self.stop):
            self.stop = why

    async def before(self, live: LiveCall, checked: Checked) -> HookOutput:
        """Gate a call, and return the output of the PreToolUse hook."""
        live.checked, use = checked, live.use
        await self.wait_for_results()
        if checked.decision == "deny":
            return {}
        if live.tool == WITHDRAW and self._main.withdraw:
            return hook_output("PreToolUse", permissionDecision="allow")
        if use.changed is not None and live.shown == use.args:
            checked.args, checked.decision = use.changed, "allow"
        if self.stop and (live.turn is self._main or not isinstance(self.stop, Paused | Restart)):
            # The CLI makes calls in order, so this one must not run ahead of one that waits.
            is_judged_here = not self._is_gated_late(live)
            if is_judged_here and isinstance(self.stop, Pending) and self.stop.reason == "review":
                await self._main.arequest(self._tool_call(live, checked.args))
            live.is_interrupted = True
            return denial(NOT_YET)
        offer = self._tools.offer(live.tool)
        if checked.is_unclear and (await in_thread(live.turn.possible_actions, offer)).holds:
            return denial(_ALONE)
        if self._is_gated_late(live) or await self._start(live, checked.args) is not None:
            return self._allow(live, checked)
        assert live.execution
        ending = await live.execution.ending()
        if isinstance(ending, Outcome) and (ending.use_native or ending.replaced):
            if live.tool in self._tools.served:  # Its server will return the stored result.
                return hook_output("PreToolUse", permissionDecision="allow")
            use.tell(ending.text)
        return denial(_text(await self._ending(live))) | _ends_sub_agent(live, ending)

    async def permit(self, live: LiveCall, args: Args) -> str | None:
        """Check arguments that a permission callback has allowed.

        Returns a reason if they may not run.
        """
        async with live.lock:
            execution, was_permitted, live.is_permitted = live.execution, live.is_permitted, True
            if execution is None:
                return None if live.tool in self._tools.served else NOT_YET
            if execution.args is not None and args in (execution.args, live.sent):
                return None
            if was_permitted:  # The CLI has already used another callback's answer.
                return CHANGED_AFTER_APPROVAL
            if await self._judge_again(live, args) is not None:
                return None
            return _text(await self._ending(live))

    async def serve(self, id: str | None, args: Args, run: Run) -> Any:
        """Handle a call that has reached an in-process server, where nothing can change it."""
        live = self.calls.get(id or "")
        if live is None or live.checked is None or live.has_entered:
            return as_result("It did not run, as it had not come to the gate.", True)
        if live.execution is None:
            await self._start(live, args)
        elif live.execution.args not in (None, args):
            await self._judge_again(live, args)
        execution, live.has_entered, raised = live.execution, True, None
        assert execution
        if execution.args is not None:
            try:
                execution.end(await asyncio.create_task(run(), context=execution.context))
            except Paused as pause:
                execution.end(pause)
            except Exception as error:
                execution.end(ToolError(str(error), raised := error))
        if not isinstance(ending := await self._ending(live), Outcome):
            return as_result(NOT_YET, True)
        if raised:
            raise raised
        live.use.notice = notice_left_out(ending)
        return result_of(ending)

    async def after(self, live: LiveCall, response: Any) -> HookOutput:
        """Record a result, and return the output of the PostToolUse hook.

        That is empty if the result is unchanged, or is held for review.
        """
        if live.execution is None or live.has_entered:
            return {}
        live.execution.end(response)
        ending = await self._ending(live)
        if isinstance(ending, Outcome) and ending.use_native:
            live.use.notice = ending.notice
            return {}
        is_main = live.turn is self._main
        # The session keeps the result until it is released.
        if is_main and not isinstance(ending, Outcome):
            return {}
        if live.tool.startswith("mcp__"):
            return hook_output(
                "PostToolUse", updatedToolOutput=[{"type": "text", "text": _text(ending)}]
            )
        # For a built-in tool, the CLI accepts a replacement output only in that tool's own shape.
        if not is_main:
            return {"continue_": False, "stopReason": _text(ending)}
        assert isinstance(ending, Outcome)
        live.use.tell(ending.text, ending.is_error)
        self.halt(Restart())
        return {"suppressOutput": True}

    def see_result(self, live: LiveCall, block: ToolResultBlock) -> None:
        """Handle a result in the stream.

        No hook reports a call that failed or that the CLI refused.
        """
        live.has_result, live.use.has_failed = True, bool(block.is_error)
        execution, text = live.execution, as_text(read(block.content))
        if execution is None and self.stop and (live.checked or live.tool in self._state.tools):
            return  # It may have failed only because a call before it waits.
        if execution and live.tool in self._tools.served and not live.has_entered:
            execution.end(Refused(text))
        elif execution:
            execution.end(ToolError(text))
        self._closing.append(asyncio.create_task(self._close(live, text)))

    async def wait_for_results(self) -> None:
        await asyncio.gather(*self._closing)
        self._closing = [each for each in self._closing if not each.done()]

    async def abandon(self) -> None:
        """End the calls that have no result, since the CLI has exited."""
        for live in self.calls.values():
            if live.execution and not live.has_result:
                is_served = live.tool in self._tools.served
                live.execution.abandon(may_have_run=live.has_entered or not is_served)
                await live.execution.ending()
        await self.wait_for_results()

    def _is_gated_late(self, live: LiveCall) -> bool:
        """Whether the call is gated in its server, after the permission callback.

        Not with `wait`, since waiting there would count against the tool's timeout.
        """
        is_served = live.tool in self._tools.served
        return is_served and self._has_callback and not live.turn.options.get("wait")

    def _allow(self, live: LiveCall, checked: Checked) -> HookOutput:
        fields: Args = {}
        live.sent = self.shell.in_same_folder(checked.given, checked.args)
        if live.sent != checked.given["tool_input"] or checked.has_outside:
            fields = {} if checked.is_unclear else {"updatedInput": live.sent}
        call = live.execution and live.execution.call
        is_approved = call and (call.review or call.edited)
        would_ask = checked.given.get("permission_mode") not in ("dontAsk", "plan")
        if is_approved and would_ask and not self._has_callback:
            # A person has approved it, and the CLI has nobody else to ask. Its deny rules still
            # apply.
            fields["permissionDecision"] = "allow"
        elif checked.decision in ("allow", "ask"):
            fields["permissionDecision"] = checked.decision
            fields |= {"permissionDecisionReason": checked.reason} if checked.reason else {}
        return hook_output("PreToolUse", **fields)

    def _tool_call(self, live: LiveCall, args: Args) -> ToolCall:
        return replace(
            tool_call_of(self._tools, live.use, live.tool),
            needs_approval=bool(live.checked and live.checked.decision == "defer"),
            ending=live.ending,
            validated=None if args == live.use.args else args,
            reason=live.reason,
        )

    async def _start(self, live: LiveCall, args: Args) -> Args | None:
        admit = partial(self._admit, live, args)
        live.execution = Execution(self._main, live.turn, self._tool_call(live, args), admit)
        return await live.execution.start()

    async def _admit(self, live: LiveCall, judged: Args, approved: Args) -> None:
        if approved == judged:
            return
        assert live.checked
        assert live.execution
        is_edit = live.execution.call and live.execution.call.edited
        if approved == live.shown:  # The hooks have just seen these arguments, and changed them.
            raise Refused(CHANGED_AFTER_APPROVAL)
        if self._is_gated_late(live) or live.is_permitted or live.checked.has_outside:
            # Only a new CLI process can put the edit through all the checks.
            if is_edit and live.turn is self._main:
                raise Restart()
            raise Refused(CHANGED_AFTER_APPROVAL)
        await live.checked.again(approved)

    async def _judge_again(self, live: LiveCall, args: Args) -> Args | None:
        """Gate a call again whose arguments changed after its verdict. It counts as a new call."""
        execution = live.execution
        if execution is None or execution.args is None:
            return None
        execution.end(Refused(CHANGED_AFTER_APPROVAL))
        if not isinstance(await execution.ending(), Outcome) or (
            execution.call and execution.call.edited
        ):
            return None
        live.use.place, live.use.changed = f"{live.use.place}+", args
        live.is_permitted = True
        if live.turn is self._main:
            await self._main.save(state=self._state)
        return await self._start(live, args)

    async def _ending(self, live: LiveCall) -> Ending:
        assert live.execution
        if not isinstance(ending := await live.execution.ending(), Outcome):
            live.is_interrupted = True
            if live.turn is self._main or not isinstance(ending, Cancelled):
                self.halt(ending)
        return ending

    async def _close(self, live: LiveCall, text: str) -> None:
        async def refuse(_: Args) -> None:
            raise Refused(text)

        # End the stored call, or it would wait for ever.
        if live.execution is None and live.is_stored:
            tool_call = self._tool_call(live, live.shown)
            live.execution = Execution(self._main, live.turn, tool_call, refuse)
        ending = await self._ending(live) if live.execution else None
        if isinstance(ending, Outcome) and ending.notice and ending.notice not in text:
            live.use.notice = ending.notice
        live.use.done = not live.is_interrupted


def _rank(why: BaseException) -> int:
    return 0 if isinstance(why, Restart) else 1 if isinstance(why, Paused) else 2


def _text(ending: Ending) -> str:
    return ending.text if isinstance(ending, Outcome) else NOT_YET


def _ends_sub_agent(live: LiveCall, ending: Ending) -> HookOutput:
    is_over = live.checked and "agent_id" in live.checked.given
    return {"continue_": False} if is_over and not isinstance(ending, Outcome) else {}
