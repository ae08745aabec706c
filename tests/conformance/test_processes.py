"""Other processes, races, crashes and outages."""

from contextlib import suppress

import pytest

from conformance.app import LARGE, REFUND, REFUNDED, call, paused, shows
from conformance.host import Crash
from conformance.world import rename_table
from support import eventually


@shows("Resume in a new process")
def test_a_new_process_resumes_with_the_id_alone(app, so):
    review = paused(app)
    so.reviews.approve(review.id, by="ana")
    app.process = app.another_process()

    assert app.resume() == "All done."
    assert app.started == [REFUNDED]
    assert app.told("user") == ["Refund A1"]


@shows("A worker resumes it")
@pytest.mark.parametrize("through", ["refund", "billing"])
def test_a_worker_goes_on_once_a_person_has_decided(app, so, through):
    first = LARGE if through == "refund" else call("billing", request="Pay back")
    review = paused(app, {"Refund A1": [[first], "All done."], "Pay back": [[LARGE], "Paid."]})
    worker = app.another_process()
    worker.send("work_until_finished", app.run.id)

    so.reviews.approve(review.id, by="ana")

    worker.receive()
    assert (app.run.status, app.run.output) == ("finished", "All done.")
    assert app.started == [REFUNDED]


@shows("Two processes resume at once")
def test_racing_resumes_start_each_call_once_and_neither_raises(app, so):
    review = paused(app, {"Refund A1": [[LARGE], [call("lookup", order="A1")], "All done."]})
    so.reviews.approve(review.id, by="ana")
    racers = [app.process, app.another_process()]
    (app.folder / "stall").touch()
    racers[0].send("resume", review.run_id)
    racers[1].send("resume", review.run_id)
    eventually(lambda: app.started)
    # Time for the loser to come to the call that is under way. The test holds if it does not.
    any(racer.has_replied() for racer in racers * 25)
    (app.folder / "stall").unlink()

    answers = {racer.receive() for racer in racers}

    assert answers - {None} == {"All done."}
    assert app.started == [REFUNDED, ("lookup", "A1")]
    assert app.run.status == "finished"


@shows("`kill -9` during a call")
def test_a_call_that_is_killed_goes_to_a_person_and_does_not_start_again(app, so, clock):
    review = paused(app, new_process=True)
    (app.folder / "stall").touch()
    so.reviews.approve(review.id, by="ana")
    if not app.process.busy:
        app.process.send("resume", review.run_id)
    eventually(lambda: app.started)

    app.process.kill()
    (app.folder / "stall").unlink()
    clock.advance("1m")

    [outcome] = so.reviews.list()
    assert (outcome.kind, outcome.tool) == ("outcome", "refund")
    if "Resume in a new process" not in app.framework.gaps:
        app.open(REFUND, store={"ahead": "1m"})
        assert app.resume() is None
        so.reviews.respond(outcome.id, "The bank has it", by="ana")
        assert app.resume() == "All done."
        assert "The bank has it" in app.told("tool")[0]
    assert app.started == [REFUNDED]


@shows("No call runs while the store is down")
def test_no_call_runs_while_the_store_is_down(app, sqlite_url):
    app.open({"Look": [[call("lookup", order="A1")], "All done."]})
    (app.folder / "break").touch()

    with suppress(Crash):
        app.process.ask("start", "Look", "chat-1")

    assert app.started == []
    rename_table(sqlite_url, "broken", "signoff_steps")  # Which fails unless it was broken.
