"""CrewAI.

gate(so, crew)  # Or one agent.
crew.kickoff()  # Waits at a call that needs a person.

CrewAI runs a tool whose hook has raised, and has no hook between an answer and its readers. So a
gated crew, its agents and their executors are given subclasses, and the tools are wrapped.
"""

import asyncio
import contextvars
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import Future, wait
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache, partial
from threading import Thread
from typing import Any, TypeVar, Unpack

from signoff._core import extras
from signoff._executor.modes import in_thread

with extras.of_adapter("crewai"):
    from crewai import Agent, Crew, Task
    from crewai.agents.agent_executor import AgentExecutor
    from crewai.hooks.dispatch import HookAborted
    from crewai.tools import BaseTool
    from crewai.tools.agent_tools.base_agent_tools import BaseAgentTool
    from crewai.utilities.string_utils import sanitize_tool_name

from signoff import Invalid, Signoff
from signoff._executor.modes import running_loop
from signoff.adapters._crewai.events import listen
from signoff.adapters._crewai.task_run import TaskRun, current
from signoff.adapters._crewai.tools import wrap
from signoff.adapters._setup import Options, declare, refuse_ungated
from signoff.adapters._values import as_text

__all__ = ["gate"]

C = TypeVar("C", Crew, Agent)

_OVERRIDDEN = {
    Crew: ["_get_agent_to_use"],
    Agent: ["_prepare_kickoff", "_execute_with_timeout", "_aexecute_with_timeout"],
    AgentExecutor: [
        *("_handle_human_feedback", "_ahandle_human_feedback", "_invoke_loop", "_ainvoke_loop"),
        "_ensure_step_executor",
    ],
}
_TICK = 0.05


def gate(
    so: Signoff, crew: C, *, about: Mapping[str, Any] | None = None, **options: Unpack[Options]
) -> C:
    """Gate every tool of a crew's agents, or of one agent, in place. Their copies are gated too.

    Each task is a run, under its agent's role. `about` are the options of `so.run`, and by default
    the crew is the conversation.
    """
    for kind, names in _OVERRIDDEN.items():
        if missing := [name for name in names if not hasattr(kind, name)]:
            raise Invalid(
                f"Signoff cannot gate this version of CrewAI: {kind.__name__} has no "
                f"{missing[0]}. Install the version that docs/frameworks.md names."
            )
    agents: list[Agent] = _members(crew)
    settings = _Settings(so, dict(about or {}), options)
    owners = [*agents, *getattr(crew, "tasks", ())]
    settings.tools = _names(tool for each in owners for tool in each.tools or ())
    declare(so, options, None)
    # A role may be a template, and an MCP server lists its tools only when a task begins.
    is_whole = not any(each.mcps or "{" in each.role for each in agents)
    for agent in agents:
        if is_whole:
            declare(so, options, agent.role.strip(), settings.tools)
        settings.refuse_remote(agent)
    listen()
    for each in [crew, *agents]:
        settings.apply(each)
    return crew


@dataclass
class _Settings:
    so: Signoff
    about: dict[str, Any]
    options: Options
    tools: set[str] = field(default_factory=set)
    """The names of the whole crew's tools."""
    _classes: dict[type, type] = field(default_factory=dict)

    def apply(self, target: Any) -> None:
        """Give the target a gated subclass, since CrewAI's copies keep only the class."""
        plain = getattr(type(target), "__signoff_plain__", type(target))
        if plain not in self._classes:
            make = _gated_crew if isinstance(target, Crew) else _gated_agent
            self._classes[plain] = _in_place_of(plain, make(plain, self))
        object.__setattr__(target, "__class__", self._classes[plain])

    def gate_members(self, target: Any) -> Any:
        """Gate the agents that CrewAI or the application has added since the set-up."""
        for each in [target, *_members(target)]:
            if not hasattr(each, "__signoff_plain__"):
                self.apply(each)
        return target

    def refuse_remote(self, agent: Agent) -> None:
        refuse = partial(refuse_ungated, self.so, self.options, agent.role.strip())
        if agent.a2a:
            refuse(None, f"{agent.role} hands work to other agents over A2A. Do that in a tool.")
        extra = getattr(agent.llm, "additional_params", None) or {}
        hosted = [*(getattr(agent.llm, "builtin_tools", None) or ())]
        hosted += [each.get("name") or each.get("type") for each in extra.get("tools") or ()]
        if extra.get("web_search_options") is not None:
            hosted.append("web_search")
        for name in hosted:
            if name != "function":
                refuse(name, f"The model's provider runs {name}. Give the agent a tool instead.")

    def gate_executor(self, agent: Agent, executor: Any) -> None:
        tools = executor.original_tools
        declare(self.so, self.options, agent.role.strip(), self.tools | _names(tools))
        for coworker in _coworkers(tools):
            self.gate_members(coworker)
        wrap(executor)
        if not hasattr(executor, "__signoff_plain__"):
            object.__setattr__(executor, "__class__", _gated_executor(executor.__class__))
            executor._step_executor = None  # It would keep the tools of an earlier task.
        # CrewAI calls this before each request. A real hook would emit extra events.
        executor.request_within_rpm_limit = partial(
            _before_request, executor.request_within_rpm_limit
        )

    def begin(self, agent: Agent, prompt: str, task: Task | None) -> TaskRun:
        owner = agent.crew if isinstance(agent.crew, Crew) else agent
        about = {"conversation": str(owner.id)} | self.about
        about["agent"] = agent.role.strip()
        check = partial(self.refuse_remote, agent)
        return TaskRun.begin(self.so, agent, task, prompt, about, self.options, check)


