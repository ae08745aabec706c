"""The `openai` package against a stand-in on loopback, and against a real model if you name one."""

import os

import pytest

from signoff import Invalid, Signoff

from support.completions import completion
from support.desk import check_history, refund_call
from support.gate import raised


def pause_edit_and_resume(url, model):
    """Each half has a `Signoff` of its own, so the second knows only what was stored."""
    paid = []

    def agent(so):
        @so.tool(review=True)
        def refund(order_id: str, amount: float) -> str:
            """Refund an order"""
            paid.append(amount)
            return f"refunded {amount}"

        options = {"temperature": 0, "max_tokens": 120}
        return so.agent("support", model=model, tools=[refund], model_options=options)

    with Signoff(url) as so:
        assert agent(so).start("Refund order A123 for 40 dollars.", id="t").status == "paused"
        [review] = so.reviews.list()
        so.reviews.approve(review.id, by="ana", args=review.args | {"amount": 25})
    with Signoff(url) as so:
        run = agent(so).resume("t")
    assert (run.status, paid) == ("finished", [25])
    return run


def test_a_server_gets_the_tools_the_options_and_its_own_fields_back(sqlite_url, provider):
    first, asked = completion(refund_call(250)), provider.asked
    first["choices"][0]["message"] |= {"refusal": None, "signature": "keep me"}
    provider.script = [first, completion("Refunded.")]

    assert pause_edit_and_resume(sqlite_url, "openai:small").output == "Refunded."

    check_history(asked[-1]["messages"])
    assert (asked[-1]["model"], asked[-1]["temperature"]) == ("small", 0)
    assert [each["function"]["name"] for each in asked[0]["tools"]] == ["refund", "ask_person"]
    assert asked[-1]["messages"][2]["signature"] == "keep me"


def test_a_missing_key_is_named(sqlite_url):
    with Signoff(sqlite_url) as so:
        raised(Invalid, so.agent("a", model="openai:small").start, "Go", match="OPENAI_API_KEY")


@pytest.mark.skipif("REAL_MODEL_URL" not in os.environ, reason="Set REAL_MODEL_URL to run it.")
def test_a_real_model_is_paused_edited_and_resumed(sqlite_url, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", os.environ["REAL_MODEL_URL"])
    monkeypatch.setenv("OPENAI_API_KEY", os.environ.get("REAL_MODEL_KEY", "none"))

    run = pause_edit_and_resume(sqlite_url, f"openai:{os.environ.get('REAL_MODEL', 'local')}")

    print(run.output)
    assert "25" in run.output
