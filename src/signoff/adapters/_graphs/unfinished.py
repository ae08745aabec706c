"""A thread's unfinished turns: what each waits for, and keeping it for later or abandoning it."""

from signoff import Call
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


def is_queued(saved: Json) -> bool:
    """Whether the turn has its prompt, which the thread has yet to be given."""
    return "prompt" in saved and "began" not in saved


def is_resumable(turn: GraphTurn) -> bool:
    """Whether the turn saved what it waits for.

    In a graph with no messages, new input replaces it.
    """
    return any(map(turn.load().get, ("calls", "waiting")))


def _awaits_review(turn: GraphTurn, record: Json) -> bool:
    call = turn.find(tool_call_of(record))
    if call is None or call.ended:
        return False
    # A sub-agent waits inside it, or a question that the tool has asked.
    family = turn.so.runs.family(turn.id)
    waits_inside = call.status == "started" and any(run.status == "paused" for run in family)
    return call.review is not None or waits_inside


def rejected_answer(turn: GraphTurn) -> Call | None:
    """The turn's answer, if it waited only for that and a person rejected it."""
    saved = turn.load()
    if saved["owed"]["calls"] or "answer" not in saved["waiting"]:
        return None
    call = turn.find_answer(saved["waiting"]["mark"]["place"])
    return call if call and call.problem and call.problem.kind != "withdrawn" else None


def is_rewound(turn: GraphTurn) -> bool:
    return "point" in turn.saved and turn.is_rewound
