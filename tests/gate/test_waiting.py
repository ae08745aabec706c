"""A call that waits is woken by the decision, on each store and over HTTP."""

import asyncio
import signal
import threading
import time
from contextlib import ExitStack, suppress

import psutil
import psycopg
import pytest

from signoff import Cancelled, Expired, Forbidden, Paused, Signoff
from signoff.testing import ScriptedModel

from support import eventually, free_port, internals, waiting
from support.postgres import Postgres
from support.server import serving
from support.waiting import Till, asleep, in_thread, watchers

SOON = 60  # It only ends a test that would hang.


@pytest.fixture(autouse=True)
def _only_notifications_wake(monkeypatch):
    internals.override(monkeypatch, "seconds between reads of all watched runs", 1e6)


@pytest.fixture(params=["direct", "http"])
def agents(request, url):
    """The `Signoff` of the agents' process. `so` is the reviewers'."""
    with ExitStack() as stack:
        if request.param == "direct":
            yield stack.enter_context(Signoff(url))
        else:
            yield stack.enter_context(serving(url)).remote(agent=["shop", "billing"])


@pytest.mark.parametrize("style", ["thread", "task"])
def test_a_decision_wakes_its_own_call_and_no_other(so, agents, style):
    till = Till(agents)
    first, second = till.start("a", style), till.start("b", style)
    reviews = asleep(so, 2)

    so.reviews.approve(reviews["b"], by="ana")

    second.result(SOON)
    assert (till.paid, first.done()) == (["b"], False)
    so.runs.cancel("a", by="ana")
    assert isinstance(first.exception(SOON), Cancelled)


@pytest.mark.parametrize("caller", ["block", "agent"])
def test_a_wait_logs_its_review_once_and_a_pause_logs_nothing(so, agents, caplog, caller):
    caplog.set_level("INFO", "signoff")
    till = Till(agents)
    if caller == "block":
        done = till.start("a")
    else:
        model = ScriptedModel(("pay", {"run": "a"}), "Paid.")
        agent = agents.agent("shop", model=model, tools=[till.pay])
        done = in_thread(agent.start, "Go", id="a", wait=True)
    review = asleep(so)["a"]
    so.runs.hold("a", by="ana")
    so.runs.release("a", by="ana")
    so.reviews.approve(review, by="ana")
    done.result(SOON)
    with pytest.raises(Paused), agents.run("b", agent="shop"):
        till.pay("b")

    [line] = [each for each in caplog.messages if "is waiting for review" in each]
    assert f"signoff reviews show {review}" in line


def test_a_deadline_wakes_a_call_with_no_worker(so, agents, clock):
    block = Till(agents, timeout="1h").start("a")
    asleep(so)

    clock.advance("2h")

    assert isinstance(block.exception(SOON), Expired)


def test_a_release_wakes_a_call_that_was_approved_under_a_hold(so, agents):
    till = Till(agents)
    block, review = till.start("a"), asleep(so)["a"]
    so.runs.hold("a", by="ana")
    so.reviews.approve(review, by="ana")
    time.sleep(0.2)
    assert till.paid == []

    so.runs.release("a", by="ana")

    block.result(SOON)
    assert till.paid == ["a"]


def test_a_block_enters_when_another_gives_up_the_run_and_records_nothing(so, agents, url):
    def enter():
        with agents.run("a", wait=True):
            return "entered"

    with Signoff(url, lease="1h") as other:
        till = Till(other)
        for _ in ("the pause", "a look at the paused run"):
            with suppress(Paused), other.run("a", agent="shop"):
                if so.reviews.list():
                    second = in_thread(enter)
                    asleep(so)
                till.pay("a")

        assert second.result(SOON) == "entered"


def test_a_decision_in_a_sub_agents_run_wakes_the_agent_above(so, agents):
    till = Till(agents)
    model = ScriptedModel(("pay", {"run": "a"}), "Paid.")
    billing = agents.agent("billing", model=model, tools=[till.pay])
    model = ScriptedModel(("billing", {"task": "Pay."}), "Done.")
    run = in_thread(agents.agent("shop", model=model, tools=[billing]).start, "Go", wait=True)
    [review] = asleep(so).values()

    so.reviews.approve(review, by="ana")

    assert (run.result(SOON).output, till.paid) == ("Done.", ["a"])


def test_many_tasks_share_a_few_threads_which_end_with_the_last(so, agents):
    till, count = Till(agents), 110  # More than one long poll takes.

    async def main():
        blocks = [asyncio.create_task(till.async_block(str(n))) for n in range(count)]
        reviews = await asyncio.to_thread(asleep, so, count)
        assert len(watchers()) <= 3  # Over HTTP, the server in this process has one too.
        await agents.calls.arun("look_up", {}, lambda _: asyncio.sleep(0), run="other")
        for review in list(reviews.values())[::2]:
            so.reviews.approve(review, by="ana")
        while len(till.paid) < count / 2:
            await asyncio.sleep(0.02)
        for block in blocks:
            block.cancel()
        await asyncio.wait(blocks)

    in_thread(asyncio.run, main()).result(SOON)

    assert len(so.reviews.list()) == len(set(till.paid)) == count / 2
    eventually(lambda: not watchers(), seconds=15)  # Less than a long poll lasts.


