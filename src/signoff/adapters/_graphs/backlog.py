"""A thread's unfinished turns: what each waits for, and setting it aside or giving it up."""

from signoff.adapters._graphs.state import GraphTurn, ListedTurn
from signoff.adapters._graphs.tools import asked_for
from signoff.adapters._values import Json


def set_aside(turn: GraphTurn) -> None:
    """The graph forgets what this run waits for. If that is a person, it is kept for later."""
    with turn.saving() as saved:
        if saved.get("owed"):
            return
        calls = saved.get("calls", {})
        owed = [key for key, record in calls.items() if _is_with_a_person(turn, record)]
        if owed or saved.get("waiting"):
            saved["owed"] = {"calls": owed}
            return
    give_up(turn)


def give_up(turn: GraphTurn) -> None:
    """A failed run keeps its status and its error."""
    if turn.status() != "failed":
        turn.so.calls.abandon(turn.id)
        return
    with turn.saving() as saved:
        saved["left"] = True


def stopped_at(turns: list[ListedTurn], at: str | None = None) -> ListedTurn | None:
    """The turn that Signoff has stopped at this checkpoint, or else at the thread's latest."""
    stopped = [e for e in turns if e.summary.status in ("paused", "held") or is_rewound(e)]
    if at:
        return next((e for e in stopped if e.saved.get("point", {}).get("checkpoint") == at), None)
    return next((each for each in reversed(stopped) if not each.saved.get("owed")), None)


def is_resumable(turn: GraphTurn) -> bool:
    """In a graph with no messages, new input takes the place of the old."""
    return any(map(turn.load().get, ("calls", "waiting")))


def _is_with_a_person(turn: GraphTurn, record: Json) -> bool:
    call = turn.find(asked_for(record))
    if call is None or call.ended:
        return False
    below = [run for run in turn.so.runs.family(turn.id) if run.parent_id]
    waits_below = call.status == "started" and any(run.status == "paused" for run in below)
    return call.review is not None or waits_below


def was_refused(turn: GraphTurn) -> bool:
    """Of an answer: then there is nothing to add to a conversation that has gone on."""
    saved = turn.load()
    if saved["owed"]["calls"] or "answer" not in saved["waiting"]:
        return False
    call = turn.find_answer(saved["waiting"]["mark"]["place"])
    return bool(call and call.problem and call.problem.kind != "withdrawn")


def is_rewound(turn: GraphTurn) -> bool:
    return "point" in turn.saved and turn.is_rewound
