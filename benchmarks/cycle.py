"""Cycles a second, against LangChain with a human in the loop.

A cycle is one new run with an instant scripted model: an idempotent lookup, a gated refund, the
pause, finding and approving the review, the resume, and the final answer. The contestants take
turns in short rounds, each on a database of its own that syncs every commit, and a figure is the
median round. The peer is `create_agent` with `HumanInTheLoopMiddleware` at `durability="sync"`.
The adapter is that same agent, checkpointer and durability with `SignoffMiddleware` in its place,
and Signoff's store in a second database. The floor makes as many commits as Signoff's own agent
does, each of one small row, in raw SQL.
"""

import itertools
import sqlite3
import statistics
import time
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from pathlib import Path

import common

from signoff import Signoff
from signoff.testing import ScriptedModel

SCRIPT = [("lookup", {"order": "A1"}), ("refund", {"order": "A1", "amount": 250}), "Refunded."]
TARGETS = {"sqlite": 3, "postgres": 2.5}
PEER = "LangChain with its middleware"
ADAPTER = "LangChain with Signoff's adapter"
paid = itertools.count()


def lookup(order: str) -> str:
    """Look up an order."""
    return "It cost 250."


def refund(order: str, amount: float) -> str:
    """Refund an order."""
    return f"Refund {next(paid)} is made."


def cycle_on(so):
    tools = [so.tool(lookup, idempotent=True), so.tool(refund, review="args.amount > 100")]
    model = ScriptedModel(*SCRIPT)
    agent = so.agent("support", model=model, tools=tools)

    def cycle():
        id = agent.start("Refund order A1").id
        [review] = so.reviews.list(run=id)
        so.reviews.approve(review.id, by="ana")
        model.requests.clear()
        return agent.resume(id).output

    return cycle


@contextmanager
def signoff(url):
    with Signoff(url) as so:
        yield cycle_on(so)


@contextmanager
def langchain(url, durability):
    import peer
    from langchain.agents import create_agent
    from langchain.agents.middleware import HumanInTheLoopMiddleware

    gate = HumanInTheLoopMiddleware(interrupt_on={"refund": True})
    with peer.checkpointer(url) as saver:
        model, tools = peer.Scripted(replies=SCRIPT), [lookup, refund]
        agent = create_agent(model, tools, middleware=[gate], checkpointer=saver)
        yield graph_cycle(agent, {"decisions": [{"type": "approve"}]}, durability)


@contextmanager
def adapter(url):
    import peer
    from langchain.agents import create_agent

    from signoff.adapters.langchain import SignoffMiddleware

    kind = "sqlite" if url.startswith("sqlite") else "postgres"
    with common.store(kind) as store, Signoff(store) as so, peer.checkpointer(url) as saver:
        options = {"lookup": {"idempotent": True}, "refund": {"review": "args.amount > 100"}}
        gate = SignoffMiddleware(so, tools=options)
        model, tools = peer.Scripted(replies=SCRIPT), [lookup, refund]
        agent = create_agent(model, tools, middleware=[gate], checkpointer=saver, name="support")
        threads = itertools.count()

        def cycle():
            config = {"configurable": {"thread_id": str(next(threads))}}
            paused = agent.invoke({"messages": "Refund order A1"}, config, durability="sync")
            [review] = so.reviews.list(run=paused["__interrupt__"][0].value["run"])
            so.reviews.approve(review.id, by="ana")
            return agent.invoke(None, config, durability="sync")["messages"][-1].content

        yield cycle


