"""Converts LlamaIndex's tools, arguments and results for the gate."""

from contextlib import suppress
from typing import Any

from llama_index.core.llms import TextBlock
from llama_index.core.tools import AsyncBaseTool, BaseTool, ToolOutput

from signoff._tools.tool import MARK
from signoff.adapters._calls import OfferedTool, Outcome, ResultCodec, ToolError, stops_the_run
from signoff.adapters._llamaindex.state import dump_output, load_output
from signoff.adapters._values import Args, as_json


def offer(tool: BaseTool) -> OfferedTool:
    about, name = tool.metadata, tool.metadata.get_name()
    description = about.description
    if description.startswith(f"{name}("):  # The function's signature is on the first line.
        description = description.split("\n", 1)[-1].strip()
    return OfferedTool(
        name, description, about.get_parameters_dict(), getattr(tool, "real_fn", None)
    )


def all_arguments(tool: AsyncBaseTool, given: Args) -> Args:
    """The arguments with the tool's defaults and partial parameters.

    A partial parameter may be an API key, so it is included only if a schema or a decorator names
    it.
    """
    bound = getattr(tool, "_field_defaults", {}) | getattr(tool, "partial_params", {})
    if bound and not hasattr(getattr(tool, "real_fn", None), MARK):
        named = tool.metadata.get_parameters_dict().get("properties", {})
        bound = {name: value for name, value in bound.items() if name in named}
    return without_context(tool, bound | given)


def context_of(tool: AsyncBaseTool, given: Args) -> Args:
    return {k: value for k, value in given.items() if k == getattr(tool, "ctx_param_name", None)}


def without_context(tool: AsyncBaseTool, given: Args) -> Args:
    return {name: value for name, value in given.items() if name not in context_of(tool, given)}


def codec(name: str, args: Args) -> ResultCodec[ToolOutput]:
    def load(dumped: Any, result: Any) -> ToolOutput:
        given = {"args": (), "kwargs": args}
        plain = ToolOutput(name, None, [TextBlock(text=str(result))], given, result)
        return load_output(dumped, name, args) if dumped else plain

    return ResultCodec(_read, _dump, load)


def tool_output(outcome: Outcome[ToolOutput], name: str, args: Args) -> ToolOutput:
    """What the model is given."""
    if outcome.use_native and outcome.native:
        notice = [TextBlock(text=outcome.notice)] if outcome.notice else []
        return outcome.native.model_copy(update={"blocks": [*notice, *outcome.native.blocks]})
    return ToolOutput(name, outcome.text, None, args, outcome.text, outcome.is_error)


def _read(output: ToolOutput) -> Any:
    """What the model would read, as data if it is. A callback may have replaced the raw result."""
    if output.exception and stops_the_run(output.exception):
        raise output.exception
    if output.is_error:
        raise ToolError(output.content, output.exception)
    raw = output.raw_output
    if isinstance(raw, dict | list | int | float) and output.content == str(raw):
        return as_json(raw)
    parts = [e.text if isinstance(e, TextBlock) else f"[{e.block_type}]" for e in output.blocks]
    return "\n".join(parts)


def _dump(output: ToolOutput) -> Any:
    is_text = len(output.blocks) == 1 and isinstance(output.raw_output, str)
    with suppress(ValueError):  # Pydantic raises this for a block with no JSON form.
        return None if is_text and output.raw_output == output.content else dump_output(output)
    return None
