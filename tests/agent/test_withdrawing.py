"""The agent takes back a call that is pending in another turn."""

import pytest

from signoff.testing import ScriptedModel

from support.desk import refund_call, words

CHAT = {"conversation": "c", "requested_by": "bo"}


def withdrawal(review_id):
    return "withdraw_call", {"review_id": review_id}


def test_the_tool_is_offered_only_while_a_call_is_pending(so):
    replies, offered = [refund_call(250), "Not yet."], []

    def refund(order_id: str, amount: int):
        raise AssertionError

    def model(messages, tools):
        offered.append("withdraw_call" in [tool["function"]["name"] for tool in tools])
        return ScriptedModel(replies.pop(0))([], tools)

    agent = so.agent("support", model=model, tools=[so.tool(refund, review=True)])
    agent.start("Refund A1", **CHAT)
    agent.start("Any news?", **CHAT)
    replies += [withdrawal(so.reviews.list()[0].id), "I have withdrawn it.", "Bye."]
    agent.start("Forget it", **CHAT)
    agent.start("Thanks", **CHAT)

    assert offered == [False, True, True, False, False]


@pytest.mark.parametrize("approved", [False, True])
def test_a_withdrawn_call_never_runs_and_only_the_new_turn_answers(so, desk, approved):
    desk.script = [refund_call(250)]
    desk.start(**CHAT)
    [review] = so.reviews.list()
    if approved:
        so.reviews.approve(review.id, by="ana")
    desk.script += [[withdrawal(review.id), refund_call(80)], "I refunded 80."]

    assert desk.start("t-2", "Make it 80", **CHAT).output == "I refunded 80."

    first, review = desk.resume("t-1"), so.reviews.get(review.id)
    assert (first.status, first.output, desk.paid) == ("finished", None, [80])
    assert (review.status, review.withdrawn_by) == ("cancelled", "agent")
    assert "refund is withdrawn" in words(desk.asked[-1])
    assert "pending" not in words(desk.asked[-1])


def test_the_other_calls_of_that_turn_keep_waiting(so, desk):
    desk.script = [[refund_call(250), refund_call(300, "B2")]]
    desk.start(**CHAT)
    first, second = so.reviews.list()
    desk.script += [withdrawal(first.id), "Withdrawn.", "B2 is refunded."]
    desk.start("t-2", "Not A1", **CHAT)

    so.reviews.approve(second.id, by="ana")

    assert (desk.resume().output, desk.paid) == ("B2 is refunded.", [300])


def test_the_model_is_told_when_it_is_too_late(so, desk):
    desk.script = [refund_call(250), "Refunded."]
    desk.start(**CHAT)
    review = so.reviews.approve(so.reviews.list()[0].id, by="ana")
    desk.resume()
    desk.script += [withdrawal(review.id), "Sorry."]

    desk.start("t-2", "Forget it", **CHAT)

    assert desk.asked[-1][-1]["content"] == "Nothing was withdrawn: refund has already started."


@pytest.mark.parametrize("conversation", ["another", "shared"])
def test_it_reaches_no_call_of_another_conversation_or_person(so, desk, conversation):
    desk.script = ["Hello.", refund_call(250)]
    desk.start("t-0", conversation="shared")
    desk.start(conversation="shared", requested_by="bo")
    [review] = so.reviews.list()
    wrong = [review.id, "", "\0", 7, "x" * 10_000]
    desk.script += [[*map(withdrawal, wrong), ("withdraw_call", [])], "Sorry."]

    desk.start("t-2", "Withdraw it", conversation=conversation, requested_by="eve")

    assert [each["content"][:6] for each in desk.asked[-1][-6:]] == ["Error:"] * 6
    assert so.reviews.get(review.id).status == "pending"
