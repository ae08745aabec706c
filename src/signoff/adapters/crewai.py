"""CrewAI.

gate(so, crew)  # Or one agent.
crew.kickoff()  # Waits at a call that needs a person.

CrewAI runs a tool whose hook has raised, and starts a failing one again. So no hook is the gate:
this wraps the tools themselves, and the wrapper never raises.
"""

import asyncio
import inspect
from collections.abc import Callable, Iterable, Mapping
from contextvars import ContextVar
from typing import Any, TypeVar, Unpack

from crewai import Agent, Crew, Task
from crewai.tools import BaseTool
from crewai.tools.tool_failure import ToolFailure
from crewai.utilities.agent_utils import parse_tools
from crewai.utilities.string_utils import sanitize_tool_name
from pydantic import PrivateAttr

from signoff import Invalid, Signoff
from signoff.adapters._base import (
    Args,
    Options,
    Rewrite,
    ToolCall,
    ToolError,
    as_json,
    as_text,
    declare,
    enclosing,
    stops_the_run,
)
from signoff.adapters._waiting import Stay

__all__ = ["gate"]

C = TypeVar("C", Crew, Agent)

_working: ContextVar[tuple[Agent, object, Stay] | None] = ContextVar("signoff_crewai", default=None)


def gate(
    so: Signoff, crew: C, *, about: Mapping[str, Any] | None = None, **options: Unpack[Options]
) -> C:
    """Gate every tool of a crew's agents, or of one agent, in place. Their copies are gated too.

    Each task is a run, under its agent's role. `about` are the options of `so.run`, and by default
    the crew is the conversation.
    """
    agents: list[Any] = [crew]
    if isinstance(crew, Crew):
        agents = [*crew.agents, crew.manager_agent, *(task.agent for task in crew.tasks)]
    agents = [*{id(each): each for each in agents if each is not None}.values()]
    if others := [each for each in agents if not isinstance(each, Agent)]:
        raise Invalid(f"Signoff gates a Crew or an Agent, not {type(others[0]).__name__}.")
    owners = [*agents, *getattr(crew, "tasks", ())]
    tools = _names(tool for each in owners for tool in each.tools or ())
    # A role may be a template, and an MCP server lists its tools as a task begins.
    is_whole = not any(each.mcps or "{" in each.role for each in agents)
    declare(so, options, None)
    for agent in agents:
        if is_whole:
            declare(so, options, agent.role.strip(), tools)
        plain = getattr(type(agent), "__signoff_plain__", type(agent))
        object.__setattr__(agent, "__class__", _gated(plain, so, dict(about or {}), options, tools))
    return crew


