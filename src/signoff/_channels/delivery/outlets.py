"""A channel as the service knows it, and the people whom it reaches."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import timedelta
from typing import Literal

from signoff._accounts import people, users
from signoff._channels.delivery.card_queries import CardRow
from signoff._core import values
from signoff._core.records import Review
from signoff._core.state import ReviewRow, RunRow
from signoff._reviews import review_detail, reviews
from signoff._store import find, policies
from signoff._store.transaction import Tx

Updates = Literal["always", "at the end", "never"]


@dataclass(frozen=True, kw_only=True)
class Outlet:
    """What the settings say of a channel, without its address and its secrets."""

    name: str
    role: Literal["feed", "messenger", "approvals"]
    events: Collection[str] = ()
    groups: frozenset[str] = frozenset()
    """It hears of these groups' reviews alone. With none, of all."""
    personal: bool = False
    listed: frozenset[str] = frozenset()
    """The people whose id here is in the settings."""
    mails: bool = False
    """Whether an account's mail address is an id here too."""
    buttons: bool = False
    updates: Updates = "never"
    link_life: timedelta | None = None
    per_minute: int | None = None
    gap: float = 0
    digest_after: int = 10

    def serves(self, groups: Iterable[str | None]) -> bool:
        return not self.groups or not self.groups.isdisjoint(groups)


@dataclass(frozen=True)
class Brief:
    """What a message says of a review. It is read as the message goes out, and never stored."""

    review: Review
    event: str
    responsible: list[str]
    requested_by: str | None
    timezone: str
    """The policy's, since a group has no one reader to ask."""
    outdated: bool = False
    """True for a card that showed other arguments, or an earlier stage."""


def brief(tx: Tx, review: ReviewRow, event: str, card: CardRow | None = None) -> Brief:
    run = find.run(tx, review.run_id, lock=False)
    asks = review.status == "pending" and not review.via
    names = people.responsible(tx, run, review) if asks else []
    outdated = card is not None and is_outdated(card, review)
    zone = policies.current(tx).timezone
    return Brief(reviews.view(tx, review), event, names, run.requested_by, zone, outdated)


def is_outdated(card: CardRow, review: ReviewRow) -> bool:
    return (card.digest, card.stage) != (digest_of(review), review.stage)


def digest_of(review: ReviewRow) -> str:
    return values.digest(review.tool, review.args)


def readers(tx: Tx, outlet: Outlet, review: ReviewRow, event: str) -> list[str]:
    """Who is to hear of a review as it stands now. The empty name is a group's chat."""
    if not outlet.serves([review.reviewers, review.escalated_to]):
        return []
    if not outlet.personal:
        return [""]
    if "accounts" not in tx.memo:
        tx.memo["accounts"] = tx.users.all()
    accounts = tx.memo["accounts"]
    mailed = (each.id for each in accounts if outlet.mails and each.email)
    reached = people.spelt(tx, outlet.listed).union(mailed)
    reached -= {each.id for each in accounts if each.disabled}
    run = find.run(tx, review.run_id, lock=False)
    is_unattended = review.flag is not None and review.flag.code == "away"
    if event != "review.flagged":
        if review.via:  # That system tells its own approvers.
            return []
        if named := people.responsible(tx, run, review):
            told = [name for name in named if name in reached]
            # An absence must not turn a review that was announced into one that is not.
            if told or reached.isdisjoint(_absent(tx, run, review)):
                return told
            is_unattended = True
        else:
            able = [name for name in sorted(reached) if _may_decide(tx, review, name, outlet)]
            present = [name for name in able if name not in people.away(tx)]
            if present or not is_unattended:
                return present or able
    admins = [each.id for each in accounts if each.role == "admin" and each.id in reached]
    if present := [name for name in admins if name not in people.away(tx)]:
        return present
    # With no admin at hand, someone who is away is better than nobody: they may still decide.
    absent = _absent(tx, run, review) if is_unattended else []
    return sorted(reached.intersection([*admins, *absent]))


def _absent(tx: Tx, run: RunRow, review: ReviewRow) -> list[str]:
    wanted = people.wanted(tx, run, review, review.reviewers)
    return [name for name in wanted if name in people.away(tx)]


def _may_decide(tx: Tx, review: ReviewRow, name: str, outlet: Outlet) -> bool:
    rights = review_detail.rights(tx, users.caller(tx, name, outlet.name), review)
    return bool(rights.actions) and not rights.obstacle
