"""Finding steps, and the business keys that they hold.

The steps of a locked run come from that run, and can be changed. Any others are only for reading.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from sqlalchemy import bindparam, select

from signoff._core.records import StepStatus
from signoff._core.state import KeyRow, StepRow
from signoff._store.locked_run import UNFINISHED
from signoff._store.rows import STEP, quoted
from signoff._store.schema.runs import keys, runs, steps
from signoff._store.statements import insert_if_new

if TYPE_CHECKING:
    from signoff._store.transaction import Tx


class Outline(NamedTuple):
    """A step without its content."""

    number: int
    key: str | None
    within: str | None
    tool: str | None
    idempotent: bool
    starts: int
    status: StepStatus | None
    again: bool


_LAST_NUMBER = 2**31 - 1
"""PostgreSQL refuses to look for a number that its column could not hold."""
_OUTLINE = f"SELECT {quoted(Outline._fields)} FROM signoff_steps WHERE run_id = ? ORDER BY number"
_UNCOLLECTED = (
    select(*steps.c["run_id", "tool", "args", "proposed_args"], runs.c.updated_at)
    .join(runs, runs.c.id == steps.c.run_id)
    .where(
        runs.c.status.in_(["running", "paused"]),
        runs.c.id.startswith(bindparam("prefix")),
        steps.c.number == 1,
        steps.c.starts > 0,
    )
    .order_by(runs.c.seq.desc())
)


class Steps:
    def __init__(self, tx: Tx) -> None:
        self._tx = tx

    def get(self, run_id: str, number: int | None) -> StepRow | None:
        if number is None or not 0 < number <= _LAST_NUMBER:
            return None
        if locked := self._tx.locked.get(run_id):
            return locked.step(number)
        return next(iter(self._read(run_id, "number = ?", number)), None)

    def by_key(self, run_id: str, key: str) -> StepRow | None:
        if locked := self._tx.locked.get(run_id):
            return locked.step_with_key(key)
        return next(iter(self._read(run_id, '"key" = ?', key)), None)

    def by_claim(self, run_id: str, token: str) -> StepRow | None:
        query = "SELECT number FROM signoff_steps WHERE run_id = ? AND claim = ?"
        found = self._tx.database.rows(query, run_id, token)
        return self.get(run_id, found[0][0]) if found else None

    def of_run(self, run_id: str) -> list[StepRow]:
        return self.since(run_id, 1)

    def since(self, run_id: str, first: int) -> list[StepRow]:
        first = min(max(first, 1), _LAST_NUMBER)  # It may come from a request.
        if locked := self._tx.locked.get(run_id):
            return locked.steps_from(first)
        return self._read(run_id, "number >= ? ORDER BY number", first)

    def unfinished(self, run_id: str) -> list[StepRow]:
        """The calls that wait or have started."""
        if locked := self._tx.locked.get(run_id):
            return locked.unfinished_steps()
        return self._read(run_id, f"status IN {UNFINISHED} ORDER BY number")

    def of_runs(self, ids: Sequence[str]) -> list[StepRow]:
        """As they are stored, for reading."""
        query = select(steps).where(steps.c.run_id.in_(ids)).order_by(*steps.primary_key)
        return [StepRow(**row) for row in self._tx.reader.execute(query).mappings()]

    def outline(self, run_id: str) -> Sequence[StepRow | Outline]:
        """All of a run's steps, for a caller that does not need their content."""
        locked = self._tx.locked.get(run_id)
        found: dict[int, StepRow | Outline] = {}
        if locked and locked.has_all_steps:
            locked.steps_from(1)
        else:
            found = {row[0]: Outline(*row) for row in self._tx.database.rows(_OUTLINE, run_id)}
        found.update(locked.run.loaded_steps if locked else {})
        return [found[number] for number in sorted(found)]

    def uncollected(self, prefix: str) -> Sequence[Any]:
        """The first calls of unfinished runs with such ids, if they have started."""
        return self._tx.reader.execute(_UNCOLLECTED, {"prefix": prefix}).all()

    def key_holder(self, id: str) -> KeyRow | None:
        found = self._tx.reader.execute(select(keys).where(keys.c.id == id)).mappings().first()
        return KeyRow(**found) if found else None

    def take_key(self, key: KeyRow, holder: KeyRow | None) -> bool:
        """Take a business key from `holder`, unless another call has taken it meanwhile."""
        if holder is None:
            return insert_if_new(self._tx.connection, keys, vars(key))
        still = keys.c.id == key.id, keys.c.run_id == holder.run_id, keys.c.step == holder.step
        taking = keys.update().where(*still).values(run_id=key.run_id, step=key.step)
        return self._tx.connection.execute(taking).rowcount == 1

    def _read(self, run_id: str, condition: str, *parameters: Any) -> list[StepRow]:
        query = f"{STEP.select} WHERE run_id = ? AND {condition}"
        found = self._tx.database.rows(query, run_id, *parameters)
        return [self._tx.read_only(STEP, values) for values in found]
