"""`wait=` in the HTTP API, which has the server hold a request until something changes."""

import json
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from urllib.parse import urlsplit

import pytest

from support import eventually
from support.server import serving

LONG = 300  # A test that is not woken times out before this.


@pytest.fixture
def served(url):
    with serving(url) as made:
        yield made


@pytest.fixture
def threads():
    with ThreadPoolExecutor() as pool:
        yield pool


def pending(server, run="t-1", **options):
    options = {"review": True, **options}
    arguments = {"amount": 5, "password": "hunter2"}
    return server.so.calls.request("pay", arguments, run=run, agent="shop", options=options).review


def waiting(server):
    """How many requests the server holds."""
    metrics = server.http().get("/metrics").text.splitlines()
    [line] = [line for line in metrics if line.startswith("signoff_http_waiting_requests ")]
    return float(line.split()[1])


def held(server, threads, token, path):
    """Send a request, and return its future once the server holds it."""
    before, answer = waiting(server), threads.submit(server.http(token).get, f"/api/v1{path}")
    eventually(lambda: waiting(server) > before or answer.done())
    assert not answer.done(), answer.result().text
    return answer


@contextmanager
def bare_request(server, token, path):
    """A request that takes no thread on this side either. Gives the stream of its response."""
    address = urlsplit(server.url)
    lines = [f"GET /api/v1{path} HTTP/1.1", "Host: x", f"Authorization: Bearer {token}"]
    with socket.create_connection((address.hostname, address.port), timeout=60) as connection:
        connection.sendall("\r\n".join([*lines, "Connection: close", "", ""]).encode())
        with connection.makefile("rb") as response:
            yield response


def test_a_review_is_answered_when_it_is_decided(served, threads):
    review = pending(served)
    answer = held(served, threads, served.token(agent="shop"), f"/reviews/{review.id}?wait={LONG}")

    served.so.reviews.reject(review.id, by="ana")

    assert answer.result().json()["status"] == "rejected"


def test_a_review_that_still_needs_a_second_approval_is_not_answered_yet(url, tmp_path, threads):
    (policy := tmp_path / "policy.yaml").write_text(
        "groups: {finance: [ana, bo]}\n"
        "rules: [{name: two, tools: [pay], action: review, reviewers: finance, quorum: 2}]"
    )
    with serving(url, policy=policy) as server:
        review, token = pending(server, review=False), server.token(agent="shop")
        answer = held(server, threads, token, f"/reviews/{review.id}?wait={LONG}")

        server.so.reviews.approve(review.id, by="ana")
        still = server.http(token).get(f"/api/v1/reviews/{review.id}?wait=0.2").json()
        server.so.reviews.approve(review.id, by="bo")

        assert (still["status"], answer.result().json()["status"]) == ("pending", "approved")


def test_a_closed_review_is_answered_at_once(server):
    server.so.reviews.approve((review := pending(server)).id, by="ana")

    http = server.http(server.token(agent="shop"))

    assert http.get(f"/api/v1/reviews/{review.id}?wait={LONG}").json()["status"] == "approved"


def test_a_deadline_answers_with_no_worker(served, threads, clock):
    review = pending(served, timeout="1h")
    answer = held(served, threads, served.token(agent="shop"), f"/reviews/{review.id}?wait={LONG}")

    clock.advance("2h")

    assert answer.result().json()["status"] == "expired"


def test_a_run_is_answered_when_it_ends(served, threads):
    served.so.calls.record("a/b", agent="shop", goal="Pay.")
    answer = held(served, threads, served.token(agent="shop"), f"/runs/a%2Fb?wait={LONG}")

    served.so.runs.hold("a/b", by="ana")
    served.so.runs.release("a/b", by="ana")
    served.so.runs.finish("a/b")

    assert answer.result().json()["status"] == "finished"


def test_a_run_can_be_awaited_while_it_has_one_status(served, threads):
    pending(served)
    served.so.runs.hold("t-1", by="ana")
    answer = held(served, threads, served.token(agent="shop"), f"/runs/t-1?wait={LONG}&while=held")

    served.so.runs.release("t-1", by="ana")

    assert answer.result().json()["status"] in ("running", "paused")


def test_a_persons_answer_has_its_secrets_masked(sqlite_url, tmp_path, threads):
    (policy := tmp_path / "policy.yaml").write_text("secrets: [password]")
    with serving(sqlite_url, policy=policy) as server:
        review, token = pending(server), server.token(server.user("ana"))
        answer = held(server, threads, token, f"/reviews/{review.id}?wait={LONG}")

        server.so.reviews.approve(review.id, by="ana")

        assert answer.result().json()["status"] == "approved"
        assert "hunter2" not in answer.result().text


