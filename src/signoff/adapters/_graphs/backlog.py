"""A thread's unfinished turns: what each waits for, and setting it aside or giving it up."""

from signoff._core.calls import FINAL_ANSWER
from signoff.adapters._calls import ToolCall
from signoff.adapters._graphs.layout import (
    Json,
)
from signoff.adapters._graphs.runs import (
    load,
    saving,
    status_of,
)
from signoff.adapters._graphs.tools import asked_for
from signoff.adapters._turn import Turn


def set_aside(turn: Turn) -> None:
    """The graph forgets what this run waits for. If that is a person, it is kept for later."""
    with saving(turn) as saved:
        if saved.get("owed"):
            return
        calls = saved.get("calls", {})
        owed = [key for key, record in calls.items() if _is_with_a_person(turn, record)]
        if owed or saved.get("waiting"):
            saved["owed"] = {"calls": owed}
            return
    give_up(turn)


def give_up(turn: Turn) -> None:
    """A failed run keeps its status and its error."""
    if status_of(turn) != "failed":
        turn.so.calls.abandon(turn.id)
        return
    with saving(turn) as saved:
        saved["left"] = True


def stopped_at(turns: list[Turn], at: str | None = None) -> Turn | None:
    """The turn that Signoff has stopped at this checkpoint, or else at the thread's latest."""
    stopped = [e for e in turns if status_of(e) in ("paused", "held") or is_rewound(e)]
    if at:
        return next((e for e in stopped if load(e).get("point", {}).get("checkpoint") == at), None)
    return next((each for each in reversed(stopped) if not load(each).get("owed")), None)


def is_resumable(turn: Turn) -> bool:
    """In a graph with no messages, new input takes the place of the old."""
    return any(map(load(turn).get, ("calls", "waiting")))


def _is_with_a_person(turn: Turn, record: Json) -> bool:
    call = turn.find(asked_for(record))
    if call is None or call.problem or call.status == "done":
        return False
    below = [run for run in turn.so.runs.family(turn.id) if run.parent_id]
    waits_below = call.status == "started" and any(run.status == "paused" for run in below)
    return call.review is not None or waits_below


def was_refused(turn: Turn) -> bool:
    """Of an answer: then there is nothing to add to a conversation that has gone on."""
    saved = load(turn)
    if saved["owed"]["calls"] or "answer" not in saved["waiting"]:
        return False
    call = turn.find(ToolCall(FINAL_ANSWER, {}, saved["waiting"]["mark"]["place"]))
    return bool(call and call.problem and call.problem.kind != "withdrawn")


def is_rewound(turn: Turn) -> bool:
    saved = load(turn)
    known: int = saved.get("rewinds", 0)
    return "point" in saved and len(turn.so.calls.record(turn.id).rewinds) > known
