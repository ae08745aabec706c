"""Statements about steps, and the business keys that they hold."""

from collections.abc import Sequence
from datetime import datetime
from types import SimpleNamespace
from typing import Any

from sqlalchemy import bindparam, select

from signoff._core.state import KeyRow, StepRow
from signoff._store.prepared import Prepared
from signoff._store.schema.runs import has_passed, keys, runs, steps
from signoff._store.tracked import Tracked, insert_if_new

_IN_RUN = select(steps).where(steps.c.run_id == bindparam("run_id"))
_IN_ORDER = _IN_RUN.order_by(steps.c.number)
_SINCE = Prepared(_IN_ORDER.where(steps.c.number >= bindparam("first")))
_GET = Prepared(_IN_RUN.where(steps.c.number == bindparam("number")))
_BY_KEY = Prepared(_IN_RUN.where(steps.c.key == bindparam("key")))
_BY_CLAIM = _IN_RUN.where(steps.c.claim == bindparam("token"))
_UNFINISHED = Prepared(
    _IN_ORDER.where((steps.c.status == "waiting") | (steps.c.status == "started"))
)
_OF_RUNS = (
    select(steps)
    .where(steps.c.run_id.in_(bindparam("ids")))
    .order_by(steps.c.run_id, steps.c.number)
)
_OUTLINE = Prepared(
    _IN_ORDER.with_only_columns(
        *steps.c["number", "key", "within", "tool", "idempotent", "starts", "status", "again"]
    ).where(steps.c.key.is_not(None))
)
_UNCOLLECTED = (
    select(*steps.c["run_id", "tool", "args", "proposed_args"], runs.c.updated_at)
    .join(runs, runs.c.id == steps.c.run_id)
    .where(
        runs.c.status.in_(["running", "paused"]),
        runs.c.id.startswith(bindparam("prefix")),
        steps.c.number == 1,
        steps.c.starts > 0,
    )
    .order_by(runs.c.seq.desc())
)
_LAPSED = Prepared(select(steps.c.run_id, steps.c.number).where(has_passed(steps.c.claim_until)))
_RENEW = steps.update().where(
    steps.c.run_id == bindparam("_run_id"),
    steps.c.number == bindparam("_number"),
    steps.c.claim == bindparam("_token"),
    steps.c.claim_until.is_not(None),
)
_KEY = select(keys).where(keys.c.id == bindparam("id"))
_TAKE_KEY = keys.update().where(
    keys.c.id == bindparam("_id"),
    keys.c.run_id == bindparam("_run_id"),
    keys.c.step == bindparam("_step"),
)


def _is_number(number: int | None) -> bool:
    """PostgreSQL refuses to look for one that its column could not hold."""
    return number is not None and 0 < number < 2**31


class Steps(Tracked[StepRow]):
    table = steps
    identity = ("run_id", "number")
    row = StepRow

    def foresee(self, run_id: str, number: int | None) -> None:
        if _is_number(number):
            _GET.foresee(self._connection, {"run_id": run_id, "number": number})

    def foresee_key(self, run_id: str, key: str) -> None:
        _BY_KEY.foresee(self._connection, {"run_id": run_id, "key": key})

    def foresee_since(self, run_id: str, first: int = 1) -> None:
        _SINCE.foresee(self._connection, {"run_id": run_id, "first": first})

    def foresee_lapsed(self, now: datetime) -> None:
        _LAPSED.foresee(self._connection, {"now": now})

    def get(self, run_id: str, number: int | None) -> StepRow | None:
        if not _is_number(number):
            return None
        return self._cached(run_id, number) or self._one(_GET, run_id=run_id, number=number)

    def by_key(self, run_id: str, key: str) -> StepRow | None:
        """With no flush, which would put a foreseen answer out of date."""
        for found in _BY_KEY.rows(self._connection, {"run_id": run_id, "key": key}):
            self._track(found)
        known = (row for row, _ in self._known.values())
        return next((row for row in known if row.key == key and row.run_id == run_id), None)

    def by_claim(self, run_id: str, token: str) -> StepRow | None:
        return self._one(_BY_CLAIM, run_id=run_id, token=token)

    def of_run(self, run_id: str) -> list[StepRow]:
        return self.since(run_id, 1)

    def since(self, run_id: str, first: int) -> list[StepRow]:
        return self._all(_SINCE, run_id=run_id, first=first)

    def of_runs(self, ids: Sequence[str]) -> list[StepRow]:
        return self._all(_OF_RUNS, ids=ids)

    def unfinished(self, run_id: str) -> list[StepRow]:
        return self._all(_UNFINISHED, run_id=run_id)

    def outline(self, run_id: str) -> Sequence[Any]:
        """The steps that a replay can reach, without their content."""
        self.flush()
        return [
            SimpleNamespace(**row) for row in _OUTLINE.rows(self._connection, {"run_id": run_id})
        ]

    def uncollected(self, prefix: str) -> Sequence[Any]:
        """The first calls of unfinished runs with such ids, if they have started."""
        return self._connection.execute(_UNCOLLECTED, {"prefix": prefix}).all()

    def lapsed(self, now: datetime) -> list[tuple[str, int]]:
        return [
            (row["run_id"], row["number"]) for row in _LAPSED.rows(self._connection, {"now": now})
        ]

    def renew(self, run_id: str, number: int, token: str, until: datetime) -> None:
        claim = {"_run_id": run_id, "_number": number, "_token": token, "claim_until": until}
        self._connection.execute(_RENEW, claim)

    def key_holder(self, id: str) -> KeyRow | None:
        found = self._connection.execute(_KEY, {"id": id}).mappings().first()
        return KeyRow(**found) if found else None

    def take_key(self, key: KeyRow, holder: KeyRow | None) -> bool:
        """Take a business key from `holder`, unless another call has taken it meanwhile."""
        if holder is None:
            return bool(insert_if_new(self._connection, keys, vars(key)))
        was = {"_id": key.id, "_run_id": holder.run_id, "_step": holder.step}
        change = was | {"run_id": key.run_id, "step": key.step}
        return self._connection.execute(_TAKE_KEY, change).rowcount == 1
