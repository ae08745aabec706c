"""An agent's steps as a conversation. A tool's message is made from its call, and is not stored."""

from collections.abc import Mapping, Sequence
from typing import Any

from signoff._core import history, model_text, values
from signoff._core.history import History, Segment
from signoff._core.records import Message
from signoff._core.state import RunState, StepRow
from signoff._core.turn_order import Place
from signoff._runs import pending_calls, views
from signoff._store import find, turns
from signoff._store.transaction import Tx

Position = tuple[Place, int]
"""Orders the steps of all the turns: a place in the conversation, and a step's number."""
Placed = list[tuple[Position, Segment, Position | None]]
"""A turn's segments, each with its position and, for a summary, the position that it reaches."""


def of(tx: Tx, run: RunState, steps: Sequence[StepRow]) -> list[Segment]:
    """The segments for these steps. Steps that the model never sees give none."""
    by_key = {step.key: step for step in steps}
    found = []
    for step in steps:
        if step.message is None or step.abandoned:
            continue
        known: dict[str, Any] = {"run_id": run.id, "step": step.number}
        if note := step.args.get("note"):
            text = model_text.note(note, step.message["content"], step.actor, step.args)
            known["reach"] = (step.args["run"], step.args["step"]) if note == "summary" else None
            found.append(Segment(**known, kind=note, message={"role": "user", "content": text}))
        elif step.key == history.GOAL:
            found.append(Segment(**known, kind="request", message=step.message))
        elif is_reply(step):
            build = _calls if step.message.get("tool_calls") else _answer
            found.append(build(tx, run, step, step.message, by_key))
    return found


def full_history(tx: Tx, run: RunState, steps: Sequence[StepRow]) -> History:
    """All that the model is to see, including earlier turns. `steps` are all of the run's."""
    segments = since_summary(tx, run, steps)
    can_withdraw = bool(pending_calls.withdrawable(tx, run.id))
    return _history(run, steps, segments, None).model_copy(update={"can_withdraw": can_withdraw})


def from_step(tx: Tx, run: RunState, first: int) -> History:
    """From step 1, or from a reply that has moved behind other turns, it is the full history."""
    if first <= (run.returns[-1].reply if run.returns else 1):
        return full_history(tx, run, tx.steps.of_run(run.id))
    steps = tx.steps.since(run.id, first)
    return _history(run, steps, of(tx, run, steps), first)


def visible_messages(tx: Tx, run: RunState, steps: Sequence[StepRow]) -> list[Message]:
    """The run's own messages. An answer is among them only once it is released."""
    segments = of(tx, run, steps)
    answered = run.status == "finished"
    return history.messages(
        segment
        for segment in segments
        if segment.kind != "summary"
        and (segment.kind != "answer" or (answered and segment is segments[-1]))
    )


def since_summary(tx: Tx, run: RunState, own: Sequence[StepRow]) -> list[Segment]:
    """A conversation's latest summary and all that it does not cover. `own` is the run's steps."""
    found: list[tuple[Position, Segment]] = []
    summaries: list[tuple[Position, Position, Segment]] = []
    covered: Position = (0, 0), 0
    others = sorted(turns.others(tx, run), key=lambda each: each.last_place, reverse=True)
    loaded = turns.derived(tx, others, _other_turn)
    for other in (None, *others):
        if other and other.last_place < covered[0]:
            break
        for position, segment, reach in next(loaded) if other else _placed(tx, run, own, False):
            if reach:
                summaries.append((reach, position, segment))
                covered = max(covered, reach)
            else:
                found.append((position, segment))
    latest = sorted(summaries, key=lambda each: each[:2])[-1:]
    return [summary for *_, summary in latest] + [
        segment
        for position, segment in sorted(found, key=lambda each: each[0])
        if position > covered or history.is_pinned(segment, run.id)
    ]


def failure(run: RunState, steps: Sequence[StepRow]) -> history.Failure | None:
    """Why the model gave no reply, if nothing has replied since."""
    if run.status == "finished" or not steps or "failure" not in (about := steps[0].args):
        return None
    why: history.Failure = about["failure"]
    return None if any(map(is_reply, steps[about["after"] :])) else why


def is_reply(step: StepRow) -> bool:
    return step.kind == "message" and (step.key or "").startswith(history.REPLY)


def _other_turn(tx: Tx, turn: RunState, steps: list[StepRow]) -> tuple[Placed, list[object]]:
    placed = _placed(tx, turn, steps, True)
    return placed, [segment.messages for _, segment, _ in placed]


def _placed(tx: Tx, turn: RunState, steps: Sequence[StepRow], from_outside: bool) -> Placed:
    segments = _with_leads(turn, of(tx, turn, steps))
    return [
        (
            (turns.place(turn, each.step, for_model=True), each.step),
            each,
            _reach(tx, steps[each.step - 1]) if each.kind == "summary" else None,
        )
        for each in (_from_outside(turn, steps, segments) if from_outside else segments)
    ]


def _history(
    run: RunState, steps: Sequence[StepRow], segments: list[Segment], first: int | None
) -> History:
    return History(
        segments=segments,
        guidance=run.guidance,
        steps=run.steps,
        rejected=_rejected(steps),
        first=first,
    )


