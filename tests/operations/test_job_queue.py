"""The job queue on PostgreSQL: what procrastinate does for a worker, and its schema's upgrades."""

import asyncio
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import psycopg
import pytest
from procrastinate.schema import SchemaManager
from psycopg_pool import AsyncConnectionPool

from signoff import Paused, Signoff, Unavailable

from support import eventually
from support.internals import has_worker, queue_name, sweep_only_at_start, worker
from support.postgres import Postgres

MIGRATIONS = sorted(Path(SchemaManager.get_migrations_path()).glob("*.sql"))
JOBS = "SELECT status::text FROM signoff_jobs.procrastinate_jobs WHERE task_name = 'signoff.work'"
APPLIED = "SELECT name FROM signoff_jobs.applied_migrations"


@pytest.fixture
def backend():
    return "postgres"


@pytest.fixture
def no_sweep(monkeypatch):
    sweep_only_at_start(monkeypatch)


class Payments:
    """A workflow with one gated call. `before` is called each time that the workflow is entered."""

    def __init__(self, so):
        self.so, self.paid, self.before = so, [], lambda id: None

        @so.tool(review=True)
        def pay(id: str) -> None:
            self.paid.append(id)

        @so.workflow
        def payment(id: str) -> None:
            self.before(id)
            pay(id)

        self.workflow = payment

    def start(self, id):
        self.workflow.start(id, id=id)

    def approve(self, id):
        self.so.reviews.approve(self.so.reviews.list(run=id)[0].id, by="ana")

    def wait_until_finished(self, id):
        eventually(lambda: self.so.runs.get(id).status == "finished")
        assert self.paid.count(id) == 1

    def run_to_the_end(self, id="p-1"):
        self.start(id)
        self.approve(id)
        self.wait_until_finished(id)


@pytest.fixture
def payments(url):
    with Signoff(url, lease=2) as so:
        yield Payments(so)


def start_and_stop_a_worker(so):
    with worker(so).in_background():
        pass


def run_scripts(url, *scripts):
    with psycopg.connect(url, autocommit=True) as connection:
        for script in scripts:
            connection.execute(script)


def fail_once(sql, event, table, fault, when="true"):
    sql(
        "CREATE SEQUENCE public.tries",
        f"""CREATE FUNCTION fail_once() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
            IF nextval('public.tries') = 1 THEN {fault}; END IF;
            RETURN coalesce(NEW, OLD);
        END $$""",
        f"CREATE TRIGGER fail_once BEFORE {event} ON {table} FOR EACH ROW WHEN ({when}) "
        "EXECUTE FUNCTION fail_once()",
    )


def test_a_decision_reaches_a_worker_as_a_job_that_is_deleted_afterwards(payments, sql, no_sweep):
    with worker(payments.so).in_background():
        payments.run_to_the_end()

        eventually(lambda: not sql(JOBS))


def test_a_worker_stops_although_the_queue_loses_the_first_cancellation(payments, monkeypatch):
    started, open_pool = threading.Event(), AsyncConnectionPool.open

    async def lose_a_cancellation(pool, **options):
        started.set()
        with suppress(asyncio.CancelledError):
            await asyncio.Event().wait()
        await open_pool(pool, **options)

    monkeypatch.setattr(AsyncConnectionPool, "open", lose_a_cancellation)
    with worker(payments.so).in_background():
        assert started.wait(60)

    assert not has_worker(payments.so, "payment")


def test_no_job_is_queued_while_the_agent_has_no_worker(payments, sql):
    start_and_stop_a_worker(payments.so)
    payments.start("p-1")

    payments.approve("p-1")

    assert sql(JOBS) == []
    with worker(payments.so).in_background():
        payments.wait_until_finished("p-1")


