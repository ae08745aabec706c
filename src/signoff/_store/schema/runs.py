"""The tables of runs, steps, reviews and audit events."""

from datetime import datetime
from typing import Any

from pydantic import TypeAdapter
from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Dialect,
    Float,
    ForeignKey,
    Index,
    Integer,
    MetaData,
    Table,
    Text,
    TypeDecorator,
    false,
    text,
)

from signoff._core.calls import Checks, ToolSpec
from signoff._core.clock import from_micros, to_micros
from signoff._core.holders import Holder
from signoff._core.records import (
    Advice,
    Decision,
    Effect,
    Exchange,
    Finding,
    Guidance,
    Parent,
    Problem,
    Progress,
)
from signoff._core.reviewing import ReviewRequirements
from signoff._core.turn_order import Return
from signoff._core.turns import Rewind


class Time(TypeDecorator[datetime]):
    """Microseconds since 1970, which both databases give back exactly."""

    impl = BigInteger
    cache_ok = True
    write, read = staticmethod(to_micros), staticmethod(from_micros)

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> int | None:
        return None if value is None else to_micros(value)

    def process_result_value(self, value: int | None, dialect: Dialect) -> datetime | None:
        return None if value is None else from_micros(value)


class Json(TypeDecorator[Any]):
    """JSON in a text column. Free text goes here too, as PostgreSQL's text cannot hold a NUL.

    Its `jsonb` cannot either, and would reorder keys.
    """

    impl = Text
    cache_ok = True

    def __init__(self, shape: Any = Any) -> None:
        super().__init__()
        self.shape = shape
        adapter: TypeAdapter[Any] = TypeAdapter(shape)
        self._write, self.read = adapter.serializer.to_json, adapter.validator.validate_json

    def write(self, value: Any) -> str:
        return self._write(value).decode()

    def process_bind_param(self, value: Any, dialect: Dialect) -> str | None:
        return None if value is None else self.write(value)

    def process_result_value(self, value: str | None, dialect: Dialect) -> Any:
        return None if value is None else self.read(value)


def where(condition: str) -> dict[str, Any]:
    """The options that make an index partial."""
    return {"sqlite_where": text(condition), "postgresql_where": text(condition)}


# SQLite numbers rows by itself only in a column that is exactly INTEGER.
Serial = BigInteger().with_variant(Integer, "sqlite")

# Every name begins with `signoff_`, so that the store can share an application's database.
metadata = MetaData()

state = Table(
    "signoff_state",
    metadata,
    Column("id", Text, primary_key=True),
    Column("policy_id", Text),
    Column("risk_id", Text),
    Column("events", Integer, nullable=False),
    Column("head", Text, nullable=False),
    Column("updated_at", Time, nullable=False),
    Column("frozen", Text),
)

# One row, whose number changes with anything that processes keep in memory for the whole store:
# the policy, people, absences and held agents. It is apart from `signoff_state`, which each
# sign-in locks, because making a run takes a brief shared lock on it.
settings = Table("signoff_settings", metadata, Column("version", BigInteger, nullable=False))

policies = Table(
    "signoff_policies",
    metadata,
    Column("id", Text, primary_key=True),
    Column("document", Json(), nullable=False),
)

tools = Table(
    "signoff_tools",
    metadata,
    Column("id", Text, primary_key=True),
    Column("name", Text, nullable=False),
    Column("spec", Json(ToolSpec), nullable=False),
    Column("saved_at", Time, nullable=False),
)

