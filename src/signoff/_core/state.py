"""The state of a run as the rules see it: the run, its steps and its reviews.

An operation changes these objects in memory, and the store saves whatever has changed when the
operation ends. Only a run that the operation has locked can be changed.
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
    Withdrawer,
)
from signoff._core.reviewing import ReviewRequirements
from signoff._core.turn_order import Return
from signoff._core.turns import Rewind
from signoff._core.values import Args


@dataclass
class Moment:
    """The store's time, shared by all the rows that one transaction has locked."""

    now: datetime


@dataclass(kw_only=True)
class ChainRow:
    """The owner of a chain of audit events. Locking it is what puts its events in order."""

    id: str
    events: int = 0
    """How many events it has."""
    head: str = chain.START
    """The hash of the last one."""
    updated_at: datetime

    moment: Moment | None = None
    """None unless it is locked."""
    new_events: list[chain.Link] = field(default_factory=list)

    @property
    def now(self) -> datetime:
        assert self.moment, "only a locked row can change"
        return self.moment.now

    def emit(
        self,
        type: str,
        *,
        by: str | None = None,
        step: int | None = None,
        review: str | None = None,
        **data: Any,
    ) -> None:
        """Add an audit event, which is saved with the change that it records or not at all."""
        self.events, self.updated_at = self.events + 1, self.now
        content = {name: value for name, value in data.items() if value is not None}
        link = chain.link(self.id, self.events, type, self.now, by, step, review, content)
        self.head = link.hash = link.seal(self.head)
        self.new_events.append(link)


@dataclass(kw_only=True)
class StateRow(ChainRow):
    """The one row for what belongs to no run. Its id is the empty string."""

    policy_id: str | None = None
    risk_id: str | None = None
    frozen: str | None = None
    """Why this store takes no more writes: it has been moved, or is a backup."""


@dataclass(kw_only=True)
class RunState(ChainRow):
    """A run, with those of its steps and reviews that the current operation has needed."""

    seq: int | None = None
    status: RunStatus = "running"
    """Never `held`. A hold is a separate flag, so that releasing it brings the old status back."""
    held: bool = False
    """Whether the run, its agent or a run above it has been put on hold."""
    own_hold: bool = False
    """Whether this run itself has been put on hold."""
    kind: RunKind | None = None
    input: Any = None
    """A workflow's arguments."""
    agent: str | None
    owner: str | None = None
    """Set for a sub-agent that the token does not name: the agent above that it does name."""
    goal: str | None
    first_goal: str | None
    guidance: list[Guidance] = field(default_factory=list)
    unread: list[int] | None = None
    """The steps with guidance or a new goal that the run's code has yet to read."""
    conversation: str | None
    parent_id: str | None
    parent_step: int | None = None
    """For a sub-agent's run, the step of the parent's call that started it."""
    has_children: bool = False
    effects: list[Effect] | None = None
    abilities: list[Ability] | None = None
    """The kinds of steering that an adapter says its framework supports. None without one."""
    tools: list[str] | None = None
    """The ids of the tools that an adapter's agent has, which a rewind may name."""
    rewinds: list[Rewind] | None = None
    """For an adapter's run, what to tell its model about each rewind."""
    returns: list[Return] | None = None
    """For a turn, each time that it went on after other turns of its conversation."""
    state_version: int = 0
    """Counts the changes of a framework's saved state, so that an adapter can check its copy."""
    reads_goal: bool | None = None
    """Whether the code of a block or a workflow has read `run.goal`. None for any other run."""
    requested_by: str | None
    context: dict[str, Any]
    tenant: str | None = None
    """`tenants.of(context)`. Its steps and reviews repeat it, so that an index can hold it."""
    output: Any = None
    error: str | None = None
    steps: int = 0
    """How many steps it has."""
    lease: str | None = None
    """The token of the process that is working in the run, if one is."""
    lease_until: datetime | None = None
    resume_at: datetime | None = None
    """When a worker should next enter it."""
    erased_at: datetime | None = None
    created_at: datetime
    watched: bool = False
    """Some caller has been told to wait for it, so each of its changes is announced."""
    version: int = 0
    """A random number that changes whenever the run, one of its steps or a review of it does."""

    loaded_steps: dict[int, "StepRow"] = field(default_factory=dict)
    """The steps that this operation has read or added. A long run is never loaded whole."""
    loaded_reviews: dict[str, "ReviewRow"] = field(default_factory=dict)
    """Every review that blocks the run, and any other that this operation has read or added."""
    parent_can_resume: bool = False
    """It has just stopped, so the run above it should be resumed."""

    @property
    def blocking_reviews(self) -> list["ReviewRow"]:
        return [review for review in self.loaded_reviews.values() if review.blocks]

    @property
    def ended(self) -> bool:
        return self.status in ("finished", "cancelled")

    @property
    def takes_over(self) -> bool:
        """Whether it continues its parent's work, as an agent does after a handoff."""
        return bool(self.parent_id and not self.parent_step and self.abilities is not None)

    @property
    def steerable_by(self) -> list[Ability]:
        if self.abilities is not None:
            return self.abilities
        return ["rewind", "ask"] if self.kind == "agent" else ["rewind"]


