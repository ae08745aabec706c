"""How long an export of training data takes, against the CSV export of the same reviews.

A few conversations are played, in which each turn has a message, a lookup, a reviewed refund and an
answer. Of ten reviews, seven are approved, two edited and one rejected. The conversations are then
copied inside the database. An example repeats all the turns before it, so its length grows with
the number of turns. Peak memory is measured separately, on the first pages of each export.
"""

import itertools
import time
import tracemalloc
from contextlib import suppress

import common
from filling import copy

from signoff import Paused, Rejected, Signoff

FORMATS = ("csv", "kto", "dpo", "sft")
PLAYED = 50


def lookup(order: str) -> dict:
    """Look up an order."""
    return {"order": order, "total": 250, "status": "delivered"}


def refund(order: str, amount: float) -> str:
    """Refund an order."""
    return f"Refunded {amount}."


def play(so, turns):
    """Returns the ids of the runs."""
    look, pay = so.tool(lookup, idempotent=True), so.tool(refund, review=True)

    def enter(id, conversation):
        with suppress(Paused, Rejected), so.run(id, conversation=conversation) as run:
            run.say("user", f"Please refund order {id}. It arrived broken.")
            run.say("assistant", f"Done: {pay(id, look(id)['total'])}")

    for number in range(PLAYED):
        id, conversation = f"A{number}", f"c{number // turns}"
        enter(id, conversation)
        [review] = so.reviews.list(run=id)
        if number % 10 == 9:
            so.reviews.reject(review.id, by="ana")
        else:
            edit = review.args | {"amount": 100} if number % 5 == 2 else None
            so.reviews.approve(review.id, by="ana", args=edit)
        enter(id, conversation)
        yield id


def measure(so, what):
    took = {}
    for format in FORMATS:
        began = time.perf_counter()
        size = sum(map(len, so.export(format))) / 1e6
        took[format] = time.perf_counter() - began
        tracemalloc.start()
        sum(map(len, itertools.islice(so.export(format), 1000)))
        peak = tracemalloc.get_traced_memory()[1] / 1e6
        tracemalloc.stop()
        common.report(
            f"{what}: {format}, {size:,.0f} MB with {peak:.1f} in memory", took[format], "s"
        )
    for format in FORMATS[1:]:
        common.report(
            f"{what}: {format} against csv", took[format] / took["csv"], "times", at_most=3
        )


def main():
    parser = common.parser(__doc__)
    parser.add_argument("--reviews", type=int, default=100_000)
    parser.add_argument("--turns", type=int, nargs="+", default=[10], help="in a conversation")
    options = parser.parse_args()
    for kind, turns in itertools.product(options.stores, options.turns):
        with common.store(kind) as url, Signoff(url) as so:
            copy(url, list(play(so, turns)), options.reviews // PLAYED - 1)
            measure(so, f"{kind}, {options.reviews:,} reviews, conversations of {turns}")
    common.finish()


if __name__ == "__main__":
    main()
