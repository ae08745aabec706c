"""What the benchmarks share: stores to run on, and one way to print a figure with its target."""

import argparse
import math
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
DATA = ROOT.parent / "shared" / "data"
SIGNOFF = Path(sys.executable).with_name("signoff")
STORES = ("sqlite", "postgres")

sys.path.append(str(ROOT / "tests"))  # For `support`, which starts real servers.

_missed = []


def parser(method, stores=STORES):
    """A command line whose help is the benchmark's docstring, with `--stores` if it uses any."""
    made = argparse.ArgumentParser(
        description=method, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    if stores:
        made.add_argument("--stores", nargs="+", choices=stores, default=stores)
    return made


@contextmanager
def store(kind):
    """The URL of a new, empty database that syncs each commit to disk, as in production."""
    if kind == "sqlite":
        with tempfile.TemporaryDirectory(prefix="signoff-benchmark-") as folder:
            yield f"sqlite:///{folder}/signoff.db"
        return
    with postgres() as server:
        yield server.create("benchmark")


def postgres():
    from support.postgres import Postgres, find_programs

    if (programs := find_programs()) is None:
        sys.exit("PostgreSQL is not installed. Install it, or choose sqlite alone.")
    return Postgres(programs, durable=True)


@contextmanager
def server(url):
    """A `signoff serve` in a process of its own, once it answers, and a client for it."""
    import httpx2

    from support import free_port

    command = [SIGNOFF, "serve", "--url", url, "--port", str(port := free_port())]
    with (
        subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process,
        httpx2.Client(base_url=f"http://127.0.0.1:{port}", timeout=60) as http,
    ):
        try:
            while process.poll() is None:
                with suppress(httpx2.TransportError):
                    http.get("/healthz").raise_for_status()
                    break
                time.sleep(0.02)
            yield process, http
        finally:
            process.kill()


def percentile(samples, share):
    """By nearest rank, so that the answer is a value that was measured."""
    return sorted(samples)[max(math.ceil(share * len(samples)), 1) - 1]


def report(what, figure, unit="", *, at_most=None, at_least=None):
    """Print a figure, and whether it meets its target if it has one."""
    line = f"{what}: {_amount(figure, unit)}"
    if at_most is not None or at_least is not None:
        met = figure >= at_least if at_most is None else figure <= at_most
        bound, target = ("least", at_least) if at_most is None else ("most", at_most)
        line += f" (target: at {bound} {_amount(target, unit)}, {'met' if met else 'MISSED'})"
        if not met:
            _missed.append(what)
    print(line, flush=True)


def finish():
    """Exit, with a failure if any target was missed."""
    sys.exit(f"Missed: {'; '.join(_missed)}" if _missed else 0)


def _amount(number, unit):
    return f"{number:{',.0f' if abs(number) >= 100 else '.3g'}} {unit}".strip()
