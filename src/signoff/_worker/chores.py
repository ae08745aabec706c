"""Periodic maintenance. Any number of processes can run the same chore at the same time."""

import asyncio
import logging
from collections.abc import Callable

from signoff._audit import erasure
from signoff._backends.local import LocalBackend
from signoff._client import risk
from signoff._core.errors import Unavailable
from signoff._reviews import samples

log = logging.getLogger("signoff")

Chore = Callable[[LocalBackend], object]
CHORES: list[tuple[Chore, float]] = [
    (LocalBackend.catch_up, 1),
    (samples.take_due, 60),
    (erasure.enforce_retention, 3600),
    (risk.refresh, 3600),
]
"""Each chore, with the number of seconds between two of its runs."""


async def run(backend: LocalBackend) -> None:
    """Repeat the chores until cancelled."""
    await asyncio.gather(*(_repeat(backend, chore, interval) for chore, interval in CHORES))


async def _repeat(backend: LocalBackend, chore: Chore, interval: float) -> None:
    while True:
        try:
            await asyncio.to_thread(chore, backend)
        except Unavailable as error:
            log.debug("%s is waiting for the store. %s", chore.__name__, error)
        except Exception:
            log.exception("%s failed, and is tried again in %g seconds.", chore.__name__, interval)
        await asyncio.sleep(interval)
