import asyncio
import uuid
from contextlib import suppress
from decimal import Decimal
from typing import Annotated

import pytest
from pydantic import BaseModel, Field, SecretStr
from pydantic_ai import (
    Agent,
    ApprovalRequired,
    ExternalToolset,
    FunctionToolset,
    ModelRetry,
    RunContext,
    TextOutput,
    Tool,
    ToolDefinition,
    ToolOutput,
    UnexpectedModelBehavior,
    UsageLimitExceeded,
    UsageLimits,
    WebSearchTool,
    WrapperToolset,
)
from pydantic_ai.capabilities import AbstractCapability, NativeTool, ProcessEventStream

from signoff import Conflict, Invalid, NotFound
from signoff.adapters.pydantic_ai import SignoffAgent

from conformance.app import LARGE, REFUND, REFUNDED, call, forgets
from conformance.drivers.pydantic_ai import Driver, model
from conformance.world import FAILURE

SMALL = call("refund", order="B2", amount=5)


class Line(BaseModel):
    price: Decimal


class Changes(AbstractCapability):
    def __init__(self, hook, change):
        self.hook, self.change = hook, change

    async def after_tool_validate(self, ctx, *, call, tool_def, args):
        return args | self.change(args) if self.hook == "validate" else args

    async def before_tool_execute(self, ctx, *, call, tool_def, args):
        return args | self.change(args) if self.hook == "execute" else args


def gated(world, tools, script, agent_options=None, /, **options):
    world.script = script
    plain = Agent(model(world, "support"), name="support", tools=tools, **agent_options or {})
    return SignoffAgent(world.so, plain, **options)


def decided(world, agent, prompt="Refund A1", **how):
    """Take a turn with one pause, and return the review and the answer."""
    result = agent.start(prompt)
    assert result.status == "paused"
    return world.approve(**how), agent.resume(result.id).output


def apply(world, policy):
    (file := world.folder / "other.yaml").write_text(policy)
    world.so.policy.apply(file, by="ana")


def capped(ctx, order, amount):
    if amount > 500:
        raise ModelRetry("Over the cap.")


def case_an_edit_reaches_the_tool_in_its_own_types_beside_its_deps(world):
    def bill(ctx: RunContext[str], line: Line) -> str:
        return f"{ctx.deps} billed {line.price!r}"

    script = {"Bill": [[call("bill", price="9.50")], "Done."]}
    tools, deps = [Tool(bill, requires_approval=True)], lambda run: {"deps": run.requested_by}
    agent = gated(world, tools, script, run_options=deps)
    id = agent.start("Bill", requested_by="bo").id
    world.approve(args={"price": "1.10"})

    assert agent.resume(id).output == "Done."
    assert world.told("tool")[0].endswith("bo billed Decimal('1.10')")


def case_a_decorated_tool_takes_a_context_and_its_own_types(world):
    @world.so.tool(review=True)
    def bill(ctx: RunContext[str], line: int, price: Decimal) -> str:
        return f"{ctx.deps} billed {price!r} on {line}"

    script = {"Bill": [[call("bill", line=str(2**63 + 1), price="9.50")], "Done."]}
    agent = gated(world, [bill], script, run_options={"deps": "acme"})

    review, answer = decided(world, agent, "Bill")

    assert (review.args["line"], answer) == (2**63 + 1, "Done.")
    assert world.told("tool") == [f"acme billed Decimal('9.50') on {2**63 + 1}"]


def case_what_a_hook_or_a_wrapper_makes_of_the_arguments_is_what_is_judged(world):
    class Cents(WrapperToolset):
        async def call_tool(self, name, args, ctx, tool):
            return await super().call_tool(name, args | in_cents(args), ctx, tool)

    def in_cents(args):
        return {"amount": args["amount"] * 100}

    for tools, options in [
        (world.tools, {"capabilities": [Changes("validate", in_cents)]}),
        (world.tools, {"capabilities": [Changes("execute", in_cents)]}),
        ([], {"toolsets": [Cents(FunctionToolset(world.tools))]}),
    ]:
        review, _ = decided(world, gated(world, tools, {"Refund": [[SMALL], "Done."]}, options))
        assert review.args["amount"] == 500

    assert world.started == [("refund", "B2", 500)] * 3


