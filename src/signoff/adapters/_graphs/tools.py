"""Gates one call of a tool node."""

from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import replace
from itertools import count
from typing import Any

from langchain_core.messages import BaseMessage, ToolMessage
from langgraph.errors import GraphBubbleUp, ParentCommand
from langgraph.prebuilt.tool_node import ToolCallRequest

from signoff import Call, Cancelled, Invalid, Paused, SignoffError
from signoff._core import finish_reasons
from signoff._executor.modes import in_thread
from signoff.adapters._calls import Outcome, Refused, Rerouted, Suspended, ToolCall, enclosing_call
from signoff.adapters._graphs import callbacks, edit_checks, held_answers, results, withdrawing
from signoff.adapters._graphs.arguments import Validated, must_be_awaited, offer
from signoff.adapters._graphs.internals import RESUMING, RUNTIME, SCRATCHPAD
from signoff.adapters._graphs.layout import Gate
from signoff.adapters._graphs.messages import each_message, last_reply, with_text
from signoff.adapters._graphs.results import Handoff, Reply
from signoff.adapters._graphs.state import Change
from signoff.adapters._graphs.visits import Visit, driven_turn, place, uncatchable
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

    edit_checks.stop_if_checking(request)
    with uncatchable():
        if withdrawing.is_called(request):
            return withdrawing.answer(gate, request)
        call = _Call(gate, request, can_await=False)
        if call.cannot_run:
            return handler(call.cannot_run)
        with call.visit.pausing():
            while call.outcome is None:
                with call.attempt():
                    call.outcome = call.turn.call(call.tool_call, execute, call.codec)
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

    edit_checks.stop_if_checking(request)
    with uncatchable():
        if withdrawing.is_called(request):
            return await in_thread(withdrawing.answer, gate, request)
        call = await in_thread(_Call, gate, request, can_await=True)
        if call.cannot_run:
            return await handler(call.cannot_run)
        try:
            while call.outcome is None:
                with call.attempt():
                    call.outcome = await call.turn.acall(call.tool_call, execute, call.codec)
        except Suspended as suspended:
            await call.turn.wait_for_calls()
            raise suspended.original from None
        except Paused as pause:
            await call.turn.wait_for_calls()
            raise await in_thread(call.visit.pause, pause) from None
        return await in_thread(call.reply, call.outcome)


def tool_call_of(record: Json) -> ToolCall:
    """The identity of a call that was saved."""
    return ToolCall(record["name"], record["args"], record["place"])


