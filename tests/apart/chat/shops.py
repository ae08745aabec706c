"""`shop.py` in a uvicorn process, and one customer's chat with it."""

import json
import os
import secrets
import sys
from contextlib import ExitStack, suppress

import httpx2
from apart.chat.tabs import FOLDER, Tab

from signoff import Signoff

from support import ROOT, eventually, free_port
from support.services import running

AGENTS = ("built_in", "langchain", "openai_agents", "pydantic_ai")
PROTOCOLS = ("ag-ui", "ai-sdk")
STAFF = "backstage-bo"


class Shop(ExitStack):
    """`so` is the staff's way to the store."""

    def __init__(self, url, folder, model, lease=30):
        super().__init__()
        self.folder, self.model, self._port = folder, model, free_port()
        self.url, self.so = f"http://127.0.0.1:{self._port}", self.enter_context(Signoff(url))
        self.http = self.enter_context(httpx2.Client(base_url=self.url, timeout=60))
        self._env = os.environ | model.env | {"SIGNOFF_URL": url, "SHOP_FOLDER": str(folder)}
        self._env |= {"SHOP_LEASE": str(lease)}
        self._server = self.enter_context(ExitStack())
        (folder / "ledger.jsonl").touch()

    def start(self):
        command = [sys.executable, "-m", "uvicorn", "apart.chat.shop:app", "--no-access-log"]
        command += ["--port", str(self._port), "--app-dir", FOLDER.parents[1]]
        self._logged, self.log = 0, self.folder / f"server-{secrets.token_hex(4)}.log"
        process = self._server.enter_context(running(command, self._env, self.log, ROOT))

        def answers():
            assert process.poll() is None, self.log.read_text()
            with suppress(httpx2.TransportError):
                return self.http.get("/")

        eventually(answers, 180)
        return self

    def kill(self):
        self._server.close()

    def take_log(self):
        """What the server has printed since this was last called."""
        new = self.log.read_text()[self._logged :]
        self._logged += len(new)
        return new

    def ledger(self):
        lines = (self.folder / "ledger.jsonl").read_text().split("\n")[:-1]
        return [json.loads(line) for line in lines]


class Chat:
    """A conversation of Ana's about an order that no other mentions."""

    def __init__(self, shop, send, agent, protocol):
        self.shop, self._send, self.agent, self.protocol = shop, send, agent, protocol
        self.so, self.id = shop.so, f"{agent}-{protocol}-{secrets.token_hex(4)}"
        self.order = f"A{secrets.token_hex(4)}"
        self._tabs, self._replies = [], []
        self.tab = self.open()

    def open(self, user="ana"):
        url = f"{self.shop.url}/{self.agent}"
        self._tabs.append(Tab(self._send, self.protocol, url, self.id, user))
        return self._tabs[-1]

    def reload(self):
        self.tab.begin("leave")
        self.tab = self.open()
        return self.tab.do("load")

    def ask_for(self, amount):
        return self.tab.say(f"Refund {self.order} {amount}")

    def told(self, amount):
        """What the model says once it has the receipt."""
        return f"I sent {amount} for {self.order}."

    def paid(self):
        return [amount for order, amount in self.shop.ledger() if order.startswith(self.order)]

    def stall(self):
        """The refund does not return until this file is removed."""
        (file := self.shop.folder / f"stall-{self.order}").touch()
        return file

    def review(self):
        [review] = self.so.reviews.list(conversation=self.id)
        return review

    def asked(self):
        """All that the model has been sent about this order, as text."""
        return "\n".join(filter(lambda m: self.order in m, map(json.dumps, self.shop.model.asked)))

    def request(self, method, path="", body=None, user="ana"):
        """What a script would send, with no client's help."""
        headers = {"x-user": user} if user else {}
        address = f"/{self.agent}/{self.protocol}{path}"
        reply = self.shop.http.request(method, address, json=body, headers=headers)
        self._replies.append(reply.text)
        return reply

    def close(self):
        """Fails if anything meant for staff has reached the browser."""
        for tab in self._tabs:
            tab.begin("leave")
        received = "\n".join([*self._replies, *(tab.view().received for tab in self._tabs)])
        for private in ("backstage", ".0625", "args.amount", "[Signoff]"):
            assert private not in received
