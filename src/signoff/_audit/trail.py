"""Reading and checking the audit trail."""

from collections.abc import Sequence

from signoff._core import chain, values
from signoff._core.audit_lines import Checkpoint, SealedEvent, TrailPage
from signoff._core.errors import Invalid
from signoff._core.records import Event, Verification
from signoff._core.translatable import say
from signoff._store import find
from signoff._store.transaction import Tx

_CHAINS_PER_PAGE, _LINES_PER_PAGE = 1000, 2000


def events(tx: Tx, run: str | None, limit: int, after: int | None) -> list[Event]:
    find.check_page(limit, run=run)
    if after is not None and not (isinstance(after, int) and 0 <= after < 2**63):
        raise Invalid(f"`after` is {after!r}. Give the id of the last event that you have seen.")
    return tx.events.page(run=run, after=after or 0, limit=limit)


def feed(tx: Tx, limit: int, after: int | None) -> list[Event]:
    """Like `events`, but no event with a lower id than these can appear later."""
    tx.events.settle()
    return events(tx, None, limit, after)


def export(tx: Tx, run: str | None, events: bool, after: int | None) -> TrailPage:
    """A page of whole chains, each with its checkpoint. The store's own chain comes first."""
    if run is not None:
        find.run(tx, run, lock=False)
    heads = [(0, *head) for head in tx.events.heads(run or "")] if after is None else []
    more = tx.events.heads_after(after or 0, _CHAINS_PER_PAGE) if run is None else []
    lines: list[SealedEvent | Checkpoint] = []
    last = None
    for last, id, length, head in heads + more:  # noqa: B007
        if events:
            lines += [SealedEvent(**vars(link)) for link in tx.events.chain(id)]
        lines.append(Checkpoint(run_id=id, events=length, hash=head))
        if len(lines) >= _LINES_PER_PAGE:
            break
    return TrailPage(lines=lines, next=last if more else None)


def compare(tx: Tx, checkpoints: Sequence[Checkpoint]) -> Verification:
    """Check that each chain still has the hash in its checkpoint. `verify` checks the links."""
    problems = []
    for id, length, head in ((each.run_id, each.events, each.hash) for each in checkpoints):
        if id and tx.runs.get(values.name(id, "A checkpoint's run")) is None:
            problems.append(f"Run {id!r} is in the checkpoint, but was removed.")
        elif length and (now := tx.events.hash_at(id, min(length, 2**31 - 1))) != head:
            fault = "was written anew" if now else "was cut short"
            problems.append(
                f"{_chain_name(id)} {fault}: event {length} is not as in the checkpoint."
            )
    total = sum(each.events for each in checkpoints)
    return Verification(runs=len(checkpoints), events=total, problems=problems)


def verify(tx: Tx, run: str | None) -> Verification:
    if run is None:
        removed = tx.events.without_run()
    else:
        removed = []
        find.run(tx, run, lock=False)
    problems = [say("Run {id!r} was removed, though its events remain.", id=id) for id in removed]
    runs = count = 0
    for id, length, head in tx.events.heads(run):
        runs, count = runs + bool(id), count + length
        faults = chain.faults(tx.events.chain(id), length, head)
        problems += [
            say("{chain}: {fault}.", chain=_chain_name(id), fault=fault) for fault in faults
        ]
    # Validation would turn the messages into plain strings, which the inbox cannot translate.
    return Verification.model_construct(runs=runs, events=count, problems=problems)


def _chain_name(id: str) -> str:
    return say("Run {id!r}", id=id) if id else say("The store's own chain")
