"""Decides whether one rule matches a call, and words the reason for the reviewer."""

import json
import re
from collections.abc import Collection
from typing import Any

from signoff._core import secrets, values
from signoff._core.records import Finding
from signoff._policy import aggregates, functions
from signoff._policy.conditions import Expression, Path, Unevaluable, expression
from signoff._policy.facts import Case
from signoff._policy.rules import Rule

NEEDS = {
    "deny": "is forbidden",
    "review": "needs approval",
    "verify": "has its result verified",
    "sample": "is sampled",
    "allow": "is allowed",
}
_NOTES = {
    "mentions": "it mentions {}",
    "outside": "{} is outside",
    "said": "the agent said {}",
    "unusual": "the most unusual argument is {}",
}
_LONGEST = 120
_encode = json.JSONEncoder(ensure_ascii=False).encode


def findings(case: Case, rule: Rule) -> list[Finding]:
    """The reasons why a rule matches a call that it covers. Empty if it does not match."""
    due = _checkpoint(case, rule) if rule.is_checkpoint else []
    if rule.is_checkpoint and not due:
        return []
    if rule.when is not None:
        found = _condition(case, rule, expression(rule.when))
        return [found, *due] if found else []
    return due or [finding(case, rule, "always", "")]


def finding(
    case: Case,
    rule: Rule,
    code: str,
    why: str,
    seen: dict[str, Any] | None = None,
    condition: str | None = None,
) -> Finding:
    name = "" if rule.name.startswith("tool:") else f"Rule {rule.name}: "
    purpose = f" {rule.description.strip()}" if rule.description else ""
    return Finding(
        rule=rule.name,
        code=code,
        text=f"{name}{case.tool.name} {NEEDS[rule.action]}{why}.{purpose}",
        action=rule.action,
        description=rule.description,
        condition=condition,
        values=seen or {},
    )


def _checkpoint(case: Case, rule: Rule) -> list[Finding]:
    steps, time = case.past.since_checkpoint(rule.name)
    if rule.steps and steps >= rule.steps:
        why = f" as a checkpoint, after {steps} steps without one"
        return [finding(case, rule, "checkpoint_steps", why, {"steps": steps})]
    if rule.period and time >= rule.period:
        minutes = round(time.total_seconds() / 60)
        why = f" as a checkpoint, after {minutes} minutes without one"
        return [finding(case, rule, "checkpoint_time", why, {"minutes": minutes})]
    return []


def _condition(case: Case, rule: Rule, condition: Expression) -> Finding | None:
    notes: dict[str, Any] = {}
    facts = case.facts_for(rule, condition, notes)
    holds = None
    if condition.lists_calls_of:
        holds = aggregates.holds(condition, facts, case.past) if case.past.keeps_totals else None
        # A review says what `mentions` and `outside` found, and only the whole list shows that.
        if holds is None or (holds and re.search("mentions|outside", condition.source)):
            holds, facts = None, case.with_calls(facts, condition)
    token = functions.noticed.set(notes)
    try:
        if not (condition.holds(facts) if holds is None else holds):
            return None
        error = None
    except Unevaluable as failure:
        # An error must never let a call through: an `allow` does not match, and other rules do.
        if rule.action == "allow":
            return None
        error = str(failure)
    finally:
        functions.noticed.reset(token)
    read = condition.values_read(facts)
    shown = {path: _masked(path, value, case.secrets) for path, value in read.items()}
    has_secret = shown != read
    seen = {".".join(path): _shortened(value) for path, value in shown.items() if _is_quoted(path)}
    parts = [f"{path} is {_short_json(value)}" for path, value in seen.items()]
    source = " ".join(condition.source.split())
    if error is not None:
        error = _missing_values(condition, read) or (
            "it reads a secret" if has_secret else error[:300]
        )
        here = f", where {', '.join(parts)}" if parts and "not given" not in error else ""
        why = f" because `{source}` could not be checked ({error}{here})"
        return finding(case, rule, "unevaluable", why, seen | {"error": error}, condition.source)
    for name, note in notes.items():
        if note and not (has_secret and name == "outside"):
            seen[name] = note = _shortened(note)
            listed = (
                ", ".join(map(_short_json, note)) if isinstance(note, list) else _short_json(note)
            )
            parts.append(_NOTES[name].format(note if name == "unusual" else listed))
    why = f" when `{source}`" + (f", and {', '.join(parts)}" if parts else "")
    return finding(case, rule, "condition", why, seen, condition.source)


def _is_quoted(path: Path) -> bool:
    """Whether to quote a value in the reason. A review already shows the arguments and history."""
    return path not in (("args",), ("unsure",), ("run", "calls"), ("conversation", "calls"))


def _missing_values(condition: Expression, read: dict[Path, Any]) -> str:
    lacking = [".".join(path) for path in condition.paths if read.get(path) is None]
    return ", ".join(f"{path} is not given" for path in lacking)


def _masked(path: Path, value: Any, names: Collection[str]) -> Any:
    if names and value is not None and any(secrets.is_secret(part, names) for part in path):
        return secrets.MASK
    return secrets.mask(value, names)


def _shortened(value: Any) -> Any:
    if isinstance(value, str):
        return values.shorten(value, _LONGEST)
    large = isinstance(value, list | dict) and len(_encode(value)) > 5 * _LONGEST
    return _short_json(value) if large else value


def _short_json(value: Any) -> str:
    return values.shorten(_encode(value), _LONGEST + 2)
