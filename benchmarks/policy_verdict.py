"""How long the policy takes to judge one call, with no store.

The policy has 200 rules, each with a condition, and 10 of them name the tool. A verdict is timed
from the call's arguments to its terms, with the words that a review would show. In the usual case
two of the ten fire. For scale, the same ten conditions are also given to CEL alone.
"""

import time
from datetime import timedelta

import common
from cel_expr_python import cel

from signoff._core.calls import ToolSpec
from signoff._policy import facts, loading, verdict
from signoff._policy.dry_run import GivenPast, PastRun

LIMITS = [1000 * n for n in range(1, 11)]
RUN = PastRun(id="r", agent="support", context={"region": "EU"})
TOOL = ToolSpec(name="refund")


def policy():
    rules = [
        f"  - {{tools: {tool}, when: args.amount > {limit}, action: review, reviewers: g{limit}}}"
        for tool in ["refund", *(f"tool_{n}_*" for n in range(19))]
        for limit in LIMITS
    ]
    groups = [f"  g{limit}: []" for limit in LIMITS]
    return loading.load("\n".join(["groups:", *groups, "rules:", *rules]), "policy").policy


def median_ms(work, rounds=3000):
    took = []
    for _ in range(rounds):
        began = time.perf_counter()
        work()
        took.append(1000 * (time.perf_counter() - began))
    return common.percentile(took, 0.5)


def main():
    common.parser(__doc__, stores=()).parse_args()
    rules = policy()
    assert len(rules.rules) == 200
    past = GivenPast(
        agents_above=[],
        conversation_id=None,
        in_run=[],
        in_conversation=[],
        of_tool=[],
        words="",
        age=(1, timedelta()),
    )

    def judge(amount):
        args = {"order_id": "A1", "amount": amount, "note": "Arrived broken"}
        case = facts.Case(policy=rules, tool=TOOL, args=args, run=RUN, step=1, past=past)
        return verdict.before_call(case).approval

    env = cel.NewEnv(variables={"args": cel.Type.DYN})
    programs = [env.compile(f"args.amount > {limit}") for limit in LIMITS]
    peer = median_ms(lambda: [p.eval(data={"args": {"amount": 25}}).value() for p in programs])
    common.report("ten conditions in CEL alone, median", peer, "ms")
    for amount, fired in ((25, 0), (2500, 2), (25_000, 10)):
        terms = judge(amount)
        assert len(terms.findings if terms else []) == fired
        took = median_ms(lambda amount=amount: judge(amount))
        common.report(f"verdict where {fired} rules fire, median", took, "ms", at_most=0.3)
        common.report("  against CEL alone", took / peer, "times")
    common.finish()


if __name__ == "__main__":
    main()
