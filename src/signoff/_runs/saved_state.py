"""What a framework needs to go on with a run: one JSON value, which each save replaces.

For a rewind, a row also holds the way back to each earlier value, and how many steps its run had
when each was saved.
"""

from typing import Any

from sqlalchemy import Connection, Select, bindparam, select

from signoff._core import deltas
from signoff._core.state import RunRow
from signoff._store.schema.runs import runs, saved

_GET = select(saved.c.state).where(saved.c.run_id == bindparam("id"))
_ROW = select(saved).where(saved.c.run_id == bindparam("id"))
_DROP = saved.delete().where(saved.c.run_id == bindparam("id"))
_SEQ = select(runs.c.seq).where(runs.c.id == bindparam("id")).scalar_subquery().correlate(None)
_TURNS = select(runs.c.id).where(
    runs.c.conversation == bindparam("conversation"),
    runs.c.agent.is_not_distinct_from(bindparam("agent")),
    runs.c.parent_id.is_(None),
)
_LAST = _TURNS.where(runs.c.seq < _SEQ).order_by(runs.c.seq.desc()).limit(1)
_NEWEST = _TURNS.where(runs.c.seq > _SEQ).order_by(runs.c.seq.desc()).limit(1)
_LAST_SAVED = _LAST.join(saved, saved.c.run_id == runs.c.id)


class Saved:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def get(self, run_id: str) -> Any:
        return self._connection.scalar(_GET, {"id": run_id})

    def put(self, run_id: str, state: Any, **history: Any) -> None:
        self._connection.execute(_DROP, {"id": run_id})
        if state is not None:
            self._connection.execute(saved.insert(), {"run_id": run_id, "state": state, **history})

    def push(self, run: RunRow, state: Any) -> None:
        """Save a state, and keep the way back to the one before."""
        old, earlier = self._connection.execute(_ROW, {"id": run.id}).first(), []
        if old and old.steps is not None:
            earlier = [*old.earlier, [old.steps, deltas.between(state, old.state)]]
        self.put(run.id, state, steps=run.steps, earlier=earlier)

    def go_back(self, run_id: str, step: int) -> bool:
        """To the last state that was saved before a step was made. False if there is none."""
        row = self._connection.execute(_ROW, {"id": run_id}).first()
        if row is None or row.steps is None:
            return False
        state, steps, earlier = row.state, row.steps, row.earlier
        while steps >= step:
            if not earlier:
                return False
            steps, delta = earlier.pop()
            state = deltas.apply(state, delta)
        self.put(run_id, state, steps=steps, earlier=earlier)
        return True

    def turn_before(self, run: RunRow, *, with_state: bool = False) -> str | None:
        """The same agent's latest earlier run in this conversation."""
        return self._turn(_LAST_SAVED if with_state else _LAST, run)

    def newest_turn_after(self, run: RunRow) -> str | None:
        return self._turn(_NEWEST, run)

    def _turn(self, query: Select[Any], run: RunRow) -> str | None:
        if run.conversation is None or run.parent_id:
            return None
        place = {"id": run.id, "conversation": run.conversation, "agent": run.agent}
        found: str | None = self._connection.scalar(query, place)
        return found
