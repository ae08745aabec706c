"""How deliveries stand, for a review's history and for the admins."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Literal

from signoff._accounts import people
from signoff._channels.delivery import handovers, queue
from signoff._channels.delivery.card_queries import Handovers
from signoff._channels.delivery.outlets import Outlet
from signoff._channels.delivery.queries import ChannelRow, Channels, Deliveries, DeliveryRow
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
    """Reviews that its approval system could not complete."""
    troubled: list[DeliveryRow]

    served: bool
    """Whether a running server works for it."""

    @property
    def error(self) -> str | None:
        """Why the latest delivery or test failed, or else why its long connection is down."""
        return self.state.error or self.state.connection_error

    @property
    def failing(self) -> bool:
        return bool(self.error)

    @property
    def status(self) -> Literal["failing", "working", "untried"]:
        """By the latest that is known. What earlier failures left undelivered is counted apart."""
        return "failing" if self.failing else "working" if self.state.worked_at else "untried"

    @property
    def behind(self) -> bool:
        """Whether trying again could deliver something that has failed."""
        return bool(self.troubled or self.stuck)


def of_channels(tx: Tx, names: Iterable[str]) -> list[Health]:
    """Those that fail come first, and then those that have failed to deliver something."""
    deliveries = tx.part(Deliveries)
    waiting, failed = deliveries.counts("pending"), deliveries.counts("failed")
    found = [
        Health(
            name,
            state := tx.part(Channels).get(name),
            waiting.get(name, 0),
            failed.get(name, 0),
            len(tx.part(Handovers).awaited(name, flagged=True)),
            deliveries.troubled(name, _SHOWN),
            state.lease_until is not None and state.lease_until > tx.now,
        )
        for name in names
    ]
    return sorted(found, key=lambda each: (not each.failing, not each.behind))


def doubts(tx: Tx, outlets: Mapping[str, Outlet]) -> list[str]:
    """Where the settings and the policy miss each other, so that somebody would not be told."""
    policy, found = policies.current(tx), []
    stages = [stage for rule in policy.rules for stage in rule.stages]
    for via in sorted({stage.via for stage in stages if stage.via}):
        if via not in outlets or outlets[via].role != "approvals":
            found.append(f"The policy hands a stage to {via}, which is no approval channel here.")
    for name, outlet in outlets.items():
        for group in sorted(outlet.groups - policy.groups.keys()):
            if not people.members(tx, group):
                found.append(f"Channel {name} is for the group {group}, which has no members.")
        if (outlet.buttons or outlet.personal) and not (outlet.listed or outlet.mails):
            found.append(f"Nobody has an id on channel {name}. Give each person's under `people`.")
    return found


def of_review(tx: Tx, id: str) -> list[DeliveryRow]:
    return tx.part(Deliveries).of_review(id)


def email_of(tx: Tx, person: str) -> str | None:
    return account.email if person and (account := tx.users.get(person)) else None


def retry(tx: Tx, outlet: Outlet) -> int:
    """Make due now all that failed or waits, with three days anew, and say how many there are."""
    if outlet.role == "approvals":
        handovers.make_up(tx, outlet, again=True)
    rows = tx.part(Deliveries).undelivered(outlet.name)
    for row in rows:
        if row.status == "failed":
            row.status, row.created_at, row.ended_at = "pending", tx.now, None
        row.due_at = tx.now
    tx.part(Channels).get(outlet.name).paused_until = None
    return len(rows)


def take_up(tx: Tx, outlet: Outlet) -> None:
    """A server begins to work for a channel. Its settings may be new, so no wait is sat out."""
    if outlet.role == "approvals":
        handovers.make_up(tx, outlet, again=False)
    tx.part(Deliveries).hasten(outlet.name, tx.now)


def note_test(tx: Tx, channel: str, error: str | None, connected: bool) -> None:
    """A test counts as a delivery does. If it `connected`, it tried the long connection too."""
    queue.enrol(tx, [channel])
    queue.note_attempt(tx, channel, error)
    if connected and error is None:
        note_connection(tx, channel, None)


def note_connection(tx: Tx, channel: str, error: str | None) -> None:
    tx.part(Channels).get(channel).connection_error = error
