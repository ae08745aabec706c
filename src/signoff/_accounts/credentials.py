"""Tokens, sessions and one-time links. Each is a random secret, and only its hash is stored."""

import hashlib
import secrets
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from typing import Any, Literal

from sqlalchemy import bindparam, select

from signoff._accounts import people
from signoff._core import clock, values
from signoff._core.errors import Conflict, Forbidden, Invalid, NotFound
from signoff._core.people import Caller, NewToken, Token, folded
from signoff._core.reviewing import Actor
from signoff._core.translatable import say
from signoff._store.row_table import RowTable
from signoff._store.schema.accounts import credentials, signing_keys
from signoff._store.schema.channels import links
from signoff._store.statements import insert_if_new
from signoff._store.transaction import Tx

CredentialKind = Literal["token", "session", "invitation", "entry"]
"""An invitation is a link for choosing a password. An entry is a link that only signs in."""

# Recording every use of a token would turn each read into a write.
_USE_NOTED_EVERY = timedelta(minutes=5)
_LONG_AGO = datetime(1970, 1, 1, tzinfo=UTC)


@dataclass(frozen=True, kw_only=True)
class CredentialRow:
    id: str
    kind: CredentialKind
    hash: str
    user_id: str | None = None
    """None in a program's token, and in the invitation of the first admin."""
    agents: list[str] = field(default_factory=list)
    application: bool = False
    label: str | None = None
    created_at: datetime
    expires_at: datetime | None = None
    used_at: datetime | None = None
    revoked_at: datetime | None = None


_CREDENTIALS = RowTable(credentials, CredentialRow)
_BY_HASH = select(credentials).where(credentials.c.hash == bindparam("hash"))


def tokens(tx: Tx, user: str | None = None) -> list[Token]:
    """One person's tokens or all tokens, oldest first. A reviewer sees only their own."""
    user = user and people.canonical_name(tx, user)
    if tx.caller and not tx.caller.sees_all:
        if user not in (None, tx.caller.name):
            raise Forbidden(say("Only an admin or an auditor sees another person's tokens."))
        user = tx.caller.name
    query = select(credentials).where(credentials.c.kind == "token")
    rows = _CREDENTIALS.all(tx, query.order_by(credentials.c.created_at, credentials.c.id))
    return [_token(row) for row in rows if user in (None, row.user_id)]


def create_token(
    tx: Tx,
    by: Actor,
    *,
    user: str | None = None,
    agents: Sequence[str] = (),
    application: bool = False,
    label: str | None = None,
    valid_for: float | str | None = None,
    seed: str | None = None,
) -> NewToken:
    """Make a token for a person, for agents, or for an application that may be limited to agents.

    With an agent's token, a run that names no agent gets the first agent.
    """
    if application and user is not None:
        raise Invalid(say("An application’s token is not a person’s. Leave the person out."))
    if not application and (user is None) == (not agents):
        raise Invalid(say("A token is for a person or for agents. Name one or the other."))
    state = tx.state.lock()
    if seed and (made := issued(tx, "token", seed)):
        return NewToken(**dict(_token(made[0])), secret=made[1])
    row, secret = issue(
        tx,
        "token",
        user,
        None if valid_for is None else clock.duration(valid_for, "`valid_for`"),
        seed,
        agents=list(dict.fromkeys(values.name(agent, say("An agent's name")) for agent in agents)),
        application=application,
        label=values.name(label, say("The label")) if label else None,
    )
    state.emit("token.created", by=by.name, token=row.id, via=by.via, **_event_data(row))
    return NewToken(**dict(_token(row)), secret=secret)


def revoke_token(tx: Tx, id: str, by: Actor) -> Token:
    """Revoke a token. Only an admin can revoke someone else's."""
    state, row = tx.state.lock(), _CREDENTIALS.get(tx, values.name(id, "A token's id"))
    if row is None or row.kind != "token" or not (by.admin or row.user_id == by.name):
        raise NotFound(say("There is no token with that id. See `signoff tokens list`."))
    if row.revoked_at is None:
        row = revoke(tx, row)
        state.emit("token.revoked", by=by.name, token=row.id, via=by.via, **_event_data(row))
    return _token(row)


def identify(tx: Tx, kind: CredentialKind, secret: str) -> tuple[Caller, bool] | None:
    """The caller behind a token or a session, and whether `note_use` should be called for it."""
    if (row := find_valid(tx, kind, secret)) is None:
        return None
    due = kind == "token" and (row.used_at is None or row.used_at < tx.now - _USE_NOTED_EVERY)
    if row.user_id:
        return people.caller(tx, row.user_id, "api" if kind == "token" else "inbox", row.id), due
    agents = tuple(row.agents)
    if row.application:
        return Caller(name=row.id, role="application", agents=agents, credential=row.id), due
    return Caller(name=agents[0], role="agent", agents=agents, credential=row.id), due


