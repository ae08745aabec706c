"""The records that callers read."""

from datetime import datetime
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

from signoff._core.forks import cached_property, guard
from signoff._core.values import Args

RunStatus = Literal["running", "paused", "held", "finished", "failed", "cancelled"]
StepStatus = Literal["waiting", "started", "done", "failed", "refused", "unknown"]
ReviewKind = Literal["approval", "verification", "sample", "question", "outcome"]
ReviewStatus = Literal[
    "pending", "approved", "rejected", "answered", "retried", "expired", "cancelled"
]
Action = Literal["approve", "reject", "respond", "retry"]
Verdict = Literal["approved", "edited", "rejected", "answered"]
Withdrawer = Literal["requester", "agent"]
Message = dict[str, Any]
Note = Literal["guidance", "goal", "rewind", "summary"]
RunKind = Literal["agent", "workflow"]
Ability = Literal["rewind", "ask"]
"""Steering that not every run can take: a rewind, and a reviewer's question to its model."""
Task = Literal["resume", "answer"]
"""What a worker does: resume a run, or answer the questions on a review."""


class LazyModel(BaseModel):
    model_config = ConfigDict(defer_build=True, ignored_types=(cached_property,))

    @classmethod
    def model_rebuild(cls, **options: Any) -> bool | None:
        with guard():  # Pydantic builds all models under one lock, which a fork would copy held.
            return super().model_rebuild(**options)


class Record(LazyModel):
    model_config = ConfigDict(frozen=True)


class Stage(Record):
    """Who must agree: `quorum` members of the group `reviewers`, or of anyone if that is None."""

    reviewers: str | None = None
    quorum: int | Literal["all"] = 1
    via: str | None = None
    requester: bool = False
    """True if it asks the run's `requested_by`, and no group."""


class Finding(Record):
    """One reason why a call stopped.

    `text` says it in English. `code`, `condition` and `values` let a page say it in its own way.
    """

    rule: str
    code: str
    text: str
    action: str | None = None
    """What the rule asks for: `deny`, `review`, `verify` or `sample`."""
    description: str | None = None
    """Why the rule exists, in its author's words."""
    condition: str | None = None
    values: dict[str, Any] = {}


class Progress(Record):
    """Whose approval a stage has, and how many more it needs."""

    approved_by: list[str]
    lacking: int


class Decision(Record):
    """One person's answer to a review."""

    by: str
    action: Action
    args: Args | None = None
    """The new arguments, if the decision was an edit."""
    result: Any = None
    comment: str | None = None
    at: datetime
    digest: str
    """Of the arguments that the decision stands for: after its edit, if it made one."""
    group: str | None = None
    """The group whose turn it was."""
    stands_for: str | None = None
    """The absent member of that group in whose place it was made."""
    escalated: bool = False
    """True if it came from the group that the review was escalated to."""
    via: str | None = None
    """The channel whose outside approval system reported it."""
    requester: bool = False
    """True if it came from the run's requester, who is not the member of staff with that name."""
    void: bool = False
    """True once a later edit has changed the arguments."""


class Parent(Record):
    """A run above a sub-agent's."""

    run_id: str
    agent: str | None


class Exchange(Record):
    """A person's question to the agent. It is open while it has no `answer` and no `error`."""

    by: str
    question: str
    answer: str | None = None
    error: str | None = None
    at: datetime


class Said(Record):
    """A message of the conversation that came after a review's call was asked for."""

    role: Literal["user", "agent"]
    text: str
    run_id: str
    at: datetime
    images: int = 0
    """How many stored images came with it. The inbox shows them, and `text` mentions them."""


class Factor(Record):
    """One thing that raises a call's risk. `text` says it in English."""

    code: str
    argument: str | None
    text: str


class SimilarCase(Record):
    """`args` are as proposed, and `changed` has what an edit made of them. Secrets are masked."""

    review_id: str
    likeness: float
    verdict: Verdict
    args: Args
    changed: Args
    by: str | None
    comment: str | None
    at: datetime


class Similar(Record):
    """What people made of similar calls. Unless there are `enough`, the shares say little."""

    text: str
    enough: bool
    count: int
    approved: int
    edited: int
    rejected: int
    cases: list[SimilarCase]


class Opinion(Record):
    """A model's advice on the call as proposed. It decides nothing."""

    model: str
    recommends: Literal["approve", "edit", "reject"]
    reason: str


class Advice(Record):
    risk: float | None = None
    """The chance that a person would edit or reject the call. None until `policy learn` has run."""
    factors: list[Factor] = []
    similar: Similar | None = None
    """Only where one pending review is asked for, and calls of its tool were judged before."""
    opinion: Opinion | None = None


class EarlierPreview(Record):
    """What a call would have affected with `args`, which it no longer has. Secrets are masked."""

    text: str
    args: Args


class Process(Record):
    """A process on some machine."""

    host: str
    pid: int


