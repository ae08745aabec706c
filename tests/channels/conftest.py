import asyncio
import logging
from contextlib import ExitStack, closing
from types import SimpleNamespace

import httpx2
import pytest
import uvicorn.server

from signoff._channels import sending, threads, vendors

from support.office import PEOPLE, POLICY, Office, attempting
from support.server import serving


@pytest.fixture(autouse=True)
def _brisk(monkeypatch):
    monkeypatch.setattr(threads, "TICK", 0.02)
    for name in vendors.TYPES:
        monkeypatch.setattr(vendors.load(name), "gap", 0)
    # Uvicorn sleeps twice for 0.1 s as it stops, which would be a third of these tests' time.
    hurried = vars(asyncio) | {"sleep": lambda seconds: asyncio.sleep(seconds / 5)}
    monkeypatch.setattr(uvicorn.server, "asyncio", SimpleNamespace(**hurried))
    # Each client would load every root certificate, and the fakes speak plain HTTP.
    monkeypatch.setattr(httpx2._transports.default, "create_ssl_context", lambda **_: None)


@pytest.fixture(autouse=True)
def _attempts_show(monkeypatch):
    def work(context, channel, owner, work=sending.work):
        with attempting(context, channel.name):
            return work(context, channel, owner)

    monkeypatch.setattr(sending, "work", work)


@pytest.fixture
def log(caplog):
    """All that the server and its libraries log, at every level, less the fakes' own."""
    caplog.set_level(logging.DEBUG)
    logging.getLogger("signoff").setLevel(logging.NOTSET)
    fakes = ("mail.log", "websockets.server", "asyncio")
    return lambda: "\n".join(
        caplog.handler.format(record)
        for record in caplog.records
        if record.name not in fakes and record.threadName != "MainThread"
    )


@pytest.fixture
def fake():
    """Starts the fake of a vendor."""
    with ExitStack() as running:
        yield lambda kind, *options: running.enter_context(closing(kind(*options)))


@pytest.fixture
def policy(tmp_path):
    (path := tmp_path / "policy.yaml").write_text(POLICY)
    return path


@pytest.fixture
def office(sqlite_url, policy, fake):
    """Starts a server with these channels. It stops before the fakes do."""
    with ExitStack() as running:

        def start(channels, store=sqlite_url, **settings):
            settings = {"channels": channels, "people": PEOPLE} | settings
            served = running.enter_context(serving(store, policy=policy, **settings))
            return Office(served.so, channels, served)

        def on(kind, name="chat", store=sqlite_url, people=PEOPLE, **more):
            """A server with one channel, and the fake that it points at."""
            vendor = fake(kind)
            shop = start({name: vendor.settings(**more)}, store, people=people)
            vendor.callback_url = f"{shop.url}/channels/{name}"
            return shop, vendor

        start.stop, start.on = running.close, on
        yield start
