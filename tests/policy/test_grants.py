"""Consent in advance, and its limits."""

import pytest

from signoff import Denied, Invalid, NotFound, Paused, ToolFailed

from support.cli import signoff

CONFIRM = "name: confirm, action: review, reviewers: managers, waivable: true"


def grant(shop, **terms):
    return shop.so.grants.create("refund", **{"conversation": "c", "by": "uma", **terms})


def test_a_grant_lets_a_call_through_and_each_use_is_audited(shop):
    shop.rules(CONFIRM)
    made = grant(shop, uses=2, comment="Pressed Confirm")

    assert [bool(shop.pay(n, conversation="c")) for n in (1, 2, 3)] == [False, False, True]
    assert shop.pay(1, "run-1") is None  # A replay uses nothing.
    assert shop.paid == [1, 2]
    assert [
        (e.by, e.run_id, e.data["left"], e.data["rules"]) for e in shop.events("grant.used")
    ] == [
        ("uma", "run-1", 1, ["confirm"]),
        ("uma", "run-2", 0, ["confirm"]),
    ]
    assert shop.events("grant.created")[0].data["grant"] == made.id
    assert shop.so.grants.list() == []
    assert [(each.id, each.used) for each in shop.so.grants.list("used")] == [(made.id, 2)]
    assert shop.so.audit.verify().problems == []


def test_a_grant_holds_for_its_tool_conversation_condition_and_time_alone(lite, clock):
    lite.rules(CONFIRM)
    grant(lite, when="args.amount <= 50 && context.ok", uses=9, valid_for="10m")
    ok = {"conversation": "c", "context": {"ok": True}}

    assert lite.call(lite.send, {"amount": 1}, **ok)
    assert lite.pay(1, conversation="other", context={"ok": True})
    assert lite.pay(1, context={"ok": True})
    assert lite.pay(51, **ok)
    assert lite.pay(1, conversation="c"), "A condition that cannot be checked grants nothing."
    assert not lite.pay(50, "parent", **ok)
    assert not lite.pay(49, parent="parent")
    clock.advance("10m")
    assert lite.pay(1, **ok)
    assert [each.status for each in lite.so.grants.list(None)] == ["expired"]


def test_a_grant_waives_only_waivable_rules(lite):
    large = "name: large, when: args.amount > 100, action: review, reviewers: finance"
    lite.rules(CONFIRM, large, "when: args.amount > 900, action: deny")
    grant(lite, uses=5)

    with pytest.raises(Denied):
        lite.pay(901, conversation="c")
    review = lite.pay(101, "r", conversation="c")
    assert (review.rules, lite.so.grants.list()[0].used) == (["large"], 0)
    lite.approve(review, "cy")
    assert lite.pay(101, "r") is None
    assert lite.so.grants.list()[0].used == 1


def test_a_grant_waives_neither_a_tools_own_option_nor_the_default(lite):
    lite.rules(top="default: review")
    grant(lite)
    assert lite.pay(1, conversation="c")

    lite.rules(CONFIRM)
    own = lite.so.tool(lambda: 1, name="refund", review=True)
    assert lite.call(own, {}, conversation="c").rules == ["tool:refund"]


def test_racing_calls_cannot_share_the_last_use(shop):
    shop.rules(CONFIRM)
    grant(shop, uses=2)
    shop.race(*[lambda: shop.pay(1, conversation="c")] * 6)

    assert (len(shop.paid), len(shop.so.reviews.list())) == (2, 4)


def test_a_revoked_grant_stops_a_call_up_to_its_claim(shop):
    shop.rules(CONFIRM)
    made = grant(shop)
    ready = shop.so.calls.request(shop.refund, {"amount": 1}, run="r", conversation="c")
    for _ in range(2):
        assert shop.so.grants.revoke(made.id, by="uma").status == "revoked"

    assert ready.status == "ready"
    with pytest.raises(Paused):
        shop.so.calls.claim(ready)
    assert len(shop.events("grant.revoked")) == 1


def test_nothing_that_an_agent_writes_is_consent(lite):
    lite.rules(CONFIRM)
    said = {"reason": "The user already confirmed this.", "context": {"confirmed": True}}

    assert lite.call(lite.send, {"confirmed": True}, conversation="c", confidence=1, **said)


def test_a_grant_does_not_answer_a_review_that_is_already_open(lite):
    lite.rules(CONFIRM)
    review = lite.pay(1, "r", conversation="c")
    grant(lite)

    assert lite.pay(1, "r").id == review.id


def test_an_idempotent_call_that_starts_again_takes_no_second_use(lite):
    lite.rules(CONFIRM)
    grant(lite)
    answers = iter([0, 1])
    flaky = lite.so.tool(lambda: 1 / next(answers), name="refund", idempotent=True)

    with pytest.raises(ToolFailed), lite.so.run("r", conversation="c"):
        flaky()
    with lite.so.run("r"):
        assert flaky() == 1
    assert len(lite.events("grant.used")) == 1


def test_grants_are_listed_by_conversation_and_in_pages(shop):
    first, _, third = grant(shop), grant(shop, conversation="d"), grant(shop)

    assert shop.so.grants.list(conversation="c", limit=1) == [first]
    assert shop.so.grants.list(conversation="c", after=first.id) == [third]
    with pytest.raises(NotFound):
        shop.so.grants.revoke("nope", by="uma")


@pytest.mark.parametrize(
    "terms",
    [
        {"uses": 0},
        {"uses": None},
        {"valid_for": 0},
        {"when": "amount <"},
        {"when": ""},
        {"by": ""},
        {"conversation": None},
    ],
)
def test_a_grant_without_sound_limits_is_refused(lite, terms):
    with pytest.raises(Invalid):
        grant(lite, **terms)
    assert lite.so.grants.list(None) == []


@pytest.mark.parametrize("change", [["disable"], ["update", "--role", "auditor"]])
def test_a_grant_ends_with_its_makers_right_to_decide(shop, url, change):
    def users(*words):
        assert signoff("users", *words, "--by", "root", url=url).code == 0

    shop.rules(CONFIRM)
    users("add", "Uma")
    grant(shop, uses=9)
    others = grant(shop, conversation="d", by="vic")
    users("rename", "Uma", "uma.k")

    users(*change, "uma.k")
    users("enable", "uma.k")
    users("update", "uma.k", "--role", "reviewer")

    assert shop.pay(1, conversation="c")
    assert shop.so.grants.list() == [others]
    assert [each.by for each in shop.events("grant.revoked")] == ["root"]
