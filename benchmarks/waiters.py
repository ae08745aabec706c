"""What many waiting calls cost, and how soon a decision reaches one of them.

A second process makes gated calls in `wait=True` blocks with the default lease, as threads or as
asyncio tasks. It opens the store itself, or reaches it through `signoff serve`. The figures are:

- CPU while all wait: that process, the server and PostgreSQL together, lease renewals included.
- The cost of other requests while all wait, against their cost with none waiting: an ungated call
  in the waiting process, and reading the first page of the queue from this one.
- The time from just before `approve` to the first line of the tool. It includes the commits of
  the decision and of the claim.
"""

import asyncio
import itertools
import multiprocessing
import random
import statistics
import threading
import time
from contextlib import ExitStack, suppress

import common
import psutil
import psycopg

from signoff import Paused, Signoff

from support import internals

PAGE = 50


def waiting_process(url, token, style, pipe):
    """Takes orders from `pipe`, and sends the time at which each approved call starts."""
    so, loop = Signoff(url, token=token), asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, daemon=True).start()

    @so.tool(review=True)
    def refund(order: int) -> None:
        pipe.send(time.time())

    @so.tool(review=True)
    async def refund_async(order: int) -> None:
        pipe.send(time.time())

    @so.tool(idempotent=True)
    def look_up(order: int) -> None:
        pass

    def block(order, wait=True):
        with suppress(Paused), so.run(agent="shop", wait=wait):
            refund(order)

    async def async_block(order):
        async with so.run(agent="shop", wait=True):
            await refund_async(order)

    def ungated_call():
        with so.run(agent="shop"):
            look_up(1)

    tasks = []
    while True:
        order, count = pipe.recv()
        for number in range(count):
            if order == "pause":
                block(number, wait=False)
            elif style == "threads":
                threading.Thread(target=block, args=[number], daemon=True).start()
            else:
                tasks.append(asyncio.run_coroutine_threadsafe(async_block(number), loop))
        pipe.send(median_seconds(ungated_call) if order == "measure" else None)


def median_seconds(work, times=150):
    took = []
    for _ in range(times):
        began = time.perf_counter()
        work()
        took.append(time.perf_counter() - began)
    return statistics.median(took)


def database_processes(url):
    if url.startswith("sqlite"):
        return []
    with psycopg.connect(url) as connection:
        server = psutil.Process(connection.info.backend_pid).parent()
    return [server, *server.children()]


def share_of_a_core(url, seconds):
    """Of all the processes that the benchmark started."""
    ours = psutil.Process().children(recursive=True) + database_processes(url)

    def used():
        found = {}
        for process in ours:
            with suppress(psutil.NoSuchProcess):
                found[process] = sum(process.cpu_times()[:2])
        return found

    before = used()
    time.sleep(seconds)
    return sum(after - before[process] for process, after in used().items()) / seconds


def measure(store, reach, style, options, label):
    with ExitStack() as stack:
        so, url, token = stack.enter_context(Signoff(store)), store, None
        if reach == "http":
            _, http = stack.enter_context(common.server(url))
            internals.add_user(so, "ana", role="admin")
            url, token = str(http.base_url), internals.create_token(so, agents=["shop"])
            reviewer = internals.create_token(so, user="ana")
            so = stack.enter_context(Signoff(url, token=reviewer))
        processes = multiprocessing.get_context("spawn")
        pipe, theirs = processes.Pipe()
        child = processes.Process(target=waiting_process, args=(url, token, style, theirs))
        child.start()
        theirs.close()
        stack.callback(child.kill)

        def order(what, count=0):
            pipe.send((what, count))
            return pipe.recv()

        def other_requests():
            return order("measure"), median_seconds(lambda: so.reviews.list(limit=PAGE))

        order("pause", PAGE)  # So that the queue's first page is full from the start.
        alone = other_requests()
        order("wait", options.waiters)
        while (
            len(pending := so.reviews.list(limit=PAGE + options.waiters)) < PAGE + options.waiters
        ):
            time.sleep(1)
        time.sleep(2)

        cpu = 100 * share_of_a_core(store, options.seconds)
        common.report(f"{label}: CPU", cpu, "% of a core", at_most=5)
        for what, after, before in zip(
            ("an ungated call", "the queue"), other_requests(), alone, strict=True
        ):
            figures = f"{1000 * before:.1f} ms, then {1000 * after:.1f} ms"
            common.report(f"{label}: {what} ({figures})", after / before, "times", at_most=1.5)

        chance, took = random.Random(0), []
        for review in chance.sample(pending[PAGE:], min(options.decisions, options.waiters)):
            time.sleep(chance.uniform(0.02, 0.1))
            decided = time.time()
            so.reviews.approve(review.id, by="ana")
            took.append(1000 * (pipe.recv() - decided))
        what = f"{label}: decision to start of call"
        common.report(f"{what}, median", common.percentile(took, 0.5), "ms", at_most=50)
        common.report(f"{what}, 95th percentile", common.percentile(took, 0.95), "ms")


def main():
    parser = common.parser(__doc__)
    parser.add_argument("--waiters", type=int, default=1000)
    parser.add_argument("--reach", nargs="+", choices=(both := ("direct", "http")), default=both)
    parser.add_argument("--styles", nargs="+", choices=(both := ("threads", "tasks")), default=both)
    parser.add_argument("--seconds", type=float, default=15, help="for which CPU is measured")
    parser.add_argument("--decisions", type=int, default=40)
    options = parser.parse_args()
    for kind, reach, style in itertools.product(options.stores, options.reach, options.styles):
        with common.store(kind) as url:
            measure(url, reach, style, options, f"{kind}, {reach}, {options.waiters:,} {style}")
    common.finish()


if __name__ == "__main__":
    main()
