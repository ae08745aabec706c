"""Instruments a graph when it is compiled.

LangGraph gives a node no hook around the other nodes or the thread. But a draft has to be hidden
from the caller in the node that writes it, and a paused call has to survive new input. So
`StateGraph.compile` is wrapped. A graph with no gate in it is left unchanged.
"""

import copy
import functools
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import aclosing, closing, suppress
from typing import Any
from weakref import WeakKeyDictionary

from langchain_core.messages import HumanMessage
from langgraph.channels import BaseChannel, BinaryOperatorAggregate
from langgraph.graph import START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.prebuilt import ToolNode

from signoff import Signoff
from signoff._executor.modes import in_thread
from signoff.adapters._graphs import arguments, callers, edges, threads
from signoff.adapters._graphs.commands import Commands, ReadState, RunGraph
from signoff.adapters._graphs.internals import CHECKPOINTER, ensure_config
from signoff.adapters._graphs.layout import MARKS, PART, Builder, Gate, Layout, merge_marks
from signoff.adapters._graphs.nodes import WrappedNode
from signoff.adapters._graphs.start import Start
from signoff.adapters._values import Json

MakeGate = Callable[[Builder, str | None], Gate]
"""Makes the gate of one agent from its middleware, given the agent's builder and its name."""

_LAYOUT = "_signoff_layout"

dependents: WeakKeyDictionary[Signoff, set[str]] = WeakKeyDictionary()
"""The agents with no checkpointer of their own, which can pause only inside another graph."""


class GatedGraph(CompiledStateGraph[Any, Any, Any, Any]):
    """A compiled graph with gates. Every way to run a graph goes through `stream` or `astream`."""

    def stream(self, input: Any, config: Any = None, **options: Any) -> Iterator[Any]:
        config = dict(config or {})
        commands, thread = self._commands_for(input, config, is_async=False)
        command = _next(commands.send, None)
        while command:
            if isinstance(command, ReadState):
                command = _next(commands.send, self.get_state(_at(thread, command)))
                continue
            try:
                chunks: Any = super().stream(command.input, **_call(config, options, command))
                with closing(chunks):
                    for chunk in chunks:
                        if not command.is_background:
                            yield chunk
            except Exception as error:
                command = _next(commands.throw, error)
            else:
                command = _next(commands.send, None)

    async def astream(self, input: Any, config: Any = None, **options: Any) -> AsyncIterator[Any]:
        config = dict(config or {})
        commands, thread = self._commands_for(input, config, is_async=True)
        command = await in_thread(_next, commands.send, None)
        while command:
            if isinstance(command, ReadState):
                state = await self.aget_state(_at(thread, command))
                command = await in_thread(_next, commands.send, state)
                continue
            try:
                chunks: Any = super().astream(command.input, **_call(config, options, command))
                async with aclosing(chunks):
                    async for chunk in chunks:
                        if not command.is_background:
                            yield chunk
            except Exception as error:
                command = await in_thread(_next, commands.throw, error)
            else:
                command = await in_thread(_next, commands.send, None)

    def _commands_for(self, input: Any, config: Json, is_async: bool) -> tuple[Commands, Json]:
        whole: Any = ensure_config(self.config, config)  # type: ignore[arg-type]
        configurable, layout = whole["configurable"], layout_of(self)
        assert layout
        saver = self.checkpointer is not False and configurable.get(CHECKPOINTER, self.checkpointer)
        thread = {k: v for k, v in configurable.items() if not k.startswith("checkpoint_")}
        return threads.commands(
            layout, input, whole, is_async, saver not in (None, False, True)
        ), thread


def layout_of(graph: Any) -> Layout | None:
    """A gated graph's layout.

    It is kept on a node, since a copy of a graph keeps only the fields that LangGraph knows.
    """
    return getattr(getattr(graph, "nodes", {}).get(START), _LAYOUT, None)


def install() -> None:
    native: Any = StateGraph.compile
    if hasattr(native, _LAYOUT):
        return

    @functools.wraps(native)
    def compile(builder: Builder, *given: Any, **options: Any) -> Any:
        layout, ours = _find_gates(builder, options.get("name"))
        graph = native(edges.rerouted(builder, layout), *given, **options)
        graph.builder, builder.compiled = builder, True
        below = [layout_of(each) for node in graph.nodes.values() for each in node.subgraphs]
        below += [layout_of(each) for gate in layout.gates for each in gate.sub_agents]
        layout.below = [each for each in below if each]
        if layout.gates or layout.below:
            _instrument(graph, layout, ours)
        return graph

    setattr(compile, _LAYOUT, None)
    StateGraph.compile = compile  # type: ignore[method-assign, assignment]


