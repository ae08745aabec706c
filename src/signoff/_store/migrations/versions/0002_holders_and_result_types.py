"""A step knows the process that runs it, the attempts that it overtook, and its result's type."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    for name in ("holder", "overtaken", "result_type"):
        op.add_column("signoff_steps", sa.Column(name, sa.Text))
