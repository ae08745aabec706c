"""Agents made from the features of `create_agent` and its own middleware. See `trial.py`."""

import json
import operator
import re
from typing import Annotated

from langchain.agents import create_agent, middleware
from langchain.agents.structured_output import ProviderStrategy, ToolStrategy
from langchain_core.messages import AIMessage
from pydantic import BaseModel

from signoff.adapters.langchain import SignoffMiddleware

from conformance.features import graphs
from conformance.features.graphs import SHARED, Caller, Model, Tenant, make_tool

FEATURES = [
    *SHARED,
    *("system_prompt", "return_direct", "tool_strategy", "provider_strategy"),
    *("dynamic_prompt", "tool_hook", "added_tool", "node_hooks", "todo_list", "pii"),
    *("summarization", "context_editing", "model_fallback", "human_in_the_loop"),
    *("model_call_limit", "tool_call_limit"),
]
CLASHES = [{"tool_strategy", "provider_strategy"}]


class State(middleware.AgentState):
    notes: Annotated[list, operator.add]


class Receipt(BaseModel):
    total: int


class ToolHook(middleware.AgentMiddleware):
    def __init__(self, change):
        self._change = change

    @property
    def name(self):
        return self._change.__name__

    def wrap_tool_call(self, request, handler):
        return handler(self._change(request))

    async def awrap_tool_call(self, request, handler):
        return await handler(self._change(request))


class NodeHooks(middleware.AgentMiddleware):
    state_schema = State

    def before_agent(self, state, runtime):
        return {"notes": ["before_agent"]}

    def before_model(self, state, runtime):
        return {"notes": ["before_model"]}

    def after_model(self, state, runtime):
        return {"notes": ["after_model"]}

    def after_agent(self, state, runtime):
        return {"notes": ["after_agent"]}


class Agent(Caller):
    def make_plan(self):
        plan, todos = super().make_plan(), [{"content": "Pay", "status": "pending"}]
        first = [("write_todos", {"todos": todos})] if self.has("todo_list") else []
        first += [("added", {})] if self.has("added_tool") else []
        return [first, *plan] if first else plan

    def last_reply(self, name, turn):
        if name == "support" and self.has("tool_strategy"):
            call = {"id": f"{name}_{turn}_99_0", "name": "Receipt", "args": {"total": 250}}
            return AIMessage("", tool_calls=[call])
        if name == "support" and self.has("provider_strategy"):
            return AIMessage('{"total": 250}')
        return super().last_reply(name, turn)

    def build(self, name, tools, plan, **options):
        has, model, so = self.has, self.model(name, plan), self.trial.so
        own = self._middleware(model) if name == "support" else []
        if name == "support":
            options |= {"system_prompt": "Be brief."} if has("system_prompt") else {}
            options |= {"response_format": ToolStrategy(Receipt)} if has("tool_strategy") else {}
            if has("provider_strategy"):
                options["response_format"] = ProviderStrategy(Receipt)
            model = Model(respond=_fail) if has("model_fallback") else model
        own += [SignoffMiddleware(so, **self.gate_options(name))] if so else []
        options |= {"state_schema": State, "context_schema": Tenant}
        return create_agent(model, tools, name=name, middleware=own, **options)

    def _middleware(self, model):
        def added() -> str:
            return self.effect("added")

        def add_tool(request):
            is_ours = request.tool_call["name"] == "added"
            return request.override(tool=make_tool(added)) if is_ours else request

        def prompt(request):
            return f"You work for {request.runtime.context.name}."

        def summarize(messages, _):
            self.trial.note("requests", ["summary", [each.text for each in messages]])
            return AIMessage("Much has happened.")

        requests = (len(self.plan) + 1) * (1 + self.has("sessions")) - 1
        clear, summary = middleware.ClearToolUsesEdit(trigger=1, keep=1), Model(respond=summarize)
        every = {
            "dynamic_prompt": middleware.dynamic_prompt(prompt),
            "tool_hook": ToolHook(_in_europe),
            "added_tool": ToolHook(add_tool),
            "node_hooks": NodeHooks(),
            "todo_list": middleware.TodoListMiddleware(),
            "pii": middleware.PIIMiddleware("email", apply_to_tool_results=True),
            "summarization": middleware.SummarizationMiddleware(
                summary, trigger=("messages", 5), keep=("messages", 2)
            ),
            "context_editing": middleware.ContextEditingMiddleware(edits=[clear]),
            "model_fallback": middleware.ModelFallbackMiddleware(model),
            "human_in_the_loop": middleware.HumanInTheLoopMiddleware({"recall": True}),
            "model_call_limit": middleware.ModelCallLimitMiddleware(thread_limit=requests),
            "tool_call_limit": middleware.ToolCallLimitMiddleware(
                tool_name="recall", thread_limit=0
            ),
            "retry": middleware.ToolRetryMiddleware(tools=["retry"], initial_delay=0, jitter=False),
        }
        return [each for feature, each in every.items() if self.has(feature)]


def across_pauses(log):
    """At any interrupt LangChain forgets a run's counts, and which removals it has streamed."""
    events = json.loads(
        re.sub(r'("run_\w+_count": )(\d+|{.*?})', r"\g<1>0", json.dumps(log["events"]))
    )
    kept = [each for each in events if each[1] != "messages" or each[2][0]["type"] != "remove"]
    return graphs.across_pauses(log | {"events": kept})


def _in_europe(request):
    if (call := request.tool_call)["name"] != "refund":
        return request
    args = call["args"] | {"order": call["args"]["order"] + "-eu"}
    return request.override(tool_call=call | {"args": args})


def _fail(*_):
    raise ConnectionError("The provider is down.")
