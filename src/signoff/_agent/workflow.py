"""`@so.workflow`."""

import functools
import inspect
from collections.abc import Callable
from typing import Any

from signoff._agent.runner import run_sessions
from signoff._core import values
from signoff._core.calls import RunOptions
from signoff._core.errors import Invalid
from signoff._core.records import Run
from signoff._executor.executor import Executor
from signoff._executor.modes import AWAITING, BLOCKING, Mode, run_blocking
from signoff._executor.run_options import StartOptions, check_run_options
from signoff._executor.session import Session
from signoff._tools.signature import Signature

_OPTIONS = ("goal", *StartOptions.__annotations__)


class Workflow:
    """A function that runs as a `so.run` block does. Its arguments are stored with its run."""

    def __init__(self, executor: Executor, function: Callable[..., Any], name: str | None) -> None:
        if not callable(function):
            raise Invalid(
                f"`so.workflow` takes a function, not {function!r}. Name it with `name=`."
            )
        functools.update_wrapper(self, function)
        name = name or getattr(function, "__name__", None)
        self.name = values.name(name, "A workflow's name (`name=`)")
        self._executor, self._function = executor, function
        self._signature = Signature(function, self.name)
        if self._signature.declared:
            raise Invalid(
                f"{self.name} is a method, and a worker that resumes it would not have its object. "
                f"Make it a workflow once it is bound: `so.workflow(obj.{self.name})`."
            )
        self._own = inspect.signature(function).parameters
        self._is_async = inspect.iscoroutinefunction(function)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        """Call the plain function, as a part of the run that the caller is in."""
        return self._function(*args, **kwargs)

    def start(self, *args: Any, id: str | None = None, **kwargs: Any) -> Run:
        """Begin a run, and return it at its end or its first pause.

        A keyword goes to the function if it has such a parameter, and otherwise to `so.run`.
        """
        return run_blocking(self._run(BLOCKING, *self._new(args, id, kwargs)))

    async def astart(self, *args: Any, id: str | None = None, **kwargs: Any) -> Run:
        return await self._run(AWAITING, *self._new(args, id, kwargs))

    def resume(self, id: str, *, wait: bool | float = False) -> Run:
        """Replay the run and go on with it, in any process."""
        return run_blocking(self._run(BLOCKING, self._existing(id), wait))

    async def aresume(self, id: str, *, wait: bool | float = False) -> Run:
        return await self._run(AWAITING, self._existing(id), wait)

    def __repr__(self) -> str:
        return f"Workflow({self.name!r})"

    def _new(
        self, args: tuple[Any, ...], id: str | None, kwargs: dict[str, Any]
    ) -> tuple[RunOptions, bool | float]:
        given = [name for name in _OPTIONS if name in kwargs and name not in self._own]
        about: Any = {name: kwargs.pop(name) for name in given} | {"agent": self.name}
        wait, limits = about.pop("wait", False), self._executor.backend.limits
        try:
            passed = self._signature.bind(args, kwargs)
        except TypeError as error:
            raise Invalid(f"These arguments do not fit {self.name}: {error}.") from None
        stored = {"kind": "workflow", "input": self._signature.encode(passed, limits)}
        return check_run_options(id, about, limits).model_copy(update=stored), wait

    def _existing(self, id: str) -> RunOptions:
        id = values.name(id, "A run's id")
        return RunOptions(id=id, agent=self.name, kind="workflow", resumes=True)

    async def _run(self, mode: Mode, run: RunOptions, wait: bool | float) -> Run:
        mode.check(self.name, self._is_async, f"{self.name}.astart")
        return await run_sessions(self._executor, mode, run, wait, self._call_function)

    async def _call_function(self, mode: Mode, session: Session) -> Any:
        backend, stored = session.backend, session.run.input
        if stored is None:
            stored = await mode.do(backend.get_run_input, session.run.id)
        work = functools.partial(self._signature.invoke, self._signature.decode(stored))
        output = await mode.invoke(work, self._is_async)
        return values.plain(output, f"what {self.name} returned", backend.limits, "result")
