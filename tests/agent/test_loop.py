import asyncio

import pytest
from pydantic import SecretStr

from signoff import Conflict, Invalid, NotFound
from signoff.testing import ScriptedModel

from support.desk import LOOKUP, check_history, refund_call, words
from support.gate import raised
from support.processes import race


def raw(name, arguments, id="call_1"):
    call = {"id": id, "type": "function", "function": {"name": name, "arguments": arguments}}
    return {"role": "assistant", "content": None, "tool_calls": [call]}


def results(messages):
    return [message["content"] for message in messages if message["role"] == "tool"]


def test_a_run_pauses_and_another_process_finishes_it(so, desk, elsewhere):
    desk.script = [LOOKUP, refund_call(250), "Refunded."]
    assert desk.start().status == "paused"
    [review] = so.reviews.list()
    assert (review.agent, review.message) == ("support", "Refund order A1")

    so.reviews.approve(review.id, by="ana")
    run = elsewhere(desk.resume)

    assert (run.status, run.output) == ("finished", "Refunded.")
    assert desk.ran == [("lookup", "A1"), ("refund", "A1", 250)]
    assert [each["role"] for each in run.messages] == [
        *("user", "assistant", "tool", "assistant", "tool", "assistant")
    ]
    assert desk.resume() == desk.start() == run == so.runs.get("t-1")
    assert len(desk.asked) == 3


def test_racing_resumes_pay_once_and_ask_the_model_once(so, desk, spawn):
    desk.script = [refund_call(250), "Refunded."]
    desk.start()
    so.reviews.approve(so.reviews.list()[0].id, by="ana")

    ends = race([spawn(desk.resume, stops=["the line"]) for _ in range(3)])

    assert "finished" in {run.status for run in ends}
    assert (desk.paid, len(desk.asked)) == ([250], 2)


def test_each_call_of_a_mixed_batch_gets_one_result(so, desk):
    desk.script = [[refund_call(200), refund_call(5), refund_call(300)], "Done."]
    desk.start()
    first, second = so.reviews.list()

    so.reviews.reject(second.id, by="ana", comment="Too much.")
    assert (desk.resume().status, desk.paid) == ("paused", [5])
    so.reviews.approve(first.id, by="ana")

    assert (desk.resume().status, desk.paid) == ("finished", [5, 200])
    one, two, three = results(desk.asked[-1])
    assert (one, two) == ("refunded 200", "refunded 5")
    assert "Too much." in three


@pytest.mark.parametrize(
    ("reply", "told"),
    [
        (raw("refund", '{"order_id": "A1", "amount": '), "not valid JSON"),
        (raw("refund", "null"), "must be a JSON object"),
        (raw("refund", '{"order_id": "A1", "amount": NaN}'), "Nothing ran"),
        (raw("refund", '{"order_id": "A1"}'), "amount"),
        (raw("refund", '{"order_id": "A1", "amount": 5, "to": "me"}'), "to"),
        (raw("wire", "{}"), "There is no tool wire. Your tools: lookup, refund, ask_person."),
        (raw("ask_person", '{"question": "Which?", "options": "a"}'), "must be a list"),
        (raw("ask_person", "{}"), "needs its text"),
    ],
)
def test_a_broken_call_goes_back_to_the_model_and_runs_nothing(so, desk, reply, told):
    desk.script = [reply, "Sorry."]

    assert desk.start().output == "Sorry."

    [result] = results(desk.asked[-1])
    assert result.startswith("Error")
    assert told in result
    assert desk.ran == so.reviews.list(status=None) == []


def test_a_reused_call_id_is_a_new_call(desk):
    same = raw("refund", '{"order_id": "A1", "amount": 5}')
    desk.script = [same, same | {"tool_calls": same["tool_calls"] * 2}, "Done."]

    assert (desk.start().status, desk.paid) == ("finished", [5, 5, 5])


@pytest.mark.parametrize(
    ("action", "given", "told", "paid"),
    [
        ("approve", {"args": refund_call(120)[1]}, ["ana edited", '"amount": 120'], [120]),
        ("reject", {"comment": "Out of warranty."}, ["ana", "Out of warranty."], []),
        ("respond", {"result": "Paid by hand."}, ["did not run", "ana", "Paid by hand."], []),
        ("expire", {}, ["expired"], []),
    ],
)
def test_the_model_is_told_what_really_happened(so, desk, clock, action, given, told, paid):
    desk.script = [refund_call(250), "Noted."]
    desk.start()

    if action == "expire":
        clock.advance("8d")
    else:
        getattr(so.reviews, action)(so.reviews.list()[0].id, by="ana", **given)

    assert (desk.resume().output, desk.paid) == ("Noted.", paid)
    [result] = results(desk.asked[-1])
    assert [each for each in told if each not in result] == []


