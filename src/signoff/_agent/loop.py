"""One session of an agent. What to do next is always read from the run's transcript."""

from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from signoff._agent import explaining, prompts, replies, summaries
from signoff._agent.final_answer import FinalAnswer
from signoff._agent.models import Model
from signoff._agent.providers.pieces import OnText
from signoff._agent.reporting import Reporter
from signoff._agent.toolbox import Request, Toolbox, arguments, check_whole
from signoff._core import history, model_text, values, withdrawing
from signoff._core.calls import FINAL_ANSWER
from signoff._core.errors import (
    Cancelled,
    Conflict,
    Invalid,
    NotFound,
    Paused,
    Rejected,
    SignoffError,
    ToolFailed,
    Unconfirmed,
)
from signoff._core.history import Reply, Segment
from signoff._core.insight import Correction
from signoff._core.records import Message, Run
from signoff._executor import session_calls
from signoff._executor.modes import Mode
from signoff._executor.session import Session, is_stopping

_MOST_MISFITS = 3
"""How many answers of the wrong type one session takes before it gives up."""


class SubAgentFailed(Exception):
    """The parent fails too, instead of reasoning on from an outage. Resuming it tries again."""


@dataclass(frozen=True)
class Setup:
    """The parts of an agent that the loop uses."""

    model: Model
    toolbox: Toolbox
    final_answer: FinalAnswer
    reviews_answers: bool
    max_steps: int
    window: int
    corrections: int
    summarizer: Model | None


