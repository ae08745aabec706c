"""`so.run`: the `with` block."""

import asyncio
from collections.abc import Coroutine
from contextvars import Token
from functools import partial
from typing import Any

from signoff._core import process_pools
from signoff._core.calls import RunOptions
from signoff._core.errors import Paused
from signoff._executor.context import RunContext
from signoff._executor.executor import Executor
from signoff._executor.modes import AWAITING, BLOCKING, Mode, run_blocking
from signoff._executor.scope import current, current_session
from signoff._executor.session import Session


class Block:
    """What `so.run` returns: a context manager, sync or async."""

    def __init__(self, executor: Executor, run: RunOptions, wait: bool | float) -> None:
        self._new_session = partial(Session, executor, run, wait)
        self._heartbeat = executor.heartbeat
        self._entered: list[tuple[RunContext, Token[Any]]] = []
        self._leases: list[str] = []

    def __enter__(self) -> RunContext:
        with _PoolSafePause(None):
            return run_blocking(self._enter(BLOCKING))

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        leaving = self._leave(BLOCKING, error)
        with _PoolSafePause(error):
            run_blocking(leaving)

    async def __aenter__(self) -> RunContext:
        with _PoolSafePause(None):
            return await self._enter(AWAITING)

    async def __aexit__(self, _: object, error: BaseException | None, __: object) -> None:
        leaving = self._leave(AWAITING, error)
        with _PoolSafePause(error):
            await asyncio.shield(leaving)

    def __del__(self) -> None:
        # Ctrl+C can make Python skip `__exit__`. Stop renewing the lease then, so it expires.
        for token in self._leases:
            self._heartbeat.drop(token)

    async def _enter(self, mode: Mode) -> RunContext:
        session = self._new_session()
        self._leases = [
            session.lease.token,
            *(run._session.lease.token for run, _ in self._entered),
        ]
        await session.enter(mode)
        self._entered.append((run := RunContext(session), current.set(session.top)))
        return run

    def _leave(self, mode: Mode, error: BaseException | None) -> Coroutine[Any, Any, None]:
        run, token = self._entered.pop()
        current.reset(token)
        return run._session.leave(mode, error, run._output)


class _PoolSafePause:
    """Converts a pause that leaves the outermost block, so that a pool's worker survives it."""

    def __init__(self, error: BaseException | None) -> None:
        self._error = error

    def __enter__(self) -> None:
        pass

    def __exit__(self, _: object, raised: BaseException | None, __: object) -> None:
        pause, outer = raised or self._error, current_session()
        is_outermost = outer is None or outer.is_forked
        if (
            is_outermost
            and type(pause) is Paused
            and (safe := process_pools.for_caller(pause)) is not pause
        ):
            raise safe from None
