"""Keeping a thread's runs in step with it: new input, forks, rewinds, and calls that run late.

`plan` is written once for `stream` and `astream`: it yields what they are to do.
"""

import logging
from collections.abc import Generator
from typing import Any

from langgraph.errors import ParentCommand
from langgraph.types import Command, StateSnapshot

from signoff import Unconfirmed
from signoff._core.records import RunStatus
from signoff.adapters._calls import enclosing
from signoff.adapters._graphs import callers
from signoff.adapters._graphs.backlog import (
    give_up,
    is_resumable,
    is_rewound,
    set_aside,
    stopped_at,
    was_refused,
)
from signoff.adapters._graphs.internals import RESUMING, TASK
from signoff.adapters._graphs.layout import (
    SCOPE,
    Config,
    Invocation,
    Layout,
    Scope,
)
from signoff.adapters._graphs.messages import field, last_reply, messages_in, messages_of
from signoff.adapters._graphs.plans import (
    Plan,
    Read,
    Stream,
    attempt,
    finish,
    pause_above,
    scope_inside,
)
from signoff.adapters._graphs.runs import (
    Rewound,
    given_about,
    is_ours,
    refuse_if_held,
    set_paused,
)
from signoff.adapters._graphs.state import ListedTurn
from signoff.adapters._graphs.tools import asked_for
from signoff.adapters._turn import turns_of
from signoff.adapters._values import Json, short_hash

log = logging.getLogger("signoff")

FOR_RUN = "__pregel_signoff_for_run"
"""In `configurable`: the one run that a worker has come for."""


def plan(layout: Layout, input: Any, config: Config, is_async: bool, is_kept: bool) -> Plan:
    """`is_kept` says whether the graph has a checkpointer."""
    configurable = config["configurable"]
    if TASK in configurable:
        scope = scope_inside(layout, config, is_async)
    else:
        if is_kept and "thread_id" not in configurable:
            raise ValueError("Checkpointer requires a `thread_id` in the config's 'configurable'.")
        scope = Scope(layout, Invocation(True, is_async, is_kept or enclosing.get() is not None))
        if is_kept and configurable.get("thread_id") is not None:
            return (yield from _Thread(scope, config).plan(input))
    try:
        yield from attempt(scope, Stream(input, {SCOPE: scope}))
    except ParentCommand:
        finish(scope)
        raise
    pause_above(scope)
    finish(scope)


