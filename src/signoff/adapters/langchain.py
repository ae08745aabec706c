"""LangChain's `create_agent`, and deep agents.

agent = create_agent(model, tools, middleware=[SignoffMiddleware(so)], checkpointer=saver)
agent.invoke({"messages": [...]}, config)  # Stops with "__interrupt__" to wait for a person.
agent.invoke(None, config)  # Goes on, in any process.
"""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Annotated, Any, NotRequired, Unpack

from signoff._core import extras
from signoff._executor.modes import in_thread

with extras.of_adapter("langchain"):
    from langchain.agents import create_agent
    from langchain.agents.middleware import (
        AgentMiddleware,
        AgentState,
        ModelRequest,
        ModelResponse,
        hook_config,
    )
    from langchain.agents.middleware.types import PrivateStateAttr
    from langchain_core.messages import AnyMessage, SystemMessage, ToolMessage, messages_from_dict
    from langgraph.prebuilt.tool_node import ToolCallRequest
    from langgraph.runtime import Runtime
    from pydantic import TypeAdapter

from signoff import Invalid, Signoff
from signoff.adapters._graphs import compiling, deep_agents, withdrawing
from signoff.adapters._graphs.answers import gate_answer
from signoff.adapters._graphs.callbacks import refuse_hosted
from signoff.adapters._graphs.held_answers import STRUCTURED
from signoff.adapters._graphs.layout import PART, SCOPE, Gate
from signoff.adapters._graphs.nodes import visiting
from signoff.adapters._graphs.results import Reply
from signoff.adapters._graphs.tools import AsyncHandler, Handler, acall_tool, call_tool
from signoff.adapters._graphs.visits import as_uncatchable, place
from signoff.adapters._graphs.worker import resume_in_worker
from signoff.adapters._setup import Options, check_first, declare
from signoff.adapters._values import as_json

__all__ = ["SignoffMiddleware", "resume_in_worker"]

Request = ModelRequest[Any]
Response = ModelResponse[Any]

compiling.install()


class _State(AgentState[Any]):
    """These fields are only read, from a thread that the first release paused."""

    signoff_run: NotRequired[Annotated[str, PrivateStateAttr]]
    signoff_heard: NotRequired[Annotated[str, PrivateStateAttr]]


class SignoffMiddleware(AgentMiddleware[_State, Any, Any]):
    """Puts every tool of an agent behind the gate. Each turn of a thread is one run.

    List it last, so that no other middleware can change a call after it was approved.
    """

    state_schema = _State
    _is_copy = False

    def __init__(self, so: Signoff, **options: Unpack[Options]) -> None:
        check_first(so, "SignoffMiddleware(so)")
        self._gate = Gate(so, options, None, is_middleware=True)
        setattr(self, PART, (self._make_gate, "answer"))
        declare(so, options, None)

    def wrap_model_call(self, request: Request, handler: Callable[[Request], Response]) -> Response:
        asked = _prepared(request)
        return asked if isinstance(asked, ModelResponse) else handler(asked)

    async def awrap_model_call(
        self, request: Request, handler: Callable[[Request], Awaitable[Response]]
    ) -> Response:
        asked = await in_thread(_prepared, request)
        return asked if isinstance(asked, ModelResponse) else await handler(asked)

    def wrap_tool_call(self, request: ToolCallRequest, handler: Handler) -> Reply:
        if not self._is_last(request, handler):
            return handler(request)
        return call_tool(self._gate, request, handler)

    async def awrap_tool_call(self, request: ToolCallRequest, handler: AsyncHandler) -> Reply:
        if not self._is_last(request, handler):
            return await handler(request)
        return await acall_tool(self._gate, request, handler)

    @hook_config(can_jump_to=["model"])
    def after_agent(self, state: _State, runtime: Runtime[Any]) -> dict[str, Any] | None:
        update, is_sent_back = gate_answer(self._gate, state)
        if is_sent_back:
            cleared = {} if state.get(STRUCTURED) is None else {STRUCTURED: None}
            return update | cleared | {"jump_to": "model"}
        return update or None

    @hook_config(can_jump_to=["model"])
    async def aafter_agent(self, state: _State, runtime: Runtime[Any]) -> dict[str, Any] | None:
        # Not `in_thread`, since this may ask the model for its confidence.
        return await asyncio.to_thread(self.after_agent, state, runtime)

    def _is_last(self, request: ToolCallRequest, handler: object) -> bool:
        """Whether to gate the call here.

        False if it is gated further in. Raises if a later middleware could change it after the
        gate.
        """
        scope = request.runtime.config["configurable"].get(SCOPE)
        if scope and any(each.is_innermost for each in scope.layout.gates):
            return False
        # LangChain passes the tool node's own function to the last middleware. Any other middleware
        # gets a wrapper that `create_agent`'s module defines.
        if getattr(handler, "__module__", None) == create_agent.__module__:
            raise as_uncatchable(
                Invalid(
                    "A middleware that wraps tool calls comes after SignoffMiddleware, so it could "
                    "change or repeat a call after its approval. List SignoffMiddleware last."
                )
            )
        return True

    def _make_gate(self, builder: Any, name: str | None) -> Gate:
        """Make the gate of one agent.

        One middleware may serve many agents, each with its own name, tools and model.
        """
        tools = builder.nodes["tools"].runnable
        made_with = deep_agents.closure(builder.nodes["model"].runnable.func)
        gate = replace(
            self._gate,
            agent=self._gate.copy_of or name,
            model=made_with.get("model"),
            instructions=made_with.get("system_message"),
            tools=set(tools.tools_by_name),
        )
        refuse_hosted(gate, gate.agent, made_with.get("default_tools", ()))
        if gate.agent and gate.model is not None and not gate.copy_of:
            gate.so.explainer(gate.agent, gate.explain)
        if deep_agents.is_deep(tools):
            deep_agents.wrap_innermost(gate, tools)
            if not self._is_copy:  # A fork is shown its parent's `task` tool, but may not call it.
                gate.sub_agents = deep_agents.gate_sub_agents(
                    tools, self, partial(_sub_agent_middleware, gate)
                )
        return gate


