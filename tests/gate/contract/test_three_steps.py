"""`so.calls`: request, claim, then complete or fail, with no block."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from signoff import Conflict, Invalid, Paused, Rejected, ToolFailed
from signoff.testing import ScriptedReviewer

from support import eventually
from support.gate import Shop, event_types, pause, raised, refund_of, statuses


@pytest.fixture
def ask(so):
    def request(amount=250, key="call-1", **options):
        return so.calls.request(
            "refund", refund_of(amount), run="ticket-7", key=key, options=options
        )

    return request


@pytest.fixture
def cut_off(so, ask, clock):
    """A claimed call whose process has been silent for longer than its lease."""
    call = so.calls.claim(ask())
    clock.advance("1h")
    return call


def test_a_call_is_requested_approved_claimed_and_completed(so, ask):
    call = ask(review=True)
    assert call.status == "waiting"
    assert pause(so.calls.claim, call) == pause(call.outcome) == call.review
    so.reviews.approve(call.review.id, by="ana", args=refund_of(200))

    call = so.calls.claim(ask(review=True))
    assert (call.status, call.args, call.edited) == ("claimed", refund_of(200), True)
    assert so.calls.complete(call, "sent").outcome() == ask().outcome() == "sent"

    run = so.runs.finish("ticket-7", output="Done")
    assert (run.status, run.output) == ("finished", "Done")


def test_requesting_starts_nothing(so, ask):
    assert ask().status == ask().status == "ready"

    raised(Conflict, ask().outcome, match="Claim it")
    raised(Conflict, so.calls.complete, ask(), "sent", match="never claimed")
    assert statuses(so) == ["running", "waiting"]


def test_a_call_is_claimed_once(so, ask):
    mine, theirs = ask(), ask()

    claimed = so.calls.claim(mine)

    assert raised(Paused, so.calls.claim, theirs).reason == ask().status == "busy"
    raised(Conflict, so.runs.finish, "ticket-7", match="running")
    so.calls.complete(claimed, "sent")
    raised(Conflict, so.calls.claim, theirs, match="already has its result")


def test_a_rejected_call_cannot_be_claimed(so, ask):
    call = ask(review=True)
    so.reviews.reject(call.review.id, by="ana")

    raised(Rejected, so.calls.claim, call)
    assert ask().status == "refused"


def test_a_claim_gives_the_stored_arguments_whatever_the_caller_holds(so, ask):
    altered = ask().model_copy(update={"args": refund_of(9999)})

    assert so.calls.claim(altered).args == refund_of(250)


def test_the_first_report_stands(so, ask):
    call = so.calls.claim(ask())

    so.calls.fail(call, ValueError("declined"))
    so.calls.complete(call, "sent")

    raised(ToolFailed, ask().outcome, match="ValueError: declined")


def test_a_failure_with_an_unknown_effect_asks_a_person(so, ask):
    call = so.calls.fail(so.calls.claim(ask()), "no reply", unknown=True)

    assert pause(call.outcome).kind == "outcome"


def test_a_key_stands_for_one_call(ask):
    assert (ask().step, ask(key="call-2").step, ask().step) == (1, 2, 1)

    raised(Conflict, ask, 5)
    raised(Invalid, ask, key="", match="key")


def test_a_decorated_tool_brings_its_options(so):
    shop = Shop(so, review=lambda args: args["amount"] > 100)

    assert so.calls.request("refund", refund_of(250), run="a").status == "waiting"
    assert so.calls.request(shop.refund, refund_of(5), run="a").status == "ready"
    raised(Invalid, so.calls.request, "refund", {}, run="a", match="order_id")


def test_finishing_waits_for_a_review_and_voids_an_unused_approval(so, ask):
    call = ask(review=True)
    assert so.runs.finish("ticket-7").status == "paused"
    so.reviews.approve(call.review.id, by="ana")

    assert so.runs.finish("ticket-7").status == so.runs.finish("ticket-7").status == "finished"

    raised(Conflict, so.calls.claim, call, match="finished")
    raised(Conflict, so.calls.claim, ask(key="call-2"), match="new run id")


def test_a_late_result_closes_the_outcome_review_and_a_retry_is_refused(so, ask, cut_off):
    [review] = so.reviews.list(kind="outcome")

    so.calls.complete(cut_off, "sent")

    raised(Conflict, so.reviews.retry, review.id, by="ana")
    assert (ask().outcome(), so.reviews.list()) == ("sent", [])


def test_a_late_result_prevents_a_retry_that_has_not_started(so, ask, cut_off):
    so.reviews.retry(so.reviews.list()[0].id, by="ana")

    so.calls.complete(cut_off, "sent")

    assert ask().outcome() == "sent"


def test_a_result_that_comes_after_the_retry_started_is_kept_in_the_audit_trail(so, ask, cut_off):
    so.reviews.retry(so.reviews.list()[0].id, by="ana")
    second = so.calls.claim(ask())

    so.calls.complete(cut_off, "first")

    assert so.calls.complete(second, "second").outcome() == "second"
    assert "call.late" in event_types(so)


def test_a_call_that_needs_nobody_leaves_the_same_trail_as_in_a_block(so):
    shop = Shop(so)

    shop.ticket(id="block")
    so.calls.run(shop.refund, refund_of(250), lambda call: shop.refund(**call.args), run="steps")
    so.runs.finish("steps")

    assert event_types(so, "steps") == event_types(so, "block")
    assert len(shop.paid) == 2


def test_a_question_inside_a_tool_that_cannot_run_again_is_refused_before_anyone_is_asked(so):
    def ask_halfway(_):
        return so.current_run().ask("Which order?")

    with so.run("ticket-7"):
        raised(Invalid, so.calls.run, "pay", {}, ask_halfway, run="ticket-7", match="idempotent")

    assert (so.reviews.list(), statuses(so)) == ([], ["finished", "failed"])


def test_a_call_inside_a_tool_that_cannot_run_again_waits_if_the_block_does(so):
    shop = Shop(so, review=True)

    def ticket():
        with so.run("ticket-7", wait=True):
            return so.calls.run("pay", {}, lambda _: shop.refund("A1", 250), run="ticket-7")

    with ThreadPoolExecutor(1) as thread:
        paying = thread.submit(ticket)
        ScriptedReviewer(so).decide(eventually(so.reviews.list))

        assert paying.result(30).result == "refunded 250"
