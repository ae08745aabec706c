"""Follows a Pydantic AI tool call through the application's hooks and wrappers to the gate.

The gate is at the point where the tool itself is entered. A call that a person has changed goes
through the whole path again, so that every validator and hook sees what will run.
"""

from contextvars import ContextVar
from dataclasses import replace
from typing import Any

from pydantic import ValidationError
from pydantic_ai import (
    AbstractToolset,
    ApprovalRequired,
    CallDeferred,
    FunctionToolset,
    ModelRetry,
    RunContext,
    Tool,
    ToolsetTool,
    WrapperToolset,
    toolsets,
)
from pydantic_ai._output import OutputSubmission
from pydantic_ai.exceptions import SkipToolExecution, ToolFailed, ToolFailedError, ToolRetryError
from pydantic_ai.messages import ToolCallPart
from pydantic_ai.tool_manager import ToolManager

from signoff import Call
from signoff._executor.modes import in_thread
from signoff._tools.tool import MARK, tool_of
from signoff.adapters._calls import (
    OfferedTool,
    Outcome,
    Postponed,
    Refused,
    Rerouted,
    ToolCall,
    enclosing_call,
)
from signoff.adapters._helpers import with_value
from signoff.adapters._pydantic_ai import arguments, results
from signoff.adapters._pydantic_ai.batch import Batch, identity, place_inside
from signoff.adapters._pydantic_ai.patches import Gate, Handler, ToolEntry, at_tool, watch
from signoff.adapters._values import Args, as_text

_PASS_THROUGH = (
    toolsets.ApprovalRequiredToolset,
    toolsets.FilteredToolset,
    toolsets.PrefixedToolset,
    toolsets.PreparedToolset,
    toolsets.RenamedToolset,
)
_AROUND = (WrapperToolset, toolsets.CombinedToolset)
_path: ContextVar["_CallPath | None"] = ContextVar("signoff_way", default=None)


def offers(manager: ToolManager[Any]) -> list[OfferedTool]:
    tools = (manager.tools or {}).values()
    return [_offer(e, _source(manager, e)[1]) for e in tools if e.tool_def.kind != "output"]


async def validate(
    batch: Batch, ctx: RunContext[Any], call: ToolCallPart, args: Any, run: Any
) -> Any:
    if not batch.is_resumed or _path_in(batch):
        return await run(args)
    tool_call = identity(call, batch.turn.batch, ctx.tool_call_approved)
    if tool_call.key in batch.progress.finished:
        return {}
    try:
        return await run(args)
    except (ValidationError, ModelRetry, ToolFailed) as refusal:
        if not await in_thread(batch.turn.find, tool_call):
            raise
        # Let the gate decide, since the call may have run already, or a person may have corrected
        # it.
        batch.invalid[tool_call.key] = refusal
        return {}


async def execute(
    batch: Batch, ctx: RunContext[Any], call: ToolCallPart, args: Args, run: Handler
) -> Any:
    around, progress = _path_in(batch), batch.progress
    if around and around.is_restarting:
        around.is_restarting = False
        return await run(args)
    tool_call = identity(call, batch.turn.batch, ctx.tool_call_approved)
    if around and around.is_inside:  # A tool makes this call, and may give it any id.
        tool_call = replace(tool_call, place=place_inside(tool_call.name, tool_call.args))
        return results.raise_or_return(await _CallPath(batch, ctx, call, tool_call).take(args, run))
    if tool_call.key in progress.finished:
        result = results.raise_or_return(results.unpack(progress.finished[tool_call.key]))
        progress.counted += 1
        if tool_call.key not in progress.submitted:
            raise SkipToolExecution(result)
        # To skip the call would discard its output.
        output = results.unpack(progress.submitted[tool_call.key])
        batch.submissions[call.tool_call_id] = OutputSubmission(status="accepted", output=output)
        ctx.usage.tool_calls += 1
        return result
    async with batch.with_siblings():
        result = await _CallPath(batch, ctx, call, tool_call).take(args, run)
        progress.finished[tool_call.key] = results.pack(result)
        progress.counted += not isinstance(result, results.SIGNALS)
        if (made := batch.submissions.get(call.tool_call_id)) and made.status == "accepted":
            progress.submitted[tool_call.key] = results.pack(made.output)
        batch.check_answer(ctx)
    return results.raise_or_return(result)


