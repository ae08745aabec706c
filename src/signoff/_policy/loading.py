"""Turns the text of a policy file into a policy, or names the line and fix of each mistake."""

from dataclasses import dataclass
from datetime import timedelta
from difflib import get_close_matches

from signoff._core import reviewing
from signoff._core.errors import Invalid
from signoff._core.policy import Names
from signoff._core.quorum import Count
from signoff._core.records import Stage
from signoff._core.translatable import either
from signoff._policy import conditions, document, fields, group_templates, names
from signoff._policy.document import Document, Place
from signoff._policy.file import PolicyKeys, RuleKeys, StageKeys
from signoff._policy.rules import Policy, Rule

_ASKS = ("review", "verify", "sample")
_GOES_WITH = {
    **dict.fromkeys(("reviewers", "quorum", "stages", "timeout"), _ASKS),
    **dict.fromkeys(("remind_after", "escalate_after", "escalate_to"), _ASKS),
    **dict.fromkeys(("valid_for", "waivable"), ("review",)),
    **dict.fromkeys(("rate", "count"), ("sample",)),
    "every": ("review", "sample"),
}


@dataclass(frozen=True)
class Loaded:
    policy: Policy
    warnings: list[str]


def load(text: str, name: str, known: Names | None = None, *, every: bool = False) -> Loaded:
    """`name` is the file's name in messages.

    A tool or agent that is not `known` gets a warning if its name is close to a known one. With
    `every`, all unknown names get one.
    """
    source = document.parse(text, name)
    if source.value is None:
        # An editor or a failed copy can leave a file empty, and that must not open the gate.
        raise Invalid(f"{name} is empty. For a policy with no rules, write `default: allow`.")
    keys = fields.validated(source, PolicyKeys)
    for group in keys.assign:
        _check_group(source, keys, ("assign", group), group)
    rules: dict[str, Rule] = {}
    for index, each in enumerate(keys.rules):
        rule = _RuleReader(source, keys, index, each).read()
        if rule.name == "default" or rule.name.startswith("tool:"):
            text = f"reviews use the name `{rule.name}` for something else. Choose another."
            source.note(("rules", index, "name"), text)
        if rules.setdefault(rule.name, rule) is not rule:
            text = f"the name `{rule.name}` is repeated. Give each rule its own."
            source.note(("rules", index, "name"), text)
    source.raise_errors()
    policy = Policy(
        default=keys.default,
        groups={group: list(dict.fromkeys(people)) for group, people in keys.groups.items()},
        assign=keys.assign,
        rules=list(rules.values()),
        secrets=keys.secrets,
        known_names=keys.known_names,
        timezone=keys.timezone,
        retention=keys.retention,
    )
    if known:
        _check_names(source, policy, known, every)
    return Loaded(policy, source.report(warnings=True))


def _check_names(source: Document, policy: Policy, known: Names, every: bool) -> None:
    places = {rule.name: index for index, rule in enumerate(policy.rules)}
    for each in names.unmatched(policy, known):
        if each.meant or every:
            place = ("rules", places[each.rule], each.key)
            source.note(place, str(each), warning=not each.is_misspelt)
    source.raise_errors()


def _check_group(source: Document, policy: PolicyKeys, place: Place, group: str | None) -> None:
    if group is None or group in policy.groups:
        return
    if "{" not in group and "}" not in group:
        close = document.suggest(group, list(policy.groups), "The groups are")
        if place[-1] == "reviewers" and get_close_matches(group, [reviewing.REQUESTER], cutoff=0.8):
            close = f"Did you mean `{reviewing.REQUESTER}`?"
        fix = f"Add it under `groups`, as `{group}: []` if its members come from accounts."
        source.note(
            place, " ".join(filter(None, [f"the group `{group}` is not declared.", close, fix]))
        )
    elif mistake := group_templates.mistake(group):
        source.note(place, mistake)
    elif not _picked(policy, group):
        text = (
            f"no declared group fits `{group}`. Its reviews go to the admins, unless accounts "
            "are in such groups. Declare one of them under `groups`."
        )
        source.note(place, text, warning=True)


def _picked(policy: PolicyKeys, name: str | None) -> list[str]:
    """The declared groups that a template can give."""
    if name is None or name in policy.groups:
        return []
    return [group for group in policy.groups if group_templates.covers([name], group)]


