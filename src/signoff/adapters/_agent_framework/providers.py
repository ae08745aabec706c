"""Delays the writes of an agent's context providers until its answer is released."""

from copy import copy, deepcopy
from functools import partial
from typing import Any

from agent_framework import (
    Agent,
    AgentResponse,
    AgentSession,
    ContextProvider,
    HistoryProvider,
    InMemoryHistoryProvider,
    Message,
    SessionContext,
)

from signoff.adapters._agent_framework.sessions import dump, dump_all, load_all
from signoff.adapters._agent_framework.views import view
from signoff.adapters._resumable import ResumableTurn
from signoff.adapters._values import Json


class HeldWrites:
    """Delays each provider's `after_run` while a person may have to see the answer first.

    Otherwise the caller could read the answer in a history or a memory outside the session.
    """

    def __init__(self, turn: ResumableTurn, stored: list[Json]) -> None:
        self._turn, self.writes = turn, deepcopy(stored)
        self.failure: Exception | None = None
        """A provider's error.

        Other providers may have stored the turn, so it must not be run again.
        """

    def around(self, provider: ContextProvider) -> ContextProvider:
        kind = type(provider)
        if kind is InMemoryHistoryProvider or kind.after_run is ContextProvider.after_run:
            return provider
        own: Json = {"after_run": partial(self._after_run, provider)}
        if isinstance(provider, HistoryProvider):
            own["get_messages"] = partial(self._get_messages, provider)
        return view(provider, **own)

    def withdraw(self) -> None:
        """Mark the answers so far as never sent.

        The model still sees them, but no provider will.
        """
        for write in self.writes:
            write["unsent"] = True

    async def release(self, agent: Agent[Any], session: AgentSession, instead: str | None) -> None:
        """Make the delayed writes. `instead` is the answer that was sent, if a person wrote it."""
        last = {write["provider"]: write for write in self.writes}
        providers = {each.source_id: each for each in agent.context_providers}
        while self.writes:
            write = self.writes.pop(0)
            if provider := providers.get(write["provider"]):
                said = load_all(write["output"])
                if write["unsent"] or instead is not None:
                    said = _without_answers(said)
                if instead is not None and write is last[provider.source_id]:
                    said.append(Message("assistant", [instead], author_name=agent.name))
                context = self._context(agent, session, write, said)
                state = session.state.setdefault(provider.source_id, {})
                await provider.after_run(agent=agent, session=session, context=context, state=state)
            await self._turn.save(state={"session": dump(session), "held": self.writes})

    def _context(
        self, agent: Agent[Any], session: AgentSession, write: Json, said: list[Message]
    ) -> SessionContext:
        context = SessionContext(
            session_id=session.session_id,
            service_session_id=session.service_session_id,
            input_messages=load_all(write["input"]),
            context_messages={name: load_all(each) for name, each in write["context"].items()},
            options=self._turn.run_options.get("options"),
        )
        form = (agent.default_options | context.options).get("response_format")
        context._response = AgentResponse(
            messages=said, usage_details=write["usage"], response_format=form
        )
        return context

    async def _after_run(
        self, provider: ContextProvider, *, context: SessionContext, **rest: Any
    ) -> None:
        if not (self._turn.may_hold_answer or self.writes):
            try:
                await provider.after_run(context=context, **rest)
                return
            except Exception as error:
                self.failure = error
        response = context.response or AgentResponse()
        self.writes.append(
            {
                "provider": provider.source_id,
                "input": dump_all(context.input_messages),
                "context": {name: dump_all(e) for name, e in context.context_messages.items()},
                "output": dump_all(response.messages),
                "usage": response.usage_details,
                "unsent": False,
            }
        )

    async def _get_messages(
        self, provider: HistoryProvider, *given: Any, **options: Any
    ) -> list[Message]:
        messages = list(await provider.get_messages(*given, **options))
        for write in self.writes:
            if write["provider"] == provider.source_id:
                messages += load_all(write["input"] if provider.store_inputs else ())
                messages += load_all(write["output"] if provider.store_outputs else ())
        return messages


def _without_answers(messages: list[Message]) -> list[Message]:
    """Remove the answers, which are any assistant text after a message's last call.

    A stream may have joined an answer to the reply before it.
    """
    kept = []
    for message in messages:
        made = [i for i, each in enumerate(message.contents) if each.type == "function_call"]
        if message.role != "assistant":
            kept.append(message)
        elif made:
            kept.append(shorter := copy(message))
            shorter.contents = message.contents[: made[-1] + 1]
    return kept
