import asyncio
from collections import defaultdict
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Annotated

import agents
import pytest
from agents import RunContextWrapper, ToolGuardrailFunctionOutput, function_tool
from agents.mcp import MCPServer
from agents.sandbox import SandboxAgent
from agents.testing import ModelStep, ScriptedModel, assistant_message
from mcp import types
from openai.types.responses import ResponseFunctionShellToolCall
from pydantic import AfterValidator, BaseModel

from signoff import Conflict, Invalid, Signoff
from signoff.adapters.openai_agents import SignoffAgent

from conformance.app import LARGE, REFUND, REFUNDED, call, forgets
from conformance.drivers.openai_agents import plain
from conformance.test_released import restore
from conformance.world import FAILURE

RELEASED = Path(__file__).parents[1] / "released"
HANDOFF = call("transfer_to_billing")
LOOKUP = call("lookup", order="A1")
BILLING = call("billing", input="Pay back")
REPEATABLE = {"tools": {name: {"idempotent": True} for name in ("lookup", "transfer_to_billing")}}


def gated(world, tools=None, options=None, **more):
    agent = plain(world, "support", world.tools if tools is None else tools, **more)
    return SignoffAgent(world.so, agent, **(options or {}))


def handing_off(world, **how):
    handoff = agents.handoff(plain(world, "billing", world.tools), **how)
    return gated(world, [], REPEATABLE, handoffs=[handoff])


def with_a_sub_agent(world, options=None, **how):
    billing = plain(world, "billing", world.tools)
    return gated(world, [billing.as_tool("billing", "Pays.", **how)], options)


def shell_model(commands):
    item = ResponseFunctionShellToolCall(
        type="shell_call", id="s", call_id="s", status="completed", action={"commands": commands}
    )
    return ScriptedModel([ModelStep([item]), ModelStep([assistant_message("Done.")])])


def apply(world, policy):
    (file := world.folder / "other.yaml").write_text(policy)
    world.so.policy.apply(file, by="ana")


def step_of(world, run_id, tool):
    return next(each.number for each in world.so.runs.get(run_id).steps if each.tool == tool)


class Listener(agents.RunHooks):
    def __init__(self):
        self.heard = []

    async def on_llm_end(self, context, agent, response):
        self.heard += [e.content[0].text for e in response.output if e.type == "message"]

    async def on_tool_start(self, context, agent, tool):
        self.heard.append(f"start {tool.name}")

    async def on_tool_end(self, context, agent, tool, result):
        self.heard.append(result)

    async def on_agent_end(self, context, agent, output):
        self.heard.append(f"end {output}")


def case_a_handoff_is_gated_under_its_own_name(world):
    world.script = {"asks: Why": ["It was lost."], "Refund A1": [[HANDOFF], [LARGE], "Paid."]}
    [review] = handing_off(world).start("Refund A1").reviews

    assert review.agent == "billing"
    assert world.so.reviews.ask_agent(review.id, "Why?", by="ana") == "It was lost."
    assert "Why?" in str(world.told(agent="billing"))
    world.approve()
    assert handing_off(world).resume(review.run_id).output == "Paid."
    assert world.started == [REFUNDED]
    assert [run.status for run in world.so.runs.list()] == ["finished", "finished"]


def case_a_handoff_that_is_denied_runs_no_callback_and_the_agent_stays(world):
    world.script, handed = {"Refund A1": [[HANDOFF], "I cannot."]}, []
    apply(world, "rules: [{tools: [transfer_to_billing], action: deny}]")

    result = handing_off(world, on_handoff=handed.append).start("Refund A1")

    assert (result.native.last_agent.name, handed) == ("support", [])
    assert "denies transfer_to_billing" in world.told("tool")[0]


def case_guidance_comes_before_the_calls_of_an_agent_that_was_handed_to(world):
    old, new = (call("refund", order="A1", amount=amount) for amount in (90, 5))
    world.script = {"Refund A1": [[HANDOFF], [old], [new], "Paid."]}
    reply = world.reply

    def guided_while_thinking(agent, messages, tools):
        if agent == "billing" and not world.so.runs.get("t").guidance:
            world.so.runs.guide("t", "Give 5 only", by="ana")
        return reply(agent, messages, tools)

    world.reply = guided_while_thinking

    assert handing_off(world).start("Refund A1", id="t").output == "Paid."
    assert world.started == [("refund", "A1", 5)]


