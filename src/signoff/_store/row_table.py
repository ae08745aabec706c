"""Reading and writing a table whose rows are frozen dataclasses."""

from dataclasses import replace
from typing import Any, Generic, TypeVar

from sqlalchemy import ColumnElement, Executable, Table, bindparam, select

from signoff._store.transaction import Tx

Row = TypeVar("Row")


class RowTable(Generic[Row]):
    """Each method runs one statement at once. The table has a unique column named `id`."""

    def __init__(self, table: Table, row_type: type[Row]) -> None:
        self._table, self._row_type = table, row_type
        self._get = select(table).where(table.c.id == bindparam("id"))
        self._update = table.update().where(table.c.id == bindparam("_id"))

    def get(self, tx: Tx, id: str, *, lock: bool = False) -> Row | None:
        return self.first(tx, self._get.with_for_update() if lock else self._get, id=id)

    def all(self, tx: Tx, query: Executable, **parameters: Any) -> list[Row]:
        found = tx.connection.execute(query, parameters).mappings().all()
        return [self._row_type(**values) for values in found]

    def first(self, tx: Tx, query: Executable, **parameters: Any) -> Row | None:
        return next(iter(self.all(tx, query, **parameters)), None)

    def insert(self, tx: Tx, row: Row) -> Row:
        """The database fills in a `seq` column, which the returned row still lacks."""
        values = {name: value for name, value in vars(row).items() if name != "seq"}
        tx.connection.execute(self._table.insert(), values)
        return row

    def update(self, tx: Tx, row: Row, **changes: Any) -> Row:
        """Write these fields and no others, and return a copy of the row that has them."""
        tx.connection.execute(self._update, {"_id": vars(row)["id"], **changes})
        return replace(row, **changes)  # type: ignore[type-var]

    def update_where(self, tx: Tx, *conditions: ColumnElement[bool], **changes: Any) -> int:
        """Write these fields in every row that matches, and return the number of such rows."""
        statement = self._table.update().where(*conditions).values(changes)
        return tx.connection.execute(statement).rowcount
