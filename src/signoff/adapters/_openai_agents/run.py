"""One gated run of the OpenAI Agents SDK, of the main agent or of a sub-agent."""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress
from contextvars import ContextVar
from dataclasses import replace
from typing import Any, NamedTuple, TypeVar

from agents import Agent, ModelResponse, RunContextWrapper, RunState, Tool, Usage
from agents.usage import deserialize_usage, serialize_usage

from signoff import Call, Cancelled, Conflict, Paused, SignoffError, Unavailable
from signoff._executor.modes import in_thread
from signoff.adapters._calls import OfferedTool, Outcome, ResultCodec, ToolCall
from signoff.adapters._helpers import InFlight, with_value
from signoff.adapters._openai_agents import items
from signoff.adapters._openai_agents import state as states
from signoff.adapters._openai_agents.sessions import BufferedSession
from signoff.adapters._resumable import ResumableTurn
from signoff.adapters._setup import Options, declare
from signoff.adapters._turn import Turn
from signoff.adapters._values import Args, as_json, short_hash

T = TypeVar("T")
Event = Callable[[], Awaitable[None]]

current: ContextVar["GatedRun | None"] = ContextVar("signoff_openai_run", default=None)

_BETWEEN_STAGES = 20
"""Enough rounds of the event loop for the SDK to take a call from one of its stages to the next."""


class Rewound(BaseException):
    """A person has rewound a child run, so this process's copy of its state is out of date."""


def unwrapped(context: Any) -> Any:
    return context.context if isinstance(context, RunContextWrapper) else context


class Team(NamedTuple):
    names: set[str]
    """The names of all its agents' tools."""
    options: Callable[[str], Options]
    """The adapter's options for an agent, by its name."""