def _gated_crew(base: Any, settings: _Settings) -> Any:
    class Gated(base):  # type: ignore[misc]
        def copy(self) -> Any:
            return settings.gate_members(super().copy())

        @classmethod
        def from_checkpoint(cls, config: Any) -> Any:
            return settings.gate_members(base.from_checkpoint(config))

        def _get_agent_to_use(self, task: Task) -> Any:
            settings.gate_members(self)  # By now a hierarchical crew has made its manager.
            return super()._get_agent_to_use(task)

    return Gated


def _gated_agent(base: Any, settings: _Settings) -> Any:
    class Gated(base):  # type: ignore[misc]
        @classmethod
        def from_checkpoint(cls, config: Any) -> Any:
            return settings.gate_members(base.from_checkpoint(config))

        def execute_task(self, task: Task, context: str | None = None, tools: Any = None) -> Any:
            with settings.begin(self, _prompt(task, context), task).running():
                return super().execute_task(task, context, tools)

        async def aexecute_task(
            self, task: Task, context: str | None = None, tools: Any = None
        ) -> Any:
            work = await in_thread(settings.begin, self, _prompt(task, context), task)
            with work.running():
                return await super().aexecute_task(task, context, tools)

        def kickoff(self, messages: Any, *args: Any, **kwargs: Any) -> Any:
            # In these cases CrewAI delegates to another method or agent, which is gated too.
            if running_loop() or _restores(args, kwargs):
                return super().kickoff(messages, *args, **kwargs)
            with settings.begin(self, _request(messages), None).running():
                return super().kickoff(messages, *args, **kwargs)

        async def kickoff_async(self, messages: Any, *args: Any, **kwargs: Any) -> Any:
            if _restores(args, kwargs):
                return await super().kickoff_async(messages, *args, **kwargs)
            with (await in_thread(settings.begin, self, _request(messages), None)).running():
                return await super().kickoff_async(messages, *args, **kwargs)

        # These two methods see every tool, including those for delegation, memory and MCP servers.
        def create_agent_executor(self, *args: Any, **kwargs: Any) -> None:
            super().create_agent_executor(*args, **kwargs)
            settings.gate_executor(self, self.agent_executor)

        def _prepare_kickoff(self, *args: Any, **kwargs: Any) -> Any:
            executor, *rest = super()._prepare_kickoff(*args, **kwargs)
            settings.gate_executor(self, executor)
            return executor, *rest

        def _execute_with_timeout(self, task_prompt: str, task: Task, timeout: int) -> Any:
            doing = _in_a_thread(partial(super()._execute_with_timeout, task_prompt, task, None))
            for _ in _until_timeout(task, timeout):
                if wait([doing], _TICK).done:
                    break
            return doing.result()

        async def _aexecute_with_timeout(self, task_prompt: str, task: Task, timeout: int) -> Any:
            doing = asyncio.ensure_future(super()._aexecute_with_timeout(task_prompt, task, None))
            try:
                for _ in _until_timeout(task, timeout):
                    if (await asyncio.wait([doing], timeout=_TICK))[0]:
                        break
                return doing.result()
            finally:
                doing.cancel()

    return Gated


