"""A run as the moves of a conversation, with no secret in them."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from signoff._advice import judged_calls
from signoff._core import model_text, secrets
from signoff._core.calls import FINAL_ANSWER, ToolSpec
from signoff._core.state import StepRow
from signoff._core.values import Args
from signoff._insight.training import Move
from signoff._store import find, policies

if TYPE_CHECKING:
    from signoff._store.transaction import Tx

_MOST_TURNS = 50
_ANY = {"type": "object", "properties": {}}
_QUESTION = {"type": "object", "properties": {"question": {"type": "string"}}}


class Conversation:
    def __init__(self, tx: Tx, run_id: str) -> None:
        run = find.run(tx, run_id, lock=False)
        turns = [
            tx.steps.of_run(id) for id in judged_calls.earlier_turns(tx, run, _MOST_TURNS)[::-1]
        ]
        self._tx, steps = tx, tx.steps.of_run(run_id)
        self.hide = _hider(tx, [step for turn in (*turns, steps) for step in turn])
        self.earlier = [move for turn in turns for move in self._moves(turn).values()]
        self.own = self._moves(steps)
        """By the number of the step."""
        if run.goal and not any(move.role == "user" for move in self.own.values()):
            self.earlier.append(Move("user", self.hide(run.goal)))

    def before(self, number: int) -> list[Move]:
        return [*self.earlier, *(move for at, move in self.own.items() if at < number)]

    def with_args(self, number: int, args: Args) -> Move:
        move, args = self.own[number], self.hide(args)
        return replace(move, args=args) if move.tool else replace(move, content=_answer(args))

    def _moves(self, steps: Sequence[StepRow]) -> dict[int, Move]:
        moves: dict[int, Move] = {}
        for step in (each for each in steps if not each.abandoned and not each.within):
            if step.kind == "call":
                last = max(moves, default=0)
                said = last and moves[last].role == "assistant" and not moves[last].tool
                moves[step.number] = self._call(step, moves.pop(last).content if said else "")
            elif move := self._message(step):
                moves[step.number] = move
        return moves

    def _message(self, step: StepRow) -> Move | None:
        """Calls and results are taken from their own steps, which every kind of run has."""
        said, note = step.message or {}, step.args.get("note")
        if not said.get("content") or said["role"] == "tool" or note in ("summary", "rewind"):
            return None
        text = model_text.as_text(said["content"])
        if note:
            return Move("user", self.hide(model_text.note(note, text, step.actor, step.args)))
        known = said["role"] in ("assistant", "system")
        return Move(said["role"] if known else "user", self.hide(text))

    def _call(self, step: StepRow, words: str) -> Move:
        refused = step.status != "done" or step.problem is not None
        if step.tool == FINAL_ANSWER:
            answer = _answer(step.args) if refused else model_text.as_text(step.result)
            return Move("assistant", self.hide(answer), refused=refused)
        told = step.problem.message if step.problem else self.hide(step.result)
        result = (
            self.hide(model_text.as_text(told)) if step.status != "waiting" else "It has not run."
        )
        tool = _definition(self._tx.tools.get(step.tool_id))
        return Move("assistant", words, tool, self.hide(step.args), result, refused)


def _answer(args: Args) -> str:
    return model_text.as_text(next(iter(args.values()), ""))


def _definition(tool: ToolSpec) -> dict[str, Any]:
    parameters = _QUESTION if tool.question else tool.parameters or _ANY
    return {"name": tool.name, "description": tool.description or "", "parameters": parameters}


def _hider(tx: Tx, steps: Sequence[StepRow]) -> Callable[[Any], Any]:
    """A model would learn a secret from a message too, so its value goes wherever it stands."""
    names = {name for step in steps for name in policies.secret_names(tx, step.tool_id)}
    held = [each for step in steps for each in (step.args, step.proposed_args, step.result)]
    spelt = sorted({each for each in _secrets(held, names) if len(each) > 3}, key=len, reverse=True)

    def hide(value: Any) -> Any:
        if isinstance(value, list):
            return [hide(item) for item in value]
        if isinstance(value, dict):
            return {name: hide(item) for name, item in secrets.mask(value, names).items()}
        for secret in spelt if isinstance(value, str) else ():
            value = value.replace(secret, secrets.MASK)
        return value

    return hide if names else lambda value: value


def _secrets(value: Any, names: set[str], within: bool = False) -> Iterator[str]:
    if isinstance(value, dict):
        for name, item in value.items():
            yield from _secrets(item, names, within or secrets.is_secret(name, names))
    elif isinstance(value, list):
        for item in value:
            yield from _secrets(item, names, within)
    elif within and value is not None and not isinstance(value, bool):
        yield str(value)
