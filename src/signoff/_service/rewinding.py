"""Going back to a step. Nothing is deleted and nothing is undone: later steps are left behind."""

from __future__ import annotations

from typing import TYPE_CHECKING

from signoff._model import history, schema, secrets, telling, values
from signoff._model.calls import ToolSpec
from signoff._model.errors import Conflict, Denied, Invalid
from signoff._model.records import Run
from signoff._model.reviewing import Actor
from signoff._model.values import Args
from signoff._policy import verdict
from signoff._service import brakes, effects, find, gate, policies, runs, steering, toolsets, wakes
from signoff._store.rows import RunRow, StepRow

if TYPE_CHECKING:
    from signoff._store.transaction import Tx


def rewind(
    tx: Tx,
    id: str,
    by: Actor,
    step: int,
    tool: str | None = None,
    args: Args | None = None,
    comment: str | None = None,
) -> Run:
    """Have `step` and all after it done anew, `step` with `tool` and `args` if they are given."""
    comment = brakes.checked(tx, by, comment)
    if type(step) is not int:
        raise Invalid(f"The step is {step!r}. Give its number, as `signoff runs show` lists it.")
    run, target = find.run(tx, id), find.step(tx, id, step)
    runs.check_kept(run)
    _check(tx, run, target)
    left = [*_enclosing(tx, target), *filter(_can_be_left, tx.steps.since(id, step))]
    numbers, key = {each.number for each in left}, target.key

    steering.withdraw_calls(tx, run, by, f"{by.name} rewound the run", numbers)
    standing = effects.of(tx, [*left, *_steps_of_sub_agents(tx, run, numbers)])
    standing = [each for each in standing if each not in (run.effects or ())]
    for each in left:
        each.abandoned, each.key, each.again = True, None, False
    tx.steps.flush()  # Their keys must be free before a step that replaces one takes its key.
    run.effects = [*(run.effects or ()), *standing] or None
    # A process that is in the run would go on from what it remembers.
    run.lease = run.lease_until = None
    run.status, run.output, run.error = "paused", None, None
    brakes.reopen(tx, run)

    note = steering.add_note(tx, run, by, "rewind", telling.rewind(step, standing, comment))
    anew = None if tool is None and args is None else _replace(tx, run, target, key, tool, args)
    tx.emit(
        run,
        "run.rewound",
        by=by.name,
        step=note.number,
        to=step,
        tool=anew and anew.tool,
        args_before=anew and policies.masked(tx, target.tool_id, target.args),
        args_after=anew and policies.masked(tx, anew.tool_id, anew.args),
        effects=standing,
        comment=comment,
        via=by.via,
    )
    wakes.wake(tx, run)
    return runs.view(tx, run)


def define(tx: Tx, tools: list[ToolSpec]) -> None:
    """Store definitions ahead of their first call, so that a rewind may name them."""
    for tool in tools:
        tx.tools.save(tool)


def _check(tx: Tx, run: RunRow, target: StepRow) -> None:
    if run.status == "cancelled":
        raise brakes.over(run, "rewound")
    if target.abandoned:
        raise Conflict(
            f"An earlier rewind left step {target.number} behind. Choose a step of the present "
            f"branch: see `signoff runs show {run.id}`."
        )
    if run.parent_id and run.parent_step:
        find.run(tx, run.parent_id)
        call = find.step(tx, run.parent_id, run.parent_step)
        if call.status != "started" and not call.again:
            raise Conflict(
                f"Run {run.parent_id!r} has gone on with what run {run.id!r} gave it. Rewind that "
                f"run to its step {call.number} instead."
            )
    elif run.kind == "agent" and run.conversation and run.agent:
        tx.runs.lock_name(f"conversation {run.conversation}")
        last = tx.runs.last_turn(run.conversation, run.agent)
        if last and last.id != run.id:
            raise Conflict(
                f"Conversation {run.conversation!r} has gone on from run {run.id!r}. Only its "
                f"last turn, run {last.id!r}, can be rewound."
            )


def _can_be_left(step: StepRow) -> bool:
    """What people said still holds, and so does the request that the run began with."""
    by_a_person = step.kind == "message" and step.actor is not None
    return not (step.abandoned or by_a_person or step.key == history.GOAL)


def _enclosing(tx: Tx, step: StepRow) -> list[StepRow]:
    """The calls that `step` was made inside. They must run again to come to it."""
    found: list[StepRow] = []
    while step.within and (outer := tx.steps.by_key(step.run_id, step.within)):
        if not outer.idempotent:
            raise Invalid(
                f"Step {step.number} was made inside {outer.tool}, which cannot be entered "
                f"halfway. Rewind to step {outer.number} instead."
            )
        found.append(step := outer)
    return found


def _steps_of_sub_agents(tx: Tx, run: RunRow, numbers: set[int]) -> list[StepRow]:
    children = [find.run(tx, id) for id in tx.runs.children(run.id)]
    return [
        step
        for child in children
        if child.parent_step in numbers
        for below in find.tree(tx, child.id)
        for step in tx.steps.of_run(below.id)
    ]


def _replace(
    tx: Tx, run: RunRow, old: StepRow, key: str | None, tool: str | None, args: Args | None
) -> StepRow:
    """A step that the code's next pass finds in place of `old`. It goes through the policy."""
    if old.kind != "call" or (spec := tx.tools.get(old.tool_id)).question:
        raise Invalid(
            f"Step {old.number} is not a tool's call, so it takes no tool or arguments. Rewind to "
            "it without them, or name the step of a call."
        )
    if tool is not None and tool != old.tool:
        spec = toolsets.named(tx, run, tool)
    hidden = frozenset(policies.secret_names(tx, spec.id))
    args = values.plain_args(old.args if args is None else args, spec.name, tx.limits)
    args = schema.with_defaults(secrets.unmask(args, old.args, hidden), spec.parameters or {})
    schema.validate(args, spec.parameters or {}, f"These arguments do not fit {spec.name}", hidden)
    step = runs.add_step(
        tx,
        run,
        kind="call",
        key=key,
        within=old.within,
        status="waiting",
        tool=spec.name,
        tool_id=spec.id,
        idempotent=spec.idempotent,
        fingerprint=old.fingerprint,
        args=args,
        proposed_args=old.args if old.proposed_args is None else old.proposed_args,
    )
    step.cautions = effects.with_caution(run, step)
    if denials := verdict.before_call(policies.case(tx, run, step)).denials:
        problem = gate.denial(spec.name, denials)
        raise Denied(f"{problem.message} The run is unchanged.", comment=problem.comment)
    return step
