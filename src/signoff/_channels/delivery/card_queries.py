"""Statements about the copies of a review through which it is decided from outside."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime

from sqlalchemy import Connection, bindparam, select

from signoff._core.people import folded
from signoff._store.schema.channels import cards, handovers, links, receipts
from signoff._store.schema.runs import reviews
from signoff._store.tracked import Tracked, insert_if_new

_LONG_AGO = datetime(1970, 1, 1, tzinfo=UTC)


@dataclass(kw_only=True)
class CardRow:
    """A message in a chat that can be changed later, and may have buttons."""

    id: str
    channel: str
    person: str
    review_id: str
    digest: str
    """Of the arguments that it showed. A click decides those and no others."""
    stage: int
    decides: bool
    reference: str | None = None
    """What the vendor needs to change it. None until it is known to have arrived."""
    shown: str | None = None
    """A hash of the state of the review that it shows."""


@dataclass(kw_only=True)
class LinkRow:
    """A link that lets one person decide one review without signing in."""

    id: str
    """The hash of its token."""
    channel: str
    person: str
    review_id: str
    digest: str
    expires_at: datetime
    used_at: datetime | None = None


@dataclass(kw_only=True)
class HandoverRow:
    """One stage of a review, in an outside approval system."""

    id: str
    channel: str
    review_id: str
    digest: str
    open: bool = True
    form: dict[str, str] | None = None
    """A hash of each field. It is set before the first attempt, which may leave no other trace."""
    instance: str | None = None
    created_at: datetime
    check_at: datetime | None = None


class Cards(Tracked[CardRow]):
    table = cards
    row = CardRow
    _GET = select(cards).where(cards.c.id == bindparam("id"))
    _OF_READER = select(cards).where(
        cards.c.review_id.in_(bindparam("ids", expanding=True)),
        cards.c.channel == bindparam("channel"),
        cards.c.person == bindparam("person"),
    )

    def get(self, id: str) -> CardRow | None:
        return self._one(self._GET, id=id)

    def of_reader(
        self, channel: str, person: str, review_ids: Iterable[str | None]
    ) -> list[CardRow]:
        return self._all(self._OF_READER, channel=channel, person=person, ids=list(review_ids))


class Links(Tracked[LinkRow]):
    table = links
    row = LinkRow

    def get(self, id: str, *, lock: bool = False) -> LinkRow | None:
        query = select(links).where(links.c.id == id)
        return self._one(query.with_for_update() if lock else query)

    def end(self, person: str, now: datetime) -> None:
        """Have a person's links expire, however their name was spelt when each was sent."""
        live = links.c.expires_at > now
        holders = self._connection.scalars(select(links.c.person).where(live).distinct())
        theirs = links.c.person.in_([name for name in holders if folded(name) == folded(person)])
        # Long past, so that a server whose clock is behind agrees.
        self._connection.execute(links.update().where(live, theirs).values(expires_at=_LONG_AGO))


class Handovers(Tracked[HandoverRow]):
    table = handovers
    row = HandoverRow
    _OF_REVIEW = select(handovers).where(handovers.c.review_id == bindparam("id"))
    _DUE = select(handovers).where(
        handovers.c.channel == bindparam("channel"), handovers.c.check_at <= bindparam("now")
    )

    def get(self, id: str) -> HandoverRow | None:
        return self._one(select(handovers).where(handovers.c.id == id))

    def of_review(self, id: str) -> list[HandoverRow]:
        return self._all(self._OF_REVIEW, id=id)

    def of_instance(self, instance: str) -> list[HandoverRow]:
        return self._all(select(handovers).where(handovers.c.instance == instance))

    def awaited(self, channel: str, *, flagged: bool = False) -> list[str]:
        """The pending reviews whose stage is with this channel."""
        query = select(reviews.c.id).where(reviews.c.status == "pending", reviews.c.via == channel)
        if flagged:
            query = query.where(reviews.c.flag.is_not(None))
        return list(self._connection.scalars(query.order_by(reviews.c.run_id)))

    def runs_outside(self, review_ids: Iterable[str | None]) -> list[str]:
        """The runs of those among these reviews whose stage is with an outside system."""
        query = select(reviews.c.run_id).where(
            reviews.c.id.in_(list(review_ids)), reviews.c.via.is_not(None)
        )
        return sorted(set(self._connection.scalars(query)))

    def due(self, channel: str, now: datetime) -> HandoverRow | None:
        """The one that has waited longest for a look at its instance."""
        query = self._DUE.order_by(handovers.c.check_at).limit(1)
        return self._one(query, channel=channel, now=now)


class Receipts:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def is_new(self, id: str, at: datetime) -> bool:
        """Note a callback, and say whether this is the first time that it came."""
        return bool(insert_if_new(self._connection, receipts, {"id": id, "at": at}))
