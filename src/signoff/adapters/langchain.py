"""LangChain's `create_agent`.

agent = create_agent(model, tools, middleware=[SignoffMiddleware(so)], checkpointer=saver)
agent.invoke({"messages": [...]}, config)  # Stops with "__interrupt__" to wait for a person.
agent.invoke(None, config)  # Goes on, in any process.
"""

import asyncio
from collections.abc import Awaitable, Callable, Generator, Mapping, Sequence
from typing import Annotated, Any, NotRequired, Unpack

from langchain.agents import create_agent
from langchain.agents.middleware import AgentMiddleware, AgentState, ModelRequest, ModelResponse
from langchain.agents.middleware.types import ExtendedModelResponse, PrivateStateAttr
from langchain_core.messages import (
    AIMessage,
    AnyMessage,
    HumanMessage,
    SystemMessage,
    ToolMessage,
    messages_from_dict,
    messages_to_dict,
)
from langgraph.config import get_config
from langgraph.prebuilt.tool_node import ToolCallRequest
from langgraph.runtime import Runtime
from langgraph.types import Command
from pydantic import TypeAdapter

from signoff import Invalid, Paused, Signoff, Unconfirmed
from signoff.adapters import _graphs
from signoff.adapters._base import Options, Rewrite, Turn, as_json, declare
from signoff.adapters._graphs import Reply, resume_in_worker

__all__ = ["SignoffMiddleware", "resume_in_worker"]

Request = ModelRequest[Any]
Response = ModelResponse[Any]
Ending = Response | ExtendedModelResponse[Any]


class _State(AgentState[Any]):
    signoff_run: NotRequired[Annotated[str, PrivateStateAttr]]
    signoff_heard: NotRequired[Annotated[str, PrivateStateAttr]]


