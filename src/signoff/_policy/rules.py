"""The policy and its rules, as they are stored."""

import re
from collections.abc import Sequence
from datetime import timedelta
from fnmatch import translate
from functools import lru_cache
from typing import Literal

from signoff._core.forks import cached_property
from signoff._core.records import Record, Stage

RuleAction = Literal["deny", "review", "verify", "sample", "allow"]
Default = Literal["allow", "review", "deny"]
Assignment = Literal["least_loaded", "rotation"]

_MOST_INDEXED = 4096
_NAMES_AN_AGENT = r"\b(agent|ancestors)\b"


class Rule(Record):
    name: str
    action: RuleAction
    description: str | None = None
    tools: tuple[str, ...] = ("*",)
    agents: tuple[str, ...] = ("*",)
    when: str | None = None
    stages: list[Stage] = []
    rate: float = 0
    count: int | None = None
    """How many calls a periodic sample takes from each `period`."""
    period: timedelta | None = None
    """The time between two checkpoints, or two periodic samples."""
    steps: int | None = None
    """The steps between two checkpoints."""
    remind_after: timedelta | None = None
    escalate_after: timedelta | None = None
    escalate_to: str | None = None
    timeout: timedelta | None = None
    valid_for: timedelta | None = None
    waivable: bool = False

    @property
    def is_checkpoint(self) -> bool:
        return self.action == "review" and bool(self.steps or self.period)

    def covers(self, tool: str, agent: str | None) -> bool:
        return fits(tool, self.tools) and fits(agent or "", self.agents)


class Policy(Record):
    default: Default = "allow"
    groups: dict[str, list[str]] = {}
    assign: dict[str, Assignment] = {}
    rules: list[Rule] = []
    secrets: list[str] = []
    known_names: list[str] = []
    timezone: str = "UTC"
    retention: timedelta | None = None

    def covering(self, tool: str, agent: str | None) -> Sequence[Rule]:
        """The rules for this tool and agent. The list is cached, so other rules cost nothing."""
        if (found := self._index.get((tool, agent))) is None:
            if len(self._index) >= _MOST_INDEXED:
                self._index.clear()
            found = [rule for rule in self.rules if rule.covers(tool, agent)]
            self._index[tool, agent] = found
        return found

    @property
    def layers(self) -> Sequence["Policy"]:
        """The policies combined in this one. An `allow` in one does not lift another's default."""
        return (self,)

    @property
    def reads_risk(self) -> bool:
        return any(re.search(r"\brisk\b", rule.when or "") for rule in self.rules)

    def treats_alike(self, one: str, other: str | None) -> bool:
        """Whether no verdict can depend on which of two agents makes a call."""
        return not any(
            fits(one, rule.agents) != fits(other or "", rule.agents)
            or re.search(_NAMES_AN_AGENT, rule.when or "")
            for rule in self.rules
        )

    def singles_out(self, tool: str, agent: str | None) -> bool:
        """Whether a rule for this tool could apply to another agent and not to this one."""
        return any(
            not rule.covers(tool, agent) or re.search(_NAMES_AN_AGENT, rule.when or "")
            for rule in self.rules
            if fits(tool, rule.tools)
        )

    def groups_that_differ(self, other: "Policy") -> list[str]:
        """The groups that have other members, or another way of assigning, in `other`."""
        return [
            group
            for group in self.groups | other.groups
            if self.groups.get(group) != other.groups.get(group)
            or self.assign.get(group) != other.assign.get(group)
        ]

    @cached_property
    def checked_names(self) -> set[tuple[str, str | None]]:
        """A cache of the tool and agent pairs that were checked for misspellings and had none."""
        return set()

    @cached_property
    def _index(self) -> dict[tuple[str, str | None], list[Rule]]:
        return {}


def fits(name: str, globs: tuple[str, ...]) -> bool:
    """Whether a name matches any of the globs."""
    return name in globs or _pattern(globs).match(name) is not None


@lru_cache(maxsize=_MOST_INDEXED)
def _pattern(globs: tuple[str, ...]) -> re.Pattern[str]:
    return re.compile("|".join(map(translate, globs)))
