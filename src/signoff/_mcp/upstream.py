"""The proxy's connection to a streamable HTTP server."""

import asyncio
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import httpx2
from mcp.shared import inbound

from signoff._mcp import messages
from signoff._mcp.messages import ConnectionLost, Message, Reply, part

_HOP_BY_HOP = re.compile(
    "accept-encoding|connection|content-encoding|content-length|date|expect|host|keep-alive|"
    "proxy-authorization|server|te|trailer|transfer-encoding|upgrade"
)
_MOST_RESUMPTIONS = 5
"""How many times in a row a stream may break without an event before the proxy gives up."""
REDIRECT = (
    "The MCP server answered with a redirect, which would lead around the gate. Give `signoff mcp` "
    "the address that it redirects to."
)


def forwardable(headers: Mapping[str, str]) -> dict[str, str]:
    return {k.lower(): v for k, v in headers.items() if not _HOP_BY_HOP.fullmatch(k.lower())}


def unreachable(error: httpx2.HTTPError) -> Reply:
    # The error's own message is left out, since it can quote a URL or a header with a key.
    text = f"The MCP server cannot be reached ({type(error).__name__})."
    return Reply(messages.error(None, messages.INTERNAL_ERROR, text), 502)


@dataclass(frozen=True)
class Upstream:
    """Speaks to the server with one client's headers: its session, version and credentials."""

    http: httpx2.AsyncClient
    url: str
    headers: dict[str, str]

    async def send(
        self, method: str, body: bytes = b"", headers: dict[str, str] | None = None
    ) -> httpx2.Response:
        raw = [(k, v.encode("latin-1")) for k, v in (headers or self.headers).items()]
        # `build_request` would add cookies that the server set for other clients.
        request = httpx2.Request(
            method,
            self.url,
            headers=[(name.encode(), value) for name, value in raw],
            content=body or None,
            extensions={"timeout": self.http.timeout.as_dict()},
        )
        return await self.http.send(request, stream=True)

    async def exchange(
        self, request: Message, relay: Callable[[Message], None], schema: Any = None
    ) -> Reply:
        try:
            response = await self.send(
                "POST", messages.write(request), self._headers_for(request, schema)
            )
        except (httpx2.ConnectError, httpx2.ConnectTimeout) as error:
            return unreachable(error)
        except httpx2.HTTPError:
            raise ConnectionLost("a broken connection to the MCP server") from None
        try:
            if response.is_success and _is_stream(response):
                return await self._follow(response, request["id"], relay)
            return _reply(response, await response.aread())
        except httpx2.HTTPError:
            raise ConnectionLost("a broken connection to the MCP server") from None
        finally:
            await response.aclose()

    def _headers_for(self, request: Message, schema: Any) -> dict[str, str]:
        """From 2026-07-28 on, headers mirror the body, which a person may have edited."""
        mirrors = (inbound.MCP_NAME_HEADER, inbound.MCP_PARAM_HEADER_PREFIX.lower())
        headers = {k: v for k, v in self.headers.items() if not k.startswith(mirrors)}
        if inbound.MCP_METHOD_HEADER not in headers:
            return headers
        headers[inbound.MCP_METHOD_HEADER] = request["method"]
        if messages.is_call(request):
            params = request["params"]
            headers[inbound.MCP_NAME_HEADER] = inbound.encode_header_value(params["name"])
            if inbound.find_invalid_x_mcp_header(schema) is None:
                mirrored = inbound.x_mcp_header_map(schema)
                headers |= inbound.mcp_param_headers(mirrored, params["arguments"])
        return headers

    async def _follow(
        self, response: httpx2.Response, id: str, relay: Callable[[Message], None]
    ) -> Reply:
        """Read a stream to its response. A server may close it and expect us to come back."""
        last, pause, failures = "", 1.0, 0
        while True:
            try:
                async for event in httpx2.EventSource(response, max_event_size=None):
                    last, failures = event.id or last, 0
                    pause = pause if event.retry is None else event.retry / 1000
                    message = messages.of_server(event.data)
                    if "method" in message:
                        relay(message)
                    elif message and message.get("id") in (id, None):
                        return Reply(message)
                failures = 0  # A clean close, which a server that expects polling makes.
            except httpx2.HTTPError:
                failures += 1
            finally:
                await response.aclose()
            if not last or failures > _MOST_RESUMPTIONS:
                raise ConnectionLost("the end of the MCP server's stream")
            await asyncio.sleep(pause)
            response = await self.send("GET", headers=self.headers | {"last-event-id": last})


def _is_stream(response: httpx2.Response) -> bool:
    return str(response.headers.get("content-type", "")).lower().startswith("text/event-stream")


def _reply(response: httpx2.Response, body: bytes) -> Reply:
    message, status = messages.of_server(body), response.status_code
    if response.is_redirect:
        return Reply(messages.error(None, messages.INTERNAL_ERROR, REDIRECT), 502)
    if response.is_success and ("result" in message or part(message, "error")):
        return Reply(message)
    text = f"HTTP status {status} from the MCP server"
    if not response.is_client_error:
        raise ConnectionLost(text)  # A gateway may time out while the server is still working.
    if "code" not in part(message, "error"):
        message = messages.error(None, messages.INTERNAL_ERROR, f"{text}.")
    headers = {k: v for k, v in forwardable(response.headers).items() if k != "content-type"}
    return Reply(message, status, headers)
