"""Passwords, links and sessions."""

import pytest

from support import internals
from support.server import serving, submit

PASSWORD = "a long password"


@pytest.fixture(autouse=True)
def _quick_hashes(monkeypatch):
    internals.use_cheap_password_hashes(monkeypatch)


def sign_in(server, name, password=PASSWORD, address=None):
    headers = {"X-Forwarded-For": address} if address else None
    return submit(server.http(), "/signin", name=name, password=password, headers=headers)


def test_an_entry_link_signs_in_its_first_visitor_only(server):
    link = server.link(server.user("ana"), "/reviews/1")

    first, second = server.http().get(link), server.http().get(link)

    assert (first.status_code, first.headers["location"]) == (303, "/reviews/1")
    assert "HttpOnly" in first.headers["set-cookie"]
    assert second.status_code == 404
    assert "session" not in second.headers.get("set-cookie", "")


def test_only_the_first_visitor_of_a_first_link_becomes_admin(server):
    one, another = server.server.first_admin_link(), server.server.first_admin_link()

    assert submit(server.http(), one, name="ana", password="short").status_code == 422
    assert submit(server.http(), one, name="ana", password=PASSWORD).status_code == 303

    assert [server.http().get(link).status_code for link in (one, another)] == [404, 404]
    assert server.server.first_admin_link() is None
    assert server.accounts()["ana"].role == "admin"
    assert sign_in(server, " Ana ").status_code == 303


def test_an_account_without_a_password_takes_none(server):
    server.user("ana", "admin")

    assert [sign_in(server, name, "").status_code for name in ("ana", "nobody")] == [401, 401]


def test_guessing_is_limited_by_name_and_by_address(sqlite_url):
    with serving(sqlite_url, limits={"sign_in": "2/day"}) as server:
        for name in ("ana", "bo", "cy", "di"):
            server.user(name, password=PASSWORD)

        one_name = [sign_in(server, "ANA", "guess", f"192.0.2.{n}") for n in (1, 2, 3)]
        office = [sign_in(server, name, address="192.0.2.8") for name in ("bo", "cy", "di")]
        one_address = [sign_in(server, name, address="192.0.2.9") for name in ("x", "y", "bo")]

    assert [each.status_code for each in one_name + one_address] == [401, 401, 429] * 2
    assert [each.status_code for each in office] == [303] * 3
    assert int(one_name[-1].headers["retry-after"]) > 0


def test_only_a_trusted_proxy_says_where_a_request_is_from(sqlite_url):
    with serving(sqlite_url, limits={"sign_in": "2/day"}, trusted_proxies=[]) as server:
        tries = [sign_in(server, f"name-{n}", address=f"192.0.2.{n}") for n in (1, 2, 3)]

    assert [each.status_code for each in tries] == [401, 401, 429]


def test_a_session_ends_with_time_signing_out_or_its_account(server, clock):
    ana, bo, cy = (server.browser(server.user(name)) for name in ("ana", "bo", "cy"))
    kept = server.http()
    kept.cookies = ana.cookies

    submit(ana, "/", "/signout")
    server.command("users", "disable", "bo")
    before = [each.get("/").status_code for each in (kept, bo, cy)]
    clock.advance("13h")

    assert (before, cy.get("/").status_code) == ([303, 303, 200], 303)
