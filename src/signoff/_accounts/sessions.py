"""Signing in and out, passwords and invitations.

A password arrives here already hashed, because hashing is too slow to do in a transaction.
"""

from datetime import timedelta
from typing import Any

from signoff._accounts import credentials, people, users
from signoff._accounts.credentials import CredentialKind, CredentialRow
from signoff._core.errors import NotFound
from signoff._core.people import User
from signoff._core.reviewing import Actor
from signoff._core.translatable import say
from signoff._store.transaction import Tx

LINK_LASTS = timedelta(days=3)


def password_of(tx: Tx, name: str) -> tuple[str, str] | None:
    """The name as the account spells it, and the hash of its password."""
    row = people.account(tx, name)
    return (row.id, row.password) if row and row.password and not row.disabled else None


def begin(tx: Tx, name: str, length: timedelta, via: str) -> str:
    """Sign a person in, and return the secret of the session."""
    state = tx.state.lock()
    credentials.delete_expired(tx)
    _, secret = credentials.issue(tx, "session", name, length)
    state.emit("user.signed_in", by=name, user=name, via=via)
    return secret


def end(tx: Tx, secret: str) -> None:
    if row := credentials.find_valid(tx, "session", secret):
        credentials.revoke(tx, row)


def set_password(tx: Tx, name: str, password: str, by: Actor) -> None:
    """Set a password, and end the account's sessions and all links that were sent for it."""
    state = tx.state.lock()
    name = users.save(tx, people.require_account(tx, name), password=password).id
    credentials.revoke_all(tx, name, "session", "invitation", "entry")
    credentials.expire_review_links(tx, name)
    state.emit("user.password_set", by=by.name, user=name, via=by.via)


def invite(tx: Tx, name: str, by: Actor, seed: str | None = None) -> str:
    """Make a one-time link for choosing a password, and return its secret. Older ones end."""
    state, name = tx.state.lock(), people.require_account(tx, name).id
    if seed and (made := credentials.issued(tx, "invitation", seed)):
        return made[1]
    credentials.revoke_all(tx, name, "invitation")
    _, secret = credentials.issue(tx, "invitation", name, LINK_LASTS, seed)
    state.emit("user.invited", by=by.name, user=name, via=by.via)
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
    """The secret of a link that creates the first admin. None if an admin can already sign in."""
    if not users.lacks_admin(tx):
        return None
    return credentials.issue(tx, "invitation", None, LINK_LASTS)[1]


def invited(tx: Tx, secret: str) -> User | None:
    """Whom an invitation is for. None if it is for the first admin, who has no account yet."""
    row = _valid_link(tx, "invitation", secret)
    return users.get(tx, row.user_id) if row.user_id else None


def accept(tx: Tx, secret: str, name: str, password: str | None, length: timedelta) -> str:
    """Use up an invitation, and begin a session. Only the first admin chooses the `name`."""
    tx.state.lock()
    row = _valid_link(tx, "invitation", secret)
    credentials.revoke_all(tx, row.user_id, "invitation")
    name = row.user_id or _first_admin(tx, name)
    if password:
        set_password(tx, name, password, Actor(name, via="link"))
    return begin(tx, name, length, "link")


def make_sign_in_link(tx: Tx, name: str) -> str:
    """The secret of a one-time link that signs a person in."""
    return credentials.issue(tx, "entry", name, LINK_LASTS)[1]


def use_sign_in_link(tx: Tx, secret: str, length: timedelta) -> str:
    """Use up a sign-in link, and begin a session."""
    tx.state.lock()
    row = _valid_link(tx, "entry", secret)
    credentials.revoke(tx, row)
    return begin(tx, str(row.user_id), length, "link")


def _first_admin(tx: Tx, name: str) -> str:
    by = Actor(name.strip(), via="link")
    if row := people.account(tx, name):
        return users.update(tx, row.id, by, role="admin", disabled=False).name
    return users.add(tx, name, by, role="admin").name


def _valid_link(tx: Tx, kind: CredentialKind, secret: str) -> CredentialRow:
    row = credentials.find_valid(tx, kind, secret)
    if row is None or (row.user_id is None and not users.lacks_admin(tx)):
        raise NotFound(
            say(
                "This link has been used or has expired. Ask an admin for a new one, or make one "
                "with `signoff users invite NAME`."
            )
        )
    return row
