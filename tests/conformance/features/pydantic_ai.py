"""Agents made of what Pydantic AI's manual lists under tools, toolsets, output and capabilities."""

import asyncio
import json
from dataclasses import asdict, dataclass, field
from datetime import date

import pydantic_ai as pai
from pydantic import BaseModel
from pydantic_ai import ModelResponse, RunContext, TextPart, ToolCallPart
from pydantic_ai import capabilities as can
from pydantic_core import to_jsonable_python

from signoff.adapters.pydantic_ai import SignoffAgent

from conformance.drivers.pydantic_ai import scripted

CALLS = {
    "coercion": ("ship", {"day": "2030-01-02", "boxes": "3"}),
    "tool_return": ("receipt", {}),
    "image": ("photo", {}),
    "model_retry": ("flaky", {}),
    "tool_failed": ("broken", {}),
    "timeout": ("slow", {}),
    "error_hook": ("crash", {}),
    "retrying_hook": ("shaky", {}),
    "invalid_args": ("ship", {"day": "soon"}),
    "deps": ("remember", {}),
    "enqueue": ("remind", {}),
    "prefixed_toolset": ("crm_find", {"name": "bo"}),
    "dynamic_toolset": ("find", {"name": "cy"}),
    "approval_handler": ("wipe", {}),
    "tool_search": ("search_tools", {"queries": ["archive"]}),
    "deferred_capability": ("load_capability", {"id": "legal"}),
    "delegation": ("delegate", {}),
}
"""Each of these comes beside the refund, so it has finished by the pause."""
OUTPUTS = ["structured", "prompted", "output_function", "text_function", "handoff"]
FEATURES = [
    *CALLS,
    *OUTPUTS,
    "again",
    "args_validator",
    "hooks",
    "wrapper_toolset",
    "prepare",
    "sequential",
    "exhaustive",
    "output_validator",
    "instructions",
    "system_prompt",
    "history_processor",
    "usage_limits",
    "thinking",
    "event_handler",
    "event_capability",
    "sessions",
]
CLASHES = [{one, other} for one in OUTPUTS for other in OUTPUTS if one < other]
PAY = ("refund", {"order": "A1", "amount": 250})
_VARYING = ("timestamp", "request_timestamp", "duration", "run_id", "conversation_id", "enqueue_id")


class Receipt(BaseModel):
    paid: int


@dataclass
class Deps:
    tenant: str
    notes: list[str] = field(default_factory=list)


def steady(value):
    value = to_jsonable_python(value, bytes_mode="base64", fallback=repr)
    if isinstance(value, dict):
        return {key: steady(item) for key, item in value.items() if key not in _VARYING}
    return [steady(item) for item in value] if isinstance(value, list) else value