def case_a_call_after_a_handoff_can_be_rewound_while_that_agent_is_at_work(world):
    world.script = {"Refund A1": [[HANDOFF], [LOOKUP], [LARGE], "Paid."]}
    child = handing_off(world).start("Refund A1", id="t").reviews[0].run_id

    world.so.runs.rewind(child, step_of(world, child, "lookup"), args={"order": "B2"}, by="ana")

    assert handing_off(world).resume(child).status == "paused"
    assert "order B2 cost 250" in world.told("tool", "billing")[1]
    world.approve()
    assert handing_off(world).resume("t").output == "Paid."
    assert world.started == [("lookup", "A1"), ("lookup", "B2"), REFUNDED]
    with pytest.raises(Conflict):
        world.so.runs.rewind(child, step_of(world, child, "refund"), by="ana")


def case_a_rewind_to_a_handoff_starts_that_agent_afresh(world):
    world.script = {"Refund A1": [[HANDOFF], [LARGE], "Paid."]}
    [first] = handing_off(world).start("Refund A1", id="t").reviews

    world.so.runs.rewind("t", step_of(world, "t", "transfer_to_billing"), by="ana")

    [second] = handing_off(world).resume("t").reviews
    assert (second.tool, world.so.runs.get(first.run_id).status) == ("refund", "cancelled")


def case_an_agent_as_a_tool_is_gated_inside_and_can_be_rewound(world):
    world.script = {"Refund A1": [[BILLING], "Done."], "Pay back": [[LOOKUP], [LARGE], "Paid."]}
    [review] = with_a_sub_agent(world).start("Refund A1", id="t").reviews
    assert review.agent == "billing"

    child = review.run_id
    world.so.runs.rewind(child, step_of(world, child, "lookup"), args={"order": "B2"}, by="ana")
    assert "already started" in with_a_sub_agent(world).resume(child).reviews[0].reason
    world.approve()
    assert with_a_sub_agent(world).resume(child).reviews == [world.approve()]

    assert with_a_sub_agent(world).resume("t").output == "Done."
    assert world.started == [("lookup", "A1"), ("lookup", "B2"), REFUNDED]
    assert world.told("tool") == ["Paid."]


def case_what_an_agent_as_a_tool_gives_is_verified_before_anybody_hears_it(world):
    world.script, hooks = {"Refund A1": [[BILLING], "Done."], "Pay back": ["Gold."]}, Listener()
    options = {"tools": {"billing": {"verify": True}}}

    [review] = with_a_sub_agent(world, options, hooks=hooks).start("Refund A1").reviews

    assert (review.result, hooks.heard) == ("Gold.", [])
    with pytest.raises(Invalid, match="on_stream"):
        with_a_sub_agent(world, options, on_stream=hooks.heard.append).start("Refund A1")
    assert hooks.heard == []


def case_an_agent_that_a_tool_runs_by_itself_is_gated(world):
    world.script = {"Refund A1": [[BILLING], "Done."], "Pay back": [[LOOKUP], [LARGE], "Paid."]}

    async def billing(input: str) -> str:
        return (await agents.Runner.run(plain(world, "billing", world.tools), input)).final_output

    agent = gated(world, [billing], {"tools": {"billing": {"idempotent": True}}})
    assert agent.start("Refund A1", id="t").reviews == [world.approve()]

    assert agent.resume("t").output == "Done."
    assert world.started == [("lookup", "A1"), REFUNDED]


def case_needs_approval_asks_a_person_and_only_changes_to_the_context_are_stored(world):
    @dataclass
    class Desk:
        key: str = "hunter2"
        card: str = "none"

    def pick(ctx: RunContextWrapper) -> None:
        ctx.context.card = "visa"

    @function_tool(needs_approval=True)
    def sign(ctx: RunContextWrapper, loudly: bool = False) -> str:
        return f"{ctx.context.key[:3]} {ctx.context.card}"

    world.script = {"Sign": [[call("pick")], [call("sign")], "Signed."]}
    agent = gated(world, [pick, sign], {"run_options": lambda run: {"context": Desk()}})
    id = agent.start("Sign").id
    assert "hunter2" not in str(world.so.calls.load(id))
    assert world.approve().args == {"loudly": False}

    assert agent.resume(id).native.final_output == "Signed."
    assert world.told("tool") == ["None", "hun visa"]


