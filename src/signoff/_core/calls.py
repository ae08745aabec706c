"""The records that an agent's process and the store exchange about a call."""

import sys
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Annotated, Any, Literal

from pydantic import Field

from signoff._core import errors, model_text, process_pools, schema, values
from signoff._core.forks import cached_property
from signoff._core.history import History, Reply
from signoff._core.records import Problem, Record, Review, Run, RunKind, StepStatus
from signoff._core.values import Args

ASK_TOOL = "ask_person"
FINAL_ANSWER = "final_answer"
CANNOT_PAUSE = (
    "it was called inside a tool that is not idempotent, which cannot be left halfway and entered "
    "again"
)
CHANGING_VALUE_HINT = (
    "If a value differs each time the run is entered, such as a timestamp or a UUID, make it "
    "inside an idempotent tool, whose result is replayed."
)

End = Literal["finished", "paused", "failed"]
"""How a session ended."""


class ToolSpec(Record):
    """A tool's definition as data, so that a process without its code can judge a call."""

    name: str
    title: str | None = None
    description: str | None = None
    parameters: dict[str, Any] | None = None
    returns: dict[str, Any] | None = None
    """The JSON Schema that a person's answer in place of the result must fit."""
    review: bool | str = False
    verify: bool | str = False
    sample: float = 0
    reviewers: str | None = None
    timeout: timedelta | None = None
    idempotent: bool = False
    key: str | None = None
    question: bool = False
    """A person answers it, and `parameters` is the schema of the answer."""

    @cached_property
    def id(self) -> str:
        return values.fingerprint(self.model_dump(mode="json", exclude_defaults=True))

    @cached_property
    def secrets(self) -> frozenset[str]:
        return schema.secret_names(self.parameters or {}) | schema.secret_names(self.returns or {})

    @cached_property
    def may_hold_decimals(self) -> bool:
        return '"decimal"' in self.model_dump_json(include={"parameters"})


class Checks(Record):
    """What a tool's function conditions said, for the arguments with this digest.

    True is a match, and text is the error that the function raised, which matches too.
    """

    digest: str
    review: bool | str = False
    verify: bool | str = False


class RunOptions(Record):
    """The options with which a caller begins a run, or enters it again."""

    id: str
    goal: str | None = None
    agent: str | None = None
    conversation: str | None = None
    parent: str | None = None
    requested_by: str | None = None
    context: dict[str, Any] | None = None
    kind: RunKind | None = None
    input: Any = None
    images: list[str] | None = None
    """For the first message of a built-in agent's run."""
    parent_step: int | None = None
    tools: list[Annotated[str, Field(pattern="^[0-9a-f]{32}$")]] | None = None
    """The ids of the agent's tools, if it says which it has."""
    resumes: bool = False
    """True if the run must already exist."""


class Meaning(Record):
    """An embedding of a call's prose, of length 1."""

    model: Annotated[str, Field(max_length=500, pattern=r"^[^\x00]*$")]
    vector: Annotated[Sequence[Annotated[float, Field(ge=-1, le=1)]], Field(max_length=8192)]


class Siblings(Record):
    """Other runs of one call each, in which the same call may have started under another id."""

    prefix: str
    """The prefix of their ids."""
    other_tools: list[str]
    """The caller's other tools. The proposed tool cannot be one of these under a new name."""


class Proposal(Record):
    """A call that an agent wants to make."""

    tool: ToolSpec
    args: Args
    key: str
    fingerprint: str | None
    """A hash of the tool and the arguments as passed, to detect one key used for two calls.

    None if the key itself is made from them.
    """
    checks: Checks | None = None
    reason: str | None = None
    confidence: float | None = None
    meaning: Meaning | None = None
    within: str | None = None
    """The key of the call that this one is made inside."""
    unreached: list[int] = Field(default_factory=list)
    """Steps of the same tool, from earlier sessions, that this session has not reached."""
    undefined: list[int] = Field(default_factory=list)
    """Unreached steps of tools that the caller does not define."""
    passed_over: list[int] = Field(default_factory=list)
    """Unreached steps of the caller's other tools."""
    siblings: Siblings | None = None
    returns_handle: bool = False
    """True if the tool returns a handle, and the real result will bypass the gate."""
    may_pause: bool = True
    """False if the caller could neither pause nor wait, so needing a person is an error."""
    heard: str | None = None
    """If a framework's model planned it, the fingerprint of the directions that it had then."""
    repeats: int | None = None
    """The step of a rejected call that this one repeats, and whose refusal it gets."""
    retry: bool = False
    """The call has just failed, and the application's own code tries it again."""


