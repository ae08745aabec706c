"""The saved state of a graph's run, and the copy of it that an invocation works on.

Nearly every node reads or changes that state. So a node changes the copy, and sends it to the store
in one request with its messages and lookups. The store accepts it only if the copy was up to date.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from signoff import Signoff
from signoff._core.turns import Lookup, Rewind, TurnSummary, TurnView
from signoff._tools.tool import Tool
from signoff.adapters._calls import ToolCall
from signoff.adapters._turn import Turn
from signoff.adapters._turn_record import NO_COPY, shown_to_reviewers
from signoff.adapters._values import Json, Message, as_json

Change = Callable[[Json], None]
"""Changes a state in place. It may be called again with a newer state, so it does nothing else."""


@dataclass
class RunCopy:
    """The last known state of a run. The defaults describe a run that has saved nothing yet."""

    state: Json | None = None
    version: int = 0
    rewinds: list[Rewind] = field(default_factory=list)
    messages: list[Message] = field(default_factory=list)
    """The messages that the store is known to have, which need not be sent again."""
    deferred: list[Change] = field(default_factory=list)
    """Changes that go to the store with the next update."""


class GraphTurn(Turn):
    view: TurnView
    """The store's answer to the latest `try_update`."""
    on_finish: Callable[[Any], None] | None = None
    _lookup: tuple[Tool, str, Lookup] | None = None

    def __init__(self, *given: Any, copy: RunCopy | None = None, **options: Any) -> None:
        super().__init__(*given, **options)
        self.copy = copy or RunCopy()

    @property
    def saved(self) -> Json:
        """The last known state. Do not change it in place."""
        return self.copy.state or {"run": self.id}

    @property
    def is_rewound(self) -> bool:
        """Whether a person has rewound the run, and the graph has yet to go back."""
        return len(self.copy.rewinds) > int(self.saved.get("rewinds", 0))

    @property
    def answer_may_be_held(self) -> bool:
        return self.view.possible_actions[0].holds

    def try_update(
        self,
        messages: list[Message] | None = None,
        change: Change | None = None,
        call: ToolCall | None = None,
    ) -> bool:
        """Store messages and a change, or else refresh an outdated copy and return False.

        The same request looks up `call`, and the next attempt at that call uses the answer.
        """
        copy = self.copy
        shown = copy.messages if messages is None else shown_to_reviewers(messages)
        # A rewind to a message must restore the state as it was changed before that message.
        if copy.deferred and shown != copy.messages and not self.try_update():
            return False
        state = self._changed(*copy.deferred, *filter(None, [change]))
        tools = [self.define(), *([self.define(call.tool)] if call else [])]
        self.view = view = self.update(
            [] if shown == copy.messages else shown,
            tools=tools,
            call=call,
            state=None if state == self.saved else state,
            state_version=copy.version,
            rewinds=len(copy.rewinds),
            reads_directions=messages is not None,
        )
        if view.applied or len(view.rewinds) != len(copy.rewinds):
            copy.deferred.clear()
        copy.version, copy.rewinds = view.state_version, view.rewinds
        copy.state = state if view.applied else self._own(view.state)
        copy.messages = shown if view.applied and view.status != "finished" else []
        if call:
            self._lookup = (
                tools[1],
                call.key,
                Lookup(possible_actions=view.possible_actions[1], call=view.call),
            )
        return view.applied

    def change(self, change: Change | None = None) -> None:
        """Make a change now. Deferred changes are stored with it, or dropped after a rewind."""
        while self.copy.deferred or (change and self._changed(change) != self.saved):
            if self.try_update(change=change):
                return

    def load(self) -> Json:
        """Read the state from the store. Unlike `try_update`, this also works for an erased run."""
        self.change()
        self.copy.state, self.copy.version = self._own(self.so.calls.load(self.id)), NO_COPY
        return self.saved

    @contextmanager
    def saving(self) -> Iterator[Json]:
        """Load the state, and save it after the block.

        Use this for a change that has side effects, and so must not be repeated.
        """
        yield (state := as_json(self.load()))
        if (state := as_json(state)) != self.saved:
            self.so.calls.save(self.id, state)
            self.copy.state = state

    def finish(self, output: Any = None) -> None:
        super().finish(output)
        if self.on_finish:
            self.on_finish(as_json(output))

    def _look_up(self, tool: Tool, tool_call: ToolCall) -> Lookup:
        known, self._lookup = self._lookup, None
        if known and known[:2] == (tool, tool_call.key):
            return known[2]
        return super()._look_up(tool, tool_call)

    def _changed(self, *changes: Change) -> Json:
        if not changes:
            return self.saved
        state: Json = as_json(self.saved)  # A deep copy.
        for change in changes:
            change(state)
        changed: Json = as_json(state)
        return changed

    def _own(self, state: Json | None) -> Json | None:
        """Discard the previous turn's state, which a run with none of its own is given."""
        return state if state and state.get("run") == self.id else None


class ListedTurn(GraphTurn):
    """A turn from a listing of its thread's runs, with its state at the time of the listing."""

    def __init__(self, so: Signoff, summary: TurnSummary) -> None:
        super().__init__(so, summary.id)
        self.summary = summary
        self.copy = RunCopy(self._own(summary.state), summary.state_version, summary.rewinds)
