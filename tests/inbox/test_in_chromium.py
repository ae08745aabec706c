"""The main flows in a real browser, and WCAG 2.2 AA on every page."""

import re
from urllib.parse import quote

import pytest
from playwright.sync_api import expect

from support import internals
from support.browser import DESK, PHONE, TOO_WIDE, look_now, press, violations

BOXES = "all => all.map(each => JSON.stringify(each.getBoundingClientRect()))"


def test_sign_in_edit_and_approve_then_reject_the_next_by_keyboard(office, visit):
    office.user("fay", groups=["support"], password="correct horse battery")
    refund, email = office.shop.approval(), office.shop.email()
    page = visit(None, timezone_id="Asia/Tokyo")
    page.get_by_label("Name").fill("fay")
    page.get_by_label("Password").fill("correct horse battery")
    press(page, "Sign in")

    page.keyboard.press("j")
    with page.expect_navigation():
        page.keyboard.press("Enter")
    expect(page.locator(".glance")).to_contain_text(
        f"{(refund.expires_at.hour + 9) % 24:02}:{refund.expires_at:%M}"
    )
    page.get_by_label("Comment").fill("The tank only")
    with page.expect_navigation():
        page.get_by_role("link", name="Edit").click()
    page.get_by_label("Amount").fill("150")
    page.get_by_label("Amount").press("Tab")
    expect(page.locator("#changes ins")).to_contain_text("150")
    press(page, "Approve as edited")
    [decision] = office.now(refund).decisions
    assert (decision.by, decision.args["amount"], decision.comment) == ("fay", 150, "The tank only")

    page.keyboard.type("rWrong address")
    assert office.now(email).status == "pending"
    page.keyboard.press("Enter")
    expect(page.get_by_text("All clear")).to_be_visible()
    assert (office.now(email).status, office.now(email).decisions[0].comment) == (
        "rejected",
        "Wrong address",
    )


def test_a_batch_of_selected_reviews_without_javascript(office, visit):
    reviews = [office.shop.email(f"t-{number}") for number in range(3)]
    page = visit("bo", java_script_enabled=False, **PHONE)
    for box in page.locator("input[name=id]").all()[1:]:
        box.check()
    press(page, "批量审核")
    press(page, "批准")
    assert [office.now(each).status for each in reviews] == ["pending", "approved", "approved"]


def test_asking_the_agent_leaves_an_edit_in_place_and_then_a_rewind(office, visit):
    review = office.shop.team()
    page = visit("bo", f"/reviews/{review.id}?do=edit")
    page.get_by_label("Amount").fill("150")
    with internals.worker(office.so).in_background():
        office.wait_for_worker("billing")
        page.get_by_label("Your question").fill("Why all of it?")
        page.keyboard.press("Enter")
        expect(page.locator("#talk")).to_contain_text("the whole shipment was lost")
    expect(page.get_by_label("Amount")).to_have_value("150")
    assert not violations(page)

    page.get_by_role("link", name="Open the run").click()
    page.get_by_role("link", name=f"Rewind to step {review.step}").click()
    page.get_by_label("Amount").fill("200")
    press(page, "Rewind")
    assert office.now(review).status == "cancelled"
    assert office.so.runs.get(review.run_id).steps[-1].args["amount"] == 200


def test_of_two_people_on_one_review_the_second_learns_who_won(office, visit):
    review = office.shop.approval()
    first, second = visit("bo", review), visit("ana", review)
    second.route("**/live/**", lambda route: route.abort())  # She is quicker than the next update.
    second.get_by_label("Comment").fill("Too much")
    press(first, "Approve")
    press(second, "Reject")
    expect(second.get_by_role("alert")).to_have_text(re.compile("not recorded. bo approved this"))
    expect(second.get_by_text("Too much")).to_be_visible()
    assert [(each.by, each.action) for each in office.now(review).decisions] == [("bo", "approve")]


def test_a_live_update_moves_and_changes_nothing_that_a_person_could_approve(office, visit):
    taken, review = office.shop.email(), office.shop.approval(amount=1840.0)
    page = visit("ana")
    rows = page.locator("li.row .open, li.row .pick")
    before = rows.evaluate_all(BOXES)
    office.so.reviews.reject(taken.id, by="bo")
    office.shop.purchase()
    look_now(page)
    expect(page.locator("#news")).to_contain_text("1 new review")
    expect(page.locator("li.gone")).to_contain_text("Rejected")
    assert rows.evaluate_all(BOXES) == before

    page.goto(f"{office.url}/reviews/{review.id}")
    judged = page.locator("#arguments, .bar .button")
    before = judged.evaluate_all(BOXES), judged.all_text_contents()
    office.so.reviews.approve(review.id, by="bo", args=review.args | {"amount": 9000.0})
    look_now(page)
    expect(page.locator("#news")).to_contain_text("bo edited the arguments")
    expect(page.get_by_role("button", name="Approve")).to_be_disabled()
    assert (judged.evaluate_all(BOXES), judged.all_text_contents()) == before


@pytest.mark.parametrize("device", [DESK, PHONE], ids=["desk-light-english", "phone-dark-chinese"])
def test_every_page_meets_wcag_and_fits_its_screen(office, visit, device):
    shop = office.shop
    edited, team = shop.approval("edited"), shop.team()
    office.so.reviews.approve(
        edited.id, by="bo", args=edited.args | {"amount": 120.0}, comment="Less"
    )
    shop.approval("edited")
    office.token(agent="support")
    kinds = [shop.email(body="a\u200bb"), shop.question(), shop.verification(), shop.outcome()]
    paths = [
        "/",
        *(f"/reviews/{review.id}" for review in (edited, *kinds)),
        f"/batch?id={team.id}&id={edited.id}",
        "/runs",
        "/dashboard",
        f"/runs/{quote(team.run_id, safe='')}",
        f"/runs/edited?do=rewind&step={edited.step}",
        "/audit?run=edited&type=review",
        "/admin/people?name=fay",
        "/admin/people/bo",
        "/admin/tokens",
        "/admin/policy",
        "/account",
    ]
    page, found = visit("ana", **device), {}
    for path in [*paths, "/signin"]:
        if path == "/signin":
            page.context.clear_cookies()
        assert page.goto(office.url + path).ok, path
        too_wide = page.evaluate(TOO_WIDE)
        found[path] = violations(page) or "It scrolls sideways." * too_wide
    assert not any(found.values()), "\n".join(
        f"{path}: {why}" for path, why in found.items() if why
    )