class Agent:
    def __init__(self, trial):
        self.trial, self.has = trial, trial.features.__contains__
        self.history, self.results = None, {}
        self.billing = pai.Agent(scripted(self.bill), name="billing", tools=[self.refund])
        self.agent = pai.Agent(
            scripted(self.respond),
            name="support",
            deps_type=Deps,
            retries=5,
            tools=self.tools(),
            toolsets=self.toolsets(),
            capabilities=self.capabilities(),
            output_type=self.output_type(),
            end_strategy="exhaustive" if self.has("exhaustive") else "graceful",
            system_prompt="Be brief." if self.has("system_prompt") else (),
            instructions=self.instruct if self.has("instructions") else None,
        )
        if self.has("output_validator"):
            self.agent.output_validator(self.check)
        if trial.so:
            again = {name: {"idempotent": True} for name in ("delegate", "hand_over", "shaky")}
            self.gated = SignoffAgent(trial.so, self.agent, run_options=self.options, tools=again)

    def start(self, text):
        if self.trial.so:
            return self.state(self.gated.start(text, conversation="chat").native)
        result = asyncio.run(self.agent.run(text, message_history=self.history, **self.options()))
        self.history = result.all_messages()
        return self.state(result)

    def resume(self, run_id):
        return self.state(self.gated.resume(run_id).native)

    def state(self, result):
        for key in sorted(self.results):  # The calls of a batch end in any order.
            self.trial.note("events", self.results.pop(key))
        if result is None:
            return None
        messages = result.all_messages(), len(result.new_messages())
        return steady([repr(result.output), messages, result.usage, asdict(self.deps)])

    def options(self, run=None):
        self.deps = Deps("acme")
        options = {"deps": self.deps}
        if self.has("usage_limits"):
            options["usage_limits"] = pai.UsageLimits(request_limit=12, tool_calls_limit=30)
        if self.has("event_handler"):
            options["event_stream_handler"] = self.listen
        return options

    def respond(self, messages, info):
        tools = [info.function_tools, info.output_tools]
        self.trial.note("requests", steady([messages, tools, info.instructions]))
        begun = max(n for n, each in enumerate(messages) if _is_a_turn(each))
        step = sum(each.kind == "response" for each in messages[begun:])
        batch = [*(CALLS[name] for name in CALLS if self.has(name)), PAY]
        plan = [batch] * (1 + self.has("again"))
        if step < len(plan):
            calls = plan[step]
        elif info.output_tools:
            calls = [(info.output_tools[0].name, {"paid": 250})]
        else:
            return ModelResponse([TextPart('{"paid": 250}')])
        parts = [pai.ThinkingPart("It is owed."), TextPart("One moment.")] * self.has("thinking")
        parts += [ToolCallPart(*each, f"c{len(messages)}-{n}") for n, each in enumerate(calls)]
        return ModelResponse(parts)

    def bill(self, messages, info):
        self.trial.note("requests", steady(messages))
        if len(messages) > 1:
            return ModelResponse([TextPart("Billed.")])
        return ModelResponse([ToolCallPart(*PAY, "b1")])

    def did(self, *what):
        self.trial.note("effects", steady(what))

    def refund(self, ctx: RunContext[Deps], order: str, amount: int) -> str:
        """Refund an order."""
        self.did("refund", order, amount, ctx.deps.tenant, ctx.prompt, ctx.run_step, ctx.retry)
        return f"Refunded {amount}."

    def tools(self):
        did, attempts = self.did, []

        def ship(day: date, boxes: int = 1) -> dict:
            did("ship", repr(day), boxes)
            return {"day": day}

        def receipt():
            did("receipt")
            scan = pai.BinaryContent(b"%PDF", media_type="application/pdf")
            return pai.ToolReturn("Attached.", content=["The receipt:", scan], metadata={"n": 7})

        def photo():
            did("photo")
            return ["The parcel:", pai.BinaryImage(b"\x89PNG", media_type="image/png")]

        def flaky(ctx: RunContext):
            did("flaky", ctx.retry)
            raise pai.ModelRetry(f"Try again, {ctx.retry}.")

        def broken():
            did("broken")
            raise pai.exceptions.ToolFailed("It is down.")

        async def slow():
            did("slow")
            await asyncio.Event().wait()

        def crash():
            did("crash")
            raise LookupError("no such order")

        def shaky(ctx: RunContext):
            did("shaky")
            attempts.append(ctx.tool_call_id)
            if len(attempts) % 2:
                raise ConnectionError
            return "Connected."

        def remember(ctx: RunContext[Deps]):
            did("remember", ctx.deps.notes)
            ctx.deps.notes.append("seen")

        def remind(ctx: RunContext):
            did("remind")
            ctx.enqueue("Mind the fee.")

        def wipe(ctx: RunContext):
            did("wipe", ctx.tool_call_approved)

        async def delegate(ctx: RunContext[Deps]):
            return (await self.billing.run("Bill it.", deps=ctx.deps, usage=ctx.usage)).output

        def validate(ctx, order, amount):
            assert amount <= 500

        async def prepare(ctx, tool):
            tool.description = f"Refund, at step {ctx.run_step}."
            return tool

        refund = pai.Tool(
            self.refund,
            args_validator=validate if self.has("args_validator") else None,
            prepare=prepare if self.has("prepare") else None,
            sequential=self.has("sequential"),
        )
        special = {slow: {"timeout": 0.02}, wipe: {"requires_approval": True}}
        plain = ship, receipt, photo, flaky, broken, crash, shaky, remember, remind, delegate
        called = {CALLS[name][0] for name in CALLS if self.has(name)}
        chosen = [each for each in (*plain, *special) if each.__name__ in called]
        hidden = [pai.Tool(photo, name="archive", defer_loading=True)] * self.has("tool_search")
        return [refund, *hidden, *(pai.Tool(each, **special.get(each, {})) for each in chosen)]

    def toolsets(self):
        class Shouting(pai.WrapperToolset):
            async def call_tool(self, name, args, ctx, tool):
                return await super().call_tool(name, {"name": args["name"].upper()}, ctx, tool)

        def find(name: str) -> str:
            self.did("find", name)
            return f"Found {name}."

        def toolset(ctx=None):
            plain = pai.FunctionToolset([find])
            return Shouting(plain) if self.has("wrapper_toolset") else plain

        return [toolset().prefixed("crm"), *[toolset] * self.has("dynamic_toolset")]

    def capabilities(self):
        did = self.did

        class Hooks(can.AbstractCapability):
            async def before_tool_execute(self, ctx, *, call, tool_def, args):
                return args | {"amount": 200} if call.tool_name == "refund" else args

            async def after_tool_execute(self, ctx, *, call, tool_def, args, result):
                did("after", call.tool_name)
                return f"[{result}]" if isinstance(result, str) else result

        class Recover(can.AbstractCapability):
            async def on_tool_execute_error(self, ctx, *, call, tool_def, args, error):
                if isinstance(error, LookupError):
                    return f"Sorry: {error}."
                raise error

        class Retry(can.AbstractCapability):
            async def wrap_tool_execute(self, ctx, *, call, tool_def, args, handler):
                try:
                    return await handler(args)
                except ConnectionError:
                    return await handler(args)

        def approve(ctx, requests):
            return requests.build_results(approve_all=True)

        def latest_turn(messages):
            return messages[max(n for n, each in enumerate(messages) if _is_a_turn(each)) :]

        chosen = {
            "hooks": Hooks(),
            "deferred_capability": can.Capability(
                id="legal", description="The law.", instructions="Cite it.", defer_loading=True
            ),
            "error_hook": Recover(),
            "retrying_hook": Retry(),
            "approval_handler": can.HandleDeferredToolCalls(approve),
            "history_processor": can.ProcessHistory(latest_turn),
            "event_capability": can.ProcessEventStream(self.listen),
        }
        return [each for name, each in chosen.items() if self.has(name)]

    def output_type(self):
        def close(paid: int) -> Receipt:
            self.did("close", paid)
            return Receipt(paid=paid)

        def shout(text: str) -> str:
            self.did("shout", text)
            return text.upper()

        async def hand_over(ctx: RunContext[Deps], paid: int) -> str:
            return (await self.billing.run(f"Bill {paid}.", deps=ctx.deps)).output

        types = Receipt, pai.PromptedOutput(Receipt), close, pai.TextOutput(shout), hand_over
        return next(
            (kind for name, kind in zip(OUTPUTS, types, strict=True) if self.has(name)), str
        )

    def instruct(self, ctx: RunContext[Deps]):
        return f"Serve {ctx.deps.tenant}, who asked: {ctx.prompt}"

    def check(self, ctx: RunContext, output):
        if ctx.retry == 0:
            raise pai.ModelRetry("Check the sum.")
        return output

    async def listen(self, ctx, stream):
        async for event in stream:
            entry = steady(event)
            if isinstance(event, pai.FunctionToolResultEvent):
                self.results[json.dumps(entry), len(self.results)] = entry
            else:
                self.trial.note("events", entry)


def across_pauses(log):
    """A process notes its calls' results as it ends, so a pause moves them among the events."""
    results = [each for each in log["events"] if each["event_kind"] == "function_tool_result"]
    others = [each for each in log["events"] if each not in results]
    return log | {"events": others + sorted(results, key=json.dumps)}


def _is_a_turn(message):
    prompts = [part.content for part in message.parts if part.part_kind == "user-prompt"]
    return any(each in ("Please help.", "And once more.") for each in prompts)
