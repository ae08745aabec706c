"""Signing in and out, and accepting an invitation."""

from fastapi import APIRouter, Request, Response

from signoff._accounts import sessions, users
from signoff._core.errors import Conflict, Invalid, SignoffError
from signoff._server import browser, signin
from signoff._server.inbox import language, refusing
from signoff._server.inbox.language import _
from signoff._server.inbox.visit import ByAnyone, Visit
from signoff._server.refusals import NotSignedIn, TooMany, status_of

router = APIRouter()


@router.get("/signin")
def signin_page(visit: ByAnyone, next: str = "", unsent: bool = False) -> Response:
    if browser.current(visit.request):
        return visit.go(browser.local_path(visit.request, next))
    ended = _("Your session has ended, so nothing was recorded. Sign in and try again.")
    return _signin(visit, next, problem=ended if unsent else None)


@router.post("/signin")
def sign_in(visit: ByAnyone, next: str = "") -> Response:
    try:
        return signin.with_password(visit.request, visit.field("name"), password(visit), next)
    except (NotSignedIn, Invalid):
        return _signin(visit, next, 401, _("The name or the password is wrong."))
    except TooMany as error:
        problem = _("Too many tries. Wait {seconds} seconds.").format(seconds=error.seconds)
        response = _signin(visit, next, 429, problem)
        response.headers["Retry-After"] = str(error.seconds)
        return response


@router.post("/signout")
def sign_out(visit: ByAnyone) -> Response:
    return signin.sign_out(visit.request)


@router.get("/setup")
def setup_page(visit: ByAnyone, secret: str = "") -> Response:
    """Opening the link uses nothing up, so a mail scanner may."""
    return _setup(visit, secret)


@router.post("/setup")
def set_up(visit: ByAnyone, secret: str = "") -> Response:
    try:
        return signin.with_invitation(visit.request, secret, visit.field("name"), password(visit))
    except (Invalid, Conflict) as error:
        short = "password" in getattr(error, "fields", {})
        return _setup(visit, secret, 422, too_short() if short else refusing.translated(error))


@router.post("/language")
def choose_language(visit: ByAnyone) -> Response:
    back = visit.go(browser.local_path(visit.request, visit.field("next")))
    return visit.remember(back, {"language": language.choose(visit.field("language"), "")})


def refused(request: Request, error: SignoffError, next: str) -> Response:
    """The sign-in page, saying why single sign-on did not work."""
    visit = Visit(request)  # First, since it chooses the language.
    return _signin(visit, next, status_of(error), refusing.translated(error))


def password(visit: Visit, name: str = "password") -> str:
    """Exactly as typed: a space at its end is part of it."""
    return str(visit.form.get(name, ""))


def too_short() -> str:
    return _("A password needs at least {count} characters.").format(count=signin.SHORTEST_PASSWORD)


def _signin(visit: Visit, next: str, status: int = 200, problem: str | None = None) -> Response:
    oidc = visit.site.settings.oidc
    return visit.page(
        "signin.html",
        status,
        next=next,
        problem=problem,
        settings=visit.site.settings,
        unclaimed=not (oidc and oidc.admin_groups) and visit.service.peek(users.lacks_admin),
        here=visit.url("/signin", next=next),
        languages=language.LANGUAGES,
    )


def _setup(visit: Visit, secret: str, status: int = 200, problem: str | None = None) -> Response:
    return visit.page(
        "setup.html",
        status,
        invited=visit.service.peek(sessions.invited, secret),
        problem=problem,
        settings=visit.site.settings,
        shortest=signin.SHORTEST_PASSWORD,
        here=visit.url("/setup", secret=secret),
        languages=language.LANGUAGES,
    )
