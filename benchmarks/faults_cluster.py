"""Two servers and three workers on one store, and the faults that can be injected."""

import json
import os
import subprocess
import sys
import time
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from signal import SIGCONT, SIGSTOP

import common
import httpx2
import psutil

from support import free_port
from support.relay import Relay
from support.skew import skewed


class Cluster(ExitStack):
    def __init__(self, kind, folder, calls):
        super().__init__()
        self.folder, self.ledger = folder, folder / "ledger.jsonl"
        self.ledger.touch()
        self._members, self._commands, self._crashed = {}, {}, []
        self.faults = [self.kill_a_worker, self.kill_a_server, self.kill_in_a_call, self.freeze]
        self.faults += [self.fork, self.stall_a_sender]
        if skewed(0):
            self.faults.append(self.skew_a_clock)
        else:
            print("No clock is skewed: that takes the program `faketime`.")
        self.guest_runs, self.blocked_reads, self.stalls = [], [], 0
        self.url = self._postgres() if kind == "postgres" else self._sqlite(calls)
        self.callback(self._stop)

    def start(self, lease):
        self._lease, ports = lease, [free_port(), free_port()]
        self.servers = [f"http://127.0.0.1:{port}" for port in ports]
        self._reader = {"Authorization": f"Bearer {self.token('reader')}"}
        for port in ports:
            self._add(f"server-{port}", ["serve", "--port", str(port)])
        for name in ("worker-1", "worker-2", "worker-3"):
            self._add(name, ["worker", "faults_app:so", "--concurrency", "4"])

    def token(self, person):
        for command in (["users", "add", person], ["tokens", "create", "--user", person]):
            printed = subprocess.run(
                [common.SIGNOFF, *command], capture_output=True, check=True
            ).stdout
        return printed.decode().strip()

    def lines(self):
        """The ledger's complete lines."""
        return [json.loads(line) for line in self.ledger.read_text().split("\n")[:-1]]

    def supervise(self):
        """Restart the processes that have exited. Returns every crash so far."""
        for name, process in self._members.items():
            if process.poll() is not None:
                self._record_exit(name, process)
                self._add(name, self._commands[name])
        return self._crashed

    def kill(self, pid, env=None):
        """Kill a process, and start its replacement with the variables in `env`."""
        for name, process in self._members.items():
            if process.pid == pid:
                process.kill()
                process.wait()
                return self._add(name, self._commands[name], env)
        return None

    def kill_a_worker(self, random):
        self.kill(self._pick(random, "worker").pid)

    def kill_a_server(self, random):
        self.kill(self._pick(random, "server").pid)

    def kill_in_a_call(self, _):
        with self.ledger.open() as ledger:
            ledger.seek(0, os.SEEK_END)
            until = time.monotonic() + 10
            while not (line := ledger.readline()) and time.monotonic() < until:
                time.sleep(0.002)
        with suppress(ValueError):
            self.kill(json.loads(line)["pid"])

    def freeze(self, random):
        (process := self._pick(random, "")).send_signal(SIGSTOP)
        time.sleep(1.5 * self._lease)
        process.send_signal(SIGCONT)

    def skew_a_clock(self, random):
        wrong = self.kill(self._pick(random, "").pid, skewed(random.choice([60, 60, -60])))
        time.sleep(3 * self._lease)
        self.kill(wrong.pid)

    def fork(self, _):
        with self._guest("fork", runs=4):
            pass

    def stall_a_sender(self, _):
        self._wait_for_the_server()
        with ExitStack() as stack:
            relay = self.url.startswith("postgres") and stack.enter_context(Relay(self.url))
            url = relay.url if relay else self.url
            guest = stack.enter_context(self._guest("stall", runs=1, SIGNOFF_URL=url))
            while not (
                relay.stalled.is_set() if relay else psutil.Process(guest.pid).status() == "stopped"
            ):
                if guest.poll() is not None:
                    return  # Every call was rejected, or a worker came first.
                time.sleep(0.01)
            guest.send_signal(SIGSTOP)
            self.stalls += 1
            self._read_for(2.5 * self._lease)
            guest.send_signal(SIGCONT)
            if relay:
                relay.go_on()

    def _wait_for_the_server(self):
        """A server that was starting while the database was down has exited, and is restarted."""
        until = time.monotonic() + 60
        while time.monotonic() < until:
            self.supervise()
            with suppress(httpx2.HTTPError):
                httpx2.get(f"{self.servers[0]}/readyz", timeout=30)
                return
            time.sleep(0.2)

    def _read_for(self, seconds):
        until = time.monotonic() + seconds
        while time.monotonic() < until:
            try:
                queue = f"{self.servers[0]}/api/v1/reviews"
                httpx2.get(queue, headers=self._reader, timeout=self._lease / 2).raise_for_status()
            except httpx2.HTTPError as error:
                self.blocked_reads.append(repr(error))
            time.sleep(0.2)

    @contextmanager
    def _guest(self, part, runs, **env):
        names = [f"guest-{len(self.guest_runs) + number}" for number in range(runs)]
        self.guest_runs += names
        guest = self._spawn(part, [sys.executable, "faults_guest.py", part, *names], env)
        try:
            yield guest
            with suppress(subprocess.TimeoutExpired):
                guest.wait(120)
            if guest.poll() != 0:
                self._record_exit(part, guest)
        finally:
            if guest.poll() is None:
                for process in [*psutil.Process(guest.pid).children(), guest]:
                    process.kill()
                guest.wait()

    def crash_the_database(self, _):
        self._database.stop()
        self._database.start()

    def cut_the_connections(self, _):
        self._database.cut_connections()

    def fill_the_disk(self, _):
        import sqlite3

        filler = self._disk / "filler"
        with closing(sqlite3.connect(self._disk / "signoff.db", timeout=30)) as database:
            database.execute("PRAGMA wal_checkpoint(TRUNCATE)")  # Or SQLite would reuse its log.
        with suppress(OSError), filler.open("wb", buffering=0) as file:
            while True:
                file.write(bytes(2**20))
        time.sleep(self._lease / 2)
        filler.unlink()

    def _postgres(self):
        self._database = self.enter_context(common.postgres())
        self.faults += [self.crash_the_database, self.cut_the_connections]
        return self._database.create("faults")

    def _sqlite(self, calls):
        (disk := self.folder / "disk").mkdir()
        mount = ["mount", "-t", "tmpfs", "-o", f"size={256 + calls // 50}m", "none", disk]
        if sys.platform == "linux" and not subprocess.run(mount, capture_output=True).returncode:
            self.callback(subprocess.run, ["umount", "--lazy", disk], check=True)
            self.faults.append(self.fill_the_disk)
        else:
            print("No disk is filled: that takes the right to mount a small one.")
        self._disk = disk
        return f"sqlite:///{disk}/signoff.db"

    def _record_exit(self, name, process):
        """Record a crash, unless the process exited with a message that the store is down."""
        last = (self.folder / f"{name}.log").read_text().splitlines()[-20:] or [""]
        if not last[-1].startswith(("The store at", "signoff.Unavailable")):
            self._crashed.append((name, process.returncode, last))

    def _add(self, name, command, env=None):
        self._commands[name] = command
        self._members[name] = self._spawn(name, [common.SIGNOFF, *command], env or {})
        return self._members[name]

    def _spawn(self, name, command, env):
        with (self.folder / f"{name}.log").open("a") as log:
            return subprocess.Popen(
                command,
                cwd=Path(__file__).parent,
                env=os.environ | {"PYTHONFAULTHANDLER": "1"} | env,
                stdout=log,
                stderr=log,
            )

    def _pick(self, random, kind):
        return random.choice([each for name, each in self._members.items() if kind in name])

    def _stop(self):
        for process in self._members.values():
            process.kill()
            process.wait()
