"""Statements behind the inbox's queues."""

import json
import re
from collections.abc import Sequence
from typing import Any, TypeVar

from sqlalchemy import (
    BigInteger,
    ColumnElement,
    Connection,
    Select,
    Text,
    and_,
    false,
    func,
    or_,
    select,
    tuple_,
    type_coerce,
)

from signoff._core.clock import to_micros
from signoff._core.people import Caller
from signoff._core.queues import Reach, Scope, View
from signoff._core.state import ReviewRow
from signoff._store.schema.runs import reviews, runs, tools
from signoff._store.visibility import WAITS_FOR_STAFF, reviews_seen

Condition = ColumnElement[bool]
Query = TypeVar("Query", bound="Select[*tuple[Any, ...]]")

_NEVER = 2**62
_DEADLINE = func.coalesce(type_coerce(reviews.c.expires_at, BigInteger), _NEVER)


def holds(column: ColumnElement[Any], word: str) -> Condition:
    """Whether a column of JSON has this word in it, in any letter case."""
    return has_word(type_coerce(column, Text), _as_stored(word)[1:-1])


def has_word(text: ColumnElement[str], word: str) -> Condition:
    """SQLite knows the letter case of ASCII alone, and so does PostgreSQL in some locales."""
    if all(each.isascii() or each.lower() == each.upper() for each in word):
        return text.icontains(word, autoescape=True)
    spellings = (sorted({each, each.lower(), each.upper()}) for each in word)
    return text.regexp_match("".join(f"(?:{'|'.join(map(re.escape, s))})" for s in spellings))


class Queue:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def page(
        self,
        caller: Caller,
        reach: Reach,
        view: View,
        limit: int,
        after: ReviewRow | None = None,
        backwards: bool = False,
    ) -> list[ReviewRow]:
        """The search is loose here: it also finds words in secrets and in the names of fields."""
        query = select(reviews).where(*_in_scope(caller, reach, view.scope), *_filters(view))
        query = _ordered(query, view, after, backwards).limit(limit)
        return [ReviewRow(**row) for row in self._connection.execute(query).mappings()]

    def counts_by_filter(
        self, caller: Caller, reach: Reach, scope: Scope, limit: int
    ) -> Sequence[Any]:
        """Each tool, agent and group among a queue's first reviews, and how many have it."""
        query = select(*reviews.c["tool", "agent", "reviewers"])
        query = query.where(*_in_scope(caller, reach, scope))
        first = _ordered(query, View(scope=scope), None, False).limit(limit).subquery()
        return self._connection.execute(select(first, func.count()).group_by(*first.c)).all()

    def count(self, caller: Caller, reach: Reach, scope: Scope, limit: int) -> int:
        some = select(reviews.c.seq).where(*_in_scope(caller, reach, scope)).limit(limit)
        return self._connection.scalar(select(func.count()).select_from(some.subquery())) or 0

    def requirements(self, caller: Caller, reach: Reach, view: View, limit: int) -> Sequence[Any]:
        """The id and the terms of a queue's first reviews, as JSON: a caller needs little of it."""
        query = select(reviews.c.id, type_coerce(reviews.c.requirements, Text))
        query = query.where(*_in_scope(caller, reach, view.scope), *_filters(view))
        return self._connection.execute(_ordered(query, view, None, False).limit(limit)).all()

    def among(self, caller: Caller, ids: Sequence[str]) -> list[ReviewRow]:
        """Those of these reviews that the caller sees, in the order given."""
        query = select(reviews).where(reviews.c.id.in_(ids), reviews_seen(caller))
        found = {row["id"]: ReviewRow(**row) for row in self._connection.execute(query).mappings()}
        return [found[id] for id in ids if id in found]


def _in_scope(caller: Caller, reach: Reach, scope: Scope) -> list[Condition]:
    review = reviews.c
    if scope == "closed":
        return [review.closed_at.is_not(None), reviews_seen(caller)]
    if scope == "all":
        return [WAITS_FOR_STAFF, reviews_seen(caller)]
    escalated: Condition = review.escalated_to.in_(reach.groups)
    turn = [review.reviewers.in_(reach.groups), review.reviewers.is_(None), escalated]
    if reach.staffed is not None:
        turn += [review.reviewers.not_in(reach.staffed), review.flag.is_not(None)]
        turn += [review.escalated_to.is_not(None) & review.escalated_to.not_in(reach.staffed)]
    ours = [WAITS_FOR_STAFF, or_(*turn), reviews_seen(caller)]
    if scope == "groups":
        return ours
    if not caller.acts:
        return [false()]
    progress, name = type_coerce(review.progress, Text), _as_stored(caller.name)
    requester = select(runs.c.requested_by).where(runs.c.id == review.run_id).scalar_subquery()
    return [
        *ours,
        review.via.is_(None),
        or_(review.assignee.is_(None), review.assignee == caller.name, escalated),
        *(_lacks(progress, name + end) for end in ",]"),
        or_(
            review.kind == "question",
            func.lower(requester).is_distinct_from(func.lower(caller.name)),
        ),
    ]


def _lacks(text: ColumnElement[str], part: str) -> Condition:
    """In its letter case. Of an equation PostgreSQL expects so few rows that it reads them all."""
    return func.length(func.replace(text, part, "")) >= func.length(text)


def _filters(view: View) -> list[Condition]:
    equal = {"kind": view.kind, "tool": view.tool, "agent": view.agent, "reviewers": view.group}
    equal["status"] = view.status if view.scope == "closed" else None
    wanted = [reviews.c[name] == value for name, value in equal.items() if value is not None]
    for word in view.words:
        names = reviews.c["id", "run_id", "tool", "agent"]
        titled = select(tools.c.id).where(holds(tools.c.spec, word))
        goal = select(runs.c.id).where(runs.c.id == reviews.c.run_id, holds(runs.c.goal, word))
        wanted.append(
            or_(
                *(has_word(column, word) for column in names),
                *(holds(column, word) for column in reviews.c["args", "result", "message"]),
                goal.exists(),
                reviews.c.tool_id.in_(titled),
            )
        )
    return [and_(*wanted)] if wanted else []


def _ordered(query: Query, view: View, after: ReviewRow | None, back: bool) -> Query:
    keys: list[Any] = [reviews.c.seq]
    place: list[float] = [after.seq or 0 if after else 0]
    if view.scope == "closed":
        keys.insert(0, type_coerce(reviews.c.closed_at, BigInteger))
        place.insert(0, to_micros(after.closed_at) if after and after.closed_at else _NEVER)
    elif view.order == "deadline":
        keys.insert(0, _DEADLINE)
        place.insert(0, to_micros(after.expires_at) if after and after.expires_at else _NEVER)
    elif view.order == "risk":
        keys.insert(0, -func.coalesce(reviews.c.risk, -1.0))
        place.insert(0, -after.risk if after and after.risk is not None else 1)
    falling = (view.scope == "closed" or view.order == "newest") != back
    if after:
        beyond = tuple_(*keys) < tuple(place) if falling else tuple_(*keys) > tuple(place)
        query = query.where(beyond)
    return query.order_by(*(key.desc() if falling else key for key in keys))


def _as_stored(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
