"""A chat's story in both protocols: confirming, waiting for staff, and talking meanwhile."""

import json
import re

import pytest

from support import eventually
from support.chat import AgUiTab, AiSdkTab, Shop, application, events, listening, open_shop
from support.waiting import in_thread

SMALL, LARGE = 'refund {"amount": 5}', 'refund {"amount": 500}'
PIXEL = "data:image/png;base64,iVBORw0KGgo="


def test_a_confirmed_call_runs_once_however_often_it_is_posted(shop, tab):
    asked = tab.say(SMALL, id="m-1")
    assert (asked.said, asked.status, asked.waiting) == (["One moment."], "confirm", False)
    assert tab.say(SMALL, id="m-1").asks == asked.asks
    assert shop.refunds == []

    body = tab.answering(asked.asks[0], True)
    for click in [in_thread(tab.post, body) for _ in range(3)]:
        done = type(tab)(tab.client).read(click.result())
        assert (done.said[-1], done.status) == ("Refunded.", "done")

    assert (shop.refunds, len(shop.requests)) == ([5], 2)
    assert tab.transcript() == [
        f"user: {SMALL}",
        "assistant: One moment.",
        "done",
        "assistant: Refunded.",
    ]


def test_a_rule_that_has_the_user_confirm_every_call_leaves_answers_alone(
    serving, sqlite_url, tmp_path
):
    shop = open_shop(sqlite_url, tmp_path, "rules: [{action: review, reviewers: requester}]")
    with serving(shop.agent) as client:
        tab = AiSdkTab(client)
        assert tab.answer(tab.say(SMALL).asks[0]).said == ["Refunded."]


def test_a_staff_stage_for_every_call_still_holds_an_answer(serving, sqlite_url, tmp_path):
    rule = "{action: review, stages: [{reviewers: requester}, {reviewers: finance}]}"
    shop = open_shop(sqlite_url, tmp_path, f"{{groups: {{finance: [fay]}}, rules: [{rule}]}}")
    with serving(shop.agent) as client:
        tab = AiSdkTab(client)
        assert tab.say("hello").said == []
        shop.so.reviews.approve(shop.pending().id, by="fay")
        assert tab.read(tab.follow()).said == ["You said hello"]


def test_a_declined_call_does_not_run_and_the_model_hears_why(shop, tab):
    [ask] = tab.say(SMALL).asks
    declined = tab.answer(ask, False, reason="wrong order")

    assert (declined.status, declined.said) == ("declined", ["That is all."])
    assert "wrong order" in shop.requests[-1][-1]["content"]
    tab.answer(ask, True)
    assert shop.refunds == []


def test_an_edit_is_checked_and_judged_again(shop, tab):
    [ask] = tab.say('refund {"amount": 5, "password": "hunter2"}').asks
    wrong = tab.post(tab.answering(ask, True, editedArgs={"amount": "lots"}))
    denied = tab.post(tab.answering(ask, True, editedArgs={"amount": 5000}))
    if isinstance(tab, AgUiTab):
        assert tab.read(wrong).asks == tab.read(denied).asks == [ask]
    else:
        assert (wrong.status_code, denied.status_code) == (422, 422)
    assert "does not fit the call. amount:" in wrong.text
    assert "not allowed" in denied.text
    assert "rule-huge" not in denied.text

    edited = tab.answer(ask, editedArgs={"amount": 200, "password": "********"})

    assert (edited.status, shop.refunds) == ("waiting", [])
    assert shop.pending().args == {"amount": 200, "password": "hunter2"}


def test_the_user_talks_on_while_staff_decide_and_then_gets_the_answer(
    serving, new_tab, url, tmp_path
):
    shop = open_shop(url, tmp_path)
    with serving(shop.agent) as client:
        tab = new_tab(client)
        confirmed = tab.answer(tab.say(LARGE).asks[0])
        assert (confirmed.status, confirmed.asks, confirmed.waiting) == ("waiting", [], True)
        meanwhile = tab.say("hello")
        assert (meanwhile.said, meanwhile.waiting) == (["You said hello"], True)

        following = in_thread(tab.follow)
        shop.so.reviews.approve(shop.pending().id, by="fay")
        late = tab.read(following.result())

        assert (late.said[-1], late.status, late.waiting) == ("Refunded.", "done", False)
        assert shop.refunds == [500]
        assert tab.transcript()[2:] == [
            "done",
            "user: hello",
            "assistant: You said hello",
            "assistant: Refunded.",
        ]


def test_a_confirmation_still_counts_after_the_user_has_typed(shop, tab):
    [ask] = tab.say(SMALL).asks
    tab.say("yes, I confirm")
    assert shop.refunds == []

    assert tab.answer(ask).said == ["Refunded."]
    assert shop.refunds == [5]


def test_a_confirmation_is_void_once_staff_have_edited_the_call(shop, tab):
    [ask] = tab.say(LARGE).asks
    tab.answer(ask)
    shop.so.reviews.approve(shop.pending().id, by="fay", args={"amount": 400})

    again = tab.answer(ask)
    assert (again.status, shop.refunds) == ("confirm", [])
    assert again.asks != [ask]


