"""New code enters a run that old code paused."""

import pytest
from pydantic import BaseModel

from signoff import Rejected

from support.gate import in_run, pause, raised


def test_a_new_parameter_with_a_default_needs_a_new_approval(so):
    sent = []

    @so.tool(review=True)
    def send(to: str):
        sent.append(to)

    so.reviews.approve(pause(in_run, so, send, "bo").id, by="ana")

    @so.tool(review=True)
    def send(to: str, bcc: str = "everyone"):
        sent.append((to, bcc))

    review = pause(in_run, so, send, "bo")
    assert (review.args, sent) == ({"to": "bo", "bcc": "everyone"}, [])
    assert "new version of send" in review.reason

    so.reviews.approve(review.id, by="ana", digest=review.digest)
    in_run(so, send, "bo")
    assert sent == [("bo", "everyone")]


def test_so_does_a_new_field_of_a_model_and_an_edit_is_kept(so):
    def release(kind):
        @so.tool(review=True)
        def send(mail: kind) -> dict:
            return mail.model_dump()

        return lambda: in_run(so, send, {"to": "bo"})

    class Mail(BaseModel):
        to: str

    class NewMail(Mail):
        track: bool = True

    so.reviews.approve(pause(release(Mail)).id, by="ana", args={"mail": {"to": "cy"}})

    assert pause(release(NewMail)).args == {"mail": {"to": "cy", "track": True}}


def test_a_parameter_that_is_gone_is_dropped_and_a_person_is_asked(so):
    old = so.tool(lambda to, dry_run=True: None, name="send", review=True)
    so.reviews.approve(pause(in_run, so, old, "bo").id, by="ana")
    new = so.tool(lambda to: None, name="send", review=True)

    assert pause(in_run, so, new, "bo").args == {"to": "bo"}


def test_a_call_that_a_rewind_put_in_is_judged_with_its_tools_new_defaults(so):
    refund = so.tool(lambda order, force=False: None, name="refund", review=True)
    with so.run("earlier"):
        so.tool(lambda order: None, name="wire")("B2")
    pause(in_run, so, refund, "A1")
    so.runs.rewind("job", 1, by="ana", tool="wire", args={"order": "A1"})

    so.tool(lambda order, force=True, fee=9: None, name="wire", review=True)

    assert pause(in_run, so, refund, "A1").args == {"order": "A1", "force": True, "fee": 9}


@pytest.fixture
def release(so):
    """Takes the name of the paying tool, and gives a job that pays and then mails."""

    def deploy(name, keeps_old=False, **options):
        if not keeps_old:
            so._tools.clear()
        pay = so.tool(lambda order, amount: deploy.paid.append(name), name=name, **options)
        mail = so.tool(lambda: "sent", name="mail", review=True)

        def job():
            with so.run("job"):
                pay("A1", 80)
                return mail()

        return job

    deploy.paid = []
    return deploy


@pytest.mark.parametrize("keeps_old", [False, True])
@pytest.mark.parametrize("options", [{}, {"key": "args.order"}])
def test_a_tool_that_has_run_and_is_renamed_needs_a_person(so, release, keeps_old, options):
    so.reviews.approve(pause(release("refund", **options)).id, by="ana")

    review = pause(release("issue_refund", keeps_old, **options))

    assert (review.tool, release.paid) == ("issue_refund", ["refund"])
    assert "may be refund under a new name" in review.reason


def test_a_rename_does_not_get_round_a_rejection(so, release):
    so.reviews.reject(pause(job := release("refund", review=True)).id, by="ana")
    raised(Rejected, job)

    assert (pause(release("issue_refund")).tool, release.paid) == ("issue_refund", [])


def test_a_new_tool_beside_the_old_ones_asks_nobody(so):
    pay = so.tool(lambda amount: "paid", name="pay")
    mail = so.tool(lambda: "sent", name="mail", review=True)
    note = so.tool(lambda text: "noted", name="note")

    def job(notes):
        with so.run("job"):
            return [*map(note, notes), pay(80), mail()]

    so.reviews.approve(pause(job, []).id, by="ana")

    assert job(["first"]) == ["noted", "paid", "sent"]
