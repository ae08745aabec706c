"""Finds where the decisions show that the policy asks for too many reviews, or too few."""

import glob
import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from signoff._advice.reviewed_calls import ReviewedCall
from signoff._core.calls import FINAL_ANSWER
from signoff._core.insight import Suggestion
from signoff._core.reviewing import REQUESTER_STAGE
from signoff._policy.rules import Policy, Rule

RATE = 0.05
"""The sampling rate that is suggested in place of a review."""

_SAFE, _Z = 0.99, 1.96
_ROUND = [step * 10**power for power in range(12, -1, -1) for step in (5, 2, 1)]
_FEWEST_ERRORS = 2


@dataclass(frozen=True)
class Amendment:
    """Adds rules, written as in a file. `rule` gets the condition `when`, or else is removed."""

    added: list[dict[str, Any]] = field(default_factory=list)
    rule: Rule | None = None
    when: str | None = None


Proposal = tuple[Suggestion, Amendment | None]


def lower_bound(hits: int, count: int) -> float:
    """The lower end of Wilson's 95% confidence interval for a share."""
    spread = _Z * math.sqrt(hits * (count - hits) / count + _Z**2 / 4)
    return (hits + _Z**2 / 2 - spread) / (count + _Z**2)


def loosen(policy: Policy, cases: Sequence[ReviewedCall], only: str | None) -> Iterator[Proposal]:
    """`only` is the condition for the calls that a change may affect, or None for all."""
    # However often staff agree, that says nothing about whether the requester should be asked.
    rules = {
        rule.name: rule
        for rule in policy.rules
        if rule.action == "review" and not any(stage.requester for stage in rule.stages)
    }
    stopped: defaultdict[tuple[str, str | None], dict[str, ReviewedCall]] = defaultdict(dict)
    for case in (each for each in cases if each.kind == "approval"):
        for found in case.findings:
            rule = rules.get(found.rule)
            # Calls that a rule stopped under an earlier condition say nothing about this one.
            if rule and not rule.is_checkpoint and found.condition == _on_one_line(rule.when):
                stopped[rule.name, None][case.id] = case
            elif found.rule.startswith("tool:") or found.rule == "default" == found.code:
                stopped[found.rule, case.tool][case.id] = case
    for (name, tool), own in stopped.items():
        if proposal := _loosened(policy, name, tool, rules.get(name), list(own.values()), only):
            yield proposal


def tighten(policy: Policy, cases: Sequence[ReviewedCall], only: str | None) -> Iterator[Proposal]:
    sampled: defaultdict[str, list[ReviewedCall]] = defaultdict(list)
    for case in (each for each in cases if each.kind == "sample"):
        sampled[case.tool].append(case)
    for tool, own in sampled.items():
        wrong = sum(case.wrong for case in own)
        bound = lower_bound(wrong, len(own))
        action = "verify" if tool == FINAL_ANSWER else "review"
        covering = (rule for rule in policy.covering(tool, None) if not rule.is_checkpoint)
        of_staff = (rule for rule in covering if rule.stages != [REQUESTER_STAGE])
        asked = any(rule.action == action and rule.when in (None, only) for rule in of_staff)
        if wrong >= _FEWEST_ERRORS and bound > 1 - _SAFE and not asked:
            text = (
                f"Ask before {tool}: {wrong:,} of {len(own):,} samples were wrong, so at least "
                f"{bound:.1%} of its calls are."
            )
            seen = {"tool": tool, "count": wrong, "of": len(own), "bound": bound}
            added = {"name": f"check-{tool}", "tools": [glob.escape(tool)], "action": action}
            added |= {"when": only} if only else {}
            group = next((each.group for case in own for each in case.decisions), None)
            added |= {"reviewers": group} if group in policy.groups else {}
            yield Suggestion(code="tighten", text=text, values=seen), Amendment([added])


