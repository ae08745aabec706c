"""The program that `faults.py` runs: two agents and a workflow that pay invoices, and a chat.

Each payment is a line in the ledger, a file that Signoff knows nothing of. Its times are
monotonic, since some processes have a wrong clock.
"""

import json
import os
import time
import zlib
from contextlib import suppress
from pathlib import Path

from signoff import Rejected, Signoff, Unconfirmed
from signoff.testing import ScriptedModel

LEASE, CALLS_IN_A_RUN, AMOUNT = 4, 5, 100
REPEAT = "Repeat all that was said."
so = Signoff(lease=LEASE, policy=Path(__file__).with_name("faults_policy.yaml"))


def note(**line):
    with open(os.environ["FAULTS_LEDGER"], "a") as ledger:
        ledger.write(json.dumps(line | {"pid": os.getpid(), "at": time.monotonic()}) + "\n")


@so.tool(review=True)
def pay(invoice: str, amount: int) -> str:
    transfer(invoice, amount)
    return receipt()


def refund(invoice: str, amount: int) -> str:
    transfer(invoice, amount)
    return f"Refunded {invoice}."


def transfer(invoice, amount):
    if zlib.crc32(invoice.encode()) % 25 == 0:
        time.sleep(1)  # Meanwhile a reviewer who looks sees no effect.
    note(invoice=invoice, amount=amount)
    time.sleep(0.05)


def receipt():
    return "Paid."


@so.workflow
def batch(name: str) -> None:
    for number in range(CALLS_IN_A_RUN):
        with suppress(Rejected, Unconfirmed):
            pay(f"{name}/{number}", AMOUNT)


def asking(at_once):
    """A model that asks for a run's payments in replies of `at_once` calls."""

    def model(messages, tools):
        name = next(each["content"] for each in messages if each["role"] == "user")
        done = sum(each["role"] == "tool" for each in messages)
        calls = [
            ("pay", {"invoice": f"{name}/{n}", "amount": AMOUNT}) for n in range(CALLS_IN_A_RUN)
        ]
        return ScriptedModel(calls[done : done + at_once] or "Done.")([], tools)

    return model


# A reply with one call takes another way to the store than one with several.
KINDS = [
    so.agent("hasty", model=asking(CALLS_IN_A_RUN), tools=[pay]),
    so.agent("steady", model=asking(1), tools=[pay]),
    batch,
]


def chatting(messages, tools):
    """A model that asks for each turn's refund, and answers once it knows what came of it."""
    last = messages[-1]
    if last["content"] == REPEAT:
        reply = json.dumps([each["content"] for each in messages if each["content"]])
    elif last["role"] == "user":
        reply = ("refund", {"invoice": last["content"].removeprefix("Refund "), "amount": AMOUNT})
    else:
        [call] = messages[-2]["tool_calls"]
        reply = f"Settled {json.loads(call['function']['arguments'])['invoice']}."
    return ScriptedModel(reply)([], tools)


chatty = so.agent("chatty", model=chatting, tools=[refund])


@so.tool(idempotent=True, review=True)
def linger() -> None:
    note(lingers=True)
    time.sleep(600)


@so.workflow
def lingering() -> None:
    """Keeps a worker busy, so that it can be killed while it is in a run."""
    linger()


def disable_the_claim():
    """Make a started call look as if it had not started, to show that the check can fail."""
    from signoff._core import transitions
    from signoff._runs import gate

    start, advance = transitions.start_call, gate.advance

    def start_with_no_deadline(run, step, *more):
        start(run, step, *more)
        step.claim_until = None

    def advance_as_if_not_started(tx, run, step, *more, **named):
        if step.status == "started":
            step.status, step.starts = "waiting", 0
        return advance(tx, run, step, *more, **named)

    transitions.start_call, gate.advance = start_with_no_deadline, advance_as_if_not_started


if os.environ.get("FAULTS_NO_CLAIM"):
    disable_the_claim()
