"""What the generated agents of LangChain and LangGraph share: tools, a model and a caller."""

import asyncio
import json
import re
import sqlite3
from contextlib import closing
from dataclasses import dataclass
from datetime import date
from typing import Annotated, Any

from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, AIMessageChunk, BaseMessage, ToolMessage
from langchain_core.outputs import ChatGeneration, ChatGenerationChunk, ChatResult
from langchain_core.runnables import RunnableConfig
from langchain_core.tools import InjectedToolCallId, StructuredTool, ToolException, tool
from langchain_core.utils.function_calling import convert_to_openai_tool
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver
from langgraph.prebuilt import InjectedState, ToolRuntime
from langgraph.store.memory import InMemoryStore
from langgraph.types import Command, Interrupt, interrupt
from pydantic import BaseModel

from conformance.world import lines, words

BESIDE = {
    "data": {},
    "blocks": {},
    "artifact": {},
    "command": {},
    "tool_exception": {},
    "typed_arguments": {"parcel": {"due": "2030-01-02"}},
    "wrong_arguments": {"count": "many"},
    "unknown_tool": {},
    "injected_state": {},
    "context": {},
    "config": {},
    "store": {},
    "stream_writer": {},
}
"""Features that are a tool, called beside the refund, with its arguments."""
BEFORE = {"sub_agent": {"request": "Please help to count."}, "interrupt": {}, "retry": {}}
"""Likewise, each in a reply of its own."""
SHARED = [
    *(*BESIDE, *BEFORE, "text_for_a_number", "sessions", "async", "invoke", "callbacks"),
    *("interrupt_before", "durability"),
]
"""Not `recursion_limit` or a `run_limit`, whose counts LangGraph starts again at any interrupt."""
SURE = "Are you sure?"
_MODES = ["values", "updates", "messages", "custom"]
_ID = re.compile(r"(lc_run-+)?[0-9a-f]{8}(-?[0-9a-f]{4}){3}-?[0-9a-f]{12}")


@dataclass
class Tenant:
    name: str


class Parcel(BaseModel):
    due: date
    weight: float = 1


class Model(BaseChatModel):
    """Gives `respond(messages, options)`, word by word if it streams."""

    respond: Any

    @property
    def _llm_type(self):
        return "scripted"

    def bind_tools(self, tools, **options):
        return self.bind(tools=[convert_to_openai_tool(each) for each in tools], **options)

    def _generate(self, messages, stop=None, run_manager=None, **options):
        return ChatResult(generations=[ChatGeneration(message=self.respond(messages, options))])

    def _stream(self, messages, stop=None, run_manager=None, **options):
        reply = self.respond(messages, options)
        for word in words(reply.text):
            yield ChatGenerationChunk(message=AIMessageChunk(word))
        calls = [
            {"id": call["id"], "name": call["name"], "args": json.dumps(call["args"]), "index": at}
            for at, call in enumerate(reply.tool_calls)
        ]
        yield ChatGenerationChunk(message=AIMessageChunk("", tool_call_chunks=calls))


class Listener(BaseCallbackHandler):
    run_inline = True

    def __init__(self, events):
        self._events = events

    def on_tool_start(self, serialized, input_str, inputs=None, **_):
        self._events.append([[], "tool_start", [serialized["name"], plain(inputs)]])

    def on_tool_end(self, output, **_):
        self._events.append([[], "tool_end", plain(output)])

    def on_llm_new_token(self, token, **_):
        self._events.append([[], "token", token])


