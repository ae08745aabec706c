"""`start` and `resume`, for a framework that leaves it to the application to store a paused state.

The state is saved before each batch of calls. So a resume, even after a crash, reaches the same
calls without asking the model again. The run's lease keeps other processes out.
"""

from abc import abstractmethod
from collections.abc import Awaitable, Callable, Collection, Mapping
from contextlib import suppress
from typing import Any, Self, TypeVar, Unpack

from pydantic import PydanticUserError, TypeAdapter, ValidationError

from signoff import Invalid, Paused, Run, Signoff, Unconfirmed
from signoff._core import withdrawing
from signoff._core.records import Ability
from signoff._executor.modes import in_thread
from signoff.adapters import _conversations, _withdrawing
from signoff.adapters._agents import ChatAgent, check_same_prompt
from signoff.adapters._calls import AGENT_MARK, Rewrite
from signoff.adapters._conversations import EarlierTurn
from signoff.adapters._reporter import Reporter
from signoff.adapters._results import Result
from signoff.adapters._resumable import ResumableTurn
from signoff.adapters._setup import Options, check_first, declare
from signoff.adapters._values import NOTE, Json, Message, as_json, as_reply, as_text, short_hash

N = TypeVar("N")
RunKeywords = Mapping[str, Any]


class Runner(ChatAgent[N]):
    output_type: Any = str
    abilities: tuple[Ability, ...] = ("rewind", "ask")

    def __new__(cls, *given: Any, **_: Any) -> Self:
        if given:
            check_first(given[0], "SignoffAgent(so, agent)")
        return super().__new__(cls)

    def __init__(
        self,
        so: Signoff,
        name: str | None,
        run_options: RunKeywords | Callable[[Run], RunKeywords] | None,
        tools: Collection[str] | None,
        /,
        **options: Unpack[Options],
    ) -> None:
        """`tools` are the names of all the agent's tools, or None if a run may bring more."""
        if not name:
            raise Invalid("Give the agent a `name`. Reviewers see it, and a worker goes by it.")
        if not callable(run_options):
            _as_options(run_options)
        self.name, self._so, self._options, self._run_options = name, so, options, run_options
        self._has_own_withdraw = tools is not None and withdrawing.NAME in tools
        declare(so, options, name, tools)
        so.resumer(name, self.aresume)
        so.explainer(name, self._explain)

    def as_tool(self, description: str | None = None) -> Callable[[str], Awaitable[str]]:
        """A function to give another gated agent as a tool. It runs this one in a child run."""

        async def ask(request: str) -> str:
            return as_text((await self.astart(request)).output)

        ask.__name__ = ask.__qualname__ = self.name
        ask.__doc__ = description or f"Ask the {self.name} agent."
        setattr(ask, AGENT_MARK, True)
        return ask

    @abstractmethod
    async def _advance(self, turn: ResumableTurn) -> tuple[Any, Any, N]:
        """Run the framework until the model answers.

        Returns the answer, the state after it and the framework's own result. It must call
        `turn.before_batch` before any tool runs, and raises `Paused` to wait.
        """

    @abstractmethod
    async def _history_after(self, earlier: ResumableTurn, notes: list[str]) -> Any:
        """The state that the turn after `earlier` starts from, with `notes` added as user messages.

        If `earlier.is_at_calls`, each open call gets its result from `earlier.outcome_so_far`.
        """

    @abstractmethod
    async def _explain(self, run: Run, messages: list[Message]) -> str:
        """Ask the agent's model to reply to these messages, with no tools."""

    async def _validate_answer(self, turn: ResumableTurn, answer: Any) -> Any:
        """Put a person's answer through the checks that the application has for the model's."""
        return answer

    async def _on_release(self, turn: ResumableTurn, answer: Any, is_unchanged: bool) -> None:
        """Called when the answer is released.

        If it `is_unchanged`, the events and writes that were held back with it may go out too.
        """
        return

    def _options_for(self, run: Run) -> dict[str, Any]:
        given = self._run_options
        return _as_options(given(run) if callable(given) else given)

    def _new_turn(self, id: str, about: Mapping[str, Any] | None = None) -> ResumableTurn:
        turn = ResumableTurn(self._so, id, about, **self._options)
        turn.agent, turn.abilities, turn.model = self.name, self.abilities, self._explain
        return turn

    async def _begin(self, id: str, about: Json, prompt: Any) -> Run:
        turn = self._new_turn(id, about)
        run, earlier = await in_thread(self._open, turn, prompt)
        if earlier is not None:
            past = (
                await self._state_from_earlier_turn(run, earlier)
                if "batch" in earlier
                else {"state": None}
            )
            begun = {"run": turn.id, "began": short_hash(prompt), "prompt": prompt, "draft": None}
            first = as_json(past) | begun | {"batch": 0, "drafts": 0}
            await in_thread(turn.update, state=first)
        return run

    def _open(self, turn: ResumableTurn, prompt: Any) -> tuple[Run, dict[str, Any] | None]:
        """The run, and the saved state that it begins from. That is None if it has begun before."""
        turn.raise_if_cancelled(turn.load())
        run = self._so.runs.get(turn.id)
        if turn.saved.get("run") == turn.id:
            check_same_prompt(turn.id, turn.saved.get("began"), prompt)
            return run, None
        if not all(step.note for step in run.steps):
            return run, None  # A later turn has since replaced its state.
        return run, (self._so.calls.load(turn.id) or {}) if run.conversation else turn.saved

    async def _state_from_earlier_turn(self, run: Run, saved: dict[str, Any]) -> dict[str, Any]:
        """The history that this run inherits.

        It includes an interrupted turn, with all that its calls did.
        """
        earlier = self._new_turn(saved["run"])
        earlier.saved = saved.get("undrafted") or saved
        earlier.run_options = self._options_for(run)
        before = await in_thread(EarlierTurn, self._so, earlier.id)
        notes, behind = list[str](), saved.get("behind", {}).copy()
        if behind:
            notes, behind = await in_thread(_conversations.progress_notes, self._so, behind)
        notes += before.rewind_notes()
        if earlier.saved is not saved and earlier.prompt:
            notes += before.prompt_notes()
        if not saved.get("closed"):
            notes += before.sub_agent_notes()
            behind[earlier.id] = list(before.ended_steps())
            if saved["draft"] or (saved["drafts"] and saved["prompt"]):
                notes.append(f"{NOTE}{_conversations.UNSENT}")
        elif correction := saved["past"]["correction"]:
            notes.append(f"{NOTE}{correction}")
        changes = notes or earlier.is_at_calls
        state = await self._history_after(earlier, notes) if changes else earlier.state
        return {"state": state, "behind": behind}

    async def _enter(self, run: Run, reporter: Reporter) -> Result[N]:
        turn = self._new_turn(run.id)
        turn.reporter = reporter
        ending: tuple[Any, N | None] | Unconfirmed | None = None
        async with self._so.run(turn.id, wait=self._options.get("wait", False)) as block:
            if turn.raise_if_cancelled(await in_thread(turn.load)).status != "finished":
                try:
                    await self._prepare(turn, run)
                    ending = await self._run_to_answer(turn)
                    block.set_output(as_json(ending[0]))
                except Unconfirmed as rejected:
                    # A rejected answer finishes the run, and does not fail it.
                    ending = rejected
                except Paused:
                    turn.check_contexts()
                    raise
        if isinstance(ending, Unconfirmed):
            raise ending
        if ending is None:
            run = await in_thread(self._so.runs.get, turn.id)
        output, native = ending or (self._as_output_type(run.output), None)
        return await self._answered(reporter, output, native)

    async def _prepare(self, turn: ResumableTurn, run: Run) -> None:
        turn.run_options = self._options_for(run)
        if turn.saved.get("run") != turn.id:
            raise Invalid(f"Run {turn.id!r} has no saved state. Begin it with `start`.")
        if turn.has_later_turn or turn.saved.get("behind") or turn.saved.get("withdraws"):
            await in_thread(self._look_at_other_turns, turn, run)
        if turn.apply_rewinds() and turn.saved["draft"]:
            given = await in_thread(turn.find_answer, turn.batch)
            if not (given and given.edited and given.status == "waiting"):
                await self._send_back(turn, "A person took your answer back. Write it again.")

    def _look_at_other_turns(self, turn: ResumableTurn, run: Run) -> None:
        so, saved = self._so, turn.saved
        if turn.has_later_turn:
            turn.later_turns_note = _conversations.later_turns_note(so, run)
        notes, _ = _conversations.progress_notes(so, saved.get("behind", {}))
        turn.earlier_turns_note = "\n".join(notes)
        may_have_pending = saved.get("behind") or turn.later_turns_note
        # The tool stays for the rest of the turn, since a saved reply may call it.
        if (
            may_have_pending
            and not self._has_own_withdraw
            and so._backend.list_withdrawable(run.id)
        ):
            saved["withdraws"] = True
        if saved.get("withdraws"):
            turn.withdraw = _withdrawing.tool_for(so, run.id)

    async def _run_to_answer(self, turn: ResumableTurn) -> tuple[Any, N | None]:
        while True:
            output = native = None
            if not turn.saved["draft"]:
                try:
                    output, state, native = await self._advance(turn)
                finally:
                    await turn.wait_for_calls()
                await turn.keep_draft(output, state)
            [draft] = turn.saved["draft"]
            try:
                released = await turn.aanswer(draft, turn.batch)
            except Rewrite as why:
                await self._send_back(turn, str(why))
                continue
            except Unconfirmed:
                await _close(
                    turn, None, "A person rejected your last answer, so it was never sent."
                )
                raise
            if released != draft:
                released = as_json(
                    await self._validate_answer(turn, self._as_output_type(released))
                )
            replaced = f"A person replaced your last answer with: {as_text(released)}"
            await _close(turn, released, None if released == draft else replaced, undrafted=None)
            turn.reporter.release(is_unchanged=released == draft)
            await self._on_release(turn, released, released == draft)
            if released != draft or native is None:
                return self._as_output_type(released), None
            return output, native

    async def _send_back(self, turn: ResumableTurn, why: str) -> None:
        turn.reporter.drop_draft()
        prompt = self._store_prompt(f"{NOTE}{why}")
        await turn.save(prompt=prompt, draft=None, drafts=turn.saved["drafts"] + 1)

    def _as_output_type(self, answer: Any) -> Any:
        # A person's answer need not fit the type, and some frameworks' types are not Pydantic's.
        with suppress(ValidationError, PydanticUserError):
            return TypeAdapter(self.output_type).validate_python(answer)
        return answer


def _as_options(given: object) -> dict[str, Any]:
    if not isinstance(given, Mapping | None):
        kind = type(given).__name__
        raise Invalid(f"`run_options` must be a dict, or a function that gives one, not {kind}.")
    return dict(given or {})


async def _close(turn: ResumableTurn, answer: Any, correction: str | None, **more: Any) -> None:
    """Record the answer, and mark the turn as closed.

    `correction` tells the next turn that the answer in its history was never sent.
    """
    await turn.save(as_reply(answer), closed=True, past={"correction": correction}, **more)