def case_a_validators_change_is_judged_and_is_not_made_to_an_edit(world):
    def refund(order: str, amount: Annotated[int, AfterValidator(lambda n: n * 100)]) -> str:
        return world.tools[1](order, amount)

    world.script = {"Refund A1": [[call("refund", order="A1", amount=50)], "Done."]}
    agent = gated(world, [refund])
    agent.start("Refund A1", id="edited")
    assert world.approve(args={"order": "A1", "amount": 200}).args["amount"] == 5000
    agent.resume("edited")
    assert "would change the approved" in world.told("tool")[0]

    agent.start("Refund A1", id="approved")
    world.approve()
    agent.resume("approved")
    assert world.started == [("refund", "A1", 5000)]


def case_guardrails_see_an_edit_and_do_not_refuse_a_call_that_has_run(world):
    @agents.tool_input_guardrail
    def within_budget(data):
        if "5000" in data.context.tool_arguments or world.started:
            return ToolGuardrailFunctionOutput.reject_content("Over the budget.")
        return ToolGuardrailFunctionOutput.allow()

    small = call("refund", order="B2", amount=5)
    world.script = {
        "Refund A1": [[LARGE], "Done."],
        "Both": [[small, call("notify", to="bo")], "."],
    }
    refund = function_tool(world.tools[1], tool_input_guardrails=[within_budget])
    agent = gated(world, [refund, world.tools[2]])
    agent.start("Refund A1", id="edited")
    world.approve(args={"order": "A1", "amount": 5000})
    agent.resume("edited")
    assert world.started == []
    assert "Over the budget." in world.told("tool")[0]

    agent.start("Both", id="both")
    world.approve()
    agent.resume("both")
    assert world.told("tool") == ["refunded 5 on B2", "wrote to bo"]


def case_what_an_output_guardrail_blocks_is_neither_stored_nor_streamed(world):
    block = agents.ToolOutputGuardrail(lambda _: ToolGuardrailFunctionOutput.reject_content("No."))
    world.script = {"Look": [[LOOKUP], "Done."]}
    agent = gated(world, [function_tool(world.tools[0], tool_output_guardrails=[block])])

    events = list(agent.stream("Look", id="t"))

    assert world.told("tool") == ["No."]
    assert "cost 250" not in str([events[:-1], world.so.runs.get("t")])


def case_a_pause_does_not_get_round_a_slow_input_guardrail(world):
    async def slow(*_):
        while not (world.folder / "seen.jsonl").exists():
            await asyncio.sleep(0)
        await asyncio.to_thread(world.so.reviews.list)
        await asyncio.sleep(0.1)
        return agents.GuardrailFunctionOutput(None, True)

    world.script = REFUND

    with pytest.raises(agents.InputGuardrailTripwireTriggered):
        gated(world, input_guardrails=[agents.InputGuardrail(slow)]).start("Refund A1")
    assert world.so.reviews.list(status=None) == []


def case_hooks_hear_of_each_call_once_and_of_a_held_answer_on_its_release(world):
    world.script, hooks = {"Refund A1": [[LOOKUP, LARGE], "Gold."]}, Listener()
    options = {"run_options": {"hooks": hooks}, "verify": True}
    gated(world, None, options).start("Refund A1", id="t")
    gated(world, None, options).resume("t")
    world.approve()
    gated(world, None, options).resume("t")
    calls = ["start lookup", "start refund", "order A1 cost 250", "refunded 250 on A1"]
    assert hooks.heard == calls

    world.approve()

    assert gated(world, None, options).resume("t").output == "Gold."
    assert hooks.heard == [*calls, "Gold.", "end Gold."]


