"""Accounts, tokens and absences."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any, Protocol

from signoff._backends.route import (
    ADMIN,
    DECIDERS,
    OVERSEERS,
    PEOPLE,
    route,
)
from signoff._core.people import NewToken, Role, Token, User
from signoff._core.policy import Absence
from signoff._core.reviewing import Actor


class AccountOperations(Protocol):
    @route("GET /users", OVERSEERS)
    def list_users(self) -> list[User]:
        """List accounts."""

    @route("POST /users", ADMIN)
    def add_user(
        self,
        name: str,
        by: Actor,
        *,
        role: Role = "reviewer",
        groups: Sequence[str] = (),
        email: str | None = None,
    ) -> User:
        """Make an account."""

    @route("GET /users/{name}", OVERSEERS)
    def get_user(self, name: str) -> User:
        """Read an account."""

    @route("POST /users/{name}/update", ADMIN, idempotent=True)
    def update_user(
        self,
        name: str,
        by: Actor,
        *,
        role: Role | None = None,
        groups: Sequence[str] | None = None,
        email: str | None = None,
        disabled: bool | None = None,
        expected: dict[str, Any] | None = None,
    ) -> User:
        """Change an account."""

    @route("POST /users/{name}/rename", ADMIN)
    def rename_user(self, name: str, to: str, by: Actor) -> User:
        """Give an account another name."""

    @route("POST /users/{name}/invite", ADMIN)
    def invite_user(self, name: str, by: Actor) -> str:
        """Make the secret of a one-time link, `/setup?secret=…`, to choose a password."""

    @route("GET /tokens", PEOPLE)
    def list_tokens(self, user: str | None = None) -> list[Token]:
        """List tokens: as a reviewer, your own."""

    @route("POST /tokens", ADMIN)
    def create_token(
        self,
        by: Actor,
        *,
        user: str | None = None,
        agents: Sequence[str] = (),
        application: bool = False,
        label: str | None = None,
        valid_for: float | str | None = None,
    ) -> NewToken:
        """Make a token."""

    @route("POST /tokens/{id}/revoke", PEOPLE, idempotent=True)
    def revoke_token(self, id: str, by: Actor) -> Token:
        """Revoke a token: your own or, as an admin, any."""

    @route("GET /absences", PEOPLE)
    def list_absences(self) -> list[Absence]:
        """List who is away, or will be."""

    @route("POST /absences/{person}/begin", DECIDERS, idempotent=True)
    def begin_absence(
        self,
        person: str,
        until: datetime,
        stand_in: str | None,
        by: Actor,
        since: datetime | None = None,
    ) -> Absence:
        """Mark a person as away."""

    @route("POST /absences/{person}/end", DECIDERS)
    def end_absence(self, person: str, by: Actor) -> None:
        """End an absence."""
