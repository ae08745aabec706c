"""Every URL that libpq takes names a store, and none is shown with a secret."""

from urllib.parse import quote

import psycopg
import pytest
from psycopg.conninfo import conninfo_to_dict

from signoff import Invalid, Signoff, Unavailable
from signoff._store import postgres_urls

from support import free_port
from support.gate import raised


@pytest.fixture
def backend():
    return "postgres"


@pytest.mark.parametrize(
    "form",
    [
        "postgresql://signoff:hunter2@127.0.0.1:{down},127.0.0.1:{port}/{name}",
        "postgres://signoff@{escaped}:{port}/{name}",
        "postgresql:///{name}?host={folder}&port={port}&user=signoff&password=hunter2@",
        "postgresql://signoff@/{name}?host={folder}/absent,127.0.0.1&port={port}",
        "postgresql+psycopg://signoff@/{name}?host=127.0.0.1:{down}&host=127.0.0.1:{port}",
        "postgresql://signoff:hunter2/%@127.0.0.1:{port}/{name}?options=-c+work_mem%3D8MB",
    ],
)
def test_a_url_reaches_its_database(so, url, postgres, form):
    name, folder = url.rpartition("/")[2], str(postgres.sockets)
    places = {"folder": folder, "escaped": quote(folder, safe=""), "down": free_port()}

    with Signoff(form.format(name=name, port=postgres.port, **places)) as other:
        with other.run("r1"):
            pass
        assert name in repr(other)
        assert "hunter2" not in repr(other)
        with psycopg.connect(other._backend.conninfo) as workers:
            assert workers.info.dbname == name

    assert so.runs.get("r1").status == "finished"


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://",
        "postgresql://a.test,b.test:5433/db?target_session_attrs=any",
        "postgresql://u%40x:p%2F+@[::1]:5433,[2001:db8::1]/d%20b",
        "postgresql://%2Fvar%2Frun%2Fpostgresql/db",
        "postgresql://a.test:5432/db?user=u@x&password=a+b&ssl=true",
        "postgresql://:5433?host=::1&dbname=db",
        "postgresql:///db?host=/cloudsql/project:region:instance",
    ],
)
def test_a_url_means_what_it_means_to_libpq(url):
    assert postgres_urls.parse(url).options == conninfo_to_dict(url)


def test_of_several_hosts_one_that_is_read_only_is_passed_over(url, postgres):
    both = url.replace("@", f"@127.0.0.1:{postgres.port},")

    error = raised(Unavailable, Signoff, f"{both}?options=-c%20default_transaction_read_only%3Don")

    assert "session is read-only" in str(error)


def test_no_secret_is_shown_even_of_a_url_that_cannot_be_read():
    secrets = "password=hunter2&sslpassword=hunter2&oauth_client_secret=hunter2"
    url = f"postgresql://u:hunter2@a.test:1,b.test:2/db?sslmode=require&{secrets}"

    assert (
        postgres_urls.parse(url).shown == "postgresql://u:***@a.test:1,b.test:2/db?sslmode=require"
    )
    for wrong in ("postgresql://u:x@hunter2@a.test/db", "postgresql://u:hunter2/db"):
        assert "hunter2" not in str(raised(Invalid, Signoff, wrong, match="cannot be read"))
