"""Going back to a step. Nothing is deleted and nothing is undone: later steps are left behind."""

from signoff._core import history, model_text, schema, secrets, transitions, values
from signoff._core.calls import ToolSpec
from signoff._core.errors import Conflict, Invalid
from signoff._core.records import Effect, Run
from signoff._core.reviewing import Actor
from signoff._core.state import RunState, StepRow
from signoff._core.translatable import say
from signoff._core.values import Args
from signoff._policy import verdict
from signoff._reviews import approvals, cases
from signoff._runs import (
    directions,
    effects,
    holds,
    runs,
    saved_state,
    steering,
    toolsets,
)
from signoff._store import find, policies, turns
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
    """Have `step` and all after it done anew, `step` with `tool` and `args` if they are given.

    Otherwise a call is made again as it stands, with any change that a person has made to it.
    """
    comment = holds.checked_comment(tx, by, comment)
    if type(step) is not int:
        raise Invalid(f"The step is {step!r}. Give its number, as `signoff runs show` lists it.")
    run, target = find.run(tx, id), find.step(tx, id, step)
    runs.check_not_erased(run)
    _check(tx, run, target)
    left = _steps_left_behind(tx, target)
    numbers, key = {each.number for each in left}, target.key

    _restore_state(tx, run, target, min(numbers, default=step))
    below = _runs_left_behind(tx, run, target, numbers)
    steering.withdraw_calls(tx, run, by, f"{by.name} rewound the run", numbers)
    holds.cancel_all(tx, below, by, f"{by.name} rewound the run above this one.")
    standing = _new_effects(tx, run, left, below)
    for each in left:
        each.abandoned, each.key, each.again = True, None, False
    run.effects = [*(run.effects or ()), *standing] or None
    # A process that is in the run would go on from what it remembers.
    run.lease = run.lease_until = None
    run.status, run.output, run.error = "paused", None, None
    holds.reopen(tx, run)

    told = model_text.rewind(step, standing, comment)
    note = steering.add_note(tx, run, by, "rewind", told)
    if run.abilities:
        directions.add_rewind(run, f"{by.name}, a person, rewound this run. {told}")
    # Without a stored replacement, the code would propose its original call again.
    differs = tool is not None or args is not None or target.proposed_args is not None
    anew = _replace(tx, run, target, key, tool, args) if differs else None
    run.emit(
        "run.rewound",
        by=by.name,
        step=note.number,
        to=step,
        tool_before=target.tool,
        tool=(anew or target).tool,
        args_before=anew and policies.masked(tx, target.tool_id, target.args),
        args_after=anew and policies.masked(tx, anew.tool_id, anew.args),
        effects=standing,
        comment=comment,
        via=by.via,
    )
    transitions.schedule_resume(run)
    return runs.view(tx, run)


def effects_after(tx: Tx, run: RunState, target: StepRow) -> list[Effect]:
    """All that would stand after a rewind to `target`, with what earlier rewinds left."""
    left = _steps_left_behind(tx, target)
    below = _runs_left_behind(tx, run, target, {each.number for each in left}, lock=False)
    return [*(run.effects or ()), *_new_effects(tx, run, left, below)]


def _new_effects(tx: Tx, run: RunState, left: list[StepRow], below: list[RunState]) -> list[Effect]:
    steps = [*left, *(step for each in below for step in tx.steps.of_run(each.id))]
    known = {(each.run_id, each.step) for each in run.effects or ()}
    return [each for each in effects.of(tx, steps) if (each.run_id, each.step) not in known]


def _steps_left_behind(tx: Tx, target: StepRow) -> list[StepRow]:
    later = tx.steps.since(target.run_id, target.number)
    return [*_enclosing(tx, target), *filter(_can_be_left, later)]


def _runs_left_behind(
    tx: Tx, run: RunState, target: StepRow, numbers: set[int], lock: bool = True
) -> list[RunState]:
    """The sub-agents of these steps, and those that took over after `target`."""
    children = [find.run(tx, id, lock=lock) for id in tx.runs.children(run)]
    return [
        below
        for child in children
        if child.parent_step in numbers
        or (child.takes_over and child.created_at >= target.created_at)
        for below in find.tree(tx, child.id, lock=lock)
    ]


