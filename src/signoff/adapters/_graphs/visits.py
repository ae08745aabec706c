"""Connects a node to its run: which run it is in, how that is updated, and how it pauses."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from typing import Any

from langchain_core.messages import BaseMessage
from langgraph.config import get_config
from langgraph.errors import GraphBubbleUp, GraphInterrupt
from langgraph.types import Interrupt

from signoff import Cancelled, Conflict, Invalid, Paused, SignoffError
from signoff._core import values
from signoff._core.records import Ability
from signoff._core.turns import TurnSummary
from signoff.adapters._calls import Suspended, ToolCall, enclosing_call, stops_the_run
from signoff.adapters._graphs import callers
from signoff.adapters._graphs.internals import CHECKPOINTER, DURABILITY, TASK
from signoff.adapters._graphs.layout import (
    DRIVEN,
    SCOPE,
    Config,
    DrivenTurn,
    Gate,
    Invocation,
    Scope,
    read_marks,
)
from signoff.adapters._graphs.messages import field, for_reviewers, last_reply, messages_of, prompts
from signoff.adapters._graphs.state import Change, GraphTurn, RunCopy
from signoff.adapters._turn import Turn
from signoff.adapters._turn_record import shown_to_reviewers
from signoff.adapters._values import Json, as_json, short_hash

_WAITS = "Run {!r} waits for a review. After the decision, go on with `invoke(None, config)`."


class Rewound(GraphBubbleUp):
    """A person rewound the run while it was under way, so the graph starts again from there."""


class Visit:
    """One execution of a node, or of one call in a tool node, and the run that it belongs to."""

    def __init__(self, gate: Gate, state: Any, call_id: str | None = None) -> None:
        self.config: Config = get_config()
        scope: Scope | None = self.config["configurable"].get(SCOPE)
        own = [each for each in scope.layout.gates if each.options is gate.options] if scope else []
        self.gate, self.state = own[0] if own else gate, state
        self.invocation = scope.invocation if scope else Invocation(is_ours=False)
        marks = read_marks(self.config) if own else None
        self.scope = scope if marks is not None else None
        """None in a graph with no messages, or if the gate is called from inside a node."""
        self.marks = marks or {}
        self.key = (self.scope and self.scope.layout.key) or "messages"
        self.messages = messages_of(state, self.key)
        if id := self.marks.get("runs", {}).get(self.gate.marks_key):
            self.turn = make_turn(self.gate, self.config, id)
        else:
            self.turn = self._turn_by_state(call_id)
        self.is_whole_run = not (self.scope or prompts(self.messages) or self.gate.is_middleware)

    @property
    def saved(self) -> Json:
        return self.turn.saved

    def enter(self, change: Change | None = None, call: ToolCall | None = None) -> None:
        """Record the messages, and learn of any directions, rewind, fork or cancellation.

        The same request to the store makes a `change` to the saved state, and looks up a `call`.
        """
        turn, scope, messages = self.turn, self.scope, for_reviewers(self.messages)
        if not scope and prompts(self.messages) and not place(self.config)[0]:
            self._abandon_earlier_turns()
        with self.invocation.lock:
            if self.invocation.fork and scope and not scope.in_call and "runs" in self.marks:
                self._follow_fork(self.invocation.fork)
            self._check_rewinds()
            while not turn.try_update(messages, change, call):
                turn.raise_if_cancelled(turn.view)
                self._check_rewinds()
        turn.told = turn.raise_if_cancelled(turn.view).directions or ""
        if scope:
            scope.stop = None
        if scope and turn.id not in scope.joined.values() and self.marks.get("answered") != turn.id:
            scope.unfinished[turn.id] = turn

    def show(self, messages: list[BaseMessage]) -> None:
        """Show these messages to reviewers, unless they have them already."""
        shown = shown_to_reviewers(for_reviewers(messages))
        with self.invocation.lock:
            if shown != self.turn.copy.messages:
                self.turn.try_update(shown)  # If this is refused, the next node sends them again.

    def set_heard(self, mark: Json | None) -> None:
        """Set `turn.heard` to the directions that the model had for the reply with this marker."""
        turn = self.turn
        if mark and (had := mark["heard"].get(self.gate.marks_key)):
            heard, rewinds = had
            turn.heard = turn.rewinds[-1].directions if rewinds < len(turn.rewinds) else heard
        elif self.gate.is_middleware:
            turn.heard = field(self.state, "signoff_heard") or ""
        else:
            earlier = self.messages[: -len(last_reply(self.messages)[1]) - 1]
            turn.heard = turn.told if any(turn.told in each.text for each in earlier) else ""

    def new_place(self) -> Any:
        """A place for a new reply.

        It differs between branches, and is the same in two resumes that race.
        """
        about = self.config["metadata"]
        here = [about["langgraph_step"], about["langgraph_path"]]
        return short_hash(self.saved.get("branch"), self.scope and self.scope.outer_steps, here)

    def node_id(self) -> object:
        """Distinguishes this visit to a node from others, such as those that `Send` makes."""
        configurable = self.config["configurable"]
        if configurable.get("thread_id") is None:
            return configurable[TASK]
        return place(self.config), self.config["metadata"]["langgraph_path"]

    def point(self) -> Json:
        """The state's entry for the checkpoint from which a rewind would restart the graph."""
        if "rewind" not in self.turn.abilities:
            return {}
        return {"point": point(self.config)}

    def load(self) -> Json:
        with self.invocation.lock:
            return self.turn.load()

    def save(self, **changes: Any) -> None:
        self.change(lambda saved: saved.update(changes))

    def change(self, change: Change) -> None:
        with self.invocation.lock:
            self.turn.change(change)

    def defer(self, change: Change) -> None:
        """Make a change with the next node's update, or else when the graph stops."""
        assert self.scope
        with self.invocation.lock:
            self.turn.copy.deferred.append(change)
            self.scope.turns[self.turn.id] = self.turn

    @contextmanager
    def saving(self) -> Iterator[Json]:
        with self.invocation.lock, self.turn.saving() as saved:
            yield saved

    def pause(self, pause: Paused, **changes: Any) -> Exception:
        """The interrupt to raise for a pause.

        It takes no resume value, since that is not consent, and may be meant for a tool.
        """
        configurable = self.config["configurable"]
        if configurable.get("thread_id") is None or not self.invocation.has_checkpointer:
            self.turn.so.calls.abandon(self.turn.id)
            return as_uncatchable(
                Invalid(
                    "The agent has to wait for a person, but it could never be resumed. Give it a "
                    "checkpointer and a `thread_id`, or give the adapter `wait=True`."
                )
            )
        self.note_caller(**changes)
        if self.scope and pause.run_id == self.turn.id and pause.reviews:
            self.scope.stop = "review"
        # The pause's own text has each review's reason, which may quote a held answer.
        message = _WAITS.format(pause.run_id) if pause.reviews else str(pause)
        value = {"run": pause.run_id, "reason": pause.reason, "message": message}
        shown = value | {"reviews": [review.id for review in pause.reviews]}
        id = values.digest(configurable["checkpoint_ns"], pause.run_id)[:32]
        return GraphInterrupt((Interrupt(shown, id),))

    def note_caller(self, **changes: Any) -> None:
        if enclosing_call.get():
            return
        changes |= describe_owner(self.gate, self.config, self.invocation)
        began = self.config["configurable"]["checkpoint_map"].get("", "")
        self.change(lambda saved: saved.update(changes, began=saved.get("began", began)))

    @contextmanager
    def pausing(self, **changes: Any) -> Iterator[None]:
        try:
            yield
        except Suspended as suspended:
            raise suspended.original from None
        except Paused as pause:
            raise self.pause(pause, **changes) from None

    def _check_rewinds(self) -> None:
        turn = self.turn
        if turn.is_rewound and "rewind" in turn.abilities:
            if self.invocation.rewound != turn.id and "point" in turn.saved:
                raise Rewound
            self.save(rewinds=len(turn.copy.rewinds))

    def _follow_fork(self, fork: str) -> None:
        with self.saving() as saved:
            if saved.get("fork") == fork:
                return
            reply = last_reply(self.messages)[0]
            calls = as_json(reply.tool_calls if reply else [])
            is_where_it_was = (
                saved.get("point", {}).get("node") == self.config["metadata"]["langgraph_node"]
                and saved.get("latest") == self.marks.get("latest", {}).get("place")
                and all(each["made"] in calls for each in saved.get("calls", {}).values())
                and self.turn.status() != "finished"
            )
            if not is_where_it_was:
                self.turn.branch()
                saved.update(branch=fork, calls={}, waiting=None)
            saved.update(fork=fork, owed=None, left=False)

    def _turn_by_state(self, call_id: str | None) -> GraphTurn:
        gate, asked = self.gate, prompts(self.messages)
        if id := gate.is_middleware and field(self.state, "signoff_run"):
            return make_turn(gate, self.config, id)
        if gate.is_middleware:
            seed: object = None
        elif enclosing_call.get():
            seed = [gate.agent, *(each.text for each in asked)]
        elif asked and (asked[-1].id or self.config["configurable"].get("thread_id") is not None):
            seed = asked[-1].id or len(asked)
        else:
            seed = [self.node_id(), call_id]
        return make_turn(gate, self.config, *new_run(gate, self.config, seed))

    def _abandon_earlier_turns(self) -> None:
        """Abandon the earlier turns of a graph that is not instrumented, and so forgets them."""
        refuse_if_held(earlier := self.turn.unfinished_before())
        for each in earlier:
            self.gate.so.calls.abandon(each.id)


