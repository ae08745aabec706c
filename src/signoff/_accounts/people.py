"""Who is in a group, and who may decide a review. Every entry point asks here."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Literal, TypeVar

from signoff._core import reviewing
from signoff._core.people import folded
from signoff._core.policy import Absence
from signoff._core.quorum import Count
from signoff._core.records import Action, Decision
from signoff._core.reviewing import Actor, ReviewRequirements
from signoff._core.state import ReviewRow, RunRow
from signoff._core.translatable import say
from signoff._store import policies

if TYPE_CHECKING:
    from signoff._accounts.routing_queries import Marks, Routes
    from signoff._store.transaction import Tx

Named = TypeVar("Named", Absence, Decision)

_ASKED_GROUP = "group:"


@dataclass(frozen=True)
class Seat:
    """By what right a person decides a review. If by none, `obstacle` and `refusal` say why."""

    obstacle: Literal["requester", "outside", "group", "counted"] | None = None
    refusal: str | None = None
    stands_for: str | None = None
    escalated: bool = False


def spelling(tx: Tx, name: str) -> str:
    """A name in any letter case is one person. This is how their account spells it, if any does."""
    if "spellings" not in tx.memo:
        named = (each for names in policies.current(tx).groups.values() for each in names)
        tx.memo["spellings"] = {folded(each): each for each in (*named, *tx.users.names())}
    known: dict[str, str] = tx.memo["spellings"]
    return known.setdefault(folded(name), name)


def spelt(tx: Tx, names: Iterable[str]) -> frozenset[str]:
    return frozenset(spelling(tx, name) for name in names)


def barred(tx: Tx) -> frozenset[str]:
    """Auditors and the disabled, who decide nothing and have nothing to hand to a stand-in."""
    if "barred" not in tx.memo:
        tx.memo["barred"] = tx.users.barred()
    found: frozenset[str] = tx.memo["barred"]
    return found


def named_in(tx: Tx, group: str) -> frozenset[str]:
    return _enrolled(tx, group) | spelt(tx, policies.current(tx).groups.get(group, ()))


def members(tx: Tx, group: str | None) -> frozenset[str]:
    """Those whom the policy or their account puts in a group, but for auditors and the disabled."""
    if group is None:
        return frozenset()
    known: dict[str, frozenset[str]] = tx.memo.setdefault("members", {})
    if group not in known:
        named = named_in(tx, group)
        known[group] = named and named - barred(tx)
    return known[group]


def newcomers(tx: Tx, requirements: ReviewRequirements, group: str | None) -> frozenset[str]:
    """Those whom only another process's policy puts in a group. They have no say for this one."""
    own = requirements.policy or policies.replaced(tx)
    if own is None or group not in (groups := policies.by_id(tx, own).groups):
        return frozenset()
    added = spelt(tx, policies.stored(tx).groups.get(group, ())) - spelt(tx, groups[group])
    return added - _enrolled(tx, group) if added and not tx.state.is_applied() else frozenset()


def deciders(tx: Tx, requirements: ReviewRequirements, group: str | None) -> frozenset[str]:
    return members(tx, group) - newcomers(tx, requirements, group)


def groups_of(tx: Tx, name: str) -> frozenset[str]:
    """As the policy and the tools spell them."""
    declared, own = policies.current(tx).groups, tx.users.groups(name)
    found = {group for group, names in declared.items() if folded(name) in map(folded, names)}
    loose = [group for group in own if group not in declared]
    known = _asked_groups(tx) if loose else set()
    for group in own:
        alike = [each for each in known if group in loose and folded(each) == folded(group)]
        found.update(alike or [group])
    return frozenset(found)


def listed(tx: Tx) -> dict[str, list[str]]:
    """The groups in which the policy lists each person."""
    found: dict[str, list[str]] = {}
    for group, names in policies.current(tx).groups.items():
        for name in spelt(tx, names):
            found.setdefault(name, []).append(group)
    return found


def known_groups(tx: Tx) -> set[str]:
    """Every group of the policy, the tools and the accounts, in each spelling."""
    return _asked_groups(tx).union(*tx.users.groups_of_all().values())


def note_groups(tx: Tx, groups: Iterable[str | None]) -> None:
    """Keep the spelling of groups that a review asks and the policy does not declare."""
    for group in sorted(set(filter(None, groups)) - policies.stored(tx).groups.keys()):
        marks(tx).note(_ASKED_GROUP + group)


def groups_served(tx: Tx, name: str) -> frozenset[str]:
    """A person's own groups, and those of the people they stand in for."""
    return groups_of(tx, name).union(*(groups_of(tx, each) for each in stood_in_for(tx, name)))


def groups_concerned(tx: Tx, name: str) -> frozenset[str]:
    """The groups that a change to a person bears on, now or during an absence to come."""
    covered = (each.person for each in absences(tx).values() if each.stand_in == name)
    found = groups_of(tx, name).union(*(groups_of(tx, each) for each in covered))
    if name not in tx.users.admins():
        return found
    return found.union(group for group in _asked_groups(tx) if not members(tx, group))


def absences(tx: Tx) -> dict[str, Absence]:
    """Each person's absence, whether it is under way or still to come."""
    if "absences" not in tx.memo:
        stored = (_respelt(tx, each, "person", "stand_in") for each in routes(tx).absences(tx.now))
        tx.memo["absences"] = {absence.person: absence for absence in stored}
    found: dict[str, Absence] = tx.memo["absences"]
    return found


def away(tx: Tx) -> dict[str, Absence]:
    return {
        person: absence
        for person, absence in absences(tx).items()
        if (absence.since or tx.now) <= tx.now < absence.until
    }


def stood_in_for(tx: Tx, name: str) -> list[str]:
    absent = (person for person, absence in away(tx).items() if absence.stand_in == name)
    return [person for person in absent if person not in barred(tx)]


def forget(tx: Tx) -> None:
    """Drop what this transaction has read of people, since it has changed them."""
    for answer in ("spellings", "barred", "members", "absences"):
        tx.memo.pop(answer, None)


def changed(tx: Tx, groups: Collection[str], assignees: Collection[str] = ()) -> None:
    """Have the pending reviews of these groups routed anew, by whoever reads them next."""
    forget(tx)
    if groups or assignees:
        routes(tx).wake(tx.now, groups, assignees)


def end_links(tx: Tx, name: str, *, resend: bool = False) -> None:
    """End the links mailed to a person. With `resend` they are told anew of what waits for them."""
    from signoff._channels.delivery.card_queries import Links

    tx.part(Links).end(name, tx.now)
    if resend:
        routes(tx).ask_again(tx.now, name)


def marks(tx: Tx) -> Marks:
    from signoff._accounts.routing_queries import Marks

    return tx.part(Marks)


def routes(tx: Tx) -> Routes:
    from signoff._accounts.routing_queries import Routes

    return tx.part(Routes)


def consents(review: ReviewRow) -> list[Decision]:
    return reviewing.standing(review.decisions, reviewing.consent_to(review.kind))


def count(
    tx: Tx, run: RunRow, requirements: ReviewRequirements, given: Iterable[Decision]
) -> Count:
    given = (_respelt(tx, each, "by", "stands_for") for each in given)
    valid = (e for e in given if (e.stands_for or e.by) not in newcomers(tx, requirements, e.group))
    requester = run.requested_by and spelling(tx, run.requested_by)
    return Count(requirements.stages, valid, partial(deciders, tx, requirements), requester)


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
    name, spent = spelling(tx, by.name), set()
    if run.requested_by and review.kind != "question":
        spent = {spelling(tx, run.requested_by)}
    if name in spent:
        refusal = say(
            "{name} requested run {run!r}, and so cannot review it. Ask another reviewer.",
            name=name,
            run=run.id,
        )
        return Seat("requester", refusal)
    # People here can stop a call that is with an outside system, or change it and so send it
    # there again. Whether a call that was cut off happened is theirs to say, too.
    own_say = action == "reject" or edits or (review.kind, action) == ("outcome", "respond")
    if review.via and not own_say:
        refusal = say(
            "Review {id} is with the approval system behind {channel}. Decide it there.",
            id=review.id,
            channel=review.via,
        )
        return Seat("outside", refusal)
    if reviewing.needs_stages(review.kind, action) and not edits:
        spent = count(tx, run, review.requirements, consents(review)).spent
    if name in spent:
        refusal = say(
            "Review {id} already counts an approval from {name}, or from their stand-in, and one "
            "person counts once. Ask another reviewer.",
            id=review.id,
            name=name,
        )
        return Seat("counted", refusal)
    if name in barred(tx):
        return Seat("group", cannot_decide(name))
    own, further = (
        deciders(tx, review.requirements, g) for g in (review.reviewers, review.escalated_to)
    )
    if name in own or (not own and by.admin) or not (review.reviewers or review.via):
        return Seat()
    absent = [person for person in stood_in_for(tx, name) if person not in spent]
    for person in absent:
        if person in own:
            return Seat(stands_for=person)
    for person in (name, *absent):
        if person in further:
            return Seat(stands_for=None if person == name else person, escalated=True)
    if review.escalated_to and not further and by.admin:
        return Seat(escalated=True)
    refusal = say(
        "Review {id} waits for {group}, and {name} is not in it. Ask {who}.",
        id=review.id,
        group=say("the group {group}", group=review.reviewers) if review.reviewers else review.via,
        name=name,
        who=", ".join(sorted((own | further) - spent)) or say("an admin"),
    )
    return Seat("group", refusal)


def cannot_decide(name: str) -> str:
    return say("{name} is disabled or an auditor, and so cannot decide reviews.", name=name)


def wanted(tx: Tx, run: RunRow, review: ReviewRow, group: str | None) -> frozenset[str]:
    """Those of a group whose answer would still count, whether or not they are away."""
    return deciders(tx, review.requirements, group) - _spent(tx, run, review)


def available(tx: Tx, run: RunRow, review: ReviewRow, group: str | None) -> list[str]:
    """Those of a group whose approval is still wanted, with stand-ins in place of the absent."""
    if not (names := wanted(tx, run, review, group)):
        return []
    absent = away(tx)
    able = {absent[name].stand_in if name in absent else name for name in names}
    out = _spent(tx, run, review).union(absent, barred(tx)) if absent else set()
    return sorted(name for name in able if name and name not in out)


def responsible(tx: Tx, run: RunRow, review: ReviewRow) -> list[str]:
    """Who is to be told of a review. None by name: every reviewer or, for a group, the admins."""
    own = [review.assignee] if review.assignee else available(tx, run, review, review.reviewers)
    return list(dict.fromkeys([*own, *available(tx, run, review, review.escalated_to)]))


def _asked_groups(tx: Tx) -> set[str]:
    return {*policies.current(tx).groups, *marks(tx).noted(_ASKED_GROUP)}


def _spent(tx: Tx, run: RunRow, review: ReviewRow) -> set[str]:
    if review.kind == "question":
        return set()
    return count(tx, run, review.requirements, consents(review)).spent


def _enrolled(tx: Tx, group: str) -> frozenset[str]:
    """By their accounts, in any spelling that the policy does not have as another group."""
    declared = policies.current(tx).groups
    found = tx.users.members(group)
    return frozenset(name for name, written in found if written == group or written not in declared)


def _respelt(tx: Tx, record: Named, *fields: str) -> Named:
    names = {field: spelling(tx, name) for field in fields if (name := getattr(record, field))}
    return record.model_copy(update=names)
