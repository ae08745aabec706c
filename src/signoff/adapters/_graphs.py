"""What LangChain's agents and LangGraph's graphs share: messages, tool calls and interrupts."""

from collections.abc import Awaitable, Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, ToolMessage
from langchain_core.utils.function_calling import convert_to_openai_tool
from langgraph.config import get_config
from langgraph.errors import GraphBubbleUp, ParentCommand
from langgraph.prebuilt.tool_node import ToolCallRequest
from langgraph.pregel import Pregel
from langgraph.types import Command, interrupt

from signoff import Invalid, Paused, Signoff
from signoff.adapters._base import (
    Args,
    Message,
    Outcome,
    ToolCall,
    ToolError,
    Turn,
    as_json,
    enclosing,
    from_text,
    short_hash,
)

Reply = ToolMessage | Command[Any]
Graph = Pregel[Any, Any, Any, Any]

_ROLES = {"human": "user", "ai": "assistant"}


class Interrupted(BaseException):
    """A tool paused its graph. As a plain `Exception`, that would be recorded as its failure."""

    def __init__(self, original: GraphBubbleUp) -> None:
        super().__init__("the tool paused its graph. Mark it `idempotent` if it can start again")
        self.original = original


def said(messages: Iterable[BaseMessage]) -> list[Message]:
    return [{"role": _ROLES.get(each.type, each.type), "content": each.text} for each in messages]


def messages_of(state: Any) -> list[BaseMessage]:
    if not isinstance(state, list):
        state = (
            state.get("messages") if isinstance(state, Mapping) else getattr(state, "messages", [])
        )
    return [each for each in state or () if isinstance(each, BaseMessage)]


def new_run(agent: str | None, seed: object) -> tuple[str, dict[str, Any]]:
    """The id and the options of the run that starts here. `seed` differs from turn to turn."""
    configurable = get_config()["configurable"]
    if parent := enclosing.get():
        return f"run-{short_hash(parent.run_id, parent.step, seed)}", {
            "agent": agent,
            "parent": parent.run_id,
        }
    thread = configurable.get("thread_id")
    about = {"agent": agent, "conversation": None if thread is None else str(thread)}
    about |= configurable.get("signoff", {})
    return f"run-{short_hash(str(thread), agent, seed)}", about


def place() -> tuple[str, int]:
    """Where the graph is. Unlike a task's id, this is the same in two resumes that race."""
    config = get_config()
    outer, _, _ = config["configurable"]["checkpoint_ns"].rpartition("|")
    return outer, config["metadata"]["langgraph_step"]


def supersede(turn: Turn) -> None:
    """New input makes a graph forget its pending calls, so nobody should be asked about them."""
    # Subgraphs of one name may run side by side, so there an unfinished run is no earlier turn.
    for id in () if place()[0] else turn.unfinished_before():
        if turn.so.calls.abandon(id).status == "held":
            raise Paused("held", id)


@contextmanager
def pausing(turn: Turn) -> Iterator[None]:
    """Turn a pause into an interrupt. A resume value is no consent, so it changes nothing."""
    try:
        yield
    except Interrupted as passing:
        raise passing.original from None
    except Paused as pause:
        if get_config()["configurable"].get("thread_id") is None:
            turn.so.calls.abandon(turn.id)
            raise Invalid(
                "The agent has to wait for a person, but it could never be resumed. Give it a "
                "checkpointer and a `thread_id`, or give the adapter `wait=True`."
            ) from None
        value = {"run": pause.run_id, "reason": pause.reason, "message": str(pause)}
        while True:  # It returns once for each resume value, and then raises.
            interrupt(value | {"reviews": [review.id for review in pause.reviews]})


def call_tool(
    turn: Turn, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Reply]
) -> Reply:
    def execute(args: Args) -> Reply | ParentCommand:
        try:
            return handler(_with_args(request, args))
        except GraphBubbleUp as error:
            return _handoff(error)

    with pausing(turn):
        return _reply(request, turn.call(_asked(request), execute, _read))