class _RuleReader:
    def __init__(self, source: Document, policy: PolicyKeys, index: int, keys: RuleKeys) -> None:
        self._source, self._policy, self._index, self._keys = source, policy, index, keys
        self._given = keys.model_fields_set

    def read(self) -> Rule:
        keys = self._keys
        self._check_keys()
        self._check_condition()
        self._check_times()
        if keys.action == "sample":
            self._check_sample()
        plain = self._given - {"name", "action", "reviewers", "quorum", "stages", "every"}
        return Rule(
            name=keys.name or f"rule-{self._index + 1}",
            action=keys.action,
            stages=self._stages(),
            steps=keys.every if isinstance(keys.every, int) else None,
            period=keys.every if isinstance(keys.every, timedelta) else None,
            **{key: getattr(keys, key) for key in plain},
        )

    def _check_keys(self) -> None:
        action = self._keys.action
        for key in self._given:
            if action not in (actions := _GOES_WITH.get(key, (action,))):
                text = f"`{key}` goes with the action {either(actions)}, not {action}."
                # Where the rule would let more through than its author meant, that is an error.
                harmless = action != "allow" and key not in ("rate", "count", "every")
                self._note((key,), f"{text} Remove it, or change the action.", harmless)

    def _check_condition(self) -> None:
        if (when := self._keys.when) is None:
            return
        try:
            condition = conditions.condition(when)
        except Invalid as error:
            self._note(("when",), f"bad condition: {error}")
            return
        if condition.reads("result") and self._keys.action not in ("verify", "sample"):
            text = "there is no `result` before a call. Use the action verify or sample."
            self._note(("when",), text, warning=True)

    def _check_times(self) -> None:
        keys = self._keys
        _check_group(self._source, self._policy, self._at("escalate_to"), keys.escalate_to)
        for key, other in (("escalate_after", "escalate_to"), ("escalate_to", "escalate_after")):
            if key in self._given and other not in self._given:
                self._note((key,), f"`{key}` needs `{other}` beside it. Add that.")
        for key in self._given & {"remind_after", "escalate_after"}:
            if getattr(keys, key) >= (keys.timeout or reviewing.WEEK):
                text = f"the review expires before `{key}` comes. Shorten it, or raise `timeout`."
                self._note((key,), text, warning=True)

    def _check_sample(self) -> None:
        if self._given & {"rate", "count", "every"} not in ({"rate"}, {"count", "every"}):
            text = "a sample needs either `rate: 0.05`, or both `count: 20` and `every: 1d`."
            self._note(("action",), text)
        elif isinstance(self._keys.every, int):
            self._note(("every",), "a sample's `every` is a length of time, such as 1d.")

    def _stages(self) -> list[Stage]:
        keys = self._keys
        written: list[tuple[Place, StageKeys | RuleKeys]]
        written = [(("stages", index), stage) for index, stage in enumerate(keys.stages)]
        if short := self._given & {"reviewers", "quorum"}:
            if written:
                self._note((max(short),), f"`{max(short)}` is beside `stages`. Move it into one.")
            written = [((), keys)]
        stages = [self._stage(place, each) for place, each in written]
        if "escalate_to" in self._given and stages and all(each.requester for each in stages):
            text = "only the requester can confirm, so this rule has nothing to escalate. Remove "
            self._note(("escalate_to",), f"{text}`escalate_to` and `escalate_after`.")
        if "remind_after" in self._given and stages and all(each.requester for each in stages):
            text = "reminders go to staff, and this rule asks none. Remove `remind_after`."
            self._note(("remind_after",), text, warning=True)
        listed = [each for each in reviewing.merge(stages) if self._members(each.reviewers)]
        if len(listed) > 1 and Count(listed, [], self._members, None).short_stage():
            text = (
                "one person counts once in a review, and the groups list too few different "
                "people for all these stages. Add members, or lower a quorum."
            )
            self._note(("stages",), text, warning=True)
        return stages

    def _stage(self, place: Place, keys: StageKeys | RuleKeys) -> Stage:
        stage = Stage(reviewers=keys.reviewers, quorum=keys.quorum, via=getattr(keys, "via", None))
        group, quorum = stage.reviewers, stage.quorum
        if reviewing.stage_of(group, self._policy.groups).requester:
            self._check_requester(place, stage)
            return reviewing.REQUESTER_STAGE
        _check_group(self._source, self._policy, self._at(*place, "reviewers"), group)
        size = len(self._members(group))
        if group is None and quorum == "all":
            self._note((*place, "quorum"), "a quorum of `all` needs a group. Add `reviewers`.")
        elif group in self._policy.groups and isinstance(quorum, int) and quorum > max(size, 1):
            text = (
                f"a quorum of {quorum} is impossible, as `{group}` lists {size}. Lower it to "
                f"{size}, or add members."
                if size
                else f"`{group}` is filled from accounts. See that it has the {quorum} members "
                "that this quorum needs."
            )
            self._note((*place, "quorum"), text, warning=not size)
        for each in _picked(self._policy, group):
            if isinstance(quorum, int) and 0 < (size := len(self._members(each))) < quorum:
                text = f"`{each}` lists {size}, too few for a quorum of {quorum}. Add members."
                self._note((*place, "quorum"), text, warning=True)
        return stage

    def _check_requester(self, place: Place, stage: Stage) -> None:
        if self._keys.action in ("verify", "sample"):
            text = (
                "the requester confirms a call before it runs. Use the action review, or a group."
            )
            self._note((*place, "reviewers"), text)
        if stage.quorum not in (1, "all"):
            self._note((*place, "quorum"), "the requester is one person. Remove `quorum`.")
        if stage.via:
            text = "the requester confirms in your application. Move `via` to a stage of its own."
            self._note((*place, "via"), text)

    def _members(self, group: str | None) -> frozenset[str]:
        return frozenset(self._policy.groups.get(group or "", ()))

    def _at(self, *place: str | int) -> Place:
        return ("rules", self._index, *place)

    def _note(self, place: Place, text: str, warning: bool = False) -> None:
        self._source.note(self._at(*place), text, warning=warning)
