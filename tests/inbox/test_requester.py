"""What staff see of a review that waits for the requester, or that the requester has had."""

import pytest

from support.scene import POLICY

CONFIRM = "  - {name: confirm, tools: [refund], action: review, reviewers: requester}\n"


def refund(office, tmp_path, requested_by):
    (tmp_path / "chat.yaml").write_text(POLICY + CONFIRM)
    office.so.policy.apply(tmp_path / "chat.yaml", by="ana")
    args = {"order_id": "A1", "amount": 250}
    return office.so.calls.request("refund", args, run="r", requested_by=requested_by).review


def test_a_review_joins_the_queue_once_the_requester_has_confirmed(any_office, tmp_path):
    office = any_office
    review = refund(office, tmp_path, "u-19")
    for name in ("ana", "bo", "eve"):
        for scope in ("mine", "groups", "all"):
            assert office.open(name, scope=scope).rows == []
    assert office.open("bo", review).status == 403

    office.so.reviews.approve(review.id, by="u-19")

    assert office.open("bo").rows == [review.id]
    assert "The requester u-19 confirmed" in office.open("eve", review)


def test_an_admin_with_the_requesters_name_can_read_the_review_but_not_confirm(office, tmp_path):
    review = refund(office, tmp_path, "ana")
    page = office.open("ana", review)
    assert "This waits for the person who requested the run." in page
    assert "Opened for the requester" in page
    assert page.all("button", name="action") == []

    form = {"csrf": office.csrf("ana"), "action": "approve", "digest": review.digest}
    assert office.client("ana").post(f"/reviews/{review.id}", data=form).status_code == 403
    assert office.now(review).decisions == []


@pytest.mark.parametrize(
    ("act", "said"),
    [("withdraw", "The requester withdrew this."), ("reject", "The requester u-19 declined this.")],
)
def test_an_auditor_reads_what_the_requester_did(office, tmp_path, act, said):
    review = refund(office, tmp_path, "u-19")
    getattr(office.so.reviews, act)(review.id, by="u-19")
    assert office.open("eve", scope="closed").rows == [review.id]
    assert said in office.open("eve", review)


def test_an_admin_makes_an_applications_token(office):
    page = office.open("ana", "/admin/tokens").press("Make the token", kind="application")
    assert "Every agentApplication" in page
    assert [each["application"] for each in office.command("tokens", "list", "--json").json] == [
        True
    ]
