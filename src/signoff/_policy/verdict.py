"""Combines the policy's rules and a tool's own options into the verdict on one call."""

import glob
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from signoff._core import reviewing, values
from signoff._core.calls import FINAL_ANSWER
from signoff._core.records import Finding, Stage
from signoff._core.reviewing import WEEK, Escalation, ReviewRequirements
from signoff._policy import matching
from signoff._policy.facts import Case as Case
from signoff._policy.rules import Default, Rule, RuleAction

Match = tuple[Rule, list[Finding]]
"""A rule that matches a call, with the reasons why."""


@dataclass(frozen=True)
class Verdict:
    """A call is denied if there are `denials`. Otherwise it needs `approval`, unless that is None.

    A grant can replace the rules named in `waivable`. The call then needs only `unwaived`.
    """

    denials: list[Finding]
    approval: ReviewRequirements | None
    waivable: list[str]
    unwaived: ReviewRequirements | None


_ALLOWED = Verdict([], None, [], None)


def before_call(case: Case, cautions: Sequence[Finding] = ()) -> Verdict:
    """`cautions` are the gate's own reasons to ask, such as a possible duplicate."""
    asks = cautions or case.checks or case.tool.review or case.rules
    if not asks and case.policy.default == "allow":
        return _ALLOWED
    denials = [finding for _, found in matches(case, "deny") for finding in found]
    reviews = matches(case, "review")
    if case.tool.name == FINAL_ANSWER:
        reviews = [(rule, found) for each, found in reviews if (rule := _for_answers(each))]
    if (default := _default(case, reviews)) != "allow":
        text = f"No rule covers this call, and by default a call {matching.NEEDS[default]}."
        finding = Finding(
            rule="default", code="default", text=text, action=default, values={"action": default}
        )
        if default == "deny":
            denials.append(finding)
        else:
            reviews.append((Rule(name="default", action="review"), [finding]))
    reviews += _own_match(case, "review", case.tool.review)
    if cautions:
        reviews.append((_own_rule(case, "review", with_stage=False), list(cautions)))
    approval = requirements(case, reviews)
    denials += [each for rule, _ in reviews for each in _unasked(case, rule.name, rule.stages)]
    if waivable := [rule.name for rule, _ in reviews if rule.waivable]:
        rest = requirements(case, [match for match in reviews if not match[0].waivable])
        return Verdict(denials, approval, waivable, rest)
    return Verdict(denials, approval, [], approval)


def question(case: Case) -> Verdict:
    """A question goes to the reviewers that it names, or else to the requester, or to anyone."""
    finding = Finding(rule="question", code="question", text=case.args["question"])
    asked = own_requirements(case, finding)
    run = case.run
    # Other code, such as a nightly job, has no way to put a question to whoever started it.
    has_user = run.conversation or run.kind == "agent" or run.abilities is not None
    if case.tool.reviewers is None and run.requested_by and has_user:
        asked = asked.model_copy(update={"stages": [reviewing.REQUESTER_STAGE]})
    return Verdict(_unasked(case, "question", asked.stages), asked, [], asked)


def verification(case: Case) -> ReviewRequirements | None:
    """What is needed to check a call's result, or None if no rule asks for that."""
    if not (case.checks or case.tool.verify or case.rules):
        return None
    own = _own_match(case, "verify", case.tool.verify)
    return requirements(case, [*matches(case, "verify"), *own])


def sampling(case: Case, seed: str | None) -> ReviewRequirements | None:
    """The sample to take of a call, if any. The same `seed` always gives the same random draw.

    With no seed, every sampling rule takes the call.
    """
    rules = [rule for rule in case.rules if rule.rate]
    if case.tool.sample:
        rules.append(_own_rule(case, "sample", rate=case.tool.sample))
    if not rules:
        return None
    drawn = 0 if seed is None else draw(seed)
    taken = (
        sampled(case, rule, "sampled", f" at a rate of {rule.rate:g}", {"rate": rule.rate})
        for rule in rules
        if drawn < rule.rate
    )
    return requirements(case, [match for match in taken if match])


def draw(seed: str) -> float:
    """A number from 0 up to 1 that looks random, and is always the same for the same seed."""
    return int(values.digest(seed)[:13], 16) / 16**13


def sampled(case: Case, rule: Rule, code: str, how: str, seen: dict[str, Any]) -> Match | None:
    """The match for a call drawn for a sample, or None if the rule's condition is false."""
    if not (found := matching.findings(case, rule)):
        return None
    because = [finding for finding in found if finding.code != "always"]
    return rule, [*because, matching.finding(case, rule, code, how, seen)]


def permits(case: Case, condition: str | None) -> bool:
    """Whether a grant's condition is true. One that cannot be evaluated is not."""
    return bool(matching.findings(case, _own_rule(case, "allow", when=condition)))


def matches(case: Case, action: RuleAction) -> list[Match]:
    return [
        (rule, found)
        for rule in case.rules
        if rule.action == action and (found := matching.findings(case, rule))
    ]