def case_a_result_that_ends_the_run_is_held_as_its_answer(world):
    world.script, hooks = {"Look": [[LOOKUP]]}, Listener()
    options = {"run_options": {"hooks": hooks}, "verify": True}

    events = list(
        gated(world, None, options, tool_use_behavior="stop_on_first_tool").stream("Look")
    )

    assert world.approve().result == "order A1 cost 250"
    assert "cost 250" not in str([events, hooks.heard])


def case_a_session_gets_a_turn_when_its_answer_goes_out_and_never_a_draft(world):
    world.script = {"Help": ["Gold."], "it again": ["Silver."]}
    session = agents.SQLiteSession("chat")
    agent = gated(world, None, {"run_options": {"session": session}, "verify": True})
    world.so.reviews.retry(agent.start("Help", id="t").reviews[0].id, by="ana")
    [review] = agent.resume("t").reviews
    assert asyncio.run(session.get_items()) == []

    world.so.reviews.respond(review.id, "Sorry.", by="ana")

    assert agent.resume("t").output == "Sorry."
    kept = [each["content"] for each in asyncio.run(session.get_items())]
    assert (kept[0], kept[-1]) == ("Help", "Sorry.")
    assert "Gold" not in str(kept)
    assert "Silver" not in str(kept)


def case_with_a_session_the_next_turn_knows_what_an_interrupted_one_paid(world):
    small = call("refund", order="B2", amount=5)
    world.script = {"Refund both": [[small, LARGE], "Done."], "News": ["Soon."], "Bye": ["Bye."]}
    session = agents.SQLiteSession("chat")
    agent = gated(world, None, {"run_options": {"session": session}})
    agent.start("Refund both", id="t")

    assert agent.start("News").output == "Soon."
    world.approve()
    agent.resume("t")
    agent.start("Bye")

    paid, waiting = world.told("tool")
    assert (paid, "pending" in waiting) == ("refunded 5 on B2", True)
    assert "refunded 250 on A1" in str(world.told("user"))
    assert world.started == [("refund", "B2", 5), REFUNDED]


def case_a_session_that_fails_after_an_approval_and_a_handoff_loses_nothing(world):
    class Flaky(agents.SQLiteSession):
        async def add_items(self, items):
            self.add_items = super().add_items
            raise OSError("It is down.")

    world.script, session = {"Refund A1": [[LARGE, HANDOFF], "Paid."]}, Flaky("chat")
    options = {"run_options": {"session": session}}
    agent = gated(world, None, options, handoffs=[plain(world, "billing", [])])
    agent.start("Refund A1", id="t")
    world.approve()
    with pytest.raises(OSError, match="down"):
        agent.resume("t")

    assert agent.resume("t").output == "Paid."
    kinds = [each.get("role", each.get("type")) for each in asyncio.run(session.get_items())]
    assert kinds == ["user", *["function_call"] * 2, *["function_call_output"] * 2, "assistant"]
    assert world.started == [REFUNDED]


def case_no_call_runs_of_a_streamed_reply_that_was_cut_off(world):
    world.script = {"Look": [[LOOKUP | {"ending": "length"}], "Sorry."]}

    assert list(gated(world).stream("Look"))[-1].result.output == "Sorry."
    assert world.started == []


def case_a_shell_command_waits_for_a_person_and_runs_as_edited(world):
    ran, model = [], shell_model(["rm -r /srv"])
    shell = agents.ShellTool(lambda request: ran.append(request.data.action), needs_approval=True)
    agent = SignoffAgent(world.so, agents.Agent("support", model=model, tools=[shell]))
    agent.start("Clean up", id="t")
    assert world.approve(args={"commands": ["ls /srv"]}).args["commands"] == ["rm -r /srv"]

    assert agent.resume("t").output == "Done."
    assert [each.commands for each in ran] == [["ls /srv"]]
    assert "ana edited your call" in str(model.last_call.input[-1])


def case_a_hosted_tool_is_refused_wherever_a_rule_could_stop_it(world):
    config = {"type": "mcp", "server_label": "bank"}
    agent = gated(world, [agents.WebSearchTool(), *world.tools])
    with pytest.raises(Invalid, match="cannot gate"):
        gated(world, [agents.HostedMCPTool(config)])
    gated(world, [agents.HostedMCPTool(config | {"allowed_tools": ["balance"]})])

    apply(world, "default: deny")

    with pytest.raises(Invalid, match="web_search"):
        agent.start("Look")


