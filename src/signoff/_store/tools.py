"""Tools' definitions. Each is stored under a hash of its content, so it never changes."""

from __future__ import annotations

from typing import TYPE_CHECKING

from sqlalchemy import select

from signoff._core.calls import ToolSpec
from signoff._store.schema.runs import tools
from signoff._store.statements import insert_if_new

if TYPE_CHECKING:
    from signoff._store.transaction import Tx


class Tools:
    def __init__(self, tx: Tx, committed: dict[str, ToolSpec]) -> None:
        self._tx, self._committed = tx, committed
        self._seen: dict[str, ToolSpec] = {}

    def save(self, spec: ToolSpec) -> None:
        tx, new = self._tx, spec.id not in self._committed and spec.id not in self._seen
        if spec.question and spec.parameters:
            # It holds the options, so an erasure may have removed it. This also locks it.
            again = tools.update().where(tools.c.id == spec.id).values(saved_at=tx.now)
            new = not tx.connection.execute(again).rowcount
        if new:
            row = {"id": spec.id, "name": spec.name, "spec": spec, "saved_at": tx.now}
            insert_if_new(tx.connection, tools, row)
            self._seen[spec.id] = spec

    def get(self, id: str | None) -> ToolSpec:
        assert id is not None, "only a call has a tool"
        if spec := self._committed.get(id) or self._seen.get(id):
            return spec
        query = select(tools.c.spec).where(tools.c.id == id)
        self._seen[id] = self._tx.reader.execute(query).scalar_one()
        return self._seen[id]

    def among(self, ids: list[str]) -> list[ToolSpec]:
        return list(self._tx.reader.scalars(select(tools.c.spec).where(tools.c.id.in_(ids))))

    def names(self) -> list[str]:
        return list(self._tx.reader.scalars(select(tools.c.name).distinct()))

    def newest(self, name: str) -> ToolSpec | None:
        query = select(tools.c.id).where(tools.c.name == name).order_by(tools.c.saved_at.desc())
        id = self._tx.reader.scalar(query.limit(1))
        return self.get(id) if id else None

    def remember(self) -> None:
        """Once the operation has committed."""
        self._committed.update(self._seen)