class SignoffMiddleware(AgentMiddleware[_State, Any, Any]):
    """Puts every tool of an agent behind the gate. Each turn of a thread is one run.

    List it last, so that no other middleware can change a call after it was approved.
    """

    state_schema = _State

    def __init__(self, so: Signoff, **options: Unpack[Options]) -> None:
        self._so, self._options = so, options
        declare(so, options, None)

    def before_agent(self, state: _State, runtime: Runtime[Any]) -> dict[str, Any]:
        assert runtime.execution_info
        turn = self._new_turn(runtime.execution_info.task_id)
        with _graphs.pausing(turn):
            _graphs.supersede(turn)
        turn.record()
        return {"signoff_run": turn.id} | _noting(state, "")

    async def abefore_agent(self, state: _State, runtime: Runtime[Any]) -> dict[str, Any]:
        return await asyncio.to_thread(self.before_agent, state, runtime)

    def wrap_model_call(self, request: Request, handler: Callable[[Request], Response]) -> Ending:
        exchange = self._exchange(request)
        step = _send(exchange, None)
        while isinstance(step, ModelRequest):
            step = _send(exchange, handler(step))
        return step

    async def awrap_model_call(
        self, request: Request, handler: Callable[[Request], Awaitable[Response]]
    ) -> Ending:
        exchange = self._exchange(request)
        step = await asyncio.to_thread(_send, exchange, None)
        while isinstance(step, ModelRequest):
            step = await asyncio.to_thread(_send, exchange, await handler(step))
        return step

    def wrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Reply]
    ) -> Reply:
        self._check(request, handler)
        return _graphs.call_tool(self._turn(request.state), request, handler)

    async def awrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Awaitable[Reply]]
    ) -> Reply:
        await asyncio.to_thread(self._check, request, handler)
        return await _graphs.acall_tool(self._turn(request.state), request, handler)

    def after_agent(self, state: _State, runtime: Runtime[Any]) -> None:
        self._turn(state).finish(state.get("structured_response") or state["messages"][-1].text)

    async def aafter_agent(self, state: _State, runtime: Runtime[Any]) -> None:
        await asyncio.to_thread(self.after_agent, state, runtime)

    def _check(self, request: ToolCallRequest, handler: object) -> None:
        # The last middleware is handed the tool node's own function, and any other a link to the
        # next.
        if getattr(handler, "__module__", None) == create_agent.__module__:
            raise Invalid(
                "A middleware that wraps tool calls comes after SignoffMiddleware, so it could "
                "change or repeat a call after its approval. List SignoffMiddleware last."
            )
        # Only here are all the tools known: the model may be offered a selection.
        declare(self._so, self._options, _agent(), _graphs.offered(request))

    def _new_turn(self, seed: object) -> Turn:
        return Turn(self._so, *_graphs.new_run(_agent(), seed), **self._options)

    def _turn(self, state: Mapping[str, Any]) -> Turn:
        if "signoff_run" not in state:  # The thread was paused before it had this middleware.
            return self._new_turn(None)
        turn = Turn(self._so, state["signoff_run"], **self._options)
        turn.heard = state.get("signoff_heard", "")
        return turn

    def _exchange(self, request: Request) -> Generator[Request, Response, Ending]:
        """Yield what to ask the model, until it calls tools or gives an answer that may go out.

        An answer that is held back stays out of the graph's state, where the caller would see it.
        """
        turn, place = self._turn(request.state), as_json(_graphs.place())
        history = _with_results(request.messages)
        held = self._so.calls.load(turn.id)
        if not held or (held["run"], held["place"]) != (turn.id, place):
            held = {"run": turn.id, "place": place, "sent_back": [], "draft": None}
        while True:
            if held["draft"] is None:
                earlier: list[Any] = messages_from_dict(held["sent_back"])
                held["heard"] = turn.record(_graphs.said(history)) or ""
                directed = _directed(request, held["heard"])
                response = yield directed.override(messages=[*history, *earlier])
                reply = next(m for m in response.result if isinstance(m, AIMessage))
                if reply.tool_calls and response.structured_response is None:
                    turn.record(_graphs.said([*history, reply]))
                    if update := _noting(request.state, held["heard"]):
                        return ExtendedModelResponse(response, Command(update=update))
                    return response
            else:
                response = _restored(request, **held["draft"])
            turn.heard = held.get("heard", "")
            answer = as_json(response.structured_response or response.result[0].text)
            draft = {"messages": messages_to_dict(response.result), "answer": answer}
            with _graphs.pausing(turn):
                try:
                    released = turn.answer(answer, (place, len(held["sent_back"])))
                except Rewrite as why:
                    feedback = messages_to_dict([HumanMessage(str(why))])
                    held |= {
                        "draft": None,
                        "sent_back": held["sent_back"] + draft["messages"] + feedback,
                    }
                    continue
                except Paused:
                    self._so.calls.save(turn.id, as_json(held | {"draft": draft}))
                    raise
                except Unconfirmed:
                    turn.finish()
                    raise
            return response if released == answer else _replaced(request, response, released)


def _agent() -> str | None:
    return get_config()["metadata"].get("lc_agent_name")


def _send(exchange: Generator[Request, Any, Ending], reply: Response | None) -> Request | Ending:
    try:
        return exchange.send(reply)
    except StopIteration as end:
        response: Ending = end.value
        return response


def _noting(state: Mapping[str, Any], heard: str) -> dict[str, str]:
    return {} if heard == state.get("signoff_heard", "") else {"signoff_heard": heard}


def _directed(request: Request, directions: str | None) -> Request:
    if not directions:
        return request
    blocks = request.system_message.content_blocks if request.system_message else []
    told = SystemMessage(content_blocks=[*blocks, {"type": "text", "text": directions}])
    return request.override(system_message=told)


def _with_results(messages: Sequence[AnyMessage]) -> list[AnyMessage]:
    """New input on a paused thread leaves calls with no result, which providers refuse."""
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


def _structured(request: Request, answer: Any) -> Any:
    schema = getattr(request.response_format, "schema", None)
    if schema is None or isinstance(answer, str):
        return None
    return answer if isinstance(schema, dict) else TypeAdapter(schema).validate_python(answer)


def _restored(request: Request, messages: list[dict[str, Any]], answer: Any) -> Response:
    return ModelResponse(messages_from_dict(messages), _structured(request, answer))


def _replaced(request: Request, response: Response, answer: Any) -> Response:
    text = answer if isinstance(answer, str) else TypeAdapter(Any).dump_json(answer).decode()
    return ModelResponse(
        [AIMessage(text, name=response.result[0].name)], _structured(request, answer)
    )
