"""A deep agent and its sub-agents, behind LangChain's middleware."""

import asyncio
import sqlite3
from contextlib import closing

import pytest
from deepagents import create_deep_agent
from langchain.agents import create_agent
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.checkpoint.sqlite import SqliteSaver

from signoff import Invalid
from signoff._worker import Worker
from signoff.adapters.langchain import SignoffMiddleware, resume_in_worker

from conformance.app import LARGE, POLICY, REFUNDED, call, forgets
from conformance.drivers.langchain import MODES, Model
from conformance.frameworks import QUIET
from conformance.particular.langchain import ASK, SMALL, THREAD, answer, apply, statuses
from conformance.world import World, lines
from support import eventually

WRITE = call("write_file", file_path="/notes.md", content="A1 is owed 250.")
READ = call("read_file", file_path="/notes.md")
SUB_AGENTS = ["billing", "general-purpose", "fork"]

pytestmark = pytest.mark.filterwarnings("ignore:The feature `forked subagents` is in beta")


@pytest.fixture
def world(sqlite_url, tmp_path, monkeypatch):
    for name, value in QUIET.items():
        monkeypatch.setenv(name, value)
    with closing(World(sqlite_url, tmp_path, {}, {})) as made:
        apply(made, POLICY)
        yield made


def task(agent, request="Pay back"):
    return call("task", subagent_type=agent, description=request)


def delegating(world, agent="billing"):
    world.script = {
        "Refund A1": [[task(agent)], [READ], "All done."],
        "Pay back": [[WRITE], [LARGE], "Paid back."],
    }


def deep_agent(world, saver=None, gated=True, more=(), **options):
    about = {"description": "Pays.", "system_prompt": "You pay."}
    billing = about | {"name": "billing", "model": Model(world=world, agent="billing")}
    return create_deep_agent(
        Model(world=world, agent="support"),
        world.tools,
        name="support",
        subagents=[billing, {"name": "fork", "description": "Helps.", "mode": "fork"}, *more],
        middleware=[SignoffMiddleware(world.so, **options)] if gated else [],
        checkpointer=saver or InMemorySaver(),
    )


def observed(world, state):
    requests, effects = lines(world.folder / "seen.jsonl"), world.started
    for name in ("seen.jsonl", "started.jsonl"):
        (world.folder / name).unlink()
    files = {path: file["content"] for path, file in state["files"].items()}
    return requests, effects, files, [(e.type, e.content) for e in state["messages"]]


def on_disk(world):
    return SqliteSaver(sqlite3.connect(world.folder / "graph.db", check_same_thread=False))


@pytest.mark.parametrize("agent", SUB_AGENTS)
@pytest.mark.parametrize(("policy", "reviews"), [("default: allow", 0), ("default: review", 4)])
def test_it_behaves_as_the_bare_agent(world, agent, policy, reviews):
    delegating(world, agent)
    bare = observed(world, deep_agent(world, gated=False).invoke(ASK, THREAD))
    apply(world, policy)

    state = deep_agent(world, on_disk(world)).invoke(ASK, THREAD)
    for _ in range(reviews):
        assert "__interrupt__" in state
        world.approve()
        state = deep_agent(world, on_disk(world)).invoke(None, THREAD)

    assert observed(world, state) == bare
    assert (bare[1], statuses(world)) == ([REFUNDED], ["finished"] * 2)


def test_the_updates_that_it_streams_are_the_bare_agents(world):
    delegating(world)
    apply(world, "default: allow")

    def nodes(agent):
        return [list(update) for _, update in agent.stream(ASK, THREAD, subgraphs=True)]

    assert nodes(deep_agent(world)) == nodes(deep_agent(world, gated=False))


@pytest.mark.parametrize("agent", SUB_AGENTS)
def test_under_default_deny_a_sub_agent_runs_nothing(world, agent):
    delegating(world, agent)
    apply(world, "{default: deny, rules: [{tools: [task], action: allow}]}")

    state = deep_agent(world).invoke(ASK, THREAD)

    assert (world.started, state.get("files", {})) == ([], {})
    refused = [step.tool for run in world.so.runs.list() for step in run.steps if step.problem]
    assert sorted(refused) == ["read_file", "refund", "write_file"]


