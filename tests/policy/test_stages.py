"""Who must approve: groups, chains, quorums and edits."""

import pytest

from signoff import Conflict, Denied, Forbidden, Invalid
from signoff._core import digests
from signoff._reviews import outside_approvals

BY_AMOUNT = (
    "name: any, tools: refund, when: args.amount > 100, action: review, reviewers: managers",
    "name: large, tools: refund, when: args.amount > 1000, action: review, reviewers: finance",
)
TWO = "action: review, stages: [{reviewers: managers}, {reviewers: finance, quorum: 2}]"
OUTSIDE = "action: review, stages: [{reviewers: managers}, {via: oa}]"


def test_a_chain_is_passed_in_order_and_only_then_the_call_runs(shop):
    shop.rules(TWO)
    review = shop.pay(5, "r")

    with pytest.raises(Forbidden, match=r"managers, and cy is not in it\. Ask ana, bo"):
        shop.approve(review, "cy")
    review = shop.approve(review, "ana", "cy")
    assert (review.status, review.stage, review.reviewers) == ("pending", 2, "finance")
    assert [(each.approved_by, each.lacking) for each in review.progress] == [
        (["ana"], 0),
        (["cy"], 1),
    ]
    assert shop.pay(5, "r").id == review.id
    assert shop.approve(review, "di").status == "approved"
    assert shop.pay(5, "r") is None
    assert shop.paid == [5]
    assert [event.data["stage"] for event in shop.events("review.advanced")] == [2]


def test_an_edit_from_900_to_1500_brings_in_the_stage_for_1500(shop):
    shop.rules(*BY_AMOUNT)
    review = shop.so.reviews.approve(shop.pay(900, "r").id, by="ana", args={"amount": 1500})

    assert (review.status, review.reviewers) == ("pending", "finance")
    assert review.rules == ["any", "large"]
    assert "args.amount is 1500" in review.reason
    with pytest.raises(Conflict, match="ana has edited"):
        shop.so.reviews.approve(review.id, by="cy")
    assert shop.pay(900, "r")
    shop.approve(review, "cy")
    assert shop.pay(900, "r") is None
    assert shop.paid == [1500]


def test_an_edit_voids_the_approvals_before_it(lite):
    lite.rules(*BY_AMOUNT)
    review = lite.approve(lite.pay(2000), "ana")
    review = lite.so.reviews.approve(review.id, by="cy", args={"amount": 3000})

    assert (review.status, review.reviewers) == ("pending", "managers")
    assert [(each.by, each.void) for each in review.decisions] == [("ana", True), ("cy", False)]
    assert lite.approve(review, "ana").status == "approved"


def test_an_edit_that_lowers_the_amount_drops_the_stage_it_no_longer_needs(lite):
    lite.rules(*BY_AMOUNT)

    assert lite.so.reviews.approve(lite.pay(2000).id, by="ana", args={"amount": 500}).closed_at


@pytest.mark.parametrize(("amount", "error"), [("much", Invalid), (10**6, Denied)])
def test_an_edit_that_the_schema_or_the_policy_refuses_changes_nothing(lite, amount, error):
    lite.rules(*BY_AMOUNT, "when: args.amount > 9000, action: deny")
    review = lite.pay(900)

    with pytest.raises(error):
        lite.so.reviews.approve(review.id, by="ana", args={"amount": amount})
    assert lite.so.reviews.get(review.id) == review


def test_one_person_counts_once_across_stages(shop):
    shop.rules(TWO, groups="groups: {managers: [ana], finance: [ana, cy, di]}")
    review = shop.approve(shop.pay(5), "ana", "ana", "cy", "cy")

    assert review.status == "pending"
    assert [each.by for each in review.decisions] == ["ana", "cy"]
    assert shop.approve(review, "di").status == "approved"


def test_racing_approvals_each_count_once(shop):
    shop.rules("action: review, reviewers: finance, quorum: 3")
    review = shop.pay(5)
    shop.race(*[lambda name=name: shop.approve(review, name) for name in ("cy", "di") * 3])

    assert shop.so.reviews.get(review.id).progress[0].lacking == 1


def test_all_means_all_who_are_still_eligible(lite):
    lite.rules("action: review, reviewers: finance, quorum: all")
    review = lite.pay(5, requested_by="ed")

    with pytest.raises(Forbidden, match="ed requested"):
        lite.approve(review, "ed")
    assert lite.approve(review, "cy").status == "pending"
    assert lite.approve(review, "di").status == "approved"


