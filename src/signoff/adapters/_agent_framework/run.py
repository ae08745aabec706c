"""One run of an Agent Framework agent, from what was saved to its answer or a pause."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import dataclass
from typing import Any

from agent_framework import (
    Agent,
    AgentContext,
    AgentResponse,
    AgentResponseUpdate,
    AgentSession,
    Content,
    FunctionTool,
    Message,
    ResponseStream,
    ToolApprovalMiddleware,
    normalize_tools,
)

from signoff import Invalid, Paused
from signoff._executor.modes import in_thread
from signoff.adapters._agent_framework import sessions, tools
from signoff.adapters._agent_framework.calls import Next, RunSettings, Stop
from signoff.adapters._agent_framework.loop import Loop
from signoff.adapters._agent_framework.providers import HeldWrites
from signoff.adapters._agent_framework.sessions import dump_all, load_all
from signoff.adapters._agent_framework.views import view
from signoff.adapters._helpers import awaited
from signoff.adapters._resumable import ResumableTurn
from signoff.adapters._values import Args, Json


@dataclass
class Delegation:
    """What the framework's own `as_tool` gives its agent."""

    session: AgentSession
    kwargs: Json
    callback: Callable[[AgentResponseUpdate], Any] | None
    was_silent: bool = True

    async def show(self, update: AgentResponseUpdate) -> None:
        self.was_silent = False
        if self.callback:
            await awaited(self.callback(update))