def test_what_a_token_may_not_read_is_refused_without_a_wait(server):
    review, http = pending(server), server.http(server.token(agent="sales"))
    paths = [f"reviews/{review.id}", "runs/t-1", "reviews/r_none", "runs/none"]

    statuses = [http.get(f"/api/v1/{path}?wait={LONG}").status_code for path in paths]

    assert statuses == [403, 403, 404, 404]
    assert server.http().get(f"/api/v1/runs/t-1?wait={LONG}").status_code == 401


def test_a_watch_on_another_agents_run_tells_nothing_about_it(server):
    pending(server)
    watches = [{"run_id": id, "events": count} for id in ("t-1", "none") for count in range(9)]
    body = {"watches": watches, "wait": LONG}

    met = server.http(server.token(agent="sales")).post("/api/v1/client/check-watches", json=body)

    assert met.json() == list(range(18))


def test_a_token_that_is_revoked_during_the_wait_gets_no_answer(server, threads):
    review, token = pending(server), server.token(agent="shop")
    answer = held(server, threads, token, f"/reviews/{review.id}?wait={LONG}")

    admin = server.http(server.token(server.user("root", "admin")))
    admin.post(f"/api/v1/tokens/{token.split('_')[1]}/revoke").raise_for_status()
    server.so.reviews.approve(review.id, by="ana")

    assert answer.result().status_code == 401


@pytest.mark.parametrize("query", ["wait=301", "wait=-1", "wait=nan", "wait=", "wait=1&while=x"])
def test_a_wait_that_makes_no_sense_is_refused(server, query):
    pending(server)

    refused = server.http(server.token(agent="shop")).get(f"/api/v1/runs/t-1?{query}")

    assert refused.status_code == 422
    assert list(refused.json()["fields"]) == [query.rpartition("&")[2].partition("=")[0]]


def test_waiting_leaves_the_tokens_rate_to_its_other_requests(sqlite_url):
    with serving(sqlite_url, limits={"token": "2/day"}) as server:
        pending(server)
        http = server.http(server.token(agent="shop"))

        waits = [http.get("/api/v1/runs/t-1?wait=0.01").status_code for _ in range(3)]
        others = [http.get("/api/v1/runs/t-1").status_code for _ in range(3)]

    assert waits == others == [200, 200, 429]


def test_a_token_may_have_only_so_many_waiting_and_a_client_that_leaves_frees_one(sqlite_url):
    with serving(sqlite_url, limits={"waits": 1}) as server:
        pending(server)
        token, other = server.token(agent="shop"), server.token(agent="shop")
        with bare_request(server, token, f"/runs/t-1?wait={LONG}"):
            eventually(lambda: waiting(server) == 1)

            refused = server.http(token).get("/api/v1/runs/t-1?wait=0.01")
            assert (refused.status_code, "limits.waits" in refused.text) == (429, True)
            assert server.http(other).get("/api/v1/runs/t-1?wait=0.01").status_code == 200

        eventually(lambda: waiting(server) == 0)
        assert server.http(token).get("/api/v1/runs/t-1?wait=0.01").status_code == 200


def test_more_requests_can_wait_than_the_server_has_threads_or_connections(served):
    review, token = pending(served), served.token(agent="shop")
    before = threading.active_count()
    with ExitStack() as stack:
        path = f"/reviews/{review.id}?wait={LONG}"
        responses = [stack.enter_context(bare_request(served, token, path)) for _ in range(100)]
        eventually(lambda: waiting(served) == 100)
        assert threading.active_count() < before + 50

        served.remote(served.user("ana")).reviews.approve(review.id, by="ana")

        bodies = [json.loads(each.read().partition(b"\r\n\r\n")[2]) for each in responses]
    assert {body["status"] for body in bodies} == {"approved"}


def test_a_server_that_stops_tells_its_waiting_clients_to_ask_again(sqlite_url, threads, caplog):
    with serving(sqlite_url) as server:
        path = f"/reviews/{pending(server).id}?wait={LONG}"
        answer = held(server, threads, server.token(agent="shop"), path)

        server.server.stop()

        assert (answer.result().status_code, answer.result().headers["retry-after"]) == (503, "1")
        assert answer.result().json()["detail"] == "This server is stopping. Ask again."
        assert answer.result().json()["error"] == "Unavailable"
    assert [record for record in caplog.records if record.levelname == "ERROR"] == []
