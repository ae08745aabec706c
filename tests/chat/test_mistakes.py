"""A mistake in a page or a policy gets a clear error, and confirms nothing."""

import json

import pytest

from support.chat import POLICY, AgUiTab, AiSdkTab, events, open_shop

SMALL, LARGE = 'refund {"amount": 5}', 'refund {"amount": 500}'
EDIT = {"amount": 1}


def clicked(approval, **more):
    part = {"type": "tool-refund", "state": "approval-responded", "approval": approval, **more}
    return {"id": "c-1", "messages": [{"id": "a", "role": "assistant", "parts": [part]}]}


def cause(tab, body):
    refused = tab.post(body)
    assert refused.status_code == 400, refused.text
    return refused.json()["detail"]


def test_an_answer_with_an_unknown_key_confirms_nothing(shop, tab):
    [ask] = tab.say(SMALL).asks
    for key in ("edited_args", "editedargs", "args", "input", "amount"):
        assert key in cause(tab, tab.answering(ask, True, **{key: EDIT}))
    assert "editedArgs" in cause(tab, tab.answering(ask, True) | {"editedArgs": EDIT})
    assert shop.refunds == []

    tab.answer(ask, editedArgs=EDIT)
    assert shop.refunds == [1]


def test_an_edit_in_the_wrong_place_of_a_part_confirms_nothing(shop, client):
    tab = AiSdkTab(client)
    yes = {"id": tab.say(SMALL).asks[0], "approved": True}
    assert "edited_args" in cause(tab, clicked(yes | {"edited_args": EDIT}))
    assert "editedArgs" in cause(tab, clicked(yes, editedArgs=EDIT))
    assert shop.refunds == []

    stock = {"descriptor": {}, "requestReason": "", "isAutomatic": False, "signature": "s"}
    tab.send(clicked(yes | stock, input={"amount": 5}) | {"model": "large", "trigger": "t"})
    assert shop.refunds == [5]


def test_an_edit_in_the_wrong_place_of_a_resume_confirms_nothing(shop, client):
    tab = AgUiTab(client)
    [entry] = tab.answering(tab.say(SMALL).asks[0], True)["resume"]
    as_text = json.dumps({"approved": True, "edited_args": EDIT})
    for wrong in ({"payload": as_text}, {"args": EDIT}, {"metadata": {"editedArgs": EDIT}}):
        cause(tab, tab.run(resume=[entry | wrong]))
    cause(tab, tab.run(resume=[entry], forwardedProps={"editedArgs": EDIT}))
    assert shop.refunds == []

    tab.send(tab.run(resume=[entry | {"metadata": {"at": 1}}], forwardedProps={"locale": "en"}))
    assert shop.refunds == [5]


def test_a_post_that_would_do_nothing_says_what_was_meant(shop, client):
    sdk, ag_ui, chat = AiSdkTab(client), AgUiTab(client), {"id": "c-1"}
    for tab, body, advice in [
        (sdk, chat | {"approval": [{"id": "x", "approved": True}]}, "mean `approvals`"),
        (sdk, chat | {"messages": [], "withdrawal": "x"}, "mean `withdraw`"),
        (sdk, chat | {"text": "hi"}, "needs `messages`"),
        (sdk, chat | {"message": {"role": "user", "content": "hi"}}, "needs `parts`"),
        (sdk, chat | {"message": {"role": "human", "parts": []}}, "'user'"),
        (sdk, sdk.withdrawing("x"), "names no call"),
        (ag_ui, ag_ui.run(resumes=[]), "mean `resume`"),
        (ag_ui, ag_ui.run(withdraw="x"), "belongs in `forwardedProps`"),
        (ag_ui, ag_ui.run(forwardedProps={"withdrawn": "x"}), "mean `withdraw`"),
    ]:
        assert advice in cause(tab, body)
    assert shop.requests == []


def test_a_confirmations_id_withdraws_its_call(shop, tab):
    assert tab.withdraw(tab.say(SMALL).asks[0]).status == "withdrawn"
    assert (shop.so.reviews.list(), shop.refunds) == ([], [])


def test_a_stream_in_which_the_agent_withdraws_a_call_says_so(shop, client):
    tab = AiSdkTab(client)
    [call] = tab.answer(tab.say(LARGE).asks[0]).statuses
    taking_back = "withdraw_call " + json.dumps({"review_id": shop.pending().id})
    chunks = events(tab.post(tab.message(taking_back, "m")))

    [status] = [each for each in chunks if each.get("id") == call]
    assert (status["data"]["status"], status["transient"]) == ("withdrawn", True)
    assert chunks[-1]["messageMetadata"] == {"waiting": False}
    assert chunks[-1]["finishReason"] == "other"  # The stock client must fetch the earlier message.


@pytest.mark.parametrize("staff_first", [False, True])
def test_an_answer_for_the_requester_to_confirm_does_not_leave_the_chat_waiting(
    serving, sqlite_url, tmp_path, new_tab, caplog, staff_first
):
    who = "stages: [{reviewers: finance}, {reviewers: requester}]"
    rule = f"tools: final_answer, action: review, {who if staff_first else 'reviewers: requester'}"
    shop = open_shop(sqlite_url, tmp_path, f"{POLICY}  - {{{rule}}}\n")
    with serving(shop.agent) as client:
        tab = new_tab(client)
        shown = tab.say("hello")
        if staff_first:
            assert shown.waiting
            shop.so.reviews.approve(shop.pending().id, by="fay")
        else:
            assert "cannot show" in shown.error
            assert "`final_answer`" in caplog.text

        followed = tab.read(tab.follow())
        assert (followed.waiting, "You said" in followed.raw) == (False, False)
        assert "cannot show" in followed.said[-1]
        assert tab.say(SMALL).asks


def test_a_conversation_function_that_gives_no_id_is_not_blamed_on_the_browser(
    serving, shop, caplog
):
    with serving(shop.agent, conversation=lambda user, id: None) as client:
        assert AiSdkTab(client).history().status_code == 500
    assert "`conversation` gave None" in caplog.text
