"""`signoff serve` as a process."""

import json
import logging
import os
import signal
import subprocess
import sys

import httpx2
import pytest

from signoff import Signoff

from support import eventually
from support.cli import COMMAND, signoff
from support.server import submit

APP = """
import time
from pathlib import Path
from signoff import Signoff

so = Signoff()

@so.tool(review=True)
def refund() -> str:
    Path("began").touch()
    while not Path("go on").exists():
        time.sleep(0.01)
    return "refunded"

@so.workflow
def settle():
    return refund()

settle.start(id="t-1")
"""


def test_a_server_resumes_runs_and_lets_a_started_call_finish_as_it_stops(sqlite_url, tmp_path):
    (tmp_path / "app.py").write_text(APP)
    with (
        subprocess.Popen(
            [COMMAND, "serve", "--port", "0", "--worker", "app:so", "--url", sqlite_url],
            cwd=tmp_path,
            env=os.environ | {"SIGNOFF_LOG_FORMAT": "json", "SIGNOFF_LOG": "debug"},
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        ) as process,
        Signoff(sqlite_url) as so,
        httpx2.Client(verify=False, timeout=60) as http,
    ):
        try:
            link = next(line.strip() for line in process.stdout if "/setup?secret=" in line)
            submit(http, link, name="ana", password="a long password")
            assert http.get(link).status_code == 404
            so.reviews.approve(so.reviews.list()[0].id, by="ana")
            eventually((tmp_path / "began").exists)

            process.send_signal(signal.SIGTERM)
            log = [json.loads(next(process.stderr))]
            while "finish its current step" not in log[-1]["message"]:
                log.append(json.loads(next(process.stderr)))
            with pytest.raises(httpx2.ConnectError):
                http.get(link)
            (tmp_path / "go on").touch()

            assert process.wait() == 0
        finally:
            process.kill()
        assert [step.result for step in so.runs.get("t-1").steps] == ["refunded"]
    assert {"route": "POST /setup", "status": 303}.items() <= next(
        line for line in log if line.get("route") == "POST /setup"
    ).items()
    assert link[-20:] not in json.dumps(log)


def test_what_cannot_be_served_is_named(server, sqlite_url, tmp_path, monkeypatch):
    # Else the command's log handler would stay, for all later tests.
    monkeypatch.setattr("logging.basicConfig", lambda **_: None)
    monkeypatch.setattr(logging.getLogger("signoff"), "setLevel", lambda _: None)
    monkeypatch.setattr("sys.path", [*sys.path])
    monkeypatch.setenv("SIGNOFF_URL", sqlite_url)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "apart.py").write_text(APP.replace("Signoff()", "Signoff('sqlite:///other.db')"))

    for words, message in [
        (("--url", server.url), "needs a database"),
        (("--port", server.url.rpartition(":")[2]), "Cannot listen"),
        (("--config", "missing.yaml"), "missing.yaml"),
        (("--worker", "apart:so"), "Give both the same database"),
    ]:
        assert message in signoff("serve", *words).refusal
