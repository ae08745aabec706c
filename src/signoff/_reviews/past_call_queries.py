"""Statements about what came before a call."""

import zlib
from collections.abc import Collection, Iterator, Sequence
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, Select, bindparam, func, select

from signoff._store.schema.runs import reviews, runs, steps, tools

_LARGEST_PRECEDENT = 100_000

_STARTED = steps.c.starts > 0


def _calls_under(start: Any) -> Select[Any]:
    tree = select(runs.c.id, runs.c.agent).where(start).cte(recursive=True)
    tree = tree.union(select(runs.c.id, runs.c.agent).join(tree, runs.c.parent_id == tree.c.id))
    return (
        select(
            *steps.c["run_id", "number", "tool_id", "args", "starts", "created_at"], tree.c.agent
        )
        .join(tree, steps.c.run_id == tree.c.id)
        .where((steps.c.starts > 0) | (steps.c.status == "waiting"))
        .order_by(steps.c.created_at, steps.c.number)
    )


_IN_RUN = _calls_under(runs.c.id == bindparam("id"))
_IN_CONVERSATION = _calls_under(runs.c.conversation == bindparam("id"))
_WAITING = (
    select(*steps.c["run_id", "args", "proposed_args"])
    .join(runs, steps.c.run_id == runs.c.id)
    .where(runs.c.conversation == bindparam("conversation"), runs.c.id != bindparam("run_id"))
    .where(runs.c.status == "paused", steps.c.status == "waiting", ~steps.c.abandoned)
    .where(steps.c.tool == bindparam("tool"))
)
_PRECEDENTS = (
    select(*steps.c["run_id", "number", "args"])
    .where(_STARTED, steps.c.tool == bindparam("tool"), steps.c.created_at < bindparam("before"))
    .where(func.length(steps.c.args) < _LARGEST_PRECEDENT)
    .order_by(steps.c.created_at.desc())
    .limit(bindparam("limit"))
)
_MESSAGES = (
    select(steps.c.message)
    .where(steps.c.run_id == bindparam("run_id"), steps.c.number < bindparam("before"))
    .where(steps.c.message.is_not(None), ~steps.c.abandoned)
    .order_by(steps.c.number.desc())
    .limit(50)
)
_APPROVALS = (
    select(reviews.c.step, reviews.c.closed_at, reviews.c.requirements)
    .where(reviews.c.run_id == bindparam("run_id"), reviews.c.step < bindparam("before"))
    .where(reviews.c.kind == "approval", reviews.c.status == "approved")
    .order_by(reviews.c.step.desc(), reviews.c.seq.desc())
)
_DONE = select(steps.c.run_id, steps.c.number).where(
    _STARTED,
    steps.c.tool.in_(bindparam("tools")),
    steps.c.created_at >= bindparam("start"),
    steps.c.created_at < bindparam("end"),
    steps.c.status == "done",
    steps.c.problem.is_(None),
)
_SAMPLED = select(reviews.c.id).where(
    reviews.c.run_id == bindparam("run_id"),
    reviews.c.step == bindparam("step"),
    reviews.c.kind.in_(["sample", "verification"]),
)


class Earlier:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def take_turns(self, name: str) -> None:
        """Wait for other transactions that add up the same total. SQLite has one writer anyway."""
        if self._connection.dialect.name == "postgresql":
            key = zlib.crc32(f"signoff {name}".encode())
            self._connection.execute(select(func.pg_advisory_xact_lock(key)))

    def calls(self, id: str, *, conversation: bool) -> Sequence[Any]:
        """The calls that have started or wait, in a run or a conversation and all runs below."""
        statement = _IN_CONVERSATION if conversation else _IN_RUN
        return self._connection.execute(statement, {"id": id}).all()

    def waiting(self, conversation: str, tool: str | None, besides: str) -> Sequence[Any]:
        """A tool's calls that wait in the other runs of a conversation."""
        wanted = {"conversation": conversation, "tool": tool, "run_id": besides}
        return self._connection.execute(_WAITING, wanted).all()

    def arguments(self, tool: str, before: datetime, limit: int) -> Sequence[Any]:
        wanted = {"tool": tool, "before": before, "limit": limit}
        return self._connection.execute(_PRECEDENTS, wanted).all()

    def messages(self, run_id: str, before: int) -> list[Any]:
        """The last few, in order."""
        found = self._connection.scalars(_MESSAGES, {"run_id": run_id, "before": before})
        return list(found)[::-1]

    def approvals(self, run_id: str, before: int) -> Sequence[Any]:
        """Latest first."""
        return self._connection.execute(_APPROVALS, {"run_id": run_id, "before": before}).all()

    def tool_names(self) -> set[str]:
        return {spec.name for spec in self._connection.scalars(select(tools.c.spec))}

    def done(self, names: Collection[str], start: datetime, end: datetime) -> Iterator[Any]:
        """The run and number of each call of these tools, in a period, that ran to its result."""
        yield from self._connection.execute(_DONE, {"tools": [*names], "start": start, "end": end})

    def was_looked_at(self, run_id: str, step: int) -> bool:
        """Whether a person has been given this call's result already."""
        return self._connection.scalar(_SAMPLED, {"run_id": run_id, "step": step}) is not None

    def verdicts(self, run_ids: Sequence[str]) -> Sequence[Any]:
        query = select(*reviews.c["run_id", "step", "kind", "status", "result"])
        found = query.where(reviews.c.run_id.in_(run_ids)).order_by(reviews.c.seq)
        return self._connection.execute(found).all()
