"""`so.calls`: the gate for code that runs its tools itself."""

import sys
from collections.abc import Awaitable, Callable, Iterable, Mapping
from typing import Any, Unpack

from signoff._core import process_pools, values
from signoff._core.calls import Call, RunOptions
from signoff._core.errors import Conflict, Paused
from signoff._core.turns import TurnStatus
from signoff._core.values import Args
from signoff._executor.executor import Executor
from signoff._executor.invocation import Invocation
from signoff._executor.modes import AWAITING, BLOCKING, Mode, run_blocking
from signoff._executor.recorder import shortened
from signoff._executor.run_options import RunKeywords, check_run_options
from signoff._executor.scope import lease_on
from signoff._tools.results import StoredResult
from signoff._tools.tool import ToolOptions


class Calls:
    """For code that runs tools itself, with no `so.run` block and no run lease.

    call = so.calls.request("refund", args, run="ticket-7", key=call_id)
    if call.status == "ready":
        call = so.calls.claim(call)
        call = so.calls.complete(call, refund(**call.args))
    result = call.outcome()
    """

    def __init__(self, executor: Executor) -> None:
        self._executor, self._backend = executor, executor.backend

    def request(
        self,
        tool: str | Callable[..., Any],
        args: Args,
        *,
        run: str,
        key: str | None = None,
        reason: str | None = None,
        confidence: float | None = None,
        options: ToolOptions | None = None,
        heard: str | None = None,
        **about: Unpack[RunKeywords],
    ) -> Call:
        """Record a call, or find it again by `key`, and return its state. Nothing starts.

        `tool` is a decorated function or a name. A name that `so.tool` has not defined takes its
        definition from `options`, which are those of `so.tool`. Without a `key`, a call is known
        by its tool and arguments. The run is made if it is new, from the options of `so.run`.

        `heard` is the `directions` of `record` that the model had when it planned the call, or ""
        for none. If people have said more since, a new call is refused.
        """
        defined, proposal = self._executor.proposer.define_and_propose(
            tool, args, key, options, heard, reason=reason, confidence=confidence
        )
        return self._executor.request(self._run_options(run, about), defined, proposal)

    def claim(self, call: Call) -> Call:
        """Take the sole right to run a call, with the `args` of the call that this returns.

        If this returns, run the call and then `complete` or `fail` it. If the call may not start,
        it raises: `Paused`, the error that the call ended with, or `Conflict` if it is done.
        """
        executor = self._executor
        if call.step is not None:
            call = call.model_copy(update={"status": "ready"})
        while call.status == "ready":
            claim = executor.heartbeat.new_lease()
            call = executor.claim(executor.tools.get(call.tool), call, claim)
        if call.status != "claimed":
            try:
                call.outcome()
            except Paused as pause:
                raise process_pools.for_caller(pause, sys._getframe(1)) from None
            raise Conflict(
                f"{call.tool} (step {call.step} of run {call.run_id!r}) already has its result. "
                "Request it again to read that."
            )
        assert call.token
        executor.heartbeat.keep(call.token, call.run_id)
        return call

    def complete(self, call: Call, result: Any = None) -> Call:
        """Record the result of a claimed call. Go on with `outcome()`: it may be held back."""
        return self._executor.recorder.complete(call, result, StoredResult(result)).call

    def fail(self, call: Call, error: BaseException | str, *, unknown: bool = False) -> Call:
        """Record that a claimed call failed. With `unknown`, a person checks its effect."""
        return self._executor.recorder.fail(call, error, unknown)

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
        """Request, claim and complete a call, and return its state.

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
        declarations = self._executor.declarations
        declarations.check_options(options := options or {})
        declarations.declare(agent, [*(tools or ())], None if tools is None else options)

    def record(
        self, run: str, messages: Iterable[Mapping[str, Any]] = (), **about: Unpack[RunKeywords]
    ) -> TurnStatus:
        """Show reviewers the conversation so far, and learn what people have told the run.

        Each message has a `role` and text as its `content`, and a model's may have `reasoning`.
        Those that the run or an earlier turn has are not added again. The run is made if it is new,
        from the options of `so.run`.
        """

        def text(value: object) -> str | None:
            # A long document in the history must not stop the agent, so it is cut short.
            return shortened(str(value), self._backend.limits)

        options = self._run_options(run, about)
        stored = [
            {"role": values.name(each["role"], "A message's role")}
            | {"content": text(each["content"])}
            | ({"reasoning": text(each["reasoning"])} if each.get("reasoning") else {})
            for each in messages
        ]
        return self._backend.record_messages(options, stored, None, lease_on(run))

    def save(self, run: str, state: Any) -> None:
        """Keep the JSON that a framework needs to go on with a run. None drops it."""
        stored = values.plain(state, "the framework's state", self._backend.limits, "result")
        self._backend.save_state(run, stored, lease_on(run))

    def load(self, run: str) -> Any:
        """What this run saved, or else the latest earlier turn of its conversation, or None."""
        return self._backend.load_state(run)

    def abandon(self, run: str) -> TurnStatus:
        """Withdraw the reviews of a run that its framework has dropped, and finish it.

        A run that is held, or that has a call under way or cut off, stays as it is.
        """
        return self._backend.abandon_run(run)

    async def _run(
        self,
        mode: Mode,
        which: str | Callable[..., Any],
        args: Args,
        execute: Callable[[Call], Any],
        run_id: str,
        key: str | None,
        options: ToolOptions | None,
        wait: bool | float,
        heard: str | None,
        about: RunKeywords,
    ) -> Call:
        propose = self._executor.proposer.define_and_propose
        tool, proposal = await mode.do(propose, which, args, key, options, heard)
        run = self._run_options(run_id, about)
        invocation = Invocation(run=run, tool=tool, proposal=proposal, execute=execute, wait=wait)
        return await self._executor.execute(mode, invocation)

    def _run_options(self, run_id: str, about: RunKeywords) -> RunOptions:
        return check_run_options(run_id, about, self._backend.limits)
