"""A customer changes their mind while a call waits, and they or the agent take it back."""

import pytest

from conformance.app import LARGE, NEWS, REFUNDED, call, ending, forgets, shows, text

DELEGATES = {
    "Refund A1": [[call("billing", request="Pay back")], "All done."],
    "Pay back": [[LARGE], "Paid back."],
}


@shows("A live chat")
def test_the_agent_can_withdraw_a_call_only_while_one_is_pending(app, so, tmp_path):
    app.open(NEWS)
    app.say("Refund A1", id="t")
    [review], own = app.pending(), app.offered
    app.open(NEWS | forgets(review.id))
    (strict := tmp_path / "strict.yaml").write_text(
        "default: deny\nrules: [{tools: [final_answer], action: allow}]"
    )
    so.policy.apply(strict, by="ana")

    assert text(app.say("Forget it")) == "Dropped."

    assert "refund is withdrawn" in app.told("tool")[-1]
    assert (so.reviews.get(review.id).withdrawn_by, app.started) == ("agent", [])
    assert text(app.follow("t")) == ""
    assert text(app.say("Thanks")) == "Goodbye."
    assert "withdraw_call" not in own
    assert app.offered == own or app.framework.name == "claude"
    assert {run.status for run in so.runs.list()} == {"finished"}


@shows("A live chat")
def test_the_agent_withdraws_a_call_and_asks_for_another_in_one_reply(app, so):
    app.open(NEWS)
    app.say("Refund A1")
    [first] = app.pending()
    app.say("Any news")
    assert "withdraw_call" in app.offered
    both = [call("withdraw_call", review_id=first.id), call("refund", order="A1", amount=200)]
    app.open(NEWS | {"Make it 200": [both, "Changed."]})

    app.say("Make it 200", id="u")
    app.say("Any news")

    [second] = app.pending()
    assert "is withdrawn" in app.told("tool")[-2]
    so.reviews.approve(second.id, by="ana")
    assert ending(app.follow("u"))[0] == "finished"
    assert app.started == [("refund", "A1", 200)]


@shows("A live chat")
@pytest.mark.parametrize("kind", ["approved", "a sub-agent's"])
def test_the_model_is_told_the_review_by_which_it_can_withdraw_a_call(app, so, kind):
    script = NEWS | (DELEGATES if kind == "a sub-agent's" else {})
    app.open(script)
    app.say("Refund A1", id="t")
    [review] = app.pending()
    if kind == "approved":
        so.reviews.approve(review.id, by="ana")
    app.open(script | forgets(review.id))

    app.say("Any news")
    assert review.id in str(app.told())
    assert text(app.say("Forget it")) == "Dropped."

    assert "refund is withdrawn" in app.told("tool")[-1]
    assert (ending(app.follow("t"))[0], app.started) == ("finished", [])
    assert text(app.say("Thanks")) == "Goodbye."
    assert {run.status for run in so.runs.list()} == {"finished"}


@shows("A live chat")
def test_the_model_learns_that_the_customer_has_withdrawn_a_call(app, so):
    app.open(NEWS)
    app.say("Refund A1", id="t")
    app.say("Any news")

    so.reviews.withdraw(app.pending()[0].id, by="uma")

    assert (ending(app.follow("t"))[0], app.started) == ("finished", [])
    assert text(app.say("Thanks")) == "Goodbye."
    assert "withdrew it" in str(app.told())


@shows("A live chat")
def test_the_agent_cannot_withdraw_a_call_of_another_conversation(app, so):
    app.open(NEWS)
    app.say("Refund A1", id="theirs", conversation="chat-2", requested_by="vic")
    [theirs] = app.pending()
    app.say("Refund A1")
    app.open(NEWS | forgets(theirs.id))

    assert text(app.say("Forget it")) == "Dropped."

    assert "no call of this conversation" in app.told("tool")[-1]
    assert theirs in app.pending(2)
    so.reviews.approve(theirs.id, by="ana")
    assert (ending(app.follow("theirs"))[0], app.started) == ("finished", [REFUNDED])


@shows("A live chat")
def test_the_words_before_and_after_a_withdrawal_do_not_run_together(app):
    app.open(NEWS)
    app.say("Refund A1")
    withdraws = call("withdraw_call", review_id=app.pending()[0].id) | {"says": "One moment."}
    app.open({"Forget it": [[withdraws], "Dropped."]})

    assert text(app.say("Forget it")) == "One moment.\n\nDropped."
