"""An answer that was meant for one stage of a review never counts for another."""

from collections.abc import Sequence

from signoff._accounts import people
from signoff._core.errors import Conflict
from signoff._core.records import Progress
from signoff._core.state import ReviewRow
from signoff._core.translatable import say
from signoff._store.transaction import Tx


def has_moved(tx: Tx, review: ReviewRow, person: str, seen: int) -> bool:
    """Whether a person who saw stage `seen` may have meant to answer that stage, not this one.

    Someone with no say in the earlier stage can only have meant their own, which came after it.
    """
    if seen >= review.stage or review.for_requester:
        return seen > review.stage
    if review.requirements.stages[seen - 1].requester:
        return True  # What was meant as a confirmation must not pass for the staff's approval.
    group, escalation = (
        review.requirements.stages[seen - 1].reviewers,
        review.requirements.escalation(seen),
    )
    groups = [group, escalation.to] if escalation else [group]
    served = people.groups_served(tx, person)
    return any(each in served or not people.members(tx, each) for each in groups)


def check(tx: Tx, review: ReviewRow, person: str, seen: int) -> None:
    if has_moved(tx, review, person, seen):
        raise Conflict(
            f"Review {review.id} is not as you saw it. "
            f"{what_passed(review.progress, seen, review.stage)} Look at it again "
            f"(`signoff reviews show {review.id}`), and decide with its current digest."
        )


def what_passed(progress: Sequence[Progress], seen: int, now: int) -> str:
    passed = progress[seen - 1 : now - 1]
    if names := ", ".join(name for stage in passed for name in stage.approved_by):
        return say("{people} approved, and it is now at stage {stage}.", people=names, stage=now)
    return say("It is now at stage {stage}.", stage=now)
