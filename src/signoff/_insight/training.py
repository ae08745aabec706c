"""Judged calls as examples, in the forms that OpenAI's fine-tuning and TRL read."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from signoff._core.insight import Dialect
from signoff._core.records import Message
from signoff._core.values import Args

Example = dict[str, Any]


@dataclass(frozen=True)
class Move:
    """One message, or one call with the words that came with it and its result."""

    role: str
    content: str = ""
    tool: dict[str, Any] | None = None
    args: Args | None = None
    result: str = ""
    refused: bool = False


class Writer:
    def __init__(self, dialect: Dialect, system: str | None) -> None:
        self._dialect = dialect
        self._opening = [{"role": "system", "content": system}] if system else []

    def sft(self, moves: Sequence[Move]) -> Iterator[Example]:
        """Every assistant message in it is learned, so it must hold no refused call."""
        messages = self._messages(moves)
        while messages and messages[-1]["role"] != "assistant":
            messages.pop()
        if messages:
            yield {"messages": messages, "tools": _tools(moves)}

    def dpo(self, before: Sequence[Move], right: Move, wrong: Move) -> Iterator[Example]:
        prompt, tools = self._messages(before), _tools([*before, right])
        chosen, rejected = ([self._said(move, len(before))] for move in (right, wrong))
        if self._dialect == "trl":
            yield {"prompt": prompt, "chosen": chosen, "rejected": rejected, "tools": tools}
        else:
            given = {"messages": prompt, "tools": tools, "parallel_tool_calls": False}
            yield {"input": given, "preferred_output": chosen, "non_preferred_output": rejected}

    def kto(self, before: Sequence[Move], move: Move, label: bool) -> Iterator[Example]:
        yield {
            "prompt": self._messages(before),
            "completion": [self._said(move, len(before))],
            "label": label,
            "tools": _tools([*before, move]),
        }

    def _messages(self, moves: Sequence[Move]) -> list[Message]:
        messages = list(self._opening)
        for place, move in enumerate(moves):
            messages.append(self._said(move, place))
            if move.tool:
                key = {"tool_call_id": f"call_{place}"}
                key |= {"name": move.tool["name"]} if self._dialect == "trl" else {}
                messages.append({"role": "tool", **key, "content": move.result})
        return messages

    def _said(self, move: Move, place: int) -> Message:
        message: Message = {"role": move.role, "content": move.content}
        if move.tool:
            # Chat templates take arguments as an object, and OpenAI takes them as text.
            text = json.dumps(move.args, ensure_ascii=False)
            args = move.args if self._dialect == "trl" else text
            function = {"name": move.tool["name"], "arguments": args}
            # Models reuse ids, so each call gets its place instead.
            message["tool_calls"] = [
                {"id": f"call_{place}", "type": "function", "function": function}
            ]
        return message


def _tools(moves: Sequence[Move]) -> list[dict[str, Any]]:
    used = {move.tool["name"]: move.tool for move in moves if move.tool}
    return [{"type": "function", "function": tool} for tool in used.values()]
