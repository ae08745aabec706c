"""Declares the HTTP route of a function. Its signature defines the request and the response."""

import inspect
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import KW_ONLY, dataclass, field
from functools import cache
from typing import Any, TypedDict, TypeVar, Unpack, get_args, get_origin, get_type_hints

from pydantic import BaseModel, TypeAdapter, create_model

from signoff._core.forks import cached_property
from signoff._core.people import Caller
from signoff._core.reviewing import Actor

F = TypeVar("F", bound=Callable[..., Any])

BASE = "/api/v1"
MAX_PAGE_SIZE = 1000
MAX_WAIT = 300
"""The most seconds for which the server holds a request."""
ALL = "all"
"""Stands for None in a query string, where leaving the filter out would apply its default."""

AGENT = ("agent",)
ADMIN = ("admin",)
APPLICATION = ("application",)
DECIDERS = ("reviewer", "admin")
OVERSEERS = ("admin", "auditor")
PEOPLE = ("reviewer", "admin", "auditor")
EVERYONE = (*PEOPLE, "agent")
"""All who may read. An application may not."""


@dataclass(frozen=True, eq=False)
class Route:
    """One HTTP endpoint. The server fills in any `Actor` or `Caller` parameter from the token.

    Only an application names the `Actor` itself, in `by`.
    """

    line: str
    """The HTTP method and the path, in which `{name}` is a parameter of the function."""
    function: Callable[..., Any]
    """Its first parameter is the back end, and is not part of the request."""
    roles: tuple[str, ...]
    summary: str
    _: KW_ONLY
    run: str | None = None
    """The parameter (or `parameter.attribute`) with the id of a run that the caller must see."""
    review: str | None = None
    """The same, for a review."""
    idempotent: bool = False
    """Whether a client that lost the response may send the request again."""
    long_poll: bool = False
    """Whether a request may give `wait`, to have the server hold it until something changes."""
    fixed: Mapping[str, Any] = field(default_factory=dict)
    """Arguments that the route sets, and a request cannot."""
    defaults: Mapping[str, Any] = field(default_factory=dict)
    """Values for required parameters that a request may leave out."""

    @property
    def name(self) -> str:
        return self.function.__name__

    @property
    def method(self) -> str:
        return self.line.split()[0]

    @property
    def path(self) -> str:
        return self.line.split()[1]

    @cached_property
    def path_parameters(self) -> list[str]:
        return re.findall(r"\{(\w+)\}", self.path)

    @cached_property
    def signature(self) -> inspect.Signature:
        """The function's signature without its first parameter."""
        whole = inspect.signature(self.function)
        return whole.replace(parameters=list(whole.parameters.values())[1:])

    @cached_property
    def types(self) -> dict[str, Any]:
        return get_type_hints(self.function, include_extras=True)

    @cached_property
    def request_fields(self) -> dict[str, Any]:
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
        return {"limit", "after"} <= self.request_fields.keys()

    @property
    def is_list(self) -> bool:
        """Whether the response wraps a list as `{"items": …, "next": …}`."""
        return get_origin(self.types["return"]) is list and not self.path.startswith("/client/")

    @cached_property
    def response(self) -> TypeAdapter[Any]:
        returned = self.types["return"]
        return TypeAdapter(_list_model(get_args(returned)[0]) if self.is_list else returned)


class RouteOptions(TypedDict, total=False):
    run: str
    review: str
    idempotent: bool
    long_poll: bool
    fixed: Mapping[str, Any]
    defaults: Mapping[str, Any]


def route(
    line: str, roles: tuple[str, ...], summary: str = "", **options: Unpack[RouteOptions]
) -> Callable[[F], F]:
    """Give a function a route in the public API. The default summary is its docstring's first line.

    The function itself is unchanged, and may have several routes.
    """

    def declare(function: F) -> F:
        first_line = (function.__doc__ or "").partition("\n")[0].removesuffix(".")
        declared = Route(line, function, roles, summary or first_line, **options)
        vars(function).setdefault("routes", []).insert(0, declared)
        return function

    return declare


def client_route(
    roles: tuple[str, ...] = AGENT, **options: Unpack[RouteOptions]
) -> Callable[[F], F]:
    """Give a method the route `POST /client/METHOD-NAME`, which only the Python client uses.

    The client resends such a request after a failure, so the operation must be idempotent.
    """
    options["idempotent"] = True

    def declare(function: F) -> F:
        path = function.__name__.replace("_", "-")
        return route(f"POST /client/{path}", roles, **options)(function)

    return declare


def routes_of(functions: Iterable[object]) -> list[Route]:
    return [declared for function in functions for declared in getattr(function, "routes", ())]


@cache
def _list_model(item: Any) -> type[BaseModel]:
    return create_model(
        f"{item.__name__[0].upper()}{item.__name__[1:]}List",
        __doc__="Unless `next` is null there may be more. Send it as `after`.",
        items=(list[item], ...),
        next=(str | int | None, ...),
    )
