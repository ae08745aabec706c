"""A router whose agent has a server's URL and a token, in place of the database."""

import re

import pytest
from fastapi.testclient import TestClient

from signoff import Invalid, Signoff

from support import eventually
from support.chat import AiSdkTab, Shop, application, listening


def application_token(server, agent="shop"):
    return server.command("tokens", "create", "--application", "--agent", agent).out.strip()


def test_a_turn_is_resumed_with_no_worker_and_no_browser(shop, server):
    remote = Shop(server.remote(agent="shop"))
    with listening(application(remote.agent, token=application_token(server))) as client:
        tab = AiSdkTab(client)
        tab.answer(tab.say('refund {"amount": 500}').asks[0])
        shop.so.reviews.approve(shop.pending().id, by="fay")
        eventually(lambda: shop.so.runs.list(status="finished"))
    assert remote.refunds == [500]


def test_a_wrong_token_is_named_at_start_up(server):
    own, app = server.token(agent="shop"), application_token(server)
    for agents, routers, fault in [
        (own, "garbage", "`chat_router` is unknown"),
        (own, own, "`chat_router` is an agent's, and must be an application's"),
        (own, server.token(server.user("ana")), "`chat_router` is a person's"),
        (own, application_token(server, "sales"), "`chat_router` is for sales, and not for shop"),
        ("garbage", app, "`Signoff` is unknown"),
        (app, own, "`Signoff` is an application's, and must be an agent's"),
        (server.token(agent="sales"), app, "`Signoff` is for sales"),
    ]:
        with Signoff(server.url, token=agents) as so:
            starting = TestClient(application(Shop(so).agent, token=routers))
            with pytest.raises(Invalid, match=re.escape(fault)), starting:
                pass


def test_with_no_start_up_a_wrong_token_is_logged_at_the_first_request(
    serving, server, new_tab, caplog
):
    remote = Shop(server.remote(agent="shop"))
    with serving(remote.agent, token="not-a-token") as client:
        tab = new_tab(client)
        refused = tab.post(tab.message("hello", "m"))

    assert (refused.status_code, "token" in refused.text, remote.requests) == (500, False, [])
    assert "The `token` of `chat_router` is unknown" in caplog.text
