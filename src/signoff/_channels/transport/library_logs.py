"""Keeping libraries from logging what channels send. Vendors put tokens in URLs."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_captured: ContextVar[list[logging.LogRecord] | None] = ContextVar("held", default=None)


@contextmanager
def captured_logs() -> Iterator[list[logging.LogRecord]]:
    """Collect what these libraries log in this thread, instead of letting it be logged."""
    for name in ("httpx2", "httpcore2.http11", "apprise", "urllib3.connectionpool"):
        logging.getLogger(name).addFilter(_capture)
    records: list[logging.LogRecord] = []
    token = _captured.set(records)
    try:
        yield records
    finally:
        _captured.reset(token)


def _capture(record: logging.LogRecord) -> bool:
    if (records := _captured.get()) is not None:
        records.append(record)
    return records is None
