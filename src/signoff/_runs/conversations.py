"""How the turns of a conversation share it. Many may be paused, but only one works at a time."""

from signoff._core import transitions, turn_order
from signoff._core.calls import RunOptions
from signoff._core.errors import Conflict, Forbidden
from signoff._core.state import RunState
from signoff._core.turn_order import Return
from signoff._reviews import deadlines, said_since
from signoff._runs import transcripts
from signoff._store import find, turns
from signoff._store.transaction import Tx


def begin_turn(tx: Tx, run: RunState) -> None:
    """Let a new run into its conversation as a turn, or refuse it."""
    if not (run.conversation and turns.is_turn(run)):
        return
    turns.lock_all(tx, run.conversation, run.agent)
    earlier = turns.others(tx, run)
    check_owner(run.conversation, earlier, run.requested_by)
    for turn in (each for each in earlier if not each.ended):
        _apply_deadlines(tx, turn.id)
        if run.kind == "agent":  # An adapter knows its framework's own rule.
            _pass(tx, find.run(tx, turn.id), run.id)
    if run.kind == "agent" and not all(turn.ended for turn in earlier):
        said_since.note(tx, run)  # A framework's prompt is noted when it is recorded.


def check_owner(conversation: str, earlier: list[turns.Turn], requested_by: str | None) -> None:
    """A turn's model reads all the turns before it, so a mixed-up id would leak them."""
    owner = earlier[0].requested_by if earlier else None
    if owner and requested_by and owner != requested_by:
        raise Forbidden(
            f"Conversation {conversation!r} was begun by someone other than {requested_by}, and "
            "a new turn would see its history. Give each person their own conversation id. For "
            "one that several people share, begin it with a turn that has no `requested_by`."
        )


def check_requester(run: RunState, options: RunOptions) -> None:
    """Starting a turn again gives back its answer, which is for its own requester alone."""
    named = options.requested_by
    is_chat = run.kind == "agent" and turns.is_turn(run)
    if is_chat and named and run.requested_by not in (None, named):
        raise Forbidden(
            f"Run {run.id!r} was requested by someone other than {named}. An id stands for one "
            "task: use a new id for new work."
        )


def take_floor(tx: Tx, run: RunState) -> bool:
    """Put a turn that is being entered at its conversation's end. False while another works."""
    if not (run.conversation and turns.is_turn(run) and "rewind" in run.steerable_by):
        return True
    turns.lock(tx, run.conversation)
    others = turns.others(tx, run)
    if any(_is_busy(tx, find.run(tx, each.id, lock=False)) for each in others if not each.ended):
        return False
    if any(each.last_place > turns.last_place(run) for each in others):
        replies = [each.number for each in tx.steps.of_run(run.id) if transcripts.is_reply(each)]
        place = turn_order.after(each.last_place for each in others)
        back = Return(place=place, step=run.steps + 1, reply=max(replies, default=1))
        run.returns = [*(run.returns or ()), back]
    return True


def pause(run: RunState) -> None:
    """A turn that was entered only to wait on keeps its old place."""
    if run.returns and run.returns[-1].step > run.steps:
        run.returns = run.returns[:-1] or None


def _apply_deadlines(tx: Tx, turn_id: str) -> None:
    """With no worker, the new turn's model would be told that an expired call is still pending."""
    for each in find.tree(tx, turn_id):
        for review in each.blocking_reviews:
            deadlines.update_review(tx, each, review)


def _is_busy(tx: Tx, turn: RunState) -> bool:
    return turn.lease_until is not None and turn.lease_until > tx.now


def _pass(tx: Tx, turn: RunState, successor: str) -> None:
    """Go past an unfinished turn. One that failed in a way that resuming may never fix ends."""
    if turn.ended:
        return
    if turn.held or turn.status == "running" or _is_busy(tx, turn):
        state, advice = ("held", "Release it") if turn.held else ("running", "Let it pause or end")
        raise Conflict(
            f"Run {turn.id!r}, an earlier turn of conversation {turn.conversation!r}, is {state}. "
            f"{advice}, or cancel it, before the next turn."
        )
    if turn.status == "failed":
        failure = transcripts.failure(turn, tx.steps.of_run(turn.id))
        if failure in ("refused", "incomplete"):
            transitions.set_status(turn, "cancelled", successor=successor, error=turn.error)
