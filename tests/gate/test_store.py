"""Opening a store, and what the gate does when the store lets it down."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest
import sqlalchemy

from signoff import Invalid, Signoff, Unavailable
from signoff._store import engine
from signoff._store.store import Store

from support import eventually
from support.gate import Shop, pause, raised, statuses


@pytest.fixture
def outage(request, backend, database, monkeypatch):
    """PostgreSQL crashes. The SQLite file is locked by another connection."""
    monkeypatch.setattr(engine, "PATIENCE", 0.2 if backend == "sqlite" else engine.PATIENCE)

    @contextmanager
    def locked():
        with database.connect() as connection:
            connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield

    @contextmanager
    def crashed():
        server = request.getfixturevalue("postgres")
        server.stop()
        try:
            yield
        finally:
            server.start()

    return locked if backend == "sqlite" else crashed


def test_with_the_store_down_an_approved_call_does_not_run(outage, so):
    shop = Shop(so, review=True)
    so.reviews.approve(pause(shop.ticket).id, by="ana")

    with so.run("ticket-7"):
        with outage():
            raised(Unavailable, shop.refund, "A1", 250, match="cannot be used")
            raised(Unavailable, Shop(so).ticket, id="other")
        assert shop.paid == []

    assert so.audit.verify().problems == []


def test_a_result_waits_for_the_store_to_come_back(monkeypatch, outage, so):
    started, down, refused = threading.Event(), threading.Event(), threading.Event()
    write = Store.write

    def watched(store, work):
        try:
            return write(store, work)
        except Unavailable:
            # The heartbeat is refused too, which says nothing about the result.
            if threading.current_thread().name.startswith("job"):
                refused.set()
            raise

    monkeypatch.setattr(Store, "write", watched)
    send = so.tool(lambda: started.set() or down.wait(), name="send")

    def job():
        with so.run("job"):
            return send()

    with ThreadPoolExecutor(thread_name_prefix="job") as threads:
        running = threads.submit(job)
        started.wait()
        with outage():
            down.set()
            assert refused.wait(60)
        assert running.result() is True
    assert statuses(so, "job") == ["finished", "done"]


@pytest.mark.parametrize("table", ["signoff_events", "signoff_outbox"])
def test_nothing_changes_without_its_event_and_its_notice(so, sql, table):
    shop = Shop(so, review=True)
    pending = pause(shop.ticket, id="pending")
    so.reviews.approve(pause(shop.ticket).id, by="ana")
    events = so.audit.events()

    with so.run("ticket-7"):
        before = so.runs.list()
        sql(f"ALTER TABLE {table} RENAME TO away")
        raised(Unavailable, so.reviews.approve, pending.id, by="ana")
        if table == "signoff_events":  # No channel is told that a call has started.
            raised(Unavailable, shop.refund, "A1", 250)
        raised(Unavailable, shop.ticket, id="new")
        sql(f"ALTER TABLE away RENAME TO {table}")
        assert (so.runs.list(), so.reviews.list(), shop.paid) == (before, [pending], [])

    assert so.audit.events(limit=len(events)) == events
    assert so.audit.verify().problems == []


def test_a_pause_costs_no_thread_and_no_connection(so, sql, backend):
    shop, threads = Shop(so, review=True), set(threading.enumerate())

    for number in range(20):
        pause(shop.ticket, id=f"run-{number}")
    so.close()

    eventually(lambda: set(threading.enumerate()) <= threads)
    if backend == "postgres":
        others = "SELECT pid FROM pg_stat_activity WHERE datname = current_database()"
        eventually(lambda: len(sql(others)) == 1)
    assert len(so.reviews.list()) == 20


@pytest.mark.parametrize("backend", ["postgres"])
def test_a_call_reads_only_its_own_step_however_long_its_run(so, sql):
    calls, tool = 200, so.tool(lambda number: number, name="echo", idempotent=True)
    counted = f"""
        SELECT idx_tup_fetch + seq_tup_read FROM pg_stat_user_tables
        WHERE relname = 'signoff_steps' AND n_tup_ins = {calls}
    """

    with so.run():
        for number in range(calls):
            tool(number)
    so.close()  # PostgreSQL reports what a connection did when it ends.

    [(read,)] = eventually(lambda: sql(counted))
    assert calls <= read <= 5 * calls


def test_a_renewal_that_breaks_is_followed_by_the_next(sqlite_url, monkeypatch):
    renewals = []

    def renew(*_):
        renewals.append(1)
        raise RuntimeError("Nobody foresaw this.")

    monkeypatch.setattr("signoff._store.runs.Runs.renew", renew)
    with Signoff(sqlite_url, lease=1) as so, so.run("slow"):
        assert eventually(lambda: len(renewals) > 1)


def test_a_store_of_a_newer_release_is_refused_and_left_alone(url, sql):
    sql("UPDATE signoff_version SET version_num = '9999'")

    raised(Unavailable, Signoff, url, match="newer release.*9999.*Upgrade Signoff")
    assert sql("SELECT version_num FROM signoff_version") == [("9999",)]


def test_the_store_shares_a_database_with_an_application_that_uses_alembic(empty_url):
    theirs = sqlalchemy.create_engine(empty_url.replace("postgresql:", "postgresql+psycopg:"))
    with theirs.begin() as connection:
        connection.exec_driver_sql("CREATE TABLE alembic_version AS SELECT 'abc' AS version_num")
        connection.exec_driver_sql("CREATE TABLE runs (id INTEGER)")

    with Signoff(empty_url) as so:
        assert Shop(so).ticket() == "refunded 250"

    with theirs.connect() as connection:
        assert connection.exec_driver_sql("SELECT * FROM alembic_version").all() == [("abc",)]
    theirs.dispose()


def test_the_url_is_the_argument_then_the_variable_then_a_file_here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Signoff().close()
    monkeypatch.setenv("SIGNOFF_URL", "sqlite:///variable.db")
    Signoff().close()
    Signoff("sqlite:///argument.db").close()

    assert {path.stem for path in tmp_path.iterdir()} == {"signoff", "variable", "argument"}


@pytest.mark.parametrize(
    ("address", "why"),
    [
        ("signoff.db", "sqlite:///signoff.db"),
        ("sqlite://signoff.db", "three slashes"),
        ("sqlite:///:memory:", "must be a file"),
        ("mysql://localhost/shop", "no store for mysql"),
    ],
)
def test_a_url_that_is_no_store_is_refused(address, why):
    raised(Invalid, Signoff, address, match=why)


def test_a_file_that_is_no_store_is_refused_and_left_alone(tmp_path):
    notes = tmp_path / "notes.txt"
    notes.write_text("Dear diary" * 100)

    raised(Unavailable, Signoff, f"sqlite:///{notes}", match="notes.txt.*not a database")
    raised(Unavailable, Signoff, f"sqlite:///{tmp_path}/no/signoff.db", match="folder exists")
    assert notes.read_text() == "Dear diary" * 100


def test_an_error_never_shows_the_password(postgres):
    url = postgres.url("absent").replace("signoff@", "signoff:hunter2@")

    assert "hunter2" not in str(raised(Unavailable, Signoff, url, match="absent"))
    spelled_out = f"{postgres.url('absent')}?password=hunter2"
    assert "hunter2" not in str(raised(Unavailable, Signoff, spelled_out))


def test_a_new_stores_files_are_for_their_owner_alone(tmp_path):
    with Signoff(f"sqlite:///{tmp_path}/new.db") as so:
        so.calls.request("refund", {}, run="job")
        modes = {file.name: file.stat().st_mode & 0o777 for file in tmp_path.glob("new.db*")}

    assert modes == dict.fromkeys(["new.db", "new.db-wal", "new.db-shm"], 0o600)
