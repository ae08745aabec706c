"""Processes for agents. Importing a framework takes seconds, so one process does it and forks."""

import asyncio
import gc
import importlib
import os
import runpy
import signal
import socket
import subprocess
import sys
import traceback
from contextlib import aclosing, redirect_stdout, suppress
from dataclasses import replace
from functools import partial
from io import StringIO
from multiprocessing.connection import Connection
from pathlib import Path
from tempfile import TemporaryDirectory

from conformance.frameworks import QUIET
from conformance.world import World
from support import ROOT, eventually, internals


class Host:
    """A process that has imported one framework, and never opens a store."""

    def __init__(self, name):
        self._socket, theirs = socket.socketpair()
        self._home = TemporaryDirectory(prefix="signoff-home-", ignore_cleanup_errors=True)
        self.home = Path(self._home.name)
        # Nothing of the developer's: no settings, keys or proxies, and no files left in their home.
        kept = ("PATH", "PYTHONPATH", "TMPDIR")
        inherited = {name: os.environ[name] for name in kept if name in os.environ}
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-m", "conformance.host", name, str(theirs.fileno())],
                cwd=Path(__file__).parents[1],
                env=inherited | QUIET | {"HOME": self._home.name},
                stdin=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
            )
        self._shared = None

    def fork(self):
        ours, theirs = socket.socketpair()
        with theirs:
            socket.send_fds(self._socket, [b"f"], [theirs.fileno()])
        return Process(Connection(ours.detach()))

    def shared(self):
        """A process that earlier tests have warmed up, unless one left it busy or dead."""
        if self._shared and self._shared.busy:
            self._shared.kill()
        if self._shared is None or self._shared.dead:
            self._shared = self.fork()
        return self._shared

    def close(self):
        if self._shared:
            self._shared.kill()
        self._socket.close()
        self._process.wait()
        self._home.cleanup()


class Crash(Exception):
    """The agent's process raised. The first argument names the type."""


class Process:
    def __init__(self, connection):
        self._connection, self._pid = connection, connection.recv()
        self.busy = self.dead = False

    def send(self, command, *args):
        self._connection.send((command, args))
        self.busy = True

    def has_replied(self):
        return self._connection.poll(0.01)

    def receive(self):
        error, value = self._connection.recv()
        self.busy = False
        if error:
            raise Crash(error, value)
        return value

    def ask(self, command, *args):
        self.send(command, *args)
        return self.receive()

    def kill(self):
        if not self.dead:
            self.dead = True
            with suppress(ProcessLookupError):
                os.killpg(self._pid, signal.SIGKILL)  # With any program that it started.
            self._connection.close()


class _Agent:
    """The commands that a forked process takes."""

    def __init__(self, module):
        self._module, self._world, self._driver = module, None, None

    def open(self, settings):
        if self._world:
            self._world.close()
        self._world = World(**settings)
        self._driver = self._module.Driver(self._world)

    def start(self, text, conversation):
        return self._driver.start(text, conversation)

    def wait_in_place(self, text, conversation):
        """Take a turn that blocks at a review, though the adapter may also be able to pause."""
        return getattr(self._driver, "wait_in_place", self._driver.start)(text, conversation)

    def stream(self, text, conversation):
        return self._driver.stream(text, conversation)

    def chat(self, text, about, reads=None):
        """Stream a turn as a chat server does. The reader leaves after `reads` events."""

        async def read():
            stream, seen = self._driver.chat_agent().astream(text, **about), []
            async with aclosing(stream):
                async for event in stream:
                    ending = event.result and (event.result.status, event.result.output)
                    seen.append(replace(event, result=ending))
                    if len(seen) == reads:
                        break
            if reads:  # A server's loop goes on.
                run = partial(self._world.so.runs.get, seen[0].run_id)
                await asyncio.to_thread(eventually, lambda: run().status != "running")
            return seen

        return asyncio.run(read())

    def register(self):
        self._driver.register()

    def resume(self, run_id):
        return self._driver.resume(run_id)

    def work_until_finished(self, run_id):
        self._driver.register()
        with internals.worker(self._world.so).in_background():
            eventually(lambda: self._world.so.runs.get(run_id).status in ("finished", "failed"))

    def try_out(self, module, case):
        getattr(importlib.import_module(module), case)(self._world)

    def call(self, module, function, *args):
        return getattr(importlib.import_module(module), function)(*args)

    def run_file(self, path, folder):
        os.chdir(folder)
        with redirect_stdout(StringIO()) as printed:
            runpy.run_path(path, run_name="__main__")
        return printed.getvalue()


def _serve(connection, agent):
    connection.send(os.getpid())
    with suppress(EOFError):
        while True:
            command, args = connection.recv()
            try:
                connection.send((None, getattr(agent, command)(*args)))
            except BaseException as error:
                connection.send((type(error).__name__, traceback.format_exc()))


def _stay_on_loopback(event, args):
    """A framework that swallows the error still fails its test, since its process is gone."""
    if event == "socket.getaddrinfo":
        host = args[0]
    elif event == "socket.connect" and isinstance(args[1], tuple):
        host = args[1][0]
    else:
        return
    if os.fsdecode(host or "localhost") not in ("127.0.0.1", "::1", "localhost"):
        traceback.print_stack()
        print(f"The framework tried to reach {host}.", file=sys.stderr, flush=True)
        os._exit(1)


def _main(name, descriptor):
    sys.path.append(str(ROOT / "examples/frameworks"))  # For `stand_ins`.
    sys.addaudithook(_stay_on_loopback)
    module = importlib.import_module(f"conformance.drivers.{name}")
    for late in (
        "signoff._worker",
        "signoff._store.store",
        "sqlalchemy.dialects.sqlite",
        "jsonschema",
    ):
        importlib.import_module(late)
    gc.freeze()  # Else each fork's first collection walks, and so copies, all that was imported.
    orders = socket.socket(fileno=int(descriptor))
    while descriptors := socket.recv_fds(orders, 1, 1)[1]:
        # Twice, so that the agent's process is nobody's to wait for.
        if (child := os.fork()) == 0:
            try:
                if os.fork() == 0:
                    os.setsid()
                    orders.close()
                    _serve(Connection(descriptors[0]), _Agent(module))
            finally:
                os._exit(0)
        os.close(descriptors[0])
        os.waitpid(child, 0)
    os._exit(0)


if __name__ == "__main__":
    _main(*sys.argv[1:])
