"""What a condition can know of a call. What lies in the past is looked up only if it is read."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import timedelta
from decimal import Decimal
from typing import Any, Literal, Protocol

from signoff._core import schema
from signoff._core.calls import FINAL_ANSWER, Checks, Meaning, ToolSpec
from signoff._core.forks import cached_property
from signoff._core.records import Message
from signoff._core.values import Args
from signoff._policy import functions, novelty
from signoff._policy.conditions import Expression, Path
from signoff._policy.rules import Policy, Rule

Scope = Literal["run", "conversation"]

NO_RESULT: Any = object()
"""In place of a result that does not exist yet, or that could not be stored."""

_UNREADABLE = "unknown: one of its amounts is not a number"
_UNSURE = re.compile(
    r"(?<!you are )(?<!you're )(?<!you )(?:"
    r"\b(?:not (?:\S+ )?(?:sure|certain|confident)|unsure|uncertain|best guess|hard to say"
    r"|i(?: am|'m) (?:only |just )?guessing|i (?:do not|don't) know|i (?:may|might|could) be wrong"
    r"|(?:cannot|can't|couldn't|could not|unable to) (?:be sure|be certain|confirm|verify))\b"
    r"|(?<![你您])(?:(?:不太?|不是很|不能|无法|無法)[确確][定认認]|不太?清楚|[没沒]有?把握|[拿说說]不[准準]|我猜))"
)


@dataclass(frozen=True)
class Precedent:
    """An earlier call."""

    tool: str
    agent: str | None
    args: Args
    meaning: Meaning | None = None

    @cached_property
    def profile(self) -> novelty.Profile:
        return novelty.profile(self.args, self.meaning)


class Past(Protocol):
    """What came before a call: in the store, in a simulation, or in a test case."""

    def ancestors(self) -> list[str]:
        """The agents of the runs above this one, from the top."""

    def conversation(self) -> str | None:
        """The run's own, or else that of the nearest run above it."""

    def calls(self, scope: Scope) -> Sequence[Precedent]:
        """The other calls that have started or wait ahead of this one, sub-agents' included."""

    def precedents(self) -> Sequence[Precedent]:
        """The latest calls of this tool in any run."""

    def meaning(self) -> Meaning | None:
        """The embedding of this call's prose, if its process made one."""

    def risk(self, args: Args) -> float | None:
        """Of this call, with these arguments. None with no model."""

    def last_words(self) -> str:
        """What the agent said last, if no user has spoken since."""

    def since_checkpoint(self, rule: str) -> tuple[int, timedelta]:
        """The steps and time since this rule last had an approval in the run, or since it began."""