def refuse_if_held(earlier: Iterable[TurnSummary]) -> None:
    """Raise if an earlier turn is held, or the conversation could escape the hold in a new run."""
    if held := next((each for each in earlier if each.status == "held"), None):
        raise as_uncatchable(
            Conflict(
                f"Run {held.id!r}, a turn of this thread, is held. Release or cancel it first."
            )
        )


def set_paused(turn: Turn) -> None:
    """Mark the run as paused.

    If it has no review or sub-agent to wait for, a worker tries it later.
    """
    with suppress(Paused, Cancelled), turn.so.run(turn.id):
        raise Paused("review", turn.id)


def given_about(config: Config) -> Json:
    if not isinstance(given := config["configurable"].get("signoff", {}), dict):
        raise Invalid('`signoff` in the config must be a dict, such as {"requested_by": "ana"}.')
    return given


def new_run(gate: Gate, config: Config, seed: object) -> tuple[str, Json]:
    """The id and the options of the run that starts here. `seed` differs from turn to turn."""
    agent, configurable = gate.name(config), config["configurable"]
    if parent := enclosing_call.get():
        about = {"agent": agent, "parent": parent.run_id}
        return f"run-{short_hash(parent.run_id, parent.step, seed)}", about
    thread = configurable.get("thread_id")
    about = {"agent": agent, "conversation": None if thread is None else str(thread)}
    return f"run-{short_hash(str(thread), agent, seed)}", about | given_about(config)


