"""Making, listing, using and revoking grants. A grant takes the place of a waivable approval."""

import secrets
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta

from sqlalchemy import ColumnElement, bindparam, select

from signoff._core import clock, values
from signoff._core.errors import Forbidden, Invalid, NotFound
from signoff._core.people import folded
from signoff._core.policy import Grant, GrantStatus
from signoff._core.reviewing import Actor, Side
from signoff._core.state import RunState, StepRow
from signoff._policy import conditions, verdict
from signoff._policy.facts import Case
from signoff._store import find
from signoff._store.row_table import RowTable
from signoff._store.schema.policy import grants
from signoff._store.transaction import Tx

MOST_USES = 10_000


@dataclass(frozen=True, kw_only=True)
class GrantRow:
    seq: int | None = None
    id: str
    tool: str
    conversation: str
    condition: str | None
    uses: int
    used: int = 0
    calls: list[tuple[str, int]] = field(default_factory=list)
    """The run and step of each idempotent call that used it, so that a restart is not counted."""
    actor: str
    comment: str | None
    created_at: datetime
    expires_at: datetime
    revoked_by: str | None = None
    role: str | None = None
    """The role with which its maker had signed in. None if they had access to the database."""

    @property
    def maker(self) -> Actor:
        side: Side = "staff" if self.role else "either"
        return Actor(self.actor, admin=self.role != "reviewer", via="grant", side=side)


_GRANTS = RowTable(grants, GrantRow)
_LOCK_FOR_CALL = (
    select(grants)
    .where(grants.c.conversation == bindparam("conversation"), grants.c.tool == bindparam("tool"))
    .where(grants.c.revoked_by.is_(None))
    .order_by(grants.c.expires_at, grants.c.seq)
    .with_for_update()
)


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
        role=tx.caller.role if tx.caller else None,
        created_at=tx.now,
        expires_at=tx.now + clock.duration(valid_for, "`valid_for`"),
    )
    grant = _view(tx, _GRANTS.insert(tx, row))
    scope = grant.model_dump(include={"tool", "conversation", "when", "uses", "expires_at"})
    state.emit(
        "grant.created",
        by=by.name,
        grant=row.id,
        comment=row.comment,
        via=by.via,
        **scope,
    )
    return grant


def get(tx: Tx, id: str) -> Grant:
    return _view(tx, _find(tx, id, lock=False))


def revoke(tx: Tx, id: str, by: Actor) -> Grant:
    """Revoke a grant. Doing so a second time changes nothing."""
    values.name(by.name, "The person who revokes (`by`)")
    state, row = tx.state.lock(), _find(tx, id, lock=True)
    if folded(by.name) != folded(row.actor) and not by.admin:
        raise Forbidden(f"Only {row.actor}, who made grant {id}, or an admin can revoke it.")
    if row.revoked_by is None:
        row = _GRANTS.update(tx, row, revoked_by=by.name)
        state.emit("grant.revoked", by=by.name, grant=id, used=row.used, via=by.via)
    return _view(tx, row)


def revoke_all_of(tx: Tx, person: str, by: Actor) -> None:
    """Revoke the active grants that a person made. The caller has checked that `by` may."""
    for row in _active_of(tx, person):
        revoke(tx, row.id, replace(by, admin=True))


def rename_grantor(tx: Tx, old_name: str, new_name: str) -> None:
    """Put a person's new name on their active grants."""
    for row in _active_of(tx, old_name):
        _GRANTS.update(tx, row, actor=new_name)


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
    chosen = find.choice(status, "status", GrantStatus)
    if tx.caller and not tx.caller.sees_all:
        made_by = tx.caller.name
    start = 0 if after is None else _find(tx, after, lock=False).seq or 0
    equal = {"conversation": conversation, "tool": tool, "actor": made_by}
    wanted = [grants.c[name] == value for name, value in equal.items() if value is not None]
    if chosen:
        wanted.append(_has_status(tx, chosen))
    query = select(grants).where(grants.c.seq > start, *wanted)
    rows = _GRANTS.all(tx, query.order_by(grants.c.seq).limit(limit))
    return [_view(tx, row) for row in rows]


def covering(
    tx: Tx, step: StepRow, case: Case, fits: Callable[[GrantRow], bool]
) -> GrantRow | None:
    """The grant that `fits`, that this call can use and that expires soonest.

    It stays locked, so that no other call takes its last use.
    """
    if not (conversation := case.past.conversation()):
        return None
    rows = _GRANTS.all(tx, _LOCK_FOR_CALL, conversation=conversation, tool=case.tool.name)
    if step.idempotent and step.starts:
        for row in rows:
            if (step.run_id, step.number) in row.calls:
                return row
    active = (row for row in rows if _status(tx, row) == "active" and fits(row))
    return next((row for row in active if verdict.permits(case, row.condition)), None)


def use(
    tx: Tx,
    run: RunState,
    step: StepRow,
    row: GrantRow,
    waived: list[str],
    review: str | None = None,
) -> None:
    """Count a call against the grant that `covering` returned for it.

    With `review`, the grant stands for one approval in that review, and not for the whole call.
    """
    call, may_restart = (run.id, step.number), step.idempotent and review is None
    if may_restart and call in row.calls:
        return
    calls = [*row.calls, call] if may_restart else row.calls
    row = _GRANTS.update(tx, row, used=row.used + 1, calls=calls)
    run.emit(
        "grant.used",
        by=row.actor,
        step=step.number,
        review=review,
        grant=row.id,
        tool=row.tool,
        rules=waived,
        left=row.uses - row.used,
    )


def _status(tx: Tx, row: GrantRow) -> GrantStatus:
    if row.revoked_by:
        return "revoked"
    return "used" if row.used >= row.uses else "expired" if row.expires_at <= tx.now else "active"


def _has_status(tx: Tx, status: GrantStatus) -> ColumnElement[bool]:
    """`_status` as a condition in SQL."""
    unrevoked, has_uses = grants.c.revoked_by.is_(None), grants.c.used < grants.c.uses
    return {
        "revoked": ~unrevoked,
        "used": unrevoked & ~has_uses,
        "expired": unrevoked & has_uses & (grants.c.expires_at <= tx.now),
        "active": unrevoked & has_uses & (grants.c.expires_at > tx.now),
    }[status]


def _active_of(tx: Tx, person: str) -> list[GrantRow]:
    query = select(grants).where(_has_status(tx, "active")).order_by(grants.c.seq)
    return [row for row in _GRANTS.all(tx, query) if folded(row.actor) == folded(person)]


def _view(tx: Tx, row: GrantRow) -> Grant:
    return Grant(status=_status(tx, row), when=row.condition, by=row.actor, **vars(row))


def _find(tx: Tx, id: str, *, lock: bool) -> GrantRow:
    if (row := _GRANTS.get(tx, values.name(id, "A grant's id"), lock=lock)) is None:
        raise NotFound(f"There is no grant {id!r} in this store. See `signoff grants list`.")
    return row
