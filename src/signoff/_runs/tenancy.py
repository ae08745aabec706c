"""A run and a conversation each belong to one tenant.

History, totals, grants and replayed results are found by those ids. So two tenants who chose the
same id would share them all.
"""

from sqlalchemy import bindparam, select

from signoff._core import tenants
from signoff._core.calls import RunOptions
from signoff._core.errors import Conflict
from signoff._core.state import RunState
from signoff._store import turns
from signoff._store.schema.runs import runs
from signoff._store.transaction import Tx

_TENANT_OF_CONVERSATION = (
    select(runs.c.tenant)
    .where(runs.c.conversation == bindparam("id"), runs.c.parent_step.is_(None))
    .where(runs.c.tenant.is_not(None))
    .order_by(runs.c.seq.desc())
    .limit(1)
)


def check_run(run: RunState, options: RunOptions) -> None:
    """Refuse to enter a run for another tenant than it began with."""
    if run.tenant and tenants.of(options.context or {}) not in (None, run.tenant):
        raise _taken(f"Run {run.id!r}")


def check_conversation(tx: Tx, conversation: str, agent: str | None, tenant: str | None) -> None:
    """Refuse a new run or message in another tenant's conversation."""
    if tenant:
        turns.lock_all(tx, conversation, agent)
        if tx.reader.scalar(_TENANT_OF_CONVERSATION, {"id": conversation}) not in (None, tenant):
            raise _taken(f"Conversation {conversation!r}")


def _taken(what: str) -> Conflict:
    return Conflict(
        f"{what} belongs to another tenant. Ids are shared by the whole store, so put the tenant "
        "in them, as in 'acme/7'."
    )
