"""What a tool or a handoff of the OpenAI Agents SDK would be given, once Pydantic is done."""

import inspect
import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from agents import FunctionTool, Handoff, ModelBehaviorError
from agents.function_schema import function_schema
from pydantic import ValidationError

from signoff.adapters._arguments import CHANGED, describe_invalid, keeps, plain
from signoff.adapters._calls import Refused
from signoff.adapters._values import Args


@dataclass(frozen=True)
class Parsed:
    text: str
    values: Args | None = None
    """None for a tool that reads the JSON by itself."""
    prepared: Any = None
    """The SDK's form of `values`. Given this, it does not run the validators a second time."""


def parse(tool: FunctionTool, text: str) -> Parsed:
    """Raises what the tool's own validation would."""
    inspected = getattr(tool.on_invoke_tool, "prepare_arguments", None)
    if not inspected or not (first := inspected(text, tool.name)):
        return Parsed(text)
    # That leaves the application's validators out, but names the function that runs them.
    prepared = first.owner(text, tool.name)
    signature, names = inspect.signature(tool.__wrapped__), tool.params_json_schema["properties"]
    context = [None] * (len(signature.parameters) - len(names))
    bound = signature.bind(*context, *prepared.args, **prepared.kwargs)
    bound.apply_defaults()
    values = list(bound.arguments.values())[len(context) :]
    return Parsed(text, dict(zip(names, values, strict=True)), prepared)


def parse_edit(tool: FunctionTool, text: str) -> Parsed:
    """The SDK drops a validator's reason to keep data out of its logs, so ask for that again."""
    try:
        return parse(tool, text)
    except ModelBehaviorError:
        schema = function_schema(
            tool.__wrapped__, use_docstring_info=False, strict_json_schema=False
        )
        schema.params_pydantic_model(**json.loads(text))
        raise


def parse_handoff(handoff: Handoff[Any, Any], text: str) -> Parsed:
    """Raises what the validation of its `input_type` would. Only a closure holds that type."""
    [invoke, *_] = getattr(handoff.on_invoke_handoff, "args", None) or [handoff.on_invoke_handoff]
    held = inspect.getclosurevars(invoke).nonlocals if inspect.isfunction(invoke) else {}
    if not (adapter := held.get("type_adapter")):
        return Parsed(text)
    values = plain(adapter.validate_json(text, strict=True))
    return Parsed(text, values if isinstance(values, dict) else None)


def checked(args: Args, parser: Callable[[str], Parsed]) -> Parsed:
    """Arguments that have been judged, if the application's validators take them as they are."""
    try:
        parsed = parser(json.dumps(args))
    except ValidationError as error:
        raise Refused(describe_invalid(error)) from error
    except Exception as error:
        raise Refused(str(error)) from error
    if parsed.values is not None and not keeps(args, parsed.values):
        raise Refused(CHANGED)
    return parsed


def parameters(tool: FunctionTool) -> dict[str, Any]:
    """Strict mode lists every parameter as required, though the tool fills in its defaults."""
    schema = tool.params_json_schema
    if not tool.strict_json_schema:
        return schema
    needed = [name for name, each in schema.get("properties", {}).items() if "default" not in each]
    return schema | {"required": needed}
