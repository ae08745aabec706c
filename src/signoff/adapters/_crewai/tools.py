"""A CrewAI tool behind the gate: after the application's hooks, its cache and its validation."""

import asyncio
import copy
import inspect
import json
from collections.abc import Callable
from contextlib import nullcontext
from typing import Any

from crewai.agents.cache.cache_handler import CacheHandler
from crewai.hooks.tool_hooks import ToolCallHookContext, run_before_tool_call_hooks
from crewai.tools import BaseTool
from crewai.tools.base_tool import Tool
from crewai.tools.tool_failure import ToolFailure
from crewai.utilities.agent_utils import parse_tools
from crewai.utilities.string_utils import sanitize_tool_name
from pydantic import PrivateAttr

from signoff import Cancelled, SignoffError
from signoff.adapters import _serialization
from signoff.adapters._arguments import CHANGED_AFTER_APPROVAL, matches_approved
from signoff.adapters._calls import (
    OfferedTool,
    Outcome,
    Refused,
    ResultCodec,
    ToolCall,
    ToolError,
    stops_the_run,
)
from signoff.adapters._crewai.events import HeldEvents, routed_to
from signoff.adapters._crewai.task_run import TaskRun, current
from signoff.adapters._setup import define
from signoff.adapters._values import Args, as_json, as_text


def wrap(executor: Any) -> None:
    executor.original_tools = [_GatedTool.of(each) for each in executor.original_tools]
    executor.tools = parse_tools(executor.original_tools)
    handler = executor.tools_handler
    if handler and handler.cache and not isinstance(handler.cache, _Cache):
        cache = _Cache()
        cache._plain = handler.cache
        executor.tools_handler = handler.model_copy(update={"cache": cache})


class _GateText(str):
    """The gate's own text in place of a result. It is neither formatted nor cached."""

    __slots__ = ()


class _Cache(CacheHandler):
    """Gates the crew's shared cache, since a rule may deny one agent what another has read."""

    _plain: CacheHandler = PrivateAttr()

    def add(self, tool: str, input: str, output: Any) -> None:
        current().cached.add((tool, input))
        self._plain.add(tool, input, output)

    def read(self, tool: str, input: str) -> Any:
        task_run, found = current(), self._plain.read(tool, input)
        if found is None or (tool, input) in task_run.cached:
            return found
        for each in task_run.executor.original_tools:
            if isinstance(each, _GatedTool) and sanitize_tool_name(each.name) == tool:
                is_judged = _could_hold(task_run, each.offer())
                return each.from_cache(found, json.loads(input or "{}")) if is_judged else found
        return None


