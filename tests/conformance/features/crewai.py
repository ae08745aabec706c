import asyncio
import json
import re
from datetime import date

from crewai import Agent as CrewAgent
from crewai import BaseLLM, Crew, Process, Task
from crewai.agent.planning_config import PlanningConfig
from crewai.events import crewai_event_bus
from crewai.events.base_events import BaseEvent
from crewai.events.types.llm_events import LLMCallType
from crewai.flow import Flow, start
from crewai.hooks import (
    clear_all_global_hooks,
    register_after_tool_call_hook,
    register_before_llm_call_hook,
    register_before_tool_call_hook,
)
from crewai.llms.base_llm import llm_call_context
from crewai.tools import BaseTool, tool
from crewai.tools.tool_failure import ToolFailure
from pydantic import BaseModel

from signoff.adapters.crewai import gate

from conformance.world import words

_CALLS = {
    "coercion": [("ship", {"count": "3", "day": "2030-01-02"})],
    "bad_arguments": [("ship", {"count": "many"})],
    "async_tool": [("track", {"order": "A1"})],
    "typed_result": [("invoice", {"order": "A1"})],
    "tool_failure": [("stock", {"item": "none"})],
    "raising_tool": [("stock", {"item": "broken"})],
    "unknown_tool": [("teleport", {})],
    "blocking_hook": [("stock", {"item": "secret"})],
    "cache": [("stock", {"item": "pen"}), ("track", {"order": "B2"}), ("stock", {"item": "pen"})],
    "max_usage_count": [("coupon", {"code": "A"}), ("coupon", {"code": "B"})],
    "delegation": [
        ("delegate_work_to_coworker", {"task": "Pay", "context": "A1", "coworker": "billing"})
    ],
}
_WAYS_IN = ["akickoff", "kickoff_for_each", "streaming", "agent_alone"]
_OF_A_CREW = ["delegation", "hierarchical", "two_tasks"]
FEATURES = [
    *_CALLS,
    *_WAYS_IN,
    *("hierarchical", "two_tasks", "async_task", "sessions", "planning", "text_model", "batch"),
    *("tool_hooks", "llm_hook", "step_callback", "guardrail", "structured_output"),
    *("result_as_answer", "max_iter", "max_execution_time"),
    *("flow", "answer_could_be_held"),
]
CLASHES = [
    *({one, other} for one in _WAYS_IN for other in _WAYS_IN if one < other),
    *({"agent_alone", each} for each in _OF_A_CREW),
    {"text_model", "batch"},
    {"text_model", "raising_tool"},  # Bare, it starts six times. See `particular/crewai.py`.
    {"text_model", "planning"},  # Its plan has no steps.
    {"hierarchical", "delegation"},
]
_SHOWN = ("tool_name", "tool_args", "output", "chunk", "response", "error", "from_cache")
_ID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|0x[0-9a-f]+")


class Invoice(BaseModel):
    order: str
    due: date


class Answer(BaseModel):
    text: str


class Model(BaseLLM):
    def __init__(self, trial, batches):
        super().__init__(model="scripted")
        self._trial, self._batches = trial, batches

    def supports_function_calling(self):
        return "text_model" not in self._trial.features

    def call(self, messages, tools=None, *_, **__):
        self._trial.note("requests", [messages, tools])
        with llm_call_context():
            self._emit_call_started_event(messages)
            reply = self._reply(messages, tools)
            for piece in words(reply if isinstance(reply, str) else ""):
                self._emit_stream_chunk_event(piece)
            self._emit_call_completed_event(reply, LLMCallType.LLM_CALL)
        return reply

    def _reply(self, messages, tools):
        is_native = self.supports_function_calling()
        if "create_reasoning_plan" in str(tools):
            step = {"step_number": 1, "description": "Help", "tool_to_use": None, "depends_on": []}
            return json.dumps({"plan": "Just help.", "steps": [step], "ready": True})
        roles = [each["role"] for each in messages]
        done = sum("tool_calls" in each for each in messages)
        if not is_native:
            done = sum("Observation:" in e["content"] for e in messages if e["role"] == "assistant")
        is_sent_back = "Say please" in str(messages)
        can_call = tools if is_native else "Action Input" in str(messages[0])
        if done >= len(self._batches) or is_sent_back or not can_call:
            answer = json.dumps({"text": f"Done in {len(roles)}" + ", please" * is_sent_back})
            return answer if is_native else f"Thought: I know.\nFinal Answer: {answer}"
        if not is_native:
            [(name, args)] = self._batches[done]
            return f"Thought: I act.\nAction: {name}\nAction Input: {json.dumps(args)}"
        return [
            {"id": f"call_{done}_{n}", "type": "function"}
            | {"function": {"name": name, "arguments": json.dumps(args)}}
            for n, (name, args) in enumerate(self._batches[done])
        ]


