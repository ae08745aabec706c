"""Keeps a thread's runs in step with it: new input, forks, rewinds, and late approvals.

The logic is written once for `stream` and `astream`, as a generator of commands for them.
"""

import logging
from collections.abc import Generator
from typing import Any

from langgraph.errors import ParentCommand
from langgraph.types import Command, StateSnapshot

from signoff import Unconfirmed
from signoff._core.records import RunStatus
from signoff.adapters._calls import enclosing_call
from signoff.adapters._graphs import callers
from signoff.adapters._graphs.commands import (
    Commands,
    ReadState,
    RunGraph,
    attempt,
    finish,
    pause_waiting_parents,
    scope_inside,
)
from signoff.adapters._graphs.internals import RESUMING, TASK
from signoff.adapters._graphs.layout import DRIVEN, SCOPE, Config, Invocation, Layout, Scope
from signoff.adapters._graphs.messages import field, last_reply, messages_in, messages_of
from signoff.adapters._graphs.state import ListedTurn
from signoff.adapters._graphs.tools import tool_call_of
from signoff.adapters._graphs.unfinished import (
    abandon_turn,
    is_queued,
    is_resumable,
    is_rewound,
    keep_for_later,
    rejected_answer,
    stopped_at,
)
from signoff.adapters._graphs.visits import (
    Rewound,
    given_about,
    is_ours,
    refuse_if_held,
    set_paused,
)
from signoff.adapters._turn_record import list_turns
from signoff.adapters._values import Json, short_hash

log = logging.getLogger("signoff")

FOR_RUN = "__pregel_signoff_for_run"
"""The key in `configurable` by which a worker names the one run that it wants resumed."""


def commands(
    layout: Layout, input: Any, config: Config, is_async: bool, has_checkpointer: bool
) -> Commands:
    """The commands for one invocation of a graph."""
    configurable = config["configurable"]
    if TASK in configurable:
        scope = scope_inside(layout, config, is_async)
    else:
        if has_checkpointer and "thread_id" not in configurable:
            raise ValueError("Checkpointer requires a `thread_id` in the config's 'configurable'.")
        is_inside_call = enclosing_call.get() is not None  # Then the caller's run saves the pause.
        scope = Scope(layout, Invocation(True, is_async, has_checkpointer or is_inside_call))
        if has_checkpointer and configurable.get("thread_id") is not None:
            return (yield from _Thread(scope, config).commands(input))
    try:
        yield from attempt(scope, RunGraph(input, {SCOPE: scope}))
    except ParentCommand:
        finish(scope)
        raise
    pause_waiting_parents(scope)
    finish(scope)


