"""Finding runs, renewing their leases, and the list of agents that are held."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import datetime
from typing import TYPE_CHECKING

from sqlalchemy import func, select

from signoff._core.state import RunState
from signoff._store.database import agent_lock
from signoff._store.memory import new_version
from signoff._store.rows import RUN
from signoff._store.schema.runs import held_agents, runs, steps
from signoff._store.statements import insert_if_new
from signoff._store.visibility import runs_seen

if TYPE_CHECKING:
    from signoff._store.transaction import Tx

_CHILDREN = "SELECT id FROM signoff_runs WHERE parent_id = ? ORDER BY seq"
_ENDED = runs.c.status.in_(["finished", "cancelled"])
_UNFINISHED = (
    select(runs.c.id).where(runs.c.status.in_(["running", "paused", "failed"])).order_by(runs.c.seq)
)


class Runs:
    def __init__(self, tx: Tx) -> None:
        self._tx = tx

    def get(self, id: str) -> RunState | None:
        """A run to read. It can be changed only if this operation has locked it already."""
        if locked := self._tx.locked.get(id):
            return locked.run
        found = self._tx.database.rows(f"{RUN.select} WHERE id = ?", id)
        return self._tx.read_only(RUN, found[0]) if found else None

    def children(self, run: RunState) -> list[str]:
        found = self._tx.database.rows(_CHILDREN, run.id) if run.has_children else ()
        return [child for (child,) in found]

    def unfinished(self, **equal: str) -> list[str]:
        self._tx.flush()
        wanted = (runs.c[name] == value for name, value in equal.items())
        return list(self._tx.reader.scalars(_UNFINISHED.where(*wanted)))

    def held(self, agent: str) -> list[str]:
        """An agent's held runs, with those that ended while they were held."""
        self._tx.flush()
        query = select(runs.c.id).where(runs.c.agent == agent, runs.c.held)
        return list(self._tx.reader.scalars(query.order_by(runs.c.seq)))

    def callers(self) -> list[tuple[str | None, str, str]]:
        """Each agent, with the name and id of each definition that it called, the latest last."""
        which = runs.c.agent, steps.c.tool, steps.c.tool_id
        calls = select(*which).join_from(steps, runs, runs.c.id == steps.c.run_id)
        query = calls.where(steps.c.tool_id.is_not(None)).group_by(*which)
        found = self._tx.reader.execute(query.order_by(func.max(steps.c.created_at)))
        return [(agent, tool, id) for agent, tool, id in found]

    def page(
        self, *, status: str | None, conversation: str | None, after: int, limit: int
    ) -> list[RunState]:
        query = select(runs).where(runs.c.seq > after, runs_seen(self._tx.caller))
        query = query.order_by(runs.c.seq).limit(limit)
        if status == "held":
            query = query.where(runs.c.held, ~_ENDED)
        elif status is not None:
            query = query.where(runs.c.status == status, _ENDED | ~runs.c.held)
        if conversation is not None:
            query = query.where(runs.c.conversation == conversation)
        return [RunState(**found) for found in self._tx.reader.execute(query).mappings()]

    def lock_name(self, name: str, shared: bool = False) -> None:
        """Lock something that has no row. On SQLite, a writer has everything locked."""
        self._tx.use_real_locks()
        self._tx.database.lock_name(name, shared)

    def keep_agent_as_it_is(self, agent: str) -> None:
        """Make a hold on this agent, or its release, wait until this operation has ended."""
        self.lock_name(agent_lock(agent), shared=True)
        self._tx.state.read_again()

    def is_agent_held(self, agent: str) -> bool:
        tx = self._tx
        return agent in tx.cached(
            "held agents", lambda: set(tx.reader.scalars(select(held_agents)))
        )

    def set_agent_held(self, agent: str, held: bool) -> bool:
        """Return whether that changed anything."""
        tx = self._tx
        self.lock_name(agent_lock(agent))
        tx.state.lock()
        if self.is_agent_held(agent) == held:
            return False
        if held:
            insert_if_new(tx.connection, held_agents, {"id": agent})
        else:
            tx.connection.execute(held_agents.delete().where(held_agents.c.id == agent))
        tx.settings_changed()
        return True

    def renew(self, ids: Sequence[str], tokens: Sequence[str], until: datetime) -> list[str]:
        """Extend the leases and claims with these tokens, and return the runs that were left out.

        Of several runs, one that is locked is left out, so that it does not keep the rest waiting.
        """
        here, named = self._tx.connection, select(runs.c.id).where(runs.c.id.in_(ids))
        ours = named.where(runs_seen(self._tx.caller))
        free = here.scalars(ours.with_for_update(key_share=True, skip_locked=len(ids) > 1)).all()
        among = runs.update().where(runs.c.id.in_(free))
        here.execute(among.values(version=new_version()))
        here.execute(among.where(runs.c.lease.in_(tokens)).values(lease_until=until))
        running = steps.c.claim_until.is_not(None), steps.c.claim.in_(tokens)
        claims = steps.update().where(steps.c.run_id.in_(free), *running)
        here.execute(claims.values(claim_until=until))
        return sorted(set(ids).difference(free)) if len(ids) > 1 else []