def _tools(trial):
    def ran(*call):
        trial.note("effects", call)

    @tool
    def refund(order: str, amount: float) -> str:
        """Refund an order."""
        ran("refund", order, amount)
        return f"refunded {amount:g}"

    class Ship(BaseTool):
        name: str = "Ship"
        description: str = "Ship parcels."

        def _run(self, count: int, day: date | None = None) -> dict:
            ran("ship", count, day)
            return {"parcels": count, "day": day}

    @tool
    async def track(order: str) -> str:
        """Track an order."""
        await asyncio.sleep(0)
        ran("track", order)
        return "on its way"

    @tool
    def invoice(order: str) -> Invoice:
        """Write an invoice."""
        ran("invoice", order)
        return Invoice(order=order, due=date(2030, 1, 2))

    @tool
    def stock(item: str) -> object:
        """Count the stock."""
        ran("stock", item)
        if item == "broken":
            raise LookupError("no such shelf")
        return ToolFailure(message="sold out") if item == "none" else 7

    @tool(max_usage_count=1)
    def coupon(code: str) -> str:
        """Give a coupon."""
        ran("coupon", code)
        return "given"

    @tool(result_as_answer=True)
    def receipt(order: str) -> str:
        """Print the receipt."""
        ran("receipt", order)
        return '{"text": "Your receipt, please"}'

    return [refund, Ship(), track, invoice, stock, coupon, receipt]


def _hook(trial):
    def before(context):
        if "blocking_hook" in trial.features and context.tool_input.get("item") == "secret":
            return False
        if "tool_hooks" in trial.features and "amount" in context.tool_input:
            context.tool_input["amount"] += 1
        return None

    register_before_tool_call_hook(before)
    if "tool_hooks" in trial.features:
        register_after_tool_call_hook(lambda context: f"{context.tool_result} (checked)")
    if "llm_hook" in trial.features:
        note = {"role": "system", "content": "Be brief."}
        register_before_llm_call_hook(lambda context: context.messages.append(dict(note)))


def _polite():
    """Sends the first answer back."""
    answers = []

    def guardrail(output):
        answers.append(output)
        return (True, output) if answers[1:] else (False, "Say please")

    return guardrail


def _kinds(kind=BaseEvent):
    return {kind}.union(*map(_kinds, kind.__subclasses__()))


