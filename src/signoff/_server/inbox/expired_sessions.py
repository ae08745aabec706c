"""Keeps what a person typed in a review's form when their session ends before they send it."""

from dataclasses import dataclass
from typing import Annotated
from urllib.parse import urlsplit

from fastapi import Depends, Request, Response
from fastapi.concurrency import run_in_threadpool

from signoff._server import browser
from signoff._server.http_errors import NotSignedIn, StaleForm
from signoff._server.inbox import form
from signoff._server.inbox.page_context import PageContext


@dataclass(frozen=True)
class Post:
    """A posted form. Unless it is `trusted`, it may only be shown to its sender, not acted on."""

    page: PageContext
    signed_in: bool
    trusted: bool


def sign_in_page(page: PageContext, id: str) -> Response:
    """A page that keeps the posted fields, except secrets, while the person signs in again."""
    posted = {name: page.form[name] for name in page.form if name not in ("csrf", "action")}
    return page.render(
        "session_ended.html",
        401,
        fields=form.to_restore(posted),
        back=page.url(f"/reviews/{id}", **page.request.query_params),
    )


async def _post(request: Request) -> Post:
    signed_in = await run_in_threadpool(browser.current, request) is not None
    try:
        await browser.check_csrf(request)
        stale = None
    except StaleForm as error:
        stale = error
    page = PageContext(request, await request.form())
    if signed_in and not stale:
        return Post(page, True, True)
    typed = page.field("comment") or "do" in request.query_params
    # With scripts on, the browser has saved the draft and restores it after a normal sign-in.
    in_browser = not signed_in and page.field("drafted")
    if typed and page.field("digest") and _is_from_our_page(page) and not in_browser:
        return Post(page, signed_in, False)
    raise stale if signed_in and stale else NotSignedIn("Sign in to go on.")


def _is_from_our_page(page: PageContext) -> bool:
    """Another site must not be able to fill in a form for a person."""
    headers = page.request.headers
    if site := headers.get("sec-fetch-site"):
        return site == "same-origin"
    ours = headers.get("host"), urlsplit(page.site.url).netloc
    return "origin" not in headers or headers["origin"].partition("://")[2] in ours


Posted = Annotated[Post, Depends(_post)]
