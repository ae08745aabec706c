"""The reasons that model providers give for the end of a reply."""

from collections.abc import Mapping

WHOLE = {
    *("stop", "tool_calls", "function_call"),  # OpenAI's
    *("end_turn", "stop_sequence", "tool_use", "tool_call", "eos", "eos_token"),
    *("end", "normal", "complete", "completed", "finished"),
}
TOO_LONG = {"length", "model_length", "max_tokens", "max_output_tokens"}
REFUSED = {
    *("content_filter", "content_filtered", "guardrail_intervened", "refusal", "sensitive"),
    *("safety", "recitation", "blocklist", "prohibited_content", "spii"),
    "model_context_window_exceeded",
}
_BROKEN = {"error", "incomplete", "insufficient_system_resource", "malformed_function_call"}
_FIELDS = ("finish_reason", "native_finish_reason", "stop_reason", "stopReason", "done_reason")


def is_cut(about: object) -> bool:
    """Whether a reply is known to be incomplete. `about` is its finish reason, or its metadata."""
    if not isinstance(about, Mapping):
        return str(getattr(about, "name", about)).lower() in TOO_LONG | REFUSED | _BROKEN
    choices = about.get("choices")
    inner = choices[:1] if isinstance(choices, list) else []
    return any(map(is_cut, [*map(about.get, (*_FIELDS, "status")), *inner]))
