"""The example under a real Airflow scheduler that has one worker."""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import ExitStack, closing
from pathlib import Path

import httpx2
import pytest

from signoff import Signoff

from support import ROOT, eventually, free_port
from support.services import running

PATIENCE = 300


@pytest.mark.timeout(900)
def test_a_waiting_task_frees_the_only_worker_and_goes_on_once_it_is_decided(sqlite_url, tmp_path):
    port, programs = free_port(), Path(sys.executable).parent
    (tmp_path / "dags").mkdir()
    shutil.copy(ROOT / "examples/airflow_dag.py", tmp_path / "dags")
    env = os.environ | {
        "SIGNOFF_URL": sqlite_url,
        "AIRFLOW_HOME": str(tmp_path),
        "AIRFLOW__CORE__LOAD_EXAMPLES": "false",
        "AIRFLOW__CORE__PARALLELISM": "1",
        "AIRFLOW__CORE__DAGS_ARE_PAUSED_AT_CREATION": "false",
        "AIRFLOW__CORE__DAGBAG_IMPORT_TIMEOUT": str(PATIENCE),
        "AIRFLOW__API__BASE_URL": f"http://127.0.0.1:{port}",
        "AIRFLOW__WORKERS__EXECUTION_API_TIMEOUT": "60",
    }

    def airflow(*words):
        done = subprocess.run([programs / "airflow", *words], env=env, capture_output=True)
        assert done.returncode == 0, done.stdout + done.stderr

    def is_up():
        try:
            return httpx2.get(
                f"http://127.0.0.1:{port}/execution/health", trust_env=False
            ).is_success
        except httpx2.TransportError:
            return False

    def states(run):
        with closing(sqlite3.connect(tmp_path / "airflow.db", timeout=60)) as store:
            query = "SELECT state FROM task_instance WHERE run_id = ? ORDER BY task_id"
            return [state for (state,) in store.execute(query, [run])]

    def end(run):
        ends = {"success", "skipped", "failed", "upstream_failed"}
        return eventually(lambda: set(now := states(run)) <= ends and now, PATIENCE)

    def review(order):
        found = [each for each in so.reviews.list() if each.args["order_id"] == order]
        return found and found[0].id

    airflow("db", "migrate")
    airflow("dags", "reserialize")
    for order in ("A1", "B2"):
        airflow("dags", "trigger", "refunds", "-r", order, "-c", json.dumps({"order_id": order}))
    with Signoff(sqlite_url) as so, ExitStack() as stack:
        server = [programs / "airflow", "api-server", "--apps", "execution", "-H", "127.0.0.1"]
        stack.enter_context(running([*server, "-p", str(port)], env, tmp_path / "server.log"))
        eventually(is_up, PATIENCE)
        scheduler = [programs / "airflow", "scheduler", "--skip-serve-logs"]
        stack.enter_context(running(scheduler, env, tmp_path / "scheduler.log"))

        # The second could not have started if the first still had the worker.
        edited, rejected = (eventually(lambda id=id: review(id), PATIENCE) for id in ("A1", "B2"))
        eventually(lambda: states("A1")[0] == "up_for_reschedule", PATIENCE)
        so.reviews.approve(edited, by="ana", args={"order_id": "A1", "amount": 200})
        so.reviews.reject(rejected, by="ana")

        assert end("A1") == ["success", "success"]
        assert end("B2") == ["skipped", "skipped"]

    logs = "".join(log.read_text() for log in (tmp_path / "logs").rglob("attempt=*.log"))
    assert logs.count("Refunding") == logs.count("Refunding 200 for A1") == 1
    assert "Telling the customer: Refunded 200 for A1." in logs
