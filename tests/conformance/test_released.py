"""Runs that a release paused go on whole. `released/make.py` stored them."""

import gzip
import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from signoff import Signoff

from conformance.app import REFUNDED, App
from conformance.released import make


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


@pytest.fixture
def old(framework, host, tmp_path):
    restore(Path(make.__file__).with_name(f"0001-{framework.name}.json.gz"), tmp_path, host.home)
    with Signoff(url := f"sqlite:///{tmp_path / 'signoff.db'}") as so:
        app = App(framework, host, so, url, tmp_path)
        app.open(make.SCRIPT)
        yield app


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
