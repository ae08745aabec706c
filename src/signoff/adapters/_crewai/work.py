"""One task of a CrewAI agent as a run: what its model is told, and what becomes of its answer."""

import asyncio
import inspect
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from functools import partial
from typing import Any

from crewai import Agent, Task
from crewai.agents.parser import AgentAction, AgentFinish
from crewai.events.types.hook_events import HookDispatchedEvent
from crewai.events.types.llm_events import (
    LLMCallCompletedEvent,
    LLMCallStartedEvent,
    LLMStreamChunkEvent,
    LLMThinkingChunkEvent,
)
from crewai.events.types.task_events import TaskCompletedEvent, TaskFailedEvent
from crewai.events.types.tool_usage_events import ToolUsageEvent
from crewai.hooks.dispatch import HookAborted
from crewai.hooks.llm_hooks import model_call_hooks_dispatched
from crewai.utilities.string_utils import sanitize_tool_name
from pydantic import BaseModel, ValidationError

from signoff import Invalid, Run, Signoff, SignoffError
from signoff.adapters._calls import Rewrite, enclosing
from signoff.adapters._conversations import calls_in_words
from signoff.adapters._crewai.events import Held, through, watchers
from signoff.adapters._setup import Options
from signoff.adapters._values import NOTE, Message, as_json, as_text, chat_message
from signoff.adapters._waiting import Interrupted, Stay

_working: ContextVar["Work | None"] = ContextVar("signoff_crewai", default=None)
_step_reply: ContextVar["Reply | None"] = ContextVar("signoff_crewai_step", default=None)
_guarded: dict[object, "Work"] = {}
"""By the task's id, the work whose answer a guardrail may still send back."""


@dataclass
class Reply:
    """What the events tell of the model's latest reply. The executor gets only its calls."""

    text: str = ""
    reasoning: str = ""
    ending: str | None = None
    is_recorded: bool = False
    error: Exception | None = None
    """What its one call raised, if it is in the text format."""


class _Task(Stay):
    has_history = False


def current() -> "Work":
    if (work := _working.get()) is None:
        raise Invalid("A gated agent's executor runs only through a task or `kickoff`. Use those.")
    return work


