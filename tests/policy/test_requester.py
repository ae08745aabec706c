"""`reviewers: requester`: the person who asked for a run confirms its calls, or takes them back."""

import json
from contextlib import suppress
from functools import partial

import pytest

from signoff import Conflict, Denied, Forbidden, Invalid, Rejected

from support.cli import signoff

CONFIRM = "action: review, reviewers: requester"
THEN_FINANCE = "action: review, stages: [{reviewers: requester}, {reviewers: finance}]"


def test_only_the_requester_confirms(shop):
    shop.rules(CONFIRM)
    review = shop.pay(10, "r", requested_by="aB")
    assert (review.for_requester, review.reviewers, review.flag) == (True, "requester", None)

    for other in ("Ab", "ana", "root"):
        for decide in (shop.so.reviews.approve, shop.so.reviews.reject):
            with pytest.raises(Forbidden, match="waits for the person who requested"):
                decide(review.id, by=other)
    confirmed = shop.so.reviews.approve(review.id, by="aB")

    assert (confirmed.status, confirmed.for_requester) == ("approved", False)
    assert shop.so.reviews.approve(review.id, by="aB") == confirmed
    with pytest.raises(Conflict):
        shop.so.reviews.approve(review.id, by="Ab")
    assert shop.pay(10, "r") is None
    assert shop.paid == [10]


def test_staff_decide_after_the_requester_who_has_no_say_there(shop):
    shop.rules(THEN_FINANCE)
    review = shop.pay(10, "r", requested_by="cy")  # A customer with the name of one in finance.
    with pytest.raises(Forbidden):
        shop.so.reviews.approve(review.id, by="di")

    review = shop.approve(review, "cy", "cy")
    assert (review.status, review.stage, review.for_requester) == ("pending", 2, False)
    for name in ("cy", "CY"):
        with pytest.raises(Forbidden, match="requested run"):
            shop.so.reviews.reject(review.id, by=name)

    assert shop.approve(review, "di").status == "approved"


def test_a_call_for_a_requester_is_denied_in_a_run_that_has_none(lite):
    lite.rules(THEN_FINANCE)
    with pytest.raises(Denied, match="no `requested_by`"):
        lite.pay(10)


def test_the_requester_cannot_make_up_a_result(lite):
    lite.rules(CONFIRM)
    review = lite.pay(10, requested_by="u-1")
    with pytest.raises(Forbidden, match="cannot give the result"):
        lite.so.reviews.respond(review.id, "refunded", by="u-1")
    with pytest.raises(Invalid, match="Only they can answer"):
        lite.so.reviews.assign(review.id, "ana", by="root")


@pytest.mark.parametrize("approvers", [[], ["u-1"], ["u-1", "cy"]])
def test_the_requester_withdraws_a_call_until_it_starts(shop, approvers):
    shop.rules(THEN_FINANCE)
    review = shop.approve(shop.pay(10, "r", requested_by="u-1"), *approvers)
    for other in ("U-1", "cy"):
        with pytest.raises(Forbidden, match="Only the person who requested"):
            shop.so.reviews.withdraw(review.id, by=other)

    withdrawn = shop.so.reviews.withdraw(review.id, by="u-1", comment="Found it")

    assert (withdrawn.status, withdrawn.withdrawn_by) == ("cancelled", "requester")
    assert shop.so.reviews.withdraw(review.id, by="u-1") == withdrawn
    with pytest.raises(Rejected, match="u-1, who asked for it, withdrew it: Found it"):
        shop.pay(10, "r")
    assert shop.paid == []
    assert [event.by for event in shop.events("call.refused")] == ["u-1"]


def test_a_conversations_reviews_include_those_of_child_runs(shop):
    shop.rules(CONFIRM)
    ours, _ = (shop.pay(10, requested_by="u-1", conversation=each) for each in ("c-1", "c-2"))
    childs = shop.pay(10, parent=ours.run_id)
    assert shop.so.reviews.list(conversation="c-1") == [ours, childs]
    assert shop.so.reviews.list("approved", conversation="c-1") == []


