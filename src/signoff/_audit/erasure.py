"""Erasing a run's content, on request or when its retention period ends.

What stays is who did what and when: ids, tools, rules, people, statuses and times, and the hash of
each business key.
"""

from collections.abc import Sequence
from datetime import datetime

from signoff._audit import erasure_queries as queries
from signoff._core import chain, transitions, values
from signoff._core.errors import Conflict
from signoff._core.records import Decision, Finding, Problem
from signoff._core.reviewing import Actor
from signoff._core.state import ReviewRow, RunState, StepRow
from signoff._reviews import liveness
from signoff._runs import holds, runs, saved_state
from signoff._store import find, policies, turns
from signoff._store.operations import Transactions
from signoff._store.transaction import Tx

ERASED_TEXT = "This was erased."
_BATCH_SIZE = 20  # Few, because on SQLite every other write waits for the transaction.


def erase(tx: Tx, id: str, by: Actor, comment: str | None = None) -> list[str]:
    """Erase a run and its child runs. Returns the ids of those that were not already erased."""
    return _erase_trees(tx, [id], by, comment)


def erase_conversation(
    tx: Tx, conversation: str, by: Actor, comment: str | None = None
) -> list[str]:
    ids = queries.runs_of_conversation(tx, values.name(conversation, "A conversation's id"))
    return _erase_trees(tx, ids, by, comment)


def enforce_retention(service: Transactions) -> int:
    """Erase the ended runs that are older than the policy's `retention`. Returns how many."""
    count = 0
    for status in ("finished", "cancelled"):
        after = 0
        while due := service.peek(_past_retention, status, after):
            count += service.write(_erase_past_retention, [id for _, id in due])
            after = due[-1][0]
    return count


def _erase_trees(tx: Tx, ids: Sequence[str], by: Actor, comment: str | None) -> list[str]:
    comment = holds.checked_comment(tx, by, comment)
    found = {run.id: run for id in ids for run in find.tree(tx, id) if not run.erased_at}
    for run in found.values():
        if obstacle := _obstacle(tx, run):
            raise Conflict(f"Run {run.id!r} cannot be erased yet: {obstacle}")
    # This comes first, because erasing a run removes its conversation's id.
    trimmed = {run.id: _trim_later_turns(tx, run, found) for run in found.values()}
    for run in found.values():
        _erase(tx, run, by.name, comment=comment, via=by.via, trimmed=trimmed[run.id] or None)
    return list(found)


def _retention_cutoff(tx: Tx) -> datetime | None:
    retention = policies.current(tx).retention
    return tx.now - retention if retention else None


def _past_retention(tx: Tx, status: str, after: int) -> list[tuple[int, str]]:
    cutoff = _retention_cutoff(tx)
    return queries.idle_runs(tx, cutoff, status, after, _BATCH_SIZE) if cutoff else []


def _erase_past_retention(tx: Tx, ids: Sequence[str]) -> int:
    count = 0
    for id in ids:
        # The run or the policy may have changed since the run was listed.
        run, cutoff = find.run(tx, id), _retention_cutoff(tx)
        old = cutoff and run.updated_at < cutoff and not run.erased_at
        if old and not _obstacle(tx, run) and not tx.reviews.pending(id):
            _erase(tx, run, None, retention=policies.current(tx).retention)
            count += 1
    return count


def _obstacle(tx: Tx, run: RunState) -> str | None:
    """Why the run cannot be erased yet, or None if it can."""
    for id in (run.id, *(parent.run_id for parent in find.parents(tx, run))):
        if not (each := find.run(tx, id, lock=False)).ended:
            who = "it" if id == run.id else f"run {id!r}, above it,"
            return f"{who} is {each.status}. Let that end, or cancel it with `signoff runs cancel`."
    steps = tx.steps.unfinished(run.id)
    is_calling = any(
        step.claim_until and not liveness.claim_has_expired(tx, step) for step in steps
    )
    if is_calling or runs.is_leased(tx, run):
        return "a process is still at work in it. Try again when that has left."
    return None


