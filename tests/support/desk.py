"""A support desk: an agent whose refunds leave their mark in a file, in whichever process."""

import json
from dataclasses import dataclass, field
from pathlib import Path

from signoff import Signoff
from signoff.testing import ScriptedModel

from support import internals
from support.processes import stop_at

LOOKUP = ("lookup", {"order_id": "A1"})


def refund_call(amount, order_id="A1", **more):
    return "refund", {"order_id": order_id, "amount": amount, **more}


def check_history(messages):
    """Raise unless an OpenAI-compatible server would take these messages."""
    owed = []
    for place, message in enumerate(messages):
        if message["role"] == "tool":
            assert owed, f"Message {place} is a result with no call."
            assert message["tool_call_id"] == owed.pop(0)
            assert isinstance(message["content"], str)
            continue
        assert not owed, f"Message {place} comes before the results of {owed}."
        assert message["role"] in ("user", "assistant") or (place, message["role"]) == (0, "system")
        for call in message.get("tool_calls", ()):
            assert isinstance(json.loads(call["function"]["arguments"]), dict)
            owed.append(call["id"])
        assert len(set(owed)) == len(owed)
        if message["role"] == "user" and isinstance(message["content"], list):
            assert {part["type"] for part in message["content"]} == {"text", "image_url"}
        else:
            assert owed or isinstance(message["content"], str)
    assert not owed
    assert messages[-1]["role"] != "assistant"


def words(messages):
    return "\n".join(message["content"] or "" for message in messages)


@dataclass
class Desk:
    """The model takes the next reply of `script` each time that it is asked, by any process."""

    url: str
    folder: Path
    script: list = field(default_factory=list)
    options: dict = field(default_factory=dict)
    refund: dict = field(default_factory=lambda: {"review": "args.amount > 100"})
    lease: float = 600
    token: str | None = None

    @property
    def ran(self):
        return [tuple(each) for each in self._read("ledger")]

    @property
    def paid(self):
        return [each[2] for each in self.ran if each[0] == "refund"]

    @property
    def asked(self):
        """Each history that the model was sent."""
        return self._read("model")

    def open(self, during=lambda place: None):
        """`during` is told of each place that the agent comes to."""
        so = Signoff(self.url, lease=self.lease, token=self.token)

        @so.tool(idempotent=True)
        def lookup(order_id: str) -> str:
            """Look up an order."""
            during("lookup")
            self._note("ledger", ["lookup", order_id])
            return f"order {order_id} cost 300"

        @so.tool(**self.refund)
        def refund(order_id: str, amount: int) -> str:
            """Refund an order."""
            during("refund")
            self._note("ledger", ["refund", order_id, amount])
            return f"refunded {amount}"

        def model(messages, tools):
            check_history(messages)
            during("model")
            reply = self.script[len(self.asked)]
            self._note("model", messages)
            if isinstance(reply, Exception):
                raise reply
            return ScriptedModel(reply)([], tools)

        return so, so.agent("support", model=model, tools=[lookup, refund], **self.options)

    def start(self, id="t-1", goal="Refund order A1", stops=(), **options):
        so, agent = self.open(lambda place: place in stops and stop_at(place))
        with so:
            return agent.start(goal, id=id, **options)

    def resume(self, id="t-1", stops=()):
        so, agent = self.open(lambda place: place in stops and stop_at(place))
        if "the line" in stops:
            stop_at("the line")
        with so:
            return agent.resume(id)

    def work(self, stops=()):
        so, _ = self.open(lambda place: place in stops and stop_at(place))
        internals.worker(so).run()
        return "stopped"

    def _note(self, name, line):
        with (self.folder / name).open("a") as file:
            print(json.dumps(line), file=file)

    def _read(self, name):
        path = self.folder / name
        return [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []
