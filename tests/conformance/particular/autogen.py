import asyncio

import pytest
from autogen_agentchat.agents import AssistantAgent, CodeExecutorAgent
from autogen_agentchat.conditions import TextMentionTermination
from autogen_agentchat.messages import HandoffMessage, TextMessage
from autogen_agentchat.teams import RoundRobinGroupChat
from autogen_agentchat.tools import AgentTool, TeamTool
from autogen_core import CancellationToken, SingleThreadedAgentRuntime
from autogen_core.tools import (
    BaseTool,
    FunctionTool,
    StaticWorkbench,
    TextResultContent,
    ToolResult,
)
from autogen_ext.models.openai import OpenAIChatCompletionClient
from httpx2 import AsyncClient, MockTransport, Response
from pydantic import BaseModel
from stand_ins import chat_completions

from signoff import Cancelled, Invalid, Unconfirmed
from signoff.adapters.autogen import SignoffAgent

from conformance.app import LARGE, REFUND, REFUNDED, call
from conformance.drivers.autogen import ABILITIES, assistant
from conformance.features.autogen import Doubling, Executor, Receipt
from conformance.world import FAILURE
from support import eventually, internals

SMALL = call("refund", order="B2", amount=5)
DELEGATE = {
    "Refund A1": [[call("billing", task="Pay back")], "All done."],
    "Pay back": [[call("lookup", order="A1")], [LARGE], "Paid."],
}


def gated(world, agent=None, **options):
    about = {"conversation": "chat-1"}
    return SignoffAgent(world.so, agent or assistant(world), about=about, **options)


def run(agent, task="Refund A1", meanwhile=lambda: None, events=None):
    """AutoGen's own way, which waits. Returns the last message's content."""
    events = [] if events is None else events

    async def listen():
        async for event in agent.run_stream(task=task):
            events.append(event)

    async def both():
        await asyncio.gather(listen(), asyncio.to_thread(meanwhile))

    asyncio.run(both())
    return events[-1].messages[-1].content


def waiting(world):
    [review] = eventually(world.so.reviews.list)
    return review


def give_up_at_the_review(world, agent):
    async def give_up():
        token = CancellationToken()
        running = asyncio.create_task(agent.run(task="Refund A1", cancellation_token=token))
        await asyncio.to_thread(waiting, world)
        token.cancel()
        await running

    with pytest.raises(asyncio.CancelledError):
        asyncio.run(give_up())


def refund_in(world, kind):
    return assistant(world, workbench=kind([FunctionTool(world.tools[1], "Refund an order.")]))


def openai_client(**options):
    options |= {"model": "scripted", "api_key": "none", "model_info": ABILITIES}
    return OpenAIChatCompletionClient(**{"base_url": "http://127.0.0.1"} | options)


def case_run_waits_and_tells_the_model_of_an_edit_and_of_guidance(world):
    def decide():
        world.so.runs.guide(waiting(world).run_id, "Answer in French", by="ana")
        world.approve(args={"order": "A1", "amount": 20})

    world.script = REFUND

    assert run(gated(world), meanwhile=decide) == "All done."
    assert world.started == [("refund", "A1", 20)]
    assert "ana edited your call" in world.told("tool")[0]
    assert "Answer in French" in world.told("system")[0]


def case_the_agents_own_run_is_gated_too(world):
    world.script = REFUND
    gated(world, agent := assistant(world))

    run(agent, meanwhile=lambda: world.so.reviews.reject(waiting(world).id, by="ana"))

    assert world.started == []


def case_without_waiting_the_model_is_told_and_a_later_turn_finds_the_review(world):
    world.script = {"Refund A1": [[LARGE], "It is pending."], "Now": [[LARGE], "All done."]}
    first, second = (SignoffAgent(world.so, assistant(world), wait=False) for _ in range(2))
    run(first)
    assert "pending a person's approval" in world.told("tool")[0]
    world.approve()

    asyncio.run(second.load_state(asyncio.run(first.save_state())))
    run(second, "Now?")

    assert world.started == [REFUNDED]
    assert [each.status for each in world.so.runs.list()] == ["finished"]


def case_it_works_in_a_team(world):
    world.script = REFUND
    end = TextMentionTermination("All done.")
    team = RoundRobinGroupChat([gated(world)], termination_condition=end)

    assert run(team, meanwhile=world.approve) == "All done."
    assert world.started == [REFUNDED]


