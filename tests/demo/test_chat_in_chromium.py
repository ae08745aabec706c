"""The customer's side of the demo, in a real browser."""

import re

import pytest
from playwright.sync_api import expect

from signoff._demo.chat import model

from support.browser import DESK, PHONE, TOO_WIDE, look_now, press, violations

ASK = "Please refund my broken headphones."
ENGLISH = {
    "chat": "Customer’s chat",
    "scripted": "The model is scripted.",
    "ask": ASK,
    "confirm": "Confirm",
    "waiting": "Waiting for staff",
    "more": "The box was crushed too.",
    "noted": "Whoever reviews your refund will see that.",
    "review": "Open the review",
    "approve": "Approve",
    "answer": "I have refunded $249.00",
}
CHINESE = {
    "chat": "顾客对话",
    "scripted": "模型由脚本模拟。",
    "ask": "耳机收到时就坏了，请退款。",
    "confirm": "确认",
    "waiting": "等待员工审核",
    "more": "包装盒也压坏了。",
    "noted": "审核退款的同事会看到这条消息。",
    "review": "打开审核",
    "approve": "批准",
    "answer": "$249.00 已退至您的银行卡",
}
LISTEN = """() => {
    window.heard = [];
    for (const region of document.querySelectorAll("[aria-live], [role=log], [role=status]")) {
        new MutationObserver(() => heard.push(region.textContent))
            .observe(region, { childList: true, characterData: true, subtree: true });
    }
}"""


@pytest.fixture
def visit(browser, made):
    """No script may fail, break the content security policy or reach for another host."""
    faults = []

    def opened(path="/chat", **options):
        context = browser.new_context(**(DESK | options))
        context.on("weberror", lambda failed: faults.append(failed.error))
        context.on("console", lambda said: "Security Policy" in said.text and faults.append(said))
        context.on("request", lambda sent: sent.url.startswith(server.url) or faults.append(sent))
        page = context.new_page()
        page.goto(server.entry_link("you", path))
        return page

    with made.server() as server:
        yield opened
        for context in browser.contexts:
            context.close()
    assert faults == []


def click(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def send(page, text):
    page.get_by_role("textbox").fill(text)
    page.get_by_role("textbox").press("Enter")


def last(page):
    return page.locator("#messages > li").last


def status(page):
    return page.locator(".refund").last.locator(".pill:visible")


def confirmed(made, page):
    """Asks for a refund and confirms it. Gives the review, which now waits for staff."""
    click(page, ASK)
    click(page, "Confirm")
    expect(status(page)).to_have_text("Waiting for staff")
    [review] = made.so.reviews.list(conversation=made.customer.chat())
    return review


@pytest.mark.parametrize(
    ("screen", "says"), [(DESK, ENGLISH), (PHONE, CHINESE)], ids=["desk", "phone"]
)
def test_ask_confirm_chat_on_approve_as_staff_and_see_the_answer_arrive(visit, paid, screen, says):
    page = visit("/", **screen)
    page.get_by_role("note").get_by_role("link", name=says["chat"]).click()
    expect(page.get_by_text(says["scripted"])).to_be_visible()

    click(page, says["ask"])
    expect(page.locator("#announcer")).to_contain_text("$249.00")
    assert (violations(page), page.evaluate(TOO_WIDE)) == ("", False)
    click(page, says["confirm"])
    expect(status(page)).to_have_text(says["waiting"])
    click(page, says["more"])
    expect(last(page)).to_contain_text(says["noted"])
    expect(page.get_by_role("button", name=says["more"])).to_be_hidden()
    page.evaluate("window.notReloaded = true")

    with page.context.expect_page() as opened:
        page.get_by_role("link", name=says["review"]).click()
    expect(opened.value.get_by_text(says["more"]).first).to_be_visible()
    is_beside = opened.value.evaluate("innerWidth") < page.locator(".window").bounding_box()["x"]
    assert (is_beside, paid()) == (screen is DESK, [])
    press(opened.value, says["approve"])

    expect(last(page)).to_contain_text(says["answer"])
    expect(page.locator("#announcer")).to_contain_text(says["answer"])
    expect(page.locator(".tour .done")).to_have_count(5)
    assert page.evaluate("window.notReloaded")
    assert paid() == [("pair of headphones", 249, "damaged", "card")]
    assert (violations(page), page.evaluate(TOO_WIDE)) == ("", False)

    shown = page.locator("#messages").inner_text()
    page.reload()
    expect(page.locator("#messages")).to_have_text(shown, use_inner_text=True)


def test_a_question_a_reload_and_an_edit_by_keyboard(visit, paid):
    page = visit()
    send(page, "I want my money back")
    expect(page.locator("#announcer")).to_contain_text("Teapot (")
    expect(last(page)).to_have_text("Shop: Which order would you like refunded?")
    page.get_by_role("button", name=re.compile("^Teapot")).press("Enter")
    expect(status(page)).to_have_text("Waiting for you")
    page.reload()
    send(page, "Yes, I confirm")
    expect(last(page)).to_contain_text("Only the Confirm button")
    assert paid() == []

    page.get_by_role("button", name="Edit").press("Enter")
    page.keyboard.type("5")
    page.keyboard.press("Escape")
    expect(page.get_by_role("button", name="Edit")).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.get_by_label("Amount")).to_have_value("34")
    page.keyboard.type("20")
    page.get_by_label("Refund to").select_option("store credit")
    assert violations(page) == ""
    page.get_by_label("Amount").press("Enter")

    expect(last(page)).to_contain_text("refunded $20.00 for the teapot to your store credit")
    expect(page.locator(".refund")).to_be_focused()
    expect(page.locator(".refund .amount")).to_have_text("$20.00")
    assert paid() == [("teapot", 20, "unwanted", "store credit")]


