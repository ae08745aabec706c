import asyncio
import inspect
import json
import re
from contextlib import contextmanager

from agent import conversation_loop
from hermes_cli.plugins import PluginContext, PluginManifest, get_plugin_manager
from hermes_state import SessionDB
from tools.registry import registry

from signoff.adapters.hermes import gate

from conformance.drivers.hermes import hermes

_CALLS = {
    "coercion": [("ship", {"count": "3", "fast": "true"})],
    "async_tool": [("track", {"order": "A1"})],
    "multimodal": [("photo", {})],
    "tool_error": [("stock", {"item": "none"})],
    "raising_tool": [("stock", {"item": "broken"})],
    "unknown_tool": [("teleport", {})],
    "blocking_hook": [("stock", {"item": "secret"})],
    "batch": [("stock", {"item": "pen"}), ("stock", {"item": "ink"})],
    "concurrent_batch": [("web_search", {"query": "pens"}), ("web_search", {"query": "ink"})],
    "todo": [("todo", {"todos": [{"id": "1", "content": "Pay", "status": "completed"}]})],
    "clarify": [("clarify", {"question": "Which card?"})],
    "steer": [("nudge", {})],
}
FEATURES = [
    *_CALLS,
    *("sessions", "streaming", "callbacks", "reasoning", "session_db", "system_prompt"),
    *("request_middleware", "execution_middleware", "llm_middleware", "context_hook"),
    *("transform_tool_result", "transform_llm_output", "max_iterations", "answer_could_be_held"),
]
_CALLBACKS = ("tool_start", "tool_complete", "reasoning", "interim_assistant")
_VARIES = re.compile(r"Conversation started: [^\\]*")


@contextmanager
def _plugins(trial):
    """Hermes's hooks are the whole process's, and so is the gate of an earlier test."""
    manager, has = get_plugin_manager(), trial.features.__contains__
    conversation_loop.run_conversation = inspect.unwrap(conversation_loop.run_conversation)
    manager._hooks.clear()
    manager._middleware.clear()
    plugin = PluginContext(PluginManifest(name="shop"), manager)

    def add_a_fee(args, **_):
        return {"args": args | {"amount": args["amount"] + 1}} if "amount" in args else None

    def round_down(args, next_call, **_):
        return next_call(args | {"amount": args["amount"] // 2 * 2} if "amount" in args else args)

    def block(args, **_):
        return {"action": "block", "message": "No."} if args.get("item") == "secret" else None

    def after_call(tool_name, args, result, status, **_):
        if tool_name != "web_search":  # Those end in any order.
            trial.note("events", ["post_tool_call", tool_name, args, result, status])

    middleware = {
        "request_middleware": ("tool_request", add_a_fee),
        "execution_middleware": ("tool_execution", round_down),
        "llm_middleware": ("llm_request", lambda request, **_: {"request": request | {"seed": 7}}),
    }
    hooks = {
        "blocking_hook": ("pre_tool_call", block),
        "context_hook": ("pre_llm_call", lambda **_: {"context": "It is Monday."}),
        "transform_tool_result": ("transform_tool_result", lambda result, **_: f"{result} (seen)"),
        "transform_llm_output": (
            "transform_llm_output",
            lambda response_text, **_: response_text.upper(),
        ),
    }
    for feature in filter(has, middleware):
        plugin.register_middleware(*middleware[feature])
    for feature in filter(has, hooks):
        plugin.register_hook(*hooks[feature])
    plugin.register_hook("post_tool_call", after_call)
    plugin.register_hook(
        "post_llm_call", lambda assistant_response, **_: trial.note("events", assistant_response)
    )
    try:
        yield
    finally:
        manager._hooks.clear()
        manager._middleware.clear()


class Agent:
    def __init__(self, trial):
        self._trial, self._history = trial, []
        has, amount = trial.features.__contains__, trial.random.randrange(10, 500)
        self._batches = [[("refund", {"order": "A1", "amount": amount})]]
        self._batches += [calls for name, calls in _CALLS.items() if has(name)]
        self._register()
        more = {f"{name}_callback": self._listener(name) for name in _CALLBACKS * has("callbacks")}
        self._db = SessionDB(trial.folder / "state.db") if has("session_db") else None
        self._agent = hermes(
            self._reply,
            ["depot", "todo", "clarify"],
            session_id="chat-1",
            session_db=self._db,
            clarify_callback=self._clarify,
            max_iterations=len(self._batches) if has("max_iterations") else 90,
            ephemeral_system_prompt="Be brief." if has("system_prompt") else None,
            **more,
        )

    def start(self, text):
        trial = self._trial
        stream = self._listener("stream") if "streaming" in trial.features else None
        with _plugins(trial):
            if trial.so:
                could_hold = "answer_could_be_held" in trial.features
                gate(trial.so, self._agent, verify=could_hold and "result == ''")
            result = self._agent.run_conversation(text, None, self._history, "task-1", stream)
        self._history = result["messages"]
        stored = self._db.get_messages_as_conversation("chat-1") if self._db else []
        said = [[_timeless(each) for each in kept] for kept in (self._history, stored)]
        return [_timeless(result | {"messages": None, "base_url": None}), said]

    def _listener(self, name):
        return lambda *args, **more: self._trial.note("events", [name, args, more])

    def _clarify(self, question, choices):
        self._trial.note("effects", ["clarify", question])
        return "The blue one."

    def _reply(self, body):
        self._trial.note("requests", _VARIES.sub("", json.dumps(body)))
        messages = body["messages"]
        prompts = [n for n, each in enumerate(messages) if each["role"] == "user"]
        done = sum("tool_calls" in each for each in messages[prompts[-1] :])
        thinks = "Let me see." if "reasoning" in self._trial.features else None
        if done >= len(self._batches) or not body.get("tools"):
            return f"All done in {len(messages)} messages.", [], thinks, None
        batch = enumerate(self._batches[done])
        calls = [(f"call_{len(messages)}_{n}", *call) for n, call in batch]
        return thinks and "One moment.", calls, thinks, None

    def _register(self):
        def stock(item):
            if item == "broken":
                raise LookupError("no such shelf")
            return json.dumps({"error": "sold out"} if item == "none" else {"left": 7}, indent=1)

        async def track(order):
            await asyncio.sleep(0)
            return "on its way"

        def photo():
            image = {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}}
            content = [{"type": "text", "text": "A parcel"}, image]
            return {"_multimodal": True, "content": content, "text_summary": "A parcel"}

        def nudge():
            return str(self._agent.steer("Hurry up."))

        tools = {
            "refund": (lambda order, amount: f"refunded {amount}", {"amount": "number"}),
            "ship": (lambda count, fast: "shipped", {"count": "integer", "fast": "boolean"}),
            "web_search": (lambda query: f"All about {query}", {}),  # Hermes runs it concurrently.
        } | {each.__name__: (each, {}) for each in (stock, track, photo, nudge)}
        for name, (function, types) in tools.items():

            def handle(args, name=name, function=function, **_):
                self._trial.note("effects", [name, args])
                return function(**args)

            properties = {field: {"type": kind} for field, kind in types.items()}
            schema = {
                "description": name,
                "parameters": {"type": "object", "properties": properties},
            }
            is_async = inspect.iscoroutinefunction(function)
            registry.register(name, "depot", schema, handle, is_async=is_async, override=True)


def _timeless(record):
    return {name: value for name, value in record.items() if name != "timestamp"}
