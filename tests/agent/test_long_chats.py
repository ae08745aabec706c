"""A process remembers a chat's ended turns. That must never show."""

import json

import pytest

from signoff import Signoff
from signoff.testing import ScriptedModel

from support.desk import refund_call, words


@pytest.fixture
def chat(url):
    """Gives a function that takes a turn and returns what its model read, and a second client."""
    sent = []

    def model(messages, tools):
        sent.append(json.loads(json.dumps(messages)))
        for message in messages:
            message["content"] = "Scribbled."
        return {"content": f"Reply {len(sent)}."}

    def say(prompt, window=100):
        so.agent("a", model=model, window=window).start(prompt, id=prompt, conversation="c")
        return words(sent[-1][1:])

    with Signoff(url) as so, Signoff(url) as other:
        yield say, other


def test_a_model_function_cannot_change_earlier_turns(chat):
    say, _ = chat

    read = [say(prompt) for prompt in ("One", "Two", "Three")]

    assert read[-1] == "One\nReply 1.\nTwo\nReply 2.\nThree"


def test_a_turn_that_was_erased_elsewhere_is_gone_from_summaries_too(chat):
    say, other = chat
    read = [say(prompt, window=6) for prompt in ("Secret", "Two", "Three", "Four", "Five")]
    assert "Secret" in read[-1]
    assert not read[-1].startswith("Secret")

    other.runs.erase("Secret", by="ana")

    assert "Secret" not in say("Six")


def test_a_turn_that_went_on_elsewhere_is_read_again(chat):
    say, other = chat

    @other.tool(review=True)
    def refund(order_id: str, amount: int) -> str:
        return "refunded"

    agent = other.agent("a", model=ScriptedModel(refund_call(5)), tools=[refund])
    agent.start("Refund", id="t", conversation="c")
    assert "refunded" not in say("Two")
    other.reviews.approve(other.reviews.list()[0].id, by="ana")
    other.agent("a", model=lambda *_: {"content": "Paid."}, tools=[refund]).resume("t")

    assert "refunded" in say("Three")
