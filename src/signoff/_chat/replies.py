"""The reply to one post, as updates that a translator puts in its protocol's words."""

import asyncio
from collections.abc import AsyncIterator, Collection
from dataclasses import dataclass, replace

from signoff._chat import ids
from signoff._chat.view import Chat, Item, ShownCall, Text, UserMessage


@dataclass(frozen=True)
class Piece:
    """A part of a text that the model is still writing."""

    id: str
    turn: str
    text: str


@dataclass(frozen=True)
class Failure:
    text: str


Update = Piece | Text | ShownCall | Chat | Failure
"""The last is the `Chat` as it then stands, or a `Failure`."""


class Reply:
    """Sends each text once, as pieces or from the store, and each call whenever it has changed."""

    def __init__(self, before: Chat, repeated: UserMessage | None, calls: Collection[str]) -> None:
        """The browser is taken to have `before`, except for what came of the things that it posts.

        Those are a `repeated` message, and the `calls` that it answers or withdraws.
        """
        self.earlier = {item.id for item in before.items}
        self.repeated_turn = repeated.turn if repeated else None
        self.turns: set[str] = set()
        """The turns that this reply is about. Another post's turn has a reply of its own."""
        self._updates: asyncio.Queue[Update] = asyncio.Queue()
        self._sent: dict[str, Item] = {}
        self._writing: str | None = None
        self._streamed_turns: set[str] = set()
        self._pieces: set[str] = set()
        for item in before.items:
            if item is repeated or item.id in calls:
                self.turns.add(item.turn)
            if item.turn not in self.turns:
                self._sent[item.id] = item
        asking = {before.open_question.turn} if before.open_question else set()
        self.other_turns = {turn.id for turn in before.turns} - self.turns - asking
        """Earlier turns that the post is not about. One may go on meanwhile, if staff decide."""

    async def updates(self) -> AsyncIterator[Update]:
        while True:
            yield (update := await self._updates.get())
            if isinstance(update, Chat | Failure):
                return

    def add_piece(self, turn: str, text: str) -> None:
        if self._writing is None:
            place = 0
            while (id := ids.text(turn, place)) in self._sent or id in self._pieces:
                place += 1
            self._writing = id
            self._pieces.add(id)
            self._streamed_turns.add(turn)
            self.turns.add(turn)
        self._updates.put_nowait(Piece(self._writing, turn, text))

    def add_call(self, chat: Chat, id: str, has_result: bool) -> None:
        """The store may be ahead of a turn's stream, so only this call is taken from it."""
        self._writing = None
        if not (call := chat.calls.get(id)):
            return
        if call.status == "done" and not has_result and self._sent.get(id) != call:
            call = replace(call, status="running", result=None)
        self._send(call)

    def catch_up(self, chat: Chat, is_last: bool = False) -> None:
        self._writing = None
        for item in chat.items:
            if item.id == ids.notice(item.turn) and not is_last:  # The turn may be tried again.
                continue
            if isinstance(item, UserMessage) or not (
                item.turn in self.turns or item.id in self._sent
            ):
                continue
            if item.turn in self._streamed_turns and ids.is_text(item.id, item.turn):
                self._sent[item.id] = item
            elif isinstance(item, ShownCall) or item.id not in self._sent:
                self._send(item)
        self._streamed_turns.clear()

    def end(self, outcome: Chat | Failure) -> None:
        if isinstance(outcome, Chat):
            self.catch_up(outcome, is_last=True)
        self._updates.put_nowait(outcome)

    def _send(self, item: Text | ShownCall) -> None:
        if self._sent.get(item.id) != item:
            self._sent[item.id] = item
            self._updates.put_nowait(item)
