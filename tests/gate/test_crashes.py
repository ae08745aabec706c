"""Processes that are killed with SIGKILL, or frozen with SIGSTOP.

Most tests move their own clock past the lease instead of waiting for it.
"""

import itertools
import time

import pytest

from signoff import Conflict
from signoff.testing import Clock

from support import eventually
from support.bank import Bank, die_in_the_migration
from support.gate import event_types, outcome_review, raised, statuses
from support.processes import die


def test_a_kill_before_the_claim_leaves_the_approval_good(so, approved, spawn, clock):
    spawn(approved.ticket, stops=["the block"]).wait_at("the block").kill()
    assert approved.ticket() == "paused: busy"

    clock.advance("1h")

    assert (approved.ticket(), approved.paid) == ("refunded 250", [250])
    assert len(so.reviews.list(status=None)) == 1


def test_a_kill_during_the_call_asks_a_person_whose_retry_runs_it(so, approved, spawn, clock):
    victim = spawn(approved.ticket, stops=["the call"]).wait_at("the call")
    assert statuses(so) == ["running", "started"]  # The claim is committed before the call starts.
    victim.kill()

    clock.advance("400d")

    assert (approved.ticket(), statuses(so)) == ("paused: review", ["paused", "unknown"])
    clock.advance("400d")
    assert approved.paid == []
    so.reviews.retry(outcome_review(so).id, by="bo")
    assert approved.ticket() == approved.ticket() == "refunded 250"
    assert approved.paid == [250]


@pytest.mark.parametrize(
    ("action", "given", "ending"),
    [("respond", {"result": "receipt 9"}, "receipt 9"), ("reject", {}, "Unconfirmed")],
)
def test_a_kill_before_the_result_is_stored_never_pays_again(
    so, approved, spawn, clock, action, given, ending
):
    assert spawn(approved.ticket, stops=["death at the next commit"]).result() == "killed"
    clock.advance("1h")
    assert approved.ticket() == "paused: review"

    getattr(so.reviews, action)(outcome_review(so).id, by="bo", **given)

    assert (approved.ticket(), approved.paid) == (ending, [250])


def test_an_idempotent_call_is_tried_again_after_a_kill(so, bank, spawn, clock):
    bank.options = {"idempotent": True}
    spawn(bank.ticket, stops=["the effect"]).wait_at("the effect").kill()

    clock.advance("1h")

    assert bank.ticket() == bank.ticket() == "refunded 250"
    assert (bank.paid, so.reviews.list(status=None)) == ([250, 250], [])


@pytest.mark.parametrize("approve_first", [False, True])
def test_a_kill_before_any_commit_of_a_pass_pays_once_in_the_end(
    so, bank, spawn, sql, tmp_path, approve_first
):
    for number in itertools.count(1):
        id, bank.ledger = f"run-{number}", tmp_path / f"ledger-{number}"
        if approve_first:
            bank.ticket(id)
            so.reviews.approve(so.reviews.list(run=id)[0].id, by="ana")
        if spawn(bank.ticket, id, commit=(number, die)).result() != "killed":
            break
        with Clock() as clock:
            clock.advance("1h")
            while bank.ticket(id) != "refunded 250":
                [review] = so.reviews.list(run=id)
                if review.kind == "approval":
                    assert (approve_first, bank.paid) == (False, [])
                    so.reviews.approve(review.id, by="ana")
                else:
                    so.reviews.respond(review.id, "refunded 250", by="ana")
        assert (bank.paid, statuses(so, id)) == ([250], ["finished", "done"])

    assert number > 3
    assert so.audit.verify().problems == []
    told = "substr(type, 1, 4) IN ('run.', 'revi') AND type != 'run.recovered'"
    places = "SELECT run_id, number FROM signoff_{} ORDER BY 1, 2"
    assert sql(places.format("outbox")) == sql(places.format(f"events WHERE {told}"))


def test_a_reviewer_killed_before_the_commit_has_decided_nothing(so, bank, spawn):
    bank.ticket()
    [review], events = so.reviews.list(), so.audit.events()

    assert spawn(bank.decide, review.id, "approve", "ana", commit=(1, die)).result() == "killed"

    assert (so.reviews.list(), so.audit.events()) == ([review], events)
    assert (bank.ticket(), bank.paid) == ("paused: review", [])


def test_a_kill_in_the_first_migration_leaves_a_store_that_opens(empty_url, tmp_path, spawn):
    assert spawn(die_in_the_migration, empty_url).result() == "killed"

    assert Bank(empty_url, tmp_path / "ledger").ticket() == "paused: review"


def test_a_slow_call_keeps_its_lease_until_its_process_dies(so, approved, spawn):
    approved.lease = 3
    slow = spawn(approved.ticket, stops=["the call"]).wait_at("the call")

    time.sleep(approved.lease + 0.5)  # The passing of real time is what is tested.

    assert (approved.ticket(), so.reviews.list()) == ("paused: busy", [])
    slow.kill()
    assert eventually(so.reviews.list) == [outcome_review(so)]


def test_a_process_frozen_before_its_claim_is_fenced_off(so, approved, spawn, clock):
    frozen = spawn(approved.ticket, stops=["the block"]).wait_at("the block")
    frozen.freeze()
    clock.advance("1h")
    assert approved.ticket() == "refunded 250"

    assert frozen.thaw().go_on().result() == "paused: busy"
    assert (approved.paid, statuses(so)) == ([250], ["finished", "done"])


@pytest.fixture
def frozen_in_the_call(approved, spawn, clock):
    frozen = spawn(approved.ticket, stops=["the effect"]).wait_at("the effect")
    frozen.freeze()
    clock.advance("1h")
    assert approved.ticket() == "paused: review"
    return frozen


def test_a_late_result_closes_the_outcome_review(so, bank, frozen_in_the_call):
    review = outcome_review(so)

    assert frozen_in_the_call.thaw().go_on().result() == "refunded 250"

    raised(Conflict, so.reviews.retry, review.id, by="ana")
    assert (so.reviews.list(), bank.ticket(), bank.paid) == ([], "refunded 250", [250])


def test_a_late_result_does_not_replace_a_persons_answer(so, bank, frozen_in_the_call):
    so.reviews.respond(outcome_review(so).id, "receipt 9", by="ana")

    assert frozen_in_the_call.thaw().go_on().result() == bank.ticket() == "receipt 9"
    assert "call.late" in event_types(so)


@pytest.mark.parametrize("backend", ["postgres"])
def test_a_process_frozen_inside_a_write_loses_its_locks(so, bank, spawn):
    bank.ticket()
    [review] = so.reviews.list()
    frozen = spawn(bank.stall_in_a_decision, review.id).wait_at("the commit")

    assert so.reviews.reject(review.id, by="bo").status == "rejected"

    # It tries again, unless its connection closes only once its commit is on the way.
    assert frozen.go_on().result().startswith(("Conflict", "Unavailable"))
    assert (bank.ticket(), bank.paid) == ("Rejected", [])
