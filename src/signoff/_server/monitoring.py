"""Health checks and Prometheus metrics. None of them names a person, a tool or a run."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import get_args

from fastapi import FastAPI, Request, Response
from fastapi.responses import JSONResponse
from prometheus_client import CONTENT_TYPE_LATEST, ProcessCollector, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from signoff._accounts import access
from signoff._core.errors import Unavailable
from signoff._core.records import ReviewKind
from signoff._insight import metrics, waits
from signoff._server import api
from signoff._server.site import Site

_QUANTILES: dict[str, Callable[[Sequence[float]], float]] = {
    "0.5": waits.median,
    "0.9": partial(waits.within, percent=90),
    "0.99": partial(waits.within, percent=99),
}


def install(app: FastAPI, site: Site) -> None:
    site.metrics.register(_StoreCollector(site))
    ProcessCollector(registry=site.metrics)

    async def alive(_: Request) -> Response:
        return JSONResponse({"status": "ok"})

    def ready(_: Request) -> Response:
        if site.stopping:
            raise Unavailable("This server is stopping.")
        site.service.peek(metrics.ping)
        return JSONResponse({"status": "ok"})

    def scrape(request: Request) -> Response:
        if site.settings.metrics == "token":
            access.require(api.authenticate(request), "admin", "auditor")
        site.limit("10/second", "reading metrics", request.client.host if request.client else "")
        return Response(generate_latest(site.metrics), media_type=CONTENT_TYPE_LATEST)

    app.add_route("/healthz", alive)
    app.add_route("/readyz", ready)
    app.add_route("/metrics", scrape)


class _StoreCollector(Collector):
    """Read from the store at each scrape, so every server gives the same figures."""

    def __init__(self, site: Site) -> None:
        self._site = site

    def collect(self) -> Iterator[GaugeMetricFamily]:
        try:
            now = self._site.service.read(metrics.read)
        except Unavailable:
            now = None
        yield _gauge("store_up", "Whether the store answers.", now is not None)
        if now is None:
            return
        kinds, times = dict.fromkeys(get_args(ReviewKind), 0), now.decided_after
        quantiles = {name: of(times) if times else math.nan for name, of in _QUANTILES.items()}
        yield _gauges("reviews_pending", "Reviews that wait.", "kind", kinds | now.pending)
        yield _gauges("review_oldest_seconds", "The longest wait.", "kind", kinds | now.oldest)
        yield _gauges(
            "decision_seconds", "Time to decide, in the last hour.", "quantile", quantiles
        )
        yield _gauge("reviews_decided_last_hour", "Reviews that people closed.", now.decided)
        yield _gauge("reviews_expired_last_hour", "Reviews that nobody decided.", now.expired)
        yield _gauge("deliveries_failed", "Notifications given up on.", now.failed_deliveries)
        yield _gauges("job_lag_seconds", "How long the oldest job has been due.", "job", now.lag)
        yield _gauge("workers", "Live workers.", now.workers)


def _gauge(name: str, about: str, value: float) -> GaugeMetricFamily:
    return GaugeMetricFamily(f"signoff_{name}", about, value)


def _gauges(name: str, about: str, label: str, values: Mapping[str, float]) -> GaugeMetricFamily:
    family = GaugeMetricFamily(f"signoff_{name}", about, labels=[label])
    for key, value in values.items():
        family.add_metric([key], value)
    return family