def case_what_would_pass_the_gate_by_is_refused(world):
    with pytest.raises(Invalid, match="would run unchecked"):
        gated(world, [agents.LocalShellTool(lambda _: "ran")])
    with pytest.raises(Invalid, match="would run unchecked"):
        gated(world, handoffs=[SandboxAgent("coder")])
    with pytest.raises(Invalid, match="provider keeps the history"):
        gated(world, None, {"run_options": {"conversation_id": "c"}}).start("Look")
    with pytest.raises(Invalid, match="is gated"):
        asyncio.run(agents.Runner.run(gated(world).agent, "Look"))

    async def stream():
        result = agents.Runner.run_streamed(gated(world).agent, "Look")
        return [event async for event in result.stream_events()]

    with pytest.raises(Invalid, match="is gated"):
        asyncio.run(stream())


def case_a_clone_does_not_take_the_tools_out_of_the_gate(world):
    world.script = REFUND | {"Greet": ["Hello."]}
    agent = gated(world).agent

    with pytest.raises(Invalid, match="is gated"):
        asyncio.run(agents.Runner.run(agent.clone(instructions="Be brief."), "Refund A1"))
    assert asyncio.run(agents.Runner.run(agent.clone(tools=[]), "Greet")).final_output == "Hello."
    assert SignoffAgent(world.so, agent.clone(name="twin")).start("Refund A1").status == "paused"
    assert world.started == []


def case_an_agent_keeps_its_own_options_when_another_hands_off_to_it(world):
    world.script = {"Look": [[HANDOFF], [LOOKUP], "Done."]}
    billing = plain(world, "billing", world.tools)
    SignoffAgent(world.so, billing, tools={"lookup": {"review": True}})

    [review] = gated(world, [], handoffs=[billing]).start("Look").reviews

    assert (review.tool, world.started) == ("lookup", [])


def case_a_handoffs_input_is_judged_as_validated_and_an_edit_is_validated(world):
    class Credit(BaseModel):
        amount: Annotated[int, AfterValidator(lambda n: n * 100)]

    world.script, given = {"Go": [[call("transfer_to_billing", amount=50)], "Done."]}, []
    apply(world, "rules: [{when: args.amount > 100, tools: [transfer_to_billing], action: review}]")
    agent = handing_off(world, input_type=Credit, on_handoff=lambda _, it: given.append(it.amount))
    agent.start("Go", id="edited")
    assert world.approve(args={"amount": 200}).args == {"amount": 5000}
    assert agent.resume("edited").native.last_agent.name == "support"
    assert "would change the approved" in world.told("tool")[0]

    agent.start("Go", id="approved")
    world.approve()
    agent.resume("approved")
    assert given == [5000]


def case_a_rewind_puts_a_function_tool_in_the_place_of_a_handoff(world):
    world.script = {"Refund A1": [[HANDOFF], "Done."]}
    agent = gated(world, handoffs=[plain(world, "billing", [])])
    agent.start("Refund A1", id="t")

    step = step_of(world, "t", "transfer_to_billing")
    world.so.runs.rewind("t", step, tool="lookup", args={"order": "B2"}, by="ana")

    assert agent.resume("t").native.last_agent.name == "support"
    assert "order B2 cost 250" in world.told("tool")[0]


def case_a_rewind_puts_a_function_tool_in_the_place_of_a_shell_command(world):
    ran, model = [], shell_model(["rm -r /srv"])
    tools = [agents.ShellTool(ran.append, needs_approval=True), function_tool(world.tools[0])]
    agent = SignoffAgent(world.so, agents.Agent("support", model=model, tools=tools))
    agent.start("Clean up", id="t")

    step = step_of(world, "t", "shell")
    world.so.runs.rewind("t", step, tool="lookup", args={"order": "B2"}, by="ana")

    assert (agent.resume("t").output, ran) == ("Done.", [])
    assert "order B2 cost 250" in str(model.last_call.input[-1])


