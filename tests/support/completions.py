"""A stand-in for an OpenAI-compatible server, on loopback, as strict as the strictest real ones."""

import json
import re
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from signoff.testing import ScriptedModel

from support.desk import check_history

HANG_UP = object()
_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_-]{0,63}")


def completion(reply, finish_reason=None, **more):
    """`reply` is as for `ScriptedModel`."""
    message = ScriptedModel(reply)([], [])
    reason = finish_reason or ("tool_calls" if message.get("tool_calls") else "stop")
    return {"choices": [{"index": 0, "message": message, "finish_reason": reason}], **more}


def refusal(words):
    return 400, {"error": {"message": words}}


def chunk(finish_reason=None, **delta):
    return {"choices": [{"index": 0, "delta": delta, "finish_reason": finish_reason}]}


def chunks(whole, with_usage=False):
    """A completion as OpenAI streams it, a few characters at a time."""
    [choice] = whole["choices"]
    yield {"choices": []}
    yield chunk(role="assistant", content="")
    yield from (chunk(content=part) for part in parts(choice["message"].get("content") or ""))
    for index, call in enumerate(choice["message"].get("tool_calls", ())):
        function = call["function"]
        yield chunk(tool_calls=[call | {"index": index, "function": function | {"arguments": ""}}])
        for part in parts(function["arguments"]):
            yield chunk(tool_calls=[{"index": index, "function": {"arguments": part}}])
    yield chunk(choice["finish_reason"])
    if with_usage:
        yield {"choices": [], "usage": whole.get("usage")}


def parts(text):
    return [text[start : start + 4] for start in range(0, len(text), 4)]


class Handler(BaseHTTPRequestHandler):
    """An answer is a body, a status and a body, or the events of a stream.

    Among the events, `HANG_UP` breaks the connection.
    """

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        asked = json.loads(self.rfile.read(int(self.headers["content-length"])))
        self.server.asked.append(asked)
        answer = self.objection(asked) or self.server.answer(asked)
        if asked.get("stream") and isinstance(answer, dict):
            answer = self.events(answer, asked)
        if not isinstance(answer, tuple | dict):
            self._stream(answer)
            return
        status, body = answer if isinstance(answer, tuple) else (200, answer)
        self.send_response(status)
        self.send_header("content-type", "application/json")
        self.send_header("content-length", str(len(data := json.dumps(body).encode())))
        self.end_headers()
        self.wfile.write(data)

    def objection(self, asked):
        return _objection(asked)

    def events(self, whole, asked):
        return chunks(whole, asked.get("stream_options", {}).get("include_usage"))

    def _stream(self, events):
        self.send_response(200)
        self.send_header("content-type", "text/event-stream")
        self.send_header("transfer-encoding", "chunked")
        self.end_headers()
        for event in events:
            if event is HANG_UP:
                self.close_connection = True
                return
            name = f"event: {event['type']}\n" if "type" in event else ""
            data = f"{name}data: {json.dumps(event)}\n\n".encode()
            self.wfile.write(b"%x\r\n%s\r\n" % (len(data), data))
        self.wfile.write(b"0\r\n\r\n")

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


class _Server(ThreadingHTTPServer):
    request_queue_size = 1024


@contextmanager
def completing(handler=Handler, prefix="OPENAI", path="/v1"):
    """Gives the server. It answers from its `script`, or give it an `answer` of your own."""
    with _Server(("127.0.0.1", 0), handler) as server, pytest.MonkeyPatch.context() as patch:
        server.asked, server.script = [], []
        server.answer = lambda _: server.script.pop(0)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        patch.setenv(f"{prefix}_BASE_URL", f"http://127.0.0.1:{server.server_port}{path}")
        patch.setenv(f"{prefix}_API_KEY", "none")
        yield server
        server.shutdown()
