"""Names in any letter case, renaming, and reviews that an absence leaves with nobody."""

import threading
from contextlib import suppress
from functools import partial

import pytest

from signoff import Conflict, Forbidden, Invalid, Signoff
from signoff._accounts import people

from support import internals
from support.cli import signoff, signoff_process

FINANCE = "action: review, reviewers: finance"
DIRECTORS = "action: review, reviewers: directors"


def command(shop, *words):
    return signoff("users", *words, "--json", url=internals.store_url(shop.so))


def users(shop, *words):
    """Run a `signoff users` command that must succeed."""
    return command(shop, *words).json


def flag(shop, review):
    found = shop.so.reviews.get(review.id).flag
    return found and found.code


def groups(shop, name):
    return shop.so._backend.peek(people.caller, name, "inbox").groups


def test_one_person_counts_once_and_is_the_requester_in_any_letter_case(shop):
    users(shop, "add", "Cy")
    shop.rules(f"{FINANCE}, quorum: 2")
    review = shop.approve(shop.pay(1, requested_by="DI"), "Cy")

    assert groups(shop, "Cy") == {"finance"}
    assert shop.approve(review, "cy").status == "pending"
    with pytest.raises(Forbidden, match="requested run"):
        shop.approve(review, "di")
    assert shop.approve(review, "ed").status == "approved"


def test_disabling_an_account_shuts_out_each_spelling_of_its_name(lite):
    lite.rules(FINANCE)
    users(lite, "add", "Cy")
    users(lite, "disable", "cy")

    with pytest.raises(Forbidden, match="disabled"):
        lite.approve(lite.pay(1), "cy")


def test_an_accounts_group_matches_in_any_letter_case_unless_the_policy_has_both(shop):
    users(shop, "add", "zed", "--groups", "Finance")
    shop.rules(FINANCE)
    assert groups(shop, "zed") == {"finance"}
    assert shop.approve(shop.pay(1), "zed").status == "approved"

    shop.rules(FINANCE, groups="groups: {finance: [cy], Finance: []}")
    assert groups(shop, "zed") == {"Finance"}
    with pytest.raises(Forbidden):
        shop.approve(shop.pay(1), "zed")


def test_a_group_that_only_a_tool_names_matches_in_any_letter_case(lite):
    @lite.so.tool(review=True, reviewers="legal")
    def sign() -> None: ...

    users(lite, "add", "zed", "--groups", "Legal")
    review = lite.call(sign, {})

    assert "legal" in groups(lite, "zed")
    assert lite.so.reviews.approve(review.id, by="zed").decisions[0].group == "legal"


def test_a_renamed_account_keeps_its_groups_reviews_and_absence(shop, url):
    shop.rules(FINANCE, top="assign: {finance: rotation}", groups="groups: {finance: []}")
    users(shop, "add", "olag", "--groups", "finance")
    review = shop.pay(1)
    shop.so.reviews.away("bo", until="1d", stand_in="olag", by="bo")

    renamed = signoff("users", "rename", "olag", "olga", "--json", url=url).json

    assert (renamed["name"], renamed["groups"]) == ("olga", ["finance"])
    assert shop.so.reviews.get(review.id).assignee == "olga"
    assert [each.stand_in for each in shop.so.reviews.absences()] == ["olga"]
    assert [user["name"] for user in users(shop, "list")] == ["olga"]


def test_a_new_name_is_no_way_to_approve_twice(lite):
    lite.rules(f"{FINANCE}, quorum: 2")
    users(lite, "add", "zed", "--groups", "finance")
    review = lite.approve(lite.pay(1), "zed")

    assert "still open" in command(lite, "rename", "zed", "zoe").refusal
    assert users(lite, "rename", "zed", "Zed")["name"] == "Zed"
    lite.approve(review, "cy")
    assert users(lite, "rename", "zed", "zoe")["name"] == "zoe"


@pytest.mark.parametrize("change", [["disable"], ["update", "--role", "auditor"]])
def test_a_stand_in_loses_the_groups_of_someone_who_can_no_longer_decide(lite, change):
    lite.rules(FINANCE)
    users(lite, "add", "cy")
    lite.so.reviews.away("cy", until="1d", stand_in="zed", by="cy")
    assert groups(lite, "zed") == {"finance"}

    users(lite, *change, "cy")
    assert groups(lite, "zed") == set()
    with pytest.raises(Invalid, match="cannot decide"):
        lite.so.reviews.away("di", until="1d", stand_in="cy", by="di")


