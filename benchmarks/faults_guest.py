"""A program that joins the trial of `faults.py` for a few runs: it forks, or it stalls."""

import multiprocessing
import os
import signal
import sys
from concurrent.futures import ThreadPoolExecutor

import common  # noqa: F401 - It puts `support` on the path.
import faults_app as app

from support.processes import before_commit

LARGE = 7_000_000


def work(number, name):
    """Stay in a run while the reviewers answer quickly. After that, a worker takes it over."""
    app.KINDS[number % len(app.KINDS)].start(name, id=name, wait=app.LEASE)


def fork(mine, *theirs):
    """Fork children that work, and more that only read, while a thread is using the store."""
    process = multiprocessing.get_context("fork").Process
    children = [process(target=work, args=each) for each in enumerate(theirs)]
    with ThreadPoolExecutor(1) as pool:
        busy = pool.submit(work, 0, mine)
        for child in children:
            child.start()
        while not busy.done():
            children.append(child := process(target=app.so.reviews.list))
            child.start()
            child.join()
    busy.result()
    for child in children:
        child.join()
    sys.exit(any(child.exitcode for child in children))


def stall(name):
    """Pay one invoice with a large receipt, and stop in the middle of storing that.

    A relay holds up what is sent to PostgreSQL. With SQLite, the process stops itself.
    """

    def receipt():
        app.receipt = lambda: "Paid."
        if os.environ["SIGNOFF_URL"].startswith("sqlite"):
            before_commit(1, lambda: os.kill(os.getpid(), signal.SIGSTOP))
        return "x" * LARGE

    app.receipt = receipt
    app.batch.start(name, id=name, wait=60)


if __name__ == "__main__":
    {"fork": fork, "stall": stall}[sys.argv[1]](*sys.argv[2:])
