"""People's accounts."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, get_args

from signoff._accounts import absences, people
from signoff._accounts.rows import UserRow
from signoff._core import values
from signoff._core.errors import Conflict, Forbidden, Invalid, NotFound
from signoff._core.people import Caller, Role, User, folded
from signoff._core.reviewing import Actor
from signoff._core.translatable import say
from signoff._grants import grants

if TYPE_CHECKING:
    from signoff._store.transaction import Tx

_WAYS_IN, _LISTED = "ways in", "listed people"
_FIELDS = {"name": say("The name"), "group": say("The group"), "email": say("The email")}


def everyone(tx: Tx) -> list[User]:
    groups = tx.users.groups_of_all()
    return [view(tx, row, groups.get(row.id, [])) for row in tx.users.all()]


def get(tx: Tx, name: str) -> User:
    return view(tx, find(tx, name))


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
    row = tx.users.add(UserRow(id=name, role=_role(role), email=_email(email), created_at=tx.now))
    tx.users.set_groups(name, _groups(groups))
    people.forget(tx)
    people.changed(tx, people.groups_concerned(tx, name), [name])
    user = view(tx, row)
    tx.emit(state, "user.added", by=by.name, user=name, role=role, groups=user.groups, via=by.via)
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
    state, row = tx.state.lock(), find(tx, name)
    before, concerned = view(tx, row), people.groups_concerned(tx, row.id)
    if any(dict(before).get(field) != value for field, value in (expected or {}).items()):
        raise Conflict(
            say("The account of {name} has changed meanwhile. Check it, and try again.", name=name)
        )
    if role is not None:
        row.role = _role(role)
    if email is not None:
        row.email = _email(email)
    if groups is not None:
        tx.users.set_groups(row.id, _groups(groups))
    if disabled is not None:
        row.disabled = disabled
    after = view(tx, row)
    people.forget(tx)
    # The command line and the identity provider need no admin to undo what they did.
    if by.via in ("api", "inbox") and _is_admin(before) and not _is_admin(after):
        _keep_an_admin(tx, row, by)
    _end_access(tx, before, after)
    if row.id in people.barred(tx):  # A grant is a decision made in advance.
        for grant in grants.active_of(tx, row.id):
            grants.revoke(tx, grant.id, replace(by, admin=True))
    if changed := {field for field, value in after if value != getattr(before, field)}:
        people.changed(tx, concerned | people.groups_concerned(tx, row.id), [row.id])
        sides: dict[str, Any] = {
            "before": before.model_dump(include=changed),
            "after": after.model_dump(include=changed),
        }
        tx.emit(state, "user.changed", by=by.name, user=row.id, via=by.via, **sides)
    return after


def rename(tx: Tx, name: str, to: str, by: Actor) -> User:
    """The account keeps its groups, sessions, tokens and absence. History keeps the old name."""
    state, row = tx.state.lock(), find(tx, name)
    old, new = row.id, _free_name(tx, to, row)
    if new == old:
        return view(tx, row)
    if folded(new) != folded(old):
        _check_uncounted(tx, old)
        _check_unlisted(tx, old)
        people.end_links(tx, old, resend=True)
    concerned = people.groups_concerned(tx, old)
    absences.rename(tx, old, new)
    for grant in grants.active_of(tx, old):
        grant.actor = new
    people.routes(tx).hand_on(old, new)
    row = tx.users.rename(row, new)
    people.changed(tx, concerned | people.groups_of(tx, new), [new])
    sides: dict[str, Any] = {"before": {"name": old}, "after": {"name": new}}
    tx.emit(state, "user.changed", by=by.name, user=new, via=by.via, **sides)
    return view(tx, row)


def caller(tx: Tx, name: str, via: str, credential: str = "") -> Caller:
    """A person as they stand now. One with no account is a reviewer in the policy's groups."""
    row = tx.users.get(values.name(name, "A person's name")) or named(tx, name)
    name = row.id if row else people.spelling(tx, name)
    if row and row.disabled:
        raise Forbidden(say("The account of {name} is disabled. Ask an admin.", name=name))
    return Caller(
        name=name,
        role=row.role if row else "reviewer",
        groups=people.groups_served(tx, name),
        via=via,
        credential=credential,
    )