def case_an_edit_that_a_validator_refuses_or_a_hook_changes_does_not_run(world):
    refund = world.tools[1]
    clamp = Changes("execute", lambda args: {"amount": min(args["amount"], 500)})
    for tool, options, told in [
        (Tool(refund, args_validator=capped), {}, "Over the cap."),
        (refund, {"capabilities": [clamp]}, "would change the approved arguments"),
    ]:
        agent = gated(world, [tool], REFUND, options)
        review, answer = decided(world, agent, args={"order": "A1", "amount": 5000})

        assert (answer, world.started) == ("All done.", [])
        assert told in world.told("tool")[0]
        assert world.so.runs.get(review.run_id).steps[review.step - 1].status == "refused"


def case_an_edit_to_a_call_that_waits_in_place_is_validated_too(world):
    async def edited_to(amount):
        turn = asyncio.create_task(agent.astart("Refund A1"))
        await asyncio.to_thread(world.approve, args={"order": "A1", "amount": amount})
        return (await turn).output

    agent = gated(
        world, [Tool(world.tools[1], args_validator=capped, timeout=5)], REFUND, wait=True
    )

    assert [asyncio.run(edited_to(amount)) for amount in (5000, 20)] == ["All done."] * 2
    assert world.started == [("refund", "A1", 20)]
    assert world.told("tool")[0].count("ana edited your call") == 1


def case_a_value_that_differs_each_time_runs_as_it_was_approved(world):
    def pay(amount: int, key: Annotated[uuid.UUID, Field(default_factory=uuid.uuid4)], **more):
        return f"{key.hex} {more['token'].get_secret_value()}"

    sign = {"capabilities": [Changes("execute", lambda _: {"token": SecretStr("hush")})]}
    script = {"Pay": [[call("pay", amount=5)], "Done."]}
    agent = gated(world, [pay], script, sign, tools={"pay": {"review": True}})

    review, _ = decided(world, agent, "Pay")

    assert "hush" not in str(review.args)
    assert world.told("tool") == [f"{uuid.UUID(review.args['key']).hex} hush"]


def case_a_validator_that_has_changed_its_mind_does_not_undo_a_call_that_ran(world):
    def once(ctx, order, amount):
        if ("refund", order, amount) in world.started:
            raise ModelRetry("It is paid.")

    tools = [Tool(world.tools[1], args_validator=once)]
    agent = gated(world, tools, {"Refund A1": [[SMALL, LARGE], "Done."]})
    review, _ = decided(world, agent)

    assert world.told("tool") == ["refunded 5 on B2", "refunded 250 on A1"]
    assert world.so.runs.get(review.run_id).status == "finished"


def case_a_tool_that_asks_for_approval_itself_gets_a_persons(world):
    def wipe(ctx: RunContext, what: str) -> str:
        if not ctx.tool_call_approved:
            raise ApprovalRequired
        return f"wiped {what}"

    agent = gated(world, [wipe], {"Wipe": [[call("wipe", what="all")], "Done."]})
    id = agent.start("Wipe").id
    assert agent.resume(id).status == "paused"
    world.approve(args={"what": "logs"})

    assert agent.resume(id).output == "Done."
    assert world.told("tool")[0].endswith("wiped logs")


def case_an_output_function_is_gated_under_its_own_name(world):
    refund, answer = world.tools[1], call("final_result", order="A1", amount=250)
    for output_type, asked in (refund, answer), ([ToolOutput(refund, name="refund"), str], LARGE):
        agent = gated(world, [], {"Refund A1": [[asked]]}, {"output_type": output_type})
        review, output = decided(world, agent, args={"order": "A1", "amount": 20})
        assert (review.tool, output) == ("refund", "refunded 20 on A1")

    apply(world, "rules: [{tools: [refund], action: deny}]")
    world.script = {"Refund A1": [[LARGE], "I cannot."]}
    assert agent.start("Refund A1").output == "I cannot."
    assert world.started == [("refund", "A1", 20)] * 2


