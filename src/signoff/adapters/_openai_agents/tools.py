"""Gates the OpenAI Agents SDK's function tools, including those of MCP servers and agents."""

import copy
import json
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import agents
from agents import (
    FunctionTool,
    ItemHelpers,
    RunContextWrapper,
    ToolGuardrailFunctionOutput,
    ToolOutputText,
)
from agents.agent_tool_state import drop_agent_tool_run_result, get_agent_tool_state_scope
from agents.tool import (
    _DEFAULT_FAILURE_HANDLED_ATTR,
    _invoke_function_tool_with_metadata,
    maybe_invoke_function_tool_failure_error_function,
)
from agents.tool_context import ToolContext

from signoff import Call, Invalid, SignoffError
from signoff.adapters import _serialization
from signoff.adapters._calls import (
    OfferedTool,
    Outcome,
    Refused,
    ResultCodec,
    ToolCall,
    ToolError,
    enclosing_call,
    stops_the_run,
)
from signoff.adapters._helpers import awaited
from signoff.adapters._openai_agents.arguments import Parsed, checked, parameters, parse, parse_edit
from signoff.adapters._openai_agents.hooks import may_end_at_a_tool
from signoff.adapters._openai_agents.nested import SubAgents, running
from signoff.adapters._openai_agents.run import Event, GatedRun
from signoff.adapters._values import Args, as_json, as_text, from_text

_OLD_AGENT_RESULT = "It was let through."
"""The result that the first release stored for an agent tool, which it ran only after the gate."""
_BLOCKED = "The tool ran, but a guardrail blocked its result."


@dataclass(frozen=True)
class Output:
    value: Any
    custom_data: dict[str, Any] | None = None


def _dump(output: Output) -> Any:
    if isinstance(output.value, str) and not output.custom_data:
        return None
    kept = {"text": str(output.value), "custom_data": as_json(output.custom_data)}
    with suppress(_serialization.Unstorable):
        kept["value"] = _serialization.pack(output.value)
    return kept


def _load(kept: Any, result: Any) -> Output:
    if kept is None:
        return Output(result)
    with suppress(KeyError, _serialization.Unstorable):
        return Output(_serialization.unpack(kept["value"]), kept["custom_data"])
    return Output(kept["text"], kept["custom_data"])


CODEC: ResultCodec[Output] = ResultCodec(lambda output: as_json(output.value), _dump, _load)


def offer(tool: FunctionTool) -> OfferedTool:
    function = getattr(tool, "__wrapped__", None)
    about = tool.description, parameters(tool), function, tool._is_agent_tool
    return OfferedTool(tool.qualified_name, *about)


def for_model(outcome: Outcome[Output]) -> Any:
    if not outcome.use_native or outcome.native is None:
        return outcome.text
    value = outcome.native.value
    if outcome.notice is None:
        return value
    if isinstance(ItemHelpers._convert_tool_output(value), str):
        return outcome.text
    parts = value if isinstance(value, list | tuple) else [value]
    return [ToolOutputText(text=outcome.notice), *parts]


def gated(tool: FunctionTool) -> FunctionTool:
    """A copy of the tool whose timeout and output guardrails apply inside the gate.

    So waiting for a person does not count against the timeout, and no result is stored or shown
    before its guardrails have run.
    """
    verdicts: dict[tuple[str, int], ToolGuardrailFunctionOutput] = {}

    async def invoke(ctx: ToolContext[Any], arguments: str) -> Any:
        run = running()
        invocation = _Invocation(run, tool, ctx, verdicts)
        return await run.with_siblings(
            invocation.through(run.tool_call(ctx.tool_call_id), arguments)
        )

    def report(guardrail: object, data: Any) -> ToolGuardrailFunctionOutput:
        key = data.context.tool_call_id, id(guardrail)
        return verdicts.pop(key, None) or ToolGuardrailFunctionOutput.allow()

    made = copy.copy(tool)
    made.on_invoke_tool, made.needs_approval, made.timeout_seconds = invoke, False, None
    made.tool_input_guardrails = [
        agents.ToolInputGuardrail(partial(_guard_input, each), each.get_name())
        for each in tool.tool_input_guardrails or ()
    ]
    made.tool_output_guardrails = [
        agents.ToolOutputGuardrail(partial(report, each), each.get_name())
        for each in tool.tool_output_guardrails or ()
    ]
    return made