@pytest.mark.parametrize("agent", ["general-purpose", "fork"])
def test_a_copy_of_the_agent_is_under_the_agents_rules(world, agent):
    delegating(world, agent)
    apply(world, "rules: [{agents: [support], tools: [refund], action: deny}]")

    deep_agent(world).invoke(ASK, THREAD)

    assert world.started == []


def test_an_edit_and_a_rejection_reach_two_sub_agents_at_once(world):
    world.script = {
        "Refund A1": [[task("billing"), task("billing", "Pay more")], "All done."],
        "Pay back": [[LARGE], "Paid back."],
        "Pay more": [[call("refund", order="B2", amount=900)], "Not paid."],
    }
    agent, reviews = deep_agent(world), world.so.reviews
    asyncio.run(agent.ainvoke(ASK, THREAD))
    first, second = sorted(reviews.list(), key=lambda each: each.args["order"])

    reviews.approve(first.id, by="ana", args={"order": "A1", "amount": 20})
    reviews.reject(second.id, by="ana")

    assert answer(asyncio.run(agent.ainvoke(None, THREAD))) == "All done."
    assert world.started == [("refund", "A1", 20)]
    assert (first.agent, world.told("tool")) == ("billing", ["Paid back.", "Not paid."])


def test_a_worker_resumes_a_sub_agent(world):
    delegating(world)
    deep_agent(world, on_disk(world)).invoke(ASK, THREAD)
    world.approve()

    resume_in_worker(world.so, deep_agent(world, on_disk(world)))
    with Worker(world.so).in_background():
        eventually(lambda: statuses(world) == ["finished"] * 2)

    assert world.started == [REFUNDED]


@pytest.mark.parametrize("agent", SUB_AGENTS)
def test_only_the_main_agents_answer_is_verified_and_it_is_withheld(world, agent):
    world.script = {"Refund A1": [[task(agent)], "We promise gold."], "Pay back": ["No need."]}
    made = deep_agent(world, verify=True)

    shown = repr(list(made.stream(ASK, THREAD, stream_mode=MODES, subgraphs=True)))

    assert "gold" not in shown
    assert world.approve().result == "We promise gold."
    state = made.invoke(None, THREAD)
    assert [each.text for each in state["messages"]][-2:] == ["No need.", "We promise gold."]


def test_a_new_message_leaves_a_sub_agents_review_waiting(world):
    world.script = {
        "Refund A1": [[task("billing")]],
        "Pay back": [[SMALL], [LARGE], "Paid back."],
        "Any news": ["Not yet."],
        "has decided": [[task("billing")], "It is paid."],
    }
    agent = deep_agent(world)
    agent.invoke(ASK, THREAD)

    assert answer(agent.invoke({"messages": ["Any news"]}, THREAD)) == "Not yet."
    assert "Do not ask for it again" in world.told("tool")[0]
    world.approve()

    assert answer(agent.invoke(None, THREAD)) == "It is paid."
    assert world.started == [("refund", "B2", 60), REFUNDED]


def test_a_deep_agent_withdraws_the_call_of_its_sub_agent(world):
    delegating(world)
    agent = deep_agent(world)
    agent.invoke(ASK, THREAD)
    [review] = world.so.reviews.list()
    world.script |= forgets(review.id) | {"has decided": [[task("billing")], "It is not paid."]}

    state = agent.invoke({"messages": ["Forget it"]}, THREAD)

    assert (answer(state), world.so.reviews.get(review.id).withdrawn_by) == ("Dropped.", "agent")
    assert (set(statuses(world)), world.started) == ({"finished"}, [])


def test_a_compiled_sub_agent_needs_a_gate_of_its_own(world):
    def with_payer(*middleware):
        payer = create_agent(Model(world=world, agent="payer"), world.tools, middleware=middleware)
        return deep_agent(
            world, more=[{"name": "payer", "description": "Pays.", "runnable": payer}]
        )

    world.script = {"Refund A1": [[task("payer")], "All done."], "Pay back": [[LARGE], "Paid."]}
    with pytest.raises(Invalid, match="with no gate"):
        with_payer().invoke(ASK, THREAD)
    assert world.started == []

    agent = with_payer(SignoffMiddleware(world.so))
    agent.invoke(ASK, THREAD)
    assert world.approve().agent == "payer"
    assert (answer(agent.invoke(None, THREAD)), world.started) == ("All done.", [REFUNDED])
