"""The HTTP API: one endpoint for each declared route, authenticated by a bearer token."""

from collections.abc import Awaitable, Callable
from functools import cache, partial
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.concurrency import run_in_threadpool
from pydantic_core import to_json

from signoff._accounts import access, credentials
from signoff._backends import protocol
from signoff._backends.route import BASE, Route
from signoff._core import tracing
from signoff._core.batches import Outcome
from signoff._core.errors import Invalid, Paused
from signoff._core.people import Caller
from signoff._display.records import masked
from signoff._server import problems
from signoff._server.api import http_only, long_polls, openapi, request_models
from signoff._server.api.caller_backend import CallerBackend
from signoff._server.http_errors import NotSignedIn
from signoff._server.site import Site, site_of

ROUTES = [*http_only.ROUTES, *protocol.ROUTES]


def install(app: FastAPI) -> None:
    site: Site = app.state.site

    @cache
    def document() -> bytes:
        return to_json(openapi.document(ROUTES, site.prefix))

    app.add_route("/openapi.json", lambda _: Response(document(), media_type="application/json"))
    polls = long_polls.LongPolls(site)
    for route in ROUTES:
        # The id of a run, or the name of an agent, may contain a slash.
        has_slashes = route.run or "agent" in route.path_parameters
        path = route.path.replace("}", ":path}") if has_slashes else route.path
        app.add_route(BASE + path, _endpoint(route, polls), [route.method])


def authenticate(request: Request, allowance: str = "one token") -> Caller:
    """Identify the caller by their token, and count the request against the rate limit.

    Cookies are ignored, so another site cannot use a person's session. Each `allowance` has its own
    count, and is named in the error.
    """
    site = site_of(request)
    scheme, _, secret = request.headers.get("authorization", "").strip().partition(" ")
    if scheme.lower() != "bearer":
        raise NotSignedIn(
            "This needs the header `Authorization: Bearer TOKEN`. See `signoff tokens create`."
        )
    found = site.service.peek(credentials.identify, "token", secret.strip())
    if found is None:
        raise NotSignedIn(
            "This token is unknown, expired or revoked. Make another with `signoff tokens create`."
        )
    caller, should_record_use = found
    is_counted = hasattr(request.state, "caller")  # A long poll is checked again after its wait.
    request.state.caller = caller
    if not is_counted:
        site.limit(site.settings.limits.token, allowance, caller.credential)
    if should_record_use:
        site.service.write_if_free(credentials.note_use, caller.credential)
    return caller


def _endpoint(
    route: Route, polls: long_polls.LongPolls
) -> Callable[[Request], Awaitable[Response]]:
    async def endpoint(request: Request) -> Response:
        with tracing.continuing(request.headers):
            body = await request.body()
            if long_polls.is_asked_for(route, request):
                # A separate rate limit, so that waiting never uses up the one that calls need.
                read = partial(_parse_request, route, request, body, "one token's waiting requests")
                await polls.hold(request, route, *await run_in_threadpool(read))
            return await run_in_threadpool(_respond, route, request, body)

    return endpoint


def _parse_request(
    route: Route, request: Request, body: bytes, allowance: str = "one token"
) -> tuple[Caller, dict[str, Any]]:
    caller = authenticate(request, allowance)
    access.require(caller, *route.roles)
    return caller, request_models.arguments(route, request, body, caller)


def _respond(route: Route, request: Request, body: bytes) -> Response:
    try:
        caller, arguments = _parse_request(route, request, body)
        arguments = {name: arguments[name] for name in route.signature.parameters}
        backend = CallerBackend(site_of(request).service, caller)
        if route in http_only.ROUTES:
            result = route.function(backend, **arguments)
        else:
            result = backend.send(route, arguments)
    except Paused as pause:
        return problems.respond(request, pause)
    except RecursionError:
        raise Invalid("A schema in this request refers to itself without end.") from None
    if route.types["return"] is type(None):
        return Response(status_code=204)
    if caller.role != "agent":  # An agent needs the real arguments of its own calls.
        result = _masked(result)
    if route.is_list:
        full = route.is_paged and len(result) == arguments["limit"]
        result = {"items": result, "next": result[-1].id if full else None}
    return Response(to_json(result), media_type="application/json")


def _masked(value: Any) -> Any:
    if isinstance(value, list):
        return [_masked(item) for item in value]
    if isinstance(value, Outcome):
        return value.model_copy(update={"review": masked(value.review)})
    return masked(value)
