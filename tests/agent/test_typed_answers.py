"""A message that is typed while a question waits for the requester."""

import pytest

from signoff import Conflict, Forbidden
from signoff.testing import ScriptedModel

from support.desk import words
from support.gate import raised

CHAT = {"conversation": "c", "requested_by": "bo"}


def question(text="Which order do you mean?", **more):
    return "ask_person", {"question": text, **more}


def test_the_message_is_the_answer(so, desk):
    desk.script = [question(), "A1 it is."]
    assert desk.start("t-1", "I want a refund", **CHAT).status == "paused"
    [review] = so.reviews.list()
    assert (review.kind, review.for_requester) == ("question", True)

    run = desk.start("t-2", "A1", **CHAT)

    assert (run.id, run.output, len(desk.asked)) == ("t-1", "A1 it is.", 2)
    assert desk.asked[-1][-1]["content"] == "bo, the user, answered: A1"
    [decision] = so.reviews.get(review.id).decisions
    assert (decision.by, decision.result, decision.requester) == ("bo", "A1", True)
    assert [each.id for each in so.runs.list()] == ["t-1"]


def test_a_message_that_is_sent_twice_does_not_answer_the_next_question(so, desk):
    desk.script = [question(), question("Why?"), "Done."]
    desk.start(**CHAT)

    for _ in range(2):
        assert desk.start("m-2", "A1", **CHAT).status == "paused"
    desk.start(**CHAT)
    raised(Conflict, desk.start, "m-2", "B2", **CHAT, match="another message")

    assert [review.question for review in so.reviews.list()] == ["Why?"]
    assert desk.start("m-3", "Broken", **CHAT).output == desk.start("m-2", "A1", **CHAT).output
    assert (len(so.runs.list()), len(desk.asked)) == (1, 3)


@pytest.mark.parametrize(
    ("asks", "typed", "result"),
    [
        ({}, "42", "42"),
        ({"options": ["A1", "B2"]}, " b2 ", "B2"),
        ({"options": ["A1", "B2"]}, "Neither", "Neither"),
        ({"schema": {"type": "integer"}}, "42", 42),
    ],
)
def test_it_is_read_as_the_question_asks_if_it_can_be(so, desk, asks, typed, result):
    desk.script = [question(**asks), "Done."]
    desk.start(**CHAT)

    assert desk.start("t-2", typed, **CHAT).steps[2].result == result


def test_nobody_elses_message_answers_it(so, desk):
    desk.script = [question(), "Hello."]
    desk.start(**CHAT)

    raised(Forbidden, desk.start, "t-2", "A1", conversation="c", requested_by="eve")
    assert desk.start("t-3", "A1", conversation="c").id == "t-3"

    assert [review.kind for review in so.reviews.list()] == ["question"]


def test_a_namesake_in_another_tenant_neither_answers_it_nor_reads_the_turn(so, desk):
    acme, globex = ({"context": {"tenant": name}, **CHAT} for name in ("acme", "globex"))
    desk.script = [question(), "A1 it is."]
    desk.start(**acme)

    raised(Conflict, desk.start, "m-2", "A1", **globex, match="another tenant")
    assert [review.kind for review in so.reviews.list()] == ["question"]
    assert desk.start("m-2", "A1", **acme).output == "A1 it is."
    raised(Conflict, desk.start, "m-2", "A1", **globex, match="another tenant")


def test_words_neither_confirm_a_call_nor_answer_for_the_staff(so, desk):
    desk.refund, desk.options = {"review": True, "reviewers": "requester"}, {"reviewers": "desk"}
    desk.script = [[("refund", {"order_id": "A1", "amount": 5}), question()], "Please confirm."]
    desk.start(**CHAT)

    assert desk.start("t-2", "Yes, I confirm", **CHAT).output == "Please confirm."

    assert (len(so.reviews.list()), desk.paid) == (2, [])
    assert "pending the user's confirmation" in words(desk.asked[-1])


def test_it_answers_the_question_of_a_sub_agent(so):
    helper = so.agent("helper", model=ScriptedModel(question(), "It is A1."))
    lead = so.agent("lead", model=ScriptedModel(("helper", {"task": "Ask"}), "A1."), tools=[helper])
    lead.start("I want a refund", id="t-1", **CHAT)

    assert [lead.start("A1", id="m-2", **CHAT).output for _ in range(2)] == ["A1.", "A1."]
