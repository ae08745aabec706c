"""`stream` and `astream`: what they yield, what they hold back, and readers that leave."""

import asyncio
import threading

import pytest
from pydantic import BaseModel, SecretStr

from signoff import Invalid, NotFound, Signoff, Unconfirmed
from signoff.testing import ScriptedModel

from support import eventually
from support.desk import refund_call
from support.streams import Shop, read, text_of

SECRET = "The code is 1234."


def saying(text, *calls):
    return ScriptedModel(list(calls))([], []) | {"content": text}


def outline(events):
    return [(each.type, each.tool, each.step) for each in events if each.type != "text"]


@pytest.fixture
def local(sqlite_url):
    with Signoff(sqlite_url) as so:
        yield so


@pytest.mark.parametrize("how", ["stream", "astream"])
def test_a_stream_tells_of_text_calls_and_a_pause_and_then_of_the_rest(url, how):
    script = saying("One moment. ", refund_call(5), refund_call(250)), "Both are refunded."
    with Signoff(url) as so:
        first = read(Shop(so, ScriptedModel(*script)).agent, how, "Refund A1", id="t")
        [review] = so.reviews.list()
        so.reviews.approve(review.id, by="ana", args=review.args | {"amount": 200})
    with Signoff(url) as so:
        shop = Shop(so, ScriptedModel(*script))
        second = read(shop.agent, how, id="t")

    assert outline(first) == [
        *[("call", "refund", 3), ("result", "refund", 3)],
        *[("call", "refund", 4), ("review", "refund", 4), ("end", None, None)],
    ]
    assert (text_of(first), first[-2].review_id) == ("One moment. ", review.id)
    assert first[-1].result.status == "paused"
    call, result = [each for each in second if each.step == 4]
    assert (call.args["amount"], shop.paid) == (250, [200])
    assert "refunded 200" in result.text
    assert [each.text for each in second if each.type == "text"] == ["Both", " are", " refunded."]
    assert second[-1].result.output == "Both are refunded."
    assert {each.run_id for each in first + second} == {"t"}


def test_a_call_is_reported_before_it_runs_with_its_secrets_masked(local):
    reported = threading.Event()

    def sign_in(password: SecretStr) -> bool:
        return reported.wait(10)

    model = ScriptedModel(("sign_in", {"password": "hunter2"}), "Done.")
    events = local.agent("a", model=model, tools=[sign_in]).stream("Go")

    assert "hunter2" not in repr(next(events))
    reported.set()
    assert next(events).text == "true"
    assert list(events)[-1].result.status == "finished"


def test_a_secret_in_a_result_reaches_the_model_and_not_the_stream(local):
    class Account(BaseModel):
        name: str
        password: SecretStr

    def register() -> Account:
        return Account(name="bo", password="hunter2")

    model = ScriptedModel(("register", {}), "Done.")
    events = list(local.agent("a", model=model, tools=[register]).stream("Go"))

    assert events[1].text == '{"name": "bo", "password": "********"}'
    assert "hunter2" in model.requests[-1][-1]["content"]


def test_a_reply_that_is_written_again_after_guidance_is_set_apart(local):
    def model(messages, tools):
        if "Be polite." in messages[0]["content"]:
            yield from ("No, ", "sorry.")
        else:
            yield "No."
            local.runs.guide("t", "Be polite.", by="ana")

    events = list(local.agent("a", model=model).stream("Go", id="t"))

    assert (text_of(events), events[-1].result.output) == ("No.\n\nNo, sorry.", "No, sorry.")


def test_every_waiting_call_has_its_review_and_a_rejected_one_its_result(local):
    agent = Shop(local, ScriptedModel([refund_call(250), refund_call(300)], "Sorry.")).agent
    waiting = [each.review_id for each in agent.stream("Go", id="t") if each.type == "review"]
    local.reviews.reject(waiting[0], by="ana")

    events = list(agent.stream(id="t"))

    assert outline(events)[:-1] == [
        *[("call", "refund", 3), ("result", "refund", 3)],
        *[("call", "refund", 4), ("review", "refund", 4)],
    ]
    assert "rejected" in events[1].text


def test_a_sub_agent_shows_its_review_but_not_its_words(local):
    child = Shop(local, ScriptedModel(saying("Hmm.", refund_call(250)))).agent
    lead = local.agent("lead", model=ScriptedModel(("shop", {"task": "Refund"})), tools=[child])

    events = list(lead.stream("Go"))

    [review] = local.reviews.list()
    assert [each.type for each in events] == ["call", "review", "end"]
    assert (events[1].review_id, events[1].run_id) == (review.id, review.run_id)


def test_a_stream_that_waits_reports_the_review_and_goes_on_after_the_decision(local):
    seen = []
    for event in Shop(local, ScriptedModel(refund_call(250), "Done.")).agent.stream("Go", wait=30):
        seen.append(event.type)
        if event.type == "review":
            local.reviews.approve(event.review_id, by="ana")

    assert seen == ["call", "review", "result", "text", "end"]


@pytest.fixture(params=["option", "function", "policy"])
def careful(request, sqlite_url, tmp_path):
    """An agent whose answer is held if it has a code in it."""
    condition = "result.contains('code')"
    policy = tmp_path / "policy.yaml"
    policy.write_text(
        f'rules:\n- name: codes\n  tools: [final_answer]\n  action: verify\n  when: "{condition}"\n'
    )
    verify = {"option": condition, "function": lambda args: "code" in args["answer"]}
    with Signoff(sqlite_url, policy=policy if request.param == "policy" else None) as so:
        yield so, lambda *script: Shop(so, ScriptedModel(*script), verify=verify.get(request.param))


