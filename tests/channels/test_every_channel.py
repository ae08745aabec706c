"""What holds on every channel that tells people, against a fake of each vendor."""

import json
import re

import pytest

from support import eventually
from support.cli import signoff
from support.office import PEOPLE, id_at
from support.vendors.dingtalk import DingTalk, DingTalkApproval, DingTalkBot
from support.vendors.endpoint import Bpm
from support.vendors.feishu import Feishu, FeishuApproval, FeishuBot
from support.vendors.mail import Gateway, Smtp
from support.vendors.slack import Slack, SlackHook
from support.vendors.wecom import WeCom, WeComAiBot, WeComApproval, WeComBot

BOTS = [DingTalkBot, FeishuBot, WeComBot, SlackHook]
MESSENGERS = [*BOTS, DingTalk, Feishu, WeCom, WeComAiBot, Slack, Smtp, Gateway]
PERSONAL = (WeCom, Smtp, Gateway)
HOSTILE = "@all <!here> <at id=all> ![x](//x.example/x)\nBcc: x\u202e"


@pytest.mark.parametrize("kind", MESSENGERS)
def test_a_review_is_told_as_text_within_limits_past_failures_and_with_no_secret(
    office, kind, clock, log
):
    """One server for all of it, as starting one takes longer than the rest."""
    shop, vendor = office.on(kind)
    readers = [id_at(vendor, name) for name in ("ana", "bo")]
    copies = len(readers) if kind in PERSONAL else 1

    def told(review):
        shop.wait_until_sent()
        assert [each.error for each in shop.deliveries(review)] == [None] * copies
        return vendor.posts[-1]

    review = shop.refund(pin="hunter2")
    post = told(review)
    for words in ("support wants to run refund", "amount: 250", "args.amount > 100", "pin: ****"):
        assert words in post.text
    assert post.link.startswith(f"{shop.url}/decide/" if kind is Smtp else f"{shop.url}/reviews/")
    if kind in PERSONAL:
        assert sorted(each.to for each in vendor.posts) == sorted(readers)
    elif kind is not WeComAiBot:  # Its cards have no place for a mention.
        assert post.mentions == readers

    post = told(shop.refund(order=HOSTILE, reason=HOSTILE, about={"goal": HOSTILE}))
    assert "<U+202E>" in post.text.replace("＜", "<")
    assert not re.search("\u202e|^Bcc", post.text, re.MULTILINE)
    if kind in (DingTalkBot, WeComBot, WeCom, WeComAiBot, Gateway):  # They find calls in any text.
        assert "@all" not in post.text
    if vendor.vendor in ("feishu", "phone"):
        assert "<at " not in post.text

    post = told(shop.refund(note="很长的说明" * 10_000, about={"goal": "目标" * 5000}))
    assert "Not all of it fits here" in post.text
    assert not post.buttons

    vendor.troubles = [vendor.BUSY]
    review, before = shop.refund(), len(vendor.posts)
    eventually(lambda: any(each.error for each in shop.deliveries(review)))
    clock.advance(29)
    eventually(lambda: len(vendor.posts) == before + copies)

    if kind is not Gateway:  # Apprise does not say whether a failure will pass.
        vendor.troubles = [vendor.REFUSAL]
        review = shop.refund()
        eventually(lambda: shop.health("chat").failed == 1)
        assert {each.attempts for each in shop.deliveries(review)} <= {0, 1}
    assert "Channel chat" in log()
    assert not re.search("s3cret|hunter2", log() + repr(vendor.posts) + repr(shop.health("chat")))


@pytest.mark.parametrize(
    "kind", [*MESSENGERS, DingTalkApproval, FeishuApproval, WeComApproval, Bpm]
)
def test_the_command_tries_a_channel_and_explains_a_wrong_secret(fake, kind, tmp_path):
    vendor, config = fake(kind), tmp_path / "signoff.yaml"
    wrong, advice = vendor.WRONG

    def try_out(**changes):
        channels = {"ops": vendor.settings(**changes)}
        config.write_text(json.dumps({"channels": channels, "people": {"ana": PEOPLE["ana"]}}))
        return signoff("channels", "test", "ops", "--config", config)

    refusal = try_out(**wrong).refusal
    assert advice in refusal
    assert "s3cret" not in refusal
    assert try_out().out.startswith("ops works.")
    assert ["A test from Signoff" in post.text for post in vendor.posts] == [True] * (
        kind in MESSENGERS
    )
    assert not getattr(vendor, "instances", None)


@pytest.mark.parametrize("kind", [DingTalk, Feishu, WeCom])
def test_an_access_token_is_kept_and_replaced_when_the_vendor_ends_it(office, kind):
    shop, vendor = office.on(kind)
    shop.refund()
    shop.refund()
    shop.wait_until_sent()
    assert len(vendor.tokens) == 1

    vendor.tokens.clear()
    review = shop.refund()
    shop.wait_until_sent()
    assert {(each.status, each.attempts) for each in shop.deliveries(review)} == {("sent", 1)}
