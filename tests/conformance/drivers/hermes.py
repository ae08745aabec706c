import json
import os
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

# Without a length, Hermes looks the model up on the internet. It would also describe the machine
# and the repository in its prompt, and install programs that it misses.
SETTINGS = """
model: {context_length: 100000}
agent: {environment_probe: false, coding_context: "off"}
security: {tirith_enabled: false, allow_lazy_installs: false}
"""
(home := Path.home() / ".hermes").mkdir(exist_ok=True)
(home / "config.yaml").write_text(SETTINGS)
os.environ["HERMES_CONCURRENT_TOOL_TIMEOUT_S"] = "0"

import openai.resources.chat  # noqa: E402, F401  Else each fork imports it, which takes seconds.
from pydantic import TypeAdapter  # noqa: E402
from run_agent import AIAgent  # noqa: E402
from tools.registry import registry  # noqa: E402

from signoff.adapters.hermes import gate  # noqa: E402

from conformance.world import words  # noqa: E402


def provider(reply):
    """A chat-completions server. `reply` makes of a request `(text, calls, reasoning, ending)`."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            if not self.path.endswith("/chat/completions"):
                return self.send_error(404)
            try:
                kind, text = completion(*reply(body), body.get("stream"))
            except RuntimeError as error:  # A status that Hermes does not try again.
                return self.send_error(400, explain=str(error))
            self.send_response(200)
            self.send_header("Content-Type", kind)
            self.end_headers()
            return self.wfile.write(text.encode())

        def log_message(self, *_):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"http://127.0.0.1:{server.server_port}"


def completion(text, calls, reasoning, ending, streams):
    made = [
        {"index": n, "id": id, "function": {"name": tool, "arguments": json.dumps(args)}}
        | {"type": "function"}
        for n, (id, tool, args) in enumerate(calls)
    ]
    end = {"index": 0, "finish_reason": ending or ("tool_calls" if calls else "stop")}
    if not streams:
        message = {"role": "assistant", "content": text, "tool_calls": made or None}
        return "application/json", json.dumps({"choices": [end | {"message": message}]})
    deltas = [{"reasoning_content": reasoning}] * bool(reasoning)
    deltas += [{"content": piece} for piece in words(text or "")]
    deltas += [{"tool_calls": made}] * bool(made)
    choices = [*({"index": 0, "delta": each} for each in deltas), end | {"delta": {}}]
    return "text/event-stream", "".join(
        f"data: {json.dumps({'choices': [each]})}\n\n" for each in choices
    )


def register(function, name=None):
    schema = {"description": function.__doc__, "parameters": TypeAdapter(function).json_schema()}
    name = name or function.__name__
    registry.register(name, "shop", schema, lambda args, **_: function(**args), override=True)


def hermes(reply, toolsets=("shop",), **more):
    return AIAgent(
        base_url=provider(reply),
        api_key="none",
        model="scripted",
        enabled_toolsets=list(toolsets),
        tool_delay=0,
        skip_context_files=True,
        skip_memory=True,
        **{"quiet_mode": True} | more,
    )


def told(message):
    """An error is a JSON object here."""
    text = message.get("content") or ""
    if isinstance(text, list):
        return "".join(part.get("text", "") for part in text)
    if not text.startswith('{"error"'):
        return text
    error, end = json.JSONDecoder().raw_decode(text)
    return error["error"] + text[end:]


class Driver:
    def __init__(self, world):
        self.world, self.history = world, []

        def billing(request: str) -> str:
            """Ask the billing agent."""
            return self.build("billing").run_conversation(request)["final_response"]

        for each in [*world.tools, billing]:
            register(each)
        self.agent = self.build("support", conversation="chat-1")

    def plain(self, name, toolsets=("shop",), **more):
        def reply(body):
            world = self.world
            said = world.reply(name, [(each["role"], told(each)) for each in body["messages"]])
            if isinstance(said, str):
                return said, [], None, None
            return world.says, said, world.thinks, world.ending

        return hermes(reply, toolsets, **more)

    def build(self, name, **about):
        gate(self.world.so, agent := self.plain(name), name, about=about, **self.world.options)
        return agent

    def start(self, text, conversation, **more):
        result = self.agent.run_conversation(text, conversation_history=self.history, **more)
        self.history = result["messages"]
        return result["final_response"]

    def stream(self, text, conversation):
        show = self.world.show
        self.agent.tool_progress_callback = lambda *args, **more: show([args, more])
        self.agent.tool_complete_callback = lambda *args: show(args)
        # Hermes begins the text that follows a call with a blank line.
        answer = self.start(text, conversation, stream_callback=lambda e: show(e, e.lstrip("\n")))
        show(self.history)
        return answer
