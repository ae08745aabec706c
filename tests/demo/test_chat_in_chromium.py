"""The customer's side of the demo, in a real browser."""

import re

import pytest
from playwright.sync_api import expect

from support.browser import DESK, PHONE, TOO_WIDE, press, violations

ASK = "My headphones arrived broken. Please refund them."
ENGLISH = {
    "chat": "Customer’s chat",
    "scripted": "The model is scripted.",
    "ask": ASK,
    "confirm": "Confirm",
    "waiting": "Waiting for staff",
    "more": "The box was crushed too.",
    "noted": "Whoever reviews your refund will see that.",
    "review": "Open the review in a new tab",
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
    "review": "在新标签页打开审核",
    "approve": "批准",
    "answer": "$249.00 已退至您的银行卡",
}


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
    page.evaluate("window.notReloaded = true")

    with page.context.expect_page() as opened:
        page.get_by_role("link", name=says["review"]).click()
    expect(opened.value.get_by_text(says["more"]).first).to_be_visible()
    assert paid() == []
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
    page.get_by_role("button", name=re.compile("^Teapot")).press("Enter")
    expect(status(page)).to_have_text("Waiting for you")
    page.reload()
    send(page, "Yes, I confirm")
    expect(last(page)).to_contain_text("Only the Confirm button")
    assert paid() == []

    page.get_by_role("button", name="Edit").press("Enter")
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
