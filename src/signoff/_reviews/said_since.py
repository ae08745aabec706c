"""What a conversation's user has said since a call was asked for, which its reviewer must see.

A review keeps only where each message is, so erasing a turn leaves no copy.
"""

from collections.abc import Iterable, Iterator
from itertools import dropwhile, takewhile

from signoff._core import images, model_text
from signoff._core.errors import Conflict
from signoff._core.records import Said
from signoff._core.state import ReviewRow, RunState, StepRow
from signoff._core.translatable import say
from signoff._store import find, turns
from signoff._store.transaction import Tx

PROMPT = 0
"""Stands for the step of the message that began a turn."""


def note(tx: Tx, run: RunState, step: int = PROMPT) -> None:
    """Tell the conversation's pending reviews of a new turn, or of a question's answer."""
    turn = turns.above(tx, run)
    if turn is None or (step == PROMPT and turn is not run):
        return
    waiting = [each.id for each in turns.others(tx, turn) if not each.ended]
    _tell(tx, waiting if step == PROMPT else [*waiting, turn.id], run, step)


def note_recorded(tx: Tx, run: RunState, first: int) -> None:
    """As `note`, for the messages that a framework or a program has added from step `first` on."""
    new = [each.number for each in tx.steps.since(run.id, first) if _is_prompt(each)]
    if not new or run.parent_id:  # What a child run is told comes from its parent.
        return
    begins = not any(map(_is_prompt, tx.steps.of_run(run.id)[: first - 1]))
    if run.abilities is not None:  # A framework begins a turn for each message.
        if begins:
            note(tx, run)
        return
    # A program with its own loop may begin a run for each message, or keep one for them all.
    ids = tx.runs.unfinished(conversation=run.conversation) if run.conversation else []
    runs = (find.run(tx, id, lock=False) for id in ids if id != run.id)
    others = [each.id for each in runs if each.agent == run.agent and not each.parent_id]
    if begins:
        _tell(tx, others, run, PROMPT)
        opening = {each.number for each in _opening(tx.steps.of_run(run.id))}
        new = [number for number in new if number not in opening]
    for number in new:
        _tell(tx, [*others, run.id], run, number)


def at_opening(tx: Tx, run: RunState) -> list[tuple[str, int]] | None:
    """A turn that others have overtaken may open a review for a request that they have outdated."""
    turn = turns.above(tx, run)
    if not (turn and turn.returns):
        return None
    return [(e.id, PROMPT) for e in turns.others(tx, turn) if e.seq > (turn.seq or 0)] or None


def count(review: ReviewRow) -> int:
    """How many messages a decision must have seen. The requester knows their own."""
    return 0 if review.for_requester else len(review.since or ())


def check(review: ReviewRow, seen: int) -> None:
    if not review.for_requester and seen != count(review):
        raise Conflict(
            say(
                "Review {id} is not as you saw it: the user has written since. Read what was said, "
                "and decide with its current digest. See `signoff reviews show {id}`.",
                id=review.id,
            )
        )


def of(tx: Tx, review: ReviewRow) -> list[Said]:
    """The user's messages, each with the agent's answer if that was released by the decision."""
    found = [said for place in review.since or () for said in _exchange(tx, *place)]
    return [each for each in found if review.closed_at is None or each.at <= review.closed_at]


def images_of(tx: Tx, review: ReviewRow, run_id: str) -> list[str]:
    """The stored images with which a later turn began. Empty unless the review was told of it."""
    if (run_id, PROMPT) not in map(tuple, review.since or ()):
        return []
    return _stored_images(_opening(tx.steps.of_run(run_id)))


def _stored_images(steps: Iterable[StepRow]) -> list[str]:
    urls = (url for each in steps for url in images.of(each.message or {}))
    return list(filter(images.is_stored, urls))


def _tell(tx: Tx, waiting: list[str], run: RunState, step: int) -> None:
    for id in waiting:
        for each in find.tree(tx, id):
            for review in each.blocking_reviews:
                review.since = [*(review.since or ()), (run.id, step)]
                each.emit("review.continued", step=review.step, review=review.id, run=run.id)


def _exchange(tx: Tx, run_id: str, number: int) -> Iterator[Said]:
    run = find.run(tx, run_id, lock=False)
    if run.erased_at:
        return
    if number != PROMPT:
        step = find.step(tx, run_id, number)
        if step.message:
            yield Said(role="user", text=_words([step]), run_id=run_id, at=step.created_at)
            return
        asked = find.latest_review(tx, step)
        yield Said(role="agent", text=step.args["question"], run_id=run_id, at=step.created_at)
        at = (asked and asked.closed_at) or step.created_at
        yield Said(role="user", text=model_text.as_text(step.result), run_id=run_id, at=at)
        return
    steps = [find.step(tx, run.id, 1)] if run.kind == "agent" else tx.steps.of_run(run.id)
    if prompt := _words(_opening(steps)):
        count = len(_stored_images(_opening(steps)))
        yield Said(role="user", text=prompt, run_id=run_id, at=run.created_at, images=count)
    if run.status == "finished" and run.output is not None:
        text = model_text.as_text(run.output)
        yield Said(role="agent", text=text, run_id=run_id, at=run.updated_at)


def _opening(steps: Iterable[StepRow]) -> Iterator[StepRow]:
    """A framework may begin a turn with several messages."""
    return takewhile(_is_prompt, dropwhile(lambda step: not _is_prompt(step), steps))


def _words(steps: Iterable[StepRow]) -> str:
    return "\n\n".join(images.as_words(each.message)["content"] for each in steps if each.message)


def _is_prompt(step: StepRow) -> bool:
    """Whether it is a user's message, and not the guidance of someone who oversees the run."""
    return step.message is not None and step.message["role"] == "user" and step.actor is None
