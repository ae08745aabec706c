"""A stand-in for Anthropic's Messages API, on loopback, that enforces its rules for a request.

The SDK's own types check each request, each reply and each event.
"""

import base64
import json
import re
from collections.abc import Iterator
from functools import cache
from itertools import takewhile

from anthropic.types import Message, MessageCreateParams, RawMessageStreamEvent
from pydantic import TypeAdapter, ValidationError

from support.completions import Handler, completing, parts

_ID = re.compile(r"[A-Za-z0-9_-]+")
_THINKING = ("thinking", "redacted_thinking")


def text(words):
    return {"type": "text", "text": words}


def thinking(words):
    return {"type": "thinking", "thinking": words, "signature": f"signed:{words}"}


def use(id, name, args):
    return {"type": "tool_use", "id": id, "name": name, "input": args}


def reply(*blocks, stop_reason=None):
    usual = "tool_use" if any(each["type"] == "tool_use" for each in blocks) else "end_turn"
    made = {
        "id": "msg_1",
        "type": "message",
        "role": "assistant",
        "model": "small",
        "content": list(blocks),
        "stop_reason": stop_reason or usual,
        "usage": {"input_tokens": 1, "output_tokens": 1},
    }
    Message.model_validate(made)
    return made


def invalid(words):
    return 400, {"type": "error", "error": {"type": "invalid_request_error", "message": words}}


def events(whole):
    yield {"type": "message_start", "message": whole | {"content": [], "stop_reason": None}}
    yield {"type": "ping"}
    for index, block in enumerate(whole["content"]):
        empty, deltas = _split(block)
        yield {"type": "content_block_start", "index": index, "content_block": block | empty}
        for delta in deltas:
            yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    delta = {"stop_reason": whole["stop_reason"]}
    yield {"type": "message_delta", "delta": delta, "usage": {"output_tokens": 1}}
    yield {"type": "message_stop"}


def messages_api():
    """Gives the server, as `completing` does."""
    return completing(_Handler, "ANTHROPIC", "")


class _Handler(Handler):
    def objection(self, asked):
        problem = _misfit(asked) or next(_problems(asked), None)
        return problem and invalid(problem)

    def events(self, whole, asked):
        for event in events(whole):
            if event["type"] != "ping":
                _adapter(RawMessageStreamEvent).validate_python(event)
            yield event


@cache
def _adapter(kind):
    return TypeAdapter(kind)


def _misfit(asked):
    try:
        _exhaust(_adapter(MessageCreateParams).validate_python(asked, strict=True, extra="forbid"))
    except ValidationError as error:
        return str(error)
    return None


def _exhaust(value):
    """Pydantic checks an `Iterable` only as it is read."""
    if isinstance(value, dict | list | Iterator):
        for each in value.values() if isinstance(value, dict) else value:
            _exhaust(each)


def _split(block):
    def deltas(kind, field, whole):
        return [{"type": kind, field: part} for part in parts(whole)]

    if block["type"] == "text":
        return {"text": ""}, deltas("text_delta", "text", block["text"])
    if block["type"] == "tool_use":
        written = json.dumps(block["input"]) if block["input"] else ""
        return {"input": {}}, deltas("input_json_delta", "partial_json", written)
    if block["type"] == "thinking":
        signed = {"type": "signature_delta", "signature": block["signature"]}
        thoughts = deltas("thinking_delta", "thinking", block["thinking"])
        return {"thinking": "", "signature": ""}, [*thoughts, signed]
    return {}, []


def _problems(asked):
    messages, owed, used = asked["messages"], [], set()
    if asked["max_tokens"] <= asked.get("thinking", {}).get("budget_tokens", 0):
        yield "`max_tokens` must be greater than `thinking.budget_tokens`"
    if "tool_choice" in asked and not asked.get("tools"):
        yield "`tool_choice` may only be specified while providing tools"
    if any(tool["input_schema"].get("type") != "object" for tool in asked.get("tools", ())):
        yield "tools.input_schema.type: Input should be 'object'"
    if [each["role"] for each in messages] != [
        *["user", "assistant"] * (len(messages) // 2),
        "user",
    ]:
        yield "messages: roles must alternate, and begin and end with `user`"
    for place, message in enumerate(messages):
        blocks = message["content"]
        if not blocks or message.keys() != {"role", "content"}:
            yield f"messages.{place}: it must have a role and content, and nothing else"
        results = [each["tool_use_id"] for each in blocks if each["type"] == "tool_result"]
        leading = list(takewhile(lambda each: each["type"] == "tool_result", blocks))
        if sorted(results) != sorted(owed) or len(leading) != len(results):
            yield f"messages.{place}: each `tool_use` needs its `tool_result` immediately after"
        owed = [each["id"] for each in blocks if each["type"] == "tool_use"]
        if owed and not asked.get("tools"):
            yield "Requests which include `tool_use` blocks must define `tools`"
        if not all(map(_ID.fullmatch, owed)) or len(used | set(owed)) < len(used) + len(owed):
            yield f"messages.{place}: `tool_use` ids must be plain and unique"
        used |= set(owed)
        yield from (f"messages.{place}: {why}" for each in blocks for why in _faults(each))
    last = messages[-2]["content"] if len(messages) > 1 else []
    is_in_loop = any(each["type"] == "tool_use" for each in last)
    if "thinking" in asked and is_in_loop and last[0]["type"] not in _THINKING:
        yield f"messages.{len(messages) - 2}.content.0: Expected `thinking` or `redacted_thinking`"


def _faults(block):
    if block["type"] == "text" and not block["text"].strip():
        yield "text content blocks must contain non-whitespace text"
    if block["type"] == "thinking" and block != thinking(block["thinking"]):
        yield "Invalid `signature` in `thinking` block"
    if block["type"] == "image" and (source := block["source"])["type"] == "base64":
        kind = source["media_type"].removeprefix("image/")
        if kind == "png" and b"PNG" not in base64.b64decode(source["data"], validate=True)[:4]:
            yield "Image does not match the provided media type"
