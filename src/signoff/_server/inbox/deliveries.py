"""Deliveries as sentences, for a review's history."""

from collections.abc import Iterable
from itertools import groupby

from signoff._channels.delivery import health
from signoff._channels.delivery.queries import DeliveryRow
from signoff._core.translatable import translate
from signoff._display.translations import N_
from signoff._server.inbox import markup
from signoff._server.inbox.history import Entry
from signoff._server.inbox.language import _
from signoff._server.inbox.markup import fill
from signoff._server.inbox.visit import Visit
from signoff._server.inbox.words import Look

_LOOKS = {
    "notify": Look(N_("Sent to {where}"), "plain", "bell"),
    "digested": Look(N_("Sent in a digest to {where}"), "plain", "bell"),
    "update": Look(N_("Card updated in {where}"), "plain", "bell"),
    "hand_over": Look(N_("Handed over to {where}"), "info", "chevron"),
    "withdraw": Look(N_("Withdrawn from {where}"), "plain", "stop"),
    "skipped": Look(N_("Could not be withdrawn from {where}"), "warn", "alert"),
    "queued": Look(N_("Waiting to go to {where}"), "plain", "clock"),
    "pending": Look(N_("Not yet delivered to {where}. Signoff keeps trying"), "warn", "retry"),
    "failed": Look(N_("Could not be delivered to {where}"), "bad", "alert"),
}


def among(happenings: Iterable[Entry], visit: Visit, id: str) -> list[Entry]:
    """Add a review's deliveries to its events. A vendor's own words are for the admins."""
    rows = [row for row in visit.service.peek(health.of_review, id) if _is_news(row)]
    entries = list(happenings)
    for (_number, channel, variant), alike in groupby(sorted(rows, key=_kind), _kind):
        first, *rest = alike
        where, look = markup.strong(channel), _LOOKS[variant]
        if first.person:
            people = markup.listed(markup.name(row.person) for row in (first, *rest))
            where += " (" + people + ")"
        why = translate(first.error, _) if visit.person.role == "admin" else None
        at = first.ended_at or first.created_at
        entries.append(Entry(at, fill(look.label, where=where), look.tone, look.icon, why))
    return sorted(entries, key=lambda entry: entry.at)


def _is_news(row: DeliveryRow) -> bool:
    if row.error:
        return True
    # A program hears of every step, and a line for each would bury what people did.
    routine = row.job == "update" or row.event == "review.decided"
    return row.status != "skipped" and not (routine and row.event != "review.closed")


def _kind(row: DeliveryRow) -> tuple[int, str, str]:
    queued = row.status == "pending" and not row.error
    variant = "queued" if queued else row.job if row.status == "sent" else row.status
    return row.number, row.channel, variant
