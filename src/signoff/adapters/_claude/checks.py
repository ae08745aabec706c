"""Collects the application's own checks of a call, which come before the gate's verdict.

The CLI calls all the hooks of an event at once, and uses the input from whichever answers last. So
the gate's hook waits for the others, and is the only one in this process that returns an input.
"""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any

from signoff.adapters._arguments import CHANGED_AFTER_APPROVAL
from signoff.adapters._calls import Refused
from signoff.adapters._claude.stream import Stream
from signoff.adapters._values import Args

Hook = Callable[[Any, Any, Any], Awaitable[Any]]
HookOutput = dict[str, Any]

_DECISIONS = ("deny", "defer", "ask", "allow")
_TAKEN_OVER = ("updatedInput", "permissionDecision", "permissionDecisionReason")


def hook_output(event: str, **fields: Any) -> HookOutput:
    return {"hookSpecificOutput": {"hookEventName": event, **fields}} if fields else {}


def denial(reason: str) -> HookOutput:
    return hook_output("PreToolUse", permissionDecision="deny", permissionDecisionReason=reason)


def objection(answer: HookOutput) -> str | None:
    """The reason why a hook's output blocks its event, or None if it does not."""
    specific = answer.get("hookSpecificOutput") or {}
    if specific.get("permissionDecision") == "deny" or answer.get("decision") == "block":
        return specific.get("permissionDecisionReason") or answer.get("reason") or "A hook said no."
    return None


@dataclass
class Checked:
    """A call after the application's PreToolUse hooks have seen it."""

    given: dict[str, Any]
    args: Args
    decision: str | None = None
    reason: str | None = None
    hooks: list[Hook] = field(default_factory=list)
    has_outside: bool = False
    """A hook from a settings file saw it too. Only the CLI can call such a hook."""
    is_unclear: bool = False
    """Such a hook changed a call of this tool, and the CLI does not say which one."""

    def take(self, answer: HookOutput) -> None:
        specific = answer.get("hookSpecificOutput") or {}
        if specific.get("updatedInput") is not None:
            self.args = specific["updatedInput"]
        why = objection(answer)
        decision = "deny" if why else specific.get("permissionDecision")
        strongest = next((e for e in _DECISIONS if e in (decision, self.decision)), None)
        if strongest != self.decision:
            self.decision, self.reason = strongest, why or specific.get("permissionDecisionReason")

    async def again(self, args: Args) -> None:
        """Call the same hooks with other arguments, which they may refuse but not change."""
        if self.has_outside:
            raise Refused("A hook of a settings file cannot be shown the edit. Make that call.")
        after = Checked(self.given, args)
        for hook in self.hooks:
            given = self.given | {"tool_input": deepcopy(args)}
            try:
                after.take(await hook(given, given["tool_use_id"], {"signal": None}) or {})
            except Exception as error:
                raise Refused(f"A hook failed with {type(error).__name__}.") from error
        if after.decision == "deny" or after.args != args:
            raise Refused(
                after.reason
                if after.decision == "deny" and after.reason
                else CHANGED_AFTER_APPROVAL
            )
        self.args, self.decision, self.reason = args, after.decision, after.reason


class Checks:
    def __init__(self, stream: Stream) -> None:
        self._stream = stream
        self._asked: dict[str, list[tuple[Hook, asyncio.Event]]] = defaultdict(list)
        self._answers: dict[str, list[HookOutput]] = defaultdict(list)
        self._together: dict[str, dict[str, bool]] = defaultdict(dict)
        """For each tool, the calls that are being checked, and whether each overlapped another."""
        self.judged: set[str] = set()

    async def call_hook(
        self, hook: Hook, is_strict: bool, given: Any, id: str, context: Any
    ) -> Any:
        """Call one of the application's PreToolUse hooks, and keep its answer for the gate's."""
        self._asked[id].append((hook, answered := asyncio.Event()))
        failed = denial("A hook failed.")
        answer = failed  # This stays if the hook times out.
        try:
            returned = await hook(given, id, context)
            answer = returned if isinstance(returned, dict) else failed if is_strict else {}
        except Exception:
            answer = failed if is_strict else {}
            raise
        finally:
            self._answers[id].append(answer)
            answered.set()
        specific = answer.get("hookSpecificOutput") or {}
        if objection(answer) or specific.get("permissionDecision") not in (None, *_DECISIONS):
            return returned
        if id in self.judged and specific.keys() & _TAKEN_OVER:
            return denial("A hook answered after the call was judged. Make the call again.")
        rest = {name: value for name, value in specific.items() if name not in _TAKEN_OVER}
        return answer | {"hookSpecificOutput": rest} if specific else returned

    async def collect(self, given: Any, id: str) -> Checked:
        tool, stream = given["tool_name"], self._stream
        together = self._together[tool]
        together.update(dict.fromkeys([*together, id], bool(together)))
        try:
            await stream.catch_up()
            await stream.until(lambda: tool not in stream.running.values())
            outside, overlaps = list(stream.answers[tool]), together[id]
        finally:
            del together[id]
            if not together:
                stream.answers.pop(tool, None)
        for _, answered in self._asked[id]:
            await answered.wait()
        hooks = [hook for hook, _ in self._asked.pop(id)]
        checked = Checked(given, given["tool_input"], hooks=hooks, has_outside=bool(outside))
        for answer in [*self._answers.pop(id, ()), *([] if overlaps else outside)]:
            checked.take(answer)
        changes = ((each.get("hookSpecificOutput") or {}).get("updatedInput") for each in outside)
        checked.is_unclear = overlaps and any(each is not None for each in changes)
        self.judged.add(id)
        return checked