class Agent:
    def __init__(self, trial):
        self._trial, self._has = trial, trial.features.__contains__
        has, amount = self._has, trial.random.randrange(10, 500)
        batches = [[("refund", {"order": "A1", "amount": amount})]]
        batches[0] += [("stock", {"item": "ink"})] * has("batch")
        batches += [[call] for name, calls in _CALLS.items() if has(name) for call in calls]
        batches += [[("receipt", {"order": "A1"})]] * has("result_as_answer")
        self._is_alone = has("agent_alone")
        self._converses = self._is_alone and has("sessions")
        # CrewAI itself fails if a guardrail sends back the answer of a lone agent that is awaited.
        is_guarded = self._is_alone and not (self._converses or has("async_task"))
        support = self._agent(
            "support",
            batches,
            allow_delegation=has("delegation"),
            conversational=self._converses,
            cache=has("cache"),
            max_iter=max(1, len(batches) - 1) if has("max_iter") else 25,
            max_execution_time=60 if has("max_execution_time") else None,
            guardrail=_polite() if has("guardrail") and is_guarded else None,
            planning_config=PlanningConfig(reasoning_effort="low") if has("planning") else None,
        )
        self._target = support if self._is_alone else self._crew(support)
        if trial.so:
            gate(trial.so, self._target, verify=has("answer_could_be_held") and "result == ''")

    def start(self, text):
        seen = []

        def listen(_, event):
            seen.append(event)

        kinds = _kinds()
        for kind in kinds:
            crewai_event_bus.on(kind)(listen)
        try:
            _hook(self._trial)
            output = self._in_a_flow(text) if self._has("flow") else self._kickoff(text)
        finally:
            clear_all_global_hooks()
            crewai_event_bus.flush()
            for kind in kinds:
                crewai_event_bus.off(kind, listen)
        seen.sort(key=lambda each: each.timestamp)
        if not (self._converses or self._has("flow")):  # A flow numbers them anew.
            seen.sort(key=lambda each: each.emission_sequence)
        events = [
            [each.type, *(_ID.sub("", str(getattr(each, name, ""))) for name in _SHOWN)]
            for each in seen
            if each.type != "default_env"  # Only a process's first crew has it.
        ]
        is_ordered = not (self._has("batch") or self._has("async_task"))
        for event in events if is_ordered else sorted(events):
            self._trial.note("events", event)
        if self._is_alone:
            return [output.raw, output.pydantic, output.messages, output.todos and True]
        tasks = [[each.raw, each.pydantic, each.messages] for each in output.tasks_output]
        uses = [each.current_usage_count for each in self._target.agents[0].tools]
        return [output.raw, tasks, uses]

    def _agent(self, role, batches, **more):
        def step(made):
            self._trial.note("events", [type(made).__name__, getattr(made, "text", None)])

        return CrewAgent(
            role=role,
            goal="Help",
            backstory="A clerk.",
            llm=Model(self._trial, batches),
            step_callback=step if self._has("step_callback") else None,
            **{"tools": _tools(self._trial)} | more,
        )

    def _crew(self, support):
        has, more = self._has, {}
        billing = self._agent("billing", [[("refund", {"order": "B2", "amount": 5})]])
        first = Task(
            description="{request}",
            expected_output="Text",
            agent=None if has("hierarchical") else support,
            async_execution=has("async_task"),
            guardrail=_polite() if has("guardrail") else None,
            output_pydantic=Answer if has("structured_output") else None,
        )
        second = Task(description="Book it", expected_output="Text", agent=billing, context=[first])
        if has("hierarchical"):
            asking = {"task": "Help", "context": "A1", "coworker": "support"}
            manager = Model(self._trial, [[("delegate_work_to_coworker", asking)]])
            more = {"process": Process.hierarchical, "manager_llm": manager}
        tasks = [first, second][: 1 + has("two_tasks")]
        agents = [support, billing]
        return Crew(agents=agents, tasks=tasks, cache=has("cache"), stream=has("streaming"), **more)

    def _in_a_flow(self, text):
        kickoff = self._kickoff

        class Desk(Flow):
            @start()
            def work(self):
                return kickoff(text)

        return Desk().kickoff()

    def _kickoff(self, text):
        has, target, inputs = self._has, self._target, {"request": text}
        if self._converses:
            return target.handle_turn(text)
        if has("agent_alone"):
            given = text, Answer if has("structured_output") else None
            if has("async_task"):
                return asyncio.run(target.akickoff(*given))
            return target.kickoff(*given)
        if has("akickoff"):
            return asyncio.run(target.akickoff(inputs))
        if has("kickoff_for_each"):
            return target.kickoff_for_each([inputs])[0]
        output = target.kickoff(inputs)
        if not has("streaming"):
            return output
        self._trial.note("events", [chunk.content for chunk in output])
        return output.result
