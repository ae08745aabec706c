"""Wraps the application's hooks and permission callback for the CLI.

They are not told of things that did not happen, nor of anything that a person has yet to release.
"""

import logging
from dataclasses import replace
from functools import partial
from itertools import count
from typing import Any

from claude_agent_sdk import (
    ClaudeAgentOptions,
    HookMatcher,
    PermissionResultAllow,
    PermissionResultDeny,
    ToolPermissionContext,
)

from signoff.adapters._claude.calls import LiveCall
from signoff.adapters._claude.checks import Checks, Hook, hook_output, objection
from signoff.adapters._claude.gate import NOT_YET, Gate
from signoff.adapters._claude.state import ANSWER
from signoff.adapters._resumable import ResumableTurn
from signoff.adapters._values import Args, as_text

log = logging.getLogger("signoff")

FEEDBACK = "Stop hook feedback:\n"


class AppHooks:
    def __init__(
        self, main: ResumableTurn, options: ClaudeAgentOptions, gate: Gate, checks: Checks
    ) -> None:
        self._main, self._options, self._gate, self._checks = main, options, gate, checks
        self.held: list[list[Any]] = []
        self.own_prompt = False
        """The next prompt comes from Signoff, and not from the user."""
        self.has_halted = False
        """A hook has asked that the turn end with these calls."""

    def hooks(self) -> dict[Any, list[HookMatcher]]:
        wrapped = {}
        for event, matchers in (self._options.hooks or {}).items():
            numbers = count()
            wrapped[event] = [
                replace(m, hooks=[partial(self._call_hook, m, h, next(numbers)) for h in m.hooks])
                for m in matchers
            ]
        return wrapped

    async def can_use_tool(self, tool: str, args: Args, context: ToolPermissionContext) -> Any:
        assert self._options.can_use_tool
        answer = await self._options.can_use_tool(tool, args, context)
        if not isinstance(answer, PermissionResultAllow):
            self.has_halted |= getattr(answer, "interrupt", False)
            return answer
        # The SDK sends `args` itself if there is no other input, with any change made to it.
        final = args if answer.updated_input is None else answer.updated_input
        why = await self._permit(tool, self._gate.calls.get(context.tool_use_id or ""), final)
        return PermissionResultDeny(message=why) if why else answer

    def hold_stop(self, given: Any) -> None:
        """Queue the Stop hooks for a turn that Signoff ends, since the CLI will not call them."""
        given = {name: given[name] for name in given if name != "prompt"}
        given |= {"hook_event_name": "Stop", "stop_hook_active": False}
        self.held += [[n, given, None] for n, _ in enumerate(_hooks_of(self._options, "Stop"))]

    async def _call_hook(
        self, matcher: HookMatcher, hook: Hook, number: int, given: Any, id: Any, context: Any
    ) -> Any:
        event, live = given["hook_event_name"], self._gate.calls.get(id)
        is_answer = given.get("tool_name") == ANSWER and self._options.output_format
        if (is_answer or event in ("Stop", "MessageDisplay")) and self._main.may_hold_answer:
            if event == "Stop" and FEEDBACK in (self._main.prompt or ""):
                given = given | {"stop_hook_active": True}
            self.held.append([number, given, id])
            return {}
        if event == "PreToolUse" and not is_answer:
            answer = await self._checks.call_hook(
                hook, matcher.on_failure == "block", given, id, context
            )
        elif await self._must_not_hear(given, live):
            return {}
        else:
            answer = await hook(given, id, context)
        if event == "PermissionRequest":
            return await self._decide(given, answer)
        if live and isinstance(answer, dict) and "agent_id" not in given:
            self.has_halted |= answer.get("continue_") is False
        return answer

    async def _must_not_hear(self, given: Any, live: LiveCall | None) -> bool:
        event = given["hook_event_name"]
        if event == "UserPromptSubmit":
            return self.own_prompt
        if event == "PostToolUse" and live:
            return bool(await self._gate.after(live, given["tool_response"]))
        if event == "PostToolUseFailure" and live:
            return live.is_interrupted
        if event == "Stop" and "agent_id" not in given:
            await self._gate.wait_for_results()
            return self._gate.stop is not None
        return False

    async def _decide(self, given: Any, answer: Any) -> Any:
        decision = ((answer or {}).get("hookSpecificOutput") or {}).get("decision") or {}
        if decision.get("behavior") != "allow":
            return answer
        final, tool = decision.get("updatedInput"), given["tool_name"]
        if final is None:
            return answer
        # This hook is not told the call's id.
        same = [
            each
            for each in self._gate.calls.values()
            if each.tool == tool and each.checked and each.checked.args == given["tool_input"]
            if not (each.has_result or each.has_entered or each.is_interrupted)
        ]
        why = await self._permit(tool, same[0] if len(same) == 1 else None, final)
        refusal = hook_output("PermissionRequest", decision={"behavior": "deny", "message": why})
        return refusal if why else answer

    async def _permit(self, tool: str, live: LiveCall | None, args: Args) -> str | None:
        if live:
            return await self._gate.permit(live, args)
        # The sandbox asks about a command's network access in the same way, but that is not a tool
        # call.
        return None if tool in (ANSWER, "SandboxNetworkAccess") else NOT_YET


async def call_held_hooks(
    options: ClaudeAgentOptions, held: list[list[Any]], instead: Any
) -> str | None:
    """Call the hooks that were held back with an answer. Returns their objection, if any.

    `instead` is a list with the answer that a person wrote in its place, or an empty list.
    """
    objections = []
    for number, given, id in held:
        event = given["hook_event_name"]
        if instead and event != "Stop":
            continue
        if instead:
            given = given | {"last_assistant_message": as_text(instead[0])}
        try:
            answer = await _hooks_of(options, event)[number](given, id, {"signal": None})
        except Exception:  # The CLI also continues when such a hook fails.
            log.warning("A %s hook failed.", event, exc_info=True)
        else:
            objections.append(None if instead else objection(answer or {}))
    return "\n".join(filter(None, objections)) or None


def _hooks_of(options: ClaudeAgentOptions, event: Any) -> list[Hook]:
    return [hook for each in (options.hooks or {}).get(event, ()) for hook in each.hooks]