def test_an_answer_that_may_be_held_comes_whole_once_it_is_released(careful):
    so, shop = careful
    agent = shop(saying("Looking.", refund_call(5)), SECRET).agent

    held = list(agent.stream("Go", id="t"))
    so.reviews.approve(held[-2].review_id, by="ana")

    assert (text_of(held), held[-2].tool) == ("Looking.", "final_answer")
    assert "1234" not in repr(held)
    assert [each.text for each in agent.stream(id="t")] == [SECRET, None]
    assert [each.text for each in shop("All is well.").agent.stream("Go")] == ["All is well.", None]


def test_an_answer_that_is_rejected_replaced_or_sent_back_is_never_streamed(careful):
    so, shop = careful
    agent, seen = shop(SECRET, "I cannot say.").agent, []
    reviews = [list(agent.stream("Go", id=id))[-2].review_id for id in "abc"]
    so.reviews.reject(reviews[0], by="ana")
    so.reviews.respond(reviews[1], "Ask the desk.", by="ana")
    so.reviews.retry(reviews[2], by="ana")

    with pytest.raises(Unconfirmed):
        seen += agent.stream(id="a")
    seen += [*agent.stream(id="b"), *agent.stream(id="c")]

    assert text_of(seen) == "Ask the desk.I cannot say."
    assert "1234" not in repr(seen)


def test_a_call_that_ran_is_remembered_when_its_answer_is_rejected(careful):
    so, shop = careful
    first = shop(refund_call(250), SECRET)
    paused = list(first.agent.stream("Go", id="t", conversation="c"))
    so.reviews.approve(paused[-2].review_id, by="ana")
    so.reviews.reject(list(first.agent.stream(id="t"))[-2].review_id, by="ana")
    with pytest.raises(Unconfirmed):
        list(first.agent.stream(id="t"))

    model = ScriptedModel("", "", "It is paid.")
    later = Shop(so, model).agent.start("Well?", conversation="c")

    assert (later.output, first.paid) == ("It is paid.", [250])
    assert "refunded 250" in [each["content"] for each in model.requests[0]]


def test_an_answer_that_is_only_sampled_is_streamed(local):
    agent = local.agent("a", model=ScriptedModel("Good day."), sample=1)

    assert [each.text for each in agent.stream("Hi")] == ["Good", " day.", None]


def test_a_turn_goes_on_when_its_reader_stops_reading(local):
    left = threading.Event()
    agent = Shop(local, ScriptedModel(refund_call(5), "Done."), during=lambda: left.wait(10)).agent

    events = agent.stream("Go", id="t")
    assert next(events).type == "call"
    events.close()
    left.set()

    eventually(lambda: local.runs.get("t").output == "Done.")


def test_a_reader_that_is_cancelled_cuts_off_no_call(local):
    async def main():
        started, cancelled, paid = asyncio.Event(), asyncio.Event(), []

        async def pay() -> None:
            started.set()
            await cancelled.wait()
            paid.append(True)

        model = ScriptedModel(("pay", {}), "Done.")
        agent = local.agent("a", model=model, tools=[pay])

        async def reader():
            async for _ in agent.astream("Go", id="t"):
                pass

        task = asyncio.create_task(reader())
        await started.wait()
        task.cancel()
        await asyncio.wait([task])
        cancelled.set()
        while (run := local.runs.get("t")).status == "running":
            await asyncio.sleep(0.01)
        return run.output, paid

    assert asyncio.run(main()) == ("Done.", [True])


def test_turns_that_wait_for_their_model_take_no_thread_each(local):
    async def main():
        everyone, threads = asyncio.Barrier(100), []

        async def model(messages, tools):
            await everyone.wait()
            threads.append(threading.active_count())
            yield "Hello."

        async def chat():
            return text_of([event async for event in agent.astream("Hi")])

        agent = local.agent("a", model=model)
        return set(await asyncio.gather(*(chat() for _ in range(100)))), max(threads)

    before = threading.active_count()
    answers, most = asyncio.run(main())

    assert answers == {"Hello."}
    assert most < before + 40


def test_a_turn_whose_event_loop_ends_is_left_for_another_process(local):
    async def slow(messages, tools):
        yield "One"
        await asyncio.Event().wait()

    async def main():
        return await anext(local.agent("a", model=slow).astream("Go", id="t"))

    assert asyncio.run(main()).text == "One"
    assert local.runs.get("t").status == "paused"
    assert local.agent("a", model=ScriptedModel("Done.")).resume("t").output == "Done."


@pytest.mark.parametrize("how", ["stream", "astream"])
def test_a_function_streams_by_yielding(local, how):
    def words(messages, tools):
        yield from ("Good ", "day.")

    async def awords(messages, tools):
        for word in words(messages, tools):
            yield word

    for model in (words, awords):
        agent = local.agent("a", model=model)
        assert [each.text for each in read(agent, how, "Hi")] == ["Good ", "day.", None]
        assert agent.start("Hi").output == "Good day."
    plain = local.agent("a", model=lambda *_: {"role": "assistant", "content": "Good day."})
    assert [each.text for each in read(plain, how, "Hi")] == ["Good day.", None]


def test_a_stream_needs_a_prompt_or_a_run(local):
    agent = local.agent("a", model=ScriptedModel())

    with pytest.raises(Invalid, match="needs a goal"):
        list(agent.stream())
    with pytest.raises(NotFound, match="gone"):
        list(agent.stream(id="gone"))
