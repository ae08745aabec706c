"""What Feishu refuses, and what people get all the same."""

import json

import pytest

from support import eventually
from support.cli import signoff
from support.office import PEOPLE
from support.vendors.feishu import Feishu, FeishuApproval, FeishuApprovalByHttp, FeishuBot

WITHHELD = "A content filter refused the details. Open the link to see them."


def told(shop, vendor, review):
    shop.wait_until_sent()
    assert {each.status for each in shop.deliveries(review)} == {"sent"}
    return next(post for post in vendor.posts[::-1] if post.link.endswith(review.id))


def try_out(folder, settings):
    (config := folder / "signoff.yaml").write_text(json.dumps({"channels": {"ops": settings}}))
    return signoff("channels", "test", "ops", "--config", config)


@pytest.mark.parametrize("kind", [Feishu, FeishuBot])
def test_a_card_with_a_mail_address_or_a_phone_number_comes_as_the_link_alone(office, kind):
    shop, vendor = office.on(kind)

    for review in (
        shop.refund(note="Write to li@example.com"),
        shop.refund(about={"goal": "Call 13800138000"}),
        shop.refund(about={"agent": "bot@example.com"}),
    ):
        post = told(shop, vendor, review)
        assert (post.text, post.buttons) == (f"Approval needed\n{WITHHELD}", {})
        assert post.mentions == ["ou_ana", "ou_bo"]

    shop.so.reviews.reject(review.id, by="ana")
    assert told(shop, vendor, review).text == f"Rejected\n{WITHHELD}"
    assert not shop.health("chat").failing
    assert "amount: 250" in told(shop, vendor, shop.refund()).text


def test_a_card_that_came_as_the_link_alone_takes_no_click(office):
    shop, vendor = office.on(Feishu, language="zh")
    review = shop.refund(note="li@example.com")
    card = told(shop, vendor, review)
    assert card.text.endswith("\n详情未通过内容安全审查，无法在此显示。请打开链接查看。")
    assert "：" not in card.text

    answer = vendor.press(card, "ou_ana", "approve")()

    assert answer["toast"]["type"] == "error"
    assert shop.now(review).decisions == []


def test_a_card_whose_change_is_refused_still_shows_the_end_and_loses_its_buttons(office):
    shop, vendor = office.on(Feishu)
    review = shop.refund()
    card = told(shop, vendor, review)
    assert card.buttons

    shop.so.reviews.reject(review.id, by="bo", comment="Ask li@example.com")
    shop.wait_until_sent()

    assert (card.text, card.buttons, vendor.posts) == (f"Rejected\n{WITHHELD}", {}, [card])


def test_a_link_that_is_refused_too_is_given_up_with_advice(office):
    shop, vendor = office.on(Feishu)
    vendor.troubles = [(400, {"code": 230022, "msg": "sensitive"})] * 2
    review = shop.refund()
    shop.wait_until_sent()

    (delivery,) = shop.deliveries(review)
    assert (delivery.status, vendor.posts) == ("failed", [])
    assert "Ask your Feishu admin" in delivery.error


def test_an_approval_is_never_started_without_its_arguments(office):
    shop, vendor = office.on(FeishuApproval, "oa")
    vendor.troubles = [None, None, (400, {"code": 230028, "msg": "audit"})]
    review = shop.purchase(item="li@example.com")

    assert "230028" in eventually(lambda: shop.now(review).flag).text
    assert (vendor.calls[-1].path, vendor.instances) == ("/open-apis/approval/v4/instances", [])


@pytest.mark.parametrize("kind", [Feishu, FeishuBot])
def test_an_id_that_feishu_does_not_know_costs_a_card_only_its_mentions(office, kind, log):
    shop, vendor = office.on(kind, people=PEOPLE | {"di": {"feishu": "ou_gone"}})
    review = shop.refund(20_000)
    first = told(shop, vendor, review)
    if kind is Feishu:
        vendor.press(first, "ou_ana", "approve")()
    else:
        shop.so.reviews.approve(review.id, by="ana")

    card = told(shop, vendor, review)

    assert "Stage 2 of 2" in card.text
    assert "amount: 20000" in card.text
    assert (card.mentions, bool(card.buttons)) == ([], kind is Feishu)
    assert "ou_gone" in log()


def test_a_person_is_reached_and_known_by_their_user_id(office):
    shop, vendor = office.on(Feishu, chat=None, people={"ana": {"feishu": "ana"}})
    vendor.sees_user_ids = True
    review = shop.refund()

    vendor.press(told(shop, vendor, review), "ou_ana", "approve")()

    assert [each.by for each in shop.now(review).decisions] == ["ana"]


def test_an_event_that_fails_is_reported_and_the_connection_stays(office):
    shop, vendor = office.on(Feishu)
    review, connection = shop.refund(), vendor.connection()
    broken = {"schema": "2.0", "header": {"event_type": "card.action.trigger"}, "event": {}}

    assert vendor.emit(broken)() == {"code": 500}

    vendor.press(told(shop, vendor, review), "ou_ana", "approve")()
    assert (shop.now(review).status, vendor.sockets) == ("approved", [connection])


def test_a_choice_in_an_approvals_form_is_made_by_its_text(office):
    shop, vendor = office.on(FeishuApprovalByHttp, "oa", arguments={"Item": "item"})
    review = shop.purchase(item="desk")
    shop.wait_until_sent()
    (instance,) = vendor.instances
    assert instance.fields["Item"] == "desk"

    instance.status, instance.people = "approved", ["ou_cy"]
    vendor.announce(instance)
    eventually(lambda: shop.now(review).status == "approved")

    other = shop.purchase(item="boat")
    assert "takes one of laptop, desk" in eventually(lambda: shop.now(other).flag).text


def test_the_command_names_what_is_wrong_with_an_apps_set_up(fake, tmp_path):
    vendor = fake(FeishuApproval)
    by_user_id = vendor.settings(originator="clerk")
    assert "contact:user.employee_id:readonly" in try_out(tmp_path, by_user_id).refusal

    vendor.sees_user_ids = True
    assert try_out(tmp_path, by_user_id).out.startswith("ops works.")

    vendor.status = "INACTIVE"
    assert "that it is active" in try_out(tmp_path, by_user_id).refusal

    (crowded := fake(Feishu)).fill_connections()
    assert "too many long connections" in try_out(tmp_path, crowded.settings()).refusal
