"""The three steps of a call: request, claim, then complete or fail."""

from typing import Any

from signoff._advice import reviewed_calls
from signoff._core import digests, reviewing, transitions, values
from signoff._core.calls import (
    CHANGING_VALUE_HINT,
    Call,
    Checks,
    Lease,
    Proposal,
    RunOptions,
    Watch,
)
from signoff._core.errors import Conflict, Invalid
from signoff._core.records import Finding, Problem, Stage
from signoff._core.state import RunState, StepRow
from signoff._policy import verdict
from signoff._policy.facts import NO_RESULT
from signoff._publishing import names
from signoff._reviews import cases, opening
from signoff._runs import code_changes, directions, duplicates, effects, gate, leases, runs, views
from signoff._store import find, policies
from signoff._store.transaction import Tx


def request(
    tx: Tx, run_options: RunOptions, proposal: Proposal, lease: Lease | None, claim: Lease | None
) -> Call:
    """Record a call, or find it again by its key. With `claim`, also start it if it may start."""
    tool = proposal.tool
    claims = not tool.idempotent
    run = (
        leases.lock_with_lease(tx, run_options.id, lease, claims)
        if lease
        else runs.begin(tx, run_options)
    )
    step = tx.steps.by_key(run.id, proposal.key)
    if step and proposal.retry and step.status == "failed":
        step = _for_retry(tx, step)
    if step is None and (run.ended or run.held):
        run.watched |= not run.ended
        return Call(
            run_id=run.id,
            step=None,
            status="refused" if run.ended else "held",
            tool=tool.name,
            args=proposal.args,
            problem=transitions.too_late(run, tool.name) if run.ended else None,
            watch=Watch(run_id=run.id, events=run.events),
        )
    events = run.events
    if new := step is None:
        names.check_call(tx, tool.name, run.agent)
        step = _add(tx, run, proposal)
        if proposal.repeats and (refusal := find.step(tx, run.id, proposal.repeats).problem):
            transitions.end_call(run, step, "refused", problem=refusal, repeats=proposal.repeats)
        elif refusal := directions.refusal(run, proposal) or duplicates.still_waiting(
            tx, run, step
        ):
            transitions.end_call(run, step, "refused", problem=refusal)
    elif proposal.fingerprint not in (None, step.fingerprint):
        raise Conflict(
            f"Run {run.id!r} knows this key as step {step.number}, a call of {step.tool} that "
            f"differs from this call of {tool.name} in its tool or its arguments. Give each call "
            f"its own key. {CHANGING_VALUE_HINT}"
        )
    elif step.tool == tool.name and code_changes.can_start(tx, step):
        tx.tools.save(tool)
        code_changes.follow_definition(tx, run, step, proposal)
    assert step
    if proposal.returns_handle and not step.starts:
        _check_unverified(tx, run, step)
    if step.tool != tool.name or not values.same(step.args, proposal.args):
        claim = None  # It was edited, and the caller must first check its function conditions.
    elif step.status == "waiting" or code_changes.can_start(tx, step):
        step.checks = proposal.checks
    if step.tool == tool.name and step.status == "waiting":
        tx.tools.save(tool)
        step.tool_id, step.idempotent = tool.id, tool.idempotent
        step.cautions = effects.with_caution(run, step)
    answer = gate.advance(tx, run, step, claim, proposal.may_pause)
    if new and (run.events == events or step.problem):
        # Otherwise the event of its start, or of its review, has recorded the request.
        args = policies.masked(tx, tool.id, step.args)
        run.emit("call.requested", step=step.number, tool=tool.name, args=args)
    return _as_call(tx, run, step, answer)


def claim(
    tx: Tx,
    run_id: str,
    number: int | None,
    claim: Lease,
    checks: Checks | None,
    lease: Lease | None = None,
    may_pause: bool = True,
) -> Call:
    """Start a recorded call under `claim`, if it may start."""
    run = leases.lock_with_lease(tx, run_id, lease, claims=True)
    step = find.step(tx, run_id, number)
    if checks and checks.digest != values.digest(step.tool, step.args):
        # It has been edited again since it was checked.
        return _as_call(tx, run, step, gate.advance(tx, run, step, None, may_pause))
    if checks and (step.status == "waiting" or code_changes.can_start(tx, step)):
        step.checks = checks
    return _as_call(tx, run, step, gate.advance(tx, run, step, claim, may_pause))


