"""Copying every table from one store to another, between SQLite and PostgreSQL too."""

from sqlalchemy import Connection, MetaData, func, select

from signoff._store.migrate import VERSION_TABLE

_NOT_COPIED = (VERSION_TABLE, "signoff_workers", "signoff_settings")
_BATCH_SIZE = 200  # A row can be megabytes.


class StoreTables:
    """The tables of a store, as the database itself describes them."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        # Reflection misses no table, and copies stored values without parsing them.
        self._schema = MetaData()
        self._schema.reflect(
            connection, only=lambda name, _: name.startswith("signoff_") and name not in _NOT_COPIED
        )

    def count(self, name: str) -> int:
        table = self._schema.tables[f"signoff_{name}"]
        return self._connection.scalar(select(func.count()).select_from(table)) or 0

    def replace_with(self, source: "StoreTables") -> None:
        here, tables = self._connection, self._schema.sorted_tables
        for table in reversed(tables):
            here.execute(table.delete())
        for table in tables:
            query = select(source._schema.tables[table.name]).execution_options(
                yield_per=_BATCH_SIZE
            )
            for rows in source._connection.execute(query).mappings().partitions():
                here.execute(table.insert(), [dict(row) for row in rows])
            serial = table.autoincrement_column
            if serial is not None and here.dialect.name == "postgresql":
                sequence = func.pg_get_serial_sequence(table.name, serial.name)
                here.execute(select(func.setval(sequence, func.max(serial))))
        here.execute(self._schema.tables["signoff_state"].update().values(frozen=None))
