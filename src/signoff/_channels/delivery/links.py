"""Personal links, each of which lets one person decide one review once, with no sign-in."""

import json
import secrets
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from signoff._accounts import access, people, users
from signoff._channels.delivery.cards import digest_of
from signoff._core import digests, values
from signoff._core.errors import Conflict, NotFound
from signoff._core.people import folded
from signoff._core.records import Action, Review, Run
from signoff._core.state import ReviewRow
from signoff._core.translatable import say
from signoff._history import review_detail
from signoff._reviews import decisions, reviews, said_since, stages
from signoff._runs import views
from signoff._store import find
from signoff._store.marks import Marks
from signoff._store.row_table import RowTable
from signoff._store.schema.channels import links
from signoff._store.transaction import Tx


@dataclass(frozen=True, kw_only=True)
class LinkRow:
    id: str
    """The hash of its token."""
    channel: str
    person: str
    review_id: str
    digest: str
    expires_at: datetime
    used_at: datetime | None = None


_LINKS = RowTable(links, LinkRow)


@dataclass(frozen=True)
class Opened:
    """What the page behind a link shows."""

    channel: str
    person: str
    digest: str
    used: bool
    review: Review
    run: Run
    """The run without its steps, because a link is for one review and mail gets forwarded."""
    rights: review_detail.Rights


def issue(tx: Tx, channel: str, person: str, review: ReviewRow, life: timedelta) -> str:
    """Store a new link, and return its token."""
    token = secrets.token_hex(20)
    link = LinkRow(
        id=values.digest(token),
        channel=channel,
        person=person,
        review_id=review.id,
        digest=digests.join(digest_of(review), review.stage),
        expires_at=tx.now + life,
    )
    _LINKS.insert(tx, link)
    return token


def note_addresses(tx: Tx, channel: str, addresses: Mapping[str, str]) -> None:
    """Record the addresses in a server's settings, and replace the links of any that changed."""
    now = {folded(name): values.fingerprint(address) for name, address in addresses.items()}
    if not (stored := Marks(tx.connection).replace(f"addresses:{channel}", json.dumps(now))):
        return
    before = json.loads(stored)
    for name in sorted({*before, *now}):
        if before.get(name) != now.get(name):
            users.replace_review_links(tx, people.canonical_name(tx, name))


def look(tx: Tx, token: str) -> Opened:
    link = _valid_link(tx, token)
    caller, review = people.caller(tx, link.person, link.channel), find.review(tx, link.review_id)
    access.see_review(tx, caller, review.id)
    call, stage, _ = digests.split(link.digest)
    moved = stages.has_moved(tx, review, link.person, stage)
    return Opened(
        link.channel,
        link.person,
        link.digest if moved else digests.join(call, review.stage, said_since.count(review)),
        link.used_at is not None,
        reviews.view(tx, review),
        views.run(tx, find.run(tx, review.run_id, lock=False), [], []),
        review_detail.rights(tx, caller, review),
    )


def decide(
    tx: Tx, token: str, action: Action, comment: str, shown: str, result: Any = None
) -> Review:
    """`shown` is the digest on the page. The link fixes the call, and the page what was said."""
    link = _valid_link(tx, token, lock=True)
    if link.used_at:
        raise Conflict(say("This link has been used. Sign in to see the review."))
    caller = people.caller(tx, link.person, link.channel)
    access.act_on_review(tx, caller, link.review_id)
    _LINKS.update(tx, link, used_at=tx.now)
    call, stage, _ = digests.split(link.digest)
    seen = digests.join(call, stage, digests.split(shown).said)
    return decisions.decide(
        tx, link.review_id, action, caller.actor, result=result, comment=comment, digest=seen
    )


def _valid_link(tx: Tx, token: str, lock: bool = False) -> LinkRow:
    link = _LINKS.get(tx, values.digest(token), lock=lock)
    if link:
        people.caller(tx, link.person, link.channel)  # Someone who is disabled is told so.
    if link is None or link.expires_at <= tx.now:
        raise NotFound(say("This link is mistyped, or has expired. Sign in to see the review."))
    return link
