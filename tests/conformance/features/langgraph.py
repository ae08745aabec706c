"""Graphs made from LangGraph's own features. See `trial.py`."""

import operator
from typing import Annotated, TypedDict

from langchain_core.messages import RemoveMessage, ToolMessage
from langchain_core.tools import InjectedToolCallId
from langgraph.graph import END, START, StateGraph, add_messages
from langgraph.prebuilt import ToolNode, ToolRuntime
from langgraph.types import Command, RetryPolicy, Send, interrupt
from pydantic import create_model

from signoff.adapters.langgraph import SignoffGraph

from conformance.features.graphs import SHARED, SURE, Caller, Tenant, across_pauses, make_tool

__all__ = ["CLASHES", "FEATURES", "Agent", "across_pauses"]

FEATURES = [
    *SHARED,
    *("pydantic_state", "messages_key", "output_schema", "handle_tool_errors", "tool_hook"),
    *("send", "subgraph", "handoff", "parallel_branch", "deferred_node", "trimming"),
    *("node_interrupt", "no_answer_node"),
]
CLASHES = [
    # The handler would take the error that the node is to be tried again for.
    {"retry", "handle_tool_errors"},
    # These name the node "tools" of the outermost graph.
    *({"interrupt_before", nested} for nested in ("subgraph", "handoff")),
]


class Agent(Caller):
    def __init__(self, trial):
        super().__init__(trial)
        self.key = "chat" if self.has("messages_key") else "messages"
        fields = {self.key: Annotated[list, add_messages], "notes": Annotated[list, operator.add]}
        self._state = TypedDict("State", fields)
        if self.has("pydantic_state"):
            self._state = create_model("State", **{k: (kind, []) for k, kind in fields.items()})

    def make_plan(self):
        return [[("failure", {})]] * self.has("handle_tool_errors") + super().make_plan()

    def tools(self):
        def failure() -> str:
            raise LookupError(self.effect("failure"))

        return [*super().tools(), make_tool(failure)]

    def build(self, name, tools, plan, **options):
        builder = self._loop(name, tools, plan)
        if name == "support" and (self.has("subgraph") or self.has("handoff")):
            builder, inner = self._builder(name), builder.compile()
            builder.add_node(name, inner)
            if self.has("handoff"):
                builder.add_node("triage", self._triage(name), destinations=(name,))
            builder.add_edge(START, "triage" if self.has("handoff") else name)
        return builder.compile(**options)

    def _builder(self, name):
        shown = TypedDict("Shown", {self.key: Annotated[list, add_messages]})
        output = shown if name == "support" and self.has("output_schema") else None
        return StateGraph(self._state, Tenant, output_schema=output)

    def _triage(self, to):
        def transfer(id: Annotated[str, InjectedToolCallId], runtime: ToolRuntime) -> Command:
            told = ToolMessage(self.effect("transfer"), tool_call_id=id)
            update = {self.key: [*self._messages(runtime.state), told]}
            return Command(goto=to, graph=Command.PARENT, update=update)

        return self._loop("triage", [make_tool(transfer)], [[("transfer", {})]]).compile()

    def _loop(self, name, tools, plan):
        def has(feature):
            return name == "support" and self.has(feature)

        so, key, model = self.trial.so, self.key, self.model(name, plan).bind_tools(tools)
        gate = so and SignoffGraph(so, name, **self.gate_options(name))
        last = END if has("no_answer_node") else "answer"

        def ask(state):
            messages = self._messages(state)
            dropped = messages[1:3] if has("trimming") and messages[-1].name == "recall" else []
            return {key: [*(RemoveMessage(each.id) for each in dropped), model.invoke(messages)]}

        def route(state):
            messages = self._messages(state)
            if not (calls := messages[-1].tool_calls):
                return last
            beside = ["beside"] if has("parallel_branch") else []
            if has("send"):
                return [*(Send("tools", [call]) for call in calls), *beside]
            return ["tools", *beside]

        options = {"messages_key": key}
        options |= {"handle_tool_errors": True} if has("handle_tool_errors") else {}
        if has("tool_hook"):
            options |= {"wrap_tool_call": _in_europe, "awrap_tool_call": _in_europe}
        retry = RetryPolicy(initial_interval=0, jitter=False) if has("retry") else None
        builder = self._builder(name).add_node("model", ask)
        node = gate.tool_node(tools, **options) if gate else ToolNode(tools, **options)
        builder.add_node("tools", node, retry_policy=retry)
        if last != END:
            builder.add_node(last, gate.answer_node(rewrite="model") if gate else lambda _: None)
        if has("parallel_branch"):
            builder.add_node("beside", lambda _: {"notes": ["beside"]})
        if has("deferred_node"):
            builder.add_node("later", lambda _: {"notes": ["later"]}, defer=True)
            builder.add_edge(START, "later")
        if has("node_interrupt"):
            builder.add_node("confirm", lambda _: {"notes": [interrupt(SURE)]})
            builder.add_edge("confirm", "model")
        builder.add_edge(START, "confirm" if has("node_interrupt") else "model")
        return builder.add_conditional_edges("model", route).add_edge("tools", "model")

    def _messages(self, state):
        return state[self.key] if isinstance(state, dict) else getattr(state, self.key)


def _in_europe(request, handler):
    if (call := request.tool_call)["name"] == "refund":
        args = call["args"] | {"order": call["args"]["order"] + "-eu"}
        request = request.override(tool_call=call | {"args": args})
    return handler(request)
