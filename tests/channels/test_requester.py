"""Staff hear of a review only once the requester has passed it on."""

import pytest

from support.office import POLICY
from support.vendors.endpoint import Endpoint
from support.vendors.mail import Smtp
from support.vendors.slack import Slack

USER = {"requested_by": "u-19"}


@pytest.fixture(autouse=True)
def _confirming(policy):
    policy.write_text(POLICY + "  - {tools: [refund], action: review, reviewers: requester}\n")


@pytest.mark.parametrize(("kind", "settings"), [(Slack, {}), (Smtp, {"events": ["review.opened"]})])
def test_staff_are_notified_when_their_stage_comes(office, kind, settings):
    shop, vendor = office.on(kind, **settings)
    confirmed, declined, withdrawn = (shop.refund(about=USER) for _ in range(3))
    shop.paused(lambda run: run.ask("Which order?"), conversation="c", **USER)
    shop.so.reviews.reject(declined.id, by="u-19")
    shop.so.reviews.withdraw(withdrawn.id, by="u-19")
    shop.wait_until_sent()
    assert vendor.posts == []

    shop.so.reviews.approve(confirmed.id, by="u-19")
    shop.wait_until_sent()

    assert vendor.posts
    assert all("u-19 (the requester)" in post.text for post in vendor.posts)


@pytest.mark.parametrize("approvers", [["u-19"], ["u-19", "ana"]])
def test_a_card_says_that_its_call_was_withdrawn(office, approvers):
    shop, slack = office.on(Slack)
    review = shop.refund(about=USER)
    for name in approvers:
        shop.so.reviews.approve(review.id, by=name)
        shop.wait_until_sent()

    shop.so.reviews.withdraw(review.id, by="u-19")
    shop.wait_until_sent()

    [card] = slack.posts
    assert ("The requester withdrew it" in card.text, card.buttons) == (True, {})


def test_the_applications_webhook_hears_of_a_confirmation_and_a_groups_does_not(office, fake):
    app, managers = fake(Endpoint), fake(Endpoint)
    shop = office({"app": app.settings(), "managers": managers.settings(groups=["managers"])})
    shop.refund(about=USER)
    shop.wait_until_sent()
    assert ([each["data"]["for_requester"] for each in app.events], managers.events) == ([True], [])


def test_the_webhook_tells_an_application_all_that_it_needs_to_confirm(office, fake):
    app = fake(Endpoint)
    shop = office({"app": app.settings()})
    http = shop.served.http(shop.served.command("tokens", "create", "--application").out.strip())

    def confirm(event):
        answer = {"by": event["requested_by"], "digest": event["digest"]}
        return http.post(f"/api/v1/reviews/{event['review_id']}/approve", json=answer)

    def last_asked():
        shop.wait_until_sent()
        return [each["data"] for each in app.events if each["data"].get("for_requester")][-1]

    review = shop.refund(about=USER, pin="hunter2")
    first = last_asked()
    confirmed = confirm(first)
    shop.so.reviews.approve(review.id, by="ana", args=review.args | {"amount": 200})
    second = last_asked()

    assert (confirmed.status_code, confirm(first).status_code) == (200, 409)
    assert (second["args"]["amount"], confirm(second).json()["status"]) == (200, "approved")
    assert "hunter2" not in f"{app.events} {confirmed.text}"
