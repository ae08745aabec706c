"""One suite for every adapter. The framework, the store and the processes are real."""

from contextlib import suppress

import pytest

from conformance.app import LARGE, REFUND, REFUNDED, call
from conformance.host import Crash
from conformance.world import lines, rename_table
from support import eventually


def shows(feature):
    """Name the row of the table in docs/frameworks.md that a test stands for."""

    def mark(test):
        test.feature = feature
        return test

    return mark


def paused(app, script=REFUND, **options):
    app.open(script, **options)
    assert app.start("Refund A1") is None
    [review] = app.pending()
    assert app.started == []
    return review


@shows("Approve, edit, reject, respond, expire")
def test_a_call_starts_only_once_it_is_approved(app, so):
    review = paused(app)
    assert (review.tool, review.args) == ("refund", {"order": "A1", "amount": 250})
    assert app.resume() is None
    assert (app.started, app.pending()) == ([], [review])

    so.reviews.approve(review.id, by="ana")

    assert app.resume() == "All done."
    assert app.started == [REFUNDED]
    assert app.told("tool") == ["refunded 250 on A1"]
    assert app.run.status == "finished"


@shows("Approve, edit, reject, respond, expire")
def test_an_edit_runs_as_edited_and_the_model_is_told(app, so):
    so.reviews.approve(paused(app).id, by="ana", args={"order": "A1", "amount": 20})

    assert app.resume() == "All done."
    assert app.started == [("refund", "A1", 20)]
    [told] = app.told("tool")
    assert "ana edited your call" in told
    assert "refunded 20 on A1" in told


@shows("Approve, edit, reject, respond, expire")
def test_a_rejection_reaches_the_model_with_its_reason(app, so):
    so.reviews.reject(paused(app).id, by="ana", comment="Past the 30 days")

    assert app.resume() == "All done."
    assert app.started == []
    assert "rejected by ana: Past the 30 days" in app.told("tool")[0]


@shows("Approve, edit, reject, respond, expire")
def test_a_response_stands_in_for_the_result(app, so):
    so.reviews.respond(paused(app).id, "Voucher sent", by="ana")

    assert app.resume() == "All done."
    assert app.started == []
    assert "ana, a person, answered in its place: Voucher sent" in app.told("tool")[0]


@shows("Approve, edit, reject, respond, expire")
def test_an_expired_call_never_runs(app, so, clock):
    review = paused(app)
    clock.advance("8d")
    assert so.reviews.get(review.id).status == "expired"

    assert app.resume() == "All done."
    assert app.started == []
    assert "expired" in app.told("tool")[0]


@shows("Approve, edit, reject, respond, expire")
def test_arguments_that_do_not_fit_go_back_to_the_model(app, so):
    app.open({"Refund A1": [[call("refund", order="A1", amount="lots")], "Sorry."]})

    assert app.start("Refund A1") == "Sorry."
    assert (app.started, so.reviews.list()) == ([], [])


@shows("Approve, edit, reject, respond, expire")
def test_a_tool_that_raises_starts_once_and_is_recorded_as_failed(app):
    app.open({"Find it": [[call("lookup", order="missing")], "Sorry."]})

    with suppress(Crash):  # Some frameworks tell the model, and others their caller.
        app.start("Find it")

    assert app.started == [("lookup", "missing")]
    assert [step.status for step in app.run.steps if step.tool == "lookup"] == ["failed"]


@shows("A mixed parallel batch")
def test_each_call_of_a_batch_is_decided_alone_and_gets_one_result(app, so):
    batch = [call("lookup", order="A1"), LARGE, call("refund", order="B2", amount=300)]
    app.open({"Refund both": [batch, "All done."]})
    assert app.start("Refund both") is None
    reviews = {each.args["order"]: each for each in app.pending(1 if app.framework.serial else 2)}

    so.reviews.approve(reviews["A1"].id, by="ana")
    assert app.resume() is None
    so.reviews.reject(app.pending()[0].id, by="ana")

    assert app.resume() == "All done."
    assert sorted(app.started) == [("lookup", "A1"), REFUNDED]
    assert sorted(app.told("tool")) == [
        "order A1 cost 250",
        "refund did not run. It was rejected by ana.",
        "refunded 250 on A1",
    ]


