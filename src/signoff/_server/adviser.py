"""The model that the settings name as pre-reviewer, at work beside the server."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from signoff._agent.adviser import Adviser
from signoff._core import values
from signoff._server.site import Site

log = logging.getLogger("signoff.server")

_PAUSE, _PAUSE_AFTER_FAILURE = 1, 30


def install(site: Site) -> None:
    if settings := site.settings.adviser:
        site.background.append(_at_work(Adviser(site.service, settings.model, settings.policy)))


@contextmanager
def _at_work(adviser: Adviser) -> Iterator[None]:
    stopped = threading.Event()

    def work() -> None:
        pause = 0
        while not stopped.wait(pause):
            try:
                adviser.catch_up(stopped.is_set)
                pause = _PAUSE
            except Exception as error:
                log.warning("The adviser failed, and reviews go on: %s", values.describe(error))
                pause = _PAUSE_AFTER_FAILURE

    # Nothing waits for it, not even the server's end.
    threading.Thread(target=work, name="signoff-adviser", daemon=True).start()
    try:
        yield
    finally:
        stopped.set()
