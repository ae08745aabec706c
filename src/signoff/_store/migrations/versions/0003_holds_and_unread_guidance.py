"""A hold on an agent is apart from its runs' own, and a run knows what its code has not read."""

import json

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.add_column("signoff_runs", sa.Column("unread", sa.Text))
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
