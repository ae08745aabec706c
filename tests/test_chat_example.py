"""`examples/chat`: the same chat, before and after it gains Signoff."""

import difflib
import json
import shutil
import subprocess
import sys
from contextlib import contextmanager, suppress

import httpx2

from signoff import Signoff

from support import ROOT, eventually, free_port

EXAMPLE = ROOT / "examples/chat"


@contextmanager
def serving(name, folder):
    """Gives a signed-in client. What the server prints goes to `folder/printed`."""
    shutil.copytree(EXAMPLE, folder, dirs_exist_ok=True)
    port = free_port()
    command = [sys.executable, "-m", "uvicorn", f"{name}:app", f"--port={port}", "--no-access-log"]
    options = {"headers": {"X-User": "u-19"}, "timeout": 60, "trust_env": False}
    with (
        (folder / "printed").open("w") as printed,
        subprocess.Popen(command, cwd=folder, stdout=printed) as server,
        httpx2.Client(base_url=f"http://127.0.0.1:{port}", **options) as http,
    ):

        def is_up():
            assert server.poll() is None
            with suppress(httpx2.ConnectError):
                return http.get("/")

        try:
            eventually(is_up)
            yield http
        finally:
            server.kill()


def post(http, text=None, **more):
    said = [{"id": text, "role": "user", "parts": [{"type": "text", "text": text}]}] if text else []
    body = {"id": "c-7", "trigger": "submit-message", "messages": said, **more}
    lines = http.post("/chat/ai-sdk", json=body).raise_for_status().iter_lines()
    return [json.loads(line[6:]) for line in lines if line.startswith("data: {")]


def words(chunks):
    return [each["delta"] for each in chunks if each["type"] == "text-delta"]


def test_before_the_chat_pays_at_once(tmp_path):
    with serving("before", tmp_path) as http:
        assert words(post(http, "Refund 250")) == ["Refunded ", "250."]
        assert (tmp_path / "printed").read_text() == "Paying 250.0\n"


def test_after_the_customer_confirms_and_chats_on_while_staff_decide(tmp_path, monkeypatch):
    monkeypatch.setenv("SIGNOFF_URL", url := f"sqlite:///{tmp_path}/signoff.db")
    with serving("after", tmp_path) as http, Signoff(url) as so:
        [asked] = [each for each in post(http, "Refund 250") if "approvalId" in each]
        assert [each.for_requester for each in so.reviews.list()] == [True]

        post(http, approvals=[{"id": asked["approvalId"], "approved": True}])
        assert words(post(http, "Hello?")) == ["I ", "am ", "listening."]
        assert "Paying" not in (tmp_path / "printed").read_text()
        cursor = http.get("/chat/ai-sdk/c-7").json()["cursor"]
        [review] = so.reviews.list()
        so.reviews.approve(review.id, by="ana")

        chat = http.get("/chat/ai-sdk/c-7", params={"after": cursor}).json()
        assert chat["messages"][-1]["parts"][-1]["text"] == "Refunded 250."
        assert (tmp_path / "printed").read_text().count("Paying") == 1
        assert http.get("/chat/ai-sdk/c-7", headers={"X-User": "u-20"}).status_code == 404


def test_the_change_is_at_most_ten_lines_with_its_policy():
    before, after, policy = (
        [line for line in (EXAMPLE / name).read_text().splitlines() if line]
        for name in ("before.py", "after.py", "policy.yaml")
    )
    changes = difflib.SequenceMatcher(None, before, after).get_opcodes()
    written = [
        line for how, *_, start, end in changes if how != "equal" for line in after[start:end]
    ]

    assert not [line for line in before if "signoff" in line.lower()]
    assert len(written + policy) <= 10