def test_declining_and_withdrawing_pay_nothing_and_a_new_chat_starts_afresh(made, visit, paid):
    page = visit()
    click(page, ASK)
    click(page, "Decline")
    expect(status(page)).to_have_text("You declined")

    for withdraw in ("Withdraw", "Never mind, I will keep it."):
        click(page, ASK)
        click(page, "Confirm")
        click(page, withdraw)
        expect(status(page)).to_have_text("Withdrawn")

    assert (paid(), made.so.reviews.list(conversation=made.customer.chat())) == ([], [])
    press(page, "New chat")
    send(page, "Hello")
    expect(page.locator("#messages > li")).to_have_count(2)


def test_typing_is_safe_from_input_methods_markup_and_a_lost_connection(visit):
    page = visit()
    field, keyboard = page.get_by_role("textbox"), page.context.new_cdp_session(page)
    field.focus()
    keyboard.send("Input.imeSetComposition", {"text": "ni", "selectionStart": 2, "selectionEnd": 2})
    page.keyboard.press("Enter")
    keyboard.send("Input.insertText", {"text": "你好"})
    # Safari ends the composition before it reports the key.
    field.dispatch_event("keydown", {"key": "Enter", "keyCode": 229})
    expect(field).to_have_value(re.compile("你好"))
    expect(page.locator("#messages > li")).to_have_count(0)

    page.context.set_offline(True)
    send(page, markup := "<img src=x onerror=alert(1)> & <b>bold</b>")
    expect(page.get_by_role("alert")).to_contain_text("not answering")
    page.context.set_offline(False)
    click(page, "Try again")

    expect(last(page)).to_contain_text("I am only a script")
    expect(page.locator(".bubble.user p")).to_have_text([markup])
    expect(page.get_by_role("alert")).to_be_hidden()
    expect(field).to_be_focused()


def test_a_message_that_a_hold_refused_goes_with_the_next_one(made, visit):
    page = visit()
    review = confirmed(made, page)
    made.so.runs.hold(review.run_id, by="you")
    send(page, "Any news?")
    expect(page.get_by_role("alert")).to_contain_text("on hold")

    made.so.runs.release(review.run_id, by="you")
    send(page, "Thanks")

    expect(last(page)).to_contain_text("You are welcome!")
    page.reload()
    expect(page.locator(".bubble.user p")).to_have_text([ASK, "Any news?", "Thanks"])


def test_staff_edit_reject_or_respond_and_their_comment_stays_theirs(made, visit, paid):
    page = visit()
    review = confirmed(made, page)

    made.so.reviews.approve(review.id, by="you", args=review.args | {"amount": 120})
    expect(status(page)).to_have_text("Waiting for you")
    expect(page.locator(".refund .amount")).to_have_text("$120.00")
    click(page, "Decline")
    expect(last(page)).to_contain_text("will not be refunded")

    made.so.reviews.reject(confirmed(made, page).id, by="you", comment="Looks like fraud")
    expect(last(page)).to_contain_text("did not go through")
    expect(status(page)).to_have_text("Not approved")

    made.so.reviews.respond(confirmed(made, page).id, "We will send new ones.", by="you")
    expect(last(page)).to_contain_text("We will send new ones.")
    expect(status(page)).to_have_text("Staff answered")
    assert ("fraud" in page.content(), paid()) == (False, [])


def test_a_turn_whose_model_failed_is_tried_again_and_shown_once(visit, monkeypatch):
    page = visit()
    with monkeypatch.context() as outage:
        outage.setattr(model._Chat, "next_step", lambda _: 1 / 0)
        send(page, "Hello")
        expect(page.get_by_role("alert")).to_contain_text("did not go through")

    click(page, "Try again")

    expect(page.locator("#messages p")).to_have_text(["Hello", re.compile("^Hello! I can")])
    expect(page.get_by_role("alert")).to_be_hidden()


def test_a_screen_reader_hears_each_answer_once_and_whole(visit):
    page = visit()
    page.evaluate(LISTEN)
    send(page, "Hello")
    expect(page.locator("#announcer")).to_contain_text("Hello!")
    look_now(page)
    send(page, "Thanks")
    expect(page.locator("#announcer")).to_contain_text("welcome")

    assert [" ".join(each.split()) for each in page.evaluate("heard")] == [
        "Shop: Hello! I can show your orders, or refund one.",
        "Shop: You are welcome!",
    ]


def test_a_late_answer_leaves_the_draft_and_the_place_in_the_history_alone(made, visit):
    page = visit(viewport={"width": 360, "height": 560})
    review = confirmed(made, page)
    send(page, "Where are my orders?")
    expect(page.locator("#announcer")).to_contain_text("delivered")
    page.locator(".scroll").evaluate("each => each.scrollTo(0, 0)")
    page.get_by_role("textbox").fill("Half a sent")

    made.so.reviews.approve(review.id, by="you")

    expect(last(page)).to_contain_text("I have refunded")
    expect(page.get_by_role("textbox")).to_have_value("Half a sent")
    expect(page.get_by_role("textbox")).to_be_focused()
    assert page.locator(".scroll").evaluate("each => each.scrollTop") == 0
