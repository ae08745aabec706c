"""A chat with a customer, who watches a stream and keeps typing while a review waits."""

import pytest

from conformance.app import LARGE, LOOKUP, NEWS, REFUND, REFUNDED, call, ending, shows, text
from conformance.host import Crash
from support import eventually


def kinds(events):
    """The types of the events, with a run of text as one."""
    types = [each.type for each in events]
    return [kind for at, kind in enumerate(types) if kind != "text" or types[at - 1] != "text"]


def words_of(so, run_id):
    return [each["content"] for each in so.runs.get(run_id).messages if each["role"] != "system"]


@shows("A live chat")
def test_a_stream_names_the_run_and_the_step_of_each_call(app, so):
    app.open({"Refund A1": [[LOOKUP | {"says": "Let me look."}], [LARGE], "It is paid back."]})

    events = app.say("Refund A1", id="t")

    [review], steps = app.pending(), {each.tool: each.number for each in app.run.steps}
    assert kinds(events) == ["text", "call", "result", "call", "review", "end"]
    assert {each.run_id for each in events} == {"t"}
    assert [(each.type, each.tool, each.step) for each in events if each.tool] == [
        ("call", "lookup", steps["lookup"]),
        ("result", "lookup", steps["lookup"]),
        ("call", "refund", steps["refund"]),
        ("review", "refund", steps["refund"]),
    ]
    assert (text(events), events[-3].args) == ("Let me look.", LARGE["args"])
    assert (events[-2].review_id, ending(events)) == (review.id, ("paused", None))
    assert [each.review_id for each in app.follow("t") if each.review_id] == [review.id]

    so.reviews.approve(review.id, by="ana")
    events = app.follow("t")

    assert kinds(events) == ["call", "result", "text", "end"]
    assert (events[1].step, events[1].text) == (steps["refund"], "refunded 250 on A1")
    assert [each.text for each in events[2:-1]] == ["It ", "is ", "paid ", "back."]
    assert ending(events) == ending(app.follow("t")) == ("finished", "It is paid back.")
    assert (app.run.requested_by, app.started) == ("uma", [("lookup", "A1"), REFUNDED])


@shows("A live chat")
@pytest.mark.parametrize("action", ["approve", "respond", "reject"])
def test_a_chat_gets_a_held_answer_only_as_it_is_released(app, so, action):
    script = {"Help": [[LOOKUP], "We promise gold."], "Any news": ["Not yet."]}
    app.open(script, verify="result.contains('gold')")

    events = app.say("Help", id="t") + app.say("Any news")

    assert "gold" not in str(events)
    assert text(events) == "Not yet."
    given = ["We are sorry."] * (action == "respond")
    getattr(so.reviews, action)(app.pending()[0].id, *given, by="ana")
    if action == "reject":
        with pytest.raises(Crash, match="Unconfirmed"):
            app.follow("t")
    else:
        assert [text(app.follow("t"))] == (given or ["We promise gold."])
    assert so.runs.get("t").status == "finished"


@shows("A live chat")
def test_a_reader_that_leaves_cuts_off_no_call_and_loses_no_turn(app, so):
    app.open({"Look": [[LOOKUP], [call("lookup", order="B2")], "Found both."]})

    [event] = app.say("Look", reads=1)

    assert (event.type, app.started) == ("call", [("lookup", "A1"), ("lookup", "B2")])
    assert (app.run.status, app.run.output) == ("finished", "Found both.")


@shows("A live chat")
@pytest.mark.parametrize("approved_first", [False, True])
def test_a_worker_adds_a_late_answer_to_a_chat_that_has_gone_on(app, so, approved_first):
    app.open(NEWS)
    app.say("Refund A1", id="t")
    [review] = app.pending()
    if approved_first:
        so.reviews.approve(review.id, by="ana")

    assert text(app.say("Any news", id="u")) == "Not yet."

    [told] = app.told("tool")
    assert ("pending" in told, app.started) == (True, [])
    if not approved_first:
        so.reviews.approve(review.id, by="ana")
    app.another_process().ask("work_until_finished", "t")
    assert app.started == [REFUNDED]
    assert "Any news" in str(app.told())
    late = so.runs.get("t").output
    assert text(app.say("Thanks", id="v")) == "Goodbye."
    assert "refunded 250 on A1" in str(app.told())
    assert str(app.told()).count(late) == 1 + (late == "Not yet.")
    assert [words_of(so, id) for id in "tuv"] == [
        ["Refund A1", late],
        ["Any news", "Not yet."],
        ["Thanks", "Goodbye."],
    ]


