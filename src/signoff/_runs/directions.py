"""Making sure that guidance and a new goal reach a run before its next call.

The built-in agent's planned calls are stored, so `steering` drops them at once. Other plans are
unknown until their calls arrive. A model's call is then refused, so that it plans again. A call of
plain code goes to a person.
"""

from signoff._core import model_text, values
from signoff._core.calls import FINAL_ANSWER, Proposal
from signoff._core.records import Finding, Guidance, Note, Problem
from signoff._core.state import RunState, StepRow
from signoff._core.turns import Rewind
from signoff._store import find
from signoff._store.transaction import Tx

_MOST_NAMED = 5


def give(run: RunState, note: StepRow) -> None:
    """Mark a note as unread by the run's code. The built-in agent reads its steps anyway."""
    if run.kind != "agent":
        run.unread = [*(run.unread or ()), note.number]


def read(tx: Tx, id: str, what: Note | None = None) -> tuple[str | None, list[Guidance]]:
    """Return the goal and the guidance, and mark `what` as read. None marks both."""
    run = find.run(tx, id)
    left = [note.number for note in _unread(tx, run) if note.args["note"] != what] if what else []
    run.unread = left or None
    if what != "guidance" and run.reads_goal is False:
        run.reads_goal = True
    return run.goal, run.guidance


def in_words(run: RunState) -> str:
    """All that people have told the run, as text for its model."""
    lines = [each.note for each in run.rewinds or ()]
    if run.goal != run.first_goal:
        lines.append(f"A person changed your goal to: {run.goal}")
    if run.guidance:
        lines.append("People gave you this guidance. Where two conflict, the later prevails.")
        lines += [f"- {e.by}: {e.text}" for e in sorted(run.guidance, key=lambda e: e.priority)]
    return "\n".join(lines)


def add_rewind(run: RunState, note: str) -> None:
    earlier = run.rewinds or []
    run.rewinds = [*earlier, Rewind(note=note, directions="")]
    run.rewinds = [*earlier, Rewind(note=note, directions=in_words(run))]


def refusal(run: RunState, proposal: Proposal) -> Problem | None:
    """Refuse a new call that a model planned before people last steered the run."""
    if proposal.heard is None or proposal.heard == values.fingerprint(in_words(run)):
        return None
    if (tool := proposal.tool.name) == FINAL_ANSWER:
        return Problem(kind="withdrawn", message=model_text.written_before())
    message = f"{tool} did not run: {model_text.planned_before('a person')}."
    return Problem(kind="withdrawn", message=message)


def cautions(tx: Tx, run: RunState, proposal: Proposal) -> list[Finding]:
    """Reasons to review a new call of code that has not read what people told the run.

    An idempotent call is left alone, since the code may read the guidance inside it. So is a call
    that cannot pause, since it is part of one that has started.
    """
    if proposal.heard is not None or proposal.tool.idempotent or not proposal.may_pause:
        return []
    return [_caution(note) for note in _unread(tx, run)[-_MOST_NAMED:]]


def _unread(tx: Tx, run: RunState) -> list[StepRow]:
    return [find.step(tx, run.id, number) for number in run.unread or ()]


def _caution(note: StepRow) -> Finding:
    assert note.message
    kind, words = note.args["note"], values.shorten(note.message["content"], 500)
    text = (
        f"{note.actor} gave {'a new goal' if kind == 'goal' else kind} that the run's code has not "
        f"read (`run.{kind}`), so this call may go against it: {words}"
    )
    seen = {"step": note.number, "by": note.actor, "words": words}
    return Finding(rule="unread", code="unread", text=text, values=seen)
