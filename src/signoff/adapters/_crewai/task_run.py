"""One task of a CrewAI agent as a run: its model's directions, and its gated answer."""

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
from signoff.adapters._calls import Rewrite, enclosing_call
from signoff.adapters._conversations import calls_in_words
from signoff.adapters._crewai.events import HeldEvents, routed_to, watchers
from signoff.adapters._setup import Options
from signoff.adapters._values import NOTE, Message, as_json, as_text, chat_message
from signoff.adapters._waiting import Interrupted, WaitingTurn

_current: ContextVar["TaskRun | None"] = ContextVar("signoff_crewai", default=None)
_step_reply: ContextVar["Reply | None"] = ContextVar("signoff_crewai_step", default=None)
_guarded: dict[object, "TaskRun"] = {}
"""The runs whose answer a guardrail may still send back, by task id."""


@dataclass
class Reply:
    """The model's latest reply, collected from events, since the executor gets only its calls."""

    text: str = ""
    reasoning: str = ""
    ending: str | None = None
    is_recorded: bool = False
    error: Exception | None = None
    """The error of its single call, if the reply is in CrewAI's text format."""


class _Task(WaitingTurn):
    has_history = False


def current() -> "TaskRun":
    if (task_run := _current.get()) is None:
        raise Invalid("A gated agent's executor runs only through a task or `kickoff`. Use those.")
    return task_run


class TaskRun:
    def __init__(
        self, turn: WaitingTurn, agent: Agent, task: Task | None, check: Callable[[], None]
    ) -> None:
        self.turn, self.agent, self.task, self._check = turn, agent, task, check
        self.parent_call = enclosing_call.get()
        self.cached: set[tuple[str, str]] = set()
        self.executor: Any = None
        self.asks_human = self.may_hold_answer = False
        self._reply = Reply()
        self._said: list[Message] = []
        self._output: Any = None
        self._has_answered = False
        self._earlier = _interrupted_note(turn)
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
    ) -> "TaskRun":
        check()
        now = _current.get()
        if (
            now
            and now.agent is agent
            and now.task is task
            and now.parent_call is enclosing_call.get()
        ):
            now.turn.restart()  # CrewAI is trying the task again after an error.
            return now
        if task and (earlier := _guarded.pop(task.id, None)):
            return earlier
        return cls(_Task(so, prompt, about, **options), agent, task, check)

    @contextmanager
    def running(self) -> Iterator[None]:
        if _current.get() is self:
            yield
            return
        token, step = _current.set(self), _step_reply.set(None)
        try:
            with self.turn.fail_on_error():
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
            _current.reset(token)

    @contextmanager
    def attempt(self, executor: Any, inputs: dict[str, Any]) -> Iterator[dict[str, Any]]:
        """Wrap one run of the executor.

        Yields its inputs, changed so that it asks for human feedback, which is where the answer is
        gated.
        """
        # A guardrail's retry starts with a new history, so the directions must be sent again.
        self.turn.told = ""
        self.executor, self._has_answered = executor, False
        self.asks_human = bool(inputs.get("ask_for_human_input"))
        self._held, self.may_hold_answer = HeldEvents(), self.turn.could_hold()
        if self._earlier:
            note = {"role": "user", "content": self._earlier}
            inputs = inputs | {"history": [*inputs.get("history", ()), note]}
        callback = executor.step_callback
        try:
            with routed_to(self._route):
                if callback and self.may_hold_answer:
                    executor.step_callback = partial(self._call_back, callback)
                yield inputs | {"ask_for_human_input": True}
        finally:
            executor.step_callback = callback
            if self._has_answered:
                self._held.release()
            else:
                self._held.discard()
                if self.may_hold_answer:
                    self._forget_draft()

    def is_stopped(self) -> bool:
        return self.turn.is_interrupted()

    def before_request(self) -> None:
        self._reply = Reply()
        self._prepare(self.executor.state.messages)

    def before_step_request(self, messages: list[Any]) -> None:
        """Add directions to the request of a plan's step.

        Steps may run in parallel, and each starts with no history.
        """
        _step_reply.set(Reply())
        told = self.turn.told
        if told and not any(each.get("content") == f"{NOTE}{told}" for each in messages):
            messages.append({"role": "user", "content": f"{NOTE}{told}"})
        self._prepare(messages)

    def reply(self) -> Reply:
        """The reply whose calls are being made. This also records it for reviewers."""
        reply = _step_reply.get() or self._reply
        if isinstance(action := self.executor.state.current_answer, AgentAction):
            reply.text = action.thought.removeprefix("Thought:").strip()
        if (reply.text or reply.reasoning) and not reply.is_recorded:
            reply.is_recorded = True
            self._said.append(chat_message("assistant", reply.text, reply.reasoning))
            with suppress(SignoffError):  # The call will get the same error, and report it.
                self.turn.record(self._said)
        return reply

    def after_release(self, deliver: Callable[[], Any]) -> None:
        """Call `deliver` once the answer has been released unchanged."""
        self._held.after_release(deliver)

    def release(self, answer: AgentFinish) -> bool:
        """Gate the answer, and apply any change to it. False if the model must write it again."""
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
        if self.may_hold_answer:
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
        """Remove the draft from the messages and the plan, which the caller also gets."""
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
        news = self.turn.new_directions()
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
        # Otherwise the event comes from inside a tool.
        if is_own := enclosing_call.get() is self.parent_call:
            self._observe(event)
        # With a plan, any step's result may be the answer.
        if self.may_hold_answer and self.agent.planning_enabled:
            return self._held.keep(source, event)
        is_wordless = isinstance(event, HookDispatchedEvent) and self._held.is_empty()
        if self.may_hold_answer and is_own and not is_wordless:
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
            return self.after_release(deliver)
        return callback(step)

    def _explain(self, _: Run, messages: list[Message]) -> str:
        prompt, llm = self.executor.prompt, self.executor.llm
        system = [{"role": "system", "content": prompt["system"]}] if "system" in prompt else []
        with routed_to(lambda *_: None), model_call_hooks_dispatched():
            reply = llm.call([*system, *messages])
        return reply.rpartition("Final Answer:")[2] if isinstance(reply, str) else ""


def _forget_feedback(messages: list[Any]) -> None:
    for message in messages:
        if isinstance(text := message.get("content"), str) and text.startswith(NOTE):
            message["content"] = text.partition("\nYour answer was: ")[0]


def _interrupted_note(turn: WaitingTurn) -> str | None:
    """A note on the calls of an interrupted task.

    A task has no history, so without it the model would make them again.
    """
    told = [line for each in turn.interrupted for line in calls_in_words(turn.so, each)]
    intro = f"{NOTE}Your last task was interrupted after these calls. Repeat none that has run."
    return "\n".join([intro, *told, *turn.sub_agent_notes()]) if told else None


def _end_guarded(event: Any) -> None:
    if not isinstance(event, TaskCompletedEvent | TaskFailedEvent) or not event.task:
        return
    if task_run := _guarded.pop(event.task.id, None):
        with suppress(SignoffError, RuntimeError), task_run.turn.fail_on_error():
            if isinstance(event, TaskFailedEvent):
                raise RuntimeError(event.error)
            task_run.turn.end(event.output.raw)


watchers.append(_end_guarded)
