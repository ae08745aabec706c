"""A program that also opens the store's files, as a tool that searches its folder does."""

import os
import sqlite3
import subprocess
import sys
from contextlib import closing

import psutil
import pytest

from signoff import Signoff

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="It takes Linux's locks.")

JOB = """
import os, pathlib, subprocess, sys
from signoff import Signoff

so = Signoff(sys.argv[1])
search = so.tool(lambda: len([f.read_bytes() for f in pathlib.Path().iterdir()]), name="search")
pay = so.tool(lambda: print("paid", flush=True), name="pay")
with so.run("job"):
    search()
    subprocess.run([sys.executable, "-c", sys.argv[2]], check=True)
    pay()
os._exit(0)
"""
LOOK = "import sqlite3; c = sqlite3.connect('s.db'); c.execute('PRAGMA schema_version'); c.close()"


def test_a_tool_that_reads_them_loses_no_commit(tmp_path):
    command = [sys.executable, "-c", JOB, f"sqlite:///{tmp_path}/s.db", LOOK]

    def job():
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout

    assert job() == "paid\n"
    with Signoff(f"sqlite:///{tmp_path}/s.db") as so:
        assert [step.status for step in so.runs.get("job").steps] == ["done", "done"]
    assert job() == ""


def test_closing_the_store_leaves_the_programs_own_connection_its_locks(tmp_path):
    so = Signoff(f"sqlite:///{tmp_path}/s.db")
    with closing(sqlite3.connect(tmp_path / "s.db")) as own:
        own.execute("CREATE TABLE orders (id)")
        so.close()

        subprocess.run([sys.executable, "-c", LOOK], cwd=tmp_path, check=True)

        assert (tmp_path / "s.db-wal").exists()


def test_a_closed_store_leaves_one_file_and_no_descriptor(tmp_path):
    with Signoff(f"sqlite:///{tmp_path}/s.db") as so, so.run("job"):
        pass

    assert os.listdir(tmp_path) == ["s.db"]
    assert [file for file in psutil.Process().open_files() if str(tmp_path) in file.path] == []