def complete(
    tx: Tx,
    run_id: str,
    number: int | None,
    token: str | None,
    result: Any,
    lost: str | None = None,
    result_type: str | None = None,
    native: Any = None,
) -> Call:
    """Record a result. If the call ran but its result cannot be stored, `lost` says why."""
    run, step = find.run(tx, run_id), find.step(tx, run_id, number)
    if _owns(tx, run, step, token, result=policies.masked(tx, step.tool_id, result)):
        step.result_type, step.native = result_type, native
        case = cases.of(tx, run, step, result=NO_RESULT if lost else result)
        requirements = verdict.verification(case)
        if lost:
            _lose_result(tx, run, step, lost, remake=step.idempotent and not requirements)
            # Only the caller has the result. It may use it, unless a person was to see it first.
            if not requirements:
                return views.call(tx, run, step, "done", problem=None, unstored=True)
        elif requirements and not run.ended and not step.abandoned:
            step.status, step.claim_until = "waiting", None
            transitions.withdraw_review(run, step, "The call has its result.")
            opening.open_review(tx, run, step, "verification", requirements, result=result)
        elif requirements:
            message = f"{step.tool} ran, but its run moved on before the result could be verified."
            problem = Problem(kind="unconfirmed", message=message)
            transitions.end_call(run, step, "done", result=result, problem=problem)
        else:
            transitions.end_call(run, step, "done", result=result)
            if requirements := verdict.sampling(case, f"{run.id}/{step.key}"):
                opening.open_review(tx, run, step, "sample", requirements, result=result)
    elif step.overtaken and token in step.overtaken and not run.erased_at:
        step.overtaken = [each for each in step.overtaken if each != token]
        _ran_twice(tx, run, step, result)
    return _after_report(tx, run, step)


def fail(
    tx: Tx,
    run_id: str,
    number: int | None,
    token: str | None,
    error: str,
    unknown: bool,
    native: Any = None,
) -> Call:
    """Record that the tool raised. With `unknown`, the call may still have taken effect."""
    run, step = find.run(tx, run_id), find.step(tx, run_id, number)
    if _owns(tx, run, step, token, error=error):
        step.native = native
        if not unknown or step.idempotent:
            problem = Problem(kind="failed", message=f"{step.tool} raised {error}")
            transitions.end_call(run, step, "failed", problem=problem)
        elif step.status == "started":
            opening.ask_for_outcome(tx, run, step, "interrupted", f"it was cut off by {error}")
    return _after_report(tx, run, step)


def hand_back(
    tx: Tx, run_id: str, number: int | None, token: str | None, refusal: str | None
) -> Call:
    """Take back a claimed call that its tool did not finish.

    With a `refusal`, the application's own check stopped the call before the tool began. Without
    one, the tool paused its own framework, which will call it again.
    """
    run, step = find.run(tx, run_id), find.step(tx, run_id, number)
    if _owns(tx, run, step, token, error=refusal):
        step.claim = step.claim_until = None
        if refusal is None:
            step.status = "waiting"
            run.emit("call.suspended", step=step.number, tool=step.tool)
            transitions.withdraw_review(run, step, "The call has paused itself.")
        else:
            step.starts -= 1
            message = f"{step.tool} did not run. The application's own check refused it: {refusal}"
            problem = Problem(kind="failed", message=message)
            transitions.end_call(run, step, "refused", problem=problem)
    return _after_report(tx, run, step)


def let_go(tx: Tx, run_id: str, token: str, begun: bool) -> None:
    """Give up a claim that has no outcome. If the tool had not `begun`, it can start later."""
    run = find.run(tx, run_id)
    if (step := tx.steps.by_claim(run_id, token)) is None or step.ended:
        return
    step.holder = None
    if begun:
        if step.claim_until:
            cause = "its outcome could not be stored"
            opening.ask_for_outcome(tx, run, step, "interrupted", cause)
    elif step.status == "started":
        step.status, step.starts = "waiting", step.starts - 1
        step.claim = step.claim_until = None
        if step.overtaken:  # A late result of the earlier attempt can still prevent the retry.
            *step.overtaken, step.claim = step.overtaken
        run.emit("call.released", step=step.number, tool=step.tool)


def add_preview(tx: Tx, review_id: str, digest: str, preview: str) -> None:
    run, _, review = find.locked_review(tx, review_id)
    if (
        review.blocks
        and review.preview is None
        and digests.same_call(digest, values.digest(review.tool, review.args))
    ):
        review.preview = preview
        run.emit("review.previewed", step=review.step, review=review.id, preview=preview)


def _for_retry(tx: Tx, failed: StepRow) -> StepRow | None:
    """The step for the application's own retry of a failed call, or None to make a new one.

    A call that people approved or edited starts only once, so its retry gets the same failure.
    """
    if failed.idempotent:
        failed.again = True
    elif failed.review_id is None and failed.proposed_args is None:
        failed.key = None
        return None
    return failed


