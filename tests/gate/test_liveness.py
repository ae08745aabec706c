"""Processes that only seem dead: beside a wrong clock, under the GIL, frozen or stalled."""

import json
import os
import socket
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from signoff import Conflict

from support import eventually, missing
from support.gate import outcome_review, raised, statuses
from support.relay import Relay
from support.skew import skewed

on_postgres = pytest.mark.parametrize("backend", ["postgres"])


def command(url, skew, *words):
    clock = skewed(skew) or missing("faketime", "Run `apt-get install faketime`.")
    line = [Path(sys.executable).with_name("signoff"), *words, "--url", url]
    return subprocess.run(line, env=os.environ | clock, capture_output=True, text=True)


@on_postgres
def test_a_clock_that_is_ahead_ends_no_lease_and_no_review(so, approved, spawn, url):
    healthy = spawn(approved.ticket_elsewhere, stops=["the call"]).wait_at("the call")
    waiting = so.calls.request("send", {}, run="other", options={"review": True, "timeout": "1h"})

    listed = command(url, 86400, "reviews", "list", "--json")

    assert [review["id"] for review in json.loads(listed.stdout)] == [waiting.review.id]
    assert (statuses(so), healthy.go_on().result()) == (["running", "started"], "refunded 250")


@on_postgres
def test_a_clock_that_is_behind_approves_nothing_after_its_deadline(so, url, sql):
    late = so.calls.request("send", {}, run="job", options={"review": True, "timeout": 0.1}).review
    eventually(lambda: sql("SELECT now()")[0][0] > late.expires_at)

    done = command(url, -86400, "reviews", "approve", late.id, "--by", "ana")

    assert (done.returncode, so.reviews.get(late.id).status) == (1, "expired")


def test_a_tool_that_holds_the_gil_is_not_given_up(so, approved, spawn):
    approved.lease = 1
    stops = ["the call", "four leases with the GIL", "the effect"]
    busy = spawn(approved.ticket, stops=stops).wait_at("the call").go_on()

    eventually(lambda: so.reviews.list() or approved.paid)

    assert busy.wait_at("the effect").go_on().result() == "refunded 250"
    assert [review.kind for review in so.reviews.list(status=None)] == ["approval"]


def test_retry_is_refused_until_the_holder_has_ended(so, approved, spawn, clock):
    frozen = spawn(approved.ticket, stops=["the call"]).wait_at("the call")
    frozen.freeze()
    clock.advance("1h")
    review = outcome_review(so)

    refusal = raised(Conflict, so.reviews.retry, review.id, by="bo")

    assert f"Process {frozen.pid} on {socket.gethostname()}" in str(refusal)
    assert (review.holder.pid, approved.ticket()) == (frozen.pid, "paused: review")
    frozen.kill()
    assert so.reviews.retry(review.id, by="bo").holder is None
    assert (approved.ticket(), approved.paid) == ("refunded 250", [250])


@on_postgres
def test_a_holder_on_another_machine_is_known_by_its_connection(so, approved, spawn, clock):
    frozen = spawn(approved.ticket_elsewhere, stops=["the call"]).wait_at("the call")
    frozen.freeze()
    clock.advance("1h")
    review = outcome_review(so)

    raised(Conflict, so.reviews.retry, review.id, by="bo", match=f"Process {frozen.pid} ")

    frozen.kill()
    eventually(lambda: so.reviews.get(review.id).holder is None)
    so.reviews.retry(review.id, by="bo")
    assert (approved.ticket(), approved.paid) == ("refunded 250", [250])


@pytest.fixture
def retried(so, clock):
    """A claim that was given up for lost, and whose retry a person has allowed."""
    first = so.calls.claim(so.calls.request("pay", {"amount": 5}, run="job", key="1"))
    clock.advance("1h")
    so.reviews.retry(outcome_review(so).id, by="bo")
    return first


def test_a_late_result_stops_a_retry_that_has_not_started(so, retried):
    so.calls.complete(retried, "receipt 1")

    again = so.calls.request("pay", {"amount": 5}, run="job", key="1")
    assert (again.outcome(), so.reviews.list()) == ("receipt 1", [])


def test_a_late_result_after_a_retry_has_started_is_put_to_a_person(so, retried):
    second = so.calls.claim(so.calls.request("pay", {"amount": 5}, run="job", key="1"))

    for _ in range(2):
        so.calls.complete(retried, "receipt 1")

    assert so.calls.complete(second, "receipt 2").outcome() == "receipt 2"
    [review] = so.reviews.list()
    assert (review.result, [finding.code for finding in review.findings]) == ("receipt 1", ["late"])


@pytest.fixture
def stalled(bank, spawn):
    """Starts a process that gets no further than the middle of sending its result.

    That gives a function which lets it go on.
    """

    def stall(lease):
        sender = spawn(replace(bank, url=relay.url, lease=lease).report, 7_000_000)
        assert relay.stalled.wait(60)
        sender.freeze()
        return lambda: (relay.go_on(), sender.thaw())

    with Relay(bank.url) as relay:
        yield stall


HOLDS_A_LOCK = (
    "SELECT 1 FROM pg_stat_activity WHERE backend_xid IS NOT NULL AND datname = current_database()"
)


@on_postgres
def test_no_read_waits_for_a_stalled_sender(so, bank, stalled, sql, clock):
    assert bank.ticket() == "paused: review"
    stalled(lease=600)
    clock.advance("1h")  # A reader now has that run's lease to end.

    [review] = so.reviews.list()

    assert so.reviews.approve(review.id, by="ana").status == "approved"
    assert (statuses(so, "report"), bank.ticket()) == (["running", "started"], "refunded 250")
    assert sql(HOLDS_A_LOCK)


@on_postgres
def test_a_stalled_sender_loses_its_lock(so, stalled, sql):
    stalled(lease=2)

    assert so.runs.cancel("report", by="ana").status == "cancelled"
    assert not sql(HOLDS_A_LOCK)


@on_postgres
def test_its_result_is_stored_once_it_goes_on(so, stalled):
    go_on = stalled(lease=2)
    so.runs.hold("report", by="ana")  # This waits until the lock has been taken back.

    go_on()

    eventually(lambda: statuses(so, "report")[1] == "done")
    assert (len(so.runs.get("report").steps[0].result), so.reviews.list()) == (7_000_000, [])
