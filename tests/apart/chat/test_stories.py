"""What a customer does in a chat, through the stock clients."""

import pytest
from apart.chat.shops import STAFF

from support import eventually
from support.shop_model import NOT_DONE, STORY


def test_a_call_that_no_rule_stops_runs_and_the_chat_goes_on(chat):
    chat.ask_for(5)
    view = chat.tab.say("Thanks")

    assert view.said == [
        ["user", f"Refund {chat.order} 5"],
        ["assistant", "One moment."],
        ["assistant", chat.told(5)],
        ["user", "Thanks"],
        ["assistant", "You said: Thanks"],
    ]
    assert [call.result for call in view.calls] == [f"Refunded 5 on {chat.order}."]
    assert chat.paid() == [5]
    assert chat.reload().said == view.said


def test_a_confirmed_call_runs_once(chat):
    [card] = chat.ask_for(50).calls
    assert (card.tool, card.args) == ("refund", {"order": chat.order, "amount": 50})
    assert chat.paid() == []

    view = chat.tab.answer(True)

    assert chat.paid() == [50]
    assert view.texts[1:] == ["One moment.", chat.told(50)]
    assert [(call.asks, call.result) for call in view.calls] == [
        (None, f"Refunded 50 on {chat.order}.")
    ]


def test_an_edited_call_runs_with_the_edit(chat):
    chat.ask_for(50)

    view = chat.tab.answer(True, editedArgs={"order": chat.order, "amount": 30})

    assert chat.paid() == [30]
    assert view.texts[-1] == chat.told(30)
    assert [call.args["amount"] for call in view.calls] == [30]


def test_an_edit_does_not_get_past_staff(chat):
    chat.ask_for(50)

    chat.tab.answer(True, editedArgs={"order": chat.order, "amount": 900})

    assert chat.paid() == []
    assert (chat.review().args["amount"], chat.review().reviewers) == (900, "backstage-desk")


def test_a_declined_call_does_not_run(chat):
    chat.ask_for(50)

    view = chat.tab.answer(False)

    assert (chat.paid(), view.asks, view.texts[-1]) == ([], [], NOT_DONE)


def test_each_of_two_calls_gets_its_own_answer(chat):
    view = chat.tab.say(f"Refund {chat.order} 20 and Refund {chat.order} 30")
    while view.asks:  # Some agents ask for one after the other.
        open = [call for call in view.calls if call.asks]
        answers = [{"id": call.asks, "approved": call.args["amount"] == 30} for call in open]
        view = chat.tab.do("answer", answers=answers)

    assert (chat.paid(), len(view.calls), view.texts[-1]) == ([30], 2, chat.told(30))


def test_words_do_not_confirm_and_the_card_still_does(chat):
    chat.ask_for(50)

    view = chat.tab.say("Yes, I confirm")
    assert (chat.paid(), view.texts[-1]) == ([], "You said: Yes, I confirm")

    view = chat.tab.answer(True)
    assert chat.paid() == [50]
    assert view.texts.count(chat.told(50)) == 1  # The AI SDK can put it only under the card.
    view = chat.tab.do("follow")
    assert view.texts[1:] == [
        "One moment.",
        "Yes, I confirm",
        "You said: Yes, I confirm",
        chat.told(50),
    ]
    assert chat.reload().said == view.said


def test_the_chat_goes_on_while_staff_decide_and_their_answer_arrives_in_it(chat):
    chat.ask_for(250)
    assert not chat.tab.answer(True).asks
    chat.tab.begin("follow")

    chat.tab.begin("say", text="Any news?")
    chat.tab.until(lambda view: view.texts[-1] == "You said: Any news?")
    assert chat.paid() == []
    assert "pending" in chat.asked()
    chat.tab.begin("follow")
    review = chat.review()
    chat.so.reviews.approve(review.id, by=STAFF, comment="backstage note", digest=review.digest)
    view = chat.tab.until(lambda view: chat.told(250) in view.texts and not view.busy)

    assert chat.paid() == [250]
    assert view.texts[1:] == ["One moment.", "Any news?", "You said: Any news?", chat.told(250)]
    assert [call.result for call in view.calls] == [f"Refunded 250 on {chat.order}."]
    assert chat.tab.say("Thanks").texts[-2:] == ["Thanks", "You said: Thanks"]
    assert chat.reload().texts == [*view.texts, "Thanks", "You said: Thanks"]


def test_a_message_that_carries_a_confirmation_gets_both_answers_once(chat):
    [id] = chat.ask_for(50).asks

    chat.tab.do("say", text="Thanks", answers=[{"id": id, "approved": True}])
    chat.tab.say("Goodbye")
    view = chat.tab.do("follow")

    assert (chat.paid(), view.asks) == ([50], [])
    assert sorted(view.texts) == sorted(chat.reload().texts)
    assert {chat.told(50), "You said: Thanks"} <= {*view.texts}


