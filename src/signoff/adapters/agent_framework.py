"""Microsoft Agent Framework.

gated = SignoffAgent(so, agent)
result = gated.start("Refund order A1")  # Stops at a pause or the end.
result = gated.resume(result.id)  # Goes on, in any process.
"""

from collections.abc import Awaitable, Callable, Iterable
from typing import Any, Unpack

from agent_framework import (
    Agent,
    AgentResponse,
    AgentSession,
    ChatContext,
    ChatMiddleware,
    Content,
    FunctionInvocationContext,
    FunctionMiddleware,
    FunctionTool,
    Message,
    MiddlewareFailure,
    MiddlewareTermination,
    normalize_messages,
)

from signoff import Invalid, Paused, Run, Signoff
from signoff.adapters._base import (
    Args,
    Options,
    ToolCall,
    ToolError,
    as_json,
    from_text,
    stops_the_run,
)
from signoff.adapters._runner import Leg, Runner, RunOptions

__all__ = ["SignoffAgent"]

Next = Callable[[], Awaitable[None]]


class SignoffAgent(Runner[AgentResponse[Any]]):
    """Gates every tool of an agent.

    `run_options` go to `agent.run`, such as `options`: a dict, or a function of the `Run`.
    """

    def __init__(
        self,
        so: Signoff,
        agent: Agent[Any],
        *,
        run_options: RunOptions | Callable[[Run], RunOptions] | None = None,
        **options: Unpack[Options],
    ) -> None:
        is_whole = not (agent.mcp_tools or agent.context_providers)
        tools = _names(agent.default_options.get("tools")) if is_whole else None
        super().__init__(so, agent.name, run_options, tools, **options)
        self.agent = agent

    def _store_prompt(self, prompt: Any) -> Any:
        return [each.to_dict() for each in normalize_messages(prompt)]

    async def _advance(self, leg: Leg) -> tuple[Any, Any, AgentResponse[Any]]:
        options, state = leg.run_options, leg.state
        if "session" in options:
            raise Invalid(
                "Signoff keeps the session, so drop it and give `start` a `conversation`."
            )
        session = AgentSession.from_dict(state["session"]) if state else self.agent.create_session()
        gate = _Gate(leg)
        middleware = [*options.pop("middleware", ()), _Directing(leg), gate]
        given = [Message.from_dict(each) for each in leg.prompt] if leg.prompt else _go_on(state)
        while True:
            try:
                response = await self.agent.run(
                    given, session=session, middleware=middleware, **options
                )
            except MiddlewareFailure as failure:
                cause = failure.__cause__
                raise cause if cause and stops_the_run(cause) else failure from None
            requests = [each.to_dict() for each in response.user_input_requests]
            state = {"session": session.to_dict(), "requests": requests}
            if not requests:
                return response.text, state, response
            await leg.before_batch(state)
            if gate.pause:
                raise gate.pause
            given = _go_on(state)


def _go_on(state: dict[str, Any]) -> list[Message]:
    """This is no consent: each call then comes to the gate."""
    requests = [Content.from_dict(each) for each in state["requests"]]
    for each in requests:
        call = each.function_call
        if call is None or "server_label" in (call.additional_properties or {}):
            raise Invalid(
                f"The agent asks about {call.name if call else each.type}, which runs outside this "
                "process, where Signoff cannot gate it. Offer it as a function or local MCP tool."
            )
    return [Message("user", [each.to_function_approval_response(True) for each in requests])]


class _Directing(ChatMiddleware):
    def __init__(self, leg: Leg) -> None:
        self._leg = leg

    async def process(self, context: ChatContext, call_next: Next) -> None:
        said = [{"role": each.role, "content": each.text} for each in context.messages]
        if directions := await self._leg.directions(said):
            options = dict(context.options or {})
            told = "\n\n".join(filter(None, [options.get("instructions"), directions]))
            context.options = options | {"instructions": told}
        await call_next()
        self._leg.saved["ending"] = getattr(context.result, "finish_reason", None)


class _Gate(FunctionMiddleware):
    def __init__(self, leg: Leg) -> None:
        self._leg = leg
        self.pause: Paused | None = None

    async def process(self, context: FunctionInvocationContext, call_next: Next) -> None:
        args = as_json(context.arguments)
        # Each batch first stops the run, which is the only time that the session can be saved.
        if "approval_response" not in context.metadata:
            raise _stopped(context, args)
        try:
            await self._call(context, args, call_next)
        except Paused as pause:
            self.pause = pause
            raise _stopped(context, args) from None
        except Exception as error:
            if stops_the_run(error):  # The framework swallows any other type.
                raise MiddlewareFailure(str(error)) from error
            raise

    async def _call(self, context: FunctionInvocationContext, args: Args, call_next: Next) -> None:
        tool = context.function
        await self._leg.declare([tool.name, *_names(context.tools)])

        async def execute(approved: Args) -> Any:
            if approved == args:
                await call_next()
                return context.result
            # In its own context, a change of arguments would ask for approval again.
            edited = FunctionInvocationContext(
                tool, approved, context.session, kwargs=context.kwargs
            )
            try:
                return await tool.invoke(arguments=approved, context=edited)
            except Exception as error:
                if stops_the_run(error):
                    raise
                raise ToolError("Error: Function failed.", error) from error

        asked = ToolCall(
            tool.name,
            args,
            context.metadata["function_call_occurrence_id"],
            tool.description,
            tool.parameters(),
            tool.func,
            needs_approval=tool.approval_mode == "always_require",
            ending=self._leg.saved.get("ending"),
        )
        outcome = await self._leg.acall(asked, execute, _read)
        if outcome.native is None:
            context.result = outcome.text
        elif outcome.notice:
            context.result = [Content.from_text(outcome.notice), *outcome.native]


def _names(tools: Iterable[object] | None) -> list[str]:
    return [each.name for each in tools or () if isinstance(each, FunctionTool)]


def _stopped(context: FunctionInvocationContext, args: Args) -> MiddlewareTermination:
    id, name = context.metadata["function_call_occurrence_id"], context.function.name
    call = Content.from_function_call(context.metadata["call_id"], name, arguments=args, id=id)
    context.result = Content.from_function_approval_request(id=id, function_call=call)
    return MiddlewareTermination()


def _read(result: Any) -> Any:
    if not isinstance(result, list) or not all(isinstance(each, Content) for each in result):
        return as_json(result)
    if all(each.type == "text" for each in result):
        return from_text("\n".join(each.text for each in result))
    return [each.to_dict() for each in result]
