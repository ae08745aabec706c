"""Opening the store that a command names."""

import os
from pathlib import Path

from signoff._backends import location
from signoff._backends.programs import Program
from signoff._backends.sqlite_urls import file_of, url_of
from signoff._cli import output
from signoff._client.signoff import Signoff
from signoff._core.errors import Invalid, NotFound


def connect(url: str | None, *, create: bool = False) -> Signoff:
    return Signoff(locate(url, create=create))


def connect_for_policy(url: str | None, file: Path) -> Signoff:
    """One file may be meant for several stores, so one in another folder is never assumed."""
    chosen = location.choose(url)
    if not url and (known := location.pin(chosen, lambda: Program.at(file))) != chosen:
        here = location.pin(chosen, lambda: None)
        if known != here:
            raise Invalid(
                f"{file} goes with the store {known}, and this folder has none. Name that with "
                f"--url, or give --url {here} to make a new one."
            )
    return connect(url, create=True)


def locate(url: str | None, *, create: bool = False, program: Program | None = None) -> str:
    """Only a command that sets something up passes `create`.

    For any other a new, empty store would be a wrong answer: a mistyped path would have no
    reviews pending and a perfect audit trail. `program` is what the command is for, such as an
    MCP server: from any folder, it leads to the store that it led to before.
    """
    chosen = location.pin(location.choose(url), lambda: program)
    file = file_of(chosen)
    if file is None or os.path.exists(file):
        return chosen
    if not create:
        above = (folder / file.name for folder in file.absolute().parents)
        near = next(filter(os.path.isfile, above), None)
        raise NotFound(
            f"There is no store at {file}. Name yours with --url or SIGNOFF_URL, or run this in "
            "its folder." + (f" Did you mean `--url {url_of(near)}`?" if near else "")
        )
    if not (url or os.environ.get("SIGNOFF_URL")):
        output.note(f"Making a new store at {file}. Name another with --url or SIGNOFF_URL.")
    return chosen