async def rerouted(tool_call: ToolCall, ctx: RunContextWrapper[Any], call_id: str) -> str | None:
    """If a rewind has replaced this call with a function tool, run that and return its result."""
    run = running()
    if (stored := await run.stored(tool_call)) is None or stored.tool == tool_call.tool.name:
        return None
    tool = _named(run, stored.tool)
    own = ToolContext.from_agent_context(
        ctx, call_id, agent=run.member, tool_name=tool.name, tool_arguments="{}"
    )
    return str(await run.with_siblings(_Invocation(run, tool, own, {}).through(tool_call, "{}")))


def _named(run: GatedRun, name: str) -> FunctionTool:
    for tool in run.tools:
        if isinstance(tool, FunctionTool) and tool.qualified_name == name:
            return tool
    raise Invalid(
        f"A rewind put a call of {name} here, but {run.agent} has no function tool of that name "
        "at this step. Rewind it to another tool, or cancel the run."
    )


async def _guard_input(guardrail: Any, data: Any) -> Any:
    """Run an input guardrail, unless the call has already run or was edited.

    A replay must not be refused, and an edit is checked when it runs.
    """
    run = running()
    with run.in_flight.track():
        call = await run.stored(run.tool_call(data.context.tool_call_id))
        if call and (call.edited or not _is_yet_to_start(call)):
            return ToolGuardrailFunctionOutput.allow()
        return await guardrail.run(data)


def _is_yet_to_start(call: Call) -> bool:
    is_before = call.review is None or call.review.kind == "approval"
    return is_before and call.status in ("ready", "waiting", "held")


