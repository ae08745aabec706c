"""LangGraph's own graphs.

gate = SignoffGraph(so, "support")
builder.add_node("tools", gate.tool_node(tools))
graph.invoke({"messages": [...]}, config)  # Stops with "__interrupt__" to wait for a person.
graph.invoke(None, config)  # Goes on, in any process.
"""

import asyncio
from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import Any, Literal, Unpack

from langchain_core.messages import AIMessage, HumanMessage
from langgraph.config import get_config
from langgraph.graph import END
from langgraph.prebuilt.tool_node import ToolCallRequest, ToolNode
from langgraph.runtime import get_runtime
from langgraph.types import Command

from signoff import Invalid, Signoff, Unconfirmed
from signoff.adapters import _graphs
from signoff.adapters._base import (
    NOTE,
    Options,
    Rewrite,
    ToolCall,
    Turn,
    as_json,
    as_text,
    declare,
    enclosing,
)
from signoff.adapters._graphs import Reply, resume_in_worker

__all__ = ["SignoffGraph", "resume_in_worker"]

Node = Callable[[Any], Command[Any]]


class SignoffGraph:
    """Makes the nodes that put a graph behind the gate. `agent` is the name that reviewers see.

    All that follows one message of the user's is one run. In a graph with no `messages`, each
    visit to a node is.
    """

    def __init__(self, so: Signoff, agent: str, **options: Unpack[Options]) -> None:
        self._so, self._agent, self._options = so, agent, options
        self._tools: set[str] = set()
        declare(so, options, agent)

    def tool_node(self, tools: Sequence[Any], **options: Any) -> ToolNode:
        """A `ToolNode` with every tool gated. `options` are its own."""
        wrappers: dict[str, Any] = {
            "wrap_tool_call": self.wrap_tool_call,
            "awrap_tool_call": self.awrap_tool_call,
        }
        node = ToolNode(tools, **wrappers, **options)
        self._tools.update(node.tools_by_name)
        return node

    def wrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Reply]
    ) -> Reply:
        turn = self._enter_call(request)
        return _after_call(turn, request, _graphs.call_tool(turn, request, handler))

    async def awrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Awaitable[Reply]]
    ) -> Reply:
        turn = await asyncio.to_thread(self._enter_call, request)
        reply = await _graphs.acall_tool(turn, request, handler)
        return await asyncio.to_thread(_after_call, turn, request, reply)

    def review_node(
        self,
        name: str,
        fields: Sequence[str],
        *,
        approved: str,
        rejected: str = END,
        answered: str | None = None,
        decision: str | None = None,
        **options: Any,
    ) -> Node:
        """A node that shows a person these `fields` of the state, and goes where they decide.

        An edit is written back to the state. An expiry or a denial goes to `rejected`, and so does
        a response unless there is `answered`. The field that `decision` names is given a dict of
        `status`, `by`, `comment` and `result`. To the policy it is the tool `name`, and `options`
        are those of `so.tool`: with `review=False`, the policy alone decides whether to ask.
        """
        if isinstance(fields, str):
            raise Invalid(f"`fields` is a list of the state's fields, such as [{fields!r}].")
        self._tools.add(name)
        routes = {"approved": approved, "rejected": rejected, "answered": answered or rejected}
        shape = {"type": "object", "properties": {each: {} for each in fields}}
        shape |= {"required": list(fields), "additionalProperties": False}  # type: ignore[dict-item]
        options = {"review": True, "parameters": shape, "idempotent": True} | options

        def review(state: Any) -> Command[Any]:
            turn, args = self._enter(state), as_json({each: _field(state, each) for each in fields})
            turn.options = turn.options | {"tools": {name: options}}
            turn.heard = None  # The graph comes here, whatever a model was told.
            with _graphs.pausing(turn):
                outcome = turn.call(ToolCall(name, args, _visit()), lambda _: None)
            if (call := outcome.call) is None:
                raise Invalid(outcome.text)
            status = "rejected" if call.problem else "answered" if call.by else "approved"
            update = {key: value for key, value in call.args.items() if value != args.get(key)}
            if decision:
                last = call.review.decisions[-1] if call.review and call.review.decisions else None
                update[decision] = {
                    "status": call.problem.kind if call.problem else status,
                    "by": last and last.by,
                    "comment": last and last.comment,
                    "result": call.result,
                }
            if not _prompts(state):
                turn.finish()
            return Command(goto=routes[status], update=update)

        return _leading_to(review, *routes.values())

    def answer_node(self, *, rewrite: str) -> Node:
        """The graph's last node. It finishes the run, with the last message as its answer.

        If that is held for review and sent back, it goes to the node `rewrite`, the model's.
        """

        def answer(state: Any) -> Command[Any]:
            turn, draft = self._enter(state), _graphs.messages_of(state)[-1]
            with _graphs.pausing(turn):
                try:
                    released = turn.answer(draft.text, _graphs.place())
                except Rewrite as why:
                    sent_back = HumanMessage(turn.sent_back(why))
                    return Command(goto=rewrite, update={"messages": [sent_back]})
                except Unconfirmed:
                    turn.finish()
                    raise
            turn.finish(released)
            if released == draft.text:
                return Command(goto=END)
            replaced = AIMessage(as_text(released), id=draft.id)
            return Command(goto=END, update={"messages": [replaced]})

        return _leading_to(answer, rewrite, END)

    def _enter_call(self, request: ToolCallRequest) -> Turn:
        # Only once the graph runs is it sure to have all its nodes.
        tools = self._tools.union(_graphs.offered(request))
        declare(self._so, self._options, self._agent, tools)
        return self._enter(request.state, request.tool_call["id"])

    def _enter(self, state: Any, call_id: str | None = None) -> Turn:
        prompts = _prompts(state)
        if enclosing.get():
            seed: object = [self._agent, *(each.text for each in prompts)]
        elif prompts and (prompts[-1].id or _thread() is not None):
            seed = prompts[-1].id or len(prompts)
        else:
            seed = [_visit(), call_id]
        turn = Turn(self._so, *_graphs.new_run(self._agent, seed), **self._options)
        if prompts:
            with _graphs.pausing(turn):
                _graphs.supersede(turn)
        messages = _graphs.messages_of(state)
        # The last answer is recorded once it is known to have gone out.
        is_draft = messages and isinstance(messages[-1], AIMessage) and not messages[-1].tool_calls
        directions = turn.record(_graphs.said(messages[:-1] if is_draft else messages)) or ""
        reply = max((i for i, m in enumerate(messages) if isinstance(m, AIMessage)), default=0)
        turn.heard = directions if any(directions in m.text for m in messages[:reply]) else ""
        return turn


