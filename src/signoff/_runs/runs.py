"""Making, reading and finishing runs."""

import json
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from signoff._accounts import access
from signoff._core import history, images, secrets, tenants, transitions, values
from signoff._core.calls import Lease, RunOptions
from signoff._core.errors import Cancelled, Conflict
from signoff._core.records import Problem, Run, RunStatus
from signoff._core.state import RunState, StepRow
from signoff._core.translatable import say
from signoff._reviews import deadlines
from signoff._runs import conversations, tenancy, transcripts, views
from signoff._store import find, policies
from signoff._store.transaction import Tx

_MOST_ANNOUNCED = 16_000
"""Bytes of JSON. Standard Webhooks advises a payload of under 20 kB."""


def begin(tx: Tx, run_options: RunOptions) -> RunState:
    """Lock the run with this id, which is made if it is new."""
    run = (
        find.run(tx, run_options.id)
        if run_options.resumes
        else tx.lock(run_options.id) or _create(tx, run_options)
    )
    access.own_run(tx, run)  # Another agent may have made it since the request was let in.
    check_not_erased(run)
    tenancy.check_run(run, run_options)
    conversations.check_requester(run, run_options)
    for field, given, known in (
        ("goal", run_options.goal, (run.first_goal, run.goal)),
        ("agent", run_options.agent, (run.agent,)),
        ("conversation", run_options.conversation, (run.conversation,)),
        ("kind", run_options.kind, (run.kind or "block",)),
    ):
        if given is not None and given not in known:
            renamed = " If the agent was renamed, resume it under its old name."
            raise Conflict(
                f"Run {run.id!r} began with the {field} {known[0]!r}, not {given!r}. An id stands "
                "for one task: use a new id for new work." + (renamed if field == "agent" else "")
            )
    if run_options.input is not None and values.digest(run_options.input) != values.digest(
        run.input
    ):
        raise Conflict(
            f"Run {run.id!r} began with other arguments. An id stands for one task: use a new id "
            "for new work, or `resume` to go on with this one."
        )
    return run


def check_not_erased(run: RunState) -> None:
    """Refuse a run that has been erased."""
    if run.erased_at:
        raise Conflict(
            say(
                "Run {id!r} was erased on {day:%Y-%m-%d}, so nothing more happens in it. "
                "New work needs a new run id.",
                id=run.id,
                day=run.erased_at,
            )
        )


def note_tools(goal: StepRow, run_options: RunOptions) -> None:
    """Keep, on an agent's first step, the tools that it had when it last entered the run."""
    if run_options.tools is not None and goal.args.get("tools") != run_options.tools:
        goal.args = goal.args | {"tools": run_options.tools}


def view(tx: Tx, run: RunState, steps: Sequence[StepRow] | None = None) -> Run:
    steps = tx.steps.of_run(run.id) if steps is None else steps
    if run.erased_at:
        return views.run(tx, run, steps, [])
    if run.kind == "agent":
        return views.run(tx, run, steps, transcripts.visible_messages(tx, run, steps))
    said = [step.message for step in steps if step.message and not step.abandoned]
    return views.run(tx, run, steps, said)


def get(tx: Tx, id: str) -> Run:
    return view(tx, find.run(tx, id, lock=False))


def input_of(tx: Tx, id: str) -> Any:
    return find.run(tx, id, lock=False).input


def family(tx: Tx, id: str) -> list[Run]:
    """The whole tree that a run is in, each run after its parent."""
    rows = find.family(tx, id, lock=False)
    return [view(tx, row) for row in rows if access.may_see_run(tx, row.id)]


def page(
    tx: Tx, status: str | None, conversation: str | None, limit: int, after: str | None
) -> list[Run]:
    find.check_page(limit, conversation=conversation)
    status = find.choice(status, "status", RunStatus)
    start = 0 if after is None else find.run(tx, after, lock=False).seq or 0
    rows = tx.runs.page(status=status, conversation=conversation, after=start, limit=limit)
    steps = defaultdict(list)
    for first in range(0, len(rows), 1000):
        for step in tx.steps.of_runs([row.id for row in rows[first : first + 1000]]):
            steps[step.run_id].append(step)
    return [view(tx, row, steps[row.id]) for row in rows]


