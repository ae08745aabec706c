"""OpenTelemetry spans. A process that has not set up a tracer neither imports nor pays for it."""

import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from signoff._core.chain import Link


def is_on() -> bool:
    trace: Any = sys.modules.get("opentelemetry.trace")
    provider = getattr(trace, "get_tracer_provider", None)  # It may be half imported.
    return bool(provider) and not isinstance(trace.get_tracer_provider(), trace.ProxyTracerProvider)


def record(operation: Callable[..., Any], began: int, events: Sequence[Link]) -> None:
    """A span for each run that a commit changed. It names events, and holds none of their data."""
    from opentelemetry import trace

    # A call has the same span whether or not it comes from a session.
    module = operation.__module__.rpartition(".")[2].removeprefix("session_")
    name = f"signoff {module}.{getattr(operation, '__name__', 'write')}"
    ended = time.time_ns()
    for run_id in dict.fromkeys(event.run_id for event in events):
        about = {"signoff.run_id": run_id} if run_id else {}
        span = trace.get_tracer("signoff").start_span(name, attributes=about, start_time=began)
        for event in (each for each in events if each.run_id == run_id):
            place = {"signoff.step": event.step, "signoff.review_id": event.review_id}
            span.add_event(event.type, {k: v for k, v in place.items() if v is not None}, ended)
        span.end(ended)


def headers() -> dict[str, str]:
    """The HTTP headers that make a server's spans children of the current one."""
    fields: dict[str, str] = {}
    if is_on():
        from opentelemetry import propagate

        propagate.inject(fields)
    return fields


@contextmanager
def continuing(fields: Mapping[str, str]) -> Iterator[None]:
    """Make spans inside the block children of the span that the request's headers name."""
    if not is_on():
        yield
        return
    from opentelemetry import context, propagate

    token = context.attach(propagate.extract(fields))
    try:
        yield
    finally:
        context.detach(token)
