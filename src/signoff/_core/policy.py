"""The public records about the policy, absences and grants."""

from datetime import datetime
from pathlib import PureWindowsPath
from typing import Literal

from signoff._core.records import Record

Kind = Literal["tool", "agent"]


class Publication(Record):
    """A policy as it was published."""

    id: str
    """A hash of what the policy means, whatever its comments and spelling."""
    source: str
    applied: bool
    """True if it came from `apply`, which no `policy=` can undo."""
    by: str | None
    at: datetime
    warnings: list[str] = []


class PolicyFile(Record):
    """A file that a process named with `policy=`, and the id of the policy that it held."""

    host: str
    path: str
    policy: str

    @property
    def name(self) -> str:
        return PureWindowsPath(self.path).name  # It takes either kind of slash.

    def is_at(self, other: "PolicyFile") -> bool:
        return (self.host, self.path) == (other.host, other.path)


class Names(Record):
    """The tools and agents that programs have defined or called."""

    tools: list[str] = []
    agents: list[str] = []
    idle_options: dict[str, list[str]] = {}
    """For each agent, the tools that its adapter has options for and that it lacks."""

    def of(self, kind: Kind) -> list[str]:
        return self.tools if kind == "tool" else self.agents


class Absence(Record):
    """A person who is away or will be, and who decides in their place."""

    person: str
    since: datetime | None = None
    """When it begins, if it was planned ahead."""
    until: datetime
    stand_in: str | None
    by: str


GrantStatus = Literal["active", "used", "expired", "revoked"]


class Grant(Record):
    """A person's consent in advance, for one tool in one conversation."""

    id: str
    status: GrantStatus
    tool: str
    conversation: str
    when: str | None
    uses: int
    used: int
    by: str
    comment: str | None
    created_at: datetime
    expires_at: datetime
    revoked_by: str | None
