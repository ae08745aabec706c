"""Validating the arguments of an API request.

The Python client makes the same checks before it calls its back end, so the operations do not. The
server cannot trust a request to have come from that client, and so repeats them.
"""

from functools import lru_cache
from typing import Any, NotRequired

from pydantic import TypeAdapter, ValidationError
from typing_extensions import TypedDict

from signoff._core import clock, history, images, values
from signoff._core.calls import Lease, Proposal, RunOptions, ToolSpec, Watch
from signoff._core.errors import Invalid
from signoff._core.records import Record
from signoff._core.reviewing import Actor
from signoff._core.values import Limits
from signoff._executor.run_options import RunKeywords, check_run_options
from signoff._tools.tool import Tool, ToolOptions, share

_OUTPUTS = ("result", "native", "output", "input", "state", "message", "messages")
_NAMES = ("key", "token", "fingerprint", "within", "worker", "agents", "last_run", "result_type")


class _Function(TypedDict):
    name: str
    arguments: str


class _ToolCall(TypedDict):
    id: str
    function: _Function


class _Message(TypedDict):
    role: str
    content: Any
    tool_calls: NotRequired[list[_ToolCall]]


_MESSAGES = TypeAdapter(list[_Message])


def arguments(given: dict[str, Any], limits: Limits) -> None:
    _check_messages(given)
    for name, value in given.items():
        _check(name, value, limits)


def _check(name: str, value: Any, limits: Limits) -> None:
    if value is None or isinstance(value, Actor):
        return
    if name in _OUTPUTS:
        values.plain(value, f"the {name}", limits, "result")
    elif name == "images":  # They have a limit of their own.
        images.checked(value)
    elif isinstance(value, ToolSpec):
        _check_tool(value.model_dump_json(), limits)
    elif isinstance(value, Record):
        _check_record(value, limits)
    elif isinstance(value, list | tuple):
        for item in value:
            _check(name, item, limits)
    elif isinstance(value, int) and abs(value) >= (2**63 if name == "after" else 2**31):
        raise Invalid(f"`{name}` is too large a number.")
    elif name in _NAMES:
        values.name(value, f"`{name}`")
    else:
        values.plain(value, f"the {name}", limits)


def _check_messages(given: dict[str, Any]) -> None:
    """A malformed message, once stored, would break every later read of its run."""
    messages = given.get("messages") or [given[name] for name in given.keys() & {"message"}]
    try:
        _MESSAGES.validate_python(messages, strict=True)
    except ValidationError:
        raise Invalid("A message needs a `role` and `content`, as in OpenAI's format.") from None
    is_reply = "seen" in given or str(given.get("key")).startswith(history.REPLY)
    if is_reply and not all(isinstance(each["content"], str | None) for each in messages):
        raise Invalid("The `content` of a model's reply must be text, or null.")


def _check_record(record: Record, limits: Limits) -> None:
    if isinstance(record, RunOptions):
        options: Any = {name: getattr(record, name) for name in RunKeywords.__annotations__}
        check_run_options(record.id, options, limits)
    elif isinstance(record, Watch):
        values.name(record.run_id, "A run's id")
        if record.due and not record.due.tzinfo:
            raise Invalid("`due` needs a time zone.")
        return  # Its other fields are only compared, and a request has hundreds of watches.
    elif isinstance(record, history.Reply):
        _check_messages(dict(record))
    elif isinstance(record, Lease):
        clock.duration(record.length, "A lease")
    elif isinstance(record, Proposal):
        share(record.confidence, "The confidence")
        question, options = record.args.get("question"), record.args.get("options", [])
        if record.tool.question and not (isinstance(question, str) and isinstance(options, list)):
            raise Invalid("A question needs its text in `question`, and any `options` as a list.")
    for name, value in record:
        _check(name, value, limits)


@lru_cache(maxsize=256)
def _check_tool(text: str, limits: Limits) -> None:
    """Cached, because a definition comes with every call and checking it takes milliseconds."""
    spec = ToolSpec.model_validate_json(text)
    values.plain(spec, "the definition of the tool", limits)
    options: Any = {name: value for name, value in spec if name in ToolOptions.__annotations__}
    Tool(lambda **_: None, options, limits, "")
