"""Gates output functions, which receive the model's answer as a tool receives a call."""

import inspect
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from pydantic import ValidationError
from pydantic_ai import ModelRetry, NativeOutput, PromptedOutput, RunContext, TextOutput, ToolOutput
from pydantic_ai.exceptions import ToolFailed
from pydantic_ai.output import OutputContext

from signoff.adapters._calls import Refused, Rerouted, enclosing_call
from signoff.adapters._pydantic_ai import arguments, results
from signoff.adapters._pydantic_ai.batch import Batch, output_identity
from signoff.adapters._pydantic_ai.patches import Output
from signoff.adapters._values import Args


def names(output_type: Any) -> Iterator[str]:
    """The names under which the functions among these outputs are gated."""
    match output_type:
        case ToolOutput(output=function, name=name):
            yield from (name or each for each in names(function))
        case TextOutput(output_function=inner):
            yield from names(inner)
        case NativeOutput(outputs=inner) | PromptedOutput(outputs=inner):
            yield from names(inner)
        case Sequence():
            yield from (name for each in output_type for name in names(each))
        case _ if inspect.isroutine(output_type):
            yield output_type.__name__


async def execute(batch: Batch, ctx: RunContext[Any], about: OutputContext, output: Output) -> Any:
    schema, tool_call = output.schema, output_identity(about.tool_call, batch.turn.batch)
    is_named = about.tool_call and not tool_call.name.startswith("final_result")
    tool_call = replace(
        tool_call,
        instead=None if is_named else getattr(output.function, "__name__", None),
        description=schema and schema.description,
        parameters=schema and schema.json_schema,
        function=output.function,
        validated=arguments.judged(output.args, schema),
        ending=batch.reply.finish_reason,
        reason=batch.reply.text if about.tool_call else None,
    )

    async def enter(approved: Args) -> Any:
        if approved is tool_call.validated:
            return await output.run(output.args)
        if (claimed := enclosing_call.get()) and claimed.edited:
            args = await _checked(ctx, about, schema, approved)
        else:
            args = arguments.restored(approved, output.args, schema, ctx.validation_context)
        return await output.run(args)

    try:
        async with batch.with_siblings():
            outcome = await batch.gate(tool_call, enter)
    except Rerouted as why:
        batch.stops[tool_call.key] = why
        raise
    if outcome.is_error and outcome.is_overridden and about.tool_call:
        batch.progress.overridden.append(about.tool_call.tool_call_id)
        batch.check_answer(ctx)
    if outcome.call and outcome.call.by and not outcome.is_error:
        return outcome.call.result  # A person gave this result in place of the function's.
    if isinstance(result := results.result_of(outcome), ModelRetry | ToolFailed):
        raise ModelRetry(results.with_notice(result.message, outcome.notice))
    return results.raise_or_return(result)


async def _checked(ctx: RunContext[Any], about: OutputContext, schema: Any, edit: Args) -> Args:
    """Put an edit through the function's types and the application's output hooks."""
    hooks = ctx.root_capability
    assert hooks
    try:
        args = schema.validator.validate_python(edit, context=ctx.validation_context)
        # Hooks get a single argument by itself.
        value = next(iter(args.values())) if len(args) == 1 else args
        if about.mode != "text":
            value = await hooks.after_output_validate(ctx, output_context=about, output=value)
        value = await hooks.before_output_process(ctx, output_context=about, output=value)
    except (ValidationError, ModelRetry) as refusal:
        raise Refused(str(refusal)) from refusal
    return arguments.confirmed(
        edit, dict.fromkeys(args, value) if len(args) == 1 else value, schema
    )