class _Call:
    def __init__(self, gate: Gate, request: ToolCallRequest, can_await: bool) -> None:
        self._request, self._can_await, self._tool = request, can_await, request.tool
        self._id, self._written = request.tool_call["id"], list[Any]()
        self.visit = visit = Visit(gate, request.state, self._id)
        self.turn, self.codec = visit.turn, results.codec(request.tool_call, visit.key)
        self.outcome: Outcome[Any] | None = None
        self._has_begun = False
        self._driven = driven_turn(visit.config, self.turn.id)
        self.turn.on_request = self._report if self._driven else None
        nodes = visit.scope.layout.tool_nodes if visit.scope else {}
        self._node = nodes.get(visit.config["metadata"].get("langgraph_node", ""))
        # All the tools are known only now, since middleware may add some.
        offered = [each.name for each in (*request.runtime.tools, request.tool) if each]
        names = visit.gate.tools.union(offered)
        declare(gate.so, gate.options, visit.gate.name(visit.config), names)
        self._mark = self._marked()
        self.tool_call, self._is_direct, self._is_held = self._tool_call(), False, False
        self._validated: Validated | None = None
        if self._tool:
            self._validated = Validated(request, self._tool, self.tool_call.args, self._node)
            self._describe(self._validated.args if self._validated.error is None else None)
        self.cannot_run = self._for_langgraph_to_refuse()
        """Set to a request that LangGraph itself is sure to refuse, without starting a tool."""
        self._enter(None if self.cannot_run or not visit.scope else self._save_call)
        visit.set_heard(self._mark)
        if not self.cannot_run:
            self._check_mode()

    @contextmanager
    def attempt(self) -> Iterator[None]:
        """Wrap one attempt at the call. It leaves `outcome` unset if another attempt is needed."""
        failed, key = self.visit.invocation.failed, (self.turn.id, self.tool_call.key)
        try:
            yield
        except Rerouted as rerouted:
            tools = {each.name: each for each in self._request.runtime.tools}
            if self.tool_call.instead == rerouted.call.tool or rerouted.call.tool not in tools:
                raise
            self._tool, self._validated = tools[rerouted.call.tool], None
            self.tool_call = replace(self.tool_call, instead=rerouted.call.tool)
            self._describe(rerouted.call.args)
            self._enter()
            self._check_mode()
        except Cancelled:  # A new goal or a rewind cancels a sub-agent, and its caller goes on.
            self.visit.enter()
            self.outcome = self.turn.outcome_so_far(self.tool_call, self.codec)
        except Exception as error:
            if self._has_begun and not isinstance(error, Paused):
                failed[key] = error
            raise
        if self.outcome and self.outcome.is_error:
            # An approved call starts only once, so each retry gets the first attempt's error.
            if (earlier := failed.get(key)) and not self._has_begun:
                raise earlier
            failed[key] = None

    def check_of(self, args: Args) -> edit_checks.Check | None:
        """The check that an edit must pass, or None if no person has changed the call."""
        call, node = enclosing_call.get(), self._node
        if not (node and call and self._tool and (call.edited or self.tool_call.instead)):
            return None
        edit: Any = {**self._request.tool_call, "name": self._tool.name, "args": deepcopy(args)}
        request = self._request.override(tool_call=edit, tool=self._tool)
        return edit_checks.Check(
            node, request, {} if self.tool_call.instead else self.tool_call.judged
        )

    @contextmanager
    def running(self, args: Args) -> Iterator[ToolCallRequest]:
        request, validated = self._request, self._validated
        if self._tool is None:
            raise Refused(f"the agent no longer has {self.tool_call.name}.")
        if validated is None or validated.error or args is not self.tool_call.judged:
            validated = Validated(request, self._tool, args, self._node)
            if objection := validated.objection():
                raise Refused(objection)
        self._has_begun = True
        # The tool node passes this very object to the tool, so it has to be changed in place.
        config: Any = request.runtime.config
        before, writer = dict(config), request.runtime.stream_writer
        config.update(self._config())
        request.runtime.stream_writer = config["configurable"][RUNTIME].stream_writer
        token = callbacks.claimed_in.set(config["metadata"]["langgraph_checkpoint_ns"])
        try:
            yield validated.request()
        except GraphBubbleUp as error:
            raise error if isinstance(error, SignoffError) else Suspended(error) from None
        finally:
            callbacks.claimed_in.reset(token)
            config.update(before)
            request.runtime.stream_writer = writer

    def reply(self, outcome: Outcome[Any]) -> Reply:
        visit = self.visit
        if self._driven:
            self._driven.reporter.result(self.tool_call, outcome, self.turn.answer_may_be_held)
        reply = results.reply(outcome, self._request.tool_call, visit.key)
        if isinstance(reply, Handoff):
            raise ParentCommand(reply.command)
        written = self._written if outcome.use_native else []
        if self._is_direct:
            reply = held_answers.withhold(visit, reply, lambda _: True, written)
        else:
            for each in written:
                self._request.runtime.stream_writer(each)
        if visit.is_whole_run:
            self.turn.finish()
        elif not visit.scope and not visit.gate.is_middleware:
            reply = self._with_directions(reply)
        given: Reply = reply
        return given

    def _report(self, tool_call: ToolCall, call: Call) -> None:
        assert self._driven
        self._driven.reporter.end_reply()
        self._driven.reporter.call(tool_call, call)

    def _marked(self) -> Json | None:
        """The call's marker. None for a call that no node made, such as one from `update_state`."""
        reply = last_reply(self.visit.messages)[0]
        mark: Json | None = self.visit.marks.get("calls", {}).get(self._id)
        return mark if mark and (reply is None or mark["id"] in (None, reply.id)) else None

    def _tool_call(self) -> ToolCall:
        call, reply = self._request.tool_call, last_reply(self.visit.messages)[0]
        ids = [each["id"] for each in reply.tool_calls] if reply else []
        own = reply if self._id in ids else None
        where = place(self.visit.config), ids.index(self._id) if own else self._id
        tool_call = ToolCall(
            call["name"],
            call["args"],
            self._mark["place"] if self._mark else where,
            ending=own.response_metadata if own else None,
            reason=own.text if own else None,
        )
        return replace(
            tool_call, retry=(self.turn.id, tool_call.key) in self.visit.invocation.failed
        )

    def _describe(self, validated: Args | None) -> None:
        assert self._tool
        about: Args = offer(self._tool)._asdict() | {"name": self.tool_call.name}
        self.tool_call = replace(self.tool_call, **about, validated=validated)

    def _enter(self, change: Change | None = None) -> None:
        """Update the run, and learn whether a person may have to see this call's result first."""
        visit, turn, tool = self.visit, self.turn, self._tool
        visit.enter(change, self.tool_call if tool else None)
        if tool:
            is_direct = visit.gate.is_middleware and tool.return_direct and visit.scope
            self._is_direct = bool(is_direct and turn.answer_may_be_held)
            self._is_held = self._is_direct or turn.view.possible_actions[1].verifies

    def _for_langgraph_to_refuse(self) -> ToolCallRequest | None:
        validated = self._validated
        is_sound = validated and validated.error is None
        if (
            is_sound
            or finish_reasons.is_cut(self.tool_call.ending)
            or self.turn.find(self.tool_call)
        ):
            return None
        return validated.request() if validated else self._request

    def _check_mode(self) -> None:
        """Refuse an async tool in a sync run before its claim, which would use up its approval."""
        if self._tool and not self._can_await and must_be_awaited(self._tool):
            raise Invalid(
                f"{self._tool.name} is async, so it has not run. Use `ainvoke` or `astream`."
            )

    def _save_call(self, saved: Json) -> None:
        """Save the call, since new input makes the graph forget its pending calls."""
        visit, tool_call, reply = self.visit, self.tool_call, last_reply(self.visit.messages)[0]
        made = [each for each in (reply.tool_calls if reply else ()) if each["id"] == self._id]
        task = visit.config["configurable"]["checkpoint_ns"]
        record = {
            "name": tool_call.name,
            "args": tool_call.args,
            "place": tool_call.place,
            "task": task,
        }
        record |= {"made": made[0] if made else self._request.tool_call, "mark": self._mark}
        record |= {
            "step": place(visit.config),
            "began_in": (self._mark or {}).get("began_in", task),
        }
        calls = saved.setdefault("calls", {})
        calls[tool_call.key] = calls.get(tool_call.key, {}) | record
        saved.update(visit.point())

    def _config(self) -> Json:
        config = callbacks.with_ungated_check(self._request.runtime.config, self.visit.gate)
        if self._is_held:
            config = callbacks.muted(config, self._written)
        configurable = dict(config["configurable"])
        if self.visit.scope:
            counter = self._subgraph_numbers().__next__
            configurable[SCRATCHPAD] = replace(configurable[SCRATCHPAD], subgraph_counter=counter)
        # Use the namespace in which the call first ran, which has its sub-agent's checkpoints.
        if self._mark and "began_in" in self._mark:
            configurable |= {"checkpoint_ns": self._mark["began_in"], RESUMING: True}
        return config | {"configurable": configurable}

    def _subgraph_numbers(self) -> Iterator[int]:
        """Number the subgraphs that this call starts, in the same way on every resume.

        LangGraph identifies a task's subgraphs by the order in which they start. A replayed call
        starts none, so each call saves the numbers that it used.
        """
        for index in count():
            with self.visit.saving() as saved:
                calls = saved.setdefault("calls", {})
                own = calls.get(self.tool_call.key, {})
                drawn = own.setdefault("subgraphs", [])
                if index == len(drawn):
                    beside = [e for e in calls.values() if e["began_in"] == own.get("began_in")]
                    drawn.append(sum(len(each.get("subgraphs", ())) for each in beside))
            yield drawn[index]

    def _with_directions(self, reply: Any) -> Any:
        """Append people's directions to a result, once, when the model's node cannot be wrapped."""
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
