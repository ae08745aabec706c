"""Filling a store with many runs."""

import sqlalchemy as sa

from signoff._store.schema import runs


def copy(url, run_ids, times, mark="x"):
    """Copy runs inside the database, as playing 100,000 of them would take an hour."""
    engine = sa.create_engine(url.replace("postgresql:", "postgresql+psycopg:"))
    count = sa.select(sa.literal(1, sa.Integer).label("n")).cte(recursive=True)
    count = count.union_all(sa.select(count.c.n + 1).where(count.c.n < times))
    suffix = mark + sa.cast(count.c.n, sa.Text)
    with engine.begin() as connection:
        if engine.name == "postgresql":
            connection.exec_driver_sql("SET LOCAL statement_timeout = 0")
        for table in (runs.runs, runs.steps, runs.reviews, runs.events):
            columns = [each for each in table.c if each is not table.autoincrement_column]
            renamed = ("id", "run_id", "review_id", "conversation")
            values = [each + suffix if each.name in renamed else each for each in columns]
            owner = table.c.get("run_id", table.c.get("id"))
            rows = sa.select(*values).join_from(count, table, owner.in_(run_ids))
            connection.execute(
                table.insert().from_select(columns, rows.order_by(count.c.n, *table.primary_key))
            )
        if engine.name == "postgresql":
            connection.exec_driver_sql("ANALYZE")  # As autovacuum would, had they come one by one.
    if engine.name == "sqlite":
        with engine.connect() as connection:
            connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")  # Likewise.
    engine.dispose()
