"""A person's own page: preferences, being away, their password and their tokens."""

from fastapi import APIRouter, Response
from markupsafe import Markup

from signoff._accounts import credentials, users
from signoff._core.errors import Invalid
from signoff._core.translatable import say
from signoff._server import signin
from signoff._server.inbox import language, times
from signoff._server.inbox.language import _
from signoff._server.inbox.page_context import PageContext, SignedInPage
from signoff._server.inbox.pages import away
from signoff._server.inbox.pages.sign_in import password, too_short

router = APIRouter()


@router.get("/account")
def account(page: SignedInPage) -> Response:
    return _show(page)


@router.post("/account/preferences")
def save_preferences(page: SignedInPage) -> Response:
    offered = {"language": language.LANGUAGES, "theme": ("light", "dark"), "shortcuts": ("off",)}
    chosen = {name: page.field(name) for name in offered}
    kept = {name: value if value in offered[name] else "" for name, value in chosen.items()}
    return page.set_preferences(_saved(page), kept)


@router.post("/account/password")
def change_password(page: SignedInPage) -> Response:
    if not _takes_password(page):
        raise Invalid(
            say("You sign in with your identity provider, so change your password there.")
        )
    old, back = password(page, "old"), page.url("/account", said="saved")
    try:
        return signin.change_password(page.request, page.person, old, password(page), back)
    except Invalid as error:
        wrong = _("That is not your current password.")
        return _show(page, 422, wrong if "old" in error.fields else too_short())


@router.post("/account/tokens")
def revoke(page: SignedInPage) -> Response:
    page.service.write(credentials.revoke_token, page.field("revoke"), page.person.actor)
    return page.redirect(page.url("/account", said="revoked"))


def _takes_password(page: PageContext) -> bool:
    """A password of their own would let a person in after the provider has shut them out."""
    own = page.service.peek(users.get, page.person.name)
    return page.site.settings.passwords and (own.has_password or not own.external)


def _saved(page: PageContext) -> Response:
    return page.redirect(page.url("/account", said="saved"))


def _show(page: PageContext, status: int = 200, problem: Markup | str | None = None) -> Response:
    name = page.person.name
    return page.render(
        "account.html",
        status,
        account=page.service.peek(users.get, name),
        tokens=page.service.peek(credentials.tokens, name),
        takes_password=_takes_password(page),
        shortest=signin.SHORTEST_PASSWORD,
        languages=language.LANGUAGES,
        zone=str(times.zone.get() or "UTC"),
        problem=problem,
        **away.template_values(page, name),
    )
