"""The facts that a condition can read about a call. Each is worked out only if it is read."""

import re
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from datetime import timedelta
from decimal import Decimal
from typing import Any, Literal, Protocol

from signoff._core import schema
from signoff._core.calls import FINAL_ANSWER, Checks, Meaning, ToolSpec
from signoff._core.forks import cached_property
from signoff._core.records import Message
from signoff._core.values import Args
from signoff._policy import functions, novelty, totals
from signoff._policy.conditions import Expression, Path
from signoff._policy.rules import Policy, Rule
from signoff._policy.totals import NOT_A_NUMBER, TOTAL, EarlierCall, Measure, RuleTotal

Scope = Literal["run", "conversation"]
SCOPES: tuple[Scope, ...] = ("run", "conversation")

NO_RESULT: Any = object()
"""Stands in for a result that does not exist yet, or that could not be stored."""

# A total with this text as its value cannot be compared with a limit, and the review says why.
_UNKNOWN_TOTAL = "unknown: one of its amounts is not a number"
_UNSURE = re.compile(
    r"(?<!you are )(?<!you're )(?<!you )(?:"
    r"\b(?:not (?:\S+ )?(?:sure|certain|confident)|unsure|uncertain|best guess|hard to say"
    r"|i(?: am|'m) (?:only |just )?guessing|i (?:do not|don't) know|i (?:may|might|could) be wrong"
    r"|(?:cannot|can't|couldn't|could not|unable to) (?:be sure|be certain|confirm|verify))\b"
    r"|(?<![你您])(?:(?:不太?|不是很|不能|无法|無法)[确確][定认認]|不太?清楚|[没沒]有?把握|[拿说說]不[准準]|我猜))"
)


class Past(Protocol):
    """What happened before a call: in the store, in a simulation, or in a test case."""

    @property
    def keeps_totals(self) -> bool:
        """Whether `sums` is quicker than going through `calls`."""

    def ancestors(self) -> list[str]:
        """The agents of the runs above this one, the topmost first."""

    def conversation(self) -> str | None:
        """The run's conversation, or else that of the nearest run above it."""

    def calls(self, scope: Scope) -> Sequence[EarlierCall]:
        """The other calls that have started or wait ahead of this one, including sub-agents'."""

    def sums(self, scope: Scope, measure: Measure, names: Sequence[Hashable]) -> list[Decimal]:
        """The named sums of a measure over `calls(scope)`."""

    def recent_profiles(self) -> Sequence[novelty.Profile]:
        """The profiles of this tool's latest calls, in any run."""

    def meaning(self) -> Meaning | None:
        """The embedding of this call's text, if its process made one."""

    def risk(self, args: Args) -> float | None:
        """The risk of this call with these arguments, or None if there is no risk model."""

    def last_words(self) -> str:
        """What the agent said last, if no user has spoken since."""

    def since_checkpoint(self, rule: str) -> tuple[int, timedelta]:
        """The steps and time since this rule's last approval in the run, or since the run began."""