def _find_gates(builder: Builder, name: str | None) -> tuple[Layout, set[str]]:
    """Find a graph's gates.

    Also returns the names of the nodes that are gated, and so need no wrapper.
    """
    layout, ours, key = Layout([], []), set(), "messages"
    gates: dict[int, Gate] = {}
    nodes: dict[str, Any] = {node: spec.runnable for node, spec in builder.nodes.items()}
    for node, runnable in nodes.items():
        if (part := _part(runnable)) is None:
            continue
        gate, role = part
        if not isinstance(gate, Gate):
            gate = gate(builder, name)
            ours.add("tools")
            layout.exit = node
            layout.offers[gate] = _offers(nodes["tools"])
        gate = gates.setdefault(id(gate.options), gate)
        ours.add(node)
        if role == "answer":
            layout.answers.append(gate)
        elif role == "tools":
            layout.offers[gate] = [*layout.offers.get(gate, ()), *_offers(runnable)]
            _gate_sync_and_async(runnable)
            gate.tools.update(runnable.tools_by_name)
            key = runnable._messages_key
    layout.gates = list(gates.values())
    layout.tool_nodes = {node: nodes[node] for node in ours if isinstance(nodes[node], ToolNode)}
    if layout.gates and (channel := builder.channels.get(key)) is not None:
        layout.key, layout.replaces_by_id = key, _replaces_by_id(channel)
    return layout, ours


def _part(runnable: Any) -> tuple[Gate | MakeGate, str] | None:
    is_tools = isinstance(runnable, ToolNode)
    names = ("_wrap_tool_call", "_awrap_tool_call") if is_tools else ("func",)
    for function in [runnable, *(getattr(runnable, name, None) for name in names)]:
        owner = getattr(function, "__self__", function)
        part: tuple[Gate | MakeGate, str] | None = getattr(owner, PART, None)
        if isinstance(part, tuple) and is_tools == (part[1] == "tools"):
            is_its_node = (
                isinstance(part[0], Gate) or getattr(function, "__name__", "") == "after_agent"
            )
            return part if is_its_node else None
    return None


def _gate_sync_and_async(node: ToolNode) -> None:
    """Give a tool node both wrappers if it was given one.

    Otherwise `invoke` would have no gate, or async tools could not run.
    """
    given = node._wrap_tool_call or node._awrap_tool_call
    if hasattr(owner := getattr(given, "__self__", None), PART) and owner:
        node._wrap_tool_call = node._wrap_tool_call or owner.wrap_tool_call
        node._awrap_tool_call = node._awrap_tool_call or owner.awrap_tool_call


def _offers(node: ToolNode) -> list[Any]:
    offers = []
    for tool in node.tools_by_name.values():
        # It has no JSON schema. If it is ever called, that call reports the error.
        with suppress(Exception):
            offers.append(arguments.offer(tool))
    return offers


def _replaces_by_id(channel: BaseChannel[Any, Any, Any]) -> bool:
    trial = copy.deepcopy(channel)
    with suppress(Exception):
        for _ in range(2):
            trial.update([[HumanMessage("", id="1")]])
        return len(trial.get()) == 1 and type(trial).__name__ != "LastValue"
    return False


def _instrument(graph: Any, layout: Layout, ours: set[str]) -> None:
    start = graph.nodes[START]
    start.node = Start(start.node, start.writers[0])
    setattr(start, _LAYOUT, layout)
    graph.__class__ = GatedGraph
    for gate in layout.gates:
        if gate.agent and graph.checkpointer in (None, True):
            dependents.setdefault(gate.so, set()).add(gate.agent)
    if layout.key:
        graph.channels[MARKS] = BinaryOperatorAggregate(dict, merge_marks)
        for name in graph.nodes.keys() - ours - {START}:
            node = graph.nodes[name]
            graph.nodes[name] = node.copy({"bound": WrappedNode(layout, node.bound)})


def _next(step: Callable[[Any], ReadState | RunGraph], given: Any) -> ReadState | RunGraph | None:
    try:
        return step(given)
    except StopIteration:
        return None


def _at(thread: Json, command: ReadState) -> Any:
    at = {"checkpoint_id": command.checkpoint} if command.checkpoint else {}
    return {"configurable": thread | at}


def _call(config: Json, options: Json, command: RunGraph) -> Json:
    """The arguments of LangGraph's own `stream`."""
    if command.is_background:
        given = config.get("configurable", {}).items()
        config = {"configurable": {k: v for k, v in given if k.startswith("__pregel")}}
        options = {"durability": options.get("durability")}
    config = _changed(config, command)
    if command.caller is None:
        return options | {"config": config}
    config, context = callers.restored(command.caller, config, options.get("context"), {})
    return options | {"config": config, "context": context}


def _changed(config: Json, command: RunGraph) -> Any:
    changes = command.configurable
    configurable = {**config.get("configurable", {}), **changes}
    kept = {k: v for k, v in configurable.items() if not (k in changes and v is None)}
    changed = config | {"configurable": kept}
    # A `run_id` names one run of the graph in a trace, so only the first may use it.
    config.pop("run_id", None)
    return changed
