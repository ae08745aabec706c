"""Turns the stored state of a call into the `Outcome` that its framework is given."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, Generic, TypeVar

from signoff import Call, Invalid, Limits, Paused
from signoff._core import model_text, values
from signoff.adapters._calls import Outcome, Pending, ResultCodec, ToolCall, enclosing_call
from signoff.adapters._serialization import Unstorable

T = TypeVar("T")


class Attempt(Generic[T]):
    """Remembers what the tool returned in this process, if it ran here."""

    def __init__(self, codec: ResultCodec[T]) -> None:
        self._codec = codec
        self._native: list[T] = []
        self.call: Call | None = None
        """Set once this process has claimed the call."""

    @contextmanager
    def inside(self, call: Call) -> Iterator[None]:
        self.call, token = call, enclosing_call.set(call)
        try:
            yield
        finally:
            enclosing_call.reset(token)

    def keep(self, native: T) -> Any:
        self._native = [native]
        return self._codec.read(native)

    def dumped(self, result: Any, limits: Limits) -> Any:
        """The codec's extra JSON for the result.

        If that cannot be stored it is left out, so that the call still counts as done.
        """
        with suppress(Invalid, Unstorable):
            if self._codec.dump and (kept := self._codec.dump(self._native[0])) is not None:
                return values.plain([result, kept], "the result", limits, "result")[1]
        return None

    def outcome(self, call: Call) -> Outcome[T]:
        if call.status == "failed" and isinstance(call.native, str):
            return self.failure(call, call.native)
        text, notice = call.for_model(), _notice(call)
        if call.problem or call.status != "done":
            return Outcome(text, True, None, notice, call)
        was_replaced = call.by and call.review and call.review.kind == "verification"
        native = [] if call.by and not was_replaced else self._native or self._loaded(call)
        if call.by or not native:
            return Outcome(text, False, None, notice, call, replaced=native[0] if native else None)
        return Outcome(text, False, native[0], notice, call, use_native=True)

    def failure(self, call: Call, told: str) -> Outcome[T]:
        notice, native = _notice(call), self._native[0] if self._native else None
        text = f"{notice}\n{told}" if notice else told
        return Outcome(text, True, native, notice, call, use_native=bool(self._native))

    def _loaded(self, call: Call) -> list[T]:
        if self._codec.load is None:
            return []
        result = call.review.result if call.by and call.review else call.result
        try:
            return [self._codec.load(call.native, result)]
        except Unstorable:
            return [self._codec.load(None, result)]


def cut_off(tool_call: ToolCall) -> Outcome[Any]:
    """Refuse a call from a truncated reply.

    Frameworks repair half-written JSON, so its arguments may be valid and yet wrong.
    """
    told = f"{tool_call.name} did not run: your reply was cut off or filtered. Make a shorter one."
    return Outcome(told, is_error=True)


def outcome_so_far(tool_call: ToolCall, call: Call | None, codec: ResultCodec[T]) -> Outcome[T]:
    """Describe a call of an interrupted turn, for the history that the next turn starts from."""
    if call is None:
        return Outcome(f"{tool_call.name} did not run: the turn was interrupted before it.", True)
    if call.ended:
        return Attempt(codec).outcome(call)
    if call.status == "started":
        told = f"{call.tool} has started, and has no result yet."
    elif call.review and call.review.status == "pending":
        told = call.model_copy(update={"status": "waiting"}).for_model()
    else:
        told = f"{call.tool} is pending: it has not run yet, and will when its turn is resumed"
        told += f" (review {call.review.id})." if call.review else "."
    return Outcome(model_text.still_pending(told), call=call)


def raise_if_stopped(call: Call) -> None:
    if call.problem and call.problem.kind == "cancelled":
        call.outcome()
    if call.status in ("waiting", "held", "busy"):
        try:
            call.outcome()
        except Paused as pause:
            raise Pending(call, pause) from None


def _notice(call: Call) -> str | None:
    told = call.model_copy(update={"status": "done", "result": "", "by": None, "problem": None})
    return told.for_model() if call.edited else None
