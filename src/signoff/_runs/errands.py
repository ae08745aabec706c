"""Operations that an agent would otherwise make one straight after another, in one transaction."""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING, Any

from signoff._core.calls import Call, Lease, Proposal, RunOptions
from signoff._core.errors import Cancelled, Conflict, Paused
from signoff._core.history import History
from signoff._core.records import Message, Run
from signoff._runs import agents, calls, leases

if TYPE_CHECKING:
    from signoff._store.transaction import Tx


def reply_and_request(
    tx: Tx,
    origin: RunOptions,
    lease: Lease,
    seen: int,
    message: Message,
    secrets: list[str],
    proposal: Proposal,
    claim: Lease,
    leaves: bool,
) -> tuple[Call, Run | None]:
    """Store a reply and request its one call. If that has to wait and it `leaves`, pause the run.

    If anything has happened since step `seen`, nothing is stored: take the steps one by one.
    """
    tx.steps.foresee_key(origin.id, proposal.key)
    run = leases.fenced(tx, origin.id, lease)
    if run.steps == seen and not (run.held or run.ended):
        agents.add_reply(tx, run, seen, message, secrets)
    elif tx.steps.by_key(run.id, proposal.key) is None:  # Else this is sent a second time.
        raise Conflict(f"Run {run.id!r} has moved on since step {seen}.")
    call = calls.request(tx, origin, proposal, lease, claim)
    if not (leaves and call.status == "waiting"):
        return call, None
    leases.leave(tx, run.id, lease, "paused")
    return call, agents.unless_due(tx, run.id)


def complete_and_recall(
    tx: Tx,
    run_id: str,
    number: int | None,
    token: str | None,
    result: Any,
    lost: str | None,
    lease: Lease,
    first: int,
) -> tuple[Call, History | None]:
    """Record a result, and read the history from step `first` on if the agent can go on."""
    call = calls.complete(tx, run_id, number, token, result, lost)
    if call.status == "done":
        with suppress(Paused, Cancelled):  # Neither may cost the result its commit.
            return call, agents.recall(tx, run_id, lease, first)
    return call, None