def _gated(base: Any, so: Signoff, about: dict[str, Any], options: Options, names: set[str]) -> Any:
    """`names` are those of the whole crew's tools."""

    def gate_tools(agent: Agent, executor: Any) -> None:
        declare(so, options, agent.role.strip(), names | _names(executor.original_tools))
        executor.original_tools = [_GatedTool.of(each) for each in executor.original_tools]
        executor.tools = parse_tools(executor.original_tools)
        if _thinks not in executor.before_llm_call_hooks:
            executor.before_llm_call_hooks.append(_thinks)

    def take_turn(agent: Any, prompt: str, work: Callable[[str], Any]) -> Any:
        """`work` is given a person's feedback, if any."""
        if (now := _working.get()) and now[0] is agent and now[1] is enclosing.get():
            now[2].begin_again()  # CrewAI is trying the task again after an error.
            now[2].told = ""
            return work("")
        whose = {"conversation": str((agent.crew or agent).id)} | about
        turn = Stay(so, prompt, whose | {"agent": agent.role.strip()}, **options)
        token, feedback = _working.set((agent, enclosing.get(), turn)), ""
        try:
            with turn.failing():
                while True:
                    draft = as_json(getattr(result := work(feedback), "raw", result))
                    try:
                        return _as_released(result, draft, turn.conclude(draft))
                    except Rewrite as why:
                        feedback += f"\n\nYour answer was: {as_text(draft)}\n{why}"
                        turn.begin_again()
        finally:
            _working.reset(token)

    class Gated(base):  # type: ignore[misc]
        __signoff_plain__ = base

        def execute_task(self, task: Task, context: str | None = None, tools: Any = None) -> Any:
            plain = super().execute_task
            return take_turn(
                self,
                "\n\n".join(filter(None, [task.description, context])),
                lambda feedback: plain(task, (context or "") + feedback or None, tools),
            )

        async def aexecute_task(self, *args: Any, **kwargs: Any) -> Any:
            return await asyncio.to_thread(self.execute_task, *args, **kwargs)

        def kickoff(self, messages: Any, *args: Any, **kwargs: Any) -> Any:
            if _has_loop():  # In a flow, CrewAI's own returns a coroutine too.
                return self.kickoff_async(messages, *args, **kwargs)
            plain = super().kickoff
            said = (
                [{"role": "user", "content": messages}] if isinstance(messages, str) else messages
            )

            def work(feedback: str) -> Any:
                again = [*said, {"role": "user", "content": feedback}]
                return plain(again if feedback else messages, *args, **kwargs)

            return take_turn(self, as_text(said[-1]["content"]), work)

        async def kickoff_async(self, *args: Any, **kwargs: Any) -> Any:
            return await asyncio.to_thread(self.kickoff, *args, **kwargs)

        # These two see every tool, also those for delegation, memory and MCP servers.
        def create_agent_executor(self, *args: Any, **kwargs: Any) -> None:
            super().create_agent_executor(*args, **kwargs)
            gate_tools(self, self.agent_executor)

        def _prepare_kickoff(self, *args: Any, **kwargs: Any) -> Any:
            executor, *rest = super()._prepare_kickoff(*args, **kwargs)
            gate_tools(self, executor)
            return executor, *rest

    return Gated


def _names(tools: Iterable[BaseTool]) -> set[str]:
    return {sanitize_tool_name(each.name) for each in tools}


def _thinks(_: object) -> None:
    if working := _working.get():
        working[2].note_reply()


class _GatedTool(BaseTool):
    _plain: BaseTool = PrivateAttr()

    @classmethod
    def of(cls, tool: BaseTool) -> BaseTool:
        if isinstance(tool, cls):
            return tool
        fields = {name: getattr(tool, name) for name in BaseTool.model_fields}
        # A cached result would pass the gate by, and so would a cached "pending".
        fields["cache_function"] = _never
        gated = cls(**fields)
        gated._plain = tool
        return gated

    def _run(self, **args: Any) -> Any:
        if (working := _working.get()) is None:
            return ToolFailure(message=f"{self.name} did not run: its agent is not in a task.")
        function = getattr(self._plain, "func", self._plain._run)
        schema = self.args_schema.model_json_schema()
        name = sanitize_tool_name(self.name)
        asked = ToolCall(name, as_json(args), None, self.description, schema, function)
        outcome = working[2].gate(asked, self._execute, _read)
        if outcome.native is not None:
            return outcome.native
        return outcome.text

    def format_output_for_agent(self, raw_result: Any) -> str:
        is_ours = isinstance(raw_result, str)
        return raw_result if is_ours else self._plain.format_output_for_agent(raw_result)

    def _execute(self, args: Args) -> Any:
        try:
            result = self._plain._run(**self._plain._validate_kwargs(args))
            return asyncio.run(result) if inspect.iscoroutine(result) else result
        except Exception as error:
            if stops_the_run(error):
                raise
            raise ToolError(f"Error executing tool: {error}", error) from error


def _never(*_: Any) -> bool:
    return False


def _read(result: Any) -> Any:
    if isinstance(result, ToolFailure):
        raise ToolError(result.as_agent_message())
    return as_json(result)


def _as_released(result: Any, draft: Any, released: Any) -> Any:
    if released == draft:
        return result
    if hasattr(result, "raw"):
        return result.model_copy(update={"raw": as_text(released), "pydantic": None})
    return as_text(released)


def _has_loop() -> bool:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True
