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
from signoff.adapters import _typed
from signoff.adapters._arguments import CHANGED, keeps
from signoff.adapters._calls import (
    Form,
    Offer,
    Outcome,
    Refused,
    ToolCall,
    ToolError,
    stops_the_run,
)
from signoff.adapters._crewai.events import Held, through
from signoff.adapters._crewai.work import Work, current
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


class _Told(str):
    """Words of the gate's in a result's place, which are neither formatted nor cached."""

    __slots__ = ()


class _Cache(CacheHandler):
    """A crew's agents share a cache, but a rule may deny one of them what another has read."""

    _plain: CacheHandler = PrivateAttr()

    def add(self, tool: str, input: str, output: Any) -> None:
        current().cached.add((tool, input))
        self._plain.add(tool, input, output)

    def read(self, tool: str, input: str) -> Any:
        work, found = current(), self._plain.read(tool, input)
        if found is None or (tool, input) in work.cached:
            return found
        for each in work.executor.original_tools:
            if isinstance(each, _GatedTool) and sanitize_tool_name(each.name) == tool:
                is_judged = _could_hold(work, each.offer())
                return each.from_cache(found, json.loads(input or "{}")) if is_judged else found
        return None


class _GatedTool(BaseTool):
    _plain: BaseTool = PrivateAttr()

    @classmethod
    def of(cls, tool: BaseTool) -> BaseTool:
        if isinstance(tool, cls):
            return tool

        def may_cache(args: Any = None, result: Any = None) -> Any:
            return not isinstance(result, _Told) and tool.cache_function(args, result)

        fields = {name: getattr(tool, name) for name in BaseTool.model_fields}
        del fields["cache_function"]
        gated = cls(**fields)
        vars(gated)["cache_function"] = may_cache  # The field's validator warns of a closure.
        gated._plain = tool
        return gated

    def __setattr__(self, name: str, value: Any) -> None:
        super().__setattr__(name, value)
        if name == "current_usage_count":
            self._plain.current_usage_count = value

    def offer(self) -> Offer:
        function = getattr(self._plain, "func", self._plain._run)
        schema = self.args_schema.model_json_schema()
        return Offer(sanitize_tool_name(self.name), self.description, schema, function)

    def run(self, *_: Any, **args: Any) -> Any:
        """A native call."""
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
        """A call in CrewAI's text format, which validates and counts by itself.

        It starts a tool that raises up to six times, which only an idempotent one may take.
        """
        work = current()
        if (reply := work.reply()).error:
            raise reply.error
        try:
            return self._gate(validated, validated, lambda args, _: self._plain._run(**args))
        except Exception as error:
            if define(work.turn.so, work.turn.options, self.offer()).spec.idempotent:
                work.turn.expect_retry()
            else:
                reply.error = error
            raise

    def format_output_for_agent(self, raw_result: Any) -> str:
        is_ours = isinstance(raw_result, _Told)
        return str(raw_result) if is_ours else self._plain.format_output_for_agent(raw_result)

    def _gate(self, validated: Args, given: Args, start: Callable[[Args, Args], Any]) -> Any:
        work, offer, held = current(), self.offer(), Held()
        reply = work.reply()
        asked = ToolCall(
            *(offer.name, as_json(validated), None, *offer[1:]),
            ending=reply.ending,
            validated=validated,
            reason=reply.text,
        )
        raised: list[Exception] = []
        is_answer = self.result_as_answer and work.holds

        def execute(args: Args) -> Any:
            arguments = (args, given) if args is validated else (self._checked(work, args), args)
            # What it emits, such as a coworker's stream, may be the result that is to be verified.
            is_held = is_answer or work.turn.could_hold(offer)
            try:
                with through(held.keep) if is_held else nullcontext():
                    result = start(*arguments)
                    return asyncio.run(result) if inspect.iscoroutine(result) else result
            except Exception as error:
                # A sub-agent is cancelled by a new goal too, and its parent then goes on.
                if stops_the_run(error) and not isinstance(error, Cancelled):
                    raise
                raised.append(error)
                raise ToolError(f"Error executing tool: {error}", error) from error

        outcome = work.turn.gate(asked, execute, _FORM)
        if not outcome.stands:
            held.discard()
        elif is_answer:
            work.later(held.release)
        else:
            held.release()
        if raised and not outcome.notice:
            raise raised[0]
        return self._given(outcome)

    def _given(self, outcome: Outcome[Any]) -> Any:
        if outcome.stands and not outcome.notice:
            return outcome.native
        if outcome.is_error or not outcome.call:  # Neither cached nor taken for the task's answer.
            return ToolFailure(message=outcome.text)
        result = as_text(outcome.call.result)
        if outcome.stands:
            result = self._plain.format_output_for_agent(outcome.native)
        if self.result_as_answer:  # It goes to the caller, and no model reads of the person's part.
            return _Told(result)
        return _Told(f"{outcome.notice}{result}" if outcome.stands else outcome.text)

    def _checked(self, work: Work, edit: Args) -> Args:
        """A person's arguments pass the same hooks and validators as the model's."""
        name, args = sanitize_tool_name(self.name), copy.deepcopy(edit)
        whose = work.agent, work.task, work.executor.crew
        if run_before_tool_call_hooks(
            ToolCallHookContext(name, args, self.to_structured_tool(), *whose)
        ):
            raise Refused(f"Tool execution blocked by hook. Tool: {name}")
        try:
            validated = self._plain._validate_kwargs(args)
        except ValueError as error:
            raise Refused(str(error)) from error
        changed = not all(keeps(value, validated.get(key, value)) for key, value in edit.items())
        if changed or any(args.get(key) != edit.get(key) for key in validated):
            raise Refused(CHANGED)
        return validated


def _could_hold(work: Work, offer: Offer) -> bool:
    try:
        return work.turn.scrutiny(offer).holds
    except SignoffError:
        return True


def _read(result: Any) -> Any:
    if isinstance(result, ToolFailure):
        raise ToolError(result.as_agent_message())
    return as_json(result)


def _dump(result: Any) -> Any:
    return None if isinstance(result, str) else [_typed.pack(result)]


def _load(kept: Any, result: Any) -> Any:
    return result if kept is None else _typed.unpack(kept[0])


_FORM = Form(_read, _dump, _load)
