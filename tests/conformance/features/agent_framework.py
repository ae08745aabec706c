import asyncio
import json
from dataclasses import dataclass
from datetime import date
from typing import Annotated

import agent_framework as af
from pydantic import BaseModel, Field

from signoff.adapters.agent_framework import SignoffAgent

from conformance.drivers.agent_framework import Scripted

FEATURES = [
    *("coerced arguments", "misfit arguments", "json schema", "unknown tool", "failing tool"),
    *("rich result", "unparsed result", "detailed errors", "added tool"),
    *("session state", "run kwargs", "context provider", "file history", "history per request"),
    *("service history", "compaction", "sessions"),
    *("client middleware", "agent middleware", "chat middleware", "retry", "termination"),
    *("agent loop", "injected message"),
    *("max_iterations", "max_function_calls", "max errors", "serial calls", "required tool"),
    *("sub-agent", "shared session", "streaming", "structured output", "preamble"),
]
CLASHES = [
    {"service history", "file history"},
    {"service history", "history per request"},
    {"service history", "compaction"},
    {"termination", "structured output"},
    {"termination", "sessions"},
]


class Receipt(BaseModel):
    paid: int


@dataclass
class Basket:
    days: set[date]


def shown(messages):
    """Without the ids that the framework makes up."""

    def plain(content):
        kept = content.to_dict(exclude={"id", "additional_properties"})
        return kept | {"items": [plain(each) for each in content.items or ()]}

    return [[each.role, each.author_name, list(map(plain, each.contents))] for each in messages]


class Model(Scripted):
    """The id of the last call that has a result says which reply comes next."""

    def __init__(self, trial, name, plan, **options):
        super().__init__(**options)
        self.trial, self.name, self.plan = trial, name, plan
        self.STORES_BY_DEFAULT = "service history" in trial.features

    def reply(self, messages, options):
        has = self.trial.features.__contains__
        tools = [getattr(each, "name", each) for each in options.get("tools", ())]
        self.trial.note("requests", [self.name, shown(messages), options | {"tools": tools}])
        last, step = messages[-1].contents[-1], 0
        turn = sum(map(ord, last.text or ""))
        if last.type == "function_result":
            _, turn, before, _ = last.call_id.split("-")
            step = int(before) + 1
        if step == len(self.plan) or options.get("tool_choice") == "none":
            contents = ['{"paid": 250}' if options.get("response_format") else "It is done."]
        else:
            contents = [af.Content.from_text_reasoning(text="Hm."), "One moment."] * has("preamble")
            for index, (name, args) in enumerate(self.plan[step]):
                id = f"{self.name}-{turn}-{step}-{index}"
                contents.append(af.Content.from_function_call(id, name, arguments=json.dumps(args)))
        return af.ChatResponse(
            messages=[af.Message("assistant", contents)],
            conversation_id=f"{self.name}-{turn}-{step}" if has("service history") else None,
            usage_details={"input_token_count": 10 + step, "output_token_count": 1},
        )


