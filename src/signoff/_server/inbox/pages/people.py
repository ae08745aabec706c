"""Accounts, as an admin manages them."""

import re
from typing import Any

from fastapi import APIRouter, Response
from markupsafe import Markup

from signoff._accounts import people, sessions, users
from signoff._core.errors import Conflict, Invalid, NotFound
from signoff._server.inbox import once, refusing
from signoff._server.inbox.language import _
from signoff._server.inbox.markup import fill
from signoff._server.inbox.pages import away
from signoff._server.inbox.visit import ByAdmin, Visit
from signoff._store import policies

router = APIRouter()


@router.get("/admin/people")
def everyone(visit: ByAdmin) -> Response:
    return _list(visit)


@router.post("/admin/people")
def add(visit: ByAdmin) -> Response:
    name, by, account = visit.field("name"), visit.person.actor, _account(visit)
    try:
        if not visit.site.settings.passwords:
            visit.service.write(users.add, name, by, **account)
            return _saved(visit)
        invited = visit.service.write(sessions.add_invited, name, by, once.seed(visit), **account)
    except (Conflict, Invalid) as error:
        return _list(visit, _status(error), _explained(error))
    return _show_link(visit, *invited)


@router.get("/admin/people/{name}")
def person(visit: ByAdmin, name: str) -> Response:
    return _show(visit, name)


@router.post("/admin/people/{name}")
def change(visit: ByAdmin, name: str) -> Response:
    action, by, write = visit.field("action"), visit.person.actor, visit.service.write
    name = visit.service.peek(users.get, name).name
    try:
        if action == "invite":
            return _show_link(visit, name, write(sessions.invite, name, by, once.seed(visit)))
        if action in ("away", "back"):
            if problem := away.change(visit, name):
                return _show(visit, name, 422, problem=problem)
        elif action in ("disable", "enable"):
            write(users.update, name, by, disabled=action == "disable")
        elif action == "rename":
            write(users.rename, name, visit.field("name"), by)
        else:
            write(users.update, name, by, **_changes(visit))
    except (Conflict, Invalid, NotFound) as error:
        keeps = action == "save" and isinstance(error, Invalid)
        return _show(visit, name, _status(error), problem=_explained(error), keeps_typed=keeps)
    return _saved(visit)


def names_in(typed: str) -> list[str]:
    """A list as people type it, on an English or a Chinese keyboard."""
    return [name.strip() for name in re.split(r"[,，、;；\n]", typed) if name.strip()]


def _account(visit: Visit, prefix: str = "") -> dict[str, Any]:
    role, groups, email = (visit.field(prefix + name) for name in ("role", "groups", "email"))
    return {"role": role, "groups": sorted(set(names_in(groups))), "email": email}


def _changes(visit: Visit) -> dict[str, Any]:
    """Only what the admin changed, so that a page left open undoes nobody's later change."""
    typed, shown = _account(visit), _account(visit, "shown_")
    changed = {field: value for field, value in typed.items() if value != shown[field]}
    # A provider's group may have a comma in its name, so the stored ones come back one by one.
    stored = {"groups": visit.form.getlist("shown_group"), "email": shown["email"] or None}
    return changed | {"expected": {field: (shown | stored)[field] for field in changed}}


def _explained(error: Exception) -> Markup:
    if "name" in getattr(error, "fields", {}):
        return fill(_("A name has 1 to 200 characters, and no slash."))
    return refusing.unchanged(error)


def _status(error: Exception) -> int:
    return 409 if isinstance(error, Conflict) else 422


def _saved(visit: Visit) -> Response:
    return visit.go(visit.url("/admin/people", said="saved"))


def _show_link(visit: Visit, name: str, secret: str) -> Response:
    link = f"{visit.site.url}/setup?secret={secret}"
    return _show(visit, name, link=link, lasts=sessions.LINK_LASTS)


def _list(visit: Visit, status: int = 200, problem: Markup | None = None) -> Response:
    accounts, listed, policy, absences = visit.service.peek(
        lambda tx: (users.everyone(tx), people.listed(tx), policies.current(tx), people.away(tx))
    )
    return visit.page(
        "admin/people.html",
        status,
        accounts=accounts,
        listed=listed,
        absences=absences,
        unregistered=sorted(listed.keys() - {account.name for account in accounts}),
        groups=list(policy.groups),
        name=visit.field("name") or visit.request.query_params.get("name", ""),
        problem=problem,
        once=once.nonce(),
    )


def _show(visit: Visit, name: str, status: int = 200, **context: Any) -> Response:
    account, listed, policy = visit.service.peek(
        lambda tx: (users.get(tx, name), people.listed(tx), policies.current(tx))
    )
    settings = visit.site.settings
    mail = (each for each in settings.channels.values() if each.identity == "mail")
    addresses = {settings.id_of(account.name, each) or "" for each in mail}
    return visit.page(
        "admin/person.html",
        status,
        account=account,
        groups=list(policy.groups),
        listed=listed.get(account.name, []),
        set_addresses=sorted(addresses - {"", account.email}),
        once=once.nonce(),
        **away.standing(visit, account.name),
        **{"keeps_typed": False} | context,
    )
