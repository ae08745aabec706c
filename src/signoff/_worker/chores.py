"""What is done by the clock. Each chore is safe to repeat, from any number of processes."""

import asyncio
import logging
from collections.abc import Callable

from signoff._advice import risk_scores
from signoff._audit import erasure
from signoff._backends.local import Service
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
"""Each with the seconds between its turns."""


async def keep_doing(service: Service) -> None:
    if service.is_local:  # A server does its own.
        await asyncio.gather(*(_repeat(service, chore, pause) for chore, pause in CHORES))


async def _repeat(service: Service, chore: Chore, pause: float) -> None:
    while True:
        try:
            await asyncio.to_thread(chore, service)
        except Unavailable as error:
            log.debug("%s waits for the store. %s", chore.__name__, error)
        except Exception:
            log.exception("%s failed, and is tried again in %g seconds.", chore.__name__, pause)
        await asyncio.sleep(pause)
