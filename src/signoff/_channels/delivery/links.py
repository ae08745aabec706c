"""Personal links, each of which lets one person decide one review once, with no sign-in."""

import json
import secrets
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from signoff._accounts import access, people, users
from signoff._channels.delivery.card_queries import LinkRow, Links
from signoff._channels.delivery.outlets import digest_of
from signoff._core import digests, values
from signoff._core.errors import Conflict, NotFound
from signoff._core.people import folded
from signoff._core.records import Action, Review, Run
from signoff._core.state import ReviewRow
from signoff._core.translatable import say
from signoff._reviews import decisions, review_detail, reviews, stages
from signoff._runs import views
from signoff._store import find
from signoff._store.transaction import Tx


@dataclass(frozen=True)
class Opened:
    channel: str
    person: str
    digest: str
    used: bool
    review: Review
    run: Run
    """Without its steps: a link is for one review, and mail gets forwarded."""
    rights: review_detail.Rights


def issue(tx: Tx, channel: str, person: str, review: ReviewRow, life: timedelta) -> str:
    token = secrets.token_hex(20)
    link = LinkRow(
        id=values.digest(token),
        channel=channel,
        person=person,
        review_id=review.id,
        digest=digests.join(digest_of(review), review.stage),
        expires_at=tx.now + life,
    )
    tx.part(Links).add(link)
    return token


def note_addresses(tx: Tx, channel: str, addresses: Mapping[str, str]) -> None:
    """End the links of those whose address in a server's settings is not what it was."""
    mark = f"addresses:{channel}"
    before = json.loads(people.marks(tx).lock(mark) or "null")
    now = {folded(name): values.fingerprint(address) for name, address in addresses.items()}
    if before == now:
        return
    people.marks(tx).move(mark, json.dumps(now))
    for name in sorted({*before, *now}) if before is not None else ():
        if before.get(name) != now.get(name):
            people.end_links(tx, people.spelling(tx, name), resend=True)


def look(tx: Tx, token: str) -> Opened:
    link = _live(tx, token)
    caller, review = users.caller(tx, link.person, link.channel), find.review(tx, link.review_id)
    access.see_review(tx, caller, review.id)
    call, stage = digests.split(link.digest)
    moved = stages.has_moved(tx, review, link.person, stage)
    return Opened(
        link.channel,
        link.person,
        link.digest if moved else digests.join(call, review.stage),
        link.used_at is not None,
        reviews.view(tx, review),
        views.run(tx, find.run(tx, review.run_id, lock=False), [], []),
        review_detail.rights(tx, caller, review),
    )


def decide(tx: Tx, token: str, action: Action, comment: str, result: Any = None) -> Review:
    link = _live(tx, token, lock=True)
    if link.used_at:
        raise Conflict(say("This link has been used. Sign in to see the review."))
    caller = users.caller(tx, link.person, link.channel)
    access.act_on_review(tx, caller, link.review_id)
    link.used_at = tx.now
    return decisions.decide(
        tx, link.review_id, action, caller.actor, result=result, comment=comment, digest=link.digest
    )


def _live(tx: Tx, token: str, lock: bool = False) -> LinkRow:
    link = tx.part(Links).get(values.digest(token), lock=lock)
    if link:
        users.caller(tx, link.person, link.channel)  # Someone who is disabled is told so.
    if link is None or link.expires_at <= tx.now:
        raise NotFound(say("This link is mistyped, or has expired. Sign in to see the review."))
    return link
