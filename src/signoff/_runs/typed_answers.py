"""A message that the user types while a question waits for them is that question's answer."""

from contextlib import suppress

from pydantic_core import from_json

from signoff._core import schema, tenants, values
from signoff._core.calls import RunOptions
from signoff._core.errors import Conflict, Forbidden, Invalid
from signoff._core.records import Decision
from signoff._core.reviewing import Actor
from signoff._core.state import ReviewRow, RunState, StepRow
from signoff._reviews import deadlines, decisions, eligibility
from signoff._runs import pending_calls, runs, tenancy
from signoff._store import find, turns
from signoff._store.rows import STEP
from signoff._store.transaction import Tx

_ANSWERED = (
    f"{STEP.select} WHERE run_id IN (SELECT id FROM signoff_runs WHERE conversation = ?) "
    "AND actor = ? AND native IS NOT NULL"
)
_UNFIT = object()


def answer(tx: Tx, run_options: RunOptions, text: str) -> str | None:
    """Return the id of the turn that has taken the message, or None if it is to begin a new one.

    `run_options` are those of that new turn. Its id is kept with the answer, so that a message
    which is sent twice counts once.
    """
    conversation, requester = run_options.conversation, run_options.requested_by
    if not (conversation and requester) or tx.runs.get(run_options.id):
        return None
    turns.lock_all(tx, conversation, run_options.agent)
    tenant = tenants.of(run_options.context or {})
    tenancy.check_conversation(tx, conversation, run_options.agent, tenant)
    if turn := _answered_before(tx, run_options, text):
        return turn
    if not (found := _question(tx, conversation, run_options.agent, requester)):
        return None
    run, step, review = find.locked_review(tx, found.id)
    if (result := _result(tx, run, step, review, text)) is _UNFIT:
        return None
    # An agent's token decides nothing, and an answer holds no image. A new turn gets the message.
    if tx.caller or run_options.images:
        if _is_by_a_model(run, step):
            pending_calls.take_back(tx, review, f"for run {run_options.id!r}")
        return None
    typed = {"message": run_options.id, "text": text}
    _record(tx, run, step, review, result, Actor(requester), typed)
    return (turns.above(tx, run) or run).id


def answer_review(tx: Tx, id: str, message_id: str, text: str, by: Actor) -> None:
    """What `answer` cannot do with an agent's token. After this, it finds the message answered.

    Nothing happens unless the review is an open question to the requester that the text fits.
    """
    run, step, review = find.locked_review(tx, id)
    if not eligibility.is_requester(run, by):
        raise Forbidden(f"Review {id} is in a run that {by.name} did not request. Check `by`.")
    typed = {"message": values.name(message_id, "A message's id"), "text": text}
    is_theirs = review.kind == "question" and review.for_requester
    if is_theirs and (result := _result(tx, run, step, review, text)) is not _UNFIT:
        _record(tx, run, step, review, result, by, typed)


def _result(tx: Tx, run: RunState, step: StepRow, review: ReviewRow, text: str) -> object:
    deadlines.update_review(tx, run, review)
    if review.status != "pending":
        return _UNFIT
    result = _as_asked(tx, review, text)
    return text if result is _UNFIT and _is_by_a_model(run, step) else result


def _is_by_a_model(run: RunState, step: StepRow) -> bool:
    """A model can make sense of any words. Code that asked relies on its options or its schema."""
    return step.within is None and (run.kind == "agent" or run.abilities is not None)


def _record(
    tx: Tx,
    run: RunState,
    step: StepRow,
    review: ReviewRow,
    result: object,
    by: Actor,
    typed: dict[str, str],
) -> None:
    digest = values.digest(review.tool, review.args)
    decision = Decision(
        by=by.name, action="respond", result=result, at=tx.now, digest=digest, requester=True
    )
    decisions.add(tx, run, review, decision, review.args, via=by.via)
    decisions.close_or_reroute(tx, run, step, review, decision)
    step.native = typed


def _answered_before(tx: Tx, run_options: RunOptions, text: str) -> str | None:
    rows = tx.database.rows(_ANSWERED, run_options.conversation, run_options.requested_by)
    for step in map(STEP.decode, rows):
        if isinstance(step.native, dict) and step.native.get("message") == run_options.id:
            turn = turns.above(tx, find.run(tx, step.run_id, lock=False))
            if step.native["text"] != text or not turn or turn.agent != run_options.agent:
                raise Conflict(
                    f"The id {run_options.id!r} stands for another message of this conversation, "
                    "which answered a question. Use a new id for a new message."
                )
            return turn.id
    return None


def _question(tx: Tx, conversation: str, agent: str | None, requester: str) -> ReviewRow | None:
    """The first open question of the turn that asked last. None while another turn works."""
    unfinished = turns.of_conversation(tx, conversation, agent, unfinished=True)
    busy = {e.id for e in unfinished if runs.is_leased(tx, find.run(tx, e.id, lock=False))}
    for turn in sorted(unfinished, key=lambda each: each.last_place, reverse=True):
        for run in find.tree(tx, turn.id, lock=False) if busy <= {turn.id} else ():
            for review in tx.reviews.pending(run.id) if run.requested_by == requester else ():
                if review.kind == "question" and review.for_requester:
                    return review
    return None


def _as_asked(tx: Tx, review: ReviewRow, text: str) -> object:
    """The text as the option that it names, or as the JSON value that the question asks for."""
    words = text.strip().casefold()
    named = [each for each in review.args.get("options") or () if str(each).casefold() == words]
    readings = [*named, text]
    with suppress(ValueError, Invalid):
        readings.append(values.plain(from_json(text), "the answer", tx.limits))
    for reading in readings:
        with suppress(Invalid):
            schema.validate_typed(reading, tx.tools.get(review.tool_id).parameters or {}, "")
            return reading
    return _UNFIT
