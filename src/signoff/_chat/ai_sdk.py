"""The Vercel AI SDK's UI messages and their stream."""

import json
from collections import Counter
from collections.abc import AsyncIterator, Iterable, Iterator
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from signoff._chat import http, ids, keys, posts
from signoff._chat.posts import Post, Refusal
from signoff._chat.replies import Failure, Piece, Reply
from signoff._chat.view import Chat, Item, ShownCall, Text, UserMessage

Json = dict[str, Any]

HEADERS = {"x-vercel-ai-ui-message-stream": "v1"}
_DONE = "data: [DONE]\n\n"
_OPEN = ("confirm", "waiting", "running")


class _Approval(keys.GivenAnswer):
    id: str
    # The SDK copies these from a request to its answer.
    descriptor: Any = None
    requestReason: str | None = None
    isAutomatic: bool | None = None
    signature: str | None = None


class _Message(BaseModel):
    id: str | None = None
    role: Literal["system", "user", "assistant"]
    parts: list[Json] = []

    def strings(self, type: str, key: str) -> list[str]:
        found = (part.get(key) for part in self.parts if part.get("type") == type)
        return [each for each in found if isinstance(each, str)]


class Body(BaseModel):
    model_config = ConfigDict(extra="allow")

    id: str
    messages: list[_Message] = []
    message: _Message | None = None
    """In place of `messages`, as the SDK's guide to storing chats has it."""
    message_id: str | None = Field(None, alias="messageId")
    approvals: list[_Approval] = []
    withdraw: str | None = None

    @property
    def history(self) -> list[_Message]:
        return [self.message] if self.message else self.messages

    @property
    def continued(self) -> _Message | None:
        """The assistant's message to which the client adds this reply, if it begins no new one."""
        named = (each for each in self.history if each.id == self.message_id)
        found = next(named, self.history[-1] if self.history else None)
        return found if found and found.role == "assistant" else None

    def post(self) -> Post:
        keys.check_others(self.model_extra, "The request", "approvals", "withdraw")
        if not self.model_fields_set & {"messages", "message", "approvals", "withdraw"}:
            raise Refusal(
                400, "The request needs `messages`, `message`, `approvals` or `withdraw`."
            )
        parts = (part for each in self.history for part in each.parts)
        clicked = [part for part in parts if part.get("state") == "approval-responded"]
        for part in clicked:
            keys.check_others(part.keys() - {"approval"}, "A tool's part")
        try:
            given = [
                *self.approvals,
                *(_Approval.model_validate(e.get("approval")) for e in clicked),
            ]
        except ValidationError as error:
            raise http.malformed(error, "An approval") from None
        answers = [each.to(each.id) for each in given]
        message = None
        if self.history and (last := self.history[-1]).role == "user":
            if not last.parts:
                example = '[{"type": "text", "text": "Hello"}]'
                raise Refusal(400, f"The message needs `parts`, such as `{example}`.")
            texts, images = last.strings("text", "text"), last.strings("file", "url")
            message = posts.message(last.id, texts, images)
        return Post(self.id, message, answers, self.withdraw)


async def stream(body: Body, post: Post, reply: Reply) -> AsyncIterator[str]:
    """A post's reply is one message. The client raises on a chunk for a call that is not in it."""
    continued = body.continued
    id = continued.id if continued else post.message and _reply_id(ids.message(post.message.id))
    writer = _Writer(continued.parts if continued else [])
    texts = Counter(continued.strings("text", "text") if continued else ())
    yield _encode([{"type": "start", "messageId": id} if id else {"type": "start"}])
    has_left_out = False
    async for update in reply.updates():
        if (
            isinstance(update, Piece | Text | ShownCall)
            and update.turn in reply.other_turns
            and body.history
            and not writer.has(update.id)
        ):
            # It is a message of its own, which only `replay` can begin. Here it would show twice.
            has_left_out = True
            if isinstance(update, ShownCall) and update.id in reply.earlier:
                # The client adds a transient part to no message.
                yield _encode([_status(update) | {"transient": True}])
        elif isinstance(update, Piece):
            yield _encode(writer.piece(update.id, update.text))
        elif isinstance(update, Text):
            if texts[update.text] > 0 and update.id in reply.earlier:
                texts[update.text] -= 1
            else:
                yield _encode(writer.add(update))
        elif isinstance(update, ShownCall):
            is_new = update.id not in reply.earlier or update.turn == reply.repeated_turn
            if is_new or writer.has(update.id) or not body.history:
                yield _encode(writer.add(update))
        elif isinstance(update, Failure):
            yield _encode([*writer.end_text(), {"type": "error", "errorText": update.text}])
        else:
            yield _encode([*writer.end(update), _finish(update, has_more=has_left_out)])
    yield _DONE