def toolbox(trial):
    """For each feature, its tool and the arguments that the model gives."""

    def ran(*what):
        trial.note("effects", what)

    def book(day: date, seats: Annotated[int, Field(gt=0)] = 1) -> dict:
        ran("book", repr(day), seats)
        return {"day": day, "seats": seats}

    def weigh(kilos: int) -> str:
        ran("weigh", kilos)

    def track(**args):
        ran("track", args)
        return "On its way."

    async def fail(why: str) -> str:
        ran("fail")
        raise LookupError(why)

    def photo() -> list:
        ran("photo")
        caption = af.Content.from_text("The parcel", additional_properties={"source": "van"})
        return [caption, af.Content.from_data(b"\x89PNG", "image/png")]

    def count() -> tuple:
        ran("count")
        return 1, {"boxes": 2}

    def unlock(ctx: af.FunctionInvocationContext) -> str:
        ran("unlock")
        ctx.add_tools([vouch])
        return "Unlocked."

    def remember(ctx: af.FunctionInvocationContext) -> str:
        days = ctx.session.state.setdefault("basket", Basket(set())).days
        days.add(date(2030, 1, 1 + len(days)))
        ran("remember", sorted(days))
        return f"{len(days)} days"

    def greet(ctx: af.FunctionInvocationContext) -> str:
        ran("greet", ctx.kwargs["user"])
        return f"Hello, {ctx.kwargs['user']}."

    def remind(ctx: af.FunctionInvocationContext) -> str:
        ran("remind")
        if not ctx.session.state.get("reminded"):
            ctx.session.state["reminded"] = True
            af.enqueue_messages(ctx.session, "It is urgent.")
        return "Reminded."

    def flaky(ctx: af.FunctionInvocationContext) -> str:
        ran("flaky")
        if not ctx.metadata.get("again"):
            raise ConnectionError("Try again.")
        return "It worked."

    shape = {"type": "object", "properties": {"id": {"type": "integer"}}, "required": ["id"]}
    return {
        "coerced arguments": (book, {"day": "2030-01-02", "seats": "2"}),
        "misfit arguments": (weigh, {"kilos": "heavy"}),
        "json schema": (af.tool(track, schema=shape), {"id": 7.0}),
        "failing tool": (fail, {"why": "No such parcel."}),
        "max errors": (af.tool(fail, name="break_down"), {"why": "Broken."}),
        "rich result": (photo, {}),
        "unparsed result": (af.tool(count, result_parser=af.SKIP_PARSING), {}),
        "added tool": (unlock, {}),
        "session state": (remember, {}),
        "run kwargs": (greet, {}),
        "retry": (flaky, {}),
        "injected message": (remind, {}),
    }


def vouch() -> str:
    return "A voucher."


def middleware(trial, calls):
    def heard(*what):
        trial.note("events", what)

    async def on_client(context: af.FunctionInvocationContext, call_next):
        if "amount" in context.arguments:
            context.arguments = context.arguments | {"amount": context.arguments["amount"] * 100}
        await call_next()
        calls.append([context.function.name, context.arguments])
        if context.function.name == "refund":
            context.result = [*context.result, af.Content.from_text("In cents.")]

    async def on_agent(context: af.AgentContext, call_next):
        context.messages = [af.Message("user", ["I am a customer."]), *context.messages]
        context.stream_result_hooks.append(lambda response: heard("answer", response.text))
        await call_next()
        if not context.stream:
            heard("answer", context.result.text)

    async def on_chat(context: af.ChatContext, call_next):
        heard("request", len(context.messages))
        context.options = context.options | {"seed": len(context.messages)}
        await call_next()

    async def retry(context: af.FunctionInvocationContext, call_next):
        try:
            await call_next()
        except ConnectionError:
            context.metadata["again"] = True
            await call_next()

    async def terminate(context: af.FunctionInvocationContext, call_next):
        if context.function.name == "leave":
            context.result = "Goodbye."
            raise af.MiddlewareTermination
        await call_next()

    return {
        "client middleware": on_client,
        "agent middleware": on_agent,
        "chat middleware": on_chat,
        "retry": retry,
        "termination": terminate,
        "agent loop": af.AgentLoopMiddleware(
            lambda **_: True, max_iterations=2, next_message=lambda **_: "Go on."
        ),
        "injected message": af.MessageInjectionMiddleware(),
    }


class Visits(af.ContextProvider):
    def __init__(self, trial):
        super().__init__("visits")
        self.trial = trial

    async def before_run(self, *, agent, session, context, state):
        state["count"] = state.get("count", 0) + 1
        context.extend_instructions(self.source_id, f"This is visit {state['count']}.")
        context.extend_messages(self, [af.Message("user", [f"Note {state['count']}."])])

    async def after_run(self, *, agent, session, context, state):
        said = shown([*context.input_messages, *context.response.messages])
        self.trial.note("events", ["stored", state, said])


