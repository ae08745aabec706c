"""Printing. Nothing printed here is interpreted as markup or as a terminal escape sequence."""

import codecs
import json
import sys
from collections.abc import Collection, Iterable, Sequence
from datetime import datetime
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from signoff._display import records, text

if TYPE_CHECKING:
    from rich.console import RenderableType
    from rich.text import Text

_UNBOUNDED = 1_000_000_000


def print_json(value: Any) -> None:
    """Print a record, a list of records or plain data, with the secrets of records masked."""

    def plain(item: Any) -> Any:
        if isinstance(item, list):
            return [plain(each) for each in item]
        if isinstance(item, BaseModel):
            return records.masked(item).model_dump(mode="json")
        return to_jsonable_python(item)

    # On Windows a pipe or file may use a legacy code page, where only ASCII is valid JSON.
    is_utf8 = codecs.lookup(sys.stdout.encoding or "utf-8").name == "utf-8"
    print((text.as_json if is_utf8 else json.dumps)(plain(value), indent=2))


def say(words: str) -> None:
    print(text.visible(words))


def note(words: str) -> None:
    """Print a remark to standard error, so that it stays out of a pipe."""
    sys.stdout.flush()
    print(text.visible(words), file=sys.stderr)


def table(
    columns: Sequence[str],
    rows: Iterable[Sequence[Any]],
    *,
    empty: str = "Nothing to show.",
    whole: Collection[str] = ("id",),
) -> None:
    """Print a table. On a terminal long cells wrap, except in the columns named in `whole`."""
    from rich.table import Table

    grid = Table(box=None, pad_edge=False, header_style="dim")
    for column in columns:
        grid.add_column(column.upper(), overflow="fold", no_wrap=column.lower() in whole)
    for row in rows:
        grid.add_row(*(styled(cell, one_line=True) for cell in row))
    show(grid if grid.row_count else styled(empty))


def note_next_page(listed: Sequence[Any], limit: int) -> None:
    if listed and len(listed) == limit:
        note(f"There may be more. To see them, add --after {listed[-1].id}")


def count_of(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def styled(value: Any, style: str = "", *, one_line: bool = False) -> "Text":
    """Any value as Rich text, with hidden characters marked. Times are local, and None is `-`."""
    from rich.text import Text

    if isinstance(value, Text):
        return value
    words = (
        "-" if value is None else local_time(value) if isinstance(value, datetime) else str(value)
    )
    shown = Text(style=style, overflow="fold")
    for piece in text.split(words, one_line=one_line):
        if piece.hidden:
            shown.append(f"<{piece.text}>", "reverse")
        else:
            shown.append(piece.text)
    return shown


def local_time(at: datetime) -> str:
    return f"{at.astimezone():%Y-%m-%d %H:%M:%S}"


def show(*parts: "RenderableType") -> None:
    """Print Rich objects built with `styled`. Lines are not wrapped in a pipe."""
    from rich.console import Console

    width = None if sys.stdout.isatty() else _UNBOUNDED
    console = Console(width=width, markup=False, emoji=False, highlight=False)
    with console.capture() as captured:
        for part in parts:
            console.print(part)
    for line in captured.get().removesuffix("\n").split("\n"):
        print(line.rstrip(" "))
