"""Reading and steering runs."""

from typing import Any, Protocol

from signoff._backends.route import ADMIN, AGENT, DECIDERS, EVERYONE, route
from signoff._core.records import Run
from signoff._core.reviewing import Actor
from signoff._core.values import Args


class RunOperations(Protocol):
    @route("GET /runs", EVERYONE)
    def list_runs(
        self, status: str | None, conversation: str | None, limit: int, after: str | None
    ) -> list[Run]:
        """List runs, oldest first."""

    @route("GET /runs/{id}", EVERYONE, run="id", long_poll=True)
    def get_run(self, id: str) -> Run:
        """Read a run and its steps."""

    @route("GET /families/{id}", EVERYONE, run="id")
    def get_run_family(self, id: str) -> list[Run]:
        """List the top-level run that a run belongs to, and all its child runs."""

    @route("POST /runs/{id}/finish", AGENT, run="id", idempotent=True, defaults={"output": None})
    def finish_run(self, id: str, output: Any) -> Run:
        """End a run."""

    @route("POST /runs/{id}/hold", DECIDERS, run="id", idempotent=True)
    def hold_run(self, id: str, by: Actor, comment: str | None = None) -> Run:
        """Let no further call through."""

    @route("POST /runs/{id}/release", DECIDERS, run="id")
    def release_run(self, id: str, by: Actor, comment: str | None = None) -> Run:
        """Lift a hold."""

    @route("POST /runs/{id}/cancel", DECIDERS, run="id", idempotent=True)
    def cancel_run(self, id: str, by: Actor, comment: str | None = None) -> Run:
        """End a run for good."""

    @route("POST /runs/{id}/guide", DECIDERS, run="id", idempotent=True)
    def guide_run(
        self, id: str, by: Actor, text: str, priority: int = 0, broadcast: bool = False
    ) -> Run:
        """Add an instruction."""

    @route("POST /runs/{id}/rewind", DECIDERS, run="id")
    def rewind_run(
        self,
        id: str,
        by: Actor,
        step: int,
        tool: str | None = None,
        args: Args | None = None,
        comment: str | None = None,
    ) -> Run:
        """Have a step and all after it done anew."""

    @route("POST /runs/{id}/set-goal", DECIDERS, run="id", idempotent=True)
    def set_goal(self, id: str, by: Actor, goal: str) -> Run:
        """Give a run a new goal."""

    @route("POST /agents/{agent}/hold", ADMIN)
    def hold_agent(self, agent: str, by: Actor, comment: str | None = None) -> list[str]:
        """Hold all of an agent's runs."""

    @route("POST /agents/{agent}/release", ADMIN)
    def release_agent(self, agent: str, by: Actor, comment: str | None = None) -> list[str]:
        """Release an agent."""

    @route("POST /agents/{agent}/cancel", ADMIN)
    def cancel_agent(self, agent: str, by: Actor, comment: str | None = None) -> list[str]:
        """Cancel an agent's runs."""
