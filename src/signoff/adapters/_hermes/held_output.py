"""Hides a Hermes agent's text from its callbacks and its session until the answer is released.

Hermes streams, prints and saves an answer before the only hook that can replace it.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

CALLBACKS = ("stream_delta_callback", "reasoning_callback", "interim_assistant_callback")
_SAVERS = ("_save_trajectory", "_persist_session", "_flush_messages_to_session_db")
_THOUGHTS = ("_thinking", "reasoning.available")
_PRINTED = ("🤖 Assistant", "💬")
_HOUSEKEEPING = {"memory", "todo", "skill_manage", "session_search"}
"""The text beside these calls becomes the answer if no other follows."""


@contextmanager
def swapped(agent: Any, **values: Any) -> Iterator[None]:
    before = {name: vars(agent)[name] for name in values.keys() & vars(agent).keys()}
    vars(agent).update(values)
    try:
        yield
    finally:
        for name in values:
            vars(agent).pop(name, None)
        vars(agent).update(before)


class HeldOutput:
    def __init__(self, agent: Any) -> None:
        self._agent = agent
        self._streams: list[Callable[[str], Any]] = []
        self._is_holding = True
        self._held_callbacks: list[Callable[[], Any]] = []
        self._reply_began = 0
        self._saves: dict[str, Callable[[], Any]] = {}
        self._messages: list[Any] = []
        self._prompt: Any = None
        self._is_decided = False

    @contextmanager
    def holding(self, stream: Any) -> Iterator[Any]:
        agent = self._agent
        self._streams = [each for each in (agent.stream_delta_callback, stream) if each]
        own = {name: self._held(getattr(agent, name)) for name in CALLBACKS}
        own["tool_progress_callback"] = self._held(agent.tool_progress_callback, _THOUGHTS)
        own["_vprint"] = self._held(agent._vprint, _PRINTED)
        own |= {name: partial(self._save, name, getattr(agent, name)) for name in _SAVERS}
        try:
            with swapped(agent, **own):
                yield self._held(stream)
        finally:
            if self._saves:  # Saves are still pending only if Hermes has raised.
                self.replace("(No answer.)", shown=False)

    def begin(self, messages: list[Any]) -> None:
        self._prompt, self._is_decided = messages[-1].get("content"), False

    @contextmanager
    def replying(self) -> Iterator[None]:
        self._is_holding, self._reply_began = True, len(self._held_callbacks)
        try:
            yield
        except BaseException:
            # Otherwise Hermes would return the held text, thinking that the user has seen it.
            self._agent._current_streamed_assistant_text = ""
            raise

    def made_calls(self, tools: set[str]) -> None:
        if not tools <= _HOUSEKEEPING:
            self._show(self._reply_began)

    def has_draft(self) -> bool:
        return bool(self._drafts(self._messages))

    def release(self) -> None:
        self._show(0)
        self._save_all()

    def replace(self, answer: str, shown: bool) -> None:
        self._held_callbacks.clear()
        drafts, beside = self._drafts(self._messages), self._beside(self._messages)
        for message in drafts:
            message.clear()
            message.update(role="assistant", content=answer if message is drafts[-1] else "…")
        for message in beside:
            message["content"] = ""
        for stream in self._streams * shown:
            with suppress(Exception):  # Hermes ignores a callback's errors too.
                stream(answer)
        self._save_all()

    def _held(self, callback: Any, only: tuple[str, ...] | None = None) -> Any:
        """Wrap a callback so that its calls are held.

        With `only`, just those calls are held whose first argument contains one of those strings.
        """

        def hold(*args: Any, **kwargs: Any) -> None:
            is_words = only is None or any(mark in str(args[:1]) for mark in only)
            if is_words and self._is_holding:
                self._held_callbacks.append(partial(callback, *args, **kwargs))
            else:
                callback(*args, **kwargs)

        return callback and hold

    def _show(self, start: int) -> None:
        shown = self._held_callbacks[start:]
        self._held_callbacks[start:] = []
        self._is_holding = False
        for show in shown:
            with suppress(Exception):
                show()

    def _save(self, name: str, save: Any, messages: list[Any], *args: Any, **kwargs: Any) -> None:
        self._messages = messages
        if not self._is_decided and (self._drafts(messages) or self._beside(messages)):
            self._saves[name] = partial(save, messages, *args, **kwargs)
        else:
            save(messages, *args, **kwargs)

    def _save_all(self) -> None:
        saves, self._saves, self._is_decided = self._saves, {}, True
        for name in _SAVERS:
            with suppress(Exception):
                saves.get(name, int)()

    def _drafts(self, messages: list[Any]) -> list[Any]:
        return [each for each in self._replies(messages) if not each.get("tool_calls")]

    def _beside(self, messages: list[Any]) -> list[Any]:
        return [
            each
            for each in self._replies(messages)
            if each.get("content") and each.get("tool_calls")
            if {call["function"]["name"] for call in each["tool_calls"]} <= _HOUSEKEEPING
        ]

    def _replies(self, messages: list[Any]) -> list[Any]:
        """This turn's replies.

        If compression has removed its prompt, those since the last result.
        """
        if self._prompt is None:
            return []
        roles = [each.get("role") for each in messages]
        asked = [
            index
            for index, each in enumerate(messages)
            if roles[index] == "user" and each.get("content") == self._prompt
        ]
        start = max(asked or [i for i, role in enumerate(roles) if role != "assistant"] or [0])
        return [each for each in messages[start:] if each.get("role") == "assistant"]
