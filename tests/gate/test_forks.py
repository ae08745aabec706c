"""The gate in programs that fork."""

from support import forking
from support.gate import statuses


def test_a_fork_beside_a_thread_loses_no_commit(so, bank, spawn):
    bank.options = {}

    for _ in range(2):
        assert spawn(forking.fork_beside_a_thread, bank, 20).result() == [0] * 20

    assert sorted(bank.paid) == list(range(40))
    assert {tuple(statuses(so, f"job-{number}")) for number in range(40)} == {("finished", "done")}


def test_identical_calls_in_children_are_as_many_calls_and_are_replayed(so, bank, spawn):
    bank.options = {}

    for _ in range(2):
        assert spawn(forking.identical_calls_in_children, bank).result() == ["refunded 10"] * 4

    assert (bank.paid, statuses(so, "job")) == ([10] * 5, ["finished", *["done"] * 5])


def test_a_pause_in_a_child_pauses_the_run(so, bank, spawn):
    assert spawn(forking.a_child_pauses, bank).result() == "paused: review"
    assert statuses(so, "job") == ["paused", "waiting"]
    so.reviews.approve(so.reviews.list()[0].id, by="ana")

    assert (spawn(forking.a_child_pauses, bank).result(), bank.paid) == (["refunded 10"], [10])


def test_a_pool_hands_a_pause_back_and_keeps_its_worker(bank, spawn):
    bank.options = {"review": "args.amount > 100"}

    outcomes, kept = spawn(forking.runs_in_a_pool, bank).result()

    assert (outcomes, kept) == (["refunded 5", ("Paused", [{"amount": 500}])], True)


def test_a_child_does_not_leave_its_parents_run(so, bank, spawn):
    bank.options = {}

    assert spawn(forking.a_child_exits_through_the_block, bank).result() == "refunded 10"
    assert statuses(so, "job") == ["finished", "done"]


def test_a_child_that_calls_after_the_block_is_refused(bank, spawn):
    bank.options = {}

    assert (spawn(forking.a_pool_outlives_the_block, bank).result(), bank.paid) == ("Invalid", [])
