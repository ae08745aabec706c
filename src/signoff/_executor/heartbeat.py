"""Keeping this process's leases and claims alive."""

import logging
import os
import threading
import time
from contextlib import AbstractContextManager
from datetime import timedelta

from signoff._backends.protocol import Backend
from signoff._core.calls import Lease
from signoff._core.errors import SignoffError, Unavailable

log = logging.getLogger("signoff")

_LINGER = 0.2
"""Seconds that the thread stays after its last lease, since a thread per session is slow."""
_BATCH = 500
"""The most tokens to renew in one request."""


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
        return Lease(token=os.urandom(12).hex(), length=self.length)

    def keep(self, token: str, run_id: str) -> None:
        with self._own_lock():
            self._held[token] = run_id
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
        self._held: dict[str, str] = {}
        """The run of each token that is being renewed."""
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
        held = list(self._held.copy().items())
        for first in range(0, len(held), _BATCH):
            batch = held[first : first + _BATCH]
            for run_id in self._renew_together(batch):
                self._renew_together([each for each in batch if each[1] == run_id])

    def _renew_together(self, held: list[tuple[str, str]]) -> list[str]:
        """Renew these tokens and runs. Returns the runs that were locked, to be renewed singly."""
        tokens, run_ids = [token for token, _ in held], sorted({run_id for _, run_id in held})
        try:
            return self._backend.renew_leases(run_ids, tokens, self.length)
        except Exception as error:  # The thread must live on, to try again at its next beat.
            log.warning("The leases on %s could not be renewed yet. %s", run_ids[:10], error)
            return []