def test_a_decision_made_while_the_agent_writes_is_reported_once(chat, model):
    chat.ask_for(250)
    chat.tab.answer(True)
    model.enough.clear()
    chat.tab.begin("say", text="Tell a story")
    chat.tab.until(lambda view: view.texts[-1].startswith("Once"))
    if chat.protocol == "ai-sdk":  # An AG-UI client has one run at a time.
        chat.tab.begin("follow")

    chat.so.reviews.approve(chat.review().id, by=STAFF)
    model.enough.set()
    view = chat.tab.settled()

    assert view.texts[1:] == ["One moment.", "Tell a story", STORY, chat.told(250)]
    assert (chat.paid(), len(view.calls)) == ([250], 1)


@pytest.mark.parametrize("action", ["reject", "respond"])
def test_what_staff_write_reaches_the_model_and_not_the_browser(chat, action):
    chat.ask_for(250)
    chat.tab.answer(True)
    chat.tab.begin("follow")

    result = ["backstage result"] if action == "respond" else []
    decide = getattr(chat.so.reviews, action)
    decide(chat.review().id, *result, by=STAFF, comment="backstage note")
    chat.tab.until(lambda view: view.texts[-1] == NOT_DONE)

    assert chat.paid() == []
    assert "backstage note" in chat.asked()
    assert chat.reload().texts[-1] == NOT_DONE  # `Chat.close` searches all that was received.


def test_a_denied_call_is_not_offered_for_confirmation(chat):
    view = chat.ask_for(9000)

    assert (chat.paid(), view.asks, view.texts[-1]) == ([], [], NOT_DONE)


@pytest.mark.parametrize("by", ["customer", "agent"])
def test_a_call_that_waits_for_staff_can_be_withdrawn(chat, by):
    [card] = chat.ask_for(250).calls
    chat.tab.answer(True)

    if by == "agent":
        chat.tab.say("Never mind")
    else:
        chat.tab.do("withdraw", call=card.id)

    assert chat.so.reviews.list(conversation=chat.id) == []
    assert chat.tab.say("Thanks").texts[-1] == "You said: Thanks"
    assert chat.paid() == []


def test_a_confirmation_is_still_there_after_a_reload(chat):
    before = chat.ask_for(50)

    after = chat.reload()

    assert (after.said, after.calls) == (before.said, before.calls)
    assert chat.tab.answer(True).texts[-1] == chat.told(50)
    assert chat.paid() == [50]


def test_text_arrives_as_it_is_written_and_a_reconnect_gets_the_rest(chat, model):
    model.enough.clear()
    chat.tab.begin("say", text="Tell a story")
    assert chat.tab.until(lambda view: view.texts[-1].startswith("Once")).texts[-1] != STORY

    chat.tab.do("leave")
    chat.tab.begin("follow")
    model.enough.set()

    assert chat.tab.until(lambda view: STORY in view.texts).texts == ["Tell a story", STORY]


def test_a_browser_that_goes_away_cuts_off_no_call(chat):
    [id], stall = chat.ask_for(50).asks, chat.stall()
    run = chat.review().run_id
    chat.tab.begin("answer", answers=[{"id": id, "approved": True}])
    eventually(chat.paid)

    chat.tab.do("leave")
    assert chat.request("GET", "/none").status_code in (200, 404)  # The server has seen it go.
    stall.unlink()

    eventually(lambda: chat.so.runs.get(run).status == "finished")
    assert chat.reload().texts[-1] == chat.told(50)
    assert chat.paid() == [50]


def test_regenerating_an_answer_does_not_run_its_call_again(chat):
    chat.ask_for(50)
    before = chat.tab.answer(True)

    after = chat.tab.do("regenerate")

    assert (after.said, after.calls, chat.paid()) == (before.said, before.calls, [50])


def test_a_model_that_fails_after_a_confirmed_call_loses_neither_it_nor_its_result(chat, model):
    [id] = chat.ask_for(50).asks
    model.is_down = True
    chat.tab.begin("answer", answers=[{"id": id, "approved": True}])
    eventually(lambda: not chat.tab.view().busy)
    assert chat.tab.view().errors == ["The assistant could not answer. Try again."]
    assert "Down" in chat.shop.take_log()

    model.is_down = False
    view = chat.tab.do("regenerate", afterError=True)

    assert (view.texts[1:], view.asks) == (["One moment.", chat.told(50)], [])
    assert chat.paid() == [50]


@pytest.mark.parametrize(
    "chat", [("sqlite", "built_in", "ag-ui"), ("postgres", "built_in", "ai-sdk")], indirect=True
)
def test_the_next_message_answers_the_agents_question(chat):
    assert chat.tab.say("Refund something").texts[-1] == "Which order do you mean?"

    assert chat.ask_for(5).texts[-1] == chat.told(5)
    assert chat.paid() == [5]
    assert chat.reload().said[1:3] == [
        ["assistant", "Which order do you mean?"],
        ["user", f"Refund {chat.order} 5"],
    ]
