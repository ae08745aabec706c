"""A card or a link that was sent before the user wrote again."""

import re

from support import eventually
from support.chats import Customer
from support.office import id_at
from support.vendors.mail import Smtp
from support.vendors.slack import SlackByHttp


def test_a_card_then_decides_nothing_and_leads_to_the_review(office):
    shop, slack = office.on(SlackByHttp)
    customer = Customer(shop.so)
    shop.wait_until_sent()
    click = slack.press(slack.posts[-1], id_at(slack, "ana"), "approve")
    customer.writes("Only the lamp")
    shop.wait_until_sent()

    click()

    eventually(lambda: "Open the review to read that" in "\n".join(slack.notes))
    card = slack.posts[-1]
    assert (shop.now(customer.review).decisions, list(card.buttons)) == ([], [])
    assert "Only the lamp" in card.text
    assert card.link.endswith(customer.review.id)


def test_a_link_shows_the_message_before_it_decides(office):
    shop, smtp = office.on(Smtp)
    customer = Customer(shop.so)
    shop.wait_until_sent()
    http, path = shop.served.http(), smtp.posts[-1].link.removeprefix(shop.url)

    def approve(page):
        form = dict(re.findall(r'name="(csrf|digest)" value="(.+?)"', page.text))
        return http.post(path, data=form | {"action": "approve", "comment": "Receipt checked"})

    page = http.get(path)
    customer.writes("Only the lamp")
    page = approve(page)

    assert (page.status_code, shop.now(customer.review).decisions) == (409, [])
    assert all(words in page.text for words in ("not recorded", "the lamp", "Receipt checked"))
    approve(page)
    assert shop.now(customer.review).status == "approved"
