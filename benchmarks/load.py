"""A load test of servers and workers on one PostgreSQL, all on this machine.

Agent processes start runs through the servers, over HTTP on loopback. Each run makes four calls,
then pauses at a gated one. A reviewer approves that over HTTP, and a worker, which connects to
PostgreSQL itself, makes the remaining six calls. A new run starts whenever one ends, so the test
finds the highest rate that this machine can keep up. Every commit is synced.

Afterwards it checks that every call ran exactly once, and no gated call before its approval.
"""

import itertools
import os
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path

import common
import psutil
import psycopg

from signoff import Signoff

HERE = Path(__file__).parent
CALLS_IN_A_RUN, GATED_CALL = 10, 4  # As in load_app.py, which opens a store when it is imported.
CONNECTIONS = "SELECT count(*) - 1 FROM pg_stat_activity WHERE datname = current_database()"


class Deployment(ExitStack):
    """The processes of the test. `groups` has them by the part that they play."""

    def __init__(self, url, ledger, options):
        super().__init__()
        self.url, self.ledger, self.options = url, ledger, options

    def start(self):
        self.database = self.enter_context(psycopg.connect(self.url, autocommit=True))
        self.signoff("users", "add", "ana")
        agent_token = self.signoff("tokens", "create", "--agent", "support")
        reviewer_token = self.signoff("tokens", "create", "--user", "ana")
        servers = [self.enter_context(common.server(self.url)) for _ in range(self.options.servers)]
        addresses = [str(http.base_url) for _, http in servers]
        self.reviewers = [
            self.enter_context(Signoff(address, token=reviewer_token)) for address in addresses
        ]
        worker = [common.SIGNOFF, "worker", "load_app:so"]
        workers = [self.spawn(worker, SIGNOFF_URL=self.url) for _ in range(self.options.workers)]
        self.agents = [
            self.spawn([sys.executable, "load_app.py"], SIGNOFF_URL=to, SIGNOFF_TOKEN=agent_token)
            for to in addresses
        ]
        while self.query("SELECT count(*) FROM signoff_workers") < len(workers):
            if any(process.poll() is not None for process in workers):
                sys.exit("A worker could not start.")
            time.sleep(0.1)
        self.postgres = psutil.Process(self.query("SELECT pg_backend_pid()")).parent()
        self.groups = {
            "servers": [process.pid for process, _ in servers],
            "workers": [process.pid for process in workers],
            "agents": [process.pid for process in self.agents],
            "the reviewer and this script": [os.getpid()],
        }

    def query(self, sql):
        return self.database.execute(sql).fetchone()[0]

    def signoff(self, *arguments):
        command = [common.SIGNOFF, *arguments, "--url", self.url]
        return subprocess.run(command, capture_output=True, check=True, text=True).stdout.strip()

    def spawn(self, command, **env):
        env = os.environ | env | {"LOAD_LEDGER": str(self.ledger), "SIGNOFF_LOG": "warning"}
        process = subprocess.Popen(command, cwd=HERE, env=env, stdin=subprocess.PIPE, bufsize=0)
        self.enter_context(process)
        self.callback(process.kill)
        return process

    def cpu_seconds(self):
        # The first four times include those of children that have exited.
        used = Counter()
        postgres = [self.postgres.pid, *(child.pid for child in self.postgres.children())]
        for group, pids in ({"PostgreSQL": postgres} | self.groups).items():
            for pid in pids:
                with suppress(psutil.NoSuchProcess):
                    used[group] += sum(psutil.Process(pid).cpu_times()[:4])
        return used


@dataclass
class Snapshot:
    at: float
    cpu_seconds: Counter
    bytes: int

    @classmethod
    def of(cls, deployment):
        size = deployment.query("SELECT pg_database_size(current_database())")
        return cls(time.time(), deployment.cpu_seconds(), size)


