"""Who has an account, who is in a group, and who is away.

Every review needs these answers, so they come from the store's cache of settings. Code that
changes an account, a membership or an absence must call `tx.settings_changed()` afterwards.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import TypeVar

from sqlalchemy import select

from signoff._core import values
from signoff._core.errors import Forbidden, NotFound
from signoff._core.people import Caller, Role, folded
from signoff._core.policy import Absence
from signoff._core.records import Record
from signoff._core.translatable import say
from signoff._store import policies
from signoff._store.marks import Marks
from signoff._store.row_table import RowTable
from signoff._store.schema import accounts as tables
from signoff._store.schema.policy import absences as absence_table
from signoff._store.transaction import Tx

R = TypeVar("R", bound=Record)

_NOTED_GROUP = "group:"


@dataclass(frozen=True, kw_only=True)
class UserRow:
    id: str
    """The person's name."""
    role: Role
    email: str | None = None
    disabled: bool = False
    password: str | None = None
    """The Argon2 hash of the password."""
    subject: str | None = None
    """The identity provider's id for this person."""
    created_at: datetime


USERS = RowTable(tables.users, UserRow)


# Accounts


def accounts(tx: Tx) -> Mapping[str, UserRow]:
    """Every account by its exact name, in order of name."""

    def load() -> dict[str, UserRow]:
        rows = (UserRow(**values) for values in tx.reader.execute(select(tables.users)).mappings())
        return {row.id: row for row in sorted(rows, key=lambda row: row.id)}

    return tx.cached("accounts", load)


def account(tx: Tx, name: str) -> UserRow | None:
    """The account with this name in any letter case."""
    by_folded_name = tx.cached(
        "accounts by folded name", lambda: {folded(row.id): row for row in accounts(tx).values()}
    )
    return accounts(tx).get(name) or by_folded_name.get(folded(name))


def require_account(tx: Tx, name: str) -> UserRow:
    if (row := account(tx, values.name(name, "A person's name"))) is None:
        raise NotFound(
            say("There is no account {name!r}. Make it with `signoff users add`.", name=name)
        )
    return row


def caller(tx: Tx, name: str, via: str, credential: str = "") -> Caller:
    """A person with their current role and groups. One who has no account is a reviewer."""
    row = account(tx, values.name(name, "A person's name"))
    name = row.id if row else canonical_name(tx, name)
    if row and row.disabled:
        raise Forbidden(say("The account of {name} is disabled. Ask an admin.", name=name))
    return Caller(
        name=name,
        role=row.role if row else "reviewer",
        groups=groups_served(tx, name),
        via=via,
        credential=credential,
    )


def admins(tx: Tx) -> tuple[str, ...]:
    """The names of the admins who are not disabled, in order."""

    def load() -> tuple[str, ...]:
        rows = accounts(tx).values()
        return tuple(row.id for row in rows if row.role == "admin" and not row.disabled)

    return tx.cached("admins", load)


def barred(tx: Tx) -> frozenset[str]:
    """Auditors and disabled people. They cannot decide, and nobody can stand in for them."""

    def load() -> frozenset[str]:
        rows = accounts(tx).values()
        return frozenset(row.id for row in rows if row.disabled or row.role == "auditor")

    return tx.cached("barred", load)


def barred_message(name: str) -> str:
    return say("{name} is disabled or an auditor, and so cannot decide reviews.", name=name)


# Names


def canonical_name(tx: Tx, name: str) -> str:
    """The spelling by which names are compared, since a name in any letter case is one person.

    It is the account's spelling, or else the policy's, or else the first that this transaction saw.
    """

    def load() -> dict[str, str]:
        in_policy = (each for names in policies.current(tx).groups.values() for each in names)
        return {folded(each): each for each in (*in_policy, *accounts(tx))}

    key = folded(name)
    if known := tx.cached("spellings", load).get(key):
        return known
    seen: dict[str, str] = tx.memo.setdefault("spellings", {})
    return seen.setdefault(key, name)


def canonical_names(tx: Tx, names: Iterable[str]) -> frozenset[str]:
    return frozenset(canonical_name(tx, name) for name in names)


def with_canonical_names(tx: Tx, record: R, *fields: str) -> R:
    """A copy of a record in which these fields, which hold people's names, are canonical."""
    given = {field: getattr(record, field) for field in fields}
    names = {field: canonical_name(tx, name) for field, name in given.items() if name}
    return record.model_copy(update=names)


# Groups


def members(tx: Tx, group: str | None) -> frozenset[str]:
    """The members of a group who can decide, which leaves out the barred."""
    if group is None:
        return frozenset()
    return tx.cached(("members", group), lambda: all_members(tx, group) - barred(tx))


def all_members(tx: Tx, group: str) -> frozenset[str]:
    """Everyone whom the policy or their account puts in a group, including the barred."""
    in_policy = policies.current(tx).groups.get(group, ())
    return members_by_account(tx, group) | canonical_names(tx, in_policy)


