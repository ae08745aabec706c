"""Calls that wait for a decision, each in a block of its own."""

import asyncio
import multiprocessing
import signal
import threading
import time
from concurrent.futures import Future

from signoff import Signoff

from support import eventually


class Till:
    """`paid` lists the calls that ran."""

    def __init__(self, so, **options):
        self.so, self.paid = so, []

        async def pay_async(run: str) -> None:
            self.paid.append(run)

        self.pay = so.tool(lambda run: self.paid.append(run), name="pay", review=True, **options)
        self.pay_async = so.tool(pay_async, review=True, **options)

    def block(self, run):
        with self.so.run(run, agent="shop", wait=True):
            self.pay(run)

    async def async_block(self, run):
        async with self.so.run(run, agent="shop", wait=True):
            await self.pay_async(run)

    def start(self, run, style="thread"):
        """Returns the future of the block."""
        if style == "thread":
            return in_thread(self.block, run)
        return in_thread(lambda: asyncio.run(self.async_block(run)))


def in_thread(function, *args, **kwargs):
    """In a daemon thread, so that a wait which never ends fails its test and no other."""
    future = Future()

    def run():
        try:
            future.set_result(function(*args, **kwargs))
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future


def watchers():
    return [thread for thread in threading.enumerate() if thread.name == "signoff-watcher"]


def asleep(so, count=1):
    """Return the pending reviews by run, once there are `count` and their calls are waiting.

    The pause makes it likely that a decision comes after the watcher's own first read.
    """
    eventually(lambda: len(so.reviews.list(limit=count + 1)) == count and watchers())
    time.sleep(0.2)
    return {review.run_id: review.id for review in so.reviews.list(limit=count)}


def wait_in_the_main_thread(url):
    # A test run that was started in the background would otherwise ignore Ctrl+C.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    with Signoff(url) as so:
        try:
            Till(so).block("a")
        except KeyboardInterrupt:
            return "interrupted"


def fork_while_a_call_waits(url):
    """The child waits too, and ends before the parent's call is decided."""
    with Signoff(url) as so:
        till = Till(so)
        parents = till.start("parent")
        asleep(so)
        child = multiprocessing.get_context("fork").Process(target=till.block, args=["child"])
        child.start()
        reviews = asleep(so, 2)
        so.reviews.approve(reviews["child"], by="ana")
        child.join(60)
        so.reviews.approve(reviews["parent"], by="ana")
        parents.result(60)
        return child.exitcode, till.paid
