"""Turns the steps of runs into transcripts to train a model on, with every secret masked."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, partial
from typing import TYPE_CHECKING, Any, NamedTuple

from signoff._core import model_text, secrets
from signoff._core.calls import FINAL_ANSWER
from signoff._core.values import Args
from signoff._insight import training
from signoff._insight.export_queries import Step
from signoff._insight.training import Entry
from signoff._store import policies
from signoff._store.transaction import Tx

if TYPE_CHECKING:
    Steps = Mapping[str, Sequence[Step]]
    Tools = Callable[[str | None], training.Tool]

_ANY = {"type": "object", "properties": {}}
_QUESTION = {"type": "object", "properties": {"question": {"type": "string"}}}


class _Masker(NamedTuple):
    """Masks secret arguments by name, and their values wherever else they appear.

    A model would learn a secret from a message just as well as from an argument.
    """

    names: frozenset[str]
    texts: tuple[str, ...]
    """The longest first, as one may contain another."""

    def __call__(self, value: Any) -> Any:
        if not self.names:
            return value
        if isinstance(value, list):
            return [self(item) for item in value]
        if isinstance(value, dict):
            return {name: self(item) for name, item in secrets.mask(value, self.names).items()}
        for text in self.texts if isinstance(value, str) else ():
            value = value.replace(text, secrets.MASK)
        return value


class Transcript(NamedTuple):
    """One run, after the earlier turns of its conversation."""

    earlier: list[Entry]
    own: Mapping[int, Entry]
    """By the number of the step."""
    mask: _Masker

    def before(self, number: int) -> list[Entry]:
        return self.earlier + [entry for step, entry in self.own.items() if step < number]

    def with_args(self, number: int, args: Args) -> Entry:
        """The call in a step, as it would be with other arguments."""
        entry, args = self.own[number], self.mask(args)
        return entry._replace(args=args) if entry.tool else entry._replace(content=_answer(args))


class Transcripts:
    """Makes the transcripts of one page. They share turns, so each turn is converted once."""

    def __init__(self, tx: Tx, steps: Steps) -> None:
        self._secret_names = cache(partial(_secret_names, tx, steps))
        self._secret_texts = cache(partial(_secret_texts, steps))
        self._entries = cache(partial(_entries, cache(partial(_tool, tx)), steps))

    def of(self, run_id: str, goal: str | None, earlier_turns: Sequence[str]) -> Transcript:
        runs = [*earlier_turns, run_id]
        names = frozenset[str]().union(*map(self._secret_names, runs))
        texts = {text for id in runs for text in self._secret_texts(id, names)} if names else ()
        mask = _Masker(names, tuple(sorted(texts, key=lambda text: (-len(text), text))))
        earlier = [entry for id in earlier_turns for entry in self._entries(id, mask).values()]
        own = self._entries(run_id, mask)
        if goal and not any(entry.role == "user" for entry in own.values()):
            earlier.append(Entry("user", mask(goal)))
        return Transcript(earlier, own, mask)


def _secret_names(tx: Tx, steps: Steps, run_id: str) -> set[str]:
    tools = {step.tool_id for step in steps[run_id]}
    return {name for id in tools for name in policies.secret_names(tx, id)}


def _secret_texts(steps: Steps, run_id: str, names: frozenset[str]) -> list[str]:
    values = [[step.args, step.proposed_args, step.result] for step in steps[run_id]]
    return [text for text in _secret_values(values, names) if len(text) > 3]


def _entries(tools: Tools, steps: Steps, run_id: str, mask: _Masker) -> dict[int, Entry]:
    entries: dict[int, Entry] = {}
    for step in steps[run_id]:
        if step.abandoned or step.within:
            continue
        if step.kind == "call":
            # What the assistant said just before a call belongs in the same message.
            last = next(reversed(entries.values()), None)
            spoke = last and last.role == "assistant" and not last.tool
            words = entries.popitem()[1].content if spoke else ""
            entries[step.number] = _call(tools, step, words, mask)
        elif entry := _message(step, mask):
            entries[step.number] = entry
    return entries


def _call(tools: Tools, step: Step, words: str, mask: _Masker) -> Entry:
    refused = step.status != "done" or step.problem is not None
    if step.tool == FINAL_ANSWER:
        answer = _answer(step.args) if refused else model_text.as_text(step.result)
        return Entry("assistant", mask(answer), refused=refused)
    told = step.problem.message if step.problem else mask(step.result)
    result = mask(model_text.as_text(told)) if step.status != "waiting" else "It has not run."
    return Entry("assistant", words, tools(step.tool_id), mask(step.args), result, refused)


def _tool(tx: Tx, id: str | None) -> training.Tool:
    tool = tx.tools.get(id)
    parameters = _QUESTION if tool.question else tool.parameters or _ANY
    return training.tool(tool.name, tool.description or "", parameters)


def _message(step: Step, mask: _Masker) -> Entry | None:
    """None for a message that only holds calls or results, as those have steps of their own."""
    said, note = step.message or {}, step.args.get("note")
    if not said.get("content") or said["role"] == "tool" or note in ("summary", "rewind"):
        return None
    text = model_text.as_text(said["content"])
    if note:
        return Entry("user", mask(model_text.note(note, text, step.actor, step.args)))
    return Entry(said["role"] if said["role"] in ("assistant", "system") else "user", mask(text))


def _answer(args: Args) -> str:
    return model_text.as_text(next(iter(args.values()), ""))


def _secret_values(value: Any, names: frozenset[str], in_secret: bool = False) -> Iterator[str]:
    if isinstance(value, dict):
        for name, item in value.items():
            yield from _secret_values(item, names, in_secret or secrets.is_secret(name, names))
    elif isinstance(value, list):
        for item in value:
            yield from _secret_values(item, names, in_secret)
    elif in_secret and value is not None and not isinstance(value, bool):
        yield str(value)
