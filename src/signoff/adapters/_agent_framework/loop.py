"""Observes Agent Framework's own loop of requests and calls, and replays it on resume.

The loop keeps its counters in local variables. So a resume feeds the stored replies and results
through a new loop, without the model, the tools or the application's middleware seeing them again.
"""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from copy import deepcopy
from functools import partial
from time import perf_counter
from typing import Any
from uuid import uuid4

from agent_framework import (
    Agent,
    AgentSession,
    ChatContext,
    ChatResponse,
    ChatResponseUpdate,
    Content,
    FunctionInvocationContext,
    FunctionTool,
    Message,
    MiddlewareTermination,
    ResponseStream,
    normalize_messages,
)

from signoff import Invalid, Paused
from signoff.adapters._agent_framework import added, results, sessions
from signoff.adapters._agent_framework.calls import Next, RunSettings, Stop, gated, run_call
from signoff.adapters._agent_framework.sessions import APPROVALS, BUDGET, dump_all, load_all
from signoff.adapters._agent_framework.views import original, view
from signoff.adapters._calls import ToolCall
from signoff.adapters._helpers import InFlight
from signoff.adapters._values import Json, as_json, chat_message


def tool_calls_of(reply: ChatResponse[Any], batch: int) -> dict[str, ToolCall]:
    """The calls of a reply that this process has to run, by their occurrence ids."""
    return {
        str(call.id): ToolCall(
            str(call.name),
            as_json(call.parse_arguments() or {}),
            [batch, call.id],
            ending=reply.finish_reason,
            reason=reply.text,
        )
        for call in calls_in(reply)
    }


def calls_in(reply: ChatResponse[Any]) -> list[Content]:
    made = [e for m in reply.messages for e in m.contents if e.type == "function_call"]
    return [each for each in made if not (each.informational_only or each.hosted)]


def reply_of(round: Json) -> ChatResponse[Any]:
    reply: ChatResponse[Any] = ChatResponse.from_dict(deepcopy(round["reply"]))
    reply.additional_properties = deepcopy(round["properties"])
    return reply


