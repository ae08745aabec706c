"""Reviewers' recent corrections, which an agent can be told about in its prompt."""

from signoff._advice import reviewed_calls
from signoff._core.insight import Correction
from signoff._store import find
from signoff._store.transaction import Tx

_LOOKED_AT = 200


def recent(tx: Tx, run_id: str, tools: list[str], count: int) -> list[Correction]:
    """Up to `count` for each tool, from the agent's other runs for the same tenant.

    Each has an edit or a comment.
    """
    run, found = find.run(tx, run_id, lock=False), []
    for tool in tools:
        rows = reviewed_calls.store(tx).latest(
            _LOOKED_AT, tx.caller, tool=tool, agent=run.agent, tenant=run.tenant
        )
        found += [
            Correction(
                tool=tool,
                verdict=case.verdict,
                proposed={name: case.proposed.get(name) for name in case.changed},
                changed={name: case.args.get(name) for name in case.changed},
                comment=case.comment,
            )
            for case in reviewed_calls.from_rows(tx, rows)
            if case.wrong and case.run_id != run_id and (case.changed or case.comment)
        ][:count]
    return found