def test_all_is_met_when_the_last_silent_member_leaves_the_group(lite):
    rule = "action: review, reviewers: finance, quorum: all"
    lite.rules(rule)
    review, untouched = lite.approve(lite.pay(5), "cy", "di"), lite.pay(6)
    lite.rules(rule, groups="groups: {finance: [cy, di]}")

    assert lite.so.reviews.get(review.id).status == "approved"
    assert lite.so.reviews.get(untouched.id).status == "pending"


def test_one_rejection_closes_a_review_whatever_its_quorum(lite):
    lite.rules("action: review, reviewers: finance, quorum: all")
    review = lite.approve(lite.pay(5), "cy")

    assert lite.so.reviews.reject(review.id, by="cy").status == "rejected"


def test_stages_of_one_group_merge_at_the_highest_quorum_and_the_shortest_timeout(lite):
    lite.rules("action: review, reviewers: finance, timeout: 2d", f"{TWO}, timeout: 1h")
    review = lite.pay(5)

    assert [(s.reviewers, s.quorum) for s in review.stages] == [("finance", 2), ("managers", 1)]
    assert (review.expires_at - review.created_at).total_seconds() == 3600


def test_a_group_with_no_members_falls_to_the_admins(lite):
    lite.rules("action: review, reviewers: legal", groups="groups: {legal: []}")

    assert lite.approve(lite.pay(5), "anyone").status == "approved"


def test_a_review_that_nobody_could_complete_is_flagged_until_someone_could(shop):
    rule = "action: review, stages: [{reviewers: managers}, {reviewers: directors}]"
    shop.rules(rule)
    review = shop.pay(5, requested_by="fay")

    assert review.flag.values == {"stage": 2, "group": "directors"}
    shop.approve(review, "ana")
    assert len(shop.events("review.flagged")) == 1
    shop.rules(rule, groups="groups: {managers: [ana], directors: [fay, gus]}")
    assert shop.so.reviews.get(review.id).flag is None


def test_an_approval_that_uses_up_a_later_stages_only_member_raises_the_flag(lite):
    rule = "action: review, stages: [{reviewers: managers}, {reviewers: directors}]"
    lite.rules(rule, groups="groups: {managers: [ana, fay], directors: [fay]}")
    review = lite.pay(5)

    assert review.flag is None
    assert "Nobody could complete" in lite.approve(review, "fay").flag.text


def verdict(shop, review, *names, approved=True, channel="oa", digest=None):
    return shop.so._backend.write(
        outside_approvals.record,
        review.id,
        channel,
        digest=digest or digests.split(review.digest).call,
        approved=approved,
        deciders=[(name, None) for name in names],
        instance="i-1",
    )


def test_only_the_outside_system_passes_its_stage(shop):
    shop.rules(OUTSIDE)
    review = shop.pay(5, "r")
    with pytest.raises(Conflict, match="not with oa"):
        verdict(shop, review, "zed")
    assert shop.approve(review, "ana").via == "oa"

    with pytest.raises(Forbidden, match="Decide it there"):
        shop.approve(review, "bo")
    with pytest.raises(Forbidden):
        shop.so.reviews.respond(review.id, "done", by="bo")
    with pytest.raises(Conflict):
        verdict(shop, review, "zed", channel="other")
    done = verdict(shop, review, "zed", "yi")
    assert [(d.by, d.via) for d in done.decisions] == [("ana", None), ("zed", "oa"), ("yi", "oa")]
    assert verdict(shop, review, "zed", "yi") == done
    assert shop.pay(5, "r") is None


@pytest.mark.parametrize("names", [(), ("ana",), ("rae",)])
def test_an_outside_approval_needs_a_person_who_still_counts(lite, names):
    lite.rules(OUTSIDE)
    review = lite.approve(lite.pay(5, requested_by="rae"), "ana")

    with pytest.raises(Forbidden, match="not through enough people"):
        verdict(lite, review, *names)
    assert verdict(lite, review, "rae", approved=False).status == "rejected"


def test_an_edit_neither_passes_an_outside_stage_nor_keeps_its_verdict(lite):
    lite.rules("when: args.amount > 100, action: review, stages: [{via: oa}]")
    review = lite.pay(500)
    assert lite.so._backend.write(outside_approvals.fail, review.id, "oa", "It is down.").flag
    edited = lite.so.reviews.approve(review.id, by="ana", args={"amount": 5})

    assert (edited.status, edited.via, edited.flag) == ("pending", "oa", None)
    with pytest.raises(Conflict, match="ana has edited"):
        verdict(lite, review, "zed")
    assert verdict(lite, edited, "zed").status == "approved"
