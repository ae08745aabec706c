"""The records of statistics, suggestions, the risk model and exports."""

from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import PlainValidator, WithJsonSchema

from signoff._core import clock
from signoff._core.forks import cached_property
from signoff._core.records import Record, Verdict
from signoff._core.values import Args

ExportFormat = Literal["sft", "dpo", "kto", "csv"]
Dialect = Literal["openai", "trl"]
Period = Literal["day", "week", "month"]
When = Annotated[
    datetime,
    PlainValidator(lambda value: clock.when(value, "A time")),
    WithJsonSchema({"type": "string", "examples": ["2026-11-01T09:00:00Z", "2026-11-01", "30d"]}),
]
"""One end of a period: a time, a day or an age. The default zone is the policy's."""


class Figures(Record):
    """For the reviews that opened in a period. Samples count separately, and in the backlog.

    Each rate is a share of the reviews that a person decided or that expired.
    """

    name: str | None
    reviews: int
    approved: int
    """With no edit."""
    edited: int
    rejected: int
    answered: int
    """A person gave the result or the answer, or asked for a retry."""
    expired: int
    approve_rate: float | None
    edit_rate: float | None
    reject_rate: float | None
    expiry_rate: float | None
    median_seconds: float | None
    """From opening to the last decision. For a reviewer, from their turn to their own decision."""
    p95_seconds: float | None
    """The shortest time within which at least 95% were decided."""
    backlog: int
    """What is pending now, whenever it opened."""
    oldest_seconds: float | None
    samples: int
    """The samples that a person has reviewed."""
    samples_wrong: int
    calls: int
    unattended_rate: float | None
    """The share of `calls` that waited for no person."""


class RubberStamping(Record):
    """A warning that a reviewer may be approving without looking. It is not proof."""

    reviewer: str
    code: Literal["fast", "lenient"]
    text: str
    decisions: int
    value: float
    """The median seconds between decisions, or how many colleagues would have corrected."""


class Stats(Record):
    since: datetime
    until: datetime
    total: Figures
    period: Period
    periods: list[Figures]
    """Each is named by its first day."""
    by: str
    groups: list[Figures]
    """The most rejected first."""
    groups_left_out: int = 0
    """The number of groups beyond the first 200. They count in `total`."""
    stamping: list[RubberStamping]
    advised: int
    """Decisions on which a model had given its advice."""
    agreed: int
    context_fields: list[str]
    """The context fields of recent runs. `by` accepts each as `context.NAME`."""


class Impact(Record):
    """How many of the latest calls would wait for a person, and be sampled, before and after."""

    calls: int
    asked: tuple[int, int]
    sampled: tuple[int, int]


class Suggestion(Record):
    """`text` is the suggestion and its evidence in English. `values` let a page translate it."""

    code: Literal["loosen", "loosen_range", "tighten", "parameter", "reason"]
    text: str
    values: dict[str, Any]
    tenant: str | None = None
    """The tenant whose decisions are the evidence. A change applies to that tenant alone."""
    diff: str | None = None
    """A diff against the policy's file, or None if the change is not one of the policy."""
    policy: str | None = None
    """The whole file with this change."""
    effect: Impact | None = None


class Regression(Record):
    """A logistic regression. Features are named by a hash, so it holds no content of any run."""

    bias: float
    weights: dict[str, tuple[float, float]]
    """The weight of each feature, and its mean value."""
    decisions: int
    wrong: int
    auroc: float | None
    """Measured on runs that were left out of the fit. None if there are too few."""
    at: datetime


class TenantRegression(Regression):
    tenant: str | None
    """A hash of the tenant. None is the runs that have no tenant."""


class RiskModel(Regression):
    """One regression, or one for each tenant. In the second case its own has no weights."""

    tenants: list[TenantRegression] = []

    def for_tenant(self, hashed: str | None) -> Regression | None:
        return self._by_tenant.get(hashed)

    @cached_property
    def _by_tenant(self) -> dict[str | None, Regression]:
        return {each.tenant: each for each in self.tenants} or {None: self}


class RiskExample(Record):
    """One reviewed call, as an example to fit the risk model on. `signs` are its features."""

    run: str
    tenant: str | None = None
    """A hash of its run's tenant."""
    signs: dict[str, float]
    wrong: bool


class RiskExamples(Record):
    lessons: list[RiskExample]
    next: int | None


class Correction(Record):
    """What a person did to an earlier call. `proposed` and `changed` hold only what differs."""

    tool: str
    verdict: Verdict
    proposed: Args
    changed: Args
    comment: str | None


class Lines(Record):
    """Part of an export. Unless `next` is null, send it as `after`."""

    lines: list[str]
    next: int | None
