"""Agents made from LlamaIndex's own features. See `trial.py`."""

import asyncio
import json
import re
from datetime import date

from llama_index.core.agent.workflow import (
    AgentInput,
    AgentOutput,
    AgentStream,
    AgentStreamStructuredOutput,
    AgentWorkflow,
    FunctionAgent,
    ReActAgent,
    ToolCall,
    ToolCallResult,
)
from llama_index.core.llms import ChatMessage, ImageBlock, TextBlock
from llama_index.core.memory import ChatMemoryBuffer
from llama_index.core.objects import ObjectRetriever
from llama_index.core.query_engine import CustomQueryEngine
from llama_index.core.tools import FunctionTool, QueryEngineTool
from pydantic import BaseModel, Field
from workflows import Context, step
from workflows.errors import WorkflowRuntimeError
from workflows.events import Event, HumanResponseEvent, InputRequiredEvent

from signoff.adapters.llamaindex import SignoffAgent

from conformance.drivers.llamaindex import calling, scripted

BESIDE = {
    "data": {},
    "image": {},
    "failure": {},
    "callback": {},
    "partial_params": {},
    "field_default": {},
    "query_engine": {"input": "Why?"},
    "state": {},
    "store": {},
    "own_event": {},
    "unknown_tool": {},
}
"""Features that are a tool, called beside the refund, with its arguments."""
FEATURES = [
    *BESIDE,
    *("wait_for_event", "sub_agent", "text_for_a_number", "return_direct", "hook"),
    *("react", "workflow", "handoff", "retriever", "system_prompt", "tool_choice"),
    *("no_streaming", "output_cls", "output_fn", "max_iterations", "early_stopping"),
    *("sessions", "memory", "chat_history", "timeout"),
]
CLASHES = [
    {"output_cls", "output_fn"},
    {"react", "tool_choice"},
    {"max_iterations", "early_stopping"},
    {"memory", "chat_history"},
    # A bare run that meets its limit leaves a call with no result for the next turn.
    *({"sessions", limit} for limit in ("max_iterations", "early_stopping")),
    *({"return_direct", limit} for limit in ("max_iterations", "early_stopping")),
]
PIXEL = b"\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR" + bytes(17)


class Receipt(BaseModel):
    total: int


class Progress(Event):
    pass


class Manual(CustomQueryEngine):
    effect: object

    def custom_query(self, query_str):
        raise NotImplementedError

    async def acustom_query(self, query_str):
        return self.effect("query_engine", query_str)


