"""One run of the OpenAI Agents SDK behind the gate: that of the agent, or that of a sub-agent."""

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
from signoff.adapters._calls import Form, Offer, Outcome, ToolCall
from signoff.adapters._helpers import InFlight, with_value
from signoff.adapters._leg import Leg
from signoff.adapters._openai_agents import items
from signoff.adapters._openai_agents import state as states
from signoff.adapters._openai_agents.sessions import Unwritten
from signoff.adapters._setup import Options, declare
from signoff.adapters._turn import Turn
from signoff.adapters._values import Args, as_json, short_hash

T = TypeVar("T")
Event = Callable[[], Awaitable[None]]

current: ContextVar["GatedRun | None"] = ContextVar("signoff_openai_run", default=None)

_BETWEEN_STAGES = 20
"""Enough rounds of the event loop for the SDK to take a call from one of its stages to the next."""


class Rewound(BaseException):
    """A person has rewound a child run, so what this process remembers of it is void."""


def unwrapped(context: Any) -> Any:
    return context.context if isinstance(context, RunContextWrapper) else context


class Team(NamedTuple):
    names: set[str]
    """Of all its agents' tools."""
    options: Callable[[str], Options]
    """By an agent's name."""


class GatedRun:
    """`leg` holds the state. `turn` takes the calls: after a handoff it is a child run, so that
    reviewers and rules see that agent's name.
    """

    def __init__(self, leg: Leg, team: Team, above: "GatedRun | None" = None) -> None:
        self.leg, self.team = leg, team
        self.turn: Turn = leg
        self.agent = leg.agent
        self.root: Leg = above.root if above else leg
        self._above: list[Turn] = [*above._above, above.leg] if above else []
        self.member: Agent[Any] | None = None
        self.tools: list[Tool] = []
        """Those of the agent at work, as they are without the gate."""
        self.offers: list[Offer] = []
        self.known_reply: ModelResponse | None = None
        """The saved reply that the SDK's next step acts on, in place of a request."""
        self.session: Unwritten | None = None
        self.progress: states.Progress | None = None
        self.request: list[Any] = []
        self.reply: list[items.Item] = []
        self.ending: object = None
        self.usage: Usage | None = None
        self.failure: BaseException | None = None
        """An error that is for the application, though the SDK has told the model of it."""
        self.is_resumed = False
        """It is at a saved batch, and the agent's start has been announced before."""
        self.gives_held_result = False
        self.held: list[Event] = []
        """Calls of the application's hooks that would show what a person has yet to see."""
        self.counts: Counter[str] = Counter()
        """How often each hook has heard of each call of this batch."""
        self.parts: Counter[str] = Counter()
        """How many of each patch's operations have come to the gate."""
        self.overruled: list[Outcome[Any]] = []
        """Of this batch's calls, those that did not go as the model asked."""
        self.in_flight = InFlight()

    @property
    def withholds(self) -> bool:
        return self.leg.withholds or self.gives_held_result

    @property
    def drafts(self) -> int:
        return int(self.root.saved["drafts"])

    def load(self) -> None:
        """Find where the saved batch stands. Blocks."""
        leg = self.leg
        for id, known in list(leg.saved.get("rewinds_below", {}).items())[-1:]:
            if leg.so.runs.get(id).status in ("finished", "cancelled"):
                continue
            if len(rewinds := leg.so.calls.record(id).rewinds) != known:
                # The store has put back the child's copy of this run's state.
                leg.saved = leg.so.calls.load(id) | {"heard": leg.record() or ""}
                leg.saved["rewinds_below"][id] = len(rewinds)
                leg.saved.setdefault("heard_below", {})[id] = rewinds[-1].directions
                leg.heard = leg.told = leg.saved["heard"]
                leg.so.calls.save(leg.id, leg.saved)
        if leg.is_at_calls:
            self.is_resumed, self.ending = True, leg.saved.get("ending")
            self.reply = states.last_reply(leg.state)
            if self.turn_of_batch() is not leg:
                self.turn.record()

    def turn_of_batch(self) -> Turn:
        leg, name = self.leg, self.leg.state["current_agent"]["name"]
        self._work_as(name, leg.saved.get("turn") or self._shared_id(name))
        return self.turn

    def adopt(self, state: RunState[Any]) -> None:
        """Go on from a sub-agent's pause that the first release kept in its parent's state."""
        self.is_resumed, self.reply = True, as_json(state._model_responses[-1].output)
        name = state._current_agent.name if state._current_agent else self.agent
        self._work_as(name, self._shared_id(name))

    def _shared_id(self, agent: str) -> str:
        """The first release had one run for all that an agent did."""
        root = self.root
        return root.id if agent == root.agent else f"run-{short_hash(root.id, self.drafts, agent)}"

    async def restored(self, agent: Agent[Any], context: Any) -> RunState[Any]:
        is_wrapped = isinstance(context, RunContextWrapper)
        wrapper = RunContextWrapper(unwrapped(context))
        with with_value(current, self):  # The SDK looks the tools up.
            state, self.known_reply = await states.restored(agent, self.leg.state, wrapper)
        if self._above and is_wrapped:  # The run above counts it.
            wrapper.usage = context.usage
        elif self.leg.saved.get("usage"):
            wrapper.usage = deserialize_usage(self.leg.saved["usage"])
        self.usage = wrapper.usage
        return state

    async def before_request(self, request: list[Any]) -> list[str | None]:
        """Show reviewers what was said, and return what the model must be told."""
        if self.failure:
            raise self.failure
        if self.agent == self.leg.agent:  # It may have adopted a batch of another run.
            self.turn = self.leg
        leg, turn, root = self.leg, self.turn, self.root
        self.request, self.is_resumed, self.ending = as_json(request), False, None
        said = list(items.said(self.request))
        names = self.team.names | {each.name for each in self.offers}
        await asyncio.to_thread(declare, root.so, root.options, root.agent, names)
        await asyncio.to_thread(turn.offer, self.offers)
        above = await asyncio.to_thread(lambda: {e.id: e.record() or "" for e in self._above})
        told = [*above.values(), await leg.directions(said if turn is leg else [])]
        leg.saved["heard_above"] = above
        if leg is not root:  # What a sub-agent gives is the result of a call, and no answer.
            leg.withholds = False
        if turn is not leg:
            told.append(own := await asyncio.to_thread(turn.record, said))
            leg.saved["heard_below"] = leg.saved.get("heard_below", {}) | {turn.id: own or ""}
        self.check_not_rewound()
        await self.deliver()  # It was no answer.
        return told

    async def before_batch(self, state: Any) -> None:
        leg, turn = self.leg, self.turn
        self.reply = states.last_reply(state)
        self.counts.clear()
        self.overruled.clear()
        said = list(items.said([*self.request, *self.reply]))
        if turn is not leg:
            await asyncio.to_thread(turn.record, said)
        leg.saved |= {"turn": turn.id, "ending": self.ending, "told": {}, "usage": None}
        if self.session:
            leg.saved["unwritten"] = list(self.session.items)
        if leg is not self.root:
            await asyncio.to_thread(leg.record)
        self.check_not_rewound()
        await leg.before_batch(state, said if turn is leg else [])
        await self._save_below()

    def check_not_rewound(self) -> None:
        leg, turn = self.leg, self.turn
        below = leg.saved.get("rewinds_below", {})
        if turn.id in below and len(turn.rewinds) != below[turn.id]:
            raise Rewound
        if leg is not self.root and len(leg.rewinds) != leg.saved.get("rewinds", 0):
            raise Rewound

    async def hand_to(self, agent: str) -> None:
        leg = self.leg
        await self._leave()
        self.is_resumed = False
        own = f"run-{short_hash(leg.id, leg.batch, agent, len(leg.rewinds))}"
        self._work_as(agent, leg.id if agent == leg.agent else own)
        if self.turn is not leg:
            await asyncio.to_thread(self.turn.record)
            below = leg.saved.get("rewinds_below", {}) | {self.turn.id: len(self.turn.rewinds)}
            await leg.save(rewinds_below=below)
            await self._save_below()

    async def finish(self) -> None:
        """The agents that were handed to have done their part."""
        leg, handed_to = self.leg, self.leg.saved.get("heard_below", {})
        for run in await asyncio.to_thread(leg.so.runs.family, leg.id):
            is_shared = run.id == self._shared_id(run.agent or "")
            is_done = leg is self.root if is_shared else run.id in handed_to
            if is_done and run.id != leg.id and run.status != "cancelled":
                part = Turn(leg.so, run.id)
                part.abilities = ("ask",)
                await asyncio.to_thread(part.record)
                await asyncio.to_thread(part.finish)

    async def fail(self, error: Exception) -> None:
        """The child runs have no block around them that would record it."""
        if isinstance(error, Cancelled | Conflict | Unavailable):  # The run itself is not at fault.
            return
        for turn in {self.turn, self.leg} - {self.root}:
            with suppress(SignoffError):
                await asyncio.to_thread(turn.fail, error)

    async def note_pause(self) -> None:
        """So that no hook hears of a call twice, and what sub-agents have used still counts."""
        told = dict(self.counts | Counter(self.leg.saved.get("told", {})))
        usage = self.usage and serialize_usage(self.usage)
        if (told, usage) != (self.leg.saved.get("told", {}), self.leg.saved.get("usage")):
            await self.leg.save(told=told, usage=usage)

    def is_news(self, event: str) -> bool:
        self.counts[event] += 1
        return bool(self.counts[event] > self.leg.saved.get("told", {}).get(event, 0))

    async def deliver(self) -> None:
        while self.held:
            await self.held.pop(0)()

    def asked(self, call_id: str, part: int = 0) -> ToolCall:
        """A call of the batch, as the model made it."""
        item = next(e for e in self.reply if e.get("call_id") == call_id)
        is_cut = any(each.get("status") == "incomplete" for each in self.reply)
        made = items.calls_in(item, self.drafts)[part]
        ending = "incomplete" if is_cut else self.ending
        return replace(made, reason=items.words(self.reply), ending=ending)

    async def stored(self, asked: ToolCall) -> Call | None:
        return await asyncio.to_thread(self.turn.find, asked) if self.is_resumed else None

    async def gate(
        self, asked: ToolCall, execute: Callable[[Args], Awaitable[T]], form: Form[T]
    ) -> Outcome[T]:
        if self.turn is not self.root:
            await asyncio.to_thread(self._note_heard)
        outcome = await self.root.through(self.turn, asked, execute, form)
        if outcome.is_overruled:
            self.overruled.append(outcome)
        return outcome

    async def with_siblings(self, call: Awaitable[T]) -> T:
        """At a pause the SDK cancels the rest of the batch, so let that go as far as it can."""
        try:
            with self.in_flight.track():
                return await call
        except Paused:
            idle = 0
            while idle < _BETWEEN_STAGES:
                idle = 0 if self.in_flight else idle + 1
                await (self.in_flight.wait() if self.in_flight else asyncio.sleep(0))
            raise

    def child(self, id: str, agent: str, parent: str) -> Leg:
        root = self.root
        child = Leg(root.so, id, {"agent": agent, "parent": parent}, **self.team.options(agent))
        child.agent, child.abilities, child.model = agent, root.abilities, root.model
        return child

    def _work_as(self, agent: str, id: str) -> None:
        self.agent, leg = agent, self.leg
        self.turn = leg if id == leg.id else self.child(id, agent, leg.id)
        if self.turn is not leg and id == self._shared_id(agent):  # It has no state to go back to.
            self.turn.abilities = ("ask",)

    async def _leave(self) -> None:
        """The store would not undo what other agents do later, so a rewind starts in the parent."""
        if self.turn is not self.leg:
            self.turn.abilities = ("ask",)
            await asyncio.to_thread(self.turn.record)

    async def _save_below(self) -> None:
        if self.turn is not self.leg:
            await asyncio.to_thread(self.leg.so.calls.save, self.turn.id, as_json(self.leg.saved))

    def _note_heard(self) -> None:
        """An agent goes by the directions of the runs above it too, so these outdate its plan."""
        leg, turn = self.leg, self.turn
        heard = leg.saved.get("heard_above", {}) | {leg.id: leg.saved.get("heard", "")}
        heard |= leg.saved.get("heard_below", {})
        others: Iterable[Turn] = (e for e in (*self._above, leg) if e is not turn and e.id in heard)
        is_stale = any((each.record() or "") != heard[each.id] for each in others)
        turn.heard = "(outdated)" if is_stale else heard.get(turn.id, "")
