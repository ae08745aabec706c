"""How workers find due work and share it out."""

from datetime import datetime, timedelta
from typing import Protocol

from signoff._backends.route import client_route
from signoff._core.records import Task
from signoff._core.workers import Failure, Reservation


class WorkerOperations(Protocol):
    @client_route()
    def register_worker(self, worker: str, agents: list[str], length: timedelta) -> None:
        """Record that a worker is alive, and which agents it runs."""

    @client_route()
    def due_tasks(self, agents: list[str], limit: int) -> list[tuple[Task, str]]:
        """List the tasks that are due for some agents."""

    @client_route(run="id")
    def reserve_run(self, id: str, length: timedelta) -> Reservation | None:
        """Keep other workers from resuming a run."""

    @client_route(run="id")
    def unreserve_run(
        self, id: str, until: datetime, stopped: bool, failure: Failure | None
    ) -> None:
        """End a worker's reservation of a run."""

    @client_route(review="id")
    def reserve_questions(self, id: str, length: timedelta) -> str | None:
        """Keep other workers from answering a review's questions."""
