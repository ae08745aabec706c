"""One rule gives each tenant's reviews to its own group, and nothing crosses between tenants."""

import json

import pytest

from signoff import Conflict, Forbidden, Invalid

from support import internals
from support.cli import signoff
from support.server import serving

DESKS = """
groups:
  desk-acme: [ana]
  desk-acme-leads: [lee]
  desk-globex: [gil]
  desk-globex-leads: [gus]
  finance: [cy]
"""
DESK = "reviewers: 'desk-{context.tenant}'"
ROUTED = f"name: refunds, tools: [refund], action: review, {DESK}"
ESCALATED = f"{ROUTED}, escalate_after: 1h, escalate_to: 'desk-{{context.tenant}}-leads'"
ACME, GLOBEX = ({"context": {"tenant": name}} for name in ("acme", "globex"))


def test_one_rule_sends_each_tenants_review_to_its_own_group(shop, clock):
    shop.rules(ESCALATED, groups=DESKS, top="assign: {'desk-{context.tenant}': rotation}")
    ours, theirs = shop.pay(1, **ACME), shop.pay(2, **GLOBEX)

    assert (ours.reviewers, ours.assignee) == ("desk-acme", "ana")
    assert (theirs.reviewers, theirs.assignee) == ("desk-globex", "gil")
    clock.advance("2h")
    for stranger in ("ana", "lee"):
        with pytest.raises(Forbidden):
            shop.approve(theirs, stranger)
    assert shop.approve(ours, "lee").status == "approved"
    assert shop.pay(1, ours.run_id) is None
    assert shop.paid == [1]


@pytest.mark.parametrize("action", ["verify", "sample, rate: 1"])
def test_results_and_samples_go_to_the_tenants_group_too(lite, action):
    lite.rules(f"action: {action}, {DESK}", groups=DESKS)
    lite.pay(1, **GLOBEX)

    assert [each.reviewers for each in lite.so.reviews.list()] == ["desk-globex"]


def test_a_group_can_come_from_accounts_and_from_a_nested_number(lite):
    lite.rules("action: review, reviewers: 'org-{context.org.id}'", groups="")
    review = lite.pay(1, context={"org": {"id": 42}})
    internals.add_user(lite.so, "olga", groups=["org-42"])

    assert (review.reviewers, lite.approve(review, "olga").status) == ("org-42", "approved")


def test_an_odd_or_missing_value_reaches_the_admins_and_nobody_else(sqlite_url, lite):
    lite.rules(
        ESCALATED, "tools: [send], action: review, reviewers: 're{context.tenant}'", groups=DESKS
    )
    odd = [None, "", " ", True, 1.5, ["acme"], {"a": 1}, "acme ", "acme\n", "acme\0", "ACME"]
    odd += ["acme-leads", "acme\n\tfinance", "{context.tenant}", "*", "x" * 500, "initech"]
    odd += ["MASS", "maß", "\uff4dass", "ma\u200bss"]
    with serving(sqlite_url) as server:
        server.user("mo", groups=["desk-mass"])
        root = server.remote(server.user("root", "admin"))
        reviews = [lite.pay(1), *(lite.pay(1, context={"tenant": each}) for each in odd)]
        about = {"context": {"tenant": "quester"}, "requested_by": "uma"}
        reviews.append(lite.call(lite.send, {}, **about))

        for name in ("mo", *map(server.user, ("ana", "lee", "cy", "uma"))):
            assert server.remote(name).reviews.list() == []
        assert not any(each.for_requester for each in reviews)
        browser = server.browser("root")
        assert "context gives no group" in browser.get(f"/reviews/{reviews[0].id}").text
        assert "Nobody is in the group" in browser.get(f"/reviews/{reviews[17].id}").text
        assert all(each.id in browser.get("/").text for each in reviews[:3])
        assert {root.reviews.approve(each.id, by="root").status for each in reviews} == {"approved"}


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("{context.tenant}", "any group"),
        ("desk-{args.tenant}", "not a valid template"),
        ("desk-{context.tenant", "not a valid template"),
        ("{context.a}-{context.b}", "takes one value"),
    ],
)
def test_a_template_that_is_unsafe_or_misspelt_is_refused(lite, name, said):
    with pytest.raises(Invalid, match=said):
        lite.rules(f"action: review, reviewers: '{name}'")


