"""The function that `so.tool` returns in place of the user's own."""

import functools
from collections.abc import Callable
from typing import Any

from signoff._core import values
from signoff._core.calls import RunOptions
from signoff._core.errors import Invalid
from signoff._core.values import Args
from signoff._executor import session_calls
from signoff._executor.invocation import Invocation
from signoff._executor.modes import AWAITING, BLOCKING, Mode, run_blocking
from signoff._executor.scope import Scope, current
from signoff._tools.tool import MARK, Tool


def decorate(function: Callable[..., Any], defined: Tool) -> Callable[..., Any]:
    def blocking(*args: Any, **kwargs: Any) -> Any:
        tool, passed = defined.take(defined.signature.bind(args, kwargs))
        if _enters_claimed_call(tool, passed):
            return function(*args, **kwargs)
        return run_blocking(_gate(BLOCKING, tool, passed))

    async def awaiting(*args: Any, **kwargs: Any) -> Any:
        tool, passed = defined.take(defined.signature.bind(args, kwargs))
        if _enters_claimed_call(tool, passed):
            return await function(*args, **kwargs)
        return await _gate(AWAITING, tool, passed)

    gated = functools.wraps(function)(awaiting if defined.is_async else blocking)
    setattr(gated, MARK, defined)
    return staticmethod(gated) if isinstance(function, staticmethod) else gated


def _enters_claimed_call(tool: Tool, passed: Args) -> bool:
    """Whether a framework is running the very call that was claimed, which is not gated twice."""
    scope = current.get()
    if not (scope and scope.invocation and scope.call) or scope.function_entered:
        return False
    claimed = scope.invocation.tool
    if not claimed or (tool.name, tool.store) != (claimed.name, claimed.store):
        return False
    if tool.signature is claimed.signature:
        approved = tool.encode(tool.signature.decode(scope.call.args))
        if values.digest(tool.encode(passed)) != values.digest(approved):
            return False
    scope.function_entered = True
    return True


async def _gate(mode: Mode, tool: Tool, passed: Args) -> Any:
    scope = current.get()
    if scope and scope.is_external:
        return await _call_inside_external(scope, mode, tool, passed)
    if scope and scope.session:
        return await session_calls.call_tool(scope.session, mode, tool, passed)
    raise Invalid(
        f"{tool.name} was called outside any run, so it did not run. Call it inside "
        "`with so.run(id) as run:`. From another thread, use "
        f"`run.call({tool.name}, {{…}})`, since a thread does not inherit the run. A "
        "process that was not forked inside the block needs a run of its own."
    )


async def _call_inside_external(scope: Scope, mode: Mode, tool: Tool, passed: Args) -> Any:
    """A framework's tool has called a decorated function. That becomes a step of the same run."""
    outer, executor = scope.call, scope.executor
    assert outer
    assert scope.invocation
    tool.check_callable()
    fingerprint = tool.identify(passed)

    def next_key() -> str:
        _, before = scope.counts.add(fingerprint)[-1]
        return values.fingerprint("inside", outer.step, fingerprint, before + 1)

    with scope.counts.call(fingerprint, next_key) as key:
        propose = executor.proposer.propose
        invocation = Invocation(
            run=RunOptions(id=outer.run_id),
            tool=tool,
            proposal=await mode.do(propose, tool, passed, key, fingerprint=fingerprint),
            wait=scope.invocation.wait,
        )
        call = await executor.execute(mode, invocation)
    return session_calls.typed_result(invocation, call)