class _Thread:
    def __init__(self, scope: Scope, config: Config) -> None:
        self._scope, self._configurable = scope, config["configurable"]
        self._id = str(self._configurable["thread_id"])
        self._conversation = given_about(config).get("conversation", self._id)
        self._gates = list(scope.layout.all_gates())
        self._names = {name for gate in self._gates for name in (gate.agent, gate.name(config))}
        self._is_driven = DRIVEN in self._configurable
        """The caller holds one turn's lease, and resumes the other turns itself."""

    def commands(self, input: Any) -> Commands:
        at, fork = self._configurable.get("checkpoint_id"), None
        is_new = input is not None and not isinstance(input, Command)
        turns = self._unfinished()
        refuse_if_held(each.summary for each in turns if is_new)
        if at or not is_new or any("thread" not in each.saved for each in turns):
            tip: StateSnapshot = yield ReadState()
            if at == tip.config["configurable"].get("checkpoint_id") and self._is_outermost:
                at = None  # LangGraph would fork even at the tip, and forget the finished tasks.
            if not at:
                self._recover_calls(turns, tip)
                input = None if _is_plain_resume(input, tip) else input
            if at or (not is_new and (tip.metadata or {}).get("source") == "update"):
                fork = yield from self._fork(turns, at, tip)
                turns = self._unfinished()
            elif input is None and (owing := [e for e in turns if e.saved.get("owed")]):
                ready = [each for each in turns if self._is_decided(each)]
                wanted = self._configurable.get(FOR_RUN)
                mine = [each for each in ready if each in owing and wanted in (None, each.id)]
                earlier_turn = next(iter(mine), None)
                is_next = self._is_driven or all(each in owing for each in ready)
                is_free = is_next and _waits_only_for_gate(tip)
                if earlier_turn and (is_free or (wanted and _has_ended(tip))):
                    yield from self._resume_earlier(earlier_turn)
                    return (yield from self._resume_all_ready())
                if wanted in [each.id for each in owing]:
                    if earlier_turn and not callers.is_complete(earlier_turn.saved.get("caller")):
                        # The turn that is using the thread lacks this one's credentials, so a
                        # worker must try again.
                        set_paused(earlier_turn)
                    return None
        if is_new and turns and not (at or self._is_driven or _has_results(input)):
            yield from self._resume_before_input(turns)
            turns = self._unfinished()
        yield from self._stream(input, at, fork, turns)
        if any(each.saved.get("owed") for each in turns):
            yield from self._resume_all_ready()

    @property
    def _is_outermost(self) -> bool:
        return not self._configurable.get("checkpoint_ns")

    def _stream(
        self,
        input: Any,
        at: str | None,
        fork: str | None,
        turns: list[ListedTurn],
        earlier_turn: ListedTurn | None = None,
        is_background: bool = False,
    ) -> Commands:
        while True:
            invocation = Invocation(
                True, self._scope.invocation.is_async, fork=fork, earlier_turn=earlier_turn
            )
            scope = Scope(self._scope.layout, invocation)
            changes: Json = {SCOPE: scope, "checkpoint_id": at}
            is_new = input is not None and not isinstance(input, Command)
            if not at and (rewound := next(filter(is_rewound, turns), None)):
                invocation.rewound, invocation.fork = rewound.id, None
                changes["checkpoint_id"] = rewound.saved["point"]["checkpoint"]
                input = input if is_new else None
            if is_new:
                invocation.earlier = [each for each in turns if each is not earlier_turn]
                for turn in invocation.earlier:
                    keep_for_later(turn)
                invocation.earlier += self._just_cancelled() if scope.layout.below else []
            if not at:
                changes |= {"checkpoint_map": None, "checkpoint_ns": None}
            if earlier_turn:
                changes[RESUMING] = False
            if resumed := earlier_turn or (None if is_new else stopped_at(turns, at)):
                invocation.caller = resumed.saved.get("caller")
            invocation.has_other_turns = len(turns) > (0 if is_new and not earlier_turn else 1)
            invocation.copies = {each.id: each.copy for each in turns}
            try:
                yield from attempt(
                    scope, RunGraph(input, changes, invocation.caller, is_background)
                )
                break
            except Rewound:
                input, at, fork, earlier_turn, turns = None, None, None, None, self._unfinished()
                if not any(map(is_rewound, turns)):
                    raise
        if scope.stop == "review" and len(scope.unfinished) == 1:
            return
        if scope.unfinished and (scope.stop == "end" or _has_ended((yield ReadState()))):
            finish(scope)
        else:
            pause_waiting_parents(scope)

    def _resume_before_input(self, turns: list[ListedTurn]) -> Commands:
        """Resume the decided turns first, so that the new input is answered last."""
        if any(map(is_rewound, turns)):
            return
        if (last := stopped_at(turns)) and self._can_resume_alone(last) and is_resumable(last):
            tip: StateSnapshot = yield ReadState()
            if tip.interrupts and _waits_only_for_gate(tip):
                yield from _in_background(
                    last, self._stream(None, None, None, turns, is_background=True)
                )
        for turn in self._unfinished():
            keep_for_later(turn)
        yield from self._resume_all_ready(at_once=True)

    def _resume_all_ready(self, at_once: bool = False) -> Commands:
        """Resume each earlier turn that is ready, if the thread is free."""
        for turn in () if self._is_driven else self._unfinished():
            can = turn.load().get("owed") and self._can_resume_alone(turn)
            if can and (at_once or _has_ended((yield ReadState()))):
                yield from _in_background(turn, self._resume_earlier(turn, is_background=True))

    def _resume_earlier(self, earlier_turn: ListedTurn, is_background: bool = False) -> Commands:
        if rejected_answer(earlier_turn):
            abandon_turn(earlier_turn)
        else:
            yield from self._stream({}, None, None, self._unfinished(), earlier_turn, is_background)

    def _fork(
        self, turns: list[ListedTurn], at: str | None, tip: StateSnapshot
    ) -> Generator[ReadState, Any, str]:
        """Abandon the turns that began after the fork point, and return the branch's name.

        The turn that contains that point follows the fork when its next node runs.
        """
        base: StateSnapshot = (yield ReadState(at)) if at and self._is_outermost else tip
        while (base.metadata or {}).get("source") in ("update", "fork") and base.parent_config:
            base = yield ReadState(base.parent_config["configurable"]["checkpoint_id"])
        lost = []
        for turn in turns:
            began = turn.saved.get("began", "~")
            is_on_this_branch = not at and began == _id_of(tip)
            # Checkpoint ids grow with time. In a graph with no messages, each visit to a node is a
            # new run.
            is_later = began > _id_of(base) or not self._scope.layout.key
            if is_later and not is_on_this_branch:
                lost.append(turn)
        refuse_if_held(each.summary for each in lost)
        for turn in lost:
            turn.branch()
            abandon_turn(turn)
        return short_hash(_id_of(tip))

    def _unfinished(self) -> list[ListedTurn]:
        turns = self._turns("running", "paused", "failed")
        return [each for each in turns if not (each.saved.get("left") or is_queued(each.saved))]

    def _just_cancelled(self) -> list[ListedTurn]:
        """The previous turn if it was cancelled, since its subgraph may have made calls that the
        thread's state does not show.
        """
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
            for summary in list_turns(so, self._conversation, *statuses)
        ]
        turns.sort(key=lambda each: each.summary.created_at)
        return list({each.id: each for each in turns if self._is_own(each)}.values())

    def _is_own(self, turn: ListedTurn) -> bool:
        if "thread" in (saved := turn.saved):
            return bool(saved["thread"] == self._id and saved["agent"] in self._names)
        return turn.summary.agent in self._names and not turn.summary.parent_id

    def _recover_calls(self, turns: list[ListedTurn], tip: StateSnapshot) -> None:
        """For a run that has not saved its waiting calls, recover them from the checkpoint."""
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
                saved.setdefault("calls", {}).setdefault(tool_call_of(record).key, record)

    def _can_resume_alone(self, turn: ListedTurn) -> bool:
        """Whether a turn is ready, and needs no credentials from its caller.

        It must not borrow those of another caller.
        """
        return callers.is_complete(turn.saved.get("caller")) and self._is_decided(turn)

    def _is_decided(self, turn: ListedTurn) -> bool:
        """Whether a person has decided something that the run waits for."""
        family, saved = turn.so.runs.family(turn.id), turn.load()
        others = [each.summary.status for each in self._turns("running", "paused", "failed")]
        if "held" in [*others, *(run.status for run in family)]:
            return False
        keys = (saved.get("owed") or {}).get("calls", ())
        calls = [turn.find(tool_call_of(saved["calls"][key])) for key in keys]
        if any(
            e and e.review and e.review.status != "pending" and e.status != "started" for e in calls
        ):
            return True
        return not any(turn.so.reviews.list(run=run.id, limit=1) for run in family)