@dataclass(frozen=True)
class Case:
    """A call, and all that may be known of it. `facts` is what is known without looking back."""

    policy: Policy
    tool: ToolSpec
    facts: Mapping[str, Any]
    past: Past
    checks: Checks | None = None

    @cached_property
    def secrets(self) -> frozenset[str]:
        return self.tool.secrets.union(self.policy.secrets)

    def facts_for(self, rule: Rule, condition: Expression, notes: dict[str, Any]) -> dict[str, Any]:
        """All that a condition reads. What explains a value is left in `notes`."""
        facts = dict(self.facts)
        for root, *rest in condition.paths:
            if root == "novelty":
                facts[root], notes["unusual"] = self._novelty
            elif root == "risk":
                facts[root] = self._risk
            elif root == "unsure":
                facts[root], notes["said"] = bool(self._doubt), self._doubt
            elif root in ("run", "conversation") and rest:
                scope: Scope = "run" if root == "run" else "conversation"
                known = facts[root] = dict(facts.get(root, ()))
                if rest[0] == "total":
                    known["total"] = self._totals(scope, rule, condition.paths)
                elif rest[0] not in known:
                    known[rest[0]] = self._look_back(scope, rule, rest[0])
        return facts

    def _look_back(self, scope: Scope, rule: Rule, name: str) -> Any:
        if name == "calls":
            return [
                {"tool": call.tool, "agent": call.agent, "args": call.args}
                for call in self.past.calls(scope)
            ]
        if name == "count":
            return len(self._covered(scope, rule)) + 1
        if name == "id":
            return self.past.conversation()
        return len(self.past.ancestors()) if name == "depth" else self.past.ancestors()

    def _covered(self, scope: Scope, rule: Rule) -> list[Args]:
        return [call.args for call in self.past.calls(scope) if rule.covers(call.tool, call.agent)]

    def _totals(self, scope: Scope, rule: Rule, paths: Sequence[Path]) -> dict[str, Any]:
        totals: dict[str, Any] = {}
        for path in (each[2:] for each in paths if each[:2] == (scope, "total") and each[2:]):
            own = list(_at(self.facts["args"], path))
            if not own or None in own:
                continue  # So that a misspelt argument cannot be checked, rather than adding to 0.
            others = (value for args in self._covered(scope, rule) for value in _at(args, path))
            node = totals
            for part in path[:-1]:
                node = node.setdefault(part, {})
            node[path[-1]] = _total([*own, *(value for value in others if value is not None)])
        return totals

    @cached_property
    def _novelty(self) -> tuple[float, str | None]:
        earlier = [call.profile for call in self.past.precedents()]
        return novelty.score(novelty.profile(self.facts["args"], self.past.meaning()), earlier)

    @cached_property
    def _risk(self) -> float | None:
        return self.past.risk(self.facts["args"])

    @cached_property
    def _doubt(self) -> str | None:
        said = [self.facts["reason"], self.past.last_words()]
        if self.tool.name == FINAL_ANSWER:
            said += [self.facts["args"], self.facts.get("result")]
        text = functions.fold(" ".join(map(str, functions.leaves(said)))).replace("’", "'")
        return found[0] if (found := _UNSURE.search(text)) else None


def of_call(
    tool: ToolSpec,
    args: Args,
    run: Any,
    *,
    step: int,
    confidence: float | None,
    reason: str | None,
    result: Any,
) -> dict[str, Any]:
    """`run` is a run's row, or anything else with its fields."""
    return {
        "tool": tool.name,
        "args": comparable(tool, args),
        "agent": run.agent,
        "run": {
            "id": run.id,
            "goal": run.goal,
            "conversation": run.conversation,
            "requested_by": run.requested_by,
            "steps": step,
        },
        "context": run.context,
        "confidence": confidence,
        "reason": reason,
    } | ({} if result is NO_RESULT else {"result": result})


def comparable(tool: ToolSpec, args: Args) -> Args:
    if not (tool.parameters and tool.may_hold_decimals):
        return args
    numeric: Args = schema.with_numbers(args, tool.parameters)
    return numeric


def words_after(words: str, message: Message) -> str:
    """What the agent said last, once `message` has been added to a history."""
    if message.get("role") == "assistant":
        return " ".join(map(str, functions.leaves(message.get("content"))))
    return "" if message.get("role") == "user" else words


def _total(values: Sequence[Any]) -> Any:
    """If a value is no number, the total is text that says so, and no limit can be checked."""
    amounts = [amount for value in values if (amount := functions.number(value)) is not None]
    if len(amounts) < len(values):
        return _UNREADABLE
    # By size, or a refund of -1,000 would make room for one of 1,000.
    return functions.plain_number(sum(map(abs, amounts), Decimal()))


def _at(value: Any, path: Path) -> Iterator[Any]:
    """The values at a path, which leads into each item of a list on its way."""
    if isinstance(value, list):
        for item in value:
            yield from _at(item, path)
    elif not path:
        yield value
    elif not isinstance(value, dict):
        yield value if value is None else _UNREADABLE  # Such as JSON in a string.
    elif path[0] in value:
        yield from _at(value[path[0]], path[1:])
