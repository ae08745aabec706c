"""What the store keeps of an adapter's run: its messages, tools, saved state and status."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, Unpack

from pydantic_core import from_json, to_json

from signoff import Call, Cancelled, Invalid, Limits, Paused, Signoff
from signoff._core import values
from signoff._core.calls import FINAL_ANSWER, RunOptions
from signoff._core.records import Ability, RunStatus
from signoff._core.turns import PossibleActions, Rewind, TurnSummary, TurnView, since_last_prompt
from signoff._executor.proposals import explicit_key
from signoff._executor.recorder import shortened
from signoff._executor.run_options import check_run_options
from signoff._executor.scope import lease_on
from signoff._tools.tool import Tool
from signoff.adapters import _setup, _withdrawing
from signoff.adapters._calls import OfferedTool, ToolCall, enclosing_call
from signoff.adapters._setup import Options
from signoff.adapters._values import NOTE, Message, as_json, as_reply, chat_message

ANSWER = OfferedTool(FINAL_ANSWER, is_agent=True)
NO_COPY = -1
"""As a `state_version`, it is always out of date, so the store answers with the saved state."""


class TurnRecord:
    """A handle on one run of an agent. Any process can create one from the run's id.

    `about` are the options of `so.run`, which are used if the run is new.
    """

    abilities: tuple[Ability, ...] = ()
    """The kinds of steering that the run supports. The store refuses any other."""
    has_earlier_turn = False
    """If it is known to have one, that turn's messages are not sent to the store again."""
    told = ""
    """People's directions, as they were last sent to the model."""
    heard: str | None = None
    """The directions that the model had for its latest reply.

    If there are newer ones, the calls of that reply are refused.
    """

    def __init__(
        self,
        so: Signoff,
        id: str,
        about: Mapping[str, Any] | None = None,
        **options: Unpack[Options],
    ) -> None:
        self.so, self.id, self.about, self.options = so, id, dict(about or {}), options
        self.rewinds: list[Rewind] = []
        """The run's rewinds, as of the latest update."""
        self._tools: list[str] | None = None

    def record(self, messages: Iterable[Message] = ()) -> str | None:
        """Record messages for reviewers to see. Returns people's directions, for the model."""
        return self.raise_if_cancelled(self.update(messages)).directions

    def update(
        self,
        messages: Iterable[Message] = (),
        *,
        tools: Sequence[Tool] = (),
        call: ToolCall | None = None,
        state: Any = None,
        state_version: int | None = None,
        rewinds: int | None = None,
        reads_directions: bool = True,
    ) -> TurnView:
        """Store messages and a state, and look up `tools` and `call`. See `turns.update`."""
        view = self.so._backend.update_turn(
            self._run_options(),
            abilities=list(self.abilities),
            lease=lease_on(self.id),
            messages=self._as_stored(messages),
            state=_storable(state, self.so._backend.limits),
            state_version=state_version,
            rewinds=rewinds,
            reads_directions=reads_directions,
            tools=[tool.spec for tool in tools],
            key=explicit_key(call.key) if call else None,
        )
        self.rewinds = view.rewinds
        view.possible_actions[:] = map(_setup.with_own_conditions, view.possible_actions, tools)
        return view

    def before_request(self, messages: Iterable[Message]) -> bool:
        """Record messages, and set `told`. Returns whether a person may have to see the answer."""
        view = self.raise_if_cancelled(self.update(messages, tools=[self.define()]))
        self.told = view.directions or ""
        return view.possible_actions[0].holds

    def raise_if_cancelled(self, view: TurnView) -> TurnView:
        if view.status == "cancelled":
            raise Cancelled(f"Run {self.id!r} was cancelled. New work needs a new turn.")
        return view

    def status(self) -> RunStatus:
        return self.so._backend.get_turn_status(self.id).status

    def define(self, tool: OfferedTool = ANSWER, needs_approval: bool = False) -> Tool:
        return _setup.define(self.so, self.options, tool, needs_approval)

    def register_tools(self, tools: Iterable[OfferedTool]) -> None:
        """Register the tools that a rewind may choose.

        The next update sends their ids to the store.
        """
        specs = []
        for tool in (each for each in tools if not _withdrawing.is_ours(each.function)):
            with suppress(Invalid):  # If the tool is ever called, that call reports the error.
                specs.append(self.define(tool).spec)
        self._tools = [spec.id for spec in specs]
        self.so._executor.declarations.define_tools(specs)

    def note_reply(self) -> None:
        """Note that the model has now seen the directions in `told`. Call this between batches."""
        self.heard = self.told

    def unfinished_before(self) -> list[TurnSummary]:
        """This agent's other turns in the conversation that are running, paused or held."""
        if (conversation := self.about.get("conversation")) is None:
            return []
        return [
            each
            for each in list_turns(self.so, conversation, "running", "paused", "failed")
            if each.id != self.id and each.agent == self.about.get("agent") and not each.parent_id
            if each.status != "failed"  # One that is also held has the status "held".
        ]

    def answer_with(self, text: str) -> str | None:
        """Give this new turn's prompt to a question that waits for its requester, if one does.

        Returns the id of the turn that asked, which then goes on in place of this one.
        """
        if not (self.about.get("conversation") and self.about.get("requested_by")):
            return None
        return self.so._backend.answer_with_message(self._run_options(), text)

    def branch(self) -> None:
        """Tell the store that the application has gone back in this run. See `turns.branch`."""
        self.so._backend.branch_conversation(self.id)

    def find(self, tool_call: ToolCall) -> Call | None:
        """The stored call, with any edit or change of tool. This changes nothing."""
        return _setup.look_up(self.so, self._run_options(), None, explicit_key(tool_call.key)).call

    def find_answer(self, place: object) -> Call | None:
        """The call that stands for the final answer with this `place`."""
        return self.find(ToolCall(FINAL_ANSWER, {}, place))

    def could_hold(self, tool: OfferedTool = ANSWER) -> bool:
        """Whether a person may have to see the answer, or this tool's result, before the caller."""
        possible_actions = self.possible_actions(tool)
        return possible_actions.holds if tool is ANSWER else possible_actions.verifies

    def possible_actions(self, tool: OfferedTool) -> PossibleActions:
        return _setup.look_up(self.so, self._run_options(), self.define(tool)).possible_actions

    def say(self, output: Any) -> None:
        """Record the answer as it was sent."""
        if output is not None:
            self.update(as_reply(output))

    def finish(self, output: Any = None) -> None:
        """Record the answer and finish the run, unless a racing resume is still working in it."""
        backend, said = self.so._backend, self._as_stored(as_reply(output))
        stored = values.plain(as_json(output), "the run's output", backend.limits, "result")
        backend.finish_turn(self._run_options(), list(self.abilities), said, stored)

    def fail(self, error: Exception) -> None:
        """Mark a run as failed that has no `so.run` block, such as a sub-agent's.

        Its next call makes it run again.
        """
        with suppress(type(error), Paused, Cancelled), self.so.run(self.id):
            raise error

    def _as_stored(self, messages: Iterable[Message]) -> list[Message]:
        """Prepare messages for the store.

        A long one is shortened, so that it cannot stop the agent.
        """
        shorten = partial(shortened, limits=self.so._backend.limits)
        shown = [
            each | {"role": "system"} if each["content"].startswith(NOTE) else each
            for each in shown_to_reviewers(messages)
        ]
        return [
            chat_message(
                each["role"],
                shorten(each["content"]) or "",
                shorten(str(each["reasoning"])) if each.get("reasoning") else None,
            )
            for each in (since_last_prompt(shown) if self.has_earlier_turn else shown)
        ]

    def _run_options(self) -> RunOptions:
        about: Any = self.about
        if not about:
            return RunOptions(id=self.id, tools=self._tools)
        parent = enclosing_call.get()
        step = parent.step if parent and parent.run_id == about.get("parent") else None
        made = check_run_options(self.id, about, self.so._backend.limits)
        return made.model_copy(update={"parent_step": step, "tools": self._tools})


def list_turns(so: Signoff, conversation: str, *statuses: RunStatus) -> list[TurnSummary]:
    name = values.name(conversation, "A run's `conversation`")
    return so._backend.list_turns(name, list(statuses))


def shown_to_reviewers(messages: Iterable[Message]) -> list[Message]:
    """Calls and their results are left out, since reviewers see those as steps."""
    return [
        each
        for each in messages
        if each["role"] != "tool" and (each["content"] or each.get("reasoning"))
    ]


def _storable(state: Any, limits: Limits) -> Any:
    """A checked copy of a state. It is nearly always JSON, for which `values.plain` is slow."""
    with suppress(ValueError):
        if len(text := to_json(state)) <= limits.result:
            return from_json(text, allow_inf_nan=False)
    return values.plain(state, "the framework's state", limits, "result")
