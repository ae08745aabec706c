"""Runs that a framework drives: their conversation, their saved state, and giving one up."""

from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING, Any

from signoff._model import values
from signoff._model.calls import Origin
from signoff._model.records import Message, Problem
from signoff._model.turns import Standing
from signoff._service import directions, find, runs, transitions
from signoff._store.rows import RunRow

if TYPE_CHECKING:
    from signoff._store.transaction import Tx


def record(tx: Tx, origin: Origin, messages: list[Message]) -> Standing:
    """Add the messages that the run lacks. The run is made if it is new."""
    run = runs.begin(tx, origin)
    if messages and not run.ended:
        if tx.saved.turn_before(run):
            messages = _this_turn(messages)
        known = {step.key for step in tx.steps.outline(run.id)}
        counts: Counter[str] = Counter()
        for message in messages:
            counts[said := values.fingerprint(message)] += 1
            if (key := values.fingerprint("recorded", said, counts[said])) not in known:
                runs.add_message(tx, run, key, message)
    directions.read(tx, run.id)
    return _standing(run)


def save(tx: Tx, run_id: str, state: Any) -> None:
    run, saved = find.run(tx, run_id), tx.saved
    runs.check_kept(run)
    saved.put(run.id, state)
    # Each turn's state holds the whole history, so keeping them all would grow as a square.
    before = state is not None and saved.turn_before(run, with_state=True)
    if before and find.run(tx, before, lock=False).ended:
        saved.put(before, None)


def load(tx: Tx, run_id: str) -> Any:
    run, saved = find.run(tx, run_id, lock=False), tx.saved
    state = saved.get(run.id)
    if state is None and (before := saved.turn_before(run, with_state=True)):
        return saved.get(before)
    return state


def abandon(tx: Tx, run_id: str) -> Standing:
    """Withdraw what a run waits for, and finish it. Only a person lifts a hold, so that stays."""
    run = find.run(tx, run_id)
    if not run.ended and not run.held and not runs.is_leased(tx, run):
        for review in transitions.blocking_reviews(tx, run):
            # Whether a call that was cut off took effect still has to be found out.
            if review.kind != "outcome":
                step, ran = find.step(tx, run.id, review.step), review.kind == "verification"
                what = "its result was verified" if ran else "it was decided, so it did not run"
                problem = Problem(
                    kind="unconfirmed" if ran else "unused",
                    message=f"The agent moved on from {step.tool} before {what}.",
                )
                transitions.end_call(tx, run, step, "done" if ran else "refused", problem=problem)
        runs.wind_up(tx, run, None)
    return _standing(run)


def _this_turn(messages: list[Message]) -> list[Message]:
    """From what the user last said. The earlier turns are in runs of their own."""
    start = max((i for i, each in enumerate(messages) if each["role"] == "user"), default=0)
    while start and messages[start - 1]["role"] == "user":
        start -= 1
    return messages[start:]


def _standing(run: RunRow) -> Standing:
    status = "held" if run.held and not run.ended else run.status
    return Standing(status=status, directions=directions.in_words(run) or None)
