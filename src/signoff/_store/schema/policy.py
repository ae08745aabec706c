"""The tables that the policy needs beyond runs, steps and reviews."""

from sqlalchemy import Boolean, Column, Index, Integer, Table, Text

from signoff._store.schema.runs import Json, Serial, Time, metadata

publications = Table(
    "signoff_publications",
    metadata,
    Column("seq", Serial, primary_key=True),
    Column("policy_id", Text, nullable=False),
    Column("source", Json(), nullable=False),
    Column("applied", Boolean, nullable=False),
    Column("actor", Text),
    Column("at", Time, nullable=False),
)

absences = Table(
    "signoff_absences",
    metadata,
    Column("person", Text, primary_key=True),
    Column("until", Time, nullable=False),
    Column("stand_in", Text),
    Column("actor", Text, nullable=False),
    Column("since", Time),
)

grants = Table(
    "signoff_grants",
    metadata,
    Column("seq", Serial, primary_key=True),
    Column("id", Text, nullable=False, unique=True),
    Column("tool", Text, nullable=False),
    Column("conversation", Text, nullable=False),
    Column("condition", Json()),
    Column("uses", Integer, nullable=False),
    Column("used", Integer, nullable=False),
    Column("calls", Json(list[tuple[str, int]]), nullable=False),
    Column("actor", Text, nullable=False),
    Column("comment", Json()),
    Column("created_at", Time, nullable=False),
    Column("expires_at", Time, nullable=False),
    Column("revoked_by", Text),
    Column("role", Text),
    Index("signoff_grants_conversation", "conversation", "tool"),
)

# Small facts by name: a group's rotation, a rule's periodic sample, the files that programs named
# as their policy, the tools and agents that they defined, the groups that only a tool names, and
# what the server's settings say of signing in and of people's addresses.
marks = Table(
    "signoff_marks",
    metadata,
    Column("id", Text, primary_key=True),
    Column("value", Text, nullable=False),
)
