"""Asks a policy about a call without making it, for a test case or a simulation."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from decimal import Decimal
from typing import Any

from signoff._core.calls import Checks, ToolSpec
from signoff._core.records import Finding, Stage
from signoff._core.values import Args
from signoff._policy import facts, novelty, verdict
from signoff._policy.facts import Case, Scope
from signoff._policy.rules import Policy, RuleAction
from signoff._policy.totals import EarlierCall, Measure, Totals


@dataclass(frozen=True, kw_only=True)
class PastRun:
    id: str
    agent: str | None = None
    goal: str | None = None
    conversation: str | None = None
    requested_by: str | None = None
    parent_id: str | None = None
    context: dict[str, Any] = field(default_factory=dict)
    created_at: datetime | None = None


@dataclass(frozen=True, kw_only=True)
class PastCall:
    run: PastRun
    step: int
    tool: ToolSpec
    args: Args
    """As the agent proposed them."""
    ran_with: Args | None = None
    """The arguments that it ran with, or None if a person kept it from running."""
    has_result: bool = True
    result: Any = None
    confidence: float | None = None
    risk: float | None = None
    reason: str | None = None
    words: str = ""
    checks: Checks | None = None
    at: datetime | None = None
    seed: str | None = None
    """The seed of the sampling draw. With None, every sampling rule takes the call."""
    wrong: bool | None = None
    """Whether a reviewer found it wrong, or None if nobody reviewed it."""
    place: str = ""


@dataclass(frozen=True, kw_only=True)
class GivenPast:
    """The policy's `Past`, from values that the caller supplies."""

    agents_above: list[str]
    conversation_id: str | None
    in_run: Sequence[EarlierCall]
    in_conversation: Sequence[EarlierCall]
    of_tool: Sequence[EarlierCall]
    words: str
    age: tuple[int, timedelta]
    """The steps and the time since the run began."""
    checkpoints: Mapping[str, tuple[int, timedelta]] = field(default_factory=dict)
    """The run's age at each rule's last checkpoint."""
    given_risk: float | None = None
    keeps_totals = False

    def ancestors(self) -> list[str]:
        return self.agents_above

    def conversation(self) -> str | None:
        return self.conversation_id

    def calls(self, scope: Scope) -> Sequence[EarlierCall]:
        return self.in_run if scope == "run" else self.in_conversation

    def sums(self, scope: Scope, measure: Measure, names: Sequence[Hashable]) -> list[Decimal]:
        return Totals(measure, enumerate(self.calls(scope))).read(names)

    def recent_profiles(self) -> Sequence[novelty.Profile]:
        return [call.profile for call in self.of_tool]

    def meaning(self) -> None:
        return None

    def risk(self, args: Args) -> float | None:
        return self.given_risk

    def last_words(self) -> str:
        return self.words

    def since_checkpoint(self, rule: str) -> tuple[int, timedelta]:
        steps, time = self.checkpoints.get(rule, (0, timedelta()))
        return self.age[0] - steps, self.age[1] - time


@dataclass(frozen=True)
class Outcome:
    """`action` is the strictest thing that happens to the call, and `stages` belong to it."""

    action: RuleAction
    findings: list[Finding]
    stages: list[Stage]

    @property
    def rules(self) -> list[str]:
        return list(dict.fromkeys(finding.rule for finding in self.findings))

    @property
    def groups(self) -> list[str]:
        return [name for stage in self.stages if (name := stage.via or stage.reviewers)]

    def __str__(self) -> str:
        who = [
            (stage.via or stage.reviewers or "anyone") + f" ({stage.quorum})" * (stage.quorum != 1)
            for stage in self.stages
            if stage != Stage()
        ]
        return self.action + (f" by {', then '.join(who)}" if who else "")


def outcome(policy: Policy, call: PastCall, past: GivenPast) -> Outcome:
    """What the gate would do, if people approved every review."""

    def case(result: Any) -> Case:
        return Case(
            policy=policy,
            tool=call.tool,
            args=call.args,
            run=call.run,
            step=call.step,
            past=past,
            confidence=call.confidence,
            reason=call.reason,
            result=result,
            checks=call.checks,
        )

    before, after = case(facts.NO_RESULT), case(call.result)
    decided = verdict.before_call(before)
    if decided.denials:
        return Outcome("deny", decided.denials, [])
    verification = verdict.verification(after) if call.has_result else None
    sample = verdict.sampling(after, call.seed) if call.has_result and not verification else None
    found = [
        each
        for requirements in (decided.approval, verification, sample)
        if requirements
        for each in requirements.findings
    ]
    if decided.approval:
        return Outcome("review", found, decided.approval.stages)
    found += [finding for _, each in verdict.matches(before, "allow") for finding in each]
    if requirements := verification or sample:
        return Outcome("verify" if verification else "sample", found, requirements.stages)
    return Outcome("allow", found, [])
