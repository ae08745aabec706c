"""Who uses a server: people with accounts, and programs with tokens."""

import unicodedata
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from signoff._core.records import Record
from signoff._core.reviewing import Actor

Role = Literal["reviewer", "admin", "auditor"]
Program = Literal["agent", "application"]
"""An application signs its own users in, and passes on what they confirm or answer."""


def folded(name: str) -> str:
    """A person's or a group's name in a form that is the same for all its spellings."""
    return unicodedata.normalize("NFKC", name).strip().casefold()


def token_id(text: str) -> str:
    """A token's id, from text that is either the id or the whole token."""
    return text.strip().removeprefix("signoff_").partition("_")[0]


class User(Record):
    """A person's account."""

    name: str
    role: Role
    groups: list[str]
    """The groups that the account lists. The policy may list the person in more."""
    email: str | None
    disabled: bool
    has_password: bool
    external: bool
    """True once the identity provider has signed this person in."""
    created_at: datetime


class Token(Record):
    """A credential for the API. It stands for a `user`, for `agents`, or for an `application`."""

    id: str
    user: str | None
    agents: list[str]
    application: bool = False
    """True if it only answers for requesters: in the runs of `agents`, or with none, in any run."""
    label: str | None
    created_at: datetime
    expires_at: datetime | None
    used_at: datetime | None
    """When it was last used, to within a few minutes."""
    revoked_at: datetime | None


class NewToken(Token):
    secret: str
    """What goes after `Bearer`. Only its hash is stored, so it cannot be shown again."""


@dataclass(frozen=True, kw_only=True)
class Caller:
    """The person or program behind a request, with the role and groups that they have now."""

    name: str
    role: Role | Program
    groups: frozenset[str] = frozenset()
    """Their groups from their account and the policy, and those of anyone they stand in for."""
    agents: tuple[str, ...] = ()
    via: str = "api"
    credential: str = ""
    """The id of the token or session."""

    @property
    def actor(self) -> Actor:
        return Actor(self.name, admin=self.role == "admin", via=self.via)

    @property
    def sees_all(self) -> bool:
        return self.role in ("admin", "auditor")

    @property
    def acts(self) -> bool:
        """Whether this is someone who may decide and steer at all."""
        return self.role in ("admin", "reviewer")


class Me(Record):
    """Whom a token stands for."""

    name: str
    role: Role | Program
    groups: list[str]
    agents: list[str]
