"""The function that `so.tool` returns in place of the user's own."""

import functools
from collections.abc import Callable
from typing import Any

from signoff._executor.carrying import inside
from signoff._executor.context import context_for
from signoff._executor.modes import AWAITING, BLOCKING, run_blocking
from signoff._tools.tool import MARK, Tool


def decorate(function: Callable[..., Any], defined: Tool) -> Callable[..., Any]:
    def blocking(*args: Any, **kwargs: Any) -> Any:
        tool, passed = defined.take(defined.signature.bind(args, kwargs))
        if not (claimed := inside()):
            return run_blocking(context_for(tool)._call(BLOCKING, tool, passed))
        if claimed.admits(tool, passed):
            return function(*args, **kwargs)
        return run_blocking(claimed.gate(BLOCKING, tool, passed))

    async def awaiting(*args: Any, **kwargs: Any) -> Any:
        tool, passed = defined.take(defined.signature.bind(args, kwargs))
        if not (claimed := inside()):
            return await context_for(tool)._call(AWAITING, tool, passed)
        if claimed.admits(tool, passed):
            return await function(*args, **kwargs)
        return await claimed.gate(AWAITING, tool, passed)

    gated = functools.wraps(function)(awaiting if defined.is_async else blocking)
    setattr(gated, MARK, defined)
    return staticmethod(gated) if isinstance(function, staticmethod) else gated
