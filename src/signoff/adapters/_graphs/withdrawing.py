"""Offers a graph's model the tool that withdraws a pending call, and answers its calls."""

from langchain_core.messages import ToolMessage
from langgraph.prebuilt.tool_node import ToolCallRequest

from signoff._core.withdrawing import DEFINITION, NAME
from signoff.adapters import _withdrawing
from signoff.adapters._graphs.layout import Gate
from signoff.adapters._graphs.visits import Visit, driven_turn
from signoff.adapters._values import Json


def on_offer(visit: Visit | None) -> list[Json]:
    """The tool's definition while a call of another turn is pending, and otherwise nothing."""
    if visit is None or not visit.invocation.has_other_turns or NAME in visit.gate.tools:
        return []
    pending = visit.gate.so._backend.list_withdrawable(visit.turn.id)
    return [{"type": "function", "function": DEFINITION}] if pending else []


def is_called(request: ToolCallRequest) -> bool:
    return request.tool is None and request.tool_call["name"] == NAME


def answer(gate: Gate, request: ToolCallRequest) -> ToolMessage:
    call = request.tool_call
    (visit := Visit(gate, request.state, call["id"])).enter()
    if driven := driven_turn(visit.config, visit.turn.id):
        driven.reporter.end_reply()
    told = _withdrawing.run(_withdrawing.tool_for(gate.so, visit.turn.id), call["args"])
    return ToolMessage(told, name=NAME, tool_call_id=call["id"])
