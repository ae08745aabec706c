"""Whom a channel notifies of a review."""

from signoff._accounts import people
from signoff._channels.delivery.spec import ChannelSpec
from signoff._core.state import ReviewRow, RunState
from signoff._history import review_detail
from signoff._reviews import eligibility
from signoff._store import find
from signoff._store.transaction import Tx


def recipients(tx: Tx, spec: ChannelSpec, review: ReviewRow, event: str) -> list[str]:
    """Who is to be notified of a review as it stands now. The empty name is a group chat.

    The admins are notified of a flag, and of a review for which nobody else is present.
    """
    if review.for_requester or not spec.serves([review.reviewers, review.escalated_to]):
        return []
    if not spec.personal:
        return [""]
    reachable, away = _reachable(tx, spec), people.away(tx)
    run = find.run(tx, review.run_id, lock=False)
    is_unattended = review.flag is not None and review.flag.code == "away"
    if event != "review.flagged":
        if review.via:  # The outside system notifies its own approvers.
            return []
        if responsible := eligibility.responsible(tx, run, review):
            found = [name for name in responsible if name in reachable]
            # If this channel reaches an absent member and not their stand-in, it tells the admins.
            if found or reachable.isdisjoint(_absent_deciders(tx, run, review)):
                return found
            is_unattended = True
        else:
            able = [name for name in sorted(reachable) if _may_decide(tx, review, name, spec)]
            present = [name for name in able if name not in away]
            if present or not is_unattended:
                return present or able
    admins = [name for name in people.admins(tx) if name in reachable]
    if present := [name for name in admins if name not in away]:
        return present
    # No admin is present, so notify people who are away. They may still decide.
    absent = _absent_deciders(tx, run, review) if is_unattended else []
    return sorted(reachable.intersection([*admins, *absent]))


def email_of(tx: Tx, person: str) -> str | None:
    return account.email if person and (account := people.account(tx, person)) else None


def _reachable(tx: Tx, spec: ChannelSpec) -> frozenset[str]:
    """Those who have an id on this channel and are not disabled."""
    accounts = people.accounts(tx).values()
    by_mail = (each.id for each in accounts if spec.mails and each.email)
    disabled = {each.id for each in accounts if each.disabled}
    return people.canonical_names(tx, spec.listed).union(by_mail) - disabled


def _absent_deciders(tx: Tx, run: RunState, review: ReviewRow) -> frozenset[str]:
    return eligibility.still_needed(tx, run, review, review.reviewers).intersection(people.away(tx))


def _may_decide(tx: Tx, review: ReviewRow, name: str, spec: ChannelSpec) -> bool:
    rights = review_detail.rights(tx, people.caller(tx, name, spec.name), review)
    return bool(rights.actions) and not rights.obstacle
