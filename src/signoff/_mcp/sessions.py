"""The session ids that HTTP clients are given.

Up to 2025-11-25 a client gives its name once, and the policy needs it at every call. So the name
travels in the id, where it outlasts the proxy and needs no session at the server.
"""

import re
import secrets
from dataclasses import dataclass

from signoff._mcp import messages

HEADER = "mcp-session-id"
_OURS = re.compile(r"signoff\.((?:[0-9a-f]{2})*)\.[0-9a-f]+\.(.*)")


@dataclass(frozen=True)
class Session:
    id: str | None
    client: str | None
    upstream: str | None
    """The server's own id, if it gave one."""


def new_id(client: str | None, upstream: str | None) -> str:
    return f"signoff.{(client or '').encode().hex()}.{secrets.token_hex(8)}.{upstream or ''}"


def read(id: str | None) -> Session:
    if not (parts := _OURS.fullmatch(id or "")):
        return Session(id, None, id)
    name = bytes.fromhex(parts[1]).decode(errors="replace")
    return Session(id, messages.as_name(name), parts[2] or None)
