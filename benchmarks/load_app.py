"""The agent of `load.py`. Each run makes ten calls, and a person must approve the fifth.

Every call adds a line to the ledger, a file that Signoff knows nothing of. The model is a script
and the tools do nothing else, so nearly all the time measured is Signoff's and PostgreSQL's.
"""

import os
import sys
import time
from concurrent.futures import ThreadPoolExecutor

from signoff import Signoff
from signoff.testing import ScriptedModel

CALLS_IN_A_RUN, GATED_CALL = 10, 4
so = Signoff()


def record(run: str, number: int) -> str:
    with open(os.environ["LOAD_LEDGER"], "a") as ledger:
        ledger.write(f"{run} {number} {time.time()}\n")
    return "x" * 500


@so.tool
def update_order(run: str, number: int) -> str:
    return record(run, number)


@so.tool(review=True)
def refund(run: str, number: int) -> str:
    return record(run, number)


def model(messages, tools):
    run = next(each["content"] for each in messages if each["role"] == "user")
    number = sum(each["role"] == "tool" for each in messages)
    call = ("refund" if number == GATED_CALL else "update_order", {"run": run, "number": number})
    return ScriptedModel(call if number < CALLS_IN_A_RUN else "Done.")([], tools)


agent = so.agent("support", model=model, tools=[update_order, refund])


def start(run):
    try:
        agent.start(run, id=run)
    except Exception as error:
        print(f"Run {run} could not be started: {error!r}", file=sys.stderr)


if __name__ == "__main__":
    # Start a run for each id on standard input. A worker resumes it after the approval.
    with ThreadPoolExecutor(16) as threads:
        for line in sys.stdin:
            threads.submit(start, line.strip())
