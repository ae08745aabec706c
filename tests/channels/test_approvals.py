"""A stage that is handed to an outside approval system."""

import pytest

from signoff import Forbidden
from signoff._channels.delivery import health

from support import eventually
from support.office import PEOPLE, id_at
from support.vendors.dingtalk import DingTalkApproval, DingTalkApprovalByHttp
from support.vendors.endpoint import Bpm, key
from support.vendors.feishu import FeishuApproval
from support.vendors.wecom import WeComApproval

SYSTEMS = [DingTalkApproval, FeishuApproval, WeComApproval, Bpm]


class Oa:
    def __init__(self, office, kind, **more):
        self.shop, self.vendor = office.on(kind, "oa", **more)

    def open(self, **options):
        review = self.shop.purchase(**options)
        self.shop.wait_until_sent()
        return review, self.vendor.instances[-1]

    def finish(self, instance, status, *names, announce=True):
        """A name that Signoff does not know is an id as it is, and None is an automatic pass."""
        instance.people = [id_at(self.vendor, name) if name in PEOPLE else name for name in names]
        instance.status = status
        if announce:
            self.vendor.announce(instance)

    def closed(self, review):
        eventually(lambda: self.shop.now(review).status != "pending")
        found = self.shop.now(review)
        return found.status, [each.by for each in found.decisions if not each.void]

    def flag(self, review):
        flag = eventually(lambda: self.shop.now(review).flag)
        assert (self.shop.now(review).status, self.shop.now(review).decisions) == ("pending", [])
        return flag.text

    def retry(self):
        self.shop.so._backend.write(
            health.retry, self.shop.served.server.app.state.channels.specs["oa"]
        )


@pytest.mark.parametrize("kind", [*SYSTEMS, DingTalkApprovalByHttp])
def test_a_result_counts_once_it_is_fetched_with_the_people_who_gave_it(office, kind, clock, log):
    oa = Oa(office, kind, arguments={"金额": "amount"})
    review, instance = oa.open(pin="hunter2")
    assert "support wants to run purchase" in instance.fields["Details"]
    assert float(instance.fields["金额"]) == 1500
    assert "hunter2" not in repr(oa.vendor.calls)
    with pytest.raises(Forbidden):
        oa.shop.so.reviews.approve(review.id, by="ana")

    # The callback says that it is approved, and the instance itself does not.
    calls = len(oa.vendor.calls)
    oa.vendor.announce(instance)
    eventually(lambda: len(oa.vendor.calls) > calls)
    assert oa.shop.now(review).status == "pending"

    oa.finish(instance, "approved", "cy", None, "boss")
    outsider = f"{kind.vendor}:boss" if kind.vendor else "boss"
    assert oa.closed(review) == ("approved", ["cy", outsider])
    assert {(each.via, each.comment) for each in oa.shop.now(review).decisions} == {("oa", "同意")}

    review, instance = oa.open()
    oa.finish(instance, "rejected", "di", announce=False)
    clock.advance("5m")
    assert oa.closed(review) == ("rejected", ["di"])

    review, instance = oa.open()
    oa.finish(instance, "approved", None)
    assert "not through enough people" in oa.flag(review)

    review, instance = oa.open()
    instance.fields["金额"], instance.key = "15", "another digest"
    oa.finish(instance, "approved", "cy")
    assert "not what was sent" in oa.flag(review)
    assert "s3cret" not in log()


@pytest.mark.parametrize("kind", SYSTEMS)
def test_an_instance_is_withdrawn_on_an_edit_or_expiry_and_then_cannot_count(office, kind, clock):
    oa = Oa(office, kind)
    review, old = oa.open()
    oa.shop.so.reviews.approve(review.id, by="ana", args={"item": "laptop", "amount": 9000})
    oa.shop.wait_until_sent()
    clock.advance(20)  # DingTalk lets no instance go in its first 15 seconds.
    oa.shop.wait_until_sent()
    _, new = oa.vendor.instances
    assert "amount: 9000" in new.fields["Details"]
    if kind is WeComApproval:
        assert any("by hand" in (each.error or "") for each in oa.shop.deliveries(review))
    else:
        assert old.status == "withdrawn"

    oa.finish(old, "approved", "cy")
    oa.shop.wait_until_sent()
    assert oa.shop.now(review).status == "pending"

    clock.advance("8d")
    oa.shop.wait_until_sent()
    assert new.status == ("pending" if kind is WeComApproval else "withdrawn")
    assert oa.shop.now(review).status == "expired"


@pytest.mark.parametrize("kind", SYSTEMS)
def test_an_approval_that_lacks_the_users_messages_is_asked_for_again(office, kind):
    oa = Oa(office, kind)
    chat = {"agent": "support", "conversation": "c"}
    review, old = oa.open(about=chat)
    texts = ["A cheaper one will do", "Any news?"]
    for number, text in enumerate(texts):
        oa.shop.so.calls.record(f"t-{number}", [{"role": "user", "content": text}], **chat)

    oa.finish(old, "approved", "cy")

    [new] = eventually(lambda: oa.vendor.instances[1:])
    oa.shop.wait_until_sent()
    assert all(text in new.fields["Details"] for text in texts)
    assert oa.shop.now(review).decisions == []
    oa.finish(new, "approved", "cy")
    assert oa.closed(review) == ("approved", ["cy"])


