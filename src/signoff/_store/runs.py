"""Statements about runs."""

from datetime import datetime

from sqlalchemy import bindparam, func, select

from signoff._core.people import Caller
from signoff._core.state import RunRow
from signoff._store.prepared import Prepared
from signoff._store.schema.runs import brakes, reviews, runs, steps
from signoff._store.tracked import Tracked, insert_if_new
from signoff._store.visibility import runs_seen

_ONE = select(runs).where(runs.c.id == bindparam("id"))
_GET = Prepared(_ONE)
# FOR NO KEY UPDATE. SQLite ignores it: there, a writing transaction has the whole file.
_LOCK = Prepared(_ONE.with_for_update(key_share=True), locks=True)
_OF_REVIEW = select(reviews.c.run_id).where(reviews.c.id == bindparam("id")).scalar_subquery()
_LOCK_BY_REVIEW = Prepared(
    select(runs).where(runs.c.id == _OF_REVIEW).with_for_update(key_share=True), locks=True
)
_CHILDREN = Prepared(
    select(runs.c.id).where(runs.c.parent_id == bindparam("id")).order_by(runs.c.seq)
)
_PULSE = select(runs.c.events, runs.c.lease).where(runs.c.id == bindparam("id"))
_RENEW = runs.update().where(runs.c.id == bindparam("_id"), runs.c.lease == bindparam("_token"))
_ENDED = runs.c.status.in_(["finished", "cancelled"])
_UNFINISHED = (
    select(runs.c.id).where(runs.c.status.in_(["running", "paused", "failed"])).order_by(runs.c.seq)
)
_TURNS = (
    select(runs)
    .where(
        runs.c.conversation == bindparam("conversation"),
        runs.c.agent == bindparam("agent"),
        runs.c.kind == "agent",
        runs.c.parent_step.is_(None),
        runs.c.seq < bindparam("before"),
    )
    .order_by(runs.c.seq.desc())
    .limit(1)
)
_BRAKE = Prepared(select(brakes.c.id).where(brakes.c.id == bindparam("id")))
_NAME = func.hashtextextended(bindparam("name"), 0)
_TAKE_TURN = {
    False: Prepared(select(func.pg_advisory_xact_lock(_NAME)), locks=True),
    True: Prepared(select(func.pg_advisory_xact_lock_shared(_NAME)), locks=True),
}
_LAST = 2**62


class Runs(Tracked[RunRow]):
    table = runs
    row = RunRow
    viewer: Caller | None = None

    def get(self, id: str) -> RunRow | None:
        """Read a run without its lock. Never change a row that was read this way."""
        if known := self._cached(id):
            return known
        found = _GET.rows(self._connection, {"id": id})
        return self._made(found[0]) if found else None

    def lock(self, id: str) -> RunRow | None:
        return self._cached(id) or self._one(_LOCK, id=id)

    def lock_by_review(self, id: str) -> RunRow | None:
        return self._one(_LOCK_BY_REVIEW, id=id)

    def create(self, run: RunRow) -> bool:
        """Insert a run, which this transaction then holds, unless its id is taken."""
        if created := insert_if_new(self._connection, runs, vars(run)):
            run.seq = created["seq"]
            self._known[run.id,] = run, dict(vars(run))
        return bool(created)

    def foresee_children(self, id: str) -> None:
        _CHILDREN.foresee(self._connection, {"id": id})

    def children(self, id: str) -> list[str]:
        return [row["id"] for row in _CHILDREN.rows(self._connection, {"id": id})]

    def unfinished(self, **equal: str) -> list[str]:
        self.flush()
        wanted = (runs.c[name] == value for name, value in equal.items())
        return list(self._connection.scalars(_UNFINISHED.where(*wanted)))

    def held(self, agent: str) -> list[str]:
        """Those that ended under their hold too."""
        self.flush()
        query = select(runs.c.id).where(runs.c.agent == agent, runs.c.held)
        return list(self._connection.scalars(query.order_by(runs.c.seq)))

    def last_turn(self, conversation: str, agent: str, before: int | None = None) -> RunRow | None:
        """An agent's latest run in a conversation, without its lock. `before` is a run's `seq`."""
        which = {"conversation": conversation, "agent": agent, "before": before or _LAST}
        found = self._connection.execute(_TURNS, which).mappings().first()
        return RunRow(**found) if found else None

    def callers(self) -> list[tuple[str | None, str, str]]:
        """Each agent, with the name and id of each definition that it called, the latest last."""
        which = runs.c.agent, steps.c.tool, steps.c.tool_id
        calls = select(*which).join_from(steps, runs, runs.c.id == steps.c.run_id)
        query = calls.where(steps.c.tool_id.is_not(None)).group_by(*which)
        found = self._connection.execute(query.order_by(func.max(steps.c.created_at)))
        return [(agent, tool, id) for agent, tool, id in found]

    def lock_name(self, name: str, shared: bool = False) -> None:
        """Lock something that has no row. On SQLite, a writer has everything locked."""
        if self._connection.dialect.name == "postgresql":
            _TAKE_TURN[shared].run(self._connection, {"name": f"signoff {name}"})

    def is_braked(self, agent: str) -> bool:
        # The lock keeps a brake from missing a run that is being made or reopened.
        self.lock_name(f"brake {agent}", shared=True)
        return self.has_brake(agent)

    def has_brake(self, agent: str) -> bool:
        """With no lock, for a run that is locked and that a change of the brake would come to."""
        return _BRAKE.value(self._connection, {"id": agent}) is not None

    def set_brake(self, agent: str, on: bool) -> bool:
        """Return whether that changed anything."""
        self.lock_name(f"brake {agent}")
        if on:
            return bool(insert_if_new(self._connection, brakes, {"id": agent}))
        return self._connection.execute(brakes.delete().where(brakes.c.id == agent)).rowcount > 0

    def pulse(self, id: str) -> tuple[int, bool]:
        """How many events a run has, and whether a process is in it."""
        events, lease = self._connection.execute(_PULSE, {"id": id}).one()
        return events, lease is not None

    def renew(self, id: str, token: str, until: datetime) -> None:
        self._connection.execute(_RENEW, {"_id": id, "_token": token, "lease_until": until})

    def page(
        self, *, status: str | None, conversation: str | None, after: int, limit: int
    ) -> list[RunRow]:
        query = select(runs).where(runs.c.seq > after, runs_seen(self.viewer))
        query = query.order_by(runs.c.seq).limit(limit)
        if status == "held":
            query = query.where(runs.c.held, ~_ENDED)
        elif status is not None:
            query = query.where(runs.c.status == status, _ENDED | ~runs.c.held)
        if conversation is not None:
            query = query.where(runs.c.conversation == conversation)
        return [RunRow(**found) for found in self._connection.execute(query).mappings()]
