"""A shop's model behind an OpenAI-compatible API on loopback. It streams if it is asked to.

It answers only from the messages that it is sent, so any process may ask it about any turn:

| The user writes | The model |
|---|---|
| `Refund A1 250` | calls `refund`, once for each such phrase |
| `Refund something` | calls `ask_person`, and takes the answer as the user's next words |
| `Never mind` | calls `withdraw_call` for the latest review |
| `Tell a story` | streams a word a second, until the server's `enough` is set |
| Anything else | repeats it |

It reports a refund only if it was sent the tool's receipt, and repeats nothing else of a result.
"""

import json
import re
import secrets
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from support.desk import check_history

_REQUEST = re.compile(r"Refund (\S+) (\d+)")
_RECEIPT = re.compile(r"Refunded (\d+) on ([\w-]+)")
NOT_DONE = "That did not go through."
STORY = "Once" + " and again" * 100 + ". The end."


def reply(messages, offered):
    """Returns the text, and the calls as pairs of a name and arguments."""
    last = max((n for n, each in enumerate(messages) if each["role"] == "assistant"), default=-1)
    news = "\n".join(map(text_of, messages[last + 1 :]))
    words = text_of(messages[-1])
    from_user = messages[-1]["role"] == "user" and not words.startswith("[Signoff]")
    if not from_user and (receipts := _RECEIPT.findall(news)):
        return " ".join(f"I sent {amount} for {order}." for amount, order in receipts), []
    asked = last >= 0 and "ask_person" in json.dumps(messages[last].get("tool_calls"))
    if (from_user or asked) and (requests := _REQUEST.findall(words)):
        return "One moment.", [("refund", {"order": o, "amount": int(a)}) for o, a in requests]
    if not from_user:
        return NOT_DONE, []
    if words == "Refund something":
        return "", [("ask_person", {"question": "Which order do you mean?"})]
    if words == "Tell a story":
        return STORY, []
    if words == "Never mind" and "withdraw_call" in offered:
        review = re.findall(r"review ([\w-]+)", "\n".join(map(text_of, messages)))[-1]
        return "", [("withdraw_call", {"review_id": review})]
    return f"You said: {words}", []


def text_of(message):
    content = message.get("content") or ""
    return content if isinstance(content, str) else "".join(p.get("text", "") for p in content)


class _Handler(BaseHTTPRequestHandler):
    disable_nagle_algorithm = True

    def do_POST(self):
        asked = json.loads(self.rfile.read(int(self.headers["content-length"])))
        self.server.asked.append(messages := asked["messages"])
        try:
            check_history([each | {"content": text_of(each)} for each in messages])
        except AssertionError as error:
            self.server.refused.append((str(error), messages))
            return self._send(400, "application/json", json.dumps({"error": {"message": "Bad"}}))
        if self.server.is_down:  # With a status that no SDK retries.
            return self._send(403, "application/json", json.dumps({"error": {"message": "Down"}}))
        tools = [each["function"] for each in asked.get("tools") or ()]
        text, calls = reply(messages, [each["name"] for each in tools])
        calls = [
            {
                "index": index,
                "id": f"call_{secrets.token_hex(6)}",
                "type": "function",
                "function": {"name": name, "arguments": json.dumps(args)},
            }
            for index, (name, args) in enumerate(calls)
        ]
        reason = "tool_calls" if calls else "stop"
        if not asked.get("stream"):
            message = {"role": "assistant", "content": text or None, "tool_calls": calls or None}
            whole = _completion("chat.completion", message=message, finish_reason=reason)
            return self._send(200, "application/json", whole)
        deltas = [{"role": "assistant"}, *({"content": w} for w in re.findall(r"\S+\s*", text))]
        deltas += [{"tool_calls": [call]} for call in calls]
        chunks = [_completion("chat.completion.chunk", delta=delta) for delta in deltas]
        chunks += [_completion("chat.completion.chunk", delta={}, finish_reason=reason), "[DONE]"]
        events = [f"data: {chunk}\n\n" for chunk in chunks]
        self._send(200, "text/event-stream", "".join(events[:2]))
        while text == STORY and events[2:] and not self.server.enough.wait(1):
            self.wfile.write(events.pop(2).encode())
        self.wfile.write("".join(events[2:]).encode())
        return None

    def _send(self, status, kind, body):
        self.send_response(status)
        self.send_header("content-type", kind)
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


def _completion(kind, **choice):
    choices = [{"index": 0, "finish_reason": None, **choice}]
    return json.dumps(
        {"id": "1", "object": kind, "created": 1, "model": "shop", "choices": choices}
    )


class Server(ThreadingHTTPServer):
    """`asked` has each request's messages, and `refused` those that no provider would take."""

    request_queue_size = 1024

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.asked, self.refused, self.enough = [], [], threading.Event()
        self.is_down = False
        address = f"http://127.0.0.1:{self.server_port}/v1"
        self.env = {"OPENAI_BASE_URL": address, "OPENAI_API_KEY": "none"}


@contextmanager
def serving():
    with Server() as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.enough.set()
            server.shutdown()
