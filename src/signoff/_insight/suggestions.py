"""Suggests changes to the policy, based on the decisions so far. A person applies them."""

import logging
from collections import defaultdict
from collections.abc import Iterator, Sequence

from signoff._advice import reviewed_calls
from signoff._advice.reviewed_calls import ReviewedCall
from signoff._core import tenants
from signoff._core.errors import Invalid
from signoff._core.insight import Impact, Suggestion
from signoff._insight import patterns, tuning
from signoff._insight.tuning import Amendment, Proposal
from signoff._policy import simulation
from signoff._policy.dry_run import PastCall
from signoff._policy.rules import Policy
from signoff._publishing import publishing, recordings
from signoff._store import policies
from signoff._store.transaction import Tx

log = logging.getLogger("signoff")

_MOST_DECISIONS, _MOST_RUNS = 10_000, 1000


def of(tx: Tx) -> list[Suggestion]:
    cases = reviewed_calls.from_rows(
        tx, reviewed_calls.store(tx).latest(_MOST_DECISIONS, requirements=True)
    )
    policy = policies.stored(tx)
    proposals = list(_proposals(policy, cases, reviewed_calls.store(tx).has_tenants()))
    calls: list[PastCall] = []
    after = (
        reviewed_calls.store(tx).seq_before_latest_runs(_MOST_RUNS)
        if any(a for _, a in proposals)
        else None
    )
    while after is not None:
        found, after = recordings.page(tx, after, None, policy.reads_risk)
        calls += found
    now = simulation.simulate(policy, calls)
    return [_with_diff(tx, s, change, calls, now) if change else s for s, change in proposals]


def _proposals(policy: Policy, cases: Sequence[ReviewedCall], apart: bool) -> Iterator[Proposal]:
    """One tenant's decisions are no evidence about another's calls, so each has its own."""
    by_tenant: defaultdict[str | None, list[ReviewedCall]] = defaultdict(list)
    for case in cases:
        by_tenant[case.tenant].append(case)
    for tenant, own in by_tenant.items():
        only = tenants.condition(tenant) if apart else None
        noticed = ((each, None) for each in (*patterns.parameters(own), *patterns.reasons(own)))
        tuned = [*tuning.tighten(policy, own, only), *tuning.loosen(policy, own, only)]
        for found, change in (*tuned, *noticed):
            text = f"For the tenant {tenant}: {found.text}" if tenant else found.text
            yield found.model_copy(update={"tenant": tenant, "text": text}), change


def _with_diff(
    tx: Tx,
    suggestion: Suggestion,
    change: Amendment,
    calls: Sequence[PastCall],
    now: simulation.Report,
) -> Suggestion:
    from ruamel.yaml.error import YAMLError

    from signoff._insight import policy_edits
    from signoff._policy import loading

    published = publishing.current(tx)
    source = published.source if published else ""
    try:
        text = policy_edits.amended(source, policies.stored(tx), change)
        new: Policy = loading.load(text, "The suggested policy").policy
    except (YAMLError, Invalid, LookupError):
        log.exception("A suggestion could not be written into the policy's file.")
        return suggestion
    then = simulation.simulate(new, calls)
    effect = Impact(
        calls=sum(now.calls.values()) + sum(now.answers.values()),
        asked=(_count(now, "review", "verify"), _count(then, "review", "verify")),
        sampled=(_count(now, "sample"), _count(then, "sample")),
    )
    made = {"diff": policy_edits.diff(source, text), "policy": text, "effect": effect}
    return suggestion.model_copy(update=made)


def _count(report: simulation.Report, *actions: str) -> int:
    return sum(report.calls[each] + report.answers[each] for each in actions)
