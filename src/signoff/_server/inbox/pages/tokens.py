"""Tokens for the API, as an admin manages them."""

from typing import Any

from fastapi import APIRouter, Response

from signoff._accounts import credentials, users
from signoff._core.errors import Conflict, Invalid, NotFound
from signoff._server.inbox import once, refusing
from signoff._server.inbox.language import _
from signoff._server.inbox.pages.people import names_in
from signoff._server.inbox.visit import ByAdmin, Visit

router = APIRouter()


@router.get("/admin/tokens")
def tokens(visit: ByAdmin) -> Response:
    return _show(visit)


@router.post("/admin/tokens")
def change(visit: ByAdmin) -> Response:
    by = visit.person.actor
    if id := visit.field("revoke"):
        visit.service.write(credentials.revoke_token, id, by)
        return visit.go(visit.url("/admin/tokens", said="revoked"))
    user, agents = visit.field("user") or None, names_in(visit.field("agents"))
    if bool(user) == bool(agents):
        return _show(visit, 422, problem=_("Name agents or choose a person, but not both."))
    terms: dict[str, Any] = {name: visit.field(name) or None for name in ("label", "valid_for")}
    terms["seed"] = once.seed(visit)
    try:
        made = visit.service.write(credentials.create_token, by, user=user, agents=agents, **terms)
    except (Invalid, Conflict, NotFound) as error:
        return _show(visit, 422, problem=refusing.unchanged(error))
    return _show(visit, secret=made.secret)


def _show(visit: Visit, status: int = 200, **context: Any) -> Response:
    found, accounts = visit.service.peek(lambda tx: (credentials.tokens(tx), users.everyone(tx)))
    holders = [account.name for account in accounts if not account.disabled]
    context |= {"tokens": found, "holders": holders, "once": once.nonce()}
    return visit.page("admin/tokens.html", status, **context)
