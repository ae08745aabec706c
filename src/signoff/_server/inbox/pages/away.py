"""Being away: a person's own page for it, and the form that an admin's page of them shares."""

from datetime import UTC, date, datetime, timedelta
from typing import Any

from fastapi import APIRouter, Response
from markupsafe import Markup

from signoff._accounts import absences, access, people, users
from signoff._core import values
from signoff._core.errors import Conflict, Invalid, NotFound
from signoff._core.policy import Absence
from signoff._server.inbox import refusing, times
from signoff._server.inbox.language import _
from signoff._server.inbox.markup import fill
from signoff._server.inbox.visit import ByPerson, Visit

router = APIRouter()


@router.get("/account/away")
def own(visit: ByPerson) -> Response:
    access.require(visit.person, "reviewer", "admin")
    return _show(visit)


@router.post("/account/away")
def change_own(visit: ByPerson) -> Response:
    access.require(visit.person, "reviewer", "admin")
    if problem := change(visit, visit.person.name):
        return _show(visit, 422, problem)
    return visit.go(visit.url("/account/away", said="saved"))


def standing(visit: Visit, name: str) -> dict[str, Any]:
    """What the template `away.html` shows."""
    planned, away, barred = visit.service.peek(
        lambda tx: (people.absences(tx), people.away(tx), people.barred(tx))
    )
    absence = planned.get(name)
    entered = _entered(absence)
    if visit.field("action") == "away" and not _is_stale(visit, absence):
        entered = {field: visit.field(field) for field in entered}
    others = [each for each in planned.values() if each.person not in (name, *barred)]
    return {
        "absence": absence,
        "is_away": name in away,
        "uncovered": name in away and away[name].stand_in in (*away, *barred),
        "entered": entered,
        "version": _version(absence),
        "others": sorted(
            others, key=lambda each: (each.person not in away, each.since or each.until)
        ),
        "covering": [
            each.person for each in others if each.stand_in == name and each.person in away
        ],
        "colleagues": _colleagues(visit, name, absence),
        "today": times.today(),
        "tomorrow": times.today() + timedelta(days=1),
    }


def change(visit: Visit, name: str) -> Markup | None:
    """Carry out the posted form, or say why not."""
    by, stand_in = visit.person.actor, visit.field("stand_in") or None
    absence = visit.service.peek(people.absences).get(name)
    ends = visit.field("action") == "back"
    if _is_stale(visit, absence) and (absence or not ends):
        return fill(_("This absence has changed meanwhile. Check it, and try again."))
    if not ends and stand_in and stand_in not in _colleagues(visit, name, absence):
        return fill(_("Choose a stand-in from the list."))
    try:
        if ends:
            visit.service.write(absences.end, name, by)
            return None
        since, until = (_time(visit, field, absence) for field in ("since", "until"))
        if until is None or times.is_past(until):
            return fill(_("Choose a day after today."))
        visit.service.write(absences.begin, name, until, stand_in, by, since)
    except NotFound:
        pass  # They are back already.
    except (Conflict, Invalid) as error:
        return refusing.unchanged(error)
    except (ValueError, OverflowError):
        return fill(_("Choose a day after today."))
    return None


def _show(visit: Visit, status: int = 200, problem: Markup | None = None) -> Response:
    context = standing(visit, visit.person.name)
    return visit.page("absences.html", status, problem=problem, **context)


def _entered(absence: Absence | None) -> dict[str, str]:
    """A stored absence, as the form's fields hold it."""
    if absence is None:
        return dict.fromkeys(("since", "until", "stand_in"), "")
    since, until = (
        at.astimezone(times.zone.get() or UTC).date().isoformat() if at else ""
        for at in (absence.since, absence.until)
    )
    return {"since": since, "until": until, "stand_in": absence.stand_in or ""}


def _time(visit: Visit, field: str, absence: Absence | None) -> datetime | None:
    """A day that was left as it was keeps its hour, which the command line may have given."""
    if not (day := visit.field(field)):
        return None
    if absence and day == _entered(absence)[field]:
        return absence.until if field == "until" else absence.since
    return times.start_of(date.fromisoformat(day))


def _version(absence: Absence | None) -> str:
    return values.fingerprint(absence and absence.model_dump(mode="json"))


def _is_stale(visit: Visit, absence: Absence | None) -> bool:
    return visit.field("version") not in ("", _version(absence))


def _colleagues(visit: Visit, name: str, absence: Absence | None) -> list[str]:
    """The present stand-in is among them even with no account."""
    accounts, barred = visit.service.peek(lambda tx: (users.everyone(tx), people.barred(tx)))
    names = {absence and absence.stand_in, *(account.name for account in accounts)}
    return sorted(each for each in names if each and each != name and each not in barred)
