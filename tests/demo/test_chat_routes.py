"""The demo's chat over HTTP: who may use it, and with which model."""

import re
from contextlib import contextmanager

import httpx2

from signoff._demo.app import Demo

from support.chat import events
from support.completions import completing, completion

ASK = {"id": "m-1", "role": "user", "parts": [{"type": "text", "text": "Refund my teapot"}]}


@contextmanager
def visiting(demo):
    """Gives a client that is signed in, and sends the page's CSRF token."""
    with (
        demo.server() as server,
        httpx2.Client(base_url=server.url, timeout=60, trust_env=False) as http,
    ):
        page = http.get(server.entry_link("you", "/chat"), follow_redirects=True)
        http.headers["X-CSRF-Token"] = re.search(r'name="csrf" value="(\w+)"', page.text)[1]
        yield http


def post(http, **body):
    return http.post("/chat/ai-sdk", json={"id": "c", **body})


def confirmation(response):
    [id] = [each["approvalId"] for each in events(response) if "approvalId" in each]
    return {"id": id, "approved": True}


def test_only_the_signed_in_page_reads_or_confirms(made, paid):
    with visiting(made) as http:
        answer = confirmation(post(http, message=ASK))
        token = http.headers.pop("X-CSRF-Token")
        assert post(http, approvals=[answer]).status_code == 403

        http.headers["X-CSRF-Token"] = token
        session, http.cookies = http.cookies, {}
        refused = http.get("/chat"), http.get("/chat/ai-sdk/c"), post(http, approvals=[answer])
        assert ([each.status_code for each in refused], paid()) == ([303] * 3, [])

        http.cookies = session
        post(http, approvals=[answer])
        assert paid() == [("teapot", 34, "unwanted", "card")]


def test_started_again_with_a_real_model_it_has_the_same_orders(made, paid, tmp_path):
    args = {"order_id": made.customer.orders()[1]["id"], "amount": 10, "reason": "late"}
    with completing() as provider:
        provider.script = [completion(("refund_order", args)), completion("It is on its way.")]
        again = Demo(tmp_path, "openai:small")
        with again.so, visiting(again) as http:
            assert "The model is openai:small." in http.get("/chat").text
            reply = events(post(http, approvals=[confirmation(post(http, message=ASK))]))

    assert "".join(each.get("delta", "") for each in reply) == "It is on its way."
    assert again.customer.chat() == made.customer.chat()
    assert paid() == [("teapot", 10, "late", "card")]
