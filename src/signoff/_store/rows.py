"""Between the objects of `_core/state.py` and the values that the database holds for them."""

import sys
from collections.abc import Callable, Sequence
from functools import cache
from operator import attrgetter
from typing import Any, Generic, NamedTuple, TypeVar

from sqlalchemy import Boolean, Table

from signoff._core.chain import Link
from signoff._core.event_types import DELIVERABLE
from signoff._core.state import ReviewRow, RunState, StateRow, StepRow
from signoff._store.schema import runs as tables

Row = TypeVar("Row")
Values = Sequence[Any]
"""One row as the database has it: text, numbers and nulls. Nothing in it can change in place."""


class Write(NamedTuple):
    """The insert or the update of one row."""

    shape: "Shape"
    values: Values
    """Those of the shape's `columns`, and then those of its `key`."""


class Shape(NamedTuple):
    table: str
    columns: tuple[str, ...]
    key: tuple[str, ...] = ()
    """The columns that find the row to update. An insert has none."""
    numbered: bool = False
    """The database gives the new row its `seq`, which the caller needs."""


class RowFormat(Generic[Row]):
    """Each column of `table` is a field of `kind`."""

    def __init__(self, table: Table, kind: Callable[..., Row], *key: str) -> None:
        self._table, self._kind, self._key = table.name, kind, key
        self._names = tuple(sys.intern(str(name)) for name in table.c.keys())  # noqa: SIM118
        self._fields = attrgetter(*self._names)
        self.place = {name: place for place, name in enumerate(self._names)}
        self.columns = quoted(self._names)
        self.select = f"SELECT {self.columns} FROM {table.name}"
        kinds = [(name, column.type) for name, column in zip(self._names, table.c, strict=True)]
        self._readers = [
            (name, bool if isinstance(kind, Boolean) else kind.read)
            for name, kind in kinds
            if isinstance(kind, tables.Json | tables.Time | Boolean)
        ]
        self._writers = [
            (self.place[name], kind.write)
            for name, kind in kinds
            if isinstance(kind, tables.Json | tables.Time)
        ]

    def decode(self, values: Values) -> Row:
        fields = dict(zip(self._names, values, strict=False))
        for name, read in self._readers:
            if (value := fields[name]) is not None:
                fields[name] = read(value)
        return self._kind(**fields)

    def encode(self, row: Row) -> list[Any]:
        values = list(self._fields(row))
        for place, write in self._writers:
            if (value := values[place]) is not None:
                values[place] = write(value)
        return values

    def write(self, old: Values | None, new: Values) -> Write | None:
        """What turns the stored row `old` into `new`. None if they are the same.

        Stored values are compared, not objects, so a list that was changed in place is noticed.
        """
        if old is None:
            places = [place for place, value in enumerate(new) if value is not None]
        else:
            places = [place for place, value in enumerate(new) if value != old[place]]
        if not places:
            return None
        shape, places = self._shape(old is None, *places)
        return Write(shape, [new[place] for place in places])

    @cache  # noqa: B019 (The formats below live as long as the process.)
    def _shape(self, is_new: bool, *places: int) -> tuple[Shape, list[int]]:
        columns, key = tuple(self._names[place] for place in places), () if is_new else self._key
        shape = Shape(self._table, columns, key, numbered=is_new and "seq" in self.place)
        return shape, [self.place[name] for name in columns + key]


def size(rows: Sequence[Values]) -> int:
    """The characters of text in these rows."""
    return sum([len(value) for row in rows for value in row if type(value) is str])


def quoted(names: Sequence[str]) -> str:
    return ", ".join(f'"{name}"' for name in names)


STATE = RowFormat(tables.state, StateRow, "id")
RUN = RowFormat(tables.runs, RunState, "id")
STEP = RowFormat(tables.steps, StepRow, "run_id", "number")
REVIEW = RowFormat(tables.reviews, ReviewRow, "id")

_EVENT = Shape(tables.events.name, tuple(c.name for c in tables.events.c if c.name != "id"))
_OUTBOX = Shape(tables.outbox.name, ("run_id", "number"))
_event_values = attrgetter(*_EVENT.columns)


def event_writes(events: Sequence[Link]) -> list[Write]:
    """The events, and a row in the outbox for each that a channel could be sent."""
    return [Write(_EVENT, _event_values(each)) for each in events] + [
        Write(_OUTBOX, (each.run_id, each.number)) for each in events if each.type in DELIVERABLE
    ]
