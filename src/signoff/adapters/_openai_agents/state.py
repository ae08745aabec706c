"""Builds the OpenAI Agents SDK's own `RunState` before each batch, without stopping the run.

The SDK returns its state only when a run stops, and a run that is stopped and restarted repeats its
hooks, splits its trace and closes its resources. So this module reads private attributes.
"""

import asyncio
import copy
from collections.abc import AsyncIterator
from typing import Any

from agents import (
    Agent,
    HandoffOutputItem,
    Model,
    ModelResponse,
    RunContextWrapper,
    RunState,
    ToolCallOutputItem,
    Usage,
)
from agents.run_internal.guardrails import (
    _input_guardrail_tool_gate,
    raise_if_input_guardrail_rejected,
)
from agents.run_internal.run_steps import SingleStepResult
from agents.run_internal.tool_use_tracker import serialize_tool_use_tracker
from openai.types.responses import Response, ResponseCompletedEvent

from signoff.adapters._openai_agents.items import Item, listed
from signoff.adapters._values import as_json


class Progress:
    """What the SDK's loop keeps in its local variables."""

    def __init__(self, start: RunState[Any]) -> None:
        self._items = list(start._session_items)
        self._replies = list(start._model_responses)
        self._inputs_checked = list(start._tool_input_guardrail_results)
        self._outputs_checked = list(start._tool_output_guardrail_results)

    def add(self, step: SingleStepResult) -> None:
        kept = step.session_step_items
        self._items += step.new_step_items if kept is None else kept
        self._replies.append(step.model_response)
        self._inputs_checked += step.tool_input_guardrail_results
        self._outputs_checked += step.tool_output_guardrail_results

    def before(self, step: dict[str, Any]) -> dict[str, Any]:
        """The state before a step, with the reply that it acts on. `step` are its arguments."""
        state: RunState[Any] = copy.copy(step["run_state"])
        state._context = context = copy.copy(step["context_wrapper"])
        # The context may hold secrets and connections, so it comes from `run_options` each time.
        context.context = None
        state._current_agent = step["bindings"].public_agent
        state._original_input = step["original_input"]
        state._generated_items, state._session_items = step["pre_step_items"], self._items
        state._model_responses = [*self._replies, step["new_response"]]
        state._current_turn, state._current_turn_persisted_item_count = len(self._replies), 0
        state._tool_input_guardrail_results = self._inputs_checked
        state._tool_output_guardrail_results = self._outputs_checked
        state._last_processed_response = state._current_step = None
        first = state._starting_agent
        used = serialize_tool_use_tracker(step["tool_use_tracker"], starting_agent=first)
        state.set_tool_use_tracker_snapshot(used)
        saved = state.to_json()
        # Keep the input as it is, since the SDK would normalize it.
        saved["original_input"] = as_json(step["original_input"])
        # The SDK refuses to restore a finished call that a handoff's filter has taken out.
        left, known = _outputs(saved), saved["context"]["tool_invocations"]
        saved["context"]["tool_invocations"] = {id: known[id] for id in known if id in left}
        return saved


class ReplayModel(Model):
    """Replaces the model in the step at which a run resumes, since that reply is saved."""

    async def get_response(self, *given: Any, **named: Any) -> ModelResponse:
        return ModelResponse([], Usage(), None)

    async def stream_response(self, *given: Any, **named: Any) -> AsyncIterator[Any]:
        reply = Response.model_construct(id="", output=[])
        yield ResponseCompletedEvent(type="response.completed", response=reply, sequence_number=0)


async def input_is_accepted() -> None:
    """Wait for the input guardrails that run beside the model, since a resume skips them."""
    if (guardrails := _input_guardrail_tool_gate.get()) and guardrails.task:
        await asyncio.wait([guardrails.task])
        guardrails.task.result()
        raise_if_input_guardrail_rejected()


async def restored(
    agent: Agent[Any], saved: Any, context: RunContextWrapper[Any]
) -> tuple[RunState[Any], ModelResponse | None]:
    """Restore the SDK's state, and the reply to act on.

    That is None for a state from the first release, which saved the SDK's own pause.
    """
    state = await RunState.from_json(agent, saved, context_override=context)
    context.tool_input, outputs = saved["context"].get("tool_input"), _outputs(saved)
    for item in (*state._generated_items, *state._session_items):
        if isinstance(item, ToolCallOutputItem | HandoffOutputItem):
            raw: Any = item.raw_item
            # Use the saved item, whose fields are in their original order, which summaries show.
            if isinstance(raw, dict):
                item.raw_item = outputs.get(raw.get("call_id", ""), raw)
    for pause in state.get_interruptions():
        state.approve(pause)  # This is no consent: each call then comes to the gate.
    return state, None if saved["current_step"] else state._model_responses.pop()


def history(saved: Any) -> list[Item]:
    """All that was said up to a saved batch, with its calls."""
    return [
        *listed(saved["original_input"]),
        *(e["raw_item"] for e in saved["session_items"] if e["type"] != "tool_approval_item"),
        *([] if saved["current_step"] else last_reply(saved)),
    ]


def last_reply(saved: Any) -> list[Item]:
    return list(saved["model_responses"][-1]["output"])


def _outputs(saved: Any) -> dict[str, Any]:
    raw = (each["raw_item"] for each in (*saved["generated_items"], *saved["session_items"]))
    return {
        e["call_id"]: e for e in raw if "call_id" in e and str(e.get("type")).endswith("_output")
    }
