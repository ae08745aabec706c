"""Periodic samples, such as 20 of yesterday's calls each day."""

from datetime import datetime

from signoff._core.reviewing import ReviewRequirements
from signoff._policy import periods, rules, verdict
from signoff._policy.rules import Rule
from signoff._reviews import cases, opening, past_calls
from signoff._store import find, policies
from signoff._store.marks import Marks
from signoff._store.operations import Transactions
from signoff._store.transaction import Tx

_MOST_MISSED = 31

Pick = tuple[str, int, ReviewRequirements]


def take_due(service: Transactions) -> int:
    """Open the samples of each period that has ended, once, and return how many there were."""
    # Choosing can read a whole day's calls, so it holds no lock.
    return sum(
        service.write(_open, rule, end, service.peek(_choose, rule, start, end))
        for rule, start, end in service.peek(_due)
    )


def _due(tx: Tx) -> list[tuple[Rule, datetime, datetime]]:
    """Oldest first. A new rule begins with the period that has just ended."""
    policy, due = policies.current(tx), []
    for rule in policy.rules:
        if rule.count and rule.period:
            mark = Marks(tx.connection).read(_mark(rule))
            end = periods.start_of(tx.now, rule.period, policy.timezone)
            for _ in range(_MOST_MISSED if mark else 1):
                if mark and end <= datetime.fromisoformat(mark):
                    break
                start = periods.before(end, rule.period, policy.timezone)
                due.append((rule, start, end))
                end = start
    return due[::-1]


def _choose(tx: Tx, rule: Rule, start: datetime, end: datetime) -> list[Pick]:
    store = past_calls.earlier(tx)
    names = [name for name in store.tool_names() if rules.fits(name, rule.tools)]
    calls = sorted(store.done(names, start, end), key=lambda c: verdict.draw(f"{c[0]}/{c[1]}"))
    how = f" as one of up to {rule.count} calls from the period before {end:%Y-%m-%d %H:%M} UTC"
    seen = {"count": rule.count, "start": start.isoformat(), "end": end.isoformat()}
    picks: list[Pick] = []
    for run_id, number in calls:
        run, step = find.run(tx, run_id, lock=False), find.step(tx, run_id, number)
        covered = rule.covers(step.tool or "", run.agent) and not run.erased_at
        if covered and not store.was_looked_at(run_id, number):
            case = cases.of(tx, run, step, result=step.result)
            match = verdict.sampled(case, rule, "periodic", how, seen)
            if match and (requirements := verdict.requirements(case, [match])):
                picks.append((run_id, number, requirements))
            if len(picks) == rule.count:
                break
    return picks


def _open(tx: Tx, rule: Rule, end: datetime, picks: list[Pick]) -> int:
    mark = Marks(tx.connection).lock(_mark(rule))
    if mark and end <= datetime.fromisoformat(mark):
        return 0  # Another process was quicker.
    Marks(tx.connection).write(_mark(rule), end.isoformat())
    for run_id, number, requirements in sorted(picks, key=lambda pick: pick[:2]):
        run, step = find.run(tx, run_id), find.step(tx, run_id, number)
        if not run.erased_at:
            opening.open_review(tx, run, step, "sample", requirements, result=step.result)
    return len(picks)


def _mark(rule: Rule) -> str:
    return f"sample:{rule.name}"
