"""Guidance, holds, goals, rewinds and questions in each framework."""

from contextlib import suppress

import pytest

from signoff import Conflict, Invalid, Unavailable

from conformance.app import LARGE, REFUNDED, call, paused, shows
from conformance.host import Crash
from conformance.world import lines
from support import eventually


@shows("Guidance reaches the model")
def test_guidance_reaches_the_model(app, so):
    review = paused(app)
    so.runs.guide(review.run_id, "Answer in French", by="ana")
    so.reviews.approve(review.id, by="ana")

    assert app.resume() == "All done."
    assert any("Answer in French" in text for text in app.told())


@shows("Guidance reaches the model")
@pytest.mark.parametrize("held", [False, True])
def test_guidance_comes_before_the_calls_that_were_planned_without_it(app, so, held):
    old = [call("refund", order=order, amount=90) for order in ("A1", "B2")]
    new = [call("refund", order="A1", amount=5)]
    app.open({"Look": [[call("lookup", order="A1")], old, new, "All done."]})
    (app.folder / "stall").touch()
    app.process.send("start", "Look", "chat-1")
    eventually(lambda: app.started)
    (app.folder / "ponder").touch()
    (app.folder / "stall").unlink()
    eventually(lambda: app.told("tool"))

    if held:
        so.runs.hold(app.run.id, by="ana")
        (app.folder / "ponder").unlink()
        assert app.framework.waits or app.settle() is None
    so.runs.guide(app.run.id, "Give 5 only", by="ana")
    if held:
        so.runs.release(app.run.id, by="ana")
    (app.folder / "ponder").unlink(missing_ok=True)

    assert app.resume() == "All done."
    assert app.started == [("lookup", "A1"), ("refund", "A1", 5)]
    replanned = lines(app.folder / "seen.jsonl")[-2]["messages"]
    assert any("Give 5 only" in text for _, text in replanned)


@shows("Hold and cancel")
def test_a_hold_stops_the_agent_at_its_next_call(app, so):
    app.open({"Look": [[call("lookup", order="A1")], [call("lookup", order="B2")], "All done."]})
    (app.folder / "stall").touch()
    app.process.send("start", "Look", "chat-1")
    eventually(lambda: app.started)
    so.runs.hold(app.run.id, by="ana")
    (app.folder / "stall").unlink()

    if app.framework.waits:
        eventually(lambda: app.told("tool"))
        assert not any(app.process.has_replied() for _ in range(30))
    else:
        assert app.settle() is None
        assert app.resume() is None
    assert app.started == [("lookup", "A1")]
    so.runs.release(app.run.id, by="ana")

    assert app.resume() == "All done."
    assert app.started == [("lookup", "A1"), ("lookup", "B2")]


@shows("Hold and cancel")
def test_a_cancelled_run_makes_no_further_call(app, so):
    review = paused(app, {"Refund A1": [[LARGE], [call("lookup", order="A1")], "All done."]})
    so.runs.cancel(review.run_id, by="ana")

    with suppress(Crash):
        app.resume()

    assert (app.started, app.run.status) == ([], "cancelled")


LOOK_THEN_REFUND = {"Refund A1": [[call("lookup", order="A1")], [LARGE], "All done."]}


def waiting_after_a_lookup(app, script=LOOK_THEN_REFUND):
    """The number of the lookup's step, and the refund's review."""
    app.open(script, tools={"lookup": {"idempotent": True}})
    assert app.start("Refund A1") is None
    return next(step.number for step in app.run.steps if step.tool == "lookup"), *app.pending()


@shows("A new goal")
def test_a_new_goal_withdraws_the_waiting_call_and_reaches_the_model(app, so):
    review = paused(app, {"Refund A1": [[LARGE], [call("lookup", order="A1")], "All done."]})

    so.runs.set_goal(review.run_id, "Only find the price", by="ana")

    assert app.resume() == "All done."
    assert app.started == [("lookup", "A1")]
    assert so.reviews.get(review.id).status == "cancelled"
    assert "ana gave the run a new goal" in app.told("tool")[0]
    assert any("Only find the price" in text for text in app.told())


@shows("A new goal")
def test_a_new_goal_stops_a_sub_agent_too(app, so):
    script = {"Refund A1": [[call("billing", request="Pay back")], "All done."]}
    review = paused(app, script | {"Pay back": [[LARGE], "Paid."]})

    so.runs.set_goal(app.run.id, "Only say sorry", by="ana")

    assert app.resume() == "All done."
    assert (app.started, so.reviews.get(review.id).status) == ([], "cancelled")
    assert any("Only say sorry" in text for text in app.told())


