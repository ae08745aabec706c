"""Statements about accounts and credentials."""

import secrets
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime

from sqlalchemy import bindparam, select

from signoff._accounts.rows import CredentialRow, UserRow
from signoff._core.people import folded
from signoff._store.schema.accounts import credentials, memberships, signing_keys, users
from signoff._store.tracked import Tracked, insert_if_new

_USER = select(users).where(users.c.id == bindparam("id"))
_GROUPS = select(memberships.c.group_name).where(memberships.c.user_id == bindparam("id"))
_MEMBERS = select(memberships).where(memberships.c.folded == bindparam("group"))
_NAMES = select(users.c.id)
_ADMINS = _NAMES.where(users.c.role == "admin", ~users.c.disabled)
_BARRED = select(users.c.id).where(users.c.disabled | (users.c.role == "auditor"))
_BY_HASH = select(credentials).where(credentials.c.hash == bindparam("hash"))


class Users(Tracked[UserRow]):
    table = users
    row = UserRow

    def get(self, name: str) -> UserRow | None:
        return self._cached(name) or self._one(_USER, id=name)

    def by_subject(self, subject: str) -> UserRow | None:
        return self._one(select(users).where(users.c.subject == subject))

    def all(self) -> list[UserRow]:
        return sorted(self._all(select(users)), key=lambda user: user.id)

    def groups(self, name: str) -> list[str]:
        return sorted(self._connection.scalars(_GROUPS, {"id": name}))

    def groups_of_all(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        pairs = self._connection.execute(select(*memberships.c["group_name", "user_id"]))
        for group, name in sorted(map(tuple, pairs)):
            found[name].append(group)
        return found

    def set_groups(self, name: str, groups: Iterable[str]) -> None:
        self.flush()
        self._connection.execute(memberships.delete().where(memberships.c.user_id == name))
        if rows := [{"group_name": g, "folded": folded(g), "user_id": name} for g in groups]:
            self._connection.execute(memberships.insert(), rows)

    def members(self, group: str) -> list[tuple[str, str]]:
        """Each member of a group in any letter case, with how their account spells the group."""
        found = self._connection.execute(_MEMBERS, {"group": folded(group)})
        return [(row.user_id, row.group_name) for row in found]

    def admins(self) -> list[str]:
        self.flush()
        return sorted(self._connection.scalars(_ADMINS))

    def names(self) -> list[str]:
        self.flush()
        return list(self._connection.scalars(_NAMES))

    def rename(self, row: UserRow, name: str) -> UserRow:
        """The name is the key of other rows, so these move to a new row before the old one goes."""
        renamed, row.subject = replace(row, id=name), None
        self.add(renamed)
        self.flush()
        for table in (memberships, credentials):
            moved = table.update().where(table.c.user_id == row.id).values(user_id=name)
            self._connection.execute(moved)
        self._connection.execute(users.delete().where(users.c.id == row.id))
        del self._known[(row.id,)]
        return renamed

    def barred(self) -> frozenset[str]:
        """Those who cannot decide, whatever group lists them."""
        self.flush()
        return frozenset(self._connection.scalars(_BARRED))


class Credentials(Tracked[CredentialRow]):
    table = credentials
    row = CredentialRow

    def get(self, id: str) -> CredentialRow | None:
        return self._one(select(credentials).where(credentials.c.id == id))

    def by_hash(self, hash: str) -> CredentialRow | None:
        return self._one(_BY_HASH, hash=hash)

    def tokens(self) -> list[CredentialRow]:
        query = select(credentials).where(credentials.c.kind == "token")
        return self._all(query.order_by(credentials.c.created_at, credentials.c.id))

    def of_user(self, name: str | None) -> list[CredentialRow]:
        mine = credentials.c.user_id == name
        return self._all(select(credentials).where(mine, credentials.c.revoked_at.is_(None)))

    def forget_expired(self, now: datetime) -> None:
        """Tokens stay, as a record of who had access."""
        over = credentials.c.kind != "token", credentials.c.expires_at < now
        self._connection.execute(credentials.delete().where(*over))

    def signing_key(self) -> str:
        new = {"id": "server", "secret": secrets.token_urlsafe(32)}
        insert_if_new(self._connection, signing_keys, new)
        return str(self._connection.scalar(select(signing_keys.c.secret)))
