"""AG-UI 1.0. It needs the `chat` extra."""

import json
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Iterator
from dataclasses import replace
from typing import Any

from ag_ui import core
from ag_ui.encoder import EventEncoder
from pydantic import BaseModel, ConfigDict, StrictBool, ValidationError

from signoff._chat import http, ids, keys, posts
from signoff._chat.posts import Answer, Post, Refusal, UnfitAnswer
from signoff._chat.replies import Failure, Piece, Reply
from signoff._chat.view import Chat, Confirmation, ShownCall, Text, UserMessage
from signoff._core import model_text, values

Body = core.RunAgentInput

_encoder = EventEncoder()


class _Props(BaseModel):
    model_config = ConfigDict(extra="allow")

    wait: StrictBool = False
    withdraw: str | None = None


class Run:
    """One request, which AG-UI calls a run. It keeps little of its body, as it may wait long."""

    def __init__(self, body: Body) -> None:
        given = body.forwarded_props
        try:
            props = _Props.model_validate(given if isinstance(given, dict) else {})
        except ValidationError as error:
            raise http.malformed(error, "`forwardedProps`") from None
        keys.check_others(body.model_extra, "The request", "resume", "wait", "withdraw")
        keys.check_others(props.model_extra, "`forwardedProps`", "wait", "withdraw")
        # CopilotKit adds a tool message for each answer, also after words that it has not sent yet.
        last = next((each for each in reversed(body.messages) if each.role != "tool"), None)
        message = _message(last) if isinstance(last, core.UserMessage) else None
        # The client sends nothing until it has covered every interrupt. So where it has something
        # else to say, `cancelled` is how it leaves a confirmation for later, unless it has also
        # given the call a result.
        says_more = message or props.wait or props.withdraw
        closed = {each.tool_call_id for each in body.messages if isinstance(each, core.ToolMessage)}
        answers = [
            _answer(entry)
            for entry in body.resume or ()
            if entry.status == "resolved"
            or not says_more
            or ids.call_of(entry.interrupt_id) in closed
        ]
        self.post = Post(body.thread_id, message, answers, props.withdraw)
        self.waits = props.wait and not (answers or props.withdraw)
        self._ids: dict[str, Any] = {"thread_id": body.thread_id, "run_id": body.run_id}
        self._shown = [each.id for each in body.messages]
        self._mark = _mark(body.messages)
        self._text: str | None = None
        self._faults: dict[str, str] = {}

    def ask_again(self, unfit: UnfitAnswer) -> None:
        """Drop an answer, and say why in its interrupt. An error would freeze CopilotKit's card."""
        self._faults[unfit.id] = unfit.detail
        self.post = replace(self.post, answers=[e for e in self.post.answers if e.id != unfit.id])

    def is_news(self, chat: Chat) -> bool:
        return _mark(_messages(chat)) != self._mark

    async def stream(self, reply: Reply) -> AsyncIterator[str]:
        yield self._started()
        async for update in reply.updates():
            if isinstance(update, Piece):
                yield _encode(self._piece(update.id, update.text))
            elif isinstance(update, Text):
                if update.id not in self._shown:
                    yield _encode([*self._piece(update.id, update.text), *self._end_text()])
            elif isinstance(update, ShownCall):
                yield _encode([*self._end_text(), *self._call(update)])
            elif isinstance(update, Failure):
                yield _encode([*self._end_text(), core.RunErrorEvent(message=update.text)])
            else:
                yield _encode([*self._end_text(), *self._finish(update)])

    async def wait(self, follow: Callable[[], Awaitable[Chat | Failure]]) -> AsyncIterator[str]:
        yield self._started()
        end = await follow()
        yield _encode(
            self._finish(end) if isinstance(end, Chat) else [core.RunErrorEvent(message=end.text)]
        )

    def _started(self) -> str:
        return _encode([core.RunStartedEvent(**self._ids, protocol_version=core.PROTOCOL_VERSION)])

    def _piece(self, id: str, text: str) -> Iterator[core.BaseEvent]:
        if id != self._text:
            yield from self._end_text()
            self._text = id
            self._shown.append(id)
            yield core.TextMessageStartEvent(message_id=id, role="assistant")
        yield core.TextMessageContentEvent(message_id=id, delta=text)

    def _end_text(self) -> Iterator[core.BaseEvent]:
        if self._text:
            yield core.TextMessageEndEvent(message_id=self._text)
        self._text = None

    def _call(self, call: ShownCall) -> Iterator[core.BaseEvent]:
        """A call that the client has gets only its result. The snapshot brings edited arguments."""
        id = call.id
        if id not in self._shown:
            self._shown.append(id)
            yield core.ToolCallStartEvent(
                tool_call_id=id, tool_call_name=call.tool, parent_message_id=id
            )
            yield core.ToolCallArgsEvent(tool_call_id=id, delta=_json(call.args))
            yield core.ToolCallEndEvent(tool_call_id=id)
        if result := _result(call):
            if result.id not in self._shown:
                self._shown.insert(self._shown.index(id) + 1, result.id)
            yield core.ToolCallResultEvent(
                message_id=result.id, tool_call_id=id, content=result.content, role="tool"
            )

    def _finish(self, chat: Chat) -> Iterator[core.BaseEvent]:
        messages = _messages(chat)
        order = [each.id for each in messages if each.role != "tool"]
        wanted = set(order)
        kept = [id for id in self._shown if id in wanted]
        # A snapshot leaves the client's messages in their order, and adds the new ones at the end.
        if kept != order[: len(kept)]:
            yield core.MessagesSnapshotEvent(messages=[])
        yield core.MessagesSnapshotEvent(messages=messages)
        about = {"waiting": chat.is_waiting}
        asked = [
            _interrupt(call, call.confirmation, self._faults.get(call.confirmation.id), about)
            for call in chat.calls.values()
            if call.confirmation
        ]
        if asked:
            outcome = core.RunFinishedInterruptOutcome(interrupts=asked)
            yield core.RunFinishedEvent(**self._ids, outcome=outcome)
        else:
            success = core.RunFinishedSuccessOutcome()
            yield core.RunFinishedEvent(**self._ids, outcome=success, result=about)


