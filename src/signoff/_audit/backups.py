"""Backing up, restoring and moving a store."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING

from signoff._backends.local import Service
from signoff._core.errors import Conflict, Invalid, SignoffError
from signoff._core.reviewing import Actor
from signoff._runs import holds

if TYPE_CHECKING:
    from signoff._store.transaction import Tx

_WHY = "Restored from a backup. Check what this run has done since, before you release it."


@dataclass(frozen=True)
class Copied:
    runs: int
    events: int
    held: int


def copy(source: Service, target: Service, restored_by: Actor | None = None) -> Copied:
    """Copy one snapshot in one transaction. The source may be in use, and is not changed."""
    _check(source, target)
    return source.peek(lambda old: target.write(_fill, old, target.url, restored_by))


def back_up(source: Service, target: Service) -> Copied:
    copied = copy(source, target)
    target.freeze(
        "is a backup, and would run again what has run since. Fill a new store from it with "
        "`signoff store restore`."
    )
    return copied


def move(source: Service, target: Service) -> Copied:
    """Copy a store that takes no more writes from then on, so that no call can run in both."""
    _check(source, target)
    target.peek(_require_empty, target.url)
    why = f"has been moved to {target.url}, and a call could run once in each. Use that one."
    if (earlier := source.freeze(why)) not in (None, why):
        raise Conflict(f"The store at {source.url} {earlier}")
    try:
        return copy(source, target)
    except BaseException:
        # While it is unsure whether the copy has committed, the old store stays closed.
        with suppress(SignoffError):
            target.write(_require_empty, target.url)
            source.freeze(None)
        raise


def _check(source: Service, target: Service) -> None:
    for each in (source, target):
        if not each.is_local:
            raise Invalid(f"{each.url} is a server. Give the URL of its database.")
    if source.url == target.url:
        raise Invalid(f"{source.url} cannot be copied onto itself. Name another store.")


def _require_empty(tx: Tx, url: str) -> None:
    from signoff._audit.backup_queries import Copying

    if tx.part(Copying).count("events"):
        raise Conflict(f"The store at {url} is not empty, and stays as it is. Name a new one.")


def _fill(tx: Tx, old: Tx, url: str, restored_by: Actor | None) -> Copied:
    from signoff._audit.backup_queries import Copying

    _require_empty(tx, url)
    new = tx.part(Copying)
    new.replace_with(old.part(Copying))
    runs, events, held = new.count("runs"), new.count("events"), []
    if restored_by:
        # A call that the backup has as approved may have run since. Only a person can know.
        for id in (held := tx.runs.unfinished()):
            if not holds.holds(tx, id).own:
                holds.hold(tx, id, restored_by, _WHY)
        tx.emit(tx.state.lock(), "store.restored", by=restored_by.name, held=len(held))
    return Copied(runs, events, len(held))