def test_a_rejected_call_proposed_again_gets_the_same_refusal_unasked(so, desk, elsewhere):
    desk.script = [refund_call(250), refund_call(250, _reason="Please."), refund_call(240)]
    desk.start()
    so.reviews.reject(so.reviews.list()[0].id, by="ana", comment="No.")

    elsewhere(desk.resume)

    first, again = results(desk.asked[-1])
    assert first == again
    assert [each.args["amount"] for each in so.reviews.list(status=None)] == [250, 240]


def test_a_tools_error_goes_to_the_model(so):
    def explode() -> str:
        raise ValueError("no such order")

    model = ScriptedModel(("explode", {}), "It failed.")

    assert so.agent("a", model=model, tools=[explode]).start("Go").output == "It failed."
    assert results(model.requests[-1]) == ["explode raised ValueError: no such order"]


def test_a_model_error_leaves_a_run_that_resumes(so, desk):
    desk.script = [refund_call(5), ConnectionError("overloaded"), "Done."]

    raised(ConnectionError, desk.start)
    failed = so.runs.get("t-1")

    assert (failed.status, failed.error) == ("failed", "ConnectionError: overloaded")
    assert (desk.resume().output, desk.paid) == ("Done.", [5])


def test_a_reply_is_stored_before_any_code_of_the_users_judges_it(desk):
    def interrupt(args):
        raise KeyboardInterrupt

    desk.script, desk.refund = [refund_call(5), "Done."], {"review": interrupt}
    with pytest.raises(KeyboardInterrupt):
        desk.start()
    desk.refund = {}

    assert (desk.resume().output, desk.paid, len(desk.asked)) == ("Done.", [5], 2)


@pytest.mark.parametrize(("brake", "status"), [("hold", "held"), ("cancel", "cancelled")])
def test_a_brake_while_the_model_thinks_stops_its_call(so, desk, brake, status):
    desk.script = [refund_call(5), "Done."]
    own, agent = desk.open(lambda _: desk.asked or getattr(so.runs, brake)("t-1", by="ana"))
    with own:
        assert (agent.start("Refund", id="t-1").status, desk.paid) == (status, [])
        if brake == "hold":
            so.runs.release("t-1", by="ana")
            assert (agent.resume("t-1").output, desk.paid, len(desk.asked)) == ("Done.", [5], 2)


def test_the_step_limit_returns_a_run_that_resumes(desk):
    desk.script, desk.options = [LOOKUP] * 3 + ["Done."], {"max_steps": 2}

    stopped = desk.start()

    assert (stopped.status, len(desk.asked)) == ("failed", 2)
    assert "max_steps" in stopped.error
    assert desk.resume().output == "Done."


def test_a_kill_in_a_call_asks_a_person_and_the_model_gets_their_answer(so, desk, spawn, clock):
    desk.script = [refund_call(5), "Done."]
    spawn(desk.start, stops=["refund"]).wait_at("refund").kill()
    clock.advance("1h")

    assert desk.resume().status == "paused"
    [review] = so.reviews.list(kind="outcome")
    so.reviews.respond(review.id, "receipt 9", by="ana")

    assert (desk.resume().output, desk.paid) == ("Done.", [])
    assert "receipt 9" in results(desk.asked[-1])[0]


def test_the_next_turn_sees_the_earlier_ones(so, desk):
    desk.script = [refund_call(250), "Refunded.", "You are welcome.", "Hello."]
    desk.start(conversation="c-7")
    so.reviews.approve(so.reviews.list()[0].id, by="ana")
    desk.resume()

    desk.start("t-2", "Thanks", conversation="c-7")
    desk.start("t-3", "Hi", conversation="c-8")

    second, other = ([each["content"] for each in sent[1:]] for sent in desk.asked[-2:])
    assert second == ["Refund order A1", None, "refunded 250", "Refunded.", "Thanks"]
    assert other == ["Hi"]


def test_a_long_history_is_a_summary_and_its_last_steps(so, desk):
    looks = [[("lookup", {"order_id": f"B{n}"}), LOOKUP] for n in range(12)]
    desk.script, desk.options = [*looks, refund_call(250), "Done."], {"window": 10}
    desk.start()
    before = desk.asked[-1]
    so.reviews.approve(so.reviews.list()[0].id, by="ana")

    run = desk.resume()

    assert max(len(sent) for sent in desk.asked) <= 1 + 10
    assert "order B0 cost 300" in desk.asked[-1][1]["content"]
    assert desk.asked[-1][2]["content"] == before[2]["content"] == "Refund order A1"
    assert len(results(run.messages)) == 25


