"""Adds up reviews and calls. Times are integer microseconds, which is quicker for many rows."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable
from datetime import date, datetime, time, timedelta, tzinfo

from signoff._core.insight import Figures, Period
from signoff._insight.waits import median, within

Name = str | None

_DECIDED = ("approved", "edited", "rejected", "answered")


class Counts:
    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()
        self.waits: list[int] = []
        self.oldest = 0

    def add_reviews(self, sample: bool, outcome: str, waits: list[int]) -> None:
        self.counts[f"sample {outcome}" if sample else outcome] += len(waits)
        self.counts["reviews"] += 0 if sample else len(waits)
        if outcome in _DECIDED and not sample:
            self.waits += waits

    def add_backlog(self, ages: list[int]) -> None:
        self.counts["backlog"] += len(ages)
        self.oldest = max(self.oldest, *ages)

    def add_calls(self, calls: int, attended: int) -> None:
        self.counts.update(calls=calls, attended=attended)

    def figures(self, name: Name) -> Figures:
        counts, waits = self.counts, sorted(self.waits)
        ended = len(waits) + counts["expired"]
        samples = sum(counts[f"sample {outcome}"] for outcome in _DECIDED)
        return Figures(
            name=name,
            **{
                each: counts[each] for each in ("reviews", *_DECIDED, "expired", "backlog", "calls")
            },
            approve_rate=_share(counts["approved"], ended),
            edit_rate=_share(counts["edited"], ended),
            reject_rate=_share(counts["rejected"], ended),
            expiry_rate=_share(counts["expired"], ended),
            median_seconds=median(waits) / 1e6 if waits else None,
            p95_seconds=within(waits, 95) / 1e6 if waits else None,
            oldest_seconds=self.oldest / 1e6 if counts["backlog"] else None,
            samples=samples,
            samples_wrong=samples - counts["sample approved"],
            unattended_rate=_share(counts["calls"] - counts["attended"], counts["calls"]),
        )


class Calendar:
    """The days, weeks or months that cover a span of time, in the reader's time zone."""

    def __init__(
        self, since: datetime, until: datetime, zone: tzinfo, period: Period | None
    ) -> None:
        days = (until - since).days
        self.period: Period = period or (
            "day" if days <= 62 else "week" if days <= 400 else "month"
        )
        self.days: list[date] = []
        day = self._start(since.astimezone(zone).date())
        while not self.days or datetime.combine(day, time(), zone) < until:
            self.days.append(day)
            day = self._start(day + timedelta(days={"day": 1, "week": 7, "month": 31}[self.period]))
        self._starts = [datetime.combine(d, time(), zone).timestamp() * 1e6 for d in self.days]

    def place(self, at: int) -> int:
        """The index of the period that holds a time, or -1 if the time is before the first."""
        return bisect_right(self._starts, at) - 1

    def _start(self, day: date) -> date:
        back = {"day": 0, "week": day.weekday(), "month": day.day - 1}[self.period]
        return day - timedelta(days=back)


class Breakdown:
    """The same figures in three ways: in total, for each period, and for each group."""

    def __init__(self, calendar: Calendar) -> None:
        self._calendar = calendar
        self.total = Counts()
        self.periods = [Counts() for _ in calendar.days]
        self.groups: defaultdict[Name, Counts] = defaultdict(Counts)

    def counts_for(self, place: int, names: Iterable[Name]) -> list[Counts]:
        period = self.periods[place : place + 1] if place >= 0 else []
        return [self.total, *period, *(self.groups[name] for name in names)]

    def by_period(self) -> list[Figures]:
        named = zip(self._calendar.days, self.periods, strict=True)
        return [counted.figures(day.isoformat()) for day, counted in named]

    def by_group(self, most: int) -> list[Figures]:
        def weight(item: tuple[Name, Counts]) -> tuple[int, int, int, str]:
            counts = item[1].counts
            return -counts["rejected"], -counts["reviews"], -counts["calls"], item[0] or ""

        return [t.figures(name) for name, t in sorted(self.groups.items(), key=weight)[:most]]


def _share(part: int, whole: int) -> float | None:
    """Rounded, but never up to 1 or down to 0."""
    if not whole:
        return None
    return min(max(round(part / whole, 4), 0.0001), 0.9999) if 0 < part < whole else part / whole
