"""Detecting a model's reply that was cut off, filtered or refused."""

from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel

from signoff._core import values
from signoff._core.finish_reasons import REFUSED, TOO_LONG, WHOLE
from signoff._core.history import Failure

_REFUSING_STATUSES = (400, 403, 413, 422, 451)


class StepLimit(Exception):
    """The run is left failed, and can be resumed."""


class IncompleteReply(StepLimit):
    """Nothing in it is used. As at the step limit, the run is left failed and can be resumed."""

    def __init__(self, what: str, remedy: str = "") -> None:
        super().__init__(
            f"{what}, so nothing in it was used. {remedy or 'Resume the run to retry.'}"
        )
        self.what = what


class FilteredReply(IncompleteReply):
    """The provider stopped the reply because of the conversation's content."""


def is_refusal(error: BaseException) -> bool:
    """Whether a provider turned down the request itself, so that sending it again is no use."""
    return getattr(error, "status_code", None) in _REFUSING_STATUSES


def failure(error: Exception) -> Failure:
    if is_refusal(error) or isinstance(error, FilteredReply):
        return "refused"
    return "incomplete" if isinstance(error, IncompleteReply) else "error"


def whole_message(given: Any, most_tokens: object) -> Any:
    """The message of a completion, or of one choice, or a bare message. Raises if it is partial."""
    if isinstance(given, BaseModel):
        given = given.model_dump(mode="json", warnings=False)
    if not isinstance(given, Mapping):
        return given
    choice: Any = given
    if "choices" in given:
        choices = given["choices"]
        choice = choices[0] if isinstance(choices, list) and choices else None
    if not isinstance(choice, Mapping):
        raise IncompleteReply(f"The provider's answer held no reply{_error_detail(given)}")
    if choice.get("error"):
        raise IncompleteReply(
            f"The provider failed during the model's reply{_error_detail(choice)}"
        )
    message = choice.get("message", None if "choices" in given else choice) or {}
    reason = str(choice.get("finish_reason") or "stop").lower()
    # A router may report any reply with a call in it as whole, beside the model's own reason.
    if (native := str(choice.get("native_finish_reason")).lower()) in TOO_LONG | REFUSED:
        reason = native
    calls = isinstance(message, Mapping) and message.get("tool_calls")
    if reason in TOO_LONG or (calls and _reached_token_limit(given.get("usage"), most_tokens)):
        raise IncompleteReply(
            "The model's reply was cut off at its limit of tokens",
            "Raise that limit, say with `model_options`, and resume the run.",
        )
    if reason in REFUSED or (calls and message.get("refusal")):
        why = reason if reason in REFUSED else "refusal"
        raise FilteredReply(f"The provider stopped the model's reply ({why})")
    if reason not in WHOLE:  # Servers keep inventing reasons to stop early.
        raise IncompleteReply(f"The model's reply ended early ({values.shorten(reason, 100)})")
    if reason in ("tool_calls", "tool_call", "tool_use", "function_call") and not calls:
        raise IncompleteReply("The model's reply was to hold a call, and held none")
    if choice is not given and not choice.get("finish_reason") and _lacks_arguments(calls):
        raise IncompleteReply("The model's reply broke off before the arguments of a call")
    if isinstance(message, Mapping):
        return {name: value for name, value in message.items() if name != "finish_reason"}
    return message


def _reached_token_limit(usage: Any, most: object) -> bool:
    """vLLM gives the reason `tool_calls` to a reply that ran into the limit after a call."""
    used = usage.get("completion_tokens") if isinstance(usage, Mapping) else None
    return isinstance(used, int) and isinstance(most, int) and used == most


def _lacks_arguments(calls: Any) -> bool:
    """Whether the last call has no arguments, which is how a gateway reports a broken stream."""
    match calls:
        case [*_, {"function": {**function}}]:
            return function.get("arguments") in (None, "")
    return False


def _error_detail(holder: Mapping[str, Any]) -> str:
    error = holder.get("error")
    words = error.get("message") if isinstance(error, Mapping) else error
    return f" ({values.shorten(str(words), 300)})" if words else ""
