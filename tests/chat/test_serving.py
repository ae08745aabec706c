"""The router in a server: open chats, several processes, stopping, and a store that is away."""

import signal
import socket
import subprocess
import sys
import threading
from contextlib import ExitStack, contextmanager
from pathlib import Path

import httpx2
import pytest

from support import eventually
from support.chat import AgUiTab, AiSdkTab, application, listening
from support.internals import reserve_run
from support.waiting import in_thread

LARGE = 'refund {"amount": 500}'
SERVER = """
import socket, sys, threading, uvicorn
from signoff import Signoff
from support import eventually
from support.chat import Shop, application

shop = Shop(Signoff(sys.argv[1]))
app = application(shop.agent)
threading.Thread(target=lambda: (sys.stdin.read(), shop.release.set()), daemon=True).start()
app.get("/chat/started")(lambda: shop.started.wait(30))
server = uvicorn.Server(uvicorn.Config(app, log_level="warning", ws="none"))
server.run([socket.socket(fileno=int(sys.argv[2]))])
"""


@contextmanager
def in_a_process(url):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port, fd = listener.getsockname()[1], listener.fileno()
        command = [sys.executable, "-c", SERVER, url, str(fd)]
        tests = Path(__file__).parents[1]
        process = subprocess.Popen(command, stdin=subprocess.PIPE, pass_fds=[fd], cwd=tests)
    try:
        base = f"http://127.0.0.1:{port}/chat"
        with httpx2.Client(base_url=base, timeout=60, trust_env=False, verify=False) as client:
            yield process, client
    finally:
        process.kill()
        process.stdin.close()
        process.wait()


@contextmanager
def waiting(tab):
    """An AG-UI run that has begun to wait for news. Gives the rest of its lines."""
    body = tab.run(forwardedProps={"wait": True})
    with tab.client.stream("POST", tab.path, json=body, headers=tab.headers) as response:
        lines = response.iter_lines()
        assert "RUN_STARTED" in next(lines)
        yield lines


def test_open_chats_take_no_threads_and_all_hear_of_a_decision(shop, client):
    tab = AgUiTab(client)
    tab.answer(tab.say(LARGE).asks[0])
    before = threading.active_count()

    with ExitStack() as stack:
        opened = [stack.enter_context(waiting(tab)) for _ in range(90)]
        assert threading.active_count() - before < 45  # A pool may grow, up to its own limit.
        shop.so.reviews.approve(shop.pending().id, by="fay")

        assert all("Refunded." in "".join(lines) for lines in opened)
    assert (shop.refunds, len(shop.requests)) == ([500], 2)


def test_a_post_that_reaches_two_servers_counts_once(shop, tab, new_tab):
    def on_both(body):
        sent = [(each, in_thread(each.post, body)) for each in (new_tab(tab.client), twin)]
        return [each.read(response.result()) for each, response in sent]

    with listening(application(shop.agent)) as other:
        twin = new_tab(other)
        first, second = on_both(tab.message('refund {"amount": 5}', "m-1"))
        assert first.asks == second.asks != []
        done = on_both(tab.answering(first.asks[0], True))

    assert [(each.status, each.said[-1]) for each in done] == [("done", "Refunded.")] * 2
    assert (shop.refunds, len(shop.requests)) == ([5], 2)


def test_a_reply_waits_for_a_worker_that_has_only_just_taken_its_turn(shop):
    with listening(application(shop.agent)) as client:
        tab = AgUiTab(client)
        confirming = tab.answering(tab.say(LARGE).asks[0], True)
        tab.send(confirming)
    review = shop.so.reviews.approve(shop.pending().id, by="fay")
    assert reserve_run(shop.so, review.run_id)

    with listening(application(shop.agent)) as tab.client, waiting(tab) as lines:
        with tab.client.stream("POST", tab.path, json=confirming, headers=tab.headers) as again:
            shop.agent.resume(review.run_id)
            assert b"Refunded." in again.read()
        assert "Refunded." in "".join(lines)


@pytest.mark.skipif(sys.platform == "win32", reason="It passes a socket, and sends a signal.")
def test_a_server_that_is_told_to_stop_ends_its_waits_and_finishes_its_turns(shop, sqlite_url):
    with in_a_process(sqlite_url) as (process, client):
        tab, gone = AgUiTab(client), AiSdkTab(client, chat="c-2")
        tab.answer(tab.say(LARGE).asks[0])
        with client.stream(
            "POST", gone.path, json=gone.message("slow {}", "m"), headers=gone.headers
        ):
            assert client.get("/started").json()

        with waiting(tab) as lines:
            process.send_signal(signal.SIGTERM)
            assert '"waiting":true' in "".join(lines)

        assert process.poll() is None
        process.stdin.close()  # The slow tool returns.
        process.wait(60)
    assert [run.output for run in shop.so.runs.list(conversation="c-2")] == ["That is all."]


def test_messages_wait_in_order_behind_a_working_turn_up_to_a_limit(shop, client):
    tab = AiSdkTab(client)
    for number, text in enumerate(["slow {}", *"123456789"]):
        body = tab.message(text, f"m-{number}")
        with client.stream("POST", tab.path, json=body, headers=tab.headers) as response:
            assert response.status_code == 200
        assert shop.started.wait(30)
    assert tab.post(tab.message("10", "m-10")).status_code == 429

    shop.release.set()
    eventually(lambda: len(shop.so.runs.list(status="finished")) == 10)
    assert [run.goal for run in shop.so.runs.list()][1:] == [*"123456789"]


def test_more_due_turns_than_there_is_room_for_all_run_once(shop):
    for number in range(20):
        shop.agent.start(LARGE, id=f"chat-{0:016}-{number}", requested_by="ada")
    for by in ("ada", "fay"):
        for review in shop.so.reviews.list():
            shop.so.reviews.approve(review.id, by=by)

    with listening(application(shop.agent)):
        eventually(lambda: len(shop.so.runs.list(status="finished")) == 20)
    assert shop.refunds == [500] * 20
