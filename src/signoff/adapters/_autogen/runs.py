"""`start` and `resume` for AutoGen, which has no pause of its own.

The agent's history is saved with each reply that makes calls, before that reply is added. To go
on, the agent is started on that history with the rounds that it has left, and is given the reply
again in the model's place.
"""

import asyncio
import copy
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple, Unpack
from weakref import WeakKeyDictionary

from autogen_agentchat.agents import AssistantAgent
from autogen_agentchat.base import Response, TaskResult
from autogen_agentchat.messages import BaseChatMessage, TextMessage
from autogen_core import CancellationToken
from autogen_core.models import AssistantMessage, CreateResult, FunctionExecutionResultMessage

from signoff import Invalid, Run, Signoff
from signoff.adapters._autogen import messages as stored
from signoff.adapters._autogen import models, setup, teams
from signoff.adapters._autogen.calls import Execute, offer
from signoff.adapters._autogen.messages import FORM, Ran
from signoff.adapters._autogen.reply import Reply
from signoff.adapters._autogen.tools import Emit, Route
from signoff.adapters._calls import Outcome, ToolCall, enclosing
from signoff.adapters._leg import Leg
from signoff.adapters._results import Result
from signoff.adapters._runner import RunKeywords, Runner
from signoff.adapters._setup import Options, declare
from signoff.adapters._turn import Turn
from signoff.adapters._values import Message, as_json, short_hash

_tool_states: WeakKeyDictionary[Leg, dict[str, Any]] = WeakKeyDictionary()


class _Heard(NamedTuple):
    """A sub-agent's prompt, which may be no message at all."""

    messages: Sequence[BaseChatMessage]


