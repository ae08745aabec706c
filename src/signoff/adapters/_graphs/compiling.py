"""Fitting a graph as it is compiled.

LangGraph gives a node no hook around the other nodes or the thread. Yet a draft has to be kept from
the caller in the node that writes it, and a paused call has to outlast new input. So `compile` is
wrapped. A graph that has no gate in it comes out untouched.
"""

import asyncio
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
from signoff.adapters._graphs import arguments, callers, edges, threads
from signoff.adapters._graphs.internals import CHECKPOINTER, ensure_config
from signoff.adapters._graphs.layout import MARKS, PART, Builder, Gate, Layout, merge_marks
from signoff.adapters._graphs.nodes import Watched
from signoff.adapters._graphs.plans import Plan, Read, Stream
from signoff.adapters._graphs.turns import Start
from signoff.adapters._values import Json

Fit = Callable[[Builder, str | None], Gate]
"""Makes the gate of one agent from its middleware, given the agent's builder and its name."""

_LAYOUT = "_signoff_layout"

dependents: WeakKeyDictionary[Signoff, set[str]] = WeakKeyDictionary()
"""The agents with no checkpointer of their own, which can pause only inside another graph."""


class GatedGraph(CompiledStateGraph[Any, Any, Any, Any]):
    """Every way to run a graph comes to one of these two methods."""

    def stream(self, input: Any, config: Any = None, **options: Any) -> Iterator[Any]:
        config = dict(config or {})
        plan, thread = self._plan(input, config, is_async=False)
        order = _next(plan.send, None)
        while order:
            if isinstance(order, Read):
                order = _next(plan.send, self.get_state(_at(thread, order)))
                continue
            try:
                chunks: Any = super().stream(order.input, **_call(config, options, order))
                with closing(chunks):
                    for chunk in chunks:
                        if not order.is_unasked:
                            yield chunk
            except Exception as error:
                order = _next(plan.throw, error)
            else:
                order = _next(plan.send, None)

    async def astream(self, input: Any, config: Any = None, **options: Any) -> AsyncIterator[Any]:
        config = dict(config or {})
        plan, thread = self._plan(input, config, is_async=True)
        order = await asyncio.to_thread(_next, plan.send, None)
        while order:
            if isinstance(order, Read):
                state = await self.aget_state(_at(thread, order))
                order = await asyncio.to_thread(_next, plan.send, state)
                continue
            try:
                chunks: Any = super().astream(order.input, **_call(config, options, order))
                async with aclosing(chunks):
                    async for chunk in chunks:
                        if not order.is_unasked:
                            yield chunk
            except Exception as error:
                order = await asyncio.to_thread(_next, plan.throw, error)
            else:
                order = await asyncio.to_thread(_next, plan.send, None)

    def _plan(self, input: Any, config: Json, is_async: bool) -> tuple[Plan, Json]:
        whole: Any = ensure_config(self.config, config)  # type: ignore[arg-type]
        configurable, layout = whole["configurable"], layout_of(self)
        assert layout
        saver = self.checkpointer is not False and configurable.get(CHECKPOINTER, self.checkpointer)
        thread = {k: v for k, v in configurable.items() if not k.startswith("checkpoint_")}
        return threads.plan(
            layout, input, whole, is_async, saver not in (None, False, True)
        ), thread


def layout_of(graph: Any) -> Layout | None:
    """It is kept on a node, since a copy of a graph has only the fields that LangGraph knows."""
    return getattr(getattr(graph, "nodes", {}).get(START), _LAYOUT, None)


def install() -> None:
    native: Any = StateGraph.compile
    if hasattr(native, _LAYOUT):
        return

    @functools.wraps(native)
    def compile(builder: Builder, *given: Any, **options: Any) -> Any:
        layout, ours = _survey(builder, options.get("name"))
        graph = native(edges.rerouted(builder, layout), *given, **options)
        graph.builder, builder.compiled = builder, True
        below = [layout_of(each) for node in graph.nodes.values() for each in node.subgraphs]
        below += [layout_of(each) for gate in layout.gates for each in gate.sub_agents]
        layout.below = [each for each in below if each]
        if layout.gates or layout.below:
            _fit(graph, layout, ours)
        return graph

    setattr(compile, _LAYOUT, None)
    StateGraph.compile = compile  # type: ignore[method-assign, assignment]


