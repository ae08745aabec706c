"""The built-in agent asks its requester, and hears when they take a call back."""

from signoff import Signoff

from support.desk import refund_call, words

QUESTION = ("ask_person", {"question": "Which order?"})


def test_a_withdrawn_call_is_reported_to_the_model_and_the_run_goes_on(desk):
    desk.script = [refund_call(250), "As you wish."]
    desk.start(requested_by="u-19")
    with Signoff(desk.url) as so:
        [review] = so.reviews.list()
        so.reviews.withdraw(review.id, by="u-19", comment="It arrived")

    assert (desk.resume().output, desk.paid) == ("As you wish.", [])
    assert "u-19, who asked for it, withdrew it: It arrived" in words(desk.asked[-1])