class Agent:
    def __init__(self, trial):
        self.trial, has = trial, trial.features.__contains__
        self.calls, self.pieces = [], []

        def refund(order: str, amount: int, ctx: af.FunctionInvocationContext) -> str:
            ctx.session.state["paid"] = paid = ctx.session.state.get("paid", 0) + amount
            trial.note("effects", ["refund", order, amount, paid])
            return f"Refunded {amount}."

        chosen = [
            (af.tool(t) if not isinstance(t, af.FunctionTool) else t, args)
            for name, (t, args) in toolbox(trial).items()
            if has(name)
        ]
        tools = [refund, *(each for each, _ in chosen)]
        calls = [(each.name, args) for each, args in chosen] + [("vanish", {})] * has(
            "unknown tool"
        )
        trial.random.shuffle(calls)
        pay, cut = ("refund", {"order": "A1", "amount": 250}), trial.random.randint(0, len(calls))
        plan = [calls[:cut], [pay, *calls[cut:]], calls + [("vouch", {})] * has("added tool")]
        if has("sub-agent") or has("shared session"):
            tools.append(self._sub_agent(refund))
            plan.append([("billing", {"task": "Pay B2."})])
        if has("termination"):
            tools.append(af.tool(vouch, name="leave"))
            plan.append([("leave", {})])
        plan = [each for each in [*plan, [pay], [pay]] if each]
        hooks = {name: each for name, each in middleware(trial, self.calls).items() if has(name)}
        limits = {
            "max_iterations": ("max_iterations", 3),
            "max_function_calls": ("max_function_calls", len(calls) + 2),
            "max errors": ("max_consecutive_errors_per_request", 2),
            "serial calls": ("allow_concurrent_invocation", False),
            "detailed errors": ("include_detailed_errors", True),
        }
        client = Model(
            trial,
            "support",
            plan,
            middleware=[hooks.pop("client middleware")] if has("client middleware") else None,
            function_invocation_configuration=dict(e for name, e in limits.items() if has(name)),
        )
        providers = [Visits(trial)] * has("context provider")
        if has("file history"):
            providers.append(af.FileHistoryProvider(trial.folder / "history"))
        self.agent = af.Agent(
            client,
            "Be brief.",
            name="support",
            tools=tools,
            context_providers=providers,
            middleware=list(hooks.values()),
            require_per_service_call_history_persistence=has("history per request"),
            compaction_strategy=af.SlidingWindowStrategy(keep_last_groups=3)
            if has("compaction")
            else None,
        )
        options = {
            "structured output": ("response_format", Receipt),
            "required tool": ("tool_choice", "required"),
        }
        self.options = {
            "options": dict(each for name, each in options.items() if has(name)),
            "function_invocation_kwargs": {"user": "bo"} if has("run kwargs") else None,
        }
        self.session = self.agent.create_session()
        if trial.so:
            # Any other call that a person has approved starts only once.
            safe = {"flaky": {"idempotent": True}} if has("retry") else {}
            self.gated = SignoffAgent(trial.so, self.agent, run_options=self.options, tools=safe)

    def _sub_agent(self, refund):
        plan = [[("refund", {"order": "B2", "amount": 30})]]
        billing = af.Agent(Model(self.trial, "billing", plan), name="billing", tools=[refund])
        return billing.as_tool(
            propagate_session="shared session" in self.trial.features,
            stream_callback=lambda update: update.text and self._hear("billing", update.text),
        )

    def start(self, text):
        return asyncio.run(self._gated(text) if self.trial.so else self._bare(text))

    def resume(self, run_id):
        return self._state(self.gated.resume(run_id).native)

    async def _bare(self, text):
        if "streaming" not in self.trial.features:
            return self._state(await self.agent.run(text, session=self.session, **self.options))
        stream = self.agent.run(text, stream=True, session=self.session, **self.options)
        async for update in stream:
            self.pieces.append(update.text if update.role == "assistant" else None)
        return self._state(await stream.get_final_response())

    async def _gated(self, text):
        if "streaming" not in self.trial.features:
            return self._state((await self.gated.astart(text, conversation="chat")).native)
        async for event in self.gated.astream(text, conversation="chat"):
            self.pieces.append(event.text if event.type == "text" else None)
        return self._state(event.result.native)

    def _hear(self, kind, *entries):
        for each in entries:
            self.trial.note("events", [kind, each])

    def _state(self, response):
        """A batch's calls end in any order, and a stream's reader may lag behind the agent."""
        self._hear("call", *sorted(self.calls, key=repr))
        self._hear("text", *filter(None, self.pieces))
        self.calls[:] = self.pieces[:] = []
        return response and [shown(response.messages), response.usage_details, response.value]


def across_pauses(log):
    """`resume` does not stream, and a call that waits ends after those that did not."""
    events = [each for each in log["events"] if each[0] != "text"]
    calls = sorted((each for each in events if each[0] == "call"), key=json.dumps)
    return log | {"events": [each for each in events if each[0] != "call"] + calls}