class Review(Record):
    """A request for a person's judgement on one step."""

    id: str
    run_id: str
    step: int
    kind: ReviewKind
    status: ReviewStatus
    agent: str | None
    tool: str
    title: str | None
    description: str | None
    parameters: dict[str, Any] | None
    """The JSON Schema that an edit, or the answer to a question, must fit."""
    returns: dict[str, Any] | None = None
    """The JSON Schema that an answer in place of the tool's result must fit."""
    args: Args
    proposed_args: Args
    secrets: list[str]
    """Names of the arguments to mask wherever this review is shown."""
    result: Any
    question: str | None
    options: list[Any] | None
    digest: str
    """Stands for the tool, the arguments and, while pending, the stage and what was said since."""
    rules: list[str]
    reason: str
    """Why it stopped, in plain words."""
    findings: list[Finding]
    agent_reason: str | None
    confidence: float | None
    preview: str | None
    """What the call will affect, with `args` as they are now."""
    earlier_preview: EarlierPreview | None = None
    """Set from an edit until a process that has the tool has made `preview` anew."""
    reviewers: str | None
    """The group whose turn it is. None is open to every reviewer."""
    for_requester: bool = False
    """True while it waits for the run's `requested_by` to confirm a call or answer a question."""
    withdrawn_by: Withdrawer | None = None
    """Who took the call back, if that is why the review is cancelled."""
    stage: int
    """The place of the current stage in `stages`, from 1."""
    stages: list[Stage]
    progress: list[Progress] = []
    """One for each of `stages`."""
    via: str | None = None
    """The channel whose outside approval system has the current stage."""
    assignee: str | None = None
    """Who is expected to decide. The rest of the group still may."""
    escalate_to: str | None = None
    """The group that may also decide the current stage, from `escalate_at` on."""
    escalate_at: datetime | None = None
    escalated: bool = False
    flag: Finding | None = None
    """Why nobody could complete this review, if that is so."""
    holder: Process | None = None
    """The process that started a cut-off call, while it lives. `retry` is refused until it ends."""
    decisions: list[Decision]
    message: str | None = None
    """What the agent was asked to do: its run's goal, which a sub-agent has from its parent."""
    parents: list[Parent] = []
    """The runs above this one, from the top down."""
    said_since: list[Said] = []
    """How the conversation went on while the call waited, oldest first."""
    exchanges: list[Exchange] = []
    advice: Advice
    created_at: datetime
    expires_at: datetime | None
    closed_at: datetime | None


class Problem(Record):
    """Why a call has no result."""

    kind: Literal[
        "rejected", "expired", "denied", "failed", "unconfirmed", "cancelled", "withdrawn", "unused"
    ]
    message: str
    by: str | None = None
    comment: str | None = None
    findings: list[Finding] = []
    """The rules that denied it."""
    withdrawn_by: Withdrawer | None = None
    """Set if a `rejected` call was taken back, and no reviewer refused it."""


class Step(Record):
    """One entry in a run's history: a message or a call."""

    number: int
    kind: Literal["message", "call"]
    status: StepStatus | None
    tool: str | None
    args: Args | None
    result: Any
    message: Message | None
    note: Note | None = None
    """Set on a message that is no part of the talk itself: a person's steering, or a summary."""
    proposed_args: Args | None
    """The arguments before a person changed them. None if nobody did."""
    secrets: list[str]
    problem: Problem | None
    by: str | None
    """The person who wrote the message or gave the result."""
    reason: str | None
    confidence: float | None
    review_id: str | None
    abandoned: bool
    """True if a rewind left this step behind."""
    created_at: datetime


class Guidance(Record):
    """A person's instruction to a run. The higher `priority` prevails, then the later."""

    text: str
    by: str
    priority: int = 0


class Effect(Record):
    """A call that a rewind left behind, and that had started. What it did is not undone."""

    run_id: str
    step: int
    tool: str
    args: Args
    """With secrets masked."""
    status: StepStatus


class Run(Record):
    """One task, or one turn of a chat."""

    id: str
    kind: RunKind | None = None
    """What can resume it by its id alone. None for a block, or a framework's run."""
    agent: str | None
    goal: str | None
    guidance: list[Guidance]
    status: RunStatus
    conversation: str | None
    parent_id: str | None
    requested_by: str | None
    context: dict[str, Any]
    output: Any
    error: str | None
    steps: list[Step]
    messages: list[Message]
    effects: list[Effect] = []
    """The calls whose effects stand, though a rewind left them behind."""
    abilities: list[Ability] = []
    erased_at: datetime | None = None
    """When its content was erased. Who did what, and when, is still there."""
    created_at: datetime
    updated_at: datetime


class Event(Record):
    """One line of the audit trail."""

    id: int
    run_id: str | None
    number: int
    """The place in its run's chain, from 1."""
    type: str
    at: datetime
    by: str | None
    """The person who acted. None is the agent, or the passing of time."""
    step: int | None
    review_id: str | None
    data: dict[str, Any]
    hash: str
    erased: bool = False
    """True if its run was erased. `data` is then empty, which says nothing of what it held."""
    from_run: dict[str, Any] = {}
    """What `data` lacks and the run still shows, such as a tool's name. No hash covers it."""


class Verification(Record):
    """The result of checking the audit trail. It is whole if there are no `problems`."""

    runs: int
    events: int
    problems: list[str]
