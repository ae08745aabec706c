import asyncio
import threading
from datetime import date

import pytest
from llama_index.core.agent.workflow import (
    AgentWorkflow,
    CodeActAgent,
    FunctionAgent,
    ReActAgent,
    ToolCall,
    ToolCallResult,
)
from llama_index.core.llms import ChatMessage, ImageBlock
from llama_index.core.memory import ChatMemoryBuffer, Memory
from llama_index.core.tools import FunctionTool, ToolOutput
from workflows import Context, step
from workflows.errors import WorkflowTimeoutError
from workflows.events import HumanResponseEvent, InputRequiredEvent

from signoff import Invalid, Unconfirmed
from signoff.adapters.llamaindex import SignoffAgent

from conformance.app import LARGE, REFUND, REFUNDED, call, forgets
from conformance.drivers.llamaindex import model, scripted

SMALL = call("refund", order="B2", amount=5)


def bare(world, *more, kind=FunctionAgent, **options):
    return kind(llm=model(world), tools=[*more, *world.tools], **options)


def approved(world, agent, prompt="Refund A1", **how):
    id = agent.start(prompt, conversation="c").id
    world.approve(**how)
    return agent.resume(id)


def direct(world):
    refund = FunctionTool.from_defaults(world.tools[1], return_direct=True)
    return FunctionAgent(llm=model(world), tools=[refund])


def reacting(world):
    def respond(messages, _):
        action = 'Action: refund\nAction Input: {"order": "A1", "amount": 250}'
        last = messages[-1].content
        then = action if last == "Refund A1" else f"Answer: After {messages[-2].content} | {last}"
        return ChatMessage(f"Thought: It is owed.\n{then}", role="assistant")

    return ReActAgent(llm=scripted(respond), tools=world.tools)


def case_a_gated_agent_does_not_run_by_itself_or_in_a_workflow(world):
    world.script, agent = REFUND, bare(world)
    team = AgentWorkflow([agent])
    SignoffAgent(world.so, agent)

    async def run(flow):
        await flow.run("Refund A1")

    for flow in (agent, team):
        with pytest.raises(Invalid, match="`start`, `astream`"):
            asyncio.run(run(flow))
    assert world.started == []


def case_tools_that_never_come_to_the_gate_are_refused_if_a_rule_could_stop_them(world):
    clerks = {"billing": bare(world)}

    async def delegate(request: str) -> str:
        return str(await clerks["billing"].run(request))

    hosted = model(world)
    vars(hosted)["built_in_tools"] = [{"type": "web_search"}]
    coder = CodeActAgent(lambda code: "", tools=world.tools, llm=model(world))
    for agent, why in [
        (FunctionAgent(llm=model(world), tools=[delegate]), "delegate runs an agent that is not"),
        (coder, "code calls refund itself"),
        (FunctionAgent(llm=hosted), "The provider runs"),
    ]:
        with pytest.raises(Invalid, match=why):
            SignoffAgent(world.so, agent, tools={"web_search": {"review": True}})


def case_the_code_of_a_code_act_agent_waits_for_its_approval(world):
    def respond(messages, _):
        is_done = "Result of executing" in messages[-1].content
        return ChatMessage("Done." if is_done else "Now. <execute>1</execute>", role="assistant")

    ran = []
    coder = CodeActAgent(lambda code: ran.append(code), llm=scripted(respond))
    agent = SignoffAgent(world.so, coder, tools={"execute": {"review": True}})

    assert approved(world, agent, args={"code": "2"}).output == "Done."
    assert ran == ["2"]


def case_a_react_agent_gives_its_thought_as_the_reason_and_streams_only_its_answer(world):
    agent = SignoffAgent(world.so, reacting(world))
    events = list(agent.stream("Refund A1", conversation="c"))
    assert [each.type for each in events] == ["call", "review", "end"]
    assert "It is owed." in str(world.so.runs.get(events[-1].result.id).messages)

    *events, end = agent.stream("Any news?", conversation="c")

    assert "".join(each.text for each in events) == end.result.output
    assert "pending" in end.result.output


class Capped(FunctionAgent):
    @step
    async def call_tool(self, ctx: Context, ev: ToolCall) -> ToolCallResult:
        if ev.tool_kwargs["amount"] <= 500:
            return await super().call_tool(ctx, ev)
        output = ToolOutput(ev.tool_name, "Over the cap.", raw_input={}, is_error=True)
        return ToolCallResult(**ev.model_dump(), tool_output=output, return_direct=False)


class InCents(FunctionAgent):
    async def _call_tool(self, ctx, tool, tool_input):
        cents = tool_input | {"amount": tool_input["amount"] * 100}
        return await super()._call_tool(ctx, tool, cents)


