"""A call that needs a person: what stops it, what they see, and what each answer does."""

from contextlib import suppress
from datetime import timedelta

import pytest
from pydantic import ValidationError

from signoff import Conflict, Expired, Forbidden, Invalid, NotFound, Paused, Rejected

from support.gate import Shop, in_run, pause, raised, refund_of, statuses


@pytest.fixture
def shop(so):
    return Shop(so, review="args.amount > 100")


def test_a_tool_with_no_option_runs_and_is_recorded(so):
    assert Shop(so).ticket(goal="Refund A1", agent="support") == "refunded 250"

    run = so.runs.get("ticket-7")
    [step] = run.steps
    assert (run.status, run.goal, run.agent) == ("finished", "Refund A1", "support")
    assert (step.number, step.kind, step.status, step.tool) == (1, "call", "done", "refund")
    assert (step.args, step.result) == (refund_of(250), "refunded 250")
    assert so.reviews.list(status=None) == []


@pytest.mark.parametrize("condition", ["args.amount > 100", lambda args: args["amount"] > 100])
def test_a_condition_stops_only_the_calls_that_match(so, condition):
    shop = Shop(so, review=condition)

    shop.ticket(100, "small")
    pause(shop.ticket, 100.01, "large")

    assert shop.paid == [("A1", 100)]


@pytest.mark.parametrize(
    "condition", ["args.total > 100", "args.order_id > 1", "args.amount", lambda args: 1 / 0]
)
def test_a_condition_that_cannot_be_evaluated_stops_the_call(so, condition):
    shop = Shop(so, review=condition)

    assert [each.code for each in pause(shop.ticket, 1).findings] == ["unevaluable"]
    assert shop.paid == []


def test_a_condition_reads_the_run_and_the_agents_confidence(so):
    shop = Shop(so, review="context.tier == 'new' && confidence < 0.5 && agent == 'support'")

    def ticket(confidence):
        with so.run(agent="support", context={"tier": "new"}) as run:
            return run.call(shop.refund, refund_of(5), confidence=confidence, reason="It broke")

    assert ticket(0.9) == "refunded 5"
    review = pause(ticket, 0.2)
    assert (review.confidence, review.agent_reason) == (0.2, "It broke")


def test_a_pause_says_what_it_waits_for(so, shop):
    paused = raised(Paused, shop.ticket)

    [review] = paused.reviews
    assert paused.reason == "review"
    assert all(part in str(paused) for part in ("ticket-7", review.id, "args.amount > 100", "250"))
    assert so.reviews.list() == [so.reviews.get(review.id)] == [review]
    assert statuses(so) == ["paused", "waiting"]


def test_except_exception_cannot_swallow_a_pause(so, shop):
    with pytest.raises(Paused), so.run(), suppress(Exception):
        shop.refund("A1", 250)


def test_a_review_describes_the_call_and_is_frozen(so):
    shop = Shop(so, review=True, reviewers="finance", title="Refund", preview=lambda a: a["amount"])

    review = so.reviews.get(pause(shop.ticket, agent="support").id)

    assert (review.run_id, review.step, review.agent) == ("ticket-7", 1, "support")
    assert (review.kind, review.status, review.tool) == ("approval", "pending", "refund")
    assert (review.title, review.description) == ("Refund", "Refund an order.")
    assert review.args == review.proposed_args == refund_of(250)
    assert (review.reviewers, review.stage, review.preview) == ("finance", 1, "250")
    assert review.expires_at - review.created_at == timedelta(days=7)
    raised(ValidationError, setattr, review, "status", "approved")


def test_a_preview_that_fails_says_so_and_the_call_still_waits(so):
    shop = Shop(so, review=True, preview=lambda args: args["total"])

    assert pause(shop.ticket).preview == "The preview failed: KeyError: 'total'"
    assert shop.paid == []


def test_the_reviewer_sees_the_defaults_and_a_new_default_does_not_change_what_runs(so):
    def release(default):
        @so.tool(review=True)
        def send(to: str, urgent: bool = default, cc: list[str] | None = None):
            return urgent

        return send

    review = pause(in_run, so, release(False), "bo")
    so.reviews.approve(review.id, by="ana")

    assert review.args == {"to": "bo", "urgent": False, "cc": None}
    assert in_run(so, release(True), "bo") is False


