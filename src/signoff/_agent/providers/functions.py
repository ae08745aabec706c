"""A model that is the user's own function."""

import inspect
from collections.abc import AsyncIterator, Callable, Iterator
from typing import Any

from signoff._agent.providers.pieces import Chunks, OnText
from signoff._core.records import Message
from signoff._executor.modes import Mode

ModelFunction = Callable[[list[Message], list[dict[str, Any]]], Any]


class Function:
    def __init__(self, function: ModelFunction) -> None:
        self._function = function
        self.is_async = any(
            inspect.iscoroutinefunction(form) or inspect.isasyncgenfunction(form)
            for form in (function, type(function).__call__)
        )

    async def ask(
        self,
        mode: Mode,
        messages: list[Message],
        tools: list[dict[str, Any]],
        on_text: OnText | None,
    ) -> Any:
        function = getattr(self._function, "stream", self._function) if on_text else self._function
        chunks = Chunks(on_text)

        def read(given: Any) -> Any:
            if inspect.isawaitable(given) or isinstance(given, AsyncIterator):
                return aread(given)
            if not isinstance(given, Iterator):
                return given
            chunks.read(given)
            return chunks.completion()

        async def aread(given: Any) -> Any:
            given = await given if inspect.isawaitable(given) else given
            if not isinstance(given, AsyncIterator):
                return read(given)
            await chunks.aread(given)
            return chunks.completion()

        return await mode.invoke(lambda: read(function(messages, tools)), self.is_async)
