from contextlib import contextmanager

import pytest

from support.chat import AgUiTab, AiSdkTab, Switch, application, listening, open_shop


@pytest.fixture
def shop(sqlite_url, tmp_path):
    return open_shop(sqlite_url, tmp_path)


@pytest.fixture(scope="module")
def lasting_chat_server():
    with listening(switch := Switch(), lifespan="off") as client:
        yield switch, client


@pytest.fixture
def serving(lasting_chat_server):
    """Takes the arguments of `chat_router`, and gives a client of it."""
    switch, client = lasting_chat_server

    @contextmanager
    def serve(agent, **options):
        switch.app = application(agent, **options)
        client.router = router = switch.app.state.router
        try:
            yield client
        finally:
            router.end_waits()

    return serve


@pytest.fixture
def client(shop, serving):
    with serving(shop.agent) as served:
        yield served
        shop.release.set()


@pytest.fixture(params=[AiSdkTab, AgUiTab])
def new_tab(request):
    return request.param


@pytest.fixture
def tab(new_tab, client):
    return new_tab(client)
