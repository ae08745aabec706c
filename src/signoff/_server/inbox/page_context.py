"""What every page handler gets: the signed-in person, their form, and helpers to respond with."""

from collections.abc import Mapping
from typing import Annotated, Any, TypeVar
from urllib.parse import quote, urlencode

from fastapi import Depends, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from pydantic import BaseModel, ValidationError
from starlette.datastructures import FormData

from signoff._core.errors import Invalid
from signoff._core.people import Caller
from signoff._core.translatable import say
from signoff._display.translations import N_
from signoff._server import browser
from signoff._server.inbox import assets, language, menu, rendering, times
from signoff._server.inbox.language import _
from signoff._server.site import site_of

Query = TypeVar("Query", bound=BaseModel)

# Shown after a redirect. The URL holds only the key, so a link cannot put text on a page.
_CONFIRMATIONS = {
    "saved": N_("Saved"),
    "retried": N_("It is being tried again"),
    "tested": N_("The test worked"),
    "revoked": N_("The token is revoked"),
    "hold": N_("The run is held"),
    "release": N_("The run is released"),
    "cancel": N_("The run is cancelled"),
    "guide": N_("Your guidance is sent"),
    "goal": N_("The run has its new goal"),
    "rewind": N_("The run is rewound"),
}


class PageContext:
    def __init__(self, request: Request, form: FormData | None = None) -> None:
        self.request, self.site = request, site_of(request)
        self.service, self.root = self.site.service, self.site.prefix
        self.form = form or FormData()
        cookies, accepted = request.cookies, request.headers.get("accept-language", "")
        self.language = language.choose(cookies.get("signoff_language"), accepted)
        self.theme = cookies.get("signoff_theme")
        self.shortcuts = cookies.get("signoff_shortcuts") != "off"
        language.current.set(self.language)
        times.zone.set(times.zone_named(cookies.get("signoff_zone")))

    @property
    def person(self) -> Caller:
        caller = browser.current(self.request)
        assert caller, "the page asked for a session"
        return caller

    @property
    def csrf(self) -> str:
        return browser.csrf_token(self.request)

    @property
    def menu_items(self) -> list[menu.MenuItem]:
        items = (*menu.ITEMS, menu.DEMO_CHAT) if self.site.sample else menu.ITEMS
        return [item for item in items if self.person.role in item.roles]

    @property
    def confirmation(self) -> str | None:
        message = _CONFIRMATIONS.get(self.request.query_params.get("said", ""))
        return message and _(message)

    def field(self, name: str) -> str:
        """A posted field, trimmed, and with the browser's CRLF line ends turned back into LF."""
        return str(self.form.get(name, "")).replace("\r\n", "\n").strip()

    def query(self, model: type[Query], **defaults: Any) -> Query:
        """Validate the query string. An empty value means "any", and is dropped."""
        given = {name: value for name, value in self.request.query_params.items() if value}
        try:
            return model.model_validate(defaults | given)
        except ValidationError as error:
            names = ", ".join(str(each["loc"][0]) for each in error.errors())
            why = say("This address has a value that does not fit: {names}.", names=names)
            raise Invalid(why) from None

    def url(self, path: str, /, **query: Any) -> str:
        given = {name: value for name, value in query.items() if value not in (None, "")}
        return self.root + path + (f"?{urlencode(given, doseq=True)}" if given else "")

    def run_url(self, id: str, under: str = "", /, **query: Any) -> str:
        return self.url(f"{under}/runs/{quote(id, safe='')}", **query)

    def person_url(self, name: str) -> str:
        return self.url(f"/admin/people/{quote(name, safe='')}")

    def asset(self, name: str) -> str:
        return self.root + assets.path(name)

    def render(self, template: str, status: int = 200, /, **context: Any) -> Response:
        return HTMLResponse(rendering.render(template, page=self, **context), status)

    def redirect(self, url: str) -> Response:
        return RedirectResponse(url, 303)

    def set_preferences(self, response: Response, choices: Mapping[str, str]) -> Response:
        """Store preferences in cookies, so that they also apply before signing in."""
        for name, value in choices.items():
            max_age = 365 * 86400 if value else 0
            response.set_cookie(f"signoff_{name}", value, max_age, path=f"{self.root}/")
        return response


async def _context(request: Request) -> PageContext:
    # This runs in the request's own task, from which the page's thread inherits the language.
    return PageContext(request, await request.form() if request.method == "POST" else None)


async def _public(request: Request, caller: browser.Visitor) -> PageContext:
    return await _context(request)


async def _signed_in(request: Request, caller: browser.Person) -> PageContext:
    return await _context(request)


async def _overseer(request: Request, caller: browser.Overseer) -> PageContext:
    return await _context(request)


async def _admin(request: Request, caller: browser.Admin) -> PageContext:
    return await _context(request)


# A handler takes one of these. Each checks the person's role, and the CSRF token of a POST.
# An overseer is an admin or an auditor.
PublicPage = Annotated[PageContext, Depends(_public)]
SignedInPage = Annotated[PageContext, Depends(_signed_in)]
OverseerPage = Annotated[PageContext, Depends(_overseer)]
AdminPage = Annotated[PageContext, Depends(_admin)]
