"""The commands that `stream` and `astream` carry out, and what follows when a graph stops."""

from collections.abc import Generator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from langgraph.errors import GraphBubbleUp, GraphInterrupt

from signoff import Invalid, SignoffError
from signoff.adapters._calls import enclosing_call
from signoff.adapters._graphs.layout import (
    SCOPE,
    Config,
    Invocation,
    Layout,
    Scope,
    read_marks,
)
from signoff.adapters._graphs.visits import set_paused
from signoff.adapters._values import Json


@dataclass
class ReadState:
    """Read the state at this checkpoint, or else at the thread's latest."""

    checkpoint: str | None = None


@dataclass
class RunGraph:
    """Run the graph, with these changes to `configurable`. A value of None removes its key."""

    input: Any
    configurable: Json
    caller: Json | None = None
    """The stored settings of the resumed turn's caller, which replace the present caller's."""
    is_background: bool = False
    """The caller asked for another turn, so this one neither uses its settings nor yields to it."""


Commands = Generator[ReadState | RunGraph, Any, None]


def attempt(scope: Scope, command: RunGraph) -> Commands:
    try:
        try:
            yield command
        finally:
            _store_deferred(scope)
    except GraphInterrupt:
        pause_waiting_parents(scope)
        raise
    except Exception as error:
        if not isinstance(error, GraphBubbleUp) or isinstance(error, Invalid):
            for turn in scope.unfinished.values():
                with suppress(SignoffError):  # The application needs to see its own error.
                    turn.fail(error)
        raise


def _store_deferred(scope: Scope) -> None:
    # If the store is down, the run merely goes on from its earlier state.
    with scope.invocation.lock, suppress(SignoffError):
        for turn in scope.turns.values():
            turn.change()


def pause_waiting_parents(scope: Scope) -> None:
    """Mark a run as paused if one of its sub-agents waits for a person."""
    for turn in scope.unfinished.values():
        if turn.status() == "running" and any(
            each.parent_id == turn.id and each.status in ("paused", "held")
            for each in turn.so.runs.family(turn.id)
        ):
            set_paused(turn)


def scope_inside(layout: Layout, config: Config, is_async: bool) -> Scope:
    outer: Scope | None = config["configurable"].get(SCOPE)
    invocation = outer.invocation if outer else Invocation(False, is_async)
    scope, call = Scope(layout, invocation), enclosing_call.get()
    marks, about = read_marks(config) or {}, config["metadata"]
    runs = marks.get("runs", {})
    if call is None or (outer and outer.in_call and runs and call.run_id not in runs.values()):
        here = [about.get("langgraph_step"), about.get("langgraph_path")]
        scope.outer_steps, scope.joined = [*(outer.outer_steps if outer else ()), here], runs
    return scope


def finish(scope: Scope) -> None:
    """Finish the runs of a graph that has ended without passing our answer node."""
    for turn in scope.unfinished.values():
        turn.finish(scope.last_answer if scope.withheld is None else None)
    if scope.withheld is not None:
        raise Invalid(
            "The graph ended without coming to its `answer_node`, so an answer that a person may "
            "have to see first stays withheld. Lead every way out of the graph through that node."
        )
