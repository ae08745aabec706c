"""Logging which review a caller waits for, since a wait otherwise looks like a hang."""

import logging

from signoff._backends import location
from signoff._core.records import Review

log = logging.getLogger("signoff")


class WaitLog:
    """Logs each pending review once, however often its caller goes back to waiting."""

    def __init__(self, url: str) -> None:
        self._url = url
        self._logged: set[str] = set()

    def waiting_for(self, review: Review) -> None:
        if review.status != "pending" or review.id in self._logged:
            return
        self._logged.add(review.id)
        if log.isEnabledFor(logging.INFO):
            log.info(
                "Run %r is waiting for review %s. To decide it, see `signoff reviews show %s%s` "
                "or the inbox (`signoff serve`).",
                review.run_id,
                review.id,
                review.id,
                location.as_option(self._url),
            )
