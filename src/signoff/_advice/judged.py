"""A review in which a person judged a call."""

from dataclasses import dataclass
from datetime import datetime

from signoff._core import values
from signoff._core.records import Decision, Finding, ReviewKind, Verdict
from signoff._core.values import Args


@dataclass(frozen=True)
class Judged:
    """Its arguments have their secrets masked."""

    seq: int
    id: str
    run_id: str
    step: int
    kind: ReviewKind
    tool: str
    proposed: Args
    args: Args
    verdict: Verdict
    decisions: list[Decision]
    findings: list[Finding]
    at: datetime

    @property
    def wrong(self) -> bool:
        return self.verdict != "approved"

    @property
    def comment(self) -> str | None:
        return next((each.comment for each in reversed(self.decisions) if each.comment), None)

    @property
    def changed(self) -> list[str]:
        """The arguments that a person edited."""
        if self.proposed is self.args:
            return []
        return [
            name
            for name in self.proposed | self.args
            if values.digest(self.proposed.get(name)) != values.digest(self.args.get(name))
        ]
