"""Runs that a release paused go on whole. `released/make.py` stored them."""

import gzip
import json
import sqlite3
from contextlib import closing

import psycopg
import pytest

from signoff import Signoff

from conformance.app import REFUNDED, App
from conformance.released import make
from support import eventually


def restore(path, folder, home):
    text = gzip.decompress(path.read_bytes()).decode().replace(make.FOLDER, str(folder))
    for name, content in json.loads(
        text.replace(make.FOLDER_AS_NAME, make.as_name(folder))
    ).items():
        file = home / name[2:] if name.startswith("~/") else folder / name
        file.parent.mkdir(parents=True, exist_ok=True)
        if file.suffix == ".db":
            with closing(sqlite3.connect(file)) as database:
                database.executescript(content)
        else:
            file.write_text(content, encoding="utf-8")


def only(is_for):
    def mark(test):
        test.is_for = is_for
        return test

    return mark


@pytest.fixture
def old(framework, backend, empty_url, host, tmp_path):
    """Today's application, on the store that the release left."""
    restore(make.path_of("0001", framework.name, backend), tmp_path, host.home)
    url = f"sqlite:///{tmp_path / 'signoff.db'}"
    if backend == "postgres":
        with psycopg.connect(url := empty_url) as database:
            database.execute((tmp_path / make.DUMP).read_text(encoding="utf-8"))
    with Signoff(url) as so:
        app = App(framework, host, so, url, tmp_path)
        app.open(make.SCRIPT)
        yield app


@only(lambda framework: framework.name not in make.WAITING)
@pytest.mark.parametrize(
    ("conversation", "answer", "started"),
    [
        ("approval", "All done.", [REFUNDED]),
        ("answer", "We promise gold.", []),
        ("sub-agent", "Billing has paid.", [REFUNDED]),
    ],
    ids=list(make.TURNS),
)
def test_a_run_that_the_first_release_paused_goes_on(old, conversation, answer, started):
    so, waiting = old.so, old.so.reviews.list()
    run = so.runs.list(conversation=conversation)[-1]
    family = {each.id for each in so.runs.family(run.id)}
    [review] = [each for each in waiting if each.run_id in family]
    assert old.process.ask("resume", run.id) is None
    assert so.reviews.list() == waiting

    so.reviews.approve(review.id, by="ana")

    assert old.process.ask("resume", run.id) == answer
    assert old.started == started
    assert {(each.id, each.status) for each in so.runs.family(run.id)} == {
        (id, "finished") for id in family
    }
    assert old.start("Thanks", conversation) == "Goodbye."
    assert old.told("user") == [*make.TURNS[conversation], "Thanks"]
    assert so.audit.verify().problems == []


@only(lambda framework: framework.name in make.WAITING)
@pytest.mark.parametrize(
    ("first", "again", "answer", "started"),
    [
        ("Refund A1", "Refund A1", "All done.", [REFUNDED]),
        ("Promise", "Promise", "We promise gold.", []),
        ("Refund later", "Try again", "All done.", [REFUNDED]),
    ],
    ids=["approval", "answer", "pending"],
)
def test_a_call_that_waited_in_the_first_release_finds_its_review_again(
    old, first, again, answer, started
):
    so = old.so
    turns = [each for each in so.runs.list() if not each.parent_id]
    [run] = [each for each in turns if first in each.messages[0]["content"]]
    for other in turns:  # Some of the release's drivers had only one conversation.
        if other is not run:
            so.runs.cancel(other.id, by="ana")
    [review] = so.reviews.list()
    reviews = {each.id for each in so.reviews.list(None)}

    so.reviews.approve(review.id, by="ana")
    old.process.send("wait_in_place", again, run.conversation)

    eventually(lambda: old.process.has_replied() or so.reviews.list())
    assert {each.id for each in so.reviews.list(None)} == reviews
    assert old.process.receive() == answer
    assert old.started == started
    assert {each.status for each in so.runs.family(run.id)} == {"finished"}
    assert so.audit.verify().problems == []
