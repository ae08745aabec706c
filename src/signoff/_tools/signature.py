"""Converting between a function's own types and the JSON that is stored, reviewed and edited."""

import inspect
import json
import sys
import typing
from collections.abc import Callable
from contextlib import suppress
from inspect import Parameter
from types import NoneType, SimpleNamespace
from typing import Annotated, Any, NotRequired

from pydantic import ConfigDict, Field, PydanticUserError, TypeAdapter, ValidationError, with_config
from pydantic.fields import FieldInfo
from pydantic.json_schema import GenerateJsonSchema
from pydantic_core import SchemaError, to_json
from typing_extensions import TypedDict

from signoff._core import schema, values
from signoff._core.errors import Invalid
from signoff._core.forks import cached_property
from signoff._core.values import Args, Limits
from signoff._tools import passthrough

_LENIENT = ConfigDict(arbitrary_types_allowed=True)
_SCALARS = (str, int, float, bool, NoneType)
_UNREADABLE = (NameError, AttributeError, SyntaxError, TypeError, PydanticUserError, SchemaError)
PASS_IT_THROUGH = (
    "If it is a session, a client or the like, name its parameter in `so.tool(passthrough=[…])`."
)


class Signature:
    """Annotations are read at the first call, since they may name classes defined further down."""

    def __init__(self, function: Callable[..., Any], name: str, through: object = None) -> None:
        self._function, self._name = function, name
        self._signature = inspect.signature(function)
        parameters = self._signature.parameters.values()
        self._named = {p.name: p for p in parameters if p.kind is not Parameter.VAR_KEYWORD}
        self._rest = next((p.name for p in parameters if p.kind is Parameter.VAR_KEYWORD), None)
        self.owner = passthrough.owner(function, self._named)
        self.declared = passthrough.declared(through, self._named, name)
        self.declared |= {self.owner} if self.owner else set()
        self._variadic = {
            name for name, p in self._named.items() if p.kind is Parameter.VAR_POSITIONAL
        }

    @cached_property
    def passthrough(self) -> frozenset[str]:
        """The parameters whose values are neither judged nor stored."""
        named = self._named.values()
        contexts = {p.name for p in named if passthrough.is_context(p.annotation, self._resolve)}
        return self.declared | contexts

    def missing(self, through: Args) -> list[str]:
        """The passthrough parameters that need a value and have none."""
        names = self.passthrough - through.keys() - self._variadic
        return sorted(name for name in names if self._named[name].default is Parameter.empty)

    def bind(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Args:
        """The arguments as passed, by name."""
        passed = self._signature.bind_partial(*args, **kwargs).arguments
        rest: Args = passed.pop(self._rest or "", {})
        if clash := rest.keys() & self._named.keys():
            raise Invalid(
                f"{self._name} got {min(clash)!r} as a keyword, which is also the name of a "
                "positional parameter. Arguments are stored by name, so rename that parameter."
            )
        return passed | rest

    def encode(self, passed: Args, limits: Limits) -> Args:
        """All the arguments, defaults included, as JSON that gives the same values back."""
        typed = self._validate(self._arguments.validate_python, passed)
        for name, value in passed.items():
            if name in typed:
                typed[name] = _keep_integer(value, typed[name])
        stored = values.plain_args(typed, self._name, limits)
        for name, value in self.decode(stored).items():
            if not _same(value, typed[name]):
                raise Invalid(
                    f"The argument {name} of {self._name} would not come back from JSON as the "
                    f"{type(typed[name]).__name__} that was passed. Annotate the parameter with "
                    "its full type, or pass plain JSON values."
                )
        return stored

    def decode(self, stored: Args) -> Args:
        typed = self._validate(self._arguments.validate_json, to_json(stored))
        return {name: _keep_integer(stored.get(name), value) for name, value in typed.items()}

    def invoke(self, typed: Args) -> Any:
        args: list[Any] = []
        kwargs = {name: typed[name] for name in typed if name not in self._named}
        for name, parameter in self._named.items():
            if parameter.kind is Parameter.VAR_POSITIONAL:
                args += typed.get(name, ())
            elif parameter.kind is Parameter.KEYWORD_ONLY:
                kwargs[name] = typed.get(name, parameter.default)
            else:
                args.append(typed.get(name, parameter.default))
        return self._function(*args, **kwargs)

    def restore(self, result: Any) -> Any:
        """A stored result as the type that the function is annotated to return."""
        if type(result) in _SCALARS and self.result_kind in (Any, type(result)):
            return result
        return restore(self._result, result)

    def misfit(self, result: Any) -> str | None:
        """Why this JSON cannot be made into what the function returns."""
        try:
            self._result.validate_json(to_json(result), by_name=True)
        except ValidationError as error:
            return "; ".join(f"{where or 'it'}: {why}" for where, why in _fields(error).items())
        except Exception as error:  # A model's own validator may raise anything.
            return values.describe(error)
        return None

    def json_schema(self) -> schema.Schema:
        return json_schema(self._arguments)

    def result_schema(self) -> schema.Schema | None:
        """None if the annotation says nothing that JSON could be checked by."""
        if self.result_kind is Any:
            return None
        if self.result_kind is NoneType:
            return {"type": "null"}
        try:
            # In a tuple, any type takes a config. A model on its own would refuse one.
            made = json_schema(TypeAdapter(tuple[self.result_kind], config=_LENIENT))  # type: ignore[name-defined]
        except _UNREADABLE:
            return None
        [shape], named = made["prefixItems"], made.get("$defs", {})
        if not shape and is_frame(self.result_kind):
            return {"type": "array", "items": {"type": "object"}}
        if not shape and self._takes_no_json():
            return {"type": "null"}
        if reference := shape.get("$ref"):
            shape = named[name := reference.rpartition("/")[2]]
            if f'"{reference}"' not in json.dumps(named):
                del named[name]
        return (shape | {"$defs": named} if named else shape) or None

    def _takes_no_json(self) -> bool:
        """Whether the result is of a class, such as a socket's, that no answer could stand for."""
        kind = self.result_kind
        with suppress(TypeError):  # `issubclass` raises for some protocols.
            return isinstance(kind, type) and not any(
                issubclass(kind, each) or issubclass(each, kind)
                for each in (str, int, float, list, dict)
            )
        return False

    @cached_property
    def result_kind(self) -> Any:
        try:
            return self._resolve(self._signature.return_annotation)
        except _UNREADABLE:
            return Any  # The call may have run by now, so its result must still be returned.

    def visible(self) -> list[Any]:
        """The globals and closure values that the function's code can see."""
        source = self._source
        cells = getattr(source, "__closure__", None) or ()
        found = list(getattr(source, "__globals__", {}).values())
        for cell in cells:
            with suppress(ValueError):  # Its variable has no value yet.
                found.append(cell.cell_contents)
        return found

    @cached_property
    def _arguments(self) -> TypeAdapter[Args]:
        judged = [p for p in self._named.values() if p.name not in self.passthrough]
        fields = {parameter.name: self._field(parameter) for parameter in judged}
        config = ConfigDict(**_LENIENT, extra="allow" if self._rest else "forbid")
        try:
            # A TypedDict, unlike a model, lets a parameter have any name.
            return TypeAdapter(with_config(config)(TypedDict(self._name, fields)))  # type: ignore[operator]
        except _UNREADABLE as error:
            cause = str(error).partition("\n")[0]
            raise Invalid(
                f"The arguments of {self._name} cannot be checked by their annotations. {cause}"
                f" {PASS_IT_THROUGH}"
            ) from None

    @cached_property
    def _result(self) -> TypeAdapter[Any]:
        kind = self.result_kind
        try:
            # Inside an Optional, any type takes a config. A model on its own would refuse one.
            return TypeAdapter(kind | None if kind is not Any else Any, config=_LENIENT)
        except _UNREADABLE:
            return TypeAdapter(Any)

    def _field(self, parameter: Parameter) -> Any:
        try:
            kind = self._resolve(parameter.annotation)
        except _UNREADABLE as error:
            raise Invalid(
                f"The annotation of {parameter.name} in {self._name} cannot be read: {error}. "
                "Define or import that name at the top level of the tool's module."
            ) from None
        default = parameter.default
        if parameter.kind is Parameter.VAR_POSITIONAL:
            return NotRequired[Annotated[tuple[kind, ...], Field(default=())]]  # type: ignore[valid-type]
        if isinstance(default, FieldInfo):
            field = Annotated[kind, default]  # type: ignore[valid-type]
            return field if default.is_required() else NotRequired[field]
        if default is Parameter.empty:
            return kind
        if default is None and kind is not Any:
            kind |= None
        return NotRequired[Annotated[kind, Field(default=default, validate_default=True)]]

    def _resolve(self, annotation: Any) -> Any:
        if annotation is Parameter.empty:
            return Any
        scope = getattr(self._source, "__globals__", {})
        holder = SimpleNamespace(__annotations__={"it": annotation})
        return typing.get_type_hints(holder, scope, include_extras=True)["it"]

    @property
    def _source(self) -> Any:
        source = inspect.unwrap(getattr(self._function, "func", self._function))
        return source if inspect.isroutine(source) else source.__call__

    def _validate(self, validate: Callable[..., Args], value: Any) -> Args:
        try:
            return validate(value, by_name=True)
        except ValidationError as error:
            what = f"These arguments do not fit {self._name}"
            raise schema.mismatch(what, _fields(error)) from None


def is_frame(kind: object) -> bool:
    return (pandas := sys.modules.get("pandas")) is not None and kind is pandas.DataFrame


def _fields(error: ValidationError) -> dict[str, str]:
    return {".".join(map(str, each["loc"])): each["msg"] for each in error.errors()}


def restore(adapter: TypeAdapter[Any], stored: Any) -> Any:
    """A stored result as its own type. What does not fit, such as an override, stays JSON."""
    try:
        return _keep_integer(stored, adapter.validate_json(to_json(stored), by_name=True))
    except Exception:  # A model's own validator may raise anything.
        return stored


def json_schema(adapter: TypeAdapter[Any]) -> schema.Schema:
    return adapter.json_schema(schema_generator=_Schemas)


class _Schemas(GenerateJsonSchema):
    ignored_warning_kinds = {"skipped-choice", "non-serializable-default"}

    def decimal_schema(self, schema: Any) -> dict[str, Any]:
        """Mark the text form, so that an edit is checked and a condition sees a number."""
        made = super().decimal_schema(schema)
        for form in made.get("anyOf", ()):
            if form.get("type") == "string":
                form["format"] = "decimal"
                if (places := schema.get("decimal_places")) is not None:
                    form["pattern"] = rf"^[^.eE]*(\.[0-9]{{0,{places}}}0*)?([eE]\+?[0-9]+)?$"
        return made

    def handle_invalid_for_json_schema(self, schema: Any, error_info: str) -> dict[str, Any]:
        return {}  # Such a value is refused when it is passed, with its name.


def _keep_integer(raw: Any, typed: Any) -> Any:
    """An int serves as a float in Python, and converting a large one would change it."""
    if type(typed) in (list, tuple) and isinstance(raw, list | tuple) and len(raw) == len(typed):
        return type(typed)(map(_keep_integer, raw, typed))
    if type(typed) is dict and isinstance(raw, dict):
        return {key: _keep_integer(raw.get(key), value) for key, value in typed.items()}
    return raw if type(raw) is int and type(typed) is float else typed


def _same(back: Any, sent: Any) -> bool:
    """Equality, except that a tuple may come back as a list."""
    if isinstance(back, list | tuple) and isinstance(sent, list | tuple):
        return len(back) == len(sent) and all(map(_same, back, sent))
    if isinstance(back, dict) and isinstance(sent, dict):
        return back.keys() == sent.keys() and all(_same(back[key], sent[key]) for key in back)
    return bool(back == sent)
