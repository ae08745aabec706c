"""Tokens, sessions and one-time links. Each is a random secret, and only its hash is stored."""

from __future__ import annotations

import hashlib
import secrets
from collections.abc import Sequence
from datetime import timedelta
from typing import TYPE_CHECKING, Any

from signoff._accounts import people, users
from signoff._accounts.rows import CredentialKind, CredentialRow
from signoff._core import clock, values
from signoff._core.errors import Conflict, Forbidden, Invalid, NotFound
from signoff._core.people import Caller, NewToken, Token
from signoff._core.reviewing import Actor
from signoff._core.translatable import say

if TYPE_CHECKING:
    from signoff._store.transaction import Tx

# Noting every use would turn each read into a write.
_USE_NOTED_EVERY = timedelta(minutes=5)


def tokens(tx: Tx, user: str | None = None) -> list[Token]:
    """Oldest first: one person's, or all. A reviewer sees only their own."""
    user = user and people.spelling(tx, user)
    if tx.caller and not tx.caller.sees_all:
        if user not in (None, tx.caller.name):
            raise Forbidden(say("Only an admin or an auditor sees another person's tokens."))
        user = tx.caller.name
    return [_token(row) for row in tx.credentials.tokens() if user in (None, row.user_id)]


def create_token(
    tx: Tx,
    by: Actor,
    *,
    user: str | None = None,
    agents: Sequence[str] = (),
    label: str | None = None,
    valid_for: float | str | None = None,
    seed: str | None = None,
) -> NewToken:
    """Make a token for a person, or for agents. A run that names no agent is the first one's."""
    if (user is None) == (not agents):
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
        label=values.name(label, say("The label")) if label else None,
    )
    tx.emit(state, "token.created", by=by.name, token=row.id, via=by.via, **_holder(row))
    return NewToken(**dict(_token(row)), secret=secret)


def revoke_token(tx: Tx, id: str, by: Actor) -> Token:
    """End a token at once. Only an admin can end another's."""
    state, row = tx.state.lock(), tx.credentials.get(values.name(id, "A token's id"))
    if row is None or row.kind != "token" or not (by.admin or row.user_id == by.name):
        raise NotFound(say("There is no token with that id. See `signoff tokens list`."))
    if row.revoked_at is None:
        row.revoked_at = tx.now
        tx.emit(state, "token.revoked", by=by.name, token=row.id, via=by.via, **_holder(row))
    return _token(row)


def id_in(text: str) -> str:
    """A token's id, given that or the whole token."""
    return text.strip().removeprefix("signoff_").partition("_")[0]


def identify(tx: Tx, kind: CredentialKind, secret: str) -> tuple[Caller, bool] | None:
    """Whom a token or a session stands for, and whether its use is due to be noted."""
    if (row := live(tx, kind, secret)) is None:
        return None
    due = kind == "token" and (row.used_at is None or row.used_at < tx.now - _USE_NOTED_EVERY)
    if row.user_id:
        return users.caller(tx, row.user_id, "api" if kind == "token" else "inbox", row.id), due
    agents = tuple(row.agents)
    return Caller(name=agents[0], role="agent", agents=agents, credential=row.id), due


def note_use(tx: Tx, id: str) -> None:
    if row := tx.credentials.get(id):
        row.used_at = tx.now


def signing_key(tx: Tx) -> str:
    return tx.credentials.signing_key()


def issue(
    tx: Tx,
    kind: CredentialKind,
    user: str | None,
    length: timedelta | None,
    seed: str | None = None,
    **fields: Any,
) -> tuple[CredentialRow, str]:
    """A `seed` stands in for chance, so that a form which is sent twice makes one credential."""
    if user is not None:
        account = users.find(tx, user)
        if account.disabled:
            raise Conflict(say("The account of {name} is disabled. Enable it first.", name=user))
        user = account.id
    id, secret = _made_from(kind, seed or secrets.token_hex(32))
    row = CredentialRow(
        id=id,
        kind=kind,
        hash=_hash(secret),
        user_id=user,
        created_at=tx.now,
        expires_at=tx.now + length if length else None,
        **fields,
    )
    return tx.credentials.add(row), secret


def issued(tx: Tx, kind: CredentialKind, seed: str) -> tuple[CredentialRow, str] | None:
    """What this seed has made already, if anything."""
    id, secret = _made_from(kind, seed)
    if tx.credentials.get(id) is None:
        return None
    if (row := live(tx, kind, secret)) is None:
        raise Conflict(say("This form was sent before, and what it made is no longer valid."))
    return row, secret


def live(tx: Tx, kind: CredentialKind, secret: str) -> CredentialRow | None:
    row = tx.credentials.by_hash(_hash(secret))
    if row is None or row.kind != kind or row.revoked_at:
        return None
    return None if row.expires_at and row.expires_at <= tx.now else row


def revoke_all(tx: Tx, user: str | None, *kinds: CredentialKind) -> None:
    for row in tx.credentials.of_user(user):
        if row.kind in kinds:
            row.revoked_at = tx.now


def _made_from(kind: CredentialKind, seed: str) -> tuple[str, str]:
    """An id and a secret."""
    digits = _hash(f"{kind} {seed}")
    id, secret = digits[:12], digits[12:60]
    # The prefix lets a secret scanner know a token, and the id tells an admin which to revoke.
    return id, f"signoff_{id}_{secret}" if kind == "token" else secret


def _hash(secret: str) -> str:
    """A secret of 192 random bits needs no slow hash."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def _holder(row: CredentialRow) -> dict[str, Any]:
    return {"user": row.user_id, "agents": row.agents or None, "label": row.label}


def _token(row: CredentialRow) -> Token:
    return Token.model_validate(vars(row) | {"user": row.user_id})