def make_turn(gate: Gate, config: Config, id: str, about: Json | None = None) -> GraphTurn:
    configurable = config["configurable"]
    scope: Scope | None = configurable.get(SCOPE)
    copy = scope.invocation.copies.setdefault(id, RunCopy()) if scope else None
    turn = GraphTurn(gate.so, id, about, copy=copy, **gate.options)
    abilities: dict[Ability, Any] = {
        "rewind": scope
        and scope.invocation.is_ours
        and scope.layout.key
        and gate in scope.layout.gates
        and not (about or scope.in_call or scope.outer_steps)
        and configurable.get(CHECKPOINTER)
        and configurable.get(DURABILITY) != "exit",
        "ask": gate.model is not None and gate.agent and gate.agent == gate.name(config),
    }
    turn.abilities = tuple(name for name, has in abilities.items() if has)
    turn.model = None if gate.model is None else gate.explain
    if driven := driven_turn(config, id):
        turn.on_finish = driven.answer.append
    return turn


def driven_turn(config: Config, id: str) -> DrivenTurn | None:
    driven: DrivenTurn | None = config["configurable"].get(DRIVEN)
    return driven if driven and driven.id == id else None


def place(config: Config) -> tuple[str, int]:
    """The graph's namespace and step.

    Unlike a task's id, this is the same in two resumes that race.
    """
    outer, _, _ = config["configurable"]["checkpoint_ns"].rpartition("|")
    return outer, config["metadata"]["langgraph_step"]


def point(config: Config) -> Json:
    checkpoint = config["configurable"]["checkpoint_map"][""]
    return {"checkpoint": checkpoint, "node": config["metadata"]["langgraph_node"]}


def describe_owner(gate: Gate, config: Config, invocation: Invocation) -> Json:
    """The thread and agent that a run belongs to, and the caller's settings that a worker needs."""
    thread = config["configurable"].get("thread_id")
    if thread is None:
        return {}
    caller = callers.described(config, invocation.caller) | {"async": invocation.is_async}
    return {"thread": str(thread), "agent": gate.agent, "caller": caller}


def is_ours(interrupt: Interrupt) -> bool:
    return isinstance(interrupt.value, dict) and {"run", "reviews"} <= interrupt.value.keys()


@contextmanager
def uncatchable() -> Iterator[None]:
    try:
        yield
    except SignoffError as error:
        if stops_the_run(error) and not isinstance(error, GraphBubbleUp):
            raise as_uncatchable(error).with_traceback(error.__traceback__) from error.__cause__
        raise


def as_uncatchable(error: Exception) -> Exception:
    """The same error as a `GraphBubbleUp`, which no retry, fallback or error handler catches."""
    kind: Any = type(error)
    clone: Exception = Exception.__new__(_bubbling(kind))
    clone.args = error.args
    vars(clone).update(vars(error))
    return clone


@cache
def _bubbling(kind: type) -> Any:
    return type(kind.__name__, (kind, GraphBubbleUp), {"__module__": kind.__module__})
