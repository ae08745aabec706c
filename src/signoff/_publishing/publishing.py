"""Making a policy the store's current one."""

from signoff._accounts import pending_reviews
from signoff._core import values
from signoff._core.errors import Forbidden
from signoff._core.policy import Names, Publication
from signoff._core.reviewing import Actor
from signoff._policy import versions
from signoff._policy.rules import Policy
from signoff._publishing import names
from signoff._store import policies
from signoff._store.transaction import Tx


def current(tx: Tx) -> Publication | None:
    return tx.state.publication()


def apply(tx: Tx, source: str, by: Actor, name: str = "The policy") -> Publication:
    """Publish a policy as an admin. `source` is its text, and `name` is what errors call it."""
    values.name(by.name, "The person who applies a policy (`by`)")
    if not by.admin:
        raise Forbidden(f"{by.name} is not an admin, and so cannot change the policy.")
    policy, new = read(tx, source, name, names.known(tx), by)
    tx.state.lock()
    old = current(tx)
    if old and old.applied and old.source == source:
        return old.model_copy(update={"warnings": new.warnings})
    tx.state.keep_files([])
    publish(tx, policy, new, name, by.via)
    return new


def confirm(tx: Tx, source: str, name: str = "The policy") -> Publication:
    """Check that a client's `policy=` is the server's policy, since a token may not publish."""
    _, new = read(tx, source, name)
    old, files = current(tx), tx.state.files()
    if old is None or new.id != (files[-1].policy if files else old.id):
        raise Forbidden(
            f"{name} differs from the server's policy, which `policy=` cannot change. Leave that "
            f"out, or have an admin run `signoff policy apply {name}`."
        )
    return old.model_copy(update={"warnings": new.warnings})


def read(
    tx: Tx, source: str, name: str, known: Names | None = None, by: Actor | None = None
) -> tuple[Policy, Publication]:
    from signoff._policy import loading  # Only a process that publishes needs to load YAML.

    loaded = loading.load(source, name, known)
    return loaded.policy, Publication(
        id=versions.id_of(loaded.policy),
        source=source,
        applied=by is not None,
        by=by.name if by else None,
        at=tx.now,
        warnings=loaded.warnings,
    )


def publish(tx: Tx, policy: Policy, new: Publication, name: str, via: str | None) -> None:
    state, document = tx.state.lock(), versions.document(policy)
    replaced = state.policy_id
    pending_reviews.reroute(tx, policies.stored(tx).groups_that_differ(policy))
    tx.state.publish(new, document)
    state.policy_id = new.id
    tx.settings_changed()
    state.emit(
        "policy.published",
        by=new.by,
        policy=new.id,
        replaces=replaced,
        file=name,
        via=via,
        document=document,
    )
