"""The periods of a periodic sample, in local time: a day begins at midnight."""

from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

_A_MONDAY = datetime(2001, 1, 1, tzinfo=UTC)


def start_of(moment: datetime, length: timedelta, timezone: str) -> datetime:
    """When the period that holds `moment` began."""
    zone = UTC if timezone == "UTC" else ZoneInfo(timezone)
    # Python does arithmetic within one zone on local clock times, so summer time shifts nothing.
    reference = _A_MONDAY.replace(tzinfo=zone)
    return (reference + (moment.astimezone(zone) - reference) // length * length).astimezone(UTC)


def before(start: datetime, length: timedelta, timezone: str) -> datetime:
    """When the period that ends at `start` began."""
    return min(start_of(start - timedelta.resolution, length, timezone), start - length / 2)
