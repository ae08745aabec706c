"""What a driver builds its agent from: tools that leave a trace, and a scripted model.

A driver is a module in `drivers/` with a class `Driver`, written as a user would write it:

    Driver(world)              an agent named "support", with `world.tools`, `world.options`, and
                               a tool `billing(request)` that runs a sub-agent named "billing"
    start(text, conversation)  take a turn; return the final answer, or None at a pause
    stream(text, conversation) likewise, giving `world.show` all that the stream yields
    resume(run_id)             likewise
    chat_agent()               what `chat_router` drives, if the framework can pause
    register()                 let a worker resume this agent's runs
"""

import json
import re
import sqlite3
import time
from contextlib import closing
from pathlib import Path

from signoff import Signoff
from signoff.testing import Clock

from support import eventually

FAILURE = "(The provider fails.)"
_BESIDE = ("ending", "says", "thinks")


def words(text):
    """The pieces in which a scripted model streams."""
    return re.findall(r"\S+\s*", text)


def lines(path):
    whole = path.read_text(encoding="utf-8").split("\n")[:-1] if path.exists() else []
    return [json.loads(line) for line in whole]


def told(folder, role, agent):
    """The texts that the model was given when it was last asked."""
    asked = [each for each in lines(folder / "seen.jsonl") if each["agent"] == agent]
    return [text for whose, text in asked[-1]["messages"] if role in (None, whose)]


def rename_table(url, old, new):
    with closing(sqlite3.connect(url.removeprefix("sqlite:///"), timeout=60)) as database:
        database.execute(f"ALTER TABLE {old} RENAME TO {new}")


class World:
    def __init__(self, url, folder, script, options, ahead=None, token=None, asks=False):
        self._clock = Clock().__enter__()
        if ahead:
            self._clock.advance(ahead)
        self.so = Signoff(url, **({"token": token} if token else {}))
        self.folder, self._url, self.script = Path(folder), url, script
        self.options = options
        self.ending = self.says = self.thinks = None
        """Why the latest reply ended, its text and its reasoning, if its first call has these."""

        def lookup(order: str) -> str | dict:
            """Look an order up."""
            self._start("lookup", order)
            if order == "missing":
                raise LookupError("no such order")
            return {"paid_by": {"card": "4242"}} if order == "paid" else f"order {order} cost 250"

        def refund(order: str, amount: float) -> str:
            """Refund an order."""
            self._start("refund", order, amount)
            return f"refunded {amount:g} on {order}"

        @self.so.tool(review=lambda args: args["to"] != "me")
        def notify(to: str, urgent: bool = False) -> str:
            """Write to somebody."""
            self._start("notify", to)
            return f"wrote to {to}"

        def clarify(question: str) -> str:
            """Ask the customer."""
            return f"they said {self.so.current_run().ask(question)}"

        self.tools = [lookup, refund, notify, *[clarify] * asks]

    def reply(self, agent, messages, tools=()):
        """The model's next reply: text, or a list of calls as `(id, tool, args)`.

        `messages` is all that the model was given, as `(role, text)`, with role "tool" once for
        each result. The script maps a phrase of the user's to the replies that follow it, so the
        model keeps no state and goes on rightly in a new process. `tools` are the names on offer.
        """
        self._log("seen", {"agent": agent, "messages": messages, "tools": list(tools)})
        while (self.folder / "ponder").exists():
            time.sleep(0.01)
        self.ending = self.says = self.thinks = None
        start, replies = next(
            (index, replies)
            for index, (role, text) in reversed(list(enumerate(messages)))
            for phrase, replies in self.script.items()
            if role == "user" and phrase in text
        )
        results = sum(role == "tool" for role, _ in messages[start:])
        for number, reply in enumerate(replies):
            if reply == FAILURE:
                raise RuntimeError(reply)
            if isinstance(reply, str):
                return reply
            if results < len(reply):
                if (self.folder / "break").exists():
                    (self.folder / "break").unlink()
                    rename_table(self._url, "signoff_steps", "broken")
                self.ending, self.says, self.thinks = map(reply[0].get, _BESIDE)
                return [
                    (call.get("id", f"call_{start}_{number}_{index}"), call["tool"], call["args"])
                    for index, call in enumerate(reply)
                ]
            results -= len(reply)
        raise AssertionError("The script has run out.")

    @property
    def started(self):
        """Each start of a tool, as the tool itself noted it."""
        return [tuple(each) for each in lines(self.folder / "started.jsonl")]

    def told(self, role=None, agent="support"):
        return told(self.folder, role, agent)

    def show(self, event, piece=None):
        """Note what a stream gave its reader. `piece` is the model's text in it, if any."""
        self._log("shown", [repr(event), piece])

    def approve(self, **how):
        """Approve the one review that is pending, and return it as it was."""
        [review] = eventually(self.so.reviews.list)
        self.so.reviews.approve(review.id, by="ana", **how)
        return review

    def close(self):
        self.so.close()
        self._clock.__exit__()

    def _start(self, *call):
        self._log("started", call)
        while (self.folder / "stall").exists():
            time.sleep(0.01)

    def _log(self, name, entry):
        with (self.folder / f"{name}.jsonl").open("a", encoding="utf-8") as log:
            log.write(json.dumps(entry) + "\n")