class Caller:
    """A subclass has `build(name, tools, plan, **options of compile)`, which makes an agent."""

    key = "messages"

    def __init__(self, trial):
        self.trial, self.has = trial, trial.features.__contains__
        self.plan, self._events = self.make_plan(), []

    def start(self, text):
        return self._go({self.key: [("user", text)]})

    def resume(self, _):
        return self._go(None)

    def make_plan(self):
        """The calls of each of the model's replies in a turn."""
        batch = [(name, args) for name, args in BESIDE.items() if self.has(name)]
        amount = "250" if self.has("text_for_a_number") else 250
        batch.append(("refund", {"order": "A1", "amount": amount}))
        self.trial.random.shuffle(batch)
        return [*([call] for call in BEFORE.items() if self.has(call[0])), batch, [("recall", {})]]

    def last_reply(self, name, turn):
        return AIMessage("It is all done.")

    def model(self, name, plan):
        def respond(messages, options):
            self.trial.note("requests", [name, plain(messages), plain(options)])
            turn, step = _position(messages, name)
            if step >= len(plan):
                return self.last_reply(name, turn)
            calls = [
                {"id": f"{name}_{turn}_{step}_{number}", "name": tool, "args": args}
                for number, (tool, args) in enumerate(plan[step])
            ]
            return AIMessage(f"Step {step}.", tool_calls=calls)

        return Model(respond=respond)

    def effect(self, *what):
        self.trial.note("effects", what)
        return f"Did {what}."

    def tools(self):
        effect, key = self.effect, self.key

        def refund(order: str, amount: int) -> str:
            return effect("refund", order, amount)

        def data() -> dict:
            return {"rows": [effect("data"), "ana@example.com"], "total": 1.0}

        def blocks() -> list:
            image = {"type": "image", "base64": "AAAA", "mime_type": "image/png"}
            return [{"type": "text", "text": effect("blocks")}, image]

        def artifact() -> tuple:
            return effect("artifact"), {"due": date(2030, 1, 2), "rows": [1.0]}

        def command(id: Annotated[str, InjectedToolCallId]) -> Command:
            told = ToolMessage(effect("command"), tool_call_id=id)
            return Command(update={key: [told], "notes": ["VIP"]})

        def tool_exception() -> str:
            raise ToolException(effect("tool_exception"))

        def typed_arguments(parcel: Parcel, express: bool = False) -> str:
            return effect("typed_arguments", repr(parcel), express)

        def wrong_arguments(count: int) -> str:
            return effect("wrong_arguments", count)

        def injected_state(messages: Annotated[list, InjectedState(key)]) -> str:
            return effect("injected_state", [each.text for each in messages])

        def context(runtime: ToolRuntime[Tenant]) -> str:
            return effect("context", runtime.context.name, runtime.tool_call_id)

        def config(given: RunnableConfig) -> str:
            return effect("config", given["configurable"]["region"], given["tags"])

        def store(runtime: ToolRuntime[Tenant]) -> str:
            return effect("store", runtime.store.get(("users",), "ana").value)

        def stream_writer(runtime: ToolRuntime[Tenant]) -> str:
            runtime.stream_writer({"progress": 1})
            return effect("stream_writer")

        def recall(notes: Annotated[list, InjectedState("notes")]) -> str:
            return effect("recall", notes)

        def retry() -> str:
            tries = lines(self.trial.folder / "effects.jsonl").count(["retry"])
            if effect("retry") and tries % 2 == 0:
                raise ConnectionError("Try again.")
            return "It worked."

        def ask() -> str:
            return effect("interrupt", interrupt(SURE))

        simple = [data, blocks, command, typed_arguments, wrong_arguments, injected_state]
        simple += [context, config, store, stream_writer, retry]
        made = [
            *map(make_tool, simple),
            make_tool(artifact, response_format="content_and_artifact"),
            make_tool(tool_exception, handle_tool_error=True),
            make_tool(ask, name="interrupt"),
        ]
        return [
            make_tool(refund, return_direct=self.has("return_direct")),
            make_tool(recall),
            *(each for each in made if self.has(each.name)),
            *([self._sub_agent()] if self.has("sub_agent") else []),
        ]

    def _sub_agent(self):
        def count() -> str:
            return self.effect("count")

        clerk = self.build("clerk", [make_tool(count)], [[("count", {})]])

        @tool
        def sub_agent(request: str) -> str:
            """Ask the clerk."""
            return clerk.invoke({self.key: [("user", request)]})[self.key][-1].text

        return sub_agent

    def gate_options(self, name):
        """Otherwise an approved call starts only once."""
        again = filter(self.has, ("sub_agent", "retry")) if name == "support" else ()
        return {"tools": {each: {"idempotent": True} for each in again}}

    def _go(self, given):
        try:
            return asyncio.run(self._open(given))
        finally:
            for each in _in_order(self._events):
                self.trial.note("events", each)
            self._events.clear()

    async def _open(self, given):
        path = self.trial.folder / "checkpoints.db"
        if self.has("async"):
            async with AsyncSqliteSaver.from_conn_string(str(path)) as saver:
                await saver.conn.execute("PRAGMA synchronous=OFF")
                return await self._to_the_end(saver, given)
        with closing(sqlite3.connect(path, check_same_thread=False)) as database:
            database.execute("PRAGMA synchronous=OFF")
            return await self._to_the_end(SqliteSaver(database), given)

    async def _to_the_end(self, saver, given):
        """The application answers its own interrupts, and stops at any other."""
        store = InMemoryStore()
        store.put(("users",), "ana", {"tier": "gold"})
        stops = ["tools"] if self.has("interrupt_before") else None
        options = {"checkpointer": saver, "store": store, "interrupt_before": stops}
        graph = self.build("support", self.tools(), self.plan, **options)
        config = {"configurable": {"thread_id": "c", "region": "eu"}, "tags": ["web"]}
        config |= {"callbacks": [Listener(self._events)]} if self.has("callbacks") else {}
        while True:
            returned = await self._run(graph, given, config)
            if self.has("async"):
                state = await graph.aget_state(config)
            else:
                state = await asyncio.to_thread(graph.get_state, config)
            if not (state.next or state.interrupts):
                return plain([returned, state.values])
            answers = {each.id: _answer(each.value) for each in state.interrupts}
            if None in answers.values():
                return None
            given = Command(resume=answers) if answers else None

    async def _run(self, graph, given, config):
        options = {"context": Tenant("acme")}
        options |= {"durability": "exit"} if self.has("durability") else {}
        if self.has("invoke") and self.has("async"):
            return await graph.ainvoke(given, config, **options)
        if self.has("invoke"):
            return await asyncio.to_thread(graph.invoke, given, config, **options)
        options |= {"stream_mode": _MODES, "subgraphs": True}
        if self.has("async"):
            async for each in graph.astream(given, config, **options):
                self._hear(*each)
        else:
            stream = graph.stream(given, config, **options)
            await asyncio.to_thread(lambda: [self._hear(*each) for each in stream])
        return None

    def _hear(self, path, mode, chunk):
        told = [chunk[0], chunk[1]["langgraph_node"]] if mode == "messages" else chunk
        self._events.append(plain([path, mode, told]))


