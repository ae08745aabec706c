"""A caller is cancelled, at any moment."""

import asyncio
import itertools
from contextlib import suppress

import pytest

from support.gate import statuses

NEVER = 3600


async def cancel_after(turns, work, *, until=lambda: False):
    """Cancel `work` after so many turns of the loop. Returns what `until` said at that moment."""
    task = asyncio.create_task(work)
    for _ in range(turns):
        if until() or task.done():
            break
        await asyncio.sleep(0.0005)
    had = until()
    task.cancel()
    with suppress(asyncio.CancelledError):
        await task
    return had


def turns():
    return itertools.chain(range(1, 20), (int(20 * 1.3**power) for power in itertools.count()))


@pytest.mark.parametrize("through", ["a block", "an adapter"])
def test_a_call_that_has_not_begun_never_does_and_can_be_made_again(so, through):
    paid = []

    @so.tool
    async def pay(number: int) -> str:
        paid.append(number)
        return "paid"

    async def attempt(number, manner):
        if through == "a block":
            with suppress(LookupError):
                async with so.run(f"job-{number}"):
                    outcome = await manner(pay(number))
                    raise LookupError  # So that the run stays open.
            return outcome
        work = so.calls.arun(pay, {"number": number}, lambda _: pay(number), run=f"job-{number}")
        outcome = await manner(work)
        await asyncio.gather(
            *asyncio.all_tasks() - {asyncio.current_task()}, return_exceptions=True
        )
        return outcome

    async def main():
        for number in turns():
            had_begun = await attempt(
                number, lambda work, n=number: cancel_after(n, work, until=lambda: n in paid)
            )
            assert paid.count(number) == had_begun
            await attempt(number, lambda work: work)
            assert (paid.count(number), so.reviews.list()) == (1, [])
            if had_begun:
                return

    asyncio.run(main())


@pytest.mark.parametrize("after", [1, 10_000], ids=["before it begins", "once it has begun"])
def test_trying_again_after_a_timeout_is_the_same_call(so, after):
    paid = []

    async def main():
        may_end = asyncio.Event()

        @so.tool
        async def pay() -> str:
            paid.append(True)
            await may_end.wait()
            return "paid"

        async with so.run("job"):
            await cancel_after(after, pay(), until=lambda: bool(paid))
            again = asyncio.create_task(pay())
            await asyncio.sleep(0.05)
            may_end.set()
            return await again

    assert (asyncio.run(main()), paid) == ("paid", [True])
    assert statuses(so, "job") == ["finished", "done"]


def test_a_call_that_has_begun_goes_on_to_its_end(so):
    async def main():
        began, may_end = asyncio.Event(), asyncio.Event()

        @so.tool
        async def pay() -> str:
            began.set()
            await may_end.wait()
            return "paid"

        async def job():
            async with so.run("job"):
                await pay()

        task = asyncio.create_task(job())
        await began.wait()
        for _ in range(3):
            task.cancel()
            await asyncio.sleep(0.01)
        may_end.set()
        await asyncio.wait(asyncio.all_tasks() - {asyncio.current_task()})

    asyncio.run(main())

    assert statuses(so, "job") == ["failed", "done"]


@pytest.mark.parametrize("through", ["a block", "a workflow", "an adapter"])
def test_a_timeout_ends_an_idempotent_tool(so, through):
    waits, ended = [NEVER, 0], []

    async def main():
        began = asyncio.Event()

        @so.tool(idempotent=True)
        async def fetch() -> str:
            began.set()
            try:
                await asyncio.sleep(waits.pop(0))
            finally:
                ended.append(True)
            return "fetched"

        async def job():
            if through == "an adapter":
                return (await so.calls.arun(fetch, {}, lambda _: fetch(), run="job")).result
            if through == "a workflow":
                return (await so.workflow(fetch, name="support").astart(id="job")).output
            async with so.run("job"):
                return await fetch()

        task = asyncio.create_task(job())
        await began.wait()
        task.cancel()
        await asyncio.wait(asyncio.all_tasks() - {asyncio.current_task()}, timeout=20)
        assert (task.cancelled(), ended) == (True, [True])
        assert await job() == "fetched"

    asyncio.run(main())


def test_a_cancelled_entry_leaves_the_run_free(so):
    entered = []

    async def job(id, stay):
        async with so.run(id):
            entered.append(id)
            await asyncio.sleep(stay)

    async def main():
        for number in turns():
            id = f"job-{number}"
            got_in = await cancel_after(number, job(id, NEVER), until=lambda id=id: id in entered)
            await job(id, 0)
            assert statuses(so, id) == ["finished"]
            if got_in:
                return

    asyncio.run(main())
