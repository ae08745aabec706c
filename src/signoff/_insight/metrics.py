"""How the store is doing, for an operator's monitoring."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import TYPE_CHECKING

from signoff._core import reviewing

if TYPE_CHECKING:
    from signoff._store.transaction import Tx

_LATELY, _MOST = timedelta(hours=1), 10_000


@dataclass(frozen=True)
class Metrics:
    """Lengths of time are in seconds."""

    pending: dict[str, int]
    oldest: dict[str, float]
    decided: int
    decided_after: list[float]
    """In the last hour, shortest first. No call waits for a sample, so those are left out."""
    expired: int
    failed_deliveries: int
    lag: dict[str, float]
    workers: int


def read(tx: Tx) -> Metrics:
    from signoff._insight.metrics_queries import MetricsQueries

    def age(since: datetime | None) -> float:
        return max((tx.now - since).total_seconds(), 0) if since else 0

    pulse, decided = tx.part(MetricsQueries), reviewing.CLOSES_AS.values()
    pending, closed = pulse.pending(), pulse.closed(tx.now - _LATELY, _MOST)
    answered = [(kind, seconds) for kind, status, seconds in closed if status in decided]
    return Metrics(
        pending={kind: count for kind, count, _ in pending},
        oldest={kind: age(since) for kind, _, since in pending},
        decided=len(answered),
        decided_after=sorted(seconds for kind, seconds in answered if kind != "sample"),
        expired=sum(status == "expired" for _, status, _ in closed),
        failed_deliveries=pulse.failed_deliveries(),
        lag={
            "resume": age(pulse.oldest_due_run(tx.now)),
            "delivery": age(pulse.oldest_due_delivery(tx.now)),
        },
        workers=pulse.workers(tx.now),
    )


def ping(tx: Tx) -> None:
    tx.state.policy_id()
