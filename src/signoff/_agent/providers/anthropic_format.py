"""Converting between the stored messages, which are in OpenAI's format, and Anthropic's."""

import json
import re
from typing import Any

from signoff._agent.replies import IncompleteReply
from signoff._core.records import Message

Json = dict[str, Any]

BLOCKS = "anthropic_blocks"
"""On a reply with thinking, its blocks in order, since the API wants them back unchanged.

A block of text has only its length, and a call only its type. The rest is in the message.
"""
_THINKING = ("thinking", "redacted_thinking")


def request(messages: list[Message], tools: list[Json]) -> Json:
    """The roles alternate, so a reply's results share one message with what is said after them."""
    system = [each["content"] for each in messages if each["role"] == "system"]
    turns: list[Json] = []
    ids = _Ids()
    for message in messages:
        if message["role"] == "system":
            continue
        role = "assistant" if message["role"] == "assistant" else "user"
        if not turns or turns[-1]["role"] != role:
            turns.append({"role": role, "content": []})
        turns[-1]["content"] += _blocks(message, ids)
    parts = {"system": "\n\n".join(system), "tools": [_tool(each["function"]) for each in tools]}
    return {"messages": turns} | {name: part for name, part in parts.items() if part}


def without_thinking(turns: list[Json]) -> list[Json]:
    return [
        turn | {"content": [block for block in turn["content"] if block["type"] not in _THINKING]}
        for turn in turns
    ]


def completion(blocks: list[Json], stop_reason: str | None) -> Json:
    if not stop_reason:
        raise IncompleteReply("The provider's answer held no reply")
    message: Message = {
        "role": "assistant",
        "content": "".join(each["text"] for each in blocks if each["type"] == "text"),
        "tool_calls": [_call(each) for each in blocks if each["type"] == "tool_use"],
    }
    if any(each["type"] in _THINKING for each in blocks):
        message[BLOCKS] = [kept for each in blocks if (kept := _outline(each))]
        thoughts = "\n\n".join(filter(None, (each.get("thinking") for each in blocks)))
        message["reasoning_content"] = thoughts or None
    return {"choices": [{"message": message, "finish_reason": stop_reason}]}


class _Ids:
    """The API wants each call's id to be plain and unique. Another model's may be neither."""

    def __init__(self) -> None:
        self._used: set[str] = set()
        self.latest: dict[str, str] = {}

    def new(self, given: str) -> str:
        id = re.sub(r"[^A-Za-z0-9_-]", "_", given)
        while id in self._used:
            id += f"_{len(self._used)}"
        self._used.add(id)
        self.latest[given] = id
        return id


def _blocks(message: Message, ids: _Ids) -> list[Json]:
    content = message["content"]
    if message["role"] == "tool":
        result = {"type": "tool_result", "tool_use_id": ids.latest[message["tool_call_id"]]}
        return [result | ({"content": content} if content.strip() else {})]
    if isinstance(content, list):
        return [_image(p["image_url"]["url"]) if "image_url" in p else p for p in content]
    text, calls = content or "", [_tool_use(call, ids) for call in message.get("tool_calls", ())]
    blocks = []
    for block in message.get(BLOCKS, ()):
        if block["type"] == "text":
            blocks += _text(text[: block["length"]])
            text = text[block["length"] :]
        else:
            blocks.append(calls.pop(0) if block["type"] == "tool_use" else block)
    return blocks + _text(text) + calls


def _text(text: str) -> list[Json]:
    """The API refuses a block with no words."""
    return [{"type": "text", "text": text}] if text.strip() else []


def _image(url: str) -> Json:
    if not url.startswith("data:"):
        return {"type": "image", "source": {"type": "url", "url": url}}
    kind, _, data = url.removeprefix("data:").partition(";base64,")
    return {"type": "image", "source": {"type": "base64", "media_type": kind, "data": data}}


def _tool(function: Json) -> Json:
    about = {"description": function["description"]} if function["description"] else {}
    return {"name": function["name"], "input_schema": function["parameters"], **about}


def _tool_use(call: Message, ids: _Ids) -> Json:
    name, args = call["function"]["name"], json.loads(call["function"]["arguments"])
    return {"type": "tool_use", "id": ids.new(call["id"]), "name": name, "input": args}


def _call(block: Json) -> Message:
    arguments = block.get("partial_json") or block["input"]
    return {"id": block["id"], "function": {"name": block["name"], "arguments": arguments}}


def _outline(block: Json) -> Json | None:
    if block["type"] == "text":
        return {"type": "text", "length": len(block["text"])}
    if block["type"] == "tool_use":
        return {"type": "tool_use"}
    return block if block["type"] in _THINKING else None
