"""Reads the calls in a JSON Lines file of conversations, for a simulation."""

import json
import os
from collections.abc import Iterator
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ValidationError

from signoff._core import text_files, values
from signoff._core.calls import FINAL_ANSWER, ToolSpec
from signoff._core.errors import Invalid
from signoff._policy.dry_run import PastCall, PastRun
from signoff._policy.fields import Keyword
from signoff._policy.messages import Call, Message, OrNone, Result, text

LONGEST_LINE = 20_000_000

_FORM = 'Each line must be one conversation, such as {"messages": [{"role": "user", …}, …]}.'


class _Label(BaseModel):
    """A reviewer's verdict on a call. Real logs reuse call ids, so it also names the message."""

    message_index: int
    call_id: str | int | None = None
    verdict: Annotated[Literal["approve", "edit", "reject"], Keyword]


class _Conversation(BaseModel):
    id: str | int | None = None
    agent: str | None = None
    context: dict[str, Any] | None = None
    messages: list[Message]
    reviews: Annotated[list[_Label], OrNone] = []


class Conversations:
    """Each line is played as one run, which is also its conversation."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self._path = path
        self.unreadable: list[str] = []
        """Where a call's arguments are not a JSON object. Such a call never reaches the gate."""

    def __iter__(self) -> Iterator[PastCall]:
        empty = True
        for number, line in self._lines():
            empty = False
            yield from self._calls(number, self._parse(number, line))
        if empty:
            raise Invalid(f"{self._path} is empty. {_FORM}")

    def _lines(self) -> Iterator[tuple[int, str]]:
        for number, line in enumerate(text_files.read_lines(self._path, LONGEST_LINE), 1):
            if len(line) == LONGEST_LINE:
                limit = f"the limit of {LONGEST_LINE / 1e6:g} MB"
                raise self._fault(number, f"this is over {limit} for a line")
            if line.strip():
                yield number, line

    def _parse(self, number: int, line: str) -> _Conversation:
        try:
            given = json.loads(line.lstrip("\ufeff"))  # Joined files keep their byte order marks.
        except (ValueError, RecursionError) as error:
            detail = getattr(error, "msg", "it is too deep, or holds too long a number")
            raise self._fault(number, f"this is not JSON ({detail})") from None
        if not isinstance(given, dict | list):
            raise self._fault(number, "this is not a conversation")
        try:
            shaped = {"messages": given} if isinstance(given, list) else given
            return _Conversation.model_validate(shaped)
        except ValidationError as failure:
            first = failure.errors()[0]
            place = ".".join(map(str, first["loc"]))
            words = "Input should be an object" if first["type"] == "model_type" else first["msg"]
            raise self._fault(number, f"`{place}` is wrong ({words})") from None

    def _calls(self, number: int, said: _Conversation) -> Iterator[PastCall]:
        id = f"line {number}"
        # A chat has a user, whom a rule may ask to confirm. A log does not give their name.
        run = PastRun(
            id=id,
            agent=said.agent,
            conversation=id,
            requested_by="user",
            context=said.context or {},
        )
        labels, step = list(said.reviews), 0
        for index, message in enumerate(said.messages):
            step += message.role not in ("tool", "function")
            if message.role != "assistant":
                continue
            place = f"line {number}, message {index + 1}"
            if message.has_other_calls:
                raise Invalid(
                    f"{self._path}, {place}: this holds a call in a form that Signoff cannot read. "
                    "Convert the log to OpenAI's, Anthropic's or LangChain's form."
                )
            replies = _replies(said.messages, index)
            shared: dict[str, Any] = {"run": run, "words": message.text, "place": place}
            for call in message.tool_calls:
                step += 1
                reply = _take(replies, id=call.id)
                label = _take(labels, message_index=index, call_id=call.id)
                if (args := _arguments(call)) is None:
                    self.unreadable.append(place)
                    continue
                yield PastCall(
                    step=step,
                    tool=ToolSpec(name=call.name),
                    args=args,
                    ran_with=args,
                    has_result=reply is not None,
                    result=reply and _result(text(reply.content)),
                    seed=ascii((said.id or number, step)),
                    wrong=label and label.verdict != "approve",
                    **shared,
                )
            if message.text and not message.tool_calls:
                seed, tool = ascii((said.id or number, step)), ToolSpec(name=FINAL_ANSWER)
                yield PastCall(
                    step=step, tool=tool, args={}, result=message.text, seed=seed, **shared
                )

    def _fault(self, number: int, text: str) -> Invalid:
        return Invalid(f"{self._path}, line {number}: {text}. {_FORM}")


def _replies(messages: list[Message], index: int) -> list[Result]:
    end = index + 1
    while end < len(messages) and messages[end].tool_calls:  # A batch, listed call by call.
        end += 1
    while end < len(messages) and messages[end].results:
        end += 1
    return [result for each in messages[index:end] for result in each.results]


def _take(items: list[Any], **wanted: Any) -> Any:
    """Remove and return the first item with these values. A field that is None matches any."""
    for index, item in enumerate(items):
        if all(getattr(item, name) in (value, None) for name, value in wanted.items()):
            return items.pop(index)
    return None


def _arguments(function: Call) -> values.Args | None:
    given = function.arguments or {}
    try:
        read = json.loads(given) if isinstance(given, str) else given
        return values.plain_args(read, function.name, values.Limits())
    except (ValueError, RecursionError, Invalid):
        return None


def _result(text: str) -> Any:
    try:
        return values.plain(json.loads(text), "the result", values.Limits(), "result")
    except (ValueError, RecursionError, Invalid):
        return text
