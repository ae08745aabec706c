"""Replays past calls through a policy, and through the current one for comparison."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import timedelta
from typing import get_args

from signoff._core import tenants
from signoff._core.calls import FINAL_ANSWER
from signoff._policy import dry_run, facts, novelty
from signoff._policy.dry_run import GivenPast, Outcome, PastCall, PastRun
from signoff._policy.rules import Policy, RuleAction
from signoff._policy.totals import EarlierCall


def _by_action() -> dict[str, int]:
    return dict.fromkeys(get_args(RuleAction), 0)


@dataclass
class RuleCount:
    name: str
    action: str
    calls: int | None = 0
    """None for a periodic sample, which takes a fixed number of calls."""
    unevaluable: int = 0
    wrong: int = 0


@dataclass
class Labelled:
    """Counts the calls that a person reviewed. `stopped` ones would be denied or need approval."""

    calls: int = 0
    stopped: int = 0
    wrong: int = 0
    wrong_stopped: int = 0


@dataclass
class Change:
    before: str
    after: str
    example: str
    calls: int = 0


@dataclass
class Report:
    runs: int = 0
    runs_asked: int = 0
    """The runs that would wait for a person at least once."""
    calls: dict[str, int] = field(default_factory=_by_action)
    answers: dict[str, int] = field(default_factory=_by_action)
    rules: list[RuleCount] = field(default_factory=list)
    labelled: Labelled = field(default_factory=Labelled)
    changes: list[Change] | None = None
    """None if there was no policy to compare with."""


def simulate(policy: Policy, calls: Iterable[PastCall], current: Policy | None = None) -> Report:
    report, player, other = Report(), _Replay(policy), current and _Replay(current)
    rules = {r.name: RuleCount(r.name, r.action, None if r.count else 0) for r in policy.rules}
    changes: dict[tuple[str, str], Change] = {}
    asked: dict[str, bool] = defaultdict(bool)
    for call in calls:
        now, is_answer = player.play(call), call.tool.name == FINAL_ANSWER
        (report.answers if is_answer else report.calls)[now.action] += 1
        asked[call.run.id] |= now.action in ("review", "verify")
        _count_rules(rules, call, now)
        if call.wrong is not None and not is_answer:
            stopped = now.action in ("deny", "review")
            report.labelled.calls += 1
            report.labelled.stopped += stopped
            report.labelled.wrong += call.wrong
            report.labelled.wrong_stopped += stopped and call.wrong
        if other and (before := str(other.play(call))) != (after := str(now)):
            example = f"{call.tool.name}, {call.place}"
            changes.setdefault((before, after), Change(before, after, example)).calls += 1
    report.runs, report.runs_asked = len(asked), sum(asked.values())
    report.rules = list(rules.values())
    if other:
        report.changes = sorted(changes.values(), key=lambda change: -change.calls)
    return report


def _count_rules(rules: dict[str, RuleCount], call: PastCall, outcome: Outcome) -> None:
    fired = {finding.rule: finding.action or "" for finding in outcome.findings}
    if not fired and call.tool.name != FINAL_ANSWER:
        fired = {"default": "allow"}
    broken = Counter(each.rule for each in outcome.findings if each.code == "unevaluable")
    for name, action in fired.items():
        count = rules.setdefault(name, RuleCount(name, action))
        count.calls = (count.calls or 0) + 1
        count.unevaluable += broken[name]
        count.wrong += bool(call.wrong)


class _Replay:
    """Tracks the history that one policy would have produced, in which denied calls never ran."""

    def __init__(self, policy: Policy) -> None:
        self._policy = policy
        self._runs: dict[str, PastRun] = {}
        self._made: dict[tuple[str, str], list[EarlierCall]] = defaultdict(list)
        self._latest: dict[tuple[str, str | None], deque[EarlierCall]] = {}
        self._checkpoints: dict[str, dict[str, tuple[int, timedelta]]] = {}

    def play(self, call: PastCall) -> Outcome:
        run = self._runs[call.run.id] = call.run
        line = [run]
        while parent := self._runs.get(line[-1].parent_id or ""):
            line.append(parent)
        conversation = next((each.conversation for each in line if each.conversation), None)
        in_run = self._made["run", line[-1].id]
        of_tool = self._latest.setdefault(
            (call.tool.name, tenants.of(run.context)), deque(maxlen=novelty.REMEMBERED)
        )
        past = GivenPast(
            agents_above=[each.agent or "" for each in line[:0:-1]],
            conversation_id=conversation,
            in_run=in_run,
            in_conversation=self._made["conversation", conversation] if conversation else in_run,
            of_tool=of_tool,
            words=call.words,
            age=(
                call.step,
                call.at - run.created_at if call.at and run.created_at else timedelta(),
            ),
            checkpoints=self._checkpoints.get(run.id, {}),
            given_risk=call.risk,
        )
        outcome = dry_run.outcome(self._policy, call, past)
        if outcome.action != "deny" and call.ran_with is not None:
            made = EarlierCall(
                call.tool.name, run.agent, facts.comparable(call.tool, call.ran_with)
            )
            in_run.append(made)
            if conversation:
                self._made["conversation", conversation].append(made)
            of_tool.append(made)
            for finding in outcome.findings:
                if finding.code.startswith("checkpoint"):
                    self._checkpoints.setdefault(run.id, {})[finding.rule] = past.age
        return outcome