def test_the_user_withdraws_a_call_that_waits_for_staff(shop, tab):
    [call] = tab.answer(tab.say(LARGE).asks[0]).statuses
    withdrawn = tab.withdraw(call)

    assert (withdrawn.status, withdrawn.waiting) == ("withdrawn", False)
    assert (shop.so.reviews.list(), shop.refunds) == ([], [])


def test_a_new_server_resumes_what_was_decided_with_no_chat_open(shop, new_tab):
    with listening(application(shop.agent)) as client:
        [ask] = new_tab(client).say(LARGE).asks
    with listening(application(shop.agent)) as client:
        new_tab(client).answer(ask)
    shop.so.reviews.approve(shop.pending().id, by="fay")

    with listening(application(shop.agent)):
        eventually(lambda: shop.so.runs.list(status="finished"))
    assert shop.refunds == [500]


def test_a_turn_outlasts_its_browser_and_the_next_message_waits_for_it(shop, tab):
    body = tab.message("slow {}", "m-1")
    with tab.client.stream("POST", tab.path, json=body, headers=tab.headers) as response:
        assert response.headers["x-accel-buffering"] == "no"
        assert shop.started.wait(30)
    # Another process has no lock in common with the first.
    with listening(application(shop.agent)) as other:
        second = type(tab)(other)
        body = second.message("hello", "m-2")
        with other.stream("POST", tab.path, json=body, headers=tab.headers) as response:
            shop.release.set()
            response.read()

    assert second.read(response).said == ["You said hello"]
    assert tab.transcript()[2:] == [
        "done",
        "assistant: That is all.",
        "user: hello",
        "assistant: You said hello",
    ]


def test_a_typed_answer_counts_for_one_question(shop, tab):
    question = {"question": "Which order?", "options": ["A1", "B2"]}
    asked = tab.say(f"ask_person {json.dumps(question)}")
    assert asked.said[-1] == "Which order?\n\n- A1\n- B2"
    assert (asked.asks, asked.waiting) == ([], False)

    assert tab.say("B2", id="m-2").said == ["That is all."]
    tab.say(f"ask_person {json.dumps(question)}")
    tab.say("B2", id="m-2")

    assert shop.pending().kind == "question"
    assert tab.transcript().count("user: B2") == 1


def test_a_failed_turn_is_tried_again_by_posting_its_message_again(shop, tab):
    shop.is_down = True
    failed = tab.say("hello", id="m-1")
    assert failed.error == "The assistant could not answer. Try again."
    assert "sk-123" not in failed.raw + tab.history().text

    shop.is_down = False
    assert tab.say("hello", id="m-1").said == ["You said hello"]


def test_a_failed_turn_does_not_end_the_conversation(shop, tab):
    shop.is_down = True
    tab.say("hello")
    shop.is_down = False

    assert tab.say("again").said[-1] == "You said again"


def test_a_held_conversation_takes_no_message(shop, tab):
    tab.say(SMALL)
    shop.so.runs.hold(shop.pending().run_id, by="fay")

    assert tab.post(tab.message("hello", "m-2")).status_code == 409
    assert tab.history().json()["waiting"]


def test_an_image_reaches_the_model_and_the_history(shop, tab):
    assert tab.send(tab.message("see", "m-1", [PIXEL])).said == ["You said a picture"]
    assert {"type": "image_url", "image_url": {"url": PIXEL}} in shop.requests[0][-1]["content"]
    assert PIXEL in tab.history().text
    not_a_picture = "data:image/png;base64,PHN2Zz4="
    for unusable in (["http://127.0.0.1/a.png"], [not_a_picture], [PIXEL + "!"], [PIXEL] * 21):
        assert tab.post(tab.message("see", "m-2", unusable)).status_code == 422
    assert len(shop.requests) == 1


def test_the_run_has_the_context_of_the_sign_in_alone(serving, shop, new_tab):
    with serving(shop.agent, context=lambda: {"tenant": "acme"}) as client:
        tab = new_tab(client)
        posted = {"context": [{"description": "tenant", "value": "x"}], "state": {"tenant": "x"}}
        tab.send(tab.message("hello", "m-1") | posted)

    [run] = shop.so.runs.list()
    assert (run.context, run.requested_by, run.conversation) == (
        {"tenant": "acme"},
        "ada",
        "acme/c-1",
    )


def test_a_turn_keeps_the_instructions_of_the_request_that_began_it(serving, shop, new_tab):
    plans = ["Plan: gold.", "Plan: free.", "Plan: trial."]
    with serving(shop.agent, instructions=lambda: plans.pop()) as client:
        tab = new_tab(client)
        confirmed = tab.answer(tab.say(SMALL).asks[0])
        tab.say("hello")

    given = [re.findall(r"Plan: (\w+)", str(each)) for each in shop.requests]
    assert given == [["trial"], ["trial"], ["gold"]]
    assert "Plan" not in confirmed.raw


