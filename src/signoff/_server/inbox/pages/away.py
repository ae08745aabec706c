"""Being away: a person's own page for it, and the form that an admin's page of them shares."""

from datetime import UTC, date, datetime, timedelta
from typing import Any

from fastapi import APIRouter, Response
from markupsafe import Markup

from signoff._accounts import absences, access, people, users
from signoff._core import values
from signoff._core.errors import Conflict, Invalid, NotFound
from signoff._core.policy import Absence
from signoff._server.inbox import error_text, times
from signoff._server.inbox.language import _
from signoff._server.inbox.markup import fill
from signoff._server.inbox.page_context import PageContext, SignedInPage

router = APIRouter()


@router.get("/account/away")
def own(page: SignedInPage) -> Response:
    access.require(page.person, "reviewer", "admin")
    return _show(page)


@router.post("/account/away")
def change_own(page: SignedInPage) -> Response:
    access.require(page.person, "reviewer", "admin")
    if problem := change(page, page.person.name):
        return _show(page, 422, problem)
    return page.redirect(page.url("/account/away", said="saved"))


def template_values(page: PageContext, name: str) -> dict[str, Any]:
    """What the template `away.html` shows."""
    planned, away, barred = page.service.peek(
        lambda tx: (people.absences(tx), people.away(tx), people.barred(tx))
    )
    absence = planned.get(name)
    entered = _entered(absence)
    if page.field("action") == "away" and not _is_stale(page, absence):
        entered = {field: page.field(field) for field in entered}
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
        "colleagues": _colleagues(page, name, absence),
        "today": times.today(),
        "tomorrow": times.today() + timedelta(days=1),
    }


def change(page: PageContext, name: str) -> Markup | None:
    """Carry out the posted form, or say why not."""
    by, stand_in = page.person.actor, page.field("stand_in") or None
    absence = page.service.peek(people.absences).get(name)
    ends = page.field("action") == "back"
    if _is_stale(page, absence) and (absence or not ends):
        return fill(_("This absence has changed meanwhile. Check it, and try again."))
    if not ends and stand_in and stand_in not in _colleagues(page, name, absence):
        return fill(_("Choose a stand-in from the list."))
    try:
        if ends:
            page.service.write(absences.end, name, by)
            return None
        since, until = (_time(page, field, absence) for field in ("since", "until"))
        if until is None or times.is_past(until):
            return fill(_("Choose a day after today."))
        page.service.write(absences.begin, name, until, stand_in, by, since)
    except NotFound:
        pass  # They are back already.
    except (Conflict, Invalid) as error:
        return error_text.nothing_changed(error)
    except (ValueError, OverflowError):
        return fill(_("Choose a day after today."))
    return None


def _show(page: PageContext, status: int = 200, problem: Markup | None = None) -> Response:
    context = template_values(page, page.person.name)
    return page.render("absences.html", status, problem=problem, **context)


def _entered(absence: Absence | None) -> dict[str, str]:
    """A stored absence, as the form's fields hold it."""
    if absence is None:
        return dict.fromkeys(("since", "until", "stand_in"), "")
    since, until = (
        at.astimezone(times.zone.get() or UTC).date().isoformat() if at else ""
        for at in (absence.since, absence.until)
    )
    return {"since": since, "until": until, "stand_in": absence.stand_in or ""}


def _time(page: PageContext, field: str, absence: Absence | None) -> datetime | None:
    """A day that was left as it was keeps its hour, which the command line may have given."""
    if not (day := page.field(field)):
        return None
    if absence and day == _entered(absence)[field]:
        return absence.until if field == "until" else absence.since
    return times.start_of(date.fromisoformat(day))


def _version(absence: Absence | None) -> str:
    return values.fingerprint(absence and absence.model_dump(mode="json"))


def _is_stale(page: PageContext, absence: Absence | None) -> bool:
    return page.field("version") not in ("", _version(absence))


def _colleagues(page: PageContext, name: str, absence: Absence | None) -> list[str]:
    """The present stand-in is among them even with no account."""
    accounts, barred = page.service.peek(lambda tx: (users.everyone(tx), people.barred(tx)))
    names = {absence and absence.stand_in, *(account.name for account in accounts)}
    return sorted(each for each in names if each and each != name and each not in barred)
