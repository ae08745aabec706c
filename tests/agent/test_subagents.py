import asyncio

import pytest

from signoff import Conflict, ToolFailed
from signoff.testing import ScriptedModel

from support import eventually, internals
from support.desk import refund_call, words
from support.gate import Shop, raised


class Team:
    """A lead who asks billing, who asks payments, who refunds."""

    def __init__(self, so):
        self.shop = Shop(so, review=True)
        self.models = {
            "payments": ScriptedModel(refund_call(250), "Paid."),
            "billing": ScriptedModel(("payments", {"task": "Pay 250"}), "Billed."),
            "lead": ScriptedModel(("billing", {"task": "Settle A1"}), "All done."),
        }
        tool = self.shop.refund
        for name, model in self.models.items():
            self.lead = so.agent(name, model=model, tools=[tool])
            tool = self.lead.as_tool() if name != "lead" else None

    def told(self, name):
        return words(self.models[name].requests[-1])


@pytest.fixture
def team(so):
    made = Team(so)
    assert made.lead.start("Help Bo", id="t-1", requested_by="bo").status == "paused"
    return made


def statuses(so):
    return [run.status for run in so.runs.family("t-1")]


def test_a_review_names_the_agent_its_message_and_its_parents(so, team):
    [review] = so.reviews.list()

    assert (review.agent, review.message) == ("payments", "Pay 250")
    assert [each.agent for each in review.parents] == ["lead", "billing"]
    own = so.runs.get(review.run_id)
    assert (own.messages[0]["content"], own.requested_by) == ("Pay 250", "bo")


@pytest.mark.parametrize("mode", ["sync", "async"])
def test_an_approval_reaches_the_sub_agent_when_the_top_is_resumed(so, team, mode):
    so.reviews.approve(so.reviews.list()[0].id, by="ana")
    again = Team(so)

    run = again.lead.resume("t-1") if mode == "sync" else asyncio.run(again.lead.aresume("t-1"))

    assert (run.output, again.shop.paid) == ("All done.", [("A1", 250)])
    assert [len(model.requests) for model in again.models.values()] == [1, 1, 1]
    assert statuses(so) == ["finished"] * 3


def test_a_childs_end_wakes_its_parent(so, team):
    with internals.worker(so).in_background():
        so.reviews.approve(so.reviews.list()[0].id, by="ana")
        eventually(lambda: statuses(so) == ["finished"] * 3)

    assert team.shop.paid == [("A1", 250)]


def test_a_hold_on_the_top_holds_all_below(so, team):
    so.reviews.approve((review := so.reviews.list()[0]).id, by="ana")
    so.runs.hold("t-1", by="ana")

    assert so._agents["payments"].resume(review.run_id).status == "held"
    raised(Conflict, so.runs.release, review.run_id, by="ana", match="'t-1' above it")
    assert team.shop.paid == []
    so.runs.release("t-1", by="ana")
    assert team.lead.resume("t-1").status == "finished"


def test_a_cancelled_child_is_reported_to_its_parent(so, team):
    so.runs.cancel(so.reviews.list()[0].run_id, by="ana")

    assert team.lead.resume("t-1").status == "finished"
    assert "A person cancelled payments" in team.told("billing")
    assert team.shop.paid == []


def test_a_new_goal_cancels_the_sub_agents_at_work(so, team):
    so.runs.set_goal("t-1", "Only apologise", by="ana")

    team.lead.resume("t-1")

    assert (statuses(so), so.reviews.list()) == (["finished", "cancelled", "cancelled"], [])


def test_a_correction_is_broadcast_to_the_related_runs(so, team):
    [review] = so.reviews.list()
    so.runs.guide(review.run_id, "A1 was paid in euros", by="ana", broadcast=True)
    so.reviews.approve(review.id, by="ana")

    team.lead.resume("t-1")

    assert "gives this instruction" in team.told("payments")
    for name in ("billing", "lead"):
        assert "Reconsider" in team.told(name)
        assert "paid in euros" in team.told(name)


def test_a_rewind_of_the_top_names_what_a_sub_agent_did(so, team):
    so.reviews.approve(so.reviews.list()[0].id, by="ana")
    team.lead.resume("t-1")

    run = so.runs.rewind("t-1", step=2, by="ana")

    assert [effect.tool for effect in run.effects] == ["refund"]
    team.lead.resume("t-1")
    assert "rewound" in so.reviews.list()[0].rules


def test_a_childs_outage_fails_the_parent_until_it_is_resumed(so):
    faults = [ConnectionError("down")]

    def flaky(messages, tools):
        if faults:
            raise faults.pop()
        return {"role": "assistant", "content": "Up."}

    helper = so.agent("helper", model=flaky)
    lead = so.agent("lead", model=ScriptedModel(("helper", {"task": "Go"}), "Ok."), tools=[helper])

    raised(ToolFailed, lead.start, "Go", id="t-1", match="down")

    assert (lead.resume("t-1").output, statuses(so)) == ("Ok.", ["finished"] * 2)
