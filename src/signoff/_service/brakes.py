"""Hold, release and cancel: on a run and all below it, or on all of one agent's runs."""

from __future__ import annotations

from typing import TYPE_CHECKING

from signoff._model import values
from signoff._model.errors import Conflict
from signoff._model.records import Problem, Run
from signoff._model.reviewing import Actor
from signoff._service import find, gate, lapses, runs, transitions, wakes
from signoff._store.rows import RunRow, StepRow

if TYPE_CHECKING:
    from signoff._store.transaction import Tx


def hold(tx: Tx, id: str, by: Actor, comment: str | None = None) -> Run:
    comment = checked(tx, by, comment)
    tree = find.tree(tx, id)
    if all(run.ended for run in tree):
        raise over(tree[0], "held")
    _set_hold(tx, tree, True, by, comment)
    return runs.view(tx, tree[0])


def release(tx: Tx, id: str, by: Actor, comment: str | None = None) -> Run:
    comment = checked(tx, by, comment)
    tree = _tree_below_locked_parent(tx, id)
    run = tree[0]
    if run.held and not run.own_hold:
        above = reversed(find.parents(tx, run))
        holder = next(up.run_id for up in above if find.run(tx, up.run_id, lock=False).own_hold)
        raise Conflict(f"Run {id!r} is held because run {holder!r} above it is. Release that one.")
    if run.status == "failed" and not run.held:
        tx.emit(run, "run.released", by=by.name, comment=comment, via=by.via)
        wakes.wake(tx, run)  # This is how a person has a worker try it again.
    _set_hold(tx, tree, False, by, comment)
    return runs.view(tx, run)


def cancel(tx: Tx, id: str, by: Actor, comment: str | None = None) -> Run:
    comment = checked(tx, by, comment)
    tree = _tree_below_locked_parent(tx, id)
    if tree[0].status == "finished" and all(run.ended for run in tree):
        raise over(tree[0], "cancelled")
    cancel_all(tx, tree, by, comment)
    return runs.view(tx, tree[0])


def hold_agent(tx: Tx, agent: str, by: Actor, comment: str | None = None) -> list[str]:
    """Hold an agent's unfinished runs, and those it begins until it is released. Returns ids."""
    return _set_brake(tx, agent, True, by, checked(tx, by, comment))


def release_agent(tx: Tx, agent: str, by: Actor, comment: str | None = None) -> list[str]:
    return _set_brake(tx, agent, False, by, checked(tx, by, comment))


def cancel_agent(tx: Tx, agent: str, by: Actor, comment: str | None = None) -> list[str]:
    comment = checked(tx, by, comment)
    ids = tx.runs.unfinished(agent=values.name(agent, "An agent's name"))
    for id in ids:
        cancel_all(tx, find.tree(tx, id), by, comment)
    return ids


def cancel_all(tx: Tx, tree: list[RunRow], by: Actor, comment: str | None) -> None:
    serving = {(run.parent_id, run.parent_step) for run in tree}
    for run in tree:
        if run.ended:
            continue
        transitions.set_status(tx, run, "cancelled", by.name, comment=comment, via=by.via)
        for step in tx.steps.unfinished(run.id):
            problem = gate.too_late(run, step.tool, by.name)
            withdraw(tx, run, step, problem, (run.id, step.number) in serving)


def withdraw(tx: Tx, run: RunRow, step: StepRow, problem: Problem, under_way: bool) -> None:
    """End a call that waits, and with `under_way` an idempotent one that has started too.

    Any other call that has started is left to finish, and the question of whether one that was
    cut off took effect stays open: the answer matters whatever becomes of the run.
    """
    lapses.update_step(tx, run, step)
    if step.status != "waiting" and not (
        step.status == "started" and under_way and step.idempotent
    ):
        return
    review = transitions.latest_review(tx, step)
    if review and review.kind == "verification" and not step.idempotent:
        message = f"{step.tool} ran, but {problem.by} steered its run before its result was used."
        unused = Problem(kind="unconfirmed", message=message, by=problem.by)
        transitions.end_call(tx, run, step, "done", problem=unused)
        return
    transitions.end_call(tx, run, step, "refused", problem=problem)
    if review and review.status == "approved" and not step.starts:
        transitions.close_review(tx, run, review, "cancelled", problem.by, why=problem.message)


def checked(tx: Tx, by: Actor, comment: str | None) -> str | None:
    values.name(by.name, "The person who acts (`by`)")
    return values.text(comment, "the comment", tx.limits) or None


def over(run: RunRow, what: str) -> Conflict:
    way = "A rewind reopens it." if run.status == "finished" else "New work needs a new run."
    return Conflict(f"Run {run.id!r} is {run.status}, so it cannot be {what}. {way}")


def _tree_below_locked_parent(tx: Tx, id: str) -> list[RunRow]:
    if parent := find.run(tx, id, lock=False).parent_id:
        find.run(tx, parent)
    return find.tree(tx, id)


def _set_brake(tx: Tx, agent: str, on: bool, by: Actor, comment: str | None) -> list[str]:
    if tx.runs.set_brake(values.name(agent, "An agent's name"), on):
        type = "agent.held" if on else "agent.released"
        tx.emit(tx.state.lock(), type, by=by.name, agent=agent, comment=comment, via=by.via)
    ids = tx.runs.unfinished(agent=agent)
    for id in ids:
        _set_hold(tx, _tree_below_locked_parent(tx, id), on, by, comment)
    return ids


def _set_hold(tx: Tx, tree: list[RunRow], on: bool, by: Actor, comment: str | None) -> None:
    top = tree[0]
    changed, top.own_hold = top.own_hold != on, on
    for run in tree:
        above = run.parent_id is not None and find.run(tx, run.parent_id, lock=False).held
        was, run.held = run.held, run.own_hold or above
        if (run is top and changed) or (run.held != was and not run.ended):
            source = None if run is top else top.id
            type = "run.held" if on else "run.released"
            tx.emit(run, type, by=by.name, comment=comment, via=by.via, source=source)
        if was and not run.held:
            wakes.wake(tx, run)
