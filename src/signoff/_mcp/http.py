"""The proxy in front of a streamable HTTP server."""

import asyncio
import ipaddress
import re
import secrets
import socket
from collections.abc import AsyncIterator, Callable, Coroutine
from contextlib import suppress
from typing import Any, TypeVar
from urllib.parse import urlsplit

import httpx2
import uvicorn
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response, StreamingResponse
from starlette.types import Receive, Scope, Send

from signoff._core import values
from signoff._core.errors import Invalid
from signoff._mcp import messages, sessions, upstream
from signoff._mcp.gate import Gate
from signoff._mcp.messages import INVALID_REQUEST, ClientRequest, Malformed, Message, Reply
from signoff._mcp.upstream import Upstream

T = TypeVar("T")

PATH = "/mcp"
_CREDENTIAL = re.compile(r"(?!mcp-|idempotency).*(auth|cookie|key|secret|token)")


async def serve(
    gate: Gate, url: str, host: str, port: int, announce: Callable[[str], None]
) -> None:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        raise Invalid(
            f"Cannot listen on {host}, port {port}: {error.strerror}. Change --host or --port."
        ) from None
    # A tool may take any time, and each client keeps a stream open.
    timeout, limits = httpx2.Timeout(None, connect=10), httpx2.Limits(max_connections=None)
    async with httpx2.AsyncClient(timeout=timeout, limits=limits) as http:
        proxy = _Proxy(gate, http, url, local=_is_loopback(host))
        config = uvicorn.Config(
            proxy, lifespan="off", ws="none", log_level="warning", interface="asgi3"
        )
        shown = f"[{host}]" if ":" in host else host
        announce(f"http://{shown}:{listener.getsockname()[1]}{PATH}")
        await _Server(config, proxy).serve([listener])


class _Server(uvicorn.Server):
    def __init__(self, config: uvicorn.Config, proxy: "_Proxy") -> None:
        super().__init__(config)
        self._proxy = proxy

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        for server in self.servers:
            server.close()
        await self._proxy.stop()
        await super().shutdown(sockets)


