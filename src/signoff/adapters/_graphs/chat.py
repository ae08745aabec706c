"""Makes a gated graph fit for a chat, which needs `start`, `resume` and `stream`."""

from langgraph.checkpoint.base import BaseCheckpointSaver

from signoff import Invalid
from signoff.adapters._graphs.agent import GraphAgent
from signoff.adapters._graphs.compiling import layout_of
from signoff.adapters._graphs.layout import Graph
from signoff.adapters._graphs.worker import resume_in_worker


def as_chat_agent(graph: Graph) -> GraphAgent:
    """A worker can resume its turns, too. The options of `resume_in_worker` apply to every turn."""
    if (layout := layout_of(graph)) is None:
        raise Invalid(
            "This graph is not gated, so no rule would apply to it. Give `create_agent` the "
            "middleware `SignoffMiddleware(so)`, or build the graph with `SignoffGraph`, and "
            "compile it."
        )
    if len(layout.gates) != 1:
        raise Invalid(
            "A chat is with one agent, so the graph itself needs exactly one gate. Give the agent "
            "that talks to the user, and make the others its tools."
        )
    if not (gate := layout.gates[0]).agent:
        raise Invalid("A chat finds an agent's turns by its name. Give `create_agent` a `name`.")
    if layout.key is None:
        raise Invalid("A chat needs a graph whose state has `messages`, such as `MessagesState`.")
    if not isinstance(graph.checkpointer, BaseCheckpointSaver):
        raise Invalid(
            "A chat needs a graph with a checkpointer, which keeps its history and its pauses. "
            "Give it one that outlasts the process, such as `SqliteSaver` or `PostgresSaver`."
        )
    if gate.agent not in gate.so._resumers:
        resume_in_worker(gate.so, graph)
    return GraphAgent(graph, layout, gate)
