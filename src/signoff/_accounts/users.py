"""Adding, changing and renaming people's accounts."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, get_args

from sqlalchemy import select

from signoff._accounts import absences, credentials, pending_reviews, people
from signoff._accounts.credentials import CredentialKind
from signoff._accounts.people import USERS, UserRow
from signoff._core import values
from signoff._core.errors import Conflict, Invalid
from signoff._core.people import Role, User, folded
from signoff._core.reviewing import Actor
from signoff._core.translatable import say
from signoff._grants import grants
from signoff._store.marks import Marks
from signoff._store.schema import accounts as tables
from signoff._store.transaction import Tx

_SIGN_IN_METHODS, _LISTED = "ways in", "listed people"
_FIELDS = {"name": say("The name"), "group": say("The group"), "email": say("The email")}


def everyone(tx: Tx) -> list[User]:
    groups: dict[str, list[str]] = {}
    for row in tx.connection.execute(select(tables.memberships)):
        groups.setdefault(row.user_id, []).append(row.group_name)
    return [_user(row, groups.get(name, ())) for name, row in people.accounts(tx).items()]


def get(tx: Tx, name: str) -> User:
    row = people.require_account(tx, name)
    return _user(row, people.account_groups(tx, row.id))


def add(
    tx: Tx,
    name: str,
    by: Actor,
    *,
    role: Role = "reviewer",
    groups: Sequence[str] = (),
    email: str | None = None,
) -> User:
    """Make an account. It has no password until the person follows an invitation."""
    state, name = tx.state.lock(), _free_name(tx, name)
    row = UserRow(id=name, role=_role(role), email=_email(email), created_at=tx.now)
    user = _user(USERS.insert(tx, row), _groups(groups))
    _save_groups(tx, name, user.groups)
    tx.settings_changed()
    pending_reviews.reroute(tx, people.groups_affected_by(tx, name), [name])
    state.emit("user.added", by=by.name, user=name, role=role, groups=user.groups, via=by.via)
    return user


def update(
    tx: Tx,
    name: str,
    by: Actor,
    *,
    role: Role | None = None,
    groups: Sequence[str] | None = None,
    email: str | None = None,
    disabled: bool | None = None,
    expected: dict[str, Any] | None = None,
) -> User:
    """Change what is given. An empty `email` removes it, and disabling revokes every credential.

    Nothing changes unless the account's fields still have the values in `expected`.
    """
    state, row = tx.state.lock(), people.require_account(tx, name)
    before = get(tx, row.id)
    if any(dict(before).get(field) != value for field, value in (expected or {}).items()):
        raise Conflict(
            say("The account of {name} has changed meanwhile. Check it, and try again.", name=name)
        )
    fields: dict[str, Any] = {
        "role": row.role if role is None else _role(role),
        "email": row.email if email is None else _email(email),
        "disabled": row.disabled if disabled is None else disabled,
    }
    after = _user(replace(row, **fields), before.groups if groups is None else _groups(groups))
    changed = {field for field, value in after if value != getattr(before, field)}
    if changed:
        affected = people.groups_affected_by(tx, row.id)
        _save_groups(tx, row.id, after.groups)
        save(tx, row, **fields)
        # A change from the command line or the identity provider can be undone without an admin.
        if by.via in ("api", "inbox") and _is_admin(before) and not _is_admin(after):
            _check_an_admin_remains(tx, row, by)
        _revoke_outdated_access(tx, before, after)
        pending_reviews.reroute(tx, affected | people.groups_affected_by(tx, row.id), [row.id])
    if row.id in people.barred(tx):  # A grant is a decision made in advance.
        grants.revoke_all_of(tx, row.id, by)
    if changed:
        sides: dict[str, Any] = {
            "before": before.model_dump(include=changed),
            "after": after.model_dump(include=changed),
        }
        state.emit("user.changed", by=by.name, user=row.id, via=by.via, **sides)
    return after


def rename(tx: Tx, name: str, to: str, by: Actor) -> User:
    """The account keeps its groups, sessions, tokens and absence. History keeps the old name."""
    state, row = tx.state.lock(), people.require_account(tx, name)
    old, new = row.id, _free_name(tx, to, row.id)
    if new == old:
        return get(tx, old)
    if folded(new) != folded(old):
        _check_not_in_open_review(tx, old)
        _check_not_listed(tx, old)
        replace_review_links(tx, old)
    affected = people.groups_affected_by(tx, old)
    absences.rename(tx, old, new)
    grants.rename_grantor(tx, old, new)
    pending_reviews.reassign(tx, old, new)
    _rename_row(tx, row, new)
    pending_reviews.reroute(tx, affected | people.groups_of(tx, new), [new])
    sides: dict[str, Any] = {"before": {"name": old}, "after": {"name": new}}
    state.emit("user.changed", by=by.name, user=new, via=by.via, **sides)
    return get(tx, new)


def save(tx: Tx, row: UserRow, **fields: Any) -> UserRow:
    """Write these fields of an account, with no check and no event."""
    row = USERS.update(tx, row, **fields)
    tx.settings_changed()
    return row


def replace_review_links(tx: Tx, name: str) -> None:
    """End the links that were mailed to a person, and notify them again of what waits for them."""
    credentials.expire_review_links(tx, name)
    pending_reviews.notify_again(tx, name)


def lacks_admin(tx: Tx) -> bool:
    """Whether no admin has a password or has signed in through the identity provider."""
    return not any(row.password or row.subject for row in _admins(tx))


def note_settings(tx: Tx, *, passwords: bool, provider: bool, listed: Iterable[str]) -> None:
    """Record how a server's settings let people sign in, and whom they list under `people`."""
    marks = Marks(tx.connection)
    marks.replace(_SIGN_IN_METHODS, "password" * passwords + " provider" * provider)
    marks.replace(_LISTED, "\n".join(sorted(map(folded, listed))))


