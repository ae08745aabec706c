"""Storing the outcome of a claimed call."""

import logging
import time
from collections.abc import Callable
from typing import Any, TypeVar

from signoff._backends.protocol import Backend
from signoff._core import values
from signoff._core.calls import Call, CallResponse, SessionContext
from signoff._core.errors import Invalid, Unavailable
from signoff._core.values import Limits
from signoff._executor.exceptions import RemoteFailure, ToolError
from signoff._executor.heartbeat import Heartbeat
from signoff._tools.results import StoredResult

log = logging.getLogger("signoff")

T = TypeVar("T")

_RETRY_SECONDS = 0.2


class Recorder:
    def __init__(self, backend: Backend, heartbeat: Heartbeat) -> None:
        self._backend, self._heartbeat = backend, heartbeat

    def complete(
        self, call: Call, result: Any, stored: StoredResult, context: SessionContext | None = None
    ) -> CallResponse:
        """If the result cannot be stored, the store notes that, and only this caller gets it."""
        backend, rest = self._backend, (stored.type, stored.native, context)
        try:
            what = f"the result of {call.tool}"
            value = values.plain(stored.value, what, backend.limits, "result")
            return self._send(call, backend.complete_call, value, None, *rest)
        except Invalid as error:  # A server may raise it too, since it has its own limits.
            log.warning("%s ran, but its result cannot be replayed. %s", call.tool, error)
            response = self._send(call, backend.complete_call, None, str(error), *rest)
        if not response.call.unstored:
            return response
        with_result = response.call.model_copy(update={"result": result})
        return response.model_copy(update={"call": with_result})

    def fail(self, call: Call, error: BaseException | str, unknown: bool) -> Call:
        """With `unknown`, a person is asked whether the call took effect."""
        if isinstance(error, str | RemoteFailure):
            error = Exception(str(error))
        message = values.describe(error).removeprefix("Exception: ")
        told = shortened(error.told, self._backend.limits) if isinstance(error, ToolError) else None
        return self._send(call, self._backend.fail_call, message, unknown, told)

    def refuse(self, call: Call, why: str) -> Call:
        """Record that the application's own check stopped the call before its tool started."""
        return self._send(call, self._backend.return_call, shortened(why, self._backend.limits))

    def suspend(self, call: Call) -> Call:
        """Record that the tool paused its own framework, which will run it again."""
        return self._send(call, self._backend.return_call, None)

    def _send(self, call: Call, operation: Callable[..., T], *outcome: Any) -> T:
        """Only this process knows the outcome, so it retries for the length of a lease."""
        give_up_at = None
        try:
            while True:
                try:
                    return operation(call.run_id, call.step, call.token, *outcome)
                except Unavailable as error:
                    now = time.monotonic()
                    give_up_at = give_up_at or now + self._heartbeat.length.total_seconds()
                    if now > give_up_at:
                        self._heartbeat.release(call.token or "", call.run_id, started=True)
                        raise Unavailable(
                            f"{call.tool} ran, but its outcome could not be stored. Once the store "
                            f"is back, enter run {call.run_id!r} again. {error}"
                        ) from error
                    time.sleep(_RETRY_SECONDS)
        finally:
            self._heartbeat.drop(call.token)


def shortened(text: str, limits: Limits) -> str | None:
    """Cut text to a length that is sure to fit in a message. A character may take six bytes."""
    return values.text(values.shorten(text, limits.args // 8), "the message", limits)
