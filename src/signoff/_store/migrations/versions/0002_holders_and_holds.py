"""Steps know their holders and results' forms. A hold on an agent is apart from its runs' own.

A framework's run says how it can be steered, and keeps its earlier states for a rewind.
An absence can begin later, a review knows whom it has asked, and groups match in any letter case.
A review can wait for its run's requester, and can be withdrawn. Rows know their tenant.
A token can be an application's.
"""

import json
import time
import unicodedata

import sqlalchemy as sa
from alembic import op

from signoff._core import tenants

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    for name in ("holder", "overtaken", "result_type", "native"):
        op.add_column("signoff_steps", sa.Column(name, sa.Text))
    for name in ("unread", "abilities", "tools", "rewinds"):
        op.add_column("signoff_runs", sa.Column(name, sa.Text))
    op.add_column("signoff_runs", sa.Column("reads_goal", sa.Boolean))
    # Not 0, which says that a run has never saved a state.
    version = sa.Column("state_version", sa.Integer, nullable=False, server_default="1")
    op.add_column("signoff_runs", version)
    op.add_column("signoff_saved", sa.Column("steps", sa.Integer))
    op.add_column("signoff_saved", sa.Column("earlier", sa.Text))
    op.add_column("signoff_state", sa.Column("frozen", sa.Text))
    op.add_column("signoff_grants", sa.Column("role", sa.Text))
    op.add_column("signoff_absences", sa.Column("since", sa.BigInteger))
    op.add_column("signoff_reviews", sa.Column("asked", sa.Text))
    theirs = sa.Column("for_requester", sa.Boolean, nullable=False, server_default=sa.false())
    op.add_column("signoff_reviews", theirs)
    op.add_column("signoff_reviews", sa.Column("withdrawn_by", sa.Text))
    application = sa.Column("application", sa.Boolean, nullable=False, server_default=sa.false())
    op.add_column("signoff_credentials", application)
    op.add_column("signoff_memberships", sa.Column("folded", sa.Text))
    op.create_index("signoff_memberships_folded", "signoff_memberships", ["folded"])
    op.add_column("signoff_runs", sa.Column("returns", sa.Text))
    op.add_column("signoff_reviews", sa.Column("since", sa.Text))
    op.alter_column("signoff_reviews", "terms", new_column_name="requirements")
    op.alter_column("signoff_runs", "wake_at", new_column_name="resume_at")
    op.rename_table("signoff_brakes", "signoff_held_agents")
    _add_versions()
    _add_tenants()
    _part_holds()
    _fold_groups()
    _catch_up_with_people()


def _add_versions() -> None:
    for column in (
        sa.Column("has_children", sa.Boolean, nullable=False, server_default=sa.false()),
        sa.Column("watched", sa.Boolean, nullable=False, server_default=sa.false()),
        sa.Column("version", sa.BigInteger, nullable=False, server_default="0"),
    ):
        op.add_column("signoff_runs", column)
    op.execute(
        "UPDATE signoff_runs SET has_children = TRUE "
        "WHERE id IN (SELECT parent_id FROM signoff_runs WHERE parent_id IS NOT NULL)"
    )
    op.create_table("signoff_settings", sa.Column("version", sa.BigInteger, nullable=False))
    op.execute("INSERT INTO signoff_settings (version) VALUES (0)")


def _add_tenants() -> None:
    for table in ("signoff_runs", "signoff_steps", "signoff_reviews"):
        op.add_column(table, sa.Column("tenant", sa.Text))
    database = op.get_bind()
    named = sa.text("SELECT id, context FROM signoff_runs WHERE context LIKE '%\"tenant\"%'")
    found = [{"id": id, "tenant": tenants.of(json.loads(it))} for id, it in database.execute(named)]
    for table, run in (("runs", "id"), ("steps", "run_id"), ("reviews", "run_id")) if found else ():
        update = f"UPDATE signoff_{table} SET tenant = :tenant WHERE {run} = :id"
        database.execute(sa.text(update), found)
    known = sa.text("tenant IS NOT NULL")
    for table, at in (("signoff_steps", "created_at"), ("signoff_reviews", "closed_at")):
        columns = ["tenant", "tool", at]
        op.create_index(
            f"{table}_tenant", table, columns, sqlite_where=known, postgresql_where=known
        )


def _fold_groups() -> None:
    database = op.get_bind()
    fold = sa.text("UPDATE signoff_memberships SET folded = :folded WHERE group_name = :name")
    names = sa.text("SELECT DISTINCT group_name FROM signoff_memberships")
    for name in database.scalars(names).all():
        folded = unicodedata.normalize("NFKC", name).strip().casefold()
        database.execute(fold, {"name": name, "folded": folded})
    op.execute(
        "INSERT INTO signoff_marks (id, value) SELECT DISTINCT 'group:' || reviewers, '' "
        "FROM signoff_reviews WHERE status = 'pending' AND reviewers IS NOT NULL"
    )


def _catch_up_with_people() -> None:
    outlived = (
        "UPDATE signoff_credentials SET revoked_at = :now WHERE kind = 'invitation' AND "
        "revoked_at IS NULL AND user_id IN (SELECT id FROM signoff_users WHERE subject IS NOT NULL)"
    )
    op.get_bind().execute(sa.text(outlived), {"now": time.time_ns() // 1000})
    # The next reader routes these again, and flags any that an absence has left with nobody.
    op.execute(
        "UPDATE signoff_reviews SET due_at = 0 WHERE status = 'pending' AND reviewers "
        "IS NOT NULL AND EXISTS (SELECT 1 FROM signoff_absences WHERE until > created_at)"
    )


def _part_holds() -> None:
    database = op.get_bind()
    holds = "SELECT id, data FROM signoff_events WHERE run_id = '' AND type = 'agent.held'"
    since = {json.loads(data)["agent"]: id for id, data in sorted(database.execute(sa.text(holds)))}
    # A run that had a hold of its own before its agent was held got no event then, and keeps it.
    clear = sa.text(
        "UPDATE signoff_runs SET own_hold = FALSE WHERE own_hold AND agent = :agent AND EXISTS ("
        "SELECT 1 FROM signoff_events AS e WHERE e.run_id = signoff_runs.id "
        "AND e.type = 'run.held' AND e.id > :since AND e.data NOT LIKE '%\"source\":%')"
    )
    for agent in database.scalars(sa.text("SELECT id FROM signoff_held_agents")).all():
        database.execute(clear, {"agent": agent, "since": since.get(agent, 0)})
