"""Refusing to steer a run from a form that no longer shows the run as it is.

A form carries a digest of all that its action depends on. A hold depends on nothing, so that a run
can always be stopped. Guidance and a cancel do not depend on the run's own progress.
"""

from collections.abc import Callable
from typing import Literal, TypeVar

from signoff._core import values
from signoff._core.errors import Conflict
from signoff._core.records import Run
from signoff._core.reviewing import Actor
from signoff._core.state import StepRow
from signoff._core.translatable import say
from signoff._runs import holds
from signoff._runs.hold_queries import HoldEvents
from signoff._store import find
from signoff._store.transaction import Tx

T = TypeVar("T")
Steering = Literal["hold", "release", "cancel", "guide", "goal", "rewind"]


class Stale(Conflict):
    """The person should see the form as it is now, and may then send it again."""


def digest(tx: Tx, id: str, action: Steering) -> str:
    if action == "hold":
        return ""
    if action == "release":
        return hold_digest(holds.holds(tx, id))
    steps = tx.steps.of_run(id)
    turns = [step.number for step in steps if _changes_course(step)]
    if action in ("guide", "cancel"):
        return values.fingerprint(turns)
    run, *below = find.tree(tx, id, lock=False)
    calls = [
        [step.run_id, step.number, step.tool, step.args, step.starts, step.status == "waiting"]
        for step in (*steps, *(step for each in below for step in tx.steps.of_run(each.id)))
        if step.kind == "call" and (step.review_id or not step.idempotent)
    ]
    return values.fingerprint(turns, calls, run.ended)


def hold_digest(hold: holds.Holds) -> str:
    return values.fingerprint(hold.own, hold.own_event and hold.own_event.id)


def steer(tx: Tx, id: str, action: Steering, seen: str, operation: Callable[[Tx], Run]) -> Run:
    """Run `operation`, and raise `Stale` to undo it if the form was out of date.

    The operation goes first, because its own refusal would be the more useful error.
    """
    if action == "guide":  # A broadcast locks from the top down.
        find.family(tx, id)
    else:
        holds.tree_below_locked_parent(tx, id)
    is_stale = action != "hold" and seen != digest(tx, id, action)
    after = operation(tx)
    if is_stale:
        raise _stale(action)
    return after


def release_agent(tx: Tx, agent: str, seen: str, by: Actor, comment: str | None) -> None:
    """`seen` is the id of the event of the hold that the person saw."""
    if not tx.runs.is_agent_held(values.name(agent, "An agent's name")):
        raise holds.not_held(say("The agent {agent}", agent=agent))
    holds.release_agent(tx, agent, by, comment)
    if (hold := HoldEvents(tx.reader).of_agent(agent)) and str(hold.id) != seen:
        raise _stale("release")


def _changes_course(step: StepRow) -> bool:
    return step.kind == "message" and step.args.get("note") in ("goal", "rewind")


def _stale(action: Steering) -> Stale:
    if action == "release":
        return Stale(say("The hold has changed since you opened this page. Read it again first."))
    if action in ("guide", "cancel"):
        return Stale(
            say(
                "Someone has rewound this run or given it a new goal since you opened this form. "
                "Check the run, then send the form again."
            )
        )
    return Stale(
        say(
            "The run has moved on since you opened this form. Check what the page shows now, then "
            "send the form again. To keep a busy run still, hold it first."
        )
    )
