"""Wraps each node that is not ours, since any of them may be the one that calls the model."""

from contextvars import ContextVar
from functools import partial
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, ToolMessage
from langchain_core.runnables import Runnable, RunnableConfig

from signoff._executor.modes import in_thread
from signoff.adapters._graphs import callbacks, held_answers
from signoff.adapters._graphs.layout import Config, Layout, read_marks, write_marks
from signoff.adapters._graphs.messages import (
    is_answer,
    messages_in,
    messages_of,
    with_fields,
    with_text,
)
from signoff.adapters._graphs.visits import Visit, place, uncatchable
from signoff.adapters._helpers import with_value
from signoff.adapters._values import NOTE, Json, as_json

visiting: ContextVar[Visit | None] = ContextVar("signoff_visiting", default=None)
"""The current node's visit, for the middleware, which runs inside the model's node."""


class WrappedNode(Runnable[Any, Any]):
    """Runs `inner` between our own steps, without adding anything to a trace or a stream."""

    def __init__(self, layout: Layout, inner: Runnable[Any, Any]) -> None:
        self._layout, self.inner, self.name = layout, inner, inner.get_name()

    def invoke(self, input: Any, config: RunnableConfig | None = None, **options: Any) -> Any:
        step = self._step(input, config or {})
        with with_value(visiting, step.visit), callbacks.using(step.config):
            output = self.inner.invoke(step.input, step.config, **options)
        return step.ended(output)

    async def ainvoke(
        self, input: Any, config: RunnableConfig | None = None, **options: Any
    ) -> Any:
        step = await in_thread(self._step, input, config or {})
        with with_value(visiting, step.visit), callbacks.using(step.config):
            output = await self.inner.ainvoke(step.input, step.config, **options)
        return await in_thread(step.ended, output)

    def _step(self, input: Any, config: Config) -> "NodeCall":
        with callbacks.using(config), uncatchable():
            return _Node(self._layout, input, config)


class NodeCall:
    def __init__(self, input: Any, config: Config) -> None:
        self.input = input
        self.visit: Visit | None = None
        self.config: Any = config

    def ended(self, output: Any) -> Any:
        return output


class _Node(NodeCall):
    def __init__(self, layout: Layout, input: Any, config: Config) -> None:
        super().__init__(input, config)
        self._visits: list[Visit] = []
        self._written: list[Any] | None = None
        marks, self._node = read_marks(config), config["metadata"].get("langgraph_node", "")
        gates = [*layout.answers, *(each for each in layout.gates if each not in layout.answers)]
        is_agent = gates[0].is_middleware
        # If there are no markers, the node was called directly, outside its graph.
        if marks is None or (marks.get("answered") and not (is_agent and self._node == "model")):
            return
        self._visits = [Visit(gate, input) for gate in gates]
        self.visit = visit = self._visits[0]
        if marks.get("answered"):  # A later middleware has sent the agent back to its model.
            visit.turn.branch()
            write_marks(config, answered=None)
        for each in self._visits:
            each.enter()
        self.config = callbacks.with_ungated_check(config, visit.gate)
        self.input = held_answers.reveal(input, visit.messages, visit.key, visit.saved)
        sees_a_draft = self.input is not input and visit.saved.get("drafts")
        answering = self._visits[: len(layout.answers)]
        if answering and (sees_a_draft or any(each.turn.answer_may_be_held for each in answering)):
            self._written = []
            self.config = callbacks.muted(self.config, self._written)
        if not is_agent:
            self._add_directions()

    def ended(self, output: Any) -> Any:
        if (visit := self.visit) is None:
            return output
        known = {each.id or id(each) for each in (*visit.messages, *self._given())}
        new = [e for e in messages_in(output, visit.key) if (e.id or id(e)) not in known]
        replies = [each for each in new if isinstance(each, AIMessage)]
        # The agent's model node returns a result for a call only if that call is a structured
        # answer.
        is_typed = visit.gate.is_middleware and self._node == "model" and len(new) > len(replies)

        def is_draft(message: BaseMessage) -> bool:
            is_new = (message.id or id(message)) not in known
            return is_new and (is_answer(message) or (is_typed and _is_model_output(message)))

        with callbacks.using(visit.config), uncatchable():
            if replies:
                self._note_replies(replies, shown=not (is_typed and self._written is not None))
            if self._written is None:
                return output
            return held_answers.withhold(visit, output, is_draft, self._written)

    def _given(self) -> list[BaseMessage]:
        return messages_of(self.input, self._visits[0].key)

    def _add_directions(self) -> None:
        """Append people's directions to the last message that the node is given."""
        told = "\n".join(dict.fromkeys(each.turn.told for each in self._visits if each.turn.told))
        messages = self._given()
        if not told or not messages or any(told in each.text for each in messages):
            return
        if not isinstance(last := messages[-1], AIMessage):
            messages[-1] = with_text(last, after=f"\n\n{NOTE}{told}")
        elif is_answer(last):
            messages.append(HumanMessage(f"{NOTE}{told}"))
        if not isinstance(self.input, list):
            self.input = with_fields(self.input, {self._visits[0].key: messages})

    def _note_replies(self, replies: list[AIMessage], shown: bool) -> None:
        """Mark where the model replied and which directions it had, and record its text."""
        visit = self._visits[0]
        assert visit.scope
        heard = {
            each.gate.marks_key: [each.turn.told, len(each.turn.rewinds)] for each in self._visits
        }
        here, (graph, step) = visit.new_place(), place(visit.config)
        if visit.saved.get("draft") and visit.saved["place"] == as_json((graph, step)):
            here = [visit.saved["place"], len(visit.saved["sent_back"])]
            heard[visit.gate.marks_key][0] = visit.saved.get("heard", "")
        calls: Json = {
            call["id"] or "": {"place": [here, number, index], "heard": heard}
            | {"id": reply.id, "step": step}
            for number, reply in enumerate(replies)
            for index, call in enumerate(reply.tool_calls)
        }
        runs = {each.gate.marks_key: each.turn.id for each in self._visits}
        write_marks(visit.config, calls=calls, latest={"place": here, "heard": heard}, runs=runs)
        visit.scope.last_answer = replies[-1].text

        def note_reply(visit: Visit, saved: Json) -> None:
            saved.update(visit.point(), latest=here, waiting=None)
            saved.get("drafts", {}).pop(held_answers.STRUCTURED, None)
            saved["calls"] = {
                key: call
                for key, call in saved.get("calls", {}).items()
                if call["step"][0] != graph or call["step"][1] == step
            }

        for each in self._visits:
            if replies[-1].tool_calls or visit.scope.layout.answers:  # A node of ours comes next.
                each.defer(partial(note_reply, each))
            else:
                each.enter(partial(note_reply, each))  # This notices a rewind during the request.
            if shown and replies[-1].tool_calls:
                each.show([*each.messages, replies[-1]])


def _is_model_output(message: BaseMessage) -> bool:
    return isinstance(message, AIMessage | ToolMessage)
