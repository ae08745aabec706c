"""Running totals give the same verdicts as going through all the earlier calls."""

import json

import pytest

from signoff import Signoff
from signoff._reviews import run_trees, running_totals

from support import random_calls
from support.random_calls import FORBIDDEN

INCREMENTAL = [
    "size(CALLS) % 2 == 0",
    "CALLS.filter(c, c.agent == 'helper' || c.tool == 'lookup').size() % 2 == 1",
    "size(CALLS.filter(c, c.tool == tool && args.order == c.args.order)) % 3 == 1",
    "int(sum(CALLS.map(c, c.args.amount))) % 2 == 0",
    "int(sum(CALLS.filter(c, c.args.order == args.order).map(x, x.args.amount) + [1])) % 2 == 0",
    "sum(CALLS.filter(c, c.tool == 'refund').map(c, c.args.amount)) + args.amount > 9",
    "!CALLS.exists(c, c.tool == 'lookup' && c.args.order == args.order)",
    "CALLS\n  .exists(c, c.args.amount == args.amount)",
    "tool == 'lookup' || CALLS.all(c, c.args.order != 'A)')",
    "CALLS.all(c, c.args.?order.orValue('') != 'B') ? args.amount > 2 : size(CALLS) > 3",
]
OTHERS = [
    "sum(CALLS.map(c, c.args.amount * 2)) > 30",
    "CALLS.exists(c, c.args.amount > args.amount)",
    "CALLS.exists(c, c.tool == tool || c.args.order == args.order)",
    "CALLS.exists(c, mentions(c.args, 'b'))",
    "['lookup'].exists(tool, CALLS.exists(c, c.tool == tool))",
    "CALLS.exists(tool, tool.agent == 'helper')",
    "size(CALLS) > 1 && CALLS[0].tool == tool",
]
# No running total is kept for a list that has been added to another.
REFUNDS = "(SCOPE.calls + []).filter(c, c.tool == 'refund')"
WRONG_TOTALS = [
    f"SCOPE.count != size({REFUNDS}) + 1",
    f"SCOPE.total.amount != sum(({REFUNDS}.map(c, c.args.?amount.orValue(0)) + [args.amount])"
    ".map(a, math.abs(sum([a]))))",
]


def policy():
    """Each condition twice: as `fast-N`, and as `whole-N`, which must go through all the calls."""
    forbidden = f"has(args.amount) && type(args.amount) == int && args.amount == {FORBIDDEN}"
    rules = [{"name": "no", "when": forbidden, "action": "deny"}]
    for scope in ("run", "conversation"):
        for n, when in enumerate(INCREMENTAL + OTHERS):
            for name, calls in (("fast", f"{scope}.calls"), ("whole", f"({scope}.calls + [])")):
                rules.append({"name": f"{name}-{scope}{n}", "when": when.replace("CALLS", calls)})
        for n, when in enumerate(WRONG_TOTALS):
            when = when.replace("SCOPE", scope)
            rules.append({"name": f"wrong-{scope}{n}", "tools": ["refund"], "when": when})
    return json.dumps({"rules": [{"action": "review"} | rule for rule in rules]})


def findings(review, prefix):
    return [
        (each.rule.removeprefix(prefix), each.code, each.values)
        for each in review.findings
        if each.rule.startswith(prefix)
    ]


@pytest.mark.parametrize(
    ("seed", "turns", "odd"), [(1, 2, 0), (2, 2, 0.1), (3, 40, 0), (4, 40, 0.03)]
)
def test_verdicts_are_the_same_whatever_agents_and_people_do(shop, url, spawn, seed, turns, odd):
    shop.so.policy.apply(shop.write(policy()), by="root")

    random_calls.act(url, seed, 120, turns=turns, odd=odd)
    spawn(random_calls.act, url, -seed - 10, 20, turns=turns, odd=odd).result()
    random_calls.act(url, seed + 100, 60, turns=turns, odd=odd)

    reviews = shop.so.reviews.list(status=None, limit=1000)
    assert len(reviews) > 40
    for review in reviews:
        assert findings(review, "fast") == findings(review, "whole")
        assert "condition" not in [code for _, code, _ in findings(review, "wrong")]


@pytest.fixture
def full_reads(monkeypatch):
    """Gets an item whenever all the calls of a run or a conversation are read."""
    reads, calls = [], run_trees.RunTree.calls
    monkeypatch.setattr(run_trees.RunTree, "calls", lambda tree: reads.append(1) or calls(tree))
    return reads


@pytest.mark.parametrize("when", ["conversation.total.amount > 9", "run.count > 2", *INCREMENTAL])
def test_a_later_call_does_not_read_all_the_earlier_ones(lite, full_reads, when):
    when = json.dumps(when.replace("CALLS", "conversation.calls"))
    lite.rules(f"action: review, when: {when}")
    for n in range(6):
        full_reads.clear()
        lite.call(lite.refund, {"amount": 1.5, "order": f"A{n}"}, "r", conversation="c")

    assert not full_reads


def test_totals_that_do_not_fit_in_memory_are_counted_again(lite, full_reads, monkeypatch):
    monkeypatch.setattr(running_totals, "MOST_ENTRIES", 30)
    lite.rules("action: review, when: run.total.amount > 100")
    for key, run in enumerate("abab"):
        full_reads.clear()
        review = lite.pay(60, run, key=str(key))

    assert full_reads
    assert review.findings[0].values == {"run.total.amount": 120}


def test_two_stores_with_the_same_ids_keep_their_own_totals(lite, tmp_path):
    lite.rules("action: review, when: run.total.amount > 100")
    for amount in (60, 10, 11, 12):
        assert not lite.pay(amount, "r")
    with Signoff(f"sqlite:///{tmp_path}/other.db", policy=tmp_path / "policy.yaml") as other:
        for amount in range(1, 8):
            assert other.calls.request("refund", {"amount": amount}, run="r").status == "ready"

    assert lite.pay(20, "r").findings[0].values == {"run.total.amount": 113}


def test_an_erased_sub_agent_no_longer_adds_to_a_total(shop):
    shop.rules("action: review, when: conversation.total.amount > 100")
    shop.pay(1, "first", conversation="c"), shop.pay(60, "helper", parent="first")
    shop.pay(2, "second", conversation="c")
    shop.so.runs.cancel("first", by="ana")
    shop.pay(3, "second", conversation="c")

    shop.so.runs.erase("helper", by="ana")

    assert shop.pay(99, "second").findings[0].values == {"conversation.total.amount": 105}


def test_the_call_that_a_rewind_puts_in_counts_at_once(shop):
    shop.rules("tools: refund, action: review, when: \"run.calls.exists(c, 'bo' in c.args)\"")
    shop.call(shop.send, {"al": "Hello"}, "r")
    assert not shop.pay(1, "r")

    shop.so.runs.rewind("r", 1, args={"bo": "Hello"}, by="ana")

    assert shop.pay(2, "r").findings[0].code == "condition"


@pytest.mark.parametrize("items", [[0] * 10_001, [1e30]], ids=["iterations", "64 bits"])
def test_a_condition_beyond_the_limits_of_cel_cannot_be_evaluated(lite, items):
    lite.rules("action: review, when: 'sum(args.items.map(i, i)) < 0'")

    assert lite.call(lite.send, {"items": items}).findings[0].code == "unevaluable"
