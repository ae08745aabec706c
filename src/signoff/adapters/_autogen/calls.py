"""One call of an AutoGen agent, from its workbench through the gate to its result."""

from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import Protocol

from autogen_core import CancellationToken
from autogen_core.tools import StaticStreamWorkbench, StreamTool
from pydantic import BaseModel

from signoff._core import finish_reasons
from signoff._executor.modes import in_thread
from signoff.adapters._arguments import CHANGED_AFTER_APPROVAL, matches_approved
from signoff.adapters._autogen import teams
from signoff.adapters._autogen.messages import CallResult
from signoff.adapters._autogen.tools import Emit, Route, Tool, WorkbenchCall, as_args
from signoff.adapters._calls import (
    OfferedTool,
    Outcome,
    Refused,
    ToolCall,
    enclosing_call,
    stops_the_run,
)
from signoff.adapters._setup import refuse_ungated
from signoff.adapters._turn import Turn
from signoff.adapters._values import Args

Execute = Callable[[Args], Awaitable[CallResult]]


class Gate(Protocol):
    name: str
    turn: Turn

    async def gate(self, tool_call: ToolCall, execute: Execute) -> Outcome[CallResult]: ...

    def sub_call(self, route: Route) -> teams.SubAgentCall: ...


def offer(route: Route) -> OfferedTool:
    runner, parameters = teams.runner_of(route.tool), route.schema.get("parameters")
    return OfferedTool(
        route.name,
        route.schema.get("description"),
        dict(parameters) if parameters else None,
        getattr(route.tool, "_func", None),
        runner is not None and teams.can_pause(runner),
    )


class GatedCall:
    def __init__(
        self, gate: Gate, route: Route, token: CancellationToken, id: str | None, emit: Emit
    ) -> None:
        self._gate, self._route, self._token, self._id, self._emit = gate, route, token, id, emit
        self._bench_call: WorkbenchCall | None = None
        self._validated: BaseModel | None = None
        self._events: list[object] = []
        self._is_live = True

    async def take(self, tool_call: ToolCall) -> Outcome[CallResult]:
        """Gate the call.

        `tool_call.validated` is set if it is already stored with those arguments.
        """
        try:
            return await self._take(tool_call)
        finally:
            if self._bench_call:
                self._bench_call.drop()

    async def _take(self, tool_call: ToolCall) -> Outcome[CallResult]:
        route = self._route
        if isinstance(route.bench, StaticStreamWorkbench) and (
            route.tool is None or isinstance(route.tool, StreamTool)
        ):
            self._is_live = not await in_thread(self._gate.turn.could_hold, tool_call.tool)
        is_new = tool_call.validated is None
        if is_new and route.stops_at_tool and not finish_reasons.is_cut(tool_call.ending):
            self._validated = await (bench_call := self._begin(tool_call.args)).arrive()
            if self._validated is None:  # The arguments do not fit, or a hook has answered.
                ran = CallResult.of(await bench_call.finish())
                return Outcome(ran.text, ran.is_error)
            tool_call = replace(tool_call, validated=as_args(self._validated))

        async def execute(args: Args) -> CallResult:
            return await self._execute(
                tool_call, None if is_new and args is tool_call.judged else args
            )

        outcome = await self._gate.gate(tool_call, execute)
        if outcome.use_native and outcome.native and not (self._is_live and self._events):
            for event in outcome.native.events:
                self._emit(event)
        return outcome

    async def _execute(self, tool_call: ToolCall, other: Args | None) -> CallResult:
        bench_call, args, call = self._bench_call, self._validated, enclosing_call.get()
        # After a review the workbench call starts again, or the wait would count against a hook's
        # timeout.
        if not (
            bench_call and bench_call.is_waiting and other is None and call and not call.review
        ):
            given = tool_call.args if other is None else other
            arrived = await (bench_call := self._begin(given)).arrive()
            if arrived is None and self._route.stops_at_tool:
                raise Refused((await bench_call.finish()).to_text())
            if other is not None or args is None:
                args = arrived
                if args is not None and not matches_approved(given, args):
                    await self._refuse_change(tool_call, is_stored=other is not None)
        sub_call = self._gate.sub_call(self._route) if teams.runner_of(self._route.tool) else None
        bench_call.replacement = sub_call
        ran = CallResult.of(await bench_call.finish(args))
        if bench_call.error and stops_the_run(bench_call.error):
            raise bench_call.error
        return replace(
            ran, events=self._events, memory=sub_call and sub_call.memory, error=bench_call.error
        )

    async def _refuse_change(self, tool_call: ToolCall, is_stored: bool) -> None:
        """Refuse changed arguments, unless the call is new and no rule could hold it."""
        if is_stored or (await in_thread(self._gate.turn.possible_actions, tool_call.tool)).holds:
            raise Refused(CHANGED_AFTER_APPROVAL)

    def _begin(self, args: Args) -> WorkbenchCall:
        if self._bench_call:
            self._bench_call.drop()
        self._bench_call = WorkbenchCall(
            self._route, (args, self._token, self._id), self._streamed, self._check_stray
        )
        return self._bench_call

    def _streamed(self, event: object) -> None:
        self._events.append(event)
        if self._is_live:
            self._emit(event)

    def _check_stray(self, tool: Tool) -> None:
        turn, name = self._gate.turn, None if teams.runner_of(tool) else tool.name
        why = f"The workbench runs {tool.name} of its own accord. Have the model call it."
        refuse_ungated(turn.so, turn.options, self._gate.name, name, why)
