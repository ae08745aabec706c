"""Runs that the first format stored with a tenant in their context belong to that tenant."""

import sqlite3
from contextlib import closing

import psycopg
from promises.stored import DUMPS, Program, back_then

from signoff import Signoff

GIVE_TENANT = """UPDATE signoff_runs SET context = '{"tenant":"acme"}';"""


def test_a_stored_business_key_and_a_stored_decision_stay_with_their_tenant(backend, empty_url):
    dump = (DUMPS / f"0001-{backend}.sql").read_text(encoding="utf-8")
    if backend == "sqlite":
        with closing(sqlite3.connect(empty_url.removeprefix("sqlite:///"))) as database:
            database.executescript(dump + GIVE_TENANT)
    else:
        with psycopg.connect(empty_url) as database:
            database.execute(dump)
        with psycopg.connect(empty_url) as database:
            database.execute(GIVE_TENANT)

    with back_then() as clock, Signoff(empty_url) as so:
        clock.advance("2d")
        program, started, similar = Program(so), [], []
        [old] = so.reviews.list(run="approval")
        so.reviews.reject(old.id, by="bo", digest=old.digest)
        for tenant in ("acme", "globex"):
            with so.run(tenant, context={"tenant": tenant}) as run:
                program._bodies["same-key"](run)
                started.append(len(program.started))
            args, about = {"order": "A1", "amount": 250}, {"context": {"tenant": tenant}}
            call = so.calls.request("refund", args, run=f"{tenant}-2", **about)
            similar.append(so.reviews.get(call.review.id).advice.similar is not None)

    assert (started, similar) == ([0, 1], [True, False])
