"""Starts the channels' delivery threads, and serves the URL that vendors call back."""

from functools import partial

from fastapi import APIRouter, FastAPI, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import JSONResponse, PlainTextResponse
from starlette.background import BackgroundTask

from signoff._channels import channel as callbacks
from signoff._channels.context import ChannelContext
from signoff._channels.delivery import links
from signoff._channels.failures import Forged
from signoff._channels.logs import log
from signoff._channels.receiving import Receiver
from signoff._channels.threads import ChannelThreads
from signoff._core.errors import Invalid, NotFound
from signoff._core.records import Finding
from signoff._server.http_errors import NotSignedIn
from signoff._server.inbox import language, reasons
from signoff._server.site import Site

router = APIRouter()


def install(app: FastAPI) -> None:
    site: Site = app.state.site
    context = app.state.channels = ChannelContext(site.service, site.settings, site.url, _explain)
    for name, channel in context.channels.items():
        if context.specs[name].link_life:
            ids = {person: site.settings.id_of(person, channel) for person in site.settings.people}
            site.service.write(links.note_addresses, name, {k: id for k, id in ids.items() if id})
    site.background.append(ChannelThreads(context))
    app.include_router(router, include_in_schema=False)


def channel_context(request: Request) -> ChannelContext:
    context: ChannelContext = request.app.state.channels
    return context


@router.get("/channels/{name}")
@router.post("/channels/{name}")
async def callback(request: Request, name: str) -> Response:
    """The vendor's signature is the only credential. A GET is WeCom's check of the address."""
    context = channel_context(request)
    if name not in context.channels:
        raise NotFound("There is no such channel. Check the name against the server's settings.")
    query, headers = dict(request.query_params), dict(request.headers)
    sent = callbacks.Request(request.method, query, headers, await request.body())
    receiver = Receiver(context, context.channels[name])
    try:
        reply = await run_in_threadpool(context.channels[name].receive, sent, receiver)
    except Forged as why:
        log.warning("Channel %s refused a callback: %s.", name, why)
        raise NotSignedIn("This callback cannot be verified. The server's log says why.") from None
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise Invalid("This is not a callback of the shape that this channel takes.") from None
    answer = PlainTextResponse if isinstance(reply.body, str) else JSONResponse
    return answer(reply.body, background=BackgroundTask(partial(receiver.run_logged, reply.after)))


def _explain(finding: Finding, language_code: str) -> str:
    before = language.current.set(language_code)
    try:
        return reasons.explain(finding).striptags()
    finally:
        language.current.reset(before)
