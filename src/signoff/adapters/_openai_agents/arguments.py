"""Validates the arguments of an OpenAI Agents SDK tool or handoff ahead of the gate."""

import inspect
import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from agents import FunctionTool, Handoff, ModelBehaviorError
from agents.function_schema import function_schema
from pydantic import ValidationError

from signoff.adapters._arguments import (
    CHANGED_AFTER_APPROVAL,
    describe_invalid,
    matches_approved,
    plain,
)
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
    # `first` skipped the application's validators, but its `owner` is the function that runs them.
    prepared = first.owner(text, tool.name)
    signature, names = inspect.signature(tool.__wrapped__), tool.params_json_schema["properties"]
    context = [None] * (len(signature.parameters) - len(names))
    bound = signature.bind(*context, *prepared.args, **prepared.kwargs)
    bound.apply_defaults()
    values = list(bound.arguments.values())[len(context) :]
    return Parsed(text, dict(zip(names, values, strict=True)), prepared)


def parse_edit(tool: FunctionTool, text: str) -> Parsed:
    """Parse a person's edit.

    If it is invalid, validate again to get the reason, which the SDK drops to keep data out of its
    logs.
    """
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
    """Parse approved arguments.

    Raises `Refused` if the application's validators reject or change them.
    """
    try:
        parsed = parser(json.dumps(args))
    except ValidationError as error:
        raise Refused(describe_invalid(error)) from error
    except Exception as error:
        raise Refused(str(error)) from error
    if parsed.values is not None and not matches_approved(args, parsed.values):
        raise Refused(CHANGED_AFTER_APPROVAL)
    return parsed


def parameters(tool: FunctionTool) -> dict[str, Any]:
    """The tool's schema, with defaults optional. Strict mode lists every parameter as required."""
    schema = tool.params_json_schema
    if not tool.strict_json_schema:
        return schema
    needed = [name for name, each in schema.get("properties", {}).items() if "default" not in each]
    return schema | {"required": needed}
