"""Resumes a graph in a worker, with its original caller's settings."""

import asyncio
import copy
import inspect
from collections.abc import Mapping
from functools import partial
from typing import Any

from langgraph.checkpoint.base import BaseCheckpointSaver

from signoff import Invalid, Run, Signoff, Unavailable
from signoff.adapters._graphs import callers
from signoff.adapters._graphs.compiling import dependents, layout_of
from signoff.adapters._graphs.layout import Graph
from signoff.adapters._graphs.state import GraphTurn
from signoff.adapters._graphs.threads import FOR_RUN
from signoff.adapters._setup import check_first
from signoff.adapters._values import Json

_NOT_THE_CALLERS = ("source", "step", "parents", "writes", "run_id")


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

    async def resume(id: str) -> None:
        root, saved = await asyncio.to_thread(_root, so, id)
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
        given = {
            name: value(root)
            if name in ("config", "context") and inspect.isroutine(value)
            else value
            for name, value in options.items()
        }
        awaitable = await _awaitable(graph, thread)
        state = await awaitable.aget_state({"configurable": {"thread_id": thread}})
        given |= _as_called(saved, given, dict(state.metadata or {}))
        given["config"]["configurable"] |= {"thread_id": thread, FOR_RUN: root.id}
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


def _as_called(saved: Json, given: Json, metadata: Json) -> Json:
    config = dict(given.get("config") or {})
    # A checkpoint's metadata has the plain values of its caller's `configurable`.
    plain = {
        name: value
        for name, value in metadata.items()
        if name not in _NOT_THE_CALLERS and isinstance(value, str | int | float)
    }
    if "caller" not in saved:
        return {"config": config | {"configurable": plain | config.get("configurable", {})}}
    config, context = callers.restored(saved["caller"], config, given.get("context"), plain)
    return {"config": config, "context": context}


async def _awaitable(graph: Graph, thread: str) -> Graph:
    """The graph with a checkpointer that can be awaited.

    A worker sets up its graphs outside any event loop, so their checkpointers are often sync.
    """
    saver = graph.checkpointer
    if not isinstance(saver, BaseCheckpointSaver):
        raise Invalid("A worker cannot resume a graph that has no checkpointer. Give it one.")
    try:
        await saver.aget_tuple({"configurable": {"thread_id": thread}})
    except NotImplementedError:
        threaded = copy.copy(saver)
        for name, _ in inspect.getmembers(BaseCheckpointSaver, inspect.iscoroutinefunction):
            if clone := getattr(saver, name.removeprefix("a"), None):
                setattr(threaded, name, partial(asyncio.to_thread, clone))
        return graph.copy({"checkpointer": threaded})
    return graph