runs = Table(
    "signoff_runs",
    metadata,
    Column("seq", Serial, primary_key=True),
    Column("id", Text, nullable=False, unique=True),
    Column("status", Text, nullable=False),
    Column("held", Boolean, nullable=False),
    Column("own_hold", Boolean, nullable=False),
    Column("kind", Text),
    Column("input", Json()),
    Column("agent", Text),
    Column("owner", Text),
    Column("goal", Json()),
    Column("first_goal", Json()),
    Column("guidance", Json(list[Guidance]), nullable=False),
    Column("unread", Json()),
    Column("conversation", Text),
    Column("parent_id", Text),
    Column("parent_step", Integer),
    Column("effects", Json(list[Effect])),
    Column("requested_by", Text),
    Column("context", Json(), nullable=False),
    Column("output", Json()),
    Column("error", Json()),
    Column("steps", Integer, nullable=False),
    Column("events", Integer, nullable=False),
    Column("head", Text, nullable=False),
    Column("lease", Text),
    Column("lease_until", Time),
    Column("resume_at", Time),
    Column("erased_at", Time),
    Column("created_at", Time, nullable=False),
    Column("updated_at", Time, nullable=False),
    Column("abilities", Json()),
    Column("tools", Json()),
    Column("rewinds", Json(list[Rewind])),
    Column("state_version", Integer, nullable=False, server_default="1"),
    Column("reads_goal", Boolean),
    Column("has_children", Boolean, nullable=False, server_default=false()),
    Column("watched", Boolean, nullable=False, server_default=false()),
    Column("version", BigInteger, nullable=False, server_default="0"),
    Column("tenant", Text),
    Column("returns", Json(list[Return])),
    Index("signoff_runs_status", "status", "seq"),
    Index("signoff_runs_waking", "agent", "resume_at", **where("resume_at IS NOT NULL")),
    Index("signoff_runs_leased", "agent", "lease_until", **where("lease_until IS NOT NULL")),
    Index("signoff_runs_conversation", "conversation", "seq", **where("conversation IS NOT NULL")),
    Index("signoff_runs_parent", "parent_id", **where("parent_id IS NOT NULL")),
)

steps = Table(
    "signoff_steps",
    metadata,
    Column("run_id", Text, ForeignKey(runs.c.id), primary_key=True),
    Column("number", Integer, primary_key=True),
    Column("kind", Text, nullable=False),
    Column("key", Text),
    Column("within", Text),
    Column("message", Json()),
    Column("actor", Text),
    Column("status", Text),
    Column("tool", Text),
    Column("tool_id", Text),
    Column("idempotent", Boolean, nullable=False),
    Column("fingerprint", Text),
    Column("args", Json(), nullable=False),
    Column("proposed_args", Json()),
    Column("checks", Json(Checks)),
    Column("cautions", Json(list[Finding]), nullable=False),
    Column("reason", Json()),
    Column("confidence", Float),
    Column("review_id", Text),
    Column("starts", Integer, nullable=False),
    Column("claim", Text),
    Column("claim_until", Time),
    Column("result", Json()),
    Column("problem", Json(Problem)),
    Column("again", Boolean, nullable=False),
    Column("abandoned", Boolean, nullable=False),
    Column("created_at", Time, nullable=False),
    Column("holder", Json(Holder)),
    Column("overtaken", Json(list[str])),
    Column("result_type", Text),
    Column("native", Json()),
    Column("tenant", Text),
    # Partial, or PostgreSQL without statistics finds a step's number by reading all its run here.
    Index("signoff_steps_key", "run_id", "key", unique=True, **where("key IS NOT NULL")),
    # The last two columns let the figures be counted from the index alone.
    Index(
        "signoff_steps_calls",
        "tool",
        "created_at",
        "review_id",
        "run_id",
        **where("tool IS NOT NULL"),
    ),
    Index("signoff_steps_tenant", "tenant", "tool", "created_at", **where("tenant IS NOT NULL")),
    Index("signoff_steps_claimed", "claim_until", **where("claim_until IS NOT NULL")),
)