class Runs(Runner[TaskResult]):
    def __init__(
        self,
        so: Signoff,
        agent: AssistantAgent,
        run_options: RunKeywords | Callable[[Run], RunKeywords] | None = None,
        **options: Unpack[Options],
    ) -> None:
        self.agent, self._first = agent, teams.twin_of(agent)
        self.output_type = agent._output_content_type or str
        self._subs: dict[int, Runs] = {}
        self._visit: _Visit | None = None
        for each in setup.sub_agents(agent):  # First, so that the policy may name their tools.
            self._sub(so, each)
        super().__init__(so, agent.name, run_options, setup.names(agent), **options)
        setup.refuse(so, options, agent)
        so.resumer(agent.name, self._wake)

    async def aresume(self, id: str) -> Result[TaskResult]:
        if await self._waits(id):
            raise Invalid(f"Run {id!r} was begun by `run`, so it goes on with `run` again.")
        return await super().aresume(id)

    async def _wake(self, id: str) -> None:
        if not await self._waits(id):  # Its own process sees the decision.
            await super().aresume(id)

    async def _waits(self, id: str) -> bool:
        """A run that `run` began has fewer abilities, and may have no saved state to tell by."""
        run = await asyncio.to_thread(self._so.runs.get, id)
        return run.agent == self.name and set(run.abilities) != set(self.abilities)

    async def _advance(self, leg: Leg) -> tuple[Any, Any, TaskResult]:
        options = dict(leg.run_options)
        token = options.pop("cancellation_token", None) or CancellationToken()
        lists_task = options.pop("output_task_messages", True)
        if options:
            raise Invalid(f"An AutoGen agent's `run` has no option {min(options)!r}.")
        state = leg.state or {"memory": self._visit.memory if self._visit else {}}
        heard = _messages(leg.prompt) if leg.prompt else []
        if leg.prompt and not leg.saved["drafts"]:
            state = state | {"task": stored.dump(heard), "events": [], "said": []}
        reply = _Reply(self, await self._restored_agent(state), leg, state)
        if heard:
            reply.said.append({"role": "user", "content": stored.in_words(heard)})
        await reply.restore()
        async for event in reply.events(heard, self._visit.token if self._visit else token):
            reply.sent += stored.lasting([event])
            if self._visit:
                self._visit.send(reply.sent, event)
        assert reply.response
        ending = [*reply.held, reply.response.chat_message]
        if self._visit:
            self._visit.ending = ending
        task = stored.load(state["task"]) if lists_task else []
        native = TaskResult(messages=[*task, *reply.sent, *stored.lasting(ending)])
        after = await reply.state() | {"ending": stored.dump(ending)}
        return stored.answer_of(reply.response.chat_message), after, native

    async def _history(self, earlier: Leg, notes: list[str]) -> Any:
        state = earlier.state or {"memory": {}}
        agent, memory = await self._restored_agent(state), dict(state["memory"])
        if earlier.is_at_calls:
            said, results, keys = CreateResult(**state["reply"]["result"]), [], list[str]()
            assert isinstance(said.content, list)
            for call in said.content:
                keys.append(short_hash(call.name, args := stored.arguments(call)))
                asked = ToolCall(call.name, args, [earlier.batch, keys.count(keys[-1]) - 1])
                outcome = await asyncio.to_thread(earlier.so_far, asked, FORM)
                results.append(stored.result_of(call, outcome))
                if outcome.native and outcome.native.memory:
                    memory[call.name] = outcome.native.memory
            made = AssistantMessage(content=said.content, thought=said.thought, source=self.name)
            await agent.model_context.add_message(made)
            await agent.model_context.add_message(FunctionExecutionResultMessage(content=results))
        for note in notes:
            await agent.model_context.add_message(stored.from_user(note))
        return {"agent": await agent.save_state(), "memory": memory}

    async def _explain(self, run: Run, messages: list[Message]) -> str:
        return await models.explain(self.agent._model_client, self.agent._system_messages, messages)

    def _store_prompt(self, prompt: Any) -> Any:
        if isinstance(prompt, str):
            return prompt
        given = prompt.messages if isinstance(prompt, _Heard) else prompt
        messages = list(given) if isinstance(given, list | tuple) else [given]
        if not all(isinstance(each, BaseChatMessage) for each in messages):
            raise Invalid("The prompt must be text, a chat message or a list of chat messages.")
        return {"messages": stored.dump(messages, "id", "created_at")}

    async def _restored_agent(self, state: dict[str, Any]) -> AssistantAgent:
        agent = teams.twin_of(self.agent)
        start = self._visit.twin if self._visit else self._first
        agent._model_context = stored.apart(start._model_context)
        if "agent" in state:
            await agent.load_state(state["agent"])
        return agent

    async def _check(self, turn: Turn, known: list[Route]) -> None:
        names = [*(each.name for each in known), *await setup.names_below(self.agent)]
        options = Options() if self._visit and self._visit.inherits else self._options

        def check() -> None:
            declare(self._so, options, self.name, names)
            setup.refuse(self._so, self._options, self.agent)
            turn.offer(offer(each) for each in known if each.name not in self.agent._handoffs)

        await asyncio.to_thread(check)

    def _sub(self, so: Signoff, agent: AssistantAgent) -> "Runs":
        if id(agent) not in self._subs:
            self._subs[id(agent)] = Runs(so, agent)
        return self._subs[id(agent)]

    def _below(self, turn: Turn, must_wait: bool) -> teams.Answer:
        return partial(self._answer_below, turn, must_wait)

    async def _answer_below(
        self,
        turn: Turn,
        must_wait: bool,
        agent: AssistantAgent,
        twin: AssistantAgent,
        messages: Sequence[BaseChatMessage],
        token: CancellationToken,
        emit: Emit,
        *,
        number: int,
        memory: dict[str, Any],
    ) -> Response:
        own, parent = getattr(agent, teams.GATE, None), enclosing.get()
        assert parent
        sub: Runs = copy.copy(own or await asyncio.to_thread(self._sub, self._so, agent))
        options: Options = own._options if own else {"tools": turn.options.get("tools", {})}
        wait = must_wait or options.get("wait", turn.options.get("wait", False))
        sub._options = options | {"wait": wait}
        sub._visit = visit = _Visit(twin, token, emit, memory, inherits=own is None)
        prompt = sub._store_prompt(_Heard(messages))
        id = f"run-{short_hash(parent.run_id, parent.step, agent.name, number, prompt)}"
        result = await sub._start(_Heard(messages), id, {}, None)
        return await visit.end(await asyncio.to_thread(sub._so.calls.load, id), result.output)


