"""A test that takes `so`, `url` or `empty_url` runs once on SQLite and once on PostgreSQL."""

import os
import secrets
import shutil

import pytest
import sqlalchemy

from signoff import Signoff
from signoff.testing import Clock

from support import internals, missing, recording_instances
from support.postgres import Postgres, find_programs
from support.processes import Process


def pytest_addoption(parser):
    parser.addoption("--framework", help="Run the conformance suite against this one alone.")


def pytest_itemcollected(item):
    if "browser" in item.fixturenames:
        item.add_marker("browser")


@pytest.fixture(autouse=True)
def _nothing_of_the_developers(monkeypatch, tmp_path_factory):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path_factory.getbasetemp() / "state"))
    prefixes = "SIGNOFF_", "OPENAI_", "ANTHROPIC_"
    for name in [name for name in os.environ if name.startswith(prefixes)]:
        monkeypatch.delenv(name)


@pytest.fixture(autouse=True)
def _nothing_left_running():
    """Else a test's connections and heartbeats would go on during all later tests."""
    with recording_instances(Signoff) as opened, internals.stopping_heartbeats():
        yield
    for so in opened:
        so.close()


@pytest.fixture(scope="session")
def postgres_programs():
    return find_programs() or missing("PostgreSQL", "On Debian: apt-get install postgresql")


@pytest.fixture(scope="session")
def postgres(postgres_programs):
    with Postgres(postgres_programs) as server:
        Signoff(server.create("migrated")).close()
        yield server


@pytest.fixture(scope="session")
def migrated_sqlite(tmp_path_factory):
    path = tmp_path_factory.mktemp("migrated") / "signoff.db"
    Signoff(f"sqlite:///{path}").close()
    return path


@pytest.fixture(params=["sqlite", "postgres"])
def backend(request):
    return request.param


@pytest.fixture
def empty_url(request, backend, tmp_path):
    """A database that Signoff has never opened."""
    if backend == "sqlite":
        return f"sqlite:///{tmp_path / 'empty.db'}"
    return _new_database(request, "template0")


@pytest.fixture
def sqlite_url(migrated_sqlite, tmp_path):
    """A store with nothing in it, for a test that does not depend on the database."""
    return f"sqlite:///{shutil.copy(migrated_sqlite, tmp_path / 'signoff.db')}"


@pytest.fixture
def url(request, backend):
    """A store with nothing in it."""
    if backend == "sqlite":
        return request.getfixturevalue("sqlite_url")
    return _new_database(request, "migrated")


@pytest.fixture
def so(url):
    with Signoff(url) as gate:
        yield gate


@pytest.fixture
def clock():
    with Clock() as moved:
        yield moved


@pytest.fixture
def server(sqlite_url):
    """A real server on loopback. For other settings or stores, see `support.server.serving`."""
    from support.server import serving

    with serving(sqlite_url) as served:
        yield served


@pytest.fixture(scope="session")
def lasting_server(migrated_sqlite, tmp_path_factory):
    from support.server import serving

    path = shutil.copy(migrated_sqlite, tmp_path_factory.mktemp("served"))
    with serving(f"sqlite:///{path}") as served:
        yield served.server


@pytest.fixture
def over_http(lasting_server, sqlite_url):
    """Takes the names of agents, and gives a `Signoff` that reaches an empty store by HTTP."""
    from support import team

    # Stopping a server takes longer than most tests, so one serves each test's store in turn.
    with Signoff(sqlite_url) as store:
        internals.switch_store(lasting_server, store)
        yield lambda *agents, **options: team.over_http(lasting_server, agents, **options)


@pytest.fixture(scope="module")
def browser():
    from support.browser import chromium

    with chromium() as launched:
        yield launched


@pytest.fixture
def spawn():
    started = []

    def start(function, *args, **kwargs):
        started.append(Process(function, *args, **kwargs))
        return started[-1]

    yield start
    for process in started:
        process.kill()


@pytest.fixture
def database(url):
    """The store's own database, as its administrator reaches it."""
    engine = sqlalchemy.create_engine(url.replace("postgresql:", "postgresql+psycopg:"))
    yield engine
    engine.dispose()


@pytest.fixture
def sql(database):
    def execute(*statements):
        with database.begin() as connection:
            found = [connection.exec_driver_sql(statement) for statement in statements][-1]
            return found.all() if found.returns_rows else None

    return execute


def _new_database(request, template):
    server, name = request.getfixturevalue("postgres"), f"test_{secrets.token_hex(6)}"
    url = server.create(name, template)
    request.addfinalizer(lambda: server.drop(name))
    return url
