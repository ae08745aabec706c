"""Filling in what an erased event no longer says, from the rows of its run."""

from collections.abc import Iterator, Sequence
from typing import Any

from sqlalchemy import Connection, Select, select

from signoff._core.records import Event
from signoff._store.schema.runs import reviews, steps

_RUNS_AT_ONCE = 500


def completed(connection: Connection, events: list[Event]) -> list[Event]:
    """The same events, with `from_run` filled in."""
    runs = sorted({each.run_id for each in events if each.run_id and _step_to_name(each)})
    if not runs:
        return events
    calls = select(*steps.c["run_id", "number", "tool"]).where(steps.c.tool.is_not(None))
    tools = {(row.run_id, row.number): row.tool for row in _of_runs(connection, calls, runs)}
    asked = select(*reviews.c["run_id", "id", "status", "decisions"])
    judged = {row.id: row for row in _of_runs(connection, asked, runs)}

    def complete(event: Event) -> Event:
        found = {}
        if tool := tools.get((event.run_id, _step_to_name(event))):
            found["tool" if event.erased else "tool_before"] = tool
        if event.erased and (review := judged.get(event.review_id)):
            found |= _outcome(event, review)
        return event.model_copy(update={"from_run": found}) if found else event

    return [complete(each) for each in events]


def _step_to_name(event: Event) -> Any:
    if event.erased:
        return event.step
    # The first release did not record the tool that a rewind went back to.
    unnamed = event.type == "run.rewound" and "tool_before" not in event.data
    return event.data.get("to") if unnamed else None


def _outcome(event: Event, review: Any) -> dict[str, Any]:
    if event.type == "review.closed":
        return {"status": review.status}
    for each in review.decisions if event.type == "review.decided" else ():
        if (each.by, each.at) == (event.by, event.at):
            made = {"action": each.action, "stands_for": each.stands_for}
            made["edited"] = each.args is not None
            return {name: value for name, value in made.items() if value}
    return {}


def _of_runs(
    connection: Connection, query: Select[*tuple[Any, ...]], runs: Sequence[str]
) -> Iterator[Any]:
    for first in range(0, len(runs), _RUNS_AT_ONCE):
        some = query.selected_columns.run_id.in_(runs[first : first + _RUNS_AT_ONCE])
        yield from connection.execute(query.where(some))
