"""Statements about grants."""

from datetime import datetime

from sqlalchemy import bindparam, select

from signoff._core.state import GrantRow
from signoff._store.schema.policy import grants
from signoff._store.tracked import Tracked

_GET = select(grants).where(grants.c.id == bindparam("id"))
_LOCK = _GET.with_for_update()
_FOR_CALL = (
    select(grants)
    .where(grants.c.conversation == bindparam("conversation"), grants.c.tool == bindparam("tool"))
    .where(grants.c.revoked_by.is_(None))
    .order_by(grants.c.expires_at, grants.c.seq)
    .with_for_update()
)


class Grants(Tracked[GrantRow]):
    table = grants
    row = GrantRow

    def get(self, id: str, *, lock: bool) -> GrantRow | None:
        return self._one(_LOCK if lock else _GET, id=id)

    def lock_for(self, conversation: str, tool: str) -> list[GrantRow]:
        """The one that ends soonest comes first."""
        return self._all(_FOR_CALL, conversation=conversation, tool=tool)

    def page(
        self,
        now: datetime,
        *,
        status: str | None,
        after: int,
        limit: int | None,
        **equal: str | None,
    ) -> list[GrantRow]:
        wanted = [grants.c[name] == value for name, value in equal.items() if value is not None]
        kept, left = grants.c.revoked_by.is_(None), grants.c.used < grants.c.uses
        statuses = {
            "revoked": ~kept,
            "used": kept & ~left,
            "expired": kept & left & (grants.c.expires_at <= now),
            "active": kept & left & (grants.c.expires_at > now),
        }
        query = select(grants).where(grants.c.seq > after, *wanted)
        query = query.where(statuses[status]) if status else query
        return self._all(query.order_by(grants.c.seq).limit(limit))