def _add(tx: Tx, run: RunState, proposal: Proposal) -> StepRow:
    tool = proposal.tool
    tx.tools.save(tool)
    step = transitions.add_step(
        run,
        kind="call",
        key=proposal.key,
        within=proposal.within,
        status="waiting",
        tool=tool.name,
        tool_id=tool.id,
        fingerprint=proposal.fingerprint,
        args=proposal.args,
        reason=proposal.reason,
        confidence=proposal.confidence,
    )
    if proposal.meaning:
        reviewed_calls.store(tx).save_embedding(run.id, step.number, proposal.meaning)
    step.cautions = [
        *code_changes.cautions(tx, run, proposal),
        *duplicates.cautions(tx, run, proposal),
        *directions.cautions(tx, run, proposal),
    ]
    return step


def _check_unverified(tx: Tx, run: RunState, step: StepRow) -> None:
    """Refuse a call whose result would reach the caller later, if a rule could hold it."""
    case = cases.of(tx, run, step)
    rules = case.policy.covering(case.tool.name, run.agent)
    if case.tool.verify or any(rule.action == "verify" for rule in rules):
        raise Invalid(
            f"A person may have to check the result of {step.tool}, and that of a task cannot be "
            "held back. Call it directly, not as a task."
        )


def _ran_twice(tx: Tx, run: RunState, step: StepRow, result: Any) -> None:
    """Tell a person that an attempt has succeeded after its retry had started."""
    text = (
        f"{step.tool} may have taken effect twice: its first attempt reported this result after "
        "the retry had started. Check, and undo one of them if so."
    )
    finding = Finding(rule="late-result", code="late", text=text)
    requirements = verdict.own_requirements(cases.of(tx, run, step), finding)
    asked = find.latest_review(tx, step)
    stages = reviewing.of_staff((asked.requirements if asked else requirements).stages)
    ours = [Stage(reviewers=stages[0].reviewers)]
    requirements = requirements.model_copy(update={"stages": ours, "timeout": None})
    opening.open_review(tx, run, step, "sample", requirements, result=result)


def _owns(tx: Tx, run: RunState, step: StepRow, token: str | None, **report: Any) -> bool:
    """Whether this report decides the call's outcome. A late one goes in the audit trail only."""
    if token is None or not step.starts:
        raise Conflict(f"{step.tool} was never claimed. Call `so.calls.claim` and use its answer.")
    if token == step.claim:
        step.holder = None
    if run.erased_at:
        run.emit("call.late", step=step.number, tool=step.tool, failed="error" in report)
        return False
    review = find.latest_review(tx, step)
    verifying = review is not None and review.kind == "verification" and step.status == "waiting"
    if step.idempotent:
        return not step.ended and not verifying
    if token == step.claim and not step.ended and not verifying:
        # A person may have chosen to retry. Until that starts, this report prevents it.
        if step.status != "started":  # Its process may have lost the run, and so not go on.
            transitions.schedule_resume(run)
        return True
    if token != step.claim or (
        review and review.kind == "outcome" and review.status != "cancelled"
    ):
        run.emit("call.late", step=step.number, tool=step.tool, **report)
    return False


def _lose_result(tx: Tx, run: RunState, step: StepRow, why: str, remake: bool) -> None:
    if remake:
        # The call stays started, so it runs again on resume and makes a new result.
        run.emit("call.unconfirmed", step=step.number, tool=step.tool, why=why)
    else:
        message = f"{step.tool} ran and will not run again, but its result is gone. {why}"
        transitions.end_call(
            run, step, "done", problem=Problem(kind="unconfirmed", message=message)
        )


def _after_report(tx: Tx, run: RunState, step: StepRow) -> Call:
    under_way = gate.Answer("busy" if step.status == "started" else "waiting")
    return _as_call(tx, run, step, gate.Answer() if step.ended else under_way)


def _as_call(tx: Tx, run: RunState, step: StepRow, answer: gate.Answer) -> Call:
    """The public record of a call, as it stands for the caller who got `answer`."""
    if first := answer.behind:
        theirs = _as_call(tx, find.run(tx, first.run_id), first, gate.Answer(answer.status))
        review = theirs.review if answer.status == "waiting" else None
        return views.call(tx, run, step, answer.status, review=review, watch=theirs.watch)
    run.watched |= answer.status in ("busy", "held")
    token = step.claim if answer.status == "claimed" else None
    problem = answer.problem or step.problem
    return views.call(tx, run, step, answer.status, token=token, problem=problem)
