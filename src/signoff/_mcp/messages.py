"""JSON-RPC messages, as far as the proxy reads them.

They stay plain dicts. The SDK's types would drop or refuse whatever is newer than they are.
"""

import json
import secrets
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Protocol

Message = dict[str, Any]

LARGEST_REQUEST = 10_000_000
TOO_LARGE = "A request can be 10 MB at the most. Pass a reference such as a file name instead."
PARSE_ERROR, INVALID_REQUEST, METHOD_NOT_FOUND = -32700, -32600, -32601
INVALID_PARAMS, INTERNAL_ERROR = -32602, -32603
PROTOCOL = "io.modelcontextprotocol/"
"""The prefix of the protocol's own keys in `_meta`."""

_MEMBERS = ("jsonrpc", "id", "method", "params", "result", "error")


class Malformed(Exception):
    """A message that is not passed on, since a server might read a tool call into it."""

    def __init__(self, code: int, text: str, id: Any = None) -> None:
        super().__init__(text)
        self.answer = error(id, code, text)


class ConnectionLost(Exception):
    """The server may have received a request, and its answer will not come."""


@dataclass(frozen=True)
class Reply:
    """A response, with the status and headers that it has over HTTP."""

    message: Message
    status: int = 200
    headers: dict[str, str] = field(default_factory=dict)

    @property
    def result(self) -> dict[str, Any] | None:
        found = self.message.get("result")
        return found if isinstance(found, dict) else None

    def to(self, incoming: "ClientRequest") -> "Reply":
        return Reply(self.message | {"id": incoming.request["id"]}, self.status, self.headers)


class Link(Protocol):
    """One client's connection to the server."""

    async def exchange(
        self, request: Message, relay: Callable[[Message], None], schema: Any = None
    ) -> Reply:
        """Send a request and wait for its response, or raise `ConnectionLost`.

        Related messages go to `relay`. `schema` is the tool's input schema.
        """


@dataclass(frozen=True, eq=False)
class ClientRequest:
    """One `tools/call` request of a client."""

    request: Message
    link: Link
    send: Callable[[Message], None]
    """Passes the client a message ahead of the response."""
    session: str
    credentials: str = ""
    """A hash of the client's credentials. Only equal ones share calls."""
    client: str | None = None

    @property
    def params(self) -> dict[str, Any]:
        return part(self.request, "params")

    @property
    def meta(self) -> dict[str, Any]:
        return part(self.params, "_meta")

    @property
    def envelope(self) -> dict[str, Any]:
        """What replaces the handshake from 2026-07-28 on. Empty in earlier versions."""
        if f"{PROTOCOL}protocolVersion" not in self.meta:
            return {}
        names = ("protocolVersion", "clientCapabilities", "clientInfo")
        return {key: self.meta[key] for name in names if (key := PROTOCOL + name) in self.meta}

    @property
    def tool(self) -> str:
        return str(self.params["name"])

    @property
    def args(self) -> dict[str, Any]:
        return part(self.params, "arguments")


def read(data: bytes) -> Message | list[Message]:
    """Parse what a client sent. It is serialized again for the server, so both read the same."""
    try:
        parsed = json.loads(data)
        json.dumps(parsed, allow_nan=False)
    except (ValueError, RecursionError) as problem:
        raise Malformed(PARSE_ERROR, f"The message is not JSON: {problem}.") from None
    if not isinstance(parsed, list):
        return _checked(parsed)
    batch = [_checked(each) for each in parsed]
    if any(map(is_call, batch)):
        raise Malformed(INVALID_REQUEST, "Send each tool call by itself, not in a batch.")
    return batch


def write(message: Message | list[Message]) -> bytes:
    return json.dumps(message, separators=(",", ":")).encode()


def of_server(data: bytes | str) -> Message:
    """Parse what a server sent. It is empty if that is not one message."""
    try:
        parsed = json.loads(data)
    except (ValueError, RecursionError):
        return {}
    return parsed if isinstance(parsed, dict) else {}


def part(message: Any, name: str) -> dict[str, Any]:
    """The member with this name if it is an object, and otherwise an empty one."""
    found = message.get(name) if isinstance(message, dict) else None
    return found if isinstance(found, dict) else {}


def is_call(message: Message) -> bool:
    return message.get("method") == "tools/call"


def cancelled_id(message: Message) -> str | None:
    """The id of the request that this message cancels, as `id_of` gives it."""
    if message.get("method") != "notifications/cancelled":
        return None
    return json.dumps(part(message, "params").get("requestId"))


def id_of(message: Message) -> str:
    return json.dumps(message.get("id"))


def client_name(message: Message) -> str | None:
    params = part(message, "params")
    about = part(params, "clientInfo") or part(part(params, "_meta"), f"{PROTOCOL}clientInfo")
    return as_name(about.get("name"))


def as_name(name: object) -> str | None:
    return name[:100] if isinstance(name, str) and name.strip() and name.isprintable() else None


def request(method: str, params: dict[str, Any]) -> Message:
    """A request of the proxy's own. A client cannot name its id, so it cannot cancel it."""
    id = f"signoff-{secrets.token_hex(8)}"
    return {"jsonrpc": "2.0", "id": id, "method": method, "params": params}


def error(id: Any, code: int, text: str) -> Message:
    return {"jsonrpc": "2.0", "id": id, "error": {"code": code, "message": text}}


def _checked(message: Any) -> Message:
    if not isinstance(message, dict):
        raise Malformed(INVALID_REQUEST, "A message must be a JSON object.")
    id = message.get("id")
    # Go's parser, for one, takes "Method" for "method".
    if odd := next((n for n in message if n not in _MEMBERS and n.casefold() in _MEMBERS), None):
        raise Malformed(INVALID_REQUEST, f"Write {odd!r} as {odd.casefold()!r}.", id)
    if not isinstance(message.get("method", ""), str):
        raise Malformed(INVALID_REQUEST, "A message's method must be text.", id)
    if is_call(message):
        params = part(message, "params")
        if not isinstance(id, str | int):
            raise Malformed(INVALID_REQUEST, "A tool call needs an id: text or a whole number.")
        if not isinstance(params.get("name"), str):
            raise Malformed(INVALID_PARAMS, "A tool call needs the tool's `name`.", id)
        if not isinstance(params.get("arguments"), dict | None):
            raise Malformed(INVALID_PARAMS, "A tool call's `arguments` must be an object.", id)
    return message
