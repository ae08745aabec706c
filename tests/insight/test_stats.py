"""The dashboard's figures, in Python, the CLI and the inbox."""

from datetime import UTC, datetime

import pytest

from signoff import Invalid

from support.cli import signoff
from support.gate import raised
from support.history import History
from support.server import serving

POLICY = """
rules:
  - {name: large, tools: refund, when: args.amount > 100, action: review, timeout: 1d}
  - {name: 'the "rest"', tools: refund, when: args.amount < 10, action: sample, rate: 1}
"""


@pytest.fixture
def week(so, apply, clock):
    apply(so, POLICY)
    history, web = History(so), {"agent": "support", "context": {"shop": {"line": "web"}}}
    history.ask(500, agent="batch")
    clock.advance("2d")
    for minutes in (1, 2, 30):
        review = history.ask(200, **web)
        clock.advance(minutes * 60)
        so.reviews.approve(review.id, by="ana")
    history.decided(300, 150, by="bo", **web)
    history.decided(400, "reject", by="bo", agent="batch")
    history.decided(5, "reject"), history.decided(6), history.ask(50), history.ask(60)
    history.ask(900, **web)
    clock.advance("1h")


def test_the_figures_add_up(so, week):
    total = (found := so.stats()).total

    assert (total.reviews, total.approved, total.edited, total.rejected, total.expired) == (
        7,
        3,
        1,
        1,
        1,
    )
    assert (total.approve_rate, total.expiry_rate) == (0.5, 0.1667)
    assert [round(each / 60) for each in (total.median_seconds, total.p95_seconds)] == [1, 30]
    assert (total.backlog, round(total.oldest_seconds / 3600)) == (1, 1)
    assert (total.samples, total.samples_wrong) == (2, 1)
    assert (total.calls, total.unattended_rate) == (11, 0.3636)
    assert sum(day.reviews for day in found.periods) == 7
    assert (so.stats(since="1d").total.expired, so.stats(until="1d").total.reviews) == (0, 1)


def test_each_way_to_group(so, week):
    def grouped(by, *fields):
        return {g.name: tuple(getattr(g, f) for f in fields) for g in so.stats(by=by).groups}

    assert grouped("agent", "reviews", "calls") == {
        "batch": (2, 2),
        "support": (5, 5),
        None: (0, 4),
    }
    assert grouped("rule", "reviews", "samples") == {"large": (7, 0), 'the "rest"': (0, 2)}
    assert grouped("reviewer", "approved", "edited", "rejected") == {
        "ana": (3, 0, 0),
        "bo": (0, 1, 1),
    }
    assert grouped("context.shop.line", "reviews", "calls") == {"web": (5, 5), None: (2, 6)}
    assert sum(count for (count,) in grouped("month", "reviews").values()) == 7
    raised(Invalid, so.stats, by="colour", match="context.region")
    raised(Invalid, so.stats, since="1d", until="2d", match="must lie before")


def test_the_command_and_the_api_say_the_same(so, url, week):
    with serving(url) as server:
        remote = server.remote(server.user("eve", "auditor")).stats(since="9d", by="agent")
    printed = signoff("stats", "--by", "agent", "--since", "9d", "--json", url=url).json

    assert [each.name for each in remote.groups] == [each["name"] for each in printed["groups"]]
    assert "3 (50%)" in signoff("stats", url=url).out
    assert "2026-11-01" in signoff("stats", "--since", "last autumn", url=url).refusal


def test_the_tool_that_was_rejected_most_last_month_is_one_click_away(sqlite_url, clock):
    with serving(sqlite_url) as server:

        def reject(tool, times):
            for key in range(times):
                call = server.so.calls.request(
                    tool, {"n": key}, run=f"{clock.now()}", options={"review": True}
                )
                server.so.reviews.reject(call.review.id, by="ana")

        reject("<i>wire", 2), reject("refund", 1)
        now = clock.now()
        clock.advance(datetime(now.year + now.month // 12, now.month % 12 + 1, 2, tzinfo=UTC) - now)
        reject("refund", 3)
        browser = server.browser(server.user("root", "admin"))

        assert 'href="/dashboard?span=last"' in browser.get("/dashboard").text
        worst = browser.get("/dashboard?span=last").text.split("Most rejected")[1][:200]
        assert ("&lt;i&gt;wire" in worst, "2 of 2 reviews" in worst) == (True, True)


def test_approving_without_looking_is_flagged_and_careful_work_is_not(lite, clock):
    history = History(lite, review=True)
    for _ in range(20):
        history.decided(1, by="quick")
    for place in range(20):
        (
            history.decided(1, by="easy"),
            history.decided(1, "approve" if place % 4 else "reject", by="careful"),
        )
        history.decided(1, "reject", by="strict")
        clock.advance("1m")

    assert [(each.reviewer, each.code) for each in lite.stats().stamping] == [
        ("easy", "lenient"),
        ("quick", "fast"),
        ("quick", "lenient"),
    ]
