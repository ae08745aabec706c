"""How long reviews waited, and how much of that time was each reviewer's."""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta

from signoff._core.records import Decision
from signoff._core.reviewing import ReviewRequirements, timed_from


def median(ordered: Sequence[float]) -> float:
    """`statistics.median`, without sorting again."""
    return (ordered[len(ordered) // 2] + ordered[(len(ordered) - 1) // 2]) / 2


def within(ordered: Sequence[float], percent: int) -> float:
    """The shortest wait that `percent` of the waits did not exceed.

    An interpolated percentile may be lower, and "95% within" would then be untrue.
    """
    return ordered[-(-percent * len(ordered) // 100) - 1]


def of_each_person(
    opened: datetime, decisions: Sequence[Decision], requirements: ReviewRequirements | None
) -> Iterator[tuple[Decision, timedelta]]:
    """Each reviewer's last decision on a review, and how long they had been able to make it.

    Their time starts when the review opens, reaches their stage, is edited, or is escalated to
    them. `requirements` are needed only to find the time of an escalation.
    """
    own: dict[str, tuple[Decision, timedelta]] = {}
    start, last, reached = opened, None, timed_from(opened, decisions)
    for each in decisions:
        if each.at < opened:  # It was copied from an earlier review, and is counted there.
            continue
        if last and (last.args is not None or (last.group, last.via) != (each.group, each.via)):
            start = last.at
        if each.requester:
            start, last = each.at, None
            continue
        since = start
        if each.escalated and requirements:
            delays = (
                it.after
                for it in requirements.escalations
                if it.groups is None or each.group in it.groups
            )
            since = min(max(start, reached + min(delays, default=timedelta())), each.at)
        own[each.by], last = (each, each.at - since), each
    return iter(own.values())
