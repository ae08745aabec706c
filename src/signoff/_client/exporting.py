"""Reading an export page by page, so that a large one needs little memory."""

from collections.abc import Iterator
from datetime import date
from typing import Any, TypedDict

from signoff._backends.protocol import Backend
from signoff._core import clock
from signoff._core.errors import Invalid
from signoff._core.insight import Dialect


class ExportOptions(TypedDict, total=False):
    since: date | clock.Duration | None
    until: date | clock.Duration | None
    tool: str | None
    agent: str | None
    dialect: Dialect | None
    system: str | None


def lines(backend: Backend, format: Any, options: ExportOptions) -> Iterator[str]:
    if unknown := options.keys() - ExportOptions.__annotations__.keys():
        known = ", ".join(ExportOptions.__annotations__)
        raise Invalid(f"An export has no option {min(unknown)!r}. Its options are: {known}.")
    given: dict[str, Any] = dict(options)
    given |= {name: clock.when(given.get(name), f"`{name}`") for name in ("since", "until")}
    page = backend.export_reviews(format, **given)
    yield from page.lines
    while page.next is not None:
        page = backend.export_reviews(format, **given, after=page.next)
        yield from page.lines