class Loop:
    def __init__(
        self,
        setup: Setup,
        mode: Mode,
        session: Session,
        instructions: str,
        reporter: Reporter | None,
    ) -> None:
        assert session.transcript
        self._reporter, session.on_call = reporter, reporter.call if reporter else None
        self._setup, self._mode, self._session = setup, mode, session
        self._backend, self._id, self._lease = session.backend, session.run.id, session.lease
        self._transcript = session.transcript
        self._instructions, self._misfits = instructions, 0
        self._corrections: list[Correction] = []
        session.replay.skip_ended()

    async def run(self) -> None:
        """Go on until the run has finished. Raises `Paused` if it has to wait."""
        if count := self._setup.corrections:
            tools = [*self._setup.toolbox.tools, FINAL_ANSWER]
            read = self._backend.recent_corrections
            self._corrections = await self._mode.do(read, self._id, tools, count)
        if self._reporter:
            await self._report_ended_calls(self._reporter)
        replies_made = 0
        while not self._session.left_as:
            if is_stopping():
                raise Paused("busy", self._id)
            if reply := self._transcript.open_reply():
                await (self._make_calls if reply.kind == "calls" else self._give_answer)(reply)
            elif replies_made < self._setup.max_steps:
                replies_made += 1
                await self._take_turn()
            else:
                raise replies.StepLimit(
                    f"The agent has made {replies_made} replies without an answer, which is its "
                    "`max_steps`. Resume the run to give it as many again."
                )

    async def _report_ended_calls(self, reporter: Reporter) -> None:
        """A call that a person rejected or answered during the pause is not made again."""
        own = [each for each in self._transcript.segments if each.run_id == self._id]
        for reply in [each for each in own if each.kind in ("calls", "answer")][-1:]:
            for place in range(len(reply.message.get("tool_calls", ()))):
                if place not in reply.open:
                    key, look_up = history.call_key(reply.step, place), self._backend.look_up_call
                    if call := (await self._mode.do(look_up, self._session.run, None, key)).call:
                        reporter.call(call)

    async def _take_turn(self) -> None:
        """Ask the model. A reply with calls is stored by the request for its first call."""
        transcript = self._transcript
        await self._summarize_if_long()
        if self._reporter:
            self._reporter.new_reply()
        message = await self._next_message()
        secrets = self._setup.toolbox.secrets(message)
        reply = transcript.unsent = Reply(seen=transcript.seen, message=message, secrets=secrets)
        calls = message.get("tool_calls")
        if calls and self._reporter:  # The text came with calls, so it is not the answer.
            self._reporter.rest_of(self._id, message["content"])
        if calls and not (self._is_slow_to_propose(calls[0]) or self._withdraws(calls[0])):
            step, places = reply.seen + 1, list(range(len(calls)))
            try:
                await self._make_calls(
                    Segment(run_id=self._id, step=step, kind="calls", message=message, open=places)
                )
            except (NotFound, Invalid, Conflict, Paused):
                if not transcript.unsent:
                    raise
                # That request failed. Store the reply alone, and `run` will come back to its calls.
        if transcript.unsent:
            is_checked = self._setup.reviews_answers or self._setup.final_answer.is_typed
            await self._store_reply(reply, ends=not (calls or is_checked))

    def _is_slow_to_propose(self, call: Message) -> bool:
        """The user's code may be slow or may crash, so a reply is stored before that runs."""
        tool = self._setup.toolbox.tools.get(call["function"]["name"])
        return tool is not None and self._session.executor.proposer.runs_user_code(tool)

    def _withdraws(self, call: Message) -> bool:
        name: str = call["function"]["name"]
        return name == withdrawing.NAME and name not in self._setup.toolbox.tools

    async def _store_reply(self, reply: Reply, ends: bool) -> None:
        stored = await self._mode.do(self._backend.save_reply, self._id, self._lease, reply, ends)
        self._transcript.unsent = None
        if isinstance(stored, Run):
            self._session.left_as = stored
        elif stored:
            self._transcript.update(stored)
        else:
            await self._read_history(reply.seen + 1)

    async def _next_message(self) -> Message:
        try:
            return await self._ask_or_forget()
        except Exception as error:
            record = self._backend.record_model_failure
            with suppress(SignoffError, Paused):  # The model's error is the one to report.
                await self._mode.do(record, self._id, self._lease, replies.failure(error))
            raise

    async def _ask_or_forget(self) -> Message:
        """If the provider refuses the conversation, try again with less of the earlier turns.

        Otherwise one bad message in the past would make every later turn fail.
        """
        segments = self._transcript.segments
        try:
            return await self._ask(segments)
        except Exception as error:
            # This turn is kept whole, or the model would repeat its calls.
            ends = (end for end, each in enumerate(segments, 1) if each.covered_run != self._id)
            earlier = segments[: max(ends, default=0)]
            pinned = [each for each in earlier if history.is_pinned(each, self._id)]
            if not (earlier and _is_about_the_conversation(error, earlier[-1])):
                raise
            for text in (summaries.digest(earlier), summaries.outline(earlier)):
                try:
                    rest = [*pinned, *segments[len(earlier) :]]
                    message = await self._ask([self._summary(text), *rest])
                except Exception as again:
                    if replies.failure(again) != "refused":
                        raise
                else:
                    await self._replace_with_summary(len(earlier), text)
                    return message
            raise

    async def _ask(self, segments: list[Segment]) -> Message:
        setup, toolbox = self._setup, self._setup.toolbox
        system = prompts.system(
            self._instructions, toolbox.asks, self._transcript.guidance, segments, self._corrections
        )
        messages = [system, *prompts.conversation(segments)]
        offered = toolbox.offered
        if self._transcript.can_withdraw and withdrawing.NAME not in toolbox.tools:
            offered = [*offered, {"type": "function", "function": withdrawing.DEFINITION}]
        return toolbox.with_real_names(
            await setup.model.reply(self._mode, messages, offered, await self._on_text())
        )

    async def _on_text(self) -> OnText | None:
        """Where the model's text goes as it is written. Nowhere, if it may be an answer to hold."""
        answer, is_typed = self._setup.final_answer.tool, self._setup.final_answer.is_typed
        if not self._reporter or self._reporter.has_text or answer.has_checks or is_typed:
            return None
        found = await self._mode.do(
            self._backend.look_up_call, self._session.run, answer.spec, None
        )
        return None if found.possible_actions.holds else partial(self._reporter.text, self._id)

    async def _make_calls(self, reply: Segment) -> None:
        """Take every call of a reply as far as it can go, so that their reviews wait together."""
        transcript, pause = self._transcript, None
        transcript.outdated_from = reply.step
        for place in reply.open:
            try:
                await self._make_call(reply, place)
            except Paused as paused:
                if pause:
                    pause.reviews = [*pause.reviews, *paused.reviews]
                pause = pause or paused
        if pause:
            raise pause
        if transcript.outdated_from:
            await self._read_history(transcript.outdated_from)
        if (still := transcript.open_reply()) and still.step == reply.step:
            for place in still.open:
                why = "The tool ran, but its result is not JSON or is too large, so it is lost."
                await self._refuse(reply, place, why)
            await self._read_history(reply.step)

    async def _make_call(self, reply: Segment, place: int) -> None:
        calls = reply.message["tool_calls"]
        try:
            if len(calls) - 1 in reply.open:
                check_whole(calls)
            if self._withdraws(calls[place]):
                await self._withdraw(calls[place], history.call_key(reply.step, place))
                return
            request = self._setup.toolbox.read(calls[place], reply.message["content"])
            await self._execute(
                request, history.call_key(reply.step, place), place == reply.open[-1]
            )
        except (NotFound, Invalid, Conflict) as error:
            if self._transcript.unsent:
                raise
            why = f"Error: {error} Nothing ran."
            await self._refuse(reply, place, why, if_new=isinstance(error, NotFound))
        except ToolFailed as failure:
            if isinstance(failure.__cause__, SubAgentFailed):
                raise
        except (Rejected, Unconfirmed, Cancelled):
            pass  # The outcome is stored, and the model reads it from the transcript.

    async def _execute(self, request: Request, key: str, is_last: bool) -> None:
        session, mode, transcript = self._session, self._mode, self._transcript
        tool, args = request.tool, request.args
        if tool is None:
            options, schema = args.get("options") or None, args.get("schema") or None
            if not isinstance(options, list | None) or not isinstance(schema, dict | None):
                raise Invalid("`options` must be a list, and `schema` a JSON Schema object.")
            spec = self._setup.final_answer.tool.spec
            asked = args.get("question", ""), options, schema, spec.reviewers, spec.timeout
            await session_calls.ask(
                session, mode, *asked, key=key, transcript=transcript, is_last=is_last
            )
            return
        rejected = transcript.rejected
        await session_calls.call_tool(
            session,
            mode,
            tool,
            args,
            key=key,
            transcript=transcript,
            is_last=is_last,
            reason=request.reason,
            confidence=request.confidence,
            repeats=rejected.get(values.digest(tool.name, tool.encode(args))) if rejected else None,
        )

    async def _withdraw(self, call: Message, key: str) -> None:
        review_id = str(arguments(call).get(withdrawing.ARGUMENT, ""))
        withdraw = self._backend.withdraw_and_report
        await self._mode.do(withdraw, self._id, self._lease, key, call["id"], review_id)
        self._transcript.outdated_from = 1  # Another turn has changed, so all is read again.

    async def _refuse(self, reply: Segment, place: int, why: str, if_new: bool = False) -> None:
        key = history.call_key(reply.step, place)
        result = history.result(reply.message["tool_calls"][place], why)
        await self._mode.do(self._backend.refuse_call, self._id, self._lease, key, result, if_new)
        self._transcript.outdated_from = self._transcript.outdated_from or reply.step

    async def _give_answer(self, reply: Segment) -> None:
        """Take an answer through the gate, as the tool `final_answer`, and finish the run."""
        session, transcript = self._session, self._transcript
        key = history.call_key(reply.step, 0)
        try:
            args = await self._mode.do(self._setup.final_answer.arguments, reply.written or "")
        except Invalid as misfit:
            await self._refuse_answer(reply, misfit)
            return
        confidence = await self._confidence(reply, key)
        try:
            output = await session_calls.call_tool(
                session,
                self._mode,
                self._setup.final_answer.tool,
                args,
                key=key,
                transcript=transcript,
                confidence=confidence,
            )
        except SignoffError:
            await self._read_history(reply.step)
            if transcript.open_reply():
                raise
            return  # A person wants it written again.
        finish = self._backend.finish_agent
        session.left_as = await self._mode.do(
            finish, self._id, self._lease, transcript.seen, output
        )
        if not session.left_as:
            await self._read_history(reply.step)

    async def _refuse_answer(self, reply: Segment, misfit: Invalid) -> None:
        """Have the model write an answer again that is not of the agent's type."""
        why = model_text.unsent(f"{misfit} Write it again, as JSON alone.")
        key, told = history.call_key(reply.step, 0), {"role": "tool", "content": why}
        await self._mode.do(self._backend.refuse_call, self._id, self._lease, key, told, False)
        await self._read_history(reply.step)
        self._misfits += 1
        if self._misfits >= _MOST_MISFITS:
            await self._mode.do(
                self._backend.record_model_failure, self._id, self._lease, "incomplete"
            )
            raise replies.StepLimit(
                f"The model wrote {self._misfits} answers that do not fit `output_type`. Resume "
                f"the run to give it as many tries again. Of the last: {misfit}"
            )

    async def _confidence(self, reply: Segment, key: str) -> float | None:
        """An answer has no argument for a confidence, so the model is asked if a rule reads it."""
        setup, transcript = self._setup, self._transcript
        look_up = self._backend.look_up_call
        found = await self._mode.do(look_up, self._session.run, setup.final_answer.tool.spec, key)
        if found.call or not found.possible_actions.reads_confidence:
            return None
        before = [each for each in transcript.segments if each is not reply]
        known = [
            prompts.system(self._instructions, False, transcript.guidance, before),
            *prompts.conversation(before),
            {"role": "assistant", "content": reply.written},
        ]
        return await explaining.confidence(
            lambda asked: setup.model.text(self._mode, known + asked), "The answer you just gave."
        )

    async def _summarize_if_long(self) -> None:
        segments = self._transcript.segments
        old = segments[: summaries.cut(segments, self._setup.window)]
        if not all(each.kind == "summary" or history.is_pinned(each, self._id) for each in old):
            text = await summaries.write(self._mode, self._setup.summarizer, old)
            await self._replace_with_summary(len(old), text)

    async def _replace_with_summary(self, count: int, text: str) -> None:
        """Put `text` in place of the first `count` segments."""
        old = self._transcript.segments[:count]
        pinned = [each for each in old if history.is_pinned(each, self._id)]
        # A pinned segment may be older than the last summary, and the new one must cover as much.
        last = next(each for each in reversed(old) if not history.is_pinned(each, self._id))
        run, step = last.reach or (last.run_id, last.step)
        await self._mode.do(self._backend.save_summary, self._id, self._lease, text, run, step)
        self._transcript.segments[:count] = [self._summary(text, (run, step)), *pinned]

    def _summary(self, text: str, reach: tuple[str, int] | None = None) -> Segment:
        message = {"role": "user", "content": model_text.note("summary", text, None, {})}
        return Segment(run_id=self._id, step=0, kind="summary", message=message, reach=reach)

    async def _read_history(self, first: int) -> None:
        read = self._backend.read_history
        self._transcript.update(await self._mode.do(read, self._id, self._lease, first))


def _is_about_the_conversation(error: Exception, previous: Segment) -> bool:
    """A filter may have stopped one reply for that reply's own words, so it counts only twice."""
    filtered_twice = previous.kind == "left_out" and isinstance(error, replies.FilteredReply)
    return filtered_twice or replies.is_refusal(error)
