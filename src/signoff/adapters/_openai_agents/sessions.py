"""Wraps the OpenAI Agents SDK's sessions, so that none stores an answer before it is released."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from agents import OpenAIConversationsSession, RunContextWrapper, Session
from agents.run_internal import session_persistence

from signoff import Invalid
from signoff.adapters._openai_agents.items import Item
from signoff.adapters._values import as_json

_KEPT_BY_PROVIDER = ("conversation_id", "previous_response_id", "auto_previous_response_id")


class BufferedSession:
    """Wraps a session, and buffers what the SDK adds until the answer is released.

    A session cannot take back a held answer, or the steps that a rewind abandons. The SDK passes
    the run's context only if all four methods take a `wrapper`.
    """

    def __init__(self, session: Session, items: list[Item]) -> None:
        if hasattr(session, "run_compaction"):
            raise Invalid(
                "A session that compacts itself goes by the provider's history, held answers "
                "included. Pass the session that it wraps."
            )
        self._session, self.items = session, list(items)
        self.session_settings = getattr(session, "session_settings", None)

    @property
    def session_id(self) -> str:
        """Read on demand, since some sessions have no id until they are first read."""
        return self._session.session_id

    async def get_items(self, limit: int | None = None, *, wrapper: Any = None) -> list[Any]:
        written = await session_persistence._session_get_items(
            self._session, limit, wrapper=wrapper
        )
        items = [*written, *self.items]
        return items if limit is None else items[max(len(items) - limit, 0) :]

    async def add_items(self, items: list[Any], *, wrapper: Any = None) -> None:
        self.items += as_json(items)

    async def pop_item(self, *, wrapper: Any = None) -> Any:
        return self.items.pop() if self.items else None

    async def clear_session(self, *, wrapper: Any = None) -> None:
        self.items.clear()


async def write(session: Session, items: list[Any], context: RunContextWrapper[Any]) -> None:
    # This function drops the items that the Conversations API would refuse.
    if isinstance(session, OpenAIConversationsSession):
        await session_persistence.save_result_to_session(session, items, [], wrapper=context)
    else:
        await session_persistence._session_add_items(session, items, wrapper=context)


async def ends_with(session: Session, items: list[Any], context: RunContextWrapper[Any]) -> bool:
    """Whether the session ends with these items, as when a write took effect and then raised."""
    tail = await session_persistence._session_get_items(session, len(items), wrapper=context)
    mark = partial(
        session_persistence._fingerprint_or_repr,
        ignore_ids_for_matching=session_persistence._ignore_ids_for_matching(session),
    )
    return list(map(mark, tail)) == list(map(mark, items))


def check(options: Mapping[str, Any]) -> None:
    if kept := [name for name in _KEPT_BY_PROVIDER if options.get(name)]:
        raise Invalid(
            f"With `{kept[0]}` the provider keeps the history, held answers included. Drop it, "
            "and use a `session`, or give `start` a `conversation`."
        )
