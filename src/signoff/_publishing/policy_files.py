"""The file that a process names as it starts: whether it is the store's own, and what it changes.

A store cannot always tell a new version of a file from an old one, or from another program's. So
a process stays under the policy that it named (`policies.current`), and a file from another place
keeps the secrets, groups and retention of those before it.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from signoff._core.errors import Conflict
from signoff._core.policy import PolicyFile, Publication
from signoff._policy import versions
from signoff._policy.rules import Policy
from signoff._publishing import names, publishing
from signoff._store import policies

if TYPE_CHECKING:
    from signoff._store.transaction import Tx


def start_with(
    tx: Tx, source: str, name: str, host: str, path: str, exists: Callable[[str], bool]
) -> Publication:
    """Publish a file, if that is its place. Returns the file's own policy either way.

    `exists` says whether a path is still there on `host`, the machine of this process.
    """
    policy, own = publishing.read(tx, source, name)
    here = PolicyFile(host=host, path=path, policy=own.id)
    tx.state.lock()
    old, files = publishing.current(tx), tx.state.files()
    if old and old.applied:
        if old.id != own.id:
            raise Conflict(
                f"{name} differs from the policy that {old.by} applied on {old.at:%Y-%m-%d %H:%M} "
                "UTC, and a restart must not undo that. Leave `policy=` out to use the stored one, "
                f"or publish this file with `signoff policy apply {name}`."
            )
        return own
    left = [file for file in files if file.host != host or exists(file.path)]
    latest = files[-1] if files else None
    is_changed = own.id != (latest.policy if latest else old and old.id)
    if is_changed and latest in left and here in left:
        return _warning(
            own,
            f"{name} is an older version of {left[-1].path}, which stays the store's policy. This "
            f"process follows both. To go back to it, run `signoff policy apply {name}`.",
        )
    if is_changed and old and not any(map(here.is_at, files)):
        _check_succession(tx, policy, name, here, latest, latest in left)
    if is_changed:  # Else each definition is checked, which costs less than listing every name.
        _, own = publishing.read(tx, source, name, names.known(tx))
    # The same file on many machines is one entry, or each new container would add its own.
    others = [f for f in left if not here.is_at(f) and (f.path, f.policy) != (path, own.id)]
    tx.state.keep_policy(own.id, versions.document(policy))
    tx.state.keep_files([*others, here])
    kept = versions.keeping(policy, [policies.by_id(tx, file.policy) for file in others])
    new = own.model_copy(update={"id": versions.id_of(kept)})
    if is_changed or old is None or new.id != old.id:
        publishing.publish(tx, kept, new, name, "start")
    return own if new.id == own.id else _warning(own, _kept(name, policy, kept, others))


def _check_succession(
    tx: Tx, policy: Policy, name: str, here: PolicyFile, latest: PolicyFile | None, is_left: bool
) -> None:
    """A file from a new place is the next version if it is like the last, or if that has moved."""
    same_name = latest is None or latest.name == here.name
    if versions.are_related(policy, policies.stored(tx)):
        if same_name or not is_left:
            return
    elif latest and same_name and not is_left:
        return
    theirs = f" from {latest.path} on {latest.host}" if latest else ""
    raise Conflict(
        f"This store has its policy{theirs}, and {name} looks like another program's. A store "
        "holds one policy. Put the rules of both programs in one file, or give each program its "
        f"own store. To replace the policy for all of them, run `signoff policy apply {name}`."
    )


def _kept(name: str, policy: Policy, kept: Policy, others: Sequence[PolicyFile]) -> str:
    keys = [k for k in ("secrets", "groups", "retention") if getattr(policy, k) != getattr(kept, k)]
    return (
        f"The store keeps the {' and '.join(keys)} of an earlier policy, as a program may still "
        f"run with it (the last is {others[-1].path} on {others[-1].host}). To follow {name} "
        f"alone, run `signoff policy apply {name}`."
    )


def _warning(publication: Publication, text: str) -> Publication:
    return publication.model_copy(update={"warnings": [*publication.warnings, text]})
