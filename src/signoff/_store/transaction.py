"""One operation's use of the store.

An operation locks a run, changes it in memory, and ends. Its changes and their audit events are
then saved together. Locking the run before reading it settles every race within that run.

On PostgreSQL an operation starts optimistically. It takes the run from this process's memory and
locks nothing, and its one statement saves nothing if the run or the settings have changed since.
It is then run again with real locks. Locking a second run, or using `connection`, also starts a
real transaction. On SQLite every operation has one, which costs next to nothing there.
"""

from collections.abc import Callable, Hashable, Sequence
from datetime import datetime
from typing import Any, Literal, TypeVar

from sqlalchemy import Connection

from signoff._core import clock, transitions
from signoff._core.chain import Link
from signoff._core.people import Caller
from signoff._core.state import Moment, RunState
from signoff._store import jobs, postgres_sessions
from signoff._store.database import CLOCK_ERROR, Database, Expected, Outdated, agent_lock, is_small
from signoff._store.events import Events
from signoff._store.locked_run import LockedRun, load, version_of
from signoff._store.memory import Memory
from signoff._store.reviews import Reviews
from signoff._store.rows import RUN, RowFormat, Values, Write
from signoff._store.runs import Runs
from signoff._store.settings import State
from signoff._store.steps import Steps
from signoff._store.tools import Tools

T = TypeVar("T")
Start = Literal["optimistic", "real", "steady", "bare"]
"""A `steady` transaction keeps the settings from changing. A `bare` one does not read them."""


