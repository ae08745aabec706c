"""Grants: a person's consent in advance, which stands in for the approval of waivable rules."""

from __future__ import annotations

import secrets
from datetime import timedelta
from typing import TYPE_CHECKING

from signoff._core import clock, values
from signoff._core.errors import Forbidden, Invalid, NotFound
from signoff._core.people import folded
from signoff._core.policy import Grant, GrantStatus
from signoff._core.reviewing import Actor
from signoff._core.state import GrantRow, RunRow, StepRow
from signoff._policy import conditions, verdict
from signoff._policy.facts import Case
from signoff._store import find

if TYPE_CHECKING:
    from signoff._grants.queries import Grants
    from signoff._store.transaction import Tx

MOST_USES = 10_000


def create(
    tx: Tx,
    tool: str,
    conversation: str,
    when: str | None,
    uses: int,
    valid_for: timedelta,
    by: Actor,
    comment: str | None = None,
) -> Grant:
    if type(uses) is not int or not 1 <= uses <= MOST_USES:
        raise Invalid(f"`uses` is {uses!r}. Give a whole number from 1 to {MOST_USES:,}.")
    if (when := values.text(when, "the condition", tx.limits)) is not None:
        conditions.condition(when)
    state = tx.state.lock()
    row = GrantRow(
        id=secrets.token_hex(8),
        tool=values.name(tool, "A grant's tool"),
        conversation=values.name(conversation, "A grant's conversation"),
        condition=when,
        uses=uses,
        actor=values.name(by.name, "The person who grants (`by`)"),
        comment=values.text(comment, "the comment", tx.limits) or None,
        created_at=tx.now,
        expires_at=tx.now + clock.duration(valid_for, "`valid_for`"),
    )
    grant = _view(tx, _grants(tx).add(row))
    requirements = grant.model_dump(include={"tool", "conversation", "when", "uses", "expires_at"})
    tx.emit(
        state,
        "grant.created",
        by=by.name,
        grant=row.id,
        comment=row.comment,
        via=by.via,
        **requirements,
    )
    return grant


def revoke(tx: Tx, id: str, by: Actor) -> Grant:
    """Revoking one that has ended already is harmless."""
    values.name(by.name, "The person who revokes (`by`)")
    state, row = tx.state.lock(), _find(tx, id, lock=True)
    if folded(by.name) != folded(row.actor) and not by.admin:
        raise Forbidden(f"Only {row.actor}, who made grant {id}, or an admin can revoke it.")
    if row.revoked_by is None:
        row.revoked_by = by.name
        tx.emit(state, "grant.revoked", by=by.name, grant=id, used=row.used, via=by.via)
    return _view(tx, row)


def active_of(tx: Tx, person: str) -> list[GrantRow]:
    """A person's active grants."""
    active = _grants(tx).page(tx.now, status="active", after=0, limit=None)
    return [row for row in active if folded(row.actor) == folded(person)]


def page(
    tx: Tx,
    status: str | None,
    conversation: str | None,
    tool: str | None,
    limit: int,
    after: str | None,
    made_by: str | None = None,
) -> list[Grant]:
    find.check_page(limit, conversation=conversation, tool=tool)
    status = find.choice(status, "status", GrantStatus)
    if tx.caller and not tx.caller.sees_all:
        made_by = tx.caller.name
    start = 0 if after is None else _find(tx, after, lock=False).seq or 0
    equal = {"conversation": conversation, "tool": tool, "actor": made_by}
    rows = _grants(tx).page(tx.now, status=status, after=start, limit=limit, **equal)
    return [_view(tx, row) for row in rows]


def covering(tx: Tx, step: StepRow, case: Case) -> GrantRow | None:
    """A grant that this call can use. It stays locked, so no other call takes its last use."""
    conversation = case.past.conversation()
    rows = _grants(tx).lock_for(conversation, case.tool.name) if conversation else []
    if step.idempotent and step.starts:
        for row in rows:
            if (step.run_id, step.number) in row.calls:
                return row
    active = (row for row in rows if _status(tx, row) == "active")
    return next((row for row in active if verdict.permits(case, row.condition)), None)


def use(tx: Tx, run: RunRow, step: StepRow, row: GrantRow, waived: list[str]) -> None:
    if step.idempotent:
        if (run.id, step.number) in row.calls:
            return
        row.calls = [*row.calls, (run.id, step.number)]
    row.used += 1
    tx.emit(
        run,
        "grant.used",
        by=row.actor,
        step=step.number,
        grant=row.id,
        tool=row.tool,
        rules=waived,
        left=row.uses - row.used,
    )


def _status(tx: Tx, row: GrantRow) -> GrantStatus:
    if row.revoked_by:
        return "revoked"
    return "used" if row.used >= row.uses else "expired" if row.expires_at <= tx.now else "active"


def _view(tx: Tx, row: GrantRow) -> Grant:
    return Grant(status=_status(tx, row), when=row.condition, by=row.actor, **vars(row))


def _find(tx: Tx, id: str, *, lock: bool) -> GrantRow:
    if (row := _grants(tx).get(values.name(id, "A grant's id"), lock=lock)) is None:
        raise NotFound(f"There is no grant {id!r} in this store. See `signoff grants list`.")
    return row


def _grants(tx: Tx) -> Grants:
    from signoff._grants.queries import Grants

    return tx.part(Grants)
