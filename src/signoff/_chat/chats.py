"""Reading, following and posting to one user's conversation, in no protocol."""

import asyncio
import logging
import time
from collections import Counter
from collections.abc import AsyncIterator, Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any
from weakref import WeakValueDictionary

from signoff._chat import ids, view
from signoff._chat.agents import Served
from signoff._chat.askers import Asker
from signoff._chat.background import Background
from signoff._chat.posts import Answer, Message, Post, Refusal, UnfitAnswer
from signoff._chat.replies import Failure, Reply
from signoff._chat.view import Chat, UserMessage
from signoff._core import tenants, values
from signoff._core.errors import (
    Cancelled,
    Conflict,
    Denied,
    Forbidden,
    Invalid,
    Paused,
    SignoffError,
    Unconfirmed,
)
from signoff._core.records import Review
from signoff._core.reviewing import Actor
from signoff._core.streams import StreamEvent
from signoff._executor.modes import AWAITING

log = logging.getLogger("signoff")

MAX_QUEUED = 10
"""The most posts of one conversation that a process holds at once."""
_MAX_ATTEMPTS = 20
"""How often a post tries to enter a turn, when other processes keep coming first."""
_PATIENCE = 2.0
"""Seconds after which a running turn that no process has entered counts as left behind."""
_HANDOVER = 5
"""How many such waits a worker gets to enter a turn that it has reserved."""
_IN_QUEUE = 30
"""Seconds between reads of a chat whose due turn waits for room. Its start wakes the reader."""
_HELD = "Staff have paused this conversation. Send your message again later."
_ANSWER_RULE = (
    "The policy asks the requester to confirm an answer in %r, which a chat cannot show. Take "
    "`final_answer` out of the rule that has `reviewers: requester`, or give it to staff."
)


@dataclass(frozen=True)
class Visit:
    """A signed-in user, at one of the store's conversations."""

    asker: Asker
    conversation: str

    @property
    def actor(self) -> Actor:
        return Actor(self.asker.name, admin=False, via="chat", side="requester")


