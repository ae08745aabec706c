"""Tools and policies. Each is stored under a hash of its content, so it never changes."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from sqlalchemy import Connection, bindparam, select

from signoff._accounts.routing_queries import Marks
from signoff._core.calls import ToolSpec
from signoff._core.policy import PolicyFile, Publication
from signoff._core.state import StateRow
from signoff._store.line import line_of
from signoff._store.prepared import Prepared
from signoff._store.schema.policy import publications
from signoff._store.schema.runs import policies, state, tools
from signoff._store.tracked import Tracked, insert_if_new

_TOOL = select(tools.c.spec).where(tools.c.id == bindparam("id"))
_NAMED = select(tools.c.id).where(tools.c.name == bindparam("name"))
_POLICY = select(policies.c.document).where(policies.c.id == bindparam("id"))
_IDS = Prepared(select(state.c.policy_id, state.c.risk_id, state.c.frozen))
_PUBLICATION = select(publications).order_by(publications.c.seq.desc()).limit(1)
_APPLIED = _PUBLICATION.with_only_columns(publications.c.applied)
_FILES = "policy-files"
_LOCK_STATE = select(state).with_for_update()


class Tools:
    def __init__(self, connection: Connection, committed: dict[str, ToolSpec]) -> None:
        self._connection = connection
        self._committed = committed
        self.seen: dict[str, ToolSpec] = {}
        """What joins `committed` if this transaction commits."""

    def save(self, spec: ToolSpec) -> None:
        new = spec.id not in self._committed and spec.id not in self.seen
        now = line_of(self._connection).now
        if spec.question and spec.parameters:
            # It holds the options, so an erasure may have removed it. This also locks it.
            again = tools.update().where(tools.c.id == spec.id).values(saved_at=now())
            new = not self._connection.execute(again).rowcount
        if new:
            row = {"id": spec.id, "name": spec.name, "spec": spec, "saved_at": now()}
            insert_if_new(self._connection, tools, row)
            self.seen[spec.id] = spec

    def among(self, ids: list[str]) -> list[ToolSpec]:
        return list(self._connection.scalars(select(tools.c.spec).where(tools.c.id.in_(ids))))

    def newest(self, name: str) -> ToolSpec | None:
        id = self._connection.scalar(_NAMED.order_by(tools.c.saved_at.desc()), {"name": name})
        return self.get(id) if id else None

    def get(self, id: str | None) -> ToolSpec:
        assert id is not None, "only a call has a tool"
        if spec := self._committed.get(id) or self.seen.get(id):
            return spec
        self.seen[id] = self._connection.execute(_TOOL, {"id": id}).scalar_one()
        return self.seen[id]


class State(Tracked[StateRow]):
    table = state
    row = StateRow
    _read: Mapping[str, str | None] | None = None

    def foresee(self) -> None:
        _IDS.foresee(self._connection, {})

    def lock(self) -> StateRow:
        [row] = self._all(_LOCK_STATE)
        return row

    def policy_id(self) -> str | None:
        return self._ids()["policy_id"]

    def risk_id(self) -> str | None:
        return self._ids()["risk_id"]

    def frozen(self) -> str | None:
        return self._ids()["frozen"]

    def _ids(self) -> Mapping[str, str | None]:
        if locked := self._cached(""):
            return vars(locked)
        self._read = self._read or _IDS.rows(self._connection, {})[0]
        return self._read

    def policy(self, id: str) -> Any:
        return self._connection.execute(_POLICY, {"id": id}).scalar_one()

    def publication(self) -> Publication | None:
        row = self._connection.execute(_PUBLICATION).first()
        if row is None:
            return None
        return Publication(
            id=row.policy_id, source=row.source, applied=row.applied, by=row.actor, at=row.at
        )

    def is_applied(self) -> bool:
        return bool(self._connection.scalar(_APPLIED))

    def files(self) -> list[PolicyFile]:
        """Those that processes have named since the last `apply`. The current one is last."""
        return [PolicyFile(**e) for e in json.loads(Marks(self._connection).read(_FILES) or "[]")]

    def keep_files(self, files: Sequence[PolicyFile]) -> None:
        marks = Marks(self._connection)
        if marks.lock(_FILES) != (value := json.dumps([dict(file) for file in files])):
            marks.move(_FILES, value)

    def keep_policy(self, id: str, document: Any) -> None:
        insert_if_new(self._connection, policies, {"id": id, "document": document})

    def publish(self, new: Publication, document: Any) -> None:
        self.keep_policy(new.id, document)
        row = {"policy_id": new.id, "source": new.source, "applied": new.applied}
        self._connection.execute(publications.insert(), row | {"actor": new.by, "at": new.at})