@contextmanager
def bare_graph(url):
    import peer
    from langchain_core.messages import ToolMessage
    from langgraph.graph import END, START, MessagesState, StateGraph
    from langgraph.types import interrupt

    def act(state):
        [call] = state["messages"][-1].tool_calls
        if call["name"] == "refund":
            interrupt(call)
        result = {"lookup": lookup, "refund": refund}[call["name"]](**call["args"])
        return {"messages": [ToolMessage(result, tool_call_id=call["id"])]}

    graph = StateGraph(MessagesState)
    graph.add_node("think", lambda state: {"messages": [peer.reply(SCRIPT, state["messages"])]})
    graph.add_node("act", act).add_edge(START, "think").add_edge("act", "think")
    graph.add_conditional_edges("think", lambda s: "act" if s["messages"][-1].tool_calls else END)
    with peer.checkpointer(url) as saver:
        yield graph_cycle(graph.compile(checkpointer=saver), True, "sync")


def graph_cycle(graph, approval, durability):
    from langgraph.types import Command

    threads = itertools.count()

    def cycle():
        config = {"configurable": {"thread_id": str(next(threads))}}
        graph.invoke({"messages": "Refund order A1"}, config, durability=durability)
        assert graph.get_state(config).interrupts
        done = graph.invoke(Command(resume=approval), config, durability=durability)
        return done["messages"][-1].content

    return cycle


@contextmanager
def floor(url, commits):
    if url.startswith("sqlite"):
        database = sqlite3.connect(url.removeprefix("sqlite:///"), isolation_level=None)
        database.executescript("PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL")
    else:
        import psycopg

        database = psycopg.connect(url, autocommit=True)
    database.execute("CREATE TABLE rows (content TEXT)")

    def cycle():
        for _ in range(commits):
            database.execute(f"INSERT INTO rows VALUES ('{'x' * 200}')")
        next(paid)
        return SCRIPT[-1]

    with closing(database):
        yield cycle


def commits_of_a_cycle():
    """SQLite's log has a frame for each page that is written, and marks those that commit."""
    with common.store("sqlite") as url, Signoff(url) as so:
        cycle, path = cycle_on(so), url.removeprefix("sqlite:///")
        cycle()
        with closing(sqlite3.connect(path)) as database:
            database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
            cycle()
            log = Path(f"{path}-wal").read_bytes()
    frames = range(32, len(log), 24 + int.from_bytes(log[8:12]))
    return sum(any(log[start + 4 : start + 8]) for start in frames)


def rates(cycles, rounds, size):
    """The median cycles a second of each, after a round to warm up."""
    took = {name: [] for name in cycles}
    for _, (name, cycle) in itertools.product(range(rounds + 1), cycles.items()):
        before, began = next(paid), time.perf_counter()
        answers = {cycle() for _ in range(size)}
        took[name].append(time.perf_counter() - began)
        assert (answers, next(paid)) == ({SCRIPT[-1]}, before + size + 1)
    return {name: size / statistics.median(times[1:]) for name, times in took.items()}


def main():
    parser = common.parser(__doc__)
    parser.add_argument("--rounds", type=int, default=15)
    parser.add_argument("--cycles", type=int, default=20, help="in each round")
    options, commits = parser.parse_args(), commits_of_a_cycle()
    contestants = {
        "Signoff": signoff,
        PEER: partial(langchain, durability="sync"),
        'the same at durability="exit"': partial(langchain, durability="exit"),
        ADAPTER: adapter,
        "a minimal LangGraph graph": bare_graph,
        f"the floor, {commits} commits": partial(floor, commits=commits),
    }
    for kind in options.stores:
        with ExitStack() as stack:
            cycles = {
                name: stack.enter_context(make(stack.enter_context(common.store(kind))))
                for name, make in contestants.items()
            }
            measured = rates(cycles, options.rounds, options.cycles)
        for name, rate in measured.items():
            common.report(f"{kind}: {name}", rate, "cycles a second")
        ratio = measured["Signoff"] / measured[PEER]
        common.report(f"{kind}: Signoff against the peer", ratio, "times", at_least=TARGETS[kind])
        ratio = measured[PEER] / measured[ADAPTER]
        common.report(f"{kind}: the adapter's time against the peer's", ratio, "times", at_most=1.5)
    common.finish()


if __name__ == "__main__":
    main()