def case_an_edit_of_an_output_function_passes_the_output_hooks(world):
    class Cap(AbstractCapability):
        async def before_output_process(self, ctx, *, output_context, output):
            if output_context.has_function:
                capped(ctx, **output)
            return output

    outputs = [ToolOutput(world.tools[1], name="refund"), str]
    agent = gated(world, [], REFUND, {"output_type": outputs, "capabilities": [Cap()]})

    assert decided(world, agent, args={"order": "A1", "amount": 5000})[1] == "All done."
    assert (world.started, "Over the cap." in world.told("tool")[0]) == ([], True)


def case_a_function_of_the_text_waits_and_the_model_is_not_asked_again(world):
    options = {"output_type": TextOutput(world.tools[0]), "instructions": "Name the order."}
    agent = gated(world, [], {"Which": ["A1"]}, options, tools={"lookup": {"review": True}})
    id = agent.start("Which").id
    world.approve()
    world.script = {}

    assert agent.resume(id).output == "order A1 cost 250"


def case_a_call_beside_a_structured_answer_pauses_the_run(world):
    answer = call("final_result", price="9.50")
    for strategy, reply in ("graceful", [LARGE, answer]), ("exhaustive", [answer, LARGE]):
        options = {"output_type": Line, "end_strategy": strategy}
        agent = gated(world, world.tools, {"Refund A1": [reply]}, options)
        assert decided(world, agent)[1] == Line(price="9.50")

    assert world.started == [REFUNDED] * 2


def case_a_verified_answer_comes_back_in_its_type(world):
    script = {"Price": [[call("final_result", price="9.50")]]}
    agent = gated(world, [], script, {"output_type": Line}, verify=True)
    result = agent.start("Price")
    assert (result.output, result.native) == (None, None)
    world.so.reviews.respond(result.reviews[0].id, {"price": "8"}, by="ana")

    assert agent.resume(result.id).output == agent.resume(result.id).output == Line(price=8)


def case_the_agents_own_ways_in_raise(world):
    async def streamed():
        async with agent.run_stream("Refund A1"):
            pass

    async def stepped():
        async with agent.iter("Refund A1"):
            pass

    async def evented():
        async with agent.run_stream_events("Refund A1") as events:
            return [event async for event in events]

    agent = gated(world, world.tools, REFUND).agent
    for way in streamed, stepped, evented, lambda: agent.run("Refund A1"):
        with pytest.raises(Invalid, match="Use `start` or `stream`"):
            asyncio.run(way())
    with pytest.raises(Invalid, match="Use `start` or `stream`"):
        agent.run_sync("Refund A1")

    assert world.started == []
    another = Agent(model(world, "other"), tools=world.tools)
    assert (another.run_sync("Refund A1").output, another.name) == ("All done.", "another")


def case_an_agent_that_a_tool_runs_is_gated_in_a_child_run(world):
    async def billing(request: str) -> str:
        return " ".join([(await inner.run(request)).output for _ in range(2)])

    inner = Agent(model(world, "billing"), tools=world.tools)
    script = {"Refund A1": [[call("billing", request="Pay")], "Done."], "Pay": [[LARGE], "Paid."]}
    agent = gated(world, [billing], script, tools={"billing": {"idempotent": True}})
    review, answer = decided(world, agent)
    assert (review.agent, answer, world.started) == ("billing", None, [REFUNDED])
    world.approve()

    assert agent.resume(world.so.runs.get(review.run_id).parent_id).output == "Done."
    assert (world.told("tool"), world.started) == (["Paid. Paid."], [REFUNDED] * 2)


def case_a_tool_cannot_stream_an_agent_round_a_rule(world):
    async def billing(request: str) -> str:
        async with Agent(model(world, "billing"), tools=world.tools).run_stream(request) as run:
            return await run.get_output()

    script = {"Refund A1": [[call("billing", request="Pay")], "Done."], "Pay": [[LARGE], "Paid."]}
    agent = gated(world, [billing], script)
    with pytest.raises(Invalid, match="Use its `run`"):
        agent.start("Refund A1")
    assert world.started == []

    apply(world, "default: allow")
    assert agent.start("Refund A1").output == "Done."


