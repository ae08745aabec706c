"""Reads from the CLI's messages what its hooks do not say about a call."""

import asyncio
import json
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from claude_agent_sdk import (
    AssistantMessage,
    StreamEvent,
    SystemMessage,
    TextBlock,
    ThinkingBlock,
    ToolUseBlock,
)

from signoff.adapters._resumable import ResumableTurn
from signoff.adapters._values import Message, chat_message


@dataclass
class Reply:
    id: str | None
    parent: str | None = None
    """The id of the call that started the sub-agent, if this is a sub-agent's reply."""
    text: str = ""
    reasoning: str = ""
    uses: list[ToolUseBlock] = field(default_factory=list)
    entries: list[str] = field(default_factory=list)
    ending: str | None = None
    is_streaming: bool = False

    def message(self) -> Message:
        return chat_message("assistant", self.text, self.reasoning)


class Stream:
    def __init__(self, main: ResumableTurn) -> None:
        self._main, self._count, self._moved = main, 0, asyncio.Event()
        self.latest: dict[str | None, Reply] = {}
        """The latest reply of each agent, by `Reply.parent`. The main agent's is under None."""
        self.tools: list[str] = []
        self.running: dict[str, str] = {}
        """The tool of each PreToolUse hook outside this process that has yet to answer."""
        self.answers: dict[str, list[dict[str, Any]]] = defaultdict(list)
        """The output of those hooks, by tool. The CLI does not say which call each belongs to."""

    def see(self, message: Any) -> None:
        if isinstance(message, StreamEvent) and not message.parent_tool_use_id:
            self._see_event(message.event)
        elif isinstance(message, AssistantMessage) and not message.error:
            self._see_blocks(message)
        elif isinstance(message, SystemMessage) and message.subtype == "init":
            # This list uses the old name, "Task", for the sub-agent tool.
            listed = message.data.get("tools", [])
            self.tools = ["Agent" if each == "Task" else each for each in listed]
        elif isinstance(message, SystemMessage) and message.data.get("hook_event") == "PreToolUse":
            self._see_hook(message.subtype, message.data)
        self._count += 1
        self._moved.set()

    async def catch_up(self) -> None:
        """Let queued messages be read first, since the SDK calls a hook ahead of them."""
        seen = None
        while seen != self._count:
            seen = self._count
            for _ in range(10):
                await asyncio.sleep(0)

    async def until(self, holds: Callable[[], object]) -> None:
        while not holds():
            self._moved.clear()
            await self._moved.wait()

    def reply_with(self, id: str) -> Reply | None:
        return next((r for r in self.latest.values() if any(u.id == id for u in r.uses)), None)

    def _see_event(self, event: dict[str, Any]) -> None:
        kind, delta, reply = event["type"], event.get("delta", {}), self.latest.get(None)
        if kind == "message_start":
            self._begin(Reply(event["message"]["id"], is_streaming=True))
        elif delta.get("type") == "text_delta":
            self._main.text(delta["text"])
        elif reply and kind == "message_delta":
            reply.ending = delta.get("stop_reason")
        elif reply and kind == "message_stop":
            reply.is_streaming = False

    def _see_blocks(self, message: AssistantMessage) -> None:
        reply = self.latest.get(message.parent_tool_use_id)
        if reply is None or reply.id != message.message_id:
            self._begin(reply := Reply(message.message_id, message.parent_tool_use_id))
        reply.ending = message.stop_reason or reply.ending
        reply.entries += filter(None, [message.uuid])
        for block in message.content:
            if isinstance(block, TextBlock):
                reply.text += block.text
            elif isinstance(block, ThinkingBlock):
                reply.reasoning += block.thinking
            elif isinstance(block, ToolUseBlock):
                reply.uses.append(block)

    def _begin(self, reply: Reply) -> None:
        if (broken := self.latest.get(reply.parent)) and broken.is_streaming:
            broken.is_streaming, broken.ending = False, broken.ending or "incomplete"
        # Text that is still buffered had no call beside it, so it was an answer, and is dropped.
        if reply.parent is None:
            self._main.reporter.unsent = []
        self.latest[reply.parent] = reply

    def _see_hook(self, kind: str, data: dict[str, Any]) -> None:
        if kind == "hook_started":
            self.running[data["hook_id"]] = data["hook_name"].partition(":")[2]
        elif kind == "hook_response" and (tool := self.running.pop(data["hook_id"], None)):
            hook_output = {"decision": "block"} if data.get("exit_code") == 2 else {}
            with suppress(ValueError, TypeError):
                hook_output = (
                    json.loads(data.get("stdout") or data.get("output") or "") | hook_output
                )
            self.answers[tool].append(hook_output)
