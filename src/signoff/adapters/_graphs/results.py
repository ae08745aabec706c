"""Converts a tool's result for reviewers, for the store and for the graph."""

import base64
from dataclasses import dataclass
from typing import Any

from langchain_core.messages import BaseMessage, ToolMessage
from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer
from langgraph.types import Command

from signoff.adapters._calls import Outcome, ResultCodec, ToolError
from signoff.adapters._graphs.layout import Config
from signoff.adapters._graphs.messages import each_message, with_text
from signoff.adapters._serialization import Unstorable, pack, unpack
from signoff.adapters._values import as_json, as_text, from_text

Reply = ToolMessage | Command[Any]

_SERIALIZER = JsonPlusSerializer(allowed_msgpack_modules=None)
"""Serializes LangGraph's own types, such as `Send`.

It imports only classes that LangGraph lists.
"""


@dataclass
class Handoff:
    """The tool has finished, and a graph inside it has handed control to a node outside."""

    command: Any


def codec(call: Config, key: str) -> ResultCodec[Any]:
    """The codec for a call's result.

    A replayed call may have a new id, which its result then gets.
    """

    def plain(result: Any) -> ToolMessage:
        return ToolMessage(as_text(result), name=call["name"], tool_call_id=call["id"])

    def dump(native: Any) -> Any:
        if native == plain(_read(native)):
            return None
        is_handoff = isinstance(native, Handoff)
        kept = stored(native.command if is_handoff else native)
        return {"id": call["id"], "handoff": is_handoff, "reply": kept}

    def load(kept: Any, result: Any) -> Any:
        def readdressed(message: BaseMessage) -> BaseMessage:
            is_own = isinstance(message, ToolMessage) and message.tool_call_id == kept["id"]
            return message.model_copy(update={"tool_call_id": call["id"]}) if is_own else message

        if kept is None:
            return plain(result)
        native = each_message(loaded(kept["reply"]), key, readdressed)
        return Handoff(native) if kept["handoff"] else native

    return ResultCodec(_read, dump, load)


def reply(outcome: Outcome[Any], call: Config, key: str) -> Any:
    def changed(message: BaseMessage) -> BaseMessage:
        if not (isinstance(message, ToolMessage) and message.tool_call_id == call["id"]):
            return message
        if not outcome.use_native:
            return message.model_copy(update={"content": outcome.text})
        return with_text(message, before=outcome.notice or "")

    native = outcome.native if outcome.use_native else outcome.replaced
    if native is None:
        status = "error" if outcome.is_error else "success"
        return ToolMessage(outcome.text, name=call["name"], tool_call_id=call["id"], status=status)
    if outcome.use_native and not outcome.notice:
        return native
    if isinstance(native, Handoff):
        return Handoff(each_message(native.command, key, changed))
    return each_message(native, key, changed)


def stored(value: Any) -> Any:
    try:
        return {"typed": pack(value)}
    except Unstorable:
        try:
            kind, data = _SERIALIZER.dumps_typed(value)
        except TypeError as error:
            raise Unstorable(str(error)) from error
        return {"kind": kind, "data": base64.b64encode(data).decode()}


def loaded(kept: Any) -> Any:
    if "typed" in kept:
        return unpack(kept["typed"])
    return _SERIALIZER.loads_typed((kept["kind"], base64.b64decode(kept["data"])))


def _read(native: Any) -> Any:
    if not isinstance(native, ToolMessage):
        return as_json(native.command if isinstance(native, Handoff) else native)
    if native.status == "error":
        raise ToolError(native.text)
    return from_text(native.content) if isinstance(native.content, str) else as_json(native.content)