def _in_background(turn: ListedTurn, commands: Commands) -> Commands:
    try:
        yield from commands
    except Unconfirmed:  # A person rejected its answer, which has finished the run.
        return
    except Exception:
        # Its run records the error, and the present caller's turn must not fail for it.
        log.warning("Run %r, an earlier turn of its thread, has failed.", turn.id, exc_info=True)


def _has_results(input: Any) -> bool:
    """Whether the input has tool results.

    They answer the thread's last calls, so no other turn may be resumed before them.
    """
    messages = messages_in({"messages": field(input, "messages")}, "messages")
    return any(each.type == "tool" for each in last_reply(messages)[1] or messages)


def _has_ended(state: StateSnapshot) -> bool:
    return not state.tasks


def _waits_only_for_gate(state: StateSnapshot) -> bool:
    """Whether the thread waits only for Signoff, or for nothing because it has ended or failed."""
    if state.interrupts:
        return all(map(is_ours, state.interrupts))
    return not state.tasks or any(task.error for task in state.tasks)


def _is_plain_resume(input: Any, state: StateSnapshot) -> bool:
    """Whether the input is a `Command(resume=…)` for a pause of ours.

    Its value is then dropped, or a tool's later `interrupt` would receive it.
    """
    if not isinstance(input, Command) or input.update or input.goto:
        return False
    return bool(state.interrupts) and _waits_only_for_gate(state)


def _id_of(state: StateSnapshot) -> str:
    return str(state.config["configurable"].get("checkpoint_id", ""))
