"""A program whose runs wait at each kind of review, and the dumps of what it stored.

Each format has its dumps, and they never change. For a new format, and only then, run
`PYTHONPATH=tests python tests/promises/stored.py`.
"""

import re
import sqlite3
import subprocess
import tempfile
from contextlib import chdir, closing, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path

from signoff import Paused, Signoff
from signoff._core import clock
from signoff._store.migrate import FORMATS
from signoff.testing import Clock, ScriptedModel

from support.postgres import Postgres, find_programs

DUMPS = Path(__file__).with_name("formats")
THEN = datetime(2026, 12, 1, tzinfo=UTC)
POLICY = """
groups: {support: [ana], finance: [bo]}
rules:
  - name: large
    tools: [refund]
    when: args.amount > 100
    action: review
    stages: [{reviewers: support}, {reviewers: finance}]
"""


class Program:
    def __init__(self, so):
        self.so, self.started = so, []

        def tool(name, **options):
            def act(order: str, amount: float) -> str:
                self.started.append((name, order, amount))
                if name == "transfer":
                    raise TimeoutError("The bank did not answer.")
                return f"{name} {amount:g} on {order}"

            return so.tool(act, name=name, **options)

        refund, invoice = tool("refund"), tool("invoice", key="args.order", sample=1)
        quote, transfer = tool("quote", verify=True), tool("transfer", unknown_on=(TimeoutError,))
        self._bodies = {
            "approval": lambda run: [refund("订单-1", 5), refund("订单-1", 250)],
            "verification": lambda run: quote("B2", 30),
            "question": lambda run: run.ask("Which order?", options=["C3", "C4"]),
            "outcome": lambda run: transfer("D4", 40),
            "sample": lambda run: invoice("E5", 50),
            "same-key": lambda run: invoice("E5", 50),
        }
        model = ScriptedModel(("refund", {"order": "F6", "amount": 600}), "Refunded.")
        self.agent = so.agent("support", model=model, tools=[refund])

    def enter(self, name):
        with self.so.run(name, goal=f"The {name}") as run:
            return self._bodies[name](run)


@contextmanager
def back_then():
    with Clock() as held:
        clock.offset += THEN - clock.now()
        yield held


def fill(url):
    Path("policy.yaml").write_text(POLICY)
    with back_then(), Signoff(url, policy="policy.yaml") as so:
        program = Program(so)
        for name in ("approval", "verification", "question", "outcome", "sample"):
            with suppress(Paused):
                program.enter(name)
        [review] = so.reviews.list(run="approval")
        so.reviews.approve(review.id, by="ana", args={"order": "订单-1", "amount": 200})
        program.agent.start("Refund order F6", id="agent", conversation="chat")
        so.runs.guide("agent", "Be brief", by="ana")
        so.runs.hold("agent", by="ana")


def main():
    DUMPS.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        fill("sqlite:///signoff.db")
        with closing(sqlite3.connect("signoff.db")) as database:
            sqlite = "\n".join(database.iterdump()) + "\n"
        with Postgres(programs := find_programs()) as server:
            fill(url := server.create("stored"))
            command = [programs / "pg_dump", "--inserts", "--no-owner", url]
            dump = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    postgres = re.sub(r"^(--.*|\\.*|SET .*|)\n", "", dump, flags=re.MULTILINE)
    for kind, text in {"sqlite": sqlite, "postgres": postgres}.items():
        with (DUMPS / f"{FORMATS[-1]}-{kind}.sql").open("x", encoding="utf-8") as file:
            file.write(text.replace(folder, "."))


if __name__ == "__main__":
    main()
