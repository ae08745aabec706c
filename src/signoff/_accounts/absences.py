"""People who are away, and their stand-ins."""

from __future__ import annotations

from datetime import UTC, datetime
from typing import TYPE_CHECKING

from signoff._accounts import people
from signoff._core import values
from signoff._core.errors import Conflict, Forbidden, Invalid, NotFound
from signoff._core.policy import Absence
from signoff._core.reviewing import Actor
from signoff._core.translatable import say

if TYPE_CHECKING:
    from signoff._store.transaction import Tx


def current(tx: Tx) -> list[Absence]:
    """Those that are under way, and those that are planned."""
    return list(people.absences(tx).values())


def begin(
    tx: Tx,
    person: str,
    until: datetime,
    stand_in: str | None,
    by: Actor,
    since: datetime | None = None,
) -> Absence:
    """Set a person's one absence, from `since` or from now. A time with no zone is local time."""
    state = tx.state.lock()
    person = _checked(tx, person, by)
    if stand_in is not None:
        stand_in = people.spelling(tx, values.name(stand_in, say("The stand-in")))
    if stand_in == person:
        raise Invalid(
            say(
                "{name} cannot be their own stand-in. Name someone else, or leave the stand-in "
                "out.",
                name=person,
            )
        )
    for name in people.barred(tx) & {person, stand_in}:
        raise Invalid(people.cannot_decide(name))
    since, until = _span(tx, since, until)
    if since and person in people.away(tx):
        raise Conflict(
            say("{name} is away now. End that absence before you plan the next.", name=person)
        )
    absence = Absence(person=person, since=since, until=until, stand_in=stand_in, by=by.name)
    _set(tx, person, absence)
    tx.emit(state, "person.away", by=by.name, **absence.model_dump(exclude={"by"}))
    return absence


def end(tx: Tx, person: str, by: Actor) -> None:
    """End an absence early, or call off one that is planned."""
    state = tx.state.lock()
    person = _checked(tx, person, by)
    if person not in people.absences(tx):
        raise NotFound(say("{name} is not away. See `signoff away list`.", name=person))
    _set(tx, person, None)
    tx.emit(state, "person.back", by=by.name, person=person)


def rename(tx: Tx, old: str, new: str) -> None:
    for absence in current(tx):
        if names := {field: new for field in ("person", "stand_in") if dict(absence)[field] == old}:
            renamed = absence.model_copy(update=names)
            people.routes(tx).set_absence(absence.person, None)
            people.routes(tx).set_absence(renamed.person, renamed)


def _checked(tx: Tx, person: str, by: Actor) -> str:
    person = people.spelling(tx, values.name(person, "The person who is away"))
    actor = people.spelling(tx, values.name(by.name, "The person who acts (`by`)"))
    if actor != person and not by.admin:
        raise Forbidden(say("Only {name} or an admin can say whether {name} is away.", name=person))
    return person


def _span(tx: Tx, since: datetime | None, until: datetime) -> tuple[datetime | None, datetime]:
    """Both in UTC. A start that has passed is none."""
    if not (1970 < until.year < 9999 and until.astimezone(UTC) > tx.now):
        day = f"{until:%Y-%m-%d %H:%M}"
        raise Invalid(say("The absence would end on {day}. Give a time to come.", day=day))
    until = until.astimezone(UTC)
    if since is None or since.year <= 1970:
        return None, until
    if since.year >= 9999 or (since := since.astimezone(UTC)) >= until:
        raise Invalid(say("An absence must begin before it ends. Check the two dates."))
    return since if since > tx.now else None, until


def _set(tx: Tx, person: str, absence: Absence | None) -> None:
    before = people.absences(tx).get(person)
    groups = people.groups_concerned(tx, person)
    people.routes(tx).set_absence(person, absence)
    stand_in = [before.stand_in] if before and before.stand_in else []
    people.changed(tx, groups, [person, *stand_in])
