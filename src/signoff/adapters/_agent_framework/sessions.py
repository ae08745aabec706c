"""Saves an Agent Framework session as JSON, and restores it in another process."""

import json
from collections.abc import Iterable
from contextlib import suppress
from copy import deepcopy
from typing import Any

from agent_framework import (
    AgentResponse,
    AgentSession,
    Message,
)
from agent_framework._tools import _FUNCTION_INVOCATION_BUDGET_STATE_KEY as BUDGET
from agent_framework._tools import _TOOL_APPROVAL_STATE_KEY as APPROVALS

from signoff import Invalid
from signoff.adapters import _serialization
from signoff.adapters._values import Json, as_json

__all__ = ["APPROVALS", "BUDGET"]


def dump_all(messages: Iterable[Message]) -> list[Json]:
    return [as_json(each.to_dict()) for each in messages]


def load_all(stored: Iterable[Json]) -> list[Message]:
    return [Message.from_dict(deepcopy(each)) for each in stored]


def dump(session: AgentSession) -> Json:
    """The framework's own JSON, with `typed` for the values that it would not restore exactly.

    `lost` names the values that cannot be stored at all.
    """
    plain = AgentSession(
        session_id=session.session_id, service_session_id=session.service_session_id
    )
    typed = {}
    for key, value in dict(session.state).items():
        with suppress(_serialization.Unstorable):
            if (packed := _serialization.pack(value)) != value:
                typed[key] = packed
        if key not in typed and key != BUDGET:
            plain.state[key] = value
    stored = plain.to_dict()
    lost = [key for key, value in stored["state"].items() if not _is_json(value)]
    state = {key: as_json(value) for key, value in stored["state"].items() if key not in lost}
    return stored | {"state": state, "typed": typed, "lost": lost}


def load(stored: Json) -> AgentSession:
    session = AgentSession.from_dict(deepcopy(stored))
    try:
        session.state |= {
            key: _serialization.unpack(each) for key, each in stored.get("typed", {}).items()
        }
    except _serialization.Unstorable as why:
        raise Invalid(f"The session cannot be restored: {why}. Import it first.") from None
    return session


def restore(session: AgentSession, stored: Json) -> None:
    """Restore a session in place, since a provider's tools may hold a reference to their state."""
    now, wanted = dump(session), load(stored).state
    for key in session.state.keys() - {*wanted, *stored["lost"], *now["lost"], BUDGET}:
        del session.state[key]
    for key, value in wanted.items():
        if all(now[part].get(key) == stored[part].get(key) for part in ("state", "typed")):
            continue
        if isinstance(old := session.state.get(key), dict) and isinstance(value, dict):
            old.clear()
            old.update(value)
        else:
            session.state[key] = value


def name_authors(session: AgentSession, response: AgentResponse[Any]) -> None:
    """Fill in the authors of the session's messages.

    The framework sets them in place when a run ends, which misses the copies that a resume has
    loaded.
    """
    authors = {e.id: m.author_name for m in response.messages for e in m.contents if e.id}
    for state in session.state.values():
        kept = state.get("messages") if isinstance(state, dict) else None
        for message in kept if isinstance(kept, list) else ():
            if isinstance(message, Message) and message.contents and not message.author_name:
                message.author_name = authors.get(message.contents[-1].id or "")


def _is_json(value: Any) -> bool:
    try:
        json.dumps(value)
    except (TypeError, ValueError):
        return False
    return True
