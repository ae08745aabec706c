"""What to say when an optional dependency is not installed."""

from collections.abc import Iterator
from contextlib import contextmanager


def advice(extra: str) -> str:
    return f'In Signoff\'s folder, run `pip install ".[{extra}]"`.'


def missing(what: str, extra: str) -> str:
    return f"{what} needs the `{extra}` extra. {advice(extra)}"


@contextmanager
def of_adapter(extra: str) -> Iterator[None]:
    """For an adapter's imports of its framework. The error keeps its type, for `except`."""
    try:
        yield
    except ModuleNotFoundError as error:
        text = f"{error}. {missing('This adapter', extra)}"
        raise ModuleNotFoundError(text, name=error.name) from None
