"""Parameters that go straight to a tool: its object, a session, or a framework's context."""

import re
import typing
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from inspect import Parameter
from types import NoneType, UnionType
from typing import Any
from uuid import UUID

from signoff._core.errors import Invalid

_CONTEXTS = {
    "agent_framework": {"FunctionInvocationContext"},
    "agents": {"RunContextWrapper", "ToolContext"},
    "autogen_core": {"CancellationToken"},
    "google": {"CallbackContext", "Context", "ToolContext"},
    "langchain": {"ToolRuntime"},
    "langchain_core": {"RunnableConfig"},
    "langgraph": {"ToolRuntime"},
    "pydantic_ai": {"RunContext"},
    "strands": {"ToolContext"},
    "workflows": {"Context"},
}
"""The classes that each package fills in for a tool. They are known by name, to import nothing."""
_CONTEXT_NAME = re.compile(r"([\w.]+\.)?(RunContext|RunContextWrapper|ToolContext|ToolRuntime)\b")


def declared(given: object, parameters: Mapping[str, Parameter], tool: str) -> frozenset[str]:
    """The names in the option `passthrough`."""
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
    return frozenset(names)


def owner(function: object, parameters: Mapping[str, Parameter]) -> str | None:
    """The parameter for a method's object. One that is annotated with a class is an argument."""
    first = next(iter(parameters.values()), None)
    if first is None or first.name not in ("self", "cls"):
        return None
    around = getattr(function, "__qualname__", "").rpartition(".")[0]
    if first.name == "cls":  # In a plain function it is an ordinary parameter.
        return first.name if around and not around.endswith("<locals>") else None
    is_plain = first.annotation is Parameter.empty or str(first.annotation).endswith("Self")
    return first.name if is_plain else None


def identity(owner: object) -> list[str]:
    """A method's object by its class and id, which stay the same on a replay, unlike its state."""
    known = [(owner if isinstance(owner, type) else type(owner)).__name__]
    for name in ("id", "pk"):
        with suppress(Exception):  # It has none, or cannot load it.
            if isinstance(value := getattr(owner, name), str | int | UUID):
                known.append(str(value))
    return known


def is_context(annotation: Any, resolve: Callable[[Any], Any]) -> bool:
    try:
        kind = resolve(annotation)
    except Exception:  # It may be imported for type checkers alone.
        return isinstance(annotation, str) and bool(_CONTEXT_NAME.match(annotation))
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
