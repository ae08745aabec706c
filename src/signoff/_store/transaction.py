"""One transaction: what an operation of the service works with."""

from collections.abc import Callable, Hashable
from datetime import datetime
from typing import Any, TypeVar

from sqlalchemy import Connection, func, select

from signoff._accounts.queries import Credentials, Users
from signoff._core.calls import ToolSpec
from signoff._core.people import Caller
from signoff._core.policy import Publication
from signoff._core.state import ChainRow, RunRow
from signoff._core.values import Limits
from signoff._store import postgres_sessions
from signoff._store.definitions import State, Tools
from signoff._store.events import Events
from signoff._store.jobs import Jobs
from signoff._store.line import line_of
from signoff._store.reviews import Reviews
from signoff._store.runs import Runs
from signoff._store.steps import Steps

Part = TypeVar("Part")


class Tx:
    """Whoever changes a run, its steps or its reviews locks that run first, and reads after.

    That one rule settles every race within a run, and orders its events.
    """

    def __init__(
        self,
        connection: Connection,
        limits: Limits,
        tools: dict[str, ToolSpec],
        own_policy: Publication | None = None,
    ) -> None:
        self.limits = limits
        self.own_policy = own_policy
        """The policy that this process was started with, if it named one."""
        self._now: datetime | None = None
        self.memo: dict[str, Any] = {}
        """For answers that hold until the transaction ends."""
        self.caller: Caller | None = None
        """Set where a request to the API is behind this transaction."""
        self.state = State(connection)
        self.tools = Tools(connection, tools)
        self.runs = Runs(connection)
        self.steps = Steps(connection)
        self.reviews = Reviews(connection)
        self.events = Events(connection)
        self.jobs = Jobs(connection)
        self._connection = connection
        self._settings: dict[Hashable, Any] = {}
        self._parts: dict[object, Any] = {}
        self.state.foresee()  # Nearly every operation needs the policy.

    @property
    def now(self) -> datetime:
        """The store's time. It stands still between one lock and the next."""
        if self._now is None:
            self._now = line_of(self._connection).now()
        return self._now

    def is_connected(self, mark: int) -> bool:
        """Whether the database knows the process with this mark to be there."""
        return postgres_sessions.is_connected(self._connection, mark)

    @property
    def connection(self) -> Connection:
        return self._connection

    def cached(self, key: Hashable, load: Callable[[], Part]) -> Part:
        """A setting of the whole store, such as a group's members. Never change the value.

        Whoever changes such a setting calls `settings_changed`.
        """
        if key not in self._settings:
            self._settings[key] = load()
        found: Part = self._settings[key]
        return found

    def settings_changed(self) -> None:
        self.state.lock()
        self._settings = {}

    def part(self, kind: Callable[[Connection], Part]) -> Part:
        """Statements that few operations need, made on first use."""
        if kind not in self._parts:
            self._parts[kind] = kind(self._connection)
        made: Part = self._parts[kind]
        return made

    def act_for(self, caller: Caller) -> None:
        """From here on, lists hold only what this caller may see."""
        self.caller = self.runs.viewer = self.reviews.viewer = self.events.viewer = caller

    @property
    def users(self) -> Users:
        return self.part(Users)

    @property
    def credentials(self) -> Credentials:
        return self.part(Credentials)

    def lock(self, run_id: str) -> RunRow | None:
        run = self.runs.lock(run_id)
        self._now = None  # A deadline may have passed while we waited for the lock.
        return run

    def lock_run_of(self, review_id: str) -> RunRow | None:
        self.reviews.foresee(review_id)
        run = self.runs.lock_by_review(review_id)
        self._now = None
        return run

    def emit(
        self,
        owner: ChainRow,
        type: str,
        *,
        by: str | None = None,
        step: int | None = None,
        review: str | None = None,
        **data: Any,
    ) -> None:
        """Add an event, which commits with this transaction's changes or not at all."""
        content = {name: value for name, value in data.items() if value is not None}
        self.events.add(owner, type, self.now, by, step, review, content)

    def flush(self) -> None:
        for part in (self.state, self.runs, self.steps, self.reviews, self.events):
            part.flush()
        if self._connection.dialect.name == "postgresql":
            for (id,) in self.runs._known:
                self._connection.execute(select(func.pg_notify("signoff_runs", id)))
        for other in self._parts.values():
            if hasattr(other, "flush"):
                other.flush()
