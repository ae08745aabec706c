"""The policy that is in force in a transaction, and the arguments that it masks."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from signoff._core import secrets
from signoff._policy import versions
from signoff._policy.rules import Policy

if TYPE_CHECKING:
    from signoff._store.transaction import Tx

# An id is a hash of the content, so one cache serves every store.
_parsed: dict[str | None, Policy] = {None: Policy()}


def current(tx: Tx) -> Policy:
    """The stored policy, and with it the one that this process named, if that was replaced."""

    def load() -> Policy:
        policy, own = stored(tx), tx.own_policy
        if own is None or own.id == tx.state.policy_id() or tx.state.is_applied():
            return policy
        return versions.both(by_id(tx, own.id), policy)

    return tx.cached("policy in force", load)


def stored(tx: Tx) -> Policy:
    return by_id(tx, tx.state.policy_id())


def by_id(tx: Tx, id: str | None) -> Policy:
    if id is not None and id not in _parsed:
        _parsed[id] = Policy.model_validate(tx.state.policy(id))
    return _parsed[id]


def replaced(tx: Tx) -> str | None:
    """The id of the policy that this process named, if it holds beside the stored one."""
    return tx.own_policy.id if tx.own_policy and current(tx) is not stored(tx) else None


def secret_names(tx: Tx, tool_id: str | None) -> list[str]:
    def load() -> list[str]:
        own = tx.tools.get(tool_id).secrets if tool_id else frozenset()
        return sorted(own.union(current(tx).secrets))

    return tx.cached(("secret names", tool_id), load)


def masked(tx: Tx, tool_id: str | None, value: Any) -> Any:
    return secrets.mask(value, secret_names(tx, tool_id))
