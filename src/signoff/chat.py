"""Serve an agent to the users of a FastAPI application, in AG-UI and the Vercel AI SDK's stream."""

from collections.abc import Callable
from typing import Any

from signoff._chat import agents, askers, naming
from signoff._chat.chats import Chats
from signoff._chat.router import ChatRouter
from signoff._chat.tokens import Tokens
from signoff._core.errors import Invalid

__all__ = ["ChatRouter", "chat_router"]


def chat_router(
    agent: Any,
    *,
    user: Callable[..., Any],
    context: Callable[..., Any] | None = None,
    instructions: Callable[..., Any] | None = None,
    conversation: Callable[[str, str], str] | None = None,
    token: str | None = None,
    max_body: int = 10_000_000,
) -> ChatRouter:
    """The routes of a chat in which the user confirms calls, and keeps talking while staff decide.

    `agent` is a `so.agent`, an adapter's `SignoffAgent` that has `start`, or a gated LangChain or
    LangGraph graph. History and calls come from the store, and never from a browser.

    - `user`: a FastAPI dependency that gives the signed-in person's name, which becomes each run's
      `requested_by`. A conversation belongs to whoever began it.
    - `context`: a dependency that gives each run's `context`, such as `{"tenant": "acme"}`.
    - `instructions`: a dependency that gives text to add to a `so.agent`'s own, for each new turn.
    - `conversation`: a function from the user and the browser's id for a chat to its name in the
      store. By default that is the id itself, so give one if ids can be guessed. If the context
      has a tenant, the name gets it in front, as in `acme/c-7`.
    - `token`: the application's token, if the agent's store is a server.
    - `max_body`: the most bytes in a post. Stock clients send their whole history each time.
    """
    if not callable(user):
        raise Invalid("`user` must be a function that gives the person's name, without `Depends`.")
    functions = {"context": context, "instructions": instructions, "conversation": conversation}
    for option, given in functions.items():
        if given is not None and not callable(given):
            raise Invalid(f"`{option}` must be a function, not {type(given).__name__}.")
    if conversation:
        naming.check(conversation)
    if type(max_body) is not int or max_body < 1:
        raise Invalid(f"`max_body` is {max_body!r}. Give a whole number of bytes above 0.")
    served = agents.served(agent, token)
    if instructions and not served.is_built_in:
        raise Invalid(
            "`instructions` is for a `so.agent`. A framework's agent takes its instructions in "
            "the framework's own way, so leave it out."
        )
    asker = askers.dependency(user, context, instructions, served.backend.limits)
    return ChatRouter(Chats(served), Tokens(served), asker, conversation, max_body)