reviews = Table(
    "signoff_reviews",
    metadata,
    Column("seq", Serial, primary_key=True),
    Column("id", Text, nullable=False, unique=True),
    Column("run_id", Text, ForeignKey(runs.c.id), nullable=False),
    Column("step", Integer, nullable=False),
    Column("kind", Text, nullable=False),
    Column("status", Text, nullable=False),
    Column("agent", Text),
    Column("tool", Text, nullable=False),
    Column("tool_id", Text, nullable=False),
    Column("args", Json(), nullable=False),
    Column("proposed_args", Json()),
    Column("result", Json()),
    Column("agent_reason", Json()),
    Column("confidence", Float),
    Column("preview", Json()),
    Column("message", Json()),
    Column("parents", Json(list[Parent])),
    Column("exchanges", Json(list[Exchange])),
    Column("ask_at", Time),
    Column("risk", Float),
    Column("advice", Json(Advice)),
    Column("recommends", Text),
    Column("advise_at", Time),
    Column("requirements", Json(ReviewRequirements), nullable=False),
    Column("stage", Integer, nullable=False),
    Column("reviewers", Text),
    Column("audience", Text, nullable=False, server_default=""),
    Column("via", Text),
    Column("assignee", Text),
    Column("escalated_to", Text),
    Column("flag", Json(Finding)),
    Column("progress", Json(list[Progress]), nullable=False, server_default="[]"),
    Column("announced", Json(list[str]), nullable=False, server_default="[]"),
    Column("decisions", Json(list[Decision]), nullable=False),
    Column("created_at", Time, nullable=False),
    Column("expires_at", Time),
    Column("due_at", Time),
    Column("closed_at", Time),
    Column("asked", Json(list[str])),
    Column("for_requester", Boolean, nullable=False, server_default=false()),
    Column("withdrawn_by", Text),
    Column("tenant", Text),
    Column("since", Json(list[tuple[str, int]])),
    Index("signoff_reviews_status", "status", "seq"),
    Index("signoff_reviews_run", "run_id", "seq"),
    Index("signoff_reviews_closed", "closed_at", "seq", **where("closed_at IS NOT NULL")),
    Index("signoff_reviews_precedents", "tool", "closed_at", **where("closed_at IS NOT NULL")),
    Index("signoff_reviews_tenant", "tenant", "tool", "closed_at", **where("tenant IS NOT NULL")),
    Index("signoff_reviews_asked", "agent", "ask_at", **where("ask_at IS NOT NULL")),
    Index("signoff_reviews_assignee", "assignee", "status", **where("assignee IS NOT NULL")),
    Index("signoff_reviews_due", "due_at", **where("due_at IS NOT NULL")),
    Index(
        "signoff_reviews_one_blocks_a_step",
        "run_id",
        "step",
        unique=True,
        **where("status = 'pending' AND kind != 'sample'"),
    ),
)

# What a framework needs to go on with a run.
saved = Table(
    "signoff_saved",
    metadata,
    Column("run_id", Text, ForeignKey(runs.c.id), primary_key=True),
    Column("state", Json(), nullable=False),
    Column("steps", Integer),
    Column("earlier", Json()),
)

# The agents that are held as a whole, so that their new runs begin held too.
held_agents = Table("signoff_held_agents", metadata, Column("id", Text, primary_key=True))

workers = Table(
    "signoff_workers",
    metadata,
    Column("agent", Text, primary_key=True),
    Column("id", Text, primary_key=True),
    Column("alive_until", Time, nullable=False),
    Column("listens", Boolean),
)

keys = Table(
    "signoff_keys",
    metadata,
    Column("id", Text, primary_key=True),
    Column("run_id", Text, nullable=False),
    Column("step", Integer, nullable=False),
)

events = Table(
    "signoff_events",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("run_id", Text, nullable=False),
    Column("number", Integer, nullable=False),
    Column("type", Text, nullable=False),
    Column("at", BigInteger, nullable=False),
    Column("actor", Text),
    Column("step", Integer),
    Column("review_id", Text),
    Column("data", Text, nullable=False),
    Column("salt", Text, nullable=False),
    Column("hash", Text, nullable=False),
    Index("signoff_events_chain", "run_id", "number", unique=True),
)

# Events that no server has told anyone of yet. A row names no channel, because the agent's
# process that writes it has no channel settings.
outbox = Table(
    "signoff_outbox",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("run_id", Text, nullable=False),
    Column("number", Integer, nullable=False),
)
