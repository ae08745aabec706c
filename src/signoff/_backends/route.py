"""One route of the API. All that goes over the wire follows from its operation's signature."""

import inspect
import re
from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, Literal, get_args, get_origin, get_type_hints

from pydantic import BaseModel, TypeAdapter, create_model

from signoff._core.forks import cached_property
from signoff._core.people import Caller
from signoff._core.reviewing import Actor

BASE = "/api/v1"
MOST_PER_PAGE = 1000
ALL = "all"
"""In a query, None for a filter whose default is something else."""

AGENT = ("agent",)
ADMIN = ("admin",)
DECIDERS = ("reviewer", "admin")
OVERSEERS = ("admin", "auditor")
PEOPLE = ("reviewer", "admin", "auditor")
EVERYONE = (*PEOPLE, "agent")


@dataclass(frozen=True, eq=False)
class Route:
    """`operation` takes a transaction first. The server fills in any `Actor` or `Caller`."""

    line: str
    """The method and the path, in which `{name}` is a parameter of the operation."""
    operation: Callable[..., Any]
    roles: tuple[str, ...]
    summary: str
    _: KW_ONLY
    run: str | None = None
    review: str | None = None
    """The parameter, or its attribute, that names a run or a review which the caller must see."""
    mode: Literal["read", "peek", "write"] | None = None
    """Else `read` for a GET and `write` for a POST."""
    repeatable: bool = False
    """Sending it twice is as good as once, so a client that lost the reply sends it again."""
    fixed: Mapping[str, Any] = field(default_factory=dict)
    """Parameters that the route itself decides."""
    defaults: Mapping[str, Any] = field(default_factory=dict)

    @property
    def method(self) -> str:
        return self.line.split()[0]

    @property
    def path(self) -> str:
        return self.line.split()[1]

    @cached_property
    def in_path(self) -> list[str]:
        return re.findall(r"\{(\w+)\}", self.path)

    @cached_property
    def signature(self) -> inspect.Signature:
        """Without the transaction."""
        whole = inspect.signature(self.operation)
        return whole.replace(parameters=list(whole.parameters.values())[1:])

    @cached_property
    def types(self) -> dict[str, Any]:
        return get_type_hints(self.operation, localns={"Tx": Any}, include_extras=True)

    @cached_property
    def sent(self) -> dict[str, Any]:
        """The parameters that a request gives, each with its default, or `...` if it has none."""
        found = {}
        for name, parameter in self.signature.parameters.items():
            if name in self.fixed or self.types[name] in (Actor, Caller):
                continue
            default = parameter.default
            if default is parameter.empty:
                default = None if type(None) in get_args(self.types[name]) else ...
            found[name] = self.defaults.get(name, 100 if name == "limit" else default)
        return found

    @property
    def is_paged(self) -> bool:
        return {"limit", "after"} <= self.sent.keys()

    @property
    def is_list(self) -> bool:
        return get_origin(self.types["return"]) is list and not self.path.startswith("/client/")

    @cached_property
    def reply(self) -> TypeAdapter[Any]:
        returned = self.types["return"]
        return TypeAdapter(_list_of(get_args(returned)[0]) if self.is_list else returned)


_lists: dict[Any, type[BaseModel]] = {}


def _list_of(item: Any) -> type[BaseModel]:
    if item not in _lists:
        _lists[item] = create_model(
            f"{item.__name__[0].upper()}{item.__name__[1:]}List",
            __doc__="Unless `next` is null there may be more. Send it as `after`.",
            items=(list[item], ...),
            next=(str | int | None, ...),
        )
    return _lists[item]
