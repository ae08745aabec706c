import asyncio
import json
import logging
from datetime import date
from functools import cache

from autogen_agentchat.agents import AssistantAgent
from autogen_agentchat.base import Handoff
from autogen_agentchat.conditions import SourceMatchTermination
from autogen_agentchat.messages import MultiModalMessage, StructuredMessage, TextMessage
from autogen_agentchat.teams import RoundRobinGroupChat, SelectorGroupChat, Swarm
from autogen_agentchat.tools import AgentTool, TeamTool
from autogen_core import EVENT_LOGGER_NAME, CancellationToken, Image
from autogen_core.code_executor import CodeExecutor, CodeResult
from autogen_core.logging import ToolCallEvent
from autogen_core.memory import ListMemory, MemoryContent
from autogen_core.model_context import BufferedChatCompletionContext
from autogen_core.tools import (
    BaseStreamTool,
    BaseToolWithState,
    FunctionTool,
    ImageResultContent,
    StaticStreamWorkbench,
    StaticWorkbench,
    TextResultContent,
    ToolOverride,
    ToolResult,
    Workbench,
)
from autogen_ext.tools.code_execution import PythonCodeExecutionTool
from PIL.Image import new as picture
from pydantic import BaseModel

from signoff.adapters.autogen import SignoffAgent

from conformance.drivers.autogen import Scripted, result

CALLS = {
    "async tool": ("ping", {}),
    "failing tool": ("fail", {}),
    "unfit arguments": ("book", {"trip": "anywhere"}),
    "unknown tool": ("teleport", {}),
    "typed arguments": ("book", {"trip": {"day": "2030-05-01", "seats": "2"}}),
    "structured result": ("stock", {}),
    "streaming tool": ("track", {"order": "A1"}),
    "tool with state": ("count", {"order": "A1"}),
    "code executor": ("CodeExecutor", {"code": "print(6 * 7)"}),
    "own workbench": ("photo", {"order": "A1"}),
    "tool overrides": ("find", {"order": "A1"}),
    "retrying workbench": ("flaky", {}),
    "agent tool": ("billing", {"task": "Pay it back."}),
    "team tool": ("office", {"task": "Pay it back."}),
    "selector team tool": ("board", {"task": "Pay it back."}),
}
FEATURES = [
    *CALLS,
    *("sessions", "streaming", "thoughts", "parallel calls", "changing workbench", "memory"),
    *("reflection", "summary", "structured output", "handoff", "buffered context", "image task"),
    *("own run", "team"),
]
"""With "own run" the agent waits. Only then can it be in a "team", a swarm if it has a handoff."""
CLASHES = [{"reflection", "summary"}, {"structured output", "summary"}]
PIXEL = Image.from_pil(picture("RGB", (1, 1)))


class Order(BaseModel):
    order: str


class Trip(BaseModel):
    day: date
    seats: int = 1


class Count(BaseModel):
    calls: int = 0


class Receipt(BaseModel):
    words: str


@cache
def loop():
    """A team keeps to the event loop of its first turn."""
    return asyncio.new_event_loop()


def plain(value):
    if isinstance(value, BaseModel):
        fields = value.model_dump(exclude={"id", "created_at", "full_message_id", "messages"})
        below = plain(value.messages) if hasattr(value, "messages") else None
        return [type(value).__name__, fields, below]
    return [plain(each) for each in value] if isinstance(value, list) else value


class Model(Scripted):
    """Makes the batches of its plan. A call's id tells it how far it has come."""

    def __init__(self, trial, name, plan):
        super().__init__()
        self.trial, self.name, self.plan = trial, name, plan
        self.model_info.update(vision=True)

    def reply(self, messages, options):
        tools = [getattr(each, "schema", each) for each in options.get("tools", [])]
        settings = [tools, options.get("tool_choice"), bool(options.get("json_output"))]
        self.trial.note("requests", [self.name, plain(list(messages)), settings])
        last = next(each for each in reversed(messages) if each.type != "SystemMessage")
        is_result = last.type == "FunctionExecutionResultMessage"
        done = int(last.content[0].call_id.split("-")[0]) + 1 if is_result else 0
        thought = f"Step {done}." if "thoughts" in self.trial.features else None
        if done < len(self.plan) and tools:
            return result([(f"{done}-{n}", *e) for n, e in enumerate(self.plan[done])], thought)
        words = f"{self.name} has done it."
        is_json = options.get("json_output")
        return result(json.dumps({"words": words}) if is_json else words, thought)


