"""From where a call stands to what its framework is given."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, Generic, TypeVar

from signoff import Call, Invalid, Limits, Paused
from signoff._core import values
from signoff.adapters._calls import Form, Outcome, Pending, ToolCall, enclosing
from signoff.adapters._typed import Unstorable

T = TypeVar("T")


class Attempt(Generic[T]):
    """What the tool returned in this process, if it ran here."""

    def __init__(self, form: Form[T]) -> None:
        self._form = form
        self._native: list[T] = []
        self.call: Call | None = None
        """Set once it has been claimed here."""

    @contextmanager
    def inside(self, call: Call) -> Iterator[None]:
        self.call, token = call, enclosing.set(call)
        try:
            yield
        finally:
            enclosing.reset(token)

    def keep(self, native: T) -> Any:
        self._native = [native]
        return self._form.read(native)

    def dumped(self, result: Any, limits: Limits) -> Any:
        """A form that cannot be stored never turns a call that ran into one that did not."""
        with suppress(Invalid, Unstorable):
            if self._form.dump and (kept := self._form.dump(self._native[0])) is not None:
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
        return Outcome(text, False, native[0], notice, call, stands=True)

    def failure(self, call: Call, told: str) -> Outcome[T]:
        notice, native = _notice(call), self._native[0] if self._native else None
        text = f"{notice}\n{told}" if notice else told
        return Outcome(text, True, native, notice, call, stands=bool(self._native))

    def _loaded(self, call: Call) -> list[T]:
        if self._form.load is None:
            return []
        result = call.review.result if call.by and call.review else call.result
        try:
            return [self._form.load(call.native, result)]
        except Unstorable:
            return [self._form.load(None, result)]


def cut_off(asked: ToolCall) -> Outcome[Any]:
    """Frameworks mend half-written JSON, so its arguments may fit and yet be wrong."""
    told = f"{asked.name} did not run: your reply was cut off or filtered. Make a shorter one."
    return Outcome(told, is_error=True)


def so_far(asked: ToolCall, call: Call | None, form: Form[T]) -> Outcome[T]:
    """For the history of a turn that the conversation has moved on from."""
    if call is None:
        return Outcome(f"{asked.name} did not run: the turn was interrupted before it.", True)
    if call.ended:
        return Attempt(form).outcome(call)
    if call.status == "started":
        told = f"{call.tool} has started, and has no result yet."
    elif call.review and call.review.status == "pending":
        told = call.model_copy(update={"status": "waiting"}).for_model()
    else:
        told = f"{call.tool} is pending: it has not run yet, and will when its turn is resumed."
    return Outcome(f"{told} Do not call it again.", call=call)


def stop_if_need_be(call: Call) -> None:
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
