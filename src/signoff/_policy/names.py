"""Finds the names in a policy that match no tool or agent, as a rule with one guards nothing."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import lru_cache

from signoff._core.calls import ASK_TOOL, FINAL_ANSWER
from signoff._core.policy import Kind, Names
from signoff._policy import spelling
from signoff._policy.comparisons import TEXT
from signoff._policy.rules import Policy, Rule, fits

KINDS: tuple[Kind, ...] = ("tool", "agent")

_NAME = r"""['"][^'"\\*?\[]+['"]"""
_COMPARED = re.compile(
    rf"(?<![\w.])(tool|agent)\s*(?:[=!]=\s*({_NAME})|in\s*\[((?:\s*{_NAME}\s*,?)+)\s*\])"
    rf"|({_NAME})\s*[=!]=\s*(tool|agent)(?![\w.\[])|{TEXT}"
)


@dataclass(frozen=True)
class Unmatched:
    rule: str
    key: str
    """The rule's key that has the name: `tools`, `agents` or `when`."""
    kind: Kind
    name: str
    meant: str | None
    is_misspelt: bool
    """If false, `meant` is only a guess."""

    def __str__(self) -> str:
        hint = f" Did you mean `{self.meant}`?" if self.meant else ""
        if not self.is_misspelt:
            return f"no {self.kind} `{self.name}` has been defined or called yet.{hint}"
        return (
            f"there is no {self.kind} `{self.name}`.{hint} If it is another {self.kind}, add "
            f'`known_names: ["{self.name}"]` to the policy.'
        )


def unmatched(policy: Policy, known: Names) -> list[Unmatched]:
    found = []
    for rule, key, kind, name, beside in _names_in(policy):
        names = known.of(kind) + [ASK_TOOL, FINAL_ANSWER] * (kind == "tool")
        if name not in names and not any(fits(each, (name,)) for each in names):
            others = [each for each in names if not fits(each, beside)]
            meant = spelling.misspelt(name, others)
            guess = meant or spelling.closest(name, others)
            found.append(Unmatched(rule.name, key, kind, name, guess, meant is not None))
    return found


def suspects(policy: Policy, kind: Kind, names: Collection[str]) -> list[Unmatched]:
    """The names in a policy that look like misspellings of `names`."""
    return [
        Unmatched(rule.name, key, kind, name, meant, is_misspelt=True)
        for rule, key, of, name, beside in _names_in(policy)
        if of == kind
        and (meant := spelling.misspelt(name, [each for each in names if not fits(each, beside)]))
    ]


def _names_in(policy: Policy) -> Iterator[tuple[Rule, str, Kind, str, tuple[str, ...]]]:
    """Each name in the policy, with its rule, key and kind, and the whole list that it is in."""
    for rule in policy.rules:
        for kind, listed in zip(KINDS, (rule.tools, rule.agents), strict=True):
            for key, names in ((f"{kind}s", listed), ("when", _compared(rule.when, kind))):
                for name in names:
                    if name != "*" and name not in policy.known_names:
                        yield rule, key, kind, name, names


@lru_cache(maxsize=4096)
def _compared(condition: str | None, kind: Kind) -> tuple[str, ...]:
    return tuple(
        quoted[1:-1]
        for left, *names, right in _COMPARED.findall(condition or "")
        if kind in (left, right)
        for quoted in re.findall(_NAME, "".join(names))
    )
