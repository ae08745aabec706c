"""Keeping a long history short: choosing where to cut it, and summarising the older part."""

import logging
from collections.abc import Sequence

from signoff._agent import prompts, replies
from signoff._agent.models import Model
from signoff._core import images, model_text, values
from signoff._core.history import Segment
from signoff._core.records import Message
from signoff._executor.modes import Mode

log = logging.getLogger("signoff")

_DIGEST_LENGTH, _LINE_LENGTH, _SUMMARY_LENGTH = 3000, 200, 20_000
_PERSON = "- A person"
_REQUEST = (
    "Summarise the conversation so far for your own later use, as it will be taken away. Keep what "
    "was asked, the facts and ids that you learned, what was done, and what people decided."
)


def cut(segments: Sequence[Segment], window: int) -> int:
    """How many segments to summarise. Half the window is kept, so that summaries are few."""
    sizes = [len(segment.messages) for segment in segments]
    if sum(sizes) <= window:
        return 0
    place, kept = len(sizes) - 1, sizes[-1]
    while place and kept + sizes[place - 1] <= window // 2:
        place -= 1
        kept += sizes[place]
    # The latest reply stays, whatever its size: the model has yet to see its results.
    replies = [index for index, each in enumerate(segments) if each.kind == "calls"]
    return min([place, *(index for index in replies[-1:] if _is_latest(segments, index))])


async def write(mode: Mode, model: Model | None, segments: Sequence[Segment]) -> str:
    """A summary is a step that reviewers can read, so it is made from a history with no secret."""
    if model is not None:
        request = {"role": "user", "content": model_text.from_signoff(_REQUEST)}
        try:
            if text := await model.text(mode, [*prompts.without_secrets(segments), request]):
                return values.shorten(text, _SUMMARY_LENGTH)
        except Exception as error:
            if not (isinstance(error, replies.IncompleteReply) or replies.is_refusal(error)):
                raise
            log.warning("The model wrote no whole summary (%s).", type(error).__name__)
    return digest(segments)


def digest(segments: Sequence[Segment]) -> str:
    """A summary made without a model, from the beginning of each message."""
    messages = prompts.without_secrets(
        [each.model_copy(update={"message": images.as_words(each.message)}) for each in segments]
    )
    if segments[0].kind != "summary":
        return _digest([], messages)
    return _digest(messages[0]["content"].splitlines()[1:], messages[1:])


def outline(segments: Sequence[Segment]) -> str:
    """A summary with none of the conversation's words, for a provider that refuses them."""
    calls = [call for each in segments for call in each.message.get("tool_calls", ())]
    tools = ", ".join(dict.fromkeys(call["function"]["name"] for call in calls))
    return (
        "It is left out, because the model's provider refused it. "
        + (f"You called {tools} in it. " if tools else "")
        + "Do not assume what was or was not done: look it up or ask."
    )


def _is_latest(segments: Sequence[Segment], index: int) -> bool:
    return not any(each.kind in ("answer", "request") for each in segments[index + 1 :])


def _digest(earlier: list[str], messages: list[Message]) -> str:
    """When the text is too long, what people said is the last to be dropped."""
    lines = list(dict.fromkeys([*earlier, *_lines(messages)]))
    while sum(map(len, lines)) > _DIGEST_LENGTH:
        lines.remove(next((each for each in lines if not each.startswith(_PERSON)), lines[0]))
    return "\n".join(lines)


def _lines(messages: list[Message]) -> list[str]:
    lines: list[str] = []
    calls: dict[str, Message] = {}
    for message in messages:
        said = _brief(message["content"] or "")
        if message["role"] == "user":
            lines.append(f"{_PERSON} said: {said}")
        elif message["role"] == "tool":
            call = calls[message["tool_call_id"]]
            lines.append(f"- You called {call['name']} with {_brief(call['arguments'])}: {said}")
        elif "tool_calls" in message:
            calls = {call["id"]: call["function"] for call in message["tool_calls"]}
        else:
            lines.append(f"- You answered: {said}")
    return lines


def _brief(text: str) -> str:
    return values.shorten(" ".join(text[: _LINE_LENGTH * 4].split()), _LINE_LENGTH)
