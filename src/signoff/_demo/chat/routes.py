"""Serves the chat page, and `chat_router` behind it."""

from pathlib import Path
from typing import Literal

from fastapi import APIRouter, Response
from fastapi.responses import FileResponse, HTMLResponse
from jinja2 import Environment, FileSystemLoader

from signoff import Agent, Signoff
from signoff._demo.chat import wording
from signoff._demo.chat.customer import NAME, Customer
from signoff._server import browser, inbox
from signoff._server.inbox import icons, language
from signoff._server.inbox.page_context import SignedInPage
from signoff.chat import chat_router

_FOLDER = Path(__file__).parent
_TYPES = {"css": "text/css", "js": "text/javascript"}

_templates = Environment(
    loader=FileSystemLoader([_FOLDER, Path(inbox.__file__).with_name("templates")]),
    autoescape=True,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.globals.update(
    _=lambda message: wording.translate(language.current.get(), message),
    icon=icons.icon,
    languages=language.LANGUAGES,
    wording=wording,
)


def routes(so: Signoff, agent: Agent, customer: Customer, model: str | None) -> APIRouter:
    router = APIRouter(prefix="/chat", include_in_schema=False)
    router.include_router(chat_router(agent, user=_signed_in))

    @router.get("")
    def chat_page(page: SignedInPage) -> Response:
        shown = {"chat": customer.chat(), "orders": customer.orders(), "model": model}
        return HTMLResponse(_templates.get_template("page.html").render(shown, page=page))

    @router.get("/page.{kind}")
    def asset(kind: Literal["css", "js"]) -> Response:
        return FileResponse(_FOLDER / f"page.{kind}", media_type=_TYPES[kind])

    @router.post("/new")
    def start_over(page: SignedInPage) -> Response:
        customer.buy()
        return page.redirect(page.url("/chat"))

    @router.get("/review")
    def as_staff(page: SignedInPage) -> Response:
        """The review that the chat waits for, or else the inbox."""
        pending = so.reviews.list(conversation=customer.chat(), kind="approval")
        paths = (f"/reviews/{each.id}" for each in pending if not each.for_requester)
        return page.redirect(page.url(next(paths, "/")))

    return router


async def _signed_in(_: browser.Person) -> str:
    """Whoever is signed in to the demo plays the customer too, under the customer's name."""
    return NAME
