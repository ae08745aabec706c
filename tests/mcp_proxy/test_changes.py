"""Other clients, new versions of a server, and requests that are taken back or sent twice."""

import sqlite3
from contextlib import ExitStack, closing

import anyio
import httpx2
import pytest
from mcp.client.streamable_http import streamable_http_client
from mcp.server.mcpserver import MCPServer

from signoff._core import values
from signoff._mcp.gate import Gate, Settings
from signoff._mcp.messages import ClientRequest, Reply

from support import eventually, free_port
from support.mcp_proxy import POLICY, Shop, connect, serving, status, text

RULES = """
  - {name: no-interns, agents: [intern], action: deny}
  - {name: no-express, tools: [pay], when: "has(args.express) && args.express", action: deny}
  - {name: payments, tools: [pay], when: args.amount > 100, action: review}
"""


class Deployed:
    """A server with no sessions, whose tools a test replaces, behind a proxy."""

    def __init__(self, shop):
        self.shop, self.paid, self.gateway_gives_up = shop, [], False
        self.server = MCPServer("bank", log_level="ERROR")
        self.app = self.server.streamable_http_app(stateless_http=True)
        self.name = None

    async def __call__(self, scope, receive, send):
        async def answer(message):
            if message["type"] == "http.response.start" and len(self.paid) > before:
                message |= {"status": 504} if self.gateway_gives_up else {}
            await send(message)

        before = len(self.paid)
        await self.app(scope, receive, answer)

    def deploy(self, name="pay", express=None):
        def plain(order: str, amount: int) -> str:
            self.paid.append(order)
            return "Paid."

        def wider(order: str, amount: int, express: bool = express) -> str:
            return plain(order, amount)

        if self.name:
            self.server.remove_tool(self.name)
        self.server.add_tool(plain if express is None else wider, name=name)
        self.name = name


@pytest.fixture
def bank(url, tmp_path):
    made = Deployed(Shop(tmp_path, url))
    made.deploy()
    (tmp_path / "policy.yaml").write_text(POLICY + RULES)
    made.shop.so.policy.apply(tmp_path / "policy.yaml", by="ana")
    with made.shop.so, serving(made) as address, made.shop.http(f"{address}/mcp") as proxy:
        made.address = proxy.address
        yield made


def approve(shop, order):
    shop.so.reviews.approve(shop.reviews(order)[0].id, by="ana")


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_a_client_cannot_spend_another_clients_approval(portal, bank, order, mode):
    with (
        connect(portal, bank.address, mode, "support") as support,
        connect(portal, bank.address, mode, "intern") as intern,
    ):
        support.call("pay", order=order, amount=500)
        approve(bank.shop, order)

        assert status(intern.call("pay", order=order, amount=500)) == "denied"
        assert bank.paid == []
        assert status(support.repeat("pay", order=order, amount=500)) == "done"
    assert len({run.conversation for run in bank.shop.so.runs.list()}) == 2


def test_nor_can_it_through_a_proxy_of_its_own(portal, agents, shop, order):
    agents("stdio", "auto").call("refund", order=order, amount=250)
    approve(shop, order)

    with connect(portal, shop.stdio(), name="intern") as intern:
        assert status(intern.call("refund", order=order, amount=250)) == "pending"
    assert [review.agent for review in shop.reviews(order)] == ["intern"]
    assert shop.done(order) == []


def test_a_client_keeps_its_name_when_the_proxy_restarts(portal, shop, upstream, order):
    port = str(free_port())
    with ExitStack() as first:
        address = first.enter_context(shop.http(upstream, "--port", port)).address
        with connect(portal, address, "legacy") as agent:
            agent.do("list_tools")  # The client ends its handshake in the background, before this.
            first.close()
            with shop.http(upstream, "--port", port):
                agent.call("refund", order=order, amount=250)

    assert [review.agent for review in shop.reviews(order)] == ["helpdesk"]


def test_a_stored_call_whose_id_leaves_the_agent_out_is_taken_up(agents, shop, upstream, order):
    args = {"order": order, "amount": 250}
    scope, credentials = ascii(([upstream], None, None, None)), values.fingerprint({})
    series = values.fingerprint(scope, credentials, ascii("refund"), ("refund", args))[:24]
    options = {"parameters": {"properties": {"region": {"default": "eu"}}}}
    about = {"run": f"mcp-{series}-1", "key": "call", "agent": "helpdesk", "options": options}
    shop.so.calls.request("refund", args, **about)
    approve(shop, order)

    assert status(agents("http", "auto").repeat("refund", **args)) == "done"


def test_a_new_default_is_judged_and_shown_before_it_runs(portal, bank, order):
    with connect(portal, bank.address) as agent:
        agent.call("pay", order=order, amount=500)
        approve(bank.shop, order)
        bank.deploy(express=False)

        assert status(agent.call("pay", order=order, amount=500)) == "pending"
        assert bank.shop.reviews(order)[0].args["express"] is False
        bank.deploy(express=True)
        assert status(agent.call("pay", order=order, amount=5)) == "denied"
    assert bank.paid == []