def case_a_session_is_given_the_runs_context(world):
    class ByTenant:
        session_id, session_settings, kept = "chat", None, defaultdict(list)

        async def get_items(self, limit=None, *, wrapper=None):
            return list(self.kept[wrapper.context["tenant"]])

        async def add_items(self, items, *, wrapper=None):
            self.kept[wrapper.context["tenant"]] += items

        pop_item = clear_session = get_items

    world.script = REFUND | {"Bye": ["Bye."]}
    options = {"run_options": {"session": ByTenant(), "context": {"tenant": "acme"}}}
    gated(world, None, options).start("Refund A1", id="t")
    world.approve()
    gated(world, None, options).resume("t")

    gated(world, None, options).start("Bye")

    assert (list(ByTenant.kept), world.told("tool")) == (["acme"], ["refunded 250 on A1"])


def case_agents_as_tools_may_share_a_name_with_each_other_and_their_caller(world):
    other = call("refund", order="B2", amount=300)
    both = [call("first", input="Pay back"), call("second", input="Pay too")]
    world.script = {"Go": [both, "Done."], "Pay back": [[LARGE], "1"], "Pay too": [[other], "2"]}

    def build():
        names = ("first", "second")
        return gated(world, [plain(world, "support", world.tools).as_tool(n, "") for n in names])

    build().start("Go", id="t")
    first, second = sorted(world.so.reviews.list(), key=lambda each: each.args["order"])
    world.so.reviews.approve(second.id, by="ana")
    assert build().resume(second.run_id).status == "paused"
    world.so.reviews.approve(first.id, by="ana")

    assert build().resume("t").output == "Done."
    assert (world.started, world.told("tool")) == ([("refund", "B2", 300), REFUNDED], ["1", "2"])


def case_an_mcp_server_that_asks_for_approval_gets_a_persons_edit(world):
    class Stock(MCPServer):
        name = "stock"
        connect = cleanup = list_prompts = get_prompt = None

        async def list_tools(self, *_):
            shape = {"type": "object", "properties": {"count": {"type": "integer"}}}
            return [types.Tool(name="order", inputSchema=shape)]

        async def call_tool(self, name, arguments, meta=None):
            asked.append(arguments)
            return types.CallToolResult(content=[types.TextContent(type="text", text="Ordered.")])

    world.script, asked = {"Order": [[call("order", count=900)], "Done."]}, []
    gated(world, [], mcp_servers=[Stock(require_approval="always")]).start("Order", id="t")
    world.approve(args={"count": 9})

    assert gated(world, [], mcp_servers=[Stock()]).resume("t").output == "Done."
    assert asked == [{"count": 9}]
    assert "ana edited your call" in world.told("tool")[0]


def case_max_turns_counts_across_a_pause_and_each_resume(world):
    world.script = {"Refund A1": [[LOOKUP], [LARGE], "Paid."]}
    agent = gated(world, None, {"run_options": {"max_turns": 2}})
    agent.start("Refund A1", id="t")
    world.approve()

    for _ in range(2):
        with pytest.raises(agents.MaxTurnsExceeded):
            agent.resume("t")
    assert world.started == [("lookup", "A1"), REFUNDED]


def case_a_guardrail_that_raises_on_an_edit_stops_the_run(world):
    @agents.tool_input_guardrail
    def within_budget(data):
        is_over = "5000" in data.context.tool_arguments
        return getattr(ToolGuardrailFunctionOutput, "raise_exception" if is_over else "allow")()

    world.script = REFUND
    agent = gated(world, [function_tool(world.tools[1], tool_input_guardrails=[within_budget])])
    agent.start("Refund A1", id="t")
    world.approve(args={"order": "A1", "amount": 5000})

    with pytest.raises(agents.ToolInputGuardrailTripwireTriggered):
        agent.resume("t")
    assert world.started == []


def case_an_answer_that_is_sent_back_goes_to_the_agent_that_wrote_it(world):
    world.script = {"it again": [[LARGE], "Silver."], "Help": [[HANDOFF], "Gold."]}
    agent = gated(world, [], {"verify": True}, handoffs=[plain(world, "billing", world.tools)])
    world.so.reviews.retry(agent.start("Help", id="t").reviews[0].id, by="ana")

    agent.resume("t")
    assert world.approve().agent == "billing"
    agent.resume("t")
    world.approve()

    assert (agent.resume("t").output, world.started) == ("Silver.", [REFUNDED])
    assert {run.status for run in world.so.runs.list()} == {"finished"}