class Agent:
    def __init__(self, trial):
        self.trial, self.has = trial, trial.features.__contains__
        self.memory = ChatMemoryBuffer.from_defaults() if self.has("memory") else None
        self.flow, self.ctx, self.concurrent = self._flow(), None, []
        self.options = {"memory": self.memory} if self.memory else {}
        self.plan = self._plan()
        if self.has("max_iterations") or self.has("early_stopping"):
            self.plan += [[("refund", {"order": f"B{n}", "amount": 1})] for n in range(4)]
            self.options["max_iterations"] = len(self.plan) - 2
        if self.has("early_stopping"):
            self.options["early_stopping_method"] = "generate"
        if trial.so:
            given = {"run_options": lambda _: self._options(), "on_event": self._on_event}
            self.gated = SignoffAgent(trial.so, self.flow, **given)

    def start(self, text):
        if self.trial.so:
            return self._ending(lambda: self.gated.start(text, conversation="c").native)
        return self._ending(lambda: asyncio.run(self._bare(text)))

    def resume(self, run_id):
        return self._ending(lambda: self.gated.resume(run_id).native)

    async def _bare(self, text):
        options = self._options()
        if self.ctx:
            options.pop("chat_history", None)
            options |= {"ctx": Context.from_dict(self.flow, self.ctx), "memory": self.memory}
        handler = self.flow.run(text, **options)
        async for event in handler.stream_events():
            self._on_event(event, handler.ctx)
        output = await handler
        self.memory = await handler.ctx.store.get("memory")
        await handler.ctx.store.set("memory", None)  # It has no stored form.
        self.ctx = handler.ctx.to_dict()
        return output

    def _options(self):
        earlier = [ChatMessage("Hello."), ChatMessage("Welcome.", role="assistant")]
        return self.options | ({"chat_history": earlier} if self.has("chat_history") else {})

    def _ending(self, run):
        try:
            output = run()
        except WorkflowRuntimeError as error:
            if self.trial.so:  # The suite wants each run to have ended.
                self.trial.so.runs.finish(self.trial.so.runs.list()[0].id)
            return str(error)
        finally:
            for each in sorted(self.concurrent, key=json.dumps):
                self.trial.note("events", each)
        return output and {
            "answer": _plain(output.response),
            "structured": output.structured_response,
            "agent": output.current_agent_name,
            "calls": [
                _event(e) if isinstance(e, Event) else e.tool_name for e in output.tool_calls
            ],
        }

    def _on_event(self, event, ctx):
        """The calls of a batch run side by side, so their events may come in any order."""
        self.concurrent.append(_event(event))
        if not isinstance(event, ToolCall | ToolCallResult | Progress):
            for each in [*sorted(self.concurrent[:-1], key=json.dumps), self.concurrent[-1]]:
                self.trial.note("events", each)
            self.concurrent = []
        if isinstance(event, InputRequiredEvent):
            ctx.send_event(HumanResponseEvent(response="Yes"))

    def _effect(self, *what):
        self.trial.note("effects", what)
        return f"Did {what}."

    def _plan(self):
        amount = "250" if self.has("text_for_a_number") else 250
        batch = [(name, args) for name, args in BESIDE.items() if self.has(name)]
        self.trial.random.shuffle(batch)
        last = len(batch) if self.has("return_direct") else self.trial.random.randint(0, len(batch))
        batch.insert(last, ("refund", {"order": "A1", "amount": amount}))
        plan = [[call] for call in batch] if self.has("react") else [batch]
        first = [("wait_for_event", {}), ("sub_agent", {"request": "Count"})]
        plan[:0] = [[call] for call in first if self.has(call[0])]
        if self.has("handoff"):
            plan.insert(0, [("handoff", {"to_agent": "refunds", "reason": "It is theirs."})])
        return plan if self.has("return_direct") else [*plan, [("recall", {})]]

    def _flow(self):
        has, kind = self.has, ReActAgent if self.has("react") else FunctionAgent
        is_team = has("workflow") or has("handoff")
        whole = {"initial_state": {"count": 0}} if has("state") else {}
        whole |= {"timeout": 120} if has("timeout") else {}
        whole |= {"output_cls": Receipt} if has("output_cls") else {}
        if has("output_fn"):
            whole["structured_output_fn"] = lambda messages: {"messages": len(messages)}

        def agent(name, kind, **more):
            more |= {"system_prompt": f"You are {name}."} if has("system_prompt") else {}
            more |= {"initial_tool_choice": "refund"} if has("tool_choice") else {}
            more |= _retrieved(self._tools()) if has("retriever") else {"tools": self._tools()}
            llm, streaming = self._model(name), not has("no_streaming")
            return kind(name=name, description=name, llm=llm, streaming=streaming, **more)

        if not is_team:
            return agent("support", self._hooked(kind), **whole)
        team = [agent(name, kind) for name in ("support", "refunds")[: 1 + has("handoff")]]
        return self._hooked(AgentWorkflow)(team, root_agent="support", **whole)

    def _hooked(self, kind):
        class Hooked(kind):
            @step
            async def call_tool(self, ctx: Context, ev: ToolCall) -> ToolCallResult:
                if ev.tool_name == "refund":
                    ev.tool_kwargs = ev.tool_kwargs | {"order": ev.tool_kwargs["order"] + "-eu"}
                return await super().call_tool(ctx, ev)

        return Hooked if self.has("hook") else kind

    def _tools(self):
        effect = self._effect

        async def refund(order: str, amount: int) -> str:
            return effect("refund", order, amount)

        async def data() -> dict:
            return {"rows": [effect("data")], "total": 1.0}

        async def image() -> list:
            return [TextBlock(text=effect("image")), ImageBlock(image=PIXEL)]

        async def failure() -> str:
            raise LookupError(effect("failure"))

        async def callback() -> dict:
            return {"card": effect("callback")}

        async def mask(_):
            return "Masked."

        async def partial_params(key: str) -> str:
            return effect("partial_params", key)

        async def field_default(limit: int = Field(default=5)) -> str:
            return effect("field_default", limit)

        async def state(ctx: Context) -> str:
            await ctx.store.set("state.count", await ctx.store.get("state.count") + 1)
            return effect("state")

        async def store(ctx: Context) -> str:
            await ctx.store.set("days", [*await ctx.store.get("days", []), str(date(2030, 1, 2))])
            return effect("store")

        async def recall(ctx: Context) -> str:
            return effect("recall", await ctx.store.get("state"), await ctx.store.get("days", None))

        async def own_event(ctx: Context) -> str:
            ctx.write_event_to_stream(Progress())
            return effect("own_event")

        async def wait_for_event(ctx: Context) -> str:
            reply = await ctx.wait_for_event(HumanResponseEvent, InputRequiredEvent())
            return effect("wait_for_event", reply.response)

        plain = [data, image, failure, field_default, state, store, own_event, wait_for_event]
        make = FunctionTool.from_defaults
        return [
            make(refund, return_direct=self.has("return_direct")),
            *map(make, [*plain, recall]),
            make(callback, async_callback=mask),
            make(partial_params, partial_params={"key": "k-1"}),
            QueryEngineTool.from_defaults(Manual(effect=effect), "query_engine"),
            *([make(self._sub_agent(), "sub_agent", "Ask.")] if self.has("sub_agent") else []),
        ]

    def _sub_agent(self):
        async def count() -> str:
            return self._effect("count")

        def respond(messages, _):
            self.trial.note("requests", ["clerk", [_plain(each) for each in messages]])
            if messages[-1].role == "tool":
                return ChatMessage("Counted.", role="assistant")
            return calling([("k", "count", {})])

        clerk = FunctionAgent(name="clerk", llm=scripted(respond), tools=[count])
        if self.trial.so:
            return SignoffAgent(self.trial.so, clerk).as_tool()

        async def ask(request: str) -> str:
            return str(await clerk.run(request))

        return ask

    def _model(self, name):
        def respond(messages, tools):
            offered = [[e.metadata.name, e.metadata.get_parameters_dict()] for e in tools or ()]
            self.trial.note("requests", [name, [_plain(each) for each in messages], offered])
            if "<current_conversation>" in (messages[-1].content or ""):
                return calling([("r", "Receipt", {"total": 250})])
            turn = max(
                n for n, e in enumerate(messages) if re.search("Please help|once", str(e.content))
            )
            text = " ".join(str(each.content) for each in messages[turn:])
            done = text.count("Step ") + (name == "refunds" and "once" in text)
            if done >= len(self.plan) or messages[-1].role == "system":
                prefix = "Thought: Enough.\nAnswer: " if self.has("react") else ""
                return ChatMessage(f"{prefix}It is all done.", role="assistant")
            if not self.has("react"):
                calls = [(f"c{done}{n}", *call) for n, call in enumerate(self.plan[done])]
                return calling(calls, f"Step {done}.", "Hm.")
            [(tool, args)] = self.plan[done]
            action = f"Action: {tool}\nAction Input: {json.dumps(args)}"
            return ChatMessage(f"Thought: Step {done}.\n{action}", role="assistant")

        return scripted(respond)


