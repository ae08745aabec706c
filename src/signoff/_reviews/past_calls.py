"""What the store holds of the time before a call. Each answer is fetched when first asked for."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import timedelta
from functools import reduce
from typing import TYPE_CHECKING

from signoff._core.calls import Meaning
from signoff._core.forks import cached_property
from signoff._core.state import RunRow, StepRow
from signoff._core.values import Args
from signoff._policy import facts, novelty
from signoff._policy.facts import Precedent, Scope

if TYPE_CHECKING:
    from signoff._advice.queries import JudgedCalls
    from signoff._reviews.past_call_queries import Earlier
    from signoff._store.transaction import Tx


def earlier(tx: Tx) -> Earlier:
    from signoff._reviews.past_call_queries import Earlier

    return tx.part(Earlier)


class StoredPast:
    def __init__(self, tx: Tx, run: RunRow, step: StepRow) -> None:
        self._tx, self._run, self._step = tx, run, step
        self._calls: dict[Scope, list[Precedent]] = {}

    def ancestors(self) -> list[str]:
        return [run.agent or "" for run in self._line[:0:-1]]

    def conversation(self) -> str | None:
        return next((run.conversation for run in self._line if run.conversation), None)

    def calls(self, scope: Scope) -> Sequence[Precedent]:
        if scope not in self._calls:
            tx, step = self._tx, self._step
            conversation = self.conversation() if scope == "conversation" else None
            id = conversation or self._line[-1].id
            # Two runs that each saw a total without the other's call would both stay under it.
            self._store.take_turns(id)
            place = (step.created_at, step.run_id, step.number)
            self._calls[scope] = [
                Precedent(tool.name, row.agent, facts.comparable(tool, row.args))
                for row in self._store.calls(id, conversation=conversation is not None)
                if (row.run_id, row.number) != place[1:]
                and (row.starts or (row.created_at, row.run_id, row.number) < place)
                and (tool := tx.tools.get(row.tool_id))
            ]
        return self._calls[scope]

    def precedents(self) -> Sequence[Precedent]:
        tool = self._step.tool or ""
        found = self._store.arguments(tool, self._step.created_at, novelty.REMEMBERED)
        calls = [(run_id, number) for run_id, number, _ in found]
        meant = self._hindsight.meanings(calls) if self.meaning() else {}
        return [Precedent(tool, None, row.args, meant.get(tuple(row[:2]))) for row in found]

    def meaning(self) -> Meaning | None:
        call = self._run.id, self._step.number
        return self._hindsight.meanings([call]).get(call)

    def risk(self, args: Args) -> float | None:
        from signoff._advice import risk_scores  # It reads the policy, which reads this.

        return risk_scores.of_call(self._tx, self._run, self._step, args)[0]

    def last_words(self) -> str:
        return reduce(facts.words_after, self._store.messages(self._run.id, self._step.number), "")

    def since_checkpoint(self, rule: str) -> tuple[int, timedelta]:
        number, at = 0, self._run.created_at
        for approval in self._store.approvals(self._run.id, self._step.number):
            if any(finding.rule == rule for finding in approval.requirements.findings):
                number, at = approval.step, approval.closed_at
                break
        # Up to the call's own time, so that one does not fall due while it waits for people.
        return self._step.number - number, self._step.created_at - at

    @cached_property
    def _store(self) -> Earlier:
        for part in (self._tx.runs, self._tx.steps, self._tx.reviews):
            part.flush()
        return earlier(self._tx)

    @cached_property
    def _hindsight(self) -> JudgedCalls:
        from signoff._advice.queries import JudgedCalls

        return self._tx.part(JudgedCalls)

    @cached_property
    def _line(self) -> list[RunRow]:
        """This run, then each above it."""
        line = [self._run]
        while line[-1].parent_id and (parent := self._tx.runs.get(line[-1].parent_id)):
            line.append(parent)
        return line
