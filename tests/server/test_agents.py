"""Agents, workflows and workers that have a token and no database."""

import pytest

from signoff import Forbidden, ToolFailed, Unavailable
from signoff.testing import ScriptedModel

from support import eventually, internals
from support.desk import refund_call
from support.gate import Shop
from support.server import serving


def team(so, *replies):
    """`support` hands the refund to `billing`."""
    shop = Shop(so, review=True)
    billing = so.agent(
        "billing", model=ScriptedModel(refund_call(250), *replies), tools=[shop.refund]
    )
    model = ScriptedModel(("billing", {"task": "Settle A1"}), "All done.")
    return shop, so.agent("support", model=model, tools=[billing])


def finished(so, id):
    return eventually(lambda: (run := so.runs.get(id)).status == "finished" and run)


@pytest.mark.parametrize("named", [["support"], ["support", "billing"]], ids=" and ".join)
def test_a_worker_answers_for_a_sub_agent_and_resumes_it(server, named):
    so, ana = server.remote(agent=named), server.remote(server.user("ana"))
    shop, agent = team(so, "That is what it cost.")
    assert agent.start("Help Bo", id="t-1").status == "paused"
    [review] = so.reviews.list()
    with pytest.raises(Unavailable, match=r"^No worker is running"):
        ana.reviews.ask_agent(review.id, "Why 250?", by="ana")

    with internals.worker(so).in_background():
        answer = ana.reviews.ask_agent(review.id, "Why 250?", by="ana")
        ana.reviews.approve(review.id, by="ana")
        run = finished(so, "t-1")

    assert (review.agent, answer) == ("billing", "That is what it cost.")
    assert (run.output, shop.paid) == ("All done.", [("A1", 250)])


def test_any_program_can_ask_the_agent(server):
    so = server.remote(agent="support")
    model = ScriptedModel(refund_call(250), "That is what it cost.")
    so.agent("support", model=model, tools=[Shop(so, review=True).refund]).start("Refund A1")
    path = f"/api/v1/reviews/{so.reviews.list()[0].id}/ask-agent"

    with internals.worker(so).in_background():
        asked = server.http(server.token(server.user("ana"))).post(path, json={"question": "Why?"})

    assert asked.json() == {"answer": "That is what it cost."}


@pytest.fixture
def server_on_each_store(url):
    with serving(url) as served:
        yield served


def test_a_worker_resumes_a_workflow_with_its_arguments(server_on_each_store):
    server = server_on_each_store
    so = server.remote(agent="settle")
    shop = Shop(so, review=True)

    @so.workflow
    def settle(order: str, amount: int) -> int:
        shop.refund(order, amount)
        return amount

    settle.start("A1", 10**30, id="t-1")

    with internals.worker(so).in_background():
        server.so.reviews.approve(so.reviews.list()[0].id, by="ana")
        assert finished(so, "t-1").output == 10**30


def test_a_framework_keeps_its_conversation_and_state(server):
    so = server.remote(agent="support")

    so.calls.record("t-1", [{"role": "user", "content": "Hi"}], conversation="c-1")
    so.calls.save("t-1", {"memory": "x" * 2_000_000})
    so.calls.abandon("t-1")
    standing = so.calls.record("t-2", conversation="c-1")

    assert (standing.status, len(so.calls.load("t-2")["memory"])) == ("running", 2_000_000)
    assert so.runs.get("t-1").messages == [{"role": "user", "content": "Hi"}]


def test_a_sub_agent_has_nothing_to_do_with_a_real_agent_of_its_name(server):
    so, real = server.remote(agent="support"), server.remote(agent="billing")
    team(so, "Paid.")[1].start("Help Bo", id="t-1")
    [review] = so.reviews.list()
    server.so.reviews.approve(review.id, by="ana")

    assert internals.due_tasks(so, ["support", "billing"]) == [("resume", review.run_id)]
    for other in (real, server.so):
        assert internals.due_tasks(other, ["billing"]) == []
    assert (real.runs.list(), real.reviews.list(status=None), real.audit.events()) == ([], [], [])
    with pytest.raises(Forbidden, match="belongs to another agent"):
        real.calls.record(review.run_id)


@pytest.mark.parametrize(
    "rule",
    [
        "{name: trusted, agents: [billing], action: allow}",
        "{name: watched, agents: [support], tools: [refund], action: deny}",
        '{name: watched, when: \'agent == "support" && tool == "refund"\', action: deny}',
    ],
)
def test_a_sub_agents_name_cannot_choose_the_rules(server, tmp_path, rule):
    (policy := tmp_path / "policy.yaml").write_text(f"rules: [{rule}]")
    server.so.policy.apply(policy, by="root")

    with pytest.raises(ToolFailed, match=r"can tell its sub-agent billing from support.*--agent"):
        team(server.remote(agent="support"))[1].start("Help Bo", id="t-1")
    run = team(server.remote(agent=["support", "billing"]))[1].resume("t-1")

    assert run.status == "paused"


def test_a_token_cannot_begin_another_agents_run_or_turn_or_work_for_it(server):
    so = server.remote(agent="support")
    so.calls.record("mine")
    server.remote(agent="billing").calls.record("theirs")
    turn = {"id": "t", "agent": "billing", "parent": "mine", "kind": "agent", "conversation": "c-1"}

    with pytest.raises(Forbidden, match="not for the agent billing"):
        so.calls.record("t", agent="billing")
    http = server.http(server.token(agent="support"))
    refused = http.post(
        "/api/v1/client/record-messages", json={"run_options": turn, "messages": []}
    )
    assert (refused.status_code, "not for the agent billing" in refused.text) == (403, True)
    with pytest.raises(Forbidden, match="belongs to another agent"):
        so.calls.record("t", parent="theirs")
    so.agent("billing", model=ScriptedModel("Done."))
    with (
        pytest.raises(Forbidden, match="not for the agent billing"),
        internals.worker(so).in_background(),
    ):
        pass
