"""AutoGen's `AssistantAgent`.

agent = SignoffAgent(so, AssistantAgent(...))  # Use it alone or in a team, as before.
await agent.run(task="Refund order A1")  # Waits at a call that needs a person.

result = agent.start("Refund order A1")  # Or pause there,
result = agent.resume(result.id)  # and go on in any process.
"""

import asyncio
import secrets
from collections.abc import AsyncGenerator, Callable, Mapping, Sequence
from contextlib import aclosing
from functools import partial
from typing import Any, NoReturn, Unpack

from signoff._core import extras
from signoff._executor.modes import in_thread

with extras.of_adapter("autogen"):
    from autogen_agentchat.agents import AssistantAgent, BaseChatAgent
    from autogen_agentchat.base import Response, TaskResult
    from autogen_agentchat.messages import BaseAgentEvent, BaseChatMessage, TextMessage
    from autogen_core import CancellationToken
    from autogen_core.models import AssistantMessage, FunctionExecutionResultMessage, LLMMessage

from signoff import Invalid, Run, Signoff, Unconfirmed
from signoff._core.streams import Listener
from signoff.adapters._autogen import messages as stored
from signoff.adapters._autogen import setup
from signoff.adapters._autogen.calls import Execute
from signoff.adapters._autogen.messages import CODEC, CallResult
from signoff.adapters._autogen.models import ModelReply
from signoff.adapters._autogen.reply import Reply
from signoff.adapters._autogen.runner import AutoGenRunner
from signoff.adapters._autogen.teams import GATE
from signoff.adapters._autogen.tools import Route
from signoff.adapters._calls import Outcome, Rewrite, ToolCall, enclosing_call
from signoff.adapters._conversations import EarlierTurn
from signoff.adapters._results import Result
from signoff.adapters._runner import RunKeywords
from signoff.adapters._setup import Options
from signoff.adapters._turn import Turn
from signoff.adapters._values import NOTE, as_json, as_text, short_hash
from signoff.adapters._waiting import WaitingTurn

__all__ = ["SignoffAgent"]


class SignoffAgent(AutoGenRunner, BaseChatAgent):
    """Wraps an agent. From then on, the agent's own `run` goes through the gate as well.

    `about` are the options of `so.run`. Each reply of `run` is a run, and by default all those
    until a reset are one conversation. `start` keeps each conversation's history in the store.
    """

    name: str = ""

    def __init__(
        self,
        so: Signoff,
        agent: AssistantAgent,
        *,
        about: Mapping[str, Any] | None = None,
        run_options: RunKeywords | Callable[[Run], RunKeywords] | None = None,
        **options: Unpack[Options],
    ) -> None:
        setup.check(agent)
        BaseChatAgent.__init__(self, agent.name, agent.description)
        AutoGenRunner.__init__(self, so, agent, run_options, **options)
        self._about, self._conversation = dict(about or {}), f"chat-{secrets.token_hex(8)}"
        self._memory: dict[str, Any] = {}
        self._batch: dict[str, Any] | None = None
        """The run and the places of the latest calls, until the history has their results."""
        vars(agent).update({GATE: self, "on_messages_stream": self.on_messages_stream})
        setattr(self, GATE, self)

    @property
    def produced_message_types(self) -> Sequence[type[BaseChatMessage]]:
        return self.agent.produced_message_types

    async def on_messages(
        self, messages: Sequence[BaseChatMessage], cancellation_token: CancellationToken
    ) -> Response:
        events = [each async for each in self.on_messages_stream(messages, cancellation_token)]
        return next(each for each in events if isinstance(each, Response))

    async def on_messages_stream(
        self, messages: Sequence[BaseChatMessage], cancellation_token: CancellationToken
    ) -> AsyncGenerator[BaseAgentEvent | BaseChatMessage | Response, None]:
        await self._close_batch()
        about = {"conversation": self._conversation} | self._about | {"agent": self.name}
        begin = partial(_WaitingTurn, self._so, stored.in_words(messages), about, **self._options)
        turn = await in_thread(begin)
        turn.model, reply, sent = self._explain, _Reply(self, turn), []
        with turn.fail_on_error():
            while True:
                async with aclosing(reply.events(messages, cancellation_token)) as events:
                    async for event in events:
                        sent.append(event)
                        yield event
                assert reply.response
                draft = as_json(stored.answer_of(reply.response.chat_message))
                try:
                    released = await reply.release(draft, cancellation_token)
                    break
                except Rewrite as why:
                    messages = [TextMessage(content=f"{NOTE}{why}", source="user")]
                    reply = reply.again(draft)
        answer, held = reply.response.chat_message, reply.held
        if released != draft:
            answer, held = stored.replaced(answer, released), []
        for event in held:
            yield event
        if released == draft and not reply.unsent:
            yield reply.response
        else:
            yield Response(
                chat_message=answer, inner_messages=stored.without_chunks([*sent, *held])
            )

    async def on_reset(self, cancellation_token: CancellationToken) -> None:
        self._conversation, self._batch = f"chat-{secrets.token_hex(8)}", None
        await self.agent.on_reset(cancellation_token)

    async def on_pause(self, cancellation_token: CancellationToken) -> None:
        await self.agent.on_pause(cancellation_token)

    async def on_resume(self, cancellation_token: CancellationToken) -> None:
        await self.agent.on_resume(cancellation_token)

    async def save_state(self) -> Mapping[str, Any]:
        batch = {"signoff_batch": as_json(self._batch)} if self._batch else {}
        return {**await self.agent.save_state(), "signoff_conversation": self._conversation} | batch

    async def load_state(self, state: Mapping[str, Any]) -> None:
        self._conversation = state.get("signoff_conversation", self._conversation)
        self._batch = state.get("signoff_batch")
        await self.agent.load_state(state)

    async def close(self) -> None:
        await self.agent.close()

    def _to_config(self) -> NoReturn:
        raise Invalid(
            f"A config cannot hold the gate of {self.name}, so what it loaded would have none. "
            "Dump its `agent`, and give that to SignoffAgent again after `load_component`."
        )

    async def _start(
        self, prompt: Any, id: str | None, about: dict[str, Any], listener: Listener | None
    ) -> Result[TaskResult]:
        own = self._about | ({"conversation": None} if enclosing_call.get() else {})
        return await super()._start(prompt, id, own | about, listener)

    async def _close_batch(self) -> None:
        """Add results from the store for the calls that an interrupted reply left without one."""
        if not (batch := self._batch):
            return
        last = (await self.agent.model_context.get_messages())[-1:]
        if last and isinstance(last[0], AssistantMessage) and isinstance(last[0].content, list):
            earlier, results = Turn(self._so, batch["run"]), []
            places = {key: list(each) for key, each in batch["places"].items()}
            for call in last[0].content:
                args = stored.arguments(call)
                place = (places.get(short_hash(call.name, args)) or [None]).pop(0)
                tool_call = ToolCall(call.name, args, place)
                outcome = await in_thread(earlier.outcome_so_far, tool_call, CODEC)
                if outcome.call and outcome.call.status in ("waiting", "ready", "held"):
                    again = "To go on with it, make the same call with the same arguments."
                    outcome = Outcome(f"{call.name} is pending, and has no result yet. {again}")
                results.append(stored.result_of(call, outcome))
            closing = FunctionExecutionResultMessage(content=results)
            await self.agent.model_context.add_message(closing)
            before = await in_thread(EarlierTurn, self._so, earlier.id)
            for note in before.sub_agent_notes():
                await self.agent.model_context.add_message(stored.from_user(note))
        self._batch = None


