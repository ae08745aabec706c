"""`signoff store`."""

import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from signoff._backends.sqlite_urls import url_of
from signoff._cli import output
from signoff._cli.options import By
from signoff._cli.store import connect
from signoff._client.signoff import Signoff
from signoff._core.errors import Conflict, Invalid, NotFound
from signoff._core.reviewing import Actor

if TYPE_CHECKING:
    from signoff._audit.backups import Copied
    from signoff._store.store import Store

app = typer.Typer()
group = typer.Typer(help="Back up, restore or move the store.", no_args_is_help=True)
app.add_typer(group, name="store")

File = Annotated[Path, typer.Argument(help="The backup, a SQLite file.", show_default=False)]
Url = Annotated[
    str | None, typer.Option(help="The store. Else SIGNOFF_URL, else sqlite:///signoff.db.")
]


@group.command()
def backup(file: File, url: Url = None) -> None:
    """Write the store, as of one moment, to a new file. The store may be in use."""
    from signoff._audit import backups

    if file.exists():
        raise Conflict(f"{file} is there already. Name a new file.")
    try:
        # The file appears only once the backup is complete.
        with tempfile.TemporaryDirectory(dir=file.parent) as folder:
            draft = Path(folder, "backup.db")
            with connect(url) as old, connect(url_of(draft), create=True) as new:
                copied = backups.back_up(_store_of(old), _store_of(new))
            draft.chmod(0o600)
            draft.rename(file)
    except OSError as error:
        raise Invalid(f"{file} cannot be written: {error.strerror}. Name another place.") from None
    output.say(f"Backed up {_size(copied)} to {file}.")


@group.command()
def restore(file: File, by: By, url: Url = None) -> None:
    """Fill an empty store from a backup, and hold the runs that were unfinished."""
    from signoff._audit import backups

    if not file.is_file() or not file.stat().st_size:
        raise NotFound(f"There is no backup at {file}. Name one that `signoff store backup` made.")
    with connect(url_of(file)) as old, connect(url, create=True) as new:
        copied = backups.copy(_store_of(old), _store_of(new), Actor(by, via="cli"))
    output.say(f"Restored {_size(copied)}.")
    if copied.held:
        output.say(
            f"Unfinished runs are held ({copied.held:,}), as their calls may have run since the "
            "backup. See `signoff runs list --status held`, then release or cancel each."
        )


@group.command()
def copy(
    to: Annotated[str, typer.Argument(help="An empty store's URL.", show_default=False)],
    url: Url = None,
) -> None:
    """Move the store, paused runs included, to another database. Stop its processes first."""
    from signoff._audit import backups

    with connect(url) as old, connect(to, create=True) as new:
        output.say(f"Copied {_size(backups.move(_store_of(old), _store_of(new)))}.")
    output.note("The old store takes no more calls or decisions. Set SIGNOFF_URL to the new one.")


def _store_of(so: Signoff) -> "Store":
    if so._backend.local is None:
        raise Invalid(f"{so._backend.url} is a server. Give the URL of its database.")
    return so._backend.local.store


def _size(copied: "Copied") -> str:
    return f"{output.count_of(copied.runs, 'run')} and {output.count_of(copied.events, 'event')}"
