"""The short form of `benchmarks/faults.py`: every fault once, and a check that can fail."""

import re
import subprocess
import sys

import pytest

from support import ROOT, missing
from support.skew import skewed


def faults(*arguments, minutes="10"):
    command = [sys.executable, ROOT / "benchmarks/faults.py", *arguments, "--minutes", minutes]
    return subprocess.run(command, capture_output=True, text=True)


@pytest.mark.timeout(700)
def test_the_guarantees_hold_through_each_fault(backend, request):
    if backend == "postgres":
        request.getfixturevalue("postgres_programs")
    if not skewed(0):
        missing("faketime", "Run `apt-get install faketime`.")

    done = faults(backend, "--calls", "100")

    assert done.returncode == 0, done.stdout + done.stderr
    for fault in ("freeze", "kill a server", "kill in a call", "fork", "skew", "stall a sender"):
        assert fault in done.stdout.partition("Faults:")[2].splitlines()[0]
    for action in ("confirmed", "declined", "withdrew"):
        assert re.search(f"calls that a customer {action}: [1-9]", done.stdout)


def test_without_the_claim_a_call_starts_twice():
    done = faults("sqlite", "--calls", "50", "--no-claim", "--only", "kill_in_a_call", minutes="2")

    assert done.returncode == 1
    assert re.search("Missed: .*calls started twice", done.stderr), done.stdout + done.stderr
