"""Runs the adviser from the settings, a model that gives opinions on reviews, in a thread."""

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
        site.background.append(_running(Adviser(site.service, settings.model, settings.policy)))


@contextmanager
def _running(adviser: Adviser) -> Iterator[None]:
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

    # A daemon thread, so that a slow model cannot delay the server's shutdown.
    threading.Thread(target=work, name="signoff-adviser", daemon=True).start()
    try:
        yield
    finally:
        stopped.set()
