"""Tracks the tools that a run added or removed, as with `add_tools`, for a resume."""

import sys
from collections import OrderedDict
from typing import Any

from agent_framework import Agent, FunctionTool

from signoff import Invalid
from signoff.adapters._agent_framework.tools import functions, name_of

_MOST_RUNS = 256
_added: OrderedDict[str, dict[str, FunctionTool]] = OrderedDict()
"""The added tools, by run and name. One that was defined inside a function cannot be imported."""


def changes(run: str, first: list[Any], now: list[Any]) -> dict[str, Any]:
    before, after = ({each.name: each for each in functions(tools)} for tools in (first, now))
    added = {name: tool for name, tool in after.items() if name not in before}
    if added:
        _added.setdefault(run, {}).update(added)
        while len(_added) > _MOST_RUNS:
            _added.popitem(last=False)
    return {
        "added": [[name, *_import_path(tool)] for name, tool in added.items()],
        "removed": sorted(before.keys() - after.keys()),
    }


def apply(run: str, agent: Agent[Any], first: list[Any], stored: dict[str, Any]) -> list[Any]:
    tools = [each for each in first if name_of(each) not in stored["removed"]]
    for name, module, attribute in stored["added"]:
        if name in map(name_of, tools):
            continue
        homes = [getattr(sys.modules.get(each), attribute, None) for each in (module, "__main__")]
        known = [_added.get(run, {}).get(name), *homes, *(e.functions for e in agent.mcp_tools)]
        found = [each for each in functions([e for e in known if e]) if each.name == name]
        if not found:
            raise Invalid(
                f"Run {run!r} added the tool {name} as it went, and this process cannot find it. "
                "Define it at the top of a module, or resume the run in the process that began it."
            )
        tools.append(found[0])
    return tools


def _import_path(tool: FunctionTool) -> list[str]:
    return [getattr(tool.func, name, "") for name in ("__module__", "__qualname__")]