class _Thread:
    def __init__(self, scope: Scope, config: Config) -> None:
        self._scope, self._configurable = scope, config["configurable"]
        self._id = str(self._configurable["thread_id"])
        self._conversation = given_about(config).get("conversation", self._id)
        self._gates = list(scope.layout.all_gates())
        self._names = {name for gate in self._gates for name in (gate.agent, gate.name(config))}

    def plan(self, input: Any) -> Plan:
        at, fork = self._configurable.get("checkpoint_id"), None
        is_new = input is not None and not isinstance(input, Command)
        turns = self._unfinished()
        refuse_if_held(each.summary for each in turns if is_new)
        if at or not is_new or any("thread" not in each.saved for each in turns):
            tip: StateSnapshot = yield Read()
            if at == tip.config["configurable"].get("checkpoint_id") and self._is_outermost:
                at = None  # LangGraph would fork even there, and so forget what has finished.
            if not at:
                self._adopt(turns, tip)
                input = None if _only_wakes(input, tip) else input
            if at or (not is_new and (tip.metadata or {}).get("source") == "update"):
                fork = yield from self._fork(turns, at, tip)
                turns = self._unfinished()
            elif input is None and (owing := [e for e in turns if e.saved.get("owed")]):
                ready = [each for each in turns if self._can_go_on(each)]
                wanted = self._configurable.get(FOR_RUN)
                late = next((each for each in ready if wanted in (None, each.id)), None)
                is_free = _waits_for_us(tip) and all(each in owing for each in ready)
                if late and (is_free or (wanted and _has_ended(tip))):
                    yield from self._take_up(late)
                    return (yield from self._take_up_rest())
                if wanted in [each.id for each in owing]:
                    if late and not callers.is_whole(late.saved.get("caller")):
                        set_paused(late)  # The turn that has the thread cannot take it up.
                    return None
        if is_new and turns and not at and not _has_results(input):
            yield from self._catch_up(turns)
            turns = self._unfinished()
        yield from self._stream(input, at, fork, turns)
        if any(each.saved.get("owed") for each in turns):
            yield from self._take_up_rest()

    @property
    def _is_outermost(self) -> bool:
        return not self._configurable.get("checkpoint_ns")

    def _stream(
        self,
        input: Any,
        at: str | None,
        fork: str | None,
        turns: list[ListedTurn],
        late: ListedTurn | None = None,
        is_unasked: bool = False,
    ) -> Plan:
        while True:
            invocation = Invocation(True, self._scope.invocation.is_async, fork=fork, late=late)
            scope = Scope(self._scope.layout, invocation)
            changes: Json = {SCOPE: scope, "checkpoint_id": at}
            is_new = input is not None and not isinstance(input, Command)
            if not at and (rewound := next(filter(is_rewound, turns), None)):
                invocation.rewound, invocation.fork = rewound.id, None
                changes["checkpoint_id"] = rewound.saved["point"]["checkpoint"]
                input = input if is_new else None
            if is_new:
                invocation.earlier = [each for each in turns if each is not late]
                for turn in invocation.earlier:
                    set_aside(turn)
                invocation.earlier += self._just_cancelled() if scope.layout.below else []
            if not at:
                changes |= {"checkpoint_map": None, "checkpoint_ns": None}
            if late:
                changes[RESUMING] = False
            if resumed := late or (None if is_new else stopped_at(turns, at)):
                invocation.caller = resumed.saved.get("caller")
            invocation.copies = {each.id: each.copy for each in turns}
            try:
                yield from attempt(scope, Stream(input, changes, invocation.caller, is_unasked))
                break
            except Rewound:
                input, at, fork, late, turns = None, None, None, None, self._unfinished()
                if not any(map(is_rewound, turns)):
                    raise
        if scope.stop == "review" and len(scope.unfinished) == 1:
            return
        if scope.unfinished and (scope.stop == "end" or _has_ended((yield Read()))):
            finish(scope)
        else:
            pause_above(scope)

    def _catch_up(self, turns: list[ListedTurn]) -> Plan:
        """What people have decided comes before new input, so that the answer to that is last."""
        if any(map(is_rewound, turns)):
            return
        if (last := stopped_at(turns)) and self._needs_nobody(last) and is_resumable(last):
            tip: StateSnapshot = yield Read()
            if tip.interrupts and _waits_for_us(tip):
                yield from _unasked(last, self._stream(None, None, None, turns, is_unasked=True))
        for turn in self._unfinished():
            set_aside(turn)
        yield from self._take_up_rest(at_once=True)

    def _take_up_rest(self, at_once: bool = False) -> Plan:
        """Go on with each earlier turn that can, as soon as the thread is free."""
        for turn in self._unfinished():
            can = turn.load().get("owed") and self._needs_nobody(turn)
            if can and (at_once or _has_ended((yield Read()))):
                yield from _unasked(turn, self._take_up(turn, is_unasked=True))

    def _take_up(self, late: ListedTurn, is_unasked: bool = False) -> Plan:
        if not was_refused(late):
            return (yield from self._stream({}, None, None, self._unfinished(), late, is_unasked))
        give_up(late)

    def _fork(
        self, turns: list[ListedTurn], at: str | None, tip: StateSnapshot
    ) -> Generator[Read, Any, str]:
        """Give up the turns that began after the fork. The one that it is in follows by itself."""
        origin: StateSnapshot = (yield Read(at)) if at and self._is_outermost else tip
        while (origin.metadata or {}).get("source") in ("update", "fork") and origin.parent_config:
            origin = yield Read(origin.parent_config["configurable"]["checkpoint_id"])
        lost = []
        for turn in turns:
            began = turn.saved.get("began", "~")
            is_on_this_branch = not at and began == _id_of(tip)
            # These ids grow with time. Without messages, each visit to a node is a new run.
            is_later = began > _id_of(origin) or not self._scope.layout.key
            if is_later and not is_on_this_branch:
                lost.append(turn)
        refuse_if_held(each.summary for each in lost)
        for turn in lost:
            turn.branch()
            give_up(turn)
        return short_hash(_id_of(tip))

    def _unfinished(self) -> list[ListedTurn]:
        turns = self._turns("running", "paused", "failed")
        return [each for each in turns if not each.saved.get("left")]

    def _just_cancelled(self) -> list[ListedTurn]:
        """The turn before, whose subgraph may have done what the thread's state does not show."""
        return [
            turn
            for turn in self._turns("cancelled")[-1:]
            if all(e.parent_id for e in turn.so.runs.list(None, self._conversation, after=turn.id))
        ]

    def _turns(self, *statuses: RunStatus) -> list[ListedTurn]:
        if self._scope.in_call or self._conversation is None:
            return []
        turns = [
            ListedTurn(so, summary)
            for so in {id(gate.so): gate.so for gate in self._gates}.values()
            for summary in turns_of(so, self._conversation, *statuses)
        ]
        turns.sort(key=lambda each: each.summary.created_at)
        return list({each.id: each for each in turns if self._is_own(each)}.values())

    def _is_own(self, turn: ListedTurn) -> bool:
        if "thread" in (saved := turn.saved):
            return bool(saved["thread"] == self._id and saved["agent"] in self._names)
        return turn.summary.agent in self._names and not turn.summary.parent_id

    def _adopt(self, turns: list[ListedTurn], tip: StateSnapshot) -> None:
        """Learn from the checkpoint which calls wait in a run that has not saved them."""
        reply = last_reply(messages_of(tip.values, self._scope.layout.key or ""))[0]
        unknown = [each for each in turns if "thread" not in each.saved]
        if not (unknown and reply and tip.tasks and tip.metadata):
            return
        turn, step = unknown[-1], ["", tip.metadata["step"] + 1]
        with turn.saving() as saved:
            saved.update(thread=self._id, agent=turn.summary.agent)
            for index, call in enumerate(reply.tool_calls):
                own = tip.tasks[index if len(tip.tasks) == len(reply.tool_calls) else 0]
                task = f"{own.name}:{own.id}"
                record: Json = {"name": call["name"], "args": call["args"], "place": [step, index]}
                record |= {"made": call, "mark": None, "step": step, "task": task, "began_in": task}
                saved.setdefault("calls", {}).setdefault(asked_for(record).key, record)

    def _needs_nobody(self, turn: ListedTurn) -> bool:
        """One that needs its caller's credentials must not borrow those of another."""
        return callers.is_whole(turn.saved.get("caller")) and self._can_go_on(turn)

    def _can_go_on(self, turn: ListedTurn) -> bool:
        """Whether a person has settled something that the run waits for."""
        family, saved = turn.so.runs.family(turn.id), turn.load()
        others = [each.summary for each in self._turns("running", "paused", "failed")]
        if any(run.status == "held" for run in (*family, *others)):
            return False
        keys = (saved.get("owed") or {}).get("calls", ())
        calls = [turn.find(asked_for(saved["calls"][key])) for key in keys]
        if any(
            e and e.review and e.review.status != "pending" and e.status != "started" for e in calls
        ):
            return True
        return not any(turn.so.reviews.list(run=run.id, limit=1) for run in family)


