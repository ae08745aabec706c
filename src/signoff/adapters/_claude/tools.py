"""The agent's tools, and their results as the gate stores them."""

import contextvars
from collections.abc import Awaitable, Callable, Coroutine
from dataclasses import replace
from typing import Any

import mcp
from claude_agent_sdk import ClaudeAgentOptions, create_sdk_mcp_server, tool
from mcp.types import CallToolResult, TextContent

from signoff._core.withdrawing import DEFINITION, NAME
from signoff._executor.modes import in_thread
from signoff.adapters import _withdrawing
from signoff.adapters._calls import OfferedTool, Outcome, ResultCodec, ToolError
from signoff.adapters._values import Args, as_json, as_text, from_text

Run = Callable[[], Coroutine[Any, Any, Any]]
Serve = Callable[[str | None, Args, Run], Awaitable[Any]]

_OUR_SERVER = "signoff-turns"
WITHDRAW = f"mcp__{_OUR_SERVER}__{NAME}"

serving: contextvars.ContextVar[Serve | None] = contextvars.ContextVar("signoff", default=None)
"""Handles each call to an in-process server. It is None for the server's other users."""


class Tools:
    def __init__(self) -> None:
        self.served: dict[str, mcp.Tool] = {}
        """The tools that run in this process, by the name that the model calls."""

    async def load_served(self, options: ClaudeAgentOptions) -> None:
        """Ask the in-process servers for their tools' definitions, which a hook is not given."""
        servers: Any = options.mcp_servers
        for name, config in servers.items() if isinstance(servers, dict) else ():
            if config.get("type") == "sdk" and _intercept(config["instance"]):
                async with mcp.Client(config["instance"]) as client:
                    tools = await _every_tool(client)
                self.served |= {f"mcp__{name}__{each.name}": each for each in tools}

    def offer(self, tool: str) -> OfferedTool:
        """Describe a tool without its server's prefix, so one rule covers it in any framework."""
        if about := self.served.get(tool):
            return OfferedTool(about.name, about.description, about.input_schema)
        return OfferedTool(tool.split("__", 2)[-1] if tool.startswith("mcp__") else tool)


def with_withdrawing(
    options: ClaudeAgentOptions, withdraw: _withdrawing.Withdraw
) -> ClaudeAgentOptions:
    """The options with a server for that tool. Servers that a file names are kept."""

    @tool(NAME, DEFINITION["description"], DEFINITION["parameters"])
    async def handler(args: Args) -> Args:
        told = await in_thread(_withdrawing.run, withdraw, args)
        return {"content": [{"type": "text", "text": told}]}

    servers, flags = options.mcp_servers, options.extra_args
    if not isinstance(servers, dict):
        servers, flags = {}, flags | {"mcp-config": str(servers)}
    ours = {_OUR_SERVER: create_sdk_mcp_server(_OUR_SERVER, tools=[handler])}
    return replace(options, mcp_servers=servers | ours, extra_args=flags)


async def _every_tool(client: mcp.Client) -> list[mcp.Tool]:
    tools: list[mcp.Tool] = []
    followed: list[str | None] = []
    cursor = None
    # The last page's cursor is None, which ends this. An empty string is a valid cursor.
    while cursor not in followed:
        followed.append(cursor)
        page = await client.list_tools(cursor=cursor)
        tools += page.tools
        cursor = page.next_cursor
    return tools


def _intercept(server: Any) -> bool:
    entry = server.get_request_handler("tools/call")
    if entry is None or getattr(entry.handler, "__module__", None) == __name__:
        return entry is not None

    async def handler(ctx: Any, params: Any) -> Any:
        async def run() -> Any:
            serving.set(None)  # A query that the tool itself makes is not part of this turn.
            return await entry.handler(ctx, params)

        if (serve := serving.get()) is None:
            return await entry.handler(ctx, params)
        id = (params.meta or {}).get("claudecode/toolUseId")
        return await serve(id, params.arguments or {}, run)

    server.add_request_handler("tools/call", entry.params_type, handler)
    return True


def read(result: Any) -> Any:
    """A result as JSON, from a server's own result or from what a hook or a message has of it."""
    if isinstance(result, CallToolResult):
        blocks = [each.model_dump(mode="json", exclude_none=True) for each in result.content]
        if result.is_error:
            raise ToolError(as_text(read(blocks)))
        if result.structured_content is not None:  # The CLI gives the model this.
            return result.structured_content
        return read([{name: e[name] for name in e if name != "data"} for e in blocks])
    if isinstance(result, list) and all(_is_text(each) for each in result):
        return from_text("\n".join(each["text"] for each in result))
    return as_json(result)


def as_result(text: str, is_error: bool = False) -> CallToolResult:
    return CallToolResult(content=[TextContent(text=text)], is_error=is_error)


def result_of(outcome: Outcome[Any]) -> Any:
    """The result that an in-process server returns for this outcome."""
    native, notice = outcome.native, outcome.notice
    if not outcome.use_native or (notice and _is_plain(native)):
        return as_result(outcome.text, outcome.is_error)
    return native


def notice_left_out(outcome: Outcome[Any]) -> str | None:
    """The notice of an edit, if `result_of` has not put it in the result."""
    return outcome.notice if outcome.use_native and not _is_plain(outcome.native) else None


def _is_text(block: Any) -> bool:
    return isinstance(block, dict) and block.get("type") == "text"


def _is_plain(result: Any) -> bool:
    is_content = isinstance(result, CallToolResult) and result.structured_content is None
    return is_content and all(each.type == "text" for each in result.content)


def _dump(result: Any) -> Any:
    if not isinstance(result, CallToolResult) or result == as_result(as_text(read(result))):
        return None
    return result.model_dump(mode="json", by_alias=True, exclude_none=True)


def _load(dumped: Any, result: Any) -> Any:
    return CallToolResult.model_validate(dumped) if dumped else as_result(as_text(result))


CODEC: ResultCodec[Any] = ResultCodec(read, _dump, _load)
