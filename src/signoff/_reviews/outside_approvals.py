"""What an outside approval system says of a stage that was handed to it.

Only the server's own channels call these, once they have confirmed the news with that system.
"""

from collections.abc import Sequence

from signoff._accounts import people
from signoff._core import reviewing, values
from signoff._core.errors import Conflict, Forbidden, Invalid
from signoff._core.records import Decision, Review
from signoff._core.state import ReviewRow
from signoff._reviews import decisions, eligibility, reviews, routing
from signoff._store import find
from signoff._store.transaction import Tx


def record(
    tx: Tx,
    id: str,
    channel: str,
    *,
    digest: str,
    approved: bool,
    deciders: Sequence[tuple[str, str | None]],
    instance: str,
) -> Review:
    """Record the verdict of `instance`, on the arguments with `digest`. A repeat is harmless.

    `deciders` are the name and comment of each person who approved, or of the one who rejected.
    """
    run, step, review = find.locked_review(tx, id)
    made = [
        Decision(
            by=values.name(name, "The person who decided"),
            action=reviewing.consent_to(review.kind) if approved else "reject",
            comment=values.text(comment, "the comment", tx.limits) or None,
            at=tx.now,
            digest=digest,
            group=review.reviewers,
            via=channel,
        )
        for name, comment in dict(deciders if approved else deciders[:1]).items()
    ]
    if any(decisions.repeats(each, review) for each in made):
        return reviews.view(tx, review)
    decisions.check_open(tx, run, review, digest)
    _check_stage(review, channel)
    if approved:
        earlier, group = eligibility.approvals(review), people.members(tx, review.reviewers)
        spent = eligibility.count_approvals(tx, run, review.requirements, earlier).spent
        made = [each for each in made if each.by not in spent and (each.by in group or not group)]
        if (
            eligibility.count_approvals(
                tx, run, review.requirements, [*earlier, *made]
            ).unmet_stage()
            == review.stage
        ):
            raise Forbidden(
                f"{channel} approved review {id}, but not through enough people who may: the "
                "requester, those counted in an earlier stage and those outside the stage's "
                "group do not count. Check who approves in that system."
            )
    elif not made:
        raise Invalid("A rejection needs the name of whoever made it.")
    for each in made:
        decisions.add(tx, run, review, each, review.args, via=channel, instance=instance)
    decisions.close_or_reroute(tx, run, step, review, made[-1])
    return reviews.view(tx, review)


def fail(tx: Tx, id: str, channel: str, why: str) -> Review:
    """Flag to the admins that the outside system cannot take, or finish, this stage."""
    run, _, review = find.locked_review(tx, id)
    decisions.check_open(tx, run, review, values.digest(review.tool, review.args))
    _check_stage(review, channel)
    why = values.text(values.shorten(why, 1000), "the reason", tx.limits) or ""
    text = f"The approval system behind {channel} cannot complete this review. {why}"
    routing.raise_flag(tx, run, review, "outside", text, channel=channel, why=why)
    return reviews.view(tx, review)


def _check_stage(review: ReviewRow, channel: str) -> None:
    if review.via != channel:
        raise Conflict(
            f"Review {review.id} is not with {channel} now. See `signoff reviews show {review.id}`."
        )
