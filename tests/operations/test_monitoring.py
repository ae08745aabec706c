"""Metrics, probes and spans."""

import json
import subprocess
import sys

from prometheus_client.parser import text_string_to_metric_families

from signoff.testing import ScriptedModel

from support import internals
from support.desk import refund_call
from support.gate import Shop
from support.server import serving


def scrape(http):
    return {
        (sample.name.removeprefix("signoff_"), *sample.labels.values()): sample.value
        for family in text_string_to_metric_families(http.get("/metrics").text)
        for sample in family.samples
    }


def test_metrics_tell_the_backlog_and_how_late_things_are(url, clock):
    with serving(url) as server:
        so, http = server.so, server.http()
        refund = Shop(so, review=True).refund
        agent = so.agent("support", model=ScriptedModel(refund_call(250)), tools=[refund])
        agent.start("Refund", id="t-1"), agent.start("Refund", id="t-2")
        so.calls.request("pay", {}, run="t-3", options={"review": True, "timeout": "1m"})
        clock.advance("10m")
        so.reviews.approve(so.reviews.list()[0].id, by="ana")
        clock.advance("5m")
        http.get("/api/v1/runs/t-1"), http.request("PATCH", "/api/v1/runs/t-1"), http.get("/x")

        found, text = scrape(http), http.get("/metrics").text

    assert (found["reviews_pending", "approval"], found["reviews_pending", "question"]) == (1, 0)
    assert found["review_oldest_seconds", "approval"] // 60 == 15
    assert found["decision_seconds", "0.5"] // 60 == 10
    assert found["job_lag_seconds", "resume"] // 60 == 5
    assert found["reviews_decided_last_hour",] == found["reviews_expired_last_hour",] == 1
    assert found["http_requests_total", "GET /api/v1/runs/{id}", "401"] == 1
    assert not [word for word in ("t-1", "support", "refund", "PATCH") if word in text]


def test_metrics_can_need_a_token(sqlite_url):
    with serving(sqlite_url, metrics="token") as server:
        tokens = None, server.token(agent="a"), server.token(server.user("ana", "auditor"))

        assert [server.http(each).get("/metrics").status_code for each in tokens] == [401, 403, 200]


def test_without_its_store_a_server_is_alive_but_not_ready(url, sql, caplog):
    with serving(url) as server:
        http = server.http()
        sql(
            "ALTER TABLE signoff_state RENAME TO gone", "ALTER TABLE signoff_reviews RENAME TO lost"
        )

        alive, ready, found = http.get("/healthz"), http.get("/readyz"), scrape(http)

        sql(
            "ALTER TABLE gone RENAME TO signoff_state", "ALTER TABLE lost RENAME TO signoff_reviews"
        )
        assert http.get("/readyz").status_code == 200
    assert (alive.status_code, ready.status_code, found["store_up",]) == (200, 503, 0)
    assert internals.store_url(server.so) not in ready.text
    assert internals.store_url(server.so) in caplog.text


# In a process of its own, as a tracer cannot be taken back.
TRACED = """
import json, sys
from signoff import Signoff

with Signoff(sys.argv[1]) as so:
    so.calls.request("lookup", {}, run="untraced")
assert "opentelemetry" not in sys.modules

from opentelemetry import trace
from opentelemetry.sdk.trace import TracerProvider, export
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter
from support.server import serving

trace.set_tracer_provider(provider := TracerProvider())
provider.add_span_processor(export.SimpleSpanProcessor(kept := InMemorySpanExporter()))
with serving(sys.argv[1]) as server:
    so = server.remote(agent="support")
    with trace.get_tracer("app").start_as_current_span("ticket"):
        call = so.calls.request("pay", {"card": "s3cret"}, run="t-1", options={"review": True})
    server.so.reviews.approve(call.review.id, by="ana")
    server.http().get("/setup?secret=s3cret")
print(json.dumps([json.loads(span.to_json()) for span in kept.get_finished_spans()]))
"""


def test_spans_are_joined_by_run_id_and_follow_a_request_to_the_server(sqlite_url, request):
    folder = request.config.rootpath / "tests"
    printed = subprocess.check_output([sys.executable, "-c", TRACED, sqlite_url], cwd=folder)

    spans = json.loads(printed)
    asked, decided = (s for s in spans if s["attributes"].get("signoff.run_id") == "t-1")
    [ticket] = (span for span in spans if span["name"] == "ticket")
    assert (asked["name"], decided["name"]) == ("signoff calls.request", "signoff decisions.decide")
    assert asked["parent_id"] == ticket["context"]["span_id"]
    assert "review.decided" in [event["name"] for event in decided["events"]]
    assert b"s3cret" not in printed
