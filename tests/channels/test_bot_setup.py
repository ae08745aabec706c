"""Setting up a bot whose ids come only from messages, and keeping WeCom's connection."""

import pytest

from support import eventually, internals
from support.office import PEOPLE, id_at
from support.vendors.dingtalk import DingTalk
from support.vendors.wecom import WeComAiBot


@pytest.mark.parametrize("kind", [WeComAiBot, DingTalk])
def test_a_bot_answers_a_message_with_the_ids_that_the_settings_need(office, kind, log):
    people = {"ana": PEOPLE["ana"] | {"language": "zh"}}
    _, vendor = office.on(kind, chat=None, people=people)

    alone, in_group = vendor.write("wo_new"), vendor.write("wo_new", "wr_ops")

    assert "Your id is `wo_new`. To review here, ask an admin" in alone
    assert in_group == f"{alone}\n\nThis group's id, for the channel's `chat` setting, is `wr_ops`."
    assert "对应 Signoff 中的 ana" in vendor.write(id_at(vendor, "ana"))
    assert "s3cret" not in log()

    office.stop()
    eventually(lambda: not vendor.sockets)
    shop = office({"chat": vendor.settings(chat="wr_ops")}, people={"bo": {kind.vendor: "wo_new"}})
    review = shop.refund()
    (card,) = eventually(lambda: vendor.posts)
    vendor.press(card, "wo_new", "approve")()
    assert (card.to, shop.now(review).status) == ("wr_ops", "approved")


def test_dingtalks_bot_answers_no_guest_and_takes_no_message_once_it_has_its_group(office):
    _, vendor = office.on(DingTalk, chat=None)
    assert vendor.write("ding_ana", "cid1", corp="another") == ""
    office.stop()

    _, vendor = office.on(DingTalk)
    vendor.connection()
    assert vendor.topics == [("CALLBACK", "/v1.0/card/instances/callback")]


def test_a_card_waits_until_its_reader_has_written_and_holds_up_nobody_else(office, clock):
    shop, vendor = office.on(WeComAiBot, chat=None)
    vendor.write("WeBo")
    review = shop.refund()
    shop.refund()
    eventually(lambda: len(vendor.posts) == 2)
    shop.wait_until_sent()

    (error,) = {each.error for each in shop.deliveries(review)} - {None}
    assert "WeAna" in error
    assert "Have the person send it any message" in error
    assert {post.to for post in vendor.posts} == {"WeBo"}

    vendor.write("WeAna")
    shop.wait_until_sent()
    assert [each.status for each in shop.deliveries(review)] == ["sent", "sent"]


def test_a_wrong_group_is_refused_with_the_way_to_find_its_id(office):
    shop, _ = office.on(WeComAiBot, chat="wr_guessed")
    review = shop.refund()
    shop.wait_until_sent()

    (delivery,) = shop.deliveries(review)
    assert delivery.status == "failed"
    assert "It answers any message with those ids" in delivery.error


def test_wecoms_connection_lasts_on_its_own_heartbeat_and_is_replaced_when_dead(
    office, monkeypatch
):
    internals.override(monkeypatch, "seconds between pings of a socket", 0.02)
    internals.override(monkeypatch, "seconds between pings of WeCom's bot", 0.2)
    _, vendor = office.on(WeComAiBot)

    eventually(lambda: vendor.beats >= 3 or vendor.connections > 1)
    assert vendor.connections == 1

    vendor.silent = vendor.connection()
    eventually(lambda: vendor.connection() is not vendor.silent)
    assert "knows you as ana" in vendor.write("WeAna")