def _message(given: core.UserMessage) -> posts.Message:
    if isinstance(given.content, str):
        return posts.message(given.id, [given.content], [])
    texts, images = [], []
    for part in given.content:
        if isinstance(part, core.TextPart):
            texts.append(part.text)
        elif not isinstance(part, core.ImagePart):
            raise posts.unusable_file()
        elif isinstance(source := part.source, core.DataSource):
            images.append(f"data:{source.mime_type};base64,{source.value}")
        else:
            images.append(source.value)
    return posts.message(given.id, texts, images)


def _answer(entry: core.ResumeEntry) -> Answer:
    for key in entry.model_extra or ():
        unknown = f"A `resume` entry cannot have the key `{values.shorten(key, 50)}`."
        raise Refusal(400, f"{unknown} Put the whole answer in its `payload`.")
    keys.check_others(entry.metadata, "A `resume` entry's `metadata`")
    if entry.status != "resolved":
        return Answer(entry.interrupt_id, approved=False)
    try:
        # CopilotKit's `useHumanInTheLoop` sends its answer as a tool's result, which is JSON text.
        if isinstance(entry.payload, str):
            given = keys.GivenAnswer.model_validate_json(entry.payload)
        else:
            given = keys.GivenAnswer.model_validate(entry.payload)
    except ValidationError as error:
        raise http.malformed(error, 'A resume\'s payload, such as `{"approved": true}`,') from None
    return given.to(entry.interrupt_id)


def _messages(chat: Chat) -> list[Any]:
    found: list[Any] = []
    for item in chat.items:
        if isinstance(item, UserMessage):
            found.append(core.UserMessage(id=item.id, content=_content(item)))
        elif isinstance(item, Text):
            found.append(core.AssistantMessage(id=item.id, content=item.text))
        else:
            function = core.FunctionCall(name=item.tool, arguments=_json(item.args))
            calls = [core.ToolCall(id=item.id, function=function)]
            found.append(core.AssistantMessage(id=item.id, tool_calls=calls))
            found += filter(None, [_result(item)])
    return found


def _content(message: UserMessage) -> Any:
    if not message.images:
        return message.text
    images = [core.ImagePart(source=_source(url)) for url in message.images]
    return [core.TextPart(text=message.text)] * bool(message.text) + images


def _source(url: str) -> core.DataSource | core.UrlSource:
    kind, is_data, data = url.removeprefix("data:").partition(";base64,")
    return core.DataSource(value=data, mime_type=kind) if is_data else core.UrlSource(value=url)


def _result(call: ShownCall) -> core.ToolMessage | None:
    """A wait for staff has a result too, or the client would take the call for its own to run."""
    if call.status in ("confirm", "running"):
        return None
    content = _json({"status": call.status, "message": call.sentence})
    if call.status == "done" and call.result is not None:
        content = model_text.as_text(call.result)
    return core.ToolMessage(id=f"{call.id}:result", tool_call_id=call.id, content=content)


def _interrupt(
    call: ShownCall, asked: Confirmation, fault: str | None, about: dict[str, Any]
) -> core.Interrupt:
    edit = dict(asked.parameters or {"type": "object"})
    schema: dict[str, Any] = {"$defs": edit.pop("$defs")} if "$defs" in edit else {}
    fields = {"approved": {"type": "boolean"}, "editedArgs": edit, "reason": {"type": "string"}}
    return core.Interrupt(
        id=asked.id,
        reason="tool_call",
        message=fault or f"Confirm {asked.title or call.tool}?",
        tool_call_id=call.id,
        response_schema=schema | {"type": "object", "properties": fields, "required": ["approved"]},
        expires_at=asked.expires_at.isoformat() if asked.expires_at else None,
        metadata=about | ({"error": fault} if fault else {}),
    )


def _mark(messages: Iterable[Any]) -> str:
    """Tells whether a client is up to date: it has these messages, and these results."""
    states = [
        (each.id, str(each.content) if each.role == "tool" else "")
        for each in messages
        if each.role in ("user", "assistant", "tool")
    ]
    return values.fingerprint(sorted(states))


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def _encode(events: Iterable[core.BaseEvent]) -> str:
    return "".join(map(_encoder.encode, events))
