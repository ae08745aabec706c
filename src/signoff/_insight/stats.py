"""Computes the statistics of a period."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from datetime import timedelta
from functools import lru_cache
from typing import Any, get_args

from pydantic_core import from_json

from signoff._core import clock, model_text, reviewing, secrets, values
from signoff._core.errors import Invalid
from signoff._core.insight import Period, Stats, When
from signoff._core.translatable import say
from signoff._insight import rubber_stamping, waits
from signoff._insight.figures import Breakdown, Calendar, Name
from signoff._insight.statistics_queries import StatisticsQueries
from signoff._reviews import past_calls
from signoff._store import policies
from signoff._store.transaction import Tx

Groups = Callable[[Any], tuple[Name, ...]]
"""Gives the groups that a row counts for, from the row's key."""

_COLUMNS = {"tool": "tool", "agent": "agent", "rule": "requirements"}
_AGREES = {"approve": "approved", "edit": "edited", "reject": "rejected"}
_MOST_GROUPS, _MOST_DAYS, _LATEST = 200, 3660, 5000
_RULE = re.compile(r'\{"rule":("(?:[^"\\]|\\.)*"),"code":')


def of(
    tx: Tx,
    since: When | None = None,
    until: When | None = None,
    by: str = "tool",
    timezone: str | None = None,
) -> Stats:
    """`by` is day, week, month, tool, agent, rule, reviewer or context.NAME."""
    zone = clock.zone(timezone or policies.current(tx).timezone)
    until = clock.moment(until or tx.now + timedelta(seconds=1), "`until`", zone)
    since = clock.moment(since or until - timedelta(days=30), "`since`", zone)
    if not timedelta() < until - since <= timedelta(days=_MOST_DAYS):
        raise Invalid("`since` must lie before `until`, by ten years at most.")
    period: Any = by if by in get_args(Period) else None
    column, groups = (None, _in_none) if period or by == "reviewer" else _grouping(tx, by)
    calendar = Calendar(since, until, zone, period)
    queries, breakdown = StatisticsQueries(tx.connection), Breakdown(calendar)
    queries.set_period(since, until)
    advised = _count_reviews(tx, queries, breakdown, calendar, column, groups)
    if by == "reviewer":
        _count_reviewers(queries, breakdown)
    of_calls = column if column in ("tool", "agent", "context") else None
    for at, key, calls, attended in queries.calls(of_calls, past_calls.earlier(tx).tool_names()):
        names = groups(key) if of_calls else ()
        for counted in breakdown.counts_for(max(calendar.place(at), 0), names):
            counted.add_calls(calls, attended)
    made = (
        (tool, each)
        for tool, opened, decisions in queries.decisions(_LATEST)
        for each in decisions
        if not each.requester
        if each.at >= opened  # An approval copied from an earlier review is counted there.
    )
    fields = {name for context in queries.contexts(500) for name in context}
    return Stats(
        since=since,
        until=until,
        total=breakdown.total.figures(None),
        period=calendar.period,
        periods=breakdown.by_period(),
        by=by,
        groups=breakdown.by_period() if period else breakdown.by_group(_MOST_GROUPS),
        groups_left_out=max(len(breakdown.groups) - _MOST_GROUPS, 0),
        stamping=list(rubber_stamping.warnings(made)),
        advised=advised.total(),
        agreed=advised[True],
        context_fields=sorted(name for name in fields if not _is_secret(tx, name))[:20],
    )


def _count_reviews(
    tx: Tx,
    queries: StatisticsQueries,
    breakdown: Breakdown,
    calendar: Calendar,
    column: str | None,
    groups: Groups,
) -> Counter[bool]:
    """Fill the breakdown, and count how often people agreed with a model's advice or not."""
    advised: Counter[bool] = Counter()
    now, start, end = int(tx.now.timestamp() * 1e6), queries.start, queries.end
    # Rows that count the same way are added together, which is much quicker than one by one.
    buckets: defaultdict[tuple[Any, ...], list[int]] = defaultdict(list)
    for rows in queries.reviews(column):
        for opened, closed, kind, outcome, advice, key in rows:
            if advice and outcome not in ("pending", "expired", "cancelled"):
                advised[_AGREES[advice] == outcome] += 1
            place = calendar.place(opened) if start <= opened < end else -1
            buckets[place, kind == "sample", outcome, groups(key)].append((closed or now) - opened)
    for (place, sample, outcome, names), lengths in buckets.items():
        for counted in breakdown.counts_for(place, names):
            if place >= 0:
                counted.add_reviews(sample, outcome, lengths)
            if outcome == "pending":
                counted.add_backlog(lengths)
    return advised


def _count_reviewers(queries: StatisticsQueries, breakdown: Breakdown) -> None:
    """Count each person's own decision and own waiting time, whatever other stages decided."""
    for opened, kind, decisions, requirements in queries.decided():
        for each, wait in waits.of_each_person(opened, decisions, requirements):
            did: str = reviewing.CLOSES_AS[each.action]
            edited = did == "approved" and each.args is not None
            did = "edited" if edited else "answered" if did == "retried" else did
            breakdown.groups[each.by].add_reviews(
                kind == "sample", did, [wait // timedelta.resolution]
            )


def _grouping(tx: Tx, by: str) -> tuple[str, Groups]:
    if by in _COLUMNS:
        return _COLUMNS[by], _by_rule if by == "rule" else _by_name
    if not by.startswith("context.") or not (field := by.removeprefix("context.")):
        raise Invalid(
            say(
                "Figures cannot be grouped by {by!r}. Give day, week, month, tool, agent, rule, "
                "reviewer, or a field of the runs' context, as in context.region.",
                by=by,
            )
        )
    hidden = policies.current(tx).secrets

    @lru_cache(maxsize=1000)
    def name_in(context: str) -> Name:
        found = secrets.mask(from_json(context), hidden)
        for part in [field] if field in found else field.split("."):
            found = found.get(part) if isinstance(found, dict) else None
        return None if found is None else values.shorten(model_text.as_text(found), 100)

    return "context", lambda context: (name_in(context),)


def _in_none(key: Any) -> tuple[()]:
    return ()


def _by_name(key: Name) -> tuple[Name]:
    return (key,)


def _by_rule(requirements: str) -> tuple[Name, ...]:
    # Parsing each review's requirements would take longer than the rest together.
    return _rules(tuple(_RULE.findall(requirements)))


@lru_cache(maxsize=1000)
def _rules(quoted: Sequence[str]) -> tuple[Name, ...]:
    return tuple(from_json(each) for each in dict.fromkeys(quoted))


def _is_secret(tx: Tx, name: str) -> bool:
    return secrets.is_secret(name, policies.current(tx).secrets)