def make_tool(function, **options):
    return StructuredTool.from_function(function, description="A tool.", **options)


def plain(value):
    def fields(each):
        if isinstance(each, BaseMessage):
            return each.model_dump(exclude={"id"})
        return each.value if isinstance(each, Interrupt) else repr(each)

    if isinstance(value, Command):
        value = [value.update, value.goto]
    return json.loads(_ID.sub("id", json.dumps(value, default=fields)))


def across_pauses(log):
    """LangGraph streams a half-done state at any interrupt, and finished tasks again after it."""
    events = [
        [path, mode, chunk]
        for path, mode, chunk in log["events"]
        if mode != "values"
        and not (mode == "updates" and {"__interrupt__", "__metadata__"} & chunk.keys())
    ]
    return log | {"events": _in_order(events)}


def _in_order(events):
    """The tasks of one step run side by side. Only a model's words have an order among them."""
    steps = [[]]
    for event in events:
        if event[:2] == [[], "values"]:
            steps += [[event], []]
        else:
            steps[-1].append(event)

    def rank(event):
        _, mode, chunk = event
        is_word = mode == "token" or (mode == "messages" and chunk[0]["type"] == "AIMessageChunk")
        return mode, "" if is_word else json.dumps(event, sort_keys=True)

    return [event for step in steps for event in sorted(step, key=rank)]


def _position(messages, name):
    """Which turn this is, and how many replies the model has made in it."""
    for message in reversed(messages):
        if message.type == "human" and re.match("Please help|And once", message.text):
            return int(message.text.startswith("And")), 0
        if calls := getattr(message, "tool_calls", None):
            whose, turn, step, _ = calls[0]["id"].split("_")
            return int(turn), int(step) + 1 if whose == name else 0
    raise AssertionError("The model was given no prompt.")


def _answer(question):
    if isinstance(question, dict) and "review_configs" in question:
        return {"decisions": [{"type": "approve"} for _ in question["action_requests"]]}
    return "Yes" if question == SURE else None
