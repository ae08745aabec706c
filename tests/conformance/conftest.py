"""A test that takes `app` runs once for each framework, unless its feature is a gap there."""

import re
from pathlib import Path

import pytest

from signoff import Signoff

from conformance.app import POLICY, App
from conformance.frameworks import FRAMEWORKS
from conformance.host import Host

PARTICULAR = Path(__file__).with_name("particular")
CASE = re.compile(r"^def case_(\w+)", re.MULTILINE)


def pytest_generate_tests(metafunc):
    named = metafunc.config.getoption("framework")
    here = [each for each in FRAMEWORKS if (each.name == named if named else not each.apart)]
    if "case" in metafunc.fixturenames:
        cases = [
            pytest.param(each, case, id=f"{each.name}-{case}")
            for each in here
            for case in CASE.findall((PARTICULAR / f"{each.name}.py").read_text())
        ]
        metafunc.parametrize(("framework", "case"), cases)
    elif "framework" in metafunc.fixturenames:
        feature = getattr(metafunc.function, "feature", None)
        if (is_for := getattr(metafunc.function, "is_for", None)) is not None:
            here = [each for each in here if is_for(each)]
        gap = pytest.mark.gap
        chosen = [pytest.param(e, id=e.name, marks=[gap] * (feature in e.gaps)) for e in here]
        metafunc.parametrize("framework", chosen or [pytest.param(None, marks=gap)])


def pytest_collection_modifyitems(items):
    items[:] = [item for item in items if not item.get_closest_marker("gap")]


@pytest.fixture(scope="session")
def hosts():
    started = {}
    yield started
    for host in started.values():
        host.close()


@pytest.fixture
def host(hosts, framework):
    if framework.name not in hosts:
        hosts[framework.name] = Host(framework.name)
    return hosts[framework.name]


@pytest.fixture
def so(sqlite_url, tmp_path):
    (policy := tmp_path / "policy.yaml").write_text(POLICY)
    with Signoff(sqlite_url, policy=policy) as gate:
        yield gate


@pytest.fixture
def app(framework, host, so, sqlite_url, tmp_path):
    made = App(framework, host, so, sqlite_url, tmp_path)
    yield made
    made.close()
