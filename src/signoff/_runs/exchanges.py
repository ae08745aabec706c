"""A reviewer's questions to the agent. They stay on the review, and the run never sees them."""

from datetime import timedelta
from typing import Any

from signoff._core import questions, values
from signoff._core.errors import Invalid, NotFound, Unavailable
from signoff._core.history import History
from signoff._core.questions import is_open
from signoff._core.records import Exchange, Review
from signoff._core.reviewing import Actor
from signoff._core.state import ReviewRow, RunState
from signoff._core.translatable import say
from signoff._reviews import reviews
from signoff._runs import transcripts
from signoff._store import find, jobs, workers
from signoff._store.transaction import Tx

_LONGEST = 4000
_MOST = 100


def ask(tx: Tx, id: str, question: str, by: Actor, here: bool = False) -> int:
    """Record a question and return its place. A worker answers it, unless the asker does `here`."""
    values.name(by.name, "The person who asks (`by`)")
    words = (values.text(question, say("the question"), tx.limits) or "").strip()
    if not 0 < len(words) <= _LONGEST:
        raise Invalid(
            say(
                "A question must have 1 to {most:,} characters, not {count:,}.",
                most=_LONGEST,
                count=len(words),
            )
        )
    run, _, review = find.locked_review(tx, id)
    if run.agent is None or not (here or "ask" in run.steerable_by):
        raise Invalid(
            say(
                "Run {run!r} has no model that Signoff can ask. Its steps show what led to the "
                "call. See `signoff runs show {run}`.",
                run=run.id,
            )
        )
    if not here and not workers.is_served(tx, run.owner or run.agent):
        raise Unavailable(
            f"No worker is running for the agent {run.agent}, so it cannot answer. Start one with "
            "`signoff worker MODULE:NAME`, then ask again."
        )
    _close_overdue(tx, review)
    earlier = review.exchanges or []
    for place, each in enumerate(earlier):
        if is_open(each) and (each.by, each.question) == (by.name, words):
            return place
    if len(earlier) >= _MOST:
        raise Invalid(
            say("Review {review} has reached its limit of {most} questions.", review=id, most=_MOST)
        )
    review.exchanges = [*earlier, Exchange(by=by.name, question=words, at=tx.now)]
    _emit(tx, run, review, "review.asked", by=by.name, question=words, via=by.via)
    if not here:
        review.ask_at = tx.now
        jobs.enqueue(tx, run, "answer", id)
    return len(earlier)


def take(tx: Tx, id: str, length: timedelta) -> str | None:
    """Reserve a review's open questions for one worker, and return their agent, if any is due."""
    _, _, review = find.locked_review(tx, id)
    _close_overdue(tx, review)
    if review.ask_at is None or review.ask_at > tx.now:
        return None
    review.ask_at = tx.now + length
    return review.agent


def context(tx: Tx, id: str) -> tuple[Review, History]:
    """The review, and the history from which its agent answers."""
    review = find.review(tx, id)
    run = find.run(tx, review.run_id, lock=False)
    segments = transcripts.since_summary(tx, run, tx.steps.of_run(run.id))
    return reviews.view(tx, review), History(
        segments=segments, guidance=run.guidance, steps=run.steps
    )


def answer(tx: Tx, id: str, place: int, answer: str | None, error: str | None) -> None:
    run, _, review = find.locked_review(tx, id)
    exchanges, asked = list(review.exchanges or ()), _stored(review, place)
    if is_open(asked):
        outcome = {
            "answer": values.text(answer, "the answer", tx.limits),
            "error": values.text(error, "the error", tx.limits),
        }
        exchanges[place] = asked.model_copy(update=outcome)
        review.exchanges = exchanges
        _emit(tx, run, review, "review.explained", **outcome)
    if not any(map(is_open, exchanges)):
        review.ask_at = None


def get(tx: Tx, id: str, place: int) -> Exchange:
    return questions.as_of(_stored(find.review(tx, id), place), tx.now)


def _stored(review: ReviewRow, place: int) -> Exchange:
    exchanges = review.exchanges or []
    if not 0 <= place < len(exchanges):
        raise NotFound(f"Review {review.id} has no such question.")
    return exchanges[place]


def _close_overdue(tx: Tx, review: ReviewRow) -> None:
    for place, each in enumerate(review.exchanges or ()):
        if is_open(each) and (error := questions.as_of(each, tx.now).error):
            answer(tx, review.id, place, None, error)


def _emit(tx: Tx, run: RunState, review: ReviewRow, type: str, **data: Any) -> None:
    """Add an event without changing `updated_at`, since the run itself has not moved."""
    unchanged = run.updated_at
    run.emit(type, step=review.step, review=review.id, **data)
    run.updated_at = unchanged