def note_use(tx: Tx, id: str) -> None:
    _CREDENTIALS.update_where(tx, credentials.c.id == id, used_at=tx.now)


def signing_key(tx: Tx) -> str:
    """The secret with which every server on this store signs. The first to ask creates it."""
    new = {"id": "server", "secret": secrets.token_urlsafe(32)}
    insert_if_new(tx.connection, signing_keys, new)
    return str(tx.connection.scalar(select(signing_keys.c.secret)))


def issue(
    tx: Tx,
    kind: CredentialKind,
    user: str | None,
    length: timedelta | None,
    seed: str | None = None,
    **fields: Any,
) -> tuple[CredentialRow, str]:
    """Store a new credential, and return it with its secret.

    The secret is derived from `seed` if there is one, so that `issued` recognizes a form that was
    submitted twice.
    """
    if user is not None:
        account = people.require_account(tx, user)
        if account.disabled:
            raise Conflict(say("The account of {name} is disabled. Enable it first.", name=user))
        user = account.id
    id, secret = _id_and_secret(kind, seed or secrets.token_hex(32))
    row = CredentialRow(
        id=id,
        kind=kind,
        hash=_hash(secret),
        user_id=user,
        created_at=tx.now,
        expires_at=tx.now + length if length else None,
        **fields,
    )
    return _CREDENTIALS.insert(tx, row), secret


def issued(tx: Tx, kind: CredentialKind, seed: str) -> tuple[CredentialRow, str] | None:
    """The credential that was already issued from this seed, and its secret."""
    id, secret = _id_and_secret(kind, seed)
    if _CREDENTIALS.get(tx, id) is None:
        return None
    if (row := find_valid(tx, kind, secret)) is None:
        raise Conflict(say("This form was sent before, and what it made is no longer valid."))
    return row, secret


def find_valid(tx: Tx, kind: CredentialKind, secret: str) -> CredentialRow | None:
    """The credential with this secret, unless it has expired or been revoked."""
    row = _CREDENTIALS.first(tx, _BY_HASH, hash=_hash(secret))
    if row is None or row.kind != kind or row.revoked_at:
        return None
    return None if row.expires_at and row.expires_at <= tx.now else row


def revoke(tx: Tx, row: CredentialRow) -> CredentialRow:
    return _CREDENTIALS.update(tx, row, revoked_at=tx.now)


def revoke_all(tx: Tx, user: str | None, *kinds: CredentialKind) -> None:
    theirs = credentials.c.user_id == user, credentials.c.kind.in_(kinds)
    _CREDENTIALS.update_where(tx, *theirs, credentials.c.revoked_at.is_(None), revoked_at=tx.now)


def expire_review_links(tx: Tx, name: str) -> None:
    """End the links for deciding reviews that were sent to a person, under any spelling."""
    unexpired = links.c.expires_at > tx.now
    holders = tx.connection.scalars(select(links.c.person).where(unexpired).distinct())
    theirs = links.c.person.in_([each for each in holders if folded(each) == folded(name)])
    # The time is long past, so that they have expired even for a server whose clock is behind.
    tx.connection.execute(links.update().where(unexpired, theirs).values(expires_at=_LONG_AGO))


def delete_expired(tx: Tx) -> None:
    """Delete expired sessions and links. Tokens stay, as a record of who had access."""
    expired = credentials.c.kind != "token", credentials.c.expires_at < tx.now
    tx.connection.execute(credentials.delete().where(*expired))


def _id_and_secret(kind: CredentialKind, seed: str) -> tuple[str, str]:
    digits = _hash(f"{kind} {seed}")
    id, secret = digits[:12], digits[12:60]
    # The prefix lets a secret scanner know a token, and the id tells an admin which to revoke.
    return id, f"signoff_{id}_{secret}" if kind == "token" else secret


def _hash(secret: str) -> str:
    """A secret of 192 random bits needs no slow hash."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def _event_data(row: CredentialRow) -> dict[str, Any]:
    holder = {"user": row.user_id, "agents": row.agents or None}
    return holder | {"application": row.application or None, "label": row.label}


def _token(row: CredentialRow) -> Token:
    return Token.model_validate(vars(row) | {"user": row.user_id})
