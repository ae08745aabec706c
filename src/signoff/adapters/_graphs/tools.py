"""One call of a tool node, through the gate."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import replace
from itertools import count
from typing import Any

from langchain_core.messages import BaseMessage, ToolMessage
from langgraph.errors import GraphBubbleUp, ParentCommand
from langgraph.prebuilt.tool_node import ToolCallRequest

from signoff import Cancelled, Invalid, Paused, SignoffError
from signoff._core import finish_reasons
from signoff.adapters._calls import Outcome, Refused, Rerouted, Suspended, ToolCall, enclosing
from signoff.adapters._graphs import drafts, guards, results, watching
from signoff.adapters._graphs.arguments import Validated, must_be_awaited, offer
from signoff.adapters._graphs.internals import RESUMING, RUNTIME, SCRATCHPAD
from signoff.adapters._graphs.layout import Gate
from signoff.adapters._graphs.messages import each_message, last_reply, with_text
from signoff.adapters._graphs.results import Handoff, Reply
from signoff.adapters._graphs.runs import Visit, place, uncatchable
from signoff.adapters._graphs.state import Change
from signoff.adapters._setup import declare
from signoff.adapters._values import NOTE, Args, Json

Handler = Callable[[ToolCallRequest], Reply]
AsyncHandler = Callable[[ToolCallRequest], Awaitable[Reply]]


def call_tool(gate: Gate, request: ToolCallRequest, handler: Handler) -> Reply:
    def execute(args: Args) -> Any:
        if check := call.check_of(args):
            check.run()
        with call.running(args) as checked:
            try:
                return handler(checked)
            except ParentCommand as handoff:
                return Handoff(handoff.args[0])

    guards.stop_if_checking(request)
    with uncatchable():
        call = _Call(gate, request, can_await=False)
        if call.cannot_run:
            return handler(call.cannot_run)
        with call.visit.pausing():
            while call.outcome is None:
                with call.attempt():
                    call.outcome = call.turn.call(call.asked, execute, call.form)
        return call.reply(call.outcome)


async def acall_tool(gate: Gate, request: ToolCallRequest, handler: AsyncHandler) -> Reply:
    async def execute(args: Args) -> Any:
        if check := call.check_of(args):
            await check.arun()
        with call.running(args) as checked:
            try:
                return await handler(checked)
            except ParentCommand as handoff:
                return Handoff(handoff.args[0])

    guards.stop_if_checking(request)
    with uncatchable():
        call = await asyncio.to_thread(_Call, gate, request, can_await=True)
        if call.cannot_run:
            return await handler(call.cannot_run)
        try:
            while call.outcome is None:
                with call.attempt():
                    call.outcome = await call.turn.acall(call.asked, execute, call.form)
        except Suspended as suspended:
            await call.turn.landed()
            raise suspended.original from None
        except Paused as pause:
            await call.turn.landed()
            raise await asyncio.to_thread(call.visit.pause, pause) from None
        return await asyncio.to_thread(call.reply, call.outcome)


def asked_for(record: Json) -> ToolCall:
    """The identity of a call that was saved."""
    return ToolCall(record["name"], record["args"], record["place"])


class _Call:
    def __init__(self, gate: Gate, request: ToolCallRequest, can_await: bool) -> None:
        self._request, self._can_await, self._tool = request, can_await, request.tool
        self._id, self._written = request.tool_call["id"], list[Any]()
        self.visit = visit = Visit(gate, request.state, self._id)
        self.turn, self.form = visit.turn, results.form(request.tool_call, visit.key)
        self.outcome: Outcome[Any] | None = None
        self._has_begun = False
        # Only now are all the tools known: middleware may add some.
        offered = [each.name for each in (*request.runtime.tools, request.tool) if each]
        names = visit.gate.tools.union(offered)
        declare(gate.so, gate.options, visit.gate.name(visit.config), names)
        self._mark = self._marked()
        self.asked, self._is_direct, self._is_held = self._asked(), False, False
        self._validated: Validated | None = None
        if self._tool:
            self._validated = Validated(request, self._tool, self.asked.args)
            self._describe(self._validated.args if self._validated.error is None else None)
        self.cannot_run = self._for_langgraph_to_refuse()
        """A request that is sure to end in LangGraph's own error, with no tool begun."""
        self._enter(None if self.cannot_run or not visit.scope else self._remember)
        visit.go_by(self._mark)
        if not self.cannot_run:
            self._check_mode()

    @contextmanager
    def attempt(self) -> Iterator[None]:
        """Leaves `outcome` unset if there has to be another."""
        failed, key = self.visit.invocation.failed, (self.turn.id, self.asked.key)
        try:
            yield
        except Rerouted as rerouted:
            tools = {each.name: each for each in self._request.runtime.tools}
            if self.asked.instead == rerouted.call.tool or rerouted.call.tool not in tools:
                raise
            self._tool, self._validated = tools[rerouted.call.tool], None
            self.asked = replace(self.asked, instead=rerouted.call.tool)
            self._describe(rerouted.call.args)
            self._enter()
            self._check_mode()
        except Cancelled:  # A new goal or a rewind cancels a sub-agent, and its caller goes on.
            self.visit.enter()
            self.outcome = self.turn.so_far(self.asked, self.form)
        except Exception as error:
            if self._has_begun and not isinstance(error, Paused):
                failed[key] = error
            raise
        if self.outcome and self.outcome.is_error:
            # What people approved starts only once, so each retry meets the first attempt's error.
            if (earlier := failed.get(key)) and not self._has_begun:
                raise earlier
            failed[key] = None

    def check_of(self, args: Args) -> guards.Check | None:
        """None unless a person has changed the call."""
        call, scope = enclosing.get(), self.visit.scope
        node = scope and scope.layout.tool_nodes.get(
            self.visit.config["metadata"]["langgraph_node"]
        )
        if not (node and call and self._tool and (call.edited or self.asked.instead)):
            return None
        edit: Any = {**self._request.tool_call, "name": self._tool.name, "args": deepcopy(args)}
        request = self._request.override(tool_call=edit, tool=self._tool)
        return guards.Check(node, request, {} if self.asked.instead else self.asked.judged)

    @contextmanager
    def running(self, args: Args) -> Iterator[ToolCallRequest]:
        request, validated = self._request, self._validated
        if self._tool is None:
            raise Refused(f"the agent no longer has {self.asked.name}.")
        if validated is None or validated.error or args is not self.asked.judged:
            validated = Validated(request, self._tool, args)
            if objection := validated.objection():
                raise Refused(objection)
        self._has_begun = True
        # The tool node hands the tool this very config, whatever the request says.
        config: Any = request.runtime.config
        before, writer = dict(config), request.runtime.stream_writer
        config.update(self._config())
        request.runtime.stream_writer = config["configurable"][RUNTIME].stream_writer
        token = watching.claimed_in.set(config["metadata"]["langgraph_checkpoint_ns"])
        try:
            yield validated.request()
        except GraphBubbleUp as error:
            raise error if isinstance(error, SignoffError) else Suspended(error) from None
        finally:
            watching.claimed_in.reset(token)
            config.update(before)
            request.runtime.stream_writer = writer

    def reply(self, outcome: Outcome[Any]) -> Reply:
        visit = self.visit
        reply = results.reply(outcome, self._request.tool_call, visit.key)
        if isinstance(reply, Handoff):
            raise ParentCommand(reply.command)
        written = self._written if outcome.stands else []
        if self._is_direct:
            reply = drafts.withhold(visit, reply, lambda _: True, written)
        else:
            for each in written:
                self._request.runtime.stream_writer(each)
        if visit.is_whole_run:
            self.turn.finish()
        elif not visit.scope and not visit.gate.is_middleware:
            reply = self._with_directions(reply)
        given: Reply = reply
        return given

    def _marked(self) -> Json | None:
        """None for a call that no node of the graph made, as one from `update_state`."""
        reply = last_reply(self.visit.messages)[0]
        mark: Json | None = self.visit.marks.get("calls", {}).get(self._id)
        return mark if mark and (reply is None or mark["id"] in (None, reply.id)) else None

    def _asked(self) -> ToolCall:
        call, reply = self._request.tool_call, last_reply(self.visit.messages)[0]
        ids = [each["id"] for each in reply.tool_calls] if reply else []
        own = reply if self._id in ids else None
        where = place(self.visit.config), ids.index(self._id) if own else self._id
        asked = ToolCall(
            call["name"],
            call["args"],
            self._mark["place"] if self._mark else where,
            ending=own.response_metadata if own else None,
            reason=own.text if own else None,
        )
        return replace(asked, retry=(self.turn.id, asked.key) in self.visit.invocation.failed)

    def _describe(self, validated: Args | None) -> None:
        assert self._tool
        about: Args = offer(self._tool)._asdict() | {"name": self.asked.name}
        self.asked = replace(self.asked, **about, validated=validated)

    def _enter(self, change: Change | None = None) -> None:
        """Update the run, and learn whether a person may have to see this call's result first."""
        visit, turn, tool = self.visit, self.turn, self._tool
        visit.enter(change, self.asked if tool else None)
        if tool:
            is_direct = visit.gate.is_middleware and tool.return_direct and visit.scope
            self._is_direct = bool(is_direct and turn.answer_may_be_held)
            self._is_held = self._is_direct or turn.view.scrutiny[1].verifies

    def _for_langgraph_to_refuse(self) -> ToolCallRequest | None:
        validated = self._validated
        is_sound = validated and validated.error is None
        if is_sound or finish_reasons.is_cut(self.asked.ending) or self.turn.find(self.asked):
            return None
        return validated.request() if validated else self._request

    def _check_mode(self) -> None:
        """Once it is claimed, a call that cannot even begin has used up its approval."""
        if self._tool and not self._can_await and must_be_awaited(self._tool):
            raise Invalid(
                f"{self._tool.name} is async, so it has not run. Use `ainvoke` or `astream`."
            )

    def _remember(self, saved: Json) -> None:
        """New input makes the graph forget its pending calls, so they are kept here."""
        visit, asked, reply = self.visit, self.asked, last_reply(self.visit.messages)[0]
        made = [each for each in (reply.tool_calls if reply else ()) if each["id"] == self._id]
        task = visit.config["configurable"]["checkpoint_ns"]
        record = {"name": asked.name, "args": asked.args, "place": asked.place, "task": task}
        record |= {"made": made[0] if made else self._request.tool_call, "mark": self._mark}
        record |= {
            "step": place(visit.config),
            "began_in": (self._mark or {}).get("began_in", task),
        }
        calls = saved.setdefault("calls", {})
        calls[asked.key] = calls.get(asked.key, {}) | record
        saved.update(visit.point())

    def _config(self) -> Json:
        config = watching.watched(self._request.runtime.config, self.visit.gate)
        if self._is_held:
            config = watching.muted(config, self._written)
        configurable = dict(config["configurable"])
        if self.visit.scope:
            counter = self._subgraph_numbers().__next__
            configurable[SCRATCHPAD] = replace(configurable[SCRATCHPAD], subgraph_counter=counter)
        if self._mark and "began_in" in self._mark:  # Where its sub-agent's checkpoints are.
            configurable |= {"checkpoint_ns": self._mark["began_in"], RESUMING: True}
        return config | {"configurable": configurable}

    def _subgraph_numbers(self) -> Iterator[int]:
        """LangGraph finds a task's subgraphs again by the order in which they start.

        A call that is replayed starts none, so each call keeps the numbers that it drew.
        """
        for index in count():
            with self.visit.saving() as saved:
                calls = saved.setdefault("calls", {})
                own = calls.get(self.asked.key, {})
                drawn = own.setdefault("subgraphs", [])
                if index == len(drawn):
                    beside = [e for e in calls.values() if e["began_in"] == own.get("began_in")]
                    drawn.append(sum(len(each.get("subgraphs", ())) for each in beside))
            yield drawn[index]

    def _with_directions(self, reply: Any) -> Any:
        """Out of reach of the model's node, people's directions ride on a result, once."""
        messages, asker = self.visit.messages, last_reply(self.visit.messages)[0]
        if asker and asker.tool_calls and asker.tool_calls[-1]["id"] != self._id:
            return reply
        directions = self.turn.record()
        if not directions or any(directions in each.text for each in messages):
            return reply

        def directed(message: BaseMessage) -> BaseMessage:
            is_own = isinstance(message, ToolMessage) and message.tool_call_id == self._id
            return with_text(message, after=f"\n\n{NOTE}{directions}") if is_own else message

        return each_message(reply, self.visit.key, directed)