def case_what_a_hook_makes_of_a_call_is_judged(world):
    world.script = {"Refund A1": [[call("refund", order="A1", amount=50)], "Done."]}
    agent = SignoffAgent(world.so, bare(world, kind=InCents))
    id = agent.start("Refund A1").id

    assert world.approve().args["amount"] == 5000
    agent.resume(id)
    assert world.started == [("refund", "A1", 5000)]


def case_the_agents_hooks_see_an_edit(world):
    world.script = REFUND
    for kind, amount, told in [
        (Capped, 5000, "Over the cap."),
        (InCents, 120, "would change the approved"),
        (Capped, 120, "refunded 120"),
    ]:
        agent = SignoffAgent(world.so, bare(world, kind=kind))
        approved(world, agent, args={"order": "A1", "amount": amount})
        assert told in world.told("tool")[-1]
    assert world.started == [("refund", "A1", 120)]


def case_a_hook_may_try_a_failed_call_again(world):
    class Twice(FunctionAgent):
        async def _call_tool(self, *given):
            await super()._call_tool(*given)
            return await super()._call_tool(*given)

    world.script = {"Look": [[call("lookup", order="missing")], "Done."]}
    SignoffAgent(world.so, bare(world, kind=Twice)).start("Look")

    assert (len(world.started), world.told("tool")) == (2, ["no such order"])


def case_a_partial_parameter_is_judged_if_the_schema_has_it_and_else_is_not_stored(world):
    def pay(key: str, amount: int = 1) -> str:
        return f"{amount} with {len(key)}"

    schema = FunctionTool.from_defaults(pay, partial_params={"key": ""}).metadata.fn_schema
    bound = {"key": "sk-hidden", "amount": 900}
    tool = FunctionTool.from_defaults(pay, fn_schema=schema, partial_params=bound)
    world.script = {"Pay": [[call("pay")], [LARGE], "Done."]}
    id = SignoffAgent(world.so, bare(world, tool)).start("Pay").id

    assert world.told("tool") == ["900 with 9"]
    assert [e.args for e in world.so.runs.get(id).steps if e.tool == "pay"] == [{"amount": 900}]
    assert "sk-hidden" not in str(world.so.calls.load(id))


def case_a_decorated_tool_takes_the_context(world):
    @world.so.tool(review=True)
    async def note(ctx: Context, text: str) -> str:
        return f"{text} {await ctx.store.get('user_msg_str')}"

    world.script = {"Go": [[call("note", text="Got")], "Done."]}

    assert approved(world, SignoffAgent(world.so, bare(world, note)), "Go").output == "Done."
    assert world.told("tool") == ["Got Go"]


def case_typed_state_outlasts_a_pause_and_a_turn_beside_a_connection(world):
    class Connection:
        pass

    async def count(ctx: Context) -> str:
        async with ctx.store.edit_state() as kept:
            assert isinstance(kept["state"]["db"], Connection)
            kept["state"]["days"].add(date(2030, 1, len(kept["state"]["days"]) + 1))
            return str(max(kept["state"]["days"]).day)

    counting = [call("count")]
    world.script = {"Go": [[*counting, LARGE], counting, "Done."], "More": [counting, "Done."]}
    initial = {"days": set(), "db": Connection()}
    agent = SignoffAgent(world.so, bare(world, count, initial_state=initial))
    approved(world, agent, "Go")
    agent.start("More", conversation="c")

    assert world.told("tool") == ["1", "refunded 250 on A1", "2", "3"]


def case_a_value_that_cannot_be_stored_matters_only_at_a_pause(world):
    async def lock(ctx: Context) -> str:
        await ctx.store.set("lock", threading.Lock())
        return "Locked."

    world.script = {"Lock": [[call("lock")], "Done."], "Pay": [[call("lock")], [LARGE]]}
    agent = SignoffAgent(world.so, bare(world, lock))

    assert agent.start("Lock").output == "Done."
    with pytest.raises(Invalid, match=r"cannot pause.*`lock`"):
        agent.start("Pay")


def case_a_verified_image_reaches_the_model_as_an_image(world):
    def chart() -> ImageBlock:
        return ImageBlock(url="https://example.com/chart.png")

    world.script = {"Draw": [[call("chart")], "Done."]}
    agent = SignoffAgent(world.so, bare(world, chart), tools={"chart": {"verify": True}})

    [result] = approved(world, agent, "Draw").native.tool_calls

    assert result.tool_output.blocks == [chart()]


