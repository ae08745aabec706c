"""A reviewer sees what the user has said since, and cannot decide on a page that lacks it."""

import pytest

from signoff import Conflict

from support.chats import Customer
from support.gate import raised
from support.toy import Toy

CHANGE = "Wait, <b>only</b> the lamp was broken"


@pytest.fixture
def customer(office):
    return Customer(office.so, review=True, reviewers="support")


def said(review):
    return [(each.role, each.text) for each in review.said_since]


def test_a_review_has_what_was_said_until_it_was_decided(any_office):
    so, customer = any_office.so, Customer(any_office.so, review=True, reviewers="support")
    seen = customer.review
    customer.writes(CHANGE, "I see.")
    customer.writes("Or maybe not", ("ask_person", {"question": "Shall I withdraw it?"}))
    customer.writes("No")
    raised(Conflict, so.reviews.reject, seen.id, by="bo", digest=seen.digest, match="written since")

    now = any_office.now(seen)
    so.reviews.approve(seen.id, by="bo", digest=now.digest)
    customer.writes("Too late to be seen")

    assert (
        said(any_office.now(seen))
        == said(now)
        == [
            *(("user", CHANGE), ("agent", "I see."), ("user", "Or maybe not")),
            *(
                ("agent", "It is with our staff."),
                ("agent", "Shall I withdraw it?"),
                ("user", "No"),
            ),
        ]
    )


def test_a_review_that_a_late_turn_opens_has_the_turns_that_overtook_it(office, customer):
    customer.writes(CHANGE, "I see.")
    office.so.reviews.approve(customer.review.id, by="bo")  # With no digest, it counts.

    customer.hears(customer.review.run_id, ("refund", {"order": "B2", "amount": 300}))

    assert said(*office.so.reviews.list()) == [("user", CHANGE), ("agent", "I see.")]


def test_a_frameworks_review_has_it_too(any_office):
    def pay(context, amount):
        raise AssertionError

    plan = [("pay", {"amount": 5}), "I see."]
    agent = Toy(any_office.so, plan, [pay], tools={"pay": {"review": True}})
    [seen] = agent.start("Refund it", conversation="c").reviews

    agent.start("Refund it", conversation="c")

    assert said(any_office.now(seen)) == [("user", "Refund it"), ("agent", "I see.")]
    raised(Conflict, any_office.so.reviews.approve, seen.id, by="ana", digest=seen.digest)


@pytest.mark.parametrize("next_run", ["t-1", "t-2"])
def test_a_program_with_its_own_loop_gives_it_by_sending_the_conversation(any_office, next_run):
    http = any_office.http(any_office.token(agent="support"))
    history = [{"role": "user", "content": "Refund it"}, {"role": "assistant", "content": "Wait."}]

    def post(what, **body):
        return http.post(f"/api/v1/calls/{what}", json=body).raise_for_status().json()

    post("record", run="t-1", conversation="c", messages=history)
    seen = post("request", run="t-1", tool="pay", args={}, options={"review": True})["review"]
    history.append({"role": "user", "content": CHANGE})
    for _ in range(2):
        post("record", run=next_run, conversation="c", messages=history)
    post("record", run="other", conversation="d", messages=history)
    post("record", run="child", parent="t-1", conversation="c", messages=history)

    reviews = any_office.so.reviews
    assert said(reviews.get(seen["id"])) == [("user", CHANGE)]
    raised(Conflict, reviews.approve, seen["id"], by="ana", digest=seen["digest"])


def test_a_page_that_lacks_a_message_decides_nothing_and_keeps_the_comment(office, customer):
    page = office.open("bo", customer.review)
    customer.writes(CHANGE)

    page = page.press("Approve", comment="Receipt checked")

    assert (page.status, office.now(customer.review).decisions) == (409, [])
    assert "Your answer was not recorded. The user has written since." in page
    assert CHANGE in page
    page.press("Approve")
    assert [each.comment for each in office.now(customer.review).decisions] == ["Receipt checked"]


def test_an_edit_outlives_the_refusal(office, customer):
    page = office.open("bo", customer.review, do="edit")
    customer.writes(CHANGE)

    page = page.press("Approve as edited", {"Amount": "40"})

    assert "The user has written since" in page
    page.press("Approve as edited").press("Approve as edited")
    assert office.now(customer.review).args["amount"] == 40


def test_a_batch_shows_the_messages_and_leaves_out_a_review_that_has_more(office, customer):
    customer.writes(CHANGE)
    page = office.open("bo", "/batch", id=customer.review.id)
    assert CHANGE in page
    customer.writes("Hello?")

    page = page.press("Approve", comment="Receipt </textarea> checked")

    assert "The user has written since" in page
    assert office.now(customer.review).status == "pending"
    page = page.press("Look again at those left alone")
    assert "Hello?" in page
    page.press("Approve")
    [decision] = office.now(customer.review).decisions
    assert decision.comment == "Receipt </textarea> checked"


def test_the_api_and_the_command_show_it(office, customer):
    other = Customer(office.so, review=True, reviewers="support")
    customer.writes(CHANGE)
    id, http = customer.review.id, office.http(office.token("bo"))

    assert http.get(f"/api/v1/reviews/{id}").json()["said_since"][0]["text"] == CHANGE
    stale = http.post(f"/api/v1/reviews/{id}/approve", json={"digest": customer.review.digest})
    assert (stale.status_code, "written since" in stale.text) == (409, True)
    assert CHANGE in office.command("reviews", "show", id).out
    office.command("reviews", "approve", id, other.review.id, "--by", "bo")
    assert office.so.reviews.list() == []


def test_erasing_a_later_turn_leaves_no_copy_on_the_review(office, customer):
    later = customer.writes(CHANGE)

    office.so.runs.erase(later.id, by="ana")

    assert office.now(customer.review).said_since == []
    assert "lamp" not in office.open("bo", customer.review).html
