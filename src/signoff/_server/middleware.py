"""Middleware for every request: the path prefix, size limit, security headers and log."""

import logging
import time
import traceback

from fastapi import Request
from fastapi.concurrency import run_in_threadpool
from prometheus_client import Counter, Histogram
from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from signoff._server import problems
from signoff._server.http_errors import TooLarge
from signoff._server.site import Site

log = logging.getLogger("signoff.server")

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; font-src 'self'; "
        "connect-src 'self'; manifest-src 'self'; form-action 'self'; frame-ancestors 'none'; "
        "base-uri 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class RequestMiddleware:
    def __init__(self, app: ASGIApp, site: Site) -> None:
        self._app, self._site = app, site
        self._requests = Counter(
            "signoff_http_requests", "Answers.", ["route", "status"], registry=site.metrics
        )
        self._seconds = Histogram(
            "signoff_http_request_seconds",
            "Time to answer.",
            ["route"],
            buckets=(0.005, 0.025, 0.1, 0.5, 2.5),
            registry=site.metrics,
        )
        secure = site.url.startswith("https:")
        self._headers = _HEADERS | (
            {"Strict-Transport-Security": "max-age=31536000"} if secure else {}
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        self._add_prefix(scope)
        state, began, status = scope.setdefault("state", {}), time.monotonic(), 0

        async def answer(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status, headers = message["status"], MutableHeaders(scope=message)
                for name, value in self._headers.items():
                    headers.setdefault(name, value)
                if cookies := state.get("cookies"):
                    headers.append("Set-Cookie", cookies.headers["set-cookie"])
            await send(message)

        try:
            await self._app(scope, await self._within_limit(scope, receive), answer)
        except ClientDisconnect:
            pass
        except Exception as error:
            if not isinstance(error, TooLarge):
                # The exception's message is left out, as it may quote a secret argument.
                where = "".join(traceback.format_tb(error.__traceback__))
                log.error("%s failed with %s:\n%s", _route(scope), type(error).__name__, where)
                error = RuntimeError("The server failed. Its log says where.")
            if not status:
                response = await run_in_threadpool(problems.respond, Request(scope), error)
                await response(scope, receive, answer)
        self._record(scope, status, time.monotonic() - began - state.get("waited", 0))

    def _record(self, scope: Scope, status: int, seconds: float) -> None:
        route, caller = _route(scope), scope["state"].get("caller")
        self._requests.labels(route, status).inc()
        self._seconds.labels(route).observe(seconds)
        line = {"route": route, "status": status, "ms": round(seconds * 1000, 1)}
        line["caller"] = caller and caller.name
        # Workers and open pages send many requests, so successes are logged at debug level.
        level = logging.INFO if status >= 400 else logging.DEBUG
        log.log(level, "%s %s %s ms %a", *line.values(), extra=line)

    def _add_prefix(self, scope: Scope) -> None:
        """Make the path start with the prefix, whether or not a proxy has removed it."""
        prefix = scope["root_path"] = self._site.prefix
        if not f"{scope['path']}/".startswith(f"{prefix}/"):
            scope["path"] = prefix + scope["path"]
            scope["raw_path"] = prefix.encode() + scope["raw_path"]
        elif scope["path"] == prefix:
            scope["path"], scope["raw_path"] = f"{prefix}/", f"{prefix}/".encode()

    async def _within_limit(self, scope: Scope, receive: Receive) -> Receive:
        """Read the whole body here, because a form parser would report `TooLarge` as bad input."""
        limit = self._site.settings.limits.request
        size = int(Headers(scope=scope).get("content-length", 0))
        chunks, more, read = [], True, 0
        while more and max(size, read) <= limit:
            message = await receive()
            if message["type"] == "http.disconnect":
                raise ClientDisconnect
            chunks.append(message.get("body", b""))
            read, more = read + len(chunks[-1]), message.get("more_body", False)
        if max(size, read) > limit:
            raise TooLarge(
                f"This request is over the limit of {limit / 1e6:g} MB. Send less, or raise "
                "`limits.request` in the server's settings."
            )
        unread = [{"type": "http.request", "body": b"".join(chunks)}]

        async def replay() -> Message:
            return unread.pop() if unread else await receive()

        return replay


def _route(scope: Scope) -> str:
    """The route's pattern, for logs and metrics. The real URL can contain a link's secret."""
    # FastAPI puts only its own routes in the scope, not those from `add_route`.
    plain = (r for r in scope["app"].routes if getattr(r, "endpoint", r) is scope.get("endpoint"))
    route = scope.get("route") or next(plain, None)
    if scope["method"] not in (getattr(route, "methods", None) or ()):
        return "other"  # Otherwise a caller could create any number of metric labels.
    return f"{scope['method']} {getattr(route, 'path_format', '-')}"
