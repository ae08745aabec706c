"""When a mailed link ends, and who is told of a review as people come and go."""

import pytest

from support import internals
from support.cli import signoff
from support.office import PEOPLE
from support.server import submit
from support.vendors.mail import Smtp


def news(shop, smtp):
    """Who has had mail since the last look, each with the path of the link in it."""
    shop.wait_until_sent()
    posts, smtp.posts = smtp.posts, []
    found = {post.to.partition("@")[0]: post.link.removeprefix(shop.url) for post in posts}
    assert len(found) == len(posts)
    return found


def status(shop, link):
    return shop.served.http().get(link).status_code


def test_a_link_stays_dead_once_its_person_was_disabled_and_a_new_one_comes(office, url):
    shop, smtp = office.on(Smtp, store=url)
    shop.served.user("Ana")
    review = shop.refund()
    first = news(shop, smtp)
    shop.served.command("users", "disable", "Ana")
    shop.served.command("users", "enable", "Ana")

    assert [status(shop, first[name]) for name in ("ana", "bo")] == [404, 200]
    submit(shop.served.http(), news(shop, smtp)["ana"], action="approve")
    assert [each.by for each in shop.now(review).decisions] == ["Ana"]


def test_a_corrected_address_ends_what_went_to_the_wrong_one_and_so_does_a_password(office):
    shop, smtp = office.on(Smtp, people={})
    shop.served.user("ana", email="anna@example.com")
    invitation = shop.served.command("users", "invite", "ana").out.partition("secret=")[2].strip()
    shop.refund()
    wrong = news(shop, smtp)["anna"]
    shop.served.command("users", "update", "ana", "--email", "ana@example.com")
    right = news(shop, smtp)["ana"]

    links = wrong, f"/setup?secret={invitation}", right
    assert [status(shop, link) for link in links] == [404, 404, 200]
    internals.set_password(shop.so, "ana", "a new password")
    assert status(shop, right) == 404


def test_an_address_corrected_in_the_settings_ends_its_links_at_the_next_start(office, fake):
    smtp = fake(Smtp)
    channels = {"mail": smtp.settings()}
    shop = office(channels, people=PEOPLE | {"ana": {"mail": "anna@example.com"}})
    shop.refund()
    first = news(shop, smtp)
    office.stop()
    shop = office(channels)

    assert [status(shop, first[name]) for name in ("anna", "bo")] == [404, 200]
    assert list(news(shop, smtp)) == ["ana"]


@pytest.mark.parametrize("has_admin", [True, False])
def test_with_everyone_away_the_admins_are_told_or_else_those_who_are_away(office, has_admin):
    shop, smtp = office.on(Smtp)
    if has_admin:
        shop.served.user("root", "admin", email="root@example.com")
    for name in ("ana", "bo"):
        shop.so.reviews.away(name, until="1d", by=name)
    review = shop.refund()

    assert set(news(shop, smtp)) == ({"root"} if has_admin else {"ana", "bo"})
    assert (review.flag.code, "is away" in str(smtp.mails[0].get_body("plain"))) == ("away", True)


def test_whoever_takes_over_a_waiting_review_is_told_and_nobody_else(office, clock):
    shop, smtp = office.on(Smtp)
    shop.refund()
    assert set(news(shop, smtp)) == {"ana", "bo"}

    shop.so.reviews.away("ana", since="10m", until="10m", stand_in="cy", by="ana")
    assert news(shop, smtp) == {}
    clock.advance("11m")
    assert list(news(shop, smtp)) == ["cy"]
    clock.advance("10m")
    assert list(news(shop, smtp)) == ["ana"]

    shop.served.user("zed", groups=["Managers"], email="zed@example.com")
    assert list(news(shop, smtp)) == ["zed"]

    shop.served.user("root", "admin", email="root@example.com")
    shop.served.command("users", "disable", "zed")
    for name in ("ana", "bo"):
        shop.served.user(name, "auditor")
    assert list(news(shop, smtp)) == ["root"]


def test_a_shared_address_hears_of_a_takeover_but_not_of_one_more_member(office):
    shop, smtp = office.on(Smtp, to="team@example.com")
    shop.refund()
    news(shop, smtp)

    shop.served.user("zed", groups=["managers"])
    assert news(shop, smtp) == {}
    shop.so.reviews.away("ana", until="1d", stand_in="cy", by="ana")
    assert list(news(shop, smtp)) == ["team"]


def test_a_stand_in_whom_no_mail_reaches_leaves_the_admins_told(office):
    shop, smtp = office.on(Smtp)
    shop.served.user("root", role="admin", email="root@example.com")
    shop.served.user("bo")
    shop.served.command("users", "disable", "bo")
    shop.refund()
    assert list(news(shop, smtp)) == ["ana"]

    shop.so.reviews.away("ana", until="7d", stand_in="fey", by="ana")
    shop.so.reviews.list()
    assert list(news(shop, smtp)) == ["root"]
    shop.refund()
    assert list(news(shop, smtp)) == ["root"]


def test_a_name_that_the_policy_or_the_settings_list_is_not_left_behind(office):
    shop, _ = office.on(Smtp, people={"kim": {"mail": "kim@example.com"}})
    for name, where in ("ana", "the policy"), ("kim", "the server's settings"):
        shop.served.user(name)
        url = internals.store_url(shop.so)
        assert where in signoff("users", "rename", name, f"{name}.left", url=url).refusal

    shop.served.user("root", role="admin")
    page = shop.served.browser("root").get("/admin/people/kim").text
    assert "Reviews are mailed to <b><bdi>kim@example.com" in page