def test_a_review_that_asks_no_group_is_taken_from_an_assignee_who_is_disabled(lite):
    lite.rules("action: review")
    users(lite, "add", "cy")
    review = lite.so.reviews.assign(lite.pay(1).id, "cy", by="root")
    users(lite, "disable", "cy")

    assert lite.so.reviews.get(review.id).assignee is None


def test_a_review_is_flagged_for_as_long_as_nobody_is_there_to_decide_it(lite, clock):
    lite.rules(f"{DIRECTORS}, timeout: 30d")
    users(lite, "add", "zed")
    away, review = lite.so.reviews.away, lite.pay(1)

    away("fay", until="7d", by="fay")
    assert (flag(lite, review), flag(lite, lite.pay(2))) == ("away", "away")
    away("fay", until="7d", stand_in="zed", by="fay")
    assert (flag(lite, review), flag(lite, lite.pay(3, requested_by="zed"))) == (None, "away")
    away("zed", until="1d", by="zed")
    assert flag(lite, review) == "away"
    clock.advance("1d")
    assert flag(lite, review) is None
    users(lite, "disable", "zed")
    assert flag(lite, review) == "away"
    clock.advance("6d")
    assert flag(lite, review) is None


def test_a_group_of_disabled_people_is_flagged_while_no_admin_can_take_over(lite, clock):
    lite.rules(f"{DIRECTORS}, timeout: 30d")
    review = lite.pay(1)
    users(lite, "add", "fay")
    users(lite, "disable", "fay")
    assert flag(lite, review) == "short"

    users(lite, "add", "root", "--role", "admin")
    assert flag(lite, review) is None
    lite.so.reviews.away("root", until="1d", by="root")
    assert flag(lite, review) == "away"
    clock.advance("1d")
    assert flag(lite, review) is None


def test_a_planned_absence_changes_nothing_until_it_begins(shop, clock):
    shop.rules(f"{DIRECTORS}, timeout: 30d", top="assign: {directors: rotation}")
    review = shop.pay(1)
    shop.so.reviews.away("fay", since="2d", until="3d", stand_in="zed", by="fay")

    def assignee_after(time):
        clock.advance(time)
        return shop.so.reviews.get(review.id).assignee

    assert (assignee_after("1d"), groups(shop, "zed")) == ("fay", set())
    assert assignee_after("1d") == "zed"
    with pytest.raises(Conflict, match="is away now"):
        shop.so.reviews.away("fay", since="9d", until="1d", by="fay")
    assert [assignee_after("2d"), assignee_after("1d")] == ["zed", "fay"]


def test_the_command_line_plans_an_absence_and_calls_it_off(sqlite_url):
    def away(*words):
        return signoff("away", *words, url=sqlite_url)

    late = away("set", "cy", "--from", "2090-02-01", "--until", "2090-01-01")
    assert "must begin before it ends" in late.refusal
    assert "away from 2090-02-01" in away("set", "cy", "--from", "2090-02-01", "--until", "7d").out
    assert "2090-02-08" in away("list").out
    away("end", "cy")
    assert away("list", "--json").json == []


@pytest.mark.parametrize(
    ("name", "email", "why"),
    [("..", "", "only dots"), ("a", "a@x.org, b@x.org", "not a mail address")],
)
def test_a_name_or_an_address_that_would_lead_elsewhere_is_refused(lite, name, email, why):
    assert why in command(lite, "add", name, "--email", email).refusal


def test_what_another_process_changes_of_people_holds_from_the_next_call(shop, url):
    def elsewhere(*words):
        assert signoff_process(*words, "--by", "root", url=url).code == 0

    shop.rules(DIRECTORS)
    with pytest.raises(Forbidden, match="zed is not in it"):
        shop.approve(shop.pay(1), "zed")

    elsewhere("users", "add", "Zed", "--groups", "directors")
    assert shop.approve(shop.pay(2), "zed").status == "approved"

    elsewhere("away", "set", "fay", "--until", "1d", "--stand-in", "bo")
    assert shop.approve(shop.pay(3), "bo").decisions[0].stands_for == "fay"

    elsewhere("users", "disable", "zed")
    with pytest.raises(Forbidden, match="disabled"):
        shop.approve(shop.pay(4), "zed")


def test_of_racing_accounts_whose_names_differ_only_in_case_one_is_made(shop, url):
    def add(name):
        with Signoff(url) as so:
            so.reviews.absences()  # Spelling bo's name fills its cache of accounts.
            ready.wait()
            with suppress(Conflict):
                internals.add_user(so, name)

    shop.so.reviews.away("bo", until="1d", by="bo")
    names = ["zed", "Zed", "ZED", "zeD"]
    ready = threading.Barrier(len(names))
    shop.race(*(partial(add, name) for name in names))

    assert len(users(shop, "list")) == 1
