"""Keeping libraries from logging what channels send. Vendors put tokens in URLs."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_held: ContextVar[list[logging.LogRecord] | None] = ContextVar("held", default=None)


@contextmanager
def quietly() -> Iterator[list[logging.LogRecord]]:
    """Hold back what these libraries log in this thread. Other users of them are still heard."""
    for name in ("httpx2", "httpcore2.http11", "apprise", "urllib3.connectionpool"):
        logging.getLogger(name).addFilter(_hold)
    held: list[logging.LogRecord] = []
    token = _held.set(held)
    try:
        yield held
    finally:
        _held.reset(token)


def _hold(record: logging.LogRecord) -> bool:
    if (held := _held.get()) is not None:
        held.append(record)
    return held is None