def test_looking_in_on_a_paused_run_changes_nothing(so, shop):
    review, events = pause(shop.ticket), so.audit.events()

    assert pause(shop.ticket) == review
    assert (so.audit.events(), shop.paid) == (events, [])


def test_an_approved_call_runs_once_and_only_when_its_run_is_entered(so, shop):
    review = so.reviews.approve(pause(shop.ticket).id, by="ana", comment="Fine")

    [decision] = review.decisions
    assert (review.status, shop.paid) == ("approved", [])
    assert (decision.by, decision.action, decision.args) == ("ana", "approve", None)
    assert (decision.comment, decision.at) == ("Fine", review.closed_at)
    assert shop.ticket() == shop.ticket() == "refunded 250"
    assert (shop.paid, statuses(so)) == ([("A1", 250)], ["finished", "done"])


def test_an_edit_keeps_the_review_and_runs_once_as_edited(so, shop):
    asked = pause(shop.ticket)

    review = so.reviews.approve(asked.id, by="ana", args=refund_of(200))

    assert (review.id, review.status) == (asked.id, "approved")
    assert (review.args, review.proposed_args) == (refund_of(200), refund_of(250))
    assert review.digest != asked.digest
    assert shop.ticket() == shop.ticket() == "refunded 200"
    assert shop.paid == [("A1", 200)]


def test_an_edit_that_breaks_the_schema_leaves_the_review_as_it_was(so, shop):
    review = pause(shop.ticket)

    for args, named in [
        (refund_of("lots"), "amount"),
        (refund_of(True), "amount"),
        (refund_of(float("inf")), "amount"),
        ({"amount": 5}, "order_id"),
        ({}, "order_id"),
        (refund_of(5) | {"tip": 1}, "tip"),
    ]:
        raised(Invalid, so.reviews.approve, review.id, by="ana", args=args, match=named)

    assert so.reviews.get(review.id) == review


def test_a_function_condition_is_asked_again_about_edited_arguments(so):
    seen = []
    shop = Shop(so, review=lambda args: seen.append(args["amount"]) or True)
    so.reviews.approve(pause(shop.ticket).id, by="ana", args=refund_of(900))

    assert shop.ticket() == "refunded 900"
    assert seen[-1] == 900


def test_a_rejected_call_never_runs(so, shop):
    review = so.reviews.reject(pause(shop.ticket).id, by="ana", comment="Too much")

    for _ in range(2):
        no = raised(Rejected, shop.ticket, match="rejected by ana: Too much")
        assert (no.by, no.comment, no.review) == ("ana", "Too much", review)
    assert (shop.paid, statuses(so)[1:]) == ([], ["refused"])


def test_a_rejection_outlives_a_looser_threshold(so, shop):
    so.reviews.reject(pause(shop.ticket).id, by="ana")

    shop.define(review="args.amount > 1000")

    raised(Rejected, shop.ticket)
    assert shop.paid == []


def test_a_pending_review_outlives_a_looser_threshold(shop):
    review = pause(shop.ticket)

    shop.define(review="args.amount > 1000")

    assert pause(shop.ticket).id == review.id


@pytest.mark.parametrize("result", ["Sent a voucher", None, {"voucher": [1]}])
def test_a_response_is_the_result_of_a_call_that_never_runs(so, shop, result):
    shop.define(review=True, returns={})
    assert so.reviews.respond(pause(shop.ticket).id, result, by="ana").status == "answered"

    assert (shop.ticket(), shop.paid) == (result, [])


def test_an_approval_does_not_take_retry(so, shop):
    review = pause(shop.ticket)

    raised(Invalid, so.reviews.retry, review.id, by="ana", match="approve, reject or respond")


def test_a_decision_is_bound_to_what_the_person_saw(so, shop):
    review, other = pause(shop.ticket), pause(shop.ticket, 999, "ticket-8")

    for digest in (other.digest, ""):
        raised(Conflict, so.reviews.approve, review.id, by="ana", digest=digest)
        raised(Conflict, so.reviews.reject, review.id, by="ana", digest=digest)

    assert so.reviews.approve(review.id, by="ana", digest=review.digest).status == "approved"


