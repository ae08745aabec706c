"""Single sign-on: creating and updating accounts from what an identity provider reports."""

from dataclasses import dataclass, replace
from datetime import timedelta
from typing import get_args

from sqlalchemy import select

from signoff._accounts import credentials, people, sessions, users
from signoff._accounts.credentials import CredentialKind
from signoff._accounts.people import USERS, UserRow
from signoff._core.errors import Forbidden
from signoff._core.people import Role, folded
from signoff._core.reviewing import Actor
from signoff._core.translatable import say
from signoff._policy import group_templates
from signoff._store import policies
from signoff._store.schema import accounts as tables
from signoff._store.transaction import Tx


@dataclass(frozen=True)
class Profile:
    """What the provider decides about an account. None leaves a field as an admin set it."""

    email: str | None
    groups: list[str] | None
    roles: dict[Role, bool]
    """The roles that the provider controls, highest first, and whether this person has each."""


def account_of(tx: Tx, subject: str) -> str | None:
    """The name of the account that this person has signed in to before."""
    row = _by_subject(tx, subject)
    return row.id if row else None


def sign_in(tx: Tx, subject: str, name: str, profile: Profile, length: timedelta) -> str:
    """Begin a session and return its secret. `name` counts only at a person's first sign-in."""
    tx.state.lock()
    row = _by_subject(tx, subject) or _first_sign_in(tx, subject, name, profile.email)
    people.caller(tx, row.id, "oidc")  # This refuses a disabled account.
    _apply_profile(tx, row, profile)
    return sessions.begin(tx, row.id, length, "oidc")


def revoke_access(tx: Tx, subject: str, profile: Profile) -> None:
    """Revoke all access of a person whom the provider no longer admits, and update their groups."""
    tx.state.lock()
    if row := _by_subject(tx, subject):
        # Removing the address stops their mail. Their next sign-in puts it back.
        _apply_profile(tx, row, replace(profile, email=profile.email and ""))
        credentials.expire_review_links(tx, row.id)
        credentials.revoke_all(tx, row.id, *get_args(CredentialKind))
        if row.password:
            users.save(tx, row, password=None)


def _first_sign_in(tx: Tx, subject: str, name: str, email: str | None) -> UserRow:
    row = people.account(tx, name) or _by_email(tx, email)
    row = row or people.require_account(tx, users.add(tx, name, Actor(name, via="oidc")).name)
    # A name can be chosen or reused at a provider, so it never opens an account that is in use.
    if row.subject or row.password:
        raise Forbidden(
            say(
                "Your name or address belongs to the account {name}, which signs in another way. "
                "Ask an admin.",
                name=row.id,
            )
        )
    # An invitation would still give the account a password, which the provider cannot end.
    credentials.revoke_all(tx, row.id, "invitation", "entry", "session")
    return users.save(tx, row, subject=subject)


def _by_subject(tx: Tx, subject: str) -> UserRow | None:
    return USERS.first(tx, select(tables.users).where(tables.users.c.subject == subject))


def _by_email(tx: Tx, email: str | None) -> UserRow | None:
    """With a second account for one mailbox, a person would count twice in a review."""
    rows = people.accounts(tx).values()
    alike = (row for row in rows if email and folded(row.email or "") == folded(email))
    return next(alike, None)


def _apply_profile(tx: Tx, row: UserRow, profile: Profile) -> None:
    otherwise: Role = "reviewer" if row.role in profile.roles else row.role
    role = next((role for role, has in profile.roles.items() if has), otherwise)
    groups = profile.groups and [*profile.groups, *_keycloak_paths(tx, profile.groups)]
    users.update(
        tx, row.id, Actor(row.id, via="oidc"), role=role, groups=groups, email=profile.email
    )


def _keycloak_paths(tx: Tx, groups: list[str]) -> set[str]:
    """Those of `groups` that the policy spells as Keycloak does, with a slash in front."""
    policy = policies.current(tx)
    named = {*policy.groups, *(name for rule in policy.rules for name in rule.groups)}
    return {f"/{group}" for group in groups if group_templates.covers(named, f"/{group}")}
