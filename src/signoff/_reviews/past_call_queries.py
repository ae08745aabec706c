"""Queries about earlier calls, messages and approvals."""

from collections.abc import Collection, Iterator, Sequence
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, bindparam, func, select

from signoff._store.schema.runs import reviews, steps, tools

_LONGEST_ARGUMENTS = 100_000

_STARTED = steps.c.starts > 0
_RECENT_ARGUMENTS = (
    select(*steps.c["run_id", "number", "args"])
    .where(_STARTED, steps.c.tool == bindparam("tool"), steps.c.created_at < bindparam("before"))
    .where(func.length(steps.c.args) < _LONGEST_ARGUMENTS)
    .order_by(steps.c.created_at.desc())
    .limit(bindparam("limit"))
)
_RECENT_OF_TENANT = _RECENT_ARGUMENTS.where(steps.c.tenant == bindparam("tenant"))
_RECENT_OF_NO_TENANT = _RECENT_ARGUMENTS.where(steps.c.tenant.is_(None))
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


class PastCallQueries:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def arguments(
        self, tool: str, tenant: str | None, before: datetime, limit: int
    ) -> Sequence[Any]:
        """The run, step and arguments of a tenant's latest calls of a tool that started."""
        wanted = {"tool": tool, "before": before, "limit": limit, "tenant": tenant}
        query = _RECENT_OF_TENANT if tenant else _RECENT_OF_NO_TENANT
        return self._connection.execute(query, wanted).all()

    def messages(self, run_id: str, before: int) -> list[Any]:
        """The latest messages before a step, oldest first."""
        found = self._connection.scalars(_MESSAGES, {"run_id": run_id, "before": before})
        return list(found)[::-1]

    def approvals(self, run_id: str, before: int) -> Sequence[Any]:
        """The approved reviews before a step, latest first."""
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
