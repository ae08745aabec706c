"""Finding the turns of a conversation: the top-level runs that one agent has in it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from signoff._core import turn_order
from signoff._core.records import RunStatus
from signoff._core.state import RunState, StepRow
from signoff._core.turn_order import Place
from signoff._store import find
from signoff._store.rows import RUN, STEP
from signoff._store.schema.runs import Json, runs

if TYPE_CHECKING:
    from signoff._store.transaction import Tx

T = TypeVar("T")

_NEWEST = 2**62
_ITEM_BYTES = 2000
"""About what a remembered message takes up besides its text."""
_TURNS = (
    "SELECT id, seq, status, requested_by, returns, version FROM signoff_runs "
    "WHERE conversation = ? AND coalesce(agent, '') = ? AND owner IS NULL AND "
    "((kind = 'agent' AND parent_step IS NULL) OR (abilities IS NOT NULL AND parent_id IS NULL)) "
    "{more} ORDER BY seq"
)
_ENDED = ("finished", "cancelled")
_ALL, _UNFINISHED = _TURNS.format(more=""), _TURNS.format(more=f"AND status NOT IN {_ENDED}")
_BATCH_SIZE = 32
_BATCH = ", ".join("?" * _BATCH_SIZE)
_RUNS = f"{RUN.select} WHERE id IN ({_BATCH})"
_STEPS = f"{STEP.select} WHERE run_id IN ({_BATCH}) ORDER BY run_id, number"


class Turn(NamedTuple):
    """Little enough of a run to read it for every turn of a long conversation."""

    id: str
    seq: int
    status: RunStatus
    requested_by: str | None
    last_place: Place
    version: int

    @property
    def ended(self) -> bool:
        return self.status in _ENDED


def is_turn(run: RunState) -> bool:
    if run.conversation is None or run.owner:
        return False
    if run.kind == "agent":
        return not run.parent_step
    return run.abilities is not None and not run.parent_id


def of_conversation(
    tx: Tx, conversation: str, agent: str | None, *, unfinished: bool = False
) -> list[Turn]:
    """Oldest first, as they are stored. With `unfinished`, only those that have not ended."""
    column = runs.c.returns.type
    assert isinstance(column, Json)
    rows = tx.database.rows(_UNFINISHED if unfinished else _ALL, conversation, agent or "")
    return [
        Turn(id, seq, status, by, turn_order.last_place(seq, back and column.read(back)), version)
        for id, seq, status, by, back, version in rows
    ]


def others(tx: Tx, run: RunState, *, unfinished: bool = False) -> list[Turn]:
    """The other turns of a run's conversation. None if the run is no turn."""
    if not (run.conversation and is_turn(run)):
        return []
    found = of_conversation(tx, run.conversation, run.agent, unfinished=unfinished)
    return [each for each in found if each.id != run.id]


def derived(
    tx: Tx,
    turns: Sequence[Turn],
    derive: Callable[[Tx, RunState, list[StepRow]], tuple[T, list[object] | None]],
) -> Iterator[T]:
    """What `derive` makes of each turn. For one that has ended, this process remembers it.

    Otherwise each message of a chat would wait for all before it to be read again. `derive` also
    returns the contents of its value, for their size, or None if the value depends on more than
    the turn's own rows and the settings.
    """
    memory, settings = tx.ended_turns, tx.state.version
    known = [
        None if each.id in tx.locked else memory.get((derive, each.id), (each.version, settings))
        for each in turns
    ]
    loaded = _with_steps(tx, [each for each, it in zip(turns, known, strict=True) if it is None])
    for value in known:
        if value is None:
            run, steps = next(loaded)
            value, contents = derive(tx, run, steps)
            if contents is not None and run.ended and run.id not in tx.locked:
                size = _ITEM_BYTES * (len(contents) + 1) + len(str(contents))
                memory.keep((derive, run.id), (run.version, settings), value, size)
        yield value


def _with_steps(tx: Tx, turns: Sequence[Turn]) -> Iterator[tuple[RunState, list[StepRow]]]:
    """Each turn's run and steps, for reading. A batch is read when its first turn is reached."""
    for first in range(0, len(turns), _BATCH_SIZE):
        ids = [each.id for each in turns[first : first + _BATCH_SIZE]]
        padded = ids + ids[:1] * (_BATCH_SIZE - len(ids))  # So that it is one prepared statement.
        found = {run.id: run for run in map(RUN.decode, tx.database.rows(_RUNS, *padded))}
        steps = defaultdict(list)
        for step in map(STEP.decode, tx.database.rows(_STEPS, *padded)):
            steps[step.run_id].append(step)
        for id in ids:
            if id in tx.locked or id not in found:
                yield find.run(tx, id, lock=False), tx.steps.of_run(id)
            else:
                yield found[id], steps[id]


def above(tx: Tx, run: RunState) -> RunState | None:
    """The turn that a run is, or works for."""
    while not is_turn(run):
        if run.parent_id is None:
            return None
        run = find.run(tx, run.parent_id, lock=False)
    return run


def lock(tx: Tx, conversation: str) -> None:
    """Keep any other turn from beginning or being entered until this operation has ended."""
    tx.runs.lock_name(f"conversation {conversation}")


def lock_all(tx: Tx, conversation: str, agent: str | None) -> None:
    """As `lock`, for an operation that may change the unfinished turns.

    Those are locked first, as entering one does it. The other order would deadlock with that.
    """
    for turn in of_conversation(tx, conversation, agent, unfinished=True):
        tx.lock(turn.id)
    lock(tx, conversation)


def place(run: RunState, step: int, *, for_model: bool) -> Place:
    return turn_order.place_of(run.seq or _NEWEST, run.returns, step, for_model)


def last_place(run: RunState) -> Place:
    return turn_order.last_place(run.seq or _NEWEST, run.returns)
