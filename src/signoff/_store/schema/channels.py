"""The tables of deliveries, cards and links. No row here holds an argument or a secret."""

from datetime import datetime

from sqlalchemy import Boolean, Column, Index, Integer, Table, Text

from signoff._store.schema.runs import Json, Serial, Time, metadata, where
from signoff._store.schema.translatable import SENTENCE

channels = Table(
    "signoff_channels",
    metadata,
    Column("id", Text, primary_key=True),
    Column("lease", Text),
    Column("lease_until", Time),
    Column("calls", Json(dict[str, list[datetime]]), nullable=False),
    Column("paused_until", Time),
    Column("worked_at", Time),
    Column("failing_since", Time),
    Column("error", SENTENCE),
    Column("connection_error", SENTENCE),
)

deliveries = Table(
    "signoff_deliveries",
    metadata,
    Column("seq", Serial, primary_key=True),
    Column("id", Text, nullable=False, unique=True),
    Column("channel", Text, nullable=False),
    Column("person", Text, nullable=False),
    Column("job", Text, nullable=False),
    Column("subject", Text),
    Column("event", Text, nullable=False),
    Column("run_id", Text, nullable=False),
    Column("number", Integer, nullable=False),
    Column("review_id", Text),
    Column("status", Text, nullable=False),
    Column("attempts", Integer, nullable=False),
    Column("error", SENTENCE),
    Column("created_at", Time, nullable=False),
    Column("due_at", Time),
    Column("ended_at", Time),
    Index("signoff_deliveries_due", "channel", "due_at", **where("due_at IS NOT NULL")),
    Index("signoff_deliveries_status", "status", "channel", "seq"),
    Index("signoff_deliveries_run", "run_id"),
    Index("signoff_deliveries_review", "review_id", **where("review_id IS NOT NULL")),
)

cards = Table(
    "signoff_cards",
    metadata,
    Column("id", Text, primary_key=True),
    Column("channel", Text, nullable=False),
    Column("person", Text, nullable=False),
    Column("review_id", Text, nullable=False),
    Column("digest", Text, nullable=False),
    Column("stage", Integer, nullable=False),
    Column("decides", Boolean, nullable=False),
    Column("reference", Json()),
    Column("shown", Text),
    Index("signoff_cards_review", "review_id"),
)

links = Table(
    "signoff_links",
    metadata,
    Column("id", Text, primary_key=True),
    Column("channel", Text, nullable=False),
    Column("person", Text, nullable=False),
    Column("review_id", Text, nullable=False),
    Column("digest", Text, nullable=False),
    Column("expires_at", Time, nullable=False),
    Column("used_at", Time),
)

handovers = Table(
    "signoff_handovers",
    metadata,
    Column("id", Text, primary_key=True),
    Column("channel", Text, nullable=False),
    Column("review_id", Text, nullable=False),
    Column("digest", Text, nullable=False),
    Column("open", Boolean, nullable=False),
    Column("form", Json(dict[str, str])),
    Column("instance", Text),
    Column("created_at", Time, nullable=False),
    Column("check_at", Time),
    Index("signoff_handovers_review", "review_id"),
    Index("signoff_handovers_instance", "instance"),
    Index("signoff_handovers_due", "channel", "check_at", **where("check_at IS NOT NULL")),
)

receipts = Table(
    "signoff_receipts",
    metadata,
    Column("id", Text, primary_key=True),
    Column("at", Time, nullable=False),
)
