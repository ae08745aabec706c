"""Beginning and ending absences, during which a stand-in decides in a person's place."""

from datetime import UTC, datetime

from sqlalchemy import select

from signoff._accounts import pending_reviews, people
from signoff._core import values
from signoff._core.errors import Conflict, Forbidden, Invalid, NotFound
from signoff._core.people import folded
from signoff._core.policy import Absence
from signoff._core.reviewing import Actor
from signoff._core.translatable import say
from signoff._store.schema.policy import absences
from signoff._store.transaction import Tx


def current(tx: Tx) -> list[Absence]:
    """The absences that have begun or are planned."""
    return list(people.absences(tx).values())


def begin(
    tx: Tx,
    person: str,
    until: datetime,
    stand_in: str | None,
    by: Actor,
    since: datetime | None = None,
) -> Absence:
    """Set a person's absence, from `since` or from now. It replaces any that they had.

    A time with no zone is local time.
    """
    state = tx.state.lock()
    person = _authorize(tx, person, by)
    if stand_in is not None:
        stand_in = people.canonical_name(tx, values.name(stand_in, say("The stand-in")))
    if stand_in == person:
        raise Invalid(
            say(
                "{name} cannot be their own stand-in. Name someone else, or leave the stand-in "
                "out.",
                name=person,
            )
        )
    for name in people.barred(tx) & {person, stand_in}:
        raise Invalid(people.barred_message(name))
    since, until = _checked_dates(tx, since, until)
    if since and person in people.away(tx):
        raise Conflict(
            say("{name} is away now. End that absence before you plan the next.", name=person)
        )
    absence = Absence(person=person, since=since, until=until, stand_in=stand_in, by=by.name)
    _replace(tx, person, absence)
    state.emit("person.away", by=by.name, **absence.model_dump(exclude={"by"}))
    return absence


def end(tx: Tx, person: str, by: Actor) -> None:
    """End an absence early, or cancel one that is planned."""
    state = tx.state.lock()
    person = _authorize(tx, person, by)
    if person not in people.absences(tx):
        raise NotFound(say("{name} is not away. See `signoff away list`.", name=person))
    _replace(tx, person, None)
    state.emit("person.back", by=by.name, person=person)


def rename(tx: Tx, old: str, new: str) -> None:
    """Put a person's new name in their own absence, and in those in which they stand in."""
    for absence in current(tx):
        if names := {field: new for field in ("person", "stand_in") if dict(absence)[field] == old}:
            renamed = absence.model_copy(update=names)
            _save(tx, absence.person, None)
            _save(tx, renamed.person, renamed)


def _authorize(tx: Tx, person: str, by: Actor) -> str:
    """Check that `by` may change this person's absence, and return their canonical name."""
    person = people.canonical_name(tx, values.name(person, "The person who is away"))
    actor = people.canonical_name(tx, values.name(by.name, "The person who acts (`by`)"))
    if actor != person and not by.admin:
        raise Forbidden(say("Only {name} or an admin can say whether {name} is away.", name=person))
    return person


def _checked_dates(
    tx: Tx, since: datetime | None, until: datetime
) -> tuple[datetime | None, datetime]:
    """Both times in UTC. The start is None if it has passed."""
    if not (1970 < until.year < 9999 and until.astimezone(UTC) > tx.now):
        day = f"{until:%Y-%m-%d %H:%M}"
        raise Invalid(say("The absence would end on {day}. Give a time to come.", day=day))
    until = until.astimezone(UTC)
    if since is None or since.year <= 1970:
        return None, until
    if since.year >= 9999 or (since := since.astimezone(UTC)) >= until:
        raise Invalid(say("An absence must begin before it ends. Check the two dates."))
    return since if since > tx.now else None, until


def _replace(tx: Tx, person: str, absence: Absence | None) -> None:
    before = people.absences(tx).get(person)
    groups = people.groups_affected_by(tx, person)
    _save(tx, person, absence)
    stand_in = [before.stand_in] if before and before.stand_in else []
    pending_reviews.reroute(tx, groups, [person, *stand_in])


def _save(tx: Tx, person: str, absence: Absence | None) -> None:
    stored = tx.connection.scalars(select(absences.c.person))
    spellings = [name for name in stored if folded(name) == folded(person)]
    tx.connection.execute(absences.delete().where(absences.c.person.in_(spellings)))
    if absence:
        row = absence.model_dump(exclude={"by"}) | {"actor": absence.by}
        tx.connection.execute(absences.insert(), row)
    tx.settings_changed()
