"""Final answers that are held, sent back or streamed."""

import pytest

from conformance.app import REFUND, REFUNDED, call, paused, shows
from conformance.host import Crash
from support import eventually


@shows("Reviewing the final answer")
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


@shows("Sending an answer back to the model")
@pytest.mark.parametrize("how", ["retry", "guide"])
def test_an_answer_that_is_sent_back_is_written_again(app, so, how):
    review = paused(app, {"Refund A1": ["Nope."], "it again": ["I am sorry, no."]}, verify=True)
    if how == "retry":
        so.reviews.retry(review.id, by="ana", comment="Be kind")
    else:
        so.runs.guide(review.run_id, "Be kind", by="ana")

    assert app.resume() is None
    assert any("Be kind" in text for text in app.told())
    assert ("Nope." in str(app.told())) == (app.framework.name != "langgraph")
    so.reviews.approve(app.pending()[0].id, by="ana")

    assert app.resume() == "I am sorry, no."


@shows("Sending an answer back to the model")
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


@shows("Reviewing the final answer")
def test_a_rejected_answer_never_reaches_the_caller(app, so):
    so.reviews.reject(paused(app, {"Refund A1": ["Nope."]}, verify=True).id, by="ana")

    if app.framework.name == "hermes":  # It swallows what a hook raises.
        assert app.resume() == "A person held this answer back."
    else:
        with pytest.raises(Crash, match="Unconfirmed"):
            app.resume()


@shows("Streaming")
def test_a_stream_that_no_rule_holds_gives_the_answer_piece_by_piece(app):
    app.open({"Look": [[call("lookup", order="A1")], "It is on its way."]})

    assert app.start("Look", how="stream") == "It is on its way."

    assert len(app.pieces) > 1
    assert "".join(app.pieces) == "It is on its way."
    assert [step.status for step in app.run.steps if step.tool == "lookup"] == ["done"]


@shows("Streaming")
def test_a_call_in_a_stream_waits_for_its_approval(app, so):
    app.open(REFUND)
    assert app.start("Refund A1", how="stream") is None
    assert app.started == []

    so.reviews.approve(app.pending()[0].id, by="ana")

    assert app.resume() == "All done."
    assert app.started == [REFUNDED]


@shows("Streaming")
@pytest.mark.parametrize("by", ["option", "rule"])
def test_no_word_of_a_held_answer_is_streamed(app, so, tmp_path, by):
    if by == "rule":
        rule = "{tools: [final_answer], when: \"result.contains('gold')\", action: verify}"
        (file := tmp_path / "promises.yaml").write_text(f"rules: [{rule}]")
        so.policy.apply(file, by="ana")
    app.open({"Help": ["We promise gold."]}, verify=by == "option")

    assert app.start("Help", how="stream") is None
    so.reviews.respond(app.pending()[0].id, "We are sorry.", by="ana")

    assert app.resume() == "We are sorry."
    assert "promise" not in str(app.shown)
    assert "gold" not in str(app.shown)


@shows("Streaming")
def test_no_word_of_a_held_result_is_streamed(app):
    script = {"Look": [[call("lookup", order="A1")], "All done."]}
    app.open(script, tools={"lookup": {"verify": True}})

    assert app.start("Look", how="stream") is None

    assert app.pending()[0].result == "order A1 cost 250"
    assert "cost 250" not in str(app.shown)