class _WaitingTurn(WaitingTurn):
    abilities = ("ask",)
    adds_directions_to_results = False
    places: dict[str, list[object]]

    async def acall(self, tool_call: ToolCall, execute: Any, codec: Any = CODEC) -> Outcome[Any]:
        self.places.setdefault(short_hash(tool_call.name, tool_call.args), []).append(
            tool_call.place
        )
        return await super().acall(tool_call, execute, codec)


class _Reply(Reply):
    def __init__(self, owner: SignoffAgent, turn: _WaitingTurn) -> None:
        super().__init__(owner, owner.agent, turn)
        self._chat, self._turn, self.memory = owner, turn, owner._memory
        self._draft: LLMMessage | None = None
        """The answer.

        It stays out of the history, which the application can read, until it is released.
        """
        self.unsent: str | None = None

    def again(self, draft: Any) -> "_Reply":
        reply = _Reply(self._chat, self._turn)
        reply.said, reply.unsent = self.said, f"Your answer that was not sent: {as_text(draft)}"
        return reply

    async def release(self, draft: Any, token: CancellationToken) -> Any:
        concluding = asyncio.ensure_future(self._turn.averify_and_end(draft))
        try:
            released = await token.link_future(concluding)
        except (Unconfirmed, asyncio.CancelledError):
            await self.add(stored.note("Your last answer was never sent to the user."))
            raise
        if released != draft:
            replaced = f"A person replaced your last answer with: {as_text(released)}"
            await self.add(stored.note(replaced))
        elif self._draft:
            await super().add(self._draft)
        return released

    async def add(self, message: LLMMessage) -> None:
        is_answer = isinstance(message, AssistantMessage) and isinstance(message.content, str)
        if is_answer and self.may_hold_answer:
            self._draft = message
            return
        await super().add(message)
        if isinstance(message, FunctionExecutionResultMessage):
            self._chat._batch = None

    async def directions(self) -> str | None:
        self.may_hold_answer = await in_thread(self._turn.before_request, self.said)
        return "\n".join(filter(None, [self.unsent, self._turn.told])) or None

    async def before_batch(self, said: ModelReply) -> None:
        await in_thread(self._turn.record, self.said)
        self._turn.places = {}
        self._chat._batch = {"run": self._turn.id, "places": self._turn.places}

    async def gate(self, tool_call: ToolCall, execute: Execute) -> Outcome[CallResult]:
        outcome = await self._turn.agate(tool_call, execute, CODEC)
        self._turn.check()
        return outcome

    async def remember(self, route: Route, memory: dict[str, Any]) -> None:
        """Load a sub-agent's history into the application's own object, as its parent's is."""
        assert route.tool
        await route.tool.load_state_json(memory["state"])
        self.memory[route.name] = {"below": memory.get("below", {})}
