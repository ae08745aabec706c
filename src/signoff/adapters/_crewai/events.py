"""Intercepts CrewAI's event bus, which feeds its streams, its console and the application's
listeners.

A handler cannot keep an event from other handlers, and may not run before the next step, so the bus
itself is wrapped. Outside a gated agent that changes nothing.
"""

import threading
from collections.abc import Callable
from contextlib import AbstractContextManager
from contextvars import ContextVar
from functools import cache, partial
from typing import Any

from crewai.events import crewai_event_bus
from crewai.events.types.llm_events import (
    LLMCallCompletedEvent,
    LLMCallFailedEvent,
    LLMCallStartedEvent,
    LLMStreamChunkEvent,
)

from signoff.adapters._helpers import with_value

Emit = Callable[[Any, Any], Any]

_route: ContextVar[Emit | None] = ContextVar("signoff_crewai_route", default=None)
watchers: list[Callable[[Any], None]] = []
"""Functions that see every event before any handler does."""


@cache
def listen() -> Emit:
    """Wrap the bus, once. Returns its original `emit`."""
    plain = crewai_event_bus.emit

    def emit(source: Any, event: Any) -> Any:
        for watch in watchers:
            watch(event)
        return (_route.get() or plain)(source, event)

    crewai_event_bus.emit = emit  # type: ignore[method-assign]
    return plain


def routed_to(route: Emit) -> AbstractContextManager[None]:
    return with_value(_route, route)


class HeldEvents:
    """Events and callbacks that are held until a person decides, and then delivered in order.

    The bus pairs each start event with its end, so both are held or neither is.
    """

    def __init__(self) -> None:
        self.onward: Emit = _route.get() or listen()
        self._lock = threading.RLock()
        self._kept: list[tuple[Any, Callable[[], Any]]] = []

    def is_empty(self) -> bool:
        return not self._kept

    def keep(self, source: Any, event: Any) -> None:
        self.after_release(partial(self.onward, source, event), event)

    def after_release(self, deliver: Callable[[], Any], event: Any = None) -> None:
        with self._lock:
            self._kept.append((event, deliver))

    def release(self) -> None:
        with self._lock, routed_to(self.onward):
            kept, self._kept = self._kept, []
            for _, deliver in kept:
                deliver()

    def discard(self, instead: str = "") -> None:
        """Deliver only the events about the request and its cost, with `instead` as the text."""
        with self._lock:
            chunks = [each for each, _ in self._kept if isinstance(each, LLMStreamChunkEvent)]
            last = chunks[-1] if chunks and instead else None
            harmless = LLMCallStartedEvent | LLMCallCompletedEvent | LLMCallFailedEvent
            self._kept = [
                (event, deliver)
                for event, deliver in self._kept
                if event is not None and (event is last or isinstance(event, harmless))
            ]
            for event, _ in self._kept:
                if isinstance(event, LLMCallCompletedEvent):
                    event.messages, event.response = None, instead
                elif isinstance(event, LLMCallStartedEvent):
                    event.messages = None
                elif isinstance(event, LLMStreamChunkEvent):
                    event.chunk, event.tool_call = instead, None
            self.release()
