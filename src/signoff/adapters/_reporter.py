"""Turns what happens in a turn into the events of its stream."""

from typing import Any

from signoff import Call, Review
from signoff._core import secrets
from signoff._core.streams import Listener, StreamEvent
from signoff.adapters._calls import Outcome, ToolCall
from signoff.adapters._values import as_text


class Reporter:
    """Keeps back whatever may turn out to be an answer that a person has to see first."""

    def __init__(self, run_id: str, listener: Listener | None = None) -> None:
        self.run_id, self.listener = run_id, listener
        self.unsent: list[str] = []
        self._results: list[StreamEvent] = []
        self._called: set[tuple[str, int | None]] = set()
        self._has_streamed = False
        self._ends_with_text = False

    def text(self, piece: str, is_held: bool = False) -> None:
        if piece and is_held:
            self.unsent.append(piece)
        elif piece:
            # No event stands between two replies if the first one's calls are no steps.
            gap = "\n\n" if self._ends_with_text and not self._has_streamed else ""
            self._has_streamed = True
            self._emit(StreamEvent("text", gap + piece, run_id=self.run_id))

    def end_reply(self) -> None:
        """The model's text came with calls, so it is not the answer."""
        for piece in self.unsent:
            self.text(piece)
        self.unsent, self._has_streamed = [], False

    def drop_draft(self) -> None:
        self.unsent, self._results, self._has_streamed = [], [], False

    def call(self, tool_call: ToolCall, call: Call) -> None:
        """Report a call once, however often its framework comes back to the gate with it."""
        if (call.run_id, call.step) not in self._called:
            self._called.add((call.run_id, call.step))
            args = secrets.mask(tool_call.args, set(call.secrets))
            self._emit(
                StreamEvent("call", None, tool_call.name, args, run_id=call.run_id, step=call.step)
            )

    def result(self, tool_call: ToolCall, outcome: Outcome[Any], is_held: bool) -> None:
        if call := outcome.call:
            text = outcome.text
            if (result := secrets.mask(call.result, call.secrets)) != call.result:
                text = call.model_copy(update={"result": result}).for_model()
            self._results.append(
                StreamEvent("result", text, tool_call.name, run_id=call.run_id, step=call.step)
            )
        if not is_held:
            self.send_results()

    def send_results(self) -> None:
        while self._results:
            self._emit(self._results.pop(0))

    def release(self, is_unchanged: bool) -> None:
        """The last results may be the answer itself, so they go out only if that does."""
        if is_unchanged:
            self.send_results()
        self._results.clear()

    def review(self, review: Review) -> None:
        self._emit(
            StreamEvent(
                "review",
                tool=review.tool,
                review_id=review.id,
                run_id=review.run_id,
                step=review.step,
            )
        )

    def answer(self, output: object) -> None:
        """Send a released answer, unless it has gone out piece by piece."""
        if not self._has_streamed and output is not None:
            self.text(as_text(output))

    def _emit(self, event: StreamEvent) -> None:
        self._ends_with_text = event.type == "text"
        if self.listener:
            self.listener(event)
