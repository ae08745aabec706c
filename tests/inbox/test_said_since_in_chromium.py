"""An open page notices that the user has written."""

import pytest
from playwright.sync_api import expect

from support.browser import DESK, PHONE, TOO_WIDE, look_now, violations
from support.chats import Customer


@pytest.mark.parametrize("screen", [DESK, PHONE], ids=["desk", "phone"])
def test_an_open_page_stops_deciding_and_keeps_the_comment_when_refreshed(office, visit, screen):
    customer = Customer(office.so, review=True, reviewers="support")
    page = visit("bo", customer.review, **screen)
    page.locator("[name=comment]").fill("Receipt checked")
    customer.writes("Only the lamp " + "x" * 2000)

    look_now(page)
    expect(page.locator("[value=approve]")).to_be_disabled()
    page.locator("#news a").click()

    expect(page.locator("#since")).to_contain_text("Only the lamp")
    expect(page.locator("[name=comment]")).to_have_value("Receipt checked")
    expect(page.locator("[value=approve]")).to_be_enabled()
    assert (violations(page), page.evaluate(TOO_WIDE)) == ("", False)