def test_a_model_writes_each_summary_once_across_turns(so):
    written, sent = [], []

    def summarizer(messages, tools):
        check_history(messages)
        written.append(words(messages))
        return {"role": "assistant", "content": f"summary {len(written)}"}

    def model(messages, tools):
        sent.append(words(messages[1:]))
        return {"role": "assistant", "content": "ok"}

    agent = so.agent("chat", model=model, window=6, summarizer=summarizer)
    for turn in range(8):
        agent.start(f"turn {turn}", conversation="c")

    assert len(written) == 3
    assert "turn 0" in written[0]
    assert "summary 1" in written[1]
    assert "summary 3" in sent[-1]
    assert "turn 0" not in written[1] + sent[-1]


def test_a_reason_and_a_confidence_reach_the_policy_and_the_reviewer(so, desk):
    desk.refund = {"review": "confidence < 0.7"}
    sure, unsure = refund_call(5, _confidence=0.9), refund_call(6, _confidence=0.4, _reason="Late.")
    desk.script = [sure, unsure]

    desk.start()

    [review] = so.reviews.list()
    assert (review.agent_reason, review.confidence) == ("Late.", 0.4)
    assert (review.args, desk.paid) == (refund_call(6)[1], [5])


def test_the_agent_asks_a_person(so, desk, elsewhere):
    desk.script = [("ask_person", {"question": "Which?", "options": ["A1", "B2"]}), "B2 it is."]
    desk.start()
    [review] = so.reviews.list(kind="question")
    assert "unsure" in desk.asked[0][0]["content"]

    raised(Invalid, so.reviews.respond, review.id, "C3", by="ana")
    so.reviews.respond(review.id, "B2", by="ana")

    assert elsewhere(desk.resume).output == "B2 it is."
    assert results(desk.asked[-1]) == ["ana, a person, answered: B2"]


def test_async_tools_and_models_run_on_the_callers_loop(so):
    loops = []
    script = ScriptedModel(("send", {"to": "bo"}), "Sent.")

    async def model(messages, tools):
        return script(messages, tools)

    @so.tool(review=True)
    async def send(to: str) -> str:
        loops.append(asyncio.get_running_loop())
        return "sent"

    agent = so.agent("mailer", model=model, tools=[send])

    async def main():
        raised(Invalid, agent.start, "Write to Bo", match="astart")
        waiting = asyncio.create_task(agent.astart("Write to Bo", wait=True))
        while not (pending := so.reviews.list()):
            await asyncio.sleep(0.01)
        so.reviews.approve(pending[0].id, by="ana")
        assert (await waiting).output == "Sent."
        assert loops == [asyncio.get_running_loop()]

    asyncio.run(main())


def test_the_agent_explains_itself_without_its_secrets_and_changes_nothing(so):
    @so.tool(review=True)
    def log_in(user: str, password: SecretStr) -> None:
        raise AssertionError

    offered = []
    script = ScriptedModel(("log_in", {"user": "bo", "password": "hunter2"}), "Bo asked.", "Yes.")
    agent = so.agent("a", model=lambda m, t: offered.append(t) or script(m, t), tools=[log_in])
    before, [review] = agent.start("Log in"), so.reviews.list()

    assert so.reviews.ask_agent(review.id, "Why?", by="ana") == "Bo asked."
    assert so.reviews.ask_agent(review.id, "Sure?", by="cy") == "Yes."

    check_history(script.requests[-1])
    assert "hunter2" not in str(script.requests[-1])
    assert (offered[1:], so.runs.get(before.id)) == ([[], []], before)
    kept = [(each.by, each.question, each.answer) for each in so.reviews.get(review.id).exchanges]
    assert kept == [("ana", "Why?", "Bo asked."), ("cy", "Sure?", "Yes.")]


def test_mistakes_in_setting_up_are_named(so, desk):
    model = ScriptedModel("Hi.")
    raised(Invalid, so.agent, "a", model="gpt", match="openai:NAME")
    raised(Invalid, so.agent, "a", model=model, tool=[], match="no option 'tool'")
    raised(Invalid, so.agent, "a", model=model, tools=["refund"], match="must be functions")
    raised(Invalid, so.agent("a", model=lambda *_: "Hi").start, "Go", match="assistant message")
    raised(NotFound, so.agent("a", model=model).resume, "nope")
    so.agent("a", model=model).start("Go", id="t-1")
    raised(Conflict, desk.resume, match="agent 'a'")


@pytest.mark.parametrize(("said", "status"), [("0.95", "finished"), ("0.3", "paused")])
def test_the_model_is_asked_how_sure_it_is_of_an_answer_if_a_rule_reads_that(so, said, status):
    model = ScriptedModel("It ships on Monday.", said)

    run = so.agent("support", model=model, verify="confidence < 0.7").start("When?")

    assert (run.status, run.steps[-1].confidence) == (status, float(said))
    assert model.requests[-1][-2] == {"role": "assistant", "content": "It ships on Monday."}