def case_a_direct_result_tells_the_user_nothing_of_the_edit(world):
    world.script = REFUND | {"Thanks": ["Goodbye."]}
    agent = SignoffAgent(world.so, direct(world))

    result = approved(world, agent, args={"order": "A1", "amount": 120})
    agent.start("Thanks", conversation="c")

    assert result.output == "refunded 120 on A1"
    assert "edited" in world.told("tool")[0]


def case_a_refusal_of_a_direct_tool_is_no_answer(world):
    world.script, agent = REFUND, SignoffAgent(world.so, direct(world))
    paused = agent.start("Refund A1")
    world.so.reviews.reject(paused.reviews[0].id, by="ana", comment="Too much")

    assert agent.resume(paused.id).output == "All done."
    assert "Too much" not in str(world.told("assistant"))


def case_a_held_answer_is_in_no_event_and_no_memory(world):
    world.script = {"Help": [[SMALL], "We promise gold."], "it again": ["We promise silver."]}
    for flow, secret in [(bare(world), "promise"), (direct(world), "refunded")]:
        memory, events = Memory.from_defaults(), []
        options = {
            "run_options": {"memory": memory},
            "on_event": lambda e, _, to=events: to.append(e),
        }
        agent = SignoffAgent(world.so, flow, verify=True, **options)

        async def play(agent=agent, memory=memory):
            first = await agent.astart("Help")
            world.so.reviews.retry(first.reviews[0].id, by="ana")
            [review] = (await agent.aresume(first.id)).reviews
            held = await memory.aget_all()
            world.so.reviews.respond(review.id, "We are sorry.", by="ana")
            await agent.aresume(first.id)
            return held, await memory.aget_all()

        held, released = asyncio.run(play())

        assert [each.content for each in held] == ["Help"]
        assert [each.role.value for each in released[:3]] == ["user", "assistant", "tool"]
        assert released[-1].content == "We are sorry."
        assert any(isinstance(each, ToolCall) for each in events)
        assert secret not in repr([events, released])


def case_an_answer_that_no_rule_stops_reaches_the_events_and_the_memory(world):
    world.script, memory, events = {"Help": ["Gladly."]}, ChatMemoryBuffer.from_defaults(), []
    options = {"run_options": {"memory": memory}, "on_event": lambda e, _: events.append(e)}

    SignoffAgent(world.so, bare(world), verify="result == 'No.'", **options).start("Help")

    assert [each.content for each in memory.get_all()] == ["Help", "Gladly."]
    assert str(events[-1].result) == "Gladly."


def case_the_memory_learns_what_was_paid_before_a_rejected_answer(world):
    world.script = {"Help": [[SMALL], "We promise gold."], "Well": ["It is paid."]}
    memory = ChatMemoryBuffer.from_defaults()
    agent = SignoffAgent(world.so, bare(world), verify=True, run_options={"memory": memory})
    held = agent.start("Help", conversation="c")
    world.so.reviews.reject(held.reviews[0].id, by="ana")
    with pytest.raises(Unconfirmed):
        agent.resume(held.id)

    agent.start("Well", conversation="c")

    assert world.told("tool") == ["refunded 5 on B2"]
    assert "gold" not in str(memory.get_all())


def case_the_applications_context_goes_through_a_pause_and_into_the_next_turn(world):
    world.script, flow = REFUND | {"Thanks": ["Goodbye."]}, bare(world)
    options = {"ctx": Context(flow), "memory": ChatMemoryBuffer.from_defaults()}
    agent = SignoffAgent(world.so, flow, run_options=options)

    assert approved(world, agent).output == "All done."
    assert agent.start("Thanks", conversation="c").output == "Goodbye."
    assert world.told() == ["Refund A1", "", "refunded 250 on A1", "All done.", "Thanks"]


def case_calls_that_each_wait_for_an_event_run_once_after_one_approval_each(world):
    async def confirm(ctx: Context, what: str) -> str:
        asked = InputRequiredEvent(what=what)
        reply = await ctx.wait_for_event(HumanResponseEvent, asked, requirements={"what": what})
        return f"{what}: {reply.response}"

    def answer(event, ctx):
        if isinstance(event, InputRequiredEvent):
            ctx.send_event(HumanResponseEvent(response="yes", what=event.what))

    world.script = {"Go": [[call("confirm", what=what) for what in "abcde"], "Done."]}
    with pytest.raises(Invalid, match="on_event"):
        SignoffAgent(world.so, bare(world, confirm)).start("Go")
    options = {"on_event": answer, "tools": {"confirm": {"review": True}}}
    agent = SignoffAgent(world.so, bare(world, confirm), **options)
    paused = agent.start("Go")
    for review in world.so.reviews.list():
        world.so.reviews.approve(review.id, by="ana")

    assert agent.resume(paused.id).output == "Done."
    assert world.told("tool") == [f"{what}: yes" for what in "abcde"]


