"""Requesting and completing a call, together with what the caller's session sends along.

Transactions are most of a call's cost, so a `SessionContext` lets one transaction do what would
otherwise take up to three. This module only combines operations, and adds no rule of its own.
"""

from contextlib import suppress
from typing import Any

from signoff._core.calls import Call, CallResponse, Lease, Proposal, RunOptions, SessionContext
from signoff._core.errors import Cancelled, Conflict, Paused
from signoff._core.history import Reply
from signoff._runs import agents, calls, leases
from signoff._store.transaction import Tx


def request(
    tx: Tx,
    run: RunOptions,
    proposal: Proposal,
    claim: Lease | None = None,
    context: SessionContext | None = None,
) -> CallResponse:
    """Record a call or find it again. With `claim`, also start it if nothing stops it."""
    if context is None:
        return CallResponse(call=calls.request(tx, run, proposal, None, claim))
    if context.reply:
        _add_reply(tx, run.id, context.lease, context.reply, proposal.key)
    call = calls.request(tx, run, proposal, context.lease, claim)
    # If a rewind has changed the tool, the caller has to stay and request that one.
    if context.leave_if_waiting and call.status == "waiting" and call.tool == proposal.tool.name:
        leases.release(tx, leases.lock_with_lease(tx, run.id, context.lease), "paused")
        return CallResponse(call=call, run=agents.unless_due(tx, run.id))
    return _with_history(tx, call, context)


def complete(
    tx: Tx,
    run_id: str,
    number: int | None,
    token: str | None,
    result: Any,
    lost: str | None = None,
    result_type: str | None = None,
    native: Any = None,
    context: SessionContext | None = None,
) -> CallResponse:
    """Record a call's result. `lost` says why there is none to store, although the call ran."""
    call = calls.complete(tx, run_id, number, token, result, lost, result_type, native)
    return _with_history(tx, call, context)


def _add_reply(tx: Tx, run_id: str, lease: Lease, reply: Reply, call_key: str) -> None:
    """The call's key assumes that the reply becomes the next step. If it cannot, store nothing."""
    run = leases.lock_with_lease(tx, run_id, lease)
    if run.steps == reply.seen and not (run.held or run.ended):
        agents.add_reply(tx, run, reply)
    elif tx.steps.by_key(run_id, call_key) is None:  # If it exists, this request is a resend.
        raise Conflict(f"Run {run_id!r} has changed since step {reply.seen}.")


def _with_history(tx: Tx, call: Call, context: SessionContext | None) -> CallResponse:
    history = None
    if context and context.history_from and call.ended:
        with suppress(Paused, Cancelled):  # A hold or a lost lease must not undo the outcome.
            history = agents.read_history(tx, call.run_id, context.lease, context.history_from)
    return CallResponse(call=call, history=history)
