"""Keeping this process's leases and claims alive."""

import logging
import os
import secrets
import threading
import time
from collections import defaultdict
from contextlib import AbstractContextManager
from datetime import timedelta

from signoff._backends.protocol import Backend
from signoff._core.calls import Lease
from signoff._core.errors import SignoffError, Unavailable

log = logging.getLogger("signoff")

_LINGER = 0.2
"""Seconds that the thread stays after its last lease, since a thread per session is slow."""


class Heartbeat:
    """One thread renews them all. It ends soon after the last one, so a pause costs no thread."""

    _beating: bool

    def __init__(self, backend: Backend, length: timedelta) -> None:
        self._backend = backend
        self.length = length
        if local := backend.local:
            local.holds_leases_of(length)
        self._reset()

    def new_lease(self) -> Lease:
        return Lease(token=secrets.token_urlsafe(12), length=self.length)

    def keep(self, token: str, run_id: str, step: int | None) -> None:
        with self._own_lock():
            self._held[token] = run_id, step
            self._start()

    def drop(self, token: str | None) -> None:
        self._held.pop(token or "", None)

    def release(self, token: str, run_id: str, started: bool) -> None:
        """Give up a claim. If the store is down, the heartbeat thread keeps trying."""
        self.drop(token)
        if not self._try_release(token, run_id, started):
            with self._own_lock():
                self._unreleased[token] = run_id, started
                self._start()

    def _try_release(self, token: str, run_id: str, started: bool) -> bool:
        try:
            self._backend.release_claim(run_id, token, started)
        except SignoffError as error:  # Any other error means that there is no such claim.
            return not isinstance(error, Unavailable)
        return True

    def _own_lock(self) -> AbstractContextManager[object]:
        if self._pid != os.getpid():
            self._reset()  # A forked child does not renew its parent's leases.
        return self._lock

    def _start(self) -> None:
        if not self._beating:
            threading.Thread(target=self._beat, name="signoff-heartbeat", daemon=True).start()
            self._beating = True

    def _reset(self) -> None:
        self._pid = os.getpid()
        self._lock = threading.Lock()
        self._held: dict[str, tuple[str, int | None]] = {}
        self._unreleased: dict[str, tuple[str, bool]] = {}
        self._beating = False

    def _beat(self) -> None:
        every, last = self.length.total_seconds() / 4, time.monotonic()
        while True:
            time.sleep(min(_LINGER, max(last + every - time.monotonic(), 0)))
            with self._lock:
                if not self._held and not self._unreleased:
                    self._beating = False
                    return
            if time.monotonic() >= last + every:
                self._renew()
                last = time.monotonic()

    def _renew(self) -> None:
        for token, (run_id, started) in self._unreleased.copy().items():
            if self._try_release(token, run_id, started):
                self._unreleased.pop(token, None)
        by_run = defaultdict(list)
        for token, (run_id, step) in self._held.copy().items():
            by_run[run_id].append((step, Lease(token=token, length=self.length)))
        for run_id, held in by_run.items():
            try:
                self._backend.renew_leases([run_id], [e.token for _, e in held], self.length)
            except Exception as error:  # The other runs' leases must still be renewed.
                log.warning("The lease on run %r could not be renewed yet. %s", run_id, error)