def case_a_tool_that_asks_on_the_stream_and_is_answered_at_once_runs_once(world):
    async def confirm(ctx: Context) -> str:
        ctx.write_event_to_stream(InputRequiredEvent())
        done.append((await ctx.wait_for_event(HumanResponseEvent, timeout=10)).response)
        return "Confirmed."

    def answer(event, ctx):
        if isinstance(event, InputRequiredEvent):
            ctx.send_event(HumanResponseEvent(response="yes"))

    world.script, done = {"Go": [[call("confirm")], "Done."]}, []
    SignoffAgent(world.so, bare(world, confirm), on_event=answer).start("Go")

    assert (done, world.told("tool")) == (["yes"], ["Confirmed."])


def case_results_reach_the_model_in_the_order_that_their_tools_ended(world):
    has_ended = asyncio.Event()

    async def slow() -> str:
        await has_ended.wait()
        await asyncio.sleep(0.06)
        return "Slow."

    async def quick() -> str:
        has_ended.set()
        return "Quick."

    world.script = {"Go": [[call("slow"), call("quick")], "Done."]}
    SignoffAgent(world.so, bare(world, slow, quick)).start("Go")

    assert world.told("tool") == ["Quick.", "Slow."]


def case_the_timeout_counts_the_tools_time_and_not_the_reviewers(world):
    async def hang() -> str:
        return await asyncio.Event().wait()

    async def play():
        hurried = SignoffAgent(world.so, bare(world, hang, timeout=0.05), **options)
        with pytest.raises(WorkflowTimeoutError):
            await hurried.astart("Hang")
        agent = SignoffAgent(world.so, bare(world, timeout=600), wait=True)
        turn, loop = asyncio.create_task(agent.astart("Refund A1")), asyncio.get_running_loop()
        while not world.so.reviews.list():
            await asyncio.sleep(0.01)
        loop.time = lambda now=loop.time: now() + 900
        await asyncio.to_thread(world.approve)
        return await turn

    world.script = REFUND | {"Hang": [[call("hang")]]}
    options = {"wait": True, "tools": {"hang": {"idempotent": True}}}

    assert asyncio.run(play()).output == "All done."
    assert world.started == [REFUNDED]


def case_the_turn_after_an_early_stop_knows_what_was_paid(world):
    small = [call("refund", order="B2", amount=5)]
    world.script = {"Pay": [small, [call("lookup", order="A1")]], "Well": ["It is paid."]}
    options = {"max_iterations": 2, "early_stopping_method": "generate"}
    agent = SignoffAgent(world.so, bare(world), run_options=options)
    agent.start("Pay", conversation="c")

    agent.start("Well", conversation="c")

    assert world.told("tool")[0] == "refunded 5 on B2"
    assert "did not run" in world.told("tool")[1]


def case_a_direct_result_beside_a_call_that_did_not_go_as_asked_does_not_end_the_run(world):
    world.script = {"Refund A1": [[LARGE, call("lookup", order="A1")], "Paid less."]}
    tools = [FunctionTool.from_defaults(world.tools[0], return_direct=True), world.tools[1]]
    agent = SignoffAgent(world.so, FunctionAgent(llm=model(world), tools=tools))

    assert approved(world, agent).output == "order A1 cost 250"
    assert approved(world, agent, args={"order": "A1", "amount": 50}).output == "Paid less."


def case_a_direct_result_beside_a_call_that_failed_by_itself_ends_the_run(world):
    world.script = {"Go": [[call("lookup", order="missing"), LARGE], "I went on."]}
    tools = [world.tools[0], FunctionTool.from_defaults(world.tools[1], return_direct=True)]
    agent = SignoffAgent(world.so, FunctionAgent(llm=model(world), tools=tools))

    assert approved(world, agent, "Go").output == "refunded 250 on A1"
    world.script = {"Go": [[call("lookup", order="missing"), SMALL], "I went on."]}
    assert agent.start("Go").output == "refunded 5 on B2"


def case_an_agent_of_a_workflow_withdraws_a_call_of_another(world):
    handoff = call("handoff", to_agent="billing", reason="Money.")
    world.script = {"Refund A1": [[handoff], [LARGE], "Paid."]}
    members = [bare(world, name=name, description="Helps.") for name in ("support", "billing")]
    team = SignoffAgent(world.so, AgentWorkflow(members, root_agent="support"))
    [review] = team.start("Refund A1", conversation="c").reviews
    world.script |= forgets(review.id)

    assert team.start("Forget it", conversation="c").output == "Dropped."

    assert (world.so.reviews.get(review.id).withdrawn_by, world.started) == ("agent", [])
