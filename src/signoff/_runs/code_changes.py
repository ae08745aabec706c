"""Resuming a run with newer code, in which a tool has other parameters or another name."""

from typing import Any

from signoff._core import model_text, schema, transitions, values
from signoff._core.calls import CHANGING_VALUE_HINT, Proposal
from signoff._core.records import Finding
from signoff._core.state import RunState, StepRow
from signoff._policy import facts
from signoff._store import find, policies
from signoff._store.transaction import Tx

_MOST_NAMED = 5


def can_start(tx: Tx, step: StepRow) -> bool:
    """Whether this call would start, or start again, once it has its approvals."""
    if step.status != "waiting":
        return step.again or (step.status == "started" and step.idempotent)
    review = find.latest_review(tx, step)
    return not (review and review.blocks and review.kind != "approval")


def follow_definition(tx: Tx, run: RunState, step: StepRow, proposal: Proposal) -> None:
    """Bring a stored call up to date with the definition that its tool has now."""
    if step.tool_id == proposal.tool.id and values.same(step.args, proposal.args):
        return
    before = facts.comparable(tx.tools.get(step.tool_id), step.args)
    _follow_parameters(tx, run, step, proposal)
    step.tool_id = proposal.tool.id
    if facts.comparable(proposal.tool, step.args) != before:
        args = policies.masked(tx, step.tool_id, step.args)
        run.emit("call.revised", step=step.number, tool=step.tool, args=args)


def _follow_parameters(tx: Tx, run: RunState, step: StepRow, proposal: Proposal) -> None:
    """Give a stored call the defaults that its tool has gained, and drop those that it has lost.

    What runs is then what is judged. Consent is bound to the arguments, so it is asked anew.
    """
    before = step.args if step.proposed_args is None else step.proposed_args
    # Under one definition, a difference further down is a default that is made anew each time.
    deep = step.tool_id != proposal.tool.id
    args = _merged(step.args, before, proposal.args, deep)
    # After a rewind to another tool, `before` is the first tool's, and may share a new name.
    defaults = schema.with_defaults(args, proposal.tool.parameters or {})
    args |= {name: value for name, value in defaults.items() if name in proposal.args}
    if values.same(args, step.args):
        return
    names = [name for name in args | step.args if args.get(name, ...) != step.args.get(name, ...)]
    step.args = args
    if step.proposed_args is not None:
        step.proposed_args = _merged(before, before, proposal.args, deep)
    if step.review_id:
        changed = ", ".join(names)
        text = f"A new version of {step.tool} has changed these arguments of the call: {changed}."
        finding = Finding(rule="new-version", code="changed", text=text, values={"names": changed})
        step.cautions = [*(each for each in step.cautions if each.code != "changed"), finding]
        transitions.withdraw_review(run, step, text)


def cautions(tx: Tx, run: RunState, proposal: Proposal) -> list[Finding]:
    """Why a new call may be an earlier one again, with other arguments or under another name."""

    def steps(numbers: list[int]) -> list[StepRow]:
        return [find.step(tx, run.id, number) for number in numbers]

    repeated = [other for other in steps(proposal.unreached) if other.starts]
    renamed = steps(proposal.undefined) + [
        other
        for other in steps(proposal.passed_over)
        if values.same(proposal.args, other.args) or values.same(proposal.args, other.proposed_args)
    ]
    return [
        *(_duplicate(tx, other) for other in repeated[:_MOST_NAMED]),
        *(_renamed(tx, other, proposal.tool.name) for other in renamed[:_MOST_NAMED]),
    ]


def _merged(stored: Any, before: Any, now: Any, deep: bool) -> Any:
    """`stored`, with the keys that came and went between `before` and `now`."""
    if all(isinstance(each, dict) for each in (stored, before, now)):
        kept = {
            name: _merged(value, before.get(name), now.get(name), deep) if deep else value
            for name, value in stored.items()
            if name in now or name not in before
        }
        return kept | {n: value for n, value in now.items() if n not in before and n not in kept}
    lists = stored, before, now
    if all(isinstance(each, list) and len(each) == len(stored) for each in lists):
        return [_merged(*items, deep) for items in zip(stored, before, now, strict=True)]
    return stored


def _duplicate(tx: Tx, other: StepRow) -> Finding:
    args = policies.masked(tx, other.tool_id, other.args)
    text = (
        f"Possible duplicate: {other.tool} already started in step {other.number} of this run, "
        f"with {values.shorten(model_text.as_text(args), 500)}, and the resumed run has not come "
        f"to that call. {CHANGING_VALUE_HINT}"
    )
    seen = {"step": other.number, "args": args}
    return Finding(rule="possible-duplicate", code="duplicate", text=text, values=seen)


def _renamed(tx: Tx, other: StepRow, name: str) -> Finding:
    args = policies.masked(tx, other.tool_id, other.args)
    fate = "already started" if other.starts else "was stopped"
    text = (
        f"{name} may be {other.tool} under a new name. That {fate} in step {other.number} of this "
        f"run, with {values.shorten(model_text.as_text(args), 500)}, and the resumed run has not "
        f"come to it. To rename a function and keep its calls, give it `name={other.tool!r}`."
    )
    seen = {"step": other.number, "other": other.tool, "args": args}
    code = "renamed" if other.starts else "renamed_stopped"
    return Finding(rule="possible-rename", code=code, text=text, values=seen)
