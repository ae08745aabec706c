"""Runs a tool's own validation before the gate, so that the policy judges exactly what will run."""

from typing import Any, cast

from langchain_core.tools import BaseTool, StructuredTool, Tool
from langchain_core.utils.function_calling import convert_to_openai_tool
from langchain_core.utils.pydantic import get_fields
from langgraph.prebuilt.tool_node import ToolCallRequest, ToolNode

from signoff.adapters._arguments import matches_approved
from signoff.adapters._calls import OfferedTool
from signoff.adapters._values import Args

_INJECTOR = ToolNode([])


class Validated:
    """A call whose arguments have been through its tool's schema and validators, once."""

    def __init__(
        self, request: ToolCallRequest, tool: BaseTool, args: Args, node: ToolNode | None
    ) -> None:
        # The tool's own node has inspected its signature already, which is slow.
        injector = node if node and node.tools_by_name.get(tool.name) is tool else _INJECTOR
        call: Any = {**request.tool_call, "name": tool.name, "args": args}
        self._request, self._tool = request.override(tool_call=call), tool
        self.error: Exception | None = None
        self.args: Args = {}
        """What the tool would be given, without what LangGraph injects."""
        try:
            given = injector._inject_tool_args(call, request.runtime, tool)["args"]
            self._parsed = cast(Args, tool._parse_input(dict(given), call["id"]))
        except Exception as error:
            self.error = error
            return
        schema = tool.tool_call_schema
        named = () if isinstance(schema, dict) else get_fields(schema)
        self.args = {
            name: value
            for name, value in self._parsed.items()
            if name in named or (name in args and name in given and given[name] is args[name])
        }

    def request(self) -> ToolCallRequest:
        """The request for the tool node.

        It reuses the validated arguments, since a validator that ran again could give other values.
        """

        def parsed(*_: Any, **__: Any) -> Any:
            if self.error:
                raise self.error
            return self._parsed

        pinned = self._tool.model_copy()
        object.__setattr__(pinned, "_parse_input", parsed)
        if self.error:
            object.__setattr__(pinned, "_to_args_and_kwargs", parsed)
        # Call the original tool's methods, since a tool may keep state on itself.
        for body in ("_run", "_arun"):
            object.__setattr__(pinned, body, getattr(self._tool, body))
        return self._request.override(tool=pinned)

    def objection(self) -> str | None:
        """Why these arguments, which a person has seen or given, cannot run as they are."""
        if self.error:
            return str(self.error)
        given, args = self._request.tool_call["args"], self.args
        if changed := [
            k for k, v in given.items() if k in args and not matches_approved(v, args[k])
        ]:
            return f"its validation would change {', '.join(changed)} from what was approved."
        return None


def offer(tool: BaseTool) -> OfferedTool:
    described = convert_to_openai_tool(tool).get("function", {})
    function = getattr(tool, "func", None) or getattr(tool, "coroutine", None)
    about = described.get("description"), described.get("parameters"), function
    return OfferedTool(
        tool.name, *about, is_agent=tool.name == "task" and is_from_deep_agents(tool)
    )


def is_from_deep_agents(tool: BaseTool) -> bool:
    module: str = getattr(getattr(tool, "func", None), "__module__", None) or ""
    return module.startswith("deepagents.")


def must_be_awaited(tool: BaseTool) -> bool:
    return isinstance(tool, StructuredTool | Tool) and tool.func is None
