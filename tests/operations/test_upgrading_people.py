"""Accounts, invitations and absences that were stored in the first format."""

import hashlib
import sqlite3
from contextlib import closing

import psycopg
from promises.stored import DUMPS, back_then

from signoff import Signoff

from support.server import serving

PEOPLE = f"""
INSERT INTO signoff_users VALUES ('Olga', 'reviewer', NULL, FALSE, NULL, 'at-the-provider', 0);
INSERT INTO signoff_memberships VALUES ('Finance', 'Olga');
INSERT INTO signoff_credentials (id, kind, hash, user_id, agents, created_at)
    VALUES ('1', 'invitation', '{hashlib.sha256(b"secret").hexdigest()}', 'Olga', '[]', 0);
INSERT INTO signoff_absences VALUES ('ana', 4000000000000000, NULL, 'ana');
"""


def test_what_was_stored_of_people_follows_the_present_rules(backend, empty_url):
    dump = (DUMPS / f"0001-{backend}.sql").read_text(encoding="utf-8")
    if backend == "sqlite":
        with closing(sqlite3.connect(empty_url.removeprefix("sqlite:///"))) as database:
            database.executescript(dump + PEOPLE)
    else:
        for script in (dump, PEOPLE):
            with psycopg.connect(empty_url) as database:
                database.execute(script)

    with back_then(), Signoff(empty_url) as so:
        review = next(each for each in so.reviews.list() if each.reviewers == "support")
        assert review.flag.code == "away"
        with serving(empty_url) as server:
            olga = server.http(server.token(user="olga")).get("/api/v1/me").json()
            assert olga["groups"] == ["finance"]
            assert server.http().get("/setup?secret=secret").status_code == 404
        for name in ("ana", "Olga"):
            review = so.reviews.approve(review.id, by=name)
        assert review.status == "approved"
