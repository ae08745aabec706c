"""Which approvals a grant may take the place of, going by who made it and when."""

from signoff._accounts import people
from signoff._core.state import ReviewRow, RunState, StepRow
from signoff._grants import grants
from signoff._grants.grants import GrantRow
from signoff._policy import verdict
from signoff._policy.facts import Case
from signoff._policy.verdict import Verdict
from signoff._reviews import cases, eligibility
from signoff._store.transaction import Tx


def before_review(
    tx: Tx, run: RunState, step: StepRow, case: Case, judged: Verdict
) -> GrantRow | None:
    """A grant that lets a call skip its waivable rules, so that nobody is asked."""
    asked = judged.approval.stages if judged.approval else []
    left = judged.unwaived.stages if judged.unwaived else []
    confirms = any(stage.requester and stage not in left for stage in asked)
    desk = case.policy.tenant_group
    groups = {stage.reviewers for stage in asked if not stage.requester}
    groups |= {desk and case.policy.group_for(desk, run.context)}

    def is_theirs_to_waive(row: GrantRow) -> bool:
        if confirms:
            return eligibility.is_requester(run, row.maker)
        # A reviewer can name any conversation, which may be another tenant's.
        if case.policy.templates and not row.maker.admin:
            return not groups.isdisjoint(people.groups_served(tx, row.actor))
        return True

    return grants.covering(tx, step, case, is_theirs_to_waive)


def for_stage(
    tx: Tx, run: RunState, step: StepRow, review: ReviewRow
) -> tuple[GrantRow, list[str]] | None:
    """A grant whose maker could complete a review's current stage, and the rules that it waives."""
    if (review.kind, review.status) != ("approval", "pending"):
        return None
    case = cases.of(tx, run, step)
    if review.progress[review.stage - 1].lacking != 1 or not any(r.waivable for r in case.rules):
        return None
    judged = verdict.before_call(case)
    if judged.denials or not _is_waivable(review, judged):
        return None
    row = grants.covering(
        tx, step, case, lambda row: not eligibility.check(tx, run, review, row.maker).obstacle
    )
    return (row, judged.waivable) if row else None


def _is_waivable(review: ReviewRow, judged: Verdict) -> bool:
    """Whether every other reason for the review keeps a stage of its own."""
    if judged.approval is None:
        return False
    # The gate's own warnings, such as of a duplicate, need a person who has read them.
    known = {"stale", *(finding.rule for finding in judged.approval.findings)}
    if any(finding.rule not in known for finding in review.requirements.findings):
        return False
    others = [*review.requirements.stages]
    del others[review.stage - 1]
    return judged.unwaived is None or all(stage in others for stage in judged.unwaived.stages)
