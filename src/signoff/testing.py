"""For your own tests: a model, a reviewer and a clock that do as the test says."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime
from typing import Any, Self, TypeVar

from signoff._client.signoff import Signoff
from signoff._core import clock
from signoff._core.errors import Paused
from signoff._core.records import Message, Review

__all__ = ["Clock", "ScriptedModel", "ScriptedReviewer"]

T = TypeVar("T")
Answer = str | dict[str, Any]


class Clock:
    """Moves time forward for every `Signoff` in this process, until the block ends.

    with Clock() as clock:
        clock.advance("8d")
    """

    def __enter__(self) -> Self:
        self._before = clock.offset
        return self

    def __exit__(self, *_: object) -> None:
        clock.offset = self._before

    def now(self) -> datetime:
        return clock.now()

    def advance(self, by: clock.Duration) -> None:
        clock.offset += clock.duration(by, "The clock's step")


class ScriptedReviewer:
    """Answers reviews in the order that they opened, each with the next answer of its script.

    An answer is `"approve"`, `"reject"` or `"retry"`; or a dict such as `{"action": "approve",
    "args": {…}}` or `{"action": "respond", "result": …}`; or a function from the review to one of
    those. The last answer serves for all later reviews. With no script, it approves.
    """

    def __init__(
        self, so: Signoff, *script: Answer | Callable[[Review], Answer], by: str = "reviewer"
    ) -> None:
        self._so, self._script, self._by = so, script or ("approve",), by
        self.seen: list[Review] = []
        """The reviews that it has answered, as they were before its answer."""

    def decide(self, reviews: Iterable[Review] | None = None) -> list[Review]:
        """Answer these reviews, or all that are pending, and return them as they are then."""
        return [self._answer(each) for each in (self._pending() if reviews is None else reviews)]

    def drive(self, block: Callable[[], T]) -> T:
        """Call `block` again and again, answering each pause, and return what it returns."""
        while True:
            try:
                return block()
            except Paused as paused:
                answered = self.decide(paused.reviews)
                if all(review.status == "pending" for review in answered):
                    raise  # It waits for something that this reviewer cannot give.

    def _pending(self) -> list[Review]:
        return self._so.reviews.list(limit=10_000)

    def _answer(self, review: Review) -> Review:
        answer = self._script[min(len(self.seen), len(self._script) - 1)]
        self.seen.append(review)
        answer = answer(review) if callable(answer) else answer
        given = {"action": answer} if isinstance(answer, str) else dict(answer)
        decide: Callable[..., Review] = getattr(self._so.reviews, given.pop("action"))
        return decide(review.id, **{"by": self._by, "digest": review.digest, **given})


class ScriptedModel:
    """A model that gives its replies in order.

    A reply is text, a call as `(tool, args)`, a list of such calls, or an assistant message in the
    OpenAI format. Its place in the script is the number of assistant messages in the history that
    it is given, so it continues at the right place in a new process.
    """

    def __init__(self, *replies: str | tuple[str, Any] | list[tuple[str, Any]] | Message) -> None:
        self._replies = replies
        self.requests: list[list[Message]] = []
        """Each history that it was given."""

    def __call__(self, messages: list[Message], tools: list[dict[str, Any]]) -> Message:
        self.requests.append(messages)
        place = sum(message["role"] == "assistant" for message in messages)
        if place >= len(self._replies):
            raise LookupError(f"The script has {len(self._replies)} replies, and all are used.")
        reply = self._replies[place]
        if isinstance(reply, dict):
            return reply
        if isinstance(reply, str):
            return {"role": "assistant", "content": reply}
        calls = [
            {
                "id": f"call_{place}_{index}",
                "type": "function",
                "function": {"name": tool, "arguments": json.dumps(args)},
            }
            for index, (tool, args) in enumerate(reply if isinstance(reply, list) else [reply])
        ]
        return {"role": "assistant", "content": None, "tool_calls": calls}

    def stream(self, messages: list[Message], tools: list[dict[str, Any]]) -> Iterator[Any]:
        """The reply's text a word at a time, and then the whole reply."""
        reply = self(messages, tools)
        if isinstance(reply, dict) and isinstance(text := reply.get("content"), str):
            yield from re.findall(r"\s*\S+|\s+", text)
        yield reply
