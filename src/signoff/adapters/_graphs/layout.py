"""What is known of a gated graph: once it is compiled, and while it is being run."""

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
from signoff.adapters._calls import Offer, enclosing
from signoff.adapters._graphs.internals import READ, SEND
from signoff.adapters._graphs.state import GraphTurn, RunCopy
from signoff.adapters._setup import Options
from signoff.adapters._values import Json, Message

Graph = Pregel[Any, Any, Any, Any]
Builder = StateGraph[Any, Any, Any, Any]
Config = Mapping[str, Any]

PART = "_signoff_part"
"""The attribute by which a node of ours is known as its graph is compiled: a gate, and a role."""
SCOPE = "__pregel_signoff_scope"
"""In `configurable`. LangGraph neither stores nor streams a key with this prefix."""
MARKS = "signoff:marks"
"""A channel that is checkpointed with the state but is no part of it, so no caller sees it.

It says which run each gate is in (`runs`), where the model made each recent call (`calls`) and its
last reply (`latest`), and whose answer has gone out (`answered`). So a fork of the thread takes
these along, and trimming the messages leaves them.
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
    stands_for: str | None = None
    """The agent whose rules it is under, if it is only a copy of that agent."""
    sub_agents: list[Any] = field(default_factory=list)
    is_innermost: bool = False
    """It has been put behind all of its agent's middleware."""

    @property
    def slot(self) -> str:
        return "" if self.is_middleware else self.agent or ""

    def name(self, config: Config) -> str | None:
        own = config["metadata"].get("lc_agent_name") if self.is_middleware else self.agent
        return self.stands_for or own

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
    """Where its state has the messages, if it has any."""
    offers: dict[Gate, list[Offer]] = field(default_factory=dict)
    tool_nodes: dict[str, ToolNode] = field(default_factory=dict)
    answers: list[Gate] = field(default_factory=list)
    """The gates that have a node for the final answer."""
    exit: str | None = None
    """The name of that node in an agent, to which the middleware has added it."""
    replaces_by_id: bool = True
    """Whether writing a message replaces the one with its id."""

    def all_gates(self) -> Iterator[Gate]:
        yield from self.gates
        for each in self.below:
            yield from each.all_gates()


@dataclass
class Invocation:
    """One call of the outermost graph, which its subgraphs and sub-agents share."""

    is_ours: bool
    """False if that graph has no gate that could be seen as it was compiled."""
    is_async: bool = False
    is_kept: bool = True
    """False if that graph has no checkpointer."""
    fork: str | None = None
    """Names the branch, if the application has gone back in the thread."""
    rewound: str | None = None
    """The run whose rewind is being carried out."""
    earlier: list[GraphTurn] = field(default_factory=list)
    """The unfinished runs that new input has moved on from."""
    late: GraphTurn | None = None
    """The earlier run that is being taken up again."""
    caller: Json | None = None
    """That of the turn which goes on, if it has been restored."""
    failed: dict[tuple[str, str], Exception | None] = field(default_factory=dict)
    """By run and key, with the error if the tool node raised it."""
    copies: dict[str, RunCopy] = field(default_factory=dict)
    """What its nodes know of each run, by the run's id."""
    lock: threading.RLock = field(default_factory=threading.RLock)


class Scope:
    """One graph's part in an invocation.

    No dataclass, since LangChain has Pydantic dump the config of a tool that takes `ToolRuntime`.
    """

    def __init__(self, layout: Layout, invocation: Invocation) -> None:
        self.layout, self.invocation = layout, invocation
        self.in_call = enclosing.get() is not None
        """It is a sub-agent, or inside one."""
        self.trail: list[Any] = []
        """Where each graph around this one is."""
        self.joined: dict[str, str] = {}
        """The runs of the graph around it, which go on here if this graph has the same gate."""
        self.unfinished: dict[str, GraphTurn] = {}
        self.turns: dict[str, GraphTurn] = {}
        """The runs for which its nodes have deferred a change, by id."""
        self.stop: Literal["review", "end"] | None = None
        """Why the graph is about to stop, if a node knows. That saves reading its checkpoint."""
        self.last_words: Any = None
        self.withheld: list[Callable[[], None]] | None = None
        """Set while a draft is kept from the caller: what is to be streamed if it is released."""


def read_marks(config: Config) -> Json | None:
    """None in a graph that has no such channel."""
    try:
        marks: Json = config["configurable"][READ](MARKS) or {}
    except KeyError:
        return None
    return marks


def write_marks(config: Config, **marks: Any) -> None:
    config["configurable"][SEND]([(MARKS, marks)])


def merge_marks(old: Json, new: Json) -> Json:
    """The calls of earlier steps are kept only while a node might still come to them."""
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
