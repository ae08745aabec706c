"""Deciding on a card, and the clicks that must decide nothing."""

import pytest

from support import eventually
from support.office import id_at
from support.vendors.dingtalk import DingTalk
from support.vendors.feishu import Feishu, FeishuByHttp
from support.vendors.slack import Slack, SlackByHttp
from support.vendors.wecom import WeCom, WeComAiBot

BY_HTTP = [FeishuByHttp, SlackByHttp, WeCom]
CARDS = [DingTalk, Feishu, Slack, WeComAiBot, *BY_HTTP]


class Chat:
    def __init__(self, shop, vendor):
        self.shop, self.vendor = shop, vendor

    def card(self, review, reader="ana"):
        """The latest card for a review that this person sees."""
        self.shop.wait_until_sent()
        others = {id_at(self.vendor, name) for name in ("ana", "bo", "cy", "di") if name != reader}
        ours = (post for post in self.vendor.posts[::-1] if post.link.endswith(review.id))
        return next(post for post in ours if post.to not in others)

    def click(self, card, name, action="approve", **how):
        """Returns a function that delivers the same click again."""
        deliver = self.vendor.press(card, id_at(self.vendor, name), action, **how)
        deliver()
        return deliver

    def heard(self, words):
        return eventually(lambda: words in "\n".join(self.vendor.notes))


@pytest.mark.parametrize("kind", CARDS)
def test_a_click_decides_its_own_review_alone_and_only_if_it_may(office, kind, log):
    shop, vendor = office.on(kind)
    chat = Chat(shop, vendor)
    first, second = shop.refund(), shop.refund(about={"requested_by": "bo"})
    one, two = chat.card(first), chat.card(second)
    assert list(two.buttons) == ["approve", "reject"]

    vendor.press(two, "nobody_known", "approve")()
    chat.heard("does not know you")
    chat.click(two, "cy")
    chat.click(two, "bo")
    if kind is not WeCom:  # Its cards are personal, so those two were strangers to this one.
        chat.heard("a group that you are not in")
        chat.heard("You requested this run")
    if kind in BY_HTTP:
        chat.click(two, "ana", forged=True)
        chat.click(two, "ana", age=600)
        assert log().count("refused a callback") == 2
    assert shop.now(second).decisions == []

    # A click that was refused is no better for being played again once its maker may decide.
    shop.served.user("ana", role="auditor")
    again = chat.click(two, "ana")
    shop.served.command("users", "update", "ana", "--role", "reviewer")
    again()
    chat.heard("has come before")
    assert shop.now(second).decisions == []

    chat.click(two, "ana")
    assert [(each.by, each.action) for each in shop.now(second).decisions] == [("ana", "approve")]
    eventually(lambda: "Approved by ana" in two.text and not two.buttons)
    assert (shop.now(first).status, one.changes) == ("pending", 0)

    shop.so.reviews.approve(first.id, by="bo", args={"order": "A1", "amount": 200})
    assert "Approved by bo" in chat.card(first).text
    chat.click(one, "ana", "reject")
    assert [each.by for each in shop.now(first).decisions] == ["bo"]

    # The arguments of this card have changed, though the review is still open.
    third = shop.refund(20_000)
    shop.so.reviews.approve(third.id, by="ana")
    stale = chat.card(third, "cy")
    shop.so.reviews.approve(third.id, by="di", args={"order": "B2", "amount": 30_000})
    shop.so.reviews.approve(third.id, by="bo", digest=shop.now(third).digest)
    chat.click(stale, "cy")
    chat.heard("out of date")
    fresh = chat.card(third, "cy")
    assert "order: B2" in fresh.text
    chat.click(fresh, "cy", "reject")
    assert (shop.now(third).status, shop.now(third).decisions[-1].by) == ("rejected", "cy")
    assert "s3cret" not in log()


def test_a_card_that_is_too_small_for_the_arguments_takes_no_click(office):
    chat = Chat(*office.on(WeCom))
    review = chat.shop.refund(note="x" * 200)

    chat.click(chat.card(review), "ana")

    chat.heard("Open the review to decide")
    assert chat.shop.now(review).decisions == []


@pytest.mark.parametrize(("kind", "abroad"), [(DingTalk, {"corp": "x"}), (Slack, {"team": "T2"})])
def test_a_guest_from_another_company_is_a_stranger_whatever_their_id(office, kind, abroad):
    chat = Chat(*office.on(kind))
    review = chat.shop.refund()

    chat.click(chat.card(review), "ana", **abroad)

    chat.heard("does not know you")
    assert chat.shop.now(review).decisions == []


