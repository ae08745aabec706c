"""Runs an async turn as a blocking call, or as a stream whose reader may stop early."""

import asyncio
import contextvars
import queue
import threading
from collections.abc import AsyncIterator, Callable, Coroutine, Iterator
from dataclasses import replace
from typing import Any, TypeVar

from signoff import Invalid, Paused
from signoff._executor.modes import running_loop
from signoff.adapters._results import Listener, Result, StreamEvent

T = TypeVar("T")
Work = Callable[[Listener], Coroutine[Any, Any, Result[Any]]]
Item = StreamEvent | BaseException

_turns: set["asyncio.Task[None]"] = set()
"""References to the running tasks, since an event loop holds only weak ones."""


def blocking(work: Callable[[], Coroutine[Any, Any, T]]) -> T:
    if running_loop():
        raise Invalid("An event loop is running here, so await `astart` or `aresume` instead.")
    return asyncio.run(work())


async def aevents(work: Work) -> AsyncIterator[StreamEvent]:
    items: asyncio.Queue[Item] = asyncio.Queue()
    _turns.add(turn := asyncio.create_task(_report(work, items.put_nowait)))
    turn.add_done_callback(_turns.discard)
    while True:
        yield (event := _raise_or_return(await items.get()))
        if event.type == "end":
            return


def events(work: Work) -> Iterator[StreamEvent]:
    items: queue.SimpleQueue[Item] = queue.SimpleQueue()
    turn = asyncio.run, _report(work, items.put)
    threading.Thread(target=contextvars.copy_context().run, args=turn).start()
    while True:
        yield (event := _raise_or_return(items.get()))
        if event.type == "end":
            return


async def _report(work: Work, put: Callable[[Item], None]) -> None:
    try:
        put(StreamEvent("end", result=replace(await work(put), reviews=[])))
    except (Exception, Paused) as error:
        put(error)
    except BaseException as error:
        put(error)
        raise


def _raise_or_return(item: Item) -> StreamEvent:
    if isinstance(item, BaseException):
        raise item
    return item
