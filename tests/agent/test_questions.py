"""A question to a model that hangs ends at its deadline, and delays no other."""

import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from signoff import Signoff, Unavailable
from signoff.testing import ScriptedModel

from support import internals
from support.gate import Shop, event_types, raised


@pytest.fixture
def hangs():
    """Set once the model has begun to hang."""
    return threading.Event()


@pytest.fixture(params=["sync", "async"])
def review(request, so, hangs):
    over = threading.Event()

    def reply(messages, tools):
        if tools:
            return ScriptedModel(("refund", {"order_id": "A1", "amount": 250}))(messages, tools)
        if "Hang" not in messages[-1]["content"]:
            return {"content": "It arrived broken."}
        return hangs.set()

    def sync(messages, tools):
        return reply(messages, tools) or over.wait()

    async def not_sync(messages, tools):
        return reply(messages, tools) or await asyncio.Event().wait()

    model = sync if request.param == "sync" else not_sync
    so.agent("support", model=model, tools=[Shop(so, review=True).refund]).start("Go", id="t-1")
    yield so.reviews.list()[0]
    over.set()


def test_a_question_asked_in_the_agents_own_process_ends(so, review, hangs, clock):
    with ThreadPoolExecutor() as threads:
        asking = threads.submit(so.reviews.ask_agent, review.id, "Hang?", by="ana")
        assert hangs.wait(30)
        clock.advance("61s")
        raised(Unavailable, asking.result, 30, match="no reply within a minute")

    assert "review.explained" in event_types(so, "t-1")
    assert so.reviews.ask_agent(review.id, "Why?", by="ana") == "It arrived broken."


def test_a_worker_answers_the_next_question_meanwhile_and_can_stop(so, url, review, hangs):
    with Signoff(url) as elsewhere, ThreadPoolExecutor() as threads:
        with internals.worker(so).in_background():
            asking = threads.submit(elsewhere.reviews.ask_agent, review.id, "Hang?", by="ana")
            assert hangs.wait(30)
            assert elsewhere.reviews.ask_agent(review.id, "Why?", by="bo") == "It arrived broken."
            assert not asking.done()
        raised(Unavailable, asking.result, 30, match="worker was stopped")


@pytest.mark.parametrize("review", ["sync"], indirect=True)
def test_a_question_whose_worker_died_ends_and_can_be_asked_again(so, review, clock):
    internals.ask_a_dead_worker(so, "support", review, "Why?")

    clock.advance("61s")

    assert "within a minute" in so.reviews.get(review.id).exchanges[0].error
    assert so.reviews.ask_agent(review.id, "Why?", by="ana") == "It arrived broken."
    assert [each.answer for each in so.reviews.get(review.id).exchanges] == [
        None,
        "It arrived broken.",
    ]
