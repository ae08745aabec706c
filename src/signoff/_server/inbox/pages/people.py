"""Accounts, as an admin manages them."""

import re
from typing import Any

from fastapi import APIRouter, Response
from markupsafe import Markup

from signoff._accounts import people, sessions, users
from signoff._core.errors import Conflict, Invalid, NotFound
from signoff._server.inbox import error_text, secret_seeds
from signoff._server.inbox.language import _
from signoff._server.inbox.markup import fill
from signoff._server.inbox.page_context import AdminPage, PageContext
from signoff._server.inbox.pages import away
from signoff._store import policies

router = APIRouter()


@router.get("/admin/people")
def everyone(page: AdminPage) -> Response:
    return _list(page)


@router.post("/admin/people")
def add(page: AdminPage) -> Response:
    name, by, account = page.field("name"), page.person.actor, _account(page)
    try:
        if not page.site.settings.passwords:
            page.service.write(users.add, name, by, **account)
            return _saved(page)
        invited = page.service.write(
            sessions.add_invited, name, by, secret_seeds.seed(page), **account
        )
    except (Conflict, Invalid) as error:
        return _list(page, _status(error), _explained(error))
    return _show_link(page, *invited)


@router.get("/admin/people/{name}")
def person(page: AdminPage, name: str) -> Response:
    return _show(page, name)


@router.post("/admin/people/{name}")
def change(page: AdminPage, name: str) -> Response:
    action, by, write = page.field("action"), page.person.actor, page.service.write
    name = page.service.peek(users.get, name).name
    try:
        if action == "invite":
            return _show_link(page, name, write(sessions.invite, name, by, secret_seeds.seed(page)))
        if action in ("away", "back"):
            if problem := away.change(page, name):
                return _show(page, name, 422, problem=problem)
        elif action in ("disable", "enable"):
            write(users.update, name, by, disabled=action == "disable")
        elif action == "rename":
            write(users.rename, name, page.field("name"), by)
        else:
            write(users.update, name, by, **_changes(page))
    except (Conflict, Invalid, NotFound) as error:
        keeps = action == "save" and isinstance(error, Invalid)
        return _show(page, name, _status(error), problem=_explained(error), keeps_typed=keeps)
    return _saved(page)


def names_in(typed: str) -> list[str]:
    """A list as people type it, on an English or a Chinese keyboard."""
    return [name.strip() for name in re.split(r"[,，、;；\n]", typed) if name.strip()]


def _account(page: PageContext, prefix: str = "") -> dict[str, Any]:
    role, groups, email = (page.field(prefix + name) for name in ("role", "groups", "email"))
    return {"role": role, "groups": sorted(set(names_in(groups))), "email": email}


def _changes(page: PageContext) -> dict[str, Any]:
    """Only what the admin changed, so that a page left open undoes nobody's later change."""
    typed, shown = _account(page), _account(page, "shown_")
    changed = {field: value for field, value in typed.items() if value != shown[field]}
    # A provider's group may have a comma in its name, so the stored ones come back one by one.
    stored = {"groups": page.form.getlist("shown_group"), "email": shown["email"] or None}
    return changed | {"expected": {field: (shown | stored)[field] for field in changed}}


def _explained(error: Exception) -> Markup:
    if "name" in getattr(error, "fields", {}):
        return fill(_("A name has 1 to 200 characters, and no slash."))
    return error_text.nothing_changed(error)


def _status(error: Exception) -> int:
    return 409 if isinstance(error, Conflict) else 422


def _saved(page: PageContext) -> Response:
    return page.redirect(page.url("/admin/people", said="saved"))


def _show_link(page: PageContext, name: str, secret: str) -> Response:
    link = f"{page.site.url}/setup?secret={secret}"
    return _show(page, name, link=link, lasts=sessions.LINK_LASTS)


def _list(page: PageContext, status: int = 200, problem: Markup | None = None) -> Response:
    accounts, listed, policy, absences = page.service.peek(
        lambda tx: (
            users.everyone(tx),
            people.policy_groups(tx),
            policies.current(tx),
            people.away(tx),
        )
    )
    return page.render(
        "admin/people.html",
        status,
        accounts=accounts,
        listed=listed,
        absences=absences,
        unregistered=sorted(listed.keys() - {account.name for account in accounts}),
        groups=list(policy.groups),
        name=page.field("name") or page.request.query_params.get("name", ""),
        problem=problem,
        once=secret_seeds.nonce(),
    )


def _show(page: PageContext, name: str, status: int = 200, **context: Any) -> Response:
    account, listed, policy = page.service.peek(
        lambda tx: (users.get(tx, name), people.policy_groups(tx), policies.current(tx))
    )
    settings = page.site.settings
    mail = (each for each in settings.channels.values() if each.identity == "mail")
    addresses = {settings.id_of(account.name, each) or "" for each in mail}
    return page.render(
        "admin/person.html",
        status,
        account=account,
        groups=list(policy.groups),
        listed=listed.get(account.name, []),
        set_addresses=sorted(addresses - {"", account.email}),
        once=secret_seeds.nonce(),
        **away.template_values(page, account.name),
        **{"keeps_typed": False} | context,
    )
