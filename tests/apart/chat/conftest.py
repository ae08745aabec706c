"""A test that takes `chat` runs for each agent and protocol. Half run on PostgreSQL too."""

import itertools
import shutil
from contextlib import closing

import pytest
from apart.chat import tabs
from apart.chat.shops import AGENTS, PROTOCOLS, Chat, Shop

from support import missing, shop_model

CASES = [("sqlite", *each) for each in itertools.product(AGENTS, PROTOCOLS)]
CASES += [("postgres", *each) for each in zip(AGENTS, itertools.cycle(PROTOCOLS))]


@pytest.fixture(scope="session")
def send():
    program = shutil.which("node") or missing("Node", "On Debian: apt-get install nodejs npm")
    if not (tabs.FOLDER / "node_modules").exists():
        missing("The npm package `ai`", "Run `make test-chat`, which needs npm.")
    with tabs.node(program) as send:
        yield send


@pytest.fixture(scope="session")
def model():
    with shop_model.serving() as server:
        yield server


@pytest.fixture(scope="session")
def sqlite_shop(send, model, tmp_path_factory):
    """Starting a server takes longer than any test, so they share one."""
    folder = tmp_path_factory.mktemp("shop")
    with Shop(f"sqlite:///{folder}/signoff.db", folder, model) as shop:
        yield shop.start()


@pytest.fixture(scope="session")
def postgres_shop(send, model, tmp_path_factory, postgres):
    with Shop(postgres.create("shop"), tmp_path_factory.mktemp("shop"), model) as shop:
        yield shop.start()


@pytest.fixture(params=CASES, ids="-".join)
def chat(request, send, model):
    store, agent, protocol = request.param
    shop = request.getfixturevalue(f"{store}_shop")
    shop.take_log()
    model.refused.clear()
    model.is_down = False
    with closing(Chat(shop, send, agent, protocol)) as chat:
        yield chat
    assert not model.refused
    assert not shop.take_log()
