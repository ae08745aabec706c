"""Streams from the `openai` package, against a stand-in on loopback."""

import asyncio
import json
import threading

import pytest

from signoff import Signoff

from support.completions import HANG_UP, chunk, chunks, completion
from support.desk import refund_call
from support.streams import Shop, read, text_of

MODEL = "openai:small"
both_ways = pytest.mark.parametrize("how", ["stream", "astream"])


@pytest.fixture
def local(sqlite_url):
    with Signoff(sqlite_url) as so:
        yield so


def test_text_arrives_while_the_model_is_still_writing(local, provider):
    arrived = threading.Event()

    def writing():
        yield chunk(content="Good")
        yield chunk("stop", content=" day." if arrived.wait(10) else " grief.")

    provider.script = [writing()]
    events = Shop(local, MODEL).agent.stream("Hi")

    assert next(events).text == "Good"
    arrived.set()
    assert list(events)[-1].result.output == "Good day."


@both_ways
def test_a_streamed_turn_is_stored_like_any_other(local, provider, how):
    provider.script = [
        completion([refund_call(5), refund_call(6)]),
        completion("已退款。 Done."),
    ] * 2
    shop = Shop(local, MODEL)

    events = read(shop.agent, how, "Go", id="t")

    assert (text_of(events), shop.paid) == ("已退款。 Done.", [5, 6])
    assert local.runs.get("t").messages == shop.agent.start("Go").messages
    assert provider.asked[1] == provider.asked[3] | {"stream": True}


@pytest.mark.parametrize("index", [{"index": 0}, {}])
def test_parallel_calls_that_share_an_index_stay_apart(local, provider, index):
    calls = completion([refund_call(5), refund_call(6)])["choices"][0]["message"]["tool_calls"]
    signed = {"extra_content": {"google": {"thought_signature": "abc"}}}
    stream = [chunk(role="assistant", tool_calls=[call | index | signed]) for call in calls]
    provider.script = [[*stream, chunk("stop")], completion("Done.")]
    shop = Shop(local, MODEL)

    list(shop.agent.stream("Go"))

    assert shop.paid == [5, 6]
    assert provider.asked[1]["messages"][2]["tool_calls"] == [call | signed for call in calls]


def test_interleaved_fragments_find_their_calls_and_thoughts_are_not_text(local, provider):
    def part(index, text):
        function = {"name": "refund", "arguments": text}
        return chunk(tool_calls=[{"index": index, "id": f"c{index}", "function": function}])

    five, six = (json.dumps(refund_call(amount)[1]) for amount in (5, 6))
    thoughts = chunk(reasoning_content="Let me "), chunk(reasoning_content="see.")
    mixed = part(0, five[:9]), part(1, six[:9]), part(0, five[9:]), part(1, six[9:])
    provider.script = [[*thoughts, *mixed, chunk("tool_calls")], completion("Done.")]
    shop = Shop(local, MODEL)

    assert (text_of(shop.agent.stream("Go")), shop.paid) == ("Done.", [5, 6])
    assert provider.asked[1]["messages"][2]["reasoning_content"] == "Let me see."


@both_ways
@pytest.mark.parametrize(
    ("ending", "why"),
    [
        ([HANG_UP], "broke off"),
        ([], "broke off before its end"),
        ([{"error": {"message": "Overloaded"}}], "Overloaded"),
        ([chunk("length")], "limit of tokens"),
        ([chunk("content_filter")], "content_filter"),
        ([chunk("tool_calls"), {"choices": [], "usage": {"completion_tokens": 64}}], "limit"),
    ],
)
def test_a_reply_that_ends_badly_runs_nothing_and_repeats_no_text(
    local, provider, how, ending, why
):
    *calling, _ = chunks(completion(refund_call(5)))
    provider.script = [[chunk(content="I will"), *calling, *ending], completion("Hello.")]
    shop = Shop(local, MODEL, model_options={"max_tokens": 64})

    events = read(shop.agent, how, "Go", conversation="c")

    assert (text_of(events), events[-1].result.status, shop.paid) == ("I will", "failed", [])
    assert why in events[-1].result.error
    assert provider.asked[0]["stream_options"] == {"include_usage": True}
    assert text_of(read(shop.agent, how, "Are you there?", conversation="c")) == "Hello."


@both_ways
def test_a_stream_that_breaks_before_any_text_is_asked_for_again(local, provider, how):
    half = list(chunks(completion(refund_call(5))))[:5]
    provider.script = [[*half, HANG_UP], completion(refund_call(6)), completion("Done.")]
    shop = Shop(local, MODEL)

    assert (text_of(read(shop.agent, how, "Go")), shop.paid) == ("Done.", [6])


def test_a_reply_that_is_asked_for_again_after_a_filter_repeats_no_text(local, provider):
    stopped = completion("I can", "content_filter")
    provider.script = [stopped, stopped, completion("I can help.")]
    agent = Shop(local, MODEL).agent
    agent.start("Go", conversation="c")

    assert text_of(agent.stream("Again", conversation="c")) == "I can help."


def test_slow_replies_take_up_no_threads(local, provider):
    """More of them are open at once than an event loop's pool of threads could hold."""
    everyone = threading.Barrier(40)

    def answer(_):
        yield chunk(content="Hello")
        everyone.wait(60)
        yield chunk("stop", content=".")

    async def chat():
        return text_of([event async for event in agent.astream("Hi")])

    async def main():
        return await asyncio.gather(*(chat() for _ in range(everyone.parties)))

    provider.answer, agent = answer, Shop(local, MODEL).agent

    assert set(asyncio.run(main())) == {"Hello."}
