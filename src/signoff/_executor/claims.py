"""Tracking a call's claim, so that no error leaves it behind in the store."""

from collections.abc import Callable
from typing import Literal

from signoff._core.calls import Call, Lease
from signoff._core.errors import Paused, SignoffError, Unavailable
from signoff._executor.heartbeat import Heartbeat
from signoff._executor.modes import Mode


class Claim:
    """The sole right to run one call.

    `state` is `none` if there is nothing to release, `unused` if the store may have granted the
    claim but the tool has not started, and `started` until the tool's outcome is stored.
    """

    def __init__(self, heartbeat: Heartbeat, mode: Mode, run_id: str) -> None:
        self._heartbeat, self._mode, self._run_id = heartbeat, mode, run_id
        self._token = ""
        self.state: Literal["none", "unused", "started"] = "none"

    async def ask(self, request: Callable[[Lease], Call]) -> Call:
        """Send a request that may claim the call, with a new token."""
        lease = self._heartbeat.new_lease()
        self._token, self.state = lease.token, "unused"
        try:
            call = await self._mode.do(request, lease)
        except (Paused, SignoffError) as error:
            if not isinstance(error, Unavailable):  # Then the request may have been committed.
                self.state = "none"
            raise
        if call.status != "claimed":
            self.state = "none"
        return call

    def keep_alive(self) -> None:
        self._heartbeat.keep(self._token, self._run_id)

    async def release(self) -> None:
        """Give up a claim that has no outcome, or other processes would think it is running."""
        if self.state != "none":
            started, self.state = self.state == "started", "none"
            await self._mode.do(self._heartbeat.release, self._token, self._run_id, started)
