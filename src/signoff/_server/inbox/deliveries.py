"""Deliveries as sentences, for a review's history."""

from collections.abc import Iterable
from itertools import groupby

from signoff._channels.delivery import queue
from signoff._channels.delivery.queue import DeliveryRow
from signoff._core.translatable import translate
from signoff._display.translations import N_
from signoff._server.inbox import markup
from signoff._server.inbox.history import Entry
from signoff._server.inbox.labels import Badge
from signoff._server.inbox.language import _
from signoff._server.inbox.markup import fill
from signoff._server.inbox.page_context import PageContext

_BADGES = {
    "notify": Badge(N_("Sent to {where}"), "plain", "bell"),
    "digested": Badge(N_("Sent in a digest to {where}"), "plain", "bell"),
    "update": Badge(N_("Card updated in {where}"), "plain", "bell"),
    "hand_over": Badge(N_("Handed over to {where}"), "info", "chevron"),
    "withdraw": Badge(N_("Withdrawn from {where}"), "plain", "stop"),
    "skipped": Badge(N_("Could not be withdrawn from {where}"), "warn", "alert"),
    "queued": Badge(N_("Waiting to go to {where}"), "plain", "clock"),
    "pending": Badge(N_("Not yet delivered to {where}. Signoff keeps trying"), "warn", "retry"),
    "failed": Badge(N_("Could not be delivered to {where}"), "bad", "alert"),
}


def add_to_history(history_entries: Iterable[Entry], page: PageContext, id: str) -> list[Entry]:
    """Add a review's deliveries to its events. Only admins see a vendor's error."""
    rows = [row for row in page.service.peek(queue.of_review, id) if _is_worth_showing(row)]
    entries = list(history_entries)
    for (_number, channel, variant), alike in groupby(sorted(rows, key=_kind), _kind):
        first, *rest = alike
        where, badge = markup.strong(channel), _BADGES[variant]
        if first.person:
            people = markup.listed(markup.name(row.person) for row in (first, *rest))
            where += " (" + people + ")"
        why = translate(first.error, _) if page.person.role == "admin" else None
        at = first.ended_at or first.created_at
        entries.append(Entry(at, fill(badge.label, where=where), badge.tone, badge.icon, why))
    return sorted(entries, key=lambda entry: entry.at)


def _is_worth_showing(row: DeliveryRow) -> bool:
    if row.error:
        return True
    # A webhook gets every event, and a line for each would bury what people did.
    routine = row.job == "update" or row.event == "review.decided"
    return row.status != "skipped" and not (routine and row.event != "review.closed")


def _kind(row: DeliveryRow) -> tuple[int, str, str]:
    queued = row.status == "pending" and not row.error
    variant = "queued" if queued else row.job if row.status == "sent" else row.status
    return row.number, row.channel, variant
