"""One face for every kind of agent that a router can serve."""

from collections.abc import AsyncIterator
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, Protocol

from signoff._agent.agent import Agent
from signoff._backends import location
from signoff._backends.protocol import Backend
from signoff._core.errors import Invalid
from signoff._core.streams import StreamEvent
from signoff.adapters._agents import ChatAgent


class Streams(Protocol):
    name: str

    def astream(
        self, prompt: Any = None, *, id: str | None = None, **options: Any
    ) -> AsyncIterator[StreamEvent]: ...

    async def aresume(self, id: str) -> Any: ...


@dataclass(frozen=True)
class Served:
    agent: Streams
    backend: Backend
    application: Backend
    """Acts for the users. On a server, the agent's own token cannot."""
    lease: timedelta
    is_built_in: bool
    """Only the built-in agent takes images and instructions with a message."""


def served(agent: Any, token: str | None) -> Served:
    if hasattr(agent, "get_state") and hasattr(agent, "checkpointer"):
        from signoff.adapters._graphs.chat import as_chat_agent  # It imports LangGraph.

        agent = as_chat_agent(agent)
    if isinstance(agent, Agent):
        executor = agent._executor
    elif isinstance(agent, ChatAgent):
        executor = agent._so._executor
    else:
        raise Invalid(
            "`chat_router` takes a `so.agent`, an adapter's `SignoffAgent` that has `start`, or a "
            f"gated LangChain or LangGraph graph, not {type(agent).__name__}."
        )
    backend: Backend = executor.backend
    if backend.local and token is not None:
        raise Invalid(
            "`token` is for a server, and this agent's store is a database. Leave it out."
        )
    if not backend.local and not token:
        raise Invalid(
            "This agent's store is a server, where an agent's token cannot confirm for users. Give "
            "`chat_router` a `token`, made with `signoff tokens create --application`."
        )
    application = location.connect(backend.url, token, backend.limits) if token else backend
    return Served(agent, backend, application, executor.heartbeat.length, isinstance(agent, Agent))
