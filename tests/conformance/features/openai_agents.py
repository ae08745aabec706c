"""Agents of the OpenAI Agents SDK, from the chapters of its manual."""

import asyncio
import json
from dataclasses import dataclass, field
from typing import Annotated

import agents
from agents import RunContextWrapper, ToolGuardrailFunctionOutput, Usage, function_tool
from agents.extensions.handoff_filters import remove_all_tools
from agents.mcp import MCPServer
from agents.testing import ModelStep, ScriptedModel, assistant_message, function_call
from mcp import types
from openai.types import responses
from pydantic import AfterValidator, BaseModel

from signoff.adapters._values import as_text
from signoff.adapters.openai_agents import SignoffAgent

FEATURES = [
    *("image", "typed_result", "custom_data", "failure", "timeout", "coercion", "misfit"),
    *("validator", "unknown_tool", "mcp", "shell", "patch", "custom_tool", "namespace"),
    *("context", "instructions", "is_enabled", "tool_choice", "input_filter", "concurrency"),
    *("run_hooks", "agent_hooks", "guardrails", "tool_guardrails", "max_turns"),
    *("as_tool", "on_stream", "handoff", "handoff_filter", "nested_history"),
    *("extractor", "handoff_guardrails", "output_schema", "reasoning"),
    *("stop_at_tool", "structured", "streaming", "sessions", "sdk_session"),
]
CLASHES = [
    ("max_turns", "stop_at_tool"),
    ("stop_at_tool", "structured"),
    *(("streaming", tool) for tool in ("shell", "custom_tool")),  # The scripted model cannot.
    ("handoff_filter", "nested_history"),
]
_HANDOFFS = {"handoff", "handoff_filter", "nested_history", "handoff_guardrails"}
_TELL_ORDER = {"run_hooks", "agent_hooks", "tool_guardrails", "on_stream", "extractor"}


class Receipt(BaseModel):
    total: int


class Request(BaseModel):
    input: str


@dataclass
class Desk:
    cards: list[str] = field(default_factory=list)
    handed: str = ""


class Hooks:
    """For a run or an agent, whose hooks differ only in their names."""

    def __init__(self, trial):
        self.trial = trial

    def __getattribute__(self, name):
        if not name.startswith("on_"):
            return object.__getattribute__(self, name)

        async def note(context, *given, **named):
            shown = [_shown(each) for each in (*given, *named.values())]
            self.trial.note("events", [type(self).__name__, name, *shown])

        return note


class OfRun(Hooks, agents.RunHooks):
    pass


class OfAgent(Hooks, agents.AgentHooks):
    pass


class Server(MCPServer):
    name = "stock"

    def __init__(self, trial):
        super().__init__()
        self._trial = trial

    async def list_tools(self, *_):
        shape = {"type": "object", "properties": {"sku": {"type": "string"}}}
        return [types.Tool(name="stock", inputSchema=shape)]

    async def call_tool(self, name, arguments, meta=None):
        self._trial.note("effects", [name, arguments])
        return types.CallToolResult(content=[types.TextContent(type="text", text="3 left")])

    connect = cleanup = list_prompts = get_prompt = None