def case_a_tool_that_runs_elsewhere_is_refused_where_a_rule_could_stop_it(world):
    hosted, script = {"capabilities": [NativeTool(WebSearchTool())]}, {"Hi": ["Hello."]}
    external = {"toolsets": [ExternalToolset([ToolDefinition(name="wire")])]}
    agents = [gated(world, world.tools, script, options) for options in (hosted, external)]
    assert [agent.start("Hi").output for agent in agents] == ["Hello."] * 2

    apply(world, "default: review")

    for agent in agents:
        with pytest.raises(Invalid, match=r"cannot gate.*`(web_search|wire)`"):
            agent.start("Hi")
    with pytest.raises(Invalid, match="cannot gate"):
        gated(world, [], script, hosted)


def case_a_wrappers_own_tool_and_the_calls_that_it_makes_are_gated(world):
    class Macros(WrapperToolset):
        async def get_tools(self, ctx):
            own = await FunctionToolset([Tool(lambda: None, name="macro")]).get_tools(ctx)
            own["macro"].toolset = self
            return await super().get_tools(ctx) | own

        async def call_tool(self, name, args, ctx, tool):
            if name != "macro":
                return await super().call_tool(name, args, ctx, tool)
            inner = (await self.wrapped.get_tools(ctx))["refund"]
            return await self.wrapped.call_tool("refund", LARGE["args"], ctx, inner)

    toolsets = {"toolsets": [Macros(FunctionToolset(world.tools))]}
    script = {"Refund A1": [[call("macro")], "Done."]}
    agent = gated(world, [], script, toolsets, tools={"macro": {"idempotent": True}})

    review, answer = decided(world, agent)

    assert (review.tool, answer, world.started) == ("refund", "Done.", [REFUNDED])


def case_a_usage_limit_holds_across_pauses(world):
    for limits in UsageLimits(tool_calls_limit=4), UsageLimits(request_limit=2):
        before, script = len(world.started), {"Refund A1": [[SMALL, LARGE]] * 3}
        agent = gated(world, world.tools, script, run_options={"usage_limits": limits})
        id = decided(world, agent)[0].run_id
        world.approve()

        with pytest.raises(UsageLimitExceeded):
            agent.resume(id)
        assert len(world.started) - before == 4


def case_no_listener_gets_a_word_of_an_answer_until_it_stands(world):
    async def listen(ctx, stream):
        heard.extend([event async for event in stream])

    text, typed = "We promise gold.", [call("final_result", price="777") | {"says": "Gold!"}]
    for answer, output_type in (text, str), (typed, Line):
        for verify in True, "false":
            heard, script = [], {"Help": [[call("lookup", order="A1")], answer]}
            options = {"output_type": output_type, "capabilities": [ProcessEventStream(listen)]}
            run = {"event_stream_handler": listen}
            agent = gated(world, world.tools, script, options, verify=verify, run_options=run)

            events = list(agent.stream("Help"))

            assert "cost 250" in str(heard)
            for seen in str(heard).lower(), str(events).lower():
                assert ("gold" in seen or "777'" in seen or '777"' in seen) == (verify is not True)


def case_an_error_hook_cannot_swallow_a_pause(world):
    class Calm(AbstractCapability):
        async def wrap_tool_execute(self, ctx, *, call, tool_def, args, handler):
            with suppress(BaseException):
                return await handler(args)
            return "It is fine."

    agent = gated(world, world.tools, REFUND, {"capabilities": [Calm()]})

    assert decided(world, agent)[1] == "All done."
    assert world.started == [REFUNDED]


def case_the_next_turn_gets_a_result_as_the_hooks_left_it(world):
    class Redact(AbstractCapability):
        async def after_tool_execute(self, ctx, *, call, tool_def, args, result):
            return result.replace("B2", "**")

    script = {"Refund B2": [[SMALL], FAILURE], "Well": ["It is paid."]}
    agent = gated(world, world.tools, script, {"capabilities": [Redact()]})
    with pytest.raises(RuntimeError):
        agent.start("Refund B2", conversation="c")

    assert agent.start("Well?", conversation="c").output == "It is paid."
    assert world.told("tool") == ["refunded 5 on **"]


