"""The `anthropic` package against a stand-in on loopback."""

import base64
import json

import anthropic
import pytest
from pydantic import BaseModel

from signoff import Invalid, Signoff
from signoff.testing import ScriptedModel

from support.anthropic_api import events, invalid, messages_api, reply, text, thinking, use
from support.completions import HANG_UP, completion
from support.desk import refund_call
from support.pictures import png
from support.streams import Shop, read, take_turn, text_of

MODEL = "anthropic:small"
THINKS = {"model_options": {"thinking": {"type": "enabled", "budget_tokens": 10_000}}}
DONE = reply(text("Done."))


def refund(amount):
    return use(f"toolu_{amount}", *refund_call(amount))


@pytest.fixture
def api():
    with messages_api() as server:
        yield server


@pytest.fixture
def local(sqlite_url):
    with Signoff(sqlite_url) as so:
        yield so


@pytest.mark.parametrize(
    "block",
    [
        text("Hi") | {"length": 2},
        {"type": "image_url", "image_url": {"url": "https://shop.invalid/a.png"}},
        {"type": "image", "source": {"type": "base64", "media_type": "image/bmp", "data": ""}},
    ],
)
def test_the_stand_in_refuses_what_the_sdks_types_do(api, block):
    messages = [{"role": "user", "content": [block]}]

    with anthropic.Anthropic() as client, pytest.raises(anthropic.BadRequestError, match="valid"):
        client.messages.create(model="small", max_tokens=10, messages=messages)


@pytest.mark.parametrize("how", ["start", "astart", "stream", "astream"])
def test_thinking_and_parallel_calls_come_back_unchanged_after_a_pause(sqlite_url, api, how):
    hidden = {"type": "redacted_thinking", "data": "xyz"}
    blocks = [thinking("Two refunds."), hidden, text("First,"), refund(5)]
    blocks += [thinking(""), text(" and then"), refund(250), text(" both.")]
    api.script = [reply(*blocks), DONE]
    with Signoff(sqlite_url) as so:
        agent = Shop(so, MODEL, instructions="Be brief.", **THINKS).agent
        assert take_turn(agent, how, "Go", id="t").status == "paused"
        so.reviews.approve(so.reviews.list()[0].id, by="ana")
    with Signoff(sqlite_url) as so:
        assert take_turn(Shop(so, MODEL, **THINKS).agent, how, id="t").output == "Done."
        assert so.runs.get("t").messages[1]["reasoning_content"] == "Two refunds."

    first, second = api.asked
    assert (first["system"][:9], first["model"]) == ("Be brief.", "small")
    assert first.get("stream", False) == how.endswith("stream")
    assert [each["name"] for each in first["tools"]] == ["refund", "ask_person"]
    assert second["messages"][1]["content"] == blocks
    results = [each["content"] for each in second["messages"][2]["content"]]
    assert results == ["refunded 5", "refunded 250"]


def test_text_streams_and_thinking_does_not(local, api):
    def ping() -> str:
        return ""

    api.script = [reply(use("a", "ping", {})), reply(thinking("Hmm."), text("Good day."))]

    events = local.agent("a", model=MODEL, tools=[ping]).stream("Hi")

    assert [each.text for each in events if each.type == "text"] == ["Good", " day", "."]


def test_guidance_and_turns_that_overlap_keep_the_order_that_the_api_wants(local, api):
    api.script = [reply(refund(250)), reply(text("It is pending.")), DONE]
    shop = Shop(local, MODEL)
    shop.agent.start("Refund A1", id="t", conversation="c")
    shop.agent.start("Any news?", conversation="c")
    local.reviews.approve(local.reviews.list()[0].id, by="ana")
    local.runs.guide("t", "Be polite.", by="ana")

    assert (shop.agent.resume("t").output, shop.paid) == ("Done.", [250])
    assert [each["type"] for each in api.asked[-1]["messages"][-1]["content"]] == [
        "tool_result",
        "text",
    ]


