"""Guarantee 22: against an exported checkpoint, a rewritten chain or a removed run is found."""

import pytest

from signoff import Invalid
from signoff.testing import ScriptedReviewer

from support import internals
from support.cli import signoff
from support.gate import Shop, raised
from support.server import serving


@pytest.fixture
def kept(so, url, tmp_path, monkeypatch):
    """An export of two runs, in each of which the fourth of nine events is ana's approval."""
    shop = Shop(so, review=True)
    for id in "ab":
        ScriptedReviewer(so, by="ana").drive(lambda id=id: shop.ticket(id=id))
    internals.override(monkeypatch, "audit lines in a page", 1)
    assert signoff("audit", "export", "-o", tmp_path / "kept.jsonl", url=url).code == 0
    return tmp_path / "kept.jsonl"


def test_new_events_and_an_erasure_agree_with_an_earlier_checkpoint(so, url, kept):
    Shop(so).ticket(id="c")
    so.runs.erase("a", by="dpo")

    assert "intact" in signoff("audit", "verify", "--checkpoint", kept, url=url).out
    assert len(kept.read_text().splitlines()) == 18 + 3 + 2


def test_a_chain_that_was_written_anew_is_found(so, sql, url, kept):
    head = ""
    for link in internals.stored_events(sql, "a"):
        link.actor = link.actor and "bo"
        head = link.seal(head)
        actor = "'bo'" if link.actor else "NULL"
        sql(f"UPDATE signoff_events SET actor = {actor}, hash = '{head}' WHERE id = {link.id}")
    sql(f"UPDATE signoff_runs SET head = '{head}' WHERE id = 'a'")
    assert so.audit.verify().problems == []

    done = signoff("audit", "verify", "--checkpoint", kept, url=url)

    assert (done.code, "Run 'a' was written anew" in done.out) == (1, True)
    assert so.audit.verify("b", checkpoint=kept).problems == []


def test_a_run_that_was_removed_or_cut_short_is_found(so, sql, kept):
    head = internals.stored_events(sql, "a")[2].hash
    sql(
        *(f"DELETE FROM signoff_{t} WHERE run_id = 'b'" for t in ("reviews", "steps", "events")),
        "DELETE FROM signoff_runs WHERE id = 'b'",
        "DELETE FROM signoff_events WHERE number > 3",
        f"UPDATE signoff_runs SET events = 3, head = '{head}'",
    )
    assert so.audit.verify().problems == []

    cut, removed = so.audit.verify(checkpoint=kept).problems

    assert ("'a' was cut short" in cut, "'b' is in the checkpoint" in removed) == (True, True)
    assert so.audit.verify("b", checkpoint=kept).problems == [removed]


def test_an_event_that_was_blanked_by_hand_is_named(so, sql, kept):
    blank = internals.stored_events(sql, "a")[3].blanked()
    sql(f"UPDATE signoff_events SET data = '{{}}', salt = '{blank.salt}' WHERE id = {blank.id}")

    [problem] = so.audit.verify().problems

    assert "event 4 (review.decided) was blanked" in problem


def test_an_erased_event_cannot_be_given_other_content(so, sql, kept):
    so.runs.erase("a", by="dpo")
    sql("""UPDATE signoff_events SET data = '{"x": 1}' WHERE run_id = 'a' AND number = 4""")

    assert so.audit.verify().problems == ["Run 'a': event 4 (review.decided) was changed."]


@pytest.mark.parametrize("backend", ["sqlite"])
def test_a_checkpoint_reads_as_people_save_it_but_not_with_lines_lost(so, kept):
    text = kept.read_text()
    for encoding in ("utf-8-sig", "utf-16"):
        kept.write_bytes(text.replace("\n", "\r\n\r\n").encode(encoding))
        assert so.audit.verify(checkpoint=kept).problems == []
    lines = text.splitlines(keepends=True)
    for broken, words in [
        ("", "empty"),
        ("".join(lines[:-1]), "cut short"),
        ("".join(lines[:-2] + lines[-1:]), "lacks checkpoints"),
        ("[1]", "line 1"),
        ('{"line": "checkpoint"}', "line 1"),
    ]:
        kept.write_text(broken)
        raised(Invalid, so.audit.verify, checkpoint=kept, match=words)


@pytest.mark.parametrize("backend", ["sqlite"])
def test_an_auditor_exports_and_verifies_with_a_token(url, kept):
    with serving(url) as server:
        audit = server.remote(server.user("eve", "auditor")).audit

        assert audit.verify(checkpoint=kept).problems == []
        assert list(audit.export("a"))[1:-1] == list(server.so.audit.export("a"))[1:-1]
        assert len(list(audit.export(events=False))) == 3 + 2
