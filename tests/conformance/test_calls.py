"""What becomes of a call in each framework."""

from contextlib import suppress

import pytest

from conformance.app import LARGE, REFUND, REFUNDED, call, paused, shows
from conformance.host import Crash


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


@shows("Parallel calls with different decisions")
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


@shows("The model reuses a call id")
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


@shows("Calls in a cut-off reply do not run")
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


@shows("Reviewing a result")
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


@shows("The reviewer sees the model's reasoning")
def test_the_reviewer_sees_the_reasoning_and_the_reason_for_the_call(app, so):
    explained = LARGE | {"says": "The parcel was lost.", "thinks": "Tracking stopped in May."}

    review = paused(app, {"Refund A1": [[explained], "All done."]})

    assert review.agent_reason == "The parcel was lost."
    [reply] = [each for each in app.run.messages if each["role"] == "assistant"]
    assert reply["reasoning"] == "Tracking stopped in May."


@shows("The model gives its confidence")
def test_a_rule_that_reads_confidence_gets_one_for_calls_and_answers(app, so, tmp_path):
    (file := tmp_path / "doubt.yaml").write_text(
        "rules: [{when: confidence < 0.7, action: review}]"
    )
    so.policy.apply(file, by="ana")
    script = {"call of refund": ["0.4"], "How sure are you": ["0.9"]}
    app.open(script | {"Refund A1": [[call("lookup", order="A1")], [LARGE], "All done."]})

    assert app.start("Refund A1") is None
    [review] = app.pending()
    assert (review.tool, review.confidence) == ("refund", 0.4)
    so.reviews.approve(review.id, by="ana")

    assert app.resume() == "All done."
    assert app.started == [("lookup", "A1"), REFUNDED]
    assert [step.confidence for step in app.run.steps if step.tool] == [0.9, 0.4, 0.9]