@dataclass(kw_only=True)
class Case:
    """A call that the policy is asked about, with access to what happened before it."""

    policy: Policy
    tool: ToolSpec
    args: Args
    run: Any
    """A run's row, or anything else with the same fields."""
    step: int
    past: Past
    confidence: float | None = None
    reason: str | None = None
    result: Any = NO_RESULT
    checks: Checks | None = None

    @property
    def rules(self) -> Sequence[Rule]:
        """The policy's rules for this tool and agent."""
        return self.policy.covering(self.tool.name, self.run.agent)

    @property
    def secrets(self) -> frozenset[str]:
        return self.tool.secrets.union(self.policy.secrets)

    @cached_property
    def facts(self) -> dict[str, Any]:
        """The facts that need no look at the past."""
        run = self.run
        return {
            "tool": self.tool.name,
            "args": comparable(self.tool, self.args),
            "agent": run.agent,
            "run": {
                "id": run.id,
                "goal": run.goal,
                "conversation": run.conversation,
                "requested_by": run.requested_by,
                "steps": self.step,
            },
            "context": run.context,
            "confidence": self.confidence,
            "reason": self.reason,
        } | ({} if self.result is NO_RESULT else {"result": self.result})

    def facts_for(self, rule: Rule, condition: Expression, notes: dict[str, Any]) -> dict[str, Any]:
        """All that a condition reads, except the lists of calls. Explanations go into `notes`."""
        facts = dict(self.facts)
        for root, *rest in condition.paths:
            if root == "novelty":
                facts[root], notes["unusual"] = self._novelty
            elif root == "risk":
                facts[root] = self._risk
            elif root == "unsure":
                facts[root], notes["said"] = bool(self._unsure_phrase), self._unsure_phrase
            elif root in SCOPES and rest:
                scope: Scope = "run" if root == "run" else "conversation"
                known = facts[root] = dict(facts.get(root, ()))
                if rest[0] != "calls" and rest[0] not in known:
                    known[rest[0]] = self._from_past(scope, rest[0], rule, condition)
        return facts

    def with_calls(self, facts: dict[str, Any], condition: Expression) -> dict[str, Any]:
        """Add the lists of earlier calls that a condition reads."""
        return facts | {
            scope: facts[scope] | {"calls": [call.as_fact() for call in self.past.calls(scope)]}
            for scope in SCOPES
            if scope in condition.lists_calls_of
        }

    def _from_past(self, scope: Scope, name: str, rule: Rule, condition: Expression) -> Any:
        if name == "total":
            return self._totals(scope, rule, condition.paths)
        if name == "count":
            return int(self.past.sums(scope, RuleTotal(rule.tools, rule.agents), [TOTAL])[0]) + 1
        if name == "id":
            return self.past.conversation()
        return len(self.past.ancestors()) if name == "depth" else self.past.ancestors()

    def _totals(self, scope: Scope, rule: Rule, paths: Sequence[Path]) -> dict[str, Any]:
        found: dict[str, Any] = {}
        for path in (each[2:] for each in paths if each[:2] == (scope, "total") and each[2:]):
            given = list(totals.values_at(self.facts["args"], path))
            if not given or None in given:
                continue  # A misspelt argument must make the condition fail, and not add up to 0.
            measure = RuleTotal(rule.tools, rule.agents, path)
            earlier, unreadable = self.past.sums(scope, measure, [TOTAL, NOT_A_NUMBER])
            node = found
            for part in path[:-1]:
                node = node.setdefault(part, {})
            if unreadable or (own := totals.add_sizes(given)) is None:
                node[path[-1]] = _UNKNOWN_TOTAL
            else:
                node[path[-1]] = functions.plain_number(own + earlier)
        return found

    @cached_property
    def _novelty(self) -> tuple[float, str | None]:
        earlier = self.past.recent_profiles()
        return novelty.score(novelty.profile(self.facts["args"], self.past.meaning()), earlier)

    @cached_property
    def _risk(self) -> float | None:
        return self.past.risk(self.facts["args"])

    @cached_property
    def _unsure_phrase(self) -> str | None:
        said = [self.reason, self.past.last_words()]
        if self.tool.name == FINAL_ANSWER:
            said += [self.facts["args"], self.facts.get("result")]
        text = functions.fold(" ".join(map(str, functions.leaves(said)))).replace("’", "'")
        return found[0] if (found := _UNSURE.search(text)) else None


def comparable(tool: ToolSpec, args: Args) -> Args:
    """The arguments with each `Decimal`, which is stored as text, turned into a number."""
    if not (tool.parameters and tool.may_hold_decimals):
        return args
    numeric: Args = schema.with_numbers(args, tool.parameters)
    return numeric


def words_after(words: str, message: Message) -> str:
    """What the agent said last, once `message` has been added to a history."""
    if message.get("role") == "assistant":
        return " ".join(map(str, functions.leaves(message.get("content"))))
    return "" if message.get("role") == "user" else words
