"""Stores the results of Agent Framework's tools, and rebuilds them."""

from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

from agent_framework import (
    Content,
    MiddlewareFailure,
    MiddlewareTermination,
    UserInputRequiredException,
)
from agent_framework import FunctionInvocationContext as Context
from agent_framework._tools import _FUNCTION_RESULT_CARRIER_CONTEXT_KEY as CARRIER
from agent_framework._tools import _FunctionArgumentValidationError

from signoff.adapters import _serialization
from signoff.adapters._calls import Outcome, ResultCodec
from signoff.adapters._values import Json, as_json, as_text, from_text

FAILED = "Error: Function failed."


@dataclass
class Returned:
    value: Any
    carrier: Any = None
    """What an MCP server or a skill sends beside a result, for the application."""


def take(value: Any, context: Context) -> Returned:
    return Returned(value, context.metadata.get(CARRIER))


def _is_contents(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(each, Content) for each in value)


def _read(returned: Returned) -> Any:
    if not _is_contents(value := returned.value):
        return as_json(value)
    if all(each.type == "text" for each in value):
        return from_text("\n".join(each.text or "" for each in value))
    return as_json([each.to_dict() for each in value])


def _dump(returned: Returned) -> Json:
    stored: Json = {}
    with suppress(_serialization.Unstorable):
        stored["carrier"] = _serialization.pack(returned.carrier)
    if _is_contents(returned.value):
        return stored | {"contents": as_json([each.to_dict() for each in returned.value])}
    try:
        return stored | {"value": _serialization.pack(returned.value)}
    except _serialization.Unstorable:
        return stored | {"value": Content.from_function_result("", result=returned.value).result}


def _load(stored: Json | None, seen: Any) -> Returned:
    if stored is None:
        is_rich = isinstance(seen, list) and any(isinstance(e, dict) and "uri" in e for e in seen)
        with suppress(TypeError, ValueError):
            if is_rich and all("additional_properties" in each for each in seen):
                return Returned([Content.from_dict(each) for each in seen])
        return Returned([Content.from_text(as_text(seen))])
    carrier = _serialization.unpack(stored.get("carrier"))
    if "contents" in stored:
        return Returned([Content.from_dict(each) for each in deepcopy(stored["contents"])], carrier)
    return Returned(_serialization.unpack(stored["value"]), carrier)


CODEC = ResultCodec(_read, _dump, _load)


def remember(context: Context, error: Exception | None) -> Json | None:
    """Record how a call ended, after all middleware. None for a failure that ends the run."""
    if isinstance(error, MiddlewareFailure):
        return None
    if isinstance(error, UserInputRequiredException):
        return {"error": str(error), "asks": as_json([each.to_dict() for each in error.contents])}
    if error is None or isinstance(error, MiddlewareTermination):
        result = error.result if error and context.result is None else context.result
        return _dump(take(result, context)) | {"ends": bool(error)}
    return {"error": str(error), "misfit": isinstance(error, _FunctionArgumentValidationError)}


def replay(context: Context, remembered: Json) -> None:
    if "asks" in remembered:
        raise UserInputRequiredException(list(map(Content.from_dict, deepcopy(remembered["asks"]))))
    if "error" in remembered:
        kind = _FunctionArgumentValidationError if remembered["misfit"] else RuntimeError
        raise kind(remembered["error"])
    context.result = hand_over(_load(remembered, None), context)
    if remembered["ends"]:
        raise MiddlewareTermination()


def as_result(outcome: Outcome[Returned]) -> Any:
    if not (outcome.use_native and outcome.native):
        return [Content.from_text(outcome.text)]
    return with_notice(outcome.notice, outcome.native.value)


def hand_over(returned: Returned, context: Context) -> Any:
    if returned.carrier is not None:
        context.metadata[CARRIER] = returned.carrier
    return returned.value


def with_notice(notice: str | None, result: Any) -> Any:
    if notice is None:
        return result
    items = Content.from_function_result("", result=result).items or []
    return [Content.from_text(notice), *items]


def replayed(call: Content, remembered: Json) -> Content:
    """A recorded result, for the history of a later turn."""
    result = FAILED if "error" in remembered else _load(remembered, None).value
    return Content.from_function_result(
        str(call.call_id), id=call.id, result=result, exception=remembered.get("error")
    )
