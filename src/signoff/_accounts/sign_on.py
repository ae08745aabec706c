"""Keeping an account in step with what an identity provider says of its person."""

from __future__ import annotations

from dataclasses import dataclass, replace
from datetime import timedelta
from typing import TYPE_CHECKING, get_args

from signoff._accounts import credentials, people, sessions, users
from signoff._accounts.rows import CredentialKind, UserRow
from signoff._core.errors import Forbidden
from signoff._core.people import Role, folded
from signoff._core.reviewing import Actor
from signoff._core.translatable import say
from signoff._store import policies

if TYPE_CHECKING:
    from signoff._store.transaction import Tx


@dataclass(frozen=True)
class Profile:
    """What the provider decides about an account. None leaves a field as an admin set it."""

    email: str | None
    groups: list[str] | None
    roles: dict[Role, bool]
    """The roles that it gives and takes away, highest first, each with whether this one has it."""


def account_of(tx: Tx, subject: str) -> str | None:
    """The name of the account that this person has signed in to before."""
    row = tx.users.by_subject(subject)
    return row.id if row else None


def admit(tx: Tx, subject: str, name: str, profile: Profile, length: timedelta) -> str:
    """Begin a session and return its secret. `name` counts only at a person's first sign-in."""
    tx.state.lock()
    row = tx.users.by_subject(subject) or _first_sign_in(tx, subject, name, profile.email)
    users.caller(tx, row.id, "oidc")
    _follow(tx, row, profile)
    return sessions.begin(tx, row.id, length, "oidc")


def turn_away(tx: Tx, subject: str, profile: Profile) -> None:
    """Someone who is no longer admitted loses every way in, and the groups that they left."""
    tx.state.lock()
    if row := tx.users.by_subject(subject):
        # Nothing is mailed to them any more. The provider's address returns when they do.
        _follow(tx, row, replace(profile, email=profile.email and ""))
        people.end_links(tx, row.id)
        credentials.revoke_all(tx, row.id, *get_args(CredentialKind))
        row.password = None


def _first_sign_in(tx: Tx, subject: str, name: str, email: str | None) -> UserRow:
    row = users.named(tx, name) or _with_address(tx, email)
    row = row or users.find(tx, users.add(tx, name, Actor(name, via="oidc")).name)
    # A name can be chosen or reused at a provider, so it never opens an account that is in use.
    if row.subject or row.password:
        raise Forbidden(
            say(
                "Your name or address belongs to the account {name}, which signs in another way. "
                "Ask an admin.",
                name=row.id,
            )
        )
    row.subject = subject
    # An invitation would still give the account a password, which the provider cannot end.
    credentials.revoke_all(tx, row.id, "invitation", "entry", "session")
    return row


def _with_address(tx: Tx, email: str | None) -> UserRow | None:
    """With a second account for one mailbox, a person would count twice in a review."""
    alike = (row for row in tx.users.all() if email and folded(row.email or "") == folded(email))
    return next(alike, None)


def _follow(tx: Tx, row: UserRow, profile: Profile) -> None:
    otherwise: Role = "reviewer" if row.role in profile.roles else row.role
    role = next((role for role, has in profile.roles.items() if has), otherwise)
    groups = profile.groups and [*profile.groups, *_as_paths(tx, profile.groups)]
    users.update(
        tx, row.id, Actor(row.id, via="oidc"), role=role, groups=groups, email=profile.email
    )


def _as_paths(tx: Tx, groups: list[str]) -> set[str]:
    """Those of `groups` that the policy spells as Keycloak does, with a slash in front."""
    policy = policies.current(tx)
    asked = {stage.reviewers for rule in policy.rules for stage in rule.stages}
    named = {*policy.groups, *asked, *(rule.escalate_to for rule in policy.rules)}
    return {f"/{group}" for group in groups if f"/{group}" in named}