def test_the_policy_commands_understand_templates(lite):
    rules = f"- {{{ROUTED}, quorum: 2}}\n- {{action: verify, reviewers: 'dsk-{{context.tenant}}'}}"
    file = lite.write(f"{DESKS}rules:\n{rules}\n")
    case = "{tool: refund, context: {tenant: acme}, expect: review, stages: [desk-acme]}"
    lite.write(f"cases: [{case}]", "policy.test.yaml")

    checked = signoff("policy", "check", file)

    assert "is valid" in checked.out
    assert "no declared group fits `dsk-{context.tenant}`" in checked.err
    assert "`desk-globex` lists 1, too few" in checked.err
    assert signoff("policy", "test", file).code == 0


def test_a_reviewer_finds_nothing_of_another_tenant(url, shop):
    shop.rules(ROUTED, "tools: [send], action: review", groups=DESKS)
    shop.so.calls.record("batch")
    secret = {"conversation": "zebra-chat", "goal": "zebra", "parent": "batch", **GLOBEX}
    shop.approve(shop.pay(1, "zebra-1", **secret), "gil")
    theirs = shop.call(shop.send, {"to": "zebra"}, "zebra-2", agent="zebra", **secret)
    ours = shop.pay(1, "ours", parent="batch", **ACME)
    assert theirs.reviewers == "desk-globex"  # Its rule names no group.

    with serving(url) as server:
        browser, api = server.browser(server.user("ana")), server.http(server.token("ana"))
        lists = ["/reviews?status=all", "/runs", "/audit/events", "/families/ours", "/grants"]
        shown = [api.get(f"/api/v1{path}") for path in (*lists, f"/reviews/{ours.id}")]
        pages = [
            "/",
            "/?scope=all",
            "/?scope=closed",
            "/?scope=all&q=zebr",
            "/runs",
            "/runs?q=zebr",
        ]
        shown += [browser.get(path) for path in (*pages, "/runs/ours", f"/reviews/{ours.id}")]
        closed = [f"/reviews/{theirs.id}", "/runs/zebra-2"]
        refused = [browser.get(path) for path in (*closed, "/audit", "/dashboard")]
        closed += ["/families/zebra-2", "/stats", "/policy/suggestions", "/audit/export"]
        refused += [api.get(f"/api/v1{path}") for path in closed]
        server.remote("ana").runs.guide("ours", "Be brief", by="ana", broadcast=True)

        assert [each.url for each in shown if each.status_code != 200 or "zebra" in each.text] == []
        assert {each.status_code for each in refused} == {403}
        assert shop.so.runs.get("zebra-2").guidance == []
        assert "zebra" in server.browser(server.user("gil")).get("/?scope=all&q=zebr").text


def test_a_run_or_a_conversation_cannot_be_shared_by_two_tenants(shop):
    shop.pay(1, "7", conversation="c", **ACME)
    shop.pay(1, "8", conversation="c")

    with pytest.raises(Conflict, match="Run '7' belongs to another tenant"):
        shop.pay(1, "7", **GLOBEX)
    with pytest.raises(Conflict, match="Conversation 'c' belongs to another tenant"):
        shop.pay(1, "9", conversation="c", **GLOBEX)
    assert shop.pay(2, "9", conversation="c", **ACME) is None


def test_novelty_compares_a_call_with_its_own_tenants(shop):
    for amount in (900, 901, 902):
        shop.pay(amount, **ACME)
    shop.rules("action: review, when: novelty > 0.8")

    assert shop.pay(901, **ACME) is None
    assert shop.pay(901, **GLOBEX)
    assert shop.pay(901)


@pytest.fixture
def pay(shop):
    @shop.so.tool(key="args.order")
    def pay(order: str) -> str:
        shop.paid.append(order)
        return f"receipt {len(shop.paid)}"

    def once(run, order="1001", **about):
        with shop.so.run(run, **about):
            return pay(order)

    return once


def test_each_tenant_has_its_own_business_keys(pay):
    got = [pay(f"r{n}", **about) for n, about in enumerate([ACME, GLOBEX, ACME, GLOBEX])]

    assert got == ["receipt 1", "receipt 2", "receipt 1", "receipt 2"]


def test_a_key_that_was_used_with_no_tenant_neither_runs_again_nor_gives_its_result(shop, pay):
    pay("before")

    with pytest.raises(Conflict, match="only one of the two runs has a tenant"):
        pay("after", **ACME)
    assert shop.paid == ["1001"]


def test_erasure_removes_the_tenants_name(shop, sql):
    shop.rules("action: review")
    review = shop.pay(1, **ACME)
    shop.so.runs.cancel(review.run_id, by="root")
    shop.so.runs.erase(review.run_id, by="root")

    for table in ("runs", "steps", "reviews", "events"):
        assert "acme" not in json.dumps([[*row] for row in sql(f"SELECT * FROM signoff_{table}")])