class _Proxy:
    def __init__(self, gate: Gate, http: httpx2.AsyncClient, url: str, local: bool) -> None:
        self._gate, self._http, self._url, self._local = gate, http, url, local
        self._paths = {PATH, urlsplit(url).path.rstrip("/")}
        self._salt = secrets.token_hex(8)
        self._waiting: dict[tuple[str, str], asyncio.Task[Reply]] = {}
        self._background: set[asyncio.Task[Any]] = set()
        self._stopping = asyncio.Event()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        with suppress(ClientDisconnect):
            request = Request(scope, receive)
            response = await self._respond(request)
            given, ours = (
                response.headers.get(sessions.HEADER),
                request.headers.get(sessions.HEADER),
            )
            if given and ours and given == sessions.read(ours).upstream:
                response.headers[sessions.HEADER] = ours
            await response(scope, receive, send)

    async def stop(self) -> None:
        await self._gate.drain()
        if self._background:
            await asyncio.wait(self._background, timeout=5)
        self._stopping.set()
        await self._gate.drain()

    async def _respond(self, request: Request) -> Response:
        if request.scope["path"].rstrip("/") not in self._paths:
            return _refuse(404, f"The MCP endpoint is {PATH}.")
        # The server sees our Host header, so it cannot detect DNS rebinding itself.
        addresses = (f"//{request.headers.get('host')}", request.headers.get("origin", "//[::1]"))
        if self._local and not all(map(_names_loopback, addresses)):
            return _refuse(403, "This proxy serves its own machine only. Address it as localhost.")
        headers = upstream.forwardable(request.headers)
        known = sessions.read(headers.pop(sessions.HEADER, None))
        headers |= {sessions.HEADER: known.upstream} if known.upstream else {}
        link = Upstream(self._http, self._url, headers)
        secret_headers = {
            name: value for name, value in link.headers.items() if _CREDENTIAL.match(name)
        }
        credentials = values.fingerprint(secret_headers)
        session = self._session(known.id, credentials)
        if request.method == "DELETE" and known.id and not known.upstream:
            self._in_background(self._gate.drain(session))
            return Response()
        if request.method == "DELETE" and self._gate.is_busy(session):
            self._in_background(self._end_later(link, session))
            return Response()
        if request.method != "POST":
            return await self._forward(request, link)

        body = bytearray()
        async for chunk in request.stream():
            body += chunk
            if len(body) > messages.LARGEST_REQUEST:
                return _refuse(413, messages.TOO_LARGE)
        try:
            parsed = messages.read(bytes(body))
        except Malformed as refusal:
            return _json(Reply(refusal.answer, 400))
        if isinstance(parsed, list):
            return await self._forward(request, link, parsed)
        if messages.is_call(parsed):
            outgoing: asyncio.Queue[Message | None] = asyncio.Queue()
            name = messages.client_name(parsed) or known.client
            # A grant is for a conversation, which clients that have no session must not share.
            session = session if known.id else self._session(None, credentials, name)
            incoming = ClientRequest(parsed, link, outgoing.put_nowait, session, credentials, name)
            return await self._call(request, incoming, outgoing)
        # Without a session, a request's id does not say which client sent it.
        if known.id and (
            waiting := self._waiting.get((session, messages.cancelled_id(parsed) or ""))
        ):
            waiting.cancel()
            return Response(status_code=202)
        response = await self._forward(request, link, parsed)
        if parsed.get("method") == "initialize" and response.status_code == 200:
            upstream_id = response.headers.get(sessions.HEADER)
            response.headers[sessions.HEADER] = sessions.new_id(
                messages.client_name(parsed), upstream_id
            )
        return response

    async def _call(
        self, request: Request, incoming: ClientRequest, outgoing: "asyncio.Queue[Message | None]"
    ) -> Response:
        """Answer with JSON, or with a stream if the server sends other messages first."""
        key = incoming.session, messages.id_of(incoming.request)
        answer = self._waiting[key] = self._in_background(self._gate.answer(incoming))
        answer.add_done_callback(lambda _: outgoing.put_nowait(None))
        answer.add_done_callback(lambda _: self._waiting.pop(key, None))
        disconnected = asyncio.create_task(request.receive())  # type: ignore[arg-type, var-annotated]
        disconnected.add_done_callback(lambda _: disconnected.cancelled() or answer.cancel())
        first = await outgoing.get()
        disconnected.cancel()

        def last() -> Reply:
            if answer.cancelled():
                text = "The request was cancelled. A call that had started goes on."
                return Reply(messages.error(incoming.request["id"], INVALID_REQUEST, text))
            return answer.result()

        async def events(message: Message | None) -> AsyncIterator[bytes]:
            try:
                while message is not None:
                    yield _event(message)
                    message = await outgoing.get()
                yield _event(last().message)
            finally:
                answer.cancel()

        if first is None:
            return _json(last())
        headers = {"cache-control": "no-cache"}
        return StreamingResponse(events(first), headers=headers, media_type="text/event-stream")

    async def _forward(
        self, request: Request, link: Upstream, body: Message | list[Message] | None = None
    ) -> Response:
        try:
            response = await link.send(
                request.method, b"" if body is None else messages.write(body)
            )
        except httpx2.HTTPError as error:
            return _json(upstream.unreachable(error))
        if response.is_redirect:
            await response.aclose()
            return _refuse(502, upstream.REDIRECT)
        chunks: asyncio.Queue[bytes | None] = asyncio.Queue(16)

        async def read() -> None:
            try:
                with suppress(httpx2.HTTPError):
                    async for chunk in response.aiter_bytes():
                        await chunks.put(chunk)
                await chunks.put(None)
            finally:
                await response.aclose()

        async def stream() -> AsyncIterator[bytes]:
            """A stream of notifications has no end, so it is ended when the proxy stops."""
            tasks = [asyncio.create_task(read()), asyncio.create_task(self._stopping.wait())]
            tasks[1].add_done_callback(lambda _: None if chunks.full() else chunks.put_nowait(None))
            try:
                while not self._stopping.is_set() and (chunk := await chunks.get()) is not None:
                    yield chunk
            finally:
                for task in tasks:
                    task.cancel()

        return StreamingResponse(
            stream(), response.status_code, upstream.forwardable(response.headers)
        )

    async def _end_later(self, link: Upstream, session: str) -> None:
        """Ending a session would make the server cancel the calls that have started in it."""
        await self._gate.drain(session)
        with suppress(httpx2.HTTPError):
            await (await link.send("DELETE")).aclose()

    def _in_background(self, work: Coroutine[Any, Any, T]) -> "asyncio.Task[T]":
        task = asyncio.create_task(work)
        self._background.add(task)
        task.add_done_callback(self._background.discard)
        return task

    def _session(self, id: str | None, credentials: str, client: str | None = None) -> str:
        return f"mcp-{values.fingerprint(self._salt, id, credentials, client)[:16]}"


def _is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return False


def _names_loopback(url: str) -> bool:
    try:
        return _is_loopback(urlsplit(url).hostname)
    except ValueError:
        return False


def _event(message: Message) -> bytes:
    return b"event: message\ndata: " + messages.write(message) + b"\n\n"


def _json(reply: Reply) -> Response:
    return Response(messages.write(reply.message), reply.status, reply.headers, "application/json")


def _refuse(status: int, text: str) -> Response:
    return _json(Reply(messages.error(None, INVALID_REQUEST, text), status))