@dataclass(kw_only=True)
class StepRow:
    """One entry in a run's history: a message, or a call of a tool."""

    run_id: str
    tenant: str | None = None
    number: int
    kind: Literal["message", "call"]
    key: str | None
    """Identifies the step when the run is entered again."""
    within: str | None = None
    """The key of the call that this one was made inside."""
    message: Message | None = None
    actor: str | None = None
    """The person who wrote the message or gave the result."""
    status: StepStatus | None = None
    tool: str | None = None
    tool_id: str | None = None
    idempotent: bool = False
    fingerprint: str | None = None
    args: Args = field(default_factory=dict)
    proposed_args: Args | None = None
    checks: Checks | None = None
    cautions: list[Finding] = field(default_factory=list)
    """Reasons for a review that come from the gate itself, such as a possible duplicate."""
    reason: str | None = None
    confidence: float | None = None
    review_id: str | None = None
    """The latest review that this step waited for."""
    starts: int = 0
    claim: str | None = None
    """The token of the caller that last got the right to run the call."""
    claim_until: datetime | None = None
    """Set only while a call that must not be repeated is running."""
    holder: Holder | None = None
    """The process that is running such a call. None if it came through the HTTP API."""
    overtaken: list[str] | None = None
    """The claims of earlier attempts that had not reported when a retry started."""
    result: Any = None
    result_type: str | None = None
    """What the tool's own result was before it became JSON, where JSON does not tell."""
    native: Any = None
    """What a framework keeps beside the result. Nobody is shown it."""
    problem: Problem | None = None
    again: bool = False
    """Its failure stopped the run, and it is safe to repeat, so a resume tries it again."""
    abandoned: bool = False
    created_at: datetime

    @property
    def ended(self) -> bool:
        """Whether the call has its outcome: a result, or a problem that says why it has none."""
        return self.problem is not None or self.status == "done"


@dataclass(kw_only=True)
class ReviewRow:
    seq: int | None = None
    id: str
    run_id: str
    tenant: str | None = None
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
    since: list[tuple[str, int]] | None = None
    """The run and the step of each message that the user has sent since the call was asked for."""
    exchanges: list[Exchange] | None = None
    ask_at: datetime | None = None
    """When a worker should next answer the open exchanges."""
    risk: float | None = None
    advice: Advice | None = None
    """What raises its risk, and a model's opinion."""
    recommends: str | None = None
    advise_at: datetime | None = None
    """When an adviser that has not answered is asked again."""
    requirements: ReviewRequirements
    stage: int = 1
    reviewers: str | None = None
    for_requester: bool = False
    """Whether the current stage is the requester's. It stays as it was when the review closed."""
    withdrawn_by: Withdrawer | None = None
    audience: str = ""
    """Every group that it asks or has asked, as `reviewing.widen_audience` writes them."""
    via: str | None = None
    assignee: str | None = None
    escalated_to: str | None = None
    """The group that may decide the current stage too."""
    flag: Finding | None = None
    progress: list[Progress] = field(default_factory=list)
    announced: list[str] = field(default_factory=list)
    """The reminder and the escalations that have been announced, so that none is twice."""
    asked: list[str] | None = None
    """The people who were responsible for it when it was last routed."""
    decisions: list[Decision] = field(default_factory=list)
    created_at: datetime
    expires_at: datetime | None
    due_at: datetime | None
    """The next reminder, escalation or expiry. None once the review is closed."""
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
