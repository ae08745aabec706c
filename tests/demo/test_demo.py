import re
import signal
import sqlite3
import subprocess
from contextlib import closing

import httpx2
import pytest

from signoff._demo import sample_data
from signoff._demo.app import Demo

from support import eventually, internals
from support.cli import COMMAND, signoff


@pytest.fixture
def demo(tmp_path, monkeypatch):
    monkeypatch.setattr(sample_data, "_DAYS", 3)
    made = Demo(tmp_path, None)
    with made.so, internals.worker(made.so).in_background():
        yield made


def refunds(demo, order):
    with closing(sqlite3.connect(demo.shop.file)) as shop:
        return shop.execute("SELECT amount FROM refunds WHERE order_id = ?", [order]).fetchall()


def refund_of(demo, amount):
    [review] = [each for each in demo.so.reviews.list() if each.args.get("amount") == amount]
    return review


def answer(demo, review):
    return eventually(lambda: demo.so.runs.get(review.run_id).output)


def test_the_tour_edits_a_refund_asks_why_and_rewinds(demo):
    so, review = demo.so, refund_of(demo, 420)
    assert "office chair cost $420.00" in so.reviews.ask_agent(review.id, "Why?", by="you")

    so.reviews.approve(review.id, by="you", args=review.args | {"amount": 84})

    assert answer(demo, review).startswith("Refunded $84.00")
    so.runs.rewind(review.run_id, review.step - 1, by="you")
    [again] = eventually(lambda: so.reviews.list(run=review.run_id, kind="approval"))
    assert "rewound" in again.rules
    assert refunds(demo, review.args["order_id"]) == [(84,)]
    assert so.audit.verify().problems == []


def test_a_sample_colleague_passes_the_second_stage(demo, clock):
    review = refund_of(demo, 1290)
    assert demo.so.reviews.approve(review.id, by="you").reviewers == "finance"

    clock.advance("6s")
    with demo.simulating():
        assert answer(demo, review).startswith("Refunded $1,290.00")


def test_the_script_follows_answers_refusals_and_guidance(demo):
    so = demo.so
    [question], [promise] = (so.reviews.list(kind=kind) for kind in ("question", "verification"))
    [mail] = so.reviews.list(tool="send_invoice")

    so.runs.guide(question.run_id, "Refund only 30", by="you")
    so.reviews.respond(question.id, question.options[1], by="you")
    so.runs.guide(promise.run_id, "Promise nothing", by="you")
    so.reviews.reject(mail.id, by="you")

    assert answer(demo, question).startswith("Refunded $30.00")
    assert refunds(demo, question.options[1]) == [(30,)]
    assert "guarantee" not in answer(demo, promise)
    assert "could not" in answer(demo, mail)


def test_one_command_opens_the_inbox_and_ctrl_c_stops_it(tmp_path):
    options = {"cwd": tmp_path, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([COMMAND, "demo"], **options) as process:
        try:
            link = next(found[0] for line in process.stdout if (found := re.search("http.*", line)))
            with httpx2.Client(follow_redirects=True, trust_env=False, timeout=60) as browser:
                page = browser.get(link)
        finally:
            process.send_signal(signal.SIGINT)
        said, complaints = process.stdout.read(), process.stderr.read()

    assert "refund_order" in page.text or "Refund an order" in page.text
    assert "model is scripted" in said
    assert "Traceback" not in complaints


def test_a_wrong_model_or_folder_is_explained(tmp_path):
    (tmp_path / "file").touch()

    assert "openai:NAME" in signoff("demo", "--model", "gpt", "--folder", tmp_path).refusal
    assert "--folder" in signoff("demo", "--folder", tmp_path / "file").refusal
