"""A link that was mailed for one stage does not decide the next."""

import re

from support.office import PEOPLE
from support.vendors.mail import Smtp


def press_approve(shop, link):
    http, path = shop.served.http(), link.removeprefix(shop.url)
    page = http.get(path).text
    csrf = re.search(r'name="csrf" value="(\w+)"', page)[1]
    return page, lambda: http.post(path, data={"csrf": csrf, "action": "approve"})


def test_a_person_in_both_groups_needs_the_second_stages_own_link(office):
    shop, smtp = office.on(Smtp)
    shop.served.user("cy", groups=["managers"])

    def latest_link():
        shop.wait_until_sent()
        return next(post.link for post in smtp.posts[::-1] if post.to == PEOPLE["cy"]["mail"])

    review = shop.refund(20_000)
    page, first = press_approve(shop, latest_link())
    assert "Stage 1 of 2" in page
    shop.so.reviews.approve(review.id, by="ana")

    refused = first()
    assert (refused.status_code, "ana approved, and it is now at" in refused.text) == (409, True)
    assert [each.by for each in shop.now(review).decisions] == ["ana"]

    page, second = press_approve(shop, latest_link())
    assert "Stage 2 of 2" in page
    second()
    assert shop.now(review).progress[1].approved_by == ["cy"]
