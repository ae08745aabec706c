"""`so.grants`: consent that a person gives in advance."""

import builtins
from typing import Literal

from signoff._backends.protocol import Backend
from signoff._core import clock
from signoff._core.policy import Grant, GrantStatus
from signoff._core.reviewing import Actor


class Grants:
    """Make grants from your own interface, where you know who the person is, never from a tool."""

    def __init__(self, backend: Backend) -> None:
        self._backend = backend

    def create(
        self,
        tool: str,
        *,
        conversation: str,
        when: str | None = None,
        uses: int = 1,
        valid_for: clock.Duration = "10m",
        by: str,
        comment: str | None = None,
    ) -> Grant:
        """Let calls of `tool` skip the `waivable` rules, if they meet the CEL condition `when`."""
        length = clock.duration(valid_for, "`valid_for`")
        return self._backend.create_grant(
            tool, conversation, when, uses, length, Actor(by), comment
        )

    def list(
        self,
        status: GrantStatus | Literal["all"] | None = "active",
        conversation: str | None = None,
        tool: str | None = None,
        limit: int = 100,
        after: str | None = None,
    ) -> builtins.list[Grant]:
        """Oldest first. `status="all"` or None lists all, and `after` is the last id seen."""
        return self._backend.list_grants(status, conversation, tool, limit, after)

    def revoke(self, id: str, *, by: str) -> Grant:
        return self._backend.revoke_grant(id, Actor(by))
