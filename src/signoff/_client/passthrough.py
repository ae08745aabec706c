"""Parameters that go straight to a tool: its object, a session, or a framework's context."""

import re
import typing
from collections.abc import Callable, Iterable, Mapping
from inspect import Parameter
from types import NoneType, UnionType
from typing import Any

from signoff._model.errors import Invalid

OWNERS = ("self", "cls")
"""What a method calls its first parameter."""

_CONTEXTS = {
    "agents": {"RunContextWrapper", "ToolContext"},
    "google": {"CallbackContext", "Context", "ToolContext"},
    "langchain": {"ToolRuntime"},
    "langchain_core": {"RunnableConfig"},
    "langgraph": {"ToolRuntime"},
    "pydantic_ai": {"RunContext"},
    "strands": {"ToolContext"},
}
"""The classes that each package fills in for a tool. They are known by name, to import nothing."""
_WRITTEN = re.compile(r"([\w.]+\.)?(RunContext|RunContextWrapper|ToolContext|ToolRuntime)\b")


def declared(given: object, parameters: Mapping[str, Parameter], tool: str) -> frozenset[str]:
    """The names in the option `passthrough`, and a method's object."""
    names = [given] if isinstance(given, str) else given or []
    if not isinstance(names, Iterable):
        raise Invalid(f'`passthrough` of {tool} takes names of parameters, such as ["db"].')
    names = list(names)
    for name in names:
        if not isinstance(name, str) or name not in parameters:
            raise Invalid(
                f"`passthrough` of {tool} names {name!r}, which is not one of its parameters: "
                f"{', '.join(parameters) or 'it has none'}."
            )
    return frozenset(names + [first for first in list(parameters)[:1] if first in OWNERS])


def is_context(annotation: Any, resolve: Callable[[Any], Any]) -> bool:
    try:
        kind = resolve(annotation)
    except Exception:  # It may be imported for type checkers alone.
        return isinstance(annotation, str) and bool(_WRITTEN.match(annotation))
    return _is_context(kind)


def _is_context(kind: Any) -> bool:
    origin, parts = typing.get_origin(kind), typing.get_args(kind)
    if origin is typing.Annotated:
        return _is_context(parts[0])
    if origin in (typing.Union, UnionType):
        return all(_is_context(part) for part in parts if part is not NoneType)
    return any(
        base.__name__ in _CONTEXTS.get(base.__module__.partition(".")[0], ())
        for base in getattr(origin or kind, "__mro__", ())
    )
