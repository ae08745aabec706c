"""Steps know their holders and results' forms. A hold on an agent is apart from its runs' own.

A framework's run says how it can be steered, and keeps its earlier states for a rewind.
"""

import json

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    for name in ("holder", "overtaken", "result_type", "native"):
        op.add_column("signoff_steps", sa.Column(name, sa.Text))
    for name in ("unread", "abilities", "tools", "rewinds"):
        op.add_column("signoff_runs", sa.Column(name, sa.Text))
    op.add_column("signoff_saved", sa.Column("steps", sa.Integer))
    op.add_column("signoff_saved", sa.Column("earlier", sa.Text))
    op.add_column("signoff_state", sa.Column("frozen", sa.Text))
    _part_holds()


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
    for agent in database.scalars(sa.text("SELECT id FROM signoff_brakes")).all():
        database.execute(clear, {"agent": agent, "since": since.get(agent, 0)})
