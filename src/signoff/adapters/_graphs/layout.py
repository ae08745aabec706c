"""Describes a gated graph: its structure once it is compiled, and its state while it runs."""

import threading
from collections.abc import Callable, Iterator, Mapping
from contextvars import Context
from dataclasses import dataclass, field
from typing import Any, Literal

from langchain_core.messages import BaseMessage
from langchain_core.runnables import Runnable
from langgraph.graph import StateGraph
from langgraph.prebuilt import ToolNode
from langgraph.pregel import Pregel

from signoff import Run, Signoff
from signoff.adapters._calls import OfferedTool, enclosing_call
from signoff.adapters._graphs.internals import READ, SEND
from signoff.adapters._graphs.state import GraphTurn, RunCopy
from signoff.adapters._reporter import Reporter
from signoff.adapters._setup import Options
from signoff.adapters._values import Json, Message

Graph = Pregel[Any, Any, Any, Any]
Builder = StateGraph[Any, Any, Any, Any]
Config = Mapping[str, Any]

PART = "_signoff_part"
"""The attribute that marks a node as ours when its graph is compiled.

It holds a gate and a role.
"""
SCOPE = "__pregel_signoff_scope"
"""The key of the `Scope` in `configurable`. LangGraph neither stores nor streams this prefix."""
DRIVEN = "__pregel_signoff_driven"
"""The key of the `DrivenTurn` in `configurable`."""
MARKS = "signoff:marks"
"""A channel for Signoff's own markers. It is checkpointed with the state, but no caller sees it.

It says which run each gate is in (`runs`), where the model made each recent call (`calls`) and its
last reply (`latest`), and which run's answer has been sent (`answered`). So a fork of the thread
keeps these, and so does trimming the messages.
"""


@dataclass(eq=False)
class Gate:
    so: Signoff
    options: Options
    agent: str | None
    is_middleware: bool = False
    model: Runnable[Any, Any] | None = None
    instructions: BaseMessage | None = None
    tools: set[str] = field(default_factory=set)
    copy_of: str | None = None
    """If this agent is only a copy of another, that agent's name, whose rules then apply."""
    sub_agents: list[Any] = field(default_factory=list)
    is_innermost: bool = False
    """The gate has been moved inside all of its agent's middleware."""

    @property
    def marks_key(self) -> str:
        return "" if self.is_middleware else self.agent or ""

    def name(self, config: Config) -> str | None:
        own = config["metadata"].get("lc_agent_name") if self.is_middleware else self.agent
        return self.copy_of or own

    def explain(self, _: Run, messages: list[Message]) -> str:
        assert self.model
        first = [self.instructions] if self.instructions and self.instructions.content else []
        # An empty context has none of the caller's streams and callbacks.
        reply = Context().run(self.model.invoke, [*first, *messages])
        return reply.text if isinstance(reply, BaseMessage) else str(reply)


@dataclass
class Layout:
    gates: list[Gate]
    below: list["Layout"]
    key: str | None = None
    """The field of its state that has the messages, if there is one."""
    offers: dict[Gate, list[OfferedTool]] = field(default_factory=dict)
    tool_nodes: dict[str, ToolNode] = field(default_factory=dict)
    answers: list[Gate] = field(default_factory=list)
    """The gates that have a node for the final answer."""
    exit: str | None = None
    """In an agent, the name of the answer node that the middleware has added."""
    replaces_by_id: bool = True
    """Whether writing a message replaces an existing one with the same id."""
    options: Json = field(default_factory=dict)
    """The options for `invoke` that the application gave to `resume_in_worker`."""

    def all_tool_nodes(self) -> Iterator[str]:
        yield from self.tool_nodes
        for each in self.below:
            yield from each.all_tool_nodes()

    def all_gates(self) -> Iterator[Gate]:
        yield from self.gates
        for each in self.below:
            yield from each.all_gates()


class DrivenTurn:
    """The one turn that an invocation is for, when a `GraphAgent` holds that run's lease."""

    def __init__(self, id: str, reporter: Reporter) -> None:
        self.id, self.reporter = id, reporter
        self.answer: list[Any] = []
        """Gets the answer, since only the lease's holder can finish the run."""


@dataclass
class Invocation:
    """One call of the outermost graph, which its subgraphs and sub-agents share."""

    is_ours: bool
    """False if the outermost graph is not instrumented, as it had no visible gate when compiled."""
    is_async: bool = False
    has_checkpointer: bool = True
    """Whether the outermost graph has a checkpointer."""
    fork: str | None = None
    """Names the branch, if the application has gone back in the thread."""
    rewound: str | None = None
    """The run whose rewind is being carried out."""
    earlier: list[GraphTurn] = field(default_factory=list)
    """The unfinished runs that were interrupted by this invocation's new input."""
    has_other_turns: bool = False
    """Whether the thread has an unfinished turn beside the one that this invocation is for."""
    earlier_turn: GraphTurn | None = None
    """The earlier run that this invocation resumes, if it is not the thread's latest."""
    caller: Json | None = None
    """The restored settings of the resumed turn's caller."""
    failed: dict[tuple[str, str], Exception | None] = field(default_factory=dict)
    """The calls that have failed, by run and key, with the error if the tool node raised it."""
    copies: dict[str, RunCopy] = field(default_factory=dict)
    """What its nodes know of each run, by the run's id."""
    lock: threading.RLock = field(default_factory=threading.RLock)


class Scope:
    """The state of one graph or subgraph during an invocation.

    It is not a dataclass, since LangChain has Pydantic dump the config of a tool that takes
    `ToolRuntime`, and Pydantic would descend into one.
    """

    def __init__(self, layout: Layout, invocation: Invocation) -> None:
        self.layout, self.invocation = layout, invocation
        self.in_call = enclosing_call.get() is not None
        """This graph is a sub-agent, or is inside one."""
        self.outer_steps: list[Any] = []
        """The step and path at which each enclosing graph is."""
        self.joined: dict[str, str] = {}
        """The enclosing graph's runs, which continue here if this graph has the same gate."""
        self.unfinished: dict[str, GraphTurn] = {}
        self.turns: dict[str, GraphTurn] = {}
        """The runs for which its nodes have deferred a change, by id."""
        self.stop: Literal["review", "end"] | None = None
        """Why the graph is about to stop, if a node knows. That saves reading its checkpoint."""
        self.last_answer: Any = None
        self.withheld: list[Callable[[], None]] | None = None
        """While a draft is hidden from the caller, the stream writes to make if it is released."""


def read_marks(config: Config) -> Json | None:
    """The markers in the `MARKS` channel, or None in a graph that has no such channel."""
    try:
        marks: Json = config["configurable"][READ](MARKS) or {}
    except KeyError:
        return None
    return marks


def write_marks(config: Config, **marks: Any) -> None:
    config["configurable"][SEND]([(MARKS, marks)])


def merge_marks(old: Json, new: Json) -> Json:
    """The channel's reducer.

    It keeps the markers of earlier calls only while a node might need them.
    """
    if new.get("begins"):
        return {name: value for name, value in new.items() if name != "begins"}
    fresh = new.get("calls", {})
    kept = [each for each in old.get("calls", {}).items() if each[0] not in fresh]
    recent = max((mark["step"] for _, mark in kept), default=0)
    kept = [
        each
        for index, each in enumerate(kept, -len(kept))
        if index > -50 or each[1]["step"] == recent
    ]
    return old | new | {"calls": dict(kept) | fresh}
