"""A store behind PgBouncer in transaction mode, where no two transactions share a session."""

from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest

from signoff import Paused, Signoff

from support import eventually
from support.internals import sweep_only_at_start, worker
from support.pgbouncer import pooling
from support.waiting import Till, asleep


@pytest.fixture
def backend():
    return "postgres"


@pytest.fixture
def pooled(postgres, empty_url):
    with pooling(postgres, empty_url) as url:
        yield url


def test_fifty_calls_pause_are_approved_and_run_once(pooled):
    paid = []
    with Signoff(pooled) as so, Signoff(pooled) as desk:

        @so.tool(review=True)
        def pay(amount: int) -> int:
            paid.append(amount)
            return amount

        def cycle(amount):
            with pytest.raises(Paused) as paused, so.run(f"r{amount}"):
                pay(amount)
            desk.reviews.approve(paused.value.reviews[0].id, by="ana")
            for _ in ("the call", "its replay"):
                with so.run(f"r{amount}"):
                    assert pay(amount) == amount

        with ThreadPoolExecutor(5) as threads:
            list(threads.map(cycle, range(50)))

        assert sorted(paid) == list(range(50))
        assert desk.audit.verify().problems == []


def test_a_worker_takes_its_jobs_from_the_queue(pooled, monkeypatch, caplog):
    sweep_only_at_start(monkeypatch)
    with Signoff(pooled) as so:

        @so.tool(review=True)
        def pay() -> str:
            return "paid"

        def job(id):
            with so.run(id, agent="payer"):
                pay()

        so.resumer("payer", job)
        with worker(so).in_background():
            for id in map(str, range(8)):
                with pytest.raises(Paused) as paused:
                    job(id)
                so.reviews.approve(paused.value.reviews[0].id, by="ana")
            eventually(lambda: {run.status for run in so.runs.list()} == {"finished"})

    assert "The job queue cannot be used" not in caplog.text


def test_a_waiting_call_finds_its_decision_and_leaves_no_shared_session_listening(pooled):
    with Signoff(pooled) as so, Signoff(pooled) as desk:
        till = Till(so)
        blocks = [till.start(run) for run in "abc"]
        reviews = asleep(desk, 3)

        with psycopg.connect(pooled, autocommit=True, prepare_threshold=None) as other:
            query = "SELECT pg_listening_channels()"
            assert [row for _ in range(20) for row in other.execute(query)] == []
        for review in reviews.values():
            desk.reviews.approve(review, by="ana")

        assert [block.result(60) for block in blocks] == [None] * 3
        assert sorted(till.paid) == ["a", "b", "c"]
