"""Backing up, restoring and moving a store."""

from contextlib import suppress
from dataclasses import dataclass

from signoff._audit.backup_queries import StoreTables
from signoff._core.errors import Conflict, Invalid, SignoffError
from signoff._core.reviewing import Actor
from signoff._runs import holds
from signoff._store.store import Store
from signoff._store.transaction import Tx

_HOLD_COMMENT = "Restored from a backup. Check what this run has done since, before you release it."


@dataclass(frozen=True)
class Copied:
    """How many runs and events were copied, and how many of the runs were put on hold."""

    runs: int
    events: int
    held: int


def copy(source: Store, target: Store, restored_by: Actor | None = None) -> Copied:
    """Copy one snapshot in one transaction. The source may be in use, and is not changed.

    With `restored_by`, the unfinished runs are put on hold in that person's name.
    """
    _require_different(source, target)
    return source.read(lambda old: target.write(lambda tx: _fill(tx, old, target.url, restored_by)))


def back_up(source: Store, target: Store) -> Copied:
    """Copy a store, and make the copy read-only."""
    copied = copy(source, target)
    target.freeze(
        "is a backup, and would run again what has run since. Fill a new store from it with "
        "`signoff store restore`."
    )
    return copied


def move(source: Store, target: Store) -> Copied:
    """Make the source read-only and then copy it, so that no call can run in both stores."""
    _require_different(source, target)
    target.read(lambda tx: _require_empty(tx, target.url))
    why = f"has been moved to {target.url}, and a call could run once in each. Use that one."
    if (earlier := source.freeze(why)) not in (None, why):
        raise Conflict(f"The store at {source.url} {earlier}")
    try:
        return copy(source, target)
    except BaseException:
        # The source takes writes again only if the copy certainly did not commit.
        with suppress(SignoffError):
            target.write(lambda tx: _require_empty(tx, target.url))
            source.freeze(None)
        raise


def _require_different(source: Store, target: Store) -> None:
    if source.url == target.url:
        raise Invalid(f"{source.url} cannot be copied onto itself. Name another store.")


def _require_empty(tx: Tx, url: str) -> None:
    if StoreTables(tx.connection).count("events"):
        raise Conflict(f"The store at {url} is not empty, and stays as it is. Name a new one.")


def _fill(tx: Tx, old: Tx, url: str, restored_by: Actor | None) -> Copied:
    _require_empty(tx, url)
    tables = StoreTables(tx.connection)
    tables.replace_with(StoreTables(old.connection))
    tx.settings_changed()
    runs, events, held = tables.count("runs"), tables.count("events"), []
    if restored_by:
        # A call that is approved in the backup may have run since. Only a person can know.
        for id in (held := tx.runs.unfinished()):
            if not holds.holds(tx, id).own:
                holds.hold(tx, id, restored_by, _HOLD_COMMENT)
        tx.state.lock().emit("store.restored", by=restored_by.name, held=len(held))
    return Copied(runs, events, len(held))
