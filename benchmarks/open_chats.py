"""A server's memory with many chats open.

One uvicorn process serves the built-in agent through `chat_router`. Each chat is another user's,
and has its own connection. First all of them wait for staff, and follow their chat. Then staff
approve every call, and each follower must be told. Last, they ask 25 at a time until all of them
stream an answer, from a model that writes a word a second. The peer is a process that streams as
many answers from the bare OpenAI SDK. Memory is the peak of the resident set, which Linux reports.
"""

import asyncio
import re
import time
from pathlib import Path

import chat_server
import common
import httpx2
import psutil

from signoff import Signoff

from support import shop_model

ROUTE, TARGET, PATIENCE = "/chat/ai-sdk", 300, 600
ARRIVING = 25
"""The most chats that wait for their first word. 500 could outlast the SDK's 5 s to connect."""


def usage(process):
    """Its peak memory in MB, and its threads."""
    status = Path(f"/proc/{process.pid}/status").read_text()
    peak, threads = (int(re.search(rf"{n}:\s+(\d+)", status)[1]) for n in ("VmHWM", "Threads"))
    return peak / 1024, threads


def report(what, process, **target):
    peak, threads = usage(process)
    common.report(f"{what}: memory", peak, "MB", **target)
    common.report(f"{what}: threads", threads)
    return peak


async def until(condition, tasks):
    async with asyncio.timeout(PATIENCE):
        while not condition():
            for task in tasks:
                if task.done():
                    task.result()
            await asyncio.sleep(0.2)


async def follow(http, chat):
    """Reconnect whenever the stream ends, as a browser does, until the refund is reported."""
    while True:
        address, headers = f"{ROUTE}/{chat}/stream", chat_server.signed_in(chat)
        async with http.stream("GET", address, headers=headers) as response:
            if f"I sent 250 for {chat}." in "".join([t async for t in chat_server.texts(response)]):
                return


async def waiting(what, so, server, http, chats):
    for chat in chats:
        async for _ in chat_server.say(http, ROUTE, chat, f"Refund {chat} 250"):
            pass
        [review] = so.reviews.list(conversation=chat)
        so.reviews.approve(review.id, by=chat_server.signed_in(chat)["x-user"])
    followers = [asyncio.create_task(follow(http, chat)) for chat in chats]
    process = psutil.Process(server.pid)
    await until(lambda: len(process.net_connections()) > len(chats), followers)
    await asyncio.sleep(5)
    before, seconds = sum(process.cpu_times()[:2]), 30
    await asyncio.sleep(seconds)
    share = (sum(process.cpu_times()[:2]) - before) / seconds
    assert not any(follower.done() for follower in followers)
    report(f"{what} wait for staff", server, at_most=TARGET)
    common.report(f"{what} wait for staff: share of one core", 100 * share, "%")

    def approve_all():
        for review in so.reviews.list(limit=len(chats)):
            so.reviews.approve(review.id, by="bo")

    began = time.perf_counter()
    await asyncio.wait_for(asyncio.gather(asyncio.to_thread(approve_all), *followers), PATIENCE)
    report(f"{what} are approved at once", server, at_most=TARGET)
    common.report(f"{what} are approved at once: all are told in", time.perf_counter() - began, "s")


async def streaming(http, route, chats, model):
    """Returns how many streamed at the same time."""
    heard, arriving = dict.fromkeys(chats, ""), asyncio.Semaphore(ARRIVING)

    async def listen(chat):
        async with arriving:
            heard[chat] = await anext(texts := chat_server.say(http, route, chat, "Tell a story"))
        async for text in texts:
            heard[chat] += text

    model.enough.clear()
    listeners = [asyncio.create_task(listen(chat)) for chat in chats]
    await until(lambda: all(heard.values()), listeners)
    count = sum(not listener.done() for listener in listeners)
    model.enough.set()
    await asyncio.wait_for(asyncio.gather(*listeners), PATIENCE)
    assert set(heard.values()) == {shop_model.STORY}
    return count


def client(address):
    limits = httpx2.Limits(max_connections=None, max_keepalive_connections=0)
    return httpx2.AsyncClient(base_url=address, limits=limits, timeout=PATIENCE)


async def measure(kind, url, model, count):
    chats, what = [f"chat-{number}" for number in range(count)], f"{kind}, {count} chats"
    with chat_server.serving(url, model.env) as (server, address), Signoff(url) as so:
        async with client(address) as http:
            report(f"{kind}, no chat", server)
            await waiting(what, so, server, http, chats)
            at_once = await streaming(http, ROUTE, chats, model)
            common.report(f"{what} stream: at the same time", at_once, at_least=count)
            gated = report(f"{what} stream", server, at_most=TARGET)
    with chat_server.serving(url, model.env) as (server, address):
        async with client(address) as http:
            assert await streaming(http, "/bare", chats, model) == count
            common.report(f"{what} stream: against the peer", gated / usage(server)[0], "times")


def main():
    parser = common.parser(__doc__)
    parser.add_argument("--chats", type=int, default=500)
    options = parser.parse_args()
    for kind in options.stores:
        with common.store(kind) as url, shop_model.serving() as model:
            asyncio.run(measure(kind, url, model, options.chats))
    common.finish()


if __name__ == "__main__":
    main()
