"""Queries for a page of training data. Each serves the whole page at once."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import Connection, bindparam, func, null, select, true

from signoff._advice.queries import REVIEWED
from signoff._core.records import Message, Problem
from signoff._core.values import Args
from signoff._store.schema.runs import reviews, runs, steps

_MOST_TURNS = 50


class Filters(NamedTuple):
    since: datetime | None
    until: datetime | None
    tool: str | None
    agent: str | None

    def include(self, opened: datetime) -> bool:
        return (not self.since or opened >= self.since) and (not self.until or opened < self.until)


class Step(NamedTuple):
    """The columns of a step that a transcript needs."""

    run_id: str
    number: int
    kind: str
    within: str | None
    message: Message | None
    actor: str | None
    status: str | None
    tool: str | None
    tool_id: str | None
    args: Args
    proposed_args: Args | None
    result: Any
    problem: Problem | None
    abandoned: bool


def _turns_query() -> Any:
    turn, oldest = runs.alias("turn"), runs.alias("oldest")

    def is_before(other: Any) -> Any:
        same_agent = other.c.agent.is_not_distinct_from(runs.c.agent)
        return (
            (other.c.conversation == runs.c.conversation) & same_agent & (other.c.seq < runs.c.seq)
        )

    first = select(oldest.c.seq).where(is_before(oldest)).order_by(oldest.c.seq.desc())
    first = first.offset(_MOST_TURNS - 1).limit(1).correlate(runs)
    recent = turn.c.seq >= func.coalesce(first.scalar_subquery(), 0)
    query = select(runs.c.id, turn.c.id, turn.c.steps).join_from(
        runs, turn, is_before(turn) & recent
    )
    return query.where(runs.c.id.in_(bindparam("ids"))).order_by(turn.c.seq)


_TURNS = _turns_query()
_STEPS = (
    select(*steps.c[Step._fields])
    .where(steps.c.run_id.in_(bindparam("ids")))
    .order_by(steps.c.run_id, steps.c.number)
)
_RUNS = select(*runs.c["id", "goal", "steps"]).where(runs.c.id.in_(bindparam("ids")))
_REVIEWED = {
    column: REVIEWED.where(reviews.c[column].in_(bindparam("values"))).order_by(reviews.c.seq)
    for column in ("seq", "run_id")
}


class ExportQueries:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def page(self, after: int, limit: int, filters: Filters, mark_first: bool) -> Sequence[Any]:
        """The next reviews of a tool and an agent, whenever they opened.

        With `mark_first`, `is_later` says whether the filters include an earlier one of its run.
        """
        other = reviews.alias("other")
        earlier = select(other.c.seq).where(
            other.c.run_id == reviews.c.run_id,
            other.c.seq < reviews.c.seq,
            other.c.tool == filters.tool if filters.tool else true(),
            other.c.created_at >= filters.since if filters.since else true(),
            other.c.created_at < filters.until if filters.until else true(),
        )
        is_later = earlier.limit(1).scalar_subquery().is_not(None) if mark_first else null()
        query = select(*reviews.c["seq", "id", "run_id", "created_at"], is_later.label("is_later"))
        query = query.where(
            reviews.c.seq > after,
            reviews.c.tool == filters.tool if filters.tool else true(),
            reviews.c.agent == filters.agent if filters.agent else true(),
        )
        return self._connection.execute(query.order_by(reviews.c.seq).limit(limit)).all()

    def reviewed(self, column: str, values: Collection[Any]) -> Sequence[Any]:
        """The decided reviews whose `seq` or `run_id` is among `values`, oldest first."""
        return self._connection.execute(_REVIEWED[column], {"values": [*values]}).all()

    def runs(self, ids: Collection[str]) -> dict[str, tuple[str | None, int]]:
        """Each run's goal and number of steps."""
        rows = self._connection.execute(_RUNS, {"ids": [*ids]}).all()
        return {id: (goal, count) for id, goal, count in rows}

    def earlier_turns(self, ids: Collection[str]) -> dict[str, dict[str, int]]:
        """For each run, its agent's earlier runs in the conversation, with their step counts."""
        turns: dict[str, dict[str, int]] = defaultdict(dict)
        for id, turn, count in self._connection.execute(_TURNS, {"ids": [*ids]}).all():
            turns[id][turn] = count
        return turns

    def steps(self, ids: Collection[str]) -> dict[str, list[Step]]:
        found: dict[str, list[Step]] = defaultdict(list)
        for step in map(Step._make, self._connection.execute(_STEPS, {"ids": [*ids]}).all()):
            found[step.run_id].append(step)
        return found
