"""The keys of a policy file. The JSON Schema for editors is made from these classes."""

import re
from datetime import timedelta
from typing import Annotated, Any, Literal
from zoneinfo import ZoneInfo

from pydantic import AfterValidator, BeforeValidator, ConfigDict, PlainValidator, WithJsonSchema
from pydantic.json_schema import GenerateJsonSchema

from signoff._policy import fields
from signoff._policy.fields import Keyword, Length, Name, Names, Section, Share, Whole
from signoff._policy.rules import Assignment, Default, RuleAction


def _quorum(value: Any) -> int | str:
    try:
        return "all" if str(value).strip().lower() == "all" else fields.whole(value)
    except ValueError:
        raise ValueError("Give a whole number from 1, or `all`.") from None


def _every(value: Any) -> int | timedelta:
    text = str(value).strip().lower()
    try:
        if steps := re.fullmatch(r"(\d*)\s*steps?", text):
            return fields.whole(steps[1] or 1)
        if not text.isdigit():
            return fields.length(f"1 {text}" if text.isalpha() else text)
    except ValueError:
        pass
    raise ValueError("Give steps or a time with its unit, such as `10 steps`, `30m` or `1d`.")


def _zone(name: str) -> str:
    try:
        return "UTC" if name.upper() == "UTC" else ZoneInfo(name).key
    except (LookupError, OSError, ValueError):
        raise ValueError("Give a name such as Asia/Shanghai or Europe/Berlin.") from None


def _a_day_or_more(length: timedelta) -> timedelta:
    # Whoever writes `6m` for six months must not lose everything six minutes later.
    if length < timedelta(days=1):
        raise ValueError("Give at least a day, such as 180d. `m` stands for minutes.")
    return length


def _some(names: list[str]) -> list[str]:
    if not names:
        raise ValueError("Name at least one, or remove the key to cover them all.")
    return names


Globs = Annotated[Names, AfterValidator(_some)]
Quorum = Annotated[
    int | Literal["all"],
    PlainValidator(_quorum),
    WithJsonSchema({"anyOf": [{"type": "integer", "minimum": 1}, {"const": "all"}]}),
]
Every = Annotated[
    int | timedelta,
    PlainValidator(_every),
    WithJsonSchema({"type": "string", "examples": ["10 steps", "30m", "1d"]}),
]
_OrNoKeys = BeforeValidator(lambda value: {} if value is None else value)
# The default of a key that may be left out but not left empty. Otherwise an `allow` rule whose
# condition was deleted by mistake would allow everything.
_ABSENT: Any = None


class StageKeys(Section):
    model_config = ConfigDict(title="Stage")

    reviewers: Name = _ABSENT
    """The group that decides."""
    quorum: Quorum = 1
    """How many of the group must approve: a number, or `all` who are still eligible."""
    via: Name = _ABSENT
    """A channel whose outside approval system decides this stage."""


class RuleKeys(Section):
    model_config = ConfigDict(title="Rule")

    name: Name = _ABSENT
    """How reviews, the audit trail and reports refer to this rule."""
    description: str | None = None
    """Why the rule exists, in words for the reviewer."""
    tools: Globs = ["*"]
    """The tools that it covers, as names or globs."""
    agents: Globs = ["*"]
    """The agents that it covers, as names or globs."""
    when: str = _ABSENT
    """A CEL condition, such as `args.amount > 1000`."""
    action: Annotated[RuleAction, Keyword]
    """Forbid the call, ask before it, check its result, sample it afterwards, or let it run."""
    reviewers: Name = _ABSENT
    """The group that decides. Short for one stage."""
    quorum: Quorum = 1
    """How many of `reviewers` must approve."""
    stages: list[StageKeys] = []
    """The groups that must approve, one after the other."""
    rate: Share = 0
    """The share of calls that a `sample` rule takes."""
    count: Whole = _ABSENT
    """How many calls a `sample` rule takes from each period of `every`."""
    every: Every = _ABSENT
    """Makes a `review` rule a checkpoint, or a `sample` rule periodic."""
    remind_after: Length = _ABSENT
    """When the reviewers are reminded."""
    escalate_after: Length = _ABSENT
    """When the review passes to `escalate_to`."""
    escalate_to: Name = _ABSENT
    """The group that may also decide once `escalate_after` has passed."""
    timeout: Length = _ABSENT
    """When the review expires. 7 days if left out."""
    valid_for: Length = _ABSENT
    """How long an approval may go unused before it is asked for again. 7 days if left out."""
    waivable: bool = False
    """Whether a grant can take the place of this rule's approval."""


class PolicyKeys(Section):
    model_config = ConfigDict(title="Signoff policy")

    default: Annotated[Default, Keyword] = "allow"
    """What happens to a call that no `allow` or `review` rule matches."""
    groups: Annotated[dict[Name, Names], _OrNoKeys] = {}
    """The members of each group. `[]` is a group that is filled from accounts."""
    assign: Annotated[dict[Name, Annotated[Assignment, Keyword]], _OrNoKeys] = {}
    """The groups whose reviews are each given to one member, and how that member is chosen."""
    secrets: Names = []
    """Names of arguments to mask wherever they are shown."""
    known_names: Names = []
    """Names of tools and agents that are right as written, though they look like another's."""
    timezone: Annotated[str, AfterValidator(_zone)] = "UTC"
    """Where the days of a periodic sample begin and end."""
    retention: Annotated[Length, AfterValidator(_a_day_or_more)] = _ABSENT
    """How long a run that has ended keeps its content, such as `90d`. For ever if left out."""
    rules: Annotated[list[RuleKeys], BeforeValidator(lambda v: [] if v is None else v)] = []
    """Every rule that matches a call applies to it."""


class _ForEditors(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def default_schema(self, schema: Any) -> dict[str, Any]:
        made = super().default_schema(schema)
        return {key: value for key, value in made.items() if value is not None}


def json_schema() -> dict[str, Any]:
    made = PolicyKeys.model_json_schema(schema_generator=_ForEditors)
    return {"$schema": _ForEditors.schema_dialect, **made}
