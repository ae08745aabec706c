"""Who is in a group, and who may decide a review. Every entry point asks here."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Literal

from signoff._model import reviewing
from signoff._model.policy import Absence
from signoff._model.quorum import Count
from signoff._model.records import Action, Decision
from signoff._model.reviewing import Actor, Terms
from signoff._service import policies
from signoff._store.rows import ReviewRow, RunRow

if TYPE_CHECKING:
    from signoff._store.routing import Routes
    from signoff._store.transaction import Tx


@dataclass(frozen=True)
class Seat:
    """By what right a person decides a review. If by none, `obstacle` and `refusal` say why."""

    obstacle: Literal["requester", "outside", "group", "counted"] | None = None
    refusal: str | None = None
    stands_for: str | None = None
    escalated: bool = False


def members(tx: Tx, group: str | None) -> frozenset[str]:
    """Those whom the policy or their account puts in a group, but for auditors and the disabled."""
    if group is None:
        return frozenset()
    known: dict[str, frozenset[str]] = tx.memo.setdefault("members", {})
    if group not in known:
        listed = tx.users.members(group).union(policies.current(tx).groups.get(group, ()))
        known[group] = listed and listed - tx.users.barred()
    return known[group]


def newcomers(tx: Tx, terms: Terms, group: str | None) -> frozenset[str]:
    """Those whom only another process's policy puts in a group. They have no say for this one."""
    own = terms.policy or policies.replaced(tx)
    if own is None or group not in (groups := policies.by_id(tx, own).groups):
        return frozenset()
    added = frozenset(policies.stored(tx).groups.get(group, ())).difference(groups[group])
    return added - tx.users.members(group) if added and not tx.state.is_applied() else frozenset()


def deciders(tx: Tx, terms: Terms, group: str | None) -> frozenset[str]:
    return members(tx, group) - newcomers(tx, terms, group)


def groups_of(tx: Tx, name: str) -> frozenset[str]:
    listed = (group for group, names in policies.current(tx).groups.items() if name in names)
    return frozenset((*listed, *tx.users.groups(name)))


def groups_served(tx: Tx, name: str) -> frozenset[str]:
    """A person's own groups, and those of the people they stand in for."""
    return groups_of(tx, name).union(*(groups_of(tx, each) for each in stood_in_for(tx, name)))


def away(tx: Tx) -> dict[str, Absence]:
    if "away" not in tx.memo:
        tx.memo["away"] = {absence.person: absence for absence in routes(tx).away(tx.now)}
    found: dict[str, Absence] = tx.memo["away"]
    return found


def stood_in_for(tx: Tx, name: str) -> list[str]:
    return [person for person, absence in away(tx).items() if absence.stand_in == name]


def changed(tx: Tx, groups: Collection[str], assignees: Collection[str] = ()) -> None:
    """Have the pending reviews of these groups routed anew, by whoever reads them next."""
    tx.memo.pop("members", None)
    tx.memo.pop("away", None)
    if groups or assignees:
        routes(tx).wake(tx.now, groups, assignees)


def routes(tx: Tx) -> Routes:
    from signoff._store.routing import Routes

    return tx.part(Routes)


def consents(review: ReviewRow) -> list[Decision]:
    return reviewing.standing(review.decisions, reviewing.consent_to(review.kind))


def count(tx: Tx, run: RunRow, terms: Terms, given: Iterable[Decision]) -> Count:
    valid = (e for e in given if (e.stands_for or e.by) not in newcomers(tx, terms, e.group))
    return Count(terms.stages, valid, partial(deciders, tx, terms), run.requested_by)


def seat(
    tx: Tx,
    run: RunRow,
    review: ReviewRow,
    by: Actor,
    action: Action | None = None,
    *,
    edits: bool = False,
) -> Seat:
    """Whether a person may give this answer now. Left out, the answer is their consent."""
    action = action or reviewing.consent_to(review.kind)
    barred = {run.requested_by} if run.requested_by and review.kind != "question" else set()
    if by.name in barred:
        return Seat(
            "requester",
            f"{by.name} requested run {run.id!r}, and so cannot review it. Ask another reviewer.",
        )
    # People here can stop a call that is with an outside system, or change it and so send it
    # there again. Whether a call that was cut off happened is theirs to say, too.
    own_say = action == "reject" or edits or (review.kind, action) == ("outcome", "respond")
    if review.via and not own_say:
        return Seat(
            "outside",
            f"Review {review.id} is with the approval system behind {review.via}. Decide it there.",
        )
    spent = barred
    if reviewing.needs_stages(review.kind, action) and not edits:
        spent = count(tx, run, review.terms, consents(review)).spent
    if by.name in spent:
        return Seat(
            "counted",
            f"Review {review.id} already counts an approval from {by.name}, or from their "
            "stand-in, and one person counts once. Ask another reviewer.",
        )
    own, further = (deciders(tx, review.terms, g) for g in (review.reviewers, review.escalated_to))
    if by.name in own or (not own and by.admin) or not (review.reviewers or review.via):
        return Seat()
    absent = [person for person in stood_in_for(tx, by.name) if person not in spent]
    for person in absent:
        if person in own:
            return Seat(stands_for=person)
    for person in (by.name, *absent):
        if person in further:
            return Seat(stands_for=None if person == by.name else person, escalated=True)
    if review.escalated_to and not further and by.admin:
        return Seat(escalated=True)
    who = ", ".join(sorted((own | further) - spent)) or "an admin"
    waits = f"the group {review.reviewers}" if review.reviewers else review.via
    return Seat(
        "group", f"Review {review.id} waits for {waits}, and {by.name} is not in it. Ask {who}."
    )


def available(tx: Tx, run: RunRow, review: ReviewRow, group: str | None) -> list[str]:
    """Those of a group whose approval is still wanted, with stand-ins in place of the absent."""
    spent = count(tx, run, review.terms, consents(review)).spent
    if review.kind == "question":
        spent = set()
    absences = away(tx)
    able = {
        absences[person].stand_in if person in absences else person
        for person in deciders(tx, review.terms, group) - spent
    }
    out = spent.union(absences, tx.users.barred() if absences else ())
    return sorted(name for name in able if name and name not in out)


def responsible(tx: Tx, run: RunRow, review: ReviewRow) -> list[str]:
    """Who is to be told of a review. None by name: every reviewer or, for a group, the admins."""
    own = [review.assignee] if review.assignee else available(tx, run, review, review.reviewers)
    return list(dict.fromkeys([*own, *available(tx, run, review, review.escalated_to)]))
