"""Several programs, or several versions of one, each with its own `policy=` on one store."""

import shutil
import socket
from contextlib import ExitStack

import pytest

from signoff import Conflict, Forbidden, Signoff

from support import internals

NO_BIG = "rules: [{name: no-big, tools: pay, when: args.amount > 100, action: deny}]"
LOOSER = NO_BIG.replace("100", "99999")
MAIL = "rules: [{name: mail, tools: send, action: review}]"


@pytest.fixture
def start(url, tmp_path, monkeypatch):
    """Start a program, after writing its policy file unless `text` is None."""
    with ExitStack() as running:

        def program(file=None, text=None, host="one"):
            monkeypatch.setattr(socket, "gethostname", lambda: host)
            if text is not None:
                (tmp_path / file).parent.mkdir(exist_ok=True)
                (tmp_path / file).write_text(text)
            return running.enter_context(Signoff(url, policy=file and tmp_path / file))

        yield program


def pay(so, **more):
    run = f"run-{len(so.runs.list())}"
    return so.calls.request("pay", {"amount": 9000} | more, run=run)


@pytest.mark.parametrize(
    ("file", "text", "host"),
    [
        ("a/other.yaml", MAIL, "one"),
        ("a/old.yaml", LOOSER, "one"),
        ("a/other.yaml", "default: allow", "one"),
        ("b/policy.yaml", MAIL, "one"),
        ("a/policy.yaml", MAIL, "another container"),
    ],
)
def test_another_programs_file_is_refused(start, file, text, host):
    first = start("a/policy.yaml", NO_BIG)

    with pytest.raises(Conflict, match=r"a.policy\.yaml on one.*another program's.*policy apply"):
        start(file, text, host)
    assert pay(first).status == pay(start()).status == "refused"


@pytest.mark.parametrize(
    ("file", "host"),
    [("v1/policy.yaml", "one"), ("v2/policy.yaml", "one"), ("v1/policy.yaml", "2")],
)
def test_an_edit_holds_for_the_restarted_program_and_never_loosens_a_running_one(start, file, host):
    first = start("v1/policy.yaml", NO_BIG)

    assert pay(start(file, LOOSER, host)).status == pay(start()).status == "ready"
    assert pay(first).status == "refused"
    assert pay(start(file, NO_BIG, host)).status == pay(start()).status == "refused"
    assert pay(start(file, LOOSER, host)).status == "ready"


def test_a_file_may_be_rewritten_in_place_moved_or_renamed(start, tmp_path):
    start("a/policy.yaml", NO_BIG)
    assert pay(start("a/policy.yaml", MAIL)).status == "ready"
    shutil.rmtree(tmp_path / "a")
    assert pay(start("b/policy.yaml", NO_BIG)).status == "refused"
    (tmp_path / "b/policy.yaml").unlink()
    assert pay(start("b/rules.yaml", LOOSER)).status == "ready"


def test_an_older_version_that_starts_again_does_not_come_back_for_the_others(start, caplog):
    start("v1/policy.yaml", LOOSER)
    new = start("v2/policy.yaml", NO_BIG)
    old = start("v1/policy.yaml")

    assert [pay(so).status for so in (new, old, start())] == ["refused"] * 3
    assert "older version" in caplog.text


def test_a_rollback_holds_once_the_newer_folder_is_gone(start, tmp_path):
    start("v1/policy.yaml", LOOSER)
    start("v2/policy.yaml", NO_BIG)
    shutil.rmtree(tmp_path / "v2")

    assert pay(start("v1/policy.yaml")).status == "ready"


@pytest.mark.parametrize(("default", "status"), [("deny", "refused"), ("review", "waiting")])
def test_another_files_allow_does_not_lift_the_default(start, default, status):
    first = start("v1/policy.yaml", f"default: {default}\nrules: [{{tools: get, action: allow}}]")
    start("v2/policy.yaml", "rules: [{tools: [get, pay], action: allow}]")

    assert pay(first).status == status
    assert first.calls.request("get", {}, run="g").status == "ready"


def test_a_result_is_still_verified_and_only_by_the_first_files_people(start):
    rule = "rules: [{tools: pay, action: verify, reviewers: finance}]"
    first = start("v1/policy.yaml", f"groups: {{finance: [ana]}}\n{rule}")
    second = start("v2/policy.yaml", "groups: {finance: [ana, max]}")

    review = first.calls.complete(first.calls.claim(pay(first)), "paid").review
    for so in (first, second, start()):
        with pytest.raises(Forbidden, match="max is not in it"):
            so.reviews.approve(review.id, by="max")
    assert start().reviews.approve(review.id, by="ana").status == "approved"


def test_an_approval_by_another_files_member_starts_nothing(start):
    rule = "rules: [{tools: pay, action: review, reviewers: finance}]"
    first = start("v1/policy.yaml", f"groups: {{finance: [ana]}}\n{rule}")
    review = pay(first).review
    second = start("v2/policy.yaml", f"groups: {{finance: [ana, max]}}\n{rule}")
    second.reviews.approve(review.id, by="max")

    again = first.calls.request("pay", {"amount": 9000}, run=review.run_id)
    assert again.status == "waiting"
    second.reviews.approve(again.review.id, by="ana")
    assert first.calls.claim(again).status == "claimed"


def test_secrets_groups_and_retention_hold_in_every_process(start, clock, caplog):
    top = "secrets: [card]\ngroups: {finance: [ana]}\n"
    first = start("v1/policy.yaml", f"{top}rules: [{{action: review, reviewers: finance}}]")
    first.calls.record("old", goal="Keep me")
    first.runs.finish("old")
    start("v2/policy.yaml", "retention: 2d")
    start("v2/policy.yaml", "retention: 1d")
    clock.advance("3d")
    server = start()

    assert internals.enforce_retention(server) == 0
    review = pay(first, card="4111").review
    assert server.runs.get(review.run_id).steps[0].secrets == ["card"]
    assert server.reviews.approve(review.id, by="ana").status == "approved"
    assert "keeps the secrets and groups and retention" in caplog.text


def test_an_edit_in_place_may_shorten_retention(start, clock):
    first = start("a/policy.yaml", "retention: 90d")
    first.calls.record("old", goal="Erase me")
    first.runs.finish("old")
    start("a/policy.yaml", "retention: 1d")
    clock.advance("3d")

    assert internals.enforce_retention(first) == 0
    assert internals.enforce_retention(start()) == 1


def test_an_apply_wins_over_every_program(start, tmp_path):
    first = start("v1/policy.yaml", f"secrets: [card]\n{NO_BIG}")
    second = start("v2/policy.yaml", LOOSER)
    second.policy.apply(tmp_path / "v2/policy.yaml", by="ana")

    call = pay(first, card="4111")
    assert call.status == "ready"
    assert first.runs.get(call.run_id).steps[0].secrets == []
    assert pay(start("v2/policy.yaml")).status == "ready"
