"""Deciding, with no JavaScript."""

import json

import pytest

from support import internals, shared_data


def test_a_review_says_who_what_why_what_it_affects_and_what_silence_does(office):
    page = office.open("bo", office.shop.approval(amount=1840.0))
    for words in [
        "support wants to run Refund an order",
        "Refunds over $100 need a second pair of eyes.",
        "args.amount is 1840.0",
        "$1,840.00 goes back to the Visa",
        "and the call does not run",
        "cracked water tank",
        "finance 0 of 2",
        "Opened for support",
    ]:
        assert words in page


def test_an_edit_is_checked_beside_its_field_shown_as_a_diff_and_then_runs(office):
    review = office.shop.approval(note="one\r\ntwo\n")
    form = office.open("bo", review).follow("Edit")

    refused = form.press("Approve as edited", {"Amount": "-5"}, comment="Half of it")
    [wrong] = refused.all(**{"aria-invalid": "true"})
    assert (refused.status, wrong["value"], office.now(review)) == (422, "-5", review)
    denied = refused.press("Approve as edited", {"Amount": "20000"})
    assert (denied.status, "The policy forbids" in denied) == (403, True)
    draft = denied.press("Show changes", {"Amount": "194.5"})
    assert [each.text for each in draft.all("del") + draft.all("ins")] == [
        "Before:389.0",
        "After:194.5",
    ]
    assert office.now(review) == review

    draft.press("Approve as edited")
    assert office.now(review).args == review.args | {"amount": 194.5}
    assert office.now(review).decisions[0].comment == "Half of it"
    office.shop.approval(note="one\r\ntwo\n")
    assert office.shop.done == [("refund", "A-1042", 194.5)]


def test_an_untouched_form_is_no_edit_and_keeps_the_secret(office):
    review = office.shop.purchase()
    office.open("bo", review, do="edit").press("Approve as edited")
    office.shop.purchase()
    assert office.now(review).decisions[0].args is None
    assert office.shop.done == [("order_stock", "sk-live-51Hq")]


@pytest.mark.parametrize(
    ("kind", "button", "typed", "status"),
    [
        ("approval", "Reject", None, "rejected"),
        ("approval", "Respond", "Refunded by hand", "answered"),
        ("verification", "Approve", None, "approved"),
        ("verification", "Retry", None, "retried"),
        ("verification", "Respond", "It ships on Friday.", "answered"),
        ("sample", "Reject", None, "rejected"),
        ("question", "Reject", None, "rejected"),
        ("outcome", "Respond", "ch_81", "answered"),
        ("outcome", "Retry", None, "retried"),
    ],
)
def test_each_kind_takes_its_answers(office, kind, button, typed, status):
    review = getattr(office.shop, kind)()
    page = office.open("bo", review)
    if typed:
        page = page.follow("Respond")
    assert page.press(button, typed and {"Result": typed}).status == 200
    assert (office.now(review).status, office.now(review).decisions[0].result) == (status, typed)
    assert typed is None or typed in office.open("bo", review)


def test_a_question_needs_one_of_its_options(office):
    page = office.open("bo", office.shop.question())
    assert page.press("Respond").status == 422
    option = page.all("input", type="radio")[1]
    page.press("Respond", **{option["name"]: option["value"]})
    office.shop.question()
    assert office.shop.done == ["A refund"]


def test_an_answer_to_arguments_that_have_changed_is_not_recorded(office):
    review = office.shop.approval(amount=1840.0)
    office.so.reviews.approve(review.id, by="bo")
    pages = office.open("cy", review), office.open("cy", review, do="edit")
    office.so.reviews.approve(review.id, by="di", args=review.args | {"amount": 9000.0})

    for page in pages:
        late = page.press("Approve", comment="Fine by me")
        assert (late.status, "di edited the arguments" in late) == (409, True)
        assert "Fine by me" in late
    assert [each.by for each in office.now(review).decisions] == ["bo", "di"]


def test_a_late_answer_is_told_that_the_review_expired(office, clock):
    page = office.open("bo", office.shop.email())
    clock.advance("1h")
    assert "Your answer was not recorded. This expired" in page.press("Approve")


def test_someone_who_may_not_decide_is_told_why_and_has_no_buttons(office):
    review = office.shop.approval(amount=1840.0, requested_by="ana")
    for name, why in {"ana": "You requested", "cy": "not in that group", "eve": "auditor"}.items():
        page = office.open(name, review)
        assert why in page
        assert not page.all("button", name="action")


def test_each_review_of_a_batch_has_its_own_digest_and_outcome(office):
    reviews = [office.shop.approval(f"t-{n}", 1001.0 + n) for n in range(3)]
    other = office.shop.email()
    for review in reviews:
        office.so.reviews.approve(review.id, by="bo")
    page = office.open("cy", reviews[0]).follow("Review together with 2 more")
    office.so.reviews.approve(reviews[1].id, by="di", args=reviews[1].args | {"amount": 5000.0})
    office.so.reviews.reject(reviews[2].id, by="di")

    done = page.press("Reject", comment="Not this quarter")

    for words in ("1 of 3 recorded", "di edited the arguments", "di rejected this"):
        assert words in done
    statuses = [office.now(each).status for each in (*reviews, other)]
    assert statuses == ["rejected", "pending", "rejected", "pending"]
    assert office.now(reviews[0]).decisions[-1].comment == "Not this quarter"


def test_a_review_that_is_open_to_all_can_be_assigned(office):
    review = office.shop.purchase()
    page = office.open("bo", review)
    assert "eve" not in [option.text for option in page.all("option")]
    assert "Assigned to zed" in page.press("Assign", to="zed")
    assert (office.open("bo").rows, office.open("zed").rows) == ([], [review.id])


def test_the_agent_answers_or_the_page_says_why_it_cannot(office):
    review = office.shop.team()
    unheard = office.open("bo", review).press("Ask", question="Why all of it?")
    assert (unheard.status, "no worker is running" in unheard) == (503, True)
    with internals.worker(office.so).in_background():
        office.wait_for_worker("billing")
        assert "the whole shipment was lost" in unheard.press("Ask")
    assert office.now(review).exchanges[0].question == "Why all of it?"
    assert (office.now(review).status, office.shop.done) == ("pending", [])


def test_ids_are_explained_by_earlier_results_and_an_unfounded_one_is_marked(office):
    so, order = office.so, {"items": [{"name": "Red helmet", "item_id": "4602305039"}]}
    look = so.tool(lambda: json.dumps(order), name="look", idempotent=True)
    swap = so.tool(lambda ids: None, name="swap", review=True)

    def work(run):
        run.say("user", "I want SKU-777 instead.")
        look()
        swap(["4602305039", "SKU-777", "9999999999"])

    page = office.open("bo", office.shop.enter("t", work))
    assert [each.text for each in page.all(kind="reference")] == [
        "4602305039 name Red helmet",
        "SKU-777 Only the user named it",
        "9999999999 In no result or user’s message below",
    ]


def test_real_schemas_are_shown_and_approved_unchanged_through_their_pages(office):
    """One in ten goes the whole way here. The form's own tests take all of them."""
    tools = map(json.loads, shared_data("schemas.jsonl").read_text().splitlines())
    for number, tool in enumerate([each for each in tools if "example_args" in each][::10]):
        options = {"parameters": tool["parameters"], "review": True}
        call = office.so.calls.request(
            tool["name"], tool["example_args"], run=f"r-{number}", options=options
        )
        review = call.review
        assert office.open("bo", review, do="edit").press("Approve as edited").status == 200
        assert (office.now(review).status, office.now(review).args) == ("approved", review.args)
