"""`start` and `resume` for AutoGen, which has no pause of its own.

The agent's history is saved at each reply that makes calls, before that reply is added. To resume,
the agent is started on that history with its remaining rounds, and gets the saved reply in place of
a request to the model.
"""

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
from autogen_core.tools import FunctionTool, StaticWorkbench

from signoff import Invalid, Run, Signoff
from signoff._core.streams import Listener
from signoff._executor.modes import in_thread
from signoff.adapters._autogen import messages as stored
from signoff.adapters._autogen import models, setup, teams
from signoff.adapters._autogen.calls import Execute, offer
from signoff.adapters._autogen.messages import CODEC, CallResult
from signoff.adapters._autogen.reply import Reply
from signoff.adapters._autogen.tools import Emit, Route
from signoff.adapters._calls import Outcome, ToolCall, enclosing_call
from signoff.adapters._results import Result
from signoff.adapters._resumable import ResumableTurn
from signoff.adapters._runner import RunKeywords, Runner
from signoff.adapters._setup import Options, declare
from signoff.adapters._turn import Turn
from signoff.adapters._values import Message, as_json, short_hash

_tool_states: WeakKeyDictionary[ResumableTurn, dict[str, Any]] = WeakKeyDictionary()


class _Messages(NamedTuple):
    """A sub-agent's prompt, which may be an empty list."""

    messages: Sequence[BaseChatMessage]


