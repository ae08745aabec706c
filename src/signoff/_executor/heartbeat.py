"""Keeping this process's leases and claims alive."""

import logging
import os
import secrets
import threading
import time
from collections import defaultdict
from contextlib import AbstractContextManager
from datetime import timedelta

from signoff._backends.local import Service
from signoff._core.calls import Lease
from signoff._core.errors import SignoffError, Unavailable
from signoff._runs import calls, leases

log = logging.getLogger("signoff")

_LINGER = 0.2
"""Seconds for which the thread may outlast its work, since starting one for each pass is slow."""


class Heartbeat:
    """One thread renews them all. It ends just after the last, so a pause costs none."""

    _beating: bool

    def __init__(self, service: Service, length: timedelta) -> None:
        self._service = service
        self.length = length
        service.holds_leases_of(length)
        self._reset()

    def new_lease(self) -> Lease:
        return Lease(token=secrets.token_urlsafe(12), length=self.length)

    def keep(self, token: str, run_id: str, step: int | None) -> None:
        with self._own_lock():
            self._held[token] = run_id, step
            self._start()

    def drop(self, token: str | None) -> None:
        self._held.pop(token or "", None)

    def let_go(self, token: str, run_id: str, begun: bool) -> None:
        """Give up a claim. If the store is down it is told later, or it would wait for us."""
        self.drop(token)
        if not self._tell(token, run_id, begun):
            with self._own_lock():
                self._owed[token] = run_id, begun
                self._start()

    def _tell(self, token: str, run_id: str, begun: bool) -> bool:
        try:
            self._service.write(calls.let_go, run_id, token, begun)
        except SignoffError as error:  # Any other means that there is no such claim.
            return not isinstance(error, Unavailable)
        return True

    def _own_lock(self) -> AbstractContextManager[object]:
        if self._pid != os.getpid():
            self._reset()  # What the parent of a fork holds is the parent's to keep alive.
        return self._lock

    def _start(self) -> None:
        if not self._beating:
            threading.Thread(target=self._beat, name="signoff-heartbeat", daemon=True).start()
            self._beating = True

    def _reset(self) -> None:
        self._pid = os.getpid()
        self._lock = threading.Lock()
        self._held: dict[str, tuple[str, int | None]] = {}
        self._owed: dict[str, tuple[str, bool]] = {}
        self._beating = False

    def _beat(self) -> None:
        every, last = self.length.total_seconds() / 4, time.monotonic()
        while True:
            time.sleep(min(_LINGER, max(last + every - time.monotonic(), 0)))
            with self._lock:
                if not self._held and not self._owed:
                    self._beating = False
                    return
            if time.monotonic() >= last + every:
                self._renew()
                last = time.monotonic()

    def _renew(self) -> None:
        for token, (run_id, begun) in self._owed.copy().items():
            if self._tell(token, run_id, begun):
                self._owed.pop(token, None)
        by_run = defaultdict(list)
        for token, (run_id, step) in self._held.copy().items():
            by_run[run_id].append((step, Lease(token=token, length=self.length)))
        for run_id, held in by_run.items():
            try:
                self._service.write(leases.renew, run_id, held)
            except Exception as error:  # One run's trouble must not cost the others theirs.
                log.warning("The lease on run %r could not be renewed yet. %s", run_id, error)
