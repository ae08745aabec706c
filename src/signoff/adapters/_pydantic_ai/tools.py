"""A tool call's way through Pydantic AI: past the application's hooks and wrappers to the gate.

The gate stands where the tool itself is entered. A call that a person has changed takes the whole
way again, so that every validator and hook sees what will run.
"""

import asyncio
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
from signoff._tools.tool import MARK, tool_of
from signoff.adapters._calls import (
    Offer,
    Outcome,
    Postponed,
    Refused,
    Rerouted,
    ToolCall,
    enclosing,
)
from signoff.adapters._helpers import with_value
from signoff.adapters._pydantic_ai import arguments, results
from signoff.adapters._pydantic_ai.batch import Batch, identity, place_inside
from signoff.adapters._pydantic_ai.patches import Arrival, Gate, Handler, at_tool, watch
from signoff.adapters._values import Args, as_text

_RELAYS = (
    toolsets.ApprovalRequiredToolset,
    toolsets.FilteredToolset,
    toolsets.PrefixedToolset,
    toolsets.PreparedToolset,
    toolsets.RenamedToolset,
)
_AROUND = (WrapperToolset, toolsets.CombinedToolset)
_way: ContextVar["_Way | None"] = ContextVar("signoff_way", default=None)


def offers(manager: ToolManager[Any]) -> list[Offer]:
    tools = (manager.tools or {}).values()
    return [_offer(e, _source(manager, e)[1]) for e in tools if e.tool_def.kind != "output"]


async def validate(
    batch: Batch, ctx: RunContext[Any], call: ToolCallPart, args: Any, run: Any
) -> Any:
    if not batch.is_resumed or _way_in(batch):
        return await run(args)
    asked = identity(call, batch.leg.batch, ctx.tool_call_approved)
    if asked.key in batch.progress.finished:
        return {}
    try:
        return await run(args)
    except (ValidationError, ModelRetry, ToolFailed) as refusal:
        if not await asyncio.to_thread(batch.leg.find, asked):
            raise
        batch.unfit[asked.key] = refusal  # It may have run, or a person has made it fit.
        return {}


async def execute(
    batch: Batch, ctx: RunContext[Any], call: ToolCallPart, args: Args, run: Handler
) -> Any:
    around, progress = _way_in(batch), batch.progress
    if around and around.is_restarting:
        around.is_restarting = False
        return await run(args)
    asked = identity(call, batch.leg.batch, ctx.tool_call_approved)
    if around and around.is_inside:  # A tool makes this call, and may give it any id.
        asked = replace(asked, place=place_inside(asked.name, asked.args))
        return results.raising(await _Way(batch, ctx, call, asked).take(args, run))
    if asked.key in progress.finished:
        result = results.raising(results.unpack(progress.finished[asked.key]))
        progress.counted += 1
        if asked.key not in progress.submitted:
            raise SkipToolExecution(result)
        # To skip the call would discard its output.
        output = results.unpack(progress.submitted[asked.key])
        batch.submissions[call.tool_call_id] = OutputSubmission(status="accepted", output=output)
        ctx.usage.tool_calls += 1
        return result
    async with batch.together():
        result = await _Way(batch, ctx, call, asked).take(args, run)
        progress.finished[asked.key] = results.pack(result)
        progress.counted += not isinstance(result, results.SIGNALS)
        if (made := batch.submissions.get(call.tool_call_id)) and made.status == "accepted":
            progress.submitted[asked.key] = results.pack(made.output)
        batch.check_answer(ctx)
    return results.raising(result)


