"""`so.runs`: reading and steering runs."""

import builtins
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any, Literal, overload

from signoff._backends.protocol import Backend
from signoff._core import values
from signoff._core.errors import Forbidden, Invalid
from signoff._core.records import Run, RunStatus
from signoff._core.reviewing import Actor
from signoff._core.values import Args
from signoff._tools.tool import Tool, tool_of

Ids = list[str]


class Runs:
    """`hold`, `release` and `cancel` act on a run and its child runs, and return the run.

    With `agent=` in place of an id, they act on all of that agent's unfinished runs, and return
    their ids. Steering that would change nothing, such as the same goal again, raises `Conflict`.
    """

    def __init__(self, backend: Backend, tools: Mapping[str, Tool]) -> None:
        self._backend, self._tools = backend, tools

    def list(
        self,
        status: RunStatus | Literal["all"] | None = None,
        conversation: str | None = None,
        limit: int = 100,
        after: str | None = None,
    ) -> builtins.list[Run]:
        """Oldest first. `after` is the last id seen."""
        return self._backend.list_runs(status, conversation, limit, after)

    def get(self, id: str) -> Run:
        return self._backend.get_run(id)

    def family(self, id: str) -> builtins.list[Run]:
        """The top-level run that this belongs to, then all child runs, each after its parent."""
        return self._backend.get_run_family(id)

    def finish(self, id: str, output: Any = None) -> Run:
        """End a run that was not entered with `so.run`, and void its unused approvals.

        While a review blocks the run, it stays paused.
        """
        stored = values.plain(output, "the run's output", self._backend.limits, "result")
        return self._backend.finish_run(id, stored)

    @overload
    def hold(self, id: str, *, by: str, comment: str | None = None) -> Run: ...
    @overload
    def hold(self, *, agent: str, by: str, comment: str | None = None) -> Ids: ...
    def hold(
        self,
        id: str | None = None,
        *,
        agent: str | None = None,
        by: str,
        comment: str | None = None,
    ) -> Run | Ids:
        """Let no further call through until `release`. An agent's new runs start on hold."""
        return _run_or_agent(
            self._backend.hold_run, self._backend.hold_agent, id, agent, by, comment
        )

    @overload
    def release(self, id: str, *, by: str, comment: str | None = None) -> Run: ...
    @overload
    def release(self, *, agent: str, by: str, comment: str | None = None) -> Ids: ...
    def release(
        self,
        id: str | None = None,
        *,
        agent: str | None = None,
        by: str,
        comment: str | None = None,
    ) -> Run | Ids:
        """Lift a run's own hold, or an agent's. Neither lifts the other.

        For an agent, it returns the runs that are no longer held at all. Releasing a failed run
        makes a worker try it again.
        """
        return _run_or_agent(
            self._backend.release_run, self._backend.release_agent, id, agent, by, comment
        )

    @overload
    def cancel(self, id: str, *, by: str, comment: str | None = None) -> Run: ...
    @overload
    def cancel(self, *, agent: str, by: str, comment: str | None = None) -> Ids: ...
    def cancel(
        self,
        id: str | None = None,
        *,
        agent: str | None = None,
        by: str,
        comment: str | None = None,
    ) -> Run | Ids:
        """End a run permanently. A call that has already started finishes and is recorded."""
        return _run_or_agent(
            self._backend.cancel_run, self._backend.cancel_agent, id, agent, by, comment
        )

    def guide(
        self, id: str, text: str, *, by: str, priority: int = 0, broadcast: bool = False
    ) -> Run:
        """Give the agent an instruction for the rest of the run.

        If instructions conflict, the higher priority wins, and then the later one. `broadcast`
        also sends it to the other unfinished runs in the same tree or conversation.
        """
        return self._backend.guide_run(id, Actor(by), text, priority, broadcast)

    def rewind(
        self,
        id: str,
        step: int,
        *,
        tool: str | Callable[..., Any] | None = None,
        args: Args | None = None,
        by: str,
        comment: str | None = None,
    ) -> Run:
        """Redo `step` and all later steps. `tool` and `args` replace those of the call at `step`.

        Without them the call is repeated as recorded, including any reviewer's edit. Nothing is
        undone: the run's `effects` list the calls that have already taken effect.
        """
        name = tool if tool is None or isinstance(tool, str) else tool_of(tool).name
        if isinstance(name, str) and name in self._tools:
            # A reviewer's token may not define tools. The stored definition is then used.
            with suppress(Forbidden):
                self._backend.define_tools([self._tools[name].spec])
        return self._backend.rewind_run(id, Actor(by), step, name, args, comment)

    def set_goal(self, id: str, goal: str, *, by: str) -> Run:
        """Cancel the waiting calls and have the agent plan again, with what it has learned.

        A workflow takes a new goal only if its code has read `run.goal`.
        """
        return self._backend.set_goal(id, Actor(by), goal)

    def erase(
        self,
        id: str | None = None,
        *,
        conversation: str | None = None,
        by: str,
        comment: str | None = None,
    ) -> Ids:
        """Permanently erase the content of an ended run and its child runs, or of a conversation.

        Returns the ids of the runs that it erased. Their audit trail still verifies, and their
        business keys stay taken. `comment` is kept, so put nothing personal in it.
        """
        if (id is None) == (conversation is None):
            raise Invalid("Give a run's id, or a conversation for all its runs, but not both.")
        if conversation is not None:
            return self._backend.erase_conversation(conversation, Actor(by), comment)
        return self._backend.erase_run(str(id), Actor(by), comment)


def _run_or_agent(
    on_run: Callable[[str, Actor, str | None], Run],
    on_agent: Callable[[str, Actor, str | None], Ids],
    id: str | None,
    agent: str | None,
    by: str,
    comment: str | None,
) -> Run | Ids:
    if id is not None and agent is None:
        return on_run(id, Actor(by), comment)
    if agent is not None and id is None:
        return on_agent(agent, Actor(by), comment)
    raise Invalid("Give a run's id, or an agent's name for all its runs, but not both.")