class Chair(Scripted):
    def reply(self, messages, options):
        return result("scribe" if "has done it" in str(messages) else "treasurer")


class Track(BaseStreamTool):
    def __init__(self, started):
        super().__init__(Order, Receipt, "track", "Track an order.")
        self.started = started

    async def run(self, args, cancellation_token):
        self.started("track", args.order)
        return Receipt(words="In Oslo.")

    async def run_stream(self, args, cancellation_token):
        yield TextMessage(content="Asking the carrier.", source="track")
        yield await self.run(args, cancellation_token)


class Counter(BaseToolWithState):
    def __init__(self, started):
        super().__init__(Order, Count, Count, "count", "Count the calls.")
        self.started, self.calls = started, 0

    async def run(self, args, cancellation_token):
        self.calls += 1
        self.started("count", self.calls)
        return self.save_state()

    def save_state(self):
        return Count(calls=self.calls)

    def load_state(self, state):
        self.calls = state.calls


class Executor(CodeExecutor):
    def __init__(self, started):
        self.started = started

    async def execute_code_blocks(self, code_blocks, cancellation_token):
        self.started("code", code_blocks[0].code)
        return CodeResult(0, "42")

    async def start(self):
        pass

    stop = restart = start


class Remote(Workbench):
    """Has no tool objects, like an MCP server's."""

    def __init__(self, started):
        self.started = started

    async def list_tools(self):
        return [{"name": "photo", "parameters": Order.model_json_schema()}]

    async def call_tool(self, name, arguments=None, cancellation_token=None, call_id=None):
        self.started(name, arguments)
        parts = [TextResultContent(content="The parcel:"), ImageResultContent(content=PIXEL)]
        return ToolResult(name=name, result=parts)

    async def save_state(self):
        return {}

    async def load_state(self, state=None):
        pass

    start = stop = reset = load_state


class Doubling(StaticWorkbench):
    async def call_tool(self, name, arguments=None, cancellation_token=None, call_id=None):
        doubled = arguments | {"amount": float(arguments["amount"]) * 2}
        made = super().call_tool(name, doubled, cancellation_token, call_id)
        return await asyncio.wait_for(made, 30)


class Retrying(StaticWorkbench):
    async def call_tool(self, *given, **named):
        first = await super().call_tool(*given, **named)
        return await super().call_tool(*given, **named) if first.is_error else first