class Tx:
    database: Database
    reader: Connection
    """As `connection`, for a query that takes no lock and so needs no real transaction."""

    def __init__(self, memory: Memory, write: bool, waits: tuple[float, float]) -> None:
        """`waits` are the `patience` and the `silence` of `Database.begin`."""
        self._memory, self._write, self._waits = memory, write, waits
        self.limits, self.own_policy = memory.limits, memory.own_policy
        self.ended_turns = memory.ended_turns
        self.caller: Caller | None = None
        """Set where a request to the API is behind this operation. Lists hold what it may see."""
        self.memo: dict[str, Any] = {}
        """For answers that hold until the operation ends."""
        self.written: list[Link] = []
        """The events that it has saved."""
        self.is_optimistic = False
        self.is_committing = False
        """From then on, a lost connection leaves it unknown whether the changes were saved."""
        self.moment = Moment(clock.EPOCH)
        self.locked: dict[str, LockedRun] = {}
        self.state, self.tools = State(self, memory), Tools(self, memory.tools)
        self.runs, self.steps, self.reviews = Runs(self), Steps(self), Reviews(self)
        self._unlocked: list[tuple[RowFormat[Any], Any, Values]] = []

    def start(self, connection: Connection, how: Start) -> None:
        self.reader, self.database = connection, connection.info["database"]
        if how == "bare":
            self.database.begin(self._write, *self._waits, "SELECT 1")
        elif how == "optimistic" and self.state.assume():
            self.is_optimistic = True
            self.moment.now = clock.from_micros(self._memory.server_time()) + clock.offset
        else:
            self.set_time(self._begin())
            if how == "steady":
                self.state.lock()

    @property
    def now(self) -> datetime:
        """The store's time. It stands still between one lock and the next."""
        return self.moment.now

    @property
    def connection(self) -> Connection:
        """For any other table. To see the changes made to runs so far, call `flush` first."""
        self.use_real_locks()
        return self.reader

    @property
    def events(self) -> Events:
        return Events(self.reader, self.caller)

    def act_for(self, caller: Caller) -> None:
        self.caller = caller

    def is_connected(self, mark: int) -> bool:
        """Whether the database knows the process with this mark to be there."""
        return postgres_sessions.is_connected(self.reader, mark)

    def cached(self, key: Hashable, load: Callable[[], T]) -> T:
        """A setting of the whole store, such as a group's members, kept across operations.

        Never change the value. Whoever changes the setting calls `settings_changed` afterwards.
        """
        return self.state.cached(key, load)

    def settings_changed(self) -> None:
        """No operation of any process takes effect on the old settings once this has committed."""
        self.state.changed()

    def lock(self, run_id: str) -> RunState | None:
        """A run that this operation may change."""
        if known := self.locked.get(run_id):
            return known.run
        if self.locked:
            self.use_real_locks()
        stored = self._memory.run(run_id)
        if not (stored and self.is_optimistic):
            if (row := self._read_run(run_id, lock=not self.is_optimistic)) is None:
                return None
            if not self.is_optimistic:
                self.set_time(row[-1])  # A deadline may have passed while we waited for the lock.
            if not stored or version_of(stored.row) != version_of(row):
                stored = load(row[:-1], self.database.rows)
        run = RUN.decode(stored.row)
        if self.is_optimistic and run.updated_at > self.now:  # Our estimate of the time is behind.
            raise Outdated
        self.locked[run_id] = LockedRun(run, stored, self.moment, self.database.rows)
        return run

    def create(self, run: RunState) -> None:
        """Add a run, locked. If another process makes it first, the operation is run again."""
        if self.locked:
            self.use_real_locks()
        self.locked[run.id] = LockedRun(run, None, self.moment, self.database.rows)
        if not self.is_optimistic:
            self._save_new_runs()

    def write_with(self, run: RunState, write: Write) -> None:
        """Save a row of another table in the same statement as the locked run that owns it."""
        self.locked[run.id].other_writes.append(write)

    def use_real_locks(self) -> None:
        """Go on in a real transaction, provided that all that was assumed so far is true."""
        if not self.is_optimistic:
            return
        version, micros = self.state.version, self._begin()
        for id, locked in self.locked.items():
            row = self._read_run(id, lock=True)
            if (version_of(row) if row else None) != locked.stored_version:
                raise Outdated
            micros = row[-1] if row else micros
        assert micros
        self._memory.set_server_time(micros)
        if self.state.version != version or abs(micros - self._micros) > CLOCK_ERROR:
            raise Outdated
        self.is_optimistic = False
        self._save_new_runs()

    def read_only(self, form: RowFormat[T], values: Values) -> T:
        """A row of a run that is not locked. Changing it is a mistake, which `commit` reports."""
        row = form.decode(values)
        if self._write:
            self._unlocked.append((form, row, form.encode(row)))
        return row

    def set_time(self, micros: int | None) -> None:
        """`micros` is what `Database.now` gave."""
        if micros is None:
            self.moment.now = clock.now()
        else:
            self._memory.set_server_time(micros)
            self.moment.now = clock.from_micros(micros) + clock.offset

    def flush(self, run: RunState | None = None) -> None:
        """Write the changes so far, or those of one run, for a query that has to see them."""
        self.use_real_locks()
        self.state.flush()
        for locked in [self.locked[run.id]] if run else self.locked.values():
            if writes := locked.changes():
                self._save(locked, writes)

    def commit(self) -> None:
        if self._write:
            self._schedule_work()
            for form, row, values in self._unlocked:
                assert form.encode(row) == values, "a row was changed without its run's lock"
            if self.is_optimistic:
                self._save_optimistically()
            if not self.is_optimistic:
                self._save_all()
        if not self.is_optimistic:
            self.database.commit()
        self.state.remember()
        self.tools.remember()
        for id, locked in self.locked.items():
            self._memory.keep_run(id, locked.to_remember())

    @property
    def _micros(self) -> int:
        return clock.to_micros(self.now - clock.offset)

    def _begin(self) -> int | None:
        return self.state.read(lambda query: self.database.begin(self._write, *self._waits, query))

    def _read_run(self, id: str, lock: bool) -> Values | None:
        """The run's row, and after it the database's time once the row was had."""
        row = f"{RUN.select} WHERE id = ? {self.database.for_update if lock else ''}"
        found = self.database.rows(f"SELECT *, {self.database.now} FROM ({row}) AS run", id)
        return found[0] if found else None

    def _schedule_work(self) -> None:
        for run in [each.run for each in self.locked.values() if each.run.parent_can_resume]:
            if run.parent_id and (parent := self.lock(run.parent_id)):
                transitions.child_stopped(parent)
        for locked in list(self.locked.values()):
            if locked.needs_a_job:
                jobs.schedule(self, locked.run)

    def _save_optimistically(self) -> None:
        """With no changes, the statement still checks that the answer came from current data."""
        locked = next(iter(self.locked.values()), None)
        if locked is None or not is_small(writes := locked.changes()):
            self.use_real_locks()
            return
        self.database.check_alive()
        self.is_committing = bool(writes)
        self._save(locked, writes, self._micros)

    def _save_all(self) -> None:
        self.state.flush()
        for locked in self.locked.values():
            # An optimistic operation cannot see a lock that has come and gone. A new version tells
            # it that the run was locked, say to add a run below it.
            always = bool(self.database.for_update) and not locked.is_saved
            if writes := locked.changes(always):
                self._save(locked, writes)
        self.state.save_version()
        self.database.check_alive()
        self.is_committing = True

    def _save_new_runs(self) -> None:
        """Other tables refer to a run, and queries must find it."""
        for locked in self.locked.values():
            if locked.stored_version is None:
                if agent := locked.run.agent:  # The save then checks that it is still not held.
                    self.database.lock_name(agent_lock(agent), shared=True)
                self._save(locked, locked.changes())

    def _save(self, locked: LockedRun, writes: Sequence[Write], micros: int | None = None) -> None:
        run = locked.run
        expected = Expected(run.id, locked.stored_version, self.state.version, micros, run.agent)
        numbers = self.database.save(writes, expected, bool(writes) and locked.may_have_waiters)
        self.written += run.new_events
        locked.saved(numbers)