class Loop:
    """Records the loop in `log`: how it began, and its `rounds`, each with a reply and its results.

    The first round has no reply. Its calls are those that were already pending in the session.
    """

    def __init__(
        self,
        agent: Agent[Any],
        session: AgentSession,
        settings: RunSettings,
        log: Json | None,
        state: Callable[[], Json],
        before_request: Callable[[Any], Awaitable[None]],
    ) -> None:
        """`state` returns all that is to be saved. `before_request` is called with the tools."""
        self._agent = agent
        self._session = session
        self._settings = settings
        self._turn = settings.turn
        self._state, self._before_request = state, before_request
        self.log: Json = deepcopy(log) if log else {"rounds": [{"results": {}}], "elapsed": 0}
        self._stored = len(self.log["rounds"]) - 1 if log else -1
        self._at, self._saved_round = 0, max(self._stored, 0)
        self._first_tools: list[Any] = []
        self._left_by_batch: list[Any] | None = None
        """The tools as the finished calls of a resumed batch left them."""
        self._asked: dict[str, ToolCall] = {}
        self._prompt: list[Message] = []
        self._in_flight = InFlight()
        self._stops: list[Paused | Stop] = []
        self._saving_batch = asyncio.Lock()
        self._began = perf_counter()
        self.is_replaying = self._stored > 0

    def run(self, messages: Any, prompt: list[Message], given: Json) -> Any:
        """Replaces the client's `get_response`."""
        client: Any = self._agent.client
        options, passed = dict(given.get("options") or {}), dict(given.get("client_kwargs") or {})
        passed["middleware"] = [*(passed.get("middleware") or ()), self._add_directions]
        self._prompt, self._first_tools = prompt, list(options.get("tools") or ())
        budget = passed.setdefault(BUDGET, {})
        if self._stored < 0:
            self._begin(normalize_messages(messages), options, budget)
        else:
            messages = self._go_back(options, budget, passed["middleware"])
        if APPROVALS in self._session.state:
            options["tools"] = _gating(self._first_tools, None)
        seen = view(
            client,
            function_middleware=[self._call, *client.function_middleware],
            chat_middleware=[self._request, *client.chat_middleware],
            _cached_function_middleware_pipeline=None,
            _cached_chat_middleware_pipeline=None,
        )
        return seen.get_response(messages, **given | {"options": options, "client_kwargs": passed})

    @property
    def is_at_calls(self) -> bool:
        return self._saved_round > 0

    def saved(self) -> Json:
        """The log up to the latest batch.

        A later reply may be an answer that has not been released.
        """
        return deepcopy(self.log | {"rounds": self.log["rounds"][: self._saved_round + 1]})

    def _begin(self, messages: list[Message], options: Json, budget: Json) -> None:
        self._began = budget.get("start_time", self._began)
        self.log |= {
            "messages": dump_all(messages),
            "instructions": as_json(options.get("instructions")),
            "conversation": options.get("conversation_id"),
            "budget": {name: each for name, each in budget.items() if name != "start_time"},
            "approvals": sessions.dump(self._session)["state"].get(APPROVALS),
        }
        self.log = as_json(self.log)

    def _go_back(self, options: Json, budget: Json, middleware: list[Any]) -> list[Message]:
        for name, key in {
            "instructions": "instructions",
            "conversation_id": "conversation",
        }.items():
            options.pop(name, None)
            if self.log[key] is not None:
                options[name] = self.log[key]
        if self.log["approvals"] is not None:
            self._session.state[APPROVALS] = deepcopy(self.log["approvals"])
        self._began -= self.log["elapsed"]
        budget.clear()
        budget.update(deepcopy(self.log["budget"]), start_time=self._began)
        for each in middleware:
            # Otherwise this middleware would treat the next request as the run's first, and load no
            # history.
            if self._stored and hasattr(each, "_prepared_context"):
                each._prepared_context = None
        return load_all(self.log["messages"])

    async def _request(self, context: ChatContext, call_next: Next) -> None:
        """The outermost chat middleware.

        It gets the loop's own options, and replays stored replies.
        """
        options: Any = context.options
        context.client = original(context.client)
        self._at += 1
        if self._at <= self._stored:
            self._replay(context, options)
            return
        self.is_replaying = False
        if options.get("tools"):
            options["tools"][:] = map(original, options["tools"])
        # Measured before the request, since a later time could put a replay over its time limit.
        elapsed = perf_counter() - self._began

        def note(reply: ChatResponse[Any]) -> ChatResponse[Any]:
            self._note(reply, options, elapsed)
            return reply

        context.stream_result_hooks.append(note)
        try:
            await call_next()
        except MiddlewareTermination as ending:
            context.result = ending.result if context.result is None else context.result
        if isinstance(context.result, ChatResponse):
            note(context.result)

    async def _add_directions(self, context: ChatContext, call_next: Next) -> None:
        """The innermost chat middleware, which sees what the model will be offered."""
        options = dict(context.options or {})
        await self._before_request(options.get("tools"))
        if directions := await self._turn.directions(self._said()):
            own = options.get("instructions") or ""
            told = f"{own}\n\n{directions}".lstrip() if isinstance(own, str) else [*own, directions]
            context.options = options | {"instructions": told}
        await call_next()

    def _note(self, reply: ChatResponse[Any], options: Json, elapsed: float) -> None:
        for call in calls_in(reply):
            call.id = call.id or f"af-call-{uuid4().hex}"
        self.log["elapsed"] = elapsed
        self.log["rounds"][self._at :] = [
            {
                "reply": as_json(reply.to_dict()),
                "properties": as_json(reply.additional_properties),
                "tools": self._changes(options.get("tools")),
                "results": {},
            }
        ]
        self._open(reply, options, self._turn.batch + 1)

    def _replay(self, context: ChatContext, options: Json) -> None:
        round = self.log["rounds"][self._at]
        reply = reply_of(round)
        if self._at == self._stored:
            changed = partial(added.apply, self._turn.id, self._agent, self._first_tools)
            now = changed(round["tools"])
            self._left_by_batch = changed(round.get("tools_after", round["tools"]))
        else:  # For an earlier round, placeholder tools are enough, since its results are replayed.
            ran = {each.name for each in calls_in(reply) if each.id in round["results"]}
            now = [FunctionTool(name=str(name), func=lambda: None) for name in ran]
            now = now or [FunctionTool(name=uuid4().hex, func=lambda: None)]
        options["tools"] = now
        self._open(reply, options, self._turn.batch)

        async def updates() -> AsyncIterator[ChatResponseUpdate]:
            for update in reply_of(round).to_updates():
                yield update

        streamed = ResponseStream(updates(), finalizer=lambda _: reply)
        context.result = streamed if context.stream else reply

    def _open(self, reply: ChatResponse[Any], options: Json, batch: int) -> None:
        self._asked = tool_calls_of(reply, batch)
        if options.get("tools"):
            called = {each.name for each in self._asked.values()}
            options["tools"][:] = _gating(options["tools"], called)

    async def _call(self, context: FunctionInvocationContext, call_next: Next) -> None:
        """The outermost function middleware. A pause waits here for the rest of its batch."""
        if context.tools is not None:  # The loop has already picked the tools of this batch.
            context.tools[:] = map(original, self._left_by_batch or context.tools)
            self._left_by_batch = None
        try:
            with self._in_flight.track():
                await self._take(context, call_next)
            return
        except (Paused, Stop) as stop:
            self._stops.append(stop)
        await self._in_flight.wait()
        raise next((each for each in self._stops if isinstance(each, Stop)), self._stops[-1])

    async def _take(self, context: FunctionInvocationContext, call_next: Next) -> None:
        tool, round = context.function, self.log["rounds"][self._at]
        kept = round["results"]
        id = context.metadata.get("function_call_occurrence_id") or context.metadata["call_id"]
        self.is_replaying = self._at < self._stored
        if id in kept:
            results.replay(context, kept[id])
            return
        if tool is original(tool):
            raise Stop(
                Invalid(f"A call of {tool.name} came past Signoff's gate, so it did not run.")
            )
        await self._saving(self._save_batch)
        tool_call = self._asked.get(id) or ToolCall(tool.name, as_json(context.arguments), id)
        before, error = (sessions.dump(self._session), self._changes(context.tools)), None
        try:
            await run_call(self._settings, tool_call, context, call_next, self._at == self._stored)
        except Exception as raised:
            error = raised
        if (remembered := results.remember(context, error)) is not None:
            kept[id] = remembered
        round["tools_after"] = self._changes(context.tools)
        # Save the tool's changes to the session and the tools, which a replay would not make again.
        if self.is_at_calls and (sessions.dump(self._session), round["tools_after"]) != before:
            await self._saving(lambda: self._turn.save(state=self._state()))
        if error:
            raise error

    def _changes(self, now: list[Any] | None) -> Json:
        return added.changes(self._turn.id, self._first_tools, now or [])

    async def _save_batch(self) -> None:
        """Save the batch at its first call.

        The reply's arrival is too early: at a limit, the loop drops the reply's calls and makes it
        the answer.
        """
        async with self._saving_batch:
            if self._saved_round < self._at:
                self._saved_round = self._at
                await self._turn.before_batch(self._state(), self._said())

    async def _saving(self, save: Callable[[], Awaitable[object]]) -> None:
        if self._stops and (failed := [each for each in self._stops if isinstance(each, Stop)]):
            raise failed[0]
        try:
            await save()
        except Exception as error:
            raise Stop(error) from None

    def _said(self) -> list[Json]:
        replies = [
            reply_of(each).messages for each in self.log["rounds"][1 : self._saved_round + 1]
        ]
        said = [_in_words(each.role, [each]) for each in self._prompt]
        return said + [_in_words("assistant", each) for each in replies]


def _gating(offered: Iterable[Any], called: set[str] | None) -> list[Any]:
    return [
        gated(original(each))
        if isinstance(each, FunctionTool) and (called is None or each.name in called)
        else each
        for each in offered
    ]


def _in_words(role: str, messages: list[Message]) -> Json:
    thoughts = [e.text for m in messages for e in m.contents if e.type == "text_reasoning"]
    text = "\n".join(each.text for each in messages).strip()
    return chat_message(role, text, "".join(filter(None, thoughts)))
