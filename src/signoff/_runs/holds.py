"""Hold, release and cancel: on a run and all below it, or on all of one agent's runs.

A run is held by a hold of its own, by one on its agent, or by a run above it that is held. Each is
lifted where it was put, and leaves the others.
"""

from dataclasses import dataclass
from typing import Any

from signoff._core import transitions, values
from signoff._core.errors import Conflict
from signoff._core.people import folded
from signoff._core.records import Event, Problem, Run
from signoff._core.reviewing import Actor
from signoff._core.state import RunState, StepRow
from signoff._core.translatable import say
from signoff._publishing import names
from signoff._reviews import deadlines
from signoff._runs import runs
from signoff._runs.hold_queries import HoldEvents
from signoff._store import find
from signoff._store.transaction import Tx


@dataclass(frozen=True)
class Holds:
    """The holds that apply to a run."""

    own: bool = False
    agent: str | None = None
    """Its agent or that of a run above it, if that is held as a whole."""
    above: str | None = None
    """The nearest run above it that has a hold of its own."""
    own_event: Event | None = None
    agent_event: Event | None = None
    above_event: Event | None = None
    """Each says who put that hold on, and why."""


def holds(tx: Tx, id: str) -> Holds:
    run = find.run(tx, id, lock=False)
    if not run.held:
        return Holds()
    parents = [find.run(tx, up.run_id, lock=False) for up in reversed(find.parents(tx, run))]
    agent = next((each.agent for each in (run, *parents) if _with_its_agent(tx, each)), None)
    above = next((each.id for each in parents if each.own_hold), None)
    return Holds(
        own=run.own_hold,
        agent=agent,
        above=above,
        own_event=HoldEvents(tx.reader).of_run(id) if run.own_hold else None,
        agent_event=HoldEvents(tx.reader).of_agent(agent) if agent else None,
        above_event=HoldEvents(tx.reader).of_run(above) if above else None,
    )


def hold(tx: Tx, id: str, by: Actor, comment: str | None = None) -> Run:
    comment = checked_comment(tx, by, comment)
    tree = find.tree(tx, id)
    if all(run.ended for run in tree):
        raise already_ended(tree[0], say("held"))
    if not tree[0].own_hold:
        _set_hold(tx, tree, True, by, comment)
    elif not _repeats(earlier := HoldEvents(tx.reader).of_run(id), by, comment):
        raise _held_already(say("Run {run!r}", run=id), earlier)
    return runs.view(tx, tree[0])


def release(tx: Tx, id: str, by: Actor, comment: str | None = None) -> Run:
    comment = checked_comment(tx, by, comment)
    tree = tree_below_locked_parent(tx, id)
    run = tree[0]
    if all(each.ended for each in tree):
        raise already_ended(run, say("released"))
    if run.own_hold:
        _set_hold(tx, tree, False, by, comment)
    elif run.held:
        raise _held_otherwise(id, holds(tx, id))
    elif run.status == "failed":
        _try_again(tx, run, by, comment)
    else:
        raise not_held(say("Run {run!r}", run=id))
    return runs.view(tx, run)


def cancel(tx: Tx, id: str, by: Actor, comment: str | None = None) -> Run:
    comment = checked_comment(tx, by, comment)
    tree = tree_below_locked_parent(tx, id)
    if all(run.ended for run in tree):
        if tree[0].status != "cancelled":
            raise already_ended(tree[0], say("cancelled"))
        if not _repeats(HoldEvents(tx.reader).cancelling(id), by, comment):
            raise Conflict(say("Run {run!r} is already cancelled.", run=id))
    cancel_all(tx, tree, by, comment)
    return runs.view(tx, tree[0])


def hold_agent(tx: Tx, agent: str, by: Actor, comment: str | None = None) -> list[str]:
    """Hold an agent's unfinished runs, and those it begins until it is released. Returns ids."""
    comment = checked_comment(tx, by, comment)
    _set_agent_hold(tx, agent, True, by, comment)
    ids = tx.runs.unfinished(agent=agent)
    for id in ids:
        _spread(tx, tree_below_locked_parent(tx, id), by, comment, agent=agent)
    return ids


def release_agent(tx: Tx, agent: str, by: Actor, comment: str | None = None) -> list[str]:
    """Lift the hold on an agent. Returns the ids of its runs that nothing else holds."""
    comment = checked_comment(tx, by, comment)
    _set_agent_hold(tx, agent, False, by, comment)
    trees = [tree_below_locked_parent(tx, id) for id in tx.runs.held(agent)]
    for tree in trees:
        _spread(tx, tree, by, comment, agent=agent)
    return [run.id for run, *_ in trees if not (run.held or run.ended)]


def reopen(tx: Tx, run: RunState) -> None:
    """Apply any hold on its agent to a finished run that is going on again."""
    if run.held or run.agent is None:
        return
    tx.runs.keep_agent_as_it_is(run.agent)  # Or a hold that is being put on could miss it again.
    if tx.runs.is_agent_held(run.agent):
        run.emit("run.held", why=f"All runs of {run.agent} are held.")
        for each in find.tree(tx, run.id):
            each.held = True


def cancel_agent(tx: Tx, agent: str, by: Actor, comment: str | None = None) -> list[str]:
    comment = checked_comment(tx, by, comment)
    names.check_agent(tx, agent)
    ids = tx.runs.unfinished(agent=agent)
    for id in ids:
        cancel_all(tx, find.tree(tx, id), by, comment)
    return ids


def cancel_all(tx: Tx, tree: list[RunState], by: Actor, comment: str | None) -> None:
    serving = {(run.parent_id, run.parent_step) for run in tree}
    for run in tree:
        if run.ended:
            continue
        transitions.set_status(run, "cancelled", by.name, comment=comment, via=by.via)
        for step in tx.steps.unfinished(run.id):
            problem = transitions.too_late(run, step.tool, by.name)
            withdraw(tx, run, step, problem, (run.id, step.number) in serving)


