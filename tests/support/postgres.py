"""A PostgreSQL server of the tests' own, on loopback."""

import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import psycopg

from support import free_port


def find_programs():
    """The folder that holds `initdb`. Debian keeps it off the PATH."""
    if on_path := shutil.which("initdb"):
        return Path(on_path).resolve().parent
    found = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    return found[-1].parent if found else None


class Postgres:
    def __init__(self, programs, durable=False):
        """Unless `durable`, it skips the syncs that only a loss of power would need."""
        self.port = free_port()
        self._programs, self._durable = programs, durable
        self._folder = Path(tempfile.mkdtemp(prefix="signoff-pg-"))
        self.sockets = self._folder
        self._user = "nobody" if os.geteuid() == 0 else None  # It refuses to run as root.
        if self._user:
            shutil.chown(self._folder, self._user)

    def __enter__(self):
        self._run("initdb", "-U", "signoff", "-A", "trust", "-E", "UTF8", "--no-locale", "-N")
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self._folder)

    def start(self):
        options = f"-h 127.0.0.1 -p {self.port} -k {self.sockets} -N 200"
        options += "" if self._durable else " -F"
        self._run("pg_ctl", "start", "-w", "-l", "log", "-o", options)

    def stop(self):
        """Stop as a crash would."""
        if (self._folder / "data" / "postmaster.pid").exists():
            self._run("pg_ctl", "stop", "-w", "-m", "immediate")

    def url(self, database="postgres"):
        return f"postgresql://signoff@127.0.0.1:{self.port}/{database}"

    def create(self, database, template="template0"):
        self._execute(f"CREATE DATABASE {database} TEMPLATE {template}")
        return self.url(database)

    def drop(self, database):
        self._execute(f"DROP DATABASE {database} WITH (FORCE)")

    def cut_connections(self):
        self._execute(
            "SELECT pg_terminate_backend(pid) FROM pg_stat_activity "
            "WHERE backend_type = 'client backend' AND pid <> pg_backend_pid()"
        )

    def statements_logged(self):
        """How many have come from sessions that set `log_statement`."""
        return len(re.findall(r"LOG:  (?:statement|execute)", (self._folder / "log").read_text()))

    def _execute(self, statement):
        with psycopg.connect(self.url(), autocommit=True) as connection:
            connection.execute(statement)

    def _run(self, program, *arguments):
        command = [self._programs / program, "-D", self._folder / "data", *arguments]
        done = subprocess.run(
            command, user=self._user, cwd=self._folder, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr
