"""A refund that leaves its mark in a file, and the programs that tests run around it."""

import ctypes
import json
from dataclasses import dataclass, field
from pathlib import Path

from signoff import Paused, Signoff, SignoffError
from signoff._core import holders
from signoff._store import engine
from signoff.testing import Clock

from support.processes import before_commit, die, stop_at


@dataclass
class Bank:
    url: str
    ledger: Path
    options: dict = field(default_factory=lambda: {"review": True})
    lease: float = 600

    @property
    def paid(self):
        lines = self.ledger.read_text().splitlines() if self.ledger.exists() else []
        return [json.loads(line) for line in lines]

    def ticket(self, id="ticket-7", *, stops=(), wait=False, commit=None):
        """Enter the run once, and say how that ended.

        It stands still at each place in `stops`. `commit` is `(number, action)`.
        """

        def reach(place):
            if place in stops:
                stop_at(place)

        reach("the line")
        with Signoff(self.url, lease=self.lease) as so:

            @so.tool(**self.options)
            def refund(order_id: str, amount: int) -> str:
                reach("the call")
                if "four leases with the GIL" in stops:
                    ctypes.PyDLL(None).sleep(int(4 * self.lease))
                with self.ledger.open("a") as ledger:
                    print(amount, file=ledger)
                if "death at the next commit" in stops:
                    before_commit(1, die)
                reach("the effect")
                return f"refunded {amount}"

            def block():
                with so.run(id, wait=wait):
                    reach("the block")
                    return refund("A1", 250)

            if commit:
                before_commit(*commit)
            return ending(block)

    def ticket_elsewhere(self, **options):
        """As on another machine, whose processes cannot be looked up from this one."""
        holders._NUMBERING = self.ledger.parent
        return self.ticket(**options)

    def report(self, size):
        with Signoff(self.url, lease=self.lease) as so:
            report = so.tool(lambda: "x" * size, name="report")

            def block():
                with so.run("report"):
                    return len(report())

            return ending(block)

    def three_steps(self):
        """As an adapter would, with no lease on the run."""
        with Signoff(self.url) as so:
            call = so.calls.request("refund", {}, run="ticket-7", options=self.options)
            stop_at("the line")
            return ending(lambda: so.calls.claim(call).status)

    def decide(self, id, action, by, commit=None, late_by=None, **given):
        with Signoff(self.url) as so, Clock() as clock:
            if late_by:
                clock.advance(late_by)
            if commit:
                before_commit(*commit)
            else:
                stop_at("the line")
            try:
                if action == "look":
                    return so.reviews.get(id).status
                return getattr(so.reviews, action)(id, by=by, **given).status
            except SignoffError as error:
                return f"{type(error).__name__}: {error}"

    def stall_in_a_decision(self, id):
        engine.SILENCE = 1
        return self.decide(id, "approve", "ana", commit=(1, lambda: stop_at("the commit")))


def ending(block):
    try:
        return block()
    except Paused as paused:
        return f"paused: {paused.reason}"
    except SignoffError as error:
        return type(error).__name__


def die_in_the_migration(url):
    before_commit(2, die)  # The first ends the look at the store's format.
    Signoff(url)
