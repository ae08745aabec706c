"""A program in another language sends the conversation, and hears how the run ended."""

import json
import os
import re
import shutil
import subprocess

import pytest

from support import ROOT, eventually, missing
from support.vendors.endpoint import Endpoint


@pytest.fixture
def app(fake):
    return fake(Endpoint)


def finished(app):
    return [event["data"] for event in app.events if event["type"] == "run.finished"]


def test_the_manuals_turn_works_from_node(office, app, tmp_path):
    node = shutil.which("node") or missing("Node", "On Debian: apt-get install nodejs")
    page = (ROOT / "docs/http.md").read_text(encoding="utf-8")
    (script := tmp_path / "turn.mjs").write_text(
        re.search(r"^```js\n(.*?)^```", page, re.M | re.S)[1]
    )
    shop = office({"app": app.settings()})
    env = os.environ | {"API": f"{shop.url}/api/v1", "AGENT": shop.served.token(agent="support")}

    with subprocess.Popen([node, script], env=env) as turn:
        try:
            eventually(shop.so.reviews.list)
            [review] = shop.so.reviews.list()
            shown = shop.served.browser(shop.served.user("ana")).get(f"/reviews/{review.id}").text
            shop.so.reviews.approve(review.id, by="ana", args={"amount": 200})
            assert turn.wait(60) == 0
        finally:
            turn.kill()
    shop.wait_until_sent()

    assert "The lamp arrived broken." in shown
    assert "I am sorry. I will refund it." in shown
    assert [(each["conversation"], each["output"]) for each in finished(app)] == [
        ("c-7", "Refunded 200")
    ]


def test_a_history_in_openais_format_is_kept_as_text_and_only_once(server):
    def record(messages, agent="support"):
        body = {"run": "r", "messages": messages}
        return server.http(server.token(agent=agent)).post("/api/v1/calls/record", json=body)

    picture = {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}}
    history = [
        {"role": "user", "content": [{"type": "text", "text": "Is this mine?"}, picture]},
        {"role": "assistant", "content": None, "tool_calls": [{"id": "1"}]},
        {"role": "tool", "tool_call_id": "1", "content": "Order A1"},
    ]

    assert [record(history[:n]).status_code for n in (1, 3, 3)] == [200] * 3
    assert record([{"content": "No role"}]).status_code == 422
    assert record([{"role": "user", "content": "Not yours"}], "other").status_code == 403
    assert [each["content"] for each in server.so.runs.get("r").messages] == [
        "Is this mine?",
        "Order A1",
    ]


def test_the_output_is_masked_left_out_if_large_and_erased_with_its_run(office, app):
    shop = office({"app": app.settings()})
    api = shop.served.http(shop.served.token(agent="support"))
    for id, output in [
        ("small", {"said": "Done", "card": {"pin": "hunter2"}}),
        ("large", "长" * 6000),
    ]:
        shop.so.calls.request(
            shop.tools["refund"], {"order": "A1", "amount": 1}, run=id, agent="support"
        )
        assert api.post(f"/api/v1/runs/{id}/finish", json={"output": output}).status_code == 200
    shop.wait_until_sent()
    shop.so.runs.erase("small", by="root")

    small, large = finished(app)
    assert small["output"] == {"said": "Done", "card": {"pin": "********"}}
    assert (large["output_omitted"], "output" in large) == (True, False)
    assert "Done" not in json.dumps([each.data for each in shop.so.audit.events()])
    assert shop.so.audit.verify().problems == []