@shows("A repeated call id")
def test_an_approval_does_not_cover_a_later_call_with_the_same_id(app, so):
    same = LARGE | {"id": "call_1"}
    so.reviews.approve(paused(app, {"Refund A1": [[same], [same], "All done."]}).id, by="ana")

    if app.framework.drops_repeated_ids:
        with suppress(Crash):
            app.resume()
        assert app.started == [REFUNDED]
        return
    assert app.resume() is None
    assert app.started == [REFUNDED]
    so.reviews.approve(app.pending()[0].id, by="ana")

    assert app.resume() == "All done."
    assert app.started == [REFUNDED, REFUNDED]


@shows("No call of a reply that was cut off runs")
@pytest.mark.parametrize("ending", ["length", "content_filter"])
def test_no_call_of_a_reply_that_is_not_whole_runs(app, ending):
    cut = [call("lookup", order="A1") | {"ending": ending}, call("refund", order="A1", amount=2)]
    app.open({"Refund A1": [cut, [call("refund", order="A1", amount=25)], "All done."]})

    assert app.start("Refund A1") == "All done."
    assert app.started == [("refund", "A1", 25)]
    assert "cut off or filtered" in app.told("tool")[0]


@shows("A decorated tool is gated once")
def test_a_decorated_tool_keeps_its_options_and_is_not_gated_twice(app, so):
    script = {"Refund A1": [[call("notify", to="bo")], [call("notify", to="me")], "All done."]}
    so.reviews.approve(paused(app, script).id, by="ana", args={"to": "cy", "urgent": True})

    assert app.resume() == "All done."
    assert app.started == [("notify", "cy"), ("notify", "me")]
    assert len(so.reviews.list(status=None)) == 1
    assert [step.status for step in app.run.steps if step.tool == "notify"] == ["done", "done"]


@shows("The reviewer sees the conversation")
def test_the_reviewer_sees_the_conversation_and_who_called(app, so):
    review = paused(app)

    assert (review.agent, review.description) == ("support", "Refund an order.")
    assert review.parameters["properties"].keys() == {"order", "amount"}
    said = [each for each in so.runs.get(review.run_id).messages if each["role"] == "user"]
    assert len(said) == 1
    assert "Refund A1" in said[0]["content"]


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


@shows("A verified final answer")
@pytest.mark.parametrize(
    ("action", "given", "answer"),
    [
        ("approve", {}, "It is on its way."),
        ("respond", {"result": "It ships on Monday."}, "It ships on Monday."),
    ],
    ids=["approve", "respond"],
)
def test_the_final_answer_is_held_back_until_it_is_verified(app, so, action, given, answer):
    review = paused(app, {"Refund A1": ["It is on its way."]}, verify=True)
    assert (review.kind, review.result) == ("verification", "It is on its way.")
    assert app.resume() is None

    getattr(so.reviews, action)(review.id, by="ana", **given)

    assert app.resume() == answer
    assert (app.run.status, app.run.output) == ("finished", answer)


@shows("An answer that is sent back")
@pytest.mark.parametrize("how", ["retry", "guide"])
def test_an_answer_that_is_sent_back_is_written_again(app, so, how):
    review = paused(app, {"Refund A1": ["Nope."], "it again": ["I am sorry, no."]}, verify=True)
    if how == "retry":
        so.reviews.retry(review.id, by="ana", comment="Be kind")
    else:
        so.runs.guide(review.run_id, "Be kind", by="ana")

    assert app.resume() is None
    assert any("Be kind" in text for text in app.told())
    so.reviews.approve(app.pending()[0].id, by="ana")

    assert app.resume() == "I am sorry, no."


@shows("An answer that is sent back")
def test_an_answer_that_was_begun_before_guidance_is_written_again(app, so):
    script = {"Look": [[call("lookup", order="A1")], "Dear Sir."], "it again": ["Hi!"]}
    app.open(script)
    (app.folder / "stall").touch()
    app.process.send("start", "Look", "chat-1")
    eventually(lambda: app.started)
    (app.folder / "ponder").touch()
    (app.folder / "stall").unlink()
    eventually(lambda: app.told("tool"))

    so.runs.guide(app.run.id, "Be less formal", by="ana")
    (app.folder / "ponder").unlink()

    assert app.resume() == ("Dear Sir." if app.framework.waits else "Hi!")


@shows("A verified final answer")
def test_a_rejected_answer_never_reaches_the_caller(app, so):
    so.reviews.reject(paused(app, {"Refund A1": ["Nope."]}, verify=True).id, by="ana")

    if app.framework.name == "hermes":  # It swallows what a hook raises.
        assert app.resume() == "A person held this answer back."
    else:
        with pytest.raises(Crash, match="Unconfirmed"):
            app.resume()


