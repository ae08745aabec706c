"""Tokens for the API, as an admin manages them."""

from typing import Any

from fastapi import APIRouter, Response

from signoff._accounts import credentials, users
from signoff._core.errors import Conflict, Invalid, NotFound
from signoff._server.inbox import error_text, secret_seeds
from signoff._server.inbox.language import _
from signoff._server.inbox.page_context import AdminPage, PageContext
from signoff._server.inbox.pages.people import names_in

router = APIRouter()


@router.get("/admin/tokens")
def tokens(page: AdminPage) -> Response:
    return _show(page)


@router.post("/admin/tokens")
def change(page: AdminPage) -> Response:
    by = page.person.actor
    if id := page.field("revoke"):
        page.service.write(credentials.revoke_token, id, by)
        return page.redirect(page.url("/admin/tokens", said="revoked"))
    user, agents = page.field("user") or None, names_in(page.field("agents"))
    application = page.field("kind") == "application"
    if not application and bool(user) == bool(agents):
        return _show(page, 422, problem=_("Name agents or choose a person, but not both."))
    options: dict[str, Any] = {name: page.field(name) or None for name in ("label", "valid_for")}
    options |= {"application": application, "seed": secret_seeds.seed(page)}
    try:
        made = page.service.write(credentials.create_token, by, user=user, agents=agents, **options)
    except (Invalid, Conflict, NotFound) as error:
        return _show(page, 422, problem=error_text.nothing_changed(error))
    return _show(page, secret=made.secret)


def _show(page: PageContext, status: int = 200, **context: Any) -> Response:
    found, accounts = page.service.peek(lambda tx: (credentials.tokens(tx), users.everyone(tx)))
    holders = [account.name for account in accounts if not account.disabled]
    context |= {"tokens": found, "holders": holders, "once": secret_seeds.nonce()}
    return page.render("admin/tokens.html", status, **context)