def members_by_account(tx: Tx, group: str) -> frozenset[str]:
    """Those whose account lists a group.

    The letter case of the group does not matter, unless the policy has that spelling as a group of
    its own, or picks the group by a value of the context. `acme` and `ACME` may be two tenants.
    """

    def load() -> frozenset[str]:
        policy = policies.current(tx)
        query = select(tables.memberships).where(tables.memberships.c.folded == folded(group))
        return frozenset(
            row.user_id
            for row in tx.reader.execute(query)
            if row.group_name == group
            or not (row.group_name in policy.groups or policy.is_picked(group))
        )

    return tx.cached(("members by account", group), load)


def account_groups(tx: Tx, name: str) -> tuple[str, ...]:
    """The groups that a person's account lists, in order and as the account spells them."""

    def load() -> tuple[str, ...]:
        query = select(tables.memberships.c.group_name).where(tables.memberships.c.user_id == name)
        return tuple(sorted(tx.reader.scalars(query)))

    return tx.cached(("account groups", name), load) if name in accounts(tx) else ()


def groups_of(tx: Tx, name: str) -> frozenset[str]:
    """A person's groups from the policy and their account, spelt as reviews spell them."""
    policy = policies.current(tx)
    found = set(policy_groups(tx).get(canonical_name(tx, name), ()))
    for group in account_groups(tx, name):
        candidates = () if group in policy.groups else _review_groups(tx)
        alike = (each for each in candidates if folded(each) == folded(group))
        found.update(
            [each for each in alike if each == group or not policy.is_picked(each)] or [group]
        )
    return frozenset(found)


def policy_groups(tx: Tx) -> Mapping[str, list[str]]:
    """For each person, the groups in which the policy lists them."""

    def load() -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for group, names in policies.current(tx).groups.items():
            for name in canonical_names(tx, names):
                found.setdefault(name, []).append(group)
        return found

    return tx.cached("policy groups", load)


def known_groups(tx: Tx) -> set[str]:
    """Every group that the policy, a review or an account names, in each spelling."""
    query = select(tables.memberships.c.group_name).distinct()
    of_accounts = tx.cached("groups of accounts", lambda: frozenset(tx.reader.scalars(query)))
    return _review_groups(tx) | of_accounts


def note_groups(tx: Tx, groups: Iterable[str | None]) -> None:
    """Record the groups that a review asks and the policy does not declare, with their spelling."""
    undeclared = set(filter(None, groups)) - policies.stored(tx).groups.keys()
    if new := undeclared and undeclared - _noted_groups(tx):
        tx.state.lock()  # Before the marks, or two writers could each hold what the other needs.
        for group in new:
            Marks(tx.connection).add(_NOTED_GROUP + group)
        tx.settings_changed()


def groups_served(tx: Tx, name: str) -> frozenset[str]:
    """A person's own groups, and those of the people for whom they stand in now."""
    return groups_of(tx, name).union(*(groups_of(tx, each) for each in stood_in_for(tx, name)))


def groups_affected_by(tx: Tx, name: str) -> frozenset[str]:
    """The groups whose reviews may need routing again if this person's account or absence changes.

    These are their own, those of anyone whose stand-in they are or will be, and for an admin the
    groups that have no members.
    """
    covered = (each.person for each in absences(tx).values() if each.stand_in == name)
    found = groups_of(tx, name).union(*(groups_of(tx, each) for each in covered))
    if name not in admins(tx):
        return found
    return found.union(group for group in _review_groups(tx) if not members(tx, group))


def _review_groups(tx: Tx) -> set[str]:
    """The groups that the policy declares, and any others that a review has asked."""
    return {*policies.current(tx).groups, *_noted_groups(tx)}


def _noted_groups(tx: Tx) -> frozenset[str]:
    return tx.cached("noted groups", lambda: frozenset(Marks(tx.reader).under(_NOTED_GROUP)))


# Absences


def absences(tx: Tx) -> Mapping[str, Absence]:
    """Each person's absence, whether it has begun or is planned."""

    def load() -> tuple[Absence, ...]:
        rows = tx.reader.execute(select(absence_table).order_by(absence_table.c.person))
        return tuple(
            Absence(person=r.person, since=r.since, until=r.until, stand_in=r.stand_in, by=r.actor)
            for r in rows
        )

    # The cache also holds those that have ended, because a cached value cannot depend on the time.
    key = f"absences in version {tx.state.version}"
    if key not in tx.memo:
        current = (each for each in tx.cached("absences", load) if each.until > tx.now)
        named = (with_canonical_names(tx, each, "person", "stand_in") for each in current)
        tx.memo[key] = {absence.person: absence for absence in named}
    found: dict[str, Absence] = tx.memo[key]
    return found


def away(tx: Tx) -> dict[str, Absence]:
    """The absences of those who are away now."""
    return {
        person: absence
        for person, absence in absences(tx).items()
        if (absence.since or tx.now) <= tx.now < absence.until
    }


def stood_in_for(tx: Tx, name: str) -> list[str]:
    """The absent people in whose place this person may decide now."""
    absent = (person for person, absence in away(tx).items() if absence.stand_in == name)
    return [person for person in absent if person not in barred(tx)]