async def replay(chat: Chat) -> AsyncIterator[str]:
    """The messages that may have changed. The client replaces those that it has, by their ids."""
    if chat.is_working:  # The tab's own post may be writing one of them.
        yield _encode([{"type": "finish", "finishReason": "other"}]) + _DONE
        return
    reviewed = {item.turn for item in chat.items if item.id in chat.reviews}
    replies = [(id, items) for id, items in _grouped(chat) if not isinstance(items[0], UserMessage)]
    changed = {len(replies) - 1}
    for place, (id, items) in enumerate(replies):
        if id.endswith(":late") or items[0].turn in reviewed:
            # The next one too: a post with a confirmation and a message got both answers in it.
            changed |= {place, place + 1}
    for place, (id, items) in enumerate(replies):
        if place in changed:
            writer = _Writer([])
            chunks = [chunk for item in items for chunk in writer.add(item)]
            yield _encode([{"type": "start", "messageId": id}, *chunks, *writer.end(chat)])
    yield _encode([_finish(chat, has_message=bool(replies))]) + _DONE


def history(chat: Chat) -> Json:
    messages = [_whole_message(id, items) for id, items in _grouped(chat)]
    return {"messages": messages, "waiting": chat.is_waiting, "cursor": chat.cursor}


class _Writer:
    """Writes the chunks of one assistant message, which may have some `parts` already."""

    def __init__(self, parts: list[Json]) -> None:
        self._text: str | None = None
        self._states = {
            id: part.get("state") for part in parts if isinstance(id := part.get("toolCallId"), str)
        }
        self._calls: dict[str, ShownCall] = {}
        self._held_back: dict[str, ShownCall] = {}

    def has(self, call: str) -> bool:
        return call in self._states or call in self._calls

    def piece(self, id: str, text: str) -> Iterator[Json]:
        if id != self._text:
            yield from self.end_text()
            self._text = id
            yield {"type": "text-start", "id": id}
        yield {"type": "text-delta", "id": id, "delta": text}

    def end_text(self) -> Iterator[Json]:
        if self._text:
            yield {"type": "text-end", "id": self._text}
        self._text = None

    def add(self, item: Item) -> Iterator[Json]:
        if isinstance(item, Text):
            yield from self.piece(item.id, item.text)
            yield from self.end_text()
            yield from _question(item)
        elif isinstance(item, ShownCall):
            yield from self.end_text()
            self._held_back.pop(item.id, None)
            if item.confirmation and not self.has(item.id):
                self._held_back[item.id] = item
            else:
                yield from self._call(item)

    def end(self, chat: Chat) -> Iterator[Json]:
        """New confirmations go last, in a step of their own.

        The SDK sends an answer by itself only once all the calls of the last step are answered or
        done, and a call that waits for staff is neither.
        """
        yield from self.end_text()
        stored = chat.calls
        for id, state in self._states.items():
            # A part that stayed `approval-responded` would be posted again and again.
            if id in stored and id not in self._calls:
                yield from self._call(stored[id])
            elif id not in stored and state == "approval-responded":
                yield {"type": "tool-output-error", "toolCallId": id, "errorText": "No such call."}
        if self._held_back and not any(call.confirmation for call in self._calls.values()):
            yield {"type": "start-step"}
        for call in self._held_back.values():
            yield from self._call(call)

    def _call(self, call: ShownCall) -> Iterator[Json]:
        before, id = self._calls.get(call.id), {"toolCallId": call.id}
        self._calls[call.id] = call
        # For a part in an earlier step, this chunk would add a second part. Such a call is past
        # its confirmation, so it is sent only where it is needed.
        is_new = before is None and call.id not in self._states
        was_asked = self._states.get(call.id)
        is_answered = was_asked in ("approval-requested", "approval-responded") and not before
        if is_new or is_answered or (before and (before.confirmation or before.args != call.args)):
            yield {"type": "tool-input-available", **_input(call), "toolName": call.tool}
        yield _status(call)
        if call.confirmation:
            yield {"type": "tool-approval-request", "approvalId": call.confirmation.id, **id}
        elif call.status == "done":
            yield {"type": "tool-output-available", "output": call.result, **id}
        elif call.status == "failed":
            yield {"type": "tool-output-error", "errorText": call.sentence, **id}
        elif call.status not in _OPEN:
            yield {"type": "tool-output-denied", **id}


