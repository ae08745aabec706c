"""Putting a streamed reply together."""

from abc import ABC, abstractmethod
from collections.abc import AsyncIterable, Callable, Iterable, Mapping
from typing import Any

from pydantic import BaseModel

from signoff._agent.replies import IncompleteReply

OnText = Callable[[str], None]
_NAMES = ("role", "id", "type", "name", "format")
"""Fields that some servers repeat in every chunk. Any other text comes in parts."""


class Pieces(ABC):
    def __init__(self, on_text: OnText | None) -> None:
        self._on_text = on_text
        self.has_text = False

    def read(self, stream: Iterable[Any]) -> None:
        for piece in stream:
            self.add(as_json(piece))

    async def aread(self, stream: AsyncIterable[Any]) -> None:
        async for piece in stream:
            self.add(as_json(piece))

    @abstractmethod
    def add(self, piece: Any) -> None: ...

    @abstractmethod
    def completion(self) -> Any:
        """The reply in OpenAI's format. Raises `IncompleteReply` if the stream never ended it."""

    def _say(self, text: object) -> None:
        if text and isinstance(text, str) and self._on_text:
            self.has_text = True
            self._on_text(text)


class Chunks(Pieces):
    """OpenAI's chunks. A model function may also yield bare text, and last its whole reply."""

    def __init__(self, on_text: OnText | None) -> None:
        super().__init__(on_text)
        self._message: dict[str, Any] = {}
        self._calls: list[dict[str, Any]] = []
        self._by_index: dict[object, dict[str, Any]] = {}
        self._ending: dict[str, Any] = {}
        self._usage = self._whole = None

    def add(self, piece: Any) -> None:
        if isinstance(piece, str):
            piece = {"choices": [{"delta": {"content": piece}, "finish_reason": "stop"}]}
        if not _is_chunk(piece):
            self._whole = piece
            return
        self._usage = piece.get("usage") or self._usage
        for choice in piece.get("choices") or ():
            if not choice.get("index"):
                self._add_delta(dict(choice.get("delta") or {}))
                self._ending |= {name: value for name, value in choice.items() if value}

    def completion(self) -> Any:
        if self._whole is not None:
            return self._whole
        if not (self._ending.get("finish_reason") or self._ending.get("error")):
            raise unended()
        message = self._message | {"tool_calls": self._calls}
        return {"choices": [self._ending | {"message": message}], "usage": self._usage}

    def _add_delta(self, delta: dict[str, Any]) -> None:
        for fragment in delta.pop("tool_calls", None) or ():
            _merge(self._call_of(fragment), {k: v for k, v in fragment.items() if k != "index"})
        if isinstance(parts := delta.get("content"), list):
            delta["content"] = "".join(part.get("text", "") for part in parts)
        _merge(self._message, delta)
        self._say(delta.get("content"))

    def _call_of(self, fragment: Mapping[str, Any]) -> dict[str, Any]:
        """Gemini gives parallel calls one index or none, so a new id with a name is a new call."""
        index, id = fragment.get("index"), fragment.get("id")
        call = self._by_index.get(index)
        is_named = (fragment.get("function") or {}).get("name")
        if call is None or (is_named and id and id != call.get("id", id)):
            call = self._by_index[index] = {}
            self._calls.append(call)
        return call


def as_json(given: Any) -> Any:
    if isinstance(given, BaseModel):
        return given.model_dump(mode="json", exclude_unset=True, warnings=False)
    return given


def unended() -> IncompleteReply:
    return IncompleteReply("The model's reply broke off before its end")


def _is_chunk(piece: Any) -> bool:
    if not isinstance(piece, Mapping):
        return False
    choices = piece.get("choices") or ()
    return not any(
        "delta" not in each and each.keys() & {"message", "role", "content", "tool_calls"}
        for each in choices or [piece]
    )


def _merge(known: dict[str, Any], more: Mapping[str, Any]) -> None:
    for name, value in more.items():
        old = known.get(name)
        if isinstance(value, Mapping):
            known[name] = old if isinstance(old, dict) else {}
            _merge(known[name], value)
        elif isinstance(old, str | list) and type(value) is type(old) and name not in _NAMES:
            known[name] = old + value  # type: ignore[operator]
        elif value is not None and not (old and name in _NAMES):
            known[name] = value
