"""The policy and its rules, as they are stored."""

import re
from collections.abc import Mapping, Sequence
from datetime import timedelta
from fnmatch import translate
from functools import lru_cache
from typing import Any, Literal

from signoff._core import tenants
from signoff._core.forks import cached_property
from signoff._core.records import Record, Stage
from signoff._core.reviewing import REQUESTER, merge
from signoff._policy import group_templates
from signoff._policy.group_templates import Template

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

    @property
    def groups(self) -> list[str]:
        """The groups and templates that it names."""
        named = (*(stage.reviewers for stage in self.stages), self.escalate_to)
        return [name for name in named if name]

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

    def template(self, name: str) -> Template | None:
        """A declared group is no template, whatever its name."""
        return None if name in self.groups else group_templates.parse(name)

    def group_for(self, name: str, context: Mapping[str, Any]) -> str:
        """The group that a name means in a run with this context.

        A template that gives no group stays as it is. Nobody is in that, so the admins decide.
        """
        if (template := self.template(name)) is None:
            return name
        if (group := template.fill(context)) is None or group == REQUESTER:
            return name
        # With `desk-{…}` and `desk-{…}-leads`, the tenant `acme-leads` must not reach Acme's leads.
        closer = (each for each in self.templates if len(each.fixed) > len(template.fixed))
        return name if any(each.fits(group) for each in closer) else group

    def stages_for(self, stages: Sequence[Stage], context: Mapping[str, Any]) -> list[Stage]:
        """Stages with their groups filled in, and merged.

        Where tenants have groups, no stage is open to every reviewer, as all tenants would see it.
        """

        def filled(stage: Stage) -> Stage:
            name = stage.reviewers or (None if stage.via else self.tenant_group)
            group = name and self.group_for(name, context)
            same = group == stage.reviewers
            return stage if same else stage.model_copy(update={"reviewers": group})

        return merge(map(filled, merge(stages)))

    def is_picked(self, group: str) -> bool:
        """Whether a group is not declared, and one of the templates can give it."""
        return group not in self.groups and any(each.fits(group) for each in self.templates)

    def assignment(self, group: str | None) -> Assignment | None:
        """How a group's reviews are assigned. Its own entry comes before a template's."""
        fitting = (name for name in self.assign if group_templates.covers([name], group))
        return self.assign.get(group or "") or self.assign.get(next(fitting, ""))

    @cached_property
    def templates(self) -> list[Template]:
        named = dict.fromkeys(name for rule in self.rules for name in rule.groups)
        return [template for name in named if (template := self.template(name))]

    @cached_property
    def tenant_group(self) -> str | None:
        """The first template that reads the tenant. It takes the reviews that name no group."""
        return next((each.text for each in self.templates if each.path == (tenants.KEY,)), None)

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
