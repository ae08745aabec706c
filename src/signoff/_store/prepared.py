"""The statements of every gated call: compiled by SQLAlchemy once, and sent by a `Line`."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from sqlalchemy import Boolean, Connection, Dialect
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.sql.compiler import SQLCompiler

from signoff._store.line import line_of
from signoff._store.schema.runs import Json, Time

Convert = Callable[[Any], Any]

_DIALECTS: dict[str, Dialect] = {
    "sqlite": sqlite.dialect(),
    "postgresql": postgresql.psycopg.dialect(paramstyle="numeric_dollar"),  # type: ignore[no-untyped-call]
}


class Prepared:
    def __init__(
        self, statement: Any, columns: Sequence[str] | None = None, *, locks: bool = False
    ) -> None:
        """`columns` are those that an insert or an update sets. No parameter may be a list."""
        self._statement, self._columns = statement, columns
        self._only_reads = statement.is_select and not locks
        self._forms: dict[str, _Form] = {}

    def rows(self, connection: Connection, given: Mapping[str, Any]) -> list[dict[str, Any]]:
        form = self._form(connection)
        found = line_of(connection).ask(form.text, form.parameters(given), self._only_reads)
        return [form.row(values) for values in found]

    def value(self, connection: Connection, given: Mapping[str, Any]) -> Any:
        """The first column of the first row, or None."""
        found = self.rows(connection, given)
        return next(iter(found[0].values())) if found else None

    def run(self, connection: Connection, given: Mapping[str, Any]) -> None:
        form = self._form(connection)
        line_of(connection).tell(form.text, form.parameters(given))

    def foresee(self, connection: Connection, given: Mapping[str, Any]) -> None:
        """Spare PostgreSQL a round trip: this read will probably follow the next one."""
        assert self._only_reads
        if connection.dialect.name != "sqlite":
            form = self._form(connection)
            line_of(connection).foresee(form.text, form.parameters(given))

    def _form(self, connection: Connection) -> "_Form":
        name = connection.dialect.name
        if (form := self._forms.get(name)) is None:
            form = self._forms[name] = _Form(self._statement, self._columns, _DIALECTS[name])
        return form


class _Form:
    """A statement as one database takes it."""

    def __init__(self, statement: Any, columns: Sequence[str] | None, dialect: Dialect) -> None:
        compiled: SQLCompiler = statement.compile(dialect=dialect, column_keys=columns)
        binds = {name: bind for bind, name in compiled.bind_names.items()}
        self.text, self._order = compiled.string, compiled.positiontup or []
        self._fixed = {name: bind.value for name, bind in binds.items() if not bind.required}
        self._writers: list[tuple[int, Convert]] = [
            (place, kind.write)
            for place, name in enumerate(self._order)
            if isinstance(kind := binds[name].type, Json | Time)
        ]
        self._names: list[str] = list(statement.exported_columns.keys())
        self._readers: list[tuple[str, Convert]] = [
            (name, bool if isinstance(kind, Boolean) else kind.read)
            for name, column in statement.exported_columns.items()
            if isinstance(kind := column.type, Json | Time | Boolean)
        ]

    def parameters(self, given: Mapping[str, Any]) -> list[Any]:
        known = {**self._fixed, **given} if self._fixed else given
        values = [known[name] for name in self._order]
        for place, convert in self._writers:
            if values[place] is not None:
                values[place] = convert(values[place])
        return values

    def row(self, values: Sequence[Any]) -> dict[str, Any]:
        row = dict(zip(self._names, values, strict=True))
        for name, convert in self._readers:
            if row[name] is not None:
                row[name] = convert(row[name])
        return row
