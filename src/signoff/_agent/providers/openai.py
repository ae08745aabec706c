"""`openai:` models, on any server that speaks OpenAI's chat completions."""

from collections.abc import Callable
from typing import Any

from signoff._agent.providers.anthropic_format import BLOCKS
from signoff._agent.providers.pieces import Chunks, OnText, Pieces
from signoff._agent.providers.sdk import Json, Sdk
from signoff._core.errors import Invalid
from signoff._core.records import Message


class OpenAI(Sdk):
    package = "openai"

    def _request(self, messages: list[Message], tools: list[Json]) -> Json:
        offered = {"tools": tools} if tools else {}  # Servers refuse an empty list.
        sent = [_without_anthropic_fields(message) for message in messages]
        return {"model": self._name, "messages": sent, **offered, **self._options_for(tools)}

    def _streamed(self, request: Json) -> Json:
        # Usage tells whether a reply ran into its limit. Some servers refuse to be asked for it.
        has_limit = request.keys() & {"max_tokens", "max_completion_tokens"}
        usage = {"stream_options": {"include_usage": True}} if has_limit else {}
        return usage | super()._streamed(request)

    def _pieces(self, on_text: OnText) -> Pieces:
        return Chunks(on_text)

    def _connect(self, sdk: Any, is_async: bool) -> tuple[Any, Callable[..., Any]]:
        try:
            client = sdk.AsyncOpenAI() if is_async else sdk.OpenAI()
        except sdk.OpenAIError as error:
            raise Invalid(
                f"The model openai:{self._name} cannot be reached. Set OPENAI_API_KEY, and "
                f"OPENAI_BASE_URL for a server other than OpenAI's. {error}"
            ) from None
        return client, client.chat.completions.create


def _without_anthropic_fields(message: Message) -> Message:
    """A conversation may have begun with the other provider."""
    if BLOCKS not in message:
        return message
    return {name: message[name] for name in ("role", "content", "tool_calls") if name in message}