def _unasked(turn: ListedTurn, plan: Plan) -> Plan:
    try:
        yield from plan
    except Unconfirmed:  # A person rejected its answer, and that has ended it.
        return
    except Exception:  # Its run says what went wrong.
        log.warning("Run %r, an earlier turn of its thread, has failed.", turn.id, exc_info=True)


def _has_results(input: Any) -> bool:
    """They answer the thread's last calls, so nothing may come between."""
    messages = messages_in({"messages": field(input, "messages")}, "messages")
    return any(each.type == "tool" for each in last_reply(messages)[1] or messages)


def _has_ended(state: StateSnapshot) -> bool:
    return not state.tasks


def _waits_for_us(state: StateSnapshot) -> bool:
    """Or for nothing, having ended or failed."""
    if state.interrupts:
        return all(map(is_ours, state.interrupts))
    return not state.tasks or any(task.error for task in state.tasks)


def _only_wakes(input: Any, state: StateSnapshot) -> bool:
    """A resume value that nothing has asked for would be taken by a tool's later `interrupt`."""
    if not isinstance(input, Command) or input.update or input.goto:
        return False
    return bool(state.interrupts) and _waits_for_us(state)


def _id_of(state: StateSnapshot) -> str:
    return str(state.config["configurable"].get("checkpoint_id", ""))
