"""A filter means the same in Python, embedded or remote, over HTTP and in the CLI."""

from datetime import timedelta

import pytest

from signoff import Invalid

from support.cli import signoff
from support.history import History


@pytest.fixture
def root(server):
    history = History(server.so, review=True)
    history.decided(1), history.ask(2)
    for _ in range(2):
        grant = server.so.grants.create("refund", conversation="c", by="ana")
    server.so.grants.revoke(grant.id, by="ana")
    return server.user("root", "admin")


def test_every_way_in_takes_the_same_words(server, root, sqlite_url):
    remote, http = server.remote(root), server.http(server.token(root))
    for things, name, one in [
        ("reviews", "status", "approved"),
        ("reviews", "kind", "approval"),
        ("runs", "status", "paused"),
        ("grants", "status", "revoked"),
    ]:
        everything = 1 if name == "kind" else 2
        for word, count in [("all", everything), ("ALL", everything), (f" {one.title()}", 1)]:
            found = [
                getattr(server.so, things).list(**{name: word}),
                getattr(remote, things).list(**{name: word}),
                http.get(f"/api/v1/{things}", params={name: word}).json()["items"],
                signoff(things, "list", f"--{name}", word, "--json", url=sqlite_url).json,
            ]
            assert list(map(len, found)) == [count] * 4, (things, name, word)
        for so in (server.so, remote):
            for wrong, said in [("some", one), ([one], "must be text")]:
                with pytest.raises(Invalid, match=said):
                    getattr(so, things).list(**{name: wrong})
    assert server.so.reviews.list(tool="all") == remote.reviews.list(tool="all") == []
    browser = server.browser(root)
    for address in ("/runs?status=all", "/?scope=closed&status=all&kind=All", "/audit?type=all"):
        assert "t-1" in browser.get(address).text


def test_a_period_is_read_alike_by_every_way_in(server, root, tmp_path, clock):
    (policy := tmp_path / "policy.yaml").write_text("timezone: Pacific/Kiritimati\nrules: []")
    server.so.policy.apply(policy, by="root")
    day, http = str(clock.now().date() - timedelta(3)), server.http(server.token(root))

    start = server.so.stats(since=day).since
    assert start.utcoffset() == timedelta(hours=14)
    assert server.remote(root).stats(since=day).since == start
    assert http.get("/api/v1/stats", params={"since": day}).json()["since"] == start.isoformat()
    assert http.get("/api/v1/stats", params={"since": "7d"}).json()["total"]["reviews"] == 2
    assert (
        len(http.post("/api/v1/export", json={"format": "csv", "since": "7d"}).json()["lines"]) == 3
    )
    assert "such as 30d" in http.get("/api/v1/stats", params={"since": "autumn"}).text