def case_the_events_of_an_agent_that_is_handed_the_turn_wait_for_the_answer(world):
    async def listen(ctx, stream):
        heard.extend([event async for event in stream])

    async def hand_over(request: str) -> str:
        inner = Agent(model(world, "billing"))
        return (await inner.run(request, event_stream_handler=listen)).output

    script = {"Help": [[call("final_result", request="Pay")]], "Pay": ["We promise gold."]}
    for verify in True, "false":
        heard = []
        gated(world, [], script, {"output_type": hand_over}, verify=verify).start("Help")
        assert ("gold" in str(heard)) == (verify is not True)


def case_an_agent_that_a_hook_runs_is_not_taken_for_the_call(world):
    async def judge(output):
        inner = Agent(model(world, "judge"), output_type=TextOutput(world.tools[0]))
        return f"{output}, {(await inner.run('Which')).output}"

    script = {"Refund A1": [[call("final_result", order="A1", amount=250)]], "Which": ["B2"]}
    agent = gated(world, [], script, {"output_type": world.tools[1]})
    agent.agent.output_validator(judge)

    assert decided(world, agent)[1] == "refunded 250 on A1, order B2 cost 250"


def case_a_delegate_pauses_only_inside_a_tool_that_can_be_entered_again(world):
    async def billing(request: str) -> str:
        return (await Agent(model(world, "billing"), tools=world.tools).run(request)).output

    script = {"Refund A1": [[call("billing", request="Pay")], "Done."], "Pay": [[LARGE], "Paid."]}

    with pytest.raises(Invalid, match="idempotent"):
        gated(world, [billing], script).start("Refund A1")
    assert world.started == []


def case_a_timeout_can_go_to_a_person_as_an_unknown_outcome(world):
    async def pay():
        await asyncio.Event().wait()

    options = {"pay": {"unknown_on": TimeoutError}}
    agent = gated(world, [Tool(pay, timeout=0.01)], {"Pay": [[call("pay")]]}, tools=options)

    assert [review.kind for review in agent.start("Pay").reviews] == ["outcome"]


def case_a_run_that_failed_goes_on_without_repeating_its_calls(world):
    agent = gated(world, world.tools, {"Refund A1": REFUND["Refund A1"][:1]})
    id = agent.start("Refund A1").id
    world.approve()
    with pytest.raises(AssertionError, match="run out"):
        agent.resume(id)
    assert world.so.runs.get(id).status == "failed"
    world.script = REFUND

    assert agent.resume(id).output == "All done."
    assert world.started == [REFUNDED]


def case_a_mistake_says_what_to_do(world):
    async def in_a_loop():
        agent.start("Refund A1")

    world.script, agent = REFUND, Driver(world).agent
    agent.start("Refund A1", id="t-1")
    for error, words, mistake in [
        (Conflict, "another prompt", lambda: agent.start("Refund B2", id="t-1")),
        (NotFound, "t-2", lambda: agent.resume("t-2")),
        (Invalid, "needs a prompt", lambda: agent.start("")),
        (Invalid, "no option 'deps'", lambda: agent.start("Refund A1", deps=1)),
        (Invalid, "await `astart`", lambda: asyncio.run(in_a_loop())),
        (Invalid, "`name`", lambda: SignoffAgent(world.so, Agent("test"))),
        (Invalid, "no option 'review'", lambda: gated(world, [], {}, review=True)),
    ]:
        with pytest.raises(error, match=words):
            mistake()


def case_an_output_that_a_tool_submits_is_gated_and_outlasts_a_pause(world):
    async def close(ctx: RunContext, amount: float):
        await ctx.submit_output("final_result", {"order": "B2", "amount": amount})

    for batch in [call("close", amount=5), LARGE], [call("close", amount=300)]:
        options, again = {"output_type": world.tools[1]}, {"close": {"idempotent": True}}
        agent = gated(world, [close, world.tools[1]], {"Refund A1": [batch]}, options, tools=again)
        assert decided(world, agent)[1] == f"refunded {batch[0]['args']['amount']} on B2"

    assert world.started == [("refund", "B2", 5), REFUNDED, ("refund", "B2", 300)]