@cache
def _gated_executor(base: Any) -> Any:
    """An executor that gates the answer in CrewAI's step for human feedback, which comes before the
    answer is saved to memory.
    """

    class Gated(base):  # type: ignore[misc]
        def invoke(self, inputs: dict[str, Any]) -> Any:
            if running_loop():
                return self.invoke_async(inputs)
            with current().attempt(self, inputs) as asking:
                return super().invoke(asking)

        async def invoke_async(self, inputs: dict[str, Any]) -> Any:
            with current().attempt(self, inputs) as asking:
                return await super().invoke_async(asking)

        def _handle_human_feedback(self, answer: Any) -> Any:
            answer = self._released(answer)
            return super()._handle_human_feedback(answer) if current().asks_human else answer

        async def _ahandle_human_feedback(self, answer: Any) -> Any:
            answer = await asyncio.wrap_future(_in_a_thread(partial(self._released, answer)))
            return await super()._ahandle_human_feedback(answer) if current().asks_human else answer

        def _invoke_loop(self) -> Any:
            return self._released(super()._invoke_loop())

        async def _ainvoke_loop(self) -> Any:
            answer = await super()._ainvoke_loop()
            return await asyncio.wrap_future(_in_a_thread(partial(self._released, answer)))

        def _released(self, answer: Any) -> Any:
            with _without_retry():
                while not current().release(answer):
                    answer = super()._invoke_loop()
            return answer

        def _ensure_step_executor(self) -> Any:
            steps = super()._ensure_step_executor()
            if not isinstance(steps.llm, _StepModel):
                steps.llm = _StepModel(steps.llm)
            return steps

    return _in_place_of(base, Gated)


class _StepModel:
    """Wraps the model for the steps of a plan, which make requests with their own messages."""

    def __init__(self, llm: Any) -> None:
        self._llm = llm

    def __getattr__(self, name: str) -> Any:
        return getattr(self._llm, name)

    def call(self, messages: list[Any], *args: Any, **kwargs: Any) -> Any:
        with _without_retry():
            current().before_step_request(messages)
        return self._llm.call(messages, *args, **kwargs)


def _before_request(within_limit: Callable[[], bool] | None) -> bool:
    is_within = within_limit() if within_limit else True
    with _without_retry():
        current().before_request()
    return is_within


@contextmanager
def _without_retry() -> Iterator[None]:
    """Raise an error that stops the turn as `HookAborted`.

    CrewAI would ignore any other error, or start the task over. `TaskRun.running` then raises the
    original.
    """
    try:
        yield
    except Exception as error:
        if current().is_stopped():
            raise HookAborted(str(error)) from error
        raise


def _until_timeout(task: Task, limit: float) -> Iterator[None]:
    """Yield until `max_execution_time` is used up, not counting time spent waiting for a person."""
    turn = current().turn
    while limit > 0:
        began = time.monotonic()
        yield
        limit -= 0 if turn.waits else time.monotonic() - began
    error = TimeoutError(f"Task '{task.description}' execution timed out.")
    turn.stop(error)  # The task's thread keeps running, and must not start another call.
    raise error


def _in_a_thread(work: Callable[[], Any]) -> "Future[Any]":
    """Run `work` in a new thread. It may wait for days, which would starve a pool."""
    doing: Future[Any] = Future()
    doing.set_running_or_notify_cancel()

    def run() -> None:
        try:
            doing.set_result(work())
        except BaseException as error:
            doing.set_exception(error)

    Thread(target=contextvars.copy_context().run, args=[run], daemon=True).start()
    return doing


def _in_place_of(plain: type, gated: Any) -> Any:
    gated.__signoff_plain__, gated.__name__ = plain, plain.__name__
    return gated


def _members(target: Crew | Agent) -> list[Agent]:
    found: list[Any] = [target]
    if isinstance(target, Crew):
        found = [*target.agents, target.manager_agent, *(task.agent for task in target.tasks)]
    agents = [*{id(each): each for each in found if each is not None}.values()]
    if others := [each for each in agents if not isinstance(each, Agent)]:
        raise Invalid(f"Signoff gates a Crew or an Agent, not {type(others[0]).__name__}.")
    return agents


def _coworkers(tools: Iterable[BaseTool]) -> list[Any]:
    return [each for tool in tools if isinstance(tool, BaseAgentTool) for each in tool.agents]


def _names(tools: Iterable[BaseTool]) -> set[str]:
    return {sanitize_tool_name(each.name) for each in tools}


def _prompt(task: Task, context: str | None) -> str:
    return "\n\n".join(filter(None, [task.description, context]))


def _request(messages: Any) -> str:
    return messages if isinstance(messages, str) else as_text(messages[-1].get("content"))


def _restores(args: tuple[Any, ...], kwargs: dict[str, Any]) -> bool:
    config = args[2] if len(args) > 2 else kwargs.get("from_checkpoint")
    return config is not None and config.restore_from is not None
