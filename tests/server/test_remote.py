"""`Signoff("https://…", token=…)` when the network or the server fails."""

import sqlite3
import threading
from contextlib import closing

import pytest

from signoff import Forbidden, Invalid, Paused, Signoff, Unavailable

from support import free_port, internals
from support.desk import LOOKUP, Desk, refund_call
from support.gate import Shop, event_types
from support.proxy import proxying
from support.server import serving


@pytest.fixture
def proxy(server):
    with proxying() as proxy:
        proxy.target = server.url
        yield proxy


@pytest.fixture
def impatient(monkeypatch):
    internals.override(monkeypatch, "seconds of retries over HTTP", 0.2)


def test_a_block_pays_once_though_every_first_reply_is_lost(server, proxy):
    proxy.lose_each_first_reply()
    so = Signoff(proxy.url, token=server.token(agent="support"))
    ana = Signoff(proxy.url, token=server.token(server.user("ana")))
    shop = Shop(so, review=True)

    with pytest.raises(Paused) as paused, so.run("t-1"):
        shop.refund("A1", 250)
    [review] = paused.value.reviews
    approved = ana.reviews.approve(review.id, by="ana", args={"order_id": "A1", "amount": 200})
    with so.run("t-1"):
        shop.refund("A1", 250)

    assert (shop.paid, len(approved.decisions)) == ([("A1", 200)], 1)
    steps = {"enter-run", "request-call", "approve", "claim-call", "complete-call", "leave-run"}
    assert steps <= set(proxy.lost)
    events = event_types(server.so, "t-1")
    assert (events.count("call.started"), events[-1]) == (1, "run.finished")
    assert "call.late" not in events


def test_an_agent_asks_its_model_once_though_every_first_reply_is_lost(server, proxy, tmp_path):
    proxy.lose_each_first_reply()
    script = [LOOKUP, ("no_such_tool", {}), refund_call(250), "Done."]
    desk = Desk(proxy.url, tmp_path, script, token=server.token(agent="support"))

    assert desk.start().status == "paused"
    server.so.reviews.approve(server.so.reviews.list()[0].id, by="ana")
    run = desk.resume()

    assert (run.status, run.output, desk.paid, len(desk.asked)) == ("finished", "Done.", [250], 4)
    assert [each["role"] for each in run.messages].count("assistant") == 4


def test_a_call_does_not_run_if_no_reply_to_its_claim_arrives(server, proxy, impatient, clock):
    proxy.loses = lambda path, body: path.endswith("/request-call")
    so = Signoff(proxy.url, token=server.token(agent="support"))
    shop = Shop(so)

    with pytest.raises(Unavailable), so.run("t-1"):
        shop.refund("A1", 5)
    clock.advance(31)

    assert (shop.paid, server.so.reviews.list()) == ([], [])
    proxy.loses = lambda path, body: False
    with so.run("t-1"):  # The claim was given back, so nobody has to be asked.
        shop.refund("A1", 5)
    assert shop.paid == [("A1", 5)]


def test_what_would_count_twice_is_not_sent_again(server, proxy):
    proxy.lose_each_first_reply()
    ana = Signoff(proxy.url, token=server.token(server.user("ana")))

    with pytest.raises(Unavailable, match="may or may not have taken effect"):
        ana.grants.create("refund", conversation="c-1", by="ana")

    assert len(server.so.grants.list()) == 1


def test_a_result_waits_for_a_server_that_restarts_during_the_call(sqlite_url):
    port, done = free_port(), threading.Event()

    def serve_again():
        done.wait(0.3)
        with serving(sqlite_url, port=port):
            done.wait()

    first, again = serving(sqlite_url, port=port), threading.Thread(target=serve_again)
    server = first.__enter__()
    so = Signoff(server.url, token=server.token(agent="support"))

    @so.tool
    def refund() -> str:
        first.__exit__(None, None, None)
        again.start()
        return "refunded"

    try:
        with so.run("t-1"):
            refund()
        assert [step.result for step in so.runs.get("t-1").steps] == ["refunded"]
    finally:
        done.set()
        again.join()


def test_no_call_runs_without_the_server(proxy, server, impatient):
    port = free_port()
    so = Signoff(f"http://127.0.0.1:{port}", token="secret-token")
    shop = Shop(so)

    with pytest.raises(Unavailable, match=f"{port} cannot be used") as error, so.run("t-1"):
        shop.refund("A1", 5)

    assert shop.paid == []
    assert "secret-token" not in f"{error.value} {so!r}"
    assert "Check the URL" in str(error.value)


def test_a_server_whose_store_is_down_is_not_taken_for_a_wrong_url(sqlite_url, impatient):
    with serving(sqlite_url) as server:
        so = server.remote(agent="support")
        with closing(sqlite3.connect(sqlite_url.removeprefix("sqlite:///"))) as store:
            store.execute("ALTER TABLE signoff_reviews RENAME TO lost")

        with pytest.raises(Unavailable, match=r"store is not answering\. Its log says why\.$"):
            so.reviews.list()


def test_a_wrong_address_or_token_is_named(server, sqlite_url, tmp_path):
    token = server.token(agent="support")
    (policy := tmp_path / "policy.yaml").write_text("default: allow")

    for url, options, kind, words in [
        (server.url, {}, Invalid, "needs a token"),
        (server.url, {"token": "wrong"}, Forbidden, "unknown, expired or revoked"),
        (f"{server.url}/typo", {"token": token}, Unavailable, "any path prefix"),
        (f"{server.url}?token={token}", {}, Invalid, "its address alone"),
        (sqlite_url, {"token": token}, Invalid, "A token is for a server"),
        (server.url, {"token": token, "policy": policy}, Forbidden, "signoff policy apply"),
    ]:
        with pytest.raises(kind, match=words):
            Signoff(url, **options).runs.list()
    assert Signoff(f" {server.url}/api/v1/ ", token=f"{token}\n").runs.list() == []


def test_a_list_longer_than_a_page_comes_whole(server, monkeypatch):
    internals.override(monkeypatch, "records in a page over HTTP", 2)
    so, ids = server.remote(agent="support"), ["a/b", "..", "x/hold", "名 字?#%2F", "5"]
    for id in ids:
        so.calls.request("refund", {}, run=id)

    assert [run.id for run in so.runs.list()] == ids
    assert [run.id for run in so.runs.list(limit=3, after="a/b")] == ids[1:4]
    assert [so.runs.get(id).id for id in ids] == ids


def test_a_read_does_not_wait_to_note_that_its_token_was_used(sqlite_url):
    with (
        serving(sqlite_url) as server,
        Signoff(server.url, token=server.token(agent="a")) as so,
        closing(sqlite3.connect(sqlite_url.removeprefix("sqlite:///"))) as frozen,
    ):
        frozen.execute("BEGIN IMMEDIATE")

        assert so.reviews.list() == []
