"""The time, and lengths of time as people write them."""

from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from zoneinfo import ZoneInfo

import pytimeparse2

from signoff._core.errors import Invalid
from signoff._core.translatable import say

Duration = float | timedelta | str

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)
_LONGEST = timedelta(days=36500)

# Moved only by `signoff.testing.Clock`, and by the demo to make its past.
offset = timedelta()


def to_micros(time: datetime) -> int:
    """Microseconds since 1970, which is how times are stored and hashed."""
    return (time - EPOCH) // _MICROSECOND


def from_micros(micros: int) -> datetime:
    return EPOCH + micros * _MICROSECOND


def now() -> datetime:
    return datetime.now(UTC) + offset


def zone(name: str) -> tzinfo:
    try:
        return UTC if name == "UTC" else ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise Invalid(f"There is no time zone {name!r}. Give one such as Asia/Shanghai.") from None


def when(value: date | Duration | None, what: str) -> datetime | None:
    """Read a time or a day, also as ISO text. A length of time means that long ago."""
    if isinstance(value, str):
        with suppress(ValueError):
            return datetime.fromisoformat(value.strip())
        if pytimeparse2.parse(value) is None:
            raise Invalid(
                f"{what} is {value!r}. Give a day such as 2026-11-01, or an age such as 30d."
            )
    if isinstance(value, date):
        return value if isinstance(value, datetime) else datetime.combine(value, time())
    return None if value is None else now() - duration(value, what)


def moment(at: datetime, what: str, here: tzinfo) -> datetime:
    """Check a time's year, and put a time without a zone in the zone `here`."""
    if not 1970 < at.year < 3000:
        raise Invalid(
            say(
                "{what} is in the year {year}. Give one from 1971 to 2999.", what=what, year=at.year
            )
        )
    return at if at.tzinfo else at.replace(tzinfo=here)


def duration(value: Duration, what: str) -> timedelta:
    """Read seconds, a `timedelta`, or text such as "12h" or "2 days"."""
    seconds: object = value
    if isinstance(value, timedelta):
        seconds = value.total_seconds()
    elif isinstance(value, str):
        seconds = pytimeparse2.parse(value)
    if (
        isinstance(seconds, bool)
        or not isinstance(seconds, int | float)
        or not 0 < seconds <= _LONGEST.total_seconds()
    ):
        raise Invalid(
            f"{what} is {value!r}, which is not a length of time between zero and 100 years. "
            'Give seconds, or text such as "90s", "12h" or "7d".'
        )
    return timedelta(seconds=seconds)
