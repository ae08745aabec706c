"""Whether a call may start. Every call of every entry point comes through `advance`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from signoff._accounts import people
from signoff._core import reviewing, values
from signoff._core.calls import CANNOT_PAUSE, DRIFT_CURE, Call, Lease
from signoff._core.errors import Denied, Invalid
from signoff._core.holders import this_process
from signoff._core.records import Action, Decision, Finding, Problem, ReviewKind
from signoff._core.reviewing import ReviewRequirements
from signoff._core.state import ReviewRow, RunRow, StepRow
from signoff._grants import grants
from signoff._policy import verdict
from signoff._reviews import cases, deadlines
from signoff._runs import keys, transitions, views
from signoff._store import policies

if TYPE_CHECKING:
    from signoff._store.transaction import Tx

CAUTIONS = (
    "duplicate",
    "key",
    "rewound",
    "changed",
    "renamed",
    "renamed_stopped",
    "sibling",
    "unread",
)
"""The codes of the findings that come from the gate itself, not from a rule."""


def advance(
    tx: Tx, run: RunRow, step: StepRow, claim: Lease | None = None, may_pause: bool = True
) -> Call:
    """Take a call as far as it can go, which with `claim` is up to its start."""
    deadlines.update_step(tx, run, step)
    if step.again and not run.ended:
        step.status, step.problem, step.again = "waiting", None, False
    if step.problem or step.status == "done":
        return views.call(tx, run, step)
    if step.status == "started" and claim and step.claim == claim.token:
        return views.call(tx, run, step, "claimed", token=claim.token)  # The reply was lost.
    if step.status == "started" and not step.idempotent:
        return views.call(tx, run, step, "busy")
    # An idempotent call whose result could not be stored makes it again, even in a finished run.
    if run.status == "cancelled" or step.abandoned or (run.ended and step.status != "started"):
        problem = left_behind(step) if step.abandoned else too_late(run, step.tool)
        if step.status == "waiting":
            transitions.end_call(tx, run, step, "refused", problem=problem)
        return views.call(tx, run, step, "refused", problem=problem)
    if run.held:
        return views.call(tx, run, step, "held")
    call = _judge(tx, run, step, claim)
    if call.status == "waiting" and not may_pause:
        raise Invalid(
            f"{step.tool} needs a person, but {CANNOT_PAUSE}. Move the call out of that tool, mark "
            "that tool `idempotent=True`, or open the run with `wait=True`."
        )
    return call


def too_late(run: RunRow, tool: str | None, by: str | None = None) -> Problem:
    if run.status == "cancelled":
        message = f"Run {run.id!r} was cancelled, so {tool} does not run."
        return Problem(kind="cancelled", message=message, by=by)
    return Problem(
        kind="unused",
        message=f"Run {run.id!r} finished without this call of {tool}, so it does not run. "
        f"New work needs a new run id. {DRIFT_CURE}",
    )


def left_behind(step: StepRow) -> Problem:
    message = f"A rewind left step {step.number} behind, so that call of {step.tool} does not run."
    return Problem(kind="withdrawn", message=message)


def denial(tool: str | None, findings: Sequence[Finding]) -> Problem:
    why = " ".join(finding.text for finding in findings)
    message = f"The policy denies {tool}. {why}"
    return Problem(kind="denied", message=message, comment=why, findings=list(findings))


def denied_change(tool: str | None, findings: Sequence[Finding], what: str) -> Denied:
    """The error for a person whose change to a review or a run would make a forbidden call."""
    problem = denial(tool, findings)
    error = Denied(f"{problem.message} The {what} is unchanged.", comment=problem.comment)
    error._findings = findings
    return error


def _judge(tx: Tx, run: RunRow, step: StepRow, claim: Lease | None) -> Call:
    review = transitions.latest_review(tx, step)
    if review and review.blocks and review.kind != "approval":
        return views.call(tx, run, step, "waiting")
    case = cases.of(tx, run, step)
    if case.tool.question:
        finding = Finding(rule="question", code="question", text=step.args["question"])
        return _ask(tx, run, step, "question", verdict.own_requirements(case.tool, finding))

    key = keys.Key(tx, run, step, case) if case.tool.key else None
    if key and (earlier := key.earlier_call()):
        return earlier
    # The policy is asked again up to the claim, so a later `deny` or stage still applies.
    cautions = [*step.cautions, *(key.cautions() if key else ())]
    judged = verdict.before_call(case, cautions)
    if judged.denials:
        transitions.end_call(tx, run, step, "refused", problem=denial(step.tool, judged.denials))
        return views.call(tx, run, step)
    if review and review.blocks:
        return views.call(tx, run, step, "waiting")

    consents = _consents(tx, step, review, judged.approval, cautions)

    def lacking(requirements: ReviewRequirements | None) -> ReviewRequirements | None:
        # Once people were asked, their consent is needed even if the policy has since let go.
        requirements = requirements or (review.requirements if review and not consents else None)
        return (
            requirements
            if requirements and people.count(tx, run, requirements, consents).unmet_stage()
            else None
        )

    requirements = lacking(judged.approval)
    if grant := grants.covering(tx, step, case) if requirements and judged.waivable else None:
        requirements = lacking(judged.unwaived)
    if requirements:
        return _ask(tx, run, step, "approval", _with_staleness(tx, requirements, review), consents)
    if claim is None:
        return views.call(tx, run, step, "ready")
    if key and not key.take():
        return _judge(tx, run, step, claim)
    if grant:
        grants.use(tx, run, step, grant, judged.waivable)
    _start(tx, run, step, claim, review)
    return views.call(tx, run, step, "claimed", token=claim.token)


def _consents(
    tx: Tx,
    step: StepRow,
    review: ReviewRow | None,
    requirements: ReviewRequirements | None,
    cautions: list[Finding],
) -> list[Decision]:
    """The decisions that still allow this call to start with the arguments that it has now."""
    if review is None or review.closed_at is None or review.status not in ("approved", "retried"):
        return []
    if review.kind == "verification" and review.status == "approved":
        return []
    if _is_stale(tx, review, requirements) and not (step.idempotent and step.starts):
        return []
    if review.kind == "approval" and any(
        each not in review.requirements.findings for each in cautions
    ):
        return []  # They approved without knowing.
    action: Action = "approve" if review.kind == "approval" else "retry"
    digest = values.digest(step.tool, step.args)
    return [each for each in reviewing.standing(review.decisions, action) if each.digest == digest]


def _is_stale(tx: Tx, review: ReviewRow, requirements: ReviewRequirements | None) -> bool:
    valid_for = min(review.requirements.valid_for, (requirements or review.requirements).valid_for)
    return review.closed_at is not None and tx.now >= review.closed_at + valid_for


def _with_staleness(
    tx: Tx, requirements: ReviewRequirements, earlier: ReviewRow | None
) -> ReviewRequirements:
    """Say so, if people are asked a second time because their answer went unused."""
    if not (earlier and earlier.closed_at and _is_stale(tx, earlier, requirements)):
        return requirements
    at = earlier.closed_at
    text = f"It was approved on {at:%Y-%m-%d %H:%M} UTC, and that went unused for too long."
    stale = Finding(rule="stale", code="stale", text=text, values={"approved_at": at.isoformat()})
    others = [finding for finding in requirements.findings if finding.code != "stale"]
    return requirements.model_copy(update={"findings": [*others, stale]})


def _ask(
    tx: Tx,
    run: RunRow,
    step: StepRow,
    kind: ReviewKind,
    requirements: ReviewRequirements,
    consents: Sequence[Decision] = (),
) -> Call:
    step.status = "waiting"
    if requirements.timeout is None:  # The terms of an outcome review, whose retry went stale.
        requirements = requirements.model_copy(update={"timeout": reviewing.WEEK})
    transitions.open_review(tx, run, step, kind, requirements, consents=consents)
    return views.call(tx, run, step)


def _start(tx: Tx, run: RunRow, step: StepRow, claim: Lease, review: ReviewRow | None) -> None:
    if step.claim and not step.idempotent:
        step.overtaken = [*(step.overtaken or ()), step.claim]
    step.holder = None if step.idempotent or tx.caller else this_process()
    step.status, step.claim, step.starts = "started", claim.token, step.starts + 1
    step.claim_until = None if step.idempotent else tx.now + claim.length
    if run.status != "running" and not transitions.blocking_reviews(tx, run):
        transitions.set_status(tx, run, "running")
    tx.emit(
        run,
        "call.started",
        step=step.number,
        review=review.id if review else None,
        tool=step.tool,
        args=policies.masked(tx, step.tool_id, step.args),
    )
