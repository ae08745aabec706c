"""Programs that fork while they use the gate. Tests run each in a process of its own."""

import multiprocessing
import os
import sys
import threading
import time

from signoff import Paused, Signoff

from support.bank import ending

_fork = multiprocessing.get_context("fork")
_work = None


def _do(number):
    return _work(number)


def _pool(work):
    global _work
    _work = work
    return _fork.Pool(3)


def _refund(bank):
    so = Signoff(bank.url)

    @so.tool(**bank.options)
    def refund(amount: int) -> str:
        with bank.ledger.open("a") as ledger:
            print(amount, file=ledger)
        return f"refunded {amount}"

    return so, refund


def fork_beside_a_thread(bank, count):
    """A thread and a stream of children each pay, in runs of their own."""
    so, refund = _refund(bank)

    def pay(number):
        with so.run(f"job-{number}"):
            refund(number)

    thread = threading.Thread(target=lambda: [pay(number) for number in range(count)])
    thread.start()
    children = [_fork.Process(target=pay, args=[count + number]) for number in range(count)]
    for child in children:
        child.start()
        time.sleep(0.003)
    for each in [thread, *children]:
        each.join()
    return [child.exitcode for child in children]


def identical_calls_in_children(bank):
    so, refund = _refund(bank)

    def block():
        with so.run("job"):
            refund(10)
            with _pool(lambda _: refund(10)) as pool:
                got = pool.map_async(_do, range(3), 1).get(30)
            return [*got, refund(10)]

    return ending(block)


def a_child_pauses(bank):
    so, refund = _refund(bank)

    def block():
        with so.run("job"), _pool(refund) as pool:
            return pool.map_async(_do, [10], 1).get(30)

    return ending(block)


def runs_in_a_pool(bank):
    """Each task's outcome, and whether the workers that began are those that ended."""
    so, refund = _refund(bank)

    def task(amount):
        with so.run(f"job-{amount}"):
            try:
                return refund(amount)
            except Exception:
                return "swallowed"

    def outcome(pending):
        try:
            return pending.get(30)
        except Paused as paused:
            return type(paused).__name__, [review.args for review in paused.reviews]

    with _pool(task) as pool:
        workers = set(multiprocessing.active_children())
        outcomes = [outcome(pool.apply_async(_do, [amount])) for amount in (5, 500)]
        return outcomes, workers == set(multiprocessing.active_children())


def a_child_exits_through_the_block(bank):
    so, refund = _refund(bank)
    try:
        with so.run("job"):
            if not (child := os.fork()):
                sys.exit()
            os.waitpid(child, 0)
            return ending(lambda: refund(10))
    except SystemExit:
        os._exit(0)


def a_pool_outlives_the_block(bank):
    so, refund = _refund(bank)
    with so.run("job"):
        pool = _pool(lambda amount: ending(lambda: refund(amount)))
    with pool:
        return pool.apply_async(_do, [10]).get(30)
