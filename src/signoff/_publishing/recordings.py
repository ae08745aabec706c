"""Reading the store's past calls, so that a policy can be simulated against them."""

from collections.abc import Iterator
from dataclasses import fields, replace
from datetime import datetime
from typing import Any

from signoff._advice import risk_scores
from signoff._core.state import StepRow
from signoff._policy import facts
from signoff._policy.dry_run import PastCall, PastRun
from signoff._reviews import past_calls
from signoff._store import find
from signoff._store.operations import Transactions
from signoff._store.transaction import Tx

_RUNS_AT_ONCE = 500


def calls(service: Transactions, since: datetime | None, scored: bool) -> Iterator[PastCall]:
    """The calls of the runs that began since a time, oldest first. `scored` adds risk scores."""
    after: int | None = 0
    while after is not None:
        found, after = service.peek(page, after, since, scored)
        yield from found


def page(
    tx: Tx, after: int, since: datetime | None, scored: bool
) -> tuple[list[PastCall], int | None]:
    rows = tx.runs.page(status=None, conversation=None, after=after, limit=_RUNS_AT_ONCE)
    runs = {
        row.id: PastRun(**{each.name: getattr(row, each.name) for each in fields(PastRun)})
        for row in rows
        if not row.erased_at and (since is None or row.created_at >= since)
    }
    reviews: dict[tuple[str, int], list[Any]] = {}
    for review in past_calls.earlier(tx).verdicts(list(runs)):
        reviews.setdefault((review.run_id, review.step), []).append(review)
    words: dict[str, str] = {}
    found = []
    for step in tx.steps.of_runs(list(runs)):
        if step.message:
            words[step.run_id] = facts.words_after(words.get(step.run_id, ""), step.message)
        elif step.tool_id and not tx.tools.get(step.tool_id).question:
            asked = reviews.get((step.run_id, step.number), [])
            call = _call(tx, runs[step.run_id], step, asked, words.get(step.run_id, ""))
            if scored:
                run = find.run(tx, step.run_id, lock=False)
                call = replace(call, risk=risk_scores.of_call(tx, run, step)[0])
            found.append(call)
    found.sort(key=lambda call: call.at or tx.now)
    return found, rows[-1].seq if rows else None


def _call(tx: Tx, run: PastRun, step: StepRow, reviews: list[Any], words: str) -> PastCall:
    answers = {review.status for review in reviews if review.kind != "outcome"}
    wrong = step.proposed_args is not None or bool(answers & {"rejected", "answered", "retried"})
    held = next((review for review in reviews if review.kind == "verification"), None)
    stopped = not step.starts and bool(answers & {"rejected", "answered", "expired"})
    return PastCall(
        run=run,
        step=step.number,
        tool=tx.tools.get(step.tool_id),
        args=step.args if step.proposed_args is None else step.proposed_args,
        ran_with=None if stopped else step.args,
        has_result=bool(held) or (step.status == "done" and step.starts > 0),
        result=held.result if held else step.result,
        confidence=step.confidence,
        reason=step.reason,
        words=words,
        checks=step.checks,
        at=step.created_at,
        seed=f"{run.id}/{step.key}",
        wrong=wrong if wrong or "approved" in answers else None,
        place=f"step {step.number} of run {run.id!r}",
    )
