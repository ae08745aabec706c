"""One call of an AutoGen agent, from its workbench through the gate to its result."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import Protocol

from autogen_core import CancellationToken
from autogen_core.tools import StaticStreamWorkbench, StreamTool
from pydantic import BaseModel

from signoff._core import finish_reasons
from signoff.adapters._arguments import CHANGED, keeps
from signoff.adapters._autogen import teams
from signoff.adapters._autogen.messages import Ran
from signoff.adapters._autogen.tools import Emit, Route, Tool, Trip, as_args
from signoff.adapters._calls import Offer, Outcome, Refused, ToolCall, enclosing, stops_the_run
from signoff.adapters._setup import refuse_ungated
from signoff.adapters._turn import Turn
from signoff.adapters._values import Args

Execute = Callable[[Args], Awaitable[Ran]]


class Gate(Protocol):
    name: str
    turn: Turn

    async def gate(self, asked: ToolCall, execute: Execute) -> Outcome[Ran]: ...

    def visit(self, route: Route) -> teams.Visit: ...


def offer(route: Route) -> Offer:
    runner, parameters = teams.runner_of(route.tool), route.schema.get("parameters")
    return Offer(
        route.name,
        route.schema.get("description"),
        dict(parameters) if parameters else None,
        getattr(route.tool, "_func", None),
        runner is not None and teams.can_pause(runner),
    )


class Passage:
    def __init__(
        self, gate: Gate, route: Route, token: CancellationToken, id: str | None, emit: Emit
    ) -> None:
        self._gate, self._route, self._token, self._id, self._emit = gate, route, token, id, emit
        self._trip: Trip | None = None
        self._validated: BaseModel | None = None
        self._events: list[object] = []
        self._is_live = True

    async def take(self, asked: ToolCall) -> Outcome[Ran]:
        """`asked.validated` is given for a call that is stored already, and is not made anew."""
        try:
            return await self._take(asked)
        finally:
            if self._trip:
                self._trip.drop()

    async def _take(self, asked: ToolCall) -> Outcome[Ran]:
        route = self._route
        if isinstance(route.bench, StaticStreamWorkbench) and (
            route.tool is None or isinstance(route.tool, StreamTool)
        ):
            self._is_live = not await asyncio.to_thread(self._gate.turn.could_hold, asked.tool)
        is_new = asked.validated is None
        if is_new and route.stops_at_tool and not finish_reasons.is_cut(asked.ending):
            self._validated = await (trip := self._begin(asked.args)).arrive()
            if self._validated is None:  # The arguments do not fit, or a hook has answered.
                ran = Ran.of(await trip.finish())
                return Outcome(ran.text, ran.is_error)
            asked = replace(asked, validated=as_args(self._validated))

        async def execute(args: Args) -> Ran:
            return await self._execute(asked, None if is_new and args is asked.judged else args)

        outcome = await self._gate.gate(asked, execute)
        if outcome.stands and outcome.native and not (self._is_live and self._events):
            for event in outcome.native.events:
                self._emit(event)
        return outcome

    async def _execute(self, asked: ToolCall, other: Args | None) -> Ran:
        trip, args, call = self._trip, self._validated, enclosing.get()
        # After a review it begins again, or the wait would count against a hook's timeout.
        if not (trip and trip.is_waiting and other is None and call and not call.review):
            given = asked.args if other is None else other
            arrived = await (trip := self._begin(given)).arrive()
            if arrived is None and self._route.stops_at_tool:
                raise Refused((await trip.finish()).to_text())
            if other is not None or args is None:
                args = arrived
                if args is not None and not keeps(given, args):
                    await self._refuse_change(asked, is_stored=other is not None)
        visit = self._gate.visit(self._route) if teams.runner_of(self._route.tool) else None
        trip.stand_in = visit
        ran = Ran.of(await trip.finish(args))
        if trip.error and stops_the_run(trip.error):
            raise trip.error
        return replace(ran, events=self._events, memory=visit and visit.memory, error=trip.error)

    async def _refuse_change(self, asked: ToolCall, is_stored: bool) -> None:
        """Where no rule could hold the call, the tool may change its arguments as it would bare."""
        if is_stored or (await asyncio.to_thread(self._gate.turn.scrutiny, asked.tool)).holds:
            raise Refused(CHANGED)

    def _begin(self, args: Args) -> Trip:
        if self._trip:
            self._trip.drop()
        self._trip = Trip(self._route, (args, self._token, self._id), self._streamed, self._stray)
        return self._trip

    def _streamed(self, event: object) -> None:
        self._events.append(event)
        if self._is_live:
            self._emit(event)

    def _stray(self, tool: Tool) -> None:
        turn, name = self._gate.turn, None if teams.runner_of(tool) else tool.name
        why = f"The workbench runs {tool.name} of its own accord. Have the model call it."
        refuse_ungated(turn.so, turn.options, self._gate.name, name, why)
