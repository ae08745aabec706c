"""The script behind the demo's chat copes with free typing, and all its text is translated."""

import re
from typing import get_args

import pytest
from babel.messages.extract import DEFAULT_KEYWORDS, extract_from_dir
from babel.messages.pofile import read_po

from signoff._chat.view import Status

from support import ROOT

CUSTOMER = "sample-customer"


@pytest.fixture
def say(made):
    def turn(text):
        return made.chat_agent.start(text, conversation="c", requested_by=CUSTOMER)

    return turn


def pending(made):
    return made.so.reviews.list(conversation="c")


def test_a_refund_is_read_from_free_typing(made, say):
    headphones, teapot = (each["id"] for each in made.customer.orders())
    for text, *expected in [
        ("my TEAPOT leaks!!", teapot, 34, "damaged", "card"),
        (f"Refund $12.50 of {teapot} as store credit", teapot, 12.5, "unwanted", "store credit"),
        ("The headset came 3 days late, refund 9999", headphones, 249, "late", "card"),
        ("Thanks, but when can I get a refund for the teapot?", teapot, 34, "unwanted", "card"),
        ("耳机坏了，退５０元到余额", headphones, 50, "damaged", "store credit"),
        ("茶壶不要了，退货", teapot, 34, "unwanted", "card"),
    ]:
        run = say(text)
        [review] = pending(made)
        assert [
            review.args[name] for name in ("order_id", "amount", "reason", "method")
        ] == expected
        made.so.reviews.reject(review.id, by=CUSTOMER)
        made.chat_agent.resume(run.id)


def test_other_talk_gets_an_answer_in_its_language_and_asks_for_nothing(made, say):
    for text, expected in [
        ("hi", "Hello!"),
        ("where's my stuff", "Teapot ("),
        ("I don’t want a refund", "nothing to withdraw"),
        ("What is 2 + 2? {0}", "only a script"),
        ("在吗", "您好"),
        ("？？", "脚本"),
    ]:
        assert expected in say(text).output
    assert pending(made) == []


def test_talk_while_a_refund_waits_neither_repeats_nor_withdraws_it(made, say, paid):
    first = say("Refund my headphones")
    [review] = pending(made)
    made.so.reviews.approve(review.id, by=CUSTOMER)
    for text, expected in [
        ("Refund my headphones", "still waiting"),
        ("退款有进展吗", "仍在等待"),
        ("Please don't cancel it", "Noted"),
        ("Cancel the teapot", "nothing to withdraw"),
    ]:
        assert expected in say(text).output
    assert "customer wrote" in made.so.reviews.ask_agent(review.id, "Why?", by="you")

    made.so.reviews.reject(review.id, by="you", comment="Looks like fraud")

    answer = made.chat_agent.resume(first.id).output
    assert ("did not go through" in answer, "fraud" in answer, paid()) == (True, False, [])


def test_the_script_tells_a_refusal_by_the_customer_from_an_answer_by_staff(made, say, paid):
    first = say("Refund my headphones")
    made.so.reviews.reject(pending(made)[0].id, by=CUSTOMER)
    assert "will not be refunded" in made.chat_agent.resume(first.id).output

    second = say("Refund my headphones")
    review = made.so.reviews.approve(pending(made)[0].id, by=CUSTOMER)
    made.so.reviews.respond(review.id, "We will send new ones.", by="you", comment="Cheaper")

    answer = made.chat_agent.resume(second.id).output
    assert (answer, paid()) == ("Nothing was refunded. Our staff say: We will send new ones.", [])


def test_the_page_can_show_every_status_of_a_call():
    page = (ROOT / "src/signoff/_demo/chat/page.html").read_text(encoding="utf-8")

    assert set(re.findall(r'status\("(\w+)"', page)) == set(get_args(Status))


def test_every_text_has_its_chinese():
    folder = ROOT / "src/signoff/_demo/chat"
    sources = [("**.py", "python"), ("**.html", "jinja2.ext:babel_extract")]
    found = extract_from_dir(folder, sources, {"**.html": {"silent": "false"}}, DEFAULT_KEYWORDS)
    with (folder / "locale/zh_Hans/chat.po").open("rb") as file:
        translated = {each.id for each in read_po(file) if each.id and each.string}

    assert {message for _, _, message, *_ in found} == translated
