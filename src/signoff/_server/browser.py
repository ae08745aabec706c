"""Session cookies, CSRF tokens, and the dependencies that identify a page's visitor."""

import hmac
import re
import secrets
from datetime import timedelta
from typing import Annotated

from fastapi import Depends, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import RedirectResponse

from signoff._accounts import access, credentials
from signoff._core.people import Caller
from signoff._server.http_errors import NotSignedIn, StaleForm
from signoff._server.site import site_of

CSRF_FIELD = "csrf"
_MAX_FIELDS = 20_000


def current(request: Request) -> Caller | None:
    """Who is signed in, if anyone. The first call in a request reads the store."""
    if not hasattr(request.state, "caller"):
        secret, service = cookie(request, "session"), site_of(request).service
        found = service.peek(credentials.identify, "session", secret) if secret else None
        request.state.caller = found[0] if found else None
    caller: Caller | None = request.state.caller
    return caller


def csrf_token(request: Request) -> str:
    """For the hidden field `csrf` of a form, or the header `X-CSRF-Token`."""
    seed = cookie(request, "session") or cookie(request, "visitor")
    if not seed:
        # The sign-in form needs a token too, or another site could choose who signs in.
        seed = request.state.visitor = getattr(request.state, "visitor", secrets.token_hex(24))
        request.state.cookies = cookies = Response()
        set_cookie(request, cookies, "visitor", seed)
    return hmac.new(site_of(request).key.encode(), f"csrf {seed}".encode(), "sha256").hexdigest()


async def check_csrf(request: Request) -> None:
    if request.method in ("GET", "HEAD"):
        return
    sent = request.headers.get("x-csrf-token")
    if sent is None:
        form = await request.form(
            max_files=0,
            max_fields=_MAX_FIELDS,
            max_part_size=site_of(request).settings.limits.request,
        )
        sent = str(form.get(CSRF_FIELD, ""))
    is_cross_site = request.headers.get("sec-fetch-site") in ("cross-site", "same-site")
    if is_cross_site or not hmac.compare_digest(sent.encode(), csrf_token(request).encode()):
        raise StaleForm("This form is from another session. Go back, reload it and try again.")


def local_path(request: Request, path: str | None) -> str:
    """A safe redirect target: `path` if it is on this server, and otherwise the home page."""
    home = f"{site_of(request).prefix}/"
    is_local = path and path.startswith(home) and not re.search(r"^//|[\\\x00-\x20\x7f]", path)
    return path if path and is_local else home


def signed_in(request: Request, session: str, next: str | None) -> Response:
    """Set the session cookie, and redirect to `next`."""
    response = RedirectResponse(local_path(request, next), 303)
    set_cookie(request, response, "session", session, site_of(request).settings.session)
    return response


def cookie(request: Request, name: str) -> str | None:
    return request.cookies.get(_cookie_name(request, name))


def set_cookie(
    request: Request, response: Response, name: str, value: str, max_age: timedelta | None = None
) -> None:
    site = site_of(request)
    response.set_cookie(
        _cookie_name(request, name),
        value,
        max_age=None if max_age is None else int(max_age.total_seconds()),
        path=site.prefix or "/",
        secure=site.url.startswith("https:") or request.url.scheme == "https",
        httponly=True,
        samesite="lax",
    )


def _cookie_name(request: Request, name: str) -> str:
    """The name depends on the store, since servers on different ports of a host share cookies."""
    store = hmac.new(site_of(request).key.encode(), b"cookie", "sha256").hexdigest()[:6]
    return f"signoff_{name}_{store}"


async def _visitor(request: Request) -> Caller | None:
    await check_csrf(request)
    return await run_in_threadpool(current, request)


async def _person(request: Request) -> Caller:
    if (caller := await run_in_threadpool(current, request)) is None:
        raise NotSignedIn("Sign in to go on.")
    await check_csrf(request)
    return caller


Visitor = Annotated[Caller | None, Depends(_visitor)]
"""For a page that needs no session. Like the others, it checks the CSRF token of a POST."""
Person = Annotated[Caller, Depends(_person)]


async def _admin(caller: Person) -> Caller:
    access.require(caller, "admin")
    return caller


async def _overseer(caller: Person) -> Caller:
    access.require(caller, "admin", "auditor")
    return caller


Admin = Annotated[Caller, Depends(_admin)]
Overseer = Annotated[Caller, Depends(_overseer)]
