"""Which run a request belongs to.

MCP gives a call no id that lasts, so a call is known by its tool and arguments. Each has a run of
its own, `mcp-HASH-1`, which finishes when the client is handed the outcome. Until then the same
request is a repeat, in any process. After that it is a new call, `mcp-HASH-2`.
"""

import asyncio
from dataclasses import dataclass

from signoff._client.signoff import Signoff
from signoff._core import values
from signoff._core.errors import Forbidden, NotFound
from signoff._core.records import Run
from signoff._mcp.recent import Recent

PREFIX = "mcp-"


@dataclass(frozen=True)
class Identity:
    """What makes two requests the same call."""

    agent: str
    shared: str
    """A hash of the server, the options, the credentials, and the call or its key."""
    environment: str
    is_keyed: bool

    @property
    def own(self) -> str:
        """The policy tells agents apart, so no agent may continue another's call."""
        environment = "" if self.is_keyed else self.environment  # A key outlasts such changes.
        return values.fingerprint(self.shared, ascii(self.agent), environment)[:24]


class Repeats:
    def __init__(self, so: Signoff) -> None:
        self._so = so
        self._latest: Recent[str, int] = Recent(10_000)
        self._unanswered: Recent[tuple[str, Identity], str] = Recent(10_000)

    async def run_id(self, session: str, identity: Identity) -> str:
        """A session keeps its run until it has been given the outcome, whoever finishes the run."""
        if (session, identity) not in self._unanswered:
            found = await self._find(identity)
            self._unanswered.setdefault((session, identity), found)
        return self._unanswered[session, identity]

    def close(self, session: str, identity: Identity, run_id: str) -> bool:
        """False if another request of the session was given this outcome first."""
        if first := self._unanswered.get((session, identity)) == run_id:
            del self._unanswered[session, identity]
        return first

    async def _find(self, identity: Identity) -> str:
        # A store from release 0.1 holds runs whose ids leave the agent out.
        former = await self._current(identity.shared, identity.is_keyed)
        stored = await asyncio.to_thread(self._run, former)
        if stored and stored.agent == identity.agent:
            return stored.id
        return await self._current(identity.own, identity.is_keyed)

    async def _current(self, series: str, is_keyed: bool) -> str:
        if is_keyed:
            return f"{PREFIX}{series}"
        start = self._latest.get(series, 1)
        number = self._latest[series] = await asyncio.to_thread(self._first_open, series, start)
        return f"{PREFIX}{series}-{number}"

    def _first_open(self, series: str, start: int) -> int:
        """The ended runs come first in a series, so an exponential search finds the next."""
        ended, stride = start - 1, 1
        while self._run_has_ended(series, ended + stride):
            ended, stride = ended + stride, stride * 2
        while stride := stride // 2:
            if self._run_has_ended(series, ended + stride):
                ended += stride
        return ended + 1

    def _run_has_ended(self, series: str, number: int) -> bool:
        run = self._run(f"{PREFIX}{series}-{number}")
        return run is not None and run.status in ("finished", "cancelled")

    def _run(self, id: str) -> Run | None:
        try:
            return self._so.runs.get(id)
        except (NotFound, Forbidden):
            return None