def lacks_admin(tx: Tx) -> bool:
    """Whether no admin has a way of their own to sign in."""
    return not any(row.password or row.subject for row in _admins(tx))


def note_settings(tx: Tx, *, passwords: bool, provider: bool, listed: Iterable[str]) -> None:
    """Keep how a server's settings let people sign in, and whom they list under `people`."""
    ways = "password" * passwords + " provider" * provider
    for mark, value in (_WAYS_IN, ways), (_LISTED, "\n".join(sorted(map(folded, listed)))):
        if people.marks(tx).lock(mark) != value:
            people.marks(tx).move(mark, value)


def named(tx: Tx, name: str) -> UserRow | None:
    """The account with this name in any letter case."""
    alike = (each for each in tx.users.names() if folded(each) == folded(name))
    return next(map(tx.users.get, alike), None)


def find(tx: Tx, name: str) -> UserRow:
    if (row := named(tx, values.name(name, "A person's name"))) is None:
        raise NotFound(
            say("There is no account {name!r}. Make it with `signoff users add`.", name=name)
        )
    return row


def view(tx: Tx, row: UserRow, groups: list[str] | None = None) -> User:
    return User(
        name=row.id,
        role=row.role,
        groups=tx.users.groups(row.id) if groups is None else groups,
        email=row.email,
        disabled=row.disabled,
        has_password=row.password is not None,
        external=row.subject is not None,
        created_at=row.created_at,
    )


def _admins(tx: Tx) -> list[UserRow]:
    return [row for row in tx.users.all() if row.role == "admin" and not row.disabled]


def _is_admin(user: User) -> bool:
    return user.role == "admin" and not user.disabled


def _keep_an_admin(tx: Tx, leaving: UserRow, by: Actor) -> None:
    """An admin who is only invited does not count: the link may be lost, or run out."""
    ways = people.marks(tx).read(_WAYS_IN) or "password provider"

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


def _end_access(tx: Tx, before: User, after: User) -> None:
    """What was sent to a wrong address may be in a stranger's hands."""
    readdressed = folded(before.email or "") != folded(after.email or "")
    if readdressed or before.disabled != after.disabled:
        people.end_links(tx, after.name, resend=True)
    for credential in tx.credentials.of_user(after.name):
        is_link = credential.kind in ("invitation", "entry")
        if after.disabled or (is_link and readdressed and before.email):
            credential.revoked_at = tx.now


def _free_name(tx: Tx, name: str, own: UserRow | None = None) -> str:
    name = _clean(name, "name")
    if "/" in name or name in (".", ".."):  # It is part of the address of the account's page.
        why = say("A person's name cannot hold a slash, or be only dots.")
        raise Invalid(why, fields={"name": "cannot be part of an address"})
    if (same := named(tx, name)) and same is not own:
        raise Conflict(
            say("There is already an account {name!r}. See `signoff users list`.", name=same.id)
        )
    return name


def _check_uncounted(tx: Tx, name: str) -> None:
    """Under a new name a person could approve a second time, or approve their own request."""
    for id, voices in people.routes(tx).voices():
        if folded(name) in map(folded, filter(None, voices)):
            raise Conflict(
                say(
                    "{name} has requested or approved review {id}, which is still open. Rename "
                    "the account once that review is closed.",
                    name=name,
                    id=id,
                )
            )


def _check_unlisted(tx: Tx, name: str) -> None:
    """A name that is left behind would be a reviewer of its own, whom nobody has disabled."""
    in_settings = folded(name) in (people.marks(tx).read(_LISTED) or "").split("\n")
    if in_settings or name in people.listed(tx):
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
