"""How many records one listing may ask for."""

from signoff._core.errors import Invalid

MAX_LIMIT = 1_000_000


def check_limit(limit: int) -> None:
    if not isinstance(limit, int) or not 1 <= limit <= MAX_LIMIT:
        raise Invalid(f"The limit is {limit!r}. Give a whole number from 1 to {MAX_LIMIT:,}.")
