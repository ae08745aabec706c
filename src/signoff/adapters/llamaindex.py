"""LlamaIndex's `FunctionAgent`, `ReActAgent`, `CodeActAgent` and `AgentWorkflow`.

gated = SignoffAgent(so, agent)
result = gated.start("Refund order A1")  # Stops at a pause or the end.
result = gated.resume(result.id)  # Goes on, in any process.
"""

from collections.abc import Callable
from contextvars import ContextVar
from typing import Any, Unpack

from signoff._core import extras
from signoff._executor.modes import in_thread

with extras.of_adapter("llamaindex"):
    from llama_index.core.agent.workflow import AgentOutput
    from llama_index.core.llms import ChatMessage
    from workflows.context.serializers import JsonSerializer

from signoff import Invalid, Run, Signoff
from signoff.adapters._llamaindex import agents
from signoff.adapters._llamaindex.clock import take_over
from signoff.adapters._llamaindex.events import OnEvent
from signoff.adapters._llamaindex.hooks import install
from signoff.adapters._llamaindex.memory import fill_memory, write_unsent
from signoff.adapters._llamaindex.run import Execution, close_calls
from signoff.adapters._llamaindex.state import State
from signoff.adapters._resumable import ResumableTurn
from signoff.adapters._runner import RunKeywords, Runner
from signoff.adapters._setup import Options
from signoff.adapters._values import Message, as_text

__all__ = ["SignoffAgent"]

_JSON = JsonSerializer()
_answered: ContextVar[Execution | None] = ContextVar("signoff_llamaindex_answer", default=None)
"""The execution that gave the latest answer in this task, with the events that it holds back."""


class SignoffAgent(Runner[AgentOutput]):
    """Gates every tool of an agent, or of a workflow of agents, whose own `run` then raises.

    `run_options` go to `agent.run`, such as `max_iterations`: a dict, or a function of the `Run`.
    `on_event(event, ctx)` gets what `stream_events` would yield, and may call `ctx.send_event`.
    """

    def __init__(
        self,
        so: Signoff,
        agent: agents.Flow,
        *,
        run_options: RunKeywords | Callable[[Run], RunKeywords] | None = None,
        on_event: OnEvent | None = None,
        **options: Unpack[Options],
    ) -> None:
        members = [*agents.members(agent).values()] if isinstance(agent, agents.Flow) else [agent]
        for each in members:
            if not isinstance(each, agents.Agent):
                raise Invalid(
                    "Signoff gates a FunctionAgent, a ReActAgent, a CodeActAgent or an "
                    f"AgentWorkflow of them, not {type(each).__name__}."
                )
        root = agents.member(agent, None)
        names = None if any(e.tool_retriever for e in members) else agents.tool_names(agent)
        agents.refuse_ungated_tools(so, options, root.name, agent)
        super().__init__(so, root.name, run_options, names, **options)
        self.agent, self._on_event = agent, on_event
        self.output_type = agent.output_cls or root.output_cls or str
        install(agent)
        if options.get("wait"):
            take_over(agent)

    def _store_prompt(self, prompt: Any) -> Any:
        if not isinstance(prompt, str | ChatMessage):
            raise Invalid(f"The prompt must be text or a ChatMessage, not {type(prompt).__name__}.")
        return _JSON.serialize(ChatMessage(prompt) if isinstance(prompt, str) else prompt)

    async def _advance(self, turn: ResumableTurn) -> tuple[Any, Any, AgentOutput]:
        execution = Execution(turn, self.agent, self._on_event)
        output = await execution.run(turn.prompt and _JSON.deserialize(turn.prompt))
        _answered.set(execution)
        answer = self._as_output_type(output.structured_response or output.response.content)
        return answer, execution.state.dump(), output

    async def _on_release(self, turn: ResumableTurn, answer: Any, is_unchanged: bool) -> None:
        execution = last if (last := _answered.get()) and last.turn is turn else None
        if (state := State.load(turn.state)).unsent and (memory := await _memory(turn, execution)):
            await fill_memory(memory, state)
            await write_unsent(
                memory, state, state.drafts[-1][1] if is_unchanged else as_text(answer)
            )
            await turn.save(state=state.dump())
        if execution and is_unchanged:
            await execution.events.release()

    async def _history_after(self, earlier: ResumableTurn, notes: list[str]) -> Any:
        state = State.load(earlier.state)
        added = await close_calls(earlier, self.agent, state) if earlier.is_at_calls else []
        added += [ChatMessage(note) for note in notes]
        state.messages, state.unsent = [*state.messages, *added], [*state.unsent, *added]
        return state.dump()

    async def _explain(self, run: Run, messages: list[Message]) -> str:
        saved = await in_thread(self._so.calls.load, run.id) or {}
        agent = agents.member(self.agent, State.load(saved.get("state")).get("current_agent_name"))
        asked = [ChatMessage(agent.system_prompt, role="system")] if agent.system_prompt else []
        asked += [ChatMessage(each["content"], role=each["role"]) for each in messages]
        return str((await agent.llm.achat(asked)).message.content or "")


async def _memory(turn: ResumableTurn, execution: Execution | None) -> Any:
    """The application's own memory, if it gave one."""
    if execution:
        return execution.memory
    ctx = turn.run_options.get("ctx")
    return (ctx and await ctx.store.get("memory", None)) or turn.run_options.get("memory")
