"""A process that talks to a server loads none of the code that runs on the server."""

import json
import os
import subprocess
import sys
from contextlib import contextmanager

import pytest

from support import eventually, shop_server

SERVER_PACKAGES = "_store _runs _reviews _accounts _audit _insight _advice _grants _publishing"
UNWANTED = {"sqlalchemy", "psycopg", *(f"signoff.{name}" for name in SERVER_PACKAGES.split())}

APP = '''
import atexit, sys
from pathlib import Path

atexit.register(lambda: Path("modules").write_text(" ".join(sys.modules)))

from signoff import Paused, Signoff
from signoff.testing import ScriptedModel

so = Signoff()

def refund(amount: int) -> str:
    """Refund an amount."""
    return "Refunded."

gated = so.tool(refund, review="args.amount > 100")
model = ScriptedModel(("refund", {"amount": 250}), "Done.")
agent = so.agent("support", model=model, tools=[gated])
'''
COMMAND = "import sys, app; from signoff._cli import main; main(sys.argv[1:])"

BLOCK = """
from app import *

try:
    with so.run("t-1"):
        gated(5)
        gated(250)
except Paused as pause:
    print(pause)
"""

LANGCHAIN = """
from app import *
from langchain.agents import create_agent
from langchain_core.language_models.fake_chat_models import GenericFakeChatModel
from langchain_core.messages import AIMessage
from langgraph.checkpoint.memory import InMemorySaver
from signoff.adapters.langchain import SignoffMiddleware

class Model(GenericFakeChatModel):
    def bind_tools(self, tools, **options):
        return self

call = {"name": "refund", "args": {"amount": 250}, "id": "c-1"}
graph = create_agent(
    Model(messages=iter([AIMessage("", tool_calls=[call])])),
    [gated],
    middleware=[SignoffMiddleware(so)],
    checkpointer=InMemorySaver(),
    name="support",
)
graph.invoke({"messages": "Refund 250"}, {"configurable": {"thread_id": "1"}})
"""


@pytest.fixture
def client(server, tmp_path):
    """Runs a program with an agent's token, and checks afterwards what it had loaded."""
    (tmp_path / "app.py").write_text(APP)
    settings = {"SIGNOFF_URL": server.url, "SIGNOFF_TOKEN": server.token(agent="support")}

    @contextmanager
    def run(program, *arguments):
        with subprocess.Popen(
            [sys.executable, "-c", program, *arguments],
            cwd=tmp_path,
            env=os.environ | settings,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        ) as process:
            try:
                yield process
                process.communicate()
            finally:
                process.kill()
        assert process.returncode == 0
        assert UNWANTED & set((tmp_path / "modules").read_text().split()) == set()

    return run


@pytest.mark.parametrize("program", [BLOCK, LANGCHAIN], ids=["a block", "an adapter"])
def test_a_call_is_paused_without_the_servers_code(server, client, program):
    with client(program):
        pass

    assert [review.args for review in server.so.reviews.list()] == [{"amount": 250}]


def test_an_agent_is_started_and_a_worker_finishes_it_without_the_servers_code(server, client):
    with client("from app import *; agent.start('Refund 250')"):
        pass
    [review] = server.so.reviews.list()
    server.so.reviews.approve(review.id, by="ana")

    with client(COMMAND, "worker", "app:so") as worker:
        eventually(lambda: server.so.runs.get(review.run_id).status == "finished")
        worker.terminate()

    assert server.so.runs.get(review.run_id).output == "Done."


def test_the_mcp_proxy_gates_a_call_without_the_servers_code(server, client, tmp_path):
    envelope = {
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {},
        "io.modelcontextprotocol/clientInfo": {"name": "support", "version": "1"},
    }
    params = {"name": "refund", "arguments": {"order": "A1", "amount": 250}, "_meta": envelope}
    request = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
    upstream = [sys.executable, shop_server.__file__, str(tmp_path)]

    with client(COMMAND, "mcp", "--hold", "0", "--review", "refund", "--", *upstream) as proxy:
        print(json.dumps(request), file=proxy.stdin, flush=True)
        answer = json.loads(proxy.stdout.readline())

    assert answer["result"]["_meta"]["signoff/review"] == server.so.reviews.list()[0].id
