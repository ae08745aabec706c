"""Claude's hooks do not wrap a tool, so a call is claimed in one hook and completed in another.

Only one call of a reply can be deferred. Any other that must wait is refused with the words to
make it again, and stays `open`, so that the repeat finds the same review.
"""

import asyncio
import contextvars
from dataclasses import dataclass, field, replace
from typing import Any

import mcp
from claude_agent_sdk import (
    AssistantMessage,
    ClaudeAgentOptions,
    HookMatcher,
    ResultMessage,
    SystemMessage,
    TextBlock,
    ToolResultBlock,
    UserMessage,
)

from signoff import Paused
from signoff.adapters._base import (
    NOTE,
    Args,
    Outcome,
    Pending,
    ToolCall,
    ToolError,
    Turn,
    as_text,
    enclosing,
    from_text,
    short_hash,
)
from signoff.adapters._runner import Leg

_AGAIN = "Make the same call again, with the same arguments, when you are told to."
_COMEBACK = 10
_PATIENCE = 2_000_000
"""Seconds that a hook may wait: about the longest that the CLI's timers can count."""
_hooks: contextvars.ContextVar["Hooks"] = contextvars.ContextVar("signoff_claude")


@dataclass
class _Flight:
    """A call between the two hooks."""

    place: str
    started: "asyncio.Future[Args]" = field(default_factory=asyncio.Future)
    ended: "asyncio.Future[Any]" = field(default_factory=asyncio.Future)
    context: contextvars.Context | None = None
    carried: "asyncio.Task[Outcome[Any] | BaseException] | None" = None


