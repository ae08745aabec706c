"""Processes whose clock is wrong, by Debian's `faketime`."""

import os
import shutil
import subprocess
from functools import cache
from pathlib import Path


@cache
def skewed(seconds):
    """The variables that put a process's clock `seconds` ahead. None without `faketime`."""
    if not shutil.which("faketime"):
        return None
    # The command itself would stand between a process and the signals that are meant for it.
    asked = ["faketime", "-m", "-f", "+0", "printenv", "LD_PRELOAD"]
    library = subprocess.run(asked, capture_output=True, text=True, check=True).stdout.strip()
    paths = [str(Path(__file__).with_name("skewed")), os.environ.get("PYTHONPATH")]
    return {
        "LD_PRELOAD": library,
        "FAKETIME": f"{seconds:+}",
        "FAKETIME_DONT_FAKE_MONOTONIC": "1",
        "PYTHONPATH": os.pathsep.join(filter(None, paths)),
    }