@pytest.mark.parametrize("kind", SYSTEMS)
def test_an_instance_whose_confirmation_is_lost_is_found_and_not_made_twice(office, kind, clock):
    oa = Oa(office, kind)

    def lose_the_answer(call):
        answer = oa.vendor.answer(call)
        oa.vendor.troubles = [] if oa.vendor.instances else [lose_the_answer]
        return (504, "") if oa.vendor.instances else answer

    oa.vendor.troubles = [lose_the_answer]
    review, instance = oa.open()
    clock.advance(10)
    eventually(lambda: oa.shop.deliveries(review)[0].status == "sent")

    assert (len(oa.vendor.instances), oa.shop.deliveries(review)[0].attempts) == (1, 2)
    oa.finish(instance, "approved", "cy")
    assert oa.closed(review) == ("approved", ["cy"])


def test_dingtalk_counts_a_delegate_and_nobody_who_gave_no_verdict(office):
    oa = Oa(office, DingTalkApproval)
    others = ("APPEND_TASK_BEFORE", "REDIRECT_TASK", "REDIRECT_PROCESS", "ADD_REMARK", "PROCESS_CC")
    no_verdicts = [(type, "ding_bo", result) for type in others for result in ("AGREE", "REFUSE")]
    no_verdicts += [("APPEND_TASK_AFTER", "ding_bo", "NONE")]
    no_verdicts += [("EXECUTE_TASK_NORMAL", "bpms_system", "AGREE")]

    def finished(status, *records, **options):
        review, instance = oa.open(**options)
        oa.vendor.records = [*no_verdicts, *records]
        oa.finish(instance, status)
        return review

    agent, adder = ("EXECUTE_TASK_AGENT", "ding_cy"), ("APPEND_TASK_AFTER", "ding_di")
    review = finished("approved", (*adder, "AGREE"), (*agent, "AGREE"))
    assert oa.closed(review) == ("approved", ["di", "cy"])
    assert oa.closed(finished("rejected", (*agent, "REFUSE"))) == ("rejected", ["cy"])
    assert "not through enough people" in oa.flag(finished("approved"))
    review = finished("approved", (*agent, "AGREE"), about={"requested_by": "cy"})
    assert "not through enough people" in oa.flag(review)


def test_wecom_counts_one_who_agreed_and_added_a_signer_and_nobody_who_gave_no_verdict(office):
    oa = Oa(office, WeComApproval)
    review, instance = oa.open()
    approver, handler = 1, 3
    waits, transferred, sent_back, added, agreed_and_added, handled = 1, 4, 11, 12, 13, 14
    oa.vendor.nodes = [(approver, "WeBo", did) for did in (waits, transferred, sent_back, added)]
    oa.vendor.nodes += [(handler, "WeAna", handled), (approver, "WeDi", agreed_and_added)]

    oa.finish(instance, "approved", "cy")

    assert oa.closed(review) == ("approved", ["di", "cy"])


def test_a_refusal_or_a_withdrawal_is_flagged_and_an_admin_hands_it_over_again(office, url):
    oa = Oa(office, WeComApproval, store=url)
    oa.vendor.troubles = [oa.vendor.REFUSAL]
    review = oa.shop.purchase()
    assert "trusted IPs" in oa.flag(review)
    assert oa.shop.health("oa").stuck == 1

    oa.retry()
    eventually(lambda: not oa.shop.now(review).flag)
    oa.finish(oa.vendor.instances[0], "withdrawn")
    assert "withdrawn there" in oa.flag(review)

    oa.retry()
    eventually(lambda: not oa.shop.now(review).flag)
    oa.finish(oa.vendor.instances[1], "approved", "cy")
    assert oa.closed(review) == ("approved", ["cy"])


def test_the_requester_cannot_approve_there_under_their_name_or_an_unlisted_id(office):
    oa = Oa(office, WeComApproval, people={"ana": PEOPLE["ana"]})

    for asker, why in (("ana", "not through enough people"), ("bo", "Give the id of bo")):
        review, instance = oa.open(about={"requested_by": asker})
        oa.finish(instance, "approved", asker)
        assert why in oa.flag(review)


def test_only_listed_people_count_if_the_settings_say_so(office):
    oa = Oa(office, WeComApproval, listed_only=True)
    review, instance = oa.open()

    oa.finish(instance, "approved", "boss", "di")

    assert oa.closed(review) == ("approved", ["di"])


def test_a_signed_result_is_enough_from_a_system_that_cannot_be_asked(office):
    oa = Oa(office, Bpm, status_url=None)
    review, instance = oa.open()
    oa.finish(instance, "approved", "cy", announce=False)

    for how in ({"secret": key("a guess")}, {"secret": Bpm.SECRET}, {"age": 600}):
        assert oa.vendor.announce(instance, **how).status_code == 401
    assert oa.shop.now(review).status == "pending"
    assert oa.vendor.announce(instance).status_code == 200
    oa.finish(instance, "rejected", "di")
    assert oa.closed(review) == ("approved", ["cy"])


def test_a_stage_that_names_no_channel_is_flagged_and_goes_on_once_there_is_one(office):
    shop, _ = office.on(Bpm, "other")
    review = shop.purchase()
    assert "no approval channel named oa" in eventually(lambda: shop.now(review).flag).text
    office.stop()

    oa = Oa(office, Bpm)

    eventually(lambda: oa.vendor.instances and not oa.shop.now(review).flag)
