"""One pass of an agent. It keeps no state of its own: what to do next is read from its steps."""

from contextlib import suppress
from dataclasses import dataclass

from signoff._agent import explaining, prompts, replies, summaries
from signoff._agent.driver import StepLimit
from signoff._agent.errand import Errand
from signoff._agent.models import Model
from signoff._agent.toolbox import Request, Toolbox, check_whole
from signoff._core import history, model_text, values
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
from signoff._core.history import History, Segment
from signoff._core.insight import Correction
from signoff._core.records import Guidance, Message, Run
from signoff._executor.context import RunContext
from signoff._executor.modes import Mode
from signoff._executor.session import Session, is_stopping
from signoff._insight import corrections
from signoff._runs import agents, turns
from signoff._tools.tool import Tool


class SubAgentFailed(Exception):
    """Its parent fails too, rather than reason on from an outage. Resuming tries it again."""


@dataclass(frozen=True)
class Setup:
    """An agent, as far as a pass needs it."""

    model: Model
    toolbox: Toolbox
    instructions: str | None
    final: Tool
    reviews_answers: bool
    max_steps: int
    window: int
    corrections: int
    summarizer: Model | None


def _blames_the_request(error: Exception, before: Segment) -> bool:
    """A filter may have stopped one reply for its own words, which is no reason to forget."""
    twice = before.kind == "left_out" and isinstance(error, replies.FilteredReply)
    return twice or replies.is_refusal(error)


