"""The types of event that channels use. No other event needs a row in the outbox."""

FOR_PEOPLE = (
    "review.opened",
    "review.advanced",
    "review.assigned",
    "review.reminded",
    "review.escalated",
    "review.flagged",
    "review.closed",
)
"""What a chat or mail channel can ask for."""

FOR_PROGRAMS = (
    *FOR_PEOPLE,
    "review.decided",
    "run.finished",
    "run.failed",
    "run.cancelled",
    "run.held",
    "run.released",
    "run.guided",
    "run.goal_set",
    "run.rewound",
)
"""What a webhook gets unless its settings list other events."""

ON_REQUEST = ("run.started", "run.paused", "run.resumed", "review.continued")
"""What a webhook gets only if its settings list them."""

DELIVERABLE = frozenset({*FOR_PROGRAMS, *ON_REQUEST, "review.previewed", "review.rerouted"})
"""Every type that can lead to a delivery.

No channel asks for the last two by name. A preview updates the cards that were sent, and a
rerouting notifies the people who have become responsible.
"""