class _GatedTool(BaseTool):
    _plain: BaseTool = PrivateAttr()

    @classmethod
    def of(cls, tool: BaseTool) -> BaseTool:
        if isinstance(tool, cls):
            return tool

        def may_cache(args: Any = None, result: Any = None) -> Any:
            return not isinstance(result, _GateText) and tool.cache_function(args, result)

        fields = {name: getattr(tool, name) for name in BaseTool.model_fields}
        del fields["cache_function"]
        gated = cls(**fields)
        # Bypass the field's validator, which warns about a closure.
        vars(gated)["cache_function"] = may_cache
        gated._plain = tool
        return gated

    def __setattr__(self, name: str, value: Any) -> None:
        super().__setattr__(name, value)
        if name == "current_usage_count":
            self._plain.current_usage_count = value

    def offer(self) -> OfferedTool:
        function = getattr(self._plain, "func", self._plain._run)
        schema = self.args_schema.model_json_schema()
        return OfferedTool(sanitize_tool_name(self.name), self.description, schema, function)

    def run(self, *_: Any, **args: Any) -> Any:
        """Run a call that the model made with native function calling."""
        return self._gate(self._plain._validate_kwargs(args), args, self._start)

    def from_cache(self, found: Any, args: Args) -> Any:
        """Judge a call whose result is in the cache. Only an edit starts the tool."""

        def start(validated: Args, given: Args) -> Any:
            return found if given is args else self._start(validated, given)

        return self._gate(self._plain._validate_kwargs(args), args, start)

    def _start(self, validated: Args, given: Args) -> Any:
        plain = self._plain
        try:
            if type(plain).run not in (BaseTool.run, Tool.run):
                return plain.run(**given)
            return plain._claim_usage() or plain._run(**validated)
        finally:
            self.__dict__["current_usage_count"] = plain.current_usage_count

    def _run(self, **validated: Any) -> Any:
        """Run a call in CrewAI's text format, which validates the arguments and counts usage
        itself.

        CrewAI retries a tool that raises up to six times, which only an idempotent tool is allowed
        to do.
        """
        task_run = current()
        if (reply := task_run.reply()).error:
            raise reply.error
        try:
            return self._gate(validated, validated, lambda args, _: self._plain._run(**args))
        except Exception as error:
            if define(task_run.turn.so, task_run.turn.options, self.offer()).spec.idempotent:
                task_run.turn.expect_retry()
            else:
                reply.error = error
            raise

    def format_output_for_agent(self, raw_result: Any) -> str:
        is_ours = isinstance(raw_result, _GateText)
        return str(raw_result) if is_ours else self._plain.format_output_for_agent(raw_result)

    def _gate(self, validated: Args, given: Args, start: Callable[[Args, Args], Any]) -> Any:
        task_run, offer, held = current(), self.offer(), HeldEvents()
        reply = task_run.reply()
        tool_call = ToolCall(
            *(offer.name, as_json(validated), None, *offer[1:]),
            ending=reply.ending,
            validated=validated,
            reason=reply.text,
        )
        raised: list[Exception] = []
        is_answer = self.result_as_answer and task_run.may_hold_answer

        def execute(args: Args) -> Any:
            arguments = (
                (args, given) if args is validated else (self._checked(task_run, args), args)
            )
            # The tool's events, such as a coworker's stream, may reveal a result that is to be
            # verified.
            is_held = is_answer or task_run.turn.could_hold(offer)
            try:
                with routed_to(held.keep) if is_held else nullcontext():
                    result = start(*arguments)
                    return asyncio.run(result) if inspect.iscoroutine(result) else result
            except Exception as error:
                # A new goal also cancels a sub-agent, and its parent then continues.
                if stops_the_run(error) and not isinstance(error, Cancelled):
                    raise
                raised.append(error)
                raise ToolError(f"Error executing tool: {error}", error) from error

        outcome = task_run.turn.gate(tool_call, execute, _CODEC)
        if not outcome.use_native:
            held.discard()
        elif is_answer:
            task_run.after_release(held.release)
        else:
            held.release()
        if raised and not outcome.notice:
            raise raised[0]
        return self._given(outcome)

    def _given(self, outcome: Outcome[Any]) -> Any:
        if outcome.use_native and not outcome.notice:
            return outcome.native
        # A `ToolFailure` is neither cached nor used as the task's answer.
        if outcome.is_error or not outcome.call:
            return ToolFailure(message=outcome.text)
        result = as_text(outcome.call.result)
        if outcome.use_native:
            result = self._plain.format_output_for_agent(outcome.native)
        # It goes straight to the caller, so it has no notice about the person's change.
        if self.result_as_answer:
            return _GateText(result)
        return _GateText(f"{outcome.notice}{result}" if outcome.use_native else outcome.text)

    def _checked(self, task_run: TaskRun, edit: Args) -> Args:
        """Put a person's arguments through the same hooks and validators as the model's."""
        name, args = sanitize_tool_name(self.name), copy.deepcopy(edit)
        whose = task_run.agent, task_run.task, task_run.executor.crew
        if run_before_tool_call_hooks(
            ToolCallHookContext(name, args, self.to_structured_tool(), *whose)
        ):
            raise Refused(f"Tool execution blocked by hook. Tool: {name}")
        try:
            validated = self._plain._validate_kwargs(args)
        except ValueError as error:
            raise Refused(str(error)) from error
        changed = not all(
            matches_approved(value, validated.get(key, value)) for key, value in edit.items()
        )
        if changed or any(args.get(key) != edit.get(key) for key in validated):
            raise Refused(CHANGED_AFTER_APPROVAL)
        return validated


def _could_hold(task_run: TaskRun, offer: OfferedTool) -> bool:
    try:
        return task_run.turn.possible_actions(offer).holds
    except SignoffError:
        return True


def _read(result: Any) -> Any:
    if isinstance(result, ToolFailure):
        raise ToolError(result.as_agent_message())
    return as_json(result)


def _dump(result: Any) -> Any:
    return None if isinstance(result, str) else [_serialization.pack(result)]


def _load(kept: Any, result: Any) -> Any:
    return result if kept is None else _serialization.unpack(kept[0])


_CODEC = ResultCodec(_read, _dump, _load)
