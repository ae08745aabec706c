"""What Windows lacks or does differently, as far as Linux can imitate it. Windows is not run."""

import asyncio
import json
import os
import subprocess
import sys
import tomllib

import pytest

from signoff import Paused, Signoff

from support import ROOT, eventually
from support.cli import COMMAND
from support.internals import sweep_only_at_start, worker

WITHOUT_UNIX = """
import asyncio, os, signal, sqlite3, subprocess, sys
import psutil  # It has code of its own for Windows.

sys.modules.update(dict.fromkeys(["fcntl", "grp", "resource", "termios"]))
for name in ("fork", "register_at_fork", "killpg", "setsid", "pread", "fchmod"):
    delattr(os, name)
for name in ("SIGHUP", "SIGKILL", "SIGPIPE", "SIGQUIT", "SIGALRM"):
    delattr(signal, name)
import signoff._core.forks
platform, sys.platform = sys.platform, "win32"
from signoff._store import sqlite_locks
sqlite_locks.sys, sys.platform = type("sys", (), {"platform": "win32"}), platform

from signoff import Paused, Signoff
from support.server import serving

with serving("sqlite:///my 100%.db", policy="policy.yaml") as server:
    @server.so.tool
    def pay(note: str) -> str:
        return note

    def job():
        with server.so.run("r1"):
            return pay("\\u9000\\u6b3e")

    try:
        job()
    except Paused as paused:
        [review] = paused.reviews
    browser = server.browser(server.user("ana", "admin"))
    browser.cookies.update({"signoff_zone": "Asia/Shanghai", "signoff_language": "zh-Hans"})
    page = browser.get(f"/reviews/{review.id}").text
    assert "\\u9000\\u6b3e" in page and " CST" in page
    server.so.reviews.approve(review.id, by="ana")
    assert job() == "\\u9000\\u6b3e"
"""


def test_a_call_is_reviewed_with_no_fork_no_fcntl_no_system_zones_and_no_utf8(tmp_path):
    policy = "# 审批\ntimezone: Asia/Shanghai\nrules: [{name: pay, tools: pay, action: review}]\n"
    (tmp_path / "policy.yaml").write_text(policy, encoding="utf-8")
    paths = [*filter(None, [os.environ.get("PYTHONPATH")]), str(ROOT / "tests")]
    bare = {"PYTHONTZPATH": "", "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}

    done = subprocess.run(
        [sys.executable, "-c", WITHOUT_UNIX],
        cwd=tmp_path,
        env=os.environ | bare | {"PYTHONPATH": os.pathsep.join(paths)},
        capture_output=True,
        text=True,
    )

    assert done.returncode == 0, done.stderr
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    assert "tzdata" in project["dependencies"]


def test_json_that_is_piped_in_an_old_code_page_is_still_json(sqlite_url):
    args = {"note": "café 退款 🙂"}
    with Signoff(sqlite_url) as so:
        so.calls.request("pay", args, run="r1", options={"review": True})

    printed = subprocess.check_output(
        [COMMAND, "reviews", "list", "--json", "--url", sqlite_url],
        env=os.environ | {"PYTHONIOENCODING": "cp1252"},
    )

    assert json.loads(printed)[0]["args"] == args


class Proactor(asyncio.SelectorEventLoop):
    """Like the usual loop on Windows, it cannot watch a socket, which psycopg needs."""

    def add_reader(self, *_):
        raise NotImplementedError

    add_writer = add_reader


@pytest.mark.parametrize("backend", ["postgres"])
def test_a_worker_hears_its_queue_on_a_loop_that_psycopg_cannot_use(so, monkeypatch):
    monkeypatch.setattr(asyncio.events, "new_event_loop", Proactor)
    sweep_only_at_start(monkeypatch)
    loops = []

    @so.tool(review=True)
    def pay() -> None:
        pass

    async def resume(id):
        loops.append(type(asyncio.get_running_loop()))

    so.resumer("payer", resume)
    with worker(so).in_background():
        with pytest.raises(Paused) as paused, so.run("r1", agent="payer"):
            pay()
        so.reviews.approve(paused.value.reviews[0].id, by="ana")

        # The agent's own code stays on the usual loop, which can start subprocesses.
        assert eventually(lambda: loops)[0] is Proactor
