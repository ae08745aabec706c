"""Guidance and a new goal come before the calls of code, and of a framework's model, too."""

from contextlib import suppress

import pytest

from signoff import Paused, Signoff

from support.gate import Shop, pause


def steer(so, what, id="t"):
    (so.runs.guide if what == "guidance" else so.runs.set_goal)(id, "Give 5 only", by="ana")


@pytest.mark.parametrize("what", ["guidance", "goal"])
def test_a_call_of_code_that_has_not_read_what_was_said_needs_a_person(so, what):
    shop = Shop(so)

    def ticket(thinks=False):
        with so.run("t") as run:
            if thinks:
                assert (run.guidance, run.goal) == ([], None)
                steer(so, what)
            return shop.refund("A1", 90)

    review = pause(ticket, thinks=True)

    assert (review.rules, shop.paid) == (["unread"], [])
    assert (f"`run.{what}`" in review.reason, "Give 5 only" in review.reason) == (True, True)
    so.reviews.approve(review.id, by="bo", args={"order_id": "A1", "amount": 5})
    assert (ticket(), shop.paid) == ("refunded 5", [("A1", 5)])


@pytest.mark.parametrize("reads", ["guidance", "goal"])
@pytest.mark.parametrize("what", ["guidance", "goal"])
def test_code_goes_on_by_itself_once_it_has_read_what_was_said(so, what, reads):
    shop = Shop(so)
    so.calls.record("t")
    steer(so, what)

    with suppress(Paused), so.run("t") as run:
        getattr(run, reads)
        shop.refund("A1", 5)

    assert shop.paid == [("A1", 5)] * (what == reads)


@pytest.mark.parametrize(("guided", "paid"), [("before", [("A1", 5)]), ("during", [])])
def test_a_workflows_stored_plan_does_not_outrun_guidance(so, guided, paid):
    shop = Shop(so)

    @so.tool(idempotent=True)
    def think() -> float:
        amount = 5 if so.current_run().guidance else 90
        if guided == "during":
            so.runs.hold("t", by="ana")
        return amount

    @so.workflow
    def settle():
        if guided == "before" and not so.runs.get("t").guidance:
            so.runs.hold("t", by="ana")
        return shop.refund("A1", think())

    assert settle.start(id="t").status == "held"
    steer(so, "guidance")
    so.runs.release("t", by="ana")

    assert (settle.resume("t").status, shop.paid) == ("finished" if paid else "paused", paid)


def test_a_call_that_waits_keeps_its_approval(so):
    shop = Shop(so, review=True)
    review = pause(shop.ticket, 250)

    so.runs.guide(review.run_id, "Be brief", by="ana")
    so.reviews.approve(review.id, by="ana")

    assert shop.ticket(250) == "refunded 250"


def test_a_call_inside_a_tool_that_has_started_is_not_cut_off(so):
    shop = Shop(so)

    @so.tool
    def settle() -> str:
        steer(so, "guidance")
        return shop.refund("A1", 5)

    with so.run("t"):
        assert settle() == "refunded 5"


def test_an_adapter_behind_a_token_says_what_its_model_had_heard(over_http, sqlite_url):
    calls = over_http("support").calls
    calls.record("t", agent="support")
    with Signoff(sqlite_url) as so:
        steer(so, "guidance")
    heard = calls.record("t").directions

    old = calls.request("refund", {"amount": 90}, run="t", heard="")
    new = calls.request("refund", {"amount": 5}, run="t", heard=heard)

    assert (old.status, new.status) == ("refused", "ready")
    assert "given directions since you planned it" in old.for_model()
