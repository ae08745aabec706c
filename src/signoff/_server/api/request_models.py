"""Parsing a request into the arguments of its route's function."""

import re
from collections.abc import Sequence
from datetime import timedelta
from functools import cache
from typing import Annotated, Any, Literal, get_args, get_origin

from fastapi import Request
from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    PlainValidator,
    ValidationError,
    WithJsonSchema,
    create_model,
)

from signoff._backends.route import ALL, MAX_PAGE_SIZE, MAX_WAIT, Route
from signoff._core import clock, values
from signoff._core.errors import Invalid
from signoff._core.paging import MAX_LIMIT
from signoff._core.people import Caller
from signoff._core.records import RunStatus
from signoff._core.reviewing import Actor

Length = Annotated[
    timedelta,
    PlainValidator(lambda value: clock.duration(value, "A length of time")),
    WithJsonSchema({"type": ["number", "string"], "examples": [600, "10m"]}),
]
_WholeLimit = Annotated[int, Field(ge=1, le=MAX_LIMIT)]
_Limit = Annotated[int, Field(ge=1, le=MAX_PAGE_SIZE)]
_WAIT = Field(
    0,
    ge=0,
    le=MAX_WAIT,
    description="The most seconds to wait before answering: for a review until it is no longer "
    "pending, and for a run until it has finished, failed or been cancelled.",
)
_WHILE = Field(None, description="With `wait`, answer as soon as the run has any other status.")
_IGNORED = Field(None, description="Ignored: the token says who acts.")

_REQUESTER = Field(
    None,
    description="With an application's token, the signed-in user: exactly the run's "
    "`requested_by`. Any other token says itself who acts, and this is ignored.",
)


def arguments(route: Route, request: Request, body: bytes, caller: Caller) -> dict[str, Any]:
    shape = model(route)
    try:
        if route.method == "GET":
            read = shape.model_validate(dict(request.query_params))
        else:
            read = shape.model_validate_json(body.strip() or b"{}", strict=True)
    except ValidationError as error:
        raise _invalid(error, shape) from None
    given = dict(read) | request.path_params | dict(route.fixed)
    by = None if "by" in route.request_fields else given.pop("by", None)
    for name in route.signature.parameters:
        if route.types[name] in (Actor, Caller):
            given[name] = caller if route.types[name] is Caller else _actor(caller, by)
        elif _takes_all(route, name) and given[name] == ALL:
            given[name] = None
    return given


@cache
def model(route: Route) -> type[BaseModel]:
    """The model of a route's query string (GET) or body (POST)."""
    fields: dict[str, Any] = {
        name: (_field_type(route, name), default)
        for name, default in route.request_fields.items()
        if name not in route.path_parameters
    }
    if route.long_poll:
        fields["wait"] = (float, _WAIT)
    if route.long_poll and route.run:
        fields["while"] = (RunStatus | None, _WHILE)
    if Actor in route.types.values():
        fields["by"] = (str | None, _REQUESTER if "application" in route.roles else _IGNORED)
    name = "".join(word.title() for word in re.findall(r"[a-z]+", re.sub("{.*}", "", route.path)))
    return create_model(f"{name}Body", __config__=ConfigDict(extra="forbid"), **fields)


def _actor(caller: Caller, by: str | None) -> Actor:
    if caller.role != "application":
        return caller.actor
    name = values.name(by, "The requester for whom the application answers (`by`)")
    return Actor(name, admin=False, via=f"application {caller.credential}", side="requester")


def _field_type(route: Route, name: str) -> Any:
    kind = route.types[name]
    if name == "limit":
        # The client pages through a public list, but gets one of its own in a single answer.
        return _WholeLimit if route.path.startswith("/client/") else _Limit
    if kind is timedelta:
        return Length
    if get_origin(kind) is Sequence:
        return list[get_args(kind)[0]]  # type: ignore[misc]
    return kind | Literal["all"] if _takes_all(route, name) else kind


def _takes_all(route: Route, name: str) -> bool:
    """Whether this is a filter with a default, which the value `all` turns off."""
    has_default = route.method == "GET" and route.request_fields.get(name) is not None
    return has_default and type(None) in get_args(route.types[name])


def _invalid(error: ValidationError, shape: type[BaseModel]) -> Invalid:
    """The error names fields but quotes no value, since a value may be a secret."""
    fields = {}
    for each in error.errors()[:20]:
        problem = each["msg"]
        if each["type"] == "extra_forbidden" and len(each["loc"]) == 1:
            problem = f"Unknown. This takes: {', '.join(shape.model_fields) or 'nothing'}"
        fields[values.shorten(".".join(map(str, each["loc"])), 100) or "the body"] = problem
    details = " ".join(f"{name}: {problem}." for name, problem in fields.items())
    return Invalid(
        f"This request does not fit the API (see /openapi.json). {details}", fields=fields
    )
