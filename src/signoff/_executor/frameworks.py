"""The rest of `so.calls`: what an adapter needs beyond the three steps."""

from collections.abc import Awaitable, Callable, Iterable, Mapping
from functools import cached_property
from typing import Any, Unpack

from signoff._core import values
from signoff._core.calls import Call, RunOptions
from signoff._core.records import Ability
from signoff._core.turns import Standing
from signoff._core.values import Args
from signoff._executor.calls import Calls
from signoff._executor.carrying import Carrier, lease_on
from signoff._executor.declarations import Declarations
from signoff._executor.modes import AWAITING, BLOCKING, Mode, run_blocking
from signoff._executor.run_options import RunKeywords, origin
from signoff._runs import turns
from signoff._tools.tool import ToolOptions


class FrameworkCalls(Calls):
    """The three steps of a call, and what else a framework that runs its own tools needs."""

    def run(
        self,
        tool: str | Callable[..., Any],
        args: Args,
        execute: Callable[[Call], Any],
        *,
        run: str,
        key: str | None = None,
        options: ToolOptions | None = None,
        wait: bool | float = False,
        heard: str | None = None,
        **about: Unpack[RunKeywords],
    ) -> Call:
        """Take all three steps, and return where the call stands.

        `execute` gets the claimed call, runs the tool with its `args` and returns the result. What
        it raises is recorded and raised. If the tool is a decorated function, it is not gated
        again in there. `wait` is that of `so.run`; the rest is as for `request`.
        """
        return run_blocking(
            self._run(BLOCKING, tool, args, execute, run, key, options, wait, heard, about)
        )

    async def arun(
        self,
        tool: str | Callable[..., Any],
        args: Args,
        execute: Callable[[Call], Awaitable[Any]],
        *,
        run: str,
        key: str | None = None,
        options: ToolOptions | None = None,
        wait: bool | float = False,
        heard: str | None = None,
        **about: Unpack[RunKeywords],
    ) -> Call:
        """The async twin of `run`. If it is cancelled, a call that has not begun never does.

        One that has begun goes on to its end, unless it is idempotent.
        """
        return await self._run(AWAITING, tool, args, execute, run, key, options, wait, heard, about)

    def declare(
        self,
        agent: str | None,
        tools: Iterable[str] | None = None,
        options: Mapping[str, ToolOptions] | None = None,
    ) -> None:
        """Say that an agent exists, with the names of all its tools if they are known yet.

        Raises `Invalid` if the policy misspells one of these names, or if `options`, which are
        those of `so.tool` by a tool's name, misspell one or are wrong.
        """
        self._declarations.check_options(options := options or {})
        self._declarations.declare(agent, [*(tools or ())], None if tools is None else options)

    def record(
        self, run: str, messages: Iterable[Mapping[str, Any]] = (), **about: Unpack[RunKeywords]
    ) -> Standing:
        """Show reviewers the conversation so far, and learn what people have told the run.

        Each message has a `role` and text as its `content`, and a model's may have `reasoning`.
        Those that the run or an earlier turn has are not added again. The run is made if it is new,
        from the options of `so.run`.
        """
        return self._record(origin(run, about, self._service.limits), messages)

    def save(self, run: str, state: Any) -> None:
        """Keep the JSON that a framework needs to go on with a run. None drops it."""
        stored = values.plain(state, "the framework's state", self._service.limits, "result")
        self._service.write(turns.save, run, stored, lease_on(run))

    def load(self, run: str) -> Any:
        """What this run saved, or else the latest earlier turn of its conversation, or None."""
        return self._service.peek(turns.load, run)

    def abandon(self, run: str) -> Standing:
        """Withdraw the reviews of a run that its framework has dropped, and finish it.

        A run that is held, or that has a call under way or cut off, stays as it is.
        """
        return self._service.write(turns.abandon, run)

    @cached_property
    def _declarations(self) -> Declarations:
        return Declarations(self._service)

    def _record(
        self,
        run: RunOptions,
        messages: Iterable[Mapping[str, Any]],
        abilities: list[Ability] | None = None,
    ) -> Standing:
        # A long document in the history is cut short, since it must not stop the agent.
        said = [
            {"role": values.name(each["role"], "A message's role")}
            | {"content": self._text(str(each["content"]))}
            | ({"reasoning": self._text(str(each["reasoning"]))} if each.get("reasoning") else {})
            for each in messages
        ]
        return self._service.write(turns.record, run, said, abilities, lease_on(run.id))

    async def _run(
        self,
        mode: Mode,
        tool: str | Callable[..., Any],
        args: Args,
        execute: Callable[[Call], Any],
        run: str,
        key: str | None,
        options: ToolOptions | None,
        wait: bool | float,
        heard: str | None,
        about: RunKeywords,
    ) -> Call:
        known, proposal = await mode.do(self._prepare, tool, args, key, options, heard=heard)
        whose = origin(run, about, self._service.limits)
        return await Carrier(self, mode, known, wait).carry(whose, proposal, execute)
