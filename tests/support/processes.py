"""Real processes for tests to race, freeze and kill."""

import itertools
import multiprocessing
import os
import signal
import traceback
from functools import partialmethod

import psutil

from signoff._store.transaction import Tx

from support import eventually

# Each is forked from a clean interpreter that has done the imports, which saves a second apiece.
_context = multiprocessing.get_context("forkserver")
_context.set_forkserver_preload(
    ["pytest", "psycopg", "alembic.command", "jsonschema", "signoff", "signoff._store.store"]
)
_parent = None


class Process:
    """Runs `function`, which must be defined at the top of a module in `support`."""

    def __init__(self, function, *args, **kwargs):
        self._line, theirs = _context.Pipe()
        self._process = _context.Process(target=_main, args=(theirs, function, args, kwargs))
        self._process.start()
        self.pid = self._process.pid
        theirs.close()

    def wait_at(self, place):
        """Return once the process stands at `stop_at(place)`."""
        assert self._line.recv() == ("at", place)
        return self

    def go_on(self):
        self._line.send(None)
        return self

    def result(self):
        """What the function returned, or "killed"."""
        try:
            kind, value = self._line.recv()
        except EOFError:
            self._process.join()
            assert self._process.exitcode == -signal.SIGKILL
            return "killed"
        assert kind == "returned", value
        self._process.join()
        return value

    def is_alive(self):
        return self._process.is_alive()

    def signal(self, number):
        os.kill(self._process.pid, number)

    def freeze(self):
        os.kill(self._process.pid, signal.SIGSTOP)
        eventually(lambda: psutil.Process(self.pid).status() == psutil.STATUS_STOPPED)

    def thaw(self):
        os.kill(self._process.pid, signal.SIGCONT)
        return self

    def kill(self):
        self._process.kill()
        self._process.join()


def race(processes):
    """Let them leave `stop_at("the line")` together, and return their results."""
    for process in processes:
        process.wait_at("the line")
    for process in processes:
        process.go_on()
    return [process.result() for process in processes]


def stop_at(place):
    """In a `Process`: tell the test, and wait for its word."""
    _parent.send(("at", place))
    _parent.recv()


def die():
    os.kill(os.getpid(), signal.SIGKILL)


def before_commit(number, action):
    """In a `Process`: call `action` just before the store's `number`-th commit from now."""
    commits = itertools.count(1)

    def commit(tx, usual):
        if next(commits) == number:
            tx.flush()  # So that the database has the changes, and holds their locks.
            action()
        usual(tx)

    Tx.commit = partialmethod(commit, Tx.commit)


def _main(line, function, args, kwargs):
    global _parent
    _parent = line
    try:
        line.send(("returned", function(*args, **kwargs)))
    except BaseException:
        line.send(("raised", traceback.format_exc()))
