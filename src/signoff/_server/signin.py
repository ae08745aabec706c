"""Signing in with a password or a link. Each function blocks, and answers with a redirect."""

import threading
from datetime import timedelta
from functools import cache

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError
from fastapi import APIRouter, Request, Response
from fastapi.responses import RedirectResponse

from signoff._accounts import sessions
from signoff._core.errors import Forbidden, Invalid, NotFound
from signoff._core.people import Caller
from signoff._core.translatable import say
from signoff._server import browser
from signoff._server.http_errors import NotSignedIn
from signoff._server.site import site_of

SHORTEST_PASSWORD = 12
LONGEST_PASSWORD = 1000

router = APIRouter(include_in_schema=False)
_hasher = PasswordHasher()
_hashing = threading.Semaphore(4)  # Each hash takes 64 MB.


def with_password(request: Request, name: str, password: str, next: str | None = None) -> Response:
    """Sign in. Raises `TooMany`, or the same `NotSignedIn` for a wrong name or password."""
    site = site_of(request)
    known = _verify_password(request, name, password)
    session = site.service.write(sessions.begin, known, site.settings.session, "password")
    return browser.signed_in(request, session, next)


def with_invitation(request: Request, secret: str, name: str, password: str | None) -> Response:
    """Accept an invitation. Raises `NotFound` for a used link, or `Invalid` with `fields`.

    With no password the person is signed in this once.
    """
    site = site_of(request)
    site.service.peek(sessions.invited, secret)
    hashed = hash_password(password) if password and site.settings.passwords else None
    session = site.service.write(sessions.accept, secret, name, hashed, site.settings.session)
    return browser.signed_in(request, session, None)


def change_password(
    request: Request, caller: Caller, old: str, new: str, next: str | None = None
) -> Response:
    """Set a password and end other sessions. `old` is ignored if the account has no password."""
    site = site_of(request)
    if site.service.peek(sessions.password_of, caller.name):
        try:
            _verify_password(request, caller.name, old)
        except NotSignedIn:
            raise Invalid("That is not your password.", fields={"old": "is wrong"}) from None
    site.service.write(sessions.set_password, caller.name, hash_password(new), caller.actor)
    session = site.service.write(sessions.begin, caller.name, site.settings.session, "password")
    return browser.signed_in(request, session, next)


def sign_out(request: Request) -> Response:
    site = site_of(request)
    site.service.write(sessions.end, browser.cookie(request, "session") or "")
    response = RedirectResponse(f"{site.prefix}/signin", 303)
    browser.set_cookie(request, response, "session", "", timedelta())
    return response


def hash_password(password: str) -> str:
    if not SHORTEST_PASSWORD <= len(password) <= LONGEST_PASSWORD:
        need = f"needs {SHORTEST_PASSWORD} to {LONGEST_PASSWORD:,} characters"
        raise Invalid(f"A password {need}.", fields={"password": need})
    with _hashing:
        return _hasher.hash(password)


@router.get("/enter")
def enter(request: Request, secret: str = "", next: str | None = None) -> Response:
    site = site_of(request)
    try:
        session = site.service.write(sessions.use_sign_in_link, secret, site.settings.session)
    except NotFound:
        if browser.current(request) is None:
            raise
        return RedirectResponse(browser.local_path(request, next), 303)
    return browser.signed_in(request, session, next)


def _verify_password(request: Request, name: str, password: str) -> str:
    site = site_of(request)
    if not site.settings.passwords:
        raise Forbidden(say("This server takes no passwords. Sign in with your identity provider."))
    known = site.service.peek(sessions.password_of, name[:200])
    rate = site.settings.limits.sign_in
    # A whole office may share an address, so only its failures count.
    address = ("signing in", "from", request.client.host if request.client else "")
    site.limit(rate, *address, count=False)
    site.limit(rate, "signing in", "as", known[0] if known else name[:200].strip().casefold())
    try:
        # An unknown name is hashed too, so the response time does not reveal who has an account.
        with _hashing:
            _hasher.verify(known[1] if known else _dummy_hash(), password[: LONGEST_PASSWORD + 1])
    except VerificationError:
        known = None
    if known is None:
        site.limit(rate, *address)
        raise NotSignedIn("The name or the password is wrong.")
    return known[0]


@cache
def _dummy_hash() -> str:
    return _hasher.hash("")