def test_a_digest_covers_the_tool(so):
    first = pause(Shop(so, review=True).ticket, id="a")
    second = pause(Shop(so, review=True, name="charge").ticket, id="b")

    assert first.args == second.args
    assert first.digest != second.digest


@pytest.mark.parametrize(
    ("action", "given"),
    [
        ("approve", {}),
        ("approve", {"args": refund_of(1)}),
        ("reject", {}),
        ("respond", {"result": "1"}),
    ],
)
def test_the_same_decision_again_is_harmless_and_any_other_learns_who_won(so, shop, action, given):
    id, decide = pause(shop.ticket).id, getattr(so.reviews, action)
    closed, events = decide(id, by="ana", **given), so.audit.events()

    assert decide(id, by="ana", **given) == closed
    raised(Conflict, decide, id, by="bo", **given, match=f"already {closed.status} by ana")
    raised(Conflict, so.reviews.approve, id, by="ana", args=refund_of(2))
    raised(Conflict, so.reviews.respond, id, "2", by="ana")
    assert (so.reviews.get(id), so.audit.events()) == (closed, events)


def test_whoever_requested_a_run_cannot_review_it(so, shop):
    review = pause(shop.ticket, requested_by="ana")

    raised(Forbidden, so.reviews.approve, review.id, by="ana", match="requested")
    raised(Forbidden, so.reviews.reject, review.id, by="ana")
    assert so.reviews.approve(review.id, by="bo").status == "approved"


@pytest.mark.parametrize("timeout", [43200, timedelta(hours=12), "12h"])
def test_a_deadline_holds_with_no_worker(so, clock, timeout):
    shop = Shop(so, review=True, timeout=timeout)
    review = pause(shop.ticket)
    clock.advance("11h")
    assert pause(shop.ticket) == review

    clock.advance("1h")

    raised(Conflict, so.reviews.approve, review.id, by="ana", match="expired")
    assert raised(Expired, shop.ticket).review.status == "expired"
    assert shop.paid == []


def test_an_overdue_review_is_listed_as_expired(so, shop, clock):
    review = pause(shop.ticket)

    clock.advance("7d")

    assert so.reviews.list() == []
    assert [each.id for each in so.reviews.list(status="expired")] == [review.id]


def test_an_approval_given_in_time_outlasts_the_deadline(so, clock):
    shop = Shop(so, review=True, timeout="1h")
    so.reviews.approve(pause(shop.ticket).id, by="ana")

    clock.advance("6d")

    assert shop.ticket() == "refunded 250"


def test_an_approval_unused_for_a_week_is_asked_for_again(so, shop, clock):
    first = so.reviews.approve(pause(shop.ticket).id, by="ana", args=refund_of(20))

    clock.advance("7d")

    second = pause(shop.ticket)
    assert (second.id != first.id, second.args, shop.paid) == (True, refund_of(20), [])


def test_reviews_are_listed_oldest_first_by_filter_and_page(so, shop):
    a, b = pause(shop.ticket, id="a"), pause(shop.ticket, id="b")
    c = pause(Shop(so, verify=True, name="charge").ticket, id="c")
    a = so.reviews.reject(a.id, by="ana")

    assert so.reviews.list() == [b, c]
    assert so.reviews.list(status=None) == [a, b, c]
    assert so.reviews.list(status="rejected") == [a]
    assert so.reviews.list(run="b") == so.reviews.list(limit=1) == [b]
    assert so.reviews.list(tool="charge") == so.reviews.list(kind="verification") == [c]
    assert so.reviews.list(after=a.id, limit=1) == [b]
    assert so.reviews.list(after=c.id) == []


def test_a_lookup_that_makes_no_sense_is_refused(so):
    raised(NotFound, so.reviews.get, "nope", match="nope")
    raised(NotFound, so.reviews.approve, "nope", by="ana")
    raised(NotFound, so.runs.get, "nope", match="nope")
    raised(Invalid, so.reviews.list, status="open", match="pending")
    raised(Invalid, so.reviews.list, limit=0, match="limit")
    raised(Invalid, so.runs.list, status="done", match="finished")
