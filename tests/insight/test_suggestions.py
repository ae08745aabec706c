"""A suggestion has its evidence, and a person applies it."""

import pytest

from support.cli import signoff
from support.history import History
from support.server import serving

POLICY = """\
# Our refunds.
default: {default}
groups:
  managers: [ana]
rules:
  - name: large  # Asked for by finance.
    tools: [refund]
    when: args.amount > 100
    action: review
    reviewers: managers
"""


def approve(so, amounts):
    for place, amount in enumerate(amounts):
        call = so.calls.request("refund", {"amount": amount, "n": "x"}, run=f"{amount}-{place}")
        so.reviews.approve(call.review.id, by="ana")


def status(so, amount):
    return so.calls.request("refund", {"amount": amount}, run=f"new-{amount}").status


@pytest.mark.parametrize("default", ["allow", "deny"])
def test_a_range_that_people_always_approve_moves_to_sampling(lite, apply, sqlite_url, default):
    apply(lite, policy := POLICY.format(default=default))
    for amount in (3000, 4000):
        call = lite.calls.request("refund", {"amount": amount, "n": "x"}, run=f"big-{amount}")
        lite.reviews.reject(call.review.id, by="ana")
    approve(lite, range(101, 451))
    assert lite.policy.suggest() == []
    approve(lite, range(451, 500))

    [it] = lite.policy.suggest()

    assert "args.amount <= 500" in it.text
    assert "399 of 399" in it.text
    assert (it.effect.calls, it.effect.asked) == (401, (401, 2))
    assert [line for line in it.diff.splitlines()[2:] if line[0] == "-"] == [
        "-    when: args.amount > 100"
    ]
    assert "+    action: sample" in signoff("policy", "suggest", url=sqlite_url).out
    assert lite.policy.get().source == policy
    apply(lite, it.policy)
    assert [status(lite, amount) for amount in (300, 501)] == ["ready", "waiting"]
    assert lite.policy.suggest() == []


def test_a_whole_rule_moves_to_sampling_and_a_tools_own_option_is_named(lite, apply):
    apply(lite, "rules:\n- {name: mail, tools: send, action: review}\n")
    for key in range(385):
        call = lite.calls.request("send", {}, run=f"r-{key}", options={"review": True})
        lite.reviews.approve(call.review.id, by="ana")

    rule, own = lite.policy.suggest()

    assert ("action: review" in rule.policy, "action: sample" in rule.policy) == (False, True)
    assert (own.diff, "tool's own `review=`" in own.text) == (None, True)


def test_errors_in_samples_tighten_and_corrections_name_their_causes(so, url, apply):
    sampled, asked = History(so, sample=1), lambda: so.policy.suggest()
    for verdict in ("reject", "reject", "approve", "approve"):
        sampled.decided(5, verdict)
    [tighter] = asked()
    assert "2 of 4 samples were wrong" in tighter.text
    apply(so, tighter.policy)
    for comment in ("No receipt was given.", "no receipt given", "Receipt: no was given", "Fraud"):
        sampled.decided(5, "reject", comment=comment)
    for comment in ("没有提供发票", "客户没有提供发票", "没有提供发票。"):
        sampled.decided(5, "reject", comment=comment)
        sampled.decided(5, 4)

    found = [(each.code, each.values["count"]) for each in asked()]

    assert found == [("parameter", 3), ("reason", 3), ("reason", 3)]
    with serving(url) as server:
        page = server.browser(server.user("eve", "auditor")).get("/dashboard/suggestions").text
        assert "People edited it in 3 of 14 calls." in page
