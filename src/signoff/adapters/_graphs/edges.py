"""The edges of a graph that has a node for its final answer."""

import copy
from collections import defaultdict
from typing import Any

from langchain_core.runnables import Runnable
from langgraph.graph import END, START

from signoff.adapters._graphs import answers, drafts, watching
from signoff.adapters._graphs.internals import BranchSpec, RunnableCallable
from signoff.adapters._graphs.layout import Builder, Config, Layout
from signoff.adapters._graphs.messages import messages_of
from signoff.adapters._graphs.nodes import Step, Watched
from signoff.adapters._graphs.runs import Visit, uncatchable

_SHORTCUT = "nothing to review"


def rerouted(builder: Builder, layout: Layout) -> Builder:
    """A copy of the builder, whose edges see drafts. An agent's lead to our node only at need."""
    if not (layout.key and layout.answers):
        return builder
    twin = copy.copy(builder)
    twin.branches = defaultdict(dict, {n: dict(edges) for n, edges in builder.branches.items()})
    if layout.exit:
        _put_last(twin, layout.exit)
    for node in twin.branches.keys() - {START, layout.exit}:
        for name, edge in twin.branches[node].items():
            ends = edge.ends or {}
            exits = [key for key, target in ends.items() if target == layout.exit]
            path = _Edge(layout, edge.path, exits)
            twin.branches[node][name] = edge._replace(
                path=path, ends={**ends, _SHORTCUT: END} if exits else edge.ends
            )
    return twin


def _put_last(builder: Builder, ours: str) -> None:
    """The last middleware's `after_agent` comes first, so the others could change its answer."""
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


class _Edge(Watched):
    def __init__(self, layout: Layout, path: Runnable[Any, Any], exits: list[Any]) -> None:
        super().__init__(layout, path)
        self._exits = exits

    def _step(self, input: Any, config: Config) -> Step:
        return _Choice(self._layout, input, config, self._exits)


class _Choice(Step):
    def __init__(self, layout: Layout, input: Any, config: Config, exits: list[Any]) -> None:
        super().__init__(input, config)
        self._gate, self._state, self._exits = layout.answers[0], input, exits
        key = layout.key or ""
        if any(map(drafts.is_blank, messages := messages_of(input, key))):
            with watching.under(config), uncatchable():
                saved = Visit(self._gate, input).load()
            self.input = drafts.reveal(input, messages, key, saved)
            self.config = watching.muted(config, [])

    def ended(self, output: Any) -> Any:
        """A visit to our node would be one more step, checkpoint and update in each stream."""
        if output not in self._exits:
            return output
        with watching.under(self.config), uncatchable():
            return _SHORTCUT if answers.let_through(self._gate, self._state) else output
