"""Gates the OpenAI Agents SDK's handoffs, and its shell, patch and custom tools."""

import copy
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

import agents
from agents import Agent, ApplyPatchOperation, ApplyPatchResult, Handoff
from agents.tool_context import ToolContext

from signoff.adapters._calls import ToolCall, ToolError, stops_the_run
from signoff.adapters._helpers import awaited
from signoff.adapters._openai_agents.arguments import checked, parse_handoff
from signoff.adapters._openai_agents.items import PATCH_FIELDS, SHELL_FIELDS
from signoff.adapters._openai_agents.nested import running
from signoff.adapters._openai_agents.run import current
from signoff.adapters._openai_agents.tools import (
    CODEC,
    Output,
    for_model,
    needs_person,
    rerouted,
)
from signoff.adapters._values import Args, as_json

T = TypeVar("T", agents.CustomTool, agents.ShellTool, agents.ApplyPatchTool)

MARK = "_signoff_gated"


class _NoResult(Exception):
    """The call gave no result. The SDK passes this error's text on to the model."""


def _schema(required: list[str], **properties: Any) -> dict[str, Any]:
    closed = {"type": "object", "additionalProperties": False}
    return closed | {"properties": properties, "required": required}


_TEXT, _MAYBE_TEXT, _LIMIT = (
    {"type": each} for each in ("string", ["string", "null"], ["integer", "null"])
)
_CUSTOM = _schema(["input"], input=_TEXT)
_SHELL = _schema(
    ["commands"],
    commands={"type": "array", "items": _TEXT},
    timeout_ms=_LIMIT,
    max_output_length=_LIMIT,
)
_PATCH = _schema(
    ["type", "path"],
    type={"enum": ["create_file", "update_file", "delete_file"]},
    path=_TEXT,
    diff=_MAYBE_TEXT,
    move_to=_MAYBE_TEXT,
)


def handoff(plain: Handoff[Any, Any], target: Agent[Any]) -> Handoff[Any, Any]:
    """A handoff is a call: rules may name it, and `on_handoff` runs with the model's arguments."""

    async def invoke(ctx: Any, arguments: str) -> Any:
        if (run := current.get()) is None:
            return await plain.on_invoke_handoff(ctx, arguments)
        item = next(each for each in run.reply if each.get("name") == plain.tool_name)
        tool_call = replace(
            run.tool_call(item["call_id"]),
            description=plain.tool_description,
            parameters=plain.input_json_schema if plain.input_json_schema["properties"] else None,
        )
        if (told := await rerouted(tool_call, ctx, item["call_id"])) is not None:
            raise _NoResult(told)
        parse = partial(parse_handoff, plain)
        with suppress(ValueError):  # The SDK reports this error itself when it runs the handoff.
            tool_call = replace(tool_call, validated=parse(arguments).values)

        async def execute(args: Args) -> Output:
            text = arguments if args is tool_call.judged else checked(args, parse).text
            try:
                await plain.on_invoke_handoff(ctx, text)
            except Exception as error:
                if stops_the_run(error) or not plain.failure_error_function:
                    raise
                told = await awaited(plain.failure_error_function(ctx, error))
                raise ToolError(told, error) from error
            return Output(f"{target.name} takes over.")

        if not (outcome := await run.gate(tool_call, execute, CODEC)).use_native:
            raise _NoResult(outcome.text)
        await run.hand_to(target.name)
        return target

    async def word(ctx: Any, error: Exception) -> Any:
        if isinstance(error, _NoResult):
            return str(error)
        if current.get() or not plain.failure_error_function:
            raise error
        return await awaited(plain.failure_error_function(ctx, error))

    made = copy.copy(plain)
    made.on_invoke_handoff, made.failure_error_function = invoke, word
    setattr(made, MARK, True)
    return made


def custom(tool: agents.CustomTool) -> agents.CustomTool:
    async def invoke(ctx: ToolContext[Any], text: str) -> Any:
        tool_call = replace(
            running().tool_call(ctx.tool_call_id),
            description=tool.description,
            parameters=_CUSTOM,
            needs_approval=await _asks(tool, ctx, text, ctx.tool_call_id),
        )

        def execute(args: Args) -> Any:
            ctx.tool_arguments = args["input"]
            return tool.on_invoke_tool(ctx, args["input"])

        return await _gate(tool_call, execute, ctx, ctx.tool_call_id)

    return _copy(tool, on_invoke_tool=invoke)


def shell(tool: agents.ShellTool) -> agents.ShellTool:
    async def executor(request: agents.ShellCommandRequest) -> Any:
        data = request.data
        tool_call = replace(
            running().tool_call(data.call_id),
            instead=tool.name,
            parameters=_SHELL,
            needs_approval=await _asks(tool, request.ctx_wrapper, data.action, data.call_id),
            validated={name: getattr(data.action, name) for name in SHELL_FIELDS},
        )

        def execute(args: Args) -> Any:
            assert tool.executor
            if args is tool_call.judged:
                return tool.executor(request)
            raw = as_json(data.raw) | {"action": args}
            edited = replace(data, action=agents.ShellActionRequest(**args), raw=raw)
            return tool.executor(replace(request, data=edited))

        return await _gate(tool_call, execute, request.ctx_wrapper, data.call_id)

    return _copy(tool, executor=executor)


class _Editor:
    def __init__(self, tool: agents.ApplyPatchTool) -> None:
        self._tool = tool

    async def apply(self, operation: ApplyPatchOperation) -> Any:
        tool, run, id = self._tool, running(), operation.call_id or ""
        run.parts[id] += 1
        tool_call = replace(
            run.tool_call(id, run.parts[id] - 1),
            instead=tool.name,
            parameters=_PATCH,
            needs_approval=await _asks(tool, operation.ctx_wrapper, operation, id),
            validated={name: getattr(operation, name) for name in PATCH_FIELDS},
        )

        def execute(args: Args) -> Any:
            fields: Args = dict.fromkeys(PATCH_FIELDS) | args
            judged = replace(operation, **fields)
            return getattr(tool.editor, judged.type)(judged)

        return await _gate(tool_call, execute, operation.ctx_wrapper, id)

    create_file = update_file = delete_file = apply


def patch(tool: agents.ApplyPatchTool) -> agents.ApplyPatchTool:
    return _copy(tool, editor=_Editor(tool))


def _copy(tool: T, **changes: Any) -> T:
    made = copy.copy(tool)
    vars(made).update(changes, needs_approval=tool.needs_approval if tool.on_approval else False)
    return made


async def _asks(tool: Any, ctx: Any, subject: Any, call_id: str) -> bool:
    """Whether the tool needs a person.

    With `on_approval`, the application has already answered that.
    """
    return not tool.on_approval and await needs_person(tool.needs_approval, ctx, subject, call_id)


async def _gate(tool_call: ToolCall, execute: Callable[[Args], Any], ctx: Any, call_id: str) -> Any:
    run = running()

    async def wrapped(args: Args) -> Output:
        try:
            return Output(await awaited(execute(args)))
        except Exception as error:
            if stops_the_run(error):
                raise
            raise ToolError(str(error) or type(error).__name__, error) from error

    try:
        if (told := await rerouted(tool_call, ctx, call_id)) is not None:
            return told
        outcome = await run.with_siblings(run.gate(tool_call, wrapped, CODEC))
    except Exception as error:
        run.failure = error
        raise
    if outcome.is_error:
        raise _NoResult(outcome.text)
    value = outcome.native.value if outcome.use_native and outcome.native else None
    if outcome.notice and isinstance(value, ApplyPatchResult):
        return ApplyPatchResult(value.status, outcome.text)
    return for_model(outcome)
