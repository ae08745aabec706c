"""The state of the store, for an operator's monitoring."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from signoff._core import reviewing
from signoff._insight.metrics_queries import MetricsQueries
from signoff._store.transaction import Tx

_WINDOW, _MOST = timedelta(hours=1), 10_000


@dataclass(frozen=True)
class Metrics:
    """Lengths of time are in seconds."""

    pending: dict[str, int]
    oldest: dict[str, float]
    decided: int
    decided_after: list[float]
    """The last hour's waiting times, shortest first. Samples are left out: they block no call."""
    expired: int
    failed_deliveries: int
    lag: dict[str, float]
    workers: int


def read(tx: Tx) -> Metrics:
    def age(since: datetime | None) -> float:
        return max((tx.now - since).total_seconds(), 0) if since else 0

    queries, decided = MetricsQueries(tx.connection), reviewing.CLOSES_AS.values()
    pending, closed = queries.pending(), queries.closed(tx.now - _WINDOW, _MOST)
    answered = [(kind, seconds) for kind, status, seconds in closed if status in decided]
    return Metrics(
        pending={kind: count for kind, count, _ in pending},
        oldest={kind: age(since) for kind, _, since in pending},
        decided=len(answered),
        decided_after=sorted(seconds for kind, seconds in answered if kind != "sample"),
        expired=sum(status == "expired" for _, status, _ in closed),
        failed_deliveries=queries.failed_deliveries(),
        lag={
            "resume": age(queries.oldest_due_run(tx.now)),
            "delivery": age(queries.oldest_due_delivery(tx.now)),
        },
        workers=queries.workers(tx.now),
    )


def ping(tx: Tx) -> None:
    tx.state.policy_id()
