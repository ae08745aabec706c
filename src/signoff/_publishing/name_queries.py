"""The names of the tools and agents that programs have defined or called."""

import json
from collections.abc import Collection

from sqlalchemy import Connection, bindparam, select

from signoff._accounts.routing_queries import Marks
from signoff._core.policy import Kind
from signoff._store.schema.policy import marks
from signoff._store.schema.runs import runs, tools
from signoff._store.tracked import insert_if_new

_MARKS = select(marks).where(marks.c.id.like(bindparam("pattern")))
_USED = {
    "tool": select(tools.c.name).distinct(),
    "agent": select(runs.c.agent).where(runs.c.agent.is_not(None)).distinct(),
}


class KnownNames:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def defined(self, kind: Kind) -> set[str]:
        return set(self._under(kind))

    def used(self, kind: Kind) -> set[str]:
        """For agents, this reads every run."""
        return set(self._connection.scalars(_USED[kind]))

    def define(self, kind: Kind, names: Collection[str]) -> None:
        for name in sorted(names):  # In one order, or two processes could wait for each other.
            insert_if_new(self._connection, marks, {"id": f"name-{kind}/{name}", "value": ""})

    def idle_options(self) -> dict[str, list[str]]:
        found = {agent: json.loads(value) for agent, value in self._under("options").items()}
        return {agent: names for agent, names in sorted(found.items()) if names}

    def keep_idle_options(self, agent: str, names: list[str]) -> None:
        id, value, marked = f"name-options/{agent}", json.dumps(names), Marks(self._connection)
        if (marked.read(id) or "[]") != value:
            marked.lock(id)
            marked.move(id, value)

    def _under(self, word: str) -> dict[str, str]:
        rows = self._connection.execute(_MARKS, {"pattern": f"name-{word}/%"})
        return {row.id.partition("/")[2]: row.value for row in rows}
