"""Converts a call's validated arguments to the JSON that the policy judges, and back."""

from contextlib import suppress
from typing import Any

from pydantic import ValidationError

from signoff._tools.tool import MARK
from signoff.adapters._arguments import CHANGED_AFTER_APPROVAL, as_builtin, matches_approved, plain
from signoff.adapters._calls import Refused
from signoff.adapters._values import Args


def judged(args: Args, schema: Any) -> Args:
    """The arguments as JSON. `schema` is that of the tool's function, if it has one."""
    named = _named(args, schema)
    if schema and hasattr(schema.function, MARK) and not schema.single_arg_name:
        return named  # The decorator knows how to store its own types.
    offered = schema.json_schema.get("properties", ()) if schema else ()
    return {
        name: plain(value)
        for name, value in named.items()
        # Leave out an API key that a hook added.
        if name in offered or not hasattr(value, "get_secret_value")
    }


def confirmed(approved: Args, args: Args, schema: Any) -> Args:
    """Return `args` if they are what was approved, and otherwise raise `Refused`."""
    if not matches_approved(approved, _named(args, schema)):
        raise Refused(CHANGED_AFTER_APPROVAL)
    return args


def restored(approved: Args, args: Args, schema: Any, context: Any) -> Args:
    """The approved arguments with their types, even if a hook or a default gives new values."""
    now = _named(args, schema)
    other = {
        name: value
        for name, value in approved.items()
        if not matches_approved(value, now.get(name))
    }
    if other and schema:
        with suppress(ValidationError, Refused):
            typed = schema.validator.validate_python(approved, context=context)
            return confirmed(approved, args | typed, schema)
    return confirmed(approved, args | other, schema)


def _named(args: Args, schema: Any) -> Args:
    """Validated arguments under the names that the model and the reviewer know."""
    # The fields of this single Pydantic model are the tool's parameters.
    if schema and schema.single_arg_name in args:
        others = dict(args)
        fields = as_builtin(others.pop(schema.single_arg_name))
        return fields | others if isinstance(fields, dict) else args
    aliases = {name: alias for alias, name in schema.parameter_names.items()} if schema else {}
    return {aliases.get(name, name): value for name, value in args.items()}
