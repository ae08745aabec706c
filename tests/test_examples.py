"""The two larger examples, used as their docstrings say."""

import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import httpx2

from signoff import Signoff

from support import ROOT, eventually, free_port

EXAMPLES, PROGRAMS = ROOT / "examples", Path(sys.executable).parent


@contextmanager
def running(*command, cwd):
    with subprocess.Popen(command, cwd=cwd) as process:
        try:
            yield process
        finally:
            process.kill()


def test_a_batch_that_is_killed_halfway_pays_each_invoice_once(tmp_path):
    command, bank = [sys.executable, EXAMPLES / "nightly_invoices.py"], tmp_path / "bank.txt"
    bank.touch()

    def paid():
        return [line.split()[0] for line in bank.read_text().splitlines()]

    with running(*command, cwd=tmp_path):
        eventually(lambda: len(paid()) >= 250)
    assert len(paid()) < 495
    time.sleep(2)  # Its lease.
    subprocess.run(command, cwd=tmp_path, check=True)
    with Signoff(f"sqlite:///{tmp_path}/signoff.db") as so:
        for review in so.reviews.list():
            if review.kind == "approval":
                so.reviews.approve(review.id, by="ana")
            elif review.args["invoice"] in paid():
                so.reviews.respond(review.id, "Paid.", by="ana")
            else:
                so.reviews.retry(review.id, by="ana")

    assert subprocess.check_output(command, cwd=tmp_path, text=True) == "500 paid\n"
    assert sorted(paid()) == [f"INV-{number:03}" for number in range(500)]


def test_a_chat_goes_on_for_many_turns_around_a_review(sqlite_url, monkeypatch):
    monkeypatch.setenv("SIGNOFF_URL", sqlite_url)
    port = free_port()
    with ExitStack() as stack:
        for program, *arguments in (
            ["uvicorn", "chat_bot:app", "--port", str(port)],
            ["signoff", "serve", "--port", "0", "--worker", "chat_bot:so"],
        ):
            stack.enter_context(running(PROGRAMS / program, *arguments, cwd=EXAMPLES))
        http = stack.enter_context(httpx2.Client(base_url=f"http://127.0.0.1:{port}", timeout=30))
        so = stack.enter_context(Signoff(sqlite_url))

        def say(id, text):
            return http.post("/chats/c7", json={"id": id, "text": text})

        def is_up():
            with suppress(httpx2.ConnectError):
                return http.get("/chats/c7").is_success

        eventually(is_up)
        assert say("m1", "Refund 20").json()["bot"] == "Refunded 20."
        assert "colleague" in say("m2", "Refund 250").json()["bot"]
        assert "colleague" in say("m2", "Refund 250").json()["bot"]
        assert say("m3", "Hello?").json()["bot"] == "That was your message number 3."
        [review] = so.reviews.list()
        so.reviews.approve(review.id, by="ana", args={"amount": 200})
        eventually(lambda: "Refunded 200." in http.get("/chats/c7").json()[1]["bot"])
        for number in range(4, 13):
            assert say(f"m{number}", "Thanks").json()["bot"].endswith(f"number {number}.")