def test_jobs_beyond_the_concurrency_wait_in_the_queue(payments, sql, no_sweep):
    ids, go_on = [f"p-{number}" for number in range(5)], threading.Event()
    for id in ids:
        payments.start(id)
    payments.before = lambda _: go_on.wait(60)

    with worker(payments.so, concurrency=2).in_background():
        for id in ids:
            payments.approve(id)
        eventually(lambda: sorted(sql(JOBS)) == [("doing",)] * 2 + [("todo",)] * 3)
        go_on.set()
        for id in ids:
            payments.wait_until_finished(id)


def test_a_run_that_is_due_later_gets_a_scheduled_job(payments, no_sweep):
    outages = [Unavailable("The disk is full.")]

    def fail_while_there_are_outages(_):
        if outages:
            raise outages.pop()

    payments.before = fail_while_there_are_outages
    with worker(payments.so).in_background():
        with pytest.raises(Unavailable):
            payments.start("p-1")

        assert eventually(payments.so.reviews.list)[0].run_id == "p-1"


def test_a_decision_made_while_a_process_is_in_the_run_gets_its_job_afterwards(so, no_sweep):
    resumed = []

    @so.tool(review=True)
    def pay() -> None:
        pass

    def pause_and_be_approved():
        with so.run("r-1", agent="payer"):
            try:
                pay()
            finally:
                so.reviews.approve(so.reviews.list()[0].id, by="ana")

    so.resumer("payer", resumed.append)
    with worker(so).in_background():
        with pytest.raises(Paused):
            pause_and_be_approved()

        assert eventually(lambda: resumed) == ["r-1"]


def test_a_job_is_retried_when_the_store_fails(payments, sql, no_sweep):
    with worker(payments.so).in_background():
        payments.start("p-1")
        reserving = "NEW.resume_at > OLD.resume_at"
        fail_once(sql, "UPDATE", "signoff_runs", "RAISE disk_full", when=reserving)

        payments.approve("p-1")

        payments.wait_until_finished("p-1")
    assert sql("SELECT is_called FROM tries") == [(True,)]


@pytest.mark.parametrize(
    "fault",
    ["PERFORM pg_terminate_backend(pg_backend_pid())", "RAISE unique_violation", "RETURN NULL"],
)
def test_a_decision_succeeds_and_takes_effect_though_its_job_is_lost(payments, sql, fault):
    with worker(payments.so).in_background():
        ours = "NEW.task_name = 'signoff.work'"
        fail_once(sql, "INSERT", "signoff_jobs.procrastinate_jobs", fault, when=ours)

        payments.run_to_the_end()

    assert sql("SELECT is_called FROM tries") == [(True,)]


def test_a_queue_that_is_dropped_fails_no_decision_and_is_created_again(payments, sql):
    with worker(payments.so).in_background():
        # The worker's own queries can deadlock with this.
        sql("SET deadlock_timeout = '1min'", "DROP SCHEMA signoff_jobs CASCADE")

        payments.run_to_the_end()

        eventually(lambda: sql("SELECT 1 FROM pg_namespace WHERE nspname = 'signoff_jobs'"))


def add_job(sql, id, at="NULL"):
    """Add a job for a run of the workflow `payment`, as a decision does."""
    sql(f"SELECT signoff_enqueue_job('{queue_name('payment')}', 'resume', '{id}', {at})")


def test_a_job_scheduled_for_later_does_not_delay_a_decision(payments, sql, no_sweep):
    """The case of https://github.com/procrastinate-org/procrastinate/issues/1599."""
    with worker(payments.so).in_background():
        add_job(sql, "p-1", at="now() + interval '1 day'")

        payments.run_to_the_end("p-1")


