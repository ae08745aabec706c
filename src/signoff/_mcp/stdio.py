"""The proxy between a client on standard input and output and a server that it starts."""

import asyncio
import os
import secrets
import shutil
import signal
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from signoff._core.errors import Invalid
from signoff._mcp import environment, messages
from signoff._mcp.gate import Gate
from signoff._mcp.messages import ClientRequest, ConnectionLost, Malformed, Message, Reply, part

_LONGEST_LINE = 2**30
_TIME_TO_EXIT = 1.0


async def serve(gate: Gate, command: Sequence[str]) -> int:
    """Serve until either side leaves. Returns the server's exit status, if it left first."""
    child = await _Child.start(command)
    client = _Client(gate, child)
    lines: asyncio.Queue[bytes | None] = asyncio.Queue()
    loop = asyncio.get_running_loop()

    def enqueue(line: bytes | None) -> None:
        with suppress(RuntimeError):  # The loop has closed.
            loop.call_soon_threadsafe(lines.put_nowait, line)

    threading.Thread(target=_read_input, args=[enqueue], daemon=True).start()
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, lambda *_: enqueue(None))
    listening = asyncio.create_task(child.listen())
    listening.add_done_callback(lambda _: lines.put_nowait(None))
    try:
        while (line := await lines.get()) is not None:
            client.receive(line)
        server_left = listening.done()
        await client.leave(client_left=not server_left)
        await gate.drain()
    finally:
        status = await child.stop()
    return (status if status >= 0 else 128 - status) if server_left else 0


class _Client:
    def __init__(self, gate: Gate, child: "_Child") -> None:
        self._gate, self._child = gate, child
        self._session = f"mcp-{secrets.token_hex(6)}"
        self._name: str | None = None
        self._waiting: dict[str, asyncio.Task[None]] = {}

    def receive(self, line: bytes) -> None:
        try:
            if len(line) > messages.LARGEST_REQUEST:
                raise Malformed(messages.INVALID_REQUEST, messages.TOO_LARGE)
            parsed = messages.read(line)
        except Malformed as refusal:
            _send_to_client(refusal.answer)
            return
        if isinstance(parsed, dict):
            self._name = messages.client_name(parsed) or self._name
            if messages.is_call(parsed):
                id = messages.id_of(parsed)
                self._waiting[id] = asyncio.create_task(self._answer(parsed, id))
                return
            if waiting := self._waiting.pop(messages.cancelled_id(parsed) or "", None):
                waiting.cancel()
                return
        self._child.send(parsed)

    async def leave(self, client_left: bool) -> None:
        """Cancel the open requests. If the client has left, outcomes stay stored for a repeat."""
        waiting = list(self._waiting.values())
        if waiting and not client_left:
            await asyncio.wait(waiting, timeout=5)
        for task in waiting:
            task.cancel()

    async def _answer(self, request: Message, id: str) -> None:
        incoming = ClientRequest(
            request, self._child, _send_to_client, self._session, client=self._name
        )
        _send_to_client((await self._gate.answer(incoming)).message)
        self._waiting.pop(id, None)


class _Child:
    """The server's process."""

    def __init__(self, process: asyncio.subprocess.Process) -> None:
        self._process = process
        self._open: dict[str, tuple[asyncio.Future[Message], Callable[[Message], None]]] = {}
        self._gone = False

    @classmethod
    async def start(cls, command: Sequence[str]) -> "_Child":
        try:
            process = await asyncio.create_subprocess_exec(
                shutil.which(command[0]) or command[0],
                *command[1:],
                stdin=asyncio.subprocess.PIPE,
                stdout=asyncio.subprocess.PIPE,
                limit=_LONGEST_LINE,
                env=environment.for_server(),
                # A client stops the proxy by signalling its whole group, which would kill a call.
                start_new_session=True,
            )
        except OSError as error:
            raise Invalid(
                f"Cannot start the MCP server {command[0]!r}: {error.strerror}. After `--`, give "
                "its program and each argument as separate words."
            ) from None
        return cls(process)

    def send(self, message: Message | list[Message]) -> None:
        assert self._process.stdin
        self._process.stdin.write(messages.write(message) + b"\n")

    async def exchange(
        self, request: Message, relay: Callable[[Message], None], schema: Any = None
    ) -> Reply:
        if self._gone:
            return Reply(messages.error(None, messages.INTERNAL_ERROR, "The server has exited."))
        response: asyncio.Future[Message] = asyncio.get_running_loop().create_future()
        # It stays listed until it is answered, so that a late answer is not passed on.
        self._open[request["id"]] = response, relay
        self.send(request)
        return Reply(await response)

    async def listen(self) -> None:
        assert self._process.stdout
        try:
            while line := await self._process.stdout.readline():
                if not self._is_ours(messages.of_server(line)):
                    _write(line)
        finally:
            self._gone = True
            for response, _ in self._open.values():
                if not response.done():
                    response.set_exception(ConnectionLost("the exit of the MCP server"))

    async def stop(self) -> int:
        """As the protocol specifies: close its input, then terminate it, then kill it."""
        assert self._process.stdin
        self._process.stdin.close()
        for force in (False, True):
            with suppress(TimeoutError):
                return await asyncio.wait_for(self._process.wait(), _TIME_TO_EXIT)
            with suppress(ProcessLookupError):
                if sys.platform == "win32":
                    self._process.kill()
                else:
                    os.killpg(self._process.pid, signal.SIGKILL if force else signal.SIGTERM)
        return await self._process.wait()

    def _is_ours(self, message: Message) -> bool:
        if "method" not in message:
            found = self._open.pop(str(message.get("id")), None)
            if found and not found[0].done():
                found[0].set_result(message)
            return found is not None
        if message["method"] == "notifications/progress":
            found = self._open.get(str(part(message, "params").get("progressToken")))
            if found:
                found[1](message)
            return found is not None
        return False


def _read_input(enqueue: Callable[[bytes | None], None]) -> None:
    """Runs in a thread, to work on every system. Using `sys.stdin` would block Python's exit."""
    with open(0, "rb", closefd=False) as source:
        while line := source.readline(messages.LARGEST_REQUEST + 1):
            rest = line
            while rest and not rest.endswith(b"\n"):
                rest = source.readline(messages.LARGEST_REQUEST)
            if line.strip():
                enqueue(line)
    enqueue(None)


def _send_to_client(message: Message) -> None:
    _write(messages.write(message) + b"\n")


def _write(line: bytes) -> None:
    rest = memoryview(line)
    with suppress(BrokenPipeError):  # The client has left, and its input will end next.
        while rest:
            rest = rest[os.write(1, rest) :]