class Hooks:
    def __init__(self, leg: Leg, options: ClaudeAgentOptions) -> None:
        self._leg, self._options, state = leg, options, leg.state or {}
        self._session: str | None = state.get("session")
        self._forks = bool(leg.prompt and self._session)
        self._deferred: str | None = state.get("deferred")
        self.open: dict[str, list[Any]] = state.get("open", {})
        """The tool and arguments of each call whose outcome the model has not had, by its place."""
        self._flights: dict[str, _Flight] = {}
        self._clashes: list[str] = []
        self._called = asyncio.Event()
        self._described: dict[str, mcp.Tool] = {}
        self._offered: list[str] = []
        self._subagents: dict[str, Turn] = {}
        self._stop: BaseException | None = None
        self._saving, self._told, self._thought = asyncio.Lock(), "", ""
        _hooks.set(self)

    def options(self) -> ClaudeAgentOptions:
        hooks: Any = dict(self._options.hooks or {})
        ours: Any = {
            "PreToolUse": self._before,
            "PostToolUse": self._after,
            "PostToolBatch": self._after_batch,
        }
        for event, hook in ours.items():
            # By default the tool runs when its hook fails.
            matcher = HookMatcher(hooks=[hook], timeout=_PATIENCE, on_failure="block")
            hooks[event] = [*hooks.get(event, ()), matcher]
        # A turn goes on in a copy, so that one which is cancelled leaves no call behind.
        return replace(self._options, hooks=hooks, resume=self._session, fork_session=self._forks)

    async def meet_servers(self) -> None:
        """A hook is told nothing about a tool, but a server in this process can be asked."""
        servers: Any = self._options.mcp_servers
        for name, config in servers.items() if isinstance(servers, dict) else ():
            if config.get("type") == "sdk":
                _run_inside_calls(config["instance"])
                async with mcp.Client(config["instance"]) as client:
                    tools = (await client.list_tools()).tools
                self._described |= {f"mcp__{name}__{each.name}": each for each in tools}

    async def how_to_go_on(self) -> str | None:
        """The prompt for a resume, or None if the CLI comes back to a deferred call by itself."""
        return None if self._deferred else self._reminder()

    async def unless_it_comes_back(self) -> str | None:
        """After a crash, only the CLI knows whether its session still has the deferred call."""
        try:
            await asyncio.wait_for(self._called.wait(), _COMEBACK)
        except TimeoutError:
            return self._reminder()
        return None

    def _reminder(self) -> str:
        calls = "".join(f"\n- {tool} with {as_text(args)}" for tool, args in self.open.values())
        again = f" Make these calls again, to get their results:{calls}" if calls else ""
        return f"{NOTE}You were stopped. Go on from where you were.{again}"

    async def directions(self) -> str | None:
        """What people have told the run, if the model has not heard it."""
        directions = await self._leg.directions([])
        if not directions or directions == self._told:
            return None
        self._told = directions
        return f"{NOTE}{directions}"

    def note_reply(self) -> None:
        self._leg.note_reply()

    async def see(self, message: Any) -> None:
        if isinstance(message, SystemMessage) and message.subtype == "init":
            self._offered = message.data.get("tools", [])
        if isinstance(message, AssistantMessage) and not message.parent_tool_use_id:
            said = "".join(each.text for each in message.content if isinstance(each, TextBlock))
            self._thought = said or self._thought
        # A call that fails, or that the SDK's permissions refuse, comes to no hook of ours.
        for block in message.content if isinstance(message, UserMessage) else ():
            if not isinstance(block, ToolResultBlock):
                continue
            if block.tool_use_id in self._clashes:
                self._clashes.remove(block.tool_use_id)
            elif block.tool_use_id in self._flights:
                await self._land(block.tool_use_id, ToolError(as_text(_read(block.content))))

    def cut_off(self) -> None:
        for flight in self._flights.values():
            if flight.carried and not flight.ended.done():
                flight.ended.set_exception(_CutOff("Claude stopped before the call had a result"))
                flight.carried.cancel()

    async def stop_if_need_be(self, result: ResultMessage | None) -> None:
        if result:
            self._session, self._forks = result.session_id, False
            self._deferred = result.deferred_tool_use and result.deferred_tool_use.id
        if self._stop:
            await self._save()
            raise self._stop

    async def finish_subagents(self) -> None:
        for turn in self._subagents.values():
            await asyncio.to_thread(turn.finish)

    async def _before(self, given: Any, id: str, _: object) -> dict[str, Any]:
        tool, args = given["tool_name"], given["tool_input"]
        self._called.set()
        if id in self._flights:  # Nothing later could tell the two calls apart.
            self._clashes.append(id)
            reason = f"It did not run, as another call under way has its id. {_AGAIN}"
            return _said("PreToolUse", permissionDecision="deny", permissionDecisionReason=reason)
        flying = {each.place for each in self._flights.values()}
        same = (at for at, call in self.open.items() if call == [tool, args] and at not in flying)
        self._flights[id] = flight = _Flight(next(same, None) or self._new_place())
        self._session, self._forks = given["session_id"], False
        self._deferred = id if id == self._deferred else None
        self.open[flight.place] = [tool, args]
        flight.carried = asyncio.create_task(self._carry(self._turn(given), flight, tool, args))
        waits: list[asyncio.Future[Any]] = [flight.started, flight.carried]
        await asyncio.wait(waits, return_when=asyncio.FIRST_COMPLETED)
        if flight.started.done():
            return _said("PreToolUse", **flight.started.result())
        outcome = await self._land(id)
        if isinstance(outcome, Outcome):
            reason = await self._directed(outcome.text)
            return _said("PreToolUse", permissionDecision="deny", permissionDecisionReason=reason)
        if isinstance(outcome, Pending) and self._stop is outcome and "agent_id" not in given:
            return _said("PreToolUse", permissionDecision="defer")
        refusal = {"permissionDecision": "deny", "permissionDecisionReason": _stopped(outcome)}
        ends = {} if isinstance(outcome, Pending) else {"continue_": False}
        return _said("PreToolUse", **refusal) | ends

    async def _after(self, given: Any, id: str, _: object) -> dict[str, Any]:
        if id not in self._flights:
            return {}
        outcome = await self._land(id, _read(given["tool_response"]))
        if not isinstance(outcome, Outcome):
            return _instead(given, _stopped(outcome)) | {"continue_": False}
        if outcome.native is None or (outcome.notice and given["tool_name"].startswith("mcp__")):
            return _instead(given, await self._directed(outcome.text))
        told = await self._directed(outcome.notice or "")
        return _said("PostToolUse", additionalContext=told) if told else {}

    async def _after_batch(self, *_: object) -> dict[str, Any]:
        self.note_reply()
        return {}

    async def _carry(
        self, turn: Turn, flight: _Flight, tool: str, args: Args
    ) -> Outcome[Any] | BaseException:
        async def execute(approved: Args) -> Any:
            if flight.started.done():
                raise ToolError("A person asked for it to run again. Make the call again.")
            call, flight.context = enclosing.get(), contextvars.copy_context()
            # "allow" would skip the SDK's own permissions, which only a person's approval may do.
            allowed = {"permissionDecision": "allow", "updatedInput": approved}
            flight.started.set_result(allowed if call and (call.review or call.edited) else {})
            return [await flight.ended]

        about = self._described.get(tool)
        asked = ToolCall(self._name(tool), args, flight.place)
        if about:
            asked = replace(asked, description=about.description, parameters=about.input_schema)
        try:
            if self._stop and not isinstance(self._stop, Pending):
                raise self._stop
            if self._offered:  # A deferred call comes back before the CLI has listed its tools.
                await self._leg.declare([*map(self._name, [tool, *self._offered])])
            await self._save()
            said = [{"role": "assistant", "content": self._thought}]
            await asyncio.to_thread(self._leg.record, said)
            return await turn.acall(asked, execute, lambda result: result[0])
        except (Paused, Exception) as error:
            return error

    async def _land(self, id: str, result: Any = None) -> Outcome[Any] | BaseException:
        flight = self._flights[id]
        assert flight.carried
        if flight.started.done() and not flight.ended.done():
            is_failure = isinstance(result, BaseException)
            (flight.ended.set_exception if is_failure else flight.ended.set_result)(result)
        outcome = await flight.carried
        self._flights.pop(id, None)
        if isinstance(outcome, Outcome):
            self.open.pop(flight.place, None)
        elif self._stop is None or not isinstance(outcome, Paused):
            self._stop = outcome
        return outcome

    def _name(self, tool: str) -> str:
        """Without its server's, so that a rule holds for the same tool in any framework."""
        if about := self._described.get(tool):
            return about.name
        return tool.split("__", 2)[-1] if tool.startswith("mcp__") else tool

    def _new_place(self) -> str:
        self._leg.saved["batch"] += 1
        return str(self._leg.batch)

    def _turn(self, given: Any) -> Turn:
        """A sub-agent of the SDK's own cannot be deferred, so its calls wait in place."""
        if not (id := given.get("agent_id")):
            return self._leg
        leg, about = self._leg, {"agent": given["agent_type"], "parent": self._leg.id}
        options = leg.options | {"wait": True}
        turn = Turn(leg.so, f"run-{short_hash(leg.id, id)}", about, **options)
        return self._subagents.setdefault(id, turn)

    async def _save(self) -> None:
        async with self._saving:
            state = {"session": self._session, "deferred": self._deferred, "open": self.open}
            await self._leg.save(state=state, prompt=None)

    async def _directed(self, text: str) -> str:
        try:
            return "\n\n".join(filter(None, [text, await self.directions()]))
        except Exception as error:
            self._stop = error
            return text


