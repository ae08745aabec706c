"""A person's answer to a review."""

from typing import Any

from signoff._accounts import people
from signoff._core import digests, reviewing, schema, secrets, transitions, values
from signoff._core.calls import FINAL_ANSWER
from signoff._core.errors import Conflict, Forbidden, Invalid
from signoff._core.people import folded
from signoff._core.records import Action, Decision, Review
from signoff._core.reviewing import Actor, ReviewRequirements
from signoff._core.state import ReviewRow, RunState, StepRow
from signoff._core.translatable import say
from signoff._core.values import Args
from signoff._grants import grants
from signoff._policy import business_keys, verdict
from signoff._reviews import (
    approvals,
    cases,
    deadlines,
    eligibility,
    final_answers,
    liveness,
    previews,
    reviews,
    routing,
    said_since,
    stages,
    waivers,
)
from signoff._store import find, policies
from signoff._store.transaction import Tx


def decide(
    tx: Tx,
    id: str,
    action: Action,
    by: Actor,
    *,
    args: Args | None = None,
    result: Any = None,
    comment: str | None = None,
    digest: str | None = None,
) -> Review:
    """Record one person's answer.

    `digest` stands for what the person saw. Without it, they are taken to have seen the arguments
    as first proposed, at the current stage, and all that the user has said since.
    """
    values.name(by.name, "The person who decides (`by`)")
    run, step, review = find.locked_review(tx, id)
    if by.side == "requester" and by.name != run.requested_by:  # Before any error tells them more.
        raise Forbidden(f"Review {id} is in a run that {by.name} did not request. Check `by`.")
    if args and final_answers.is_replaced_by(review, action, args):
        result = args["answer"]
        action, args = "respond", None
    reviewing.check_action(review.kind, action, edits=args is not None)
    proposed = review.args if review.proposed_args is None else review.proposed_args
    seen = values.digest(review.tool, proposed) if digest is None else digests.split(digest).call
    current = values.digest(review.tool, review.args)
    if args is not None:
        args = _completed(tx, review, args)
    result = values.plain(result, say("the result"), tx.limits, "result")
    result = secrets.unmask(result, review.result, policies.secret_names(tx, review.tool_id))
    meant = seen if args is None else values.digest(review.tool, args)
    decision = Decision(
        by=by.name,
        action=action,
        args=args if meant != current else None,
        result=result,
        comment=values.text(comment, say("the comment"), tx.limits) or None,
        at=tx.now,
        digest=meant,
    )
    if repeats(decision, review, by.side):
        return reviews.view(tx, review)

    check_open(tx, run, review, seen)
    if digest is not None:
        stages.check(tx, review, by.name, digests.split(digest).stage)
        said_since.check(review, digests.split(digest).said)
    seat = eligibility.check(tx, run, review, by, action, edits=decision.args is not None)
    if seat.refusal:
        raise Forbidden(seat.refusal)
    if action == "retry" and (holder := liveness.living_holder(tx, step)):
        raise Conflict(
            say(
                "Process {pid} on {host} started this call of {tool} and is still alive, so the "
                "call may yet take effect. Wait for its result, or stop that process, check for "
                "the effect, and then decide.",
                pid=holder.pid,
                host=holder.host,
                tool=review.tool,
            )
        )
    place: dict[str, Any] = {
        "group": review.reviewers,
        "stands_for": seat.stands_for,
        "escalated": seat.escalated,
    }
    place = {"requester": True} if review.for_requester else place
    decision, before = decision.model_copy(update=place), review.args
    if decision.args is not None:
        _edit(tx, run, step, review, decision.args)
    elif action == "respond":
        _check_answer(tx, review, decision.result)
    add(tx, run, review, decision, before, via=by.via)
    close_or_reroute(tx, run, step, review, decision)
    if decision.args is not None:
        previews.renew(tx, run, review)
    return reviews.view(tx, review)


def check_edit(tx: Tx, id: str, args: Args) -> None:
    """Raise as `decide` would for arguments that do not fit or are denied. It changes nothing."""
    review = find.review(tx, id)
    run, step = find.run(tx, review.run_id, lock=False), find.step(tx, review.run_id, review.step)
    _judge_edit(tx, run, step, review, _completed(tx, review, args))


