"""The chat goes on while a review waits."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from signoff import Conflict, Forbidden
from signoff.testing import ScriptedModel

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


def test_a_call_that_has_expired_is_not_pending_and_can_be_asked_for_again(so, desk, clock):
    desk.script = [refund_call(250), refund_call(250)]
    desk.start(**CHAT)
    clock.advance("8d")

    assert desk.start("t-2", "Try again", **CHAT).status == "paused"

    assert "pending" not in words(desk.asked[-1][1:])
    assert [each.status for each in so.reviews.list(status=None)] == ["expired", "pending"]


@pytest.mark.parametrize("text", ["Yes", "No", "Explain it first"])
def test_a_message_neither_gives_a_confirmation_nor_loses_it(so, desk, text):
    desk.refund = {"review": True, "reviewers": "requester"}
    desk.script = [refund_call(250), LOOKUP, "Please confirm.", "It is on its way.", "Refunded."]
    desk.start(**CHAT)
    [seen] = so.reviews.list()
    assert desk.start("t-2", text, **CHAT).output == "Please confirm."
    assert (so.reviews.get(seen.id).decisions, desk.paid) == ([], [])

    so.reviews.approve(seen.id, by="bo", digest=seen.digest)
    desk.start("t-3", "Done?", **CHAT)

    assert "has been approved, and has no result yet" in words(desk.asked[-1])
    assert (desk.resume().output, desk.paid) == ("Refunded.", [250])


def test_a_turn_that_waits_in_place_lets_the_chat_go_on(so, desk):
    desk.script = [refund_call(250), "Not yet.", "Refunded."]
    with ThreadPoolExecutor() as pool:
        first = pool.submit(desk.start, wait=30, **CHAT)
        eventually(so.reviews.list)

        def ask():
            with suppress(Conflict):  # It has opened its review, and is about to wait.
                return desk.start("t-2", "Any news?", **CHAT)

        assert eventually(ask).output == "Not yet."
        approve(so)

    assert (first.result().output, desk.paid) == ("Refunded.", [250])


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
    raised(Forbidden, desk.start, "t-1", conversation="c", requested_by="eve", match="requested by")
    assert ([run.id for run in so.runs.list()], len(desk.asked)) == (["t-1"], 1)
    desk.start("t-3", conversation="c", requested_by="bo")
    desk.start("t-4", conversation="c")
    for number, name in enumerate([None, "bo", "eve"]):
        assert desk.start(f"s-{number}", conversation="shared", requested_by=name).output


def test_a_total_counts_a_call_that_waits_in_another_turn_until_it_is_withdrawn(so, desk):
    desk.refund = {"review": "conversation.total.amount > 100"}
    desk.script = [refund_call(150), refund_call(60, "B2"), refund_call(70, "C3"), "Done."]
    desk.start(**CHAT)

    assert desk.start("t-2", "And B2", **CHAT).status == "paused"
    for review in so.reviews.list():
        so.reviews.withdraw(review.id, by="bo")

    assert (desk.start("t-3", "Only C3", **CHAT).status, desk.paid) == ("finished", [70])


def test_a_late_call_counts_once_in_the_totals_of_a_long_conversation(so, desk):
    desk.refund = {"review": "args.amount > 100 || conversation.total.amount > 300"}
    small = [reply for n in range(24) for reply in (refund_call(1, f"S{n}"), "Done.")]
    desk.script = [refund_call(250), *small, "Done.", refund_call(76), "Done.", refund_call(1)]
    _, agent = desk.open()
    agent.start("Refund order A1", id="t-1", **CHAT)
    for n in range(24):
        agent.start(f"Refund S{n}", **CHAT)
    so.reviews.approve(so.reviews.list()[0].id, by="ana", args={"order_id": "A1", "amount": 200})
    agent.resume("t-1")

    assert [agent.start("More", **CHAT).status for _ in range(2)] == ["finished", "paused"]
    assert sum(desk.paid) == 300


def test_guidance_for_a_turn_that_waits_reaches_the_next_and_stays_with_its_own(so, desk):
    desk.script = [refund_call(250), "Not yet.", "Refunded."]
    desk.start(**CHAT)
    so.runs.guide("t-1", "Promise no date", by="ana")
    desk.start("t-2", "When?", **CHAT)
    approve(so)

    assert desk.resume().output == "Refunded."
    assert "Promise no date" in words(desk.asked[1])
    assert "Promise no date" in desk.asked[2][0]["content"]
    assert said(desk.asked[2])[-3:] == ["refund", "refunded 250", "note"]


def test_a_hold_stops_new_turns_and_a_cancel_ends_only_its_own(so, desk):
    desk.script = [refund_call(250), refund_call(300, "B2"), "B2 is done."]
    desk.start(**CHAT)
    desk.start("t-2", "And B2", **CHAT)
    so.runs.hold("t-1", by="ana")
    raised(Conflict, desk.start, "t-3", "Hello?", **CHAT, match="t-1.*held")

    so.runs.cancel("t-1", by="ana")
    approve(so)

    assert (desk.resume("t-2").output, desk.paid) == ("B2 is done.", [300])
    assert "was cancelled, so refund does not run" in words(desk.asked[-1])


def test_a_turn_can_be_rewound_until_another_has_gone_on_from_its_answer(so, desk):
    desk.script = [refund_call(250), "Not yet.", "Refunded 80.", "It is done: 80."]
    desk.start(**CHAT)
    desk.start("t-2", "Make it 80", **CHAT)

    so.runs.rewind("t-1", 3, by="ana", args={"order_id": "A1", "amount": 80})
    assert (desk.resume().output, desk.paid) == ("Refunded 80.", [80])
    raised(Conflict, so.runs.rewind, "t-2", 2, by="ana", match="Only its last turn, run 't-1'")
    so.runs.rewind("t-1", so.runs.get("t-1").steps[-1].number, by="ana")
    desk.resume()

    assert shown(so) == [
        "Refund order A1",
        "refund done",
        "Make it 80",
        "Not yet.",
        "It is done: 80.",
    ]
    assert (said(desk.asked[-1])[:3], desk.paid) == (
        ["Refund order A1", "Make it 80", "Not yet."],
        [80],
    )


def test_a_turn_whose_process_is_killed_after_its_return_still_answers_last(so, desk, spawn, clock):
    desk.script = [refund_call(250), "Not yet.", "Refunded."]
    desk.start(**CHAT)
    desk.start("t-2", "Any news?", **CHAT)
    approve(so)
    spawn(desk.resume, stops=["model"]).wait_at("model").kill()
    clock.advance("1h")

    assert (desk.resume().output, desk.paid) == ("Refunded.", [250])
    assert said(desk.asked[-1])[2:] == ["Not yet.", "note", "refund", "refunded 250"]


def test_turns_that_race_take_the_conversation_one_at_a_time(so):
    working, overlaps, paid = threading.Lock(), [], []

    def refund(order_id: str, amount: int):
        paid.append(order_id)

    def model(messages, tools):
        if not working.acquire(blocking=False):
            overlaps.append(messages)
            return {"content": "Too early."}
        so.runs.list()  # Other threads get their chance meanwhile.
        working.release()
        verb, _, order = messages[-1]["content"].partition(" ")
        return ScriptedModel(refund_call(5, order) if verb == "Refund" else "Done.")([], tools)

    def go_on(id):
        while True:
            with suppress(Conflict):
                if agent.start(orders.get(id, "Hello"), id=id, **CHAT).status == "finished":
                    return

    agent = so.agent("support", model=model, tools=[so.tool(refund, review=True)])
    orders = {f"t-{n}": f"Refund A{n}" for n in range(3)}
    for id, text in orders.items():
        agent.start(text, id=id, **CHAT)
        approve(so)
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(go_on, [*orders, "t-0", "new-1", "new-2"]))

    assert (overlaps, sorted(paid), shown(so).count("Done.")) == ([], ["A0", "A1", "A2"], 5)


def test_erasing_a_turn_removes_it_from_the_summary_of_one_that_went_on_after_it(so, desk):
    desk.script = [refund_call(250), "Noted.", "Noted.", "Refunded."]
    desk.start(**CHAT)
    desk.start("t-2", "I live at 9 Elm Street", **CHAT)
    desk.start("t-3", "Any news?", **CHAT)
    approve(so)
    desk.options = {"window": 4}
    assert "Elm Street" in str(desk.resume().steps)

    so.runs.erase("t-2", by="ana")

    assert "Elm Street" not in str(so.runs.get("t-1").steps)