def _grouped(chat: Chat) -> list[tuple[str, list[Item]]]:
    """Each message with its id. A reply is named after its user's message, as when it streamed."""
    groups: list[tuple[str, list[Item]]] = []
    for before, item in zip([None, *chat.items], chat.items, strict=False):
        if isinstance(item, UserMessage):
            groups.append((item.id, [item]))
        elif before is None or before.turn != item.turn:
            groups.append((f"{item.id}:late", [item]))
        elif isinstance(before, UserMessage):
            groups.append((_reply_id(before.id), [item]))
        else:
            groups[-1][1].append(item)
    return groups


def _reply_id(message: str) -> str:
    return f"{message}:reply"


def _whole_message(id: str, items: list[Item]) -> Json:
    parts: list[Json] = []
    last: list[Json] = []
    for item in items:
        if isinstance(item, UserMessage):
            parts += [{"type": "file", "mediaType": _media(e), "url": e} for e in item.images]
            parts += [{"type": "text", "text": item.text}] * bool(item.text)
            return {"id": id, "role": "user", "parts": parts}
        if isinstance(item, Text):
            parts += [{"type": "text", "text": item.text, "state": "done"}, *_question(item)]
        else:
            (last if item.confirmation else parts).extend([_tool_part(item), _status(item)])
    step = [{"type": "step-start"}] * bool(last)
    return {"id": id, "role": "assistant", "parts": parts + step + last}


def _media(url: str) -> str:
    return url[5:].partition(";")[0] if url.startswith("data:") else "image/*"


def _tool_part(call: ShownCall) -> Json:
    part = {"type": f"tool-{call.tool}", **_input(call)}
    if call.confirmation:
        return part | {"state": "approval-requested", "approval": {"id": call.confirmation.id}}
    if call.status in _OPEN:
        return part | {"state": "input-available"}
    if call.status == "done":
        return part | {"state": "output-available", "output": call.result}
    if call.status == "failed":
        return part | {"state": "output-error", "errorText": call.sentence}
    return part | {"state": "output-denied", "approval": {"id": call.id, "approved": False}}


def _input(call: ShownCall) -> Json:
    # Without `providerExecuted`, the client would take the call for one that it must run itself.
    return {"toolCallId": call.id, "input": call.args, "providerExecuted": True}


def _status(call: ShownCall) -> Json:
    data: Json = {"toolCallId": call.id, "tool": call.tool, "status": call.status}
    if asked := call.confirmation:
        data |= {"approvalId": asked.id, "title": asked.title, "parameters": asked.parameters}
    return {"type": "data-signoff", "id": call.id, "data": data | {"text": call.sentence}}


def _question(text: Text) -> Iterator[Json]:
    if asked := text.question:
        data = {"question": asked.text, "options": asked.options, "open": asked.is_open}
        yield {"type": "data-question", "id": text.id, "data": data}


def _finish(chat: Chat, has_message: bool = True, has_more: bool = False) -> Json:
    asks = any(call.confirmation for call in chat.calls.values())
    reason = "other" if chat.is_waiting or has_more else "tool-calls" if asks else "stop"
    about = {"messageMetadata": {"waiting": chat.is_waiting}} if has_message else {}
    return {"type": "finish", "finishReason": reason, **about}


def _encode(chunks: Iterable[Json]) -> str:
    return "".join(f"data: {json.dumps(chunk, separators=(',', ':'))}\n\n" for chunk in chunks)
