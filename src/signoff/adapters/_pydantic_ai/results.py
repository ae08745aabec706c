"""Converts a tool's result, or the signal that it raises, to and from stored JSON."""

from dataclasses import replace
from typing import Any

from pydantic_ai import ApprovalRequired, CallDeferred, ModelRetry
from pydantic_ai.exceptions import ToolFailed
from pydantic_ai.messages import ToolReturn, is_multi_modal_content

from signoff.adapters import _serialization
from signoff.adapters._calls import Outcome, ResultCodec, ToolError
from signoff.adapters._values import as_json, as_text

SIGNALS = (ModelRetry, ToolFailed, ApprovalRequired, CallDeferred)

_ASKED = {"signoff": "The tool asked for approval, and stopped."}
_DEFERRED = {"signoff": "The tool left its result to the application."}


def raise_or_return(result: Any) -> Any:
    if isinstance(result, SIGNALS):
        raise result
    return result


def _read(result: Any) -> Any:
    if isinstance(result, ModelRetry | ToolFailed):
        raise ToolError(result.message, result.__context__)
    if isinstance(result, ApprovalRequired | CallDeferred):
        return _ASKED if isinstance(result, ApprovalRequired) else _DEFERRED
    return as_json(result.return_value if isinstance(result, ToolReturn) else result)


def pack(result: Any) -> Any:
    """A result, or the signal that a tool raised in its place."""
    if isinstance(result, ModelRetry | ToolFailed):
        return {"retry" if isinstance(result, ModelRetry) else "failed": result.message}
    if isinstance(result, ApprovalRequired):
        return {"asked": _packed(result.metadata)}
    if isinstance(result, CallDeferred):
        return {"deferred": _packed(result.metadata), "kind": result.kind}
    if isinstance(result, ToolReturn):
        return {
            "parts": {name: _packed(part) for name, part in _serialization.fields(result).items()}
        }
    return {"value": _packed(result)}


def unpack(stored: Any) -> Any:
    match _serialization.unpack(stored):
        case {"retry": message}:
            return ModelRetry(message)
        case {"failed": message}:
            return ToolFailed(message)
        case {"asked": metadata}:
            return ApprovalRequired(metadata)
        case {"deferred": metadata, "kind": kind}:
            return CallDeferred(metadata, kind=kind)
        case {"parts": parts}:
            return ToolReturn(**parts)
        case other:
            return other["value"]


def _packed(value: Any) -> Any:
    try:
        return _serialization.pack(value)
    except _serialization.Unstorable:
        return _serialization.pack(as_json(value))


def _dump_result(result: Any) -> Any:
    packed = pack(result)
    return None if packed == {"value": _read(result)} else packed


def _load_result(stored: Any, result: Any) -> Any:
    if stored is not None:
        return unpack(stored)
    return ApprovalRequired() if result == _ASKED else result


CODEC: ResultCodec[Any] = ResultCodec(_read, _dump_result, _load_result)


def result_of(outcome: Outcome[Any]) -> Any:
    """The value that the tool counts as having returned, or the signal that it raised."""
    if outcome.use_native:
        return outcome.native
    if outcome.is_error:
        return ToolFailed(outcome.text)
    if isinstance(outcome.replaced, ToolReturn):
        return replace(outcome.replaced, return_value=outcome.text, content=None)
    return outcome.text


def with_notice(result: Any, notice: str | None) -> Any:
    if notice is None or isinstance(result, ApprovalRequired | CallDeferred):
        return result
    if isinstance(result, ModelRetry | ToolFailed):
        return type(result)(with_notice(result.message, notice))
    if isinstance(result, ToolReturn):
        return replace(result, return_value=with_notice(result.return_value, notice))
    items = result if isinstance(result, list) else [result]
    if any(map(is_multi_modal_content, items)):
        return [notice, *items]
    text = as_text(result)
    return text if text.startswith(notice) else f"{notice}\n{text}"