def _without_failed_request(
    run: RunState, steps: Sequence[StepRow], segments: list[Segment]
) -> list[Segment]:
    """Drop what the model failed on from an earlier turn, or every later turn would fail too."""
    last = max((each.step for each in segments if each.kind in ("calls", "answer")), default=0)
    by_key = {step.key: step for step in steps}
    kept = []
    for segment in segments:
        if segment.step == last and segment.kind == "calls":
            results = []
            for place, call in enumerate(segment.message["tool_calls"]):
                step = by_key.get(history.call_key(last, place))
                tool = (step and step.tool) or call["function"]["name"]
                text = model_text.without_result(
                    tool, step.status if step else None, bool(step and step.starts)
                )
                results.append(history.result(call, text))
            kept.append(segment.model_copy(update={"following": results}))
        elif segment.step <= last or segment.kind == "summary":
            kept.append(segment)
    note = {"role": "user", "content": model_text.left_out()}
    return [*kept, Segment(run_id=run.id, step=run.steps, kind="left_out", message=note)]


def _rejected(steps: Sequence[StepRow]) -> dict[str, int]:
    """The steps of the calls that a person rejected, by digest."""
    found: dict[str, int] = {}
    for step in steps:
        if step.message and step.args.get("note") in ("goal", "rewind"):
            found.clear()  # The circumstances have changed since those rejections.
        elif step.problem and step.problem.kind == "rejected" and not step.abandoned:
            for args in (step.args, step.proposed_args or step.args):
                found.setdefault(values.digest(step.tool, args), step.number)
    return found


def _reach(tx: Tx, summary: StepRow) -> Position:
    about = summary.args
    seq, count = about.get("place") or (find.run(tx, about["run"], lock=False).seq or 0, 0)
    return (seq, count), about["step"]


def _with_leads(run: RunState, segments: list[Segment]) -> list[Segment]:
    """Introduce each reply that has moved behind other turns."""
    if not (moved := {each.reply for each in run.returns or ()}):
        return segments
    lead = {"lead": {"role": "user", "content": model_text.returning(run.goal)}}
    return [
        each.model_copy(update=lead) if each.step in moved and each.kind != "request" else each
        for each in segments
    ]


def _from_outside(run: RunState, steps: Sequence[StepRow], own: list[Segment]) -> list[Segment]:
    """A turn's segments as the model of another turn sees them."""
    if failure(run, steps) in ("refused", "error"):
        return _without_failed_request(run, steps, own)
    return [_still_pending(each) for each in own] if run.status == "paused" else own


def _still_pending(segment: Segment) -> Segment:
    if segment.kind == "answer" and not segment.following:
        why = "Your answer has not been sent yet, so the user has not read it."
        following = [{"role": "user", "content": model_text.from_signoff(why)}]
    elif segment.kind == "calls":
        following = [
            result | {"content": model_text.still_pending(result["content"])}
            if place in segment.open
            else result
            for place, result in enumerate(segment.following)
        ]
    else:
        return segment
    return segment.model_copy(update={"following": following})


def _calls(
    tx: Tx, run: RunState, reply: StepRow, message: Message, by_key: Mapping[str | None, StepRow]
) -> Segment:
    results, open = [], []
    for place, call in enumerate(message["tool_calls"]):
        step = by_key.get(history.call_key(reply.number, place))
        if step is None:
            text = f"{call['function']['name']} has not run."
        elif step.message:
            text = step.message["content"]
        else:
            text = _result_text(tx, run, step)
        results.append(history.result(call, text))
        if step is None or step.again or not (step.message or step.ended):
            open.append(place)
    return Segment(
        run_id=run.id,
        step=reply.number,
        kind="calls",
        message=message,
        following=results,
        open=open,
        secrets=views.secrets(tx, reply),
    )


def _answer(
    tx: Tx, run: RunState, reply: StepRow, message: Message, by_key: Mapping[str | None, StepRow]
) -> Segment:
    segment = Segment(
        run_id=run.id, step=reply.number, kind="answer", message=message, written=message["content"]
    )
    step = by_key.get(history.call_key(reply.number, 0))
    if step and step.message:  # It was not of the agent's type, and never reached the gate.
        told = {"role": "user", "content": model_text.from_signoff(step.message["content"])}
        return segment.model_copy(update={"following": [told]})
    if step and step.problem:
        withdrawn = step.problem.kind == "withdrawn"
        why = step.problem.message if withdrawn else model_text.unsent(step.problem.message)
        text = [{"role": "user", "content": model_text.from_signoff(why)}]
        return segment.model_copy(update={"following": text, "open": [] if withdrawn else [0]})
    if step and step.status == "done" and _was_replaced(step):
        sent = {"role": "assistant", "content": model_text.as_text(step.result)}
        by = step.actor or "a person"
        return segment.model_copy(update={"message": sent, "replaced_by": by, "open": [0]})
    if run.status == "cancelled":
        why = model_text.unsent("The run was cancelled.")
        text = [{"role": "user", "content": model_text.from_signoff(why)}]
        return segment.model_copy(update={"following": text})
    return segment.model_copy(update={"open": [0]})


def _was_replaced(answer: StepRow) -> bool:
    if not (answer.actor or answer.proposed_args):
        return False
    return not values.same(answer.result, (answer.proposed_args or answer.args).get("answer"))


def _result_text(tx: Tx, run: RunState, step: StepRow) -> str:
    """What the model is text about a call. The two usual cases avoid building a whole `Call`."""
    is_unedited = step.proposed_args is None
    if is_unedited and not step.ended:
        review = find.review(tx, step.review_id) if step.review_id else None
        return model_text.wait(step.tool or "", "waiting", review)
    if is_unedited and not (step.problem or step.actor):
        return model_text.as_text(step.result)
    return views.call(tx, run, step, None if step.ended else "waiting").for_model()
