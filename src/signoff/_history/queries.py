"""Statements behind the pages that look back: timelines, lists of runs and the audit log."""

from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import Connection, Select, Text, func, or_, select, type_coerce

from signoff._core.chain import Link
from signoff._core.clock import to_micros
from signoff._core.people import Caller
from signoff._core.queues import EventsView, RunsView
from signoff._core.records import Event
from signoff._core.state import RunState, StepRow
from signoff._reviews.queue_queries import has_word, holds
from signoff._store import erased_events
from signoff._store.events import as_event
from signoff._store.schema.runs import events, reviews, runs, steps
from signoff._store.visibility import runs_seen

_ENDED = runs.c.status.in_(["finished", "cancelled"])
_DECISIONS = type_coerce(reviews.c.decisions, Text)
# Erasure empties the event. On the review, it leaves `{}` for the arguments of an edit.
_ERASED_EDIT = (
    (events.c.type == "review.decided")
    & (events.c.data == "{}")
    & select(reviews.c.id)
    .where(
        reviews.c.id == events.c.review_id,
        or_(
            *(
                func.replace(_DECISIONS, '{"by":"' + events.c.actor + edit, "") != _DECISIONS
                for edit in ('","action":"approve","args":{}', '","action":"retry","args":{}')
            )
        ),
    )
    .exists()
)


class HistoryQueries:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def steps(self, run_id: str, first: int, last: int) -> list[StepRow]:
        query = select(steps).where(steps.c.run_id == run_id, steps.c.number.between(first, last))
        found = self._connection.execute(query.order_by(steps.c.number)).mappings()
        return [StepRow(**row) for row in found]

    def tools_called(self, run_id: str) -> list[str]:
        query = select(steps.c.tool_id).where(steps.c.run_id == run_id, steps.c.kind == "call")
        return list(self._connection.scalars(query.distinct()))

    def steering(self, run_id: str, limit: int) -> list[Event]:
        """The latest events of the run itself, oldest first, but for its pauses."""
        query = select(events).where(
            events.c.run_id == run_id,
            events.c.type.startswith("run."),
            events.c.type.not_in(["run.paused", "run.resumed"]),
        )
        return self._events(query.order_by(events.c.number.desc()).limit(limit))[::-1]

    def pending_reviews(self, run_id: str, limit: int) -> list[str]:
        # By `closed_at`, so that the run's index is used and not that of all pending reviews.
        own = reviews.c.run_id == run_id, reviews.c.closed_at.is_(None)
        query = select(reviews.c.id).where(*own).order_by(reviews.c.seq).limit(limit)
        return list(self._connection.scalars(query))

    def runs_seen(self, caller: Caller, ids: Sequence[str]) -> set[str]:
        query = select(runs.c.id).where(runs.c.id.in_(ids), runs_seen(caller))
        return set(self._connection.scalars(query))

    def runs(self, caller: Caller, view: RunsView, limit: int) -> list[RunState]:
        """Newest first."""
        equal = {"agent": view.agent, "conversation": view.conversation}
        wanted = [runs.c[name] == value for name, value in equal.items() if value is not None]
        if view.status == "held":
            wanted += [runs.c.held, runs.c.status.in_(["running", "paused", "failed"])]
        elif view.status is not None:
            wanted += [runs.c.status == view.status, _ENDED | ~runs.c.held]
        for word in view.words:
            names = runs.c["id", "agent", "conversation"]
            found = (has_word(column, word) for column in names)
            wanted.append(or_(holds(runs.c.goal, word), holds(runs.c.first_goal, word), *found))
        if view.before is not None:
            wanted.append(runs.c.seq < view.before)
        query = select(runs).where(*wanted, runs_seen(caller)).order_by(runs.c.seq.desc())
        return [RunState(**row) for row in self._connection.execute(query.limit(limit)).mappings()]

    def search_events(
        self, view: EventsView, since: datetime | None, until: datetime | None, limit: int
    ) -> list[Event]:
        """Newest first."""
        event = events.c
        equal = {"actor": view.by, "run_id": view.run, "review_id": view.review}
        wanted = [event[name] == value for name, value in equal.items() if value is not None]
        if view.type == "edit":
            edited = (event.type == "review.decided") & event.data.contains('"edited":true')
            replaced = (event.type == "run.rewound") & event.data.contains('"args_after":')
            wanted.append(edited | replaced | _ERASED_EDIT)
        elif view.type is not None:
            family = event.type.startswith(f"{view.type}.", autoescape=True)
            wanted.append(event.type == view.type if "." in view.type else family)
        if since is not None:
            wanted.append(event.at >= to_micros(since))
        if until is not None:
            wanted.append(event.at < to_micros(until))
        if view.before is not None:
            wanted.append(event.id < view.before)
        for word in view.words:
            names = event["run_id", "review_id", "actor", "type"]
            found = (has_word(column, word) for column in names)
            wanted.append(or_(holds(event.data, word), *found))
        return self._events(select(events).where(*wanted).order_by(event.id.desc()).limit(limit))

    def _events(self, query: Select[tuple[object, ...]]) -> list[Event]:
        rows = self._connection.execute(query).mappings()
        return erased_events.completed(self._connection, [as_event(Link(**row)) for row in rows])
