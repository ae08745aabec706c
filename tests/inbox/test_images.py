"""Reviewers see the images that a user sent."""

import pytest

from signoff.testing import ScriptedModel

from support.browser import PHONE, TOO_WIDE, expect, violations
from support.pictures import png

ADDRESS = "https://shop.invalid/uploads/a-long-name-that-must-wrap-on-a-narrow-screen/lamp.png"
LAMP, BOX, OTHER = png(640, 360), png(300, 500), png()


@pytest.fixture
def review(office):
    def refund(amount: int) -> str:
        return "refunded"

    model = ScriptedModel(("refund", {"amount": 250}), "Thanks.")
    agent = office.so.agent("claims", model=model, tools=[refund])
    chat = {"conversation": "c", "requested_by": "u-19"}
    agent.start("The lamp came like this", id="t", images=[LAMP, ADDRESS], **chat)
    agent.start("And the box", id="later", images=[BOX], **chat)
    office.so.agent("b", model=ScriptedModel("Nice.")).start("Look", id="other", images=[OTHER])
    return office.so.reviews.list()[0]


def sources(page):
    return [each["src"].removeprefix("/team") for each in page.all("img") if each.get("loading")]


def test_a_review_shows_its_own_images_and_those_sent_since(office, review):
    page = office.open("bo", review)
    loaded = [office.client("bo").get(each) for each in sources(page)]

    assert [each.content for each in loaded] == [BOX, LAMP]
    assert {each.headers["content-type"] for each in loaded} == {"image/png"}
    assert (ADDRESS in page, "Attached images" in page) == (True, False)
    assert review.said_since[0].text == "(Attached images: 1) And the box"


def test_a_review_opens_no_other_image_and_to_nobody_else(office, review):
    def status(name, run, **query):
        return office.client(name).get(f"/images/runs/{run}", params=query).status_code

    assert [status("cy", "t"), status("cy", "later", review=review.id)] == [403, 403]
    assert [status("bo", "later"), status("bo", "other", review=review.id)] == [403, 404]
    assert [status("bo", "t", image=number) for number in (1, 2, 3)] == [200, 404, 404]
    office.so.runs.erase("later", by="ana")
    assert status("bo", "later", review=review.id) == 404


def test_images_load_and_fit_a_phone(visit, review):
    page = visit("bo", review, **PHONE)

    for number, width in enumerate((300, 640)):
        (image := page.locator(".pictures img").nth(number)).scroll_into_view_if_needed()
        expect(image).to_have_js_property("naturalWidth", width)
    assert (page.evaluate(TOO_WIDE), violations(page)) == (False, "")