def _sub_agent_middleware(gate: Gate, is_copy: bool) -> SignoffMiddleware:
    """The middleware for a sub-agent.

    It has no `verify`, since its answer goes to its caller and not to the user.
    """
    options: Any = {option: value for option, value in gate.options.items() if option != "verify"}
    middleware = SignoffMiddleware(gate.so, **options)
    middleware._is_copy = is_copy
    # Otherwise the agent could escape its rules by handing the work to its copy.
    middleware._gate.copy_of = gate.agent if is_copy else None
    return middleware


def _prepared(request: Request) -> Request | Response:
    if (visit := visiting.get()) is None:
        raise as_uncatchable(Invalid("List SignoffMiddleware itself in the agent's `middleware`."))
    refuse_hosted(visit.gate, visit.gate.name(visit.config), request.tools)
    if (draft := visit.saved.get("draft")) and visit.saved["place"] == as_json(place(visit.config)):
        return _restored(request, **draft)
    if added := withdrawing.on_offer(visit):
        request = request.override(tools=[*request.tools, *added])
    unsent = visit.saved.get("unsent")
    draft = unsent and f"The answer of yours that was held back: {unsent}"
    if directions := "\n".join(filter(None, [visit.turn.told, draft])):
        blocks = request.system_message.content_blocks if request.system_message else []
        told = SystemMessage(content_blocks=[*blocks, {"type": "text", "text": directions}])
        request = request.override(system_message=told)
    if "signoff_run" in request.state:
        return request.override(messages=_with_results(request.messages))
    return request


def _with_results(messages: Sequence[AnyMessage]) -> list[AnyMessage]:
    """Add a result for each call that has none.

    The first release left such calls in threads, and providers refuse them.
    """
    whole: list[AnyMessage] = []
    open_calls: dict[str | None, str] = {}
    for message in messages:
        if isinstance(message, ToolMessage):
            open_calls.pop(message.tool_call_id, None)
        else:
            text = "There is no result: the conversation moved on while this call was paused."
            whole += [
                ToolMessage(text, tool_call_id=id, name=name, status="error")
                for id, name in open_calls.items()
            ]
            open_calls = {call["id"]: call["name"] for call in getattr(message, "tool_calls", ())}
        whole.append(message)
    return whole


def _restored(request: Request, messages: list[dict[str, Any]], answer: Any) -> Response:
    """Rebuild an answer that the first release held inside the model's node."""
    schema = getattr(request.response_format, "schema", None)
    if schema is None or isinstance(answer, str):
        return ModelResponse(messages_from_dict(messages))
    typed = answer if isinstance(schema, dict) else TypeAdapter(schema).validate_python(answer)
    return ModelResponse(messages_from_dict(messages), typed)
