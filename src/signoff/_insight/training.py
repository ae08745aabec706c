"""Writes training examples as JSON lines, in the forms that OpenAI's fine-tuning and TRL read."""

import json
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from signoff._core.insight import Dialect
from signoff._core.values import Args

_encode = json.JSONEncoder(ensure_ascii=False).encode
_PLACE = "\0"
"""Stands for a call's place in a transcript. JSON text never contains this character."""


class Tool(NamedTuple):
    name: str
    definition: str
    """As JSON."""


class Entry(NamedTuple):
    """One entry of a transcript: a message, or a call with its accompanying words and result."""

    role: str
    content: str = ""
    tool: Tool | None = None
    args: Args | None = None
    result: str = ""
    refused: bool = False


def tool(name: str, description: str, parameters: dict[str, Any]) -> Tool:
    function = {"name": name, "description": description, "parameters": parameters}
    return Tool(name, _encode({"type": "function", "function": function}))


class Writer:
    """Every example repeats the transcript before it, so each entry is turned into JSON once."""

    def __init__(self, dialect: Dialect, system: str | None) -> None:
        self._dialect = dialect
        self._opening = [_encode({"role": "system", "content": system})] if system else []
        # By the entry's `id`. The value holds the entry, so that its `id` is not reused.
        self._written: dict[int, tuple[list[str], Entry]] = {}

    def sft(self, entries: Sequence[Entry]) -> Iterator[str]:
        """A model learns every assistant message here, so `entries` must hold no refused call."""
        ends = (n for n in reversed(range(len(entries))) if entries[n].role == "assistant")
        if (last := next(ends, None)) is not None:
            messages = _array([*self._messages(entries[:last]), self._message(entries[last], last)])
            yield _object(messages=messages, tools=_tools(entries)) + "\n"

    def dpo(self, before: Sequence[Entry], right: Entry, wrong: Entry) -> str:
        prompt, tools = _array(self._messages(before)), _tools([*before, right])
        chosen, rejected = (_array([self._message(each, len(before))]) for each in (right, wrong))
        if self._dialect == "trl":
            return _object(prompt=prompt, chosen=chosen, rejected=rejected, tools=tools) + "\n"
        given = _object(messages=prompt, tools=tools, parallel_tool_calls="false")
        return _object(input=given, preferred_output=chosen, non_preferred_output=rejected) + "\n"

    def kto(self, before: Sequence[Entry], entry: Entry, label: bool) -> str:
        example = _object(
            prompt=_array(self._messages(before)),
            completion=_array([self._message(entry, len(before))]),
            label="true" if label else "false",
            tools=_tools([*before, entry]),
        )
        return example + "\n"

    def _messages(self, entries: Sequence[Entry]) -> list[str]:
        written = self._written
        return self._opening + [
            str(place).join((written.get(id(entry)) or self._write(entry))[0])
            for place, entry in enumerate(entries)
        ]

    def _write(self, entry: Entry) -> tuple[list[str], Entry]:
        """An entry's message and any result, in the pieces that go around its place."""
        text = self._message(entry, _PLACE)
        if entry.tool:
            name = {"name": _encode(entry.tool.name)} if self._dialect == "trl" else {}
            id_and_name = {"tool_call_id": f'"call_{_PLACE}"', **name}
            text += ", " + _object(role='"tool"', **id_and_name, content=_encode(entry.result))
        self._written[id(entry)] = written = text.split(_PLACE), entry
        return written

    def _message(self, entry: Entry, place: int | str) -> str:
        fields = {"role": _encode(entry.role), "content": _encode(entry.content)}
        if entry.tool:
            # Chat templates take arguments as an object, and OpenAI takes them as text.
            args = entry.args if self._dialect == "trl" else _encode(entry.args)
            function = _encode({"name": entry.tool.name, "arguments": args})
            # Models reuse ids, so a call is identified by its place in the transcript.
            call = _object(id=f'"call_{place}"', type='"function"', function=function)
            fields["tool_calls"] = _array([call])
        return _object(**fields)


def _tools(entries: Sequence[Entry]) -> str:
    """The latest definition of each tool that is called."""
    return _array(dict(entry.tool for entry in entries if entry.tool).values())


def _array(items: Iterable[str]) -> str:
    """A JSON array of items that are JSON already."""
    return f"[{', '.join(items)}]"


def _object(**fields: str) -> str:
    """A JSON object of values that are JSON already."""
    return "{" + ", ".join([f'"{name}": {value}' for name, value in fields.items()]) + "}"