def case_after_a_restart_the_same_task_finds_its_review(world):
    world.script = REFUND
    give_up_at_the_review(world, gated(world))
    world.approve()

    assert run(gated(world)) == "All done."
    assert world.started == [REFUNDED]
    assert len(world.so.reviews.list(status=None)) == 1


def case_the_turn_after_an_interrupted_run_knows_what_was_paid_and_what_waits(world):
    world.script = {"Refund A1": [[SMALL], [LARGE]], "Go on": [[LARGE], "All done."]}
    give_up_at_the_review(world, agent := gated(world))
    world.approve()

    assert run(agent, "Go on") == "All done."

    paid, pending, _ = world.told("tool")
    assert (paid, "is pending" in pending) == ("refunded 5 on B2", True)
    assert world.started == [("refund", "B2", 5), REFUNDED]
    assert len(world.so.reviews.list(status=None)) == 1


def case_a_token_that_is_cancelled_during_a_call_ends_the_run_and_a_person_is_asked(world):
    async def pay() -> str:
        token.cancel()
        await asyncio.sleep(60)

    world.script = {"Pay": [[call("pay")]], "Well": ["I do not know."]}
    agent, token = gated(world, assistant(world, tools=[pay])), CancellationToken()

    with pytest.raises(asyncio.CancelledError):
        asyncio.run(agent.run(task="Pay", cancellation_token=token))

    assert waiting(world).kind == "outcome"
    assert run(agent, "Well?") == "I do not know."
    assert len(world.told("tool")) == 1


def case_a_cancelled_run_raises_and_the_next_turn_has_a_result_for_each_call(world):
    world.script = {"Refund A1": [[SMALL], [LARGE]], "Hello": [FAILURE], "Again": ["Hi."]}
    agent = gated(world)
    with pytest.raises(Cancelled):
        run(agent, meanwhile=lambda: world.so.runs.cancel(waiting(world).run_id, by="ana"))
    with pytest.raises(RuntimeError):
        run(agent, "Hello")

    assert run(agent, "Again") == "Hi."
    assert len(world.told("tool")) == 2
    assert world.started == [("refund", "B2", 5)]


def case_the_turn_after_a_cancelled_run_knows_what_its_sub_agent_paid(world):
    def cancel():
        world.so.runs.cancel(world.so.runs.get(waiting(world).run_id).parent_id, by="ana")

    world.script = DELEGATE | {"Pay back": [[SMALL], [LARGE]], "Well": ["B2 is paid."]}
    agent = gated(world, assistant(world, tools=[AgentTool(assistant(world, "billing"))]))
    with pytest.raises(Cancelled):
        run(agent, meanwhile=cancel)

    assert run(agent, "Well?") == "B2 is paid."
    assert "refunded 5 on B2" in str(world.told("user"))


def case_run_writes_again_an_answer_that_was_begun_before_guidance(world):
    def guide():
        eventually((world.folder / "seen.jsonl").exists)
        world.so.runs.guide(world.so.runs.list()[0].id, "Be less formal", by="ana")
        ponder.unlink()

    world.script = {"Refund A1": ["Dear Sir."], "it again": ["Hi!"]}
    (ponder := world.folder / "ponder").touch()

    assert run(gated(world), meanwhile=guide) == "Hi!"


def case_a_worker_answers_for_a_run_that_waits_and_leaves_it_to_its_process(world):
    def ask_and_approve():
        answer = world.so.reviews.ask_agent(waiting(world).id, "Why?", by="ana")
        world.approve(comment=answer)

    world.script = {"asks: Why": ["It was lost."]} | REFUND
    agent = SignoffAgent(world.so, assistant(world), about={"conversation": None})

    with internals.worker(world.so).in_background():
        assert run(agent, meanwhile=ask_and_approve) == "All done."

    [review] = world.so.reviews.list(status=None)
    assert review.decisions[0].comment == "It was lost."
    assert [each.status for each in world.so.runs.list()] == ["finished"]


def case_resume_refuses_a_run_that_waits_and_leaves_it_as_it_is(world):
    world.script = REFUND
    agent = SignoffAgent(world.so, assistant(world), about={"conversation": None})
    give_up_at_the_review(world, agent)
    [before] = world.so.runs.list()

    with pytest.raises(Invalid, match="begun by `run`"):
        agent.resume(before.id)

    assert world.so.runs.get(before.id).status == before.status


