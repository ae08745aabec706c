"""A narrow screen hides nothing that a wide one shows."""

import pytest
from playwright.sync_api import expect

from support import internals
from support.browser import PHONE, TOO_WIDE, look_now, violations

OUT_OF_SIGHT = """all => all.filter(each => {
    const box = each.getBoundingClientRect();
    return !box.width || box.left < 0 || box.right > innerWidth
        || each.scrollWidth > each.clientWidth + 1;
}).map(each => each.outerHTML)"""


@pytest.mark.parametrize("locale", ["en-US", "zh-CN"])
def test_every_figure_of_the_dashboard_is_in_sight_at_any_width(office, visit, locale):
    review = office.shop.approval(agent="the-agent-that-settles-complaints-about-lost-orders")
    office.so.reviews.reject(review.id, by="bo")
    office.shop.email()
    page = visit("ana", "/dashboard?by=agent", **PHONE | {"locale": locale})
    cells = page.locator(".figures tbody :is(th, td[data-label])")

    assert (cells.count(), violations(page)) == (18, "")
    for width in (360, 768, 1024, 1180, 1280):
        page.set_viewport_size({"width": width, "height": 740})
        assert (cells.evaluate_all(OUT_OF_SIGHT), page.evaluate(TOO_WIDE)) == ([], False), width


def test_a_row_of_the_queue_keeps_its_stage_assignee_and_agent(office, visit):
    review = office.shop.approval(amount=1840.0, agent="complaints-about-lost-orders")
    office.so.reviews.assign(review.id, "bo", by="ana")
    page = visit("bo", **PHONE)
    parts = page.locator("li.row :is(.pill, .who)")

    expect(parts).to_have_text(["complaints-about-lost-orders", "bo", "support 1/2"])
    assert parts.evaluate_all(OUT_OF_SIGHT) == []


def test_a_colleagues_decision_on_a_full_page_is_no_new_review(office, visit, monkeypatch):
    internals.override(monkeypatch, "reviews in a page", 2)
    first, *_ = (office.shop.email(f"t-{number}") for number in range(3))
    page = visit("bo", **PHONE)

    office.so.reviews.approve(first.id, by="ana")
    look_now(page)
    expect(page.locator("li.row.gone")).to_have_count(1)
    expect(page.locator("#news")).to_be_hidden()

    office.shop.email("t-new")
    look_now(page)
    expect(page.locator("#news")).to_contain_text("1")