@shows("A verified result")
def test_a_result_is_held_back_and_its_tool_does_not_run_again(app, so):
    script = {"Look": [[call("lookup", order="A1")], "All done."]}
    app.open(script, tools={"lookup": {"verify": True}})
    assert app.start("Look") is None
    [review] = app.pending()
    assert review.result == "order A1 cost 250"

    so.reviews.respond(review.id, "order A1 cost 25", by="ana")

    assert app.resume() == "All done."
    assert app.started == [("lookup", "A1")]
    assert app.told("tool")[0].endswith("replaced its result with: order A1 cost 25")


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


@shows("Resume in a new process")
def test_a_new_process_resumes_with_the_id_alone(app, so):
    review = paused(app)
    so.reviews.approve(review.id, by="ana")
    app.process = app.another_process()

    assert app.resume() == "All done."
    assert app.started == [REFUNDED]
    assert app.told("user") == ["Refund A1"]


@shows("A worker resumes it")
@pytest.mark.parametrize("through", ["refund", "billing"])
def test_a_worker_goes_on_once_a_person_has_decided(app, so, through):
    first = LARGE if through == "refund" else call("billing", request="Pay back")
    review = paused(app, {"Refund A1": [[first], "All done."], "Pay back": [[LARGE], "Paid."]})
    worker = app.another_process()
    worker.send("work_until_finished", app.run.id)

    so.reviews.approve(review.id, by="ana")

    worker.receive()
    assert (app.run.status, app.run.output) == ("finished", "All done.")
    assert app.started == [REFUNDED]


@shows("Racing resumes")
def test_racing_resumes_start_each_call_once_and_neither_raises(app, so):
    review = paused(app, {"Refund A1": [[LARGE], [call("lookup", order="A1")], "All done."]})
    so.reviews.approve(review.id, by="ana")
    racers = [app.process, app.another_process()]
    (app.folder / "stall").touch()
    racers[0].send("resume", review.run_id)
    racers[1].send("resume", review.run_id)
    eventually(lambda: app.started)
    # Time for the loser to come to the call that is under way. The test holds if it does not.
    any(racer.has_replied() for racer in racers * 25)
    (app.folder / "stall").unlink()

    answers = {racer.receive() for racer in racers}

    assert answers - {None} == {"All done."}
    assert app.started == [REFUNDED, ("lookup", "A1")]
    assert app.run.status == "finished"


@shows("`kill -9` during a call")
def test_a_call_that_is_killed_goes_to_a_person_and_does_not_start_again(app, so, clock):
    review = paused(app, new_process=True)
    (app.folder / "stall").touch()
    so.reviews.approve(review.id, by="ana")
    if not app.process.busy:
        app.process.send("resume", review.run_id)
    eventually(lambda: app.started)

    app.process.kill()
    (app.folder / "stall").unlink()
    clock.advance("1m")

    [outcome] = so.reviews.list()
    assert (outcome.kind, outcome.tool) == ("outcome", "refund")
    if "Resume in a new process" not in app.framework.gaps:
        app.open(REFUND, store={"ahead": "1m"})
        assert app.resume() is None
        so.reviews.respond(outcome.id, "The bank has it", by="ana")
        assert app.resume() == "All done."
        assert "The bank has it" in app.told("tool")[0]
    assert app.started == [REFUNDED]


@shows("No call runs while the store is down")
def test_no_call_runs_while_the_store_is_down(app, sqlite_url):
    app.open({"Look": [[call("lookup", order="A1")], "All done."]})
    (app.folder / "break").touch()

    with suppress(Crash):
        app.process.ask("start", "Look", "chat-1")

    assert app.started == []
    rename_table(sqlite_url, "broken", "signoff_steps")  # Which fails unless it was broken.


@shows("A misspelt name is refused")
@pytest.mark.parametrize("where", ["options", "renamed", "tools", "agents"])
def test_a_misspelt_name_stops_the_agent_before_any_call(app, so, tmp_path, where):
    scope = {"tools": "tools: [refunds]", "agents": "agents: [suport]"}.get(where, "")
    (file := tmp_path / "misspelt.yaml").write_text(
        f"rules: [{{action: deny, {scope}}}]" if scope else "default: allow"
    )
    so.policy.apply(file, by="ana")
    name = {"options": "Refund", "renamed": "issue_refund"}.get(where, "refund")

    def set_up_and_start():
        app.open(REFUND, tools={name: {"review": True}})
        app.start("Refund A1")

    with pytest.raises(Crash, match=r"Invalid.*Did you mean `(refund|support)`"):
        set_up_and_start()
    assert (app.started, so.reviews.list()) == ([], [])
