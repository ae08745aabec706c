"""Keeping pending reviews in step with changes to people.

A review is not routed again here. It is made due, and whoever reads it next routes it.
"""

import json
from collections.abc import Collection

from sqlalchemy import ColumnElement, Text, func, or_, select, type_coerce

from signoff._core.people import folded
from signoff._core.state import ReviewRow
from signoff._store import find
from signoff._store.schema.runs import reviews, runs
from signoff._store.transaction import Tx

_PENDING = reviews.c.status == "pending"


def reroute(tx: Tx, groups: Collection[str], assignees: Collection[str] = ()) -> None:
    """Route again the reviews of these groups and assignees, and all that are flagged."""
    if not (groups or assignees):
        return
    affected = or_(
        reviews.c.reviewers.in_(groups),
        reviews.c.escalated_to.in_(groups),
        reviews.c.assignee.in_(assignees),
        reviews.c.flag.is_not(None),
    )
    for review in _lock(tx, affected):
        _make_due(tx, review)


def reassign(tx: Tx, old_name: str, new_name: str) -> None:
    for review in _lock(tx, reviews.c.assignee == old_name):
        review.assignee = new_name
        _make_due(tx, review)


def notify_again(tx: Tx, name: str) -> None:
    """Have a person notified again of every review that they have been asked to decide."""
    quoted = json.dumps(name, ensure_ascii=False)
    for review in _lock(tx, type_coerce(reviews.c.asked, Text).contains(quoted, autoescape=True)):
        if review.asked and name in review.asked:
            # The blank shows routing that someone had been asked, so this is not a takeover.
            review.asked = ["" if each == name else each for each in review.asked]
            _make_due(tx, review)


def first_involving(tx: Tx, name: str) -> str | None:
    """The id of a pending review that this person requested, or in which their answer counts."""
    query = select(reviews.c.id, reviews.c.decisions, runs.c.requested_by)
    query = query.join(runs, runs.c.id == reviews.c.run_id).where(_PENDING)
    for id, decisions, requester in tx.connection.execute(query).all():
        deciders = (n for each in decisions if not each.void for n in (each.by, each.stands_for))
        if any(each and folded(each) == folded(name) for each in (requester, *deciders)):
            return str(id)
    return None


def count_by_assignee(tx: Tx, names: Collection[str]) -> dict[str, int]:
    """How many pending reviews each of these people has. One who has none is left out."""
    query = select(reviews.c.assignee, func.count()).where(reviews.c.assignee.in_(names), _PENDING)
    return {row[0]: row[1] for row in tx.connection.execute(query.group_by("assignee"))}


def _lock(tx: Tx, condition: ColumnElement[bool]) -> list[ReviewRow]:
    """The pending reviews that match, with their runs locked."""
    query = select(reviews.c.run_id, reviews.c.id).where(_PENDING, condition)
    # Taking the locks in order of id keeps two such transactions from deadlocking.
    locked = {id for id in sorted(set(tx.connection.scalars(query))) if tx.lock(id)}
    # The reviews may have changed while we waited for those locks.
    found = sorted(map(tuple, tx.connection.execute(query))) if locked else []
    rows = (find.review(tx, id) for run_id, id in found if tx.lock(run_id))
    return [review for review in rows if review.status == "pending"]


def _make_due(tx: Tx, review: ReviewRow) -> None:
    # `asked` is None in a review from the first stored format. Nobody is known to have been told.
    review.due_at, review.asked = tx.now, review.asked or []
