"""Turns that overlap, for an agent that reaches its store through a server."""

from support import internals
from support.desk import Desk, refund_call, words

CHAT = {"conversation": "c", "requested_by": "bo"}


def desk_at(server, folder, *script):
    return Desk(server.url, folder, list(script), token=server.token(agent="support"))


def test_a_chat_goes_on_and_only_its_own_agent_reads_it(server, tmp_path):
    desk = desk_at(server, tmp_path, refund_call(250), refund_call(300, "B2"))
    desk.start(**CHAT)
    desk.start("t-2", "And B2", **CHAT)
    first, second = server.so.reviews.list()
    desk.script += [("withdraw_call", {"review_id": second.id}), "Withdrawn.", "Refunded."]
    desk.start("t-3", "Not B2 after all", **CHAT)

    server.so.reviews.approve(first.id, by="ana")

    assert (desk.resume().output, desk.paid) == ("Refunded.", [250])
    own, other = (server.remote(agent=name) for name in ("support", "billing"))
    entries = internals.conversation(own, "c", "support").entries
    assert [each.content for each in entries[-2:]] == ["Withdrawn.", "Refunded."]
    assert internals.conversation(other, "c", "support").entries == []


def test_an_agents_token_answers_no_question_so_the_message_begins_a_turn(server, tmp_path):
    desk = desk_at(server, tmp_path, ("ask_person", {"question": "Which order?"}), "A1 it is.")
    desk.start(**CHAT)

    run = desk.start("t-2", "A1", **CHAT)

    [review] = server.so.reviews.list(status=None)
    assert (run.id, run.output, review.withdrawn_by) == ("t-2", "A1 it is.", "agent")
    assert (review.decisions, desk.resume("t-1").status) == ([], "finished")
    assert "Which order?" in str(desk.asked[-1])
    assert words(desk.asked[-1]).endswith("A1")
