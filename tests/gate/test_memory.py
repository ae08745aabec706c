"""A process keeps recent runs and the settings in memory. No caller should be able to tell."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from signoff import Cancelled, Denied, Paused, Signoff, Unavailable

from support import eventually, internals
from support.gate import Shop, pause, raised, statuses


@pytest.fixture
def desk(url):
    """Another process, as far as memory goes."""
    with Signoff(url) as other:
        yield other


def deny_refunds(desk, folder):
    (file := folder / "policy.yaml").write_text("default: deny")
    desk.policy.apply(file, by="ana")


@pytest.mark.parametrize(
    ("change", "error"),
    [
        (lambda desk, _: desk.runs.hold("job", by="ana"), Paused),
        (lambda desk, _: desk.runs.hold(agent="shop", by="ana"), Paused),
        (lambda desk, _: desk.runs.cancel("job", by="ana"), Cancelled),
        (deny_refunds, Denied),
    ],
    ids=["a hold", "a hold on the agent", "a cancel", "a new policy"],
)
def test_a_change_from_elsewhere_stops_the_very_next_call(so, desk, tmp_path, change, error):
    shop = Shop(so)

    def job():
        with so.run("job", agent="shop"):
            shop.refund("A1", 1)
            shop.refund("A2", 2)
            change(desk, tmp_path)
            shop.refund("A3", 3)

    raised(error, job)
    assert shop.paid == [("A1", 1), ("A2", 2)]


def test_a_new_run_is_held_once_its_agent_is_held_elsewhere(so, desk):
    shop = Shop(so)
    shop.ticket(id="first", agent="shop")
    desk.runs.hold(agent="shop", by="ana")

    assert raised(Paused, shop.ticket, id="second", agent="shop").reason == "held"
    assert len(shop.paid) == 1


def test_a_refusal_is_not_made_from_memory(so, desk):
    shop = Shop(so, review=True)
    review = pause(shop.ticket)
    so.runs.hold("ticket-7", by="ana")
    desk.runs.release("ticket-7", by="bo")
    desk.reviews.approve(review.id, by="bo")

    so.runs.hold("ticket-7", by="cy")  # It would be refused if the first hold were still on.
    desk.runs.release("ticket-7", by="bo")

    assert shop.ticket() == "refunded 250"


def test_a_tool_that_changes_its_arguments_or_its_result_changes_nothing_stored(so):
    @so.tool
    def pack(box: dict) -> dict:
        box["items"].append("gift")
        return {"packed": ["book"]}

    def job():
        with so.run("job"):
            result = pack({"items": ["book"]})
            assert result == {"packed": ["book"]}
            result["packed"].clear()
            raise KeyError  # So the run does not finish, and stays in memory.

    for _ in ("the call", "its replay"):
        raised(KeyError, job)

    [step] = so.runs.get("job").steps
    assert (step.args, step.result) == ({"box": {"items": ["book"]}}, {"packed": ["book"]})


def test_a_run_far_longer_than_what_is_kept_of_it_replays_every_call(so):
    ran = []
    echo = so.tool(lambda text: ran.append(text) or text, name="echo")
    confirm = so.tool(lambda: "sent", name="confirm", review=True)
    texts = [f"{number} " + "x" * (300_000 if number == 50 else 1) for number in range(80)]

    def job():
        with so.run("job"):
            return [echo(text) for text in texts], confirm()

    so.reviews.approve(pause(job).id, by="ana")

    assert (job(), ran) == ((texts, "sent"), texts)


def test_a_hold_reaches_every_run_that_is_being_made_below_it(so, desk):
    with pytest.raises(KeyError), so.run("top"):
        raise KeyError

    def make(number):
        return desk.calls.request("refund", {}, run=f"below-{number}", parent="top").run_id

    for first in range(0, 40, 4):
        with ThreadPoolExecutor(4) as threads:
            made = threads.map(make, range(first, first + 4))
            so.runs.hold("top", by="ana")
        assert {so.runs.get(id).status for id in made} == {"held"}
        so.runs.release("top", by="ana")


def test_a_hold_on_an_agent_reaches_every_run_that_is_being_made(so, desk):
    def make(number):
        return desk.calls.request("refund", {}, run=f"run-{number}", agent="shop").run_id

    make("first")
    for first in range(0, 40, 4):
        with ThreadPoolExecutor(4) as threads:
            made = threads.map(make, range(first, first + 4))
            so.runs.hold(agent="shop", by="ana")
        assert {so.runs.get(id).status for id in made} == {"held"}
        so.runs.release(agent="shop", by="ana")


def test_a_list_that_an_operation_changes_in_place_is_saved(so):
    with so.run("job", context={"tags": ["new"]}):
        pass

    internals.store(so).write(lambda tx: tx.lock("job").context["tags"].append("urgent"))

    assert so.runs.get("job").context == {"tags": ["new", "urgent"]}


def test_an_operation_cannot_change_a_run_that_it_has_not_locked(so):
    with so.run("job"):
        pass

    def change(tx):
        tx.runs.get("job").goal = "Lost"

    raised(AssertionError, internals.store(so).write, change, match="without its run's lock")


@pytest.mark.parametrize("backend", ["postgres"])
class TestOnPostgreSQL:
    def test_a_call_takes_two_statements(self, postgres, url):
        with Signoff(f"{url}?options=-c%20log_statement%3Dall") as so, so.run():
            echo = so.tool(lambda number: number, name="echo")
            echo(0)
            before = postgres.statements_logged()
            for number in range(1, 11):
                echo(number)
            assert postgres.statements_logged() - before == 20

    def test_a_connection_lost_between_two_calls_goes_unnoticed(self, postgres, so, sql):
        shop = Shop(so)
        with so.run("ticket-7"):
            shop.refund("A1", 1)
            cut_connections(postgres, sql)
            shop.refund("A2", 2)

        assert (statuses(so), len(shop.paid)) == (["finished", "done", "done"], 2)

    def test_a_connection_lost_while_a_lock_is_held_costs_only_another_try(self, postgres, so, sql):
        tries = []

        def set_goal(tx):
            tx.use_real_locks()
            tx.lock("job").goal = "Stored"
            tries.append(tx)
            if len(tries) == 1:
                cut_connections(postgres, sql)

        with so.run("job"):
            pass
        internals.store(so).write(set_goal)

        assert (len(tries), so.runs.get("job").goal) == (2, "Stored")

    def test_one_lost_connection_is_enough_to_replace_all_that_were_idle(self, postgres, so):
        together = threading.Barrier(8)
        with ThreadPoolExecutor(8) as threads:
            list(threads.map(internals.store(so).read, [lambda _: together.wait(60)] * 8))
        postgres.cut_connections()

        assert Shop(so).ticket() == "refunded 250"

    def test_a_database_whose_default_is_serializable_refuses_no_call(self, url):
        strict = f"{url}?options=-c%20default_transaction_isolation%3Dserializable"
        with Signoff(strict) as so, ThreadPoolExecutor(6) as threads:
            shop = Shop(so)
            list(threads.map(lambda number: shop.ticket(id=f"run-{number}"), range(150)))

        assert len(shop.paid) == 150

    def test_first_reviews_of_a_new_group_can_open_at_once(self, url):
        together = threading.Barrier(6)

        def request(number):
            with Signoff(url) as so:
                options = {"review": True, "reviewers": "finance"}
                together.wait(60)
                return so.calls.request("pay", {}, run=f"r{number}", agent="a", options=options)

        with ThreadPoolExecutor(6) as threads:
            assert {call.status for call in threads.map(request, range(6))} == {"waiting"}

    def test_a_hold_on_an_agent_waits_for_no_run_of_another(self, so, desk):
        Shop(so).ticket(agent="shop")

        def make_and_hold(tx):
            internals.begin_run(tx, "new", agent="other")
            tx.flush()
            desk.runs.hold(agent="shop", by="ana")

        internals.store(so).write(make_and_hold)

        assert raised(Paused, Shop(so).ticket, id="later", agent="shop").reason == "held"

    def test_a_long_operation_ends_though_the_settings_keep_changing(self, so, desk):
        with so.run("job"):
            pass
        tries = []

        def set_goal(tx):
            tx.use_real_locks()
            tx.lock("job").goal = "Stored"
            tries.append(internals.store(desk).write_if_free(lambda tx: tx.settings_changed(), 0.1))

        internals.store(so).write(set_goal)

        assert (len(tries), so.runs.get("job").goal) == (3, "Stored")

    def test_a_write_that_waited_behind_a_freeze_is_refused(self, so, desk):
        def add_an_event(tx):
            tx.use_real_locks()
            internals.store(desk).freeze("has been moved.")
            tx.state.lock().emit("user.added")

        raised(Unavailable, internals.store(so).write, add_an_event, match="has been moved")


def cut_connections(postgres, sql):
    postgres.cut_connections()
    ours = "SELECT pid FROM pg_stat_activity WHERE datname = current_database()"
    eventually(lambda: len(sql(ours)) == 1)
