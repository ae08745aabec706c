"""The page behind a mailed link, in a real browser."""

from support.browser import PHONE, TOO_WIDE, violations
from support.vendors.mail import Smtp


def test_the_logo_stands_above_every_card(office, browser):
    shop, smtp = office.on(Smtp)
    shop.refund(note="a\u200bb")
    shop.wait_until_sent()

    page = browser.new_page(**PHONE)
    page.goto(smtp.posts[0].link)
    logo = page.locator(".brand").bounding_box()
    parts = page.locator(".lede, .notice, .card:visible").all()

    assert len(parts) >= 4
    assert logo["y"] + logo["height"] <= min(each.bounding_box()["y"] for each in parts)
    assert (page.evaluate(TOO_WIDE), violations(page)) == (False, "")
