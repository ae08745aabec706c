"""Guidance and a new goal: what a person tells a run without undoing any of it."""

from collections.abc import Collection
from typing import Any

from signoff._core import history, model_text, transitions, values
from signoff._core.calls import FINAL_ANSWER
from signoff._core.errors import Conflict, Invalid
from signoff._core.records import Guidance, Note, Problem, Run
from signoff._core.reviewing import Actor
from signoff._core.state import RunState, StepRow
from signoff._core.translatable import say
from signoff._runs import directions, holds, runs, transcripts
from signoff._store import find
from signoff._store.transaction import Tx

_HIGHEST = 1_000_000


def guide(tx: Tx, id: str, by: Actor, text: str, priority: int = 0, broadcast: bool = False) -> Run:
    """With `broadcast`, the unfinished runs of its tree and its conversation are told too."""
    holds.checked_comment(tx, by, None)
    if type(priority) is not int or abs(priority) > _HIGHEST:
        raise Invalid(f"The priority is {priority!r}. Give a whole number up to {_HIGHEST:,}.")
    guidance = Guidance(text=_words(tx, text, say("the guidance")), by=by.name, priority=priority)
    told = {each.id: each for each in find.family(tx, id)} if broadcast else {}
    run = told[id] = find.run(tx, id)
    if broadcast and run.conversation:
        others = tx.runs.unfinished(conversation=run.conversation)
        told |= {other: find.run(tx, other) for other in others}
    ours = (
        each for each in told.values() if run.tenant is None or each.tenant in (None, run.tenant)
    )
    going = [each for each in ours if not each.ended]
    if not going:
        raise holds.already_ended(run, say("guided"))
    if not (untold := [each for each in going if not _has_just_heard(tx, each, guidance)]):
        raise Conflict(
            say("Run {run!r} has this guidance already, and has taken no step since.", run=id)
        )
    for each in untold:
        _guide(tx, each, by, guidance, None if each is run else run.id)
    return runs.view(tx, run)


def set_goal(tx: Tx, id: str, by: Actor, goal: str) -> Run:
    holds.checked_comment(tx, by, None)
    goal, run = _words(tx, goal, say("the goal")), find.run(tx, id)
    if refusal := goal_obstacle(run):
        raise refusal
    if goal.split() == (run.goal or "").split():
        raise Conflict(
            say("Run {run!r} has this goal already. Write another goal, or guide the run.", run=id)
        )
    why = f"{by.name} gave the run a new goal"
    withdraw_calls(tx, run, by, why, may_return=is_code(run))
    if run.kind == "agent":
        _drop_unrequested(tx, run, why)
        for step in tx.steps.of_run(run.id):
            step.again = False
        run.lease = run.lease_until = None  # A process that is in the run goes by the old goal.
    note = add_note(tx, run, by, "goal", goal)
    directions.give(run, note)
    run.emit("run.goal_set", by=by.name, step=note.number, before=run.goal, goal=goal, via=by.via)
    run.goal = goal
    transitions.schedule_resume(run)
    return runs.view(tx, run)


def is_code(run: RunState) -> bool:
    """Whether a block or a workflow plans the run's calls, and not a model that Signoff tells."""
    return run.abilities is None and (run.kind == "workflow" or run.reads_goal is not None)


def goal_obstacle(run: RunState) -> Conflict | None:
    """Why no new goal could take effect."""
    if run.ended:
        return holds.already_ended(run, say("given a new goal"))
    # A workflow has its input, and few read a goal. A block may well read it further on.
    if run.kind == "workflow" and run.reads_goal is False:
        return Conflict(
            say(
                "Run {run!r} follows code that has not read its goal (`run.goal`), so a new goal "
                "would not change what it does. Reject or edit its calls, rewind it, or cancel it.",
                run=run.id,
            )
        )
    return None


def withdraw_calls(
    tx: Tx,
    run: RunState,
    by: Actor,
    why: str,
    abandoned: Collection[int] = (),
    may_return: bool = False,
) -> None:
    """Cancel the calls that wait, and the sub-agents that are at work.

    Plain code runs again from its top, and `may_return` to a call that it still wants. That must
    count as a new call, because the old one's refusal would fail the run.
    """
    serving = set()
    for child in [find.run(tx, id) for id in tx.runs.children(run)]:
        if child.parent_step and not child.ended:
            holds.cancel_all(tx, find.tree(tx, child.id), by, f"{why} above this one.")
            serving.add(child.parent_step)
        elif child.takes_over and not child.ended:
            withdraw_calls(tx, child, by, why)
    for step in tx.steps.unfinished(run.id):
        if may_return and step.starts and not step.idempotent:
            continue  # As a new call it would have its effect twice.
        state = "did not finish" if step.starts else "did not run"
        problem = Problem(kind="withdrawn", message=f"{step.tool} {state}: {why}.", by=by.name)
        under_way = run.kind == "agent" or step.number in serving or step.number in abandoned
        holds.withdraw(tx, run, step, problem, under_way)
        if may_return and step.problem is problem:
            step.key = None


def add_note(tx: Tx, run: RunState, by: Actor, note: Note, text: str, **about: Any) -> StepRow:
    message = {"role": "user", "content": text}
    return transitions.add_step(
        run,
        kind="message",
        key=None,
        message=message,
        actor=by.name,
        args={"note": note} | about,
    )


def _has_just_heard(tx: Tx, run: RunState, guidance: Guidance) -> bool:
    """Whether this guidance is the run's last step. Later on, it would be a reminder."""
    if run.guidance[-1:] != [guidance]:
        return False
    last = find.step(tx, run.id, run.steps)
    return last.kind == "message" and last.args.get("note") == "guidance"


def _guide(tx: Tx, run: RunState, by: Actor, guidance: Guidance, source: str | None) -> None:
    answers = [step for step in tx.steps.unfinished(run.id) if step.tool == FINAL_ANSWER]
    for step in [each for each in answers if each.idempotent or run.kind == "agent"]:
        problem = Problem(kind="withdrawn", message=model_text.rewrite(by.name), by=by.name)
        holds.withdraw(tx, run, step, problem, under_way=True)
    if run.kind == "agent":
        _drop_unrequested(tx, run, model_text.planned_before(by.name))
    run.guidance = [*run.guidance, guidance]
    about: dict[str, Any] = {"priority": guidance.priority, "source": source}
    note = add_note(tx, run, by, "guidance", guidance.text, **about)
    directions.give(run, note)
    run.emit("run.guided", by=by.name, step=note.number, text=guidance.text, via=by.via, **about)
    transitions.schedule_resume(run)


def _drop_unrequested(tx: Tx, run: RunState, why: str) -> None:
    """Refuse the calls of the latest reply that the agent has not requested yet."""
    steps = tx.steps.of_run(run.id)
    known = {step.key for step in steps}
    for reply in [step for step in steps if transcripts.is_reply(step)][-1:]:
        assert reply.message
        for place, call in enumerate(reply.message.get("tool_calls") or ()):
            if (key := history.call_key(reply.number, place)) not in known:
                told = f"{call['function']['name']} did not run: {why}."
                transitions.add_message(run, key, history.result(call, told))


def _words(tx: Tx, text: str, what: str) -> str:
    words = values.text(text, what, tx.limits)
    if not words or not words.strip():
        raise Invalid(f"{what.capitalize()} is empty. Write what the agent should do.")
    return words
