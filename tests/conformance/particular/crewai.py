import asyncio
import time
import warnings
from concurrent.futures import ThreadPoolExecutor

import pytest
from crewai import LLM, Crew, Task
from crewai.hooks import register_before_tool_call_hook
from crewai.tools import tool
from stand_ins import chat_completions, one_refund

from signoff import Invalid
from signoff.adapters.crewai import gate

from conformance.app import LARGE, REFUND, REFUNDED, call
from conformance.drivers.crewai import Driver, Model
from conformance.world import FAILURE
from support import eventually


def approving(world, work):
    return meanwhile(work, world.approve)


def crew(agents, text="Refund A1", **more):
    task = Task(description=text, expected_output="Text", agent=agents[0])
    return Crew(agents=agents, tasks=[task], **more)


def decide(world, action, *args, **how):
    [review] = eventually(world.so.reviews.list)
    getattr(world.so.reviews, action)(review.id, *args, by="ana", **how)
    return review


def meanwhile(work, deciding):
    with ThreadPoolExecutor() as pool:
        decided = pool.submit(deciding)
        return work(), decided.result()


def apply(world, policy):
    (file := world.folder / "own.yaml").write_text(policy)
    world.so.policy.apply(file, by="ana")


def support(world, **more):
    return Driver(world).agent("support", world.tools, **more)


class TextModel(Model):
    def supports_function_calling(self):
        return False

    def call(self, messages, *_, **__):
        if any(each["role"] == "assistant" for each in messages):
            return "Thought: I see.\nFinal Answer: Sorry."
        return 'Thought: I look.\nAction: lookup\nAction Input: {"order": "missing"}'


def case_a_copy_of_the_crew_is_gated(world):
    world.script = REFUND
    gated = gate(world.so, crew([Driver(world).agent("support", world.tools)], "Refund {order}"))

    [output], _ = approving(world, lambda: gated.kickoff_for_each([{"order": "A1"}]))

    assert (output.raw, world.started) == ("All done.", [REFUNDED])


def case_gating_warns_of_nothing(world):
    world.script = {"Refund A1": [[call("lookup", order="A1")], "All done."]}
    with warnings.catch_warnings(record=True, action="always") as caught:
        gate(world.so, crew([support(world)])).kickoff()

    assert world.started == [("lookup", "A1")]
    assert [str(each.message) for each in caught if each.category is UserWarning] == []


def case_a_crew_that_is_awaited_is_gated(world):
    world.script = REFUND
    gated = gate(world.so, crew([Driver(world).agent("support", world.tools)]))

    output, _ = approving(world, lambda: asyncio.run(gated.akickoff()))

    assert (output.raw, world.started) == ("All done.", [REFUNDED])


def case_an_agent_alone_is_gated(world):
    world.script = REFUND
    agent = gate(world.so, Driver(world).agent("support", world.tools))

    output, _ = approving(world, lambda: agent.kickoff("Refund A1"))

    assert (output.raw, world.started) == ("All done.", [REFUNDED])


def case_delegated_work_is_a_child_run(world):
    asking = call("delegate_work_to_coworker", task="Pay back", context="A1", coworker="billing")
    world.script = {"Refund A1": [[asking], "All done."], "Pay back": [[LARGE], "Paid."]}
    agent = Driver(world).agent
    team = [agent("support", [], allow_delegation=True), agent("billing", world.tools)]

    output, review = approving(world, gate(world.so, crew(team)).kickoff)

    assert (output.raw, review.agent, world.started) == ("All done.", "billing", [REFUNDED])
    assert world.so.runs.get(review.run_id).parent_id == world.so.runs.list()[0].id


def case_with_a_text_model_a_tool_that_raises_starts_once(world):
    agent = Driver(world).agent("support", world.tools)
    agent.llm = TextModel(world, "support")

    assert gate(world.so, crew([agent])).kickoff().raw == "Sorry."
    assert world.started == [("lookup", "missing")]


def case_pending_is_not_cached_and_a_later_kickoff_finds_the_review(world):
    world.script = REFUND
    agents = [Driver(world).agent("support", world.tools)]
    gated = gate(world.so, crew(agents, cache=True), wait=False)
    gated.kickoff()
    assert "pending a person's approval" in world.told("tool")[0]
    world.approve()

    gated.kickoff()

    assert world.started == [REFUNDED]
    assert [run.status for run in world.so.runs.list()] == ["finished"]


def case_with_a_text_model_an_idempotent_tool_is_tried_again_as_when_bare(world):
    agent = support(world)
    agent.llm = TextModel(world, "support")
    crew([agent]).kickoff()
    bare = len(world.started)

    gate(world.so, crew([agent]), tools={"lookup": {"idempotent": True}}).kickoff()

    assert len(world.started) == 2 * bare > 2


def case_what_a_hook_makes_of_the_arguments_is_judged(world):
    world.script = {"Refund A1": [[call("refund", order="A1", amount=50)], "All done."]}
    register_before_tool_call_hook(lambda context: context.tool_input.update(amount=5000))

    _, review = approving(world, gate(world.so, crew([support(world)])).kickoff)

    assert (review.args["amount"], world.started) == (5000, [("refund", "A1", 5000)])


