"""The example, served with room for one flow run, against a real Prefect server."""

import os
import secrets
import sys
from contextlib import suppress
from pathlib import Path

import httpx2
import pytest

from signoff import Signoff

from support import ROOT, eventually, free_port
from support.services import running

PATIENCE = 300


@pytest.mark.timeout(900)
def test_a_waiting_flow_frees_the_only_worker_and_goes_on_once_it_is_decided(sqlite_url, tmp_path):
    port, log = free_port(), tmp_path / "flows.log"
    env = os.environ | {
        "SIGNOFF_URL": sqlite_url,
        "PREFECT_HOME": str(tmp_path),
        "PREFECT_API_URL": f"http://127.0.0.1:{port}/api",
        "PREFECT_RUNNER_POLL_FREQUENCY": "1",
        "PREFECT_SERVER_DATABASE_TIMEOUT": "120",
        "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
        "PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY": "false",
        "PREFECT_SERVER_UI_ENABLED": "false",
        "DO_NOT_TRACK": "1",
    }
    prefect = Path(sys.executable).with_name("prefect")
    # With no services there is no scheduler, so `wake` runs when the test says.
    server = [prefect, "server", "start", "--no-services", "--port", str(port)]
    api = httpx2.Client(base_url=env["PREFECT_API_URL"], timeout=PATIENCE, trust_env=False)

    def get(path):
        with suppress(httpx2.TransportError):
            return (answer := api.get(path)).is_success and answer.json()

    def start(flow, **parameters):
        deployment = eventually(lambda: get(f"/deployments/name/{flow}/{flow}"), PATIENCE)
        path = f"/deployments/{deployment['id']}/create_flow_run"
        body = {"parameters": parameters, "idempotency_key": secrets.token_hex()}

        def create():
            # Prefect answers 503 while its own SQLite file is locked, and its client retries too.
            answer = api.post(path, json=body)
            return answer.status_code != 503 and answer.raise_for_status().json()["id"]

        return eventually(create, PATIENCE)

    def state(id):
        return eventually(lambda: get(f"/flow_runs/{id}"))["state_name"]

    def rest(id):
        resting = ("Suspended", "Completed", "Failed", "Crashed")
        return eventually(lambda: (now := state(id)) in resting and now, PATIENCE)

    with api, Signoff(sqlite_url) as so, running(server, env, tmp_path / "server.log"):
        eventually(lambda: get("/health"), PATIENCE)
        with running([sys.executable, ROOT / "examples/prefect_flow.py"], env, log, cwd=ROOT):
            edited, rejected = (start("refunds", order_id=id, amount=250) for id in ("A1", "B2"))
            # The second could not have started if the first still had the worker.
            assert [rest(edited), rest(rejected)] == ["Suspended"] * 2
            assert "Refunding" not in log.read_text()

            [review] = so.reviews.list(run=edited)
            so.reviews.approve(review.id, by="ana", args={"order_id": "A1", "amount": 200})
            assert rest(start("wake")) == "Completed"
            assert [rest(edited), state(rejected)] == ["Completed", "Suspended"]

            so.reviews.reject(so.reviews.list(run=rejected)[0].id, by="ana", comment="Paid.")
            assert rest(start("wake")) == rest(rejected) == "Completed"

    said = [line for line in log.read_text().splitlines() if line.startswith(("Refund", "Telling"))]
    assert said == [
        "Refunding 200 for A1",
        "Telling the customer: Refunded 200 for A1.",
        "Telling the customer: refund did not run. It was rejected by ana: Paid.",
    ]
