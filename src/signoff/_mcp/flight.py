"""A call on its way to the server and back, which no client can cancel once it is sent."""

import asyncio
import time
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from signoff._client.signoff import Signoff
from signoff._core.calls import Call
from signoff._core.errors import Cancelled, Conflict, Paused, Rejected, ToolFailed, Unconfirmed
from signoff._mcp import messages, results
from signoff._mcp.catalog import Listing
from signoff._mcp.messages import Ask, CutOff, Message, Reply, part

_ANSWERS = ("inputResponses", "requestState")
_TIME_TO_ANSWER = 600
"""Seconds that a client has for a question of the server's. The SDK's state lasts that long."""


@dataclass(frozen=True)
class Landing:
    """Where a flight stopped. With neither, the call was not ours to start after all."""

    call: Call | None = None
    reply: Reply | None = None
    """The server's own. Without a `call`, it is a question that the client must answer first."""


class Flight:
    def __init__(self, so: Signoff, listing: Listing, ask: Ask, call: Call) -> None:
        self._so, self._listing = so, listing
        self._called_off = False
        self._loop = asyncio.get_running_loop()
        self._asks: list[Ask] = []
        self._unheard: list[Message] = []
        self._abandoned: asyncio.Future[str] = self._loop.create_future()
        self._question: asyncio.Future[Reply] = self._loop.create_future()
        self._answer: asyncio.Future[Ask] = self._loop.create_future()
        self.task = asyncio.create_task(self._fly(ask, call))
        # An error that finds no client waiting shows in the store when the call is repeated.
        self.task.add_done_callback(lambda task: task.cancelled() or task.exception())

    async def join(self, ask: Ask, until: float | None) -> Landing | None:
        """Wait for the server on behalf of a request. None if it is still at work at `until`."""
        if self._question.done() and any(name in ask.params for name in _ANSWERS):
            self._answer.set_result(ask)
            self._question, self._answer = self._loop.create_future(), self._loop.create_future()
        self._asks.append(ask)
        self._called_off = False
        while self._unheard:
            ask.send(self._unheard.pop(0))
        question = self._question
        try:
            left = None if until is None else max(0, until - time.monotonic())
            if not await _first(self.task, question, seconds=left):
                return None
        except asyncio.CancelledError:
            self._called_off = self._asks == [ask]
            raise
        finally:
            self._asks.remove(ask)
        return self.task.result() if self.task.done() else Landing(reply=question.result())

    @property
    def waits_for_client(self) -> bool:
        return self._question.done()

    def abandon(self, why: str) -> None:
        if not self._abandoned.done():
            self._abandoned.set_result(why)

    async def _fly(self, ask: Ask, call: Call) -> Landing:
        calls = self._so.calls
        try:
            call = await asyncio.to_thread(calls.claim, call)
        except (Paused, Cancelled, Conflict, Rejected, ToolFailed, Unconfirmed):
            return Landing()
        if self._called_off:  # The claim may have waited for a lock.
            await asyncio.to_thread(calls._heartbeat.let_go, call.token or "", call.run_id, False)
            return Landing()
        rounds = asyncio.create_task(self._rounds(ask, call))
        try:
            await _first(rounds, self._abandoned)
            if not rounds.done():
                raise CutOff(self._abandoned.result())
            reply = rounds.result()
        except Exception as cause:
            rounds.cancel()
            return Landing(await asyncio.to_thread(calls.fail, call, str(cause), unknown=True))
        if (failure := results.failure(reply)) is not None:
            return Landing(await asyncio.to_thread(calls.fail, call, failure), reply)
        return Landing(await asyncio.to_thread(calls.complete, call, results.stored(reply)), reply)

    async def _rounds(self, ask: Ask, call: Call) -> Reply:
        """From 2026-07-28 on, a server asks a question by having the client send the call again.

        All rounds are one call, under one claim, with the arguments that were approved.
        """
        carried: tuple[str, ...] = ("_meta", "task")
        while True:
            params = {name: ask.params[name] for name in carried if name in ask.params}
            request = messages.request("tools/call", params)
            params |= {"name": call.tool, "arguments": call.args}
            if "progressToken" in ask.meta and "task" not in params:
                params["_meta"] = ask.meta | {"progressToken": request["id"]}
            schema = self._listing.entry.get("inputSchema")
            reply = await ask.link.exchange(request, self._relay, schema)
            if (reply.result or {}).get("resultType") != "input_required":
                return reply
            answer = self._answer
            self._question.set_result(reply)
            if not await _first(answer, seconds=_TIME_TO_ANSWER):
                raise CutOff("a question from the MCP server that the client left unanswered")
            ask, carried = answer.result(), ("_meta", "task", *_ANSWERS)

    def _relay(self, message: Message) -> None:
        """Pass on what the server says during the call, to the request that waits for it now."""
        if not self._asks:
            self._unheard += [message] if "id" in message else []  # The server waits for it.
        elif message.get("method") != "notifications/progress":
            self._asks[-1].send(message)
        else:
            for ask in self._asks:
                with suppress(KeyError):
                    token = {"progressToken": ask.meta["progressToken"]}
                    ask.send(message | {"params": part(message, "params") | token})


async def _first(*futures: "asyncio.Future[Any]", seconds: float | None = None) -> bool:
    done, _ = await asyncio.wait(futures, timeout=seconds, return_when=asyncio.FIRST_COMPLETED)
    return bool(done)
