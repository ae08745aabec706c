"""Prepares to run a graph for a stored turn, with its original caller's settings."""

import asyncio
import copy
import inspect
from functools import partial

from langgraph.checkpoint.base import BaseCheckpointSaver

from signoff import Invalid, Run
from signoff.adapters._graphs import callers
from signoff.adapters._graphs.layout import Graph
from signoff.adapters._graphs.unfinished import is_queued
from signoff.adapters._values import Json

_NOT_THE_CALLERS = ("source", "step", "parents", "writes", "run_id")


async def prepare(graph: Graph, options: Json, run: Run, saved: Json) -> tuple[Graph, Json]:
    """The graph in a form that can be awaited, and the arguments for its `invoke`."""
    thread: str = saved.get("thread") or run.conversation or run.id
    given = {
        name: value(run) if name in ("config", "context") and inspect.isroutine(value) else value
        for name, value in options.items()
    }
    awaitable, metadata = await _awaitable(graph, thread), {}
    if not is_queued(saved):
        state = await awaitable.aget_state({"configurable": {"thread_id": thread}})
        metadata = dict(state.metadata or {})
    given |= _as_called(saved, given, metadata)
    given["config"]["configurable"] |= {"thread_id": thread}
    return awaitable, given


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