def _user(row: UserRow, groups: Iterable[str]) -> User:
    return User(
        name=row.id,
        role=row.role,
        groups=sorted(groups),
        email=row.email,
        disabled=row.disabled,
        has_password=row.password is not None,
        external=row.subject is not None,
        created_at=row.created_at,
    )


def _save_groups(tx: Tx, name: str, groups: Iterable[str]) -> None:
    tx.connection.execute(tables.memberships.delete().where(tables.memberships.c.user_id == name))
    if rows := [{"group_name": each, "folded": folded(each), "user_id": name} for each in groups]:
        tx.connection.execute(tables.memberships.insert(), rows)


def _rename_row(tx: Tx, row: UserRow, name: str) -> None:
    """Other rows refer to the name, so they move to a new row before the old row is deleted."""
    USERS.update(tx, row, subject=None)  # Two rows cannot have the same subject.
    USERS.insert(tx, replace(row, id=name))
    for table in (tables.memberships, tables.credentials):
        tx.connection.execute(table.update().where(table.c.user_id == row.id).values(user_id=name))
    tx.connection.execute(tables.users.delete().where(tables.users.c.id == row.id))
    tx.settings_changed()


def _admins(tx: Tx) -> list[UserRow]:
    return [people.accounts(tx)[name] for name in people.admins(tx)]


def _is_admin(user: User) -> bool:
    return user.role == "admin" and not user.disabled


def _check_an_admin_remains(tx: Tx, leaving: UserRow, by: Actor) -> None:
    """An admin who has only been invited does not count, since the link may be lost or expire."""
    ways = Marks(tx.connection).read(_SIGN_IN_METHODS) or "password provider"

    def signs_in(row: UserRow) -> bool:
        return bool((row.password and "password" in ways) or (row.subject and "provider" in ways))

    if (signs_in(leaving) or leaving.id == by.name) and not any(map(signs_in, _admins(tx))):
        raise Conflict(
            say(
                "{name} is the last admin who can sign in. Make someone else an admin, and have "
                "them sign in first.",
                name=leaving.id,
            )
        )


def _revoke_outdated_access(tx: Tx, before: User, after: User) -> None:
    """A disabled account loses all access. Links sent to an old address may be a stranger's now."""
    readdressed = folded(before.email or "") != folded(after.email or "")
    if readdressed or before.disabled != after.disabled:
        replace_review_links(tx, after.name)
    if after.disabled:
        credentials.revoke_all(tx, after.name, *get_args(CredentialKind))
    elif readdressed and before.email:
        credentials.revoke_all(tx, after.name, "invitation", "entry")


def _free_name(tx: Tx, name: str, own: str | None = None) -> str:
    """Check a new name for an account. `own` is its present name, if it is being renamed."""
    name = _clean(name, "name")
    if "/" in name or name in (".", ".."):  # It is part of the address of the account's page.
        why = say("A person's name cannot hold a slash, or be only dots.")
        raise Invalid(why, fields={"name": "cannot be part of an address"})
    if (same := people.account(tx, name)) and same.id != own:
        raise Conflict(
            say("There is already an account {name!r}. See `signoff users list`.", name=same.id)
        )
    return name


def _check_not_in_open_review(tx: Tx, name: str) -> None:
    """Under a new name a person could approve a second time, or approve their own request."""
    if id := pending_reviews.first_involving(tx, name):
        raise Conflict(
            say(
                "{name} has requested or approved review {id}, which is still open. Rename "
                "the account once that review is closed.",
                name=name,
                id=id,
            )
        )


def _check_not_listed(tx: Tx, name: str) -> None:
    """If the old name stayed listed, it would be a second reviewer with no account to disable."""
    in_settings = folded(name) in Marks(tx.connection).read(_LISTED).split("\n")
    if in_settings or name in people.policy_groups(tx):
        where = say("`people` in the server's settings") if in_settings else say("the policy")
        raise Conflict(
            say(
                "{name} is named in {where}. Put the new name there in its place, and then rename "
                "the account.",
                name=name,
                where=where,
            )
        )


def _clean(text: str, field: str) -> str:
    try:
        return values.name(text, _FIELDS[field]).strip()
    except Invalid as error:
        raise Invalid(error.args[0], fields={field: str(error)}) from None


def _role(role: Role) -> Role:
    if role not in get_args(Role):
        roles = ", ".join(get_args(Role))
        raise Invalid(
            say("There is no role {role!r}. Use one of: {roles}.", role=role, roles=roles)
        )
    return role


def _groups(groups: Sequence[str]) -> set[str]:
    return {_clean(group, "group") for group in groups if group.strip()}


def _email(email: str | None) -> str | None:
    if not email or not email.strip():
        return None
    if not re.fullmatch(r"[^@\s,;]+@[^@\s,;]+", email := _clean(email, "email")):
        raise Invalid(
            say("{email!r} is not a mail address.", email=email),
            fields={"email": "is not one address"},
        )
    return email