def test_a_started_or_refused_call_cannot_be_withdrawn(lite):
    lite.rules(CONFIRM)
    started, declined = (lite.pay(10, run, requested_by="u-1") for run in "ab")
    lite.approve(started, "u-1")
    lite.pay(10, "a")
    lite.so.reviews.reject(declined.id, by="u-1")

    with pytest.raises(Conflict, match="has already started"):
        lite.so.reviews.withdraw(started.id, by="u-1")
    with pytest.raises(Conflict, match="already rejected"):
        lite.so.reviews.withdraw(declined.id, by="u-1")


def test_a_call_that_races_its_withdrawal_either_runs_or_is_withdrawn(shop):
    shop.rules("action: review, reviewers: finance")

    def approve_and_run(review):
        with suppress(Conflict, Rejected):
            shop.approve(review, "cy")
            shop.pay(10, review.run_id)

    def withdraw(review, after_approval):
        while after_approval and shop.so.reviews.get(review.id).status == "pending":
            pass
        with suppress(Conflict):
            return shop.so.reviews.withdraw(review.id, by="u-1").status

    for number in range(8):
        review, before = shop.pay(10, requested_by="u-1"), len(shop.paid)
        click = partial(withdraw, review, number % 2)
        _, *clicks = shop.race(partial(approve_and_run, review), click, click)

        ran = len(shop.paid) - before
        assert (ran, clicks) in [(1, [None, None]), (0, ["cancelled", "cancelled"])]
        assert shop.so.reviews.get(review.id).status == ("approved" if ran else "cancelled")
    assert len(shop.events("call.refused")) == 8 - len(shop.paid)


@pytest.mark.parametrize(
    ("other", "stages"),
    [
        ("action: review, reviewers: finance", ["requester", "finance"]),
        ("action: review", ["requester", None]),
        ("action: review, stages: [{quorum: 1}]", ["requester", None]),
        (CONFIRM, ["requester"]),
    ],
)
def test_a_confirmation_comes_first_and_meets_no_other_rule(lite, other, stages):
    lite.rules(other, CONFIRM)
    review = lite.approve(lite.pay(10, requested_by="u-1"), "u-1")
    assert [stage.reviewers for stage in review.stages] == stages
    assert review.status == ("pending" if stages[1:] else "approved")


def test_a_rule_can_ask_the_requester_last(lite):
    lite.rules("action: review, stages: [{reviewers: finance}, {reviewers: Requester}]")
    review = lite.approve(lite.pay(10, requested_by="u-1"), "cy")
    assert review.for_requester
    assert lite.approve(review, "u-1").status == "approved"


def test_a_declared_group_named_requester_is_a_group(lite):
    lite.rules(CONFIRM, groups="groups: {requester: [ana]}")
    review = lite.pay(10, requested_by="u-1")
    with pytest.raises(Forbidden, match="requested run"):
        lite.approve(review, "u-1")
    assert (review.for_requester, lite.approve(review, "ana").status) == (False, "approved")


def test_a_tool_asks_the_requester_before_its_call_and_staff_about_its_result(lite):
    @lite.so.tool(review=True, verify=True, reviewers="requester")
    def cancel_order():
        return "cancelled"

    lite.approve(lite.call(cancel_order, {}, "r", requested_by="u-1"), "u-1")
    check = lite.call(cancel_order, {}, "r")
    assert (check.kind, check.for_requester, check.reviewers) == ("verification", False, None)


def test_the_policy_judges_the_requesters_edit_again(shop):
    shop.rules(
        f"when: args.amount < 500, {CONFIRM}",
        "when: args.amount > 100, action: review",
        "when: args.amount > 1000, action: deny",
    )
    review = shop.pay(10, "r", requested_by="u-1")
    with pytest.raises(Denied):
        shop.so.reviews.approve(review.id, by="u-1", args={"amount": 5000})

    review = shop.so.reviews.approve(review.id, by="u-1", args={"amount": 600})

    assert (review.status, review.for_requester, review.args["amount"]) == ("pending", False, 600)
    shop.approve(review, "ana")
    assert (shop.pay(10, "r"), shop.paid) == (None, [600])


def test_what_staff_edit_goes_back_to_the_requester(lite):
    lite.rules(THEN_FINANCE)
    review = lite.approve(lite.pay(10, "r", requested_by="u-1"), "u-1")
    review = lite.so.reviews.approve(review.id, by="cy", args={"amount": 8})
    assert review.for_requester
    with pytest.raises(Conflict, match="cy has edited"):
        lite.so.reviews.approve(review.id, by="u-1")

    lite.approve(review, "u-1")
    assert (lite.pay(10, "r"), lite.paid) == (None, [8])


