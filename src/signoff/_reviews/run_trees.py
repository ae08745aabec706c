"""Reads the calls that count towards a total: those of a run or a conversation, and all below."""

import zlib
from collections.abc import Collection
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import BigInteger, ColumnElement, bindparam, func, select, type_coerce, union_all

from signoff._policy import facts
from signoff._policy.facts import Scope
from signoff._policy.totals import EarlierCall
from signoff._store.schema.runs import events, runs, steps
from signoff._store.transaction import Tx

CallId = tuple[str, int]
"""A run's id and a step's number."""


class Position(NamedTuple):
    """Orders the calls that wait. Each counts only towards the totals of those after it."""

    created_at: datetime
    id: CallId


class StoredCall(NamedTuple):
    position: Position
    started: bool
    call: EarlierCall


class RunVersion(NamedTuple):
    id: str
    agent: str | None
    top_seq: int
    """The `seq` of the run through which this one belongs to the tree: its own, or one above."""
    events: int
    head: str
    time: int
    """The last digits of the time of its last event, for the checksum."""


_COUNTS = (steps.c.starts > 0) | (steps.c.status == "waiting")
_CALL = steps.c["run_id", "number", "tool_id", "args", "starts", "created_at"]
_CALLS_OF_RUN = select(*_CALL).where(
    steps.c.run_id == bindparam("run_id"), steps.c.number.in_(bindparam("numbers")), _COUNTS
)
# Joined to the steps, this would make PostgreSQL read all the steps of a young run.
_EVENTS = (
    select(*events.c["hash", "type", "step"])
    .where(events.c.run_id == bindparam("run_id"), events.c.number >= bindparam("first"))
    .order_by(events.c.number)
)


class _TreeStatements:
    """For the runs whose `column` equals `:id` and whose `seq` is at least `:first`, and below."""

    def __init__(self, column: str) -> None:
        top, child = runs.alias("top_run"), runs.alias("child")
        is_top = (top.c[column] == bindparam("id")) & (top.c.seq >= bindparam("first", 0))
        is_below = child.c[column].is_distinct_from(bindparam("id"))

        def columns(run: Any, top_seq: ColumnElement[int]) -> list[Any]:
            time = type_coerce(run.c.updated_at, BigInteger) % 1_000_000_000
            named = top_seq.label("top_seq"), run.c.events, run.c.head, time.label("time")
            return [run.c.id, run.c.agent, *named]

        # The recursion is slow for each row, so the top-level runs are kept out of it.
        children = select(*columns(child, top.c.seq)).join_from(
            top, child, child.c.parent_id == top.c.id
        )
        below = children.where(is_top, is_below).cte("below", recursive=True)
        deeper = select(*columns(child, below.c.top_seq)).join_from(
            below, child, child.c.parent_id == below.c.id
        )
        below = below.union_all(deeper.where(is_below))
        tree = union_all(select(*columns(top, top.c.seq)).where(is_top), select(below)).subquery()
        self.runs = select(tree)
        self.checksum = select(func.count(), func.sum(tree.c.events), func.sum(tree.c.time))
        self.calls = (
            select(*_CALL, tree.c.agent)
            .join_from(tree, steps, steps.c.run_id == tree.c.id)
            .where(_COUNTS)
            .order_by(steps.c.created_at, steps.c.number)
        )


_STATEMENTS = {"run": _TreeStatements("id"), "conversation": _TreeStatements("conversation")}


class RunTree:
    """A run or a conversation with all the runs below it, as one verdict reads them."""

    def __init__(self, tx: Tx, scope: Scope, id: str) -> None:
        self.key = scope, id
        self.token = object()
        """Identifies this reading without keeping its transaction in memory."""
        self._tx, self._id, self._statements = tx, id, _STATEMENTS[scope]
        tx.flush()
        # Without this lock, two runs could each miss the other's call and both stay under a limit.
        # SQLite has only one writer at a time anyway.
        if tx.connection.dialect.name == "postgresql":
            key = zlib.crc32(f"signoff {id}".encode())
            tx.connection.execute(select(func.pg_advisory_xact_lock(key)))

    def runs(self, first: int = 0) -> list[RunVersion]:
        """Those whose `top_seq` is at least `first`."""
        rows = self._tx.connection.execute(self._statements.runs, {"id": self._id, "first": first})
        return list(map(RunVersion._make, rows.all()))

    def checksum(self) -> tuple[int, ...]:
        """The number of runs, the sum of their `events`, and the sum of their `time`."""
        return tuple(self._tx.connection.execute(self._statements.checksum, {"id": self._id}).one())

    def calls(self) -> list[StoredCall]:
        """Those that have started or wait, oldest first."""
        rows = self._tx.connection.execute(self._statements.calls, {"id": self._id}).all()
        return [self._stored(*row) for row in rows]

    def calls_of(self, run: RunVersion, numbers: Collection[int]) -> dict[int, StoredCall]:
        """Those of a run's steps that are calls which have started or wait."""
        wanted = {"run_id": run.id, "numbers": [*numbers]}
        rows = self._tx.connection.execute(_CALLS_OF_RUN, wanted).all()
        return {row.number: self._stored(*row, run.agent) for row in rows}

    def events(self, run: RunVersion, first: int) -> list[Any]:
        """The `hash`, `type` and `step` of a run's events, from the number `first` on."""
        return list(self._tx.connection.execute(_EVENTS, {"run_id": run.id, "first": first}).all())

    def _stored(self, *row: Any) -> StoredCall:
        run_id, number, tool_id, args, starts, created_at, agent = row
        tool = self._tx.tools.get(tool_id)
        call = EarlierCall(tool.name, agent, facts.comparable(tool, args))
        return StoredCall(Position(created_at, (run_id, number)), starts > 0, call)
