"""Guarantee 23: what an erased run held is gone, and its trail still verifies."""

from contextlib import suppress
from pathlib import Path

import pytest
import sqlalchemy

from signoff import Conflict, Invalid, Paused, Rejected, Signoff, ToolFailed
from signoff.testing import ScriptedModel, ScriptedReviewer

from support import internals
from support.cli import signoff
from support.gate import Shop, event_types, pause, raised
from support.server import serving

MARK = "Zoe-Quixley"


def places_of(mark, database):
    """Each `table.column` in which the database holds a text."""
    schema = sqlalchemy.MetaData()
    schema.reflect(database)
    with database.connect() as connection:
        return {
            f"{table.name.removeprefix('signoff_')}.{name}"
            for table in schema.tables.values()
            for row in connection.execute(table.select()).mappings()
            for name, value in row.items()
            if mark in str(value)
        }


def fill(so):
    """Runs `job` and its child `help`, with the mark wherever a run can hold content."""

    @so.tool(review="args.to != ''", preview=lambda args: f"pays {args['to']}", verify=True)
    def pay(to: str) -> str:
        return f"paid {to}"

    @so.tool
    def fail(to: str) -> str:
        raise ValueError(f"no {to}")

    @so.workflow
    def job(name):
        run = so.current_run()
        run.say("user", f"I am {name}")
        run.call(pay, {"to": name}, key=name, reason=f"{name} asked")
        with suppress(ToolFailed):
            fail(name)
        with suppress(Rejected):
            pay(f"{name} again")
        return run.ask(f"Is it {name}?", options=[name, "no"], reviewers="staff")

    def answer(review):
        if review.kind == "question":
            return {"action": "respond", "result": MARK}
        if review.kind == "verification":
            return {"action": "respond", "result": f"fine, {MARK}"}
        if "again" in review.args["to"]:
            return {"action": "reject", "comment": f"not {MARK}"}
        return {"action": "approve", "args": {"to": f"Ms {MARK}"}, "comment": MARK}

    about = {"context": {"who": MARK}, "conversation": MARK, "requested_by": MARK, "goal": MARK}
    job.start(MARK, id="job", **about)
    so.calls.save("job", {"history": MARK})
    so.runs.guide("job", f"Mind {MARK}", by="ana")
    so.calls.record("help", [{"role": "user", "content": MARK}], parent="job")
    so.runs.finish("help", MARK)
    for rewound in (False, True):
        while job.resume("job").status != "finished":
            ScriptedReviewer(so, answer, by="ana").decide()
        if not rewound:
            so.runs.rewind("job", 2, by="ana", comment=MARK)

    agent = so.agent("clerk", model=ScriptedModel(("pay", {"to": MARK}), MARK), tools=[pay])
    agent.start(MARK, id="chat", conversation=MARK)
    [review] = so.reviews.list(run="chat")
    internals.ask_a_dead_worker(so, "clerk", review, f"Who is {MARK}?")
    so.runs.cancel("chat", by="ana", comment=MARK)


def test_an_erased_run_is_nowhere_in_the_database_and_its_trail_verifies(so, database):
    fill(so)
    Shop(so).ticket(id="other")
    checkpoint = [line for line in so.audit.export() if '"checkpoint"' in line]
    assert places_of(MARK, database) >= {
        *(f"runs.{name}" for name in ("input", "goal", "guidance", "effects", "context", "output")),
        *(f"steps.{name}" for name in ("message", "args", "proposed_args", "result", "problem")),
        *(
            f"reviews.{name}"
            for name in ("args", "message", "exchanges", "requirements", "decisions")
        ),
        *("reviews.preview", "steps.cautions", "events.data", "saved.state", "tools.spec"),
    }
    [(salt,)] = database.connect().exec_driver_sql("SELECT salt FROM signoff_events WHERE id = 2")

    assert so.runs.erase(conversation=MARK, by="dpo", comment="Request 7") == [
        "job",
        "help",
        "chat",
    ]

    assert places_of(MARK, database) == places_of(salt, database) == set()
    if database.dialect.name == "sqlite":
        files = list(Path(database.url.database).parent.glob("signoff.db*"))
        assert [file.name for file in files if MARK.encode() in file.read_bytes()] == []
    assert so.audit.verify().problems == []
    assert sum(line in checkpoint for line in so.audit.export()) == 2  # The store's, and `other`.
    last = so.audit.events("job", limit=1000)[-1]
    assert (last.type, last.by, last.data["comment"]) == ("run.erased", "dpo", "Request 7")
    first = so.reviews.list(status=None, run="job")[0]
    assert (first.tool, first.status, first.decisions[0].by) == ("pay", "approved", "ana")
    assert so.runs.get("other").steps[0].args["amount"] == 250
    assert so.runs.erase("job", by="dpo") == []