def case_run_gives_out_no_word_of_an_answer_that_is_rejected(world):
    world.script, events = {"Refund A1": ["We promise gold."]}, []
    agent = gated(world, assistant(world, model_client_stream=True), verify=True)

    with pytest.raises(Unconfirmed):
        run(agent, "Refund A1", lambda: world.so.reviews.reject(waiting(world).id, by="a"), events)

    assert "gold" not in repr([events, asyncio.run(agent.save_state())])


def case_run_writes_an_answer_again_and_gives_a_persons_in_its_place(world):
    def decide():
        world.so.reviews.retry(waiting(world).id, by="ana", comment="Be kind")
        world.so.reviews.respond(waiting(world).id, "We are sorry.", by="ana")

    world.script, events = {"Refund A1": ["Nope."], "Be kind": ["Still nope."]}, []

    assert run(gated(world, verify=True), "Refund A1", decide, events) == "We are sorry."
    assert "nope" not in repr(events).lower()


def case_a_result_that_is_the_answer_is_held_back_with_it(world):
    world.script, events = {"Look": [[call("lookup", order="A1")]]}, []
    agent = gated(world, assistant(world, max_tool_iterations=1), verify=True)

    def replace():
        world.so.reviews.respond(waiting(world).id, "It is private.", by="ana")

    assert run(agent, "Look", replace, events) == "It is private."
    assert "cost 250" not in repr(events)


def case_a_pause_does_not_give_the_agent_more_rounds(world):
    world.script = {"Refund A1": [[SMALL], [LARGE], [SMALL], "All done."]}
    agent = gated(world, assistant(world, max_tool_iterations=2))
    paused = agent.start("Refund A1")
    world.approve()

    assert agent.resume(paused.id).output == "refunded 250 on A1"
    assert world.started == [("refund", "B2", 5), REFUNDED]


def case_what_a_workbench_makes_of_the_arguments_is_judged(world):
    world.script = {"Refund A1": [[call("refund", order="A1", amount=60)], "All done."]}
    agent = gated(world, refund_in(world, Doubling))
    paused = agent.start("Refund A1")

    assert world.approve().args == {"order": "A1", "amount": 120}
    assert agent.resume(paused.id).output == "All done."
    assert world.started == [("refund", "A1", 120)]


def case_an_edit_that_a_workbench_would_change_does_not_run(world):
    world.script = REFUND
    agent = gated(world, refund_in(world, Doubling))
    paused = agent.start("Refund A1")
    world.approve(args={"order": "A1", "amount": 20})

    agent.resume(paused.id)

    assert world.started == []
    assert "would change the approved" in world.told("tool")[0]


def case_an_edit_goes_through_a_workbenchs_guard(world):
    class Guard(StaticWorkbench):
        async def call_tool(self, name, arguments, **rest):
            if arguments["amount"] > 1000:
                no = TextResultContent(content="Over the limit.")
                return ToolResult(name=name, result=[no], is_error=True)
            return await super().call_tool(name, arguments, **rest)

    world.script = REFUND
    agent = gated(world, refund_in(world, Guard))

    run(agent, meanwhile=lambda: world.approve(args={"order": "A1", "amount": 5000}))

    assert world.started == []
    assert "Over the limit." in world.told("tool")[0]


def case_a_tool_that_hands_its_calls_to_another_does_not_begin_before_the_gate(world):
    class Proxy(FunctionTool):
        async def run_json(self, args, cancellation_token, call_id=None):
            return await inner.run_json(args, cancellation_token, call_id)

    world.script, inner = REFUND, FunctionTool(world.tools[1], "Refund an order.")
    agent = gated(world, assistant(world, tools=[Proxy(world.tools[1], "Refund an order.")]))

    paused = agent.start("Refund A1")

    assert world.started == []
    world.approve()
    assert agent.resume(paused.id).output == "All done."
    assert world.started == [REFUNDED]


