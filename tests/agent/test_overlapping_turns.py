"""The chat goes on while a review waits."""

import threading

import pytest

from signoff import Conflict, Forbidden

from support import eventually, internals
from support.desk import LOOKUP, refund_call, words
from support.gate import raised

CHAT = {"conversation": "c", "requested_by": "bo"}


def approve(so):
    so.reviews.approve(so.reviews.list()[0].id, by="ana")


def said(messages):
    """A history in short: a call is its tool's name, and a note of Signoff's is `note`."""
    texts = [each["content"] or each["tool_calls"][0]["function"]["name"] for each in messages[1:]]
    return ["note" if text.startswith("[Signoff]") else text for text in texts]


def shown(so):
    entries = internals.conversation(so, "c", "support").entries
    return [f"{e.call.tool} {e.call.status}" if e.call else e.content for e in entries]


def test_a_later_turn_is_told_that_the_call_is_pending(so, desk):
    desk.script = [refund_call(250), "It is with our staff."]
    desk.start(**CHAT)
    [review] = so.reviews.list()

    assert desk.start("t-2", "Any news?", **CHAT).output == "It is with our staff."

    request, call, pending, question = said(desk.asked[-1])
    assert (request, call, question) == ("Refund order A1", "refund", "Any news?")
    assert f"pending a person's approval (review {review.id}). Do not ask for it again" in pending
    assert (so.reviews.get(review.id).status, desk.paid) == ("pending", [])


def test_a_worker_runs_the_call_and_the_answer_comes_after_what_was_said_since(so, desk):
    desk.script = [refund_call(250), "Not yet.", LOOKUP, "Refunded.", "You are welcome."]
    desk.start(**CHAT)
    desk.start("t-2", "Any news?", **CHAT)
    assert shown(so) == ["Refund order A1", "refund waiting", "Any news?", "Not yet."]
    approve(so)

    with internals.worker(desk.open()[0]).in_background():
        eventually(lambda: so.runs.get("t-1").output == "Refunded.")
    desk.start("t-3", "Thanks", **CHAT)

    resumed = ["Refund order A1", "Any news?", "Not yet.", "note", "refund", "refunded 250"]
    assert (said(desk.asked[2]), desk.paid) == (resumed, [250])
    assert said(desk.asked[-1]) == [*resumed, "lookup", "order A1 cost 300", "Refunded.", "Thanks"]
    assert shown(so) == [
        *("Refund order A1", "refund done", "Any news?", "Not yet."),
        *("lookup done", "Refunded.", "Thanks", "You are welcome."),
    ]


def test_turns_answer_in_the_order_of_their_decisions(so, desk):
    desk.script = [refund_call(250), refund_call(300, "B2"), "B2 is done.", "A1 is done.", "Bye."]
    desk.start(**CHAT)
    desk.start("t-2", "And B2", **CHAT)
    first, second = so.reviews.list()

    assert desk.resume("t-1").status == "paused"  # Entering it in vain does not move it.
    so.reviews.approve(second.id, by="ana")
    desk.resume("t-2")
    so.reviews.approve(first.id, by="ana")
    desk.resume("t-1")
    desk.start("t-3", "Thanks", **CHAT)

    assert said(desk.asked[2])[3:] == ["And B2", "refund", "refunded 300"]
    assert said(desk.asked[-1]) == [
        *("Refund order A1", "And B2", "refund", "refunded 300", "B2 is done."),
        *("note", "refund", "refunded 250", "A1 is done.", "Thanks"),
    ]


