"""What the delivery queue needs to know of a channel's settings."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import timedelta
from typing import Literal

from signoff._policy import group_templates

Updates = Literal["always", "at the end", "never"]
"""When a channel can change a message that it has sent."""


@dataclass(frozen=True, kw_only=True)
class ChannelSpec:
    """A channel's settings, without its address and its secrets."""

    name: str
    role: Literal["feed", "messenger", "approvals"]
    events: Collection[str] = ()
    groups: frozenset[str] = frozenset()
    """The groups whose reviews it reports. If empty, it reports all reviews."""
    personal: bool = False
    """True if it writes to each person, and False if it writes to a group chat."""
    listed: frozenset[str] = frozenset()
    """The people for whom the settings give an id on this channel."""
    mails: bool = False
    """Whether an account's mail address serves as an id on this channel."""
    buttons: bool = False
    updates: Updates = "never"
    link_life: timedelta | None = None
    """How long its personal links are valid. None if it sends no such links."""
    per_minute: int | None = None
    gap: float = 0
    """The least number of seconds between two calls for one recipient."""
    digest_after: int = 10
    """The number of messages a minute beyond which a recipient gets digests instead."""

    def serves(self, groups: Iterable[str | None]) -> bool:
        return not self.groups or any(group_templates.covers(self.groups, each) for each in groups)
