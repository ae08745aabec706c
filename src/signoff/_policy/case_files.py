"""Runs the test cases of a policy. Each gives a call and the outcome that is expected."""

import os
from dataclasses import dataclass
from datetime import timedelta
from typing import Annotated, Any

from pydantic import ConfigDict, Field

from signoff._core import text_files
from signoff._core.calls import ToolSpec
from signoff._policy import document, dry_run, fields, novelty
from signoff._policy.dry_run import GivenPast, PastCall, PastRun
from signoff._policy.fields import Keyword, Length, Name, Names, Section, Share, Whole
from signoff._policy.rules import Policy, RuleAction
from signoff._policy.totals import EarlierCall

_MOST_EARLIER = 10_000


class _Keys(Section):
    model_config = ConfigDict(coerce_numbers_to_str=True)


class _Earlier(_Keys):
    tool: Name | None = None
    args: dict[str, Any] = {}
    times: Whole = 1


class _Case(_Keys):
    name: Name | None = None
    tool: Name
    args: dict[str, Any] = {}
    agent: Name | None = None
    ancestors: Names = []
    goal: str | None = None
    requested_by: Name | None = None
    context: dict[str, Any] = {}
    confidence: Share | None = None
    risk: Share | None = None
    reason: str | None = None
    result: Any = None
    earlier: list[_Earlier] = []
    step: Whole | None = None
    elapsed: Length = timedelta()
    expect: Annotated[RuleAction, Keyword]
    rules: Names = []
    stages: Names = []


class _File(_Keys):
    cases: Annotated[list[_Case], Field(min_length=1)]


@dataclass(frozen=True)
class Result:
    name: str
    line: int
    problems: list[str]
    """Empty if it passed."""
    rules: list[str]
    reason: str
    unevaluable: bool


def run(policy: Policy, path: str | os.PathLike[str]) -> list[Result]:
    source = document.parse(text_files.read_text(path), os.fspath(path), typed=True)
    cases = fields.validated(source, _File).cases
    names = [*(rule.name for rule in policy.rules), "default"]
    for index, case in enumerate(cases):
        for name in set(case.rules).difference(names):
            fix = document.suggest(name, names, "The rules are")
            source.note(("cases", index, "rules"), f"the policy has no rule `{name}`. {fix}")
        if sum(each.times for each in case.earlier) > _MOST_EARLIER:
            text = f"this is over the limit of {_MOST_EARLIER:,} earlier calls. Lower `times`."
            source.note(("cases", index, "earlier"), text)
    source.raise_errors()
    return [
        _run_case(policy, case, source.lines.get(("cases", index), 1))
        for index, case in enumerate(cases)
    ]


def _run_case(policy: Policy, case: _Case, line: int) -> Result:
    earlier = [
        call
        for each in case.earlier
        for call in [EarlierCall(each.tool or case.tool, case.agent, each.args)] * each.times
    ]
    about = case.model_dump(include={"agent", "goal", "requested_by", "context"})
    call = PastCall(
        run=PastRun(id="test", conversation="test", **about),
        step=case.step or len(earlier) + 1,
        tool=ToolSpec(name=case.tool),
        **case.model_dump(include={"args", "result", "confidence", "reason"}),
    )
    past = GivenPast(
        agents_above=case.ancestors,
        conversation_id="test",
        in_run=earlier,
        in_conversation=earlier,
        of_tool=[each for each in earlier if each.tool == case.tool][-novelty.REMEMBERED :],
        words="",
        age=(call.step, case.elapsed),
        given_risk=case.risk,
    )
    got, given, problems = dry_run.outcome(policy, call, past), case.model_fields_set, []
    if got.action != case.expect:
        problems.append(f"expected {case.expect}, but it is {got}")
    if "rules" in given and set(got.rules) != set(case.rules):
        problems.append(
            f"expected the rules {_listed(case.rules)}, but they are {_listed(got.rules)}"
        )
    if "stages" in given and got.groups != case.stages:
        problems.append(
            f"expected the stages {_listed(case.stages)}, but they are {_listed(got.groups)}"
        )
    return Result(
        name=case.name or case.tool,
        line=line,
        problems=problems,
        rules=got.rules,
        reason=" ".join(finding.text for finding in got.findings) or "No rule matches.",
        unevaluable=any(finding.code == "unevaluable" for finding in got.findings),
    )


def _listed(names: list[str]) -> str:
    return f"[{', '.join(names)}]"
