"""Runs a call through an AutoGen workbench, and stops it for the gate just before its tool.

A workbench may guard, change or retry a call, and a tool's validators coerce its arguments. All of
that comes before the tool's `run`, so that is where a call waits for the gate.
"""

import asyncio
import functools
import inspect
from collections.abc import AsyncGenerator, Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import Context, ContextVar, copy_context
from dataclasses import dataclass
from types import CodeType
from typing import Any

from autogen_core import CancellationToken
from autogen_core.tools import (
    BaseTool,
    FunctionTool,
    StaticStreamWorkbench,
    StaticWorkbench,
    ToolResult,
    ToolSchema,
    Workbench,
)
from pydantic import BaseModel

from signoff._executor.modes import in_thread
from signoff.adapters._arguments import field_name, plain
from signoff.adapters._values import Args

Tool = BaseTool[Any, Any]
Emit = Callable[[Any], None]

_TOOL_STEPS, _BENCH_STEPS = ("run_json", "run_json_stream"), ("call_tool", "call_tool_stream")
_CORE = "autogen_core."
_DEEPEST = 4
"""A limit on nesting, since workbenches may refer to each other in a cycle."""

_bench_call: ContextVar["WorkbenchCall | None"] = ContextVar("signoff_trip", default=None)
_token: ContextVar[CancellationToken | None] = ContextVar("signoff_token", default=None)


@dataclass(frozen=True)
class Route:
    bench: Workbench
    schema: ToolSchema
    tool: Tool | None
    """None if the workbench has no such object, as for an MCP server's tools."""

    @property
    def name(self) -> str:
        return self.schema["name"]

    @property
    def stops_at_tool(self) -> bool:
        """Whether the gate can wait at the tool's `run`.

        False if an override may do the work earlier, in which case the gate comes before the
        workbench.
        """
        tool = self.tool
        return bool(tool and _delegates(tool, _TOOL_STEPS) and _leads_to(self.bench, tool))


async def routes(benches: Sequence[Workbench]) -> list[Route]:
    found = []
    for bench in benches:
        tools = tools_of(bench)
        for tool in tools.values():
            _watch(tool)
        found += [Route(bench, each, tools.get(each["name"])) for each in await bench.list_tools()]
    return found


def tools_of(bench: Workbench, depth: int = 0) -> dict[str, Tool]:
    """A workbench's tools, and those of any that it wraps, by the names that the model knows."""
    if isinstance(bench, StaticWorkbench):
        renamed = {old: new for new, old in bench._override_name_to_original.items()}
        return {renamed.get(e.name, e.name): e for e in bench._tools if isinstance(e, BaseTool)}
    below = [tools_of(each, depth + 1) for each in reversed(_wrapped(bench)) if depth < _DEEPEST]
    return {name: tool for tools in below for name, tool in tools.items()}


class WorkbenchCall:
    """One call through a workbench. The workbench starts at once, and the tool only at `finish`."""

    def __init__(
        self,
        route: Route,
        call: tuple[Args, CancellationToken, str | None],
        emit: Emit,
        check_stray: Callable[[Tool], None],
    ) -> None:
        """`check_stray` may raise if the workbench runs a tool that the model did not call."""
        loop = asyncio.get_running_loop()
        self._route, self._emit, self._check_stray = route, emit, check_stray
        self._arrived: asyncio.Future[BaseModel] = loop.create_future()
        self._go: asyncio.Future[tuple[BaseModel, Context]] = loop.create_future()
        self._began, self._early = copy_context(), list[Any]()
        self.replacement: Any = None
        """An object whose `run` and `run_stream` replace the tool's own."""
        self.error: BaseException | None = None
        """The tool's exception, of which the workbench keeps only the text."""
        self._task = asyncio.create_task(self._call_workbench(*call))

    @property
    def is_waiting(self) -> bool:
        return not (self._task.done() or self._go.done())

    async def arrive(self) -> BaseModel | None:
        """The arguments as the tool would get them, or None if the workbench answered first."""
        ends: list[asyncio.Future[Any]] = [self._task, self._arrived]
        await asyncio.wait(ends, return_when=asyncio.FIRST_COMPLETED)
        return self._arrived.result() if self._arrived.done() else None

    async def finish(self, args: BaseModel | None = None) -> ToolResult:
        if args is not None and not self._go.done():
            self._go.set_result((args, copy_context()))
        while self._early:
            self._emit(self._early.pop(0))
        return await self._task

    def drop(self) -> None:
        """Cancel the call, unless its tool has begun.

        Then it continues, so that its outcome is recorded.
        """
        if self._go.cancel():
            self._task.cancel()

    async def _call_workbench(
        self, args: Args, token: CancellationToken, id: str | None
    ) -> ToolResult:
        _bench_call.set(self)
        bench, result = self._route.bench, None
        given: Any = {"arguments": args, "cancellation_token": token, "call_id": id}
        if not isinstance(bench, StaticStreamWorkbench):  # The agent makes the same choice.
            return await bench.call_tool(name=self._route.name, **given)
        async for event in bench.call_tool_stream(name=self._route.name, **given):
            if isinstance(event, ToolResult):
                result = event
            elif self._go.done() or not self._route.stops_at_tool:
                self._emit(event)
            else:
                self._early.append(event)
        assert result, "A workbench's stream ends with the result."
        return result

    async def _admit(self, tool: Tool, args: BaseModel) -> BaseModel:
        is_own = tool is self._route.tool
        if is_own and not self._arrived.done():
            self._arrived.set_result(args)
        elif not (is_own and self.error and args == self._arrived.result()):
            # This is not the called tool, nor a retry of it.
            await in_thread(self._check_stray, tool)
            return args
        judged, claimed = await self._go
        # Copy the context variables that say which call the tool is inside.
        for variable, value in claimed.items():
            if self._began.get(variable, self) is not value:
                variable.set(value)
        return judged

    @contextmanager
    def _inside(self) -> Iterator[None]:
        _bench_call.set(None)
        self.error = None
        try:
            yield
        except BaseException as error:
            self.error = error
            raise
        finally:
            _bench_call.set(self)


