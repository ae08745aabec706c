"""What holds for the whole store: its policy, whether it is frozen, and any cached setting."""

from __future__ import annotations

import json
from collections.abc import Callable, Hashable, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

from sqlalchemy import select

from signoff._core.policy import PolicyFile, Publication
from signoff._core.state import StateRow
from signoff._store.database import SETTINGS_LOCK
from signoff._store.marks import Marks
from signoff._store.memory import Memory, Settings, new_version
from signoff._store.rows import STATE, Values, event_writes
from signoff._store.schema.policy import publications
from signoff._store.schema.runs import policies, settings
from signoff._store.statements import insert_if_new

if TYPE_CHECKING:
    from signoff._store.transaction import Tx

T = TypeVar("T")

_READ = "SELECT {now}, version, policy_id, risk_id, frozen FROM signoff_settings, signoff_state"
_PUBLICATION = select(publications).order_by(publications.c.seq.desc()).limit(1)
_APPLIED = _PUBLICATION.with_only_columns(publications.c.applied)
_FILES = "policy-files"
_MOST_CACHED = 10_000


class State:
    """The settings as one operation sees them, and the row that owns the store's own events."""

    def __init__(self, tx: Tx, memory: Memory) -> None:
        self._tx, self._memory = tx, memory
        self._settings: Settings | None = None
        self._loaded: dict[Hashable, Any] = {}
        """Shared only after the commit, as they may hold this operation's own changes."""
        self._is_changed = False
        self._row: StateRow | None = None
        self._stored: Values = ()

    @property
    def version(self) -> int:
        return self._current.version

    def policy_id(self) -> str | None:
        return (self._row or self._current).policy_id

    def risk_id(self) -> str | None:
        return (self._row or self._current).risk_id

    def frozen(self) -> str | None:
        return (self._row or self._current).frozen

    def assume(self) -> bool:
        """Take the settings that this process saw last. False if it has seen none."""
        self._settings = self._memory.settings
        return self._settings is not None

    def read(self, ask: Callable[[str], Values]) -> int | None:
        """Read the settings by `ask`, which runs a query. Returns the database's time."""
        micros, version, *values = ask(_READ.format(now=self._tx.database.now))
        if self._settings is None or self._settings.version != version:
            known = self._memory.settings
            is_known = known is not None and known.version == version
            self._settings, self._loaded = known if is_known else Settings(version, *values), {}
        return int(micros) if micros else None

    def cached(self, key: Hashable, load: Callable[[], T]) -> T:
        if key in (shared := self._current.cached):
            found: T = shared[key]
        elif key in self._loaded:
            found = self._loaded[key]
        else:
            found = load()
            self._loaded[key] = found
        return found

    def lock(self) -> StateRow:
        if self._row is None:
            tx = self._tx
            tx.use_real_locks()
            [self._stored] = tx.database.rows(f"{STATE.select} {tx.database.for_update}")
            self._row = STATE.decode(self._stored)
            self._row.moment = tx.moment
            self.read_again()
        return self._row

    def read_again(self) -> None:
        """After waiting for a lock, during which the settings may have changed."""
        self.read(lambda query: self._tx.database.rows(query)[0])

    def changed(self) -> None:
        row, self._is_changed = self.lock(), True
        self._settings = Settings(self.version, row.policy_id, row.risk_id, row.frozen)
        self._loaded = {}

    def save_version(self) -> None:
        """Do this last, as it keeps other processes from making runs optimistically."""
        if self._is_changed:
            self._current.version = new_version()
            self._tx.database.lock_name(SETTINGS_LOCK)
            self._tx.connection.execute(settings.update().values(version=self.version))

    def flush(self) -> None:
        if (row := self._row) is None:
            return
        now = self._current
        if (row.policy_id, row.risk_id, row.frozen) != (now.policy_id, now.risk_id, now.frozen):
            self.changed()
        if write := STATE.write(self._stored, values := STATE.encode(row)):
            self._tx.database.save([write, *event_writes(row.new_events)], None, False)
            self._tx.written += row.new_events
            self._stored, row.new_events = values, []

    def remember(self) -> None:
        """Once the operation has committed."""
        if self._settings and self._tx.own_policy is self._memory.own_policy:
            if len(self._settings.cached) < _MOST_CACHED:
                self._settings.cached.update(self._loaded)
            self._memory.settings = self._settings

    def policy(self, id: str) -> Any:
        query = select(policies.c.document).where(policies.c.id == id)
        return self._tx.reader.execute(query).scalar_one()

    def publication(self) -> Publication | None:
        row = self._tx.reader.execute(_PUBLICATION).first()
        if row is None:
            return None
        return Publication(
            id=row.policy_id, source=row.source, applied=row.applied, by=row.actor, at=row.at
        )

    def is_applied(self) -> bool:
        """Whether the current policy came from `policy apply`, and not from a program's start."""
        return self.cached("is applied", lambda: bool(self._tx.reader.scalar(_APPLIED)))

    def files(self) -> list[PolicyFile]:
        """Those that processes have named since the last `apply`. The current one is last."""
        return [PolicyFile(**e) for e in json.loads(Marks(self._tx.reader).read(_FILES) or "[]")]

    def keep_files(self, files: Sequence[PolicyFile]) -> None:
        marks = Marks(self._tx.connection)
        if marks.lock(_FILES) != (value := json.dumps([dict(file) for file in files])):
            marks.write(_FILES, value)

    def keep_policy(self, id: str, document: Any) -> None:
        insert_if_new(self._tx.connection, policies, {"id": id, "document": document})

    def publish(self, new: Publication, document: Any) -> None:
        self.keep_policy(new.id, document)
        row = {"policy_id": new.id, "source": new.source, "applied": new.applied}
        self._tx.connection.execute(publications.insert(), row | {"actor": new.by, "at": new.at})
        self.changed()

    @property
    def _current(self) -> Settings:
        assert self._settings, "a bare transaction has no settings"
        return self._settings