def case_a_child_run_fails_with_its_agent_and_goes_on_with_it(world):
    world.script = {"Refund A1": [[BILLING], "Sorry."], "Pay back": [[LOOKUP], "Paid."]}
    assert with_a_sub_agent(world, max_turns=1).start("Refund A1", id="a").output == "Sorry."
    assert [run.status for run in world.so.runs.family("a")] == ["finished", "failed"]

    world.script = {"Look": [[HANDOFF], [LOOKUP], FAILURE]}
    with pytest.raises(RuntimeError, match="provider fails"):
        handing_off(world).start("Look", id="b")
    assert [run.status for run in world.so.runs.family("b")] == ["failed", "failed"]

    world.script["Look"][-1] = "Found."
    assert handing_off(world).resume("b").output == "Found."
    assert [run.status for run in world.so.runs.family("b")] == ["finished", "finished"]


def case_a_guardrail_gets_the_prompt_in_the_form_that_it_was_given(world):
    def note(context, agent, given):
        seen.append(given)
        return agents.GuardrailFunctionOutput(None, False)

    world.script, seen = {"Hi": ["Hello."]}, []
    agent = gated(world, input_guardrails=[agents.InputGuardrail(note)])
    prompts = ["Hi", [{"role": "user", "content": "Hi"}]]

    assert [agent.start(each).output for each in prompts] == ["Hello."] * 2
    assert seen == prompts


def released_team(world, so):
    """`0001-openai_agents-team.json.gz` has two of its runs, each with its prompt as its id."""
    pay = [[call("refund", order="B2", amount=5)], [LARGE], [LARGE], "Paid."]
    world.script = {"handoff": [[HANDOFF], *pay], "tool": [[BILLING], "Paid."], "Pay back": pay}
    billing = plain(world, "billing", world.tools[1:2])
    tools = [billing.as_tool("billing", "Pays.")]
    return SignoffAgent(so, plain(world, "support", tools, handoffs=[billing]))


def case_what_the_first_release_paused_in_another_agent_goes_on(world):
    (folder := world.folder / "old").mkdir()
    restore(RELEASED / "0001-openai_agents-team.json.gz", folder, folder)
    with Signoff(f"sqlite:///{folder / 'signoff.db'}") as so:
        for id in ("handoff", "tool"):
            for _ in range(2):
                [review] = released_team(world, so).resume(id).reviews
                so.reviews.approve(review.id, by="ana")
            assert released_team(world, so).resume(id).output == "Paid."
        assert {run.status for run in so.runs.list()} == {"finished"}
    assert world.started == [REFUNDED] * 4


def case_a_result_beside_a_call_that_did_not_go_as_asked_does_not_end_the_run(world):
    world.script = {"Refund A1": [[LARGE, LOOKUP], "Paid less."]}
    agent = gated(world, tool_use_behavior={"stop_at_tool_names": ["lookup"]})

    for edit, answer in (None, "order A1 cost 250"), ({"order": "A1", "amount": 50}, "Paid less."):
        id = agent.start("Refund A1").id
        world.approve(args=edit)
        assert agent.resume(id).output == answer


def case_what_people_did_to_a_call_that_ends_the_run_is_not_its_answer(world):
    world.script = {"Refund A1": [[LARGE], "I cannot."]}
    agent = gated(world, tool_use_behavior="stop_on_first_tool")
    rejected, answered, edited = (agent.start("Refund A1").reviews[0] for _ in range(3))
    world.so.reviews.reject(rejected.id, by="ana")
    world.so.reviews.respond(answered.id, "Paid by hand.", by="ana")
    world.approve(args={"order": "A1", "amount": 50})

    assert agent.resume(rejected.run_id).output == "I cannot."
    assert agent.resume(answered.run_id).output == "Paid by hand."
    assert agent.resume(edited.run_id).output == world.tools[1]("A1", 50.0)


