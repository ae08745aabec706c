"""Getting reviewers' questions answered by a model that may never reply.

Each question is asked by itself and given up at its deadline, so one that hangs delays no other.
"""

import asyncio
import contextvars
import inspect
import logging
import threading
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from concurrent.futures import wait as wait_for_threads
from functools import partial
from typing import Any

from signoff._agent import prompts
from signoff._agent.replies import IncompleteReply
from signoff._backends.protocol import Backend
from signoff._core import questions
from signoff._core.records import Exchange, Message, Review
from signoff._executor.modes import AWAITING, Mode, for_a_future
from signoff._executor.session import is_stopping

log = logging.getLogger("signoff")

AskModel = Callable[[Mode, list[Message]], Awaitable[str | None]]
_Outcome = tuple[str | None, str | None]
"""An answer, or why there is none."""

_STOP_CHECK = 0.5
"""Seconds between checks of whether the worker is stopping."""


class _Abandonable(Mode):
    """Calls a sync model in a thread that nothing waits for, not even the end of the process."""

    do = AWAITING.do

    async def invoke(self, function: Callable[[], Any], is_async: bool) -> Any:
        result = function() if is_async else await asyncio.wrap_future(_in_thread(function))
        return await result if inspect.isawaitable(result) else result


async def answer(
    backend: Backend, mode: Mode, review: Review, place: int | None, ask: AskModel
) -> None:
    """Answer the question in `place`, or all that are open and those that come meanwhile."""
    work = partial(_answer_all, backend, review, place, ask)
    if mode is AWAITING:
        await work()
        return
    # An async model that blocks its loop would keep the deadline from being seen there.
    doing = _in_thread(lambda: asyncio.run(work()))
    if wait_for_threads([doing], questions.PATIENCE.total_seconds() + 1).done:
        doing.result()


async def _answer_all(backend: Backend, review: Review, only: int | None, ask: AskModel) -> None:
    asking: dict[int, asyncio.Task[_Outcome]] = {}
    try:
        while True:
            for place, exchange in enumerate(review.exchanges):
                if questions.is_open(exchange) and only in (None, place) and place not in asking:
                    asking[place] = asyncio.create_task(_ask(review, place, ask))
            if not asking:
                return
            await _wait_for_change(backend, review, asking)
            for place, task in list(asking.items()):
                if outcome := _outcome(task, review.exchanges[place]):
                    asking.pop(place).cancel()
                    answer, error = outcome
                    await AWAITING.do(backend.answer_question, review.id, place, answer, error)
            if not asking:
                return
            review = await AWAITING.do(backend.get_review, review.id)
    finally:
        for task in asking.values():
            task.cancel()


async def _wait_for_change(
    backend: Backend, review: Review, asking: dict[int, asyncio.Task[_Outcome]]
) -> None:
    """Return when the model replies, a question is added or closed, or the worker stops."""
    # The oldest question has the first deadline. The review is read last, so no change is missed.
    watches = await AWAITING.do(backend.watches_until_answered, review.id, min(asking))
    latest = await AWAITING.do(backend.get_review, review.id)
    if not watches or latest.exchanges != review.exchanges:
        return
    with backend.watch(*watches) as waiter:
        for task in asking.values():
            task.add_done_callback(lambda _: waiter.interrupt())
        while not (waiter.is_over or is_stopping()):
            await waiter.wait_async(_STOP_CHECK)


def _outcome(task: "asyncio.Task[_Outcome]", exchange: Exchange) -> _Outcome | None:
    """None while the model still has time."""
    if task.done():
        return task.result()
    if is_stopping():
        return None, questions.STOPPED
    return None if questions.is_open(exchange) else (exchange.answer, exchange.error)


async def _ask(review: Review, place: int, ask: AskModel) -> _Outcome:
    try:
        words = await ask(_Abandonable(), prompts.questioning(review, place))
    except IncompleteReply:
        return None, questions.CUT_OFF
    except Exception as failure:
        log.warning("%s could not answer a question.", review.agent, exc_info=True)
        # Only its type: reviewers read this, and a provider's message may quote a key.
        return None, questions.model_failed(type(failure).__name__)
    return (words, None) if words else (None, questions.NO_WORDS)


def _in_thread(function: Callable[[], Any]) -> Future[Any]:
    future: Future[Any] = Future()
    future.set_running_or_notify_cancel()

    def run() -> None:
        try:
            future.set_result(for_a_future(function))
        except BaseException as error:
            future.set_exception(error)

    context = contextvars.copy_context()
    threading.Thread(target=context.run, args=[run], name="signoff-answer", daemon=True).start()
    return future