class AgentRun:
    """Runs the agent, and builds the state to save.

    The state has the `session`, and in the middle of a turn the `loop` and its input. `ended` are
    the responses of the turn's earlier runs, if middleware runs the agent several times. `unsaved`
    are messages of an interrupted turn that its history provider never got.
    """

    def __init__(
        self,
        agent: Agent[Any],
        turn: ResumableTurn,
        runnable: Callable[[FunctionTool], Awaitable[FunctionTool]],
        delegation: Delegation | None,
    ) -> None:
        self._agent = agent
        self._turn = turn
        self._runnable = runnable
        self._delegation = delegation
        state = turn.state or {}
        self._options = dict(turn.run_options)
        if "session" in self._options:
            raise Invalid(
                "Signoff keeps the session, so drop it and give `start` a `conversation`."
            )
        if turn.withdraw:
            self._options["tools"] = [*normalize_tools(self._options.get("tools")), turn.withdraw]
        self._session = sessions.load(state["session"]) if state else agent.create_session()
        if delegation:  # For state that it shares with its parent, the parent's copy is newer.
            delegation.session.state.update(self._session.state | delegation.session.state)
            delegation.session.service_session_id = self._session.service_session_id
            self._session = delegation.session
            self._options["function_invocation_kwargs"] = delegation.kwargs
        else:
            turn.track_context(
                "function_invocation_kwargs", self._options.get("function_invocation_kwargs")
            )
        self.held = HeldWrites(turn, state.get("held", []))
        self._log: Json | None = None if turn.prompt else state.get("loop")
        self._resumed_from = sessions.dump(self._session) if self._log else None
        if turn.prompt:
            self.held.withdraw()
            self._prompt, self._given = turn.prompt, [*state.get("unsaved", ()), *turn.prompt]
        elif self._log:
            self._prompt, self._given = state["prompt"], state["given"]
        else:
            self._prompt, self._given = [], dump_all([_answers(state["requests"])])
        self._input = state["input"] if self._log else self._given
        self._ended: list[Json] = list(state["ended"]) if self._log else []
        self._to_replay = list(self._ended)
        streams = turn.is_streamed or delegation or (self._log and state["streams"])
        # A stream would show a held answer to every hook that middleware has added to it.
        self._streams = bool(streams) and not turn.may_hold_answer
        self._task = asyncio.current_task()
        self._loop: Loop | None = None
        self._declared: list[str | None] | None = None

    async def run(self) -> tuple[Json, AgentResponse[Any]]:
        try:
            response = await self._run()
        except Stop as stop:
            raise stop.error from stop.error.__cause__
        except Paused:
            if self._loop and self._loop.is_at_calls:
                await self._turn.save(state=(state := self._state()))
                _check_storable(self._turn.id, state["session"])
            raise
        if self._log:
            raise Invalid(
                f"Run {self._turn.id!r} is at its calls, but middleware answered in the agent's "
                "place. Resume it once the middleware lets the agent run, or cancel it."
            )
        for request in response.user_input_requests:
            if request.type == "function_approval_request" and request.function_call:
                raise Invalid(
                    f"The agent asks for approval of {request.function_call.name}, which Signoff "
                    "cannot gate. Offer it as a function or a local MCP tool."
                )
        return {"session": sessions.dump(self._session), "held": self.held.writes}, response

    async def _run(self) -> AgentResponse[Any]:
        agent, turn = self._agent, self._turn
        seen = view(
            agent,
            client=view(agent.client, get_response=self._get_response),
            context_providers=[self.held.around(each) for each in agent.context_providers],
            _cached_agent_middleware_pipeline=None,
        )
        middleware = [*(self._options.get("middleware") or ()), self._enter]
        options: Any = self._options | {"session": self._session, "middleware": middleware}
        if not self._streams:
            response: AgentResponse[Any] = await seen.run(load_all(self._given), **options)
            if self._resumed_from:
                sessions.name_authors(self._session, response)
            return response
        stream = seen.run(load_all(self._given), stream=True, **options)
        async for update in stream:
            if self._log or (self._loop and self._loop.is_replaying):
                continue
            turn.text(update.text if update.role != "user" else "")
            if self._delegation and not turn.may_hold_answer:
                await self._delegation.show(update)
        return await stream.get_final_response()

    async def _enter(self, context: AgentContext, call_next: Next) -> None:
        """The innermost agent middleware. Those around it may run the agent more than once."""
        if self._log and self._to_replay:
            context.result = self._replay(context, self._to_replay.pop(0))
            return
        if self._log:
            context.messages = load_all(self._input)
        self._input = dump_all(context.messages)
        await call_next()
        if isinstance(context.result, ResponseStream):
            context.result.with_result_hook(self._note)
        elif context.result:
            self._note(context.result)

    def _note(self, response: AgentResponse[Any]) -> None:
        said, session = dump_all(response.messages), sessions.dump(self._session)
        self._ended.append({"said": said, "usage": response.usage_details, "session": session})

    def _replay(self, context: AgentContext, ended: Json) -> Any:
        # The outer middleware may base its next step on the session.
        sessions.restore(self._session, ended["session"])
        form = {**self._agent.default_options, **(context.options or {})}.get("response_format")
        messages, usage = load_all(ended["said"]), ended["usage"]
        response = AgentResponse(messages=messages, usage_details=usage, response_format=form)

        async def updates() -> AsyncIterator[AgentResponseUpdate]:
            for each in messages:
                yield AgentResponseUpdate(
                    role=each.role, contents=each.contents, author_name=each.author_name
                )

        return (
            ResponseStream(updates(), finalizer=lambda _: response) if context.stream else response
        )

    def _get_response(self, messages: Any, **given: Any) -> Any:
        client: Any = self._agent.client
        offered = (given.get("options") or {}).get("tools")
        if not offered and "session" not in (given.get("client_kwargs") or {}):
            # A provider is making a request of its own.
            return client.get_response(messages, **given)
        if not tools.has_loop(client):
            self._check(offered)
            return client.get_response(messages, **given)
        log, self._log = self._log, None
        # The providers have run their start-of-turn step again, so undo what that changed.
        if log and self._resumed_from:
            sessions.restore(self._session, self._resumed_from)
        detailed = client.function_invocation_configuration.get("include_detailed_errors", False)
        settings = RunSettings(
            self._turn, self._task, detailed, self._runnable, self._needs_approval
        )
        self._loop = Loop(self._agent, self._session, settings, log, self._state, self._prepare)
        return self._loop.run(messages, load_all(self._prompt), given)

    def _state(self) -> Json:
        return {
            "session": sessions.dump(self._session),
            "held": self.held.writes,
            "prompt": self._prompt,
            "given": self._given,
            "input": self._input,
            "streams": self._streams,
            "ended": self._ended,
            "loop": self._loop and self._loop.saved(),
        }

    async def _prepare(self, offered: Any) -> None:
        await in_thread(self._check, offered)
        if (names := list(tools.names(offered))) != self._declared:
            shared = list(self._turn.options.get("tools", ())) if self._delegation else []
            offers = [tools.offer(each) for each in tools.functions(offered)]
            await self._turn.declare(offers, [*filter(None, names), *shared])
            self._declared = names

    def _check(self, offered: Any) -> None:
        tools.check(self._turn.so, self._turn.options, self._turn.agent, self._agent, offered)

    async def _needs_approval(self, tool: FunctionTool, args: Args) -> bool:
        if tool.approval_mode != "always_require":
            return False
        call = Content.from_function_call("", tool.name, arguments=args)
        for each in [*(self._agent.middleware or ()), *(self._options.get("middleware") or ())]:
            for rule in (
                each.auto_approval_rules if isinstance(each, ToolApprovalMiddleware) else ()
            ):
                if await awaited(rule(call)):
                    return False
        return True


def _answers(requests: list[Json]) -> Message:
    """Answer the approval requests that the first release saved.

    This is no consent, since each call then comes to the gate.
    """
    answers = [Content.from_dict(each).to_function_approval_response(True) for each in requests]
    return Message("user", answers)


def _check_storable(run: str, session: Json) -> None:
    if session["lost"]:
        raise Invalid(
            f"Run {run!r} cannot pause, since `session.state[{session['lost'][0]!r}]` cannot be "
            "stored. Keep plain data there, use `register_state_type`, or give `wait=True`."
        )