def case_the_model_hears_why_a_validator_refused_an_edit(world):
    def capped(amount):
        if amount > 500:
            raise ValueError("over the cap")
        return amount

    def refund(
        ctx: RunContextWrapper, order: str, amount: Annotated[float, AfterValidator(capped)]
    ):
        return world.tools[1](order, amount)

    world.script, agent = REFUND, gated(world, [function_tool(refund)])
    id = agent.start("Refund A1").id
    world.approve(args={"order": "A1", "amount": 900})
    agent.resume(id)

    assert "over the cap" in world.told("tool")[-1]
    assert REFUNDED not in world.started


def case_an_answer_that_a_person_writes_passes_the_output_guardrails(world):
    @agents.output_guardrail
    def modest(ctx, agent, answer):
        return agents.GuardrailFunctionOutput(None, ctx.context in answer)

    world.script, guards = {"Help": ["Hello."]}, {"output_guardrails": [modest]}
    for own, config in (guards, None), ({}, guards):
        options = {"verify": True, "run_options": {"context": "gold", "run_config": config}}
        agent = gated(world, None, options, **own)
        good, bad = (agent.start("Help").reviews[0] for _ in range(2))
        world.so.reviews.respond(good.id, "Sorry.", by="ana")
        world.so.reviews.respond(bad.id, "Have gold.", by="ana")

        assert agent.resume(good.run_id).output == "Sorry."
        for _ in range(2):
            with pytest.raises(agents.OutputGuardrailTripwireTriggered):
                agent.resume(bad.run_id)
        assert world.so.runs.get(bad.run_id).status == "failed"


class FailsOnce(agents.SQLiteSession):
    def __init__(self, id, stores_first):
        super().__init__(id)
        self.stores_first, self.writes = stores_first, 0

    async def add_items(self, items):
        self.writes += 1
        if self.stores_first or self.writes > 1:
            await super().add_items(items)
        if self.writes == 1:
            raise ConnectionError


def case_a_session_that_fails_once_gets_the_turn_once(world):
    world.script = REFUND | {"Bye": ["Bye."]}
    for stores_first, resumes in product((False, True), repeat=2):
        session = FailsOnce(id := f"t-{stores_first}-{resumes}", stores_first)
        agent = gated(world, None, {"run_options": {"session": session}})
        agent.start("Refund A1", id=id)
        world.approve()
        with pytest.raises(ConnectionError):
            agent.resume(id)

        agent.resume(id) if resumes else agent.start("Bye")

        stored = [each.get("type") for each in asyncio.run(session.get_items())]
        assert stored.count("function_call_output") == 1, id
    assert world.started == [REFUNDED] * 4


def case_a_conversation_can_go_on_with_the_agent_that_was_handed_to(world):
    world.script = {"Help": [[HANDOFF], "Which order?"], "Refund A1": [[LARGE], "Paid."]}
    world.script["Bye"] = ["Bye."]

    def build():
        billing = plain(world, "billing", world.tools)
        return gated(world, [], {"from_last_agent": True}, handoffs=[billing])

    billing = build().start("Help", conversation="c").native.last_agent
    with pytest.raises(Invalid, match="from_last_agent"):
        SignoffAgent(world.so, billing).start("Refund A1", conversation="c")

    [review] = build().start("Refund A1", id="t", conversation="c").reviews
    assert review.agent == "billing"
    assert build().start("Bye", conversation="c").native.last_agent.name == "billing"
    world.approve()

    assert (build().resume("t").output, world.started) == ("Paid.", [REFUNDED])
    assert "Which order?" in str(world.told(agent="billing"))


def case_an_agent_withdraws_a_call_that_waits_behind_a_handoff(world):
    world.script = {"Refund A1": [[HANDOFF], [LARGE], "Paid."]}
    first = handing_off(world).start("Refund A1", conversation="c")
    [review] = first.reviews
    world.script |= {"Forget it": [[HANDOFF], *forgets(review.id)["Forget it"]]}

    assert handing_off(world).start("Forget it", conversation="c").output == "Dropped."

    assert review.id in str(world.told())
    assert world.so.reviews.get(review.id).withdrawn_by == "agent"
    assert (handing_off(world).resume(first.id).status, world.started) == ("finished", [])
