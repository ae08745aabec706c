"""Who a pending review is with: its stage, its assignee, its reminders and its escalation."""

from datetime import datetime
from typing import Any

from signoff._accounts import pending_reviews, people
from signoff._core import digests, reviewing, values
from signoff._core.records import Finding
from signoff._core.reviewing import Actor
from signoff._core.state import ReviewRow, RunState
from signoff._reviews import eligibility
from signoff._store import policies
from signoff._store.marks import Marks
from signoff._store.transaction import Tx


def route(tx: Tx, run: RunState, review: ReviewRow) -> bool:
    """Put a review at its first stage that lacks a quorum. False if none does."""
    stages = policies.current(tx).stages_for(review.requirements.stages, run.context)
    if stages != review.requirements.stages:
        review.requirements = review.requirements.model_copy(update={"stages": stages})
    count = eligibility.count_approvals(tx, run, review.requirements, eligibility.approvals(review))
    unmet = count.unmet_stage()
    review.progress = count.progress()
    review.stage = unmet or min(review.stage, len(review.requirements.stages))
    stage = review.requirements.stages[review.stage - 1]
    if (turn := (stage.reviewers, stage.via, stage.requester)) != _turn(review):
        review.reviewers, review.via, review.for_requester = turn
        review.assignee = review.escalated_to = None
    # Staff do not see a review until the requester has passed it on to them.
    shown = [] if stage.requester else reviewing.of_staff(review.requirements.stages)
    asked = [each.reviewers for each in shown if each.reviewers or not each.via]
    if (audience := reviewing.widen_audience(review.audience, asked)) != review.audience:
        review.audience = audience
        people.note_groups(tx, asked)
    if unmet:
        if not _keeps_assignee(tx, run, review):
            review.assignee = _successor(tx, run, review) or pick(tx, run, review)
        if review.asked is None:
            review.asked = _asked(tx, run, review)
        set_due_at(tx, review)
    return unmet is not None


def reroute(tx: Tx, run: RunState, review: ReviewRow, *, edited: bool = False) -> bool:
    """Route a review again, and announce what changed. False if it has every approval."""
    review.assignee = review.assignee and people.canonical_name(tx, review.assignee)
    turn, assignee, was_theirs = _turn(review), review.assignee, review.for_requester
    if not route(tx, run, review):
        return False
    if edited or turn != _turn(review):
        if review.flag and review.flag.code == "outside":
            review.flag = None
        confirmed = was_theirs and not review.for_requester
        announce(tx, run, review, "advanced", stage=review.stage, confirmed=confirmed or None)
    elif review.assignee != assignee:
        announce(tx, run, review, "assigned")
    take_timed_steps(tx, run, review)
    _tell_newcomers(tx, run, review)
    check_completable(tx, run, review)
    return True


def take_timed_steps(tx: Tx, run: RunState, review: ReviewRow) -> None:
    """Remind and escalate, where the time for that has come."""
    review.escalated_to = None
    for at, group in _timed_steps(review):
        if at <= tx.now:
            if group:
                review.escalated_to = group
                review.audience = reviewing.widen_audience(review.audience, [group])
            if group not in review.announced:
                review.announced = [*review.announced, group]
                announce(tx, run, review, "escalated" if group else "reminded", to=group or None)
    set_due_at(tx, review)


def set_due_at(tx: Tx, review: ReviewRow) -> None:
    """Set `due_at` to the next reminder, escalation, expiry or change of an absence."""
    times = [at for at, _ in _timed_steps(review) if at > tx.now]
    if absences := people.absences(tx).values():
        groups = review.reviewers, review.escalated_to
        concerned = {review.assignee or ""}.union(*(people.members(tx, each) for each in groups))
        if any(group and not people.members(tx, group) for group in groups):
            concerned.update(people.admins(tx))
        concerned |= {each.stand_in or "" for each in absences if each.person in concerned}
        for each in absences:
            if each.person in concerned or (each.stand_in and each.stand_in == review.assignee):
                times += [at for at in (each.since, each.until) if at and at > tx.now]
    review.due_at = min(filter(None, [*times, review.expires_at]), default=None)


def check_completable(tx: Tx, run: RunState, review: ReviewRow) -> None:
    """Flag a review with too few people left, or none present. Clear the flag once there are."""
    if review.for_requester:  # A later stage's trouble is flagged when that stage comes.
        review.flag = None
        return
    if review.flag and review.flag.code == "outside":
        return

    def further(place: int) -> frozenset[str]:
        escalation = review.requirements.escalation(place)
        return people.members(tx, escalation.to) if escalation else frozenset()

    count = eligibility.count_approvals(tx, run, review.requirements, eligibility.approvals(review))
    place = None if review.kind == "question" else count.short_stage(further)
    group = review.reviewers
    if place is None and group and not review.via and not _asked(tx, run, review):
        if eligibility.still_needed(tx, run, review, group) or _falls_to_absent_admins(tx, group):
            text = (
                f"Everyone in {group} who could decide this review is away, with no stand-in who "
                "can. Name a stand-in, or add someone to that group."
            )
            raise_flag(tx, run, review, "away", text, group=group)
            return
        if people.all_members(tx, group):  # All are barred, and no admin can take their place.
            place = review.stage
    if place is None:
        review.flag = None
        return
    group = review.requirements.stages[place - 1].reviewers
    text = (
        f"Nobody could complete this review: too few people in {group} are left for stage {place}, "
        "as the requester cannot approve and one person counts once. Add members to that group, "
        "or cancel the run."
    )
    raise_flag(tx, run, review, "short", text, stage=place, group=group)


