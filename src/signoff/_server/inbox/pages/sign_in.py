"""Signing in and out, and accepting an invitation."""

from fastapi import APIRouter, Request, Response

from signoff._accounts import sessions, users
from signoff._core.errors import Conflict, Invalid, SignoffError
from signoff._server import browser, signin
from signoff._server.http_errors import NotSignedIn, TooMany, status_of
from signoff._server.inbox import error_text, language
from signoff._server.inbox.language import _
from signoff._server.inbox.page_context import PageContext, PublicPage

router = APIRouter()


@router.get("/signin")
def signin_page(page: PublicPage, next: str = "", unsent: bool = False) -> Response:
    if browser.current(page.request):
        return page.redirect(browser.local_path(page.request, next))
    ended = _("Your session has ended, so nothing was recorded. Sign in and try again.")
    return _signin(page, next, problem=ended if unsent else None)


@router.post("/signin")
def sign_in(page: PublicPage, next: str = "") -> Response:
    try:
        return signin.with_password(page.request, page.field("name"), password(page), next)
    except (NotSignedIn, Invalid):
        return _signin(page, next, 401, _("The name or the password is wrong."))
    except TooMany as error:
        problem = _("Too many tries. Wait {seconds} seconds.").format(seconds=error.seconds)
        response = _signin(page, next, 429, problem)
        response.headers["Retry-After"] = str(error.seconds)
        return response


@router.post("/signout")
def sign_out(page: PublicPage) -> Response:
    return signin.sign_out(page.request)


@router.get("/setup")
def setup_page(page: PublicPage, secret: str = "") -> Response:
    """A GET does not use up the invitation, since mail scanners open links."""
    return _setup(page, secret)


@router.post("/setup")
def set_up(page: PublicPage, secret: str = "") -> Response:
    try:
        return signin.with_invitation(page.request, secret, page.field("name"), password(page))
    except (Invalid, Conflict) as error:
        short = "password" in getattr(error, "fields", {})
        return _setup(page, secret, 422, too_short() if short else error_text.translated(error))


@router.post("/language")
def choose_language(page: PublicPage) -> Response:
    back = page.redirect(browser.local_path(page.request, page.field("next")))
    return page.set_preferences(back, {"language": language.choose(page.field("language"), "")})


def refused(request: Request, error: SignoffError, next: str) -> Response:
    """The sign-in page, saying why single sign-on did not work."""
    page = PageContext(request)  # First, since it chooses the language.
    return _signin(page, next, status_of(error), error_text.translated(error))


def password(page: PageContext, name: str = "password") -> str:
    """Exactly as typed: a space at its end is part of it."""
    return str(page.form.get(name, ""))


def too_short() -> str:
    return _("A password needs at least {count} characters.").format(count=signin.SHORTEST_PASSWORD)


def _signin(
    page: PageContext, next: str, status: int = 200, problem: str | None = None
) -> Response:
    oidc = page.site.settings.oidc
    return page.render(
        "signin.html",
        status,
        next=next,
        problem=problem,
        settings=page.site.settings,
        unclaimed=not (oidc and oidc.admin_groups) and page.service.peek(users.lacks_admin),
        here=page.url("/signin", next=next),
        languages=language.LANGUAGES,
    )


def _setup(
    page: PageContext, secret: str, status: int = 200, problem: str | None = None
) -> Response:
    return page.render(
        "setup.html",
        status,
        invited=page.service.peek(sessions.invited, secret),
        problem=problem,
        settings=page.site.settings,
        shortest=signin.SHORTEST_PASSWORD,
        here=page.url("/setup", secret=secret),
        languages=language.LANGUAGES,
    )