@pytest.mark.parametrize("worker_was_pruned", [False, True])
def test_a_dead_workers_job_is_retried_beside_a_newer_one(payments, sql, worker_was_pruned):
    """The cases of https://github.com/procrastinate-org/procrastinate/issues/1446 and 1518."""
    start_and_stop_a_worker(payments.so)
    payments.start("p-1")
    add_job(sql, "p-1")
    sql(
        "SET LOCAL search_path = signoff_jobs",
        f"SELECT procrastinate_fetch_job_v2('{{{queue_name('payment')}}}', worker_id) "
        "FROM procrastinate_register_worker_v1()",
        f"DELETE FROM procrastinate_workers WHERE {worker_was_pruned}",
    )
    add_job(sql, "p-1", at="now() + interval '1 day'")
    assert sorted(sql(JOBS)) == [("doing",), ("todo",)]

    with worker(payments.so).in_background():
        eventually(lambda: sql(JOBS) == [("todo",)])


def test_a_job_that_stays_unfinished_under_a_live_worker_blocks_nothing(payments, sql, no_sweep):
    with worker(payments.so).in_background():
        payments.start("p-1")
        ours = "OLD.task_name = 'signoff.work'"
        fail_once(sql, "DELETE", "signoff_jobs.procrastinate_jobs", "RAISE disk_full", when=ours)
        add_job(sql, "p-1")
        eventually(lambda: sql("SELECT is_called FROM tries") == [(True,)])

        payments.approve("p-1")

        payments.wait_until_finished("p-1")


def test_a_worker_gets_notifications_again_after_a_database_restart(postgres_programs):
    listening = "SELECT 1 FROM pg_stat_activity WHERE query LIKE 'LISTEN \"procrastinate%'"

    def is_listening():
        with psycopg.connect(server.url()) as connection:
            return connection.execute(listening).fetchall()

    with Postgres(postgres_programs) as server, Signoff(server.create("store")) as so:
        payments = Payments(so)
        with worker(so).in_background():
            eventually(is_listening)

            server.stop()
            server.start()

            eventually(is_listening)
            payments.run_to_the_end()


def structure(sql):
    """The columns, indexes and functions of the queue's schema."""
    return [
        sql(f"SELECT {names} FROM {catalog} = 'signoff_jobs' ORDER BY {names}")
        for names, catalog in [
            ("table_name, column_name, udt_name", "information_schema.columns WHERE table_schema"),
            ("indexname", "pg_indexes WHERE schemaname"),
            ("proname, pronargs", "pg_proc WHERE pronamespace::regnamespace::text"),
        ]
    ]


@pytest.mark.parametrize("before", ["01.00", "02.06", "03.00", "03.02", "03.04"])
def test_workers_upgrade_an_older_schema(payments, url, sql, no_sweep, before):
    start_and_stop_a_worker(payments.so)
    current = structure(sql)
    older = [path for path in MIGRATIONS if path.name < before]
    run_scripts(
        url,
        "DROP SCHEMA signoff_jobs CASCADE; CREATE SCHEMA signoff_jobs",
        "SET search_path = signoff_jobs; CREATE TABLE applied_migrations (name text PRIMARY KEY)",
        *(f"INSERT INTO applied_migrations VALUES ('{path.name}')" for path in older),
        *(path.read_text() for path in older),
    )
    assert structure(sql) != current

    with ThreadPoolExecutor() as threads:
        list(threads.map(start_and_stop_a_worker, [payments.so] * 3))

    assert structure(sql) == current
    assert sorted(sql(APPLIED)) == [(path.name,) for path in MIGRATIONS]
    with worker(payments.so).in_background():
        payments.run_to_the_end()


def test_a_migration_that_fails_changes_nothing_and_the_worker_polls(
    payments, sql, tmp_path, monkeypatch, caplog
):
    start_and_stop_a_worker(payments.so)
    current = structure(sql)
    folder = shutil.copytree(SchemaManager.get_migrations_path(), tmp_path / "migrations")
    (folder / "99.00.00_01_pre_fails.sql").write_text("CREATE TABLE half (id int); SELECT 1 / 0")
    monkeypatch.setattr(SchemaManager, "get_migrations_path", lambda: str(folder))

    with worker(payments.so).in_background():
        payments.run_to_the_end()

    assert (structure(sql), len(sql(APPLIED))) == (current, len(MIGRATIONS))
    assert caplog.text.count("division by zero") == 1