@pytest.mark.parametrize("change", ["tool", "token"])
def test_a_cut_off_call_is_not_repeated_unasked_under_another_identity(portal, bank, order, change):
    http = httpx2.AsyncClient(headers={"authorization": "Bearer first"})
    with (
        portal.wrap_async_context_manager(http),
        connect(portal, streamable_http_client(bank.address, http_client=http)) as agent,
    ):
        bank.gateway_gives_up = True
        assert "was cut off" in text(agent.call("pay", order=order, amount=5))
        bank.gateway_gives_up = False
        if change == "tool":
            bank.deploy("send_money", express=False)
        else:
            http.headers["authorization"] = "Bearer renewed"

        assert status(agent.call(bank.name, order=order, amount=5)) == "pending"
        assert status(agent.call(bank.name, order="another", amount=5)) == "done"
    cut_off, asked = bank.shop.reviews(order)
    assert f"pay already started with these arguments in run {cut_off.run_id!r}" in asked.reason
    assert bank.paid == [order, "another"]


def test_a_call_that_is_cancelled_while_its_claim_waits_does_not_start(sqlite_url, tmp_path, order):
    shop, sent = Shop(tmp_path, sqlite_url), []

    class Server:
        async def exchange(self, request, relay, schema=None):
            sent.append(request["method"])
            return Reply({"result": {"tools": [{"name": "pay"}], "content": []}})

    async def play(other):
        gate, backend, waits = Gate(shop.so, Settings(server=["s"])), shop.so._backend, []
        claim = backend.request_call

        def claim_behind_a_writer(*args):
            other.execute("BEGIN IMMEDIATE")
            waits.append(args)
            return claim(*args)

        backend.request_call = claim_behind_a_writer
        request = {"id": 1, "params": {"name": "pay", "arguments": {"order": order}}}
        incoming = ClientRequest(request, Server(), print, "session")
        async with anyio.create_task_group() as client:
            client.start_soon(gate.answer, incoming)
            await anyio.to_thread.run_sync(eventually, lambda: waits)
            client.cancel_scope.cancel()
        other.rollback()
        await gate.drain()
        assert "tools/call" not in sent

        backend.request_call = claim
        assert (await gate.answer(incoming)).result["_meta"]["signoff/status"] == "done"

    path = sqlite_url.removeprefix("sqlite:///")
    with shop.so, closing(sqlite3.connect(path, check_same_thread=False)) as other:
        anyio.run(play, other)
    assert sent.count("tools/call") == 1


def test_of_two_identical_requests_at_once_one_succeeds_for_the_one_effect(agents, shop, order):
    agent = agents("stdio", "auto")
    both = [agent.begin("pack", order=order) for _ in range(2)]
    eventually(lambda: shop.done(order))
    agent.call("lookup", order="after both")
    shop.let_finish(order)

    answers = sorted((each.result() for each in both), key=status)
    assert [(status(each), each.is_error) for each in answers] == [
        ("done", False),
        ("duplicate", True),
    ]
    assert "Packed." in text(answers[1])
    assert shop.done(order) == ["pack", "packed"]


def test_a_late_repeat_of_a_call_whose_result_was_lost_does_not_run_it_again(agents, shop, order):
    agent = agents("stdio", "auto")
    waiting = agent.begin("pack", order=order)
    eventually(lambda: shop.done(order))
    waiting.cancel()
    agent.call("lookup", order="after the cancellation")
    shop.let_finish(order)
    eventually(lambda: shop.run(order).steps[0].status == "done")
    with closing(sqlite3.connect(shop.folder / "signoff.db", timeout=60)) as store, store:
        an_hour_ago = "UPDATE signoff_runs SET updated_at = updated_at - 3600e6 WHERE id = ?"
        store.execute(an_hour_ago, [shop.run(order).id])

    assert status(agent.call("pack", order=order)) == "duplicate"
    assert shop.done(order) == ["pack", "packed"]
    assert status(agent.call("pack", order=order)) == "done"


def test_an_approval_is_not_spent_on_the_same_command_with_another_key(portal, shop, order):
    def refund(**env):
        with connect(portal, shop.stdio(env=env)) as agent:
            return status(agent.repeat("refund", order=order, amount=250))

    refund(SHOP_KEY="test", TERM_SESSION_ID="1")
    approve(shop, order)

    assert refund(SHOP_KEY="live", TERM_SESSION_ID="1") == "pending"
    assert refund(SHOP_KEY="test", TERM_SESSION_ID="2") == "done"


def test_a_result_that_is_to_be_verified_cannot_be_fetched_as_a_task(proxy, shop, order):
    meta = {
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {},
    }
    params = {"name": "quote", "arguments": {"order": order}, "task": {}, "_meta": meta}
    headers = {
        "accept": "application/json, text/event-stream",
        "mcp-protocol-version": "2026-07-28",
        "mcp-method": "tools/call",
        "mcp-name": "quote",
    }
    request = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}

    answer = httpx2.post(proxy.address, json=request, headers=headers, timeout=60)

    assert "not as a task" in answer.json()["error"]["message"]
    assert shop.done(order) == []
