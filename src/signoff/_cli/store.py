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
    """Open the store to publish a policy file to.

    One file may serve several stores, so a store in another folder has to be named with `--url`.
    """
    chosen = location.choose(url)
    if not url and (known := location.resolve(chosen, lambda: Program.at(file))) != chosen:
        here = location.resolve(chosen, lambda: None)
        if known != here:
            raise Invalid(
                f"{file} goes with the store {known}, and this folder has none. Name that with "
                f"--url, or give --url {here} to make a new one."
            )
    return connect(url, create=True)


def locate(url: str | None, *, create: bool = False, program: Program | None = None) -> str:
    """The URL of the store that a command should use.

    Only a command that sets something up passes `create`. For any other, a new store would
    mislead: a mistyped path would show no pending reviews and an intact audit trail. With
    `program`, such as an MCP server, the result is the store that it used before, from any folder.
    """
    chosen = location.resolve(location.choose(url), lambda: program)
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
