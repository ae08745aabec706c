"""A session's copy of the conversation in its run.

It is kept up to date without transactions of its own. A model's reply is stored along with the
next request, and the response to a call brings back the steps that changed.
"""

from signoff._core.history import History, Reply, Segment
from signoff._core.records import Guidance


class Transcript:
    def __init__(self, run_id: str, history: History) -> None:
        self.run_id = run_id
        self.segments: list[Segment] = []
        self.guidance: list[Guidance] = []
        self.rejected: dict[str, int] = {}
        """The steps of the calls that a person rejected, by digest."""
        self.can_withdraw = False
        """Whether a call is pending in another turn."""
        self.seen = 0
        """How many steps the run had when this was last updated."""
        self.unsent: Reply | None = None
        """A reply that the store does not have yet."""
        self.outdated_from: int | None = None
        """The first step that has changed in the store since the last update, if one has."""
        self.update(history)

    def update(self, history: History) -> None:
        """Replace the segments that `history` covers."""
        if (first := history.first) is None:
            self.segments, self.can_withdraw = history.segments, history.can_withdraw
        else:
            # Summaries are left as they are: whoever wrote one has already put it in its place.
            self.segments = [
                each
                for each in self.segments
                if each.run_id != self.run_id or each.step < first or each.kind == "summary"
            ] + [each for each in history.segments if each.kind != "summary"]
        self.guidance, self.seen, self.outdated_from = history.guidance, history.steps, None
        self.rejected = history.rejected | self.rejected

    def open_reply(self) -> Segment | None:
        """The latest reply, if it has a call without an outcome or an answer still to be given."""
        steered = False
        for segment in reversed(self.segments):
            if segment.run_id != self.run_id:
                continue
            if segment.kind in ("calls", "answer"):
                outdated = steered and segment.kind == "answer"
                return segment if segment.open and not outdated else None
            steered |= segment.kind in ("guidance", "goal")
        return None
