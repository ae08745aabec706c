"""Times in the reader's own zone and language."""

from contextvars import ContextVar
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from babel.dates import format_datetime
from markupsafe import Markup

from signoff._core import clock
from signoff._server.inbox import language
from signoff._server.inbox.language import _

# None until the browser has reported its time zone. Times then say that they are UTC.
zone: ContextVar[tzinfo | None] = ContextVar("zone", default=None)

_SOON = timedelta(hours=1)
_zone_names = cache(available_timezones)


def zone_named(name: str | None) -> tzinfo | None:
    return ZoneInfo(name) if name and name in _zone_names() else None


def moment(at: datetime, seconds: bool = False) -> Markup:
    here = zone.get()
    this_year = at.astimezone(here or UTC).year == clock.now().year
    pattern = (_("MMM d, HH:mm") if this_year else _("MMM d, y, HH:mm")) + ":ss" * seconds
    label = format_datetime(at, pattern, tzinfo=here or UTC, locale=language.locale())
    if here is None:
        return Markup('<time datetime="{}" data-utc>{} UTC</time>').format(_iso(at), label)
    return Markup('<time datetime="{}">{}</time>').format(_iso(at), label)


def ago(at: datetime) -> Markup:
    passed = clock.now() - at
    if passed > timedelta(days=7):
        return moment(at)
    label = _("just now") if passed < timedelta(minutes=1) else _("{time} ago")
    title = f"{at.astimezone(zone.get() or UTC):%Y-%m-%d %H:%M:%S %Z}"
    tag = Markup('<time datetime="{}" title="{}">{}</time>')
    return tag.format(_iso(at), title, label.format(time=length(passed)))


def left(until: datetime | None) -> str:
    if until is None:
        return _("No deadline")
    return _("{time} left").format(time=length(until - clock.now()))


def is_soon(until: datetime | None) -> bool:
    return until is not None and until - clock.now() < _SOON


def length(span: timedelta) -> str:
    """A length of time, rounded down so that a deadline never seems further away than it is."""
    minutes = int(span.total_seconds() // 60)
    if minutes >= 48 * 60:
        return _("{count} d").format(count=minutes // (24 * 60))
    if minutes >= 120:
        return _("{count} h").format(count=minutes // 60)
    return _("{count} min").format(count=minutes if minutes > 0 else "< 1")


def is_past(at: datetime | None) -> bool:
    return at is not None and at <= clock.now()


def today() -> date:
    return clock.now().astimezone(zone.get() or UTC).date()


def exactly(span: timedelta) -> str:
    """A length of time that someone chose, in the largest unit that needs no rounding."""
    units = {86400: _("{count} d"), 3600: _("{count} h"), 60: _("{count} min")}
    seconds = span.total_seconds()
    size = next((size for size in units if seconds % size == 0), 1)
    return units.get(size, _("{count} s")).format(count=f"{seconds / size:g}")


def start_of(day: date) -> datetime:
    return datetime.combine(day, time(), zone.get() or UTC)


def _iso(at: datetime) -> str:
    return at.isoformat(timespec="seconds")
