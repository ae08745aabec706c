"""Whether each channel works, and what an admin can do about one that does not."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Literal

from signoff._accounts import people
from signoff._channels.delivery import channel_state, handovers, queue
from signoff._channels.delivery.channel_state import ChannelRow
from signoff._channels.delivery.queue import DeliveryRow
from signoff._channels.delivery.spec import ChannelSpec
from signoff._policy.group_templates import covers
from signoff._store import policies
from signoff._store.transaction import Tx

_SHOWN = 5


@dataclass(frozen=True)
class Health:
    name: str
    state: ChannelRow
    waiting: int
    failed: int
    stuck: int
    """The number of reviews that its approval system could not complete."""
    troubled: list[DeliveryRow]
    """The latest deliveries that failed."""
    served: bool
    """Whether a running server sends for it."""

    @property
    def error(self) -> str | None:
        """Why the latest delivery or test failed, or else why its long connection is down."""
        return self.state.error or self.state.connection_error

    @property
    def failing(self) -> bool:
        return bool(self.error)

    @property
    def status(self) -> Literal["failing", "working", "untried"]:
        """The result of the latest attempt, whatever earlier failures have left undelivered."""
        return "failing" if self.failing else "working" if self.state.worked_at else "untried"

    @property
    def behind(self) -> bool:
        """Whether trying again could deliver something that has failed."""
        return bool(self.troubled or self.stuck)


def of_channels(tx: Tx, names: Iterable[str]) -> list[Health]:
    """Those that fail come first, and then those that have failed to deliver something."""
    waiting, failed = queue.count_by_channel(tx, "pending"), queue.count_by_channel(tx, "failed")
    found = [
        Health(
            name,
            state := channel_state.get(tx, name),
            waiting.get(name, 0),
            failed.get(name, 0),
            len(handovers.waiting_reviews(tx, name, flagged=True)),
            queue.latest_failures(tx, name, _SHOWN),
            state.lease_until is not None and state.lease_until > tx.now,
        )
        for name in names
    ]
    return sorted(found, key=lambda each: (not each.failing, not each.behind))


def mismatches(tx: Tx, specs: Mapping[str, ChannelSpec]) -> list[str]:
    """Warnings where the settings do not fit the policy, so that someone would not be notified."""
    policy, found = policies.current(tx), []
    stages = [stage for rule in policy.rules for stage in rule.stages]
    for via in sorted({stage.via for stage in stages if stage.via}):
        if via not in specs or specs[via].role != "approvals":
            found.append(f"The policy hands a stage to {via}, which is no approval channel here.")
    for name, spec in specs.items():
        for group in sorted(spec.groups - policy.groups.keys()):
            meant = (each for each in people.known_groups(tx) if covers([group], each))
            if not any(people.members(tx, each) for each in (group, *meant)):
                found.append(f"Channel {name} is for the group {group}, which has no members.")
        if (spec.buttons or spec.personal) and not (spec.listed or spec.mails):
            found.append(f"Nobody has an id on channel {name}. Give each person's under `people`.")
    return found


def retry(tx: Tx, spec: ChannelSpec) -> int:
    """Make due now all that a channel has not delivered, and return the number of deliveries."""
    if spec.role == "approvals":
        handovers.add_missing(tx, spec, again=True)
    count = queue.retry_all(tx, spec.name)
    channel_state.update(tx, spec.name, paused_until=None)
    return count


def resume(tx: Tx, spec: ChannelSpec) -> None:
    """Try the waiting deliveries at once, because what made them fail may have been fixed."""
    if spec.role == "approvals":
        handovers.add_missing(tx, spec, again=False)
    queue.skip_waits(tx, spec.name)


def note_test(tx: Tx, channel: str, error: str | None, connected: bool) -> None:
    """Record a test's result as the channel's status. `connected` if it tried the connection."""
    channel_state.create(tx, [channel])
    channel_state.note_attempt(tx, channel, error)
    if connected and error is None:
        channel_state.note_connection(tx, channel, None)