def _falls_to_absent_admins(tx: Tx, group: str) -> bool:
    if people.members(tx, group) or not people.all_members(tx, group):
        return False
    return any(name in people.away(tx) for name in people.admins(tx))


def raise_flag(tx: Tx, run: RunState, review: ReviewRow, code: str, text: str, **seen: Any) -> None:
    flag = Finding(rule="flag", code=code, text=text, values=seen)
    if flag != review.flag:
        review.flag = flag
        announce(tx, run, review, "flagged", why=text)


def pick(tx: Tx, run: RunState, review: ReviewRow, besides: str | None = None) -> str | None:
    """The next assignee, if the policy assigns the reviews of this group."""
    way = policies.current(tx).assignment(review.reviewers)
    if way is None or review.via or review.for_requester:
        return None
    able = [
        name for name in eligibility.available(tx, run, review, review.reviewers) if name != besides
    ]
    if not able:
        return None
    # The lock also keeps two new reviews from both finding the same person the least loaded.
    marks, turn = Marks(tx.connection), f"turn:{review.reviewers}"
    last = marks.lock(turn)
    tx.flush()
    loads = pending_reviews.count_by_assignee(tx, able) if way == "least_loaded" else {}
    chosen = min(able, key=lambda name: (loads.get(name, 0), name <= last))
    marks.write(turn, chosen)
    return chosen


def assignment(tx: Tx, run: RunState, review: ReviewRow) -> dict[str, Any]:
    """Who has a review, for its events."""
    who = {"reviewers": review.reviewers, "assignee": review.assignee, "via": review.via}
    if not review.for_requester:
        return who
    # An application's token reads nothing, so its webhook gets all that it needs to ask and answer.
    return who | {
        "for_requester": True,
        "requested_by": run.requested_by,
        "args": policies.masked(tx, review.tool_id, review.args),
        "digest": digests.join(values.digest(review.tool, review.args), review.stage),
    }


def announce(tx: Tx, run: RunState, review: ReviewRow, what: str, **data: Any) -> None:
    """Add a `review.…` event that says who has the review now."""
    if what != "flagged":  # Every other event is sent to all who are responsible now.
        review.asked = _asked(tx, run, review)
    data |= assignment(tx, run, review)
    run.emit(f"review.{what}", step=review.step, review=review.id, **data)


def _turn(review: ReviewRow) -> tuple[str | None, str | None, bool]:
    return review.reviewers, review.via, review.for_requester


def _asked(tx: Tx, run: RunState, review: ReviewRow) -> list[str]:
    """Those responsible, and the admins for a group that has no members."""
    if review.via or review.for_requester:
        return []
    names = eligibility.responsible(tx, run, review)
    groups = filter(None, [None if review.assignee else review.reviewers, review.escalated_to])
    if not all(people.members(tx, group) for group in groups):
        admins = (name for name in people.admins(tx) if name not in (*names, *people.away(tx)))
        names += [
            name for name in admins if not eligibility.check(tx, run, review, Actor(name)).obstacle
        ]
    return names


def _tell_newcomers(tx: Tx, run: RunState, review: ReviewRow) -> None:
    """Announce who has come to be responsible through an absence, or a change of people."""
    before, now = review.asked or [], _asked(tx, run, review)
    known = people.canonical_names(tx, before)
    if added := [name for name in now if name not in known]:
        takes_over = not before or any(name and name not in now for name in known)
        announce(tx, run, review, "rerouted", to=added, takes_over=takes_over or None)
    elif now != before:
        review.asked = now


def _timed_steps(review: ReviewRow) -> list[tuple[datetime, str]]:
    """The times of the escalation, with its group, and of the reminder, with "". In order."""
    if review.for_requester:
        return []
    requirements = review.requirements
    since = reviewing.timed_from(review.created_at, review.decisions)
    steps = [(since + requirements.remind_after, "")] if requirements.remind_after else []
    if escalation := requirements.escalation(review.stage):
        steps.append((since + escalation.after, escalation.to))
    return sorted(step for step in steps if not review.expires_at or step[0] < review.expires_at)


def _keeps_assignee(tx: Tx, run: RunState, review: ReviewRow) -> bool:
    if review.assignee is None or review.assignee in people.away(tx):
        return False
    account = people.account(tx, review.assignee)
    assignee = Actor(review.assignee, admin=account is None or account.role == "admin")
    return not eligibility.check(tx, run, review, assignee).obstacle


def _successor(tx: Tx, run: RunState, review: ReviewRow) -> str | None:
    """The stand-in of an assignee who has gone away."""
    absence = people.away(tx).get(review.assignee) if review.assignee else None
    if absence is None or absence.stand_in is None or absence.stand_in in people.away(tx):
        return None
    return (
        None
        if eligibility.check(tx, run, review, Actor(absence.stand_in)).obstacle
        else absence.stand_in
    )