def test_a_worker_with_an_older_library_leaves_the_queue_alone_and_polls(payments, sql, caplog):
    start_and_stop_a_worker(payments.so)
    sql("INSERT INTO signoff_jobs.applied_migrations VALUES ('99.00.00_01_pre_future.sql')")

    with worker(payments.so).in_background():
        payments.run_to_the_end()

        assert sql(JOBS) == sql("SELECT id FROM signoff_jobs.procrastinate_workers") == []
    assert caplog.text.count("pip install --upgrade procrastinate") == 1


@pytest.mark.parametrize("made_by", ["the application", "the first release"])
def test_procrastinate_tables_in_the_stores_schema_are_left_alone(
    payments, url, sql, no_sweep, made_by
):
    older = [path.read_text() for path in MIGRATIONS if path.name < "03"]
    run_scripts(url, *(older if made_by == "the application" else [SchemaManager.get_schema()]))
    sql("INSERT INTO procrastinate_jobs (queue_name, task_name) VALUES ('default', 'send_mail')")
    theirs = "SELECT *, (SELECT last_value FROM procrastinate_jobs_id_seq) FROM procrastinate_jobs"
    before = sql(theirs)

    with worker(payments.so).in_background():
        payments.run_to_the_end()

    assert sql(theirs) == before


def test_two_stores_in_one_database_have_a_queue_each(url, sql, no_sweep):
    sql('CREATE SCHEMA "Second"')
    second_url = f'{url}?options=-csearch_path="Second"'
    with Signoff(url) as first, Signoff(second_url) as second:
        both = Payments(first), Payments(second)
        with worker(first).in_background(), worker(second).in_background():
            for number in range(3):
                for payments in both:
                    payments.run_to_the_end(f"p-{number}")


def test_a_role_that_cannot_create_the_schema_polls_until_it_is_given_one(empty_url, caplog):
    role = empty_url.rpartition("/")[2]
    run_scripts(empty_url, f"CREATE ROLE {role} LOGIN; GRANT ALL ON SCHEMA public TO {role}")

    def has_queue():
        with psycopg.connect(empty_url) as connection:
            return connection.execute("SELECT 1 FROM signoff_workers WHERE listens").fetchall()

    with Signoff(empty_url.replace("signoff@", f"{role}@")) as so:
        payments = Payments(so)
        with worker(so).in_background():
            payments.run_to_the_end()
            assert "Have an administrator create that schema" in caplog.text

            run_scripts(empty_url, f"CREATE SCHEMA signoff_jobs AUTHORIZATION {role}")

            eventually(has_queue)


def test_another_role_decides_at_once_and_queues_jobs_once_it_is_allowed_to(payments, url, caplog):
    role = url.rpartition("/")[2]
    grant_all = "GRANT {} ON ALL {} IN SCHEMA {} TO " + role
    run_scripts(
        url,
        f"CREATE ROLE {role} LOGIN",
        *(grant_all.format("ALL", kind, "public") for kind in ("TABLES", "SEQUENCES")),
    )

    def approve_as_that_role(id):
        payments.start(id)
        with Signoff(url.replace("signoff@", f"{role}@")) as other:
            other.reviews.approve(other.reviews.list()[0].id, by="ana")
        payments.wait_until_finished(id)

    with worker(payments.so).in_background():
        approve_as_that_role("p-1")
        run_scripts(
            url,
            f"GRANT USAGE ON SCHEMA signoff_jobs TO {role}",
            grant_all.format("USAGE", "SEQUENCES", "signoff_jobs"),
            grant_all.format("INSERT", "TABLES", "signoff_jobs"),
        )
        approve_as_that_role("p-2")

    assert "No job was queued for 'p-1'" in caplog.text
    assert "Grant it USAGE on that schema" in caplog.text
    assert "No job was queued for 'p-2'" not in caplog.text
