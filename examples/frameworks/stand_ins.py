"""Models on loopback, for the frameworks that can reach one only over HTTP.

`reply` gets the messages as `(role, text)`, and returns text or calls as `(id, tool, args)`.
"""

import json
import re
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def one_refund(tool):
    """Asks for one refund, and repeats the result."""

    def reply(messages):
        results = [text for role, text in messages if role == "tool"]
        return results[-1] if results else [("call_1", tool, {"order": "A1", "amount": 250})]

    return reply


def serve(respond):
    """Returns the address. `respond` makes server-sent events of a request's body."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            if not self.path.split("?")[0].endswith(("/messages", "/chat/completions")):
                return self.send_error(404)
            try:
                events = "".join(
                    f"event: {each.get('type', 'message')}\ndata: {json.dumps(each)}\n\n"
                    for each in respond(body)
                )
            except RuntimeError as error:  # A status that clients do not try again.
                return self.send_error(400, explain=str(error))
            self.send_response(200)
            self.send_header("Content-Type", "text/event-stream")
            self.end_headers()
            return self.wfile.write(events.encode())

        def log_message(self, *_):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"http://127.0.0.1:{server.server_port}"


def chat_completions(reply, ending=lambda: None):
    def respond(body):
        said = reply([(each["role"], _text(each.get("content"))) for each in body["messages"]])
        delta = {"role": "assistant", "content": said}
        if not isinstance(said, str):
            delta["content"], delta["tool_calls"] = None, [
                {"index": n, "id": id, "function": {"name": tool, "arguments": json.dumps(args)}}
                for n, (id, tool, args) in enumerate(said)
            ]  # fmt: skip
        end = ending() or ("stop" if isinstance(said, str) else "tool_calls")
        yield {"choices": [{"index": 0, "delta": delta, "finish_reason": end}]}

    return serve(respond)


def anthropic_messages(reply):
    def respond(body):
        messages = [("system", _text(body.get("system")))]
        for message in body["messages"]:
            content = message["content"]
            for block in [{"text": content}] if isinstance(content, str) else content:
                if "tool_use_id" in block:
                    messages.append(("tool", _text(block["content"])))
                elif "text" in block:
                    messages.append((message["role"], block["text"]))
        yield from anthropic_events(body["model"], reply(messages))

    return serve(respond)


def anthropic_events(model, said, says=None, thinks=None, ending=None):
    """`says` is the text beside the calls, and `thinks` the reasoning before it."""
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{uuid.uuid4().hex}", "role": "assistant", "model": model}
    yield {"type": "message_start", "message": message | {"content": [], "usage": usage}}
    text, calls = (said, []) if isinstance(said, str) else (says, said)
    blocks = []
    if thinks:
        deltas = [_delta("thinking", thinking=thinks), _delta("signature", signature="none")]
        blocks.append(({"type": "thinking", "thinking": "", "signature": ""}, deltas))
    if text is not None:
        deltas = [_delta("text", text=word) for word in re.findall(r"\s*\S+\s*", text)]
        blocks.append(({"type": "text", "text": ""}, deltas))
    for id, tool, args in calls:
        deltas = [_delta("input_json", partial_json=json.dumps(args))]
        blocks.append(({"type": "tool_use", "id": id, "name": tool, "input": {}}, deltas))
    for index, (block, deltas) in enumerate(blocks):
        yield {"type": "content_block_start", "index": index, "content_block": block}
        yield from ({"type": "content_block_delta", "index": index, "delta": e} for e in deltas)
        yield {"type": "content_block_stop", "index": index}
    end = ending or ("tool_use" if calls else "end_turn")
    yield {"type": "message_delta", "delta": {"stop_reason": end}, "usage": usage}
    yield {"type": "message_stop"}


def _delta(kind, **fields):
    return {"type": f"{kind}_delta", **fields}


def _text(content):
    is_blocks = isinstance(content, list)
    return "".join(each.get("text", "") for each in content) if is_blocks else content or ""
