"""Creating procrastinate's tables, and upgrading them to match the installed library.

They have a PostgreSQL schema of their own. An application that uses procrastinate too keeps its
own tables and version, and its workers never take Signoff's jobs.
"""

from pathlib import Path

import psycopg
from procrastinate.schema import SchemaManager
from psycopg import sql

from signoff._core.errors import Unavailable
from signoff._store import jobs

# With the timeouts, a worker that freezes here does not keep the others from starting.
_LOCK = f"""
SET LOCAL lock_timeout = '10s';
SET LOCAL idle_in_transaction_session_timeout = '10s';
SELECT pg_advisory_xact_lock({int.from_bytes(b"so-jobs")})
"""

# The function returns an error's text and does not raise it, so that a broken queue cannot fail
# a decision. It is in the store's schema, so it still exists if the queue's schema is dropped.
# Questions have a higher priority than runs, because a person is waiting for the answer.
_CREATE_ENQUEUE = """
CREATE FUNCTION {function}(queue text, task text, id text, at timestamptz) RETURNS text
LANGUAGE plpgsql SET search_path = {schema} AS $$
BEGIN
    INSERT INTO procrastinate_jobs (queue_name, task_name, priority, args, scheduled_at)
    VALUES (
        queue, {task_name}, (task = 'answer')::int, jsonb_build_object('task', task, 'id', id), at
    );
    RETURN NULL;
EXCEPTION WHEN OTHERS THEN
    RETURN SQLERRM;
END
$$
"""


def prepare(conninfo: str) -> str:
    """Bring the queue's schema up to date, and return its name. Safe to call concurrently."""
    with psycopg.connect(conninfo, autocommit=True, prepare_threshold=None) as connection:
        [(store_schema,)] = connection.execute("SELECT current_schema()")
        schema = "signoff_jobs" if store_schema == "public" else f"signoff_jobs_{store_schema}"
        try:
            # One transaction for each: a migration may use an enum value that the last one
            # added, and PostgreSQL allows that only after a commit.
            while True:
                with connection.transaction():
                    connection.execute(_LOCK)
                    if not _apply_next_change(connection, schema):
                        return schema
        except psycopg.errors.InsufficientPrivilege as error:
            raise Unavailable(
                f"The role {connection.info.user} cannot set up the schema {schema}: "
                f"{error.diag.message_primary}. Have an administrator create that schema with "
                "this role as its owner."
            ) from error


def _apply_next_change(connection: psycopg.Connection, schema: str) -> bool:
    """Returns False if nothing is left to change."""
    name = sql.Identifier(schema)
    if not _exists(connection, "to_regproc", jobs.ENQUEUE_FUNCTION):
        function = sql.Identifier(jobs.ENQUEUE_FUNCTION)
        create = sql.SQL(_CREATE_ENQUEUE)
        connection.execute(create.format(function=function, schema=name, task_name=jobs.TASK_NAME))
    if not _exists(connection, "to_regnamespace", name.as_string()):
        connection.execute(sql.SQL("CREATE SCHEMA {}").format(name))
    connection.execute(sql.SQL("SET LOCAL search_path = {}").format(name))

    shipped = {path.name: path for path in Path(SchemaManager.get_migrations_path()).glob("*.sql")}
    if not _exists(connection, "to_regclass", "applied_migrations"):
        connection.execute("CREATE TABLE applied_migrations (name text PRIMARY KEY)")
        _apply(connection, SchemaManager.get_schema(), list(shipped))
        return True

    applied = {name for (name,) in connection.execute("SELECT name FROM applied_migrations")}
    if (latest := max(applied)) > max(shipped):
        raise Unavailable(
            f"The schema {schema} has the migration {latest}, which is from a newer procrastinate "
            "than this worker has. Run `pip install --upgrade procrastinate` here."
        )
    if missing := sorted(shipped.keys() - applied):
        _apply(connection, shipped[missing[0]].read_text("utf-8"), missing[:1])
    return bool(missing)


def _apply(connection: psycopg.Connection, script: str, migrations: list[str]) -> None:
    connection.execute(script.encode())
    connection.execute("INSERT INTO applied_migrations SELECT unnest(%s::text[])", [migrations])


def _exists(connection: psycopg.Connection, lookup: str, name: str) -> bool:
    query = sql.SQL("SELECT {}(%s) IS NOT NULL").format(sql.Identifier(lookup))
    [(found,)] = connection.execute(query, [name])
    return bool(found)
