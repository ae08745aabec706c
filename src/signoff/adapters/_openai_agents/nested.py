"""Runs of the OpenAI Agents SDK that start inside a tool, as those of `Agent.as_tool` do."""

from collections import Counter
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from contextvars import ContextVar
from typing import Any

from agents import Agent, ModelResponse, RunState, Usage

from signoff import Call, Invalid, Paused
from signoff._executor.modes import in_thread
from signoff.adapters._calls import OfferedTool, stops_the_run
from signoff.adapters._openai_agents.run import Event, GatedRun, current
from signoff.adapters._values import short_hash

next_run_owner: ContextVar["GatedRun | SubAgents | None"] = ContextVar(
    "signoff_openai", default=None
)
"""The gated run or call that the SDK's next run belongs to.

With None, as in a guardrail, that run is not gated.
"""


class SubAgents:
    """The sub-agents that one call starts. Each has a child run, which holds its state."""

    def __init__(self, above: GatedRun, tool: OfferedTool, call: Call, is_answer: bool) -> None:
        """`call` is already done if the first release approved it.

        `is_answer` says whether the tool's result may end the parent's run.
        """
        self._above, self._tool, self._call, self._is_answer = above, tool, call, is_answer
        self._counts: Counter[str] = Counter()
        self._runs: list[GatedRun] = []
        self._ready: tuple[RunState[Any], ModelResponse | None, Usage | None] | None = None
        self.outputs: dict[GatedRun, Any] = {}
        """What each run returned or raised."""

    @property
    def held(self) -> list[Event]:
        return [event for run in self._runs for event in run.held]

    def begin(self, agent: Agent[Any]) -> GatedRun:
        """Load or create the child run for an agent. This blocks."""
        self._counts[agent.name] += 1
        self._runs.append(run := self._load(agent, self._counts[agent.name]))
        return run

    async def look_ahead(self, agent: Agent[Any], context: Any) -> None:
        """Load a sub-agent's state in advance, since a streamed run starts without an await."""
        if self._above.is_resumed:
            run = await in_thread(self._load, agent, 1)
            if run.is_resumed:
                self._ready = await run.restored(agent, context), run.known_reply, run.usage

    def streamed(self, run: GatedRun) -> RunState[Any] | None:
        """The saved state that a streamed run resumes from, if it has one."""
        if run.gives_held_result:
            raise Invalid(
                f"A person may have to see the result of {self._tool.name} first, and streaming "
                f"{run.agent} would show it sooner. Drop `on_stream`, or use `Runner.run`."
            )
        if run.is_resumed and self._ready is None:
            raise Invalid(
                f"{self._tool.name} streams {run.agent} by itself, so that cannot go on after a "
                "pause. Use `Runner.run` there, or `as_tool` with `on_stream`."
            )
        state, run.known_reply, run.usage = self._ready or (None, None, None)
        return state

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        token = next_run_owner.set(self)
        try:
            yield
        except Paused:
            for run in self._runs:
                await run.note_pause()
            raise
        except Exception as error:
            for run in self._runs:
                self.outputs.setdefault(run, error)
            await self._finish(is_over=not stops_the_run(error))
            raise
        else:
            # Finish them only now, since the tool may pause after one of them and run it again on
            # resume.
            await self._finish()
        finally:
            next_run_owner.reset(token)

    async def _finish(self, is_over: bool = True) -> None:
        """End the child runs.

        Unless the tool's call `is_over`, none is finished, since only an unfinished or a failed run
        can be resumed.
        """
        for run in self._runs:
            if isinstance(output := self.outputs.get(run), Exception):
                await run.fail(output)
            elif is_over:
                await run.finish()
                await in_thread(run.turn.finish, output)

    def _load(self, agent: Agent[Any], number: int) -> GatedRun:
        above, call = self._above, self._call
        id = f"run-{short_hash(call.run_id, call.step, agent.name, number)}"
        turn = above.child(id, agent.name, call.run_id)
        turn.raise_if_cancelled(turn.load())
        if not turn.saved:
            turn.saved = {"state": None, "prompt": True, "draft": None, "batch": 0, "drafts": 0}
            turn.update(state=turn.saved)
        turn.run_options = {}
        turn.may_hold_answer = False  # Its answer is only the result of a call.
        turn.apply_rewinds()
        run = GatedRun(turn, above.team, above)
        is_held = self._is_answer and above.may_hold_answer
        run.gives_held_result = is_held or above.active.could_hold(self._tool)
        run.load()
        return run


def running() -> GatedRun:
    if (run := current.get()) is None:
        raise Invalid("This tool is part of a gated run. Call the agent's own tool instead.")
    return run
