"""Identifies the process that runs a claimed call, and checks whether it is still alive."""

import os
import secrets
import socket
from functools import cache
from pathlib import Path
from typing import Literal

from signoff._core.forks import guarded
from signoff._core.records import Process

State = Literal["running", "stopped", "gone"]

# A container can have its host's name but its own process ids, so the name is not enough.
_BOOT, _PID_NAMESPACE = Path("/proc/sys/kernel/random/boot_id"), Path("/proc/self/ns/pid")
_SAME_START = 2


class Holder(Process):
    machine: str
    """Equal for processes that can look each other up by `pid`."""
    started: float
    """Seconds after boot. This tells the process from a later one that reuses its `pid`."""
    mark: int
    """The advisory lock that its connections to PostgreSQL hold."""

    def state(self) -> State | None:
        """None if it cannot be looked up, as on another machine."""
        import psutil

        if self.machine != this_process().machine:
            return None
        try:
            status, started = psutil.Process(self.pid).status(), _started(self.pid)
        except psutil.NoSuchProcess:
            return "gone"
        except psutil.AccessDenied:
            return None
        if abs(started - self.started) > _SAME_START or status == psutil.STATUS_ZOMBIE:
            return "gone"
        stopped = status in (psutil.STATUS_STOPPED, psutil.STATUS_TRACING_STOP)
        return "stopped" if stopped else "running"


def this_process() -> Holder:
    return _holder(os.getpid())


@cache
@guarded
def _holder(pid: int) -> Holder:
    machine = host = socket.gethostname()
    if _BOOT.exists() and _PID_NAMESPACE.exists():
        machine = f"{_BOOT.read_text().strip()} {_PID_NAMESPACE.stat().st_ino}"
    mark = secrets.randbits(62)
    return Holder(host=host, pid=pid, machine=machine, started=_started(pid), mark=mark)


def _started(pid: int) -> float:
    import psutil

    booted = psutil.boot_time()
    return round(psutil.Process(pid).create_time() - booted, 2)
