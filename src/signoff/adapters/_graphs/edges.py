"""Wraps the edges of a graph that has a node for its final answer."""

import copy
from collections import defaultdict
from typing import Any

from langchain_core.runnables import Runnable
from langgraph.graph import END, START

from signoff.adapters._graphs import answers, callbacks, held_answers
from signoff.adapters._graphs.internals import BranchSpec, RunnableCallable
from signoff.adapters._graphs.layout import Builder, Config, Layout
from signoff.adapters._graphs.messages import messages_of
from signoff.adapters._graphs.nodes import NodeCall, WrappedNode
from signoff.adapters._graphs.visits import Visit, uncatchable

_SHORTCUT = "nothing to review"


def rerouted(builder: Builder, layout: Layout) -> Builder:
    """A copy of the builder whose edges see the real drafts.

    In an agent, they lead to our answer node only if the answer needs it.
    """
    if not (layout.key and layout.answers):
        return builder
    clone = copy.copy(builder)
    clone.branches = defaultdict(dict, {n: dict(edges) for n, edges in builder.branches.items()})
    if layout.exit:
        _put_last(clone, layout.exit)
    for node in clone.branches.keys() - {START, layout.exit}:
        for name, edge in clone.branches[node].items():
            ends = edge.ends or {}
            exits = [key for key, target in ends.items() if target == layout.exit]
            path = _Edge(layout, edge.path, exits)
            clone.branches[node][name] = edge._replace(
                path=path, ends={**ends, _SHORTCUT: END} if exits else edge.ends
            )
    return clone


def _put_last(builder: Builder, ours: str) -> None:
    """Move our `after_agent` node to the end.

    LangChain runs the last middleware's first, so the others could change an answer after its
    review.
    """
    [own] = builder.branches[ours].values()
    after = [each for each in (own.ends or {}).values() if each.endswith(".after_agent")]
    following = after[0] if after else END

    def moved(source: str, target: str) -> str:
        if source == ours:
            return END if target == following else target
        if source.endswith(".after_agent"):
            return ours if target == END else target
        return following if after and target == ours else target

    for source, edges in builder.branches.items():
        for name, edge in edges.items():
            ends = edge.ends and {key: moved(source, to) for key, to in edge.ends.items()}
            edges[name] = edge._replace(ends=ends)
    fixed = {(source, moved(source, target)) for source, target in builder.edges}
    builder.edges = {edge for edge in fixed if edge[1] != ours}
    for source, _ in fixed - builder.edges:
        path = RunnableCallable(lambda _: ours, trace=False)
        builder.branches[source][ours] = BranchSpec(path, {ours: ours})


class _Edge(WrappedNode):
    def __init__(self, layout: Layout, path: Runnable[Any, Any], exits: list[Any]) -> None:
        super().__init__(layout, path)
        self._exits = exits

    def _step(self, input: Any, config: Config) -> NodeCall:
        return _Choice(self._layout, input, config, self._exits)


class _Choice(NodeCall):
    def __init__(self, layout: Layout, input: Any, config: Config, exits: list[Any]) -> None:
        super().__init__(input, config)
        self._gate, self._state, self._exits = layout.answers[0], input, exits
        key = layout.key or ""
        if any(map(held_answers.is_blank, messages := messages_of(input, key))):
            with callbacks.using(config), uncatchable():
                saved = Visit(self._gate, input).load()
            self.input = held_answers.reveal(input, messages, key, saved)
            self.config = callbacks.muted(config, [])

    def ended(self, output: Any) -> Any:
        """Skip our answer node if possible, since it would add a step and a checkpoint."""
        if output not in self._exits:
            return output
        with callbacks.using(self.config), uncatchable():
            return _SHORTCUT if answers.can_skip_answer_node(self._gate, self._state) else output
