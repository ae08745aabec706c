"""Converts Pydantic AI's messages for the store, for reviewers and for the next turn."""

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from typing import Any

from pydantic_ai.messages import (
    ModelMessage,
    ModelMessagesTypeAdapter,
    ModelRequest,
    ModelRequestPart,
    ModelResponse,
    ToolCallPart,
    ToolReturn,
    ToolReturnPart,
    UserPromptPart,
)

from signoff.adapters._pydantic_ai import results
from signoff.adapters._pydantic_ai.batch import Progress, identity, output_identity
from signoff.adapters._resumable import ResumableTurn
from signoff.adapters._values import NOTE, Message, chat_message

NO_PROMPT = object()
"""Stands for a missing prompt, since a sub-agent may be given only a history."""


def dump(messages: Iterable[ModelMessage]) -> str:
    return ModelMessagesTypeAdapter.dump_json(list(messages)).decode()


def load(stored: str | None) -> list[ModelMessage]:
    return ModelMessagesTypeAdapter.validate_json(stored or "[]")


def dump_prompt(prompt: Any) -> str:
    # The time is fixed, so that the same prompt is always stored as the same text.
    part = UserPromptPart(prompt, timestamp=datetime.fromtimestamp(0, UTC))
    return dump([ModelRequest([] if prompt is NO_PROMPT else [part])])


def load_prompt(stored: str | None) -> Any:
    parts = [part for request in load(stored) for part in request.parts]
    return next((part.content for part in parts if isinstance(part, UserPromptPart)), None)


def said(messages: Sequence[ModelMessage]) -> list[Message]:
    told: list[Message] = []
    for message in messages:
        if isinstance(message, ModelResponse):
            told.append(chat_message("assistant", message.text or "", message.thinking))
        elif not any(isinstance(part, ToolReturnPart) for part in message.parts):
            # In a request with results, a user part is a tool's `content`, so such a request is
            # skipped.
            prompts = [part for part in message.parts if isinstance(part, UserPromptPart)]
            told += [{"role": "user", "content": _words(part.content)} for part in prompts]
    return told


def _words(content: Any) -> str:
    parts = [content] if isinstance(content, str) else content
    texts = [getattr(each, "content", each) for each in parts]
    return "\n".join(each for each in texts if isinstance(each, str))


def after(earlier: ResumableTurn, notes: list[str]) -> str:
    """The history that follows a turn, with a result for each call that it left open."""
    history = load(earlier.state)
    parts: list[ModelRequestPart] = []
    if earlier.is_at_calls and isinstance(reply := history[-1], ModelResponse):
        parts = [part for call in reply.tool_calls for part in _outcome_so_far(earlier, call)]
        parts.sort(key=lambda part: not isinstance(part, ToolReturnPart))
        if not parts:  # The reply's text went to an output function.
            notes = [
                f"{NOTE}{earlier.outcome_so_far(output_identity(None, earlier.batch)).text}",
                *notes,
            ]
    return dump([*history, ModelRequest([*parts, *map(UserPromptPart, notes)])])


def _outcome_so_far(earlier: ResumableTurn, call: ToolCallPart) -> list[ModelRequestPart]:
    batch, finished = earlier.batch, Progress.of(earlier).finished
    forms = identity(call, batch, True), output_identity(call, batch), identity(call, batch, False)
    tool_call = next(
        (each for each in forms if each.key in finished or earlier.find(each)), forms[-1]
    )
    if tool_call.key in finished:  # Use the result as the application's hooks left it.
        result = results.unpack(finished[tool_call.key])
    else:
        outcome = earlier.outcome_so_far(tool_call, results.CODEC)
        result = results.with_notice(results.result_of(outcome), outcome.notice)
    name, id = call.tool_name, call.tool_call_id
    if isinstance(result, results.SIGNALS):
        told = getattr(result, "message", f"{name} has not run: the turn was interrupted.")
        return [ToolReturnPart(name, told, id, outcome="failed")]
    whole = result if isinstance(result, ToolReturn) else ToolReturn(result)
    part = ToolReturnPart(name, whole.return_value, id, metadata=whole.metadata)
    return [part, UserPromptPart(whole.content)] if whole.content else [part]