class Loop:
    def __init__(self, setup: Setup, mode: Mode, session: Session) -> None:
        self._setup, self._mode, self._session = setup, mode, session
        self._context, self._id = RunContext(session), session.origin.id
        self._service, self._lease = session.parts.service, session.lease
        self._segments: list[Segment] = []
        self._guidance: list[Guidance] = []
        self._rejected: dict[str, int] = {}
        self._corrections: list[Correction] = []
        self._seen = 0
        session.replay.skip_ended()
        assert session.recall
        self._take(session.recall, None)

    async def run(self) -> Run:
        if count := self._setup.corrections:
            tools = [*self._setup.toolbox.tools, FINAL_ANSWER]
            self._corrections = await self._mode.do(
                self._service.peek, corrections.recent, self._id, tools, count
            )
        made = 0
        while True:
            if is_stopping():
                raise Paused("busy", self._id)
            reply = self._open_reply()
            if reply and reply.kind == "calls":
                await self._act(reply, Errand(self._session, reply.step, None))
                continue
            if reply is None and made == self._setup.max_steps:
                raise StepLimit(
                    f"The agent has made {made} replies without an answer, which is its "
                    "`max_steps`. Resume the run to give it as many again."
                )
            made += reply is None
            if run := await (self._conclude(reply) if reply else self._think()):
                return run

    def _open_reply(self) -> Segment | None:
        """The latest reply, if there is something left to do for it."""
        steered = False
        for segment in reversed(self._segments):
            if segment.run_id != self._id:
                break
            if segment.kind in ("calls", "answer"):
                outdated = steered and segment.kind == "answer"
                return segment if segment.open and not outdated else None
            steered |= segment.kind in ("guidance", "goal")
        return None

    async def _think(self) -> Run | None:
        setup = self._setup
        await self._shorten()
        try:
            message = await self._reply()
        except Exception as error:
            why = replies.failure(error)
            with suppress(SignoffError, Paused):  # The model's error is the one to report.
                await self._mode.do(
                    self._service.write, agents.note_failure, self._id, self._lease, why
                )
            raise
        ends = "tool_calls" not in message and not setup.reviews_answers
        hidden = setup.toolbox.secrets(message)
        if await self._act_at_once(message, hidden):
            return None
        after = await self._mode.do(
            self._service.write,
            agents.reply,
            self._id,
            self._lease,
            self._seen,
            message,
            hidden,
            ends,
        )
        if isinstance(after, Run):
            return after
        if after is None:
            await self._recall(self._seen + 1)
        else:
            self._take(after, self._seen + 1)
        return None

    async def _reply(self) -> Message:
        """If the provider refuses, the cause may lie in earlier turns, which would end the chat."""
        try:
            return await self._ask(self._segments)
        except Exception as error:
            earlier = [each for each in self._segments if self._is_earlier(each)]
            if not (earlier and _blames_the_request(error, earlier[-1])):
                raise
            for text in (summaries.digest(earlier), summaries.outline(earlier)):
                try:
                    message = await self._ask(
                        [self._summary(text), *self._segments[len(earlier) :]]
                    )
                except Exception as again:
                    if replies.failure(again) != "refused":
                        raise
                else:
                    await self._summarize(len(earlier), text)
                    return message
            raise

    async def _ask(self, segments: list[Segment]) -> Message:
        setup, toolbox = self._setup, self._setup.toolbox
        system = prompts.system(
            setup.instructions, toolbox.asks, self._guidance, segments, self._corrections
        )
        messages = [system, *prompts.conversation(segments)]
        return toolbox.with_real_names(
            await setup.model.reply(self._mode, messages, toolbox.offered)
        )

    def _is_earlier(self, segment: Segment) -> bool:
        """Nothing of this turn is given up, as the model would then do its calls again."""
        return (segment.reach[0] if segment.reach else segment.run_id) != self._id

    async def _act_at_once(self, message: Message, hidden: list[str]) -> bool:
        """The usual reply has one call, and is stored with it. False if it is yet to be stored."""
        calls, tools = message.get("tool_calls", ()), self._setup.toolbox.tools
        tool = tools.get(calls[0]["function"]["name"]) if len(calls) == 1 else None
        if not (tool and self._session.parts.calls._proposes_at_once(tool)):
            return False
        step = self._seen + 1
        reply = Segment(run_id=self._id, step=step, kind="calls", message=message, open=[0])
        errand = Errand(self._session, step, (message, hidden))
        try:
            await self._act(reply, errand)
        except (NotFound, Invalid, Conflict, Paused):
            if not errand.unsent:
                raise
        return not errand.unsent

    async def _act(self, reply: Segment, errand: Errand) -> None:
        """Take every call of a reply as far as it can go, so that their reviews wait together."""
        pause = None
        for place in reply.open:
            try:
                await self._call(reply, place, errand if place == reply.open[-1] else None)
            except Paused as paused:
                pause = pause or paused
        if pause:
            raise pause
        if errand.recall:
            self._take(errand.recall, reply.step)
        else:
            await self._recall(reply.step)
        if (still := self._open_reply()) and still.step == reply.step:
            for place in still.open:
                why = "The tool ran, but its result is not JSON or is too large, so it is lost."
                await self._refuse(reply, place, why)
            await self._recall(reply.step)

    async def _call(self, reply: Segment, place: int, errand: Errand | None) -> None:
        calls = reply.message["tool_calls"]
        try:
            if len(calls) - 1 in reply.open:
                check_whole(calls)
            request = self._setup.toolbox.read(calls[place], reply.message["content"])
            await self._request(request, history.call_key(reply.step, place), errand)
        except (NotFound, Invalid, Conflict) as error:
            if errand and errand.unsent:
                raise
            why = f"Error: {error} Nothing ran."
            await self._refuse(reply, place, why, if_new=isinstance(error, NotFound))
        except ToolFailed as failure:
            if isinstance(failure.__cause__, SubAgentFailed):
                raise
        except (Rejected, Unconfirmed, Cancelled):
            pass  # It is stored, and the model reads it from there.

    async def _request(self, request: Request, key: str, errand: Errand | None) -> None:
        tool, args, mode = request.tool, request.args, self._mode
        if tool is None:
            spec = self._setup.final.spec
            asked = (
                args.get("question", ""),
                args.get("options") or None,
                args.get("schema") or None,
            )
            if not isinstance(asked[1], list | None) or not isinstance(asked[2], dict | None):
                raise Invalid("`options` must be a list, and `schema` a JSON Schema object.")
            await self._context._ask(mode, *asked, spec.reviewers, spec.timeout, key)
            return
        same = self._rejected and self._rejected.get(values.digest(tool.name, tool.encode(args)))
        await self._context._call(
            mode, tool, args, key, request.reason, request.confidence, same or None, errand
        )

    async def _refuse(self, reply: Segment, place: int, why: str, if_new: bool = False) -> None:
        key = history.call_key(reply.step, place)
        result = history.result(reply.message["tool_calls"][place], why)
        await self._mode.do(
            self._service.write, agents.refuse, self._id, self._lease, key, result, if_new
        )

    async def _conclude(self, reply: Segment) -> Run | None:
        """Take an answer through the gate, as the tool `final_answer`."""
        key, args = history.call_key(reply.step, 0), {"answer": reply.written}
        sure = await self._confidence(reply, key)
        try:
            output = await self._context._call(self._mode, self._setup.final, args, key, None, sure)
        except SignoffError:
            await self._recall(reply.step)
            if self._open_reply():
                raise
            return None  # A person wants it written again.
        write, id, lease = self._service.write, self._id, self._lease
        if run := await self._mode.do(write, agents.finish, id, lease, self._seen, output):
            return run
        await self._recall(reply.step)
        return None

    async def _confidence(self, reply: Segment, key: str) -> float | None:
        """An answer has no argument to carry one, so the model is asked if a rule reads it."""
        setup, origin = self._setup, self._session.origin
        found = await self._mode.do(self._service.peek, turns.look, origin, setup.final.spec, key)
        if found.call or not found.scrutiny.reads_confidence:
            return None
        before = [each for each in self._segments if each is not reply]
        known = [
            prompts.system(setup.instructions, False, self._guidance, before),
            *prompts.conversation(before),
            {"role": "assistant", "content": reply.written},
        ]
        return await explaining.confidence(
            lambda asked: setup.model.text(self._mode, known + asked), "The answer you just gave."
        )

    async def _shorten(self) -> None:
        cut = summaries.cut(self._segments, self._setup.window)
        old = self._segments[:cut]
        if all(each.kind == "summary" or history.is_pinned(each, self._id) for each in old):
            return
        await self._summarize(cut, await summaries.write(self._mode, self._setup.summarizer, old))

    async def _summarize(self, count: int, text: str) -> None:
        """Put `text` in place of the first `count` segments."""
        old = self._segments[:count]
        pinned = [each for each in old if history.is_pinned(each, self._id)]
        # A pinned segment may be older than the last summary, whose reach must not shrink.
        last = next(each for each in reversed(old) if not history.is_pinned(each, self._id))
        run, step = last.reach or (last.run_id, last.step)
        await self._mode.do(
            self._service.write, agents.summarize, self._id, self._lease, text, run, step
        )
        self._segments[:count] = [self._summary(text, (run, step)), *pinned]

    def _summary(self, text: str, reach: tuple[str, int] | None = None) -> Segment:
        message = {"role": "user", "content": model_text.note("summary", text, None, {})}
        return Segment(run_id=self._id, step=0, kind="summary", message=message, reach=reach)

    async def _recall(self, first: int | None) -> None:
        recall = await self._mode.do(
            self._service.peek, agents.recall, self._id, self._lease, first
        )
        self._take(recall, first)

    def _take(self, recall: History, first: int | None) -> None:
        if first is None:
            self._segments = recall.segments
        else:
            self._segments = [
                each
                for each in self._segments
                if each.run_id != self._id or each.step < first or each.kind == "summary"
            ] + [each for each in recall.segments if each.kind != "summary"]
        self._guidance, self._seen = recall.guidance, recall.steps
        self._rejected = recall.rejected | self._rejected
