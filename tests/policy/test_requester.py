"""`reviewers: requester`: the person who asked for a run confirms its calls, or takes them back."""

import pytest

from signoff import Conflict, Denied, Forbidden, Invalid, Rejected

CONFIRM = "action: review, reviewers: requester"
THEN_FINANCE = "action: review, stages: [{reviewers: requester}, {reviewers: finance}]"


def test_only_the_requester_confirms(shop):
    shop.rules(CONFIRM)
    review = shop.pay(10, "r", requested_by="aB")
    assert (review.for_requester, review.reviewers, review.flag) == (True, "requester", None)

    for other in ("Ab", "ana", "root"):
        for decide in (shop.so.reviews.approve, shop.so.reviews.reject):
            with pytest.raises(Forbidden, match="waits for the person who requested"):
                decide(review.id, by=other)
    confirmed = shop.so.reviews.approve(review.id, by="aB")

    assert (confirmed.status, confirmed.for_requester) == ("approved", False)
    assert shop.so.reviews.approve(review.id, by="aB") == confirmed
    with pytest.raises(Conflict):
        shop.so.reviews.approve(review.id, by="Ab")
    assert shop.pay(10, "r") is None
    assert shop.paid == [10]


def test_staff_decide_after_the_requester_who_has_no_say_there(shop):
    shop.rules(THEN_FINANCE)
    review = shop.pay(10, "r", requested_by="cy")  # A customer with the name of one in finance.
    with pytest.raises(Forbidden):
        shop.so.reviews.approve(review.id, by="di")

    review = shop.approve(review, "cy", "cy")
    assert (review.status, review.stage, review.for_requester) == ("pending", 2, False)
    for name in ("cy", "CY"):
        with pytest.raises(Forbidden, match="requested run"):
            shop.so.reviews.reject(review.id, by=name)

    assert shop.approve(review, "di").status == "approved"


def test_a_call_for_a_requester_is_denied_in_a_run_that_has_none(lite):
    lite.rules(THEN_FINANCE)
    with pytest.raises(Denied, match="no `requested_by`"):
        lite.pay(10)


def test_the_requester_cannot_make_up_a_result(lite):
    lite.rules(CONFIRM)
    review = lite.pay(10, requested_by="u-1")
    with pytest.raises(Forbidden, match="cannot give the result"):
        lite.so.reviews.respond(review.id, "refunded", by="u-1")
    with pytest.raises(Invalid, match="Only they can answer"):
        lite.so.reviews.assign(review.id, "ana", by="root")


@pytest.mark.parametrize("approvers", [[], ["u-1"], ["u-1", "cy"]])
def test_the_requester_withdraws_a_call_until_it_starts(shop, approvers):
    shop.rules(THEN_FINANCE)
    review = shop.approve(shop.pay(10, "r", requested_by="u-1"), *approvers)
    for other in ("U-1", "cy"):
        with pytest.raises(Forbidden, match="Only the person who requested"):
            shop.so.reviews.withdraw(review.id, by=other)

    withdrawn = shop.so.reviews.withdraw(review.id, by="u-1", comment="Found it")

    assert (withdrawn.status, withdrawn.withdrawn_by) == ("cancelled", "requester")
    assert shop.so.reviews.withdraw(review.id, by="u-1") == withdrawn
    with pytest.raises(Rejected, match="u-1, who asked for it, withdrew it: Found it"):
        shop.pay(10, "r")
    assert shop.paid == []
    assert [event.by for event in shop.events("call.refused")] == ["u-1"]


def test_reviews_are_listed_by_conversation(shop):
    shop.rules(CONFIRM)
    ours, _ = (shop.pay(10, requested_by="u-1", conversation=each) for each in ("c-1", "c-2"))
    assert shop.so.reviews.list(conversation="c-1") == [ours]
    assert shop.so.reviews.list("approved", conversation="c-1") == []