def withdraw(tx: Tx, run: RunState, step: StepRow, problem: Problem, under_way: bool) -> None:
    """End a call that waits. With `under_way`, also end an idempotent call that has started.

    Any other call that has started is left to finish. If one was cut off, the question of whether
    it took effect stays open, because the answer matters whatever becomes of the run.
    """
    deadlines.update_step(tx, run, step)
    if step.status != "waiting" and not (
        step.status == "started" and under_way and step.idempotent
    ):
        return
    review = find.latest_review(tx, step)
    if review and review.kind == "verification" and not step.idempotent:
        message = f"{step.tool} ran, but {problem.by} steered its run before its result was used."
        unused = Problem(kind="unconfirmed", message=message, by=problem.by)
        transitions.end_call(run, step, "done", problem=unused)
        return
    transitions.end_call(run, step, "refused", problem=problem)
    if review and review.status == "approved" and not step.starts:
        transitions.close_review(run, review, "cancelled", problem.by, why=problem.message)


def checked_comment(tx: Tx, by: Actor, comment: str | None) -> str | None:
    """Check the name and the comment of a person who steers, and return the comment."""
    values.name(by.name, "The person who acts (`by`)")
    return values.text(comment, say("the comment"), tx.limits) or None


def already_ended(run: RunState, what: str) -> Conflict:
    """The error for steering a run that has ended. `what` must come from `say`."""
    if run.status == "finished":
        return Conflict(
            say(
                "Run {run!r} is finished, so it cannot be {what}. A rewind reopens it.",
                run=run.id,
                what=what,
            )
        )
    return Conflict(
        say(
            "Run {run!r} is cancelled, so it cannot be {what}. New work needs a new run.",
            run=run.id,
            what=what,
        )
    )


def tree_below_locked_parent(tx: Tx, id: str) -> list[RunState]:
    if parent := find.run(tx, id, lock=False).parent_id:
        find.run(tx, parent)
    return find.tree(tx, id)


def _try_again(tx: Tx, run: RunState, by: Actor, comment: str | None) -> None:
    if run.agent is None:
        raise Conflict(
            say(
                "Run {run!r} has failed and names no agent, so no worker can try it again. Run "
                "the program that began it again.",
                run=run.id,
            )
        )
    run.emit("run.released", by=by.name, comment=comment, via=by.via, retry=True)
    transitions.schedule_resume(run)


def _repeats(earlier: Event | None, by: Actor, comment: str | None) -> bool:
    """Whether this is the same person's second click, or a program's retry, with nothing new."""
    if earlier is None or folded(earlier.by or "") != folded(by.name):
        return False
    return comment in (None, earlier.data.get("comment"))


def _held_already(what: str, hold: Event | None) -> Conflict:
    who = (hold and hold.by) or say("someone")
    return Conflict(
        say("{what} is already held by {person}, and stays held.", what=what, person=who)
    )


def not_held(what: str) -> Conflict:
    return Conflict(say("{what} is not held, so there is nothing to release.", what=what))


def _held_otherwise(id: str, by: Holds) -> Conflict:
    if by.above:
        return Conflict(
            say(
                "Run {run!r} is held because run {above!r} above it is. Release that one.",
                run=id,
                above=by.above,
            )
        )
    return Conflict(
        say(
            "Run {run!r} is held because the agent {agent} is held as a whole. An admin can "
            "release the agent. First hold each run that should stay held. See `signoff runs "
            "release --agent`.",
            run=id,
            agent=by.agent,
        )
    )


def _with_its_agent(tx: Tx, run: RunState) -> bool:
    """Whether the hold on its agent applies to a run.

    A new hold leaves out a run that has ended. One that ends while held stays held, because the
    runs below it may not have ended.
    """
    return (
        (run.held or not run.ended) and run.agent is not None and tx.runs.is_agent_held(run.agent)
    )


def _set_agent_hold(tx: Tx, agent: str, on: bool, by: Actor, comment: str | None) -> None:
    if not tx.runs.is_agent_held(values.name(agent, "An agent's name")):
        names.check_agent(tx, agent)
    if not tx.runs.set_agent_held(agent, on):
        if on and not _repeats(earlier := HoldEvents(tx.reader).of_agent(agent), by, comment):
            raise _held_already(say("The agent {agent}", agent=agent), earlier)
        return
    type = "agent.held" if on else "agent.released"
    tx.state.lock().emit(type, by=by.name, agent=agent, comment=comment, via=by.via)


def _set_hold(tx: Tx, tree: list[RunState], on: bool, by: Actor, comment: str | None) -> None:
    top = tree[0]
    top.own_hold = on
    top.emit("run.held" if on else "run.released", by=by.name, comment=comment, via=by.via)
    _update(tx, top)
    _spread(tx, tree[1:], by, comment, source=top.id)


def _spread(tx: Tx, tree: list[RunState], by: Actor, comment: str | None, **cause: Any) -> None:
    """Work out the hold of each of these runs again, and record each change."""
    for run in tree:
        if _update(tx, run) and not run.ended:
            type = "run.held" if run.held else "run.released"
            run.emit(type, by=by.name, comment=comment, via=by.via, **cause)


def _update(tx: Tx, run: RunState) -> bool:
    """Work out whether a run is held, and return whether that has changed."""
    above = run.parent_id is not None and find.run(tx, run.parent_id, lock=False).held
    was, run.held = run.held, run.own_hold or above or _with_its_agent(tx, run)
    if was and not run.held:
        transitions.schedule_resume(run)
    return run.held != was
