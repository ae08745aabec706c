"""What a customer types answers the agent's question, and confirms nothing."""

import pytest

from conformance.app import LOOKUP, NEWS, REFUNDED, call, ending, shows, text
from support import eventually

ASKS = [call("clarify", question="Which order?")]


@shows("A live chat")
def test_a_typed_message_answers_the_agents_question(app, so):
    script = {"A refund": [ASKS, "I see."]}
    app.open(script, asks=True)
    *_, asked, _ = app.say("A refund", id="t")
    assert so.reviews.get(asked.review_id).for_requester

    events = app.say("A1, please", id="u")

    assert (events[-1].run_id, text(events)) == ("t", "I see.")
    assert app.told("tool") == ["they said A1, please"]
    assert ending(app.say("A1, please", id="u")) == ("finished", "I see.")
    assert [run.id for run in so.runs.list()] == ["t"]


@shows("A live chat")
def test_a_typed_message_never_confirms_a_call(app, so, tmp_path):
    rule = "{tools: [lookup], action: review, reviewers: requester}"
    (file := tmp_path / "confirm.yaml").write_text(f"rules: [{rule}]")
    so.policy.apply(file, by="ana")
    app.open({"Look": [[LOOKUP], "Found it."], "Yes": [[LOOKUP], "Please press the button."]})
    *_, asked, _ = app.say("Look", id="t")

    assert text(app.say("Yes")) == "Please press the button."

    assert ([each.id for each in app.pending()], app.started) == ([asked.review_id], [])
    so.reviews.approve(asked.review_id, by="uma")
    assert (ending(app.follow("t"))[0], app.started) == ("finished", [("lookup", "A1")])


@shows("A live chat")
def test_a_typed_message_answers_a_sub_agents_question(app):
    script = {"A refund": [[call("billing", request="Pay back")], "All done."]}
    app.open(script | {"Pay back": [ASKS, "Paid back."]}, asks=True)
    app.say("A refund", id="t")

    events = app.say("A1, please")

    assert (events[-1].run_id, text(events)) == ("t", "All done.")
    assert app.told("tool", "billing") == ["they said A1, please"]


@shows("A live chat")
def test_a_question_is_answered_while_another_turn_waits_for_staff(app, so):
    app.open(NEWS | {"Help": [ASKS, "I see."]}, asks=True)
    app.say("Refund A1", id="u")
    app.say("Help", id="t")

    events = app.say("It is C3")

    assert (events[-1].run_id, ending(events)) == ("t", ("finished", "I see."))
    assert app.told("tool")[-1] == "they said It is C3"
    so.reviews.approve(app.pending()[0].id, by="ana")
    assert (ending(app.follow("u"))[0], app.started) == ("finished", [REFUNDED])


@shows("A live chat")
@pytest.mark.parametrize("has_gone_on", [False, True])
def test_a_tool_asks_its_question_in_a_worker(app, so, tmp_path, has_gone_on):
    (file := tmp_path / "first.yaml").write_text("rules: [{tools: [clarify], action: review}]")
    so.policy.apply(file, by="ana")
    app.open(NEWS | {"Help": [ASKS, "I see."]}, asks=True)
    app.say("Help", id="t")
    if has_gone_on:
        app.say("Any news")
    so.reviews.approve(app.pending()[0].id, by="ana")

    app.another_process().send("work_until_finished", "t")
    eventually(lambda: so.reviews.list() and so.runs.get("t").status == "paused")
    app.say("It is C3")

    eventually(lambda: so.runs.get("t").status == "finished")
    assert app.told("tool")[-1] == "they said It is C3"