class Chats:
    def __init__(self, served: Served) -> None:
        self._served, self._agent, self._backend = served, served.agent, served.backend
        self.background = Background(served)
        self._locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._queued: Counter[str] = Counter()

    async def read(self, visit: Visit) -> Chat:
        return await AWAITING.do(self._read, visit)

    async def is_unsent(self, visit: Visit, message: Message | None) -> bool:
        """Whether this is a message that the store lacks. Raises `Refusal` for a stranger."""
        chat = await self.read(visit)
        return message is not None and _stored(message, chat) is None

    async def follow(self, visit: Visit, is_news: Callable[[Chat], bool], seconds: float) -> Chat:
        """The chat, once it is news and no turn is at work, or no turn is open, or time is up."""
        until, handover = time.monotonic() + seconds, _HANDOVER
        while True:
            chat = await self.read(visit)
            for turn in chat.turns:
                if turn.due:
                    self.background.resume(turn.id)
            is_over = self.background.is_stopping or time.monotonic() >= until
            is_ready = is_news(chat) and not chat.is_working
            is_early = is_ready and handover > 0 and any(turn.scheduled for turn in chat.turns)
            if is_over or not chat.is_open or (is_ready and not is_early):
                return chat
            handover -= is_early
            watches, left = chat.watches, until - time.monotonic()
            is_at_work = any(e.busy or (e.status == "running" and not e.due) for e in chat.turns)
            longest = (
                _PATIENCE if is_at_work or is_early else _IN_QUEUE if chat.is_working else left
            )
            del chat  # Hundreds may wait here, and each needs only its watches.
            await self.background.wait(watches, min(left, longest))

    async def post(self, visit: Visit, post: Post) -> Reply:
        """Act on a post, or raise `Refusal`. The turns go on whether or not the reply is read."""
        before = await self.read(visit)
        post = _with_checked_ids(post, before)
        if post.message:
            self._check_message(post.message, before)
        if self._queued[visit.conversation] >= MAX_QUEUED:
            raise Refusal(429, "Too many messages are waiting. Let the assistant answer first.")
        calls = {ids.call_of(answer.id) for answer in post.answers} | {post.withdraw or ""}
        repeated = _stored(post.message, before) if post.message else None
        reply, chat = Reply(before, repeated, calls), before
        paused = [turn.id for turn in before.turns if turn.status == "paused"]
        self.background.streaming += paused
        try:
            if post.answers or post.withdraw:
                await AWAITING.do(self._decide, visit, post, before)
                chat = await self.read(visit)
        except BaseException:
            self._stop_streaming(paused)
            raise
        self._queued[visit.conversation] += 1
        self.background.spawn(self._answer(visit, post.message, chat, reply, paused))
        return reply

    def _read(self, visit: Visit) -> Chat:
        stored = self._backend.read_conversation(visit.conversation, self._agent.name)
        owner = visit.asker.name, tenants.of(visit.asker.context)
        if stored.is_foreign or (stored.turns and (stored.requested_by, stored.tenant) != owner):
            raise Refusal(404, "You have no conversation with this id. Begin one with a new id.")
        return view.of(stored)

    def _turn_id(self, visit: Visit, message: Message) -> str:
        return ids.turn(self._agent.name, visit.asker.name, visit.conversation, message.id)

    def _check_message(self, message: Message, chat: Chat) -> None:
        if message.images and not self._served.is_built_in:
            raise Refusal(422, "This assistant cannot read images. Send text alone.")
        try:
            values.text(message.text, "the message", self._backend.limits)
        except Invalid:
            raise Refusal(413, "The message is too long. Send a shorter one.") from None
        if stored := _stored(message, chat):
            if stored.text.strip() != message.text.strip():
                raise Refusal(409, "A message that was sent cannot be changed. Send a new one.")
        elif any(turn.status == "held" for turn in chat.turns):
            raise Refusal(409, _HELD)

    def _decide(self, visit: Visit, post: Post, chat: Chat) -> None:
        """What does not name an open confirmation of this chat is skipped, as is what is late."""
        by, calls = visit.actor, chat.calls
        if post.withdraw and (review := chat.reviews.get(post.withdraw)):
            with suppress(Conflict):
                self._served.application.withdraw_review(review.id, by)
        asked = {call.confirmation.id: id for id, call in calls.items() if call.confirmation}
        for answer in post.answers:
            if call := asked.pop(answer.id, None):
                with suppress(Conflict):
                    self._confirm(chat.reviews[call], answer, by)

    def _confirm(self, review: Review, answer: Answer, by: Actor) -> None:
        try:
            self._served.application.decide(
                review.id,
                "approve" if answer.approved else "reject",
                by,
                args=answer.args if answer.approved else None,
                comment=answer.reason,
                digest=review.digest,
            )
        except Denied:
            why = "That change is not allowed. Change it again, or decline."
            raise UnfitAnswer(answer.id, why) from None
        except Invalid as error:
            faults = "".join(f" {at or 'Its arguments'}: {e}." for at, e in error.fields.items())
            raise UnfitAnswer(answer.id, f"That answer does not fit the call.{faults}") from None

    async def _answer(
        self, visit: Visit, message: Message | None, chat: Chat, reply: Reply, paused: list[str]
    ) -> None:
        outcome: Chat | Failure = Failure(f"{view.NO_ANSWER} Try again.")
        lock = self._locks.setdefault(visit.conversation, asyncio.Lock())
        try:
            was_queued = self._queued[visit.conversation] > 1
            async with lock:
                if was_queued:
                    chat = await self.read(visit)
                outcome = await self._take_turns(visit, message, chat, reply)
        except Refusal as refusal:
            outcome = Failure(refusal.detail)
        except (Exception, Paused) as error:
            is_ours = isinstance(error, SignoffError) and error.__cause__ is None
            log.warning("A turn of %r failed: %s", visit.conversation, error, exc_info=not is_ours)
        finally:
            self._queued -= Counter([visit.conversation])
            self._stop_streaming(paused)
            reply.end(outcome)

    async def _take_turns(
        self, visit: Visit, message: Message | None, chat: Chat, reply: Reply
    ) -> Chat:
        """Resume what is due, then send the message, and return the chat once it is at rest."""
        entered: Counter[str] = Counter()
        handover = _HANDOVER
        while True:
            stored = _stored(message, chat) if message else None
            own = self._turn_id(visit, message) if message else None
            # A message that is posted again retries its turn, if that failed.
            retried = stored.turn if stored else own
            reply.turns.update(filter(None, [retried]))
            turn = next(
                (
                    each.id
                    for each in chat.turns
                    if each.due or (each.id == retried and each.status == "failed")
                    if not (each.busy or (each.status == "failed" and entered[each.id]))
                ),
                None,
            )
            is_unsent = message and not stored and all(each.id != own for each in chat.turns)
            if any(each.busy for each in chat.turns):
                await self._wait(chat)
            elif turn:
                await self._enter(visit, chat, reply, entered, turn)
            elif left := next((each.id for each in chat.turns if each.status == "running"), None):
                if not await self._wait(chat):
                    await self._enter(visit, chat, reply, entered, left)
            elif message and own and is_unsent:
                self._check_message(message, chat)
                await self._answer_on_server(visit, chat, own, message)
                await self._enter(visit, chat, reply, entered, own, message)
            elif handover and any(
                each.scheduled and each.id in reply.turns and not entered[each.id]
                for each in chat.turns
            ):
                handover -= 1
                await self._wait(chat)
            elif any(each.answer_for_requester and each.id in reply.turns for each in chat.turns):
                log.error(_ANSWER_RULE, visit.conversation)
                raise Refusal(500, view.CANNOT_CONFIRM)
            else:
                return chat
            chat = await self.read(visit)

    async def _answer_on_server(self, visit: Visit, chat: Chat, id: str, message: Message) -> None:
        """An agent takes a message as its question's answer, but on a server its token may not."""
        if not (self._backend.local or message.images) and (asked := chat.open_question):
            answer = self._served.application.answer_review_with_message
            await AWAITING.do(answer, chat.reviews[asked.id].id, id, message.text, visit.actor)

    async def _wait(self, chat: Chat) -> bool:
        # Not `Background.wait`: a message that waits for its turn outlasts the followers.
        with self._backend.watch(*chat.watches) as waiter:
            return await waiter.wait_async(_PATIENCE)

    async def _enter(
        self,
        visit: Visit,
        chat: Chat,
        reply: Reply,
        entered: Counter[str],
        turn: str,
        message: Message | None = None,
    ) -> None:
        """Begin or resume a turn, and pass on what happens in it."""
        if entered[turn]:
            await asyncio.sleep(0.05 * entered[turn])
        entered[turn] += 1
        reply.catch_up(chat)
        reply.turns.add(turn)
        if entered[turn] > _MAX_ATTEMPTS:
            raise Conflict(f"Run {turn!r} could not be entered in {_MAX_ATTEMPTS} attempts.")
        events = self._start(visit, turn, message) if message else self._agent.astream(id=turn)
        # A message that answers a question resumes the turn that asked it.
        known = {each.id for each in chat.turns}
        try:
            async for event in events:
                if event.type == "text" and event.text:
                    reply.add_piece(event.run_id if event.run_id in known else turn, event.text)
                elif event.run_id and event.step:
                    call = ids.call(event.run_id, event.step)
                    reply.add_call(await self.read(visit), call, event.type == "result")
        except (Unconfirmed, Cancelled):
            pass  # Staff kept the answer back or ended the turn, which the chat now shows.
        except (Conflict, Forbidden):
            # Another process came first. If it served a stranger, this reading refuses the post.
            now = await self.read(visit)
            if not now.is_working and now.turns == chat.turns:
                raise

    def _start(self, visit: Visit, turn: str, message: Message) -> AsyncIterator[StreamEvent]:
        given: dict[str, Any] = {"images": message.images, "instructions": visit.asker.instructions}
        return self._agent.astream(
            message.text,
            id=turn,
            conversation=visit.conversation,
            requested_by=visit.asker.name,
            context=visit.asker.context,
            **{name: value for name, value in given.items() if value},
        )

    def _stop_streaming(self, turns: list[str]) -> None:
        for turn in turns:
            self.background.streaming.remove(turn)


def _with_checked_ids(post: Post, chat: Chat) -> Post:
    """A call and its confirmation have different ids, which a page can easily mix up."""
    calls = chat.calls
    if any(answer.id in calls for answer in post.answers):
        raise Refusal(400, "An answer needs the id of the confirmation, and not that of its call.")
    if post.withdraw is None or post.withdraw in calls:
        return post
    if (call := ids.call_of(post.withdraw)) not in calls:
        raise Refusal(400, "`withdraw` names no call of this conversation. Give its `toolCallId`.")
    return replace(post, withdraw=call)


def _stored(message: Message, chat: Chat) -> UserMessage | None:
    known = message.id, ids.message(message.id)
    said = (item for item in chat.items if isinstance(item, UserMessage))
    return next((each for each in said if each.id in known), None)
