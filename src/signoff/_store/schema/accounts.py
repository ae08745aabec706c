"""The tables of accounts and credentials."""

from sqlalchemy import Boolean, Column, ForeignKey, Index, Table, Text, false

from signoff._store.schema.runs import Json, Time, metadata, where

users = Table(
    "signoff_users",
    metadata,
    Column("id", Text, primary_key=True),
    Column("role", Text, nullable=False),
    Column("email", Text),
    Column("disabled", Boolean, nullable=False),
    Column("password", Text),
    Column("subject", Text),
    Column("created_at", Time, nullable=False),
    Index("signoff_users_subject", "subject", unique=True, **where("subject IS NOT NULL")),
)

memberships = Table(
    "signoff_memberships",
    metadata,
    Column("group_name", Text, primary_key=True),
    Column("user_id", Text, ForeignKey(users.c.id), primary_key=True),
    Column("folded", Text),  # The group's name, as `people.folded` gives it.
    Index("signoff_memberships_user", "user_id"),
    Index("signoff_memberships_folded", "folded"),
)

credentials = Table(
    "signoff_credentials",
    metadata,
    Column("id", Text, primary_key=True),
    Column("kind", Text, nullable=False),
    Column("hash", Text, nullable=False, unique=True),
    Column("user_id", Text, ForeignKey(users.c.id)),
    Column("agents", Json(list[str]), nullable=False),
    Column("label", Text),
    Column("created_at", Time, nullable=False),
    Column("expires_at", Time),
    Column("used_at", Time),
    Column("revoked_at", Time),
    Column("application", Boolean, nullable=False, server_default=false()),
    Index("signoff_credentials_user", "user_id"),
)

# Kept in the store so that every server on it signs alike, before and after a restart.
signing_keys = Table(
    "signoff_signing_keys",
    metadata,
    Column("id", Text, primary_key=True),
    Column("secret", Text, nullable=False),
)
