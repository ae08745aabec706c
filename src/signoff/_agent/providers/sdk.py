"""What the providers' SDKs share: a client that is reused, and a stream that may break."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from importlib import import_module
from typing import Any, ClassVar

from signoff._agent.providers.pieces import OnText, Pieces
from signoff._agent.replies import IncompleteReply
from signoff._core import extras, values
from signoff._core.errors import Invalid
from signoff._core.forks import cached_property, guarded
from signoff._core.records import Message
from signoff._executor.modes import AWAITING, Mode

Json = dict[str, Any]


@dataclass
class _LoopClient:
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    create: Callable[..., Any] | None = None
    closer: AsyncIterator[None] | None = None


class Sdk(ABC):
    """An async caller gets the SDK's async client, so a slow reply takes up no thread."""

    package: ClassVar[str]
    """The name of the SDK, of its extra, and of the model's prefix."""
    is_async = False

    def __init__(self, name: str, options: Mapping[str, Any]) -> None:
        self._name, self._options = name, dict(options)
        self._loops: dict[asyncio.AbstractEventLoop, _LoopClient] = {}

    async def ask(
        self, mode: Mode, messages: list[Message], tools: list[Json], on_text: OnText | None
    ) -> Any:
        """The reply, as an OpenAI completion. With `on_text`, it is streamed."""
        request = self._request(messages, tools)
        if on_text:
            pieces = self._pieces(on_text)
            stream = await self._send(mode, self._streamed(request))
            try:
                await (pieces.aread(stream) if mode is AWAITING else mode.do(pieces.read, stream))
                return pieces.completion()
            except Exception as error:
                # A second reply would repeat the text. If there was none, nobody can tell.
                if pieces.has_text:
                    raise _broken(error) from error
        return self._completion(await self._send(mode, request))

    @abstractmethod
    def _request(self, messages: list[Message], tools: list[Json]) -> Json: ...

    @abstractmethod
    def _pieces(self, on_text: OnText) -> Pieces: ...

    @abstractmethod
    def _connect(self, sdk: Any, is_async: bool) -> tuple[Any, Callable[..., Any]]:
        """A new client, and its method that asks the model."""

    def _streamed(self, request: Json) -> Json:
        return request | {"stream": True}

    def _completion(self, response: Any) -> Any:
        return response

    def _options_for(self, tools: list[Json]) -> Json:
        """Servers refuse the options that are about tools in a request that has none."""
        left_out = () if tools else ("tool_choice", "parallel_tool_calls")
        return {name: value for name, value in self._options.items() if name not in left_out}

    async def _send(self, mode: Mode, request: Json) -> Any:
        if mode is AWAITING:
            return await (await self._async_create())(**request)
        return await mode.invoke(lambda: self._create(**request), False)

    @cached_property
    def _create(self) -> Callable[..., Any]:
        return self._load(is_async=False)[1]

    async def _async_create(self) -> Callable[..., Any]:
        """Connections belong to one event loop, so each loop has a client."""
        if (loop := asyncio.get_running_loop()) not in self._loops:
            self._loops = {old: it for old, it in list(self._loops.items()) if not old.is_closed()}
        kept = self._loops.setdefault(loop, _LoopClient())
        async with kept.lock:
            if kept.create is None:
                client, kept.create = await AWAITING.do(partial(self._load, is_async=True))
                kept.closer = _close_with_loop(client)
                await anext(kept.closer)
        return kept.create

    @guarded
    def _load(self, is_async: bool) -> tuple[Any, Callable[..., Any]]:
        try:
            sdk = import_module(self.package)
        except ImportError:
            raise Invalid(
                extras.missing(f"The model {self.package}:{self._name}", self.package)
            ) from None
        return self._connect(sdk, is_async)


async def _close_with_loop(client: Any) -> AsyncIterator[None]:
    """A loop has no hook for its end, but it closes the generators that are still open then."""
    try:
        yield
    finally:
        await client.close()


def _broken(error: Exception) -> IncompleteReply:
    if isinstance(error, IncompleteReply):
        return IncompleteReply(error.what)
    return IncompleteReply(
        f"The model's reply broke off ({values.shorten(values.describe(error), 300)})"
    )