def test_a_person_counts_once_and_every_card_shows_how_a_quorum_stands(office, url, clock):
    chat = Chat(*office.on(SlackByHttp, store=url, chat=None))
    shop, review = chat.shop, chat.shop.refund(20_000)
    earlier = chat.card(review, "bo")
    chat.click(chat.card(review), "ana")
    first = chat.card(review, "di")
    assert "out of date" in earlier.text
    assert not earlier.buttons

    chat.click(chat.card(review, "cy"), "cy")
    chat.click(chat.card(review, "cy"), "cy")
    chat.heard("already counted")
    assert "Stage 2 of 2. Approved so far by ana, cy." in chat.card(review, "di").text
    clock.advance("2h")
    assert "Reminder" in chat.card(review, "di").text
    chat.click(first, "di")
    shop.wait_until_sent()

    assert shop.now(review).status == "approved"
    assert ["Approved by ana, cy, di." in post.text for post in chat.vendor.posts] == [True] * 5
    decided = [each for each in shop.so.audit.events() if each.type == "review.decided"]
    assert {each.data["via"] for each in decided} == {"chat"}


def test_the_end_comes_as_a_message_if_the_card_can_no_longer_be_changed(office):
    chat = Chat(*office.on(Slack))
    review = chat.shop.refund()
    chat.vendor.posts.remove(chat.card(review))

    chat.shop.so.reviews.reject(review.id, by="bo", comment="Too much")

    eventually(lambda: chat.vendor.posts)
    assert "Rejected by bo." in chat.card(review).text
    assert "Comment: Too much" in chat.card(review).text


@pytest.mark.parametrize("kind", [DingTalk, Feishu, WeCom])
def test_a_card_whose_confirmation_is_lost_arrives_once_and_works(office, kind, clock):
    chat = Chat(*office.on(kind, people={"ana": {kind.vendor: id_at(kind, "ana")}}))
    chat.vendor.troubles = [lambda call: chat.vendor.answer(call) and (504, "")]
    review = chat.shop.refund()
    chat.shop.wait_until_sent()
    clock.advance(10)
    eventually(lambda: chat.shop.deliveries(review)[0].status == "sent")

    (card,) = chat.vendor.posts
    chat.click(card, "ana")
    assert chat.shop.now(review).status == "approved"


def test_a_long_connection_comes_back_after_it_is_ended_or_broken(office):
    chat = Chat(*office.on(DingTalk))
    vendor, review = chat.vendor, chat.shop.refund()
    assert vendor.frame("SYSTEM", {"opaque": "1"}, topic="ping")() == {"opaque": "1"}

    for last_word in ('{"type": "SYSTEM", "headers": {"topic": "disconnect"}}', "not a frame"):
        (old := vendor.connection()).send(last_word)
        eventually(lambda old=old: vendor.connection() is not old)

    chat.click(chat.card(review), "ana")
    assert chat.shop.now(review).status == "approved"
    assert not chat.shop.health("chat").failing


def test_two_servers_share_a_bot_that_takes_one_connection(office, fake):
    vendor = fake(WeComAiBot)
    office({"chat": vendor.settings()})
    chat = Chat(office({"chat": vendor.settings()}), vendor)
    review = chat.shop.refund()

    chat.click(chat.card(review), "ana")

    assert (chat.shop.now(review).status, len(vendor.sockets)) == ("approved", 1)


def test_the_consoles_checks_of_the_address_are_answered_and_nonsense_is_refused(office, fake):
    vendors = {kind.vendor: fake(kind) for kind in BY_HTTP}
    shop = office({name: vendor.settings() for name, vendor in vendors.items()})
    for name, vendor in vendors.items():
        vendor.callback_url = f"{shop.url}/channels/{name}"
        for body in (b"", b"[]", b"\xff", b'{"encrypt": 1}', b"<!DOCTYPE x><x/>", b"[" * 100_000):
            assert vendor.call_back(content=body).status_code in (401, 422)
    probe = {"type": "url_verification", "challenge": "c1", "token": "s3cret-token"}

    assert vendors["wecom"].emit("12345")().text == "12345"
    assert vendors["feishu"].emit(probe)() == {"challenge": "c1"}
    assert vendors["feishu"].emit(probe | {"token": "guess"})()["status"] == 401
    assert shop.served.http().post("/channels/other").status_code == 404
