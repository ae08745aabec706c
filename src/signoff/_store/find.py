"""Finding a run, a step or a review by its id, with a clear error if there is none."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, get_args

from signoff._core import values
from signoff._core.errors import Invalid, NotFound
from signoff._core.queues import keyword
from signoff._core.records import Parent
from signoff._core.state import ReviewRow, RunState, StepRow
from signoff._core.translatable import say

if TYPE_CHECKING:
    from signoff._store.transaction import Tx

MOST_PER_PAGE = 1_000_000


def run(tx: Tx, id: str, *, lock: bool = True) -> RunState:
    found = (tx.lock if lock else tx.runs.get)(values.name(id, "A run's id"))
    if found is None:
        raise NotFound(say("There is no run {id!r} in this store. See `signoff runs list`.", id=id))
    return found


def parents(tx: Tx, of: RunState) -> list[Parent]:
    """The runs above this one, from the top down."""
    above: list[Parent] = []
    while of.parent_id:
        of = run(tx, of.parent_id, lock=False)
        above.insert(0, Parent(run_id=of.id, agent=of.agent))
    return above


def tree(tx: Tx, id: str, *, lock: bool = True) -> list[RunState]:
    """A run and all below it, each after its parent.

    A run is locked before its children are listed, so one that is being made cannot be missed.
    """
    found = [run(tx, id, lock=lock)]
    for parent in found:
        found += [run(tx, child, lock=lock) for child in tx.runs.children(parent)]
    return found


def family(tx: Tx, id: str, *, lock: bool = True) -> list[RunState]:
    """The whole tree that a run is in."""
    above = parents(tx, run(tx, id, lock=False))
    return tree(tx, above[0].run_id if above else id, lock=lock)


def step(tx: Tx, run_id: str, number: int | None) -> StepRow:
    found = tx.steps.get(run_id, number)
    if found is None:
        raise NotFound(
            say(
                "Run {id!r} has no step {number}. See `signoff runs show`.",
                id=run_id,
                number=number,
            )
        )
    return found


def review(tx: Tx, id: str) -> ReviewRow:
    found = tx.reviews.get(values.name(id, "A review's id"))
    if found is None:
        raise no_review(id)
    return found


def latest_review(tx: Tx, of: StepRow) -> ReviewRow | None:
    return review(tx, of.review_id) if of.review_id else None


def locked_review(tx: Tx, id: str) -> tuple[RunState, StepRow, ReviewRow]:
    """A review, with its run and its step. The run is locked before the others are read."""
    if (run_id := tx.reviews.run_of(values.name(id, "A review's id"))) is None:
        raise no_review(id)
    owner, found = run(tx, run_id), review(tx, id)
    return owner, step(tx, owner.id, found.step), found


def no_review(id: str) -> NotFound:
    return NotFound(
        say("There is no review {id!r} in this store. See `signoff reviews list`.", id=id)
    )


def check_page(limit: int, **names: str | None) -> None:
    """Check the options of a list. `names` are its filters that take a name or an id."""
    if not isinstance(limit, int) or not 1 <= limit <= MOST_PER_PAGE:
        raise Invalid(f"The limit is {limit!r}. Give a whole number from 1 to {MOST_PER_PAGE:,}.")
    for what, value in names.items():
        if value is not None:
            values.name(value, f"The {what}")


def choice(value: str | None, what: str, among: Any) -> Any:
    """Check a filter against the `Literal` type `among`. None stands for all values."""
    word = keyword(value)
    if word is not None and values.name(word, f"The {what}") not in get_args(among):
        raise Invalid(f"There is no {what} {value!r}. Use one of: {', '.join(get_args(among))}.")
    return word
