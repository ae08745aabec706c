"""Who may decide a review, and whose approvals count. Every entry point asks here."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from typing import Literal

from signoff._accounts import people
from signoff._core import reviewing
from signoff._core.quorum import Count
from signoff._core.records import Action, Decision
from signoff._core.reviewing import Actor, ReviewRequirements
from signoff._core.state import ReviewRow, RunState
from signoff._core.translatable import say
from signoff._store import policies
from signoff._store.transaction import Tx


@dataclass(frozen=True)
class Eligibility:
    """Whether a person may decide a review, and in what capacity."""

    obstacle: Literal["requester", "for_requester", "outside", "group", "counted"] | None = None
    """Why they may not. None if they may."""
    refusal: str | None = None
    """The obstacle as a message for them."""
    stands_for: str | None = None
    """The absent person in whose place they decide."""
    escalated: bool = False
    """True if they may decide only because the review was escalated."""


def approvals(review: ReviewRow) -> list[Decision]:
    """The decisions in favour that no edit has voided."""
    return reviewing.standing(review.decisions, reviewing.consent_to(review.kind))


def count_approvals(
    tx: Tx, run: RunState, requirements: ReviewRequirements, given: Iterable[Decision]
) -> Count:
    """Place each approval in the stage in which it counts."""
    named = (
        each if each.requester else people.with_canonical_names(tx, each, "by", "stands_for")
        for each in given
    )
    valid = (
        each
        for each in named
        if each.requester
        or (each.stands_for or each.by) not in _added_by_others(tx, requirements, each.group)
    )
    requester = run.requested_by and people.canonical_name(tx, run.requested_by)
    return Count(requirements.stages, valid, partial(_deciders, tx, requirements), requester)


def is_requester(run: RunState, by: Actor) -> bool:
    """The names must be exactly the same, since an application's ids may differ only in case."""
    return by.side != "staff" and by.name == run.requested_by


def check(
    tx: Tx,
    run: RunState,
    review: ReviewRow,
    by: Actor,
    action: Action | None = None,
    *,
    edits: bool = False,
) -> Eligibility:
    """Whether a person may take this action now. By default the action is to approve."""
    action = action or reviewing.consent_to(review.kind)
    if review.for_requester:
        return _check_requester(run, review, by, action)
    if by.side == "requester":
        refusal = f"Review {review.id} waits for staff. Its requester can only withdraw the call."
        return Eligibility("requester", refusal)
    name, excluded = people.canonical_name(tx, by.name), set()
    if run.requested_by and review.kind != "question":
        excluded = {people.canonical_name(tx, run.requested_by)}
    if name in excluded:
        refusal = say(
            "{name} requested run {run!r}, and so cannot review it. Ask another reviewer.",
            name=name,
            run=run.id,
        )
        return Eligibility("requester", refusal)
    # While an outside system has the review, people here can still reject the call, edit it (which
    # sends it there again), or say whether an interrupted call took effect.
    decided_here = action == "reject" or edits or (review.kind, action) == ("outcome", "respond")
    if review.via and not decided_here:
        refusal = say(
            "Review {id} is with the approval system behind {channel}. Decide it there.",
            id=review.id,
            channel=review.via,
        )
        return Eligibility("outside", refusal)
    if reviewing.needs_stages(review.kind, action) and not edits:
        excluded = count_approvals(tx, run, review.requirements, approvals(review)).spent
    if name in excluded:
        refusal = say(
            "Review {id} already counts an approval from {name}, or from their stand-in, and one "
            "person counts once. Ask another reviewer.",
            id=review.id,
            name=name,
        )
        return Eligibility("counted", refusal)
    if name in people.barred(tx):
        return Eligibility("group", people.barred_message(name))
    return _check_group(tx, review, name, by.admin, excluded)


def still_needed(tx: Tx, run: RunState, review: ReviewRow, group: str | None) -> frozenset[str]:
    """The members of a group whose answer would still count, whether or not they are away."""
    return _deciders(tx, review.requirements, group) - _cannot_count(tx, run, review)


