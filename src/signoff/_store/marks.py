"""Marks: small facts that are stored by name, such as whose turn it is in a group."""

from sqlalchemy import Connection, bindparam, select

from signoff._store.schema.policy import marks
from signoff._store.statements import insert_if_new

_READ = select(marks.c.value).where(marks.c.id == bindparam("id"))
_LOCK = _READ.with_for_update()
_WRITE = marks.update().where(marks.c.id == bindparam("_id"))


class Marks:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def read(self, id: str) -> str:
        """A mark's value, which is empty if there is no such mark."""
        return self._connection.scalar(_READ, {"id": id}) or ""

    def under(self, prefix: str) -> dict[str, str]:
        """The marks whose ids begin with `prefix`, by the rest of their id."""
        found = self._connection.execute(select(marks).where(marks.c.id.startswith(prefix)))
        return {row.id.removeprefix(prefix): row.value for row in found}

    def add(self, id: str) -> None:
        """Create a mark with an empty value, unless it exists."""
        insert_if_new(self._connection, marks, {"id": id, "value": ""})

    def lock(self, id: str) -> str:
        """Read a mark, creating it if needed, and lock it until the transaction ends."""
        while (value := self._connection.scalar(_LOCK, {"id": id})) is None:
            self.add(id)
        return str(value)

    def write(self, id: str, value: str) -> None:
        """Change a mark that this transaction has locked."""
        self._connection.execute(_WRITE, {"_id": id, "value": value})

    def replace(self, id: str, value: str) -> str:
        """Give a mark this value, and return the one that it had."""
        if (before := self.lock(id)) != value:
            self.write(id, value)
        return before
