"""Keeps a possible final answer in the store, with a blank message in the graph's state.

The graph's own nodes and edges are given the real message. Its caller is not, until it is released.
"""

from collections.abc import Callable
from functools import partial
from typing import Any
from uuid import uuid4

from langchain_core.messages import AIMessage, BaseMessage, ToolMessage

from signoff.adapters._graphs.internals import RUNTIME
from signoff.adapters._graphs.messages import each_message, each_value, with_fields
from signoff.adapters._graphs.results import loaded, stored
from signoff.adapters._graphs.visits import Visit
from signoff.adapters._serialization import Unstorable
from signoff.adapters._values import NOTE, Json

STRUCTURED = "structured_response"

_BLANK = {"signoff": "withheld"}
_NEVER_RELEASED = f"{NOTE}This answer was held back, and the user has not seen it."


def is_blank(message: BaseMessage) -> bool:
    return message.response_metadata == _BLANK


def blank(message: BaseMessage) -> BaseMessage:
    about: Any = {"id": message.id or str(uuid4()), "name": message.name}
    about["response_metadata"] = dict(_BLANK)
    if isinstance(message, ToolMessage):
        return ToolMessage("", tool_call_id=message.tool_call_id, status=message.status, **about)
    return AIMessage("", tool_calls=getattr(message, "tool_calls", []), **about)


def withhold(
    visit: Visit, output: Any, is_draft: Callable[[BaseMessage], bool], written: list[Any]
) -> Any:
    """Replace the drafts in a node's output with blanks, and save them.

    `written` are the node's custom stream writes, which are held for as long as its drafts are.
    """
    drafts: Json = {}
    answered: set[str | None] = set()
    blanks = {each.id for each in visit.messages if is_blank(each)}

    def note(message: BaseMessage) -> BaseMessage:
        answered.add(getattr(message, "tool_call_id", None))
        return message

    def hidden(message: BaseMessage) -> BaseMessage:
        if is_blank(message) or not (message.id in blanks or is_draft(message)):
            return message
        shown = blank(message)
        # A call that arrives together with its result is a structured answer, so hide its
        # arguments.
        if isinstance(shown, AIMessage):
            calls = shown.tool_calls
            shown.tool_calls = [{**e, "args": {}} if e["id"] in answered else e for e in calls]
        if message.text != _NEVER_RELEASED:
            drafts[str(shown.id)] = _stored(message.model_copy(update={"id": shown.id}))
        return shown

    def typed(value: Any) -> None:
        drafts[STRUCTURED] = stored(value)

    each_message(output, visit.key, note)
    hid = each_message(output, visit.key, hidden)
    if visit.gate.is_middleware:
        hid = each_value(hid, STRUCTURED, typed)
    writes = [partial(visit.config["configurable"][RUNTIME].stream_writer, e) for e in written]
    if not drafts:
        for write in writes:
            write()
        return hid
    assert visit.scope
    visit.scope.withheld = [*(visit.scope.withheld or ()), *writes]
    visit.change(lambda saved: saved.update(drafts=saved.get("drafts", {}) | drafts))
    return hid


def revealed(message: BaseMessage, saved: Json) -> BaseMessage:
    if not is_blank(message):
        return message
    if kept := saved.get("drafts", {}).get(message.id):
        draft: BaseMessage = loaded(kept)
        return draft
    return message.model_copy(update={"content": _NEVER_RELEASED, "response_metadata": {}})


def reveal(state: Any, messages: list[BaseMessage], key: str, saved: Json) -> Any:
    if isinstance(state, list) or not any(map(is_blank, messages)):
        return state
    typed = saved.get("drafts", {}).get(STRUCTURED)
    shown = {key: [revealed(each, saved) for each in messages]}
    return with_fields(state, shown | ({STRUCTURED: loaded(typed)} if typed else {}))


def _stored(message: BaseMessage) -> Any:
    try:
        return stored(message)
    except Unstorable:
        rest: dict[str, Any] = {"additional_kwargs": {}, "response_metadata": {}, "artifact": None}
        return stored(message.model_copy(update={k: rest[k] for k in rest if hasattr(message, k)}))