class _Invocation:
    def __init__(
        self, run: GatedRun, tool: FunctionTool, ctx: ToolContext[Any], verdicts: dict[Any, Any]
    ) -> None:
        self._run, self._tool, self._ctx, self._verdicts = run, tool, ctx, verdicts
        self._held: list[Event] = []
        self._is_sdk_error = False

    async def through(self, tool_call: ToolCall, arguments: str) -> Any:
        run, ctx, parsed = self._run, self._ctx, None
        stored = await run.stored(tool_call)
        if stored and stored.tool != tool_call.name:
            self._tool = _named(run, stored.tool)
            tool_call = replace(tool_call, instead=stored.tool, validated=stored.args)
        elif stored and (stored.edited or stored.status == "done"):
            tool_call = replace(tool_call, validated=stored.args)
        else:
            try:
                parsed = parse(self._tool, arguments)
            except Exception as error:
                return await self._failure_text(error)
            if not isinstance(given := from_text(arguments or "{}"), dict):
                return self._gate_text("The arguments are not a JSON object. Nothing ran.")
            # A hook may have changed the arguments.
            if parsed.values is not None or given != tool_call.args:
                tool_call = replace(
                    tool_call, validated=given if parsed.values is None else parsed.values
                )
        about = offer(self._tool)._asdict()
        del about["name"]
        asks = await needs_person(self._tool.needs_approval, ctx, as_json(tool_call.judged))
        tool_call = replace(tool_call, **about, needs_approval=asks)

        async def execute(args: Args) -> Output:
            as_it_was = parsed if args is tool_call.judged else None
            return await self._execute(tool_call, as_it_was or await self._checked(args))

        outcome = await run.gate(tool_call, execute, CODEC)
        call = outcome.call
        if call and tool_call.is_agent and call.result == _OLD_AGENT_RESULT and not self._held:
            output = await self._execute(tool_call, Parsed(json.dumps(call.args)), call)
            # Drop the old result, or the SDK would think that its pause is still open.
            assert ctx.tool_call
            drop_agent_tool_run_result(ctx.tool_call, scope_id=get_agent_tool_state_scope(ctx))
            return output.value
        if outcome.use_native:
            run.held += self._held
            if not (run.may_hold_answer and may_end_at_a_tool(ctx.agent)):
                await run.deliver()
        if kept := outcome.native or outcome.replaced:
            ctx._custom_data = kept.custom_data
        told = for_model(outcome)
        is_whole = outcome.use_native and not outcome.notice and not self._is_sdk_error
        return told if is_whole else self._gate_text(told)

    async def _checked(self, args: Args) -> Parsed:
        """Put arguments that are not the model's through the same guardrails and validators."""
        tool, ctx, text = self._tool, self._ctx, json.dumps(args)
        ctx.tool_name, ctx.tool_arguments = tool.name, text
        if ctx.tool_call:
            ctx.tool_call = ctx.tool_call.model_copy(update={"name": tool.name, "arguments": text})
        for guardrail in tool.tool_input_guardrails or ():
            verdict = await guardrail.run(agents.ToolInputGuardrailData(ctx, self._agent))
            if verdict.behavior["type"] == "reject_content":
                raise Refused(verdict.behavior["message"])
            if verdict.behavior["type"] == "raise_exception":
                self._run.failure = agents.ToolInputGuardrailTripwireTriggered(guardrail, verdict)
                raise Refused(f"The guardrail {guardrail.get_name()} stopped it.")
        return checked(args, partial(parse_edit, tool))

    async def _execute(
        self, tool_call: ToolCall, parsed: Parsed, call: Call | None = None
    ) -> Output:
        ctx, tool, errors = self._ctx, copy.copy(self._tool), list[Exception]()
        _watch_failures(tool, errors)
        call = call or enclosing_call.get()
        assert call
        inner = SubAgents(self._run, tool_call.tool, call, may_end_at_a_tool(ctx.agent))
        async with inner.running():
            if tool._agent_instance:
                await inner.look_ahead(tool._agent_instance, ctx)
            ctx._function_tool_arguments = parsed.prepared
            try:
                result = await _invoke_function_tool_with_metadata(
                    function_tool=tool, context=ctx, arguments=parsed.text
                )
            except agents.UserError as error:
                raise cause_of(error) from None
            for failure in map(cause_of, errors):
                if stops_the_run(failure):
                    raise failure
        self._held, self._is_sdk_error = inner.held, result.is_sdk_generated_error
        value = await self._guarded(result.output)
        if errors or result.is_sdk_generated_error:
            raise ToolError(as_text(value), errors[0] if errors else None)
        return Output(value, ctx._custom_data)

    async def _guarded(self, value: Any) -> Any:
        ctx = self._ctx
        for guardrail in self._tool.tool_output_guardrails or ():
            verdict = await guardrail.run(agents.ToolOutputGuardrailData(ctx, self._agent, value))
            self._verdicts[ctx.tool_call_id, id(guardrail)] = verdict  # The SDK then acts on it.
            if verdict.behavior["type"] != "allow":
                self._is_sdk_error = True
                return verdict.behavior.get("message", _BLOCKED)
        return value

    async def _failure_text(self, error: Exception) -> str:
        told = await maybe_invoke_function_tool_failure_error_function(
            function_tool=self._tool, context=self._ctx, error=error
        )
        if told is None:
            raise error
        return told

    def _gate_text(self, told: Any) -> Any:
        """Mark text as not the tool's own, so that it need not fit the tool's output schema."""
        setattr(self._ctx, _DEFAULT_FAILURE_HANDLED_ATTR, True)
        return told

    @property
    def _agent(self) -> Any:
        return self._ctx.agent


def _watch_failures(tool: FunctionTool, errors: list[Exception]) -> None:
    """Collect the tool's failures and timeouts in `errors`, as the SDK makes them results."""
    invoker: Any = tool.on_invoke_tool
    if handled := getattr(invoker, "_on_handled_error", None):

        def note(tool: FunctionTool, error: Exception, *more: Any) -> None:
            errors.append(error)
            handled(tool, error, *more)

        invoker._on_handled_error = note
    if word := tool.timeout_error_function:

        def note_timeout(ctx: Any, error: Exception) -> Any:
            errors.append(error)
            return word(ctx, error)

        tool.timeout_error_function = note_timeout


def cause_of(error: Exception) -> Exception:
    """Unwrap a Signoff error that a tool raised, which the SDK has wrapped in a `UserError`."""
    cause = error.__cause__
    return (
        cause if isinstance(error, agents.UserError) and isinstance(cause, SignoffError) else error
    )


async def needs_person(setting: Any, ctx: Any, subject: Any, call_id: str | None = None) -> bool:
    if not callable(setting):
        return bool(setting)
    return bool(await awaited(setting(ctx, subject, call_id or ctx.tool_call_id)))
