from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from signoff import Signoff
from signoff._store import engine, migrate
from signoff._store.schema import accounts, advice, channels, policy, runs  # noqa: F401


def test_the_migrations_add_up_to_the_tables(empty_url):
    Signoff(empty_url).close()
    database = engine.connect(engine.read_url(empty_url))

    def ours(name, kind, _):
        return kind != "table" or (name.startswith("signoff_") and name != migrate.VERSION_TABLE)

    with database.connect() as connection:
        context = MigrationContext.configure(connection, opts={"include_name": ours})
        assert compare_metadata(context, runs.metadata) == []
    database.dispose()
