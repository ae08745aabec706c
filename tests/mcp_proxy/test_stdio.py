"""The life of a proxy that a client starts, stops and kills."""

import json
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import pytest
from mcp.client.stdio import get_default_environment

from support import eventually
from support.cli import signoff, signoff_process
from support.mcp_proxy import connect, status, text

ENVELOPE = {
    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
    "io.modelcontextprotocol/clientCapabilities": {},
    "io.modelcontextprotocol/clientInfo": {"name": "helpdesk", "version": "1"},
}


def call(id, tool, **args):
    params = {"name": tool, "arguments": args, "_meta": ENVELOPE}
    return {"jsonrpc": "2.0", "id": id, "method": "tools/call", "params": params}


@contextmanager
def started(command):
    """The SDK's client hides its process, and would not send what some of these tests do."""
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=get_default_environment()
    ) as proxy:

        def send(message):
            line = message if isinstance(message, bytes) else json.dumps(message).encode()
            proxy.stdin.write(line + b"\n")
            proxy.stdin.flush()

        proxy.send, proxy.read = send, lambda: json.loads(proxy.stdout.readline())
        yield proxy


def test_a_review_and_its_approval_are_found_by_another_proxy(agents, shop, order):
    one, other = agents("stdio", "auto"), agents("stdio", "legacy")
    for _ in range(5):  # The other has to find the end of the series.
        one.call("refund", order=order, amount=250)
        shop.so.reviews.reject(shop.reviews(order)[0].id, by="ana")
        one.call("refund", order=order, amount=250)
    review = one.call("refund", order=order, amount=250).meta["signoff/review"]
    assert other.call("refund", order=order, amount=250).meta["signoff/review"] == review
    shop.so.reviews.approve(review, by="ana")

    with ThreadPoolExecutor() as pool:
        racing = pool.map(lambda each: each.repeat("refund", order=order, amount=250), (one, other))

    assert [each.content[0].text for each in racing] == ["Refunded 250 in eu."] * 2
    assert shop.done(order) == ["refund"]


def test_two_sessions_that_happen_to_make_the_same_call_each_get_their_own(agents, shop, order):
    one, other = agents("stdio", "auto"), agents("stdio", "legacy")
    first = one.begin("pack", order=order)
    eventually(lambda: shop.done(order))
    second = other.begin("pack", order=order)
    other.call("lookup", order="after the second call")
    shop.let_finish(order)

    assert text(first.result()) == text(second.result()) == "Packed."
    assert shop.done(order) == ["pack", "packed"] * 2


def test_a_call_cut_off_by_a_kill_waits_for_a_person(agents, shop, order, clock):
    with started(shop.command()) as proxy:
        proxy.send(call(1, "pack", order=order))
        server = eventually(lambda: shop.ledger(order))[0]["pid"]
        proxy.kill()
        os.kill(server, signal.SIGKILL)
    clock.advance("1m")
    [review] = shop.reviews(order)
    agent = agents("stdio", "auto")

    assert review.kind == "outcome"
    assert "was cut off" in text(agent.call("pack", order=order))
    shop.so.reviews.respond(review.id, "It is in the van.", by="ana")
    assert agent.call("pack", order=order).structured_content == {"result": "It is in the van."}
    assert shop.done(order) == ["pack"]


def test_a_proxy_that_is_told_to_stop_lets_a_started_call_finish(agents, shop, order):
    with started(shop.command()) as proxy:
        proxy.send(call(1, "pack", order=order))
        server = eventually(lambda: shop.ledger(order))[0]["pid"]
        proxy.terminate()
        proxy.stdin.close()
        with pytest.raises(subprocess.TimeoutExpired):
            proxy.wait(0.5)
        shop.let_finish(order)
        assert proxy.wait() == 0
    assert not Path(f"/proc/{server}").exists()

    result = agents("stdio", "legacy").call("pack", order=order)

    assert result.content[0].text == "Packed."
    assert shop.done(order) == ["pack", "packed"]


def test_bad_messages_are_refused_and_a_server_that_dies_ends_the_proxy(shop, order):
    refund = call(1, "refund", order=order, amount=5)
    line = json.dumps(refund).encode()
    with started(shop.command()) as proxy:
        for message, why in [
            (b"refund, please", "not JSON"),
            (line.replace(b": 5", b": NaN"), "not JSON"),
            (b"[" * 100_000, "not JSON"),
            (b"7", "must be a JSON object"),
            ([refund], "not in a batch"),
            (line.replace(b'"method"', b'"Method"'), "Write 'Method' as 'method'"),
            (refund | {"id": None}, "needs an id"),
            (refund | {"params": {}}, "needs the tool's `name`"),
            (refund | {"params": {"name": "refund", "arguments": [5]}}, "must be an object"),
            (b" " * 10_000_000 + line, "10 MB"),
        ]:
            proxy.send(message)
            assert why in proxy.read()["error"]["message"]
        proxy.send(call(2, "refund", order=order, amount=5, region="x" * 1_000_000))
        assert "over the limit of 1 MB" in proxy.read()["result"]["content"][0]["text"]
        assert shop.done(order) == []

        proxy.send(b"\r\n\xef\xbb\xbf" + json.dumps(call(3, "pack", order=order)).encode() + b"\r")
        os.kill(eventually(lambda: shop.ledger(order))[0]["pid"], signal.SIGKILL)

        assert "was cut off" in proxy.read()["result"]["content"][0]["text"]
        assert proxy.wait() == 128 + signal.SIGKILL
    assert [review.kind for review in shop.reviews(order)] == ["outcome"]


def test_options_gate_tools_with_no_policy_and_a_hold_waits_for_the_decision(portal, shop, order):
    options = ["--review", "jam,look*", "--hold", "100", "--agent", "clerk", "--requested-by", "bo"]
    server = shop.stdio(*options, env={"SIGNOFF_URL": shop.url, "SHOP_KEY": "k"})
    with connect(portal, server) as agent:
        waiting = agent.begin("lookup", order=order)
        [review] = eventually(lambda: shop.reviews(order))
        assert (review.agent, shop.run(order).requested_by) == ("clerk", "bo")
        shop.so.reviews.approve(review.id, by="ana")

        assert status(waiting.result()) == "done"
        inherited = agent.call("environment", order=order).structured_content["result"]
    assert "SHOP_KEY" in inherited
    assert "SIGNOFF_URL" not in inherited


@pytest.mark.parametrize(
    ("arguments", "why"),
    [
        ([], "Name one MCP server"),
        (["--upstream", "http://localhost/mcp", "--", "server"], "Name one MCP server"),
        (["--upstream", "localhost:8000"], "must be a URL"),
        (["--hold", "nan", "--", "server"], "--hold is nan"),
        (["--reviewers", "finance", "--", "server"], "Add --review"),
        (["--agent", "", "--", "server"], "--agent must be text"),
        (["--policy", "absent.yaml", "--", "server"], "absent.yaml"),
        (["--", "no such server"], "Cannot start the MCP server 'no such server'"),
    ],
)
def test_a_wrong_command_says_what_to_change(arguments, why, sqlite_url):
    assert why in signoff("mcp", "--url", sqlite_url, *arguments).refusal


def test_a_servers_own_options_and_errors_are_its_own(sqlite_url):
    server = [sys.executable, "-c", "import sys; sys.exit(str(sys.argv[1:]))", "--url", "-h"]
    read, write = os.pipe()
    with open(read) as still_open, open(write):
        done = signoff_process("mcp", "--url", sqlite_url, *server, stdin=still_open)

    assert (done.code, done.out, done.err) == (1, "", "['--url', '-h']\n")
