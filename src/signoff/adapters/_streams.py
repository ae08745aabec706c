"""Runs an async turn as a blocking call, or as a stream whose reader may stop early."""

import asyncio
from collections.abc import AsyncIterator, Callable, Coroutine, Iterator
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

from signoff import Invalid
from signoff._core.streams import Listener, StreamEvent
from signoff._executor import streams
from signoff._executor.modes import running_loop
from signoff.adapters._results import Result

T = TypeVar("T")
Work = Callable[[Listener], Coroutine[Any, Any, Result[Any]]]


def blocking(work: Callable[[], Coroutine[Any, Any, T]]) -> T:
    if running_loop():
        raise Invalid("An event loop is running here, so await `astart` or `aresume` instead.")
    return asyncio.run(work())


def aevents(work: Work) -> AsyncIterator[StreamEvent]:
    return streams.aevents(partial(_without_reviews, work))


def events(work: Work) -> Iterator[StreamEvent]:
    return streams.events(lambda listener: asyncio.run(_without_reviews(work, listener)))


async def _without_reviews(work: Work, listener: Listener) -> Result[Any]:
    return replace(await work(listener), reviews=[])
