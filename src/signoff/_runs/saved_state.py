"""The state that a framework needs to resume a run: one JSON value, which each save replaces.

For a run that can be rewound, the row also keeps the differences that lead back to each earlier
value, with the number of steps that the run had when that value was saved.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from sqlalchemy import Select, bindparam, select

from signoff._core import deltas
from signoff._core.records import RunStatus
from signoff._core.state import RunRow
from signoff._core.turns import TurnSummary
from signoff._store.schema.runs import runs, saved

if TYPE_CHECKING:
    from signoff._store.transaction import Tx

_IS_RUN = saved.c.run_id == bindparam("id")
_STATE = select(saved.c.state).where(_IS_RUN)
_ROW = select(saved).where(_IS_RUN)
_INSERT = saved.insert()
_UPDATE = saved.update().where(_IS_RUN)
_DELETE = saved.delete().where(_IS_RUN)

_SEQ = select(runs.c.seq).where(runs.c.id == bindparam("id")).scalar_subquery().correlate(None)
_IN_CONVERSATION = runs.c.conversation == bindparam("conversation")
_TURNS = select(runs.c.id).where(
    _IN_CONVERSATION,
    runs.c.agent.is_not_distinct_from(bindparam("agent")),
    runs.c.parent_id.is_(None),
)
_PREVIOUS = _TURNS.where(runs.c.seq < _SEQ).order_by(runs.c.seq.desc()).limit(1)
_PREVIOUS_WITH_STATE = _PREVIOUS.join(saved, saved.c.run_id == runs.c.id)
_NEWEST = _TURNS.where(runs.c.seq > _SEQ).order_by(runs.c.seq.desc()).limit(1)
_SUMMARIES = (
    select(
        *runs.c["id", "agent", "parent_id", "created_at", "rewinds", "state_version"],
        *runs.c["status", "held"],
        saved.c.state,
    )
    .outerjoin(saved, saved.c.run_id == runs.c.id)
    .where(_IN_CONVERSATION, runs.c.status.in_(bindparam("statuses")))
    .order_by(runs.c.seq)
)


def get(tx: Tx, run_id: str) -> Any:
    return tx.connection.scalar(_STATE, {"id": run_id})


def put(tx: Tx, run: RunRow, state: Any) -> bool:
    """Save a run's state, or delete it with None. Returns whether it replaced an earlier one."""
    old = tx.connection.execute(_ROW, {"id": run.id}).first() if run.state_version else None
    row = {"state": state, "steps": None, "earlier": None}
    if "rewind" in (run.abilities or ()):
        row |= {"steps": run.steps, "earlier": []}
        if old and old.steps is not None:
            row["earlier"] = [*old.earlier, [old.steps, deltas.between(state, old.state)]]
    if state is None:
        delete(tx, run.id)
    elif old:
        tx.connection.execute(_UPDATE, {"id": run.id, **row})
    else:
        tx.connection.execute(_INSERT, {"run_id": run.id, **row})
    run.state_version += 1
    return old is not None


def delete(tx: Tx, run_id: str) -> None:
    """For a run that has ended, since this leaves its `state_version` as it is."""
    tx.connection.execute(_DELETE, {"id": run_id})


def go_back(tx: Tx, run: RunRow, step: int) -> bool:
    """Restore the last state that was saved before `step` was made. False if there is none."""
    row = tx.connection.execute(_ROW, {"id": run.id}).first()
    if row is None or row.steps is None:
        return False
    state, steps, earlier = row.state, row.steps, row.earlier
    while steps >= step:
        if not earlier:
            return False
        steps, delta = earlier.pop()
        state = deltas.apply(state, delta)
    restored = {"state": state, "steps": steps, "earlier": earlier}
    tx.connection.execute(_UPDATE, {"id": run.id, **restored})
    run.state_version += 1
    return True


def summaries(tx: Tx, conversation: str, statuses: list[RunStatus]) -> list[TurnSummary]:
    """The runs of a conversation with these statuses, oldest first, whether or not held."""
    found = []
    for row in tx.connection.execute(
        _SUMMARIES, {"conversation": conversation, "statuses": statuses}
    ):
        fields = row._asdict() | {"rewinds": row.rewinds or []}
        if fields.pop("held") and row.status not in ("finished", "cancelled"):
            fields["status"] = "held"
        found.append(TurnSummary.model_validate(fields))
    return found


def turn_before(tx: Tx, run: RunRow, *, with_state: bool = False) -> str | None:
    """The id of the same agent's latest earlier run in this conversation."""
    return _turn(tx, _PREVIOUS_WITH_STATE if with_state else _PREVIOUS, run)


def newest_turn_after(tx: Tx, run: RunRow) -> str | None:
    return _turn(tx, _NEWEST, run)


def _turn(tx: Tx, query: Select[Any], run: RunRow) -> str | None:
    if run.conversation is None or run.parent_id:
        return None
    given = {"id": run.id, "conversation": run.conversation, "agent": run.agent}
    found: str | None = tx.connection.scalar(query, given)
    return found