def assign(tx: Tx, id: str, to: str | None, by: Actor) -> Review:
    """Hand a review to `to`. With None the policy picks someone else, if it assigns at all."""
    values.name(by.name, "The person who assigns (`by`)")
    run, _, review = find.locked_review(tx, id)
    check_open(tx, run, review, values.digest(review.tool, review.args))
    if review.for_requester:
        raise Invalid(eligibility.check(tx, run, review, Actor(by.name)).refusal or "")
    if not by.admin and (refusal := eligibility.check(tx, run, review, by, "reject").refusal):
        raise Forbidden(refusal)
    if to is None:
        to = routing.pick(tx, run, review, besides=review.assignee)
    else:
        to = people.canonical_name(tx, values.name(to, "The assignee"))
        taker = Actor(to, admin=True)
        if refusal := eligibility.check(tx, run, review, taker).refusal:
            raise Invalid(say("This review cannot go to {person}. {why}", person=to, why=refusal))
        if absence := people.away(tx).get(to):
            raise Invalid(
                say(
                    "{person} is away until {until} UTC. Assign this review to {other}.",
                    person=to,
                    until=f"{absence.until:%Y-%m-%d %H:%M}",
                    other=absence.stand_in or say("someone else"),
                )
            )
    if to != review.assignee:
        review.assignee = to
        routing.announce(tx, run, review, "assigned", by=by.name)
        routing.set_due_at(tx, review)
    return reviews.view(tx, review)


def check_open(tx: Tx, run: RunState, review: ReviewRow, seen: str) -> None:
    """Refuse an answer that comes too late, or is to other arguments than the review now has."""
    deadlines.update_review(tx, run, review)
    if review.status != "pending":
        raise closed(review)
    if seen != values.digest(review.tool, review.args):
        raise _stale(review)


def add(
    tx: Tx, run: RunState, review: ReviewRow, decision: Decision, before: Args, **how: Any
) -> None:
    """Add a decision to its review and the audit trail. `before` is the arguments before it."""
    review.decisions = [*review.decisions, decision]
    run.emit(
        "review.decided",
        by=decision.by,
        step=review.step,
        review=review.id,
        action=decision.action,
        tool=review.tool,
        edited=decision.args is not None or None,  # Masked, a changed secret looks unchanged.
        args_before=policies.masked(tx, review.tool_id, before),
        args_after=policies.masked(tx, review.tool_id, review.args),
        result=policies.masked(tx, review.tool_id, decision.result),
        comment=decision.comment,
        digest=decision.digest,
        group=decision.group,
        stands_for=decision.stands_for,
        escalated=decision.escalated or None,
        requester=decision.requester or None,
        **how,
    )


def close_or_reroute(
    tx: Tx, run: RunState, step: StepRow, review: ReviewRow, decision: Decision
) -> None:
    """Close the review if this was the last decision that it needed. Otherwise route it on."""
    staged = reviewing.needs_stages(review.kind, decision.action)
    if staged and routing.reroute(tx, run, review, edited=decision.args is not None):
        use_grant(tx, run, step, review)
        return
    transitions.conclude_review(run, step, review, decision)
    if review.kind == "question" and decision.requester and decision.action == "respond":
        said_since.note(tx, run, step.number)
    if decision.action != "retry" or run.held or step.ended:
        return
    if not transitions.refuse_if_too_late(run, step):
        # If others must agree to the retry too, they hear of it now.
        approvals.check(tx, run, step, cases.of(tx, run, step), step.cautions)


def use_grant(tx: Tx, run: RunState, step: StepRow, review: ReviewRow) -> None:
    """If a grant covers a review's current stage, count it as its maker's approval."""
    if found := waivers.for_stage(tx, run, step, review):
        grant, waived = found
        grants.use(tx, run, step, grant, waived, review.id)
        digest = reviews.view(tx, review).digest
        decide(tx, review.id, "approve", grant.maker, comment=grant.comment, digest=digest)


