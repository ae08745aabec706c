"""A thread's unfinished turns: what each waits for, and keeping it for later or abandoning it."""

from signoff.adapters._graphs.state import GraphTurn, ListedTurn
from signoff.adapters._graphs.tools import tool_call_of
from signoff.adapters._values import Json


def keep_for_later(turn: GraphTurn) -> None:
    """Handle a turn that new input interrupts.

    If it waits for a person, it is kept to be resumed later. Otherwise it is abandoned.
    """
    with turn.saving() as saved:
        if saved.get("owed"):
            return
        calls = saved.get("calls", {})
        owed = [key for key, record in calls.items() if _awaits_review(turn, record)]
        if owed or saved.get("waiting"):
            saved["owed"] = {"calls": owed}
            return
    abandon_turn(turn)


def abandon_turn(turn: GraphTurn) -> None:
    """End a turn that will not be resumed. A failed run keeps its status and its error."""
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
    """Whether the turn saved what it waits for.

    In a graph with no messages, new input replaces it.
    """
    return any(map(turn.load().get, ("calls", "waiting")))


def _awaits_review(turn: GraphTurn, record: Json) -> bool:
    call = turn.find(tool_call_of(record))
    if call is None or call.ended:
        return False
    below = [run for run in turn.so.runs.family(turn.id) if run.parent_id]
    waits_below = call.status == "started" and any(run.status == "paused" for run in below)
    return call.review is not None or waits_below


def answer_was_rejected(turn: GraphTurn) -> bool:
    """Whether the turn waited only for its answer, and a person rejected that."""
    saved = turn.load()
    if saved["owed"]["calls"] or "answer" not in saved["waiting"]:
        return False
    call = turn.find_answer(saved["waiting"]["mark"]["place"])
    return bool(call and call.problem and call.problem.kind != "withdrawn")


def is_rewound(turn: GraphTurn) -> bool:
    return "point" in turn.saved and turn.is_rewound
