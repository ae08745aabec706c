"""What `stream` and `astream` are told to do, and what a graph's end means for its runs."""

from collections.abc import Generator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from langgraph.errors import GraphBubbleUp, GraphInterrupt

from signoff import Invalid, SignoffError
from signoff.adapters._calls import enclosing
from signoff.adapters._graphs.layout import (
    SCOPE,
    Config,
    Invocation,
    Layout,
    Scope,
    read_marks,
)
from signoff.adapters._graphs.runs import set_paused
from signoff.adapters._values import Json


@dataclass
class Read:
    """Get the state at this checkpoint, or else the thread's latest."""

    checkpoint: str | None = None


@dataclass
class Stream:
    """Run the graph, with these changes to `configurable`. None takes a key out."""

    input: Any
    configurable: Json
    caller: Json | None = None
    """The stored caller of the turn that goes on, who takes the place of the present one."""
    is_unasked: bool = False
    """The present caller came for another turn. It lends this one nothing, and sees none of it."""


Plan = Generator[Read | Stream, Any, None]


def attempt(scope: Scope, order: Stream) -> Plan:
    try:
        try:
            yield order
        finally:
            _store_deferred(scope)
    except GraphInterrupt:
        pause_above(scope)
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


def pause_above(scope: Scope) -> None:
    """A run whose sub-agent waits for a person has stopped too."""
    for turn in scope.unfinished.values():
        if turn.status() == "running" and any(
            each.parent_id == turn.id and each.status in ("paused", "held")
            for each in turn.so.runs.family(turn.id)
        ):
            set_paused(turn)


def scope_inside(layout: Layout, config: Config, is_async: bool) -> Scope:
    outer: Scope | None = config["configurable"].get(SCOPE)
    invocation = outer.invocation if outer else Invocation(False, is_async)
    scope, call = Scope(layout, invocation), enclosing.get()
    marks, about = read_marks(config) or {}, config["metadata"]
    runs = marks.get("runs", {})
    if call is None or (outer and outer.in_call and runs and call.run_id not in runs.values()):
        here = [about.get("langgraph_step"), about.get("langgraph_path")]
        scope.trail, scope.joined = [*(outer.trail if outer else ()), here], runs
    return scope


def finish(scope: Scope) -> None:
    """The graph has ended. If that was not at a node of ours, its runs have yet to hear of it."""
    for turn in scope.unfinished.values():
        turn.finish(scope.last_words if scope.withheld is None else None)
    if scope.withheld is not None:
        raise Invalid(
            "The graph ended without coming to its `answer_node`, so an answer that a person may "
            "have to see first stays withheld. Lead every way out of the graph through that node."
        )