class GatedRun:
    """`turn` holds the saved state, and `active` is the run that takes the calls.

    After a handoff, `active` is a child run, so that reviewers and rules see the new agent's name.
    """

    def __init__(self, turn: ResumableTurn, team: Team, above: "GatedRun | None" = None) -> None:
        self.turn, self.team = turn, team
        self.active: Turn = turn
        self.agent = turn.agent
        self.root: ResumableTurn = above.root if above else turn
        self._above: list[Turn] = [*above._above, above.turn] if above else []
        self.member: Agent[Any] | None = None
        self.tools: list[Tool] = []
        """The active agent's tools, without the gate."""
        self.offers: list[OfferedTool] = []
        self.known_reply: ModelResponse | None = None
        """The saved reply that the SDK's next step acts on, in place of a request."""
        self.session: BufferedSession | None = None
        self.progress: states.Progress | None = None
        self.request: list[Any] = []
        self.reply: list[items.Item] = []
        self.ending: object = None
        self.usage: Usage | None = None
        self.failure: BaseException | None = None
        """An error to raise to the application, though the SDK has reported it to the model."""
        self.is_resumed = False
        """The run resumes at a saved batch, so the hooks have already seen the agent start."""
        self.gives_held_result = False
        self.held: list[Event] = []
        """Calls of the application's hooks that would show what a person has yet to see."""
        self.counts: Counter[str] = Counter()
        """How often each hook has been called for each call of this batch."""
        self.parts: Counter[str] = Counter()
        """How many of each patch's operations have come to the gate."""
        self.overridden: list[Outcome[Any]] = []
        """Of this batch's calls, those that did not go as the model asked."""
        self.in_flight = InFlight()

    @property
    def may_hold_answer(self) -> bool:
        return self.turn.may_hold_answer or self.gives_held_result

    @property
    def drafts(self) -> int:
        return int(self.root.saved["drafts"])

    def load(self) -> None:
        """Find the saved batch, and apply any rewind of a child run. This blocks."""
        turn = self.turn
        for id, known in list(turn.saved.get("rewinds_below", {}).items())[-1:]:
            if turn.so.runs.get(id).status in ("finished", "cancelled"):
                continue
            if len(rewinds := turn.so.calls.record(id).rewinds) != known:
                # The rewind has restored the child's copy of this run's state, so use that.
                turn.saved = turn.so.calls.load(id) | {"heard": turn.record() or ""}
                turn.saved["rewinds_below"][id] = len(rewinds)
                turn.saved.setdefault("heard_below", {})[id] = rewinds[-1].directions
                turn.heard = turn.told = turn.saved["heard"]
                turn.so.calls.save(turn.id, turn.saved)
        if turn.is_at_calls:
            self.is_resumed, self.ending = True, turn.saved.get("ending")
            self.reply = states.last_reply(turn.state)
            if self.turn_of_batch() is not turn:
                self.active.record()

    def turn_of_batch(self) -> Turn:
        turn, name = self.turn, self.turn.state["current_agent"]["name"]
        self._work_as(name, turn.saved.get("turn") or self._shared_id(name))
        return self.active

    def adopt(self, state: RunState[Any]) -> None:
        """Resume from a sub-agent's pause that the first release kept in its parent's state."""
        self.is_resumed, self.reply = True, as_json(state._model_responses[-1].output)
        name = state._current_agent.name if state._current_agent else self.agent
        self._work_as(name, self._shared_id(name))

    def _shared_id(self, agent: str) -> str:
        """The id that the first release gave an agent's run.

        It had one run for all that an agent did.
        """
        root = self.root
        return root.id if agent == root.agent else f"run-{short_hash(root.id, self.drafts, agent)}"

    async def restored(self, agent: Agent[Any], context: Any) -> RunState[Any]:
        is_wrapped = isinstance(context, RunContextWrapper)
        wrapper = RunContextWrapper(unwrapped(context))
        with with_value(current, self):  # The SDK looks the tools up.
            state, self.known_reply = await states.restored(agent, self.turn.state, wrapper)
        if self._above and is_wrapped:  # The parent run counts the usage.
            wrapper.usage = context.usage
        elif self.turn.saved.get("usage"):
            wrapper.usage = deserialize_usage(self.turn.saved["usage"])
        self.usage = wrapper.usage
        return state

    async def before_request(self, request: list[Any]) -> list[str | None]:
        """Show reviewers what was said, and return what the model must be told."""
        if self.failure:
            raise self.failure
        if self.agent == self.turn.agent:  # It may have adopted a batch of another run.
            self.active = self.turn
        turn, active, root = self.turn, self.active, self.root
        self.request, self.is_resumed, self.ending = as_json(request), False, None
        said = list(items.said(self.request))
        names = self.team.names | {each.name for each in self.offers}

        def declare_and_listen() -> dict[str, str]:
            declare(root.so, root.options, root.agent, names)
            active.register_tools(self.offers)
            return {each.id: each.record() or "" for each in self._above}

        above = await in_thread(declare_and_listen)
        told = [*above.values(), await turn.directions(said if active is turn else [])]
        turn.saved["heard_above"] = above
        # A sub-agent's output is the result of a call, and not the final answer.
        if turn is not root:
            turn.may_hold_answer = False
        if active is not turn:
            told.append(own := await in_thread(active.record, said))
            turn.saved["heard_below"] = turn.saved.get("heard_below", {}) | {active.id: own or ""}
        self.check_not_rewound()
        # The model is asked again, so the held events were not about the answer.
        await self.deliver()
        return told

    async def before_batch(self, state: Any) -> None:
        turn, active = self.turn, self.active
        self.reply = states.last_reply(state)
        self.counts.clear()
        self.overridden.clear()
        said = list(items.said([*self.request, *self.reply]))
        if active is not turn:
            await in_thread(active.record, said)
        turn.saved |= {"turn": active.id, "ending": self.ending, "told": {}, "usage": None}
        if self.session:
            turn.saved["unwritten"] = list(self.session.items)
        if turn is not self.root:
            await in_thread(turn.record)
        self.check_not_rewound()
        await turn.before_batch(state, said if active is turn else [])
        await self._save_below()

    def check_not_rewound(self) -> None:
        turn, active = self.turn, self.active
        below = turn.saved.get("rewinds_below", {})
        if active.id in below and len(active.rewinds) != below[active.id]:
            raise Rewound
        if turn is not self.root and len(turn.rewinds) != turn.saved.get("rewinds", 0):
            raise Rewound

    async def hand_to(self, agent: str) -> None:
        turn = self.turn
        await self._leave()
        self.is_resumed = False
        own = f"run-{short_hash(turn.id, turn.batch, agent, len(turn.rewinds))}"
        self._work_as(agent, turn.id if agent == turn.agent else own)
        if self.active is not turn:
            await in_thread(self.active.record)
            below = turn.saved.get("rewinds_below", {}) | {self.active.id: len(self.active.rewinds)}
            await turn.save(rewinds_below=below)
            await self._save_below()

    async def finish(self) -> None:
        """Finish the child runs of the agents that were handed to."""
        turn, handed_to = self.turn, self.turn.saved.get("heard_below", {})
        for run in await in_thread(turn.so.runs.family, turn.id):
            is_shared = run.id == self._shared_id(run.agent or "")
            is_done = turn is self.root if is_shared else run.id in handed_to
            if is_done and run.id != turn.id and run.status != "cancelled":
                part = Turn(turn.so, run.id)
                part.abilities = ("ask",)
                await in_thread(part.record)
                await in_thread(part.finish)

    async def fail(self, error: Exception) -> None:
        """Mark the child runs as failed, since they have no `so.run` block to do it."""
        if isinstance(error, Cancelled | Conflict | Unavailable):  # The run itself is not at fault.
            return
        for active in {self.active, self.turn} - {self.root}:
            with suppress(SignoffError):
                await in_thread(active.fail, error)

    async def note_pause(self) -> None:
        """Save the hook counts and the usage, so a resume repeats no hook and keeps the total."""
        told = dict(self.counts | Counter(self.turn.saved.get("told", {})))
        usage = self.usage and serialize_usage(self.usage)
        if (told, usage) != (self.turn.saved.get("told", {}), self.turn.saved.get("usage")):
            await self.turn.save(told=told, usage=usage)

    def is_first_time(self, event: str) -> bool:
        self.counts[event] += 1
        return bool(self.counts[event] > self.turn.saved.get("told", {}).get(event, 0))

    async def deliver(self) -> None:
        while self.held:
            await self.held.pop(0)()

    def tool_call(self, call_id: str, part: int = 0) -> ToolCall:
        """A call of the batch, as the model made it."""
        item = next(e for e in self.reply if e.get("call_id") == call_id)
        is_cut = any(each.get("status") == "incomplete" for each in self.reply)
        made = items.calls_in(item, self.drafts)[part]
        ending = "incomplete" if is_cut else self.ending
        return replace(made, reason=items.words(self.reply), ending=ending)

    async def stored(self, tool_call: ToolCall) -> Call | None:
        return await in_thread(self.active.find, tool_call) if self.is_resumed else None

    async def gate(
        self, tool_call: ToolCall, execute: Callable[[Args], Awaitable[T]], codec: ResultCodec[T]
    ) -> Outcome[T]:
        if self.active is not self.root:
            await in_thread(self._note_heard)
        outcome = await self.root.acall_in(self.active, tool_call, execute, codec)
        if outcome.is_overridden:
            self.overridden.append(outcome)
        return outcome

    async def with_siblings(self, call: Awaitable[T]) -> T:
        """Await a call.

        If it pauses, first let the rest of the batch go as far as it can, since the SDK would
        cancel them.
        """
        try:
            with self.in_flight.track():
                return await call
        except Paused:
            idle = 0
            while idle < _BETWEEN_STAGES:
                idle = 0 if self.in_flight else idle + 1
                await (self.in_flight.wait() if self.in_flight else asyncio.sleep(0))
            raise

    def child(self, id: str, agent: str, parent: str) -> ResumableTurn:
        root = self.root
        child = ResumableTurn(
            root.so, id, {"agent": agent, "parent": parent}, **self.team.options(agent)
        )
        child.agent, child.abilities, child.model = agent, root.abilities, root.model
        return child

    def _work_as(self, agent: str, id: str) -> None:
        self.agent, turn = agent, self.turn
        self.active = turn if id == turn.id else self.child(id, agent, turn.id)
        # A child run from the first release has no saved state to rewind to.
        if self.active is not turn and id == self._shared_id(agent):
            self.active.abilities = ("ask",)

    async def _leave(self) -> None:
        """Stop offering rewinds in the child run that hands off.

        They would not undo what later agents do, so a rewind must start in the parent.
        """
        if self.active is not self.turn:
            self.active.abilities = ("ask",)
            await in_thread(self.active.record)

    async def _save_below(self) -> None:
        if self.active is not self.turn:
            await in_thread(self.turn.so.calls.save, self.active.id, as_json(self.turn.saved))

    def _note_heard(self) -> None:
        """Set `heard` for the active run.

        New directions for any run above it also outdate its calls.
        """
        turn, active = self.turn, self.active
        heard = turn.saved.get("heard_above", {}) | {turn.id: turn.saved.get("heard", "")}
        heard |= turn.saved.get("heard_below", {})
        others: Iterable[Turn] = (
            e for e in (*self._above, turn) if e is not active and e.id in heard
        )
        is_stale = any((each.record() or "") != heard[each.id] for each in others)
        active.heard = "(outdated)" if is_stale else heard.get(active.id, "")
