"""Turning what happens in a turn into the events of its stream."""

from collections.abc import Iterable

from signoff._core import model_text, secrets
from signoff._core.calls import FINAL_ANSWER, Call
from signoff._core.records import Review
from signoff._core.streams import Listener, StreamEvent


class Reporter:
    """One for each stream. It reports nothing twice, however many sessions the turn takes."""

    def __init__(self, listener: Listener) -> None:
        self._listener = listener
        self._pieces: list[str] = []
        self._is_in_text = False
        self._reported: set[tuple[object, ...]] = set()

    @property
    def has_text(self) -> bool:
        """Whether any of the latest reply has been shown."""
        return bool(self._pieces)

    def new_reply(self) -> None:
        self._pieces = []

    def text(self, run_id: str, piece: str) -> None:
        # A reply that follows another with nothing between, as after guidance, is set apart.
        gap = "\n\n" if self._is_in_text and not self._pieces else ""
        self._pieces.append(piece)
        self._is_in_text = True
        self._listener(StreamEvent("text", gap + piece, run_id=run_id))

    def rest_of(self, run_id: str, whole: object) -> None:
        """Show what is left of a reply. One that differs from what was shown is set apart."""
        text, shown = "" if whole is None else model_text.as_text(whole), "".join(self._pieces)
        if text and text != shown:
            self.text(run_id, text[len(shown) :] if text.startswith(shown) else f"\n\n{text}")
            self._pieces = [text]

    def call(self, call: Call) -> None:
        """Report a call, and its result if it has one. An answer's own call is never shown."""
        if call.tool == FINAL_ANSWER:
            return
        proposed = call.review.proposed_args if call.review and call.edited else call.args
        args, tool, step = secrets.mask(proposed, call.secrets), call.tool, call.step
        self._once(StreamEvent("call", tool=tool, args=args, run_id=call.run_id, step=step))
        if call.ended:
            shown = call.model_copy(update={"result": secrets.mask(call.result, call.secrets)})
            self._once(
                StreamEvent("result", shown.for_model(), tool, run_id=call.run_id, step=step)
            )

    def reviews(self, reviews: Iterable[Review]) -> None:
        for it in reviews:
            self._once(
                StreamEvent("review", tool=it.tool, review_id=it.id, run_id=it.run_id, step=it.step)
            )

    def _once(self, event: StreamEvent) -> None:
        if (key := (event.type, event.run_id, event.step, event.review_id)) not in self._reported:
            self._reported.add(key)
            self._is_in_text = False
            self._listener(event)
