"""A function behind the gate: its options, and the code that only this process can run."""

import copy
import functools
import inspect
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypedDict

from signoff._core import clock, schema, values
from signoff._core.calls import Checks, ToolSpec
from signoff._core.errors import Invalid
from signoff._core.forks import cached_property
from signoff._core.values import Args, Limits
from signoff._policy import conditions
from signoff._tools import passthrough
from signoff._tools.signature import PASS_IT_THROUGH, Signature

Condition = bool | str | Callable[[Args], Any]
MARK = "__signoff_tool__"


class ToolOptions(TypedDict, total=False):
    review: Condition | None
    verify: Condition | None
    sample: float | None
    reviewers: str | None
    timeout: clock.Duration | None
    idempotent: bool
    key: str | None
    unknown_on: type[BaseException] | tuple[type[BaseException], ...] | list[type[BaseException]]
    preview: Callable[[Args], Any] | None
    name: str | None
    title: str | None
    description: str | None
    parameters: dict[str, Any] | None
    returns: dict[str, Any] | None
    passthrough: Sequence[str] | None


class Tool:
    def __init__(
        self, function: Callable[..., Any], options: ToolOptions, limits: Limits, store: str
    ) -> None:
        if unknown := options.keys() - ToolOptions.__annotations__.keys():
            known = ", ".join(ToolOptions.__annotations__)
            raise Invalid(f"A tool has no option {min(unknown)!r}. Its options are: {known}.")
        if not callable(function):
            raise Invalid(
                f"`so.tool` takes a function, not {function!r}. Give options by name, as in "
                '`@so.tool(review="args.amount > 100")`.'
            )
        name = options.get("name") or getattr(function, "__name__", None)
        self.name = values.name(name, "A tool's name (`name=`)")
        if inspect.isgeneratorfunction(function) or inspect.isasyncgenfunction(function):
            raise Invalid(
                f"{self.name} is a generator, so its work would happen after the gate has closed. "
                "Have it return a list."
            )
        self.store, self.options = store, options
        # A decorator that only passes calls on, as for logging, hides that a function is async.
        forms = function, type(function).__call__, inspect.unwrap(function)
        self.is_async = any(map(inspect.iscoroutinefunction, forms))
        self.signature = Signature(function, self.name, options.get("passthrough"))
        self._passthrough: Args = {}
        self.unknown_on = self._exception_types(options.get("unknown_on") or ())
        self._limits = limits
        self._preview = self._function(options.get("preview"), "preview")
        self._conditions: dict[str, Callable[[Args], Any]] = {}
        timeout, reviewers = options.get("timeout"), options.get("reviewers")
        given = options.get("parameters")
        self._given = (
            None if given is None else schema.check_schema(given, f"`parameters` of {name}")
        )
        returns = options.get("returns")
        if returns is not None:
            returns = schema.check_schema(returns, f"`returns` of {name}")
        documented = inspect.getdoc(getattr(function, "func", function))
        self._spec = ToolSpec(
            name=self.name,
            title=values.text(options.get("title"), "the title", limits),
            description=values.text(
                options.get("description") or documented, "the description", limits
            ),
            returns=returns,
            review=self._condition(options.get("review"), "review"),
            verify=self._condition(options.get("verify"), "verify"),
            sample=share(options.get("sample"), f"`sample` of {name}") or 0,
            reviewers=None
            if reviewers is None
            else values.name(reviewers, "`reviewers`, a group,"),
            timeout=None if timeout is None else clock.duration(timeout, f"`timeout` of {name}"),
            idempotent=self._flag(options.get("idempotent")),
            key=self._key(options.get("key")),
        )

    @cached_property
    def spec(self) -> ToolSpec:
        parameters = self.signature.json_schema() if self._given is None else self._given
        returns = self._spec.returns
        if returns is None:
            returns = self.signature.result_schema()
        return self._spec.model_copy(update={"parameters": parameters, "returns": returns or None})

    def take(self, passed: Args) -> tuple["Tool", Args]:
        """Split off the passthrough values. Returns a tool that holds them, and the rest."""
        names = self.signature.passthrough
        if not isinstance(passed, Mapping) or names.isdisjoint(passed):
            return self, passed
        holder = copy.copy(self)
        holder.spec = self.spec
        holder._passthrough = self._passthrough | {
            name: passed[name] for name in names & passed.keys()
        }
        return holder, {name: value for name, value in passed.items() if name not in names}

    def check_callable(self) -> None:
        """Raise if a passthrough parameter has no value."""
        if missing := self.signature.missing(self._passthrough):
            raise Invalid(
                f"{self.name} has no value for {missing[0]}, which is passed through and never "
                "stored. Pass it, or hand over a bound method or "
                f"`functools.partial({self.name}, {missing[0]}=…)`."
            )

    def invoke(self, args: Args) -> Any:
        """Run the function itself, with stored arguments."""
        self._refuse_passthrough(args)
        return self.signature.invoke(self.signature.decode(args) | self._passthrough)

    @property
    def has_preview(self) -> bool:
        return self._preview is not None

    @property
    def has_checks(self) -> bool:
        return bool(self._conditions)

    def identify(self, passed: Args) -> str:
        """A hash of the tool and the arguments as passed, so a new default keeps the key."""
        owner = self.signature.owner
        whose = passthrough.identity(self._passthrough[owner]) if owner in self._passthrough else []
        try:
            args = values.plain_args(passed, self.name, self._limits)
            return values.fingerprint(self.name, args, *whose)
        except Invalid as error:
            if not any("no JSON form" in problem for problem in error.fields.values()):
                raise
            raise Invalid(f"{error} {PASS_IT_THROUGH}", fields=error.fields) from None

    def encode(self, passed: Args, validate: bool = True) -> Args:
        """The arguments as JSON, with defaults. `validate` checks them against `parameters`."""
        self._refuse_passthrough(passed)
        args = self.signature.encode(passed, self._limits)
        if self._given is None:
            return args
        what = f"These arguments do not fit {self.name}"
        if validate:
            schema.validate(args, self._given, what, self.spec.secrets)
        return schema.with_defaults(args, self._given)

    def check(self, args: Args) -> Checks | None:
        """Evaluate the conditions that are functions. One that raises counts as a match."""
        if not self._conditions:
            return None
        answers: dict[str, Any] = {}
        for option, condition in self._conditions.items():
            try:
                answers[option] = bool(condition(self.signature.decode(args)))
            except Exception as error:
                answers[option] = values.describe(error)
        return Checks(digest=values.digest(self.name, args), **answers)

    def preview(self, args: Args) -> str | None:
        if self._preview is None:
            return None
        try:
            words = str(self._preview(self.signature.decode(args)))
            return values.text(words, "the preview", self._limits)
        except Exception as error:
            return f"The preview failed: {values.describe(error)}"

    def _refuse_passthrough(self, args: Args) -> None:
        """A passthrough value is never judged, so no model or reviewer may supply one."""
        if names := self.signature.passthrough & args.keys():
            what = f"These arguments do not fit {self.name}"
            raise schema.mismatch(what, dict.fromkeys(names, "Only the program can give this"))

    def _condition(self, condition: Condition | None, option: str) -> bool | str:
        if isinstance(condition, str):
            return conditions.condition(condition).source
        if condition is None or isinstance(condition, bool):
            return bool(condition)
        if function := self._function(condition, option):
            self._conditions[option] = function
        return False

    def _function(self, function: Any, option: str) -> Callable[[Args], Any] | None:
        if function is None or (callable(function) and not inspect.iscoroutinefunction(function)):
            return function  # type: ignore[no-any-return]
        others = "" if option == "preview" else "True, a CEL condition, or "
        raise Invalid(
            f"`{option}` of {self.name} is {function!r}. Give {others}a function of the arguments "
            "dict that is not async."
        )

    def _flag(self, idempotent: object) -> bool:
        # Text such as "no" is truthy, and would let the call be repeated.
        if idempotent not in (True, False, None):
            raise Invalid(f"`idempotent` of {self.name} is {idempotent!r}. Give True or False.")
        return bool(idempotent)

    def _key(self, key: str | None) -> str | None:
        if key is not None and not isinstance(key, str):
            raise Invalid(f'`key` of {self.name} must be a CEL expression, such as "args.id".')
        return None if key is None else conditions.expression(key).source

    def _exception_types(self, given: Any) -> tuple[type[BaseException], ...]:
        kinds = tuple(given) if isinstance(given, list | tuple | set) else (given,)
        if not all(isinstance(kind, type) and issubclass(kind, BaseException) for kind in kinds):
            raise Invalid(
                f"`unknown_on` of {self.name} takes exception types, such as TimeoutError."
            )
        return kinds


def share(value: float | None, what: str) -> float | None:
    """Check a number from 0 to 1."""
    if value is not None and not (isinstance(value, int | float) and 0 <= value <= 1):
        raise Invalid(f"{what} is {value!r}. Give a number from 0 to 1.")
    return value


def is_gated(function: object) -> bool:
    return _find_tool(function) is not None


def tool_of(function: object) -> Tool:
    if tool := _find_tool(function):
        return tool
    name = getattr(function, "__name__", repr(function))
    raise Invalid(f"{name} is not behind the gate. Decorate it with `@so.tool`.")


def _find_tool(function: object) -> Tool | None:
    """For a bound method or a partial, the tool holds the object or the passthrough values."""
    if inspect.ismethod(function):
        function = functools.partial(function.__func__, function.__self__)
    if isinstance(tool := getattr(function, MARK, function), Tool):
        return tool
    if not isinstance(function, functools.partial) or not (inner := _find_tool(function.func)):
        return None
    # The values that it holds already come first, as a method's object does.
    held = (None,) * inspect.ismethod(function.func)
    given = inner.signature.bind((*held, *function.args), function.keywords)
    inner, others = inner.take(dict(list(given.items())[len(held) :]))
    return None if others else inner
