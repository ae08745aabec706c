"""The order of a conversation whose turns overlap.

Only one turn works at a time. A turn that goes on after others have had their say notes a `Return`,
which puts its later steps after theirs. No clock is involved, since processes' clocks differ.
"""

from collections.abc import Iterable, Sequence

from signoff._core.records import Record

Place = tuple[int, int]
"""The `seq` of the newest turn at the time, and the number of returns since that turn began."""


class Return(Record):
    place: Place
    step: int
    """The number of the first step that the turn added after it returned."""
    reply: int
    """The reply that it had paused at. For the model that moves too, to end in its results."""


def place_of(seq: int, returns: Sequence[Return] | None, step: int, for_model: bool) -> Place:
    reached = (e.place for e in returns or () if step >= (e.reply if for_model else e.step))
    return max(reached, default=(seq, 0))


def last_place(seq: int, returns: Sequence[Return] | None) -> Place:
    return returns[-1].place if returns else (seq, 0)


def after(places: Iterable[Place]) -> Place:
    seq, count = max(places)
    return seq, count + 1