class AutoGenRunner(Runner[TaskResult]):
    def __init__(
        self,
        so: Signoff,
        agent: AssistantAgent,
        run_options: RunKeywords | Callable[[Run], RunKeywords] | None = None,
        **options: Unpack[Options],
    ) -> None:
        self.agent, self._first = agent, teams.clone_of(agent)
        self.output_type = agent._output_content_type or str
        self._subs: dict[int, AutoGenRunner] = {}
        self._sub_turn: _SubAgentTurn | None = None
        # Set these up first, so that the policy may name their tools.
        for each in setup.sub_agents(agent):
            self._sub(so, each)
        super().__init__(so, agent.name, run_options, setup.names(agent), **options)
        setup.refuse(so, options, agent)
        so.resumer(agent.name, self._resume_in_worker)

    async def _resume(self, id: str, listener: Listener | None) -> Result[TaskResult]:
        if await self._waits(id):
            raise Invalid(f"Run {id!r} was begun by `run`, so it goes on with `run` again.")
        return await super()._resume(id, listener)

    async def _resume_in_worker(self, id: str) -> None:
        # A run that waits in place gets the decision in its own process.
        if not await self._waits(id):
            await super()._resume(id, None)

    async def _waits(self, id: str) -> bool:
        """Whether AutoGen's own `run` began this run, so that it waits in place.

        Such a run has fewer abilities, and may have no saved state.
        """
        run = await in_thread(self._so.runs.get, id)
        return run.agent == self.name and set(run.abilities) != set(self.abilities)

    async def _advance(self, turn: ResumableTurn) -> tuple[Any, Any, TaskResult]:
        options = dict(turn.run_options)
        token = options.pop("cancellation_token", None) or CancellationToken()
        lists_task = options.pop("output_task_messages", True)
        if options:
            raise Invalid(f"An AutoGen agent's `run` has no option {min(options)!r}.")
        state = turn.state or {"memory": self._sub_turn.memory if self._sub_turn else {}}
        heard = _messages(turn.prompt) if turn.prompt else []
        if turn.prompt and not turn.saved["drafts"]:
            state = state | {"task": stored.dump(heard), "events": [], "said": []}
        agent = await self._restored_agent(state)
        if turn.withdraw:
            added = FunctionTool(turn.withdraw, turn.withdraw.__doc__ or "")
            agent._workbench = [*agent._workbench, StaticWorkbench([added])]
        reply = _Reply(self, agent, turn, state)
        if heard:
            reply.said.append({"role": "user", "content": stored.in_words(heard)})
        await reply.restore()
        async for event in reply.events(heard, self._sub_turn.token if self._sub_turn else token):
            reply.sent += stored.without_chunks([event])
            if self._sub_turn:
                self._sub_turn.send(reply.sent, event)
        assert reply.response
        ending = [*reply.held, reply.response.chat_message]
        if self._sub_turn:
            self._sub_turn.ending = ending
        task = stored.load(state["task"]) if lists_task else []
        native = TaskResult(messages=[*task, *reply.sent, *stored.without_chunks(ending)])
        after = await reply.state() | {"ending": stored.dump(ending)}
        return stored.answer_of(reply.response.chat_message), after, native

    async def _history_after(self, earlier: ResumableTurn, notes: list[str]) -> Any:
        state = earlier.state or {"memory": {}}
        agent, memory = await self._restored_agent(state), dict(state["memory"])
        if earlier.is_at_calls:
            said, results, keys = CreateResult(**state["reply"]["result"]), [], list[str]()
            assert isinstance(said.content, list)
            for call in said.content:
                keys.append(short_hash(call.name, args := stored.arguments(call)))
                tool_call = ToolCall(call.name, args, [earlier.batch, keys.count(keys[-1]) - 1])
                outcome = await in_thread(earlier.outcome_so_far, tool_call, CODEC)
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
        given = prompt.messages if isinstance(prompt, _Messages) else prompt
        messages = list(given) if isinstance(given, list | tuple) else [given]
        if not all(isinstance(each, BaseChatMessage) for each in messages):
            raise Invalid("The prompt must be text, a chat message or a list of chat messages.")
        return {"messages": stored.dump(messages, "id", "created_at")}

    async def _restored_agent(self, state: dict[str, Any]) -> AssistantAgent:
        agent = teams.clone_of(self.agent)
        start = self._sub_turn.clone if self._sub_turn else self._first
        agent._model_context = stored.shallow_copy(start._model_context)
        if "agent" in state:
            await agent.load_state(state["agent"])
        return agent

    async def _check(self, turn: Turn, known: list[Route]) -> None:
        names = [*(each.name for each in known), *await setup.names_below(self.agent)]
        options = Options() if self._sub_turn and self._sub_turn.inherits else self._options

        def check() -> None:
            declare(self._so, options, self.name, names)
            setup.refuse(self._so, self._options, self.agent)
            turn.register_tools(
                offer(each) for each in known if each.name not in self.agent._handoffs
            )

        await in_thread(check)

    def _sub(self, so: Signoff, agent: AssistantAgent) -> "AutoGenRunner":
        if id(agent) not in self._subs:
            self._subs[id(agent)] = AutoGenRunner(so, agent)
        return self._subs[id(agent)]

    def _sub_agent_answerer(self, turn: Turn, must_wait: bool) -> teams.Answer:
        return partial(self._run_sub_agent, turn, must_wait)

    async def _run_sub_agent(
        self,
        turn: Turn,
        must_wait: bool,
        agent: AssistantAgent,
        clone: AssistantAgent,
        messages: Sequence[BaseChatMessage],
        token: CancellationToken,
        emit: Emit,
        *,
        number: int,
        memory: dict[str, Any],
    ) -> Response:
        own, parent = getattr(agent, teams.GATE, None), enclosing_call.get()
        assert parent
        sub: AutoGenRunner = copy.copy(own or await in_thread(self._sub, self._so, agent))
        options: Options = own._options if own else {"tools": turn.options.get("tools", {})}
        wait = must_wait or options.get("wait", turn.options.get("wait", False))
        sub._options = options | {"wait": wait}
        sub._sub_turn = sub_call = _SubAgentTurn(clone, token, emit, memory, inherits=own is None)
        prompt = sub._store_prompt(_Messages(messages))
        id = f"run-{short_hash(parent.run_id, parent.step, agent.name, number, prompt)}"
        result = await sub._start(_Messages(messages), id, {}, None)
        return await sub_call.end(await in_thread(sub._so.calls.load, id), result.output)


