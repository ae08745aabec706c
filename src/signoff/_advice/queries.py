"""Queries about reviewed calls, the risk model and embeddings."""

import struct
from collections.abc import Sequence
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, Text, case, func, select, tuple_, type_coerce

from signoff._core.calls import Meaning
from signoff._core.insight import RiskModel
from signoff._core.people import Caller
from signoff._core.state import RunState, StepRow
from signoff._store.schema.advice import embeddings, risk_models
from signoff._store.schema.runs import reviews, runs, steps
from signoff._store.visibility import REACHED_STAFF, WAITS_FOR_STAFF, reviews_seen

_review = reviews.c
_EDITED = _review.proposed_args.is_not(None)

OUTCOME = case(
    ((_review.status == "approved") & _EDITED, "edited"),
    (_review.status == "retried", "answered"),
    else_=_review.status,
)
OF_CALLS = _review.kind.in_(["approval", "verification", "sample"])
"""The kinds of review that ask whether a call is right."""

_LONGEST_ARGUMENTS = 100_000
REVIEWED = (
    select(
        *_review["seq", "id", "run_id", "step", "kind", "tool", "tool_id", "closed_at", "tenant"],
        *_review["args", "proposed_args", "decisions"],
        OUTCOME.label("outcome"),
    )
    .where(_review.closed_at.is_not(None), OF_CALLS)
    .where(_review.status.not_in(["expired", "cancelled"]), REACHED_STAFF)
    # With a join and IS NULL, PostgreSQL would expect few rows, and read all of them to sort them.
    .where(select(runs.c.erased_at.is_(None)).where(runs.c.id == _review.run_id).scalar_subquery())
)
"""The reviews of calls that staff have decided, except in erased runs."""


class AdviceQueries:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def latest(
        self,
        limit: int,
        viewer: Caller | None = None,
        *,
        requirements: bool = False,
        **equal: str | None,
    ) -> Sequence[Any]:
        """Decided reviews, newest first. Those with very large arguments are left out."""
        small = func.length(type_coerce(_review.args, Text)) < _LONGEST_ARGUMENTS
        query = REVIEWED.add_columns(*[_review.requirements] * requirements).where(
            small, reviews_seen(viewer)
        )
        query = query.where(*(_review[name] == value for name, value in equal.items()))
        return self._connection.execute(query.order_by(_review.closed_at.desc()).limit(limit)).all()

    def before(self, seq: int | None, limit: int) -> Sequence[Any]:
        """The decided reviews before `seq`, newest first."""
        query = REVIEWED.where(_review.seq < (seq or 2**62)).order_by(_review.seq.desc())
        return self._connection.execute(query.limit(limit)).all()

    def count_since(self, at: datetime) -> int:
        some = REVIEWED.with_only_columns(_review.seq).where(_review.closed_at > at).subquery()
        return self._connection.scalar(select(func.count()).select_from(some)) or 0

    def turns_before(self, run: RunState, limit: int) -> list[str]:
        """The earlier runs of its agent in its conversation, latest first."""
        query = select(runs.c.id).where(
            runs.c.conversation == run.conversation,
            runs.c.agent.is_not_distinct_from(run.agent),
            runs.c.tenant == run.tenant,
            runs.c.seq < (run.seq or 2**62),
        )
        return list(self._connection.scalars(query.order_by(runs.c.seq.desc()).limit(limit)))

    def steps_before(self, run_id: str, number: int, limit: int) -> list[StepRow]:
        """Latest first. Changes to these rows are not saved."""
        query = select(steps).where(steps.c.run_id == run_id, steps.c.number < number)
        found = self._connection.execute(query.order_by(steps.c.number.desc()).limit(limit))
        return [StepRow(**row) for row in found.mappings()]

    def approvals(self, run_id: str) -> Sequence[Any]:
        query = select(_review.step, _review.closed_at, OUTCOME.label("outcome"))
        query = query.where(_review.run_id == run_id, _review.kind == "approval")
        return self._connection.execute(query.order_by(_review.seq)).all()

    def pending(self, after: int, limit: int) -> list[tuple[int, str, str]]:
        """The `seq`, run and id of the next pending reviews."""
        query = select(*_review["seq", "run_id", "id"]).where(_review.status == "pending")
        query = query.where(_review.seq > after).order_by(_review.seq).limit(limit)
        return [(seq, run_id, id) for seq, run_id, id in self._connection.execute(query)]

    def next_without_opinion(self, now: datetime) -> str | None:
        """The id of the oldest pending review that a model should be asked about."""
        due = _review.advise_at.is_(None) | (_review.advise_at <= now)
        query = select(_review.id).where(WAITS_FOR_STAFF, OF_CALLS, due)
        query = query.where(_review.recommends.is_(None)).order_by(_review.seq)
        found: str | None = self._connection.scalar(query.limit(1))
        return found

    def has_tenants(self) -> bool:
        query = select(runs.c.seq).where(runs.c.tenant.is_not(None)).limit(1)
        return self._connection.scalar(query) is not None

    def seq_before_latest_runs(self, count: int) -> int:
        query = select(runs.c.seq).order_by(runs.c.seq.desc()).offset(count).limit(1)
        return self._connection.scalar(query) or 0

    def model(self, id: str) -> RiskModel | None:
        query = select(risk_models.c.model).where(risk_models.c.id == id)
        found: RiskModel | None = self._connection.scalar(query)
        return found

    def replace_model(self, id: str, model: RiskModel) -> None:
        self._connection.execute(risk_models.delete())
        self._connection.execute(risk_models.insert(), {"id": id, "model": model})

    def save_embedding(self, run_id: str, step: int, meaning: Meaning) -> None:
        packed = struct.pack(f"<{len(meaning.vector)}e", *meaning.vector)
        row = {"run_id": run_id, "step": step, "model": meaning.model, "vector": packed}
        self._connection.execute(embeddings.insert(), row)

    def meanings(self, calls: Sequence[tuple[str, int]]) -> dict[tuple[str, int], Meaning]:
        query = select(embeddings).where(
            embeddings.c.run_id.in_({run_id for run_id, _ in calls}),  # For SQLite's index.
            tuple_(embeddings.c.run_id, embeddings.c.step).in_(calls),
        )
        return {
            (run_id, step): Meaning.model_construct(
                model=model, vector=struct.unpack(f"<{len(packed) // 2}e", packed)
            )
            for run_id, step, model, packed in self._connection.execute(query)
        }
