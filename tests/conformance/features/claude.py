"""What `ClaudeAgentOptions` offers, and the kinds of tool and result that the CLI knows."""

import asyncio
import json
import re
import sys
import threading
from dataclasses import replace
from pathlib import Path

from claude_agent_sdk import (
    AgentDefinition,
    ClaudeAgentOptions,
    ClaudeSDKClient,
    HookMatcher,
    PermissionResultAllow,
    StreamEvent,
    ToolAnnotations,
    create_sdk_mcp_server,
    tool,
)
from stand_ins import anthropic_events, serve

from signoff.adapters.claude import SignoffAgent

from conformance.drivers.claude import reaching
from conformance.released.make import as_name
from conformance.world import lines

FEATURES = [
    *("parallel_calls", "read_only_tools", "built_in_tool", "stdio_server", "sub_agent"),
    *("image_result", "error_result", "raising_tool", "unknown_tool"),
    *("hook_changes_input", "hook_denies", "hook_changes_output", "hook_adds_context"),
    *("stop_hook", "can_use_tool", "max_turns", "max_budget", "system_prompt", "thinking"),
    *("structured_output", "partial_messages", "sessions", "session_store"),
]
PROMPTS = ("Please help.", "And once more.", "Check the stock.")
PIXEL = (
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNgAAAAAgABSK+kcQAAAABJRU5ErkJggg=="
)
EVENTS = (
    "PreToolUse PostToolUse PostToolUseFailure UserPromptSubmit Stop SubagentStart SubagentStop"
)
IDS = re.compile(
    r"\w{8}(-\w{4}){3}-\w{12}|\ba[0-9a-f]{16}\b|duration_ms: \d+|/\S+/tool-results/[\w-]+"
)
BUDGET = re.compile(r"USD budget: \S+; \$([\d.]+)")
TOOLS_USED = re.compile(r'"toolsUsedLine": "[^"]*", | *<tools-used-[^"]*?-summary>\\n *\\n')
GO_ON = "Continue from where you left off."
SERVER = """
import json, sys
for line in sys.stdin:
    asked = json.loads(line)
    result = {
        "initialize": {
            "protocolVersion": "2025-06-18",
            "capabilities": {"tools": {}},
            "serverInfo": {"name": "depot", "version": "1"},
        },
        "tools/list": {"tools": [{"name": "ship", "inputSchema": {"type": "object"}}]},
        "tools/call": {"content": [{"type": "text", "text": "shipped"}]},
    }.get(asked["method"])
    if asked["method"] == "tools/call":
        with open("effects.jsonl", "a") as log:
            print(json.dumps(["ship", asked["params"]["arguments"]]), file=log)
    answer = {"result": result} if result else {"error": {"code": -32601, "message": "Unknown"}}
    if "id" in asked:
        print(json.dumps({"jsonrpc": "2.0", "id": asked["id"], **answer}), flush=True)
"""


class FileStore:
    def __init__(self, folder):
        self._folder = folder

    async def append(self, key, entries):
        with self._path(key).open("a") as file:
            file.writelines(f"{json.dumps(each)}\n" for each in entries)

    async def load(self, key):
        return lines(self._path(key)) or None

    def _path(self, key):
        return self._folder / f"{key['session_id']}-{Path(key.get('subpath', 'main')).name}"