@shows("A live chat")
@pytest.mark.parametrize("order", ["tu", "ut"])
def test_each_of_two_waiting_turns_learns_what_the_other_has_done(app, so, order):
    other = call("refund", order="B2", amount=300)
    app.open(REFUND | {"Refund B2": [[other], "That too."]})
    app.say("Refund A1", id="t")
    app.say("Refund B2", id="u")
    for review in app.pending(2):
        so.reviews.approve(review.id, by="ana")

    assert [ending(app.follow(id))[0] for id in order] == ["finished", "finished"]

    assert sorted(app.started) == [REFUNDED, ("refund", "B2", 300)]
    assert "refunded 250 on A1" in str(app.told())
    assert "refunded 300 on B2" in str(app.told())


@shows("A live chat")
def test_a_chat_takes_one_turn_at_a_time(app, so):
    app.open(NEWS | {"Look": [[LOOKUP], "Found it."]})
    app.say("Refund A1", id="t")
    (app.folder / "stall").touch()
    busy = app.another_process()
    busy.send("chat", "Look", {"conversation": "chat-1", "requested_by": "uma"})
    eventually(lambda: app.started)
    so.reviews.approve(app.pending()[0].id, by="ana")

    with pytest.raises(Crash, match="Conflict"):
        app.say("Any news")
    assert ending(app.follow("t")) == ("busy", None)

    (app.folder / "stall").unlink()
    assert ending(busy.receive()) == ("finished", "Found it.")
    assert ending(app.follow("t"))[0] == "finished"
    assert app.started == [("lookup", "A1"), REFUNDED]


@shows("A live chat")
def test_a_chat_streams_the_review_of_a_sub_agent_but_not_its_words(app, so):
    script = {"Refund A1": [[call("billing", request="Pay back")], "All done."]}
    app.open(script | {"Pay back": [[LARGE], "Paid back."], "Any news": ["Not yet."]})

    *_, shown, _ = app.say("Refund A1", id="t")

    [review] = app.pending()
    assert (shown.review_id, shown.run_id, shown.step) == (review.id, review.run_id, review.step)
    assert text(app.say("Any news")) == "Not yet."
    so.reviews.approve(review.id, by="ana")
    events = app.follow("t")
    assert (ending(events), app.started) == (("finished", text(events)), [REFUNDED])
    assert "Paid back." not in text(events)


@shows("A live chat")
def test_a_second_pause_is_streamed_and_every_call_has_a_result_before_a_new_message(app, so):
    other = call("refund", order="B2", amount=300)
    app.open(NEWS | {"Refund A1": [[LOOKUP, LARGE], [other], "All done."]})
    app.say("Refund A1", id="t")
    so.reviews.approve(app.pending()[0].id, by="ana")
    *_, second, _ = app.follow("t")
    assert [second.review_id] == [each.id for each in app.pending()]

    assert text(app.say("Any news")) == "Not yet."

    [found, paid, waits], told = app.told("tool"), app.told()
    assert {found, paid} == {"order A1 cost 250", "refunded 250 on A1"}
    assert second.review_id in waits
    assert "Any news" in str(told[told.index(waits) + 1 :])


@shows("A live chat")
def test_a_stream_masks_the_secrets_in_a_result(app, so, tmp_path):
    (file := tmp_path / "secrets.yaml").write_text("secrets: [card]")
    so.policy.apply(file, by="ana")
    app.open({"Look": [[call("lookup", order="paid")], "Found it."]})

    events = app.say("Look")

    assert "paid_by" in str(events)
    assert "4242" not in str(events)
    assert "4242" in app.told("tool")[0]