def own_requirements(case: Case, finding: Finding) -> ReviewRequirements:
    """The requirements of a review that no rule asked for, such as a question."""
    return ReviewRequirements(
        findings=[finding], stages=[_own_stage(case)], timeout=case.tool.timeout or WEEK
    )


def requirements(case: Case, matched: Sequence[Match]) -> ReviewRequirements | None:
    """Combine what the matching rules ask for: all their stages, and the shortest times."""
    if not matched:
        return None
    tool, rules = case.tool, [rule for rule, _ in matched]
    group_for, context = case.policy.group_for, case.run.context
    timeouts = [length for length in (tool.timeout, *(rule.timeout for rule in rules)) if length]
    return ReviewRequirements(
        findings=[finding for _, found in matched for finding in found],
        stages=_stages(case, rules),
        timeout=min(timeouts, default=WEEK),
        valid_for=min((rule.valid_for for rule in rules if rule.valid_for), default=WEEK),
        remind_after=min((rule.remind_after for rule in rules if rule.remind_after), default=None),
        escalations=[
            Escalation(
                after=rule.escalate_after,
                to=group_for(rule.escalate_to, context),
                groups=[
                    group_for(each.reviewers, context)
                    for each in reviewing.of_staff(rule.stages)
                    if each.reviewers
                ]
                or None,
            )
            for rule in rules
            if rule.escalate_after and rule.escalate_to
        ],
    )


def _stages(case: Case, rules: Sequence[Rule]) -> list[Stage]:
    """The requester comes first if any rule has them first, so staff judge only what is wanted."""
    ordered = sorted(rules, key=lambda rule: rule.stages[:1] != [reviewing.REQUESTER_STAGE])
    stages = [stage for rule in ordered for stage in rule.stages]
    # A rule that names nobody asks for staff, and the requester's confirmation does not meet it.
    if not all(rule.stages for rule in rules) and all(stage.requester for stage in stages):
        stages += reviewing.of_staff([_own_stage(case)])
    return case.policy.stages_for(stages, case.run.context)


def _for_answers(rule: Rule) -> Rule | None:
    """An answer is for the requester, who confirms it only if a rule names `final_answer` itself.

    Otherwise a rule that has them confirm every call would leave a chat without any answer.
    """
    staff = [stage for stage in rule.stages if not stage.requester]
    if FINAL_ANSWER in rule.tools or len(staff) == len(rule.stages):
        return rule
    return rule.model_copy(update={"stages": staff}) if staff else None


def _own_stage(case: Case) -> Stage:
    return reviewing.stage_of(case.tool.reviewers, case.policy.groups)


def _unasked(case: Case, rule: str, stages: Sequence[Stage]) -> list[Finding]:
    """The reason to deny a call that asks for the requester in a run that has none."""
    if case.run.requested_by or not any(stage.requester for stage in stages):
        return []
    text = "It is for the requester to answer, and its run was started with no `requested_by`."
    return [Finding(rule=rule, code="no_requester", text=text, action="deny")]


def _default(case: Case, reviews: Sequence[Match]) -> Default:
    """The strictest default among the policies in which no `allow` or `review` rule matches."""
    layers = [layer for layer in case.policy.layers if layer.default != "allow"]
    if not layers or case.tool.name == FINAL_ANSWER:
        return "allow"
    # A checkpoint is about the run, and must not turn a forbidden call into a question.
    matched = [rule for rule, _ in (*reviews, *matches(case, "allow")) if not rule.is_checkpoint]
    left = {
        layer.default
        for layer in layers
        if not any(rule in matched for rule in layer.covering(case.tool.name, case.run.agent))
    }
    return "deny" if "deny" in left else "review" if left else "allow"


def _own_match(case: Case, action: RuleAction, option: bool | str) -> list[Match]:
    """Treat a tool's own option as one more rule. For a function, `case.checks` has its answer."""
    answer = getattr(case.checks, action, False)
    if not option and not answer:
        return []
    rule = _own_rule(case, action, when=option if isinstance(option, str) else None)
    why = " because its condition function"
    if option:
        found = matching.findings(case, rule)
    elif answer is True:
        found = [matching.finding(case, rule, "function", f"{why} says so")]
    else:
        why, seen = f"{why} failed ({answer})", {"error": answer}
        found = [matching.finding(case, rule, "unevaluable", why, seen)]
    return [(rule, found)] if found else []


def _own_rule(
    case: Case,
    action: RuleAction,
    when: str | None = None,
    rate: float = 0,
    with_stage: bool = True,
) -> Rule:
    stages = [_own_stage(case)] if action == "review" else reviewing.of_staff([_own_stage(case)])
    return _rule_for_tool(case.tool.name, (*stages,) * with_stage, action, when, rate)


@lru_cache(maxsize=4096)
def _rule_for_tool(
    name: str, stages: tuple[Stage, ...], action: RuleAction, when: str | None, rate: float
) -> Rule:
    tools = (glob.escape(name),)
    return Rule(
        name=f"tool:{name}", action=action, tools=tools, when=when, rate=rate, stages=[*stages]
    )
