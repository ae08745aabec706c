"""The short form of `benchmarks/load.py`. Its checks count here, and its speed does not."""

import subprocess
import sys

import pytest

from support import ROOT


@pytest.mark.timeout(400)
def test_every_call_runs_once_under_load(postgres_programs):
    command = [sys.executable, ROOT / "benchmarks/load.py", "--seconds", "15", "--open-runs", "8"]

    done = subprocess.run(command, capture_output=True, text=True)

    assert done.returncode == 0, done.stdout + done.stderr
    assert "calls that ran twice: 0" in done.stdout