class Lease(Record):
    """A time-limited right to a run or a call. The holder makes the token, so a resend is safe."""

    token: str
    length: timedelta


class Watch(Record):
    """When to look again: once this run has more than `events` events, or at `due`."""

    run_id: str
    events: int
    due: datetime | None = None
    leased: bool = False
    """Also once the process that is in the run has left."""
    scheduled: bool = False
    """Also once the run is due to be resumed."""


class Call(Record):
    """The state of one call.

    `status` is `ready` (claim it), `claimed` (run it with `args`), `waiting` (for `review`),
    `held`, `busy` (another process is running it), or how it ended: `done`, `failed`, `refused`
    or `unknown`.
    """

    run_id: str
    step: int | None
    status: Literal["ready", "claimed", "held", "busy"] | StepStatus
    tool: str
    args: Args
    secrets: list[str] = []
    """Names of the arguments to mask wherever this call is shown."""
    edited: bool = False
    result: Any = None
    result_type: str | None = None
    """What the tool returned, where JSON does not tell: bytes, or an instance of a class."""
    native: Any = None
    """What a framework needs beside the result, to rebuild its own form of the result."""
    unstored: bool = False
    """The result could not be stored, so only the process that ran the call has it."""
    by: str | None = None
    """The person who gave the result, if the tool did not."""
    problem: Problem | None = None
    review: Review | None = None
    token: str | None = None
    watch: Watch | None = None

    @property
    def ended(self) -> bool:
        """Whether the call has its outcome: a result, or a `problem` that says why it has none."""
        return self.problem is not None or self.status == "done"

    def outcome(self) -> Any:
        """Return the result. If there is none, raise `Paused` or the error that says why."""
        if self.problem:
            raise self._error(self.problem)
        reviews = [self.review] if self.review and self.review.status == "pending" else []
        if self.status in ("waiting", "held", "busy"):
            reason = "review" if self.status == "waiting" else self.status
            raise process_pools.for_caller(
                errors.Paused(reason, self.run_id, reviews), sys._getframe(1)
            )
        if self.status != "done":
            raise errors.Conflict(
                f"The call of {self.tool} is {self.status} and has no outcome yet. "
                "Claim it, run it, then complete or fail it."
            )
        return self.result

    def for_model(self) -> str:
        """The result as text for a model, with what people did: an edit, a refusal, an answer."""
        if self.problem:
            told = self.problem.message
        elif self.status != "done":
            told = model_text.wait(self.tool, self.status, self.review)
        elif self.by:
            told = model_text.response(self.tool, self.by, self.result, self.review)
        else:
            told = ("Its result: " if self.edited else "") + model_text.as_text(self.result)
        if self.edited:
            return f"{model_text.edit(self.tool, self.args, self.secrets, self.review)}\n{told}"
        return told

    def _error(self, problem: Problem) -> errors.SignoffError:
        if problem.kind == "failed":
            return errors.ToolFailed(problem.message, run_id=self.run_id, step=self.step)
        if problem.kind in ("cancelled", "withdrawn"):
            return errors.Cancelled(problem.message)
        if problem.kind == "unused":
            return errors.Conflict(problem.message)
        kind = {
            "rejected": errors.Rejected,
            "expired": errors.Expired,
            "denied": errors.Denied,
            "unconfirmed": errors.Unconfirmed,
        }[problem.kind]
        return kind(problem.message, comment=problem.comment, by=problem.by, review=self.review)


class SessionContext(Record):
    """What a session sends along with a request or a result, to be done in the same transaction."""

    lease: Lease
    reply: Reply | None = None
    """The model's reply that asks for this call, if the store does not have it yet."""
    history_from: int | None = None
    """If the call has ended, return the run's history from this step on."""
    leave_if_waiting: bool = False
    """If the call has to wait for a person, end the session and return the paused run."""


class CallResponse(Record):
    """The state of a call, with whatever its `SessionContext` asked for."""

    call: Call
    history: History | None = None
    run: Run | None = None


class EarlierStep(Record):
    """What a replay needs to know about a step from an earlier session."""

    number: int
    key: str
    within: str | None
    tool: str | None
    ended: bool
    open: bool
    """True if repeating it would matter, as when a new call has other arguments or another name."""


class Entry(Record):
    """The answer to entering a run. If it is `held` or `busy`, `watch` says how long to wait."""

    status: Literal["entered", "ended", "held", "busy"]
    watch: Watch
    earlier: list[EarlierStep] = Field(default_factory=list)
    full_history: History | None = None
    """The history, if the run is a built-in agent's."""
    input: Any = None
    """With the history, what else the run began with."""
    requested_by: str | None = None
    context: dict[str, Any] = Field(default_factory=dict)