def test_thinking_that_the_api_no_longer_takes_is_left_out(local, api):
    stale = invalid("messages.1.content.0: `thinking` block belongs to a different conversation")
    api.script = [reply(thinking("Hmm."), refund(5)), stale, DONE]

    assert Shop(local, MODEL, **THINKS).agent.start("Go").output == "Done."
    assert api.asked[-1]["messages"][1]["content"] == [refund(5)]


def test_a_wrong_option_is_reported_and_not_dropped(local, api):
    options = THINKS["model_options"] | {"max_tokens": 100}

    with pytest.raises(anthropic.BadRequestError, match="budget_tokens"):
        Shop(local, MODEL, model_options=options).agent.start("Go")


def test_a_conversation_can_change_its_model(local, api, provider):
    odd = ScriptedModel(refund_call(5))([], [])
    odd["tool_calls"][0]["id"] = "functions.refund:0"
    Shop(local, ScriptedModel(odd, odd, " ")).agent.start("One", conversation="c")
    api.script, provider.script = [reply(thinking("Hmm."), text("Yes."))], [completion("Yes.")]

    for model in (MODEL, "openai:small"):
        assert Shop(local, model).agent.start("More", conversation="c").output == "Yes."
    assert "Hmm." not in json.dumps(provider.asked)


def test_a_summary_is_asked_for_with_no_tools(local, api):
    script = [reply(refund(5)), DONE, DONE]
    api.answer = lambda asked: script.pop(0) if "tools" in asked else reply(text("All refunded."))
    agent = Shop(local, MODEL, window=4, model_options={"tool_choice": {"type": "auto"}}).agent

    for prompt in ("One", "Two"):
        agent.start(prompt, conversation="c")

    assert "All refunded." in api.asked[-1]["messages"][0]["content"][0]["text"]


@pytest.mark.parametrize("how", ["start", "stream"])
@pytest.mark.parametrize(
    ("reason", "why"),
    [("max_tokens", "limit of tokens"), ("refusal", "refusal"), ("pause_turn", "ended early")],
)
def test_a_reply_that_is_cut_off_runs_none_of_its_calls(local, api, how, reason, why):
    api.script = [reply(refund(5), stop_reason=reason), reply(refund(6)), DONE]
    shop = Shop(local, MODEL)

    run = take_turn(shop.agent, how, "Go")

    assert (run.status, shop.paid, why in run.error) == ("failed", [], True)
    assert (shop.agent.resume(run.id).output, shop.paid) == ("Done.", [6])


OVERLOADED = {"type": "error", "error": {"type": "overloaded_error", "message": "Overloaded"}}


@pytest.mark.parametrize("ending", [[HANG_UP], [], [OVERLOADED]])
def test_a_stream_that_breaks_runs_nothing_and_repeats_no_text(local, api, ending):
    api.script = [[*list(events(reply(text("I will"), refund(5))))[:-2], *ending]]
    shop = Shop(local, MODEL)

    seen = read(shop.agent, "astream", "Go")

    assert (text_of(seen), seen[-1].result.status, shop.paid) == ("I will", "failed", [])
    assert "broke off" in seen[-1].result.error


def test_images_and_a_typed_answer(local, api):
    class Damage(BaseModel):
        broken: bool

    api.script = [reply(text("It is broken.")), reply(text('{"broken": true}'))]
    agent = local.agent("a", model=MODEL, output_type=Damage, model_options={"max_tokens": 64_000})

    run = agent.start("Look", images=[png(), "https://shop.invalid/a.png"])

    assert run.output == Damage(broken=True)
    assert [each.get("source") for each in api.asked[0]["messages"][0]["content"]] == [
        None,
        {"type": "base64", "media_type": "image/png", "data": base64.b64encode(png()).decode()},
        {"type": "url", "url": "https://shop.invalid/a.png"},
    ]


@pytest.mark.parametrize("empty", ["HOME", "ANTHROPIC_CONFIG_DIR"])
def test_a_missing_key_is_named(local, api, monkeypatch, tmp_path, empty):
    monkeypatch.setenv(empty, str(tmp_path))
    monkeypatch.delenv("ANTHROPIC_API_KEY")

    with pytest.raises(Invalid, match="ANTHROPIC_API_KEY"):
        Shop(local, MODEL).agent.start("Go")