class _CallPath:
    def __init__(
        self, batch: Batch, ctx: RunContext[Any], call: ToolCallPart, tool_call: ToolCall
    ) -> None:
        assert ctx.tool_manager
        self.batch, self._ctx, self._call, self._manager = batch, ctx, call, ctx.tool_manager
        self._tool_call = replace(
            tool_call,
            needs_approval=ctx.tool_call_approved and call.tool_call_id in batch.unanswered,
            ending=batch.reply.finish_reason,
            reason=batch.reply.text,
        )
        self._change: Call | None = None
        """The call as a person has changed it, which then runs in place of the model's."""
        self._notice: str | None = None
        self._entries = self._successes = 0
        self._has_failed = self.is_inside = self.is_restarting = False
        self._select_tool(call.tool_name)

    async def take(self, args: Args, run: Handler) -> Any:
        """Returns the result, or the signal to raise."""
        batch, stored = self.batch, None
        if batch.is_resumed:
            stored = await in_thread(batch.turn.find, self._tool_call)
        if stored and stored.edited:
            self._follow(stored)
        elif self._ctx.tool_call_approved:
            # The tool may have asked for approval in an earlier entry that a person edited.
            first = identity(self._call, batch.turn.batch, False)
            if (earlier := await in_thread(batch.turn.find, first)) and earlier.edited:
                self._follow(earlier)
                self._notice = (await in_thread(batch.turn.outcome_so_far, first)).notice
        while True:
            try:
                result = await self._try(args, run)
                if stored and not self._entries:
                    result = await self._close_skipped(stored, result)
                break
            except (Postponed, Rerouted):  # A person has changed the call since it began.
                stored = await in_thread(batch.turn.find, self._tool_call)
                if not stored or (self._change and stored.args == self._change.args):
                    raise
                self._follow(stored)
        if stop := batch.stops.get(self._tool_call.key):
            raise stop
        return results.with_notice(result, self._notice)

    def _select_tool(self, name: str) -> None:
        """Put the gate in front of the toolset that has this tool."""
        self._name, tool = name, (self._manager.tools or {})[name]
        self._toolset, own = _source(self._manager, tool)
        self._schema = own and own.function_schema
        _, description, parameters, function, _ = _offer(tool, own)
        self._tool_call = replace(
            self._tool_call,
            instead=None if name == self._tool_call.name else name,
            description=description,
            parameters=parameters,
            function=function,
        )
        watch(self._toolset)
        self._manager.toolset.apply(lambda e: None if isinstance(e, WrapperToolset) else watch(e))

    def _follow(self, change: Call) -> None:
        self._change, self._entries, self._has_failed = change, 0, False
        for offer in offers(self._manager):
            function: Any = offer.function
            if change.tool == (tool_of(function).name if hasattr(function, MARK) else offer.name):
                self._select_tool(offer.name)

    async def _try(self, args: Args, run: Handler) -> Any:
        try:
            with (
                with_value(_path, self),
                with_value(at_tool, Gate(self._ctx.run_id, self._at_tool)),
            ):
                if self._change:
                    return await self._restart(self._change.args)
                if refusal := self.batch.invalid.get(self._tool_call.key):
                    return ToolFailed(str(refusal))
                return await run(args)
        except SkipToolExecution as skip:  # The framework counts this as a call.
            self._ctx.usage.tool_calls += 1
            return skip.result
        except results.SIGNALS as signal:
            return signal
        except ToolRetryError as retry:
            # The retry has been counted already, but the framework counts only one in a step.
            if isinstance(retry.__cause__, ModelRetry):
                return retry.__cause__
            raise
        except ToolFailedError as failure:
            return ToolFailed(as_text(failure.tool_failed.content))

    async def _restart(self, args: Args) -> Any:
        manager, ctx = self._manager, self._ctx
        try:
            valid = await manager.validate_tool_call(
                ToolCallPart(self._name, args, self._call.tool_call_id),
                approved=ctx.tool_call_approved,
                metadata=ctx.tool_call_metadata,
                wrap_validation_errors=False,
            )
        except (ValidationError, ModelRetry) as refusal:
            # The model made no mistake, so this must not use up one of its retries.
            return ToolFailed(str(refusal))
        if valid.tool and valid.tool.tool_def.defer and not ctx.tool_call_approved:
            return CallDeferred() if valid.tool.tool_def.kind == "external" else ApprovalRequired()
        self.is_restarting = True
        return await manager.execute_tool_call(valid, wrap_validation_errors=False)

    async def _at_tool(self, entry: ToolEntry) -> Any:
        is_own = entry.toolset is self._toolset
        # This wrapper was patched for another tool.
        if not is_own and isinstance(entry.toolset, _AROUND):
            return await entry.run(entry.args)
        schema = self._schema if is_own else None
        tool_call = replace(
            self._tool_call,
            validated=arguments.judged(entry.args, schema),
            instead=entry.name if entry.is_renamed else self._tool_call.instead,
            retry=self._has_failed,
        )
        if self._successes:  # A hook runs the tool once more.
            tool_call = replace(tool_call, place=(tool_call.place, self._successes))

        async def deeper(inner: ToolEntry) -> Any:
            """Handle a call by a wrapper's own tool, which forwards this call or makes another."""
            if isinstance(inner.toolset, _AROUND):
                return await inner.run(inner.args)
            with with_value(at_tool, None):
                if inner.args == entry.args and entry.name.endswith(inner.name):
                    return await inner.run(inner.args)
                name, args = inner.name, arguments.judged(inner.args, None)
                call = ToolCall(name, args, place_inside(name, args), validated=args)
                outcome = await self._gate(
                    call, lambda given: inner.run(arguments.confirmed(given, inner.args, None))
                )
                return results.raise_or_return(results.result_of(outcome))

        async def enter(approved: Args) -> Any:
            args, claimed = entry.args, enclosing_call.get()
            assert claimed
            if self._change and self._change.args == approved:
                arguments.confirmed(approved, args, schema)
            elif approved is not tool_call.validated and claimed.edited:
                raise Postponed
            elif approved is not tool_call.validated:
                args = arguments.restored(approved, args, schema, self._ctx.validation_context)
            self.is_inside = True
            try:
                with with_value(at_tool, None if schema else Gate(self._ctx.run_id, deeper)):
                    return await entry.run(args)
            finally:
                self.is_inside = False

        self._entries, self._has_failed = self._entries + 1, True
        outcome = await self._gate(tool_call, enter)
        self._has_failed, self._notice = outcome.is_error, outcome.notice or self._notice
        self._successes += not outcome.is_error
        return results.raise_or_return(results.result_of(outcome))

    async def _gate(self, tool_call: ToolCall, execute: Handler) -> Outcome[Any]:
        outcome = await self.batch.gate(tool_call, execute)
        if outcome.is_overridden:
            self.batch.progress.overridden.append(self._call.tool_call_id)
        return outcome

    async def _close_skipped(self, stored: Call, result: Any) -> Any:
        """Handle a stored call that a hook kept from its tool. If it has not run, record why."""
        was_entered = False

        async def refuse(_: Args) -> Any:
            nonlocal was_entered
            was_entered = True
            if isinstance(result, ApprovalRequired | CallDeferred):
                return result
            raise Refused(getattr(result, "message", "A hook answered in its place."))

        outcome = await self._gate(replace(self._tool_call, validated=stored.args), refuse)
        self._notice = outcome.notice
        return result if was_entered else results.result_of(outcome)


def _path_in(batch: Batch) -> _CallPath | None:
    path = _path.get()
    return path if path and path.batch is batch else None


def _source(
    manager: ToolManager[Any], tool: ToolsetTool[Any]
) -> tuple[AbstractToolset[Any], Tool[Any] | None]:
    """The innermost toolset that is known to have this tool, and the tool if it is a function."""
    leaves: list[AbstractToolset[Any]] = []
    manager.toolset.apply(leaves.append)
    for leaf in leaves:
        for own in leaf.tools.values() if isinstance(leaf, FunctionToolset) else ():
            # Wrappers keep the same validator object.
            if own.function_schema.validator is tool.args_validator:
                return leaf, own
    toolset: Any = tool.toolset
    while type(toolset) in _PASS_THROUGH:
        toolset = toolset.wrapped
    return toolset, None


def _offer(tool: ToolsetTool[Any], own: Tool[Any] | None) -> OfferedTool:
    about = tool.tool_def
    return OfferedTool(
        about.name, about.description, about.parameters_json_schema, own and own.function
    )
