import sqlite3
from contextlib import closing

import pytest

from signoff._demo import sample_data
from signoff._demo.app import Demo
from signoff._demo.chat import model


@pytest.fixture
def made(tmp_path, monkeypatch):
    """The demo, with no past and nothing running."""
    monkeypatch.setattr(sample_data, "_DAYS", 0)
    monkeypatch.setattr(model, "_SECONDS_A_WORD", 0)
    demo = Demo(tmp_path, None)
    with demo.so:
        yield demo


@pytest.fixture
def paid(made):
    """Gives the refunds that the shop has paid to the chat's customer."""

    def read():
        query = """SELECT item, amount, reason, method FROM refunds JOIN orders ON id = order_id
            WHERE email LIKE 'sample-customer@%'"""
        with closing(sqlite3.connect(made.shop.file)) as shop:
            return shop.execute(query).fetchall()

    return read
