"""A person's own page: preferences, being away, their password and their tokens."""

from fastapi import APIRouter, Response
from markupsafe import Markup

from signoff._accounts import credentials, users
from signoff._core.errors import Invalid
from signoff._core.translatable import say
from signoff._server import signin
from signoff._server.inbox import language, times
from signoff._server.inbox.language import _
from signoff._server.inbox.pages import away
from signoff._server.inbox.pages.door import password, too_short
from signoff._server.inbox.visit import ByPerson, Visit

router = APIRouter()


@router.get("/account")
def account(visit: ByPerson) -> Response:
    return _show(visit)


@router.post("/account/preferences")
def prefer(visit: ByPerson) -> Response:
    offered = {"language": language.LANGUAGES, "theme": ("light", "dark"), "shortcuts": ("off",)}
    chosen = {name: visit.field(name) for name in offered}
    kept = {name: value if value in offered[name] else "" for name, value in chosen.items()}
    return visit.remember(_saved(visit), kept)


@router.post("/account/password")
def change_password(visit: ByPerson) -> Response:
    if not _takes_password(visit):
        raise Invalid(
            say("You sign in with your identity provider, so change your password there.")
        )
    old, back = password(visit, "old"), visit.url("/account", said="saved")
    try:
        return signin.change_password(visit.request, visit.person, old, password(visit), back)
    except Invalid as error:
        wrong = _("That is not your current password.")
        return _show(visit, 422, wrong if "old" in error.fields else too_short())


@router.post("/account/tokens")
def revoke(visit: ByPerson) -> Response:
    visit.service.write(credentials.revoke_token, visit.field("revoke"), visit.person.actor)
    return visit.go(visit.url("/account", said="revoked"))


def _takes_password(visit: Visit) -> bool:
    """A password of their own would let a person in after the provider has shut them out."""
    own = visit.service.peek(users.get, visit.person.name)
    return visit.site.settings.passwords and (own.has_password or not own.external)


def _saved(visit: Visit) -> Response:
    return visit.go(visit.url("/account", said="saved"))


def _show(visit: Visit, status: int = 200, problem: Markup | str | None = None) -> Response:
    name = visit.person.name
    return visit.page(
        "account.html",
        status,
        account=visit.service.peek(users.get, name),
        tokens=visit.service.peek(credentials.tokens, name),
        takes_password=_takes_password(visit),
        shortest=signin.SHORTEST_PASSWORD,
        languages=language.LANGUAGES,
        zone=str(times.zone.get() or "UTC"),
        problem=problem,
        **away.standing(visit, name),
    )