class Work:
    def __init__(
        self, turn: Stay, agent: Agent, task: Task | None, check: Callable[[], None]
    ) -> None:
        self.turn, self.agent, self.task, self._check = turn, agent, task, check
        self.around = enclosing.get()
        self.cached: set[tuple[str, str]] = set()
        self.executor: Any = None
        self.asks_human = self.holds = False
        self._reply = Reply()
        self._said: list[Message] = []
        self._output: Any = None
        self._has_answered = False
        self._earlier = _unfinished_business(turn)
        turn.model = self._explain

    @classmethod
    def begin(
        cls,
        so: Signoff,
        agent: Agent,
        task: Task | None,
        prompt: str,
        about: Mapping[str, Any],
        options: Options,
        check: Callable[[], None],
    ) -> "Work":
        check()
        now = _working.get()
        if now and now.agent is agent and now.task is task and now.around is enclosing.get():
            now.turn.begin_again()  # CrewAI is trying the task again after an error.
            return now
        if task and (earlier := _guarded.pop(task.id, None)):
            return earlier
        return cls(_Task(so, prompt, about, **options), agent, task, check)

    @contextmanager
    def going(self) -> Iterator[None]:
        if _working.get() is self:
            yield
            return
        token, step = _working.set(self), _step_reply.set(None)
        try:
            with self.turn.failing():
                try:
                    yield
                except HookAborted:
                    self.turn.check()
                    raise
                task = self.task
                if task and task.start_time and (task.guardrail or task.guardrails):
                    _guarded[task.id] = self
                else:
                    self.turn.end(self._output)
        except BaseException:  # After a cancellation the executor's threads are still running.
            self.turn.stop(Interrupted("The task has been stopped."))
            raise
        finally:
            _step_reply.reset(step)
            _working.reset(token)

    @contextmanager
    def attempt(self, executor: Any, inputs: dict[str, Any]) -> Iterator[dict[str, Any]]:
        """The executor starts from its prompt. Yields the inputs that have it ask for feedback."""
        self.turn.told = ""  # After a guardrail has sent the answer back, the model has forgotten.
        self.executor, self._has_answered = executor, False
        self.asks_human = bool(inputs.get("ask_for_human_input"))
        self._held, self.holds = Held(), self.turn.could_hold()
        if self._earlier:
            note = {"role": "user", "content": self._earlier}
            inputs = inputs | {"history": [*inputs.get("history", ()), note]}
        callback = executor.step_callback
        try:
            with through(self._route):
                if callback and self.holds:
                    executor.step_callback = partial(self._call_back, callback)
                yield inputs | {"ask_for_human_input": True}
        finally:
            executor.step_callback = callback
            if self._has_answered:
                self._held.release()
            else:
                self._held.discard()
                if self.holds:
                    self._forget_draft()

    def is_stopped(self) -> bool:
        return self.turn.is_interrupted()

    def before_request(self) -> None:
        self._reply = Reply()
        self._prepare(self.executor.state.messages)

    def before_step_request(self, messages: list[Any]) -> None:
        """The steps of a plan may run side by side, and each starts with no history."""
        _step_reply.set(Reply())
        told = self.turn.told
        if told and not any(each.get("content") == f"{NOTE}{told}" for each in messages):
            messages.append({"role": "user", "content": f"{NOTE}{told}"})
        self._prepare(messages)

    def reply(self) -> Reply:
        """The reply whose calls are being made, which reviewers are shown."""
        reply = _step_reply.get() or self._reply
        if isinstance(action := self.executor.state.current_answer, AgentAction):
            reply.text = action.thought.removeprefix("Thought:").strip()
        if (reply.text or reply.reasoning) and not reply.is_recorded:
            reply.is_recorded = True
            self._said.append(chat_message("assistant", reply.text, reply.reasoning))
            with suppress(SignoffError):  # The call meets the same trouble.
                self.turn.record(self._said)
        return reply

    def later(self, deliver: Callable[[], Any]) -> None:
        """Once the answer has been released as it is."""
        self._held.later(deliver)

    def release(self, answer: AgentFinish) -> bool:
        """Make the answer what may be given. False if the model must write it again."""
        output, state = answer.output, self.executor.state
        is_json = self.task is None and isinstance(output, BaseModel)
        draft = output.model_dump_json() if is_json else as_json(output)  # type: ignore[union-attr]
        try:
            self._output = self.turn.verify(draft)
        except Rewrite as why:
            self._held.discard()
            self._forget_draft()
            told = f"{why}\nYour answer was: {as_text(draft)}"
            state.messages.append({"role": "user", "content": told})
            return False
        except Exception as error:
            self.turn.stop(error)
            raise
        self._has_answered = True
        if self.holds:
            _forget_feedback(state.messages)
        if self._output != draft:
            self._replace(answer)
        self._held.release()
        return True

    def _replace(self, answer: AgentFinish) -> None:
        answer.thought, answer.text = "", as_text(self._output)
        model, answer.output = type(answer.output), answer.text
        if issubclass(model, BaseModel):
            with suppress(ValidationError):
                answer.output = model.model_validate_json(answer.text)
        self._held.discard(answer.text)
        self._forget_draft()
        self.executor.state.messages.append({"role": "assistant", "content": answer.text})
        self.executor._invoke_step_callback(answer)
        self.executor._show_logs(answer)

    def _forget_draft(self) -> None:
        """The caller gets the messages and the plan with the answer."""
        state = self.executor.state
        last = state.messages[-1] if state.messages else {}
        if last.get("role") == "assistant" and not last.get("tool_calls"):
            state.messages.pop()
        elif last.get("role") == "tool" and self._is_answer(last.get("name", "")):
            last["content"] = "Its result was the answer, which was held back."
        for todo in state.todos.items:
            todo.result = None
        results = self.agent.tools_results  # CrewAI would put one of these in the answer's place.
        results[:] = [each for each in results if not each.get("result_as_answer")]

    def _prepare(self, messages: list[Any]) -> None:
        news = self.turn.news()
        try:
            self.turn.check()
            self._check()
        except Exception as error:
            self.turn.stop(error)
            raise
        if news:
            messages.append({"role": "user", "content": news})
        self.turn.note_reply()

    def _route(self, source: Any, event: Any) -> Any:
        if is_own := enclosing.get() is self.around:  # Else it comes from inside a tool.
            self._observe(event)
        if self.holds and self.agent.planning_enabled:  # Any step's result may be the answer.
            return self._held.keep(source, event)
        is_wordless = isinstance(event, HookDispatchedEvent) and self._held.is_empty()
        if self.holds and is_own and not is_wordless:
            if self._could_answer(event):
                return self._held.keep(source, event)
            self._held.release()
        return self._held.onward(source, event)

    def _observe(self, event: Any) -> None:
        reply = _step_reply.get() or self._reply
        if isinstance(event, LLMCallStartedEvent):
            reply.text, reply.reasoning, reply.ending = "", "", None
        elif isinstance(event, LLMStreamChunkEvent) and not event.tool_call:
            reply.text += event.chunk
        elif isinstance(event, LLMThinkingChunkEvent):
            reply.reasoning += event.chunk
        elif isinstance(event, LLMCallCompletedEvent):
            reply.ending = event.finish_reason

    def _could_answer(self, event: Any) -> bool:
        return not isinstance(event, ToolUsageEvent) or self._is_answer(event.tool_name)

    def _is_answer(self, tool: str) -> bool:
        return any(
            each.result_as_answer and sanitize_tool_name(each.name) == sanitize_tool_name(tool)
            for each in self.executor.original_tools
        )

    def _call_back(self, callback: Callable[[Any], Any], step: Any) -> Any:
        def deliver() -> None:
            if inspect.iscoroutine(result := callback(step)):
                asyncio.run(result)

        if isinstance(step, AgentFinish) or getattr(step, "result_as_answer", False):
            return self.later(deliver)
        return callback(step)

    def _explain(self, _: Run, messages: list[Message]) -> str:
        prompt, llm = self.executor.prompt, self.executor.llm
        system = [{"role": "system", "content": prompt["system"]}] if "system" in prompt else []
        with through(lambda *_: None), model_call_hooks_dispatched():
            reply = llm.call([*system, *messages])
        return reply.rpartition("Final Answer:")[2] if isinstance(reply, str) else ""


def _forget_feedback(messages: list[Any]) -> None:
    for message in messages:
        if isinstance(text := message.get("content"), str) and text.startswith(NOTE):
            message["content"] = text.partition("\nYour answer was: ")[0]


def _unfinished_business(turn: Stay) -> str | None:
    """A task has no history, so after an interrupted one the model would make its calls again."""
    told = [line for each in turn.interrupted for line in calls_in_words(turn.so, each)]
    intro = f"{NOTE}Your last task was interrupted after these calls. Repeat none that has run."
    return "\n".join([intro, *told, *turn.of_sub_agents()]) if told else None


def _end_guarded(event: Any) -> None:
    if not isinstance(event, TaskCompletedEvent | TaskFailedEvent) or not event.task:
        return
    if work := _guarded.pop(event.task.id, None):
        with suppress(SignoffError, RuntimeError), work.turn.failing():
            if isinstance(event, TaskFailedEvent):
                raise RuntimeError(event.error)
            work.turn.end(event.output.raw)


watchers.append(_end_guarded)