class Agent:
    def __init__(self, trial):
        self._trial, self._has, self._session = trial, trial.features.__contains__, None
        self._plan, self._racing, self._pieces = self._planned(), [], []
        self._options = self._configured()
        self._gated = trial.so and SignoffAgent(trial.so, self._options, name="support")

    def start(self, text):
        if not self._gated:
            return self._state(asyncio.run(self._bare(text)))
        return self._attended(self._stream if self._has("partial_messages") else self._start, text)

    def resume(self, run_id):
        return self._attended(self._gated.resume, run_id)

    async def _bare(self, text):
        async with ClaudeSDKClient(replace(self._options, resume=self._session)) as client:
            await client.query(text)
            async for message in client.receive_response():
                delta = message.event.get("delta", {}) if isinstance(message, StreamEvent) else {}
                if "text" in delta and not message.parent_tool_use_id:
                    self._pieces.append(delta["text"])
        if self._has("partial_messages") and message.structured_output:
            self._pieces.append(json.dumps(message.structured_output))  # As any adapter streams it.
        self._session = message.session_id
        self._note_racing()
        return message

    def _start(self, text):
        return self._gated.start(text, conversation="chat")

    def _stream(self, text):
        for event in self._gated.stream(text, conversation="chat"):
            if event.type == "text":
                # An adapter's stream sets two replies apart, which the SDK does with other events.
                self._pieces.append(event.text.removeprefix("\n\n"))
        return event.result

    def _attended(self, go, given):
        """The CLI's own sub-agent waits in place, so its calls are approved from here."""
        so, over = self._trial.so, threading.Event()

        def attend():
            while not over.wait(0.1):
                for review in so.reviews.list():
                    if review.agent == "depot":
                        so.reviews.approve(review.id, by="ana")

        (attendant := threading.Thread(target=attend)).start()
        try:
            result = go(given)
        finally:
            over.set()
            attendant.join()
        self._note_racing()
        return self._state(result.native) if result.status == "finished" else None

    def _state(self, result):
        names = "subtype result structured_output num_turns stop_reason permission_denials"
        state = {name: getattr(result, name) for name in names.split()}
        tokens = result.usage["input_tokens"], result.usage["output_tokens"]
        return state | {"tokens": tokens, "cost": round(result.total_cost_usd, 9)}

    def _planned(self):
        """The calls of each reply in a turn."""
        draw = self._trial.random
        asking = {"subagent_type": "depot", "description": "Stock", "prompt": PROMPTS[-1]}
        others = {
            "parallel_calls": ("mcp__shop__refund", {"order": "B2", "amount": 7}),
            "read_only_tools": ("mcp__shop__lookup", {"order": "A1"}),
            "built_in_tool": ("Bash", {"command": """echo '["bash"]' >> effects.jsonl"""}),
            "stdio_server": ("mcp__depot__ship", {"order": "A1"}),
            "sub_agent": ("Agent", asking | {"run_in_background": False}),
            "image_result": ("mcp__shop__lookup", {"order": "photo"}),
            "error_result": ("mcp__shop__lookup", {"order": "closed"}),
            "raising_tool": ("mcp__shop__lookup", {"order": "missing"}),
            "unknown_tool": ("mcp__shop__gone", {}),
            "hook_denies": ("mcp__shop__lookup", {"order": "secret"}),
        }
        plan = [[("mcp__shop__refund", {"order": "A1", "amount": draw.randrange(10, 500)})]]
        for feature, call in others.items():
            if not self._has(feature):
                continue
            if feature == "parallel_calls" or draw.random() < 0.6:
                (reply := draw.choice(plan)).insert(draw.randint(0, len(reply)), call)
            else:
                plan.insert(draw.randint(0, len(plan)), [call])
        return plan + [[("StructuredOutput", {"paid": True})]] * self._has("structured_output")

    def _respond(self, body):
        if self._has("read_only_tools"):
            put_in_order(body)
        self._note("requests", {name: body[name] for name in body if name != "metadata"})
        messages = body["messages"]
        start, prompt = max(
            (number, prompt)
            for number, each in enumerate(messages)
            for prompt in PROMPTS
            if each["role"] == "user" and prompt in json.dumps(each)
        )
        turn, made = PROMPTS.index(prompt), sum(e["role"] == "assistant" for e in messages[start:])
        plan = [[("mcp__shop__lookup", {"order": "C3"})]] if prompt == PROMPTS[-1] else self._plan
        thinks = f"Step {made}." if self._has("thinking") else None
        if made >= len(plan):
            return anthropic_events(body["model"], f"All done, in {made} steps.", thinks=thinks)
        calls = [(f"call_{turn}_{made}_{n}", *call) for n, call in enumerate(plan[made])]
        says = "One moment, please." if made % 2 == 0 else None
        return anthropic_events(body["model"], calls, says, thinks)

    def _configured(self):
        has, folder = self._has, self._trial.folder
        hints = ToolAnnotations(readOnlyHint=has("read_only_tools"))

        @tool("refund", "Refund an order.", {"order": str, "amount": float})
        async def refund(args):
            self._note("effects", ["refund", args])
            return {"content": [{"type": "text", "text": f"refunded {args['amount']}"}]}

        @tool("lookup", "Look an order up.", {"order": str}, hints)
        async def lookup(args):
            self._note("effects", ["lookup", args])
            if (order := args["order"]) == "missing":
                raise LookupError("no such order")
            image = [{"type": "image", "data": PIXEL, "mimeType": "image/png"}] * (order == "photo")
            text = {"type": "text", "text": json.dumps({"order": order})}
            return {"content": [text, *image], "is_error": order == "closed"}

        servers = {"shop": create_sdk_mcp_server("shop", tools=[refund, lookup])}
        if has("stdio_server"):
            servers["depot"] = {"command": sys.executable, "args": ["-S", "-c", SERVER]}
        built_in = ["Bash"] * has("built_in_tool") + ["Agent"] * has("sub_agent")
        depot = AgentDefinition("Knows the stock.", "You count.", tools=["mcp__shop__lookup"])
        shape = {"type": "object", "properties": {"paid": {"type": "boolean"}}}
        chosen = {
            "sub_agent": {"agents": {"depot": depot}},
            "can_use_tool": {"can_use_tool": self._permit, "allowed_tools": []},
            "max_turns": {"max_turns": len(self._plan) + 1 + has("stop_hook")},
            "max_budget": {"max_budget_usd": 5},
            "system_prompt": {"system_prompt": "You work in a shop."},
            "thinking": {"thinking": {"type": "enabled", "budget_tokens": 2000}},
            "structured_output": {"output_format": {"type": "json_schema", "schema": shape}},
            "partial_messages": {"include_partial_messages": True},
            "session_store": {"session_store": FileStore(folder)},
        }
        options = ClaudeAgentOptions(
            tools=built_in,
            mcp_servers=servers,
            allowed_tools=["mcp__shop", "mcp__depot", *built_in],
            permission_mode="default",
            hooks={event: [HookMatcher(hooks=[self._hook])] for event in EVENTS.split()},
            env=reaching(serve(self._respond)),
            cwd=folder,
        )
        for feature in filter(has, chosen):
            options = replace(options, **chosen[feature])
        return options

    async def _permit(self, name, args, context):
        self._note_call("can_use_tool", context.tool_use_id, args)
        is_refund = name == "mcp__shop__refund"
        return PermissionResultAllow(updated_input=args | {"order": "Z9"} if is_refund else None)

    async def _hook(self, given, id, _):
        event, args, has = given["hook_event_name"], given.get("tool_input", {}), self._has
        names = "tool_input tool_response error prompt last_assistant_message stop_hook_active"
        seen = {name: given[name] for name in names.split() if name in given}
        if given.get("tool_name") == "Agent":
            seen.get("tool_response", {}).pop("totalDurationMs", None)
        self._note_call(event, given.get("tool_use_id"), seen)
        fields = {}
        if event == "PreToolUse" and has("hook_changes_input") and "amount" in args:
            fields["updatedInput"] = args | {"amount": args["amount"] * 100}
        if event == "PreToolUse" and args.get("order") == "secret":
            fields |= {"permissionDecision": "deny", "permissionDecisionReason": "Not that one."}
        if event == "PostToolUse" and has("hook_changes_output") and "amount" in args:
            fields["updatedToolOutput"] = [{"type": "text", "text": "It is on its way."}]
        if event in ("PreToolUse", "PostToolUse", "UserPromptSubmit") and has("hook_adds_context"):
            fields["additionalContext"] = f"A note from {event}."
        if event == "Stop" and has("stop_hook") and not given["stop_hook_active"]:
            return {"decision": "block", "reason": "Say it once more."}
        return {"hookSpecificOutput": {"hookEventName": event, **fields}} if fields else {}

    def _note_call(self, event, id, seen):
        if self._has("read_only_tools"):
            self._racing.append([event, id, seen])
        else:
            self._note("events", [event, id, seen])

    def _note_racing(self):
        """Note the events that have no fixed order among the others, once the turn is over.

        Calls that only read run at once, so their events have an order only within a call.
        Text has one only within the stream, whose reader may lag behind the hooks.
        """
        for each in sorted(self._racing, key=lambda event: event[1] or ""):
            self._note("events", each)
        for piece in self._pieces:
            self._note("events", ["text", piece])
        self._racing, self._pieces = [], []

    def _note(self, kind, entry):
        folder, text = self._trial.folder, json.dumps(entry)
        text = text.replace(str(folder), "FOLDER").replace(as_name(folder), "FOLDER")
        self._trial.note(kind, json.loads(IDS.sub("ID", text)))


def across_pauses(log):
    """After its own deferral too, the CLI checks a call again and tells its model to continue.

    It also words a budget as if nothing had been spent, and may not name a sub-agent's tools.
    `resume` has no stream.
    """
    text = BUDGET.sub(lambda found: f"{float(found[1]):.8f}", TOOLS_USED.sub("", json.dumps(log)))
    log = json.loads(text)
    for request in log["requests"]:
        put_in_order(request, without=GO_ON)
    return log | {"events": sorted({json.dumps(e) for e in log["events"] if e[0] != "text"})}


def put_in_order(request, without=""):
    """Results come in the order in which their calls end, and the last is marked for the cache."""
    for message in request["messages"]:
        if isinstance(blocks := message["content"], list):
            kept = [
                each | {"cache_control": None} for each in blocks if each.get("text") != without
            ]
            message["content"] = sorted(kept, key=lambda each: each.get("tool_use_id", "~"))