def _retrieved(tools):
    class Everything(ObjectRetriever):
        def __init__(self):
            pass

        async def aretrieve(self, _):
            return tools

    return {"tool_retriever": Everything()}


def _plain(message):
    return _without_ids(message.model_dump(mode="json"))


def _event(event):
    name = type(event).__name__
    if isinstance(event, ToolCallResult):
        output = event.tool_output
        blocks = _plain(ChatMessage(blocks=output.blocks))
        return [name, event.tool_name, event.tool_kwargs, blocks, str(output.raw_output)]
    if isinstance(event, AgentInput | AgentStream | ToolCall | AgentStreamStructuredOutput):
        return [name, _without_ids(event.model_dump(mode="json"))]
    return [name, _plain(event.response)] if isinstance(event, AgentOutput) else [name]


def _without_ids(value):
    """ReAct makes up an id for each call."""
    return json.loads(re.sub(r"[0-9a-f-]{36}", "id", json.dumps(value)))


def across_pauses(log):
    """A pause comes between the calls of a batch, whose events have no fixed order."""
    calls = ("ToolCall", "ToolCallResult", "Progress")
    apart = sorted(json.dumps(each) for each in log["events"] if each[0] in calls)
    return log | {"events": [each for each in log["events"] if each[0] not in calls] + apart}