def test_a_long_poll_misses_nothing_and_ends_when_the_server_stops(shop, client):
    tab = AiSdkTab(client)
    [ask] = tab.say(LARGE).asks
    before = tab.history().json()["cursor"]
    tab.answer(ask)

    now = tab.history(after=before).json()
    assert now["cursor"] != before
    polling = in_thread(lambda: tab.history(after=now["cursor"]))
    client.router.end_waits()
    assert polling.result(timeout=20).json() == now


def test_the_ai_sdk_sends_a_confirmation_by_itself_and_only_once(client):
    """It does so when the calls of the last step are all answered, until none is left so."""
    tab = AiSdkTab(client)
    tab.answer(tab.say(f"{LARGE}\n{SMALL}", id="m-1").asks[0])
    *_, message = tab.history().json()["messages"]
    step, card, _ = message["parts"][-3:]
    assert (step["type"], card["state"]) == ("step-start", "approval-requested")

    card |= {"state": "approval-responded", "input": {"amount": 99}}
    card["approval"]["approved"] = True
    chunks = events(tab.post({"id": "c-1", "messages": [message], "messageId": message["id"]}))

    assert chunks[0] == {"type": "start", "messageId": "m-1:reply"}
    done = {"type": "tool-output-available", "toolCallId": card["toolCallId"]}
    assert done | {"output": {"refunded": 5}} in chunks


def test_an_abandoned_interrupt_declines_unless_the_user_only_types_past_it(shop, client):
    tab = AgUiTab(client)
    [ask] = tab.say(SMALL).asks
    abandoned = {"resume": [{"interruptId": ask, "status": "cancelled"}]}

    assert tab.send(tab.message("hello", "m-2") | abandoned).asks == [ask]
    assert tab.send(tab.run(**abandoned)).status == "declined"


def test_a_reloaded_page_is_asked_to_confirm_again(shop, tab, new_tab):
    [ask] = tab.say(SMALL).asks
    reloaded = new_tab(tab.client)

    assert reloaded.read(reloaded.follow()).asks == [ask]
    assert (reloaded.answer(ask).status, shop.refunds) == ("done", [5])


@pytest.mark.parametrize(
    ("entry", "status"),
    [
        ({"status": "resolved", "payload": '{"approved":true}'}, "done"),
        ({"status": "resolved", "payload": '{"approved":false}'}, "declined"),
        ({"status": "cancelled"}, "declined"),
    ],
)
def test_copilotkit_answers_with_a_result_and_brings_the_words_that_it_held_back(
    client, entry, status
):
    tab = AgUiTab(client)
    asked = tab.say(SMALL)
    [call] = asked.statuses
    body = tab.message("hello", "m-2") | {"resume": [{"interruptId": asked.asks[0], **entry}]}
    body["messages"].append({"id": "t", "role": "tool", "toolCallId": call, "content": "invented"})

    shown = tab.send(body)

    assert (shown.status, shown.said[-1]) == (status, "You said hello")
    assert "invented" not in shown.raw


def test_an_unfit_edit_does_not_hold_up_the_answer_beside_it(shop, client):
    tab = AgUiTab(client)
    first, second = tab.say(f'{SMALL}\nrefund {{"amount": 6}}').asks
    unfit = tab.answering(second, True, editedArgs={"amount": "lots"})["resume"]

    shown = tab.send(tab.run(resume=[*unfit, *tab.answering(first, True)["resume"]]))

    assert (shown.asks, shop.refunds) == ([second], [5])


def test_an_agent_on_a_server_confirms_with_the_applications_token(serving, shop, server, new_tab):
    remote = Shop(server.remote(agent="shop"))
    token = server.command("tokens", "create", "--application", "--agent", "shop").out.strip()
    with serving(remote.agent, token=token) as client:
        tab = new_tab(client)
        [call] = tab.answer(tab.say(LARGE).asks[0]).statuses
        assert tab.withdraw(call).status == "withdrawn"
        tab.answer(tab.say(LARGE).asks[0])
        following = in_thread(tab.follow)
        shop.so.reviews.approve(shop.pending().id, by="fay")

        assert tab.read(following.result()).said[-1] == "Refunded."
    assert remote.refunds == [500]


def test_on_a_server_a_typed_message_answers_a_question_and_confirms_nothing(serving, shop, server):
    remote = Shop(server.remote(agent="shop"))
    token = server.command("tokens", "create", "--application", "--agent", "shop").out.strip()
    with serving(remote.agent, token=token) as client:
        tab = AiSdkTab(client)
        tab.say('ask_person {"question": "Which order?", "options": ["A1", "B2"]}')
        question = shop.pending().id
        for _ in range(2):
            assert tab.say("b2", id="m-2").said[-1] == "That is all."
        assert tab.transcript().count("user: b2") == 1

        tab.say(SMALL)
        tab.say("yes")

    [answer] = shop.so.reviews.get(question).decisions
    assert (answer.by, answer.result, answer.requester) == ("ada", "B2", True)
    assert (shop.pending().for_requester, remote.refunds) == (True, [])
