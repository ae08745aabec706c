"""Drives a gated graph turn by turn, as a `SignoffAgent` drives its framework.

A conversation is the graph's thread. Unlike the graph's own `invoke`, a turn here holds its run's
lease, so no two turns use the thread at once and a dead process is noticed. It also never resumes
another turn on the way.
"""

from typing import Any

from langchain_core.messages import AIMessage, HumanMessage

from signoff import Conflict, Invalid, Paused, Run, Unconfirmed
from signoff._core.streams import Listener
from signoff._executor.modes import in_thread
from signoff.adapters._agents import ChatAgent, check_same_prompt
from signoff.adapters._graphs import resuming
from signoff.adapters._graphs.layout import DRIVEN, DrivenTurn, Gate, Graph, Layout
from signoff.adapters._graphs.state import GraphTurn
from signoff.adapters._graphs.threads import FOR_RUN
from signoff.adapters._graphs.unfinished import is_queued, rejected_answer
from signoff.adapters._graphs.visits import is_ours
from signoff.adapters._reporter import Reporter
from signoff.adapters._results import Result
from signoff.adapters._values import Json, short_hash


class GraphAgent(ChatAgent[None]):
    def __init__(self, graph: Graph, layout: Layout, gate: Gate) -> None:
        assert gate.agent
        self.name, self._so = gate.agent, gate.so
        self._graph, self._layout, self._gate = graph, layout, gate

    async def _begin(self, id: str, about: Json, prompt: Any) -> Run:
        turn = GraphTurn(self._so, id, about, **self._gate.options)
        turn.abilities = ("rewind",)
        thread = about.get("conversation") or id
        first = {"thread": thread, "agent": self.name, "asked": short_hash(prompt)}

        def begin() -> Run:
            if not turn.try_update(change=lambda saved: saved.update(first, prompt=prompt)):
                check_same_prompt(id, turn.saved.get("asked"), prompt)
            return self._so.runs.get(id)

        return await in_thread(begin)

    async def _resume(self, id: str, listener: Listener | None) -> Result[None]:
        """A sub-agent goes on as part of the turn that called it."""
        root = (await in_thread(self._so.runs.family, id))[0]
        return await self._run(root.id, False, listener, root)

    async def _enter(self, run: Run, reporter: Reporter) -> Result[None]:
        turn, ending = GraphTurn(self._so, run.id), list[Any]()
        async with self._so.run(run.id) as block:
            if await in_thread(turn.status) != "finished":
                try:
                    ending = [await self._run_to_answer(run, turn, reporter)]
                    block.set_output(ending[0])
                except Unconfirmed as rejected:
                    # A rejected answer finishes the run, and does not fail it.
                    ending = [rejected]
        [output] = ending or [(await in_thread(self._so.runs.get, run.id)).output]
        if isinstance(output, Unconfirmed):
            raise output
        return await self._answered(reporter, output, None)

    async def _run_to_answer(self, run: Run, turn: GraphTurn, reporter: Reporter) -> Any:
        saved = await in_thread(turn.load)
        if "thread" not in saved:
            raise Invalid(f"Run {run.id!r} has no saved state. Begin it with `start`.")
        if saved.get("left"):
            raise Conflict(f"Run {run.id!r} failed, and a later turn has taken over its thread.")
        if saved.get("owed") and (rejected := await in_thread(rejected_answer, turn)):
            rejected.outcome()
        graph, options = await resuming.prepare(self._graph, self._layout.options, run, saved)
        driven = DrivenTurn(run.id, reporter)
        about = {"requested_by": run.requested_by, "context": run.context}
        options["config"]["configurable"] |= {DRIVEN: driven, FOR_RUN: run.id, "signoff": about}
        given = {self._layout.key: [HumanMessage(saved["prompt"])]} if is_queued(saved) else None
        await self._stream(graph, given, options, driven)
        if not driven.answer:
            raise await in_thread(self._pause, turn)
        return driven.answer[0]

    async def _stream(self, graph: Graph, input: Any, options: Json, driven: DrivenTurn) -> None:
        reporter = driven.reporter
        modes = ["updates", *(["messages"] if reporter.listener else [])]
        options = options | {"stream_mode": modes, "subgraphs": True, "version": "v1"}
        chunks: Any = graph.astream(input, **options)
        interrupts = []
        async for _, mode, chunk in chunks:
            if mode == "updates":
                interrupts += chunk.get("__interrupt__", ())
            elif driven.answer:  # A released answer goes out once, whatever the thread repeats.
                continue
            elif isinstance(chunk[0], AIMessage) and self._speaks_to_user(chunk[1]):
                reporter.send_results()  # The model has read them, so they are not the answer.
                reporter.text(chunk[0].text)
        if not all(map(is_ours, interrupts)):
            raise Invalid(
                "The graph called `interrupt`, which nobody can answer in a chat. Use a rule with "
                "`reviewers: requester`, or `so.current_run().ask` in an idempotent tool."
            )

    def _speaks_to_user(self, metadata: Json) -> bool:
        """False for a model that a tool asks, or that a middleware asks in a node of its own."""
        namespace: str = metadata["langgraph_checkpoint_ns"]
        path = [part.partition(":")[0] for part in namespace.split("|")]
        if self._gate.is_middleware:
            return path[0] == "model"
        return not set(path) & set(self._layout.all_tool_nodes())

    def _pause(self, turn: GraphTurn) -> Paused:
        family = self._so.runs.family(turn.id)
        if any(each.status == "held" for each in family):
            return Paused("held", turn.id)
        reviews = [review for each in family for review in self._waits_for(each.id)]
        return Paused("review" if reviews else "busy", turn.id, reviews)
