"""What a release stored opens whole in every later one, and its paused runs finish."""

import sqlite3
from contextlib import closing

import psycopg
import pytest
from promises.stored import DUMPS, Program, back_then

from signoff import Signoff

from support import internals


@pytest.fixture(params=internals.stored_formats())
def stored(request, backend, empty_url):
    dump = (DUMPS / f"{request.param}-{backend}.sql").read_text(encoding="utf-8")
    if backend == "sqlite":
        with closing(sqlite3.connect(empty_url.removeprefix("sqlite:///"))) as database:
            database.executescript(dump)
    else:
        with psycopg.connect(empty_url) as database:
            database.execute(dump)
    with back_then() as clock, Signoff(empty_url) as so:
        clock.advance("2d")
        yield so


def test_runs_that_wait_at_each_kind_of_review_finish_and_repeat_nothing(stored):
    so, program = stored, Program(stored)
    waiting = {review.run_id: review for review in so.reviews.list()}
    assert all(review.kind == name for name, review in waiting.items() if name != "agent")
    assert not so.audit.verify().problems

    so.reviews.approve(waiting["approval"].id, by="bo", digest=waiting["approval"].digest)
    so.reviews.approve(waiting["verification"].id, by="ana")
    so.reviews.respond(waiting["question"].id, "C4", by="ana")
    so.reviews.respond(waiting["outcome"].id, "The bank has it", by="ana")
    so.reviews.reject(waiting["sample"].id, by="ana")
    for person in ("ana", "bo"):
        so.reviews.approve(waiting["agent"].id, by=person)
    assert program.agent.resume("agent").status == "held"
    so.runs.release("agent", by="ana")

    assert program.enter("approval") == ["refund 5 on 订单-1", "refund 200 on 订单-1"]
    assert program.enter("verification") == "quote 30 on B2"
    assert program.enter("question") == "C4"
    assert program.enter("outcome") == "The bank has it"
    assert program.enter("sample") == program.enter("same-key") == "invoice 50 on E5"
    assert program.agent.resume("agent").output == "Refunded."
    assert program.started == [("refund", "订单-1", 200), ("refund", "F6", 600)]
    assert {run.status for run in so.runs.list()} == {"finished"}
    assert not so.audit.verify().problems
