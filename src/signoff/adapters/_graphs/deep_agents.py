"""Supports deep agents, which build their sub-agents and add middleware after the caller's."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from langgraph.prebuilt import ToolNode

from signoff.adapters._graphs.arguments import is_from_deep_agents
from signoff.adapters._graphs.layout import PART, Gate
from signoff.adapters._graphs.tools import acall_tool, call_tool


def is_deep(node: ToolNode) -> bool:
    return any(map(is_from_deep_agents, node.tools_by_name.values()))


def wrap_innermost(gate: Gate, node: Any) -> None:
    wrap, awrap = node._wrap_tool_call, node._awrap_tool_call
    node._wrap_tool_call = lambda call, run: wrap(call, partial(call_tool, gate, handler=run))
    node._awrap_tool_call = lambda call, run: awrap(call, partial(acall_tool, gate, handler=run))
    gate.is_innermost = True


def gate_sub_agents(node: ToolNode, main: object, middleware: Callable[[bool], Any]) -> list[Any]:
    """Rebuild each sub-agent with `middleware(is_copy)` in place of `main`, and return their
    graphs.

    They can only be reached through the closure of the tool `task`. A sub-agent that this misses
    has no gate, so `callbacks` refuses its calls wherever a rule could stop them.
    """
    task: Any = node.tools_by_name.get("task")
    with suppress(KeyError):
        if task and is_from_deep_agents(task):
            prepare = closure(task.func)["_validate_and_prepare_state"]
            select = closure(closure(prepare)["_select_subagent"])
            specs, graphs = select["subagents_by_name"], select["subagent_graphs"]
            for name, spec in specs.items():
                own = [each for each in spec.get("middleware", []) if each is not main]
                is_copy = name == "general-purpose" or spec.get("mode") == "fork"
                if "runnable" not in spec and not any(hasattr(each, PART) for each in own):
                    specs[name] = spec | {"middleware": [*own, middleware(is_copy)]}
                    graphs[name] = select["_compile_spec"](specs[name])["runnable"]
            return list(graphs.values())
    return []


def closure(function: Any) -> Any:
    cells = zip(function.__code__.co_freevars, function.__closure__ or (), strict=True)
    found = {}
    for name, cell in cells:
        with suppress(ValueError):  # A cell is empty while the tool is still being built.
            found[name] = cell.cell_contents
    return found
