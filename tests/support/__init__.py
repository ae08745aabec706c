"""What tests share: real parts to run against, and the notice where one is missing."""

import functools
import os
import socket
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def missing(what, how):
    """Skip for want of a program, except in CI, which must have it."""
    notice = f"{what} is not installed. {how}"
    if os.environ.get("CI", "").lower() == "true":
        pytest.fail(notice, pytrace=False)
    pytest.skip(notice)


def shared_data(name):
    """A file of the public data sets that may lie beside the checkout."""
    path = ROOT.parent / "shared" / "data" / name
    if not path.exists():
        pytest.skip(f"../shared/data/{name} is not here.")
    return path


@contextmanager
def recording_instances(kind):
    """Gives a list, which gains each instance of this class that is made within the block."""
    made, init = [], kind.__init__

    @functools.wraps(init)
    def record(self, *args, **kwargs):
        init(self, *args, **kwargs)
        made.append(self)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(kind, "__init__", record)
        yield made


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def eventually(check, seconds=60):
    """Return the first truthy answer of `check`. The limit only ends a test that would hang."""
    deadline = time.monotonic() + seconds
    while not (answer := check()):
        assert time.monotonic() < deadline, f"Still not true after {seconds} s."
        time.sleep(0.02)
    return answer