def _after_call(turn: Turn, request: ToolCallRequest, reply: Reply) -> Reply:
    """The model's node is not ours, so people's directions ride on a result, once."""
    messages = _graphs.messages_of(request.state)
    calls = getattr(messages[-1], "tool_calls", None) if messages else None
    if not calls or calls[-1]["id"] == request.tool_call["id"]:
        directions = turn.record()
        if directions and not any(directions in each.text for each in messages):
            for result in _graphs.results_in(reply):
                _graphs.add_text(result, after=f"\n\n{NOTE}{directions}")
    if not _prompts(request.state):
        turn.finish()
    return reply


def _prompts(state: Any) -> list[HumanMessage]:
    messages = _graphs.messages_of(state)
    return [m for m in messages if isinstance(m, HumanMessage) and not m.text.startswith(NOTE)]


def _thread() -> Any:
    return get_config()["configurable"].get("thread_id")


def _visit() -> object:
    """Tells this visit to a node from any other, such as those that `Send` makes side by side."""
    if _thread() is None and (info := get_runtime().execution_info):
        return info.task_id
    return _graphs.place(), get_config()["metadata"]["langgraph_path"]


def _field(state: Any, name: str) -> Any:
    try:
        return state[name] if isinstance(state, Mapping) else getattr(state, name)
    except (KeyError, AttributeError):
        raise Invalid(f"The graph's state has no {name!r} for the review node to show.") from None


def _leading_to(node: Node, *targets: str) -> Node:
    """LangGraph draws and checks a node's edges by its return annotation."""
    node.__annotations__["return"] = Command[Literal[targets]]  # type: ignore[valid-type]
    return node
