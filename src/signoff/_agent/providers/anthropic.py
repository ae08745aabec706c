"""`anthropic:` models, through the Messages API."""

from collections.abc import Callable
from typing import Any

from signoff._agent.providers import anthropic_format
from signoff._agent.providers.pieces import OnText, Pieces, as_json, unended
from signoff._agent.providers.sdk import Json, Sdk
from signoff._core.errors import Invalid
from signoff._core.records import Message
from signoff._executor.modes import Mode

_MAX_TOKENS = 8192
"""The API has no default. This is for the reply itself, on top of any budget for thinking."""
_TOKENS_A_SECOND, _LEAST_TIMEOUT = 35, 600
_DELTAS = {
    "text_delta": "text",
    "thinking_delta": "thinking",
    "signature_delta": "signature",
    "input_json_delta": "partial_json",
}


class Anthropic(Sdk):
    package = "anthropic"

    def _request(self, messages: list[Message], tools: list[Json]) -> Json:
        options = self._options_for(tools)
        most: Any = options.setdefault(
            "max_tokens", _MAX_TOKENS + (options.get("thinking") or {}).get("budget_tokens", 0)
        )
        # With no timeout of ours, the SDK refuses a high `max_tokens` unless it streams.
        options.setdefault("timeout", max(_LEAST_TIMEOUT, most / _TOKENS_A_SECOND))
        return {"model": self._name, **anthropic_format.request(messages, tools), **options}

    async def _send(self, mode: Mode, request: Json) -> Any:
        """A thinking block may be valid only after the very messages that led to it.

        Those change with a summary, with steering, and when a pending call gets its result.
        """
        try:
            return await super()._send(mode, request)
        except Exception as error:
            if getattr(error, "status_code", None) != 400 or not _is_about_a_block(str(error)):
                raise
        request = {name: value for name, value in request.items() if name != "thinking"}
        messages = anthropic_format.without_thinking(request["messages"])
        return await super()._send(mode, request | {"messages": messages})

    def _completion(self, response: Any) -> Any:
        message = as_json(response)
        return anthropic_format.completion(message.get("content") or [], message.get("stop_reason"))

    def _pieces(self, on_text: OnText) -> Pieces:
        return _Events(on_text)

    def _connect(self, sdk: Any, is_async: bool) -> tuple[Any, Callable[..., Any]]:
        no_key = f"The model anthropic:{self._name} cannot be reached. Set ANTHROPIC_API_KEY."
        try:
            client = sdk.AsyncAnthropic() if is_async else sdk.Anthropic()
        except sdk.AnthropicError as error:
            raise Invalid(f"{no_key} {error}") from None
        if not (client.api_key or client.auth_token or client.credentials):
            raise Invalid(no_key)
        return client, client.messages.create


def _is_about_a_block(error: str) -> bool:
    """An error in the option `thinking` itself names no message, and is the user's to mend."""
    return "thinking" in error and "messages." in error


class _Events(Pieces):
    """The SDK's own helper completes half a call's JSON, so a cut-off call would look whole."""

    def __init__(self, on_text: OnText) -> None:
        super().__init__(on_text)
        self._blocks: dict[int, Json] = {}
        self._stop_reason: str | None = None

    def add(self, piece: Any) -> None:
        if piece["type"] == "content_block_start":
            self._blocks[piece["index"]] = piece["content_block"]
            self._say(piece["content_block"].get("text"))
        elif piece["type"] == "content_block_delta":
            block, delta = self._blocks[piece["index"]], piece["delta"]
            if field := _DELTAS.get(delta["type"]):
                block[field] = (block.get(field) or "") + delta[field]
                self._say(delta.get("text"))
        elif piece["type"] == "message_delta":
            self._stop_reason = piece["delta"].get("stop_reason") or self._stop_reason

    def completion(self) -> Any:
        if not self._stop_reason:
            raise unended()
        return anthropic_format.completion(list(self._blocks.values()), self._stop_reason)