class Agent:
    def __init__(self, trial):
        self.trial, self.has = trial, trial.features.__contains__
        self.amount, self.history = trial.random.randrange(1, 900), []
        tools, calls = self.tools()
        pay = self.call("refund", order="A1", amount=self.amount)
        cut = trial.random.randrange(len(calls) + 1)
        plan = [each for each in (calls[:cut], [*calls[cut:], pay]) if each]
        if trial.features & _TELL_ORDER:  # Calls that run side by side end in any order.
            plan = [[each] for each in (*calls, pay)]
        if trial.features & _HANDOFFS:
            last = self.agent("billing", [self.refund()], [[pay]], is_last=True)
            plan.append([self.call("transfer_to_billing", why="money")])
            self.plain = self.agent("support", tools, plan, handoffs=[self.handoff(last)])
        else:
            self.plain = self.agent("support", tools, plan, is_last=True)
        self.turns = len(plan) + bool(trial.features & _HANDOFFS)
        self.gated = trial.so and SignoffAgent(trial.so, self.plain, run_options=self.options)

    def start(self, text):
        return asyncio.run(self.through_gate(text) if self.gated else self.bare(text))

    def resume(self, run_id):
        return self.state(self.gated.resume(run_id).native)

    async def bare(self, text):
        options = self.options()
        given = [*self.history, {"content": text, "role": "user"}] if self.history else text
        if self.has("streaming"):
            result = agents.Runner.run_streamed(self.plain, given, **options)
            raw = [e.data async for e in result.stream_events() if e.type == "raw_response_event"]
            self.read([each.delta for each in raw if each.type == "response.output_text.delta"])
        else:
            result = await agents.Runner.run(self.plain, given, **options)
        self.history = [] if self.has("sdk_session") else result.to_input_list()
        return await asyncio.to_thread(self.state, result)

    async def through_gate(self, text):
        if not self.has("streaming"):
            result = await self.gated.astart(text, conversation="chat")
        else:
            events = [each async for each in self.gated.astream(text, conversation="chat")]
            pieces, result = [e.text for e in events if e.type == "text"], events[-1].result
            if result.native and (self.has("stop_at_tool") or self.has("max_turns")):
                # An answer that is not the model's text comes as text too.
                assert pieces.pop() == as_text(result.output)
            self.read(pieces)
        return await asyncio.to_thread(self.state, result.native)

    def read(self, pieces):
        """Noted after the turn, as a stream's reader keeps no pace with the hooks."""
        self.trial.note("events", ["text", pieces])

    def state(self, result):
        if result is None:
            return None
        usage, session = result.context_wrapper.usage, self.options().get("session")
        return {
            "output": repr(result.final_output),
            "agent": result.last_agent.name,
            "history": result.to_input_list(),
            "items": [
                (e.type, e.agent.name, getattr(e, "custom_data", 0)) for e in result.new_items
            ],
            "replies": len(result.raw_responses),
            "usage": [usage.requests, usage.total_tokens],
            "context": result.context_wrapper.context,
            "session": session and asyncio.run(session.get_items()),
        }

    def options(self, run=None):
        has, config, options = self.has, {"tool_not_found_behavior": "return_error_to_model"}, {}
        if has("input_filter"):
            config["call_model_input_filter"] = lambda data: agents.run_config.ModelInputData(
                data.model_data.input, f"{data.model_data.instructions} Be brief."
            )
        if has("concurrency"):
            config["tool_execution"] = agents.ToolExecutionConfig(max_function_tool_concurrency=1)
        if has("run_hooks"):
            options["hooks"] = OfRun(self.trial)
        if has("max_turns"):
            last = Receipt(total=0) if has("structured") else "Out of turns."
            options |= {"max_turns": self.turns, "error_handlers": {"max_turns": lambda _: last}}
        if has("sdk_session"):
            options["session"] = agents.SQLiteSession("chat", self.trial.folder / "session.db")
        config["run_handoff_input_guardrails"] = has("handoff_guardrails")
        config["nest_handoff_history"] = has("nested_history")
        return {"max_turns": 40} | options | {"context": Desk(), "run_config": config}

    def agent(self, name, tools, plan, is_last=False, **more):
        has, note = self.has, self.trial.note

        def allow(*given):
            note("events", ["guardrail", given[1].name, given[2]])
            return agents.GuardrailFunctionOutput(None, False)

        if has("instructions"):
            more["instructions"] = lambda ctx, agent: f"You are {agent.name}. {ctx.context}"
        if has("tool_choice"):
            more["model_settings"] = agents.ModelSettings(tool_choice="required")
        if has("agent_hooks"):
            more["hooks"] = OfAgent(self.trial)
        if has("guardrails") or has("handoff_guardrails"):
            more["input_guardrails"] = [agents.InputGuardrail(allow, "in")]
            more["output_guardrails"] = [agents.OutputGuardrail(allow, "out")]
        if has("mcp") and name == "support":
            more["mcp_servers"] = [Server(self.trial)]
        if is_last and has("stop_at_tool"):
            more["tool_use_behavior"] = {"stop_at_tool_names": ["refund"]}
        if is_last and has("structured"):
            more["output_type"] = Receipt
        answer = '{"total": 7}' if "output_type" in more else f"{name} is done."
        return agents.Agent(name, model=self.model(name, plan, answer), tools=tools, **more)

    def model(self, name, plan, answer):
        def respond(call):
            settings, offered = call.model_settings, [*call.tools, *call.handoffs]
            about = [call.system_instructions, settings.tool_choice, call.streamed and "streamed"]
            self.trial.note("requests", [name, *about, list(map(_shown, offered)), call.input])
            turn = "2" if "once more" in str(call.input) else "1"
            for number, batch in enumerate(plan):
                if (id := f"{name}_{turn}_{number}_") not in str(call.input):
                    output = [make(f"{id}{index}") for index, make in enumerate(batch)]
                    break
            else:
                output = [assistant_message(answer, item_id=f"{name}_{turn}")]
            if self.has("reasoning"):
                summary = [{"type": "summary_text", "text": "Let me see."}]
                thought = {"type": "reasoning", "id": f"rs_{len(call.input)}", "summary": summary}
                output.insert(0, responses.ResponseReasoningItem(**thought))
            return ModelStep(output, usage=Usage(requests=1, input_tokens=7, total_tokens=7))

        return ScriptedModel([ModelStep.respond(respond)] * 60)

    def call(self, tool, namespace=None, **args):
        return lambda id: function_call(tool, args, call_id=id, namespace=namespace)

    def handoff(self, target):
        def on_handoff(ctx, given):
            self.trial.note("effects", ["handoff", given.why])
            ctx.context.handed = given.why

        class Why(BaseModel):
            why: str

        cut = remove_all_tools if self.has("handoff_filter") else None
        return agents.handoff(target, on_handoff=on_handoff, input_type=Why, input_filter=cut)

    def refund(self):
        def check(data):
            self.trial.note("events", ["tool guardrail", type(data).__name__])
            return ToolGuardrailFunctionOutput.allow()

        def refund(ctx: RunContextWrapper, order: str, amount: int, fee: int = 0) -> str:
            self.trial.note("effects", ["refund", order, amount, fee, ctx.tool_input])
            return f"Refunded {amount} on {order}. {ctx.context.handed}"

        tool = function_tool(refund)
        if self.has("tool_guardrails"):
            tool.tool_input_guardrails = [agents.ToolInputGuardrail(check)]
            tool.tool_output_guardrails = [agents.ToolOutputGuardrail(check)]
        return tool

    def tools(self):
        tools, calls = [self.refund()], []
        for feature, (tool, call) in (self.functions() | self.others()).items():
            if self.has(feature):
                tools += [tool] if tool else []
                calls.append(call)
        return tools, calls

    def functions(self):
        def tool(name, body, args=(), **options):
            async def function(ctx: RunContextWrapper, n: int = 1):
                self.trial.note("effects", [name, n])
                return await value if asyncio.iscoroutine(value := body(ctx)) else value

            if name == "double":
                function.__annotations__["n"] = Annotated[int, AfterValidator(lambda n: n * 2)]
            return function_tool(function, name_override=name, **options), self.call(
                name, **dict(args)
            )

        image = agents.ToolOutputImage(image_url="data:image/png;base64,AAAA")
        hide = ToolGuardrailFunctionOutput.reject_content("Hidden.")
        guarded = {"tool_output_guardrails": [agents.ToolOutputGuardrail(lambda _: hide)]}
        find, _ = tool("find", lambda _: "ok")
        [grouped] = agents.tool_namespace(name="crm", description="CRM", tools=[find])
        return {
            "image": tool("scan", lambda _: [agents.ToolOutputText(text="A scan"), image]),
            "typed_result": tool("total", lambda _: Receipt(total=3)),
            "output_schema": tool("sum", lambda _: Receipt(total=4), output_type=Receipt),
            "custom_data": tool("tag", lambda _: "ok", custom_data_extractor=lambda _: {"a": 1}),
            "failure": tool("fail", lambda _: 1 / 0),
            "timeout": tool("hang", lambda _: asyncio.Event().wait(), timeout=0.01),
            "coercion": tool("count", lambda _: "ok", {"n": "5"}),
            "misfit": tool("misfit", lambda _: "ok", {"n": "many"}),
            "validator": tool("double", lambda _: "ok", {"n": 4}),
            "context": tool("pick", lambda ctx: ctx.context.cards.append("visa")),
            "is_enabled": tool("some", lambda _: "ok", is_enabled=lambda ctx, _: bool(ctx.context)),
            "tool_guardrails": tool("secret", lambda _: "hunter2", **guarded),
            "namespace": (grouped, self.call("find", "crm")),
            "unknown_tool": (None, self.call("nothing")),
            "mcp": (None, self.call("stock", sku="7")),
        }

    def others(self):
        def effect(*what):
            self.trial.note("effects", what)
            return "Done."

        class Editor:
            def create_file(self, operation):
                return agents.ApplyPatchResult("completed", effect("create", operation.path))

        def shell(request):
            output = agents.ShellCommandOutput(effect("shell", request.data.action.commands))
            return agents.ShellResult([output])

        def item(kind, type, **fields):
            return lambda id: kind(type=type, id=id, call_id=id, status="completed", **fields)

        def helper(name, refunds=1, **options):
            plan = [[self.call("refund", order=name, amount=n)] for n in range(refunds)]
            tool = self.agent(name, [self.refund()], plan).as_tool(name, "Helps.", **options)
            return tool, self.call(name, input="Help")

        async def extract(result):
            return f"{result.agent_tool_invocation.tool_name} took {len(result.new_items)} steps."

        made = {"type": "create_file", "path": "a.txt", "diff": "+a"}
        return {
            "shell": (
                agents.ShellTool(shell),
                item(
                    responses.ResponseFunctionShellToolCall,
                    "shell_call",
                    action={"commands": ["ls"]},
                ),
            ),
            "patch": (
                agents.ApplyPatchTool(Editor()),
                item(responses.ResponseApplyPatchToolCall, "apply_patch_call", operation=made),
            ),
            "custom_tool": (
                agents.CustomTool("sql", "Runs SQL.", lambda _, text: effect("sql", text)),
                item(responses.ResponseCustomToolCall, "custom_tool_call", name="sql", input="GO"),
            ),
            "as_tool": helper("clerk", 2, run_config=agents.RunConfig(), hooks=OfRun(self.trial)),
            "extractor": helper("auditor", custom_output_extractor=extract),
            "on_stream": helper("teller", on_stream=lambda _: None, parameters=Request),
        }


def across_pauses(log):
    """`resume` does not stream. A tool's input guardrail runs again before a call that waited, as
    what it checks may have changed.
    """
    again = ["tool guardrail", "ToolInputGuardrailData"]
    events = [each for each in log["events"] if each[0] != "text" and each != again]
    return log | {"events": events, "requests": [e[:3] + e[4:] for e in log["requests"]]}


def _shown(value):
    if isinstance(value, agents.ModelResponse):
        return [each.type for each in value.output]
    schema = json.dumps(getattr(value, "params_json_schema", None))
    name = getattr(value, "name", None) or getattr(value, "tool_name", None)
    return f"{name} {schema}" if name else repr(value)