def obstacle(tx: Tx, run: RunState) -> Conflict | None:
    """Why this run cannot be rewound at all, or None if it can."""
    if run.status == "cancelled":
        return holds.already_ended(run, say("rewound"))
    if "rewind" not in run.steerable_by:
        return Conflict(
            say(
                "The framework of run {run!r} cannot take it back to an earlier step, so nothing "
                "changed. Guide it, give it a new goal, or cancel it.",
                run=run.id,
            )
        )
    if run.parent_id and run.parent_step:
        call = find.step(tx, run.parent_id, run.parent_step)
        if call.status != "started" and not call.again:
            return Conflict(
                say(
                    "Run {parent!r} has gone on with what run {run!r} gave it. Rewind that run to "
                    "its step {step} instead.",
                    parent=run.parent_id,
                    run=run.id,
                    step=call.number,
                )
            )
    elif (last := _last_turn(tx, run)) not in (None, run.id):
        return Conflict(
            say(
                "Conversation {conversation!r} has gone on from run {run!r}. Only its last turn, "
                "run {last!r}, can be rewound.",
                conversation=run.conversation,
                run=run.id,
                last=last,
            )
        )
    return None


def check_step(tx: Tx, target: StepRow) -> None:
    """Raise if the run cannot be rewound to this step."""
    if target.abandoned:
        raise Conflict(
            say(
                "An earlier rewind left step {step} behind. Choose a step of the present branch. "
                "See `signoff runs show {run}`.",
                step=target.number,
                run=target.run_id,
            )
        )
    _enclosing(tx, target)


def define(tx: Tx, tools: list[ToolSpec]) -> None:
    """Store definitions ahead of their first call, so that a rewind may name them."""
    for tool in tools:
        tx.tools.save(tool)


def _check(tx: Tx, run: RunState, target: StepRow) -> None:
    if run.parent_id and run.parent_step:
        find.run(tx, run.parent_id)
    elif run.conversation:
        turns.lock(tx, run.conversation)
    if refusal := obstacle(tx, run):
        raise refusal
    check_step(tx, target)


def _last_turn(tx: Tx, run: RunState) -> str | None:
    """The turn that keeps this one from being rewound, if there is one."""
    if run.kind == "agent":
        # Others may have gone on from its answer. Without one, it goes on after them in any case.
        later = [each for each in turns.others(tx, run) if each.last_place > turns.last_place(run)]
        return max(later, key=lambda each: each.last_place).id if later and run.ended else None
    return saved_state.newest_turn_after(tx, run) if run.abilities else None


def _restore_state(tx: Tx, run: RunState, target: StepRow, first: int) -> None:
    """Put back the state that the framework had saved before the step `first`."""
    if run.abilities and saved_state.go_back(tx, run, first):
        return
    if run.kind is None and target.status != "waiting" and saved_state.get(tx, run.id) is not None:
        raise Conflict(
            say(
                "The framework of run {run!r} has no saved state from before step {step}, so "
                "nothing changed. Rewind to a call that still waits, or guide the run.",
                run=run.id,
                step=target.number,
            )
        )


def _can_be_left(step: StepRow) -> bool:
    """Whether a rewind drops this step. What people said, and the first request, stay."""
    by_a_person = step.kind == "message" and step.actor is not None
    return not (step.abandoned or by_a_person or step.key == history.GOAL)


def _enclosing(tx: Tx, step: StepRow) -> list[StepRow]:
    """The calls that `step` was made inside. They must run again for the run to reach it."""
    found: list[StepRow] = []
    while step.within and (outer := tx.steps.by_key(step.run_id, step.within)):
        if not outer.idempotent:
            raise Invalid(
                say(
                    "Step {step} was made inside {tool}, which cannot be entered halfway. Rewind "
                    "to step {outer} instead.",
                    step=step.number,
                    tool=outer.tool,
                    outer=outer.number,
                )
            )
        found.append(step := outer)
    return found


def _replace(
    tx: Tx, run: RunState, old: StepRow, key: str | None, tool: str | None, args: Args | None
) -> StepRow:
    """Add the step that the code will find in place of `old` when it is resumed."""
    if old.kind != "call" or (spec := tx.tools.get(old.tool_id)).question:
        raise Invalid(
            say(
                "Step {step} is not a tool's call, so it takes no tool or arguments. Rewind to it "
                "without them, or name the step of a call.",
                step=old.number,
            )
        )
    if tool is not None and tool != old.tool:
        spec = toolsets.named(tx, run, tool)
    hidden = frozenset(policies.secret_names(tx, spec.id))
    args = values.plain_args(old.args if args is None else args, spec.name, tx.limits)
    args = schema.with_defaults(secrets.unmask(args, old.args, hidden), spec.parameters or {})
    kept = old.args if spec.name == old.tool else {}
    schema.validate_edit(args, kept, spec.name, spec.parameters, hidden)
    step = transitions.add_step(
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
    if denials := verdict.before_call(cases.of(tx, run, step)).denials:
        raise approvals.denied_change(spec.name, denials, "run")
    return step
