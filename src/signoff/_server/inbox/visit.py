"""One request for a page: who asks, in what language, and the ways to answer."""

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
from signoff._server.inbox import assets, language, nav, rendering, times
from signoff._server.inbox.language import _
from signoff._server.site import site_of

Query = TypeVar("Query", bound=BaseModel)

# What the page after a redirect says. An address carries the key, and so never the words.
_SAYINGS = {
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


class Visit:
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
    def places(self) -> list[nav.Place]:
        return [place for place in nav.PLACES if self.person.role in place.roles]

    @property
    def said(self) -> str | None:
        saying = _SAYINGS.get(self.request.query_params.get("said", ""))
        return saying and _(saying)

    def field(self, name: str) -> str:
        """What was typed. A browser sends every line end as CRLF, which nobody typed."""
        return str(self.form.get(name, "")).replace("\r\n", "\n").strip()

    def query(self, shape: type[Query], **defaults: Any) -> Query:
        """The query of the address. A form sends its empty fields too, which mean "any"."""
        given = {name: value for name, value in self.request.query_params.items() if value}
        try:
            return shape.model_validate(defaults | given)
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

    def page(self, template: str, status: int = 200, /, **context: Any) -> Response:
        return HTMLResponse(rendering.render(template, visit=self, **context), status)

    def go(self, url: str) -> Response:
        return RedirectResponse(url, 303)

    def remember(self, response: Response, choices: Mapping[str, str]) -> Response:
        """Keep preferences in this browser. They hold before sign-in too."""
        for name, value in choices.items():
            lasts = 365 * 86400 if value else 0
            response.set_cookie(f"signoff_{name}", value, lasts, path=f"{self.root}/")
        return response


async def _visit(request: Request) -> Visit:
    # This runs in the request's own task, from which the page's thread inherits the language.
    return Visit(request, await request.form() if request.method == "POST" else None)


async def _by_anyone(request: Request, caller: browser.Visitor) -> Visit:
    return await _visit(request)


async def _by_person(request: Request, caller: browser.Person) -> Visit:
    return await _visit(request)


async def _by_overseer(request: Request, caller: browser.Overseer) -> Visit:
    return await _visit(request)


async def _by_admin(request: Request, caller: browser.Admin) -> Visit:
    return await _visit(request)


# A page takes one of these. Each checks who may come in, and the CSRF token of a POST.
ByAnyone = Annotated[Visit, Depends(_by_anyone)]
ByPerson = Annotated[Visit, Depends(_by_person)]
ByOverseer = Annotated[Visit, Depends(_by_overseer)]
ByAdmin = Annotated[Visit, Depends(_by_admin)]