def as_args(model: BaseModel) -> Args:
    """The arguments that the tool would get, even those that serializers hide, without defaults."""
    fields = type(model).model_fields
    return {
        field_name(model, name): plain(value)
        for name, value in model
        if name in model.model_fields_set or name not in fields or value != fields[name].default
    }


def _wrapped(bench: Workbench) -> list[Workbench]:
    held = [each if isinstance(each, list | tuple) else [each] for each in vars(bench).values()]
    return [each for group in held for each in group if isinstance(each, Workbench)]


def _leads_to(bench: Workbench, tool: Tool, depth: int = 0) -> bool:
    if isinstance(bench, StaticWorkbench):
        return _delegates(bench, _BENCH_STEPS)
    inner = [each for each in _wrapped(bench) if tool in tools_of(each).values()]
    is_wrapper = depth < _DEEPEST and _delegates(bench, _BENCH_STEPS, *_BENCH_STEPS)
    return is_wrapper and all(_leads_to(each, tool, depth + 1) for each in inner)


def _delegates(holder: object, steps: Sequence[str], *onward: str) -> bool:
    """Whether each of the application's overrides of these methods mentions `super` or `onward`."""
    owners = [each for each in type(holder).__mro__ if not each.__module__.startswith(_CORE)]
    own = [vars(each)[step] for each in (holder, *owners) for step in steps if step in vars(each)]
    codes = [getattr(inspect.unwrap(each), "__code__", None) for each in own]
    return all(code and _names(code) & {"super", *onward} for code in codes)


def _names(code: CodeType) -> set[str]:
    return set(code.co_names).union(*map(_names, filter(inspect.iscode, code.co_consts)))


def _watch(tool: Any) -> None:
    """Patch the tool in place, since it may have state.

    Outside a gated call it behaves as before.
    """
    for name, watcher in (("run", _run), ("run_stream", _run_stream)):
        if not (own := getattr(tool, name, None)):
            continue
        if getattr(own, "func", None) is watcher:
            if own.args[0] is tool:
                continue
            own = getattr(type(tool), name).__get__(tool)  # This tool is a copy of a patched one.
        setattr(tool, name, functools.partial(watcher, tool, own))
    if isinstance(tool, FunctionTool) and not inspect.iscoroutinefunction(tool._func):
        tool._func = _in_a_thread(tool._func)


async def _run(tool: Tool, own: Any, args: BaseModel, cancellation_token: Any) -> Any:
    if not (bench_call := _bench_call.get()):
        return await own(args, cancellation_token)
    args = await bench_call._admit(tool, args)
    if bench_call.replacement and tool is bench_call._route.tool:
        own = bench_call.replacement.run
    with bench_call._inside():
        _token.set(cancellation_token)
        return await own(args, cancellation_token)


async def _run_stream(
    tool: Tool, own: Any, args: BaseModel, cancellation_token: Any
) -> AsyncGenerator[Any, None]:
    if not (bench_call := _bench_call.get()):
        async for event in own(args, cancellation_token):
            yield event
        return
    args = await bench_call._admit(tool, args)
    if bench_call.replacement and tool is bench_call._route.tool:
        own = bench_call.replacement.run_stream
    with bench_call._inside():
        async for event in own(args, cancellation_token):
            yield event


def _in_a_thread(function: Callable[..., Any]) -> Callable[..., Any]:
    """Run a sync tool in a thread with our context variables, which AutoGen's thread lacks."""

    @functools.wraps(function)
    async def threaded(**args: Any) -> Any:
        work = asyncio.ensure_future(asyncio.to_thread(function, **args))
        try:
            return await asyncio.shield(work)
        except asyncio.CancelledError:
            if not ((token := _token.get()) and token.is_cancelled()):
                raise
        return await work  # A thread cannot be cancelled, so wait for what really came of the call.

    return threaded
