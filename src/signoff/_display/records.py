"""Records as they may be shown: with their secrets masked."""

import json
from collections.abc import Collection
from typing import Any, TypeVar

from signoff._core.records import Decision, Event, Review, Run, Step
from signoff._core.secrets import MASK, mask

R = TypeVar("R")
_Holder = TypeVar("_Holder", Review, Step, Decision)


def masked(record: R) -> R:
    """A copy of a review, run or step that holds no secret. Anything else is returned as it is."""
    shown: Any = record
    if isinstance(record, Review) and record.secrets:
        decisions = [_values(each, record.secrets) for each in record.decisions]
        shown = _values(record, record.secrets).model_copy(update={"decisions": decisions})
    elif isinstance(record, Step):
        shown = _step(record, record.secrets)
    elif isinstance(record, Run) and (names := {n for s in record.steps for n in s.secrets}):
        parts = {
            "steps": [_step(step, names) for step in record.steps],
            "messages": [masked_message(message, names) for message in record.messages],
            "context": mask(record.context, names),
            "output": mask(record.output, names),
        }
        shown = record.model_copy(update=parts)
    return shown  # type: ignore[no-any-return]


def _values(record: _Holder, names: Collection[str]) -> _Holder:
    fields = [field for field in ("args", "proposed_args", "result") if hasattr(record, field)]
    return record.model_copy(update={f: mask(getattr(record, f), names) for f in fields})


def _step(step: Step, names: Collection[str]) -> Step:
    if step.message:
        return step.model_copy(update={"message": masked_message(step.message, names)})
    return _values(step, step.secrets)


def masked_message(message: dict[str, Any], names: Collection[str]) -> dict[str, Any]:
    """A message holds a call's arguments, and a tool's result, as JSON within a string."""
    shown = dict(message)
    if message.get("role") == "tool":
        shown["content"] = _within(message.get("content"), names)
    if isinstance(calls := message.get("tool_calls"), list):
        shown["tool_calls"] = [_call(call, names) for call in calls]
    return shown


def _call(call: Any, names: Collection[str]) -> Any:
    if not isinstance(call, dict) or not isinstance(function := call.get("function"), dict):
        return mask(call, names)
    return call | {"function": function | {"arguments": _within(function.get("arguments"), names)}}


def _within(text: Any, names: Collection[str]) -> Any:
    if not isinstance(text, str):
        return mask(text, names)
    if not any(f'"{name}"'.casefold() in text.casefold() for name in names):
        return text
    try:
        return json.dumps(mask(json.loads(text), names), ensure_ascii=False)
    except (ValueError, RecursionError):
        return MASK  # It names a secret, and there is no telling where that ends.


def is_late(review: Review) -> bool:
    """Whether it is about a result that came after its retry had started, and is no spot check."""
    return any(finding.code == "late" for finding in review.findings)


def facts(event: Event) -> dict[str, Any]:
    """All that is known of an event: its own data, and what its run still shows."""
    known = event.from_run | event.data
    if event.type == "review.decided" and event.data.get("action") == "respond":
        known.setdefault("result", None)  # An event leaves out what is None.
    return known
