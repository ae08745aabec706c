"""An application's token answers for requesters. `test_roles` tries it on every other route."""

import pytest

from signoff import Conflict, Forbidden, Invalid, Paused, Signoff

from support.cli import signoff

POLICY = """
groups: {finance: [cy, di]}
rules: [{tools: [refund], action: review, stages: [{reviewers: requester}, {reviewers: finance}]}]
"""


@pytest.fixture
def agent(server, tmp_path):
    (tmp_path / "policy.yaml").write_text(POLICY)
    server.so.policy.apply(tmp_path / "policy.yaml", by="root")
    return server.remote(agent="support")


def application(server, *options):
    token = server.command("tokens", "create", "--application", *options).out.strip()
    return Signoff(server.url, token=token), token


def refund(agent, run="r", requested_by="cy"):
    about = {"run": run, "conversation": run, "requested_by": requested_by}
    return agent.calls.request("refund", {"amount": 10}, **about).review


def test_only_an_application_confirms_and_only_as_the_requester(server, agent):
    app, _ = application(server)
    namesake, admin = server.remote(server.user("cy")), server.remote(server.user("ana", "admin"))
    review, _ = refund(agent), refund(agent, "other")
    assert agent.reviews.list(conversation="r") == admin.reviews.list(conversation="r") == [review]
    assert namesake.reviews.list() == []
    for other in (agent, namesake, admin):
        for act in (other.reviews.approve, other.reviews.reject, other.reviews.withdraw):
            with pytest.raises(Forbidden):
                act(review.id, by="cy")
    with pytest.raises(Forbidden, match="did not request"):
        app.reviews.approve(review.id, by="CY")

    confirmed = app.reviews.approve(review.id, by="cy", args={"amount": 8}, digest=review.digest)

    assert (confirmed.reviewers, confirmed.args) == ("finance", {"amount": 8})
    assert [each.id for each in namesake.reviews.list()] == [review.id]
    for name in ("cy", "di"):
        with pytest.raises(Forbidden):
            app.reviews.reject(review.id, by=name, digest=confirmed.digest)
    assert app.reviews.withdraw(review.id, by="cy").withdrawn_by == "requester"


def test_a_repeated_confirmation_is_never_taken_for_the_staffs_approval(server, agent):
    (app, _), review = application(server), refund(agent, requested_by="u-1")
    for _ in range(2):
        assert app.reviews.approve(review.id, by="u-1", digest=review.digest).stage == 2

    misconfigured = server.remote(server.user("di"))
    with pytest.raises(Conflict, match="not as you saw it"):
        misconfigured.reviews.approve(review.id, by="u-1", digest=review.digest)


def test_an_application_answers_the_requesters_questions_and_not_the_staffs(server, agent):
    app, _ = application(server, "--agent", "support")

    def ask(run, **whom):
        with (
            pytest.raises(Paused) as paused,
            agent.run(run, requested_by="cy", conversation=run) as inside,
        ):
            inside.ask("Which order?", **whom)
        return paused.value.reviews[0]

    theirs, staffs = ask("a"), ask("b", reviewers="finance")

    assert app.reviews.respond(theirs.id, "A1", by="cy").status == "answered"
    with pytest.raises(Forbidden, match="waits for staff"):
        app.reviews.respond(staffs.id, "A1", by="cy")


def test_an_application_is_told_what_its_token_lacks(server, agent, monkeypatch):
    (limited, _), (_, token) = application(server, "--agent", "sales"), application(server)
    review = refund(agent)
    with pytest.raises(Forbidden, match="This token is for sales"):
        limited.reviews.approve(review.id, by="cy")
    with pytest.raises(Forbidden, match="can only approve, reject, respond and withdraw"):
        limited.reviews.list()
    with pytest.raises(Invalid, match="`by`"):
        limited.reviews.withdraw(review.id, by="")
    nameless = server.http(token).post(f"/api/v1/reviews/{review.id}/approve")
    assert (nameless.status_code, "`by`" in nameless.text) == (422, True)
    assert "application (every agent)" in server.command("tokens", "list").out

    monkeypatch.setenv("SIGNOFF_TOKEN", token)
    assert (
        "is withdrawn"
        in signoff("reviews", "withdraw", review.id, "--by", "cy", url=server.url).out
    )
    listed = server.command("reviews", "list", "--status", "all", "--conversation", "r", "--json")
    assert [each["withdrawn_by"] for each in listed.json] == ["requester"]
