"""A turn as a stream. The turn has its own task or thread, so it goes on if the reader leaves."""

import asyncio
import contextvars
import queue
import threading
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import contextmanager
from typing import Any

from signoff._core.errors import Paused
from signoff._core.streams import Listener, StreamEvent
from signoff._executor.modes import running_loop

_Item = StreamEvent | BaseException

_turns: set["asyncio.Task[None]"] = set()
"""References to the running tasks, since an event loop holds only weak ones."""


async def aevents(work: Callable[[Listener], Awaitable[Any]]) -> AsyncIterator[StreamEvent]:
    """`work` returns the result for the `end` event. It may call its listener from any thread."""
    loop, items = asyncio.get_running_loop(), asyncio.Queue[_Item]()

    def put(item: _Item) -> None:
        if running_loop() is loop:
            items.put_nowait(item)
        elif not loop.is_closed():
            loop.call_soon_threadsafe(items.put_nowait, item)

    async def report() -> None:
        with _errors_to(put):
            put(_end(await work(put)))

    _turns.add(turn := asyncio.create_task(report()))
    turn.add_done_callback(_turns.discard)
    while True:
        yield (event := _raise_or_return(await items.get()))
        if event.type == "end":
            return


def events(work: Callable[[Listener], Any]) -> Iterator[StreamEvent]:
    items: queue.SimpleQueue[_Item] = queue.SimpleQueue()

    def report() -> None:
        with _errors_to(items.put):
            items.put(_end(work(items.put)))

    threading.Thread(target=contextvars.copy_context().run, args=[report]).start()
    while True:
        yield (event := _raise_or_return(items.get()))
        if event.type == "end":
            return


def _end(result: Any) -> StreamEvent:
    return StreamEvent("end", result=result, run_id=result.id)


@contextmanager
def _errors_to(put: Callable[[_Item], None]) -> Iterator[None]:
    try:
        yield
    except (Exception, Paused) as error:
        put(error)
    except BaseException as error:
        put(error)
        raise


def _raise_or_return(item: _Item) -> StreamEvent:
    if isinstance(item, BaseException):
        raise item
    return item