def _survey(builder: Builder, name: str | None) -> tuple[Layout, set[str]]:
    """Also returns the names of the nodes that come to the gate by themselves."""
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
            _wrap_both_ways(runnable)
            gate.tools.update(runnable.tools_by_name)
            key = runnable._messages_key
    layout.gates = list(gates.values())
    layout.tool_nodes = {node: nodes[node] for node in ours if isinstance(nodes[node], ToolNode)}
    if layout.gates and (channel := builder.channels.get(key)) is not None:
        layout.key, layout.replaces_by_id = key, _replaces_by_id(channel)
    return layout, ours


def _part(runnable: Any) -> tuple[Gate | Fit, str] | None:
    is_tools = isinstance(runnable, ToolNode)
    names = ("_wrap_tool_call", "_awrap_tool_call") if is_tools else ("func",)
    for function in [runnable, *(getattr(runnable, name, None) for name in names)]:
        owner = getattr(function, "__self__", function)
        part: tuple[Gate | Fit, str] | None = getattr(owner, PART, None)
        if isinstance(part, tuple) and is_tools == (part[1] == "tools"):
            is_its_node = (
                isinstance(part[0], Gate) or getattr(function, "__name__", "") == "after_agent"
            )
            return part if is_its_node else None
    return None


def _wrap_both_ways(node: ToolNode) -> None:
    """With only the async wrapper `invoke` has no gate, and with only the other no async tool."""
    given = node._wrap_tool_call or node._awrap_tool_call
    if hasattr(owner := getattr(given, "__self__", None), PART) and owner:
        node._wrap_tool_call = node._wrap_tool_call or owner.wrap_tool_call
        node._awrap_tool_call = node._awrap_tool_call or owner.awrap_tool_call


def _offers(node: ToolNode) -> list[Any]:
    offers = []
    for tool in node.tools_by_name.values():
        with suppress(Exception):  # It has no JSON schema. Its call, if one comes, says so.
            offers.append(arguments.offer(tool))
    return offers


def _replaces_by_id(channel: BaseChannel[Any, Any, Any]) -> bool:
    trial = copy.deepcopy(channel)
    with suppress(Exception):
        for _ in range(2):
            trial.update([[HumanMessage("", id="1")]])
        return len(trial.get()) == 1 and type(trial).__name__ != "LastValue"
    return False


def _fit(graph: Any, layout: Layout, ours: set[str]) -> None:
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
            graph.nodes[name] = node.copy({"bound": Watched(layout, node.bound)})


def _next(step: Callable[[Any], Read | Stream], given: Any) -> Read | Stream | None:
    try:
        return step(given)
    except StopIteration:
        return None


def _at(thread: Json, order: Read) -> Any:
    at = {"checkpoint_id": order.checkpoint} if order.checkpoint else {}
    return {"configurable": thread | at}


def _call(config: Json, options: Json, order: Stream) -> Json:
    """The arguments of LangGraph's own `stream`."""
    if order.is_unasked:
        given = config.get("configurable", {}).items()
        config = {"configurable": {k: v for k, v in given if k.startswith("__pregel")}}
        options = {"durability": options.get("durability")}
    config = _changed(config, order)
    if order.caller is None:
        return options | {"config": config}
    config, context = callers.restored(order.caller, config, options.get("context"), {})
    return options | {"config": config, "context": context}


def _changed(config: Json, order: Stream) -> Any:
    changes = order.configurable
    configurable = {**config.get("configurable", {}), **changes}
    kept = {k: v for k, v in configurable.items() if not (k in changes and v is None)}
    changed = config | {"configurable": kept}
    config.pop("run_id", None)  # It names one run of the graph in a trace.
    return changed
