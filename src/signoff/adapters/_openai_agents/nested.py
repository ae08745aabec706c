"""Runs of the OpenAI Agents SDK that start inside a tool, as those of `Agent.as_tool` do."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from contextvars import ContextVar
from typing import Any

from agents import Agent, ModelResponse, RunState, Usage

from signoff import Call, Invalid, Paused
from signoff.adapters._calls import Offer, stops_the_run
from signoff.adapters._openai_agents.run import Event, GatedRun, current
from signoff.adapters._values import short_hash

starter: ContextVar["GatedRun | SubAgents | None"] = ContextVar("signoff_openai", default=None)
"""What the next run of the SDK is part of. With None, as in a guardrail, it is left alone."""


class SubAgents:
    """Those of one call. Each has a child run, which holds its state."""

    def __init__(self, above: GatedRun, tool: Offer, call: Call, is_answer: bool) -> None:
        """`call` is done already if the first release let it through.

        `is_answer` if the tool's result may end the run above.
        """
        self._above, self._tool, self._call, self._is_answer = above, tool, call, is_answer
        self._counts: Counter[str] = Counter()
        self._runs: list[GatedRun] = []
        self._ready: tuple[RunState[Any], ModelResponse | None, Usage | None] | None = None
        self.outputs: dict[GatedRun, Any] = {}
        """What each run gave or raised."""

    @property
    def held(self) -> list[Event]:
        return [event for run in self._runs for event in run.held]

    def begin(self, agent: Agent[Any]) -> GatedRun:
        """Blocks."""
        self._counts[agent.name] += 1
        self._runs.append(run := self._load(agent, self._counts[agent.name]))
        return run

    async def look_ahead(self, agent: Agent[Any], context: Any) -> None:
        """A streamed run starts without an await, so its state must be at hand by then."""
        if self._above.is_resumed:
            run = await asyncio.to_thread(self._load, agent, 1)
            if run.is_resumed:
                self._ready = await run.restored(agent, context), run.known_reply, run.usage

    def streamed(self, run: GatedRun) -> RunState[Any] | None:
        """The state that a streamed run goes on from, if it has its own."""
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
    async def at_work(self) -> AsyncIterator[None]:
        token = starter.set(self)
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
        else:  # No sooner, since the tool may pause after one of them and come to it again.
            await self._finish()
        finally:
            starter.reset(token)

    async def _finish(self, is_over: bool = True) -> None:
        """A failed run can be taken on again if the tool is, and a finished one cannot."""
        for run in self._runs:
            if isinstance(output := self.outputs.get(run), Exception):
                await run.fail(output)
            elif is_over:
                await run.finish()
                await asyncio.to_thread(run.leg.finish, output)

    def _load(self, agent: Agent[Any], number: int) -> GatedRun:
        above, call = self._above, self._call
        id = f"run-{short_hash(call.run_id, call.step, agent.name, number)}"
        leg = above.child(id, agent.name, call.run_id)
        leg.check_not_cancelled(leg.load())
        if not leg.saved:
            leg.saved = {"state": None, "prompt": True, "draft": None, "batch": 0, "drafts": 0}
            leg.update(state=leg.saved)
        leg.run_options, leg.withholds = {}, False  # Its answer is only the result of a call.
        leg.take_in_rewinds()
        run = GatedRun(leg, above.team, above)
        is_held = self._is_answer and above.withholds
        run.gives_held_result = is_held or above.turn.could_hold(self._tool)
        run.load()
        return run


def running() -> GatedRun:
    if (run := current.get()) is None:
        raise Invalid("This tool is part of a gated run. Call the agent's own tool instead.")
    return run
