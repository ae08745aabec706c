"""Runs that a framework drives: their conversation, their saved state, and giving one up."""

from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING, Any

from signoff._core import values
from signoff._core.calls import Lease, RunOptions, ToolSpec
from signoff._core.records import Ability, Message, Problem
from signoff._core.state import RunRow
from signoff._core.turns import Lookup, Standing
from signoff._policy import scrutiny
from signoff._runs import directions, holds, leases, runs, transitions, views
from signoff._store import find, policies

if TYPE_CHECKING:
    from signoff._store.transaction import Tx


def record(
    tx: Tx,
    origin: RunOptions,
    messages: list[Message],
    abilities: list[Ability] | None = None,
    lease: Lease | None = None,
) -> Standing:
    """Add the messages that the run lacks. The run is made if it is new."""
    run = leases.fenced(tx, origin.id, lease) if lease else runs.begin(tx, origin)
    if abilities is not None:
        run.abilities = abilities
    if origin.tools is not None:
        run.tools = origin.tools
    if messages and not run.ended:
        if tx.saved.turn_before(run):
            messages = _this_turn(messages)
        known = {step.key for step in tx.steps.outline(run.id)}
        counts: Counter[str] = Counter()
        for message in messages:
            # A framework may drop the reasoning from its history.
            words = {name: message[name] for name in ("role", "content")}
            counts[said := values.fingerprint(words if words["content"] else message)] += 1
            if (key := values.fingerprint("recorded", said, counts[said])) not in known:
                runs.add_message(tx, run, key, message)
    directions.read(tx, run.id)
    return _standing(run)


def look(tx: Tx, origin: RunOptions, tool: ToolSpec | None, key: str | None) -> Lookup:
    """What could become of a call of `tool`, and what has become of the call with `key`."""
    run = tx.runs.get(origin.id)
    step = tx.steps.by_key(run.id, key) if run and key else None
    return Lookup(
        scrutiny=scrutiny.of(policies.current(tx), run.agent if run else origin.agent, tool),
        call=views.call(tx, run, step) if run and step else None,
    )


def save(tx: Tx, run_id: str, state: Any, lease: Lease | None = None) -> None:
    run, saved = leases.fenced(tx, run_id, lease), tx.saved
    runs.check_kept(run)
    if state is not None and "rewind" in (run.abilities or ()):
        saved.push(run, state)
    else:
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
        _withdraw_reviews(tx, run)
        runs.wind_up(tx, run, None)
    return _standing(run)


def branch(tx: Tx, run_id: str) -> Standing:
    """The application has gone back in a run's history, as "regenerate" does in a chat.

    What the old branch waited for is withdrawn. What it did stands, and counts in the totals.
    """
    run = find.run(tx, run_id)
    runs.check_kept(run)
    if run.status != "cancelled":
        for each in find.tree(tx, run.id):
            if not each.ended:
                _withdraw_reviews(tx, each)
                _void_approvals(tx, each)
                if each is not run:
                    runs.wind_up(tx, each, None)
        if run.status == "finished":
            run.status, run.output = "running", None
            holds.reopen(tx, run)
        tx.emit(run, "run.branched")
    return _standing(run)


def _void_approvals(tx: Tx, run: RunRow) -> None:
    for step in tx.steps.unfinished(run.id):
        if step.status == "waiting":
            why = f"The conversation went back to before this call, so {step.tool} did not run."
            runs.void(tx, run, step, Problem(kind="unused", message=why), why)


def _withdraw_reviews(tx: Tx, run: RunRow) -> None:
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


def _this_turn(messages: list[Message]) -> list[Message]:
    """From what the user last said. The earlier turns are in runs of their own."""
    start = max((i for i, each in enumerate(messages) if each["role"] == "user"), default=0)
    while start and messages[start - 1]["role"] == "user":
        start -= 1
    return messages[start:]


def _standing(run: RunRow) -> Standing:
    status = "held" if run.held and not run.ended else run.status
    told = directions.in_words(run) or None
    return Standing(status=status, directions=told, rewinds=run.rewinds or [])
