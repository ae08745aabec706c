"""The figures against an independent calculation, and as each place shows them."""

import random
import statistics
from collections import Counter, defaultdict
from datetime import timedelta

import pytest

from signoff.testing import Clock

from support import internals
from support.cli import signoff
from support.history import History
from support.pages import Page
from support.server import serving

STAGES = """
groups: {support: [ana, bo], finance: [cy, di], board: [eve]}
rules:
  - name: large
    tools: refund
    action: review
    stages: [{reviewers: support}, {reviewers: finance, quorum: 2}]
    escalate_after: 10h
    escalate_to: board
"""
MIXED = """
rules:
  - {name: large, tools: "*", when: args.amount > 100, action: review, timeout: 2d}
  - {name: huge, tools: "*", when: args.amount > 500, action: review, timeout: 2d}
"""


def minutes(so, by):
    return {each.name: round(each.median_seconds / 60) for each in so.stats(by=by).groups}


def decide_after(so, clock, waits):
    history = History(so, review=True)
    asked = [history.ask(1) for _ in waits]
    for review, wait in zip(asked, waits, strict=True):
        clock.advance(review.created_at + timedelta(minutes=wait) - clock.now())
        so.reviews.approve(review.id, by="ana")


def test_the_median_and_the_95_percent_figure_are_true_everywhere(so, url, clock):
    decide_after(so, clock, [2, 4, 10, 58, 170, 175, 179, 179.5])

    with serving(url) as server:
        root = server.user("root", "admin")
        browser = server.browser(root)
        page = Page(browser, browser.get("/dashboard"))
        total = server.remote(root).stats().total

    assert (round(total.median_seconds / 60), total.p95_seconds // 60) == (114, 179)
    assert "114 min95% within 3 h" in page
    assert "114 min / 3 h" in page
    assert signoff("stats", url=url).out.split("(all)")[1].split()[9:13] == ["114", "min", "3", "h"]


def test_the_metrics_have_the_same_median(server, clock):
    decide_after(server.so, clock, [2, 4, 10, 50])

    lines = (
        server.http(server.token(server.user("root", "admin"))).get("/metrics").text.splitlines()
    )
    found = [float(line.split()[1]) for line in lines if line.startswith("signoff_decision_sec")]
    assert [round(each / 60) for each in found] == [7, 50, 50]


def test_a_reviewer_is_charged_with_their_own_turn_alone(so, apply, clock):
    apply(so, STAGES)
    review = History(so).ask(200)
    for name, wait in [("ana", "5m"), ("cy", "60m")]:
        clock.advance(wait)
        so.reviews.approve(review.id, by=name)
    clock.advance("2h")
    assert minutes(so, "reviewer") == {"ana": 5, "cy": 60}

    so.reviews.approve(review.id, by="di")
    assert minutes(so, "reviewer") == {"ana": 5, "cy": 60, "di": 180}
    assert minutes(so, "tool") == {"refund": 185}


def test_an_edit_or_an_escalation_starts_a_persons_time(so, apply, clock):
    apply(so, STAGES)
    review = History(so).ask(200)
    so.reviews.approve(review.id, by="ana")
    clock.advance("1h")
    review = so.reviews.approve(review.id, by="cy", args=review.args | {"amount": 150})
    clock.advance("7m")
    review = so.reviews.approve(review.id, by="bo", digest=review.digest)
    clock.advance("9h")
    so.reviews.reject(review.id, by="eve", digest=review.digest)

    assert minutes(so, "reviewer") == {"ana": 0, "cy": 60, "bo": 7, "eve": 7}


def test_every_figure_agrees_with_a_separate_count_of_a_random_history(so, apply, clock):
    apply(so, MIXED)
    dice, log = random.Random(7), []
    for number in range(45):
        tool, agent, region = (dice.choice(each) for each in (["pay", "ship"], "AB", ["N", "南"]))
        amount = dice.choice([50, 200, 200, 900])
        about = {"agent": agent, "context": {"region": region}}
        review = so.calls.request(tool, {"amount": amount}, run=f"r-{number}", **about).review
        fate = review and dice.choice(["approved"] * 3 + ["edited", "rejected", "answered", "left"])
        rules = [name for name, limit in [("large", 100), ("huge", 500)] if amount > limit]
        clock.advance(wait := dice.randrange(60, 30_000))
        by = dice.choice(["ana", "bo"])
        if fate == "rejected":
            so.reviews.reject(review.id, by=by)
        elif fate == "answered":
            so.reviews.respond(review.id, "done", by=by)
        elif fate in ("approved", "edited"):
            edit = {"amount": amount + 1} if fate == "edited" else None
            so.reviews.approve(review.id, by=by, args=edit)
        keys = {"tool": [tool], "agent": [agent], "context.region": [region], "rule": rules}
        keys["reviewer"] = [by] if fate not in (None, "left") else []
        keys["day"] = [f"{so.runs.get(f'r-{number}').created_at:%Y-%m-%d}"]
        log.append((keys, fate, wait, review))

    for by in log[0][0]:
        found, groups = so.stats(by=by), defaultdict(list)
        for keys, *call in log:
            for name in keys[by]:
                groups[name].append(call)
        shown = {each.name: each for each in found.groups if each.reviews or each.calls}
        assert shown.keys() == groups.keys()
        check(found.total, [call for _, *call in log], with_calls=True)
        for name, calls in groups.items():
            check(shown[name], calls, with_calls=by not in ("rule", "reviewer"))


def check(it, calls, with_calls):
    now, fates = Clock().now(), Counter(fate for fate, *_ in calls if fate)
    waits = [wait for fate, wait, _ in calls if fate not in (None, "left")]
    ages = [(now - review.created_at).total_seconds() for f, _, review in calls if f == "left"]
    waiting = [age for age in ages if age < 2 * 86400]
    counts = [fates["approved"], fates["edited"], fates["rejected"], len(ages) - len(waiting)]
    ended = len(waits) + counts[-1]
    enough = [w for w in waits if sum(other <= w for other in waits) >= 0.95 * len(waits)]

    assert (it.reviews, it.answered, it.backlog) == (fates.total(), fates["answered"], len(waiting))
    assert [it.approved, it.edited, it.rejected, it.expired] == counts
    assert [it.approve_rate, it.edit_rate, it.reject_rate, it.expiry_rate] == pytest.approx(
        [count / ended if ended else None for count in counts], abs=1e-4
    )
    middle = statistics.median(waits) if waits else None
    assert [it.median_seconds, it.p95_seconds, it.oldest_seconds] == pytest.approx(
        [middle, min(enough, default=None), max(waiting, default=None)], abs=30
    )
    if with_calls:
        alone = 1 - fates.total() / len(calls)
        assert (it.calls, it.unattended_rate) == pytest.approx((len(calls), alone), abs=1e-4)


def test_advice_to_reject_does_not_agree_with_an_edit(lite, tmp_path):
    (handbook := tmp_path / "refunds.md").write_text("Refund no more than 100.")
    review = History(lite, review=True).ask(250)
    lite.reviews.advise(lambda *_: {"content": "Reject: too much."}, policy=handbook)
    lite.reviews.approve(review.id, by="ana", args=review.args | {"amount": 100})

    assert (lite.stats().agreed, lite.stats().advised) == (0, 1)


def test_a_table_that_is_cut_short_says_so(lite, sqlite_url, monkeypatch):
    internals.override(monkeypatch, "groups in the statistics", 2)
    for tool in "abc":
        lite.calls.request(tool, {}, run=tool, options={"review": True})

    assert (len(lite.stats().groups), lite.stats().groups_left_out) == (2, 1)
    assert "Not listed: 1 more" in signoff("stats", url=sqlite_url).out
