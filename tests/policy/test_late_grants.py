"""A grant that is made after the pause releases the call that it covers."""

import threading

import pytest

from support import eventually
from support.server import serving

MANAGERS = "name: confirm, action: review, reviewers: managers, waivable: true"
CHAT = {"conversation": "c", "requested_by": "uma", "agent": "support"}


def grant(shop, by, **terms):
    return shop.so.grants.create("refund", conversation="c", by=by, **terms)


def status(shop, *reviews):
    return [shop.so.reviews.get(each.id).status for each in reviews]


def test_it_releases_the_oldest_calls_that_it_covers_and_counts_each_once(shop):
    shop.rules(MANAGERS)
    reviews = [shop.pay(amount, **CHAT) for amount in (900, 1, 2, 3)]
    elsewhere = shop.pay(1, conversation="other")

    made = grant(shop, "ana", when="args.amount < 100", uses=2, comment="Agreed by phone")

    assert (made.status, made.used) == ("used", 2)
    assert status(shop, *reviews, elsewhere) == ["pending", *["approved"] * 2, *["pending"] * 2]
    for _ in range(2):
        assert [shop.pay(n, reviews[n].run_id) for n in (1, 2)] == [None, None]
    assert shop.paid == [1, 2]
    used = [(e.by, e.review_id, e.data["left"]) for e in shop.events("grant.used")]
    assert used == [("ana", reviews[1].id, 1), ("ana", reviews[2].id, 0)]
    assert {(e.data["via"], e.data["comment"]) for e in shop.events("review.decided")} == {
        ("grant", "Agreed by phone")
    }
    assert shop.so.audit.verify().problems == []


def test_it_wakes_a_process_that_waits_in_a_child_run(shop):
    shop.rules(MANAGERS)

    def work():
        with shop.so.run("top", **CHAT), shop.so.run("child", parent="top", wait=30):
            shop.refund(5)

    (thread := threading.Thread(target=work)).start()
    eventually(shop.so.reviews.list)
    grant(shop, "ana")
    thread.join()

    assert shop.paid == [5]


def test_racing_grants_release_a_call_once(shop):
    shop.rules(MANAGERS)
    review = shop.pay(1, **CHAT)

    made = shop.race(lambda: grant(shop, "ana"), lambda: grant(shop, "bo"))

    assert sorted(each.used for each in made) == [0, 1]
    assert len(shop.so.reviews.get(review.id).decisions) == 1


@pytest.mark.parametrize(
    ("rules", "by"),
    [
        ([MANAGERS], "cy"),
        ([MANAGERS], "uma"),
        ([f"{MANAGERS}, quorum: 2"], "ana"),
        (["action: review, reviewers: managers"], "ana"),
        ([MANAGERS, "action: review, reviewers: managers"], "ana"),
        ([MANAGERS, "action: review"], "ana"),
        (["action: review, reviewers: requester, waivable: true"], "ana"),
        (["action: verify, reviewers: managers"], "ana"),
    ],
)
def test_it_releases_only_a_waivable_stage_that_its_maker_could_complete(lite, rules, by):
    lite.rules(*rules)
    review = lite.pay(1, **CHAT)

    assert grant(lite, by).used == 0
    assert lite.so.reviews.get(review.id).decisions == []


def test_it_does_not_revive_a_review_that_has_expired(lite, clock):
    lite.rules(f"{MANAGERS}, timeout: 1h")
    review = lite.pay(1, **CHAT)
    clock.advance("2h")

    assert (grant(lite, "ana").used, status(lite, review)) == (0, ["expired"])


def test_the_requesters_grant_confirms_and_leaves_the_staffs_stage(lite):
    lite.rules(
        "action: review, stages: [{reviewers: requester}, {reviewers: finance}], waivable: true"
    )
    review = lite.pay(1, **CHAT)

    assert grant(lite, "uma", uses=5).used == 1
    assert lite.so.reviews.get(review.id).reviewers == "finance"


def test_a_grant_by_staff_waits_for_the_confirmation_and_then_covers_their_stage(lite):
    lite.rules(
        "action: review, stages: [{reviewers: requester}, {reviewers: finance}], waivable: true"
    )
    grant(lite, "cy")
    review = lite.pay(1, **CHAT)

    assert review.for_requester
    assert lite.approve(review, "uma").status == "approved"


def test_a_reviewers_grant_covers_neither_another_tenant_nor_a_namesake(lite, sqlite_url):
    lite.rules(
        "when: args.amount > 5, action: review, reviewers: 'desk-{context.tenant}', waivable: true",
        "when: args.amount <= 5, action: review, reviewers: requester, waivable: true",
        groups="groups: {desk-acme: [uma], desk-globex: [gil]}",
    )
    chat = CHAT | {"context": {"tenant": "globex"}}
    before = [lite.pay(amount, **chat) for amount in (1, 10)]
    with serving(sqlite_url) as server:
        server.remote(server.user("uma")).grants.create("refund", conversation="c", uses=9, by="")
        after = [lite.pay(amount, **chat) for amount in (1, 10)]
        assert status(lite, *before, *after) == ["pending"] * 4

        server.remote(server.user("gil")).grants.create("refund", conversation="c", uses=9, by="")

    assert status(lite, *before, *after) == ["pending", "approved"] * 2
    assert lite.pay(10, **chat) is None