class _SubAgentTurn:
    """A sub-agent's turn, as the tool or the team that called it sees it."""

    def __init__(
        self,
        clone: AssistantAgent,
        token: CancellationToken,
        emit: Emit,
        memory: dict[str, Any],
        inherits: bool,
    ) -> None:
        self.clone, self.token, self.memory, self.inherits = clone, token, memory, inherits
        self.ending: list[Any] = []
        self._emit, self._count = emit, 0

    def send(self, sent: list[Any], latest: Any = None) -> None:
        """Emit the events that have not been emitted yet, including those from before a pause."""
        chunks = [] if latest is None or stored.without_chunks([latest]) else [latest]
        for event in (*sent[self._count :], *chunks):
            self._emit(event)
        self._count = len(sent)

    async def end(self, saved: dict[str, Any], released: Any) -> Response:
        state = saved["state"]
        self.send(sent := stored.load(state["events"]))
        *held, answer = self.ending or stored.load(state["ending"])
        await self.clone.load_state(state["agent"])
        self.memory.update(state["memory"])
        if correction := saved["past"]["correction"]:
            await self.clone.model_context.add_message(stored.note(correction))
            held, answer = [], stored.replaced(answer, as_json(released))
        for event in held:
            self._emit(event)
        return Response(chat_message=answer, inner_messages=[*sent, *stored.without_chunks(held)])


class _Reply(Reply):
    def __init__(
        self,
        owner: AutoGenRunner,
        agent: AssistantAgent,
        turn: ResumableTurn,
        state: dict[str, Any],
    ) -> None:
        super().__init__(owner, agent, turn)
        self._turn, self._task = turn, state["task"]
        self.said, self.memory = list(state["said"]), dict(state["memory"])
        self.sent, self.may_hold_answer = stored.load(state["events"]), turn.may_hold_answer
        self._again, self._rounds = None, 0
        agent._model_client_stream |= turn.is_streamed
        if not turn.prompt:
            saved, self._rounds = state["reply"], state["rounds"]
            self._again = models.ModelReply(**saved | {"result": CreateResult(**saved["result"])})
            agent._memory = None  # The memory was already added to the history in this turn.
            agent._max_tool_iterations = max(1, agent._max_tool_iterations - self._rounds)
        self._is_again = self._again is not None

    async def restore(self) -> None:
        """Reapply this run's earlier changes to the tools that have a state."""
        if self._turn not in _tool_states:
            now = await setup.states(self._agent)
            self._turn.track_context(
                "tools", _tool_states.setdefault(self._turn, copy.deepcopy(now))
            )
            changed = _tool_states[self._turn].items()
            await setup.restore(self._agent, {n: e for n, e in changed if e != now.get(n)})

    async def state(self) -> dict[str, Any]:
        own = {"agent": await self._agent.save_state(), "memory": self.memory, "said": self.said}
        return own | {"task": self._task, "events": stored.dump(self.sent)}

    def replay(self) -> models.ModelReply | None:
        if said := self._again:
            self.begin_batch(said)
            self._again, self._rounds = None, self._rounds + 1
        return said

    async def directions(self) -> str | None:
        directions = await self._turn.directions(self.said)
        self.may_hold_answer = self._turn.may_hold_answer
        return directions

    def on_text(self, piece: str) -> None:
        self._turn.text(piece)

    async def before_batch(self, said: models.ModelReply) -> None:
        events = stored.dump([*self.sent, *self.held])
        at = {"events": events, "reply": as_json(said), "rounds": self._rounds}
        await self._turn.before_batch(await self.state() | at, self.said)
        self._rounds, self._is_again = self._rounds + 1, False

    async def with_place(self, tool_call: ToolCall, repeats: int) -> ToolCall:
        tool_call = replace(tool_call, place=[self._turn.batch, repeats])
        if not (self._is_again and (call := await in_thread(self._turn.find, tool_call))):
            return tool_call
        if call.tool != tool_call.name:
            return replace(tool_call, instead=call.tool, validated=call.args)
        return replace(tool_call, validated=call.args) if call.edited or call.ended else tool_call

    async def gate(self, tool_call: ToolCall, execute: Execute) -> Outcome[CallResult]:
        async def noting(args: dict[str, Any]) -> CallResult:
            ran = await execute(args)
            _tool_states[self._turn].update(await setup.states(self._agent))
            return ran

        return await self._turn.acall(tool_call, noting, CODEC)


def _messages(prompt: Any) -> list[BaseChatMessage]:
    if isinstance(prompt, str):
        return [TextMessage(content=prompt, source="user")]
    return stored.load(prompt["messages"])