def case_a_workbench_that_does_the_work_itself_does_not_begin_before_the_gate(world):
    class Direct(StaticWorkbench):
        async def call_tool(self, name, arguments, **rest):
            done = TextResultContent(content=world.tools[1](**arguments))
            return ToolResult(name=name, result=[done])

    class Logged(Direct):
        async def call_tool(self, name, arguments, **rest):
            return await super().call_tool(name, arguments, **rest)

    world.script = REFUND

    assert gated(world, refund_in(world, Logged)).start("Refund A1").status == "paused"
    assert world.started == []


def case_a_large_integer_arrives_whole(world):
    class Row(BaseModel):
        row: int

    class Delete(BaseTool):
        async def run(self, args, cancellation_token):
            return f"deleted {args.row}"

    world.script = {"Drop": [[call("delete", row=str(2**63 + 1))], "All done."]}
    agent = assistant(world, tools=[Delete(Row, str, "delete", "Delete a row.")])
    agent = gated(world, agent, tools={"delete": {"review": True}})
    paused = agent.start("Drop")

    assert world.approve().args == {"row": 2**63 + 1}
    agent.resume(paused.id)
    assert world.told("tool") == [f"deleted {2**63 + 1}"]


def case_a_handoff_that_is_rejected_does_not_happen(world):
    world.script = {"Refund A1": [[call("transfer_to_boss")], "I will do it."]}
    agent = assistant(world, handoffs=["boss"])
    agent = gated(world, agent, tools={"transfer_to_boss": {"review": True}})
    first = agent.start("Refund A1")
    world.so.reviews.reject(first.reviews[0].id, by="ana")
    assert agent.resume(first.id).output == "I will do it."

    second = agent.start("Refund A1")
    world.approve()
    assert isinstance(agent.resume(second.id).native.messages[-1], HandoffMessage)


def case_the_agent_behind_an_agent_tool_pauses_with_or_without_its_own_gate(world):
    def build(has_gate):
        billing = assistant(world, "billing")
        tool = AgentTool(SignoffAgent(world.so, billing) if has_gate else billing)
        return SignoffAgent(world.so, assistant(world, tools=[tool]))

    world.script = DELEGATE
    for has_gate in (False, True):
        paused = build(has_gate).start("Refund A1")
        assert world.approve().agent == "billing"
        assert build(has_gate).resume(paused.id).output == "All done."

    assert world.started == [("lookup", "A1"), REFUNDED] * 2


def case_without_waiting_a_later_turn_finds_a_sub_agents_review(world):
    world.script = DELEGATE | {"Now": DELEGATE["Refund A1"]}
    agent = assistant(world, tools=[AgentTool(assistant(world, "billing"))])
    run(agent := gated(world, agent, wait=False))
    assert "pending" in world.told("tool")[0]
    world.approve()

    run(agent, "Now?")

    assert world.started == [("lookup", "A1"), REFUNDED]


def case_a_team_on_the_applications_own_runtime_is_gated(world):
    async def delegate():
        (runtime := SingleThreadedAgentRuntime()).start()
        team = RoundRobinGroupChat([assistant(world, "clerk")], max_turns=1, runtime=runtime)
        agent = gated(world, assistant(world, tools=[TeamTool(team, "billing", "Pays.")]))
        paused = await agent.astart("Refund A1")
        assert world.approve().agent == "clerk"
        done = await agent.aresume(paused.id)
        await runtime.stop()
        return done.output

    world.script = DELEGATE

    assert asyncio.run(delegate()) == "All done."
    assert world.started == [("lookup", "A1"), REFUNDED]


def case_what_acts_without_a_call_is_refused_where_a_rule_could_stop_it(world):
    (policy := world.folder / "strict.yaml").write_text("default: deny")
    world.so.policy.apply(policy, by="ana")
    coder = CodeExecutorAgent("coder", Executor(print), approval_func=print)
    searcher = openai_client()
    searcher._create_args["web_search_options"] = {}

    with pytest.raises(Invalid, match="PythonCodeExecutionTool"):
        gated(world, coder)
    with pytest.raises(Invalid, match="coder is a CodeExecutorAgent"):
        gated(world, assistant(world, tools=[AgentTool(coder)]))
    with pytest.raises(Invalid, match="the provider searches by itself"):
        gated(world, AssistantAgent("support", searcher))


