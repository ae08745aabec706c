import signal
import subprocess
import sys
import threading

import pytest

from signoff import Paused, Signoff, Unavailable

from support import eventually
from support.cli import COMMAND, signoff
from support.desk import LOOKUP, refund_call
from support.gate import Shop, event_types, pause, raised
from support.internals import has_worker, sweep_only_at_start, worker

APP = """
from signoff import Signoff
from signoff.testing import ScriptedModel

so = Signoff()
agent = so.agent("support", model=ScriptedModel("unused", "Done."))
"""


def reaches(so, status, id="t-1"):
    return eventually(lambda: (run := so.runs.get(id)).status == status and run)


def approve(so):
    return so.reviews.approve(so.reviews.list()[0].id, by="ana")


def test_workers_resume_a_run_once_after_each_decision(so, desk, spawn):
    desk.script = [refund_call(250), refund_call(260), "Done."]
    desk.start()
    approve(so)  # Before any worker is there.

    workers = [spawn(desk.work) for _ in range(2)]
    eventually(so.reviews.list)
    approve(so)

    assert (reaches(so, "finished").output, desk.paid, len(desk.asked)) == ("Done.", [250, 260], 3)
    assert all(each.is_alive() for each in workers)


def test_a_worker_resumes_a_run_that_a_later_grant_has_released(so, desk, spawn, tmp_path):
    (file := tmp_path / "policy.yaml").write_text(
        "rules: [{tools: refund, action: review, waivable: true}]"
    )
    so.policy.apply(file, by="root")
    desk.script = [refund_call(5), "Done."]
    desk.start(conversation="c")
    spawn(desk.work)

    so.grants.create("refund", conversation="c", by="ana")

    assert (reaches(so, "finished").output, desk.paid) == ("Done.", [5])


def test_a_run_whose_process_died_is_recovered(so, desk, spawn):
    desk.script, desk.lease = [LOOKUP, "Done."], 1
    spawn(desk.start, stops=["lookup"]).wait_at("lookup").kill()

    spawn(desk.work)

    assert (reaches(so, "finished").output, len(desk.asked)) == ("Done.", 2)
    assert "run.recovered" in event_types(so, "t-1")


def test_a_worker_killed_in_a_call_leaves_a_question_and_no_second_call(so, desk, spawn):
    desk.script, desk.lease = [refund_call(250), "Done."], 1
    desk.start()
    approve(so)
    spawn(desk.work, stops=["refund"]).wait_at("refund").kill()

    spawn(desk.work)

    [review] = eventually(lambda: so.reviews.list(kind="outcome"))
    assert desk.paid == []
    so.reviews.retry(review.id, by="ana")
    assert (reaches(so, "finished").output, desk.paid) == ("Done.", [250])


def test_a_late_result_resumes_a_run_whose_process_has_lost_the_lease(so, desk, spawn):
    desk.script, desk.lease = [refund_call(5), "Done."], 1
    frozen = spawn(desk.start, stops=["refund"]).wait_at("refund")
    # Freeze it during a write of ours, or it could be frozen while it holds SQLite's only lock.
    so._backend.write(lambda _: frozen.freeze())
    spawn(desk.work)
    eventually(lambda: "run.recovered" in event_types(so, "t-1"))
    eventually(lambda: so.reviews.list(kind="outcome"))
    eventually(lambda: not so._backend.peek(lambda tx: tx.runs.get("t-1").lease))

    frozen.thaw().go_on()

    assert (reaches(so, "finished").output, desk.paid) == ("Done.", [5])


def test_sigterm_lets_the_call_finish_and_leaves_the_rest_to_the_next_worker(so, desk, spawn):
    desk.script = [refund_call(250), "Done."]
    desk.start()
    approve(so)
    first = spawn(desk.work, stops=["refund"]).wait_at("refund")

    first.signal(signal.SIGTERM)
    eventually(lambda: not has_worker(so, "support"))

    assert (first.go_on().result(), desk.paid, len(desk.asked)) == ("stopped", [250], 1)
    spawn(desk.work)
    assert (reaches(so, "finished").output, desk.paid) == ("Done.", [250])


SIGNALLED_TWICE = """
import signal
from signoff import Signoff
from signoff._worker import Worker

worker = Worker(Signoff())
# Setting the event calls this with its lock held, which is the worst time for a second signal.
worker._stopping._cond.notify_all = lambda: signal.raise_signal(signal.SIGTERM)
worker._ready.set = lambda: signal.raise_signal(signal.SIGTERM)
worker.run()
"""


def test_a_second_signal_right_after_the_first_ends_a_worker(tmp_path):
    ended = subprocess.run([sys.executable, "-c", SIGNALLED_TWICE], cwd=tmp_path, timeout=60)

    assert ended.returncode == -signal.SIGTERM