def _loosened(
    policy: Policy,
    name: str,
    tool: str | None,
    rule: Rule | None,
    cases: list[ReviewedCall],
    only: str | None,
) -> Proposal | None:
    # Prefer a range, since approving small amounts is no evidence about larger ones.
    span, cases = _safe_range(cases, (rule and rule.when) or "") or (None, cases)
    if _bound(cases) <= _SAFE:
        return None
    right = sum(not case.wrong for case in cases)
    seen = {"rule": name, "tool": tool, "range": span, "count": right, "of": len(cases)}
    what = f"what `{name}` stops" if rule else f"calls of {tool}"
    own_option = name.startswith("tool:")
    text = (
        f"Sample {what}{f' where {span}' if span else ''}, rather than review it: {right:,} of "
        f"{len(cases):,} were approved with no edit, so at least {_bound(cases):.2%} are."
        + " It is the tool's own `review=`, which no policy loosens, so change that."
        * own_option
    )
    suggestion = Suggestion(
        code="loosen_range" if span else "loosen",
        text=text,
        values=seen | {"bound": _bound(cases), "in_code": own_option},
    )
    if own_option or (rule is None and policy.default != "review"):
        return (suggestion, None) if own_option else None
    old = rule or Rule(name=tool or name, action="review", tools=(glob.escape(tool or ""),))
    return suggestion, _sampling_instead(policy, old, _both(only, span), rule is not None)


def _sampling_instead(policy: Policy, rule: Rule, span: str | None, exists: bool) -> Amendment:
    scope = rule.model_dump(mode="json", include={"tools", "agents"}, exclude_defaults=True)
    scope |= {"when": when} if (when := _both(rule.when, span)) else {}
    group = next((stage.reviewers for stage in rule.stages if stage.reviewers), None)
    sample = {"name": f"{rule.name}-sample", **scope, "action": "sample", "rate": RATE}
    added = [sample | ({"reviewers": group} if group else {})]
    if policy.default != "allow":
        added.append({"name": f"{rule.name}-allow", **scope, "action": "allow"})
    return Amendment(added, rule if exists else None, span and _both(rule.when, f"!({span})"))


def _safe_range(cases: list[ReviewedCall], condition: str) -> tuple[str, list[ReviewedCall]] | None:
    """The safe range of one argument, from 0 to a round number, that holds the most calls."""
    best: tuple[str, list[ReviewedCall]] | None = None
    names = _amounts(cases)
    for name in [each for each in names if f"args.{each}" in condition] or names:
        for top in _ROUND:
            within = [case for case in cases if 0 <= case.proposed[name] <= top]
            # The top of the range is checked separately, or the many small calls would outweigh it.
            upper = [case for case in within if case.proposed[name] > top / 2.5]
            upper_is_safe = upper and sum(case.wrong for case in upper) <= len(upper) * (1 - _SAFE)
            if upper_is_safe and _bound(within) > _SAFE:
                if best is None or len(within) > len(best[1]):
                    seen = _rounded_up(max(case.proposed[name] for case in within))
                    best = f"args.{name} >= 0 && args.{name} <= {min(top, seen)}", within
                break
    return best


def _rounded_up(amount: float) -> int:
    """To two significant digits, so that a range ends near the largest amount that was seen."""
    unit: int = 10 ** max(len(str(int(amount))) - 2, 0)
    return math.ceil(amount / unit) * unit


def _amounts(cases: list[ReviewedCall]) -> list[str]:
    return [
        name
        for name in cases[0].proposed
        if name.isascii() and name.isidentifier() and not f"_{name}".lower().endswith("_id")
        if all(type(case.proposed.get(name)) in (int, float) for case in cases)
    ]


def _bound(cases: Sequence[ReviewedCall]) -> float:
    return lower_bound(sum(not case.wrong for case in cases), len(cases))


def _on_one_line(condition: str | None) -> str | None:
    return condition and " ".join(condition.split())


def _both(one: str | None, other: str | None) -> str | None:
    return f"({one}) && {other}" if one and other else one or other
