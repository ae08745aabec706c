"""Limits, and life behind a reverse proxy."""

import json
import re
import socket

import httpx2
import pytest

from signoff import Invalid, Signoff

from support.api import LEASE, RULES, send
from support.proxy import proxying
from support.server import serving


def status_for(server, *parts):
    """The answer to a request that is never sent to its end."""
    with socket.create_connection(("127.0.0.1", httpx2.URL(server.url).port), timeout=60) as line:
        line.sendall(b"POST /api/v1/calls/request HTTP/1.1\r\nHost: x\r\n" + b"".join(parts))
        return int(line.recv(100).split()[1])


def test_a_large_request_is_refused_before_it_is_read(sqlite_url):
    with serving(sqlite_url, limits={"request": "1 kB"}) as server:
        declared = status_for(server, b"Content-Length: 1000000000\r\n\r\n")
        endless = status_for(server, b"Transfer-Encoding: chunked\r\n\r\n800\r\n", b"x" * 2048)
        with pytest.raises(Invalid, match=r"limit of 0\.001 MB.*limits\.request"):
            server.remote(agent="support").calls.request("pay", {"note": "x" * 2000}, run="t-1")

    assert (declared, endless) == (413, 413)


def test_values_past_a_limit_are_refused_by_name_and_leave_nothing(server):
    http = server.http(server.token(agent="support"))

    for args, words in [
        (json.dumps({"note": "x" * 1_000_001}), "1 MB"),
        ('{"a":' * 70 + "1" + "}" * 70, "64"),
        ('{"a":' + "[" * 1_000_000, "recursion limit"),
        ('{"amount": NaN}', "NaN|nan"),
        ('{"amount": 1e999}', "inf"),
        ('{"note": "\\ud800"}', "Invalid JSON"),
    ]:
        body = f'{{"tool": "pay", "run": "t-1", "args": {args}}}'
        refused = http.post("/api/v1/calls/request", content=body)
        assert refused.status_code == 422
        assert re.search(words, refused.json()["detail"])
    assert server.so.runs.list() == []


@pytest.mark.parametrize(
    ("route", "change"),
    [
        ("add-message", {"key": "reply2", "message": {"role": "assistant", "content": {"a": 1}}}),
        (
            "add-message",
            {"key": "reply2", "message": {"role": "a", "content": "", "tool_calls": [{}]}},
        ),
        ("record-messages", {"messages": [{}]}),
        ("save-reply", {"reply": {"seen": 2, "message": {"role": "assistant", "content": [1]}}}),
        (
            "request-call",
            {"context": {"lease": LEASE, "reply": {"seen": 2, "message": {"role": "assistant"}}}},
        ),
        ("check-watches", {"watches": [{"run_id": "t-1", "events": 0, "due": "2999-01-01T00:00"}]}),
    ],
)
def test_what_would_break_a_later_reading_is_refused(furnished, route, change):
    line = f"POST /client/{route}"

    refused = send(furnished.http, line, RULES[line][1] | change, furnished.tokens["agent"])

    assert refused.status_code == 422


def test_each_token_has_a_rate_of_its_own(sqlite_url):
    with serving(sqlite_url, limits={"token": "2/day"}) as server:
        eager, other = (server.http(server.token(agent="support")) for _ in "12")

        answers = [each.get("/api/v1/me") for each in (eager, eager, eager, other)]

    assert [each.status_code for each in answers] == [200, 200, 429, 200]
    assert "limit of 2/day" in answers[2].json()["detail"]
    assert int(answers[2].headers["retry-after"]) > 0


def test_people_get_secrets_masked_and_can_still_edit(server):
    schema = {"type": "object", "properties": {"pin": {"type": "string", "format": "password"}}}
    options = {"review": True, "parameters": schema}
    so, ana = server.remote(agent="support"), server.remote(server.user("ana", "admin"))
    call = so.calls.request("pay", {"pin": "s3cret", "amount": 9}, run="t-1", options=options)

    [review] = ana.reviews.list()
    done = ana.reviews.approve(review.id, by="ana", args=review.args | {"amount": 5})

    assert "s3cret" not in repr([review, done, ana.runs.list(), ana.audit.events()])
    assert so.calls.claim(call).args == {"pin": "s3cret", "amount": 5}


@pytest.mark.parametrize("strip", ["", "/tools/signoff"], ids=["keeps the prefix", "takes it off"])
def test_all_works_under_a_prefix_behind_a_proxy_that(sqlite_url, strip):
    with (
        proxying(strip) as proxy,
        serving(sqlite_url, public_url=f"{proxy.url}/tools/signoff/") as server,
        httpx2.Client(base_url=proxy.url, verify=False, follow_redirects=True) as browser,
    ):
        proxy.target = server.server.address
        so = Signoff(server.url, token=server.token(agent="support"))
        review = so.calls.request("pay", {}, run="a/b", options={"review": True}).review

        turned_away = browser.get(f"/tools/signoff/reviews/{review.id}")
        page = browser.get(server.link(server.user("ana"), f"/reviews/{review.id}"))
        links = set(re.findall(r'(?:href|src|action)="(/[^"]*)"', page.text))

        assert turned_away.url.path == "/tools/signoff/signin"
        assert turned_away.url.params["next"] == page.url.path
        assert links
        assert [link for link in links if not link.startswith("/tools/signoff/")] == []
        assert {browser.get(link).status_code for link in links if "/static/" in link} == {200}
        assert {cookie.path for cookie in browser.cookies.jar} == {"/tools/signoff"}
        assert browser.get("/tools/signoff").status_code == 200
        assert so.runs.get("a/b").status == "paused"
        described = browser.get("/tools/signoff/openapi.json").json()
        assert described["servers"] == [{"url": "/tools/signoff"}]


def test_behind_tls_cookies_are_for_tls_alone(sqlite_url):
    with serving(sqlite_url, public_url="https://signoff.example.com") as server:
        entered = server.http().get(server.link(server.user("ana")).removeprefix(server.url))

    assert "Secure" in entered.headers["set-cookie"]
    assert "max-age" in entered.headers["strict-transport-security"]
