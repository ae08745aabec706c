"""Asking an agent's own model about its work, without tools and without changing its history."""

import logging
import re
from collections.abc import Awaitable, Callable, Iterable
from functools import partial
from typing import Protocol

from signoff._agent import answering
from signoff._backends.protocol import Backend
from signoff._core import model_text, paging, values
from signoff._core.calls import FINAL_ANSWER
from signoff._core.records import Message, Run, Step
from signoff._display.records import masked
from signoff._executor.modes import Mode

log = logging.getLogger("signoff")

Explain = Callable[[Run, list[Message]], "str | Awaitable[str]"]
"""Sends messages of plain text to the model of a run, and returns the text of its reply."""
Reply = Callable[[list[Message]], Awaitable[str | None]]

_TURNS, _LONGEST = 10, 4000
_CONFIDENCE = re.compile(r"[^\w.-]*(?:confidence[^\w.-]*)?(\d*\.?\d+) ?(%?)[^\w\n]*(?:\n|$)", re.I)


class Explainer(Protocol):
    async def _answer(self, mode: Mode, review_id: str, place: int | None = None) -> None:
        """Answer one question on a review, or all that are open."""

    def _check_mode(self, mode: Mode) -> None:
        """Raise if its model cannot be called here."""


class FrameworkModel:
    """A framework's model. It is shown the store's record, which has the secrets masked."""

    def __init__(self, backend: Backend, explain: Explain, is_async: bool) -> None:
        self._backend, self._explain, self._is_async = backend, explain, is_async

    async def reply(self, mode: Mode, run_id: str, asked: list[Message]) -> str | None:
        *earlier, run = await mode.do(self._turns, run_id)
        known = [message for turn in (*earlier, run) for message in in_words(masked(turn).steps)]
        send = partial(self._explain, run, _alternating([*known, *asked]))
        text: str | None = await mode.invoke(send, self._is_async)
        return text

    async def _answer(self, mode: Mode, review_id: str, place: int | None = None) -> None:
        review = await mode.do(self._backend.get_review, review_id)
        await answering.answer(
            self._backend,
            mode,
            review,
            place,
            lambda how, asked: self.reply(how, review.run_id, asked),
        )

    def _check_mode(self, mode: Mode) -> None:
        mode.check("The agent's model", self._is_async, "asyncio.to_thread")

    def _turns(self, run_id: str) -> list[Run]:
        run = self._backend.get_run(run_id)
        if run.conversation is None or run.parent_id:
            return [run]
        turns = self._backend.list_runs(None, run.conversation, paging.MAX_LIMIT, None)
        before = turns[: [each.id for each in turns].index(run_id)]
        return [*[e for e in before if e.agent == run.agent and not e.parent_id][-_TURNS:], run]


async def confidence(reply: Reply, about: str) -> float | None:
    """Ask the model how sure it is. None if it gives no plain number."""
    asked = (
        f"How sure are you that this is right?\n{values.shorten(about, 4 * _LONGEST)}\n"
        "Reply with your confidence as one number from 0 to 1, and nothing else. Call no tool."
    )
    try:
        words = await reply([{"role": "user", "content": model_text.from_signoff(asked)}])
    except Exception:
        log.warning("The model gave no confidence.", exc_info=True)
        return None
    if not (found := _CONFIDENCE.match(words or "")):
        return None
    share = float(found[1]) / (100 if found[2] else 1)
    return share if share <= 1 else None


def in_words(steps: Iterable[Step]) -> list[Message]:
    """Some providers refuse calls and results in a request with no tools, so these become text."""
    messages = []
    for step in steps:
        if step.abandoned or step.tool == FINAL_ANSWER:
            continue
        if step.message is None:
            args = values.shorten(model_text.as_text(step.args), _LONGEST)
            said = [("assistant", f"(I called {step.tool} with {args})"), ("user", _outcome(step))]
        else:
            role, text = step.message["role"], model_text.as_text(step.message["content"])
            if step.note:
                text = model_text.note(step.note, text, step.by, {"priority": 0})
            said = [(role if role == "assistant" else "user", values.shorten(text, 4 * _LONGEST))]
        messages += [{"role": role, "content": text} for role, text in said if text]
    return messages


def _outcome(step: Step) -> str:
    if step.problem:
        return model_text.from_signoff(step.problem.message)
    if step.status != "done":
        review = f" (review {step.review_id})" if step.review_id else ""
        return model_text.from_signoff(f"{step.tool} has no result yet{review}.")
    result = values.shorten(model_text.as_text(step.result), _LONGEST)
    return model_text.quoted_result(step.tool or "", result)


def _alternating(messages: list[Message]) -> list[Message]:
    """Many chat templates refuse two messages in a row from one side."""
    joined: list[Message] = []
    for message in messages:
        if joined and joined[-1]["role"] == message["role"]:
            message = message | {"content": f"{joined.pop()['content']}\n{message['content']}"}
        joined.append(message)
    return joined