def _completed(tx: Tx, review: ReviewRow, args: Args) -> Args:
    args = values.plain_args(args, review.tool, tx.limits)
    args = secrets.unmask(args, review.args, policies.secret_names(tx, review.tool_id))
    return schema.with_defaults(args, tx.tools.get(review.tool_id).parameters or {})


def _judge_edit(
    tx: Tx, run: RunState, step: StepRow, review: ReviewRow, args: Args
) -> ReviewRequirements | None:
    """Check new arguments, and return what the policy asks for them."""
    case = cases.of(tx, run, step, args)
    schema.validate_edit(args, step.args, review.tool, case.tool.parameters, case.secrets)
    if review.tool == FINAL_ANSWER:
        final_answers.check_not_empty(args.get("answer"), review.args.get("answer"), "answer")
    if case.tool.key:
        business_keys.key_id(case)
    # The gate's own warnings are as true of the new arguments as of the old.
    cautions = [each for each in review.requirements.findings if each.code in approvals.CAUTIONS]
    judged = verdict.before_call(case, cautions)
    if judged.denials:
        raise approvals.denied_change(review.tool, judged.denials, "review")
    return judged.approval


def _edit(tx: Tx, run: RunState, step: StepRow, review: ReviewRow, args: Args) -> None:
    """Take new arguments, and put the review where the policy says that they belong."""
    asked = _judge_edit(tx, run, step, review, args)
    if review.kind != "verification":
        review.requirements = reviewing.after_edit(
            review.requirements, asked, review.stage, review.kind
        )
    if step.proposed_args is None:
        step.proposed_args = step.args
    if review.proposed_args is None:
        review.proposed_args = review.args
    step.args = review.args = args
    review.preview = None
    review.decisions = [earlier.model_copy(update={"void": True}) for earlier in review.decisions]
    if review.expires_at and review.requirements.timeout:
        review.expires_at = min(review.expires_at, tx.now + review.requirements.timeout)


def _check_answer(tx: Tx, review: ReviewRow, answer: Any) -> None:
    tool = tx.tools.get(review.tool_id)
    if review.tool == FINAL_ANSWER:
        final_answers.check_not_empty(answer, review.args.get("answer", review.result))
    if tool.question:
        what = say("This answer does not fit the question")
        schema.validate_typed(answer, tool.parameters or {}, what)
    elif tool.returns:
        what = say("This answer does not fit what {tool} returns", tool=tool.name)
        hidden = schema.secret_names(tool.returns)
        before = schema.part_described(review.result, tool.returns)
        schema.validate_typed(answer, tool.returns, what, hidden, before)


def repeats(new: Decision, review: ReviewRow, side: reviewing.Side = "staff") -> bool:
    """Whether the same person has already given this very answer."""

    def is_theirs(old: Decision) -> bool:
        if old.requester:
            return side != "staff" and new.by == old.by
        return side != "requester" and folded(new.by) == folded(old.by)

    return any(
        not old.void
        and is_theirs(old)
        and (new.action, new.digest, new.via) == (old.action, old.digest, old.via)
        and values.same(new.result, old.result)
        for old in review.decisions
    )


def closed(review: ReviewRow) -> Conflict:
    state = {
        "approved": say("approved"),
        "rejected": say("rejected"),
        "answered": say("answered"),
        "retried": say("retried"),
        "expired": say("expired"),
        "cancelled": say("cancelled"),
    }[review.status]
    if review.status in reviewing.CLOSES_AS.values():
        state = say("{state} by {person}", state=state, person=review.decisions[-1].by)
    return Conflict(
        say(
            "Review {id} is already {state}, and that is final. See `signoff reviews show {id}`.",
            id=review.id,
            state=state,
        )
    )


def _stale(review: ReviewRow) -> Conflict:
    editor = next((each.by for each in reversed(review.decisions) if each.args is not None), None)
    cause = say("that is not its digest")
    if editor:
        cause = say("{person} has edited its arguments", person=editor)
    return Conflict(
        say(
            "Review {id} is not as you saw it: {cause}. Look at it again, and decide with its "
            "current digest. See `signoff reviews show {id}`.",
            id=review.id,
            cause=cause,
        )
    )
