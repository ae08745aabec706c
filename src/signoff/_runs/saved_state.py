"""The state that a framework needs to resume a run: one JSON value, which each save replaces.

For a run that can be rewound, the row also keeps the differences that lead back to each earlier
value. An adapter saves at nearly every step, so these queries are plain SQL, and the row is written
together with its run.
"""

from dataclasses import dataclass
from typing import Any

from pydantic_core import from_json

from signoff._core import deltas
from signoff._core.records import RunStatus
from signoff._core.state import RunState
from signoff._core.turns import TurnSummary
from signoff._store.rows import RUN, RowFormat, Values
from signoff._store.schema.runs import saved
from signoff._store.transaction import Tx


@dataclass
class SavedRow:
    run_id: str
    state: Any
    steps: int | None = None
    """How many steps the run had when this was saved. None if the run cannot be rewound."""
    earlier: list[Any] | None = None
    """For each earlier state, oldest first: its `steps`, and its difference from the next one."""


_SAVED = RowFormat(saved, SavedRow, "run_id")
_TURNS = "conversation = ? AND coalesce(agent, '') = ? AND parent_id IS NULL"
_HAS_STATE = "EXISTS (SELECT 1 FROM signoff_saved WHERE run_id = signoff_runs.id)"
_LAST_SEQ = 2**62


def get(tx: Tx, run_id: str) -> Any:
    """The state as it was before this operation."""
    values = _stored(tx, run_id)
    return _SAVED.decode(values).state if values else None


def put(tx: Tx, run: RunState, state: Any) -> bool:
    """Save a state, at most once in an operation. Returns whether it replaces an earlier one."""
    old, row = _stored(tx, run.id) if run.state_version else None, SavedRow(run.id, state)
    if "rewind" in (run.abilities or ()):
        row.steps, row.earlier = run.steps, []
        if old and (last := _SAVED.decode(old)).steps is not None:
            row.earlier = [*(last.earlier or ()), [last.steps, deltas.between(state, last.state)]]
    _write(tx, run, old, row)
    return old is not None


def delete(tx: Tx, run: RunState) -> None:
    tx.connection.execute(saved.delete().where(saved.c.run_id == run.id))
    run.state_version += 1


def go_back(tx: Tx, run: RunState, step: int) -> bool:
    """Restore the last state that was saved before `step` was made. False if there is none."""
    if (old := _stored(tx, run.id)) is None:
        return False
    row = _SAVED.decode(old)
    while row.steps is None or row.steps >= step:
        if not row.earlier:
            return False
        row.steps, delta = row.earlier.pop()
        row.state = deltas.apply(row.state, delta)
    _write(tx, run, old, row)
    return True


def summaries(tx: Tx, conversation: str, statuses: list[RunStatus]) -> list[TurnSummary]:
    """The runs of a conversation with these statuses, oldest first, whether or not held."""
    wanted = sorted(set(statuses))
    query = (
        f"SELECT {RUN.columns}, (SELECT state FROM signoff_saved WHERE run_id = signoff_runs.id) "
        f"FROM signoff_runs WHERE conversation = ? AND status IN ({', '.join('?' * len(wanted))}) "
        "ORDER BY seq"
    )
    found = tx.database.rows(query, conversation, *wanted) if wanted else ()
    return [_summary(RUN.decode(values), values[-1]) for values in found]


def turn_before(tx: Tx, run: RunState, *, with_state: bool = False) -> str | None:
    """The id of the same agent's latest earlier run in this conversation."""
    return _latest_turn(tx, run, f"seq < ? AND {_HAS_STATE}" if with_state else "seq < ?")


def newest_turn_after(tx: Tx, run: RunState) -> str | None:
    return _latest_turn(tx, run, "seq > ?")


def _stored(tx: Tx, run_id: str) -> Values | None:
    return next(iter(tx.database.rows(f"{_SAVED.select} WHERE run_id = ?", run_id)), None)


def _write(tx: Tx, run: RunState, old: Values | None, row: SavedRow) -> None:
    if write := _SAVED.write(old, _SAVED.encode(row)):
        tx.write_with(run, write)
        run.state_version += 1


def _summary(run: RunState, state: str | None) -> TurnSummary:
    return TurnSummary(
        id=run.id,
        agent=run.agent,
        parent_id=run.parent_id,
        created_at=run.created_at,
        status="held" if run.held and not run.ended else run.status,
        rewinds=run.rewinds or [],
        state_version=run.state_version,
        state=state and from_json(state),
    )


def _latest_turn(tx: Tx, run: RunState, condition: str) -> str | None:
    if run.conversation is None or run.parent_id:
        return None
    query = f"SELECT id FROM signoff_runs WHERE {_TURNS} AND {condition} ORDER BY seq DESC LIMIT 1"
    # A run that is being created has no `seq` yet.
    found = tx.database.rows(query, run.conversation, run.agent or "", run.seq or _LAST_SEQ)
    return found[0][0] if found else None
