"""Rows as the service sees them.

Assign to a field and the transaction writes it. Replace lists and dicts; never change one in place.
"""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal

from signoff._core import chain
from signoff._core.calls import Checks
from signoff._core.holders import Holder
from signoff._core.records import (
    Ability,
    Advice,
    Decision,
    Effect,
    Exchange,
    Finding,
    Guidance,
    Message,
    Parent,
    Problem,
    Progress,
    ReviewKind,
    ReviewStatus,
    RunKind,
    RunStatus,
    StepStatus,
)
from signoff._core.reviewing import ReviewRequirements
from signoff._core.turns import Rewind
from signoff._core.values import Args


@dataclass(kw_only=True)
class ChainRow:
    """The owner of a chain of events. Locking it is what puts its events in order."""

    id: str
    events: int = 0
    head: str = chain.START
    updated_at: datetime


@dataclass(kw_only=True)
class StateRow(ChainRow):
    """The one row for what belongs to no run. Its id is the empty string."""

    policy_id: str | None = None
    risk_id: str | None = None
    frozen: str | None = None
    """Why this store takes no more writes: it has been moved, or is a backup."""


@dataclass(kw_only=True)
class RunRow(ChainRow):
    seq: int | None = None
    status: RunStatus = "running"
    """Never `held`: a hold lies over any status, so that a release can put it back."""
    held: bool = False
    """By its own hold, by one on its agent, or by one further up."""
    own_hold: bool = False
    kind: RunKind | None = None
    input: Any = None
    """A workflow's arguments."""
    agent: str | None
    owner: str | None = None
    """For the run of a sub-agent that its token does not name, the agent above that it does."""
    goal: str | None
    first_goal: str | None
    guidance: list[Guidance] = field(default_factory=list)
    unread: list[int] | None = None
    """The steps with guidance or a new goal that the run's code has yet to read."""
    conversation: str | None
    parent_id: str | None
    parent_step: int | None = None
    """The call that this run serves, if it is a sub-agent's."""
    effects: list[Effect] | None = None
    abilities: list[Ability] | None = None
    """As an adapter states them. None for any other run."""
    tools: list[str] | None = None
    """The ids of the tools that an adapter's agent has, which a rewind may name."""
    rewinds: list[Rewind] | None = None
    """Those of an adapter's run, whose model does not read its steps."""
    state_version: int = 0
    """Counts the changes of a framework's saved state, so that an adapter can check its copy."""
    reads_goal: bool | None = None
    """Whether the code of a block or a workflow has read `run.goal`. None for any other run."""
    requested_by: str | None
    context: dict[str, Any]
    output: Any = None
    error: str | None = None
    steps: int = 0
    lease: str | None = None
    lease_until: datetime | None = None
    wake_at: datetime | None = None
    """When a worker should next enter it."""
    erased_at: datetime | None = None
    created_at: datetime

    @property
    def ended(self) -> bool:
        return self.status in ("finished", "cancelled")

    @property
    def takes_over(self) -> bool:
        """Whether it is part of its parent's own course, as an agent that was handed off to is."""
        return bool(self.parent_id and not self.parent_step and self.abilities is not None)

    @property
    def steerable_by(self) -> list[Ability]:
        if self.abilities is not None:
            return self.abilities
        return ["rewind", "ask"] if self.kind == "agent" else ["rewind"]


@dataclass(kw_only=True)
class StepRow:
    run_id: str
    number: int
    kind: Literal["message", "call"]
    key: str | None
    within: str | None = None
    message: Message | None = None
    actor: str | None = None
    status: StepStatus | None = None
    tool: str | None = None
    tool_id: str | None = None
    idempotent: bool = False
    fingerprint: str | None = None
    args: Args = field(default_factory=dict)
    proposed_args: Args | None = None
    checks: Checks | None = None
    cautions: list[Finding] = field(default_factory=list)
    reason: str | None = None
    confidence: float | None = None
    review_id: str | None = None
    """The latest review that this step waited for."""
    starts: int = 0
    claim: str | None = None
    claim_until: datetime | None = None
    """Set only while a call that must not be repeated is running."""
    holder: Holder | None = None
    """The process that runs such a call, until it has reported. Unknown behind the HTTP API."""
    overtaken: list[str] | None = None
    """The claims that had not reported when a retry started."""
    result: Any = None
    result_type: str | None = None
    """What the tool's own result was before it became JSON, where JSON does not tell."""
    native: Any = None
    """What a framework keeps beside the result. Nobody is shown it."""
    problem: Problem | None = None
    again: bool = False
    """Its failure ended a pass, and it is safe to repeat: the next pass tries it again."""
    abandoned: bool = False
    created_at: datetime


@dataclass(kw_only=True)
class ReviewRow:
    seq: int | None = None
    id: str
    run_id: str
    step: int
    kind: ReviewKind
    status: ReviewStatus = "pending"
    agent: str | None
    tool: str
    tool_id: str
    args: Args
    proposed_args: Args | None = None
    result: Any = None
    agent_reason: str | None
    confidence: float | None
    preview: str | None = None
    message: str | None = None
    parents: list[Parent] | None = None
    exchanges: list[Exchange] | None = None
    ask_at: datetime | None = None
    """When a worker should next answer the open exchanges."""
    risk: float | None = None
    advice: Advice | None = None
    """Its factors and its opinion."""
    recommends: str | None = None
    advise_at: datetime | None = None
    """When an adviser that has not answered is asked again."""
    requirements: ReviewRequirements
    stage: int = 1
    reviewers: str | None = None
    audience: str = ""
    """Every group that it asks or has asked, as `reviewing.widen_audience` writes them."""
    via: str | None = None
    assignee: str | None = None
    escalated_to: str | None = None
    """The group that may decide the current stage too."""
    flag: Finding | None = None
    progress: list[Progress] = field(default_factory=list)
    announced: list[str] = field(default_factory=list)
    """The timed steps that have had their event, which none has twice."""
    asked: list[str] | None = None
    """The people who were responsible for it when it was last routed."""
    decisions: list[Decision] = field(default_factory=list)
    created_at: datetime
    expires_at: datetime | None
    due_at: datetime | None
    """When time next changes this review. None once it is closed."""
    closed_at: datetime | None = None

    @property
    def blocks(self) -> bool:
        return self.status == "pending" and self.kind != "sample"


@dataclass(kw_only=True)
class KeyRow:
    """The call that last started under a tool's business key."""

    id: str
    run_id: str
    step: int


@dataclass(kw_only=True)
class GrantRow:
    seq: int | None = None
    id: str
    tool: str
    conversation: str
    condition: str | None
    uses: int
    used: int = 0
    calls: list[tuple[str, int]] = field(default_factory=list)
    """The run and step of each use by an idempotent call, which may have to start again."""
    actor: str
    comment: str | None
    created_at: datetime
    expires_at: datetime
    revoked_by: str | None = None