class Load:
    def __init__(self, deployment, ledger):
        self.deployment, self.ledger = deployment, ledger
        self.started, self.ended, self.unread = 0, 0, ""
        self.calls = []
        """Each call's run, number and time."""
        self.approved_at = {}
        self.over = threading.Event()

    def keep_runs_open(self, count, seconds):
        """Start a run whenever fewer than `count` are open."""
        until, agents = time.monotonic() + seconds, self.deployment.agents
        while time.monotonic() < until and (count or self.ended < self.started):
            self.read_ledger()
            while self.started - self.ended < count:
                agents[self.started % len(agents)].stdin.write(f"run-{self.started}\n".encode())
                self.started += 1
            if self.over.wait(0.02):
                return

    def read_ledger(self):
        *lines, self.unread = (self.unread + self.ledger.read()).split("\n")
        for run, number, at in map(str.split, lines):
            self.calls.append((run, int(number), float(at)))
            self.ended += int(number) == CALLS_IN_A_RUN - 1

    def review(self):
        """Approve every review, through each server in turn."""
        reviewers = itertools.cycle(self.deployment.reviewers)

        def approve(so, review):
            self.approved_at[review.run_id] = time.time()
            so.reviews.approve(review.id, by="ana", digest=review.digest)

        with ThreadPoolExecutor(4) as threads:
            while not self.over.wait(0.1):
                list(threads.map(approve, reviewers, next(reviewers).reviews.list()))


def measure(deployment, load, options):
    with ThreadPoolExecutor(1) as thread:
        reviewing = thread.submit(load.review)
        reviewing.add_done_callback(lambda _: load.over.set())  # If it fails, stop at once.
        try:
            load.keep_runs_open(options.open_runs, options.warm_up)
            before = Snapshot.of(deployment)
            load.keep_runs_open(options.open_runs, options.seconds)
            after, connections = Snapshot.of(deployment), deployment.query(CONNECTIONS)
            load.keep_runs_open(0, seconds=120)
        finally:
            load.over.set()
    reviewing.result()

    seconds, cpu = after.at - before.at, after.cpu_seconds - before.cpu_seconds
    if not (calls := [call for call in load.calls if before.at <= call[2] < after.at]):
        sys.exit("No call was made in the time. Give more --seconds.")
    common.report("calls a second", len(calls) / seconds)
    common.report(f"cores in use, of {psutil.cpu_count()}", cpu.total() / seconds)
    common.report("CPU time for a call", 1000 * cpu.total() / len(calls), "ms")
    for group, used in cpu.items():
        common.report(f"CPU time for a call, {group}", 1000 * used / len(calls), "ms")
    common.report("PostgreSQL's share of the CPU time", 100 * cpu["PostgreSQL"] / cpu.total(), "%")
    common.report("connections to PostgreSQL", connections)
    common.report("growth of the database", (after.bytes - before.bytes) / len(calls), "B a call")
    if waits := [at - load.approved_at[run] for run, number, at in calls if number == GATED_CALL]:
        common.report("approval to start of call, median", common.percentile(waits, 0.5), "s")


def check(deployment, load):
    unfinished = "SELECT count(*) FROM signoff_runs WHERE status <> 'finished'"
    until = time.monotonic() + 30
    while deployment.query(unfinished) and time.monotonic() < until:
        time.sleep(0.1)
    load.read_ledger()
    ran = Counter((run, number) for run, number, _ in load.calls)
    early = [
        run
        for run, number, at in load.calls
        if number == GATED_CALL and at < load.approved_at.get(run, float("inf"))
    ]
    common.report("calls checked", expected := load.started * CALLS_IN_A_RUN)
    common.report("calls that ran twice", sum(count > 1 for count in ran.values()), at_most=0)
    common.report("calls that did not run", expected - len(ran), at_most=0)
    common.report("gated calls that ran before their approval", len(early), at_most=0)
    common.report("runs not finished", deployment.query(unfinished), at_most=0)
    with Signoff(deployment.url) as so:
        common.report("problems in the audit trail", len(so.audit.verify().problems), at_most=0)


def main():
    parser = common.parser(__doc__, stores=())
    parser.add_argument("--servers", type=int, default=2, help="Each has one agent process.")
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--open-runs", type=int, default=16, help="Runs in progress at a time.")
    parser.add_argument("--seconds", type=float, default=60, help="How long to measure.")
    parser.add_argument("--warm-up", type=float, default=10, help="Seconds before measuring.")
    options = parser.parse_args()
    if min(options.servers, options.workers, options.open_runs) < 1:
        parser.error("--servers, --workers and --open-runs must each be at least 1.")
    with (
        common.store("postgres") as url,
        tempfile.NamedTemporaryFile("r", prefix="signoff-ledger-") as ledger,
        Deployment(url, ledger.name, options) as deployment,
    ):
        deployment.start()
        measure(deployment, load := Load(deployment, ledger), options)
        check(deployment, load)
    common.finish()


if __name__ == "__main__":
    main()