class Agent(logging.Handler):
    def __init__(self, trial):
        super().__init__()
        self.trial, has = trial, trial.features.__contains__
        self.waits = not trial.so or has("own run")
        self.benches = self._benches()
        plan, options = self._plan(), {"model_client_stream": has("streaming")}
        rounds = len(plan) + (not (has("reflection") or has("summary")))
        if has("reflection"):
            options["reflect_on_tool_use"] = True
        if has("summary"):
            options["tool_call_summary_format"] = "{tool_name}({arguments}) gave {result}"
        if has("structured output"):
            options["output_content_type"] = Receipt
        if has("handoff"):
            options["handoffs"] = [Handoff(target="clerk", message="Over to you.")]
        if has("buffered context"):
            options["model_context"] = BufferedChatCompletionContext(4)
        if has("memory"):
            options["memory"] = [memory := ListMemory()]
            asyncio.run(memory.add(MemoryContent(content="Pays by card.", mime_type="text/plain")))
        options |= {"workbench": self.benches, "max_tool_iterations": rounds}
        self.agent = self._gated(
            AssistantAgent("support", Model(trial, "support", plan), **options)
        )
        if has("team") and has("own run"):
            members = [self.agent, self._gated(self._payer("clerk"))]
            self.agent = (Swarm if has("handoff") else RoundRobinGroupChat)(
                members, max_turns=2, custom_message_types=[StructuredMessage[Receipt]]
            )

    def start(self, text):
        task = text
        if "image task" in self.trial.features:
            task = MultiModalMessage(content=[text, PIXEL], source="user")

        async def own_run():
            async for event in self.agent.run_stream(task=task):
                if "own run" in self.trial.features:  # `start` has them in its result only.
                    self.trial.note("events", plain(event))
            return event

        async def started():
            return (await self.agent.astart(task, conversation="chat-1")).native

        return loop().run_until_complete(self._turn(own_run if self.waits else started))

    def resume(self, run_id):
        async def resumed():
            return (await self.agent.aresume(run_id)).native

        return loop().run_until_complete(self._turn(resumed))

    def emit(self, record):
        if isinstance(record.msg, ToolCallEvent):
            agent = str(record.msg.kwargs["agent_id"]).split("_")[0]  # Its team's id follows.
            self.trial.note("effects", record.msg.kwargs | {"agent_id": agent})

    async def _turn(self, take):
        """Each turn may be in a new process, so the application keeps its objects' states."""
        file, log = self.trial.folder / "states.json", logging.getLogger(EVENT_LOGGER_NAME)
        holders = [*self.benches, *[self.agent] * self.waits]
        if file.exists():
            for holder, state in zip(holders, json.loads(file.read_text()), strict=True):
                await holder.load_state(state)
        log.setLevel(logging.INFO)
        log.addHandler(self)
        reviewer = asyncio.create_task(self._review())
        try:
            ending = await take()
        finally:
            reviewer.cancel()
            log.removeHandler(self)
        if ending:
            file.write_text(json.dumps([await e.save_state() for e in holders], default=str))
        return plain(ending)

    async def _review(self):
        """Approve what is waited for in this process."""
        while so := self.trial.so:
            for review in await asyncio.to_thread(so.reviews.list):
                if self.waits or review.agent in ("treasurer", "scribe"):
                    await asyncio.to_thread(so.reviews.approve, review.id, by="ana")
            await asyncio.sleep(0.05)

    def _gated(self, agent):
        return SignoffAgent(self.trial.so, agent) if self.trial.so else agent

    def _plan(self):
        features = self.trial.features
        calls = [call for name, call in CALLS.items() if name in features]
        calls += [CALLS["tool with state"]] * ("tool with state" in features)
        self.trial.random.shuffle(calls)
        refund = "refund", {"order": "A1", "amount": "250"}
        calls.insert(self.trial.random.randint(0, len(calls)), refund)
        plan = []
        for call in calls:  # Those that ask a model or write events would race for their order.
            is_alone = call[0] in ("billing", "office", "board", "track", "count")
            if "parallel calls" in features and plan and not is_alone:
                plan[-1].append(call)
            else:
                plan.append([call])
        return plan + [[("transfer_to_clerk", {})]] * ("handoff" in features)

    def _started(self, *call):
        self.trial.note("effects", call)

    def _refund(self):
        def refund(order: str, amount: float) -> str:
            self._started("refund", order, amount)
            return f"Refunded {amount:g} on {order}."

        return FunctionTool(refund, "Refund an order.")

    def _payer(self, name):
        model = Model(self.trial, name, [[("refund", {"order": name, "amount": 30})]])
        streams = "streaming" in self.trial.features
        options = {"reflect_on_tool_use": True, "model_client_stream": streams}
        return AssistantAgent(name, model, tools=[self._refund()], **options)

    def _benches(self):
        started, has, tries = self._started, self.trial.features.__contains__, []

        async def ping(cancellation_token: CancellationToken) -> str:
            started("ping", cancellation_token.is_cancelled())
            return "Pong."

        def fail() -> str:
            started("fail")
            raise LookupError("There is no such order.")

        def book(trip: Trip) -> Trip:
            started("book", repr(trip))
            return trip

        def stock() -> dict:
            started("stock")
            return {"left": 3, "open": True, "sizes": ("S", None)}

        def lookup(order: str) -> str:
            started("lookup", order)
            return "It cost 250."

        def flaky() -> str:
            started("flaky")
            tries.append(None)
            if len(tries) % 2:
                raise TimeoutError("Try again.")
            return "It worked."

        def tools(*functions):
            return [FunctionTool(each, "A tool.") for each in functions]

        own = [*tools(ping, fail, book, stock), Track(started), Counter(started)]
        if has("code executor"):
            own.append(PythonCodeExecutionTool(Executor(started)))
        if has("agent tool"):
            own.append(AgentTool(self._payer("billing")))
        if has("team tool"):
            team = RoundRobinGroupChat([self._payer("one"), self._payer("two")], max_turns=2)
            own.append(TeamTool(team, "office", "The back office."))
        if has("selector team tool"):
            members = [self._payer("treasurer"), self._payer("scribe")]
            end = SourceMatchTermination(["scribe"])
            team = SelectorGroupChat(members, Chair(), termination_condition=end)
            own.append(TeamTool(team, "board", "The board.", return_value_as_last_message=True))
        return [
            StaticStreamWorkbench(own),
            (Doubling if has("changing workbench") else StaticWorkbench)([self._refund()]),
            StaticWorkbench(tools(lookup), {"lookup": ToolOverride(name="find")}),
            Retrying(tools(flaky)),
            Remote(started),
        ]