def test_a_call_stops_waiting_when_its_block_ends(so, agents):
    till = Till(agents)

    async def main():
        async with agents.run("a", wait=True):
            call = asyncio.create_task(till.pay_async("a"))
            await asyncio.to_thread(asleep, so)
            call.add_done_callback(lambda done: done.exception())
            raise ZeroDivisionError

    assert isinstance(in_thread(asyncio.run, main()).exception(SOON), ZeroDivisionError)
    assert till.paid == []


def test_ctrl_c_ends_a_wait(so, url, spawn):
    process = spawn(waiting.wait_in_the_main_thread, url)
    eventually(so.reviews.list)
    time.sleep(0.2)

    process.signal(signal.SIGINT)

    assert process.result() == "interrupted"
    assert [review.status for review in so.reviews.list()] == ["pending"]


def test_a_parent_and_its_forked_child_are_each_woken(url, spawn):
    assert spawn(waiting.fork_while_a_call_waits, url).result() == (0, ["parent"])


@pytest.mark.parametrize("backend", ["postgres"])
class TestOnPostgres:
    def test_a_decision_that_is_made_while_nothing_listens_is_found(
        self, so, agents, url, postgres
    ):
        till = Till(agents)
        blocks = {run: till.start(run) for run in "ab"}
        reviews = asleep(so, 2)

        postgres.cut_connections()
        so.reviews.approve(reviews["a"], by="ana")

        blocks["a"].result(SOON)
        eventually(lambda: len(listeners(url)) == 1)
        so.reviews.approve(reviews["b"], by="ana")
        blocks["b"].result(SOON)
        eventually(lambda: not listeners(url))

    def test_a_decision_is_found_though_the_listening_connection_has_gone_silent(
        self, so, url, monkeypatch
    ):
        internals.override(monkeypatch, "seconds between reads of all watched runs", 0.5)
        till = Till(so)
        block, review = till.start("a"), asleep(so)["a"]
        [listener] = eventually(lambda: listeners(url))

        listener.suspend()
        try:
            so.reviews.approve(review, by="ana")
            block.result(SOON)
        finally:
            listener.resume()

        assert till.paid == ["a"]

    def test_a_wait_outlasts_a_crash_of_the_database(self, backend, postgres_programs, caplog):
        with Postgres(postgres_programs) as server, Signoff(server.create("store")) as so:
            till = Till(so)
            block, review = till.start("a"), asleep(so)["a"]

            server.stop()
            eventually(lambda: "until the store is back" in caplog.text)
            server.start()
            so.reviews.approve(review, by="ana")

            block.result(SOON)
            assert till.paid == ["a"]
            assert caplog.text.count("until the store is back") == 1


def listeners(url):
    """The server's processes that listen to this database."""
    query = (
        "SELECT pid FROM pg_stat_activity "
        "WHERE query = 'LISTEN signoff_runs' AND datname = current_database()"
    )
    with psycopg.connect(url) as connection:
        return [psutil.Process(pid) for (pid,) in connection.execute(query)]


class TestOverHttp:
    def test_a_wait_outlasts_a_restart_of_the_server(self, sqlite_url):
        with Signoff(sqlite_url) as so, ExitStack() as stack:
            with serving(sqlite_url, port=(port := free_port())) as server:
                agents = stack.enter_context(Signoff(server.url, token=server.token(agent="shop")))
                block, review = (till := Till(agents)).start("a"), asleep(so)["a"]
            so.reviews.approve(review, by="ana")

            with serving(sqlite_url, port=port):
                block.result(SOON)

            assert till.paid == ["a"]

    def test_a_revoked_token_ends_the_wait_with_its_error(self, server):
        token = server.token(agent="shop")
        with Signoff(server.url, token=token) as agents:
            block, review = (till := Till(agents)).start("a"), asleep(server.so)["a"]
            admin = server.http(server.token(server.user("root", "admin")))
            admin.post(f"/api/v1/tokens/{token.split('_')[1]}/revoke").raise_for_status()

            server.so.reviews.approve(review, by="ana")

            assert isinstance(block.exception(SOON), Forbidden)
            assert till.paid == []

    def test_a_decision_arrives_while_other_calls_keep_coming_and_going(self, server):
        till, done = Till(agents := server.remote(agent="shop")), threading.Event()
        block, review = till.start("a"), asleep(server.so)["a"]

        def come_and_go(run):
            while not done.is_set():
                with suppress(Paused), agents.run(run, wait=0.01):
                    till.pay(run)

        others = [in_thread(come_and_go, run) for run in "bcd"]
        eventually(lambda: len(server.so.reviews.list()) == 4)
        server.so.reviews.approve(review, by="ana")

        try:
            block.result(SOON)
        finally:
            done.set()
        assert [each.result(SOON) for each in others] == [None] * 3
        assert till.paid == ["a"]