async def acall_tool(
    turn: Turn, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Awaitable[Reply]]
) -> Reply:
    async def execute(args: Args) -> Reply | ParentCommand:
        try:
            return await handler(_with_args(request, args))
        except GraphBubbleUp as error:
            return _handoff(error)

    with pausing(turn):
        try:
            return _reply(request, await turn.acall(_asked(request), execute, _read))
        except (Paused, Interrupted):
            await turn.landed()
            raise


def resume_in_worker(so: Signoff, graph: Graph, *agents: str, **options: Any) -> None:
    """Let `signoff worker` resume a graph, on the thread of each run that can go on.

    `agents` names the agent and its sub-agents, and is else the graph's name. `options` go to
    `invoke`, such as `context`. For a graph that must be awaited, use `so.resumer` itself.
    """
    config: Any = options.pop("config", None) or {}

    def resume(id: str) -> None:
        root = so.runs.family(id)[0]
        # One that has ended has left its thread to a later turn, which is not this one's to run.
        if root.conversation is not None and root.status not in ("finished", "cancelled"):
            configurable = config.get("configurable", {}) | {"thread_id": root.conversation}
            graph.invoke(None, config | {"configurable": configurable}, **options)

    for agent in agents or [graph.get_name()]:
        so.resumer(agent, resume)


def offered(request: ToolCallRequest) -> list[str]:
    """The names of the tools of the node that makes a call."""
    return [each.name for each in (*request.runtime.tools, request.tool) if each]


def _asked(request: ToolCallRequest) -> ToolCall:
    call, tool = request.tool_call, request.tool
    replies = [each for each in messages_of(request.state) if isinstance(each, AIMessage)]
    ids = [each["id"] for each in replies[-1].tool_calls] if replies else []
    described = convert_to_openai_tool(tool)["function"] if tool else {}
    return ToolCall(
        call["name"],
        call["args"],
        place=(place(), ids.index(call["id"]) if call["id"] in ids else call["id"]),
        description=described.get("description"),
        parameters=described.get("parameters"),
        function=getattr(tool, "func", None) or getattr(tool, "coroutine", None),
        ending=replies[-1].response_metadata if call["id"] in ids else None,
    )


def _with_args(request: ToolCallRequest, args: Args) -> ToolCallRequest:
    return request.override(tool_call={**request.tool_call, "args": args})


def _handoff(error: GraphBubbleUp) -> ParentCommand:
    if not isinstance(error, ParentCommand):
        raise Interrupted(error)
    return error  # The tool has done its work, and hands control to another node.


def _read(reply: Reply | ParentCommand) -> Any:
    if not isinstance(reply, ToolMessage):
        return as_json(reply.args[0] if isinstance(reply, ParentCommand) else reply)
    if reply.status == "error":
        raise ToolError(reply.text)
    return from_text(reply.content) if isinstance(reply.content, str) else as_json(reply.content)


def _reply(request: ToolCallRequest, outcome: Outcome[Reply | ParentCommand]) -> Reply:
    native, call = outcome.native, request.tool_call
    if isinstance(native, ParentCommand):
        raise native
    if native is None:
        status = "error" if outcome.is_error else "success"
        return ToolMessage(outcome.text, name=call["name"], tool_call_id=call["id"], status=status)
    if outcome.notice:
        for message in results_in(native):
            add_text(message, before=outcome.notice)
    return native


def results_in(reply: Reply) -> list[ToolMessage]:
    messages = messages_of(reply.update) if isinstance(reply, Command) else [reply]
    return [each for each in messages if isinstance(each, ToolMessage)][-1:]


def add_text(message: ToolMessage, before: str = "", after: str = "") -> None:
    if isinstance(message.content, str):
        message.content = before + message.content + after
    else:
        first, last = ([{"type": "text", "text": text}] if text else [] for text in (before, after))
        message.content = [*first, *message.content, *last]
