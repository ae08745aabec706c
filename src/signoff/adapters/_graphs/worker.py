"""Resumes a graph in a worker, with its original caller's settings."""

import asyncio
import inspect
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from signoff import Invalid, Run, Signoff, Unavailable, Unconfirmed
from signoff._executor.modes import in_thread
from signoff.adapters._graphs import resuming
from signoff.adapters._graphs.agent import GraphAgent
from signoff.adapters._graphs.compiling import dependents, layout_of
from signoff.adapters._graphs.layout import Graph
from signoff.adapters._graphs.state import GraphTurn
from signoff.adapters._graphs.threads import FOR_RUN
from signoff.adapters._setup import check_first
from signoff.adapters._values import Json


def resume_in_worker(so: Signoff, graph: Graph, *agents: str, **options: Any) -> None:
    """Let `signoff worker` resume a graph, on the thread of each run that can go on.

    The caller's `configurable` and `context` are restored, and `ainvoke` is used if the caller's
    call was async. `options` go to `invoke`. Their `config` and `context`, which may be functions
    of the `Run`, supply what is not stored: credentials, and objects such as a connection.
    `agents` names any sub-agent that is made later than this call, or has its own checkpointer.
    """
    check_first(so, "resume_in_worker(so, graph)")
    _check_options(graph, options)
    layout = layout_of(graph)
    known = [gate.agent for gate in layout.all_gates()] if layout else [graph.get_name()]
    if not (names := {*agents, *filter(None, known)}):
        raise Invalid("A worker finds an agent's runs by its name. Give `create_agent` a `name`.")
    if layout:
        layout.options = options

    async def resume(id: str) -> None:
        root, saved = await in_thread(_root, so, id)
        # The sub-agent was called by another agent, so resume that one.
        if root.id != id and root.agent not in {*names, None}:
            if root.agent not in so._resumers:
                raise Unavailable(f"This worker does not have {root.agent}, which called it.")
            await so._resumers[root.agent](root.id)
            return
        thread = saved.get("thread", root.conversation)
        # A turn that has ended has left its thread to a later turn, which this must not run.
        if thread is None or root.status in ("finished", "cancelled") or saved.get("left"):
            return
        if layout and "prompt" in saved:  # A chat began it.
            with suppress(Unconfirmed):  # A rejected answer has finished the run.
                await GraphAgent(graph, layout, layout.gates[0]).aresume(root.id)
            return
        awaitable, given = await resuming.prepare(graph, options, root, saved)
        given["config"]["configurable"][FOR_RUN] = root.id
        if saved.get("caller", {}).get("async"):
            await awaitable.ainvoke(None, **given)
        else:
            await asyncio.to_thread(lambda: graph.invoke(None, **given))

    for agent in sorted(names | (dependents.get(so, set()) - so._resumers.keys())):
        so.resumer(agent, resume)


def _check_options(graph: Graph, options: Json) -> None:
    """Refuse unknown options, which `invoke` would silently ignore."""
    known = {
        *inspect.signature(graph.invoke).parameters,
        *inspect.signature(graph.stream).parameters,
    }
    if unknown := options.keys() - known:
        raise Invalid(f"`invoke` has no option {min(unknown)!r}. Give `config` or `context`, say.")
    if not (callable(config := options.get("config") or {}) or isinstance(config, Mapping)):
        raise Invalid("`config` must be a dict, or a function of the `Run` that gives one.")


def _root(so: Signoff, id: str) -> tuple[Run, Json]:
    root = so.runs.family(id)[0]
    return root, GraphTurn(so, root.id).load()
