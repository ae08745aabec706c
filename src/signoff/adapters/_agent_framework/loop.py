"""Agent Framework's own loop of requests and calls, watched from outside and never restarted.

Its counts live in local variables. So a resume takes a new loop through the stored replies and
results, which no model, tool or middleware of the application's sees again.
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
from signoff.adapters._agent_framework.calls import Next, Setting, Stop, gated, run_call
from signoff.adapters._agent_framework.sessions import APPROVALS, BUDGET, dump_all, load_all
from signoff.adapters._agent_framework.views import original, view
from signoff.adapters._calls import ToolCall
from signoff.adapters._helpers import InFlight
from signoff.adapters._values import Json, as_json, chat_message


def asked_in(reply: ChatResponse[Any], batch: int) -> dict[str, ToolCall]:
    """The calls of a reply that are for this process to run, by their occurrence ids."""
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
    """`log` is how the loop began, and its `rounds`: each a reply and the results of its calls.

    The first round has no reply. Its calls are those that the session brought along.
    """

    def __init__(
        self,
        agent: Agent[Any],
        session: AgentSession,
        setting: Setting,
        log: Json | None,
        state: Callable[[], Json],
        before_request: Callable[[Any], Awaitable[None]],
    ) -> None:
        """`state` gives all that is to be saved, and `before_request` is given the tools."""
        self._agent, self._session, self._setting, self._leg = agent, session, setting, setting.leg
        self._state, self._before_request = state, before_request
        self.log: Json = deepcopy(log) if log else {"rounds": [{"results": {}}], "elapsed": 0}
        self._stored = len(self.log["rounds"]) - 1 if log else -1
        self._at, self._announced = 0, max(self._stored, 0)
        self._first_tools: list[Any] = []
        self._left_by_batch: list[Any] | None = None
        """The tools as the finished calls of a resumed batch left them."""
        self._asked: dict[str, ToolCall] = {}
        self._prompt: list[Message] = []
        self._in_flight = InFlight()
        self._stops: list[Paused | Stop] = []
        self._announcing = asyncio.Lock()
        self._began = perf_counter()
        self.is_replaying = self._stored > 0

    def run(self, messages: Any, prompt: list[Message], given: Json) -> Any:
        """In the place of the client's `get_response`."""
        client: Any = self._agent.client
        options, passed = dict(given.get("options") or {}), dict(given.get("client_kwargs") or {})
        passed["middleware"] = [*(passed.get("middleware") or ()), self._direct]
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
        return self._announced > 0

    def saved(self) -> Json:
        """Up to the latest batch. A later reply may be an answer that nobody has released."""
        return deepcopy(self.log | {"rounds": self.log["rounds"][: self._announced + 1]})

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
            # It would take the next request for the run's first, and load no history for it.
            if self._stored and hasattr(each, "_prepared_context"):
                each._prepared_context = None
        return load_all(self.log["messages"])

    async def _request(self, context: ChatContext, call_next: Next) -> None:
        """The outermost chat middleware, whose options are the loop's own."""
        options: Any = context.options
        context.client = original(context.client)
        self._at += 1
        if self._at <= self._stored:
            self._replay(context, options)
            return
        self.is_replaying = False
        if options.get("tools"):
            options["tools"][:] = map(original, options["tools"])
        elapsed = perf_counter() - self._began  # A later time could put a replay over its limit.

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

    async def _direct(self, context: ChatContext, call_next: Next) -> None:
        """The innermost chat middleware, which sees what the model will be offered."""
        options = dict(context.options or {})
        await self._before_request(options.get("tools"))
        if directions := await self._leg.directions(self._said()):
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
        self._open(reply, options, self._leg.batch + 1)

    def _replay(self, context: ChatContext, options: Json) -> None:
        round = self.log["rounds"][self._at]
        reply = reply_of(round)
        if self._at == self._stored:
            changed = partial(added.apply, self._leg.id, self._agent, self._first_tools)
            now = changed(round["tools"])
            self._left_by_batch = changed(round.get("tools_after", round["tools"]))
        else:  # These have only to exist, as they did then.
            ran = {each.name for each in calls_in(reply) if each.id in round["results"]}
            now = [FunctionTool(name=str(name), func=lambda: None) for name in ran]
            now = now or [FunctionTool(name=uuid4().hex, func=lambda: None)]
        options["tools"] = now
        self._open(reply, options, self._leg.batch)

        async def updates() -> AsyncIterator[ChatResponseUpdate]:
            for update in reply_of(round).to_updates():
                yield update

        streamed = ResponseStream(updates(), finalizer=lambda _: reply)
        context.result = streamed if context.stream else reply

    def _open(self, reply: ChatResponse[Any], options: Json, batch: int) -> None:
        self._asked = asked_in(reply, batch)
        if options.get("tools"):
            called = {each.name for each in self._asked.values()}
            options["tools"][:] = _gating(options["tools"], called)

    async def _call(self, context: FunctionInvocationContext, call_next: Next) -> None:
        """The outermost function middleware. A pause waits here for the rest of its batch."""
        if context.tools is not None:  # The loop has picked the tools of this batch by now.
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
        await self._saving(self._announce)
        asked = self._asked.get(id) or ToolCall(tool.name, as_json(context.arguments), id)
        before, error = (sessions.dump(self._session), self._changes(context.tools)), None
        try:
            await run_call(self._setting, asked, context, call_next, self._at == self._stored)
        except Exception as raised:
            error = raised
        if (remembered := results.remember(context, error)) is not None:
            kept[id] = remembered
        round["tools_after"] = self._changes(context.tools)
        # After a crash the store has the result, but the tool does not make these changes again.
        if self.is_at_calls and (sessions.dump(self._session), round["tools_after"]) != before:
            await self._saving(lambda: self._leg.save(state=self._state()))
        if error:
            raise error

    def _changes(self, now: list[Any] | None) -> Json:
        return added.changes(self._leg.id, self._first_tools, now or [])

    async def _announce(self) -> None:
        """Not as the reply comes: at a limit the loop drops its calls, and it is the answer."""
        async with self._announcing:
            if self._announced < self._at:
                self._announced = self._at
                await self._leg.before_batch(self._state(), self._said())

    async def _saving(self, save: Callable[[], Awaitable[None]]) -> None:
        if self._stops and (failed := [each for each in self._stops if isinstance(each, Stop)]):
            raise failed[0]
        try:
            await save()
        except Exception as error:
            raise Stop(error) from None

    def _said(self) -> list[Json]:
        replies = [reply_of(each).messages for each in self.log["rounds"][1 : self._announced + 1]]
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
