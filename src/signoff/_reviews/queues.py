"""A person's queues of reviews."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from signoff._accounts import people
from signoff._core.people import Caller
from signoff._core.queues import Reach, Scope, View
from signoff._core.records import Review
from signoff._core.state import ReviewRow
from signoff._reviews import reviews
from signoff._reviews.queue_queries import Queue
from signoff._store import find, policies
from signoff._store.transaction import Tx

PAGE = 50
MOST_COUNTED = 1000
"""Counting stops here, so that a page costs the same however long the queue is."""


@dataclass(frozen=True)
class Listing:
    reviews: list[Review]
    more: bool
    newest: str | None
    """Where the page is full, the queue's latest review, on whichever page that is."""
    counts: dict[Scope, int]
    tools: set[str]
    agents: set[str]
    groups: set[str]


@dataclass(frozen=True)
class Around:
    previous: str | None
    next: str | None


def listing(tx: Tx, caller: Caller, view: View, after: str | None) -> Listing:
    rows = page(tx, caller, view, after, PAGE + 1)
    reach, scopes = _reach(tx, caller), _scopes(caller)
    counts_by_filter = Queue(tx.reader).counts_by_filter(caller, reach, view.scope, MOST_COUNTED)
    counts = {
        scope: sum(row[3] for row in counts_by_filter)
        if scope == view.scope
        else Queue(tx.reader).count(caller, reach, scope, MOST_COUNTED)
        for scope in scopes
    }
    tools, agents, groups = (
        {row[place] for row in counts_by_filter} - {None} for place in range(3)
    )
    shown = [reviews.view(tx, row) for row in rows[:PAGE]]
    latest = page(tx, caller, view.replace(order="newest"), None, 1) if len(rows) >= PAGE else []
    newest = latest[0].id if latest else None
    return Listing(shown, len(rows) > PAGE, newest, counts, tools, agents, groups)


def arrivals(
    tx: Tx, caller: Caller, view: View, after: str | None, shown: Sequence[str], newest: str | None
) -> int:
    """How many reviews have joined a queue since a page listed `shown` and noted `newest`."""

    def ids(view: View, after: str | None, limit: int = PAGE) -> set[str]:
        return {row.id for row in page(tx, caller, view, after, limit)}

    new = ids(view, after).difference(shown)
    if new and len(shown) >= PAGE:  # As rows close, old ones move up from the next page.
        new -= ids(view, shown[-1])
    if newest:
        new |= ids(view.replace(order=None), newest, MOST_COUNTED).difference(shown)
    return len(new)


def page(tx: Tx, caller: Caller, view: View, after: str | None, limit: int) -> list[ReviewRow]:
    start = find.review(tx, after) if after else None
    return list(islice(_walk(tx, caller, view, start, limit), limit))


def around(tx: Tx, caller: Caller, view: View, id: str) -> Around:
    """A review's neighbours in a queue, whether or not it is still in that queue itself."""
    here = find.review(tx, id)
    sides = (next(_walk(tx, caller, view, here, 1, back), None) for back in (True, False))
    return Around(*(row.id if row else None for row in sides))


def waiting(tx: Tx, caller: Caller) -> int:
    return Queue(tx.reader).count(caller, _reach(tx, caller), "mine", MOST_COUNTED)


def among(tx: Tx, caller: Caller, ids: Sequence[str]) -> list[ReviewRow]:
    return Queue(tx.reader).among(caller, list(dict.fromkeys(ids)))


def similar(tx: Tx, caller: Caller, id: str, limit: int) -> list[str]:
    """The others that wait for this person, stopped at the same tool by the same rules."""
    row = find.review(tx, id)
    if row.status != "pending" or row.kind in ("question", "outcome"):
        return []
    view = View(kind=row.kind, tool=row.tool, agent=row.agent)
    alike = Queue(tx.reader).requirements(caller, _reach(tx, caller), view, 2 * limit)
    ours = {(finding.rule, finding.code) for finding in row.requirements.findings}
    return [
        other for other, requirements in alike if other != id and _reasons(requirements) == ours
    ][:limit]


def _walk(
    tx: Tx, caller: Caller, view: View, start: ReviewRow | None, stride: int, back: bool = False
) -> Iterator[ReviewRow]:
    stride = max(stride, PAGE) if view.words else stride
    while rows := Queue(tx.reader).page(caller, _reach(tx, caller), view, stride, start, back):
        yield from (row for row in rows if _shows_words(tx, row, view.words))
        if len(rows) < stride:
            return
        start = rows[-1]


def _shows_words(tx: Tx, row: ReviewRow, words: list[str]) -> bool:
    """A search that could match a secret would let a person guess it, letter by letter."""
    if not words:
        return True
    title, args = tx.tools.get(row.tool_id).title, policies.masked(tx, row.tool_id, row.args)
    result = policies.masked(tx, row.tool_id, row.result)
    # The goal that it was asked under, and the one that its page shows now.
    goals = row.message, find.run(tx, row.run_id, lock=False).goal
    parts = [row.id, row.run_id, row.tool, row.agent, title, args, result, *goals]
    shown = json.dumps([each for each in parts if each is not None], ensure_ascii=False)
    sought = (json.dumps(word, ensure_ascii=False)[1:-1] for word in words)
    return all(word.lower() in shown.lower() for word in sought)


def _reasons(requirements: str) -> set[tuple[str, str]]:
    return {(finding["rule"], finding["code"]) for finding in json.loads(requirements)["findings"]}


def _scopes(caller: Caller) -> list[Scope]:
    return ["mine", "groups", "all"] if caller.acts else ["all"]


def _reach(tx: Tx, caller: Caller) -> Reach:
    if "reach" not in tx.memo:
        staffed = None
        if caller.role == "admin":
            known = people.known_groups(tx)
            staffed = frozenset(group for group in known if people.members(tx, group))
        tx.memo["reach"] = Reach(people.groups_served(tx, caller.name), staffed)
    reach: Reach = tx.memo["reach"]
    return reach