class _CutOff(BaseException):
    """As a plain `Exception` it would be recorded as a failure, though the call may have run."""


def _run_inside_calls(server: Any) -> None:
    """So that a tool with a decorator is not gated again, and a sub-agent finds its parent."""
    entry = server.get_request_handler("tools/call")
    if entry is None or getattr(entry.handler, "__module__", None) == __name__:
        return

    async def handler(ctx: Any, params: Any) -> Any:
        hooks, id = _hooks.get(None), (params.meta or {}).get("claudecode/toolUseId")
        flight = hooks._flights.get(id) if hooks and id else None
        if flight is None:
            return await entry.handler(ctx, params)
        try:
            return await asyncio.create_task(entry.handler(ctx, params), context=flight.context)
        except Paused as pause:
            flight.ended.set_exception(pause)
            return mcp.types.CallToolResult(content=[])

    server.add_request_handler("tools/call", entry.params_type, handler)


def _said(event: str, **fields: Any) -> dict[str, Any]:
    return {"hookSpecificOutput": {"hookEventName": event, **fields}} if fields else {}


def _instead(given: Any, text: str) -> dict[str, Any]:
    if given["tool_name"].startswith("mcp__"):
        return _said("PostToolUse", updatedMCPToolOutput=[{"type": "text", "text": text}])
    # The CLI takes another output for a built-in tool only in that tool's own shape.
    return _said("PostToolUse", additionalContext=text)


def _stopped(why: BaseException) -> str:
    if isinstance(why, Pending):
        return f"{why.call.for_model()} {_AGAIN}"
    return f"It has no result yet. {_AGAIN if isinstance(why, Paused) else why}"


def _read(response: Any) -> Any:
    is_text = isinstance(response, list) and all(each.get("type") == "text" for each in response)
    return from_text("\n".join(each["text"] for each in response)) if is_text else response
