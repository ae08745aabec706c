"""Calls that a person has reviewed, as advice, suggestions and exports read them."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from signoff._advice.queries import AdviceQueries
from signoff._core import values
from signoff._core.records import Decision, Finding, ReviewKind, Verdict
from signoff._core.values import Args
from signoff._store import policies
from signoff._store.transaction import Tx


@dataclass(kw_only=True)
class ReviewedCall:
    """A call with the verdict of its review. Secrets in its arguments are masked."""

    id: str
    """The review's id."""
    run_id: str
    tenant: str | None
    step: int
    kind: ReviewKind
    tool: str
    proposed: Args
    args: Args
    verdict: Verdict
    decisions: list[Decision]
    findings: list[Finding]
    """Empty unless the query asked for the review's requirements."""
    at: datetime

    @property
    def wrong(self) -> bool:
        return self.verdict != "approved"

    @property
    def comment(self) -> str | None:
        return next((each.comment for each in reversed(self.decisions) if each.comment), None)

    @property
    def changed(self) -> list[str]:
        """The names of the arguments that a person edited."""
        if self.proposed is self.args:
            return []
        return [
            name
            for name in self.proposed | self.args
            if values.digest(self.proposed.get(name)) != values.digest(self.args.get(name))
        ]


def store(tx: Tx) -> AdviceQueries:
    """The queries of this folder. They are imported on first use, as they load SQLAlchemy."""
    return AdviceQueries(tx.connection)


def from_rows(tx: Tx, rows: Sequence[Any]) -> list[ReviewedCall]:
    """Only what staff decided.

    A requester's change of mind is no verdict on the agent. And what one customer wrote must not
    reach another's conversation as a correction.
    """
    has_findings = bool(rows) and "requirements" in rows[0]._fields
    calls = []
    for row in rows:
        decisions = [each for each in row.decisions if not each.requester]
        theirs = (each for each in row.decisions if each.requester)
        if any(each.action != "approve" or each.args is not None for each in theirs):
            continue
        args, proposed = policies.masked(tx, row.tool_id, row.args), row.proposed_args
        calls.append(
            ReviewedCall(
                id=row.id,
                run_id=row.run_id,
                tenant=row.tenant,
                step=row.step,
                kind=row.kind,
                tool=row.tool,
                proposed=args if proposed is None else policies.masked(tx, row.tool_id, proposed),
                args=args,
                verdict=row.outcome,
                decisions=decisions,
                findings=row.requirements.findings if has_findings else [],
                at=row.closed_at,
            )
        )
    return calls