def case_an_edit_must_pass_the_hooks(world):
    world.script = REFUND
    register_before_tool_call_hook(lambda context: context.tool_input["amount"] < 1000)
    gated = gate(world.so, crew([support(world)]))

    meanwhile(gated.kickoff, lambda: world.approve(args={"order": "A1", "amount": 9999}))

    assert world.started == []
    assert "blocked by hook" in world.told("tool")[0]


def case_a_hook_that_raises_does_not_open_the_gate(world):
    """CrewAI runs the tool then, as when its own approval hook finds no terminal to ask."""

    def ask(_):
        raise EOFError

    world.script = REFUND
    register_before_tool_call_hook(ask)

    meanwhile(gate(world.so, crew([support(world)])).kickoff, lambda: decide(world, "reject"))

    assert world.started == []


def with_a_receipt(world, **more):
    @tool(result_as_answer=True)
    def receipt() -> str:
        """Print the receipt."""
        return "We promise gold."

    world.script = {"Refund A1": [[call("receipt")], "There is no receipt."]}
    agent = support(world, **more)
    agent.tools = [receipt]
    return crew([agent], stream=True)


def read(gated):
    chunks = gated.kickoff()
    return [each.content for each in chunks], chunks.result


def case_a_result_that_is_the_answer_is_verified_and_held_back(world):
    steps = []
    gated = gate(world.so, with_a_receipt(world, step_callback=steps.append), verify=True)

    shown, review = meanwhile(lambda: read(gated), lambda: decide(world, "respond", "Sorry."))

    assert (review.result, shown[1].raw) == ("We promise gold.", "Sorry.")
    assert "gold" not in repr([shown, steps])


def case_a_refusal_is_not_taken_for_the_answer(world):
    apply(world, "rules: [{tools: [receipt], action: deny}]")

    _, output = read(gate(world.so, with_a_receipt(world)))

    assert output.raw == "There is no receipt."


def case_the_cache_does_not_give_one_agent_what_only_another_may_read(world):
    apply(world, "rules: [{agents: [billing], tools: [lookup], action: deny}]")
    world.script = {"Look": [[call("lookup", order="A1")], "Done."]}
    team = [Driver(world).agent(name, world.tools) for name in ("support", "billing")]
    tasks = [Task(description="Look", expected_output="Text", agent=each) for each in team]

    gate(world.so, Crew(agents=team, tasks=tasks, cache=True)).kickoff()

    assert world.told("tool") == ["order A1 cost 250"]
    assert "denies lookup" in world.told("tool", "billing")[0]


def case_a_call_that_does_not_run_is_not_counted_against_the_tools_limit(world):
    small = call("refund", order="A1", amount=5)
    world.script = {"Refund A1": [[LARGE], [small], [call("refund", order="B2", amount=5)], "Ok."]}
    agent = support(world)
    agent.tools[1].max_usage_count = 1

    meanwhile(gate(world.so, crew([agent])).kickoff, lambda: decide(world, "reject"))

    assert world.started == [("refund", "A1", 5)]
    assert "usage limit" in world.told("tool")[2]


def case_waiting_for_a_person_does_not_use_up_the_time_limit(world):
    def slowly():
        eventually(world.so.reviews.list)
        time.sleep(3.1)
        world.approve()

    world.script = REFUND
    gated = gate(world.so, crew([support(world, max_execution_time=3)]))

    assert meanwhile(gated.kickoff, slowly)[0].raw == "All done."


def case_a_task_that_starts_over_after_an_error_does_not_pay_again(world):
    world.script = {"Refund A1": [[call("refund", order="A1", amount=5)], FAILURE]}

    with pytest.raises(RuntimeError, match="provider fails"):
        gate(world.so, crew([support(world)])).kickoff()

    assert world.started == [("refund", "A1", 5)]
    assert [run.status for run in world.so.runs.list()] == ["failed"]


def case_a_call_that_is_made_again_after_a_guardrail_needs_its_own_approval(world):
    world.script, verdicts = REFUND, iter([(False, "Once more"), (True, "Good.")])
    gated = gate(world.so, crew([support(world)]))
    gated.tasks[0] = Task(
        description="Refund A1",
        expected_output="Text",
        agent=gated.agents[0],
        guardrail=lambda _: next(verdicts),
    )

    output, _ = meanwhile(gated.kickoff, lambda: [world.approve(), decide(world, "reject")])

    assert (output.raw, world.started) == ("Good.", [REFUNDED])
    assert [(run.status, run.output) for run in world.so.runs.list()] == [("finished", "Good.")]


def case_a_tool_that_the_provider_runs_is_refused_if_a_rule_could_stop_it(world):
    agent = support(world)
    agent.llm = LLM(
        model="openai/gpt-4o",
        api_key="none",
        api="responses",
        base_url=chat_completions(one_refund("refund")),
        builtin_tools=["web_search"],
    )
    gate(world.so, agent)
    apply(world, "default: review")

    with pytest.raises(Invalid, match="provider runs web_search"):
        agent.kickoff("Look")


def case_an_approved_call_is_answered_from_the_cache_as_when_bare(world):
    world.script = REFUND
    agent = support(world)
    tasks = [Task(description="Refund A1", expected_output="Text", agent=agent) for _ in range(2)]
    gated = gate(world.so, Crew(agents=[agent], tasks=tasks, cache=True))

    meanwhile(gated.kickoff, lambda: [world.approve(), world.approve()])

    assert (world.started, world.told("tool")) == ([REFUNDED], ["refunded 250 on A1"])
