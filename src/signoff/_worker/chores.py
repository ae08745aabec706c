"""Periodic maintenance. Any number of processes can run the same chore at the same time."""

import asyncio
import logging
from collections.abc import Callable

from signoff._advice import risk_scores
from signoff._audit import erasure
from signoff._backends.service import Service
from signoff._core.errors import Unavailable
from signoff._reviews import samples

log = logging.getLogger("signoff")

Chore = Callable[[Service], object]
CHORES: list[tuple[Chore, float]] = [
    (Service.catch_up, 1),
    (samples.take_due, 60),
    (erasure.enforce_retention, 3600),
    (risk_scores.refresh, 3600),
]
"""Each chore, with the number of seconds between two of its runs."""


async def run(service: Service) -> None:
    """Repeat the chores until cancelled."""
    await asyncio.gather(*(_repeat(service, chore, interval) for chore, interval in CHORES))


async def _repeat(service: Service, chore: Chore, interval: float) -> None:
    while True:
        try:
            await asyncio.to_thread(chore, service)
        except Unavailable as error:
            log.debug("%s is waiting for the store. %s", chore.__name__, error)
        except Exception:
            log.exception("%s failed, and is tried again in %g seconds.", chore.__name__, interval)
        await asyncio.sleep(interval)
