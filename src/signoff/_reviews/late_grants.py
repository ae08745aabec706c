"""Making a grant, and releasing the calls that already wait for what it covers."""

from datetime import timedelta

from signoff._core import values
from signoff._core.policy import Grant
from signoff._core.reviewing import Actor
from signoff._grants import grants
from signoff._reviews import deadlines, decisions
from signoff._store import find
from signoff._store.transaction import Tx


def create(
    tx: Tx,
    tool: str,
    conversation: str,
    when: str | None,
    uses: int,
    valid_for: timedelta,
    by: Actor,
    comment: str | None = None,
) -> Grant:
    """The oldest calls come first, for as long as the grant has uses left."""
    # Running ones are locked too, so that none can pause without having seen the grant.
    ids = tx.runs.unfinished(conversation=values.name(conversation, "A grant's conversation"))
    runs = {run.id: run for id in ids for run in find.tree(tx, id)}
    made = grants.create(tx, tool, conversation, when, uses, valid_for, by, comment)
    waiting = [each for run in runs.values() for each in run.blocking_reviews if each.tool == tool]
    for review in sorted(waiting, key=lambda each: each.seq or 0):
        run = runs[review.run_id]
        deadlines.update_review(tx, run, review)
        decisions.use_grant(tx, run, find.step(tx, run.id, review.step), review)
    return grants.get(tx, made.id)