class _Way:
    def __init__(
        self, batch: Batch, ctx: RunContext[Any], call: ToolCallPart, asked: ToolCall
    ) -> None:
        assert ctx.tool_manager
        self.batch, self._ctx, self._call, self._manager = batch, ctx, call, ctx.tool_manager
        self._asked = replace(
            asked,
            needs_approval=ctx.tool_call_approved and call.tool_call_id in batch.unattended,
            ending=batch.reply.finish_reason,
            reason=batch.reply.text,
        )
        self._change: Call | None = None
        """The call as a person has changed it, which is then the one on its way."""
        self._notice: str | None = None
        self._arrivals = self._successes = 0
        self._has_failed = self.is_inside = self.is_restarting = False
        self._aim_at(call.tool_name)

    async def take(self, args: Args, run: Handler) -> Any:
        """Returns the result, or the signal to raise."""
        batch, stored = self.batch, None
        if batch.is_resumed:
            stored = await asyncio.to_thread(batch.leg.find, self._asked)
        if stored and stored.edited:
            self._follow(stored)
        elif self._ctx.tool_call_approved:  # It may have asked for approval as it was changed.
            first = identity(self._call, batch.leg.batch, False)
            if (earlier := await asyncio.to_thread(batch.leg.find, first)) and earlier.edited:
                self._follow(earlier)
                self._notice = (await asyncio.to_thread(batch.leg.so_far, first)).notice
        while True:
            try:
                result = await self._try(args, run)
                if stored and not self._arrivals:
                    result = await self._stopped_short(stored, result)
                break
            except (Postponed, Rerouted):  # A person has changed it since it set out.
                stored = await asyncio.to_thread(batch.leg.find, self._asked)
                if not stored or (self._change and stored.args == self._change.args):
                    raise
                self._follow(stored)
        if stop := batch.stops.get(self._asked.key):
            raise stop
        return results.with_notice(result, self._notice)

    def _aim_at(self, name: str) -> None:
        """Put the gate in front of the toolset that has this tool."""
        self._name, tool = name, (self._manager.tools or {})[name]
        self._toolset, own = _source(self._manager, tool)
        self._schema = own and own.function_schema
        _, description, parameters, function, _ = _offer(tool, own)
        self._asked = replace(
            self._asked,
            instead=None if name == self._asked.name else name,
            description=description,
            parameters=parameters,
            function=function,
        )
        watch(self._toolset)
        self._manager.toolset.apply(lambda e: None if isinstance(e, WrapperToolset) else watch(e))

    def _follow(self, change: Call) -> None:
        self._change, self._arrivals, self._has_failed = change, 0, False
        for offer in offers(self._manager):
            function: Any = offer.function
            if change.tool == (tool_of(function).name if hasattr(function, MARK) else offer.name):
                self._aim_at(offer.name)

    async def _try(self, args: Args, run: Handler) -> Any:
        try:
            with with_value(_way, self), with_value(at_tool, Gate(self._ctx.run_id, self._arrive)):
                if self._change:
                    return await self._restart(self._change.args)
                if refusal := self.batch.unfit.get(self._asked.key):
                    return ToolFailed(str(refusal))
                return await run(args)
        except SkipToolExecution as skip:  # The framework counts this as a call.
            self._ctx.usage.tool_calls += 1
            return skip.result
        except results.SIGNALS as signal:
            return signal
        except ToolRetryError as retry:
            # It has been charged already, but once in a step is all that counts.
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
        except (ValidationError, ModelRetry) as refusal:  # No mistake of the model's to retry.
            return ToolFailed(str(refusal))
        if valid.tool and valid.tool.tool_def.defer and not ctx.tool_call_approved:
            return CallDeferred() if valid.tool.tool_def.kind == "external" else ApprovalRequired()
        self.is_restarting = True
        return await manager.execute_tool_call(valid, wrap_validation_errors=False)

    async def _arrive(self, arrival: Arrival) -> Any:
        is_own = arrival.toolset is self._toolset
        if not is_own and isinstance(arrival.toolset, _AROUND):  # It is watched for another tool.
            return await arrival.run(arrival.args)
        schema = self._schema if is_own else None
        asked = replace(
            self._asked,
            validated=arguments.judged(arrival.args, schema),
            instead=arrival.name if arrival.is_renamed else self._asked.instead,
            retry=self._has_failed,
        )
        if self._successes:  # A hook runs the tool once more.
            asked = replace(asked, place=(asked.place, self._successes))

        async def deeper(inner: Arrival) -> Any:
            """A wrapper's own tool passes the call on, or makes another."""
            if isinstance(inner.toolset, _AROUND):
                return await inner.run(inner.args)
            with with_value(at_tool, None):
                if inner.args == arrival.args and arrival.name.endswith(inner.name):
                    return await inner.run(inner.args)
                name, args = inner.name, arguments.judged(inner.args, None)
                call = ToolCall(name, args, place_inside(name, args), validated=args)
                outcome = await self._gate(
                    call, lambda given: inner.run(arguments.confirmed(given, inner.args, None))
                )
                return results.raising(results.result_of(outcome))

        async def enter(approved: Args) -> Any:
            args, claimed = arrival.args, enclosing.get()
            assert claimed
            if self._change and self._change.args == approved:
                arguments.confirmed(approved, args, schema)
            elif approved is not asked.validated and claimed.edited:
                raise Postponed
            elif approved is not asked.validated:
                args = arguments.restored(approved, args, schema, self._ctx.validation_context)
            self.is_inside = True
            try:
                with with_value(at_tool, None if schema else Gate(self._ctx.run_id, deeper)):
                    return await arrival.run(args)
            finally:
                self.is_inside = False

        self._arrivals, self._has_failed = self._arrivals + 1, True
        outcome = await self._gate(asked, enter)
        self._has_failed, self._notice = outcome.is_error, outcome.notice or self._notice
        self._successes += not outcome.is_error
        return results.raising(results.result_of(outcome))

    async def _gate(self, asked: ToolCall, execute: Handler) -> Outcome[Any]:
        outcome = await self.batch.gate(asked, execute)
        if outcome.is_overruled:
            self.batch.progress.overruled.append(self._call.tool_call_id)
        return outcome

    async def _stopped_short(self, stored: Call, result: Any) -> Any:
        """A hook has turned back a call that is on record. If it has not run, record why."""
        was_entered = False

        async def refuse(_: Args) -> Any:
            nonlocal was_entered
            was_entered = True
            if isinstance(result, ApprovalRequired | CallDeferred):
                return result
            raise Refused(getattr(result, "message", "A hook answered in its place."))

        outcome = await self._gate(replace(self._asked, validated=stored.args), refuse)
        self._notice = outcome.notice
        return result if was_entered else results.result_of(outcome)


def _way_in(batch: Batch) -> _Way | None:
    way = _way.get()
    return way if way and way.batch is batch else None


def _source(
    manager: ToolManager[Any], tool: ToolsetTool[Any]
) -> tuple[AbstractToolset[Any], Tool[Any] | None]:
    """The innermost toolset that is known to have this tool, and the tool if it is a function."""
    leaves: list[AbstractToolset[Any]] = []
    manager.toolset.apply(leaves.append)
    for leaf in leaves:
        for own in leaf.tools.values() if isinstance(leaf, FunctionToolset) else ():
            if own.function_schema.validator is tool.args_validator:  # Wrappers pass it on.
                return leaf, own
    toolset: Any = tool.toolset
    while type(toolset) in _RELAYS:
        toolset = toolset.wrapped
    return toolset, None


def _offer(tool: ToolsetTool[Any], own: Tool[Any] | None) -> Offer:
    about = tool.tool_def
    return Offer(about.name, about.description, about.parameters_json_schema, own and own.function)
