"""What the store knows of the time before a call. Each answer is fetched when it is asked for."""

from collections.abc import Hashable, Sequence
from datetime import timedelta
from decimal import Decimal
from functools import reduce

from signoff._advice import reviewed_calls, risk_scores
from signoff._core.calls import Meaning
from signoff._core.forks import cached_property
from signoff._core.state import RunState, StepRow
from signoff._core.values import Args
from signoff._policy import facts, novelty
from signoff._policy.facts import Scope
from signoff._policy.totals import EarlierCall, Measure
from signoff._reviews import running_totals
from signoff._reviews.past_call_queries import PastCallQueries
from signoff._reviews.run_trees import Position, RunTree
from signoff._store.transaction import Tx


def earlier(tx: Tx) -> PastCallQueries:
    return PastCallQueries(tx.connection)


class StoredPast:
    """The policy's `Past`, for a call in the store."""

    keeps_totals = True

    def __init__(self, tx: Tx, run: RunState, step: StepRow) -> None:
        self._tx, self._run, self._step = tx, run, step
        self._trees: dict[Scope, RunTree] = {}
        self._calls: dict[Scope, list[EarlierCall]] = {}

    def ancestors(self) -> list[str]:
        return [run.agent or "" for run in self._run_and_parents[:0:-1]]

    def conversation(self) -> str | None:
        return next((run.conversation for run in self._run_and_parents if run.conversation), None)

    def calls(self, scope: Scope) -> Sequence[EarlierCall]:
        if scope not in self._calls:
            id = self._run.id, self._step.number
            self._calls[scope] = [
                call
                for position, started, call in self._tree(scope).calls()
                if position.id != id and (started or position < (self._step.created_at, id))
            ]
        return self._calls[scope]

    def sums(self, scope: Scope, measure: Measure, names: Sequence[Hashable]) -> list[Decimal]:
        position = Position(self._step.created_at, (self._run.id, self._step.number))
        return running_totals.sums(self._tree(scope), position, measure, names)

    def recent_profiles(self) -> Sequence[novelty.Profile]:
        tool, tenant = self._step.tool or "", self._run.tenant
        found = self._queries.arguments(tool, tenant, self._step.created_at, novelty.REMEMBERED)
        calls = [(run_id, number) for run_id, number, _ in found]
        meanings = reviewed_calls.store(self._tx).meanings(calls) if self.meaning() else {}
        return [novelty.profile(row.args, meanings.get(tuple(row[:2]))) for row in found]

    def meaning(self) -> Meaning | None:
        call = self._run.id, self._step.number
        return reviewed_calls.store(self._tx).meanings([call]).get(call)

    def risk(self, args: Args) -> float | None:
        return risk_scores.of_call(self._tx, self._run, self._step, args)[0]

    def last_words(self) -> str:
        return reduce(
            facts.words_after, self._queries.messages(self._run.id, self._step.number), ""
        )

    def since_checkpoint(self, rule: str) -> tuple[int, timedelta]:
        number, at = 0, self._run.created_at
        for approval in self._queries.approvals(self._run.id, self._step.number):
            if any(finding.rule == rule for finding in approval.requirements.findings):
                number, at = approval.step, approval.closed_at
                break
        # Counted up to the call's own time, so no checkpoint falls due while the call waits.
        return self._step.number - number, self._step.created_at - at

    def _tree(self, scope: Scope) -> RunTree:
        conversation = self.conversation() if scope == "conversation" else None
        scope = "conversation" if conversation else "run"
        if scope not in self._trees:
            id = conversation or self._run_and_parents[-1].id
            self._trees[scope] = RunTree(self._tx, scope, id)
        return self._trees[scope]

    @cached_property
    def _queries(self) -> PastCallQueries:
        self._tx.flush()
        return earlier(self._tx)

    @cached_property
    def _run_and_parents(self) -> list[RunState]:
        """This run, then each run above it."""
        runs = [self._run]
        while runs[-1].parent_id and (parent := self._tx.runs.get(runs[-1].parent_id)):
            runs.append(parent)
        return runs
