"""A stand-in for an OpenAI-compatible server, on loopback, as strict as the strictest real ones."""

import json
import re
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from signoff.testing import ScriptedModel

from support.desk import check_history

_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_-]{0,63}")


def completion(reply, finish_reason=None, **more):
    """`reply` is as for `ScriptedModel`."""
    message = ScriptedModel(reply)([], [])
    reason = finish_reason or ("tool_calls" if message.get("tool_calls") else "stop")
    return {"choices": [{"index": 0, "message": message, "finish_reason": reason}], **more}


def refusal(words):
    return 400, {"error": {"message": words}}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        asked = json.loads(self.rfile.read(int(self.headers["content-length"])))
        self.server.asked.append(asked)
        answer = _objection(asked) or self.server.answer(asked)
        status, body = answer if isinstance(answer, tuple) else (200, answer)
        self.send_response(status)
        self.send_header("content-type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


def _objection(asked):
    check_history(asked["messages"])
    calls = [call for message in asked["messages"] for call in message.get("tool_calls", ())]
    offered = [each["function"]["name"] for each in asked.get("tools", ())]
    said = [each for each in asked["messages"] if each["role"] == "assistant"]
    if not all(each.get("tool_calls") or each["content"].strip() for each in said):
        return refusal("All messages must have non-empty content.")
    if calls and not offered:
        return refusal("The toolConfig field must be defined when using toolUse blocks.")
    if not all(map(_NAME.fullmatch, offered + [call["function"]["name"] for call in calls])):
        return refusal("A function's name does not match the pattern.")
    return refusal("Names must be unique.") if len(set(offered)) < len(offered) else None


@contextmanager
def completing():
    """Gives the server. It answers from its `script`, or give it an `answer` of your own."""
    with HTTPServer(("127.0.0.1", 0), _Handler) as server, pytest.MonkeyPatch.context() as patch:
        server.asked, server.script = [], []
        server.answer = lambda _: server.script.pop(0)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        patch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{server.server_port}/v1")
        patch.setenv("OPENAI_API_KEY", "none")
        yield server
        server.shutdown()