def test_an_erased_run_can_still_be_looked_at(sqlite_url):
    with serving(sqlite_url) as server:
        fill(server.so)
        browser = server.browser(server.user("root", "admin"))

        assert server.remote("root").runs.erase("job", by="root") == ["job", "help"]
        assert signoff("runs", "erase", "chat", url=sqlite_url).out == "Erased 1 run: chat.\n"

        ids = [review.id for review in server.so.reviews.list(status=None)]
        for path in ["/runs/job", "/runs/chat", *(f"/reviews/{id}" for id in ids)]:
            assert "was erased on" in browser.get(path).text
        assert "erased the run" in browser.get("/audit").text
        assert browser.get("/?scope=closed").status_code == 200
        assert "Erased" in signoff("runs", "show", "job", url=sqlite_url).out
        assert all(signoff("reviews", "show", id, url=sqlite_url).code == 0 for id in ids)


def test_an_erased_invoice_is_not_paid_again(so):
    shop = Shop(so, key="args.order_id")
    shop.ticket(id="first")
    so.runs.erase("first", by="dpo")

    raised(Conflict, shop.ticket, id="second", match="already ran with this key")
    raised(Conflict, shop.ticket, id="first", match="was erased")
    raised(Conflict, so.runs.rewind, "first", 1, by="ana", match="was erased")
    assert shop.paid == [("A1", 250)]


def test_a_run_that_has_not_ended_is_not_erased(so):
    pause(Shop(so, review=True).ticket)
    with so.run("below", parent="ticket-7"):
        pass

    raised(Conflict, so.runs.erase, "ticket-7", by="dpo", match="it is paused")
    raised(Conflict, so.runs.erase, "below", by="dpo", match="above it, is paused")
    raised(Invalid, so.runs.erase, by="dpo")


def test_a_result_that_comes_after_the_erasure_is_not_stored(so, database, clock):
    call = so.calls.claim(so.calls.request("pay", {}, run="t"))
    so.runs.cancel("t", by="ana")
    raised(Conflict, so.runs.erase, "t", by="dpo", match="still at work")
    clock.advance("1h")
    so.runs.erase("t", by="dpo")

    so.calls.complete(call, MARK)

    assert places_of(MARK, database) == set()
    assert event_types(so, "t")[-1] == "call.late"
    assert so.audit.verify().problems == []


def test_a_later_turn_loses_its_copy_and_the_conversation_goes_on(so, database):
    agent = so.agent("clerk", model=lambda *_: {"role": "assistant", "content": "Yes."}, window=4)
    for id, words in enumerate([MARK, "two", "three", "four"]):
        agent.start(words, id=f"t-{id}", conversation="c")
    so.calls.save("t-3", [MARK])
    assert any(step.note == "summary" for run in so.runs.list() for step in run.steps)

    assert so.runs.erase("t-0", by="dpo") == ["t-0"]

    assert agent.start("five", conversation="c").output == "Yes."
    assert places_of(MARK, database) == set()


def test_a_question_can_be_asked_again_after_its_options_were_erased(so, url):
    def ask(id):
        with so.run(id) as run:
            run.ask("Which?", options=[MARK])

    pause(ask, "first")
    so.runs.cancel("first", by="ana")
    so.runs.erase("first", by="dpo")
    review = pause(ask, "second")

    with Signoff(url) as other:
        assert other.reviews.respond(review.id, MARK, by="ana").status == "answered"


def test_retention_erases_old_ended_runs_and_no_others(so, clock, tmp_path):
    shop = Shop(so, review="args.amount > 300", timeout="999d")
    shop.ticket(id="old")
    with suppress(Paused):
        shop.ticket(500, id="paused")
    with suppress(ZeroDivisionError), so.run("failed"):
        raise ZeroDivisionError
    clock.advance("89d")
    shop.ticket(id="young")
    clock.advance("2d")
    assert internals.enforce_retention(so) == 0
    (policy := tmp_path / "policy.yaml").write_text("retention: 90d")
    so.policy.apply(policy, by="ana")

    assert [internals.enforce_retention(so) for _ in range(2)] == [1, 0]

    assert [run.id for run in so.runs.list() if run.erased_at] == ["old"]
    assert so.audit.verify().problems == []
    assert internals.is_a_chore_of_workers("enforce_retention")


@pytest.mark.parametrize("written", ["6m", "90"])
def test_a_retention_that_could_be_a_slip_is_refused(tmp_path, written):
    (policy := tmp_path / "policy.yaml").write_text(f"retention: {written}")

    assert "line 1" in signoff("policy", "check", policy).refusal
