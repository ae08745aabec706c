"""Starts the channels' delivery threads, and serves the URL that vendors call back."""

from functools import partial

from fastapi import APIRouter, FastAPI, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import JSONResponse, PlainTextResponse
from starlette.background import BackgroundTask

from signoff._channels import channel as wire
from signoff._channels.courier import Courier
from signoff._channels.delivery import links
from signoff._channels.failures import Forged
from signoff._channels.hub import Hub, log
from signoff._channels.receiving import Reception
from signoff._core.errors import Invalid, NotFound
from signoff._core.records import Finding
from signoff._server.inbox import language, reasons
from signoff._server.refusals import NotSignedIn
from signoff._server.site import Site

router = APIRouter()


def install(app: FastAPI) -> None:
    site: Site = app.state.site
    hub = app.state.hub = Hub(site.service, site.settings, site.url, _explain)
    for name, channel in hub.channels.items():
        if hub.outlets[name].link_life:
            ids = {person: site.settings.id_of(person, channel) for person in site.settings.people}
            site.service.write(links.note_addresses, name, {k: id for k, id in ids.items() if id})
    site.background.append(Courier(hub))
    app.include_router(router, include_in_schema=False)


def hub_of(request: Request) -> Hub:
    hub: Hub = request.app.state.hub
    return hub


@router.get("/channels/{name}")
@router.post("/channels/{name}")
async def callback(request: Request, name: str) -> Response:
    """The vendor's signature is the only credential. A GET is WeCom's check of the address."""
    hub = hub_of(request)
    if name not in hub.channels:
        raise NotFound("There is no such channel. Check the name against the server's settings.")
    query, headers = dict(request.query_params), dict(request.headers)
    sent = wire.Request(request.method, query, headers, await request.body())
    reception = Reception(hub, hub.channels[name])
    try:
        reply = await run_in_threadpool(hub.channels[name].receive, sent, reception)
    except Forged as why:
        log.warning("Channel %s refused a callback: %s.", name, why)
        raise NotSignedIn("This callback cannot be verified. The server's log says why.") from None
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise Invalid("This is not a callback of the shape that this channel takes.") from None
    answer = PlainTextResponse if isinstance(reply.body, str) else JSONResponse
    return answer(reply.body, background=BackgroundTask(partial(reception.later, reply.after)))


def _explain(finding: Finding, language_code: str) -> str:
    before = language.current.set(language_code)
    try:
        return reasons.explain(finding).striptags()
    finally:
        language.current.reset(before)
