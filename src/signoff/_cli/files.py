"""Writing an export to a file, or to standard output."""

import io
import os
import secrets
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, TextIO

import typer

from signoff._core.errors import Invalid

Output = Annotated[
    Path | None, typer.Option("--output", "-o", help="The file to write. Else standard output.")
]


@contextmanager
def writing(path: Path | None) -> Iterator[TextIO]:
    """Open `path`, or standard output, as UTF-8. Only its owner can read the file.

    An existing file is replaced only once the new one is complete.
    """
    if path is None:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8", newline="")
        yield sys.stdout
        return
    in_place = path.exists() and not path.is_file()  # Such as a named pipe.
    draft = path if in_place else path.with_name(f".{path.name}.{secrets.token_hex(8)}")
    try:
        with open(draft, "w", encoding="utf-8", newline="", opener=_private) as file:
            yield file
        if not in_place:
            draft.replace(path)
    except OSError as error:
        raise Invalid(f"Cannot write {path}: {error.strerror}. Name another file.") from None
    finally:
        if not in_place and draft.exists():
            draft.unlink()


def _private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)
