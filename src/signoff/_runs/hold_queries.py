"""Who held or cancelled something, and why, as the audit trail has it."""

from collections.abc import Iterator

from sqlalchemy import Connection, select

from signoff._core.chain import Link
from signoff._core.records import Event
from signoff._store.events import as_event
from signoff._store.schema.runs import events


class HoldEvents:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def of_run(self, id: str) -> Event | None:
        """The latest hold on this run itself. An event of an inherited hold names its cause."""
        found = self._latest(id, "run.held")
        return next((e for e in found if not e.data.keys() & {"agent", "source", "why"}), None)

    def of_agent(self, agent: str) -> Event | None:
        found = self._latest("", "agent.held")
        return next((event for event in found if event.data.get("agent") == agent), None)

    def cancelling(self, id: str) -> Event | None:
        return next(self._latest(id, "run.cancelled"), None)

    def _latest(self, chain: str, type: str) -> Iterator[Event]:
        query = select(events).where(events.c.run_id == chain, events.c.type == type)
        rows = self._connection.execute(query.order_by(events.c.number.desc())).mappings().all()
        return (as_event(Link(**row)) for row in rows)
