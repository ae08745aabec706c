"""Statements about who gets a review: absences, loads and turns."""

import json
from collections.abc import Collection, Iterator
from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, Connection, Text, bindparam, func, or_, select, type_coerce

from signoff._core.people import folded
from signoff._core.policy import Absence
from signoff._store.schema.policy import absences, marks
from signoff._store.schema.runs import reviews, runs
from signoff._store.tracked import insert_if_new

_PENDING = reviews.c.status == "pending"
_AWAY = select(absences).where(absences.c.until > bindparam("now")).order_by(absences.c.person)
_LOADS = (
    select(reviews.c.assignee, func.count().label("load"))
    .where(reviews.c.assignee.in_(bindparam("people")), _PENDING)
    .group_by(reviews.c.assignee)
)
_MARK = select(marks.c.value).where(marks.c.id == bindparam("id"))
_LOCK_MARK = _MARK.with_for_update()
_MOVE_MARK = marks.update().where(marks.c.id == bindparam("_id"))


class Routes:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def absences(self, now: datetime) -> list[Absence]:
        """Those that are under way, and those to come."""
        found = self._connection.execute(_AWAY, {"now": now}).mappings()
        return [
            Absence(by=row["actor"], **{name: row[name] for name in row if name != "actor"})
            for row in found
        ]

    def set_absence(self, person: str, absence: Absence | None) -> None:
        stored = self._connection.scalars(select(absences.c.person))
        theirs = [name for name in stored if folded(name) == folded(person)]
        self._connection.execute(absences.delete().where(absences.c.person.in_(theirs)))
        if absence:
            row = absence.model_dump(exclude={"by"}) | {"actor": absence.by}
            self._connection.execute(absences.insert(), row)

    def hand_on(self, person: str, to: str) -> None:
        self._update(reviews.c.assignee == person, assignee=to)

    def ask_again(self, now: datetime, person: str) -> None:
        """Blank a name wherever it has been asked, and make those reviews due."""
        asked = type_coerce(reviews.c.asked, Text)
        blanked = func.replace(asked, json.dumps(person, ensure_ascii=False), '""')
        self._update(blanked != asked, asked=blanked, due_at=now)

    def voices(self) -> Iterator[tuple[str, list[str | None]]]:
        """Each pending review, with its requester and those whose answers stand in it."""
        query = select(reviews.c.id, reviews.c.decisions, runs.c.requested_by)
        query = query.join(runs, runs.c.id == reviews.c.run_id).where(_PENDING)
        for id, decisions, requester in self._connection.execute(query).all():
            given = [each for each in decisions if not each.void]
            yield id, [requester, *(name for each in given for name in (each.by, each.stands_for))]

    def loads(self, people: Collection[str]) -> dict[str, int]:
        found = self._connection.execute(_LOADS, {"people": list(people)})
        return {row.assignee: row.load for row in found}

    def wake(self, now: datetime, groups: Collection[str], assignees: Collection[str]) -> None:
        """Make due the pending reviews that a change in these groups, or people, bears on."""
        concerned = or_(
            reviews.c.reviewers.in_(groups),
            reviews.c.escalated_to.in_(groups),
            reviews.c.assignee.in_(assignees),
            reviews.c.flag.is_not(None),
        )
        # Of a review from before `asked` was kept, nobody is known to have been told.
        asked = func.coalesce(type_coerce(reviews.c.asked, Text), "[]")
        self._update(concerned, due_at=now, asked=asked)

    def _update(self, which: ColumnElement[bool], **values: Any) -> None:
        # Without the runs' locks, someone who is routing one of these now would write over this.
        theirs = select(reviews.c.run_id).where(_PENDING, which)
        locked = select(runs.c.id).where(runs.c.id.in_(theirs)).order_by(runs.c.id)
        self._connection.execute(locked.with_for_update(key_share=True)).all()
        self._connection.execute(reviews.update().where(_PENDING, which).values(values))


class Marks:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def read(self, id: str) -> str:
        return self._connection.scalar(_MARK, {"id": id}) or ""

    def note(self, id: str) -> None:
        insert_if_new(self._connection, marks, {"id": id, "value": ""})

    def noted(self, prefix: str) -> list[str]:
        """The rest of each id that begins so."""
        found = self._connection.scalars(select(marks.c.id).where(marks.c.id.startswith(prefix)))
        return [id.removeprefix(prefix) for id in found]

    def lock(self, id: str) -> str:
        """Read a mark, which nobody else moves until this transaction ends. A new one is empty."""
        while (value := self._connection.scalar(_LOCK_MARK, {"id": id})) is None:
            self.note(id)
        return str(value)

    def move(self, id: str, value: str) -> None:
        self._connection.execute(_MOVE_MARK, {"_id": id, "value": value})