def test_an_expiry_reaches_the_agent_with_nobody_looking(desk):
    desk.script, desk.refund = [refund_call(250), "Too late."], {"review": True, "timeout": 0.3}
    so, agent = desk.open()

    with so, worker(so).in_background():
        agent.start("Refund", id="t-1")
        eventually(lambda: len(desk.asked) == 2)

    assert "expired" in desk.asked[-1][-1]["content"]


def test_a_failed_run_waits_for_a_release(desk):
    desk.script = [refund_call(250), ConnectionError("down"), "Done."]
    so, agent = desk.open()
    agent.start("Refund", id="t-1")

    with so, worker(so).in_background():
        approve(so)
        assert "down" in reaches(so, "failed").error
        so.runs.release("t-1", by="ana")
        assert reaches(so, "finished").output == "Done."


def test_a_run_that_an_outage_ended_is_tried_again_with_no_release(so):
    outages = [Unavailable("The disk is full.")]

    @so.workflow
    def nightly():
        if outages:
            raise outages.pop()
        return "Done."

    with pytest.raises(Unavailable):
        nightly.start(id="t-1")

    with worker(so).in_background():
        assert reaches(so, "finished").output == "Done."


def test_a_worker_answers_a_reviewer_or_its_absence_is_named(so, desk, spawn):
    desk.script = [refund_call(250), "It arrived broken."]
    before, [review] = desk.start(), so.reviews.list()
    raised(Unavailable, so.reviews.ask_agent, review.id, "Why?", by="ana", match="signoff worker")

    spawn(desk.work)
    eventually(lambda: has_worker(so, "support"))

    assert so.reviews.ask_agent(review.id, "Why?", by="ana") == "It arrived broken."
    assert (so.runs.get("t-1"), desk.ran) == (before, [])


def test_a_worker_is_told_of_a_decision_and_need_not_poll(desk, monkeypatch):
    sweep_only_at_start(monkeypatch)
    desk.script = [refund_call(250), "Done."]
    so, agent = desk.open()

    with so, worker(so).in_background():
        agent.start("Refund", id="t-1")
        approve(so)

        assert (reaches(so, "finished").output, desk.paid) == ("Done.", [250])


def test_a_resumer_lets_a_worker_enter_your_own_block(so):
    shop = Shop(so, review=True)
    so.resumer("shop", lambda id: shop.ticket(id=id, agent="shop"))
    pause(shop.ticket, agent="shop")

    with worker(so).in_background():
        approve(so)
        reaches(so, "finished", "ticket-7")

    assert shop.paid == [("A1", 250)]


def test_a_resumer_that_raises_fails_its_run_visibly(so):
    shop = Shop(so, review=True)
    so.resumer("shop", lambda id: 1 / 0)
    raised(Paused, shop.ticket, agent="shop")

    with worker(so).in_background():
        approve(so)
        assert "ZeroDivisionError" in reaches(so, "failed", "ticket-7").error


def test_a_backlog_is_worked_off_within_the_concurrency(so):
    inside, most, lock = set(), [], threading.Lock()

    @so.tool(review=True)
    def pay(number: int) -> None:
        with lock:
            inside.add(number)
            most.append(len(inside))
        threading.Event().wait(0.02)
        inside.discard(number)

    flow = so.workflow(lambda number: pay(number), name="pay-one")
    for number in range(20):
        flow.start(number)
    so.reviews.batch("approve", so.reviews.list(), by="ana")

    with worker(so, concurrency=3).in_background():
        eventually(lambda: len(so.runs.list(status="finished")) == 20)

    assert (len(most), max(most) <= 3) == (20, True)


def test_the_command_works_from_the_programs_folder_and_stops_on_sigterm(tmp_path):
    (tmp_path / "app.py").write_text(APP)
    with Signoff(f"sqlite:///{tmp_path}/signoff.db") as so:
        ask = {"name": "ask_person", "arguments": '{"question": "Which?"}'}
        asking = so.agent("support", model=lambda *_: {"tool_calls": [{"function": ask}]})
        asking.start("Go", id="t-1")
        so.reviews.respond(so.reviews.list()[0].id, "A1", by="ana")

        with subprocess.Popen([COMMAND, "worker", "app:so"], cwd=tmp_path) as process:
            try:
                assert reaches(so, "finished").output == "Done."
            finally:
                process.terminate()

    assert process.returncode == 0


@pytest.mark.parametrize(
    ("target", "message"),
    [
        ("app", "not MODULE:NAME"),
        ("nowhere.app:so", "no module nowhere.app"),
        ("../x:so", "no module"),
        ("json:so", "has no `so = Signoff"),
    ],
)
def test_a_wrong_target_is_explained(target, message, monkeypatch):
    monkeypatch.setattr("sys.path", [*sys.path])

    assert message in signoff("worker", target).refusal
