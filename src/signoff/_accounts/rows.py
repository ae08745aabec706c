"""Accounts and credentials as the service sees them."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from signoff._core.people import Role

CredentialKind = Literal["token", "session", "invitation", "entry"]
"""An invitation is a link to choose a password. An entry is a link that only signs in."""


@dataclass(kw_only=True)
class UserRow:
    id: str
    """The person's name."""
    role: Role
    email: str | None = None
    disabled: bool = False
    password: str | None = None
    """Its Argon2 hash."""
    subject: str | None = None
    """Who this is to the identity provider."""
    created_at: datetime


@dataclass(kw_only=True)
class CredentialRow:
    id: str
    kind: CredentialKind
    hash: str
    user_id: str | None = None
    """None in an agent's token, and in the invitation of the first admin."""
    agents: list[str] = field(default_factory=list)
    label: str | None = None
    created_at: datetime
    expires_at: datetime | None = None
    used_at: datetime | None = None
    revoked_at: datetime | None = None