class _Visit:
    """A sub-agent's turn, as the tool or the team that called it sees it."""

    def __init__(
        self,
        twin: AssistantAgent,
        token: CancellationToken,
        emit: Emit,
        memory: dict[str, Any],
        inherits: bool,
    ) -> None:
        self.twin, self.token, self.memory, self.inherits = twin, token, memory, inherits
        self.ending: list[Any] = []
        self._emit, self._count = emit, 0

    def send(self, sent: list[Any], latest: Any = None) -> None:
        """After a pause, that includes the events from before it."""
        retryable = [] if latest is None or stored.lasting([latest]) else [latest]
        for event in (*sent[self._count :], *retryable):
            self._emit(event)
        self._count = len(sent)

    async def end(self, saved: dict[str, Any], released: Any) -> Response:
        state = saved["state"]
        self.send(sent := stored.load(state["events"]))
        *held, answer = self.ending or stored.load(state["ending"])
        await self.twin.load_state(state["agent"])
        self.memory.update(state["memory"])
        if correction := saved["past"]["correction"]:
            await self.twin.model_context.add_message(stored.note(correction))
            held, answer = [], stored.replaced(answer, as_json(released))
        for event in held:
            self._emit(event)
        return Response(chat_message=answer, inner_messages=[*sent, *stored.lasting(held)])


class _Reply(Reply):
    def __init__(self, owner: Runs, agent: AssistantAgent, leg: Leg, state: dict[str, Any]) -> None:
        super().__init__(owner, agent, leg)
        self._leg, self._task = leg, state["task"]
        self.said, self.memory = list(state["said"]), dict(state["memory"])
        self.sent, self.withholds = stored.load(state["events"]), leg.withholds
        self._again, self._rounds = None, 0
        agent._model_client_stream |= leg.listener is not None
        if not leg.prompt:
            saved, self._rounds = state["reply"], state["rounds"]
            self._again = models.Said(**saved | {"result": CreateResult(**saved["result"])})
            agent._memory = None  # It has had its say in this turn.
            agent._max_tool_iterations = max(1, agent._max_tool_iterations - self._rounds)
        self._is_again = self._again is not None

    async def restore(self) -> None:
        """Give the tools that have a state the changes that this run has made to it."""
        if self._leg not in _tool_states:
            now = await setup.states(self._agent)
            self._leg.carry("tools", _tool_states.setdefault(self._leg, copy.deepcopy(now)))
            changed = _tool_states[self._leg].items()
            await setup.restore(self._agent, {n: e for n, e in changed if e != now.get(n)})

    async def state(self) -> dict[str, Any]:
        own = {"agent": await self._agent.save_state(), "memory": self.memory, "said": self.said}
        return own | {"task": self._task, "events": stored.dump(self.sent)}

    def replay(self) -> models.Said | None:
        if said := self._again:
            self.begin_batch(said)
            self._again, self._rounds = None, self._rounds + 1
        return said

    async def directions(self) -> str | None:
        directions = await self._leg.directions(self.said)
        self.withholds = self._leg.withholds
        return directions

    def on_text(self, piece: str) -> None:
        self._leg.text(piece)

    async def before_batch(self, said: models.Said) -> None:
        events = stored.dump([*self.sent, *self.held])
        at = {"events": events, "reply": as_json(said), "rounds": self._rounds}
        await self._leg.before_batch(await self.state() | at, self.said)
        self._rounds, self._is_again = self._rounds + 1, False

    async def placed(self, asked: ToolCall, repeats: int) -> ToolCall:
        asked = replace(asked, place=[self._leg.batch, repeats])
        if not (self._is_again and (call := await asyncio.to_thread(self._leg.find, asked))):
            return asked
        if call.tool != asked.name:
            return replace(asked, instead=call.tool, validated=call.args)
        return replace(asked, validated=call.args) if call.edited or call.ended else asked

    async def gate(self, asked: ToolCall, execute: Execute) -> Outcome[Ran]:
        async def noting(args: dict[str, Any]) -> Ran:
            ran = await execute(args)
            _tool_states[self._leg].update(await setup.states(self._agent))
            return ran

        return await self._leg.acall(asked, noting, FORM)


def _messages(prompt: Any) -> list[BaseChatMessage]:
    if isinstance(prompt, str):
        return [TextMessage(content=prompt, source="user")]
    return stored.load(prompt["messages"])