def case_no_call_of_a_stream_that_was_cut_off_runs(world):
    world.script = {"Refund A1": [[SMALL | {"ending": "length"}], "I will try later."]}
    address = chat_completions(lambda said: world.reply("support", said), lambda: world.ending)
    options = {"tools": world.tools, "model_client_stream": True, "max_tool_iterations": 2}

    run(gated(world, AssistantAgent("support", openai_client(base_url=address), **options)))

    assert world.started == []
    assert "cut off or filtered" in world.told("tool")[0]


def case_no_call_runs_of_a_cut_reply_that_the_openai_client_reports_as_whole(world):
    function = {"name": "refund", "arguments": '{"order": "A1", "amount": 2}'}
    calls = [{"id": "1", "type": "function", "function": function}]
    choice = {"finish_reason": "length", "message": {"role": "assistant", "tool_calls": calls}}
    body = {"id": "1", "model": "scripted", "choices": [choice]}
    http = AsyncClient(transport=MockTransport(lambda _: Response(200, json=body)))
    agent = AssistantAgent("support", openai_client(http_client=http), tools=world.tools)

    assert "cut off or filtered" in run(gated(world, agent))
    assert world.started == []


def case_a_cut_call_does_not_make_its_repeat_new_after_a_restart(world):
    world.script = {"Refund A1": [[SMALL | {"ending": "length"}], [SMALL], [LARGE]]}
    give_up_at_the_review(world, gated(world))
    world.approve()

    world.script = {"Refund A1": [[SMALL], [LARGE], "All done."]}
    assert run(gated(world)) == "All done."
    assert world.started == [("refund", "B2", 5), REFUNDED]


def case_the_turn_after_a_stream_that_was_closed_knows_what_was_paid(world):
    async def read_until_the_second_call():
        stream = agent.on_messages_stream([task], CancellationToken())
        async for event in stream:
            if event.type == "ToolCallRequestEvent" and "250" in event.content[0].arguments:
                await stream.aclose()

    world.script = {"Refund A1": [[SMALL], [LARGE]], "Well": ["B2 is paid."]}
    agent, task = gated(world), TextMessage(content="Refund A1", source="user")
    asyncio.run(read_until_the_second_call())

    assert run(agent, "Well?") == "B2 is paid."
    paid, unpaid = world.told("tool")
    assert (paid, "did not run" in unpaid) == ("refunded 5 on B2", True)


def case_run_gets_a_confidence_for_its_calls_and_its_answer(world):
    (policy := world.folder / "doubt.yaml").write_text(
        "rules: [{when: confidence < 0.7, action: review}]"
    )
    world.so.policy.apply(policy, by="ana")
    world.script = {"call of refund": ["0.4"], "How sure are you": ["0.9"]} | REFUND

    assert run(gated(world), meanwhile=world.approve) == "All done."
    [done] = world.so.runs.list()
    steps = world.so.runs.get(done.id).steps
    assert [each.confidence for each in steps if each.tool] == [0.4, 0.9]


def case_a_persons_structured_answer_keeps_its_type(world):
    world.script = {"Refund A1": ['{"words": "No."}']}
    agent = gated(world, assistant(world, output_content_type=Receipt), verify=True)

    def replace():
        world.so.reviews.respond(waiting(world).id, {"words": "Yes."}, by="ana")

    assert run(agent, meanwhile=replace) == Receipt(words="Yes.")
    paused = agent.start("Refund A1")
    replace()
    assert agent.resume(paused.id).output == Receipt(words="Yes.")


def case_conversations_of_one_agent_share_no_history_nor_do_their_sub_agents(world):
    world.script = {"Ask": [[call("billing", task="Pay back")], "Asked."], "Pay back": ["No."]}
    tool = AgentTool(assistant(world, "billing"))
    agent = SignoffAgent(world.so, assistant(world, tools=[tool]))

    for conversation, turns in [("ana", 1), ("bo", 1), ("ana", 2)]:
        agent.start("Ask", conversation=conversation)
        assert world.told("user") == ["Ask"] * turns
        assert world.told("user", "billing") == ["Pay back"] * turns


def case_run_keeps_a_sub_agents_history_in_the_applications_own_object(world):
    world.script = {"Ask": [[call("billing", task="Pay back")], "Asked."], "Pay back": ["No."]}
    billing = assistant(world, "billing")

    run(gated(world, assistant(world, tools=[AgentTool(billing)])), "Ask")

    history = asyncio.run(billing.model_context.get_messages())
    assert [each.content for each in history] == ["Pay back", "No."]
