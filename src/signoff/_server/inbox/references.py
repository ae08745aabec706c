"""Finds the records that the ids in a call refer to, in the results of the run's earlier steps.

A reviewer cannot judge `item_ids: [4602305039]` without knowing that it is a red helmet at $197.
The agent looked that up earlier, and the page saves the reviewer from searching for it.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

from signoff._core.records import Step
from signoff._server.inbox import messages
from signoff._server.inbox.markup import is_bulky

_ID = re.compile(r"(?=.*\d)(?=.*[A-Za-z#]|\d+$)[\w#@.:/-]{5,80}", re.ASCII)
_TIME = re.compile(r"\d{4}-\d\d-\d\dT.*")
_MAX_IDS = 12
_MAX_SEARCHED = 5000


class Reference(NamedTuple):
    id: str
    step: Step | None
    """The call whose result holds it, or else the user's message that names it."""
    record: Any = None

    @property
    def gist(self) -> Any:
        """The record, most useful fields first: plain values, then nested ones, then ids."""
        if not isinstance(self.record, dict):
            return self.record
        fields = [(key, item) for key, item in self.record.items() if item != self.id]
        fields.sort(key=lambda field: (field[0].endswith("_id"), isinstance(field[1], dict | list)))
        return dict(fields)


def of(args: Any, earlier: Sequence[Step]) -> list[Reference]:
    """`args` and `earlier` must be masked. Empty unless a result holds at least one id."""
    ids = list(islice(dict.fromkeys(_ids(args)), _MAX_IDS))
    steps = [step for step in reversed(earlier) if ids and not step.abandoned]
    best: dict[str, tuple[int, Reference]] = {}
    for step in steps:
        for rank, id, record in islice(_mentions(step), _MAX_SEARCHED):
            if id in ids and (id not in best or rank < best[id][0]):
                best[id] = rank, Reference(id, step, record)
    found = [best[id][1] if id in best else _named(id, steps) for id in ids]
    return [each for each in found if each] if best else []


def _ids(value: Any) -> Iterator[str]:
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _ids(item)
    elif isinstance(value, str) and _ID.fullmatch(value) and not _TIME.fullmatch(value):
        yield value


def _mentions(step: Step) -> Iterator[tuple[int, str, Any]]:
    """Each string in a step's result, with its record and a rank. Lower ranks are more useful."""
    result = messages.parsed(step.result)
    if step.status != "done" or not isinstance(result, dict | list) or is_bulky(result):
        return
    if len(asked := list((step.args or {}).values())) == 1 and isinstance(asked[0], str):
        yield 0, asked[0], result
    records = [result]
    for record in records:
        for key, item in record.items() if isinstance(record, dict) else enumerate(record):
            if isinstance(item, dict | list):
                records.append(item)
                yield 2, str(key), item
            elif isinstance(item, str) and isinstance(record, dict):
                yield 1 if "name" in record else 3, item, record


def _named(id: str, steps: Sequence[Step]) -> Reference | None:
    """For an id with no record: the user's message that names it. None if only a result does."""
    for step in steps:
        if step.message and step.message.get("role") == "user" and id in str(step.message):
            return Reference(id, step)
    return None if any(id in str(step.result) for step in steps) else Reference(id, None)