def finish(tx: Tx, id: str, output: Any) -> Run:
    run = find.run(tx, id)
    if run.status == "cancelled":
        raise cancelled(run)
    if not run.ended:
        if is_leased(tx, run):
            raise Conflict(f"A process is inside run {id!r}. It finishes when that block ends.")
        if step := try_to_finish(tx, run, output):
            raise Conflict(
                f"Run {id!r} cannot finish while {step.tool} (step {step.number}) is running. "
                "Complete or fail that call first."
            )
    return view(tx, run)


def try_to_finish(tx: Tx, run: RunState, output: Any) -> StepRow | None:
    """Finish a run, or pause it if a review blocks it.

    If a call is still running, the run is left as it is, and that call is returned.
    """
    unfinished = tx.steps.unfinished(run.id)
    for step in unfinished:
        deadlines.update_step(tx, run, step)
    if run.blocking_reviews:
        transitions.set_status(run, "paused")
        return None
    if running := next((step for step in unfinished if step.claim_until), None):
        return running
    for step in unfinished:
        if step.status == "waiting":
            why = "The run finished without using this approval."
            cancel_call(tx, run, step, transitions.too_late(run, step.tool), why)
    run.output = output
    transitions.set_status(run, "finished", **_announced(tx, run))
    return None


def cancel_call(tx: Tx, run: RunState, step: StepRow, problem: Problem, why: str) -> None:
    """Refuse a call that will never be made now, and cancel its approval with the reason `why`."""
    transitions.end_call(run, step, "refused", problem=problem)
    review = find.latest_review(tx, step)
    if review and review.status == "approved":
        transitions.close_review(run, review, "cancelled", None, why=why)


def is_leased(tx: Tx, run: RunState, besides: Lease | None = None) -> bool:
    if besides and run.lease == besides.token:
        return False
    return run.lease_until is not None and run.lease_until > tx.now


def cancelled(run: RunState) -> Cancelled:
    return Cancelled(say("Run {id!r} was cancelled. New work needs a new run id.", id=run.id))


def _announced(tx: Tx, run: RunState) -> dict[str, Any]:
    """The output as `run.finished` carries it: masked, and only if it is small."""
    if run.output is None:
        return {}
    if len(json.dumps(run.output, ensure_ascii=False).encode()) > _MOST_ANNOUNCED:
        return {"output_omitted": True}
    if not isinstance(run.output, dict | list):  # Only a field can be a secret.
        return {"output": run.output}
    tools = {None, *(step.tool_id for step in tx.steps.of_run(run.id))}
    names = {name for tool in tools for name in policies.secret_names(tx, tool)}
    return {"output": secrets.mask(run.output, names)}


def _create(tx: Tx, run_options: RunOptions) -> RunState:
    # The parent is locked so that a hold on it cannot miss a child that is being made.
    parent = find.run(tx, run_options.parent) if run_options.parent else None
    if parent and parent.status == "cancelled":
        raise cancelled(parent)
    if parent:
        check_not_erased(parent)
        parent.has_children = True
    serves = parent if run_options.parent_step else None
    is_held = run_options.agent is not None and tx.runs.is_agent_held(run_options.agent)
    context = (parent.context if parent else {}) | (run_options.context or {})
    run = RunState(
        id=run_options.id,
        agent=run_options.agent,
        owner=access.owner_of(tx, run_options, parent),
        goal=run_options.goal,
        first_goal=run_options.goal,
        conversation=run_options.conversation or (serves.conversation if serves else None),
        parent_id=run_options.parent,
        requested_by=run_options.requested_by or (parent.requested_by if parent else None),
        context=context,
        tenant=tenants.of(context),
        held=is_held or (parent is not None and parent.held),
        kind=run_options.kind,
        input=run_options.input,
        parent_step=run_options.parent_step,
        effects=parent.effects if parent else None,
        created_at=tx.now,
        updated_at=tx.now,
    )
    if run.conversation and not run.parent_step:
        tenancy.check_conversation(tx, run.conversation, run.agent, run.tenant)
    conversations.begin_turn(tx, run)
    tx.create(run)
    about = run_options.model_dump(include={"goal", "agent", "conversation", "parent"})
    run.emit("run.started", requested_by=run.requested_by, **about)
    if is_held:
        run.emit("run.held", why=f"All runs of {run.agent} are held.")
    if run.kind == "agent":
        shown = {"images": images.checked(run_options.images)} if run_options.images else {}
        asked = {"role": "user", "content": run.goal, **shown}
        note_tools(
            transitions.add_step(run, kind="message", key=history.GOAL, message=asked), run_options
        )
    return run
