"""Deciding whether the policy file that a process starts with becomes the store's policy.

A store cannot always tell a new version of a file from an old version, or from another program's
file. So each process also stays under the policy that it named (see `policies.current`). When a
file from another path is published, the secrets, groups and retention of the earlier files are
kept, because their programs may still be running.
"""

from collections.abc import Callable, Sequence

from signoff._core.errors import Conflict
from signoff._core.policy import PolicyFile, Publication
from signoff._policy import versions
from signoff._policy.rules import Policy
from signoff._publishing import names, publishing
from signoff._store import policies
from signoff._store.transaction import Tx


def start_with(
    tx: Tx,
    policy: Policy,
    own: Publication,
    name: str,
    host: str,
    path: str,
    exists: Callable[[str], bool],
) -> Publication:
    """Publish a file if it should become the store's policy, and return the file's own policy.

    `policy` and `own` come from `publishing.read`, which is too slow to run under a write lock.
    `exists` says whether a path still exists on `host`, the machine of this process.
    """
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
    existing = [file for file in files if file.host != host or exists(file.path)]
    latest = files[-1] if files else None
    is_changed = own.id != (latest.policy if latest else old and old.id)
    if is_changed and latest in existing and here in existing:
        return _with_warning(
            own,
            f"{name} is an older version of {existing[-1].path}, which stays the store's policy. "
            f"This process follows both. To go back to it, run `signoff policy apply {name}`.",
        )
    if is_changed and old and not any(map(here.is_at, files)):
        _check_is_next_version(tx, policy, name, here, latest, latest in existing)
    # Listing every name is slow. For an unchanged file, each is checked when it is declared.
    if is_changed:
        _, own = publishing.read(tx, own.source, name, names.known(tx))
    # The same file on many machines is one entry, or each new container would add its own.
    others = [f for f in existing if not here.is_at(f) and (f.path, f.policy) != (path, own.id)]
    tx.state.keep_policy(own.id, versions.document(policy))
    tx.state.keep_files([*others, here])
    kept = versions.keeping(policy, [policies.by_id(tx, file.policy) for file in others])
    new = own.model_copy(update={"id": versions.id_of(kept)})
    if is_changed or old is None or new.id != old.id:
        publishing.publish(tx, kept, new, name, "start")
    return (
        own if new.id == own.id else _with_warning(own, _kept_warning(name, policy, kept, others))
    )


def _check_is_next_version(
    tx: Tx,
    policy: Policy,
    name: str,
    here: PolicyFile,
    latest: PolicyFile | None,
    latest_exists: bool,
) -> None:
    """Refuse a file from a new path, unless it is a new version of the last file or that moved."""
    same_name = latest is None or latest.name == here.name
    if versions.are_related(policy, policies.stored(tx)):
        if same_name or not latest_exists:
            return
    elif latest and same_name and not latest_exists:
        return
    theirs = f" from {latest.path} on {latest.host}" if latest else ""
    raise Conflict(
        f"This store has its policy{theirs}, and {name} looks like another program's. A store "
        "holds one policy. Put the rules of both programs in one file, or give each program its "
        f"own store. To replace the policy for all of them, run `signoff policy apply {name}`."
    )


def _kept_warning(name: str, policy: Policy, kept: Policy, others: Sequence[PolicyFile]) -> str:
    keys = [k for k in ("secrets", "groups", "retention") if getattr(policy, k) != getattr(kept, k)]
    return (
        f"The store keeps the {' and '.join(keys)} of an earlier policy, as a program may still "
        f"run with it (the last is {others[-1].path} on {others[-1].host}). To follow {name} "
        f"alone, run `signoff policy apply {name}`."
    )


def _with_warning(publication: Publication, text: str) -> Publication:
    return publication.model_copy(update={"warnings": [*publication.warnings, text]})
