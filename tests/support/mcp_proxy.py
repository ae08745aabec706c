"""The real SDK's client and server, with `signoff mcp` in a process between them."""

import json
import os
import subprocess
import sys
import threading
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from socket import create_server

import uvicorn
from anyio.from_thread import BlockingPortal
from mcp import Client, StdioServerParameters
from mcp.types import ElicitResult, Implementation

from signoff import Signoff

from support import eventually, shop_server
from support.cli import COMMAND

POLICY = """
rules:
  - {name: large, tools: [refund], when: args.amount > 100, action: review}
  - {name: huge, tools: [refund], when: args.amount > 9000, action: deny}
  - {name: fragile, tools: [pack], when: args.fragile, action: review}
  - {name: shipping, tools: [ship], action: review}
  - {name: prices, tools: [quote], action: verify}
"""
VERSIONS = {"auto": "2026-07-28", "legacy": "2025-11-25"}


@dataclass
class Shop:
    """A folder with the server's ledger, a store and its policy."""

    folder: Path
    url: str

    def __post_init__(self):
        (self.folder / "policy.yaml").write_text(POLICY)
        self.so = Signoff(self.url, policy=self.folder / "policy.yaml")

    def ledger(self, order):
        lines = (self.folder / "ledger").read_text().split("\n")[:-1]
        return [entry for entry in map(json.loads, lines) if entry["order"] == order]

    def done(self, order):
        return [entry["tool"] for entry in self.ledger(order)]

    def let_finish(self, order):
        (self.folder / order).touch()

    def reviews(self, order, status="pending"):
        found = self.so.reviews.list(status=status, limit=1000)
        return [review for review in found if review.args.get("order") == order]

    def run(self, order):
        runs = self.so.runs.list(limit=1000)
        orders = [(step.args or {}).get("order") for run in runs for step in run.steps[:1]]
        begun = [run for run in runs if run.steps]
        return [run for run, its in zip(begun, orders, strict=True) if its == order][-1]

    def command(self, *options):
        server = [sys.executable, shop_server.__file__, str(self.folder)]
        return [COMMAND, "mcp", "--url", self.url, "--hold", "0", *options, "--", *server]

    def stdio(self, *options, env=None):
        program, *args = self.command(*options)
        return StdioServerParameters(command=program, args=args, env=env)

    @contextmanager
    def http(self, upstream, *options):
        """Yields the proxy's process, whose `address` is for clients."""
        command = [COMMAND, "mcp", "--url", self.url, "--hold", "0", "--port", "0", *options]
        env = {name: value for name, value in os.environ.items() if "proxy" not in name.lower()}
        with subprocess.Popen(
            [*command, "--upstream", upstream], stderr=subprocess.PIPE, text=True, env=env
        ) as proxy:
            try:
                proxy.address = proxy.stderr.readline().split()[-1]
                yield proxy
            finally:
                proxy.terminate()
                complaints = proxy.stderr.read()
        assert "Traceback" not in complaints, complaints


@contextmanager
def serving(app):
    """Serve an ASGI app from a thread, and yield its address."""
    with create_server(("127.0.0.1", 0)) as listener:
        config = uvicorn.Config(app, log_level="critical", timeout_graceful_shutdown=1)
        server = uvicorn.Server(config)
        thread = threading.Thread(target=server.run, args=[[listener]], daemon=True)
        address = f"http://127.0.0.1:{listener.getsockname()[1]}"
        thread.start()
        eventually(lambda: server.started)
        try:
            yield address
        finally:
            server.should_exit = True
            thread.join()


@dataclass
class Agent:
    """The SDK's client, for sync tests."""

    portal: BlockingPortal
    client: Client

    def do(self, method, *args, **options):
        return self.portal.call(partial(getattr(self.client, method), *args, **options))

    def begin(self, tool, options=None, /, **args):
        """Returns a future. Cancelling it is what the client does at its timeout."""
        return self.portal.start_task_soon(
            partial(self.client.call_tool, tool, args, **(options or {}))
        )

    def call(self, tool, options=None, /, **args):
        return self.begin(tool, options, **args).result()

    def repeat(self, tool, options=None, /, **args):
        """Call again for as long as the answer is that the call is running."""

        def ended():
            result = self.call(tool, options, **args)
            return status(result) != "running" and result

        return eventually(ended)


@contextmanager
def connect(portal, server, mode="auto", name="helpdesk"):
    async def answer(context, params):
        return ElicitResult(action="accept", content={"city": "Oslo"})

    about = Implementation(name=name, version="1")
    client = Client(server, mode=mode, client_info=about, elicitation_callback=answer)
    with portal.wrap_async_context_manager(client):
        yield Agent(portal, client)


def text(result):
    return "\n".join(block.text for block in result.content)


def status(result):
    return result.meta["signoff/status"]