@shows("A rewind")
@pytest.mark.parametrize(
    ("change", "ran", "result"),
    [
        ({"args": {"order": "B2"}}, ("lookup", "B2"), "order B2 cost 250"),
        ({"tool": "notify", "args": {"to": "me"}}, ("notify", "me"), "wrote to me"),
    ],
    ids=["arguments", "tool"],
)
def test_a_rewind_runs_the_changed_call_and_the_model_goes_on_from_it(app, so, change, ran, result):
    step, first = waiting_after_a_lookup(app)

    so.runs.rewind(first.run_id, step, by="ana", comment="Wrong place", **change)
    app.process = app.another_process()

    assert app.resume() is None
    assert app.started == [("lookup", "A1"), ran]
    [told] = app.told("tool")
    assert result in told
    assert "order A1 cost 250" not in str(app.told())
    assert any("Wrong place" in text for text in app.told())
    [second] = app.pending()
    assert second.id != first.id
    so.reviews.approve(second.id, by="ana")
    assert app.resume() == "All done."
    assert app.started == [("lookup", "A1"), ran, REFUNDED]


@shows("A rewind")
def test_a_rewind_to_a_reply_has_the_model_think_again(app, so):
    review = paused(app, {"Refund A1": [[LARGE | {"says": "I will pay."}], "All done."]})
    step = next(e.number for e in app.run.steps if e.message and e.message["role"] == "assistant")

    so.runs.rewind(review.run_id, step, by="ana")
    app.open({"Refund A1": [[call("lookup", order="A1")], "Nothing is owed."]}, new_process=True)

    assert app.resume() == "Nothing is owed."
    assert app.started == [("lookup", "A1")]
    assert "I will pay." not in str(app.told())


@shows("A rewind")
def test_an_effect_from_before_a_rewind_is_repeated_only_with_an_approval(app, so):
    small = call("refund", order="B2", amount=5)
    script = {"Refund A1": [[call("lookup", order="A1")], [small], [LARGE], "All done."]}
    step, review = waiting_after_a_lookup(app, script)

    so.runs.rewind(review.run_id, step, by="ana")

    assert app.resume() is None
    assert app.started == [("lookup", "A1"), ("refund", "B2", 5), ("lookup", "A1")]
    assert "already started before a rewind" in app.pending()[0].reason
    assert any("their effects stand" in text for text in app.told())


@shows("A rewind")
def test_later_turns_know_of_an_effect_that_a_rewind_took_out_of_the_history(app, so):
    small = call("refund", order="B2", amount=5)
    app.open({"Pay": [[small], "All done."], "Thanks": ["Goodbye."], "Wait": ["Yes?"]})
    app.start("Pay")
    step = next(step.number for step in app.run.steps if step.tool == "refund")
    so.runs.rewind(app.run.id, step, tool="lookup", args={"order": "A1"}, by="ana")
    assert app.resume() == "All done."

    assert (app.start("Thanks"), app.start("Wait")) == ("Goodbye.", "Yes?")

    [note] = [text for text in app.told() if "rewound the last turn" in text]
    assert 'refund with {"order": "B2", "amount": 5' in note


@shows("A rewind")
def test_a_worker_takes_a_finished_run_on_after_a_rewind(app, so):
    script = {"Look": [[call("lookup", order="A1")], "All done."]}
    app.open(script, tools={"lookup": {"idempotent": True}})
    app.process.ask("register")
    assert app.start("Look") == "All done."
    step = next(step.number for step in app.run.steps if step.tool == "lookup")

    so.runs.rewind(app.run.id, step, args={"order": "B2"}, by="ana")
    app.another_process().ask("work_until_finished", app.run.id)

    assert (app.run.status, app.run.output) == ("finished", "All done.")
    assert app.started == [("lookup", "A1"), ("lookup", "B2")]


@shows("Asking the agent")
def test_a_worker_has_the_frameworks_model_answer_a_reviewer_and_no_tool_runs(app, so):
    eager = {"asks: Pay it": [[LARGE], "Paid."], "asks: Why": ["It cost that much."]}
    _, review = waiting_after_a_lookup(app, eager | LOOK_THEN_REFUND)
    worker, steps = app.another_process(), app.run.steps
    worker.send("work_until_finished", review.run_id)

    assert eventually(lambda: ask(so, review, "Why 250?")) == "It cost that much."
    assert "order A1 cost 250" in str(app.told())
    ask(so, review, "Pay it now")

    assert (app.started, app.run.steps) == ([("lookup", "A1")], steps)
    so.reviews.approve(review.id, by="ana")
    worker.receive()
    assert "Why 250?" not in str(app.told())


def ask(so, review, question):
    with suppress(Unavailable):  # No worker has come yet, or the model only wants to call a tool.
        return so.reviews.ask_agent(review.id, question, by="ana")


def test_a_run_offers_the_steering_that_its_framework_has_and_refuses_the_rest(app, so):
    review, gaps = paused(app), app.framework.gaps
    rows = {"rewind": "A rewind", "ask": "Asking the agent"}

    assert set(app.run.abilities) == {name for name, row in rows.items() if row not in gaps}
    if "A rewind" in gaps:
        with pytest.raises(Conflict, match="cannot take it back"):
            so.runs.rewind(review.run_id, review.step, by="ana")
    if "Asking the agent" in gaps:
        with pytest.raises(Invalid, match="no model that Signoff can ask"):
            so.reviews.ask_agent(review.id, "Why?", by="ana")
    assert app.pending() == [review]
