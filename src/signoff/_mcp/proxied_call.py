"""One call on its way through the executor to the MCP server.

It runs in a task of its own, because it outlives the request that began it: a client may time out,
cancel, or be sent a question by the server. Identical requests share it.
"""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from signoff._core.calls import Call
from signoff._core.errors import Conflict
from signoff._executor.exceptions import Postponed, RemoteFailure
from signoff._executor.executor import Executor
from signoff._executor.in_flight import InFlight
from signoff._executor.invocation import Invocation
from signoff._executor.modes import AWAITING
from signoff._mcp import messages, results
from signoff._mcp.catalog import UNLISTED, Listing
from signoff._mcp.messages import ClientRequest, ConnectionLost, Message, Reply, part

_ANSWERS = ("inputResponses", "requestState")
_TIME_TO_ANSWER = 600
"""Seconds that a client has to answer the server's question. The SDK's state lasts that long."""

Tools = dict[str, Listing]


@dataclass(frozen=True)
class Progress:
    """How far a call has come."""

    call: Call | None = None
    reply: Reply | None = None
    """The server's reply. Without a `call`, it is a question that the client must answer first."""
    was_sent: bool = False
    """True if this proxy sent the call to the server."""


class ProxiedCall:
    def __init__(
        self,
        executor: Executor,
        incoming: ClientRequest,
        tools: Tools,
        list_tools: Callable[[ClientRequest], Awaitable[Tools]],
        describe: Callable[[Tools], Invocation],
    ) -> None:
        """`describe` makes the call's invocation from the server's current tools."""
        self._executor, self._list_tools, self._describe = executor, list_tools, describe
        self._first_request, self._tools = incoming, tools
        self._in_flight = InFlight(AWAITING)
        self._waiting: list[ClientRequest] = []
        """The requests that are waiting for this call."""
        self._undelivered: list[Message] = []
        self._reply: Reply | None = None
        self._loop = asyncio.get_running_loop()
        self._sent: asyncio.Future[Call] = self._loop.create_future()
        self._abandoned: asyncio.Future[str] = self._loop.create_future()
        self._question: asyncio.Future[Reply] = self._loop.create_future()
        self._answer: asyncio.Future[ClientRequest] = self._loop.create_future()
        self.task = asyncio.create_task(self._run())
        # If no client is waiting for an error, a repeat of the call finds it in the store.
        self.task.add_done_callback(lambda task: task.cancelled() or task.exception())

    @property
    def was_sent(self) -> bool:
        return self._sent.done()

    @property
    def waits_for_client(self) -> bool:
        return self._question.done()

    async def join(self, incoming: ClientRequest, deadline: float) -> Progress:
        """Wait on behalf of a request, until the call stops or the server asks a question."""
        if self._question.done() and any(name in incoming.params for name in _ANSWERS):
            self._answer.set_result(incoming)
            self._question, self._answer = self._loop.create_future(), self._loop.create_future()
        self._waiting.append(incoming)
        while self._undelivered:
            incoming.send(self._undelivered.pop(0))
        question = self._question
        try:
            await _first(self.task, self._sent)
            # A client that timed out would lose the result, and its repeat would need a new
            # approval. So a reviewed call is answered by the deadline, even while it runs.
            is_reviewed = self.was_sent and self._sent.result().review
            seconds = max(0, deadline - time.monotonic()) if is_reviewed else None
            if not await _first(self.task, question, seconds=seconds):
                return Progress(self._sent.result().model_copy(update={"status": "started"}))
        finally:
            self._waiting.remove(incoming)
            if not (self._waiting or question.done()):
                self.stop_waiting()
        return self.task.result() if self.task.done() else Progress(reply=question.result())

    def stop_waiting(self) -> None:
        """Wait no longer for a person. A call that the server has received goes on."""
        self._in_flight.stop_waiting()

    def abandon(self, why: str) -> None:
        """Stop waiting for the server, and record the call's outcome as unknown."""
        if not self._abandoned.done():
            self._abandoned.set_result(why)

    async def _run(self) -> Progress:
        invocation = await asyncio.to_thread(self._describe, self._tools)

        async def refresh() -> None:  # The server may have been replaced during the wait.
            self._reply = None
            self._tools = await self._list_tools(self._latest_request)
            fresh = await asyncio.to_thread(self._describe, self._tools)
            invocation.tool, invocation.proposal = fresh.tool, fresh.proposal
            invocation.find_tool = fresh.find_tool

        invocation.execute, invocation.refresh, invocation.reraise = self._send, refresh, False
        try:
            call = await self._execute(invocation)
        except Postponed:
            return Progress()
        return Progress(call, self._reply, self.was_sent)

    async def _execute(self, invocation: Invocation) -> Call:
        try:
            return await self._executor.execute(AWAITING, invocation, self._in_flight)
        except Conflict:  # The call began in another MCP session, so in another conversation.
            invocation.run = invocation.run.model_copy(update={"conversation": None})
            return await self._executor.execute(AWAITING, invocation, self._in_flight)

    @property
    def _latest_request(self) -> ClientRequest:
        return self._waiting[-1] if self._waiting else self._first_request

    async def _send(self, call: Call) -> dict[str, Any]:
        """Run the claimed call on the server, and return the result to store."""
        if not self._waiting:  # The client cancelled while the claim was being made.
            raise Postponed
        if not self.was_sent:
            self._sent.set_result(call)
        exchange = asyncio.create_task(self._exchange(self._latest_request, call))
        try:
            await _first(exchange, self._abandoned)
            if not exchange.done():
                raise ConnectionLost(self._abandoned.result())
            self._reply = reply = exchange.result()
        except Exception as cause:
            exchange.cancel()
            raise RemoteFailure(str(cause), unknown=True) from cause
        if (failure := results.failure(reply)) is not None:
            raise RemoteFailure(failure)
        return results.stored(reply)

    async def _exchange(self, incoming: ClientRequest, call: Call) -> Reply:
        """From 2026-07-28 on, a server asks a question by having the client send the call again.

        All those rounds are one call, under one claim, with the arguments that were approved.
        """
        forwarded: tuple[str, ...] = ("_meta", "task")
        schema = self._tools.get(call.tool, UNLISTED).entry.get("inputSchema")
        while True:
            params = {name: incoming.params[name] for name in forwarded if name in incoming.params}
            request = messages.request("tools/call", params)
            params |= {"name": call.tool, "arguments": call.args}
            if "progressToken" in incoming.meta and "task" not in params:
                params["_meta"] = incoming.meta | {"progressToken": request["id"]}
            reply = await incoming.link.exchange(request, self._relay, schema)
            if (reply.result or {}).get("resultType") != "input_required":
                return reply
            answer = self._answer
            self._question.set_result(reply)
            if not await _first(answer, seconds=_TIME_TO_ANSWER):
                raise ConnectionLost(
                    "a question from the MCP server that the client left unanswered"
                )
            incoming, forwarded = answer.result(), ("_meta", "task", *_ANSWERS)

    def _relay(self, message: Message) -> None:
        """Pass what the server sends during the call to the requests that are waiting now."""
        if not self._waiting:
            if "id" in message:  # It is a request, so the server is waiting for a response.
                self._undelivered.append(message)
        elif message.get("method") != "notifications/progress":
            self._waiting[-1].send(message)
        else:
            for incoming in self._waiting:
                with suppress(KeyError):
                    token = {"progressToken": incoming.meta["progressToken"]}
                    incoming.send(message | {"params": part(message, "params") | token})


async def _first(*futures: "asyncio.Future[Any]", seconds: float | None = None) -> bool:
    done, _ = await asyncio.wait(futures, timeout=seconds, return_when=asyncio.FIRST_COMPLETED)
    return bool(done)