def _trim_later_turns(tx: Tx, run: RunState, erased: dict[str, RunState]) -> list[str]:
    """Remove the summaries and saved framework state of later turns, which repeat this run.

    Returns the ids of the turns that were changed.
    """
    if not run.conversation:
        return []
    trimmed = []
    # An earlier turn that went on after this one has read it too.
    returned = [e.id for e in turns.others(tx, run) if e.seq < (run.seq or 0) <= e.last_place[0]]
    for id in (*returned, *queries.runs_of_conversation(tx, run.conversation, run.seq or 0)):
        if id in erased or (later := find.run(tx, id)).agent != run.agent:
            continue
        steps = tx.steps.of_run(id)
        summaries = [each for each in steps if each.message and each.args.get("note") == "summary"]
        if not summaries and saved_state.get(tx, id) is None:
            continue
        if not later.ended:
            raise Conflict(
                f"Run {run.id!r} cannot be erased yet: run {id!r}, a later turn that is "
                f"{later.status}, holds a copy of it. Let that end, or cancel it."
            )
        saved_state.delete(tx, later)
        for step in summaries:
            step.message, step.abandoned = {"role": "system", "content": ERASED_TEXT}, True
        trimmed.append(id)
    return trimmed


def _erase(tx: Tx, run: RunState, by: str | None, **why: object) -> None:
    for review in tx.reviews.pending(run.id):
        transitions.close_review(run, review, "cancelled", by)
    steps = tx.steps.of_run(run.id)
    reviews = tx.reviews.of_run(run.id)
    questions = {_remove_question_options(tx, row) for rows in (steps, reviews) for row in rows}
    for step in steps:
        _blank_step(step)
    for review in reviews:
        _blank_review(review)
    run.input = run.goal = run.first_goal = run.output = run.error = run.effects = None
    run.conversation = run.requested_by = run.tenant = run.unread = run.rewinds = None
    run.guidance, run.context, run.erased_at = [], {}, tx.now
    tx.flush(run)
    queries.overwrite_events(tx, [link.blanked() for link in tx.events.chain(run.id)])
    queries.delete_copies(tx, run.id)
    for id in sorted(filter(None, questions)):
        queries.delete_tool_if_unused(tx, id)
    run.emit(chain.ERASED, by=by, **why)  # type: ignore[arg-type]
    tx.memo["erased"] = True


def _remove_question_options(tx: Tx, row: StepRow | ReviewRow) -> str | None:
    """Point a question at a tool definition without its options, which are content.

    Returns the id of the old definition, or None if the row is not a question with options.
    """
    if not (id := row.tool_id) or not (spec := tx.tools.get(id)).question or not spec.parameters:
        return None
    bare = type(spec)(name=spec.name, question=True)
    tx.tools.save(bare)
    row.tool_id = bare.id
    return id


def _blank_step(step: StepRow) -> None:
    # Keys and digests go too: they are unsalted hashes, against which content could be guessed.
    step.key = step.within = step.fingerprint = step.checks = step.claim_until = None
    step.proposed_args = step.reason = step.confidence = step.result = step.native = None
    step.tenant = None
    step.args, step.cautions, step.holder, step.result_type = {}, [], None, None
    if step.message:
        step.message = {"role": step.message["role"], "content": ERASED_TEXT}
    if step.status == "started":
        step.status, step.problem = "unknown", Problem(kind="unconfirmed", message=ERASED_TEXT)
    elif step.problem:
        kept = step.problem.model_dump(include={"kind", "by", "withdrawn_by"})
        step.problem = Problem(message=ERASED_TEXT, **kept)


def _blank_review(review: ReviewRow) -> None:
    review.result = review.agent_reason = review.confidence = review.preview = None
    review.advice = review.tenant = None
    review.message = review.since = review.exchanges = review.ask_at = review.flag = None
    review.args, review.proposed_args = {}, None if review.proposed_args is None else {}
    review.decisions = [_blank_decision(each) for each in review.decisions]
    findings = [
        Finding(rule=each.rule, code="erased", text=ERASED_TEXT, action=each.action)
        for each in review.requirements.findings
    ]
    review.requirements = review.requirements.model_copy(update={"findings": findings})


def _blank_decision(decision: Decision) -> Decision:
    """An edit keeps empty arguments, so that the record still shows that it was an edit."""
    edit: object = None if decision.args is None else {}
    return decision.model_copy(update={"args": edit, "result": None, "comment": None, "digest": ""})