@pytest.mark.parametrize("meanwhile", ["nothing", "approved", "run", "rejected"])
def test_a_repeated_call_opens_no_second_review_and_never_runs_twice(so, desk, meanwhile):
    desk.script = [refund_call(250), [LOOKUP, refund_call(250)], "Done.", "Done."]
    desk.start(**CHAT)
    [review] = so.reviews.list()

    def decide(place):
        if place == "lookup" and meanwhile != "nothing":
            (so.reviews.reject if meanwhile == "rejected" else so.reviews.approve)(
                review.id, by="ana"
            )
        if place == "lookup" and meanwhile == "run":
            so.runs.hold("t-2", by="ana")

    desk.open(decide)[1].start("Do it now!", id="t-2", **CHAT)
    if meanwhile == "nothing":
        approve(so)
    desk.resume("t-1")
    if meanwhile == "run":
        so.runs.release("t-2", by="ana")

    assert "did not run again" in words(desk.resume("t-2").messages)
    assert [each.id for each in so.reviews.list(status=None)] == [review.id]
    assert desk.paid == ([] if meanwhile == "rejected" else [250])


def test_the_same_call_is_a_new_one_once_the_model_has_seen_the_first_ones_outcome(so, desk):
    desk.script = [refund_call(250), "Done.", refund_call(250)]
    desk.start(**CHAT)
    approve(so)
    desk.resume()

    assert desk.start("t-2", "Once more", **CHAT).status == "paused"


def test_a_turn_that_is_resumed_waits_for_the_one_that_runs(so, desk):
    desk.script = [refund_call(250), "Not yet.", "Refunded."]
    desk.start(**CHAT)
    meanwhile, waiting = [], []

    def resume_the_first(place):
        approve(so)
        meanwhile.extend([desk.resume().status, desk.paid])
        raised(Conflict, desk.start, "t-3", "Hello?", **CHAT, match="t-2.*running")
        waiting.append(threading.Thread(target=lambda: desk.open()[1].resume("t-1", wait=30)))
        waiting[0].start()

    desk.open(resume_the_first)[1].start("Any news?", id="t-2", **CHAT)
    waiting[0].join()

    assert (meanwhile, desk.paid) == (["paused", []], [250])
    assert shown(so)[-2:] == ["Not yet.", "Refunded."]


def test_an_answer_that_is_held_back_appears_where_it_was_released(so, desk):
    desk.script = ["You get a voucher.", "One moment.", "Bye."]
    desk.options = {"verify": "result.contains('voucher')"}
    desk.start(**CHAT)
    desk.start("t-2", "Hello?", **CHAT)
    assert "has not been sent" in words(desk.asked[-1])
    assert shown(so) == ["Refund order A1", "Hello?", "One moment."]

    approve(so)
    desk.resume()
    desk.start("t-3", "Thanks", **CHAT)

    assert shown(so)[2:4] == ["One moment.", "You get a voucher."]
    assert said(desk.asked[-1])[2:] == ["One moment.", "note", "You get a voucher.", "Thanks"]


def test_a_call_outlasts_the_summaries_of_a_long_wait(so, desk):
    desk.script = [refund_call(250), *["Not yet."] * 8, "Refunded.", "Bye."]
    desk.options = {"window": 6}
    desk.start(**CHAT)
    for turn in range(8):
        desk.start(f"ask-{turn}", f"Question {turn}", **CHAT)
    approve(so)

    assert (desk.resume().output, desk.paid) == ("Refunded.", [250])
    desk.start("t-3", "Thanks", **CHAT)

    assert said(desk.asked[-2])[-2:] == ["refund", "refunded 250"]
    assert "Question 7" in words(desk.asked[-2])
    assert "refunded 250" in words(desk.asked[-1])
    assert max(map(len, desk.asked)) <= 8


def test_a_conversation_belongs_to_whoever_began_it(so, desk):
    desk.script = ["Hello."] * 6
    desk.start(**CHAT)

    raised(
        Forbidden, desk.start, "t-2", conversation="c", requested_by="eve", match="someone other"
    )
    assert ([run.id for run in so.runs.list()], len(desk.asked)) == (["t-1"], 1)
    desk.start("t-3", conversation="c", requested_by="bo")
    desk.start("t-4", conversation="c")
    for number, name in enumerate([None, "bo", "eve"]):
        assert desk.start(f"s-{number}", conversation="shared", requested_by=name).output