def test_only_the_staffs_own_time_counts_towards_escalation(lite, clock):
    timed = "remind_after: 1h, escalate_after: 2h, escalate_to: directors, timeout: 12h"
    lite.rules(f"{THEN_FINANCE}, {timed}")
    lite.so.reviews.away("ana", until="1d", stand_in="bo", by="ana")
    review, ignored = (lite.pay(10, requested_by="ana") for _ in range(2))
    clock.advance("3h")
    for other in ("fay", "bo"):
        with pytest.raises(Forbidden):
            lite.approve(review, other)

    assert not lite.approve(review, "ana").escalated
    assert lite.events("review.reminded") == []
    clock.advance("2h")
    assert lite.approve(review, "fay").status == "approved"
    clock.advance("7h")
    assert lite.so.reviews.get(ignored.id).status == "expired"


def test_staff_judge_a_cut_off_call_and_the_requester_confirms_its_retry(lite, clock):
    lite.rules(CONFIRM)
    lite.approve(lite.pay(10, "r", requested_by="u-1"), "u-1")
    call = lite.so.calls.claim(lite.so.calls.request(lite.refund, {"amount": 10}, run="r"))
    outcome = lite.so.calls.fail(call, "a timeout", unknown=True).review
    assert (outcome.kind, outcome.for_requester) == ("outcome", False)

    lite.so.reviews.retry(outcome.id, by="ana")

    assert lite.pay(10, "r").for_requester


def test_a_grant_stands_in_for_a_waivable_confirmation(lite):
    lite.rules(f"{CONFIRM}, waivable: true")
    lite.so.grants.create("refund", conversation="c-1", by="u-1")
    assert lite.pay(10, requested_by="u-1", conversation="c-1") is None


@pytest.mark.parametrize(
    ("rule", "problem"),
    [
        ("action: verify, reviewers: requester", "confirms a call before it runs"),
        (f"{CONFIRM}, quorum: 2", "one person"),
        ("action: review, stages: [{reviewers: requester, via: oa}]", "a stage of its own"),
        (f"{CONFIRM}, escalate_after: 1h, escalate_to: finance", "nothing to escalate"),
        ("action: review, reviewers: requestor", "Did you mean `requester`"),
    ],
)
def test_a_setting_that_cannot_hold_for_the_requester_is_refused(lite, rule, problem):
    with pytest.raises(Invalid, match=problem):
        lite.rules(rule)


def test_a_policy_can_be_tried_on_cases_and_on_a_log_of_chats(lite):
    policy = lite.write(f"rules: [{{{CONFIRM}}}]")
    cases = """
    cases:
      - {tool: refund, requested_by: u-1, expect: review, stages: [requester]}
      - {tool: refund, expect: deny}
    """
    lite.write(cases, "policy.test.yaml")
    call = {"id": "1", "function": {"name": "refund", "arguments": "{}"}}
    log = lite.write(json.dumps([{"role": "assistant", "tool_calls": [call]}]), "log.jsonl")

    assert signoff("policy", "test", policy).code == 0
    report = signoff("policy", "simulate", policy, "--conversations", log, "--json").json
    assert (report["calls"]["review"], report["calls"]["deny"]) == (1, 0)


def test_what_requesters_decide_is_not_taken_for_the_staffs_judgement(shop):
    shop.rules(CONFIRM, "when: args.amount > 100, action: review, reviewers: finance")
    so, ask = shop.so, partial(shop.pay, requested_by="cy")
    so.reviews.reject(ask(200).id, by="cy", comment="private")
    shop.approve(ask(10), "cy")
    shop.approve(so.reviews.approve(ask(200).id, by="cy", args={"amount": 150}), "di")
    shop.approve(so.reviews.approve(ask(200).id, by="cy", comment="private"), "di")
    waiting = ask(200)

    stats = so.stats(by="reviewer")
    assert (stats.total.reviews, stats.total.backlog) == (2, 0)
    assert [group.name for group in stats.groups] == ["di"]
    assert len(list(so.export("kto"))) == 1
    assert "".join(so.export("csv")).count("cy (requester)") >= 4
    similar = so.reviews.get(shop.approve(waiting, "cy").id).advice.similar
    assert [(case.by, case.comment) for case in similar.cases] == [("di", None)]