def available(tx: Tx, run: RunState, review: ReviewRow, group: str | None) -> list[str]:
    """The members of a group who are still needed, with stand-ins in place of the absent."""
    if not (names := still_needed(tx, run, review, group)):
        return []
    absent = people.away(tx)
    able = {absent[name].stand_in if name in absent else name for name in names}
    unable = _cannot_count(tx, run, review).union(absent, people.barred(tx)) if absent else set()
    return sorted(name for name in able if name and name not in unable)


def responsible(tx: Tx, run: RunState, review: ReviewRow) -> list[str]:
    """The people to notify of a review.

    The list is empty if the review is open to every reviewer, if its group has nobody available,
    or if it waits for the requester.
    """
    if review.for_requester:
        return []
    own = [review.assignee] if review.assignee else available(tx, run, review, review.reviewers)
    return list(dict.fromkeys([*own, *available(tx, run, review, review.escalated_to)]))


def _check_requester(run: RunState, review: ReviewRow, by: Actor, action: Action) -> Eligibility:
    """Accounts, groups and absences are the staff's, so none of them counts here."""
    if not is_requester(run, by):
        refusal = say(
            "Review {id} waits for the person who requested its run. Only they can answer it, "
            "through the application.",
            id=review.id,
        )
        return Eligibility("for_requester", refusal)
    if action == "respond" and review.kind != "question":
        # The model, and later rules, would take their words for the tool's own result.
        why = f"The requester cannot give the result of {review.tool}. Use approve or reject."
        return Eligibility("requester", why)
    return Eligibility()


def _check_group(
    tx: Tx, review: ReviewRow, name: str, is_admin: bool, excluded: set[str]
) -> Eligibility:
    """A member or their stand-in may decide. An admin may decide for a group with no members."""
    asked = _deciders(tx, review.requirements, review.reviewers)
    escalated_to = _deciders(tx, review.requirements, review.escalated_to)
    if name in asked or (not asked and is_admin) or not (review.reviewers or review.via):
        return Eligibility()
    absent = [person for person in people.stood_in_for(tx, name) if person not in excluded]
    for person in absent:
        if person in asked:
            return Eligibility(stands_for=person)
    for person in (name, *absent):
        if person in escalated_to:
            return Eligibility(stands_for=None if person == name else person, escalated=True)
    if review.escalated_to and not escalated_to and is_admin:
        return Eligibility(escalated=True)
    refusal = say(
        "Review {id} waits for {group}, and {name} is not in it. Ask {who}.",
        id=review.id,
        group=say("the group {group}", group=review.reviewers) if review.reviewers else review.via,
        name=name,
        who=", ".join(sorted((asked | escalated_to) - excluded)) or say("an admin"),
    )
    return Eligibility("group", refusal)


def _deciders(tx: Tx, requirements: ReviewRequirements, group: str | None) -> frozenset[str]:
    return people.members(tx, group) - _added_by_others(tx, requirements, group)


def _added_by_others(tx: Tx, requirements: ReviewRequirements, group: str | None) -> frozenset[str]:
    """Those who are in a group only because another program's policy file lists them.

    They cannot decide this program's reviews, or that file could loosen this program's rules.
    """
    own = requirements.policy or policies.replaced(tx)
    if own is None or group not in (groups := policies.by_id(tx, own).groups):
        return frozenset()
    stored = people.canonical_names(tx, policies.stored(tx).groups.get(group, ()))
    added = stored - people.canonical_names(tx, groups[group])
    if not added or tx.state.is_applied():
        return frozenset()
    return added - people.members_by_account(tx, group)


def _cannot_count(tx: Tx, run: RunState, review: ReviewRow) -> set[str]:
    """The requester, and those whose approval has been counted. Anyone may answer a question."""
    if review.kind == "question":
        return set()
    return count_approvals(tx, run, review.requirements, approvals(review)).spent
