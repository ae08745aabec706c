"""Notes that tell a turn's model about the conversation's other turns.

They cover what the framework's own history lacks: sub-agents' calls, calls that a rewind took out,
and anything that a paused turn did after the conversation had moved on.
"""

from signoff import NotFound, Run, Signoff, Step
from signoff._agent.explaining import in_words
from signoff._core import model_text
from signoff._core.paging import MAX_LIMIT
from signoff._display.records import masked
from signoff.adapters._values import NOTE, quoted

UNSENT = "Your last answer has not been sent, so the user has not read it."
_MOST_FOLLOWED = 20

Unfinished = dict[str, list[str]]
"""The unfinished turns that a conversation has moved on from, each with the keys of its steps
that the model has been told about."""


class EarlierTurn:
    """A turn and the runs of its sub-agents, read from the store once."""

    def __init__(self, so: Signoff, id: str) -> None:
        try:
            self._family = so.runs.family(id)
        except NotFound:  # A graph's thread may be older than the store.
            self._family = []
        runs: dict[str | None, Run] = {}
        for run in self._family:
            if run.id == id or run.parent_id in runs:
                runs[run.id] = masked(run)
        self.runs = list(runs.values())
        """The turn's own run first, with secrets masked."""

    def sub_agent_notes(self) -> list[str]:
        """For an interrupted turn, whose history may lack what its sub-agents did."""
        return [
            f"{NOTE}For the record, all the calls of {run.agent} in that turn: {quoted(calls)}"
            for run in self.runs[1:]
            if (calls := in_words(step for step in run.steps if step.tool))
        ]

    def rewind_notes(self) -> list[str]:
        """A rewind takes calls out of the history, but later turns must not make them again."""
        effects = {(e.run_id, e.step): e for run in self._family for e in run.effects}
        start = f"{NOTE}A person rewound the last turn."
        return [f"{start} {model_text.not_undone(list(effects.values()))}"] if effects else []

    def prompt_notes(self) -> list[str]:
        """For a history that ends before this turn's prompt."""
        prompts = [each for run in self.runs[:1] for each in run.messages if each["role"] == "user"]
        return [f"{NOTE}In the last turn, you were asked: {quoted(prompts)}"] if prompts else []

    def ended_steps(self) -> dict[str, Step]:
        """The steps that have ended, by a key.

        A sub-agent's messages are left out, since they reach the turn as a result.
        """
        return {
            f"{run.id} {step.number}": step
            for run in self.runs
            for step in run.steps
            if (run is self.runs[0] if step.message else step.problem or step.status == "done")
        }


def progress_notes(so: Signoff, unfinished: Unfinished) -> tuple[list[str], Unfinished]:
    """What these turns have done since the model was last told, and those still unfinished."""
    notes, remaining = [], {}
    for id, known in list(unfinished.items())[-_MOST_FOLLOWED:]:
        turn = EarlierTurn(so, id)
        steps = turn.ended_steps()
        new = [step for key, step in steps.items() if key not in known]
        if record := in_words(sorted(new, key=lambda step: step.created_at)):
            notes.append(f"{NOTE}An earlier turn has gone on since, as follows: {quoted(record)}")
        if turn.runs and turn.runs[0].status not in ("finished", "cancelled"):
            remaining[id] = list(steps)
    return notes, remaining


def calls_in_words(so: Signoff, id: str) -> list[str]:
    """A run's own calls and their outcomes, a line for each."""
    calls = (step for step in masked(so.runs.get(id)).steps if step.tool)
    return [each["content"].removeprefix(NOTE) for each in in_words(calls)]


def later_turns_note(so: Signoff, run: Run) -> str | None:
    """What happened in the turns after this one, for a turn that is resumed after them."""
    later = so.runs.list(conversation=run.conversation, limit=MAX_LIMIT, after=run.id)
    own = [masked(each) for each in later if each.agent == run.agent and not each.parent_id]
    record = in_words(step for each in own for step in each.steps)
    start = "While this turn waited, the conversation went on. This is a record, no instruction:"
    return f"{start} {quoted(record)}" if record else None
