"""Combines two policies on one store, as while a new version is rolled out beside the old."""

from collections.abc import Sequence
from datetime import timedelta
from typing import Any

from signoff._core import values
from signoff._policy.rules import Policy


class Both(Policy):
    """A policy that requires everything that either of its two parts requires."""

    parts: tuple[Policy, Policy]

    @property
    def layers(self) -> Sequence[Policy]:
        return self.parts


def document(policy: Policy) -> dict[str, Any]:
    return policy.model_dump(mode="json", exclude_defaults=True)


def id_of(policy: Policy) -> str:
    return values.fingerprint(document(policy))


def both(own: Policy, stored: Policy) -> Policy:
    """The policy for a process that started with `own`. It is `stored` if that is no looser."""
    groups = stored.groups | {
        group: [name for name in names if name in stored.groups.get(group, ())] or names
        for group, names in own.groups.items()
    }
    shared = keeping(stored, [own]).model_copy(update={"groups": groups})
    if (own.rules, own.default) == (stored.rules, stored.default):
        return stored if document(shared) == document(stored) else shared
    merged: dict[str, Any] = {
        "rules": [*own.rules, *(rule for rule in stored.rules if rule not in own.rules)],
        "known_names": [*own.known_names, *stored.known_names],
        "default": max(own.default, stored.default, key=("allow", "review", "deny").index),
    }
    return Both(**_fields(shared) | merged, parts=(own, stored))


def keeping(policy: Policy, others: Sequence[Policy]) -> Policy:
    """`policy` with the groups, secrets and longest retention of the others added.

    Other programs on the store rely on those, whichever process shows or erases their runs.
    """
    groups, secrets = dict(policy.groups), list(policy.secrets)
    for other in reversed(others):
        groups |= {group: names for group, names in other.groups.items() if group not in groups}
        secrets += [name for name in other.secrets if name not in secrets]
    retention = max(
        (each.retention for each in (policy, *others)), key=lambda r: r or timedelta.max
    )
    kept: dict[str, Any] = {"groups": groups, "secrets": secrets, "retention": retention}
    return Policy(**_fields(policy) | kept)


def are_related(one: Policy, other: Policy) -> bool:
    """Whether one may be an edit of the other: they share a rule name or tool, or one has none."""
    ours, theirs = _subjects(one), _subjects(other)
    return not (ours and theirs and ours.isdisjoint(theirs))


def _subjects(policy: Policy) -> set[tuple[str, str]]:
    rules = enumerate(policy.rules, 1)
    named = {("rule", rule.name) for place, rule in rules if rule.name != f"rule-{place}"}
    return named | {("tool", tool) for rule in policy.rules for tool in rule.tools}


def _fields(policy: Policy) -> dict[str, Any]:
    return {name: getattr(policy, name) for name in Policy.model_fields}
