"""`signoff store`: backing up, restoring, and moving to PostgreSQL."""

import sqlite3
from contextlib import closing

import httpx2
import pytest

from signoff import Signoff, Unavailable

from support.cli import signoff
from support.desk import LOOKUP, Desk, refund_call
from support.server import serving


def approve(url):
    with Signoff(url) as so:
        so.reviews.approve(so.reviews.list()[0].id, by="ana")


def everything(url):
    with Signoff(url) as so:
        assert so.audit.verify().problems == []
        return so.runs.list(), so.reviews.list(status=None), so.audit.events(limit=1000)


@pytest.mark.parametrize("backend", ["postgres"])
def test_a_paused_run_and_a_token_move_from_sqlite_to_postgresql(sqlite_url, empty_url, tmp_path):
    desk = Desk(sqlite_url, tmp_path, [LOOKUP, refund_call(10**30, "单\0"), "Done.", "Hello."])
    desk.start()
    token = signoff("tokens", "create", "--agent", "support", url=sqlite_url).out.strip()

    assert "Copied 1 run and" in signoff("store", "copy", empty_url, url=sqlite_url).out

    assert everything(empty_url) == everything(sqlite_url)
    approve(empty_url)
    with serving(empty_url) as server:
        desk.url, desk.token = server.url, token
        assert (desk.resume().output, desk.start("t-2").output) == ("Done.", "Hello.")
        assert httpx2.get(f"{server.url}/readyz", verify=False).status_code == 200
    assert desk.ran == [("lookup", "A1"), ("refund", "单\0", 10**30)]
    assert [run.id for run in everything(empty_url)[0]] == ["t-1", "t-2"]


def test_a_store_that_has_moved_runs_and_decides_nothing(url, empty_url, tmp_path):
    desk = Desk(url, tmp_path, [refund_call(250), refund_call(300), "Done."])
    desk.start()
    approve(url)
    desk.start("t-2")

    with Signoff(url) as left_running:
        assert signoff("store", "copy", empty_url, url=url).code == 0
        with pytest.raises(Unavailable, match="has been moved to"):
            left_running.reviews.approve(left_running.reviews.list()[0].id, by="ana")
    with pytest.raises(Unavailable, match="has been moved to"):
        desk.resume()
    third = f"sqlite:///{tmp_path}/third.db"
    assert "has been moved" in signoff("store", "copy", third, url=url).refusal

    desk.url = empty_url
    assert (desk.resume().status, desk.paid) == ("finished", [250])
    # The way back, should the new store be lost.
    signoff("store", "backup", tmp_path / "old.db", url=url)
    assert (
        "held (2)" in signoff("store", "restore", tmp_path / "old.db", "--by", "op", url=third).out
    )


def test_a_move_that_fails_leaves_the_old_store_in_use(sqlite_url, tmp_path):
    desk, new = Desk(sqlite_url, tmp_path, [refund_call(250), "Done."]), tmp_path / "new.db"
    desk.start()
    Signoff(f"sqlite:///{new}").close()
    with closing(sqlite3.connect(new)) as full:
        full.execute(
            "CREATE TRIGGER full BEFORE INSERT ON signoff_steps "
            "BEGIN SELECT raise(ABORT, 'disk is full'); END"
        )

    assert "disk is full" in signoff("store", "copy", f"sqlite:///{new}", url=sqlite_url).refusal

    approve(sqlite_url)
    assert (desk.resume().status, desk.paid) == ("finished", [250])


def test_a_call_that_ran_after_the_backup_does_not_run_again_unasked(url, empty_url, tmp_path):
    desk, file = Desk(url, tmp_path, [refund_call(250), "Done.", "Done."]), tmp_path / "a backup.db"
    desk.start()
    approve(url)
    assert signoff("store", "backup", file, url=url).code == 0
    assert desk.resume().status == "finished"

    restored = signoff("store", "restore", file, "--by", "op", url=empty_url)

    desk.url = empty_url
    assert "Unfinished runs are held (1)" in restored.out
    assert (desk.resume().status, desk.paid) == ("held", [250])
    assert (file.stat().st_mode & 0o777, list(tmp_path.glob("a backup.db-*"))) == (0o600, [])
    # What the manual says to do for a call that did run.
    with Signoff(empty_url) as so:
        [call] = [step for step in so.runs.get("t-1").steps if step.tool]
        so.runs.rewind("t-1", step=call.number, by="op")
        so.runs.release("t-1", by="op")
        desk.resume()
        so.reviews.respond(so.reviews.list()[0].id, "refunded 250", by="op")
    assert (desk.resume().status, desk.paid) == ("finished", [250])
    assert "store.restored" in [event.type for event in everything(empty_url)[2]]


def test_a_backup_can_be_read_and_runs_nothing(sqlite_url, tmp_path, clock):
    desk, file = Desk(sqlite_url, tmp_path, [refund_call(250), refund_call(300)]), tmp_path / "b.db"
    desk.start()
    approve(sqlite_url)
    desk.start("t-2")
    signoff("store", "backup", file, url=sqlite_url)

    desk.url = f"sqlite:///{file}"
    with pytest.raises(Unavailable, match=r"is a backup.*store restore"):
        desk.resume()
    clock.advance("30d")

    assert (desk.paid, len(everything(desk.url)[0])) == ([], 2)


def test_nothing_is_overwritten(sqlite_url, tmp_path):
    file, junk = tmp_path / "backup.db", tmp_path / "junk.db"
    junk.write_text("not a database " * 100)
    Desk(sqlite_url, tmp_path, [refund_call(250)]).start()
    signoff("store", "backup", file, url=sqlite_url)
    before = everything(sqlite_url)

    for words, message in [
        (("backup", file), "is there already"),
        (("backup", tmp_path / "no" / "folder.db"), "cannot be written"),
        (("restore", file), "is not empty"),
        (("restore", tmp_path / "missing.db"), "There is no backup"),
        (("restore", junk), "not a database"),
        (("copy", sqlite_url), "onto itself"),
    ]:
        assert message in signoff("store", *words, url=sqlite_url).refusal

    assert everything(sqlite_url) == before
