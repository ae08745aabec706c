"""Converts the OpenAI Agents SDK's items to messages for reviewers, and to calls."""

from collections.abc import Iterator
from typing import Any

from agents import ItemHelpers, ModelResponse

from signoff.adapters._calls import Outcome, ToolCall
from signoff.adapters._values import NOTE, Message, as_text, chat_message, from_text

Item = dict[str, Any]

SHELL_FIELDS = ("commands", "timeout_ms", "max_output_length")
PATCH_FIELDS = ("type", "path", "diff", "move_to")


def listed(prompt: str | list[Item]) -> list[Item]:
    return [{"content": prompt, "role": "user"}] if isinstance(prompt, str) else prompt


def stored(prompt: str | list[Item]) -> Any:
    """The prompt as it is stored.

    Text becomes an item, since the ids of paused runs depend on that.
    """
    if isinstance(prompt, str):
        return listed(prompt)
    return prompt if as_given(prompt) is prompt else {"items": prompt}


def as_given(prompt: Any) -> Any:
    """Undo `stored`. Guardrails get the prompt in the form that the application gave it."""
    match prompt:
        case [{"role": "user", "content": str(text), **more}] if not more:
            return text
        case {"items": items}:
            return items
    return prompt


def said(items: list[Any]) -> Iterator[Message]:
    thought = ""
    for item in without_drafts(items):
        if item.get("type") == "reasoning":
            thought += _text(item.get("summary") or item.get("content") or "")
            continue
        if thought and item.get("role") != "assistant":
            yield chat_message("assistant", "", thought)
            thought = ""
        if "role" in item:
            yield chat_message(item["role"], _text(item.get("content") or ""), thought)
            thought = ""


def has_calls(reply: ModelResponse) -> bool:
    local = ("function_call", "custom_tool_call", "shell_call", "apply_patch_call")
    kinds = (e.get("type") if isinstance(e, dict) else e.type for e in reply.output)
    return any(kind in local for kind in kinds)


def words(reply: list[Item]) -> str:
    return "\n".join(_text(item["content"]) for item in reply if item.get("type") == "message")


def without_drafts(items: list[Any]) -> list[Any]:
    """Remove each answer that is followed by one of Signoff's notes, since it was never sent."""
    kept: list[Any] = []
    for item in items:
        if item.get("role") == "user" and _text(item["content"]).startswith(NOTE):
            kept = without_answer(kept)
        kept.append(item)
    return kept


def without_answer(items: list[Any]) -> list[Any]:
    end = len(items)
    while end and (
        items[end - 1].get("role") == "assistant" or items[end - 1].get("type") == "reasoning"
    ):
        end -= 1
    return items[:end]


def calls_in(item: Item, drafts: int) -> list[ToolCall]:
    """The gated calls that an item stands for.

    Its id identifies them, since the SDK refuses a reused id.
    """
    place = drafts, item.get("call_id")
    match item.get("type"):
        case "function_call":
            name, group = item["name"], item.get("namespace")
            args = from_text(item["arguments"] or "{}")
            name = f"{group}.{name}" if group and group != name else name
            return [ToolCall(name, args if isinstance(args, dict) else {}, place)]
        case "custom_tool_call":
            return [ToolCall(item["name"], {"input": item["input"]}, place)]
        case "shell_call":
            return [ToolCall("shell", {}, place)]
        case "apply_patch_call":
            count = len(item.get("operations") or [None])
            return [ToolCall("apply_patch", {}, (*place, index)) for index in range(count)]
    return []


def output_for(call: Item, values: list[Any], outcomes: list[Outcome[Any]]) -> Item:
    """The output item for a call that the SDK has left open."""
    text, is_error = "\n".join(map(str, values)), any(each.is_error for each in outcomes)
    output: Item = {"type": f"{call['type']}_output", "call_id": call["call_id"], "output": text}
    if call["type"] == "function_call":
        output["output"] = ItemHelpers._convert_tool_output(values[0])
    elif call["type"] == "shell_call":
        ending = {"type": "exit", "exit_code": int(is_error)}
        output["output"] = [{"stdout": text, "stderr": "", "outcome": ending}]
    elif call["type"] == "apply_patch_call":
        output["status"] = "failed" if is_error else "completed"
    return output


def _text(content: Any) -> str:
    if isinstance(content, list):
        return "".join(part.get("text") or "" for part in content)
    return as_text(content)
