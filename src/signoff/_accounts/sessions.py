"""Signing in and out. A password arrives here as its hash, which is too slow for a transaction."""

from __future__ import annotations

from datetime import timedelta
from typing import TYPE_CHECKING, Any

from signoff._accounts import credentials, people, users
from signoff._accounts.rows import CredentialKind, CredentialRow
from signoff._core.errors import NotFound
from signoff._core.people import User
from signoff._core.reviewing import Actor
from signoff._core.translatable import say

if TYPE_CHECKING:
    from signoff._store.transaction import Tx

LINK_LASTS = timedelta(days=3)


def password_of(tx: Tx, name: str) -> tuple[str, str] | None:
    """The name as the account spells it, and the hash of its password."""
    row = users.named(tx, name)
    return (row.id, row.password) if row and row.password and not row.disabled else None


def begin(tx: Tx, name: str, length: timedelta, via: str) -> str:
    """Sign a person in, and return the secret of the session."""
    state = tx.state.lock()
    tx.credentials.forget_expired(tx.now)
    _, secret = credentials.issue(tx, "session", name, length)
    tx.emit(state, "user.signed_in", by=name, user=name, via=via)
    return secret


def end(tx: Tx, secret: str) -> None:
    if row := credentials.live(tx, "session", secret):
        row.revoked_at = tx.now


def set_password(tx: Tx, name: str, password: str, by: Actor) -> None:
    """Whoever knew the old password, or holds an older link, is signed out."""
    state = tx.state.lock()
    row = users.find(tx, name)
    name, row.password = row.id, password
    credentials.revoke_all(tx, name, "session", "invitation", "entry")
    people.end_links(tx, name)
    tx.emit(state, "user.password_set", by=by.name, user=name, via=by.via)


def invite(tx: Tx, name: str, by: Actor, seed: str | None = None) -> str:
    """The secret of a one-time link at which a person chooses a password. It ends older links."""
    state, name = tx.state.lock(), users.find(tx, name).id
    if seed and (made := credentials.issued(tx, "invitation", seed)):
        return made[1]
    credentials.revoke_all(tx, name, "invitation")
    _, secret = credentials.issue(tx, "invitation", name, LINK_LASTS, seed)
    tx.emit(state, "user.invited", by=by.name, user=name, via=by.via)
    return secret


def add_invited(
    tx: Tx, /, name: str, by: Actor, seed: str | None, **account: Any
) -> tuple[str, str]:
    """Make an account and its invitation, once for each seed. Returns the name and the secret."""
    tx.state.lock()
    if seed and (made := credentials.issued(tx, "invitation", seed)):
        return str(made[0].user_id), made[1]
    name = users.add(tx, name, by, **account).name
    return name, invite(tx, name, by, seed)


def invite_first_admin(tx: Tx) -> str | None:
    """The secret of a link that makes an admin, unless there is one who can sign in."""
    if not users.lacks_admin(tx):
        return None
    return credentials.issue(tx, "invitation", None, LINK_LASTS)[1]


def invited(tx: Tx, secret: str) -> User | None:
    """Whom an invitation is for. None is the first admin, who has yet to choose a name."""
    row = _link(tx, "invitation", secret)
    return users.get(tx, row.user_id) if row.user_id else None


def accept(tx: Tx, secret: str, name: str, password: str | None, length: timedelta) -> str:
    """Use up an invitation, and begin a session. Only the first admin chooses the `name`."""
    tx.state.lock()
    row = _link(tx, "invitation", secret)
    credentials.revoke_all(tx, row.user_id, "invitation")
    name = row.user_id or _first_admin(tx, name)
    if password:
        set_password(tx, name, password, Actor(name, via="link"))
    return begin(tx, name, length, "link")


def entry(tx: Tx, name: str) -> str:
    """The secret of a one-time link that signs a person in."""
    return credentials.issue(tx, "entry", name, LINK_LASTS)[1]


def enter(tx: Tx, secret: str, length: timedelta) -> str:
    tx.state.lock()
    row = _link(tx, "entry", secret)
    row.revoked_at = tx.now
    return begin(tx, str(row.user_id), length, "link")


def _first_admin(tx: Tx, name: str) -> str:
    by = Actor(name.strip(), via="link")
    if row := users.named(tx, name):
        return users.update(tx, row.id, by, role="admin", disabled=False).name
    return users.add(tx, name, by, role="admin").name


def _link(tx: Tx, kind: CredentialKind, secret: str) -> CredentialRow:
    row = credentials.live(tx, kind, secret)
    if row is None or (row.user_id is None and not users.lacks_admin(tx)):
        raise NotFound(
            say(
                "This link has been used or has expired. Ask an admin for a new one, or make one "
                "with `signoff users invite NAME`."
            )
        )
    return row
