"""Conversations, interrupted turns and sub-agents."""

from contextlib import suppress

import pytest

from conformance.app import LARGE, REFUND, REFUNDED, call, paused, shows
from conformance.host import Crash
from conformance.world import FAILURE


@shows("Many turns on one thread")
def test_each_turn_is_a_run_and_sees_the_turns_before(app, so):
    app.open(REFUND | {"Once more": REFUND["Refund A1"], "Thanks": ["You are welcome."]})
    for text in ("Refund A1", "Once more"):
        assert app.start(text) is None
        so.reviews.approve(app.pending()[0].id, by="ana")
        assert app.resume() == "All done."

    assert app.start("Thanks") == "You are welcome."
    assert app.started == [REFUNDED, REFUNDED]
    assert app.told("user") == ["Refund A1", "Once more", "Thanks"]
    runs = so.runs.list(conversation="chat-1")
    assert [run.status for run in runs] == ["finished"] * 3
    assert [each["content"] for each in runs[1].messages] == ["Once more", "All done."]


@shows("A sub-agent")
def test_an_approval_reaches_a_sub_agent(app, so):
    script = {
        "Refund A1": [[call("billing", request="Pay back")], "All done."],
        "Pay back": [[call("lookup", order="A1")], [LARGE], "Paid back."],
    }
    app.open(script)
    assert app.start("Refund A1") is None
    [review] = app.pending()
    child = so.runs.get(review.run_id)
    assert (review.agent, child.parent_id) == ("billing", app.run.id)
    assert "Pay back" in str(child.messages)

    so.reviews.approve(review.id, by="ana")

    assert app.resume() == "All done."
    assert app.started == [("lookup", "A1"), REFUNDED]
    assert "Paid back." in app.told("tool")[0]
    assert [run.status for run in so.runs.list()] == ["finished", "finished"]


SMALL = call("refund", order="B2", amount=5)


def cancel(app, so):
    so.runs.cancel(app.run.id, by="bo")
    if app.process.busy:
        with suppress(Crash):
            app.process.receive()


@shows("An interrupted turn is remembered")
def test_the_turn_after_a_cancelled_one_knows_what_was_paid(app, so):
    app.open({"Refund both": [[SMALL], [LARGE], "All done."], "Only B2": ["It is paid."]})
    assert app.start("Refund both") is None
    cancel(app, so)

    assert app.start("Only B2") == "It is paid."

    assert app.started == [("refund", "B2", 5)]
    assert app.told("tool")[0] == "refunded 5 on B2"
    assert len(app.told("tool")) == 2


@shows("An interrupted turn is remembered")
def test_the_turn_after_a_cancelled_one_knows_what_its_sub_agent_paid(app, so):
    script = {"Refund both": [[call("billing", request="Pay back")], "All done."]}
    app.open(script | {"Pay back": [[SMALL], [LARGE], "Paid back."], "Only B2": ["It is paid."]})
    assert app.start("Refund both") is None
    cancel(app, so)

    assert app.start("Only B2") == "It is paid."

    assert app.started == [("refund", "B2", 5)]
    assert "refunded 5 on B2" in str(app.told())


@shows("An interrupted turn is remembered")
def test_the_turn_after_a_providers_error_knows_what_was_paid(app):
    app.open({"Refund B2": [[SMALL], FAILURE], "Did it work": ["It did."]})
    with suppress(Crash):
        app.start("Refund B2")

    assert app.start("Did it work") == "It did."

    assert app.started == [("refund", "B2", 5)]
    assert app.told("tool") == ["refunded 5 on B2"]


@shows("A new message leaves a review waiting")
@pytest.mark.parametrize("approved_first", [False, True])
def test_a_new_message_neither_cancels_a_review_nor_loses_its_call(app, so, approved_first):
    review = paused(app, REFUND | {"Any news": ["I will tell you."], "Thanks": ["Goodbye."]})
    if approved_first:
        so.reviews.approve(review.id, by="ana")

    app.start("Any news")

    if not approved_first:
        assert "Any news" in app.told("user")[-1]
        [told] = app.told("tool")
        assert "pending" in told
        [waiting] = app.pending()
        assert (app.started, waiting.id) == ([], review.id)
        assert [each.text for each in waiting.said_since] == ["Any news", "I will tell you."]
        so.reviews.approve(review.id, by="ana")
    app.process.ask("resume", review.run_id)
    assert app.started == [REFUNDED]
    assert str(app.told()).count("Refund A1") == 1
    assert app.start("Thanks") == "Goodbye."
    assert "refunded 250 on A1" in str(app.told())
    assert app.started == [REFUNDED]
    assert {run.status for run in so.runs.list()} == {"finished"}


@shows("A new message leaves a review waiting")
def test_a_call_that_the_next_turn_repeats_is_not_asked_for_twice(app, so):
    review = paused(app, REFUND | {"Any news": [[LARGE], "I will tell you."]})

    assert app.start("Any news") == "I will tell you."

    assert "still pending in an earlier turn" in app.told("tool")[-1]
    assert (app.started, [each.id for each in so.reviews.list()]) == ([], [review.id])


@shows("A new message leaves a review waiting")
@pytest.mark.parametrize("calls", [[], [[SMALL]]], ids=["at once", "after a call"])
@pytest.mark.parametrize("is_rejected", [False, True], ids=["held", "rejected"])
def test_the_next_turn_is_not_given_an_answer_that_has_not_gone_out(app, so, calls, is_rejected):
    script = {"Refund A1": [*calls, "Use code VIP90."], "Any news": ["Not yet."]}
    app.open(script, verify="result.contains('VIP')")
    assert app.start("Refund A1") is None
    if is_rejected:
        so.reviews.reject(app.pending()[0].id, by="ana")
        with suppress(Crash):
            app.resume()

    assert app.start("Any news") == "Not yet."

    assert "VIP90" not in str(app.told())
    assert "Refund A1" in str(app.told())
    assert app.told("tool") == ["refunded 5 on B2"] * len(calls)
