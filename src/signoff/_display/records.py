"""Prepares records for display by masking their secrets."""

import json
from collections.abc import Collection
from typing import Any, TypeVar

from signoff._core.records import Decision, Event, Review, Run, Step
from signoff._core.secrets import MASK, mask

R = TypeVar("R")
_WithValues = TypeVar("_WithValues", Review, Step, Decision)


def masked(record: R) -> R:
    """A copy of a review, run or step that holds no secret. Anything else is returned as it is."""
    shown: Any = record
    if isinstance(record, Review) and record.secrets:
        decisions = [_masked_values(each, record.secrets) for each in record.decisions]
        shown = _masked_values(record, record.secrets).model_copy(update={"decisions": decisions})
    elif isinstance(record, Step):
        shown = _masked_step(record, record.secrets)
    elif isinstance(record, Run) and (names := {n for s in record.steps for n in s.secrets}):
        parts = {
            "steps": [_masked_step(step, names) for step in record.steps],
            "messages": [masked_message(message, names) for message in record.messages],
            "context": mask(record.context, names),
            "output": mask(record.output, names),
        }
        shown = record.model_copy(update=parts)
    return shown  # type: ignore[no-any-return]


def _masked_values(record: _WithValues, names: Collection[str]) -> _WithValues:
    fields = [field for field in ("args", "proposed_args", "result") if hasattr(record, field)]
    return record.model_copy(update={f: mask(getattr(record, f), names) for f in fields})


def _masked_step(step: Step, names: Collection[str]) -> Step:
    if step.message:
        return step.model_copy(update={"message": masked_message(step.message, names)})
    return _masked_values(step, step.secrets)


def masked_message(message: dict[str, Any], names: Collection[str]) -> dict[str, Any]:
    """Also masks inside a call's arguments and a tool's result, which are JSON within a string."""
    shown = dict(message)
    if message.get("role") == "tool":
        shown["content"] = _masked_json(message.get("content"), names)
    if isinstance(calls := message.get("tool_calls"), list):
        shown["tool_calls"] = [_masked_call(call, names) for call in calls]
    return shown


def _masked_call(call: Any, names: Collection[str]) -> Any:
    if not isinstance(call, dict) or not isinstance(function := call.get("function"), dict):
        return mask(call, names)
    return call | {
        "function": function | {"arguments": _masked_json(function.get("arguments"), names)}
    }


def _masked_json(text: Any, names: Collection[str]) -> Any:
    if not isinstance(text, str):
        return mask(text, names)
    if not any(f'"{name}"'.casefold() in text.casefold() for name in names):
        return text
    try:
        return json.dumps(mask(json.loads(text), names), ensure_ascii=False)
    except (ValueError, RecursionError):
        return MASK  # It names a secret, and without valid JSON the secret's end is unknown.


def is_late(review: Review) -> bool:
    """Whether a review is about a result that arrived after its retry had started."""
    return any(finding.code == "late" for finding in review.findings)


def facts(event: Event) -> dict[str, Any]:
    """An event's own data, completed with what its run's records still show."""
    known = event.from_run | event.data
    if event.type == "review.decided" and event.data.get("action") == "respond":
        known.setdefault("result", None)  # An event leaves out what is None.
    return known
