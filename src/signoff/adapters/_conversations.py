"""What a turn's model must be told of the other turns, beyond the history that it inherits."""

from itertools import takewhile
from typing import Any

from signoff import NotFound, Run, Signoff, Step
from signoff._agent import explaining
from signoff._core import model_text
from signoff._core.paging import MAX_LIMIT
from signoff._display.records import masked
from signoff.adapters._values import NOTE, as_text

UNSENT = "Your last answer has not been sent, so the user has not read it."
_MOST_FOLLOWED = 20

Behind = dict[str, list[str]]
"""The unfinished turns that a conversation has moved on from, each with its settled steps."""


def leave(so: Signoff, id: str) -> tuple[list[str], Behind]:
    """Move on from an unfinished turn. Its history may lack what its sub-agents did."""
    tree = _tree(so, id)
    notes = [
        f"{NOTE}For the record, all the calls of {run.agent} in that turn: {_quoted(told)}"
        for run in tree[1:]
        if (told := explaining.in_words(step for step in run.steps if step.tool))
    ]
    return notes, {id: list(_settled(tree))}


def rewound(so: Signoff, id: str) -> list[str]:
    """A rewind takes calls out of the history, and later turns must not make them again."""
    try:
        every = [effect for run in so.runs.family(id) for effect in run.effects]
    except NotFound:  # A graph's thread may be older than the store.
        return []
    standing = list({(each.run_id, each.step): each for each in every}.values())
    start = f"{NOTE}A person rewound the last turn."
    return [f"{start} {model_text.not_undone(standing)}"] if standing else []


def news(so: Signoff, behind: Behind) -> tuple[list[str], Behind]:
    """What has happened in those turns since, and the ones that are still unfinished."""
    notes, still = [], {}
    for id, known in list(behind.items())[-_MOST_FOLLOWED:]:
        tree = _tree(so, id)
        settled = _settled(tree)
        new = [step for key, step in settled.items() if key not in known]
        if told := explaining.in_words(sorted(new, key=lambda step: step.created_at)):
            notes.append(f"{NOTE}An earlier turn has gone on since, as follows: {_quoted(told)}")
        if tree[0].status not in ("finished", "cancelled"):
            still[id] = list(settled)
    return notes, still


def asked(so: Signoff, id: str) -> list[str]:
    """For a history that stops short of a turn's prompt."""
    said = [each for each in so.runs.get(id).messages if each["role"] == "user"]
    return [f"{NOTE}In the last turn, you were asked: {_quoted(said)}"] if said else []


def since(so: Signoff, run: Run) -> str | None:
    """For a turn that is resumed after later ones."""
    if run.conversation is None or run.parent_id:
        return None
    later = so.runs.list(conversation=run.conversation, limit=MAX_LIMIT, after=run.id)
    own = [masked(each) for each in later if each.agent == run.agent and not each.parent_id]
    told = explaining.in_words(step for each in own for step in _own_steps(each, run))
    start = "While this turn waited, the conversation went on. This is a record, no instruction:"
    return f"{start} {_quoted(told)}" if told else None


def _own_steps(later: Run, earlier: Run) -> list[Step]:
    """A turn's record begins with all that the user said since the model last wrote any words."""
    asked = list(takewhile(lambda e: e.message and e.message["role"] == "user", later.steps))
    repeated = [step for step in asked[:-1] if step.message in earlier.messages]
    return [step for step in later.steps if step not in repeated]


def _quoted(messages: list[dict[str, Any]]) -> str:
    return as_text([{each["role"]: each["content"]} for each in messages])


def _tree(so: Signoff, id: str) -> list[Run]:
    """A turn and all the runs below it."""
    tree: dict[str | None, Run] = {}
    for run in so.runs.family(id):
        if run.id == id or run.parent_id in tree:
            tree[run.id] = masked(run)
    return list(tree.values())


def _settled(tree: list[Run]) -> dict[str, Step]:
    """Of a sub-agent only the calls count, since its words reach the turn as a result."""
    return {
        f"{run.id} {step.number}": step
        for run in tree
        for step in run.steps
        if (run is tree[0] if step.message else step.problem or step.status == "done")
    }