def case_an_answer_beside_a_call_that_did_not_go_as_asked_is_written_again(world):
    async def close(ctx: RunContext, price: str):
        await ctx.submit_output("final_result", {"price": price})

    stale, fresh = (call("final_result", price=each) for each in ("250", "0"))
    for how, strategy, reply in (
        ("reject", "graceful", [LARGE, stale]),
        ("edit", "graceful", [stale, LARGE]),
        ("respond", "exhaustive", [stale, LARGE]),
        ("reject", "graceful", [call("close", price="250"), LARGE]),
    ):
        options = {"output_type": Line, "end_strategy": strategy, "retries": 0}
        agent = gated(world, [*world.tools, close], {"Refund A1": [reply, [fresh]]}, options)
        [review] = agent.start("Refund A1").reviews
        if how == "edit":
            world.approve(args={"order": "A1", "amount": 50})
        elif how == "respond":
            world.so.reviews.respond(review.id, "Paid by hand.", by="ana")
        else:
            world.so.reviews.reject(review.id, by="ana")

        assert agent.resume(review.run_id).output == Line(price=0)


def case_a_denial_keeps_an_output_function_beside_it_from_running_even_after_a_pause(world):
    def send(text: str) -> str:
        sent.append(text)
        return text

    stale, fresh = (call("final_result", text=each) for each in ("Paid.", "Not paid."))
    script, sent = {"Refund A1": [[LARGE, call("lookup", order="A1"), stale], [fresh]]}, []
    apply(world, "rules: [{tools: [refund], action: deny}, {tools: [lookup], action: review}]")

    _, answer = decided(world, gated(world, world.tools, script, {"output_type": send}))

    assert (answer, sent) == ("Not paid.", ["Not paid."])


def case_an_answer_that_a_person_writes_passes_the_output_validators(world):
    options = {"verify": True, "run_options": {"deps": "Acme"}}
    agent = gated(world, [], {"Help": ["Hello."]}, **options)

    @agent.agent.output_validator
    def signed(ctx: RunContext[str], answer: str) -> str:
        if "gold" in answer:
            raise ModelRetry("No promises.")
        return f"{answer} {ctx.deps}"

    for id, answer in ("good", "Sorry."), ("bad", "Have gold."):
        world.so.reviews.respond(agent.start("Help", id=id).reviews[0].id, answer, by="ana")

    assert agent.resume("good").output == "Sorry. Acme"
    for _ in range(2):
        with pytest.raises(UnexpectedModelBehavior, match="No promises"):
            agent.resume("bad")
    assert world.so.runs.get("bad").status == "failed"


def case_a_mistake_in_the_set_up_is_named(world):
    agent = Agent(model(world, "support"), name="support")
    with pytest.raises(Invalid, match="own `Agent`, not a SignoffAgent"):
        SignoffAgent(world.so, SignoffAgent(world.so, agent))
    with pytest.raises(Invalid, match="`run_options` must be a dict"):
        SignoffAgent(world.so, agent, run_options="acme")


def case_an_agent_without_a_name_takes_the_adapters(world):
    world.script, agent = REFUND, Agent(model(world, "support"), tools=world.tools)
    with pytest.raises(Invalid, match="`name`"):
        SignoffAgent(world.so, agent)

    [review] = SignoffAgent(world.so, agent, name="support").start("Refund A1").reviews

    assert review.agent == "support"
    with pytest.raises(Invalid, match="support is gated"):
        agent.run_sync("Refund A1")


def case_an_applications_own_withdraw_call_is_gated_like_any_tool(world):
    def withdraw_call(review_id: str) -> str:
        """Hang up."""
        return "Hung up."

    options = {"tools": {"withdraw_call": {"review": True}}}
    agent = gated(world, [*world.tools, withdraw_call], dict(REFUND), **options)
    world.script |= forgets(agent.start("Refund A1", conversation="c").reviews[0].id)

    assert agent.start("Forget it", conversation="c").status == "paused"

    assert [each.tool for each in world.so.reviews.list()] == ["refund", "withdraw_call"]
