"""Whether a call has all the approvals that the policy asks for. If not, people are asked."""

from collections.abc import Sequence
from typing import NamedTuple

from signoff._core import reviewing, transitions, values
from signoff._core.errors import Denied
from signoff._core.records import Action, Decision, Finding, Problem, ReviewKind
from signoff._core.reviewing import ReviewRequirements
from signoff._core.state import ReviewRow, RunState, StepRow
from signoff._grants.grants import GrantRow
from signoff._policy import verdict
from signoff._policy.facts import Case
from signoff._reviews import eligibility, opening, waivers
from signoff._store import find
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


class Clearance(NamedTuple):
    """Nothing more is needed for a call to start."""

    grant: GrantRow | None
    """The grant that it will use, if it needs one."""
    waived: list[str]
    """The rules that this grant stands in for."""


def check(
    tx: Tx, run: RunState, step: StepRow, case: Case, cautions: Sequence[Finding]
) -> Clearance | None:
    """None if the call has been denied, or waits for a review.

    This is asked again up to the claim, so a `deny` or a stage that came later still applies.
    """
    judged = verdict.before_call(case, cautions)
    if judged.denials:
        transitions.end_call(run, step, "refused", problem=denial(step.tool, judged.denials))
        return None
    review = find.latest_review(tx, step)
    if review and review.blocks:
        return None
    consents = _consents(tx, step, review, judged.approval, cautions)

    def unmet(needed: ReviewRequirements | None) -> ReviewRequirements | None:
        # Once people were asked, their consent is needed even if the policy no longer asks.
        needed = needed or (review.requirements if review and not consents else None)
        return (
            needed
            if needed and eligibility.count_approvals(tx, run, needed, consents).unmet_stage()
            else None
        )

    missing = unmet(judged.approval)
    may_waive = missing and judged.waivable
    if grant := waivers.before_review(tx, run, step, case, judged) if may_waive else None:
        missing = unmet(judged.unwaived)
    if missing:
        ask(tx, run, step, "approval", _with_staleness(tx, missing, review), consents)
        return None
    return Clearance(grant, judged.waivable)


def ask(
    tx: Tx,
    run: RunState,
    step: StepRow,
    kind: ReviewKind,
    requirements: ReviewRequirements,
    consents: Sequence[Decision] = (),
) -> None:
    step.status = "waiting"
    if requirements.timeout is None:  # They come from an outcome review, whose retry went unused.
        requirements = requirements.model_copy(update={"timeout": reviewing.WEEK})
    opening.open_review(tx, run, step, kind, requirements, consents=consents)


def ask_question(tx: Tx, run: RunState, step: StepRow, case: Case) -> None:
    judged = verdict.question(case)
    if judged.denials:
        transitions.end_call(run, step, "refused", problem=denial(step.tool, judged.denials))
    elif judged.approval:
        ask(tx, run, step, "question", judged.approval)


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


def _consents(
    tx: Tx,
    step: StepRow,
    review: ReviewRow | None,
    requirements: ReviewRequirements | None,
    cautions: Sequence[Finding],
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
