"""LangGraph's own graphs.

gate = SignoffGraph(so, "support")
builder.add_node("tools", gate.tool_node(tools))
graph.invoke({"messages": [...]}, config)  # Stops with "__interrupt__" to wait for a person.
graph.invoke(None, config)  # Goes on, in any process.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, Literal, Unpack

from signoff._core import extras

with extras.of_adapter("langgraph"):
    from langchain_core.runnables import Runnable
    from langgraph.graph import END
    from langgraph.prebuilt.tool_node import ToolCallRequest, ToolNode
    from langgraph.types import Command

from signoff import Call, Invalid, Signoff
from signoff.adapters._calls import ToolCall
from signoff.adapters._graphs import compiling, held_answers, withdrawing
from signoff.adapters._graphs.answers import gate_answer
from signoff.adapters._graphs.layout import PART, Gate, write_marks
from signoff.adapters._graphs.nodes import visiting
from signoff.adapters._graphs.results import Reply
from signoff.adapters._graphs.tools import AsyncHandler, Handler, acall_tool, call_tool
from signoff.adapters._graphs.visits import Visit, uncatchable
from signoff.adapters._graphs.worker import resume_in_worker
from signoff.adapters._setup import Options, declare
from signoff.adapters._values import Args, as_json

__all__ = ["SignoffGraph", "resume_in_worker"]

Node = Callable[[Any], Command[Any]]

compiling.install()


class SignoffGraph:
    """Makes the nodes that put a graph behind the gate. `agent` is the name that reviewers see.

    All that follows one input to the graph is one run. In a graph with no `messages`, each visit
    to a node is. `model`, with no tools bound, answers reviewers and gives its confidence.
    """

    def __init__(
        self,
        so: Signoff,
        agent: str,
        *,
        model: Runnable[Any, Any] | None = None,
        **options: Unpack[Options],
    ) -> None:
        self._gate = Gate(so, options, agent, model=model)
        setattr(self, PART, (self._gate, "tools"))
        declare(so, options, agent)
        if model is not None:
            so.explainer(agent, self._gate.explain)

    def tool_node(self, tools: Sequence[Any], **options: Any) -> ToolNode:
        """A `ToolNode` with every tool gated.

        `options` go to `ToolNode`, and a wrapper among them runs before the gate.
        """
        wrap, awrap = options.pop("wrap_tool_call", None), options.pop("awrap_tool_call", None)
        options["wrap_tool_call"] = _wrapped(wrap, self.wrap_tool_call)
        if awrap or not wrap:  # With no async wrapper, LangGraph uses the sync one.
            options["awrap_tool_call"] = _wrapped(awrap, self.awrap_tool_call)
        node = ToolNode(tools, **options)
        setattr(node, PART, (self._gate, "tools"))
        self._gate.tools.update(node.tools_by_name)
        return node

    def withdraw_tools(self) -> list[dict[str, Any]]:
        """In the model's node, bind these too: `model.bind_tools(tools + gate.withdraw_tools())`.

        While a call of another turn is pending, the list has the tool that takes it back, whose
        calls `tool_node` answers. Otherwise it is empty.
        """
        return withdrawing.on_offer(visiting.get())

    def wrap_tool_call(self, request: ToolCallRequest, handler: Handler) -> Reply:
        return call_tool(self._gate, request, handler)

    async def awrap_tool_call(self, request: ToolCallRequest, handler: AsyncHandler) -> Reply:
        return await acall_tool(self._gate, request, handler)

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
        self._gate.tools.add(name)
        routes = {"approved": approved, "rejected": rejected, "answered": answered or rejected}
        shape = {"type": "object", "properties": {each: {} for each in fields}}
        shape |= {"required": list(fields), "additionalProperties": False}  # type: ignore[dict-item]
        options = {"review": True, "parameters": shape, "idempotent": True} | options

        def review(state: Any) -> Command[Any]:
            with uncatchable():
                args, call = self._review(state, name, fields, options)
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
            return Command(goto=routes[status], update=update)

        return self._node(review, "review", *routes.values())

    def answer_node(self, *, rewrite: str) -> Node:
        """The graph's last node. It finishes the run, with the last message as its answer.

        If that is held for review and sent back, it goes to the node `rewrite`, the model's.
        """

        def answer(state: Any) -> Command[Any]:
            update, is_sent_back = gate_answer(self._gate, state)
            return Command(goto=rewrite if is_sent_back else END, update=update or None)

        return self._node(answer, "answer", rewrite, END)

    def _review(
        self, state: Any, name: str, fields: Sequence[str], options: Mapping[str, Any]
    ) -> tuple[Args, Call]:
        visit = Visit(self._gate, state)
        visit.enter()
        turn, state = visit.turn, held_answers.reveal(state, visit.messages, visit.key, visit.saved)
        turn.options = turn.options | {"tools": {name: options}}
        args, where = as_json({each: _field(state, each) for each in fields}), visit.node_id()
        if earlier_turn := visit.marks.get("review"):
            where = earlier_turn["place"]
            write_marks(visit.config, review=None)
        elif (paused := visit.saved.get("waiting")) and visit.invocation.fork:
            where = paused.get("place", where)
        elif "runs" in visit.marks and visit.saved.get("branch"):
            where = [where, visit.saved["branch"]]
        tool_call = ToolCall(name, args, where)
        if (
            (earlier_turn or visit.invocation.fork)
            and visit.saved.get("waiting")
            and not turn.find(tool_call)
        ):
            turn.branch()  # The fields have changed since a person was shown them.
        task = visit.config["configurable"]["checkpoint_ns"]
        if visit.scope:
            visit.save(**visit.point())
        with visit.pausing(waiting={"task": task, "place": where} if visit.scope else None):
            visit.set_heard(None)
            # The graph's edges lead here, so new directions for a model do not cancel this review.
            turn.heard = None
            outcome = turn.call(tool_call, lambda _: None)
        if outcome.call is None:
            raise Invalid(outcome.text)
        if visit.is_whole_run:
            turn.finish()
        elif visit.saved.get("waiting"):
            visit.save(waiting=None)
        return args, outcome.call

    def _node(self, node: Node, role: str, *targets: str) -> Node:
        """Mark a node as ours, and set the return annotation by which LangGraph finds its edges."""
        node.__annotations__["return"] = Command[Literal[targets]]  # type: ignore[valid-type]
        setattr(node, PART, (self._gate, role))
        return node


def _wrapped(outer: Any, gate: Any) -> Any:
    if outer is None:
        return gate
    return lambda request, handler: outer(request, partial(gate, handler=handler))


def _field(state: Any, name: str) -> Any:
    try:
        return state[name] if isinstance(state, Mapping) else getattr(state, name)
    except (KeyError, AttributeError):
        raise Invalid(f"The graph's state has no {name!r} for the review node to show.") from None
