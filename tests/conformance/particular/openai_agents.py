import agents
import pytest
from agents import RunContextWrapper, function_tool

from signoff import Invalid
from signoff.adapters.openai_agents import SignoffAgent

from conformance.app import LARGE, REFUNDED, call
from conformance.drivers.openai_agents import Driver


def case_a_handoff_is_gated_under_its_own_name(world):
    world.script = {"Refund A1": [[call("transfer_to_billing")], [LARGE], "Paid."]}

    def build():
        billing = (plain := Driver(world).plain)("billing", world.tools)
        return SignoffAgent(world.so, plain("support", [], handoffs=[agents.handoff(billing)]))

    assert build().start("Refund A1").status == "paused"
    review = world.approve()

    assert review.agent == "billing"
    assert build().resume(review.run_id).output == "Paid."
    assert world.started == [REFUNDED]
    assert [run.status for run in world.so.runs.list()] == ["finished", "finished"]


def case_guidance_comes_before_the_calls_of_an_agent_that_was_handed_to(world):
    old, new = (call("refund", order="A1", amount=amount) for amount in (90, 5))
    world.script = {"Refund A1": [[call("transfer_to_billing")], [old], [new], "Paid."]}
    reply = world.reply

    def guided_while_thinking(agent, messages):
        if agent == "billing" and not world.so.runs.get("t").guidance:
            world.so.runs.guide("t", "Give 5 only", by="ana")
        return reply(agent, messages)

    world.reply = guided_while_thinking
    billing = (plain := Driver(world).plain)("billing", world.tools)
    gated = SignoffAgent(world.so, plain("support", [], handoffs=[agents.handoff(billing)]))

    assert gated.start("Refund A1", id="t").output == "Paid."
    assert world.started == [("refund", "A1", 5)]


def case_the_sdks_own_agent_as_a_tool_is_gated_inside(world):
    world.script = {
        "Refund A1": [[call("billing", input="Pay back")], "All done."],
        "Pay back": [[call("lookup", id="a", order="A1")], [LARGE | {"id": "b"}], "Paid back."],
    }

    def build():
        billing = (plain := Driver(world).plain)("billing", world.tools)
        return SignoffAgent(world.so, plain("support", [billing.as_tool("billing", "Pays.")]))

    result = build().start("Refund A1")
    assert [world.approve()] == result.reviews
    assert result.reviews[0].agent == "billing"

    assert build().resume(result.id).output == "All done."
    assert world.started == [("lookup", "A1"), REFUNDED]
    assert world.told("tool") == ["Paid back."]


def case_needs_approval_asks_a_person_and_the_context_is_not_stored(world):
    @function_tool(needs_approval=True)
    def sign(ctx: RunContextWrapper, loudly: bool = False) -> str:
        return ctx.context["key"][:3]

    world.script = {"Sign": [[call("sign")], "Signed."]}
    plain, options = Driver(world).plain("support", [sign]), {"context": {"key": "hunter2"}}
    agent = SignoffAgent(world.so, plain, run_options=lambda run: options)
    id = agent.start("Sign").id
    assert "hunter2" not in str(world.so.calls.load(id))
    world.approve()

    assert agent.resume(id).native.final_output == "Signed."
    assert world.told("tool") == ["hun"]


def case_what_would_pass_the_gate_by_is_refused(world):
    plain = Driver(world).plain("support", [agents.ShellTool(executor=lambda _: "ran")])
    agent = SignoffAgent(world.so, plain)

    with pytest.raises(Invalid, match="would run unchecked"):
        agent.start("Clean up")
    with pytest.raises(Invalid, match="is gated"):
        agents.Runner.run_sync(plain, "Clean up")
