"""A run's lease, and the steps of a gated call."""

from collections.abc import Sequence
from datetime import timedelta
from typing import Any, Protocol

from signoff._backends.route import (
    ADMIN,
    AGENT,
    EVERYONE,
    client_route,
)
from signoff._core.calls import (
    Call,
    CallResponse,
    Checks,
    End,
    Entry,
    Lease,
    Proposal,
    RunOptions,
    SessionContext,
    ToolSpec,
    Watch,
)
from signoff._core.records import (
    Guidance,
    Message,
    Note,
    Review,
)
from signoff._core.turns import Lookup


class CallOperations(Protocol):
    @client_route()
    def enter_run(self, run_options: RunOptions, lease: Lease) -> Entry:
        """Take the lease on a run, creating the run if it is new."""

    @client_route(run="run_id")
    def leave_run(
        self,
        run_id: str,
        lease: Lease,
        end: End,
        *,
        output: Any = None,
        error: str | None = None,
        culprits: Sequence[int] = (),
        retryable: bool = False,
    ) -> list[Review]:
        """Give up the lease on a run, and record how the session ended."""

    @client_route()
    def renew_leases(self, run_ids: list[str], tokens: list[str], length: timedelta) -> list[str]:
        """Extend leases and claims. Returns the runs to try again, each by itself."""

    @client_route(run="run_id")
    def add_message(self, run_id: str, lease: Lease, key: str, message: Message) -> None:
        """Add a message to a run."""

    @client_route(EVERYONE, long_poll=True)
    def check_watches(self, watches: list[Watch]) -> list[int]:
        """List the indexes of the watches that are met. One on an unknown run counts as met."""

    @client_route(run="id")
    def read_directions(
        self, id: str, what: Note | None = None
    ) -> tuple[str | None, list[Guidance]]:
        """Read a run's goal and guidance."""

    @client_route()
    def request_call(
        self,
        run: RunOptions,
        proposal: Proposal,
        claim: Lease | None = None,
        context: SessionContext | None = None,
    ) -> CallResponse:
        """Record a call, and claim it if it may start."""

    @client_route(run="run_id")
    def claim_call(
        self,
        run_id: str,
        number: int | None,
        claim: Lease,
        checks: Checks | None,
        lease: Lease | None = None,
        may_pause: bool = True,
    ) -> Call:
        """Take the sole right to run a call."""

    @client_route(run="run_id")
    def complete_call(
        self,
        run_id: str,
        number: int | None,
        token: str | None,
        result: Any,
        lost: str | None = None,
        result_type: str | None = None,
        native: Any = None,
        context: SessionContext | None = None,
    ) -> CallResponse:
        """Record a call's result."""

    @client_route(run="run_id")
    def fail_call(
        self,
        run_id: str,
        number: int | None,
        token: str | None,
        error: str,
        unknown: bool,
        native: Any = None,
    ) -> Call:
        """Record a call's failure."""

    @client_route(run="run_id")
    def return_call(
        self, run_id: str, number: int | None, token: str | None, refusal: str | None
    ) -> Call:
        """Return a claimed call unfinished."""

    @client_route(run="run_id")
    def release_claim(self, run_id: str, token: str, begun: bool) -> None:
        """Give up a claim without recording an outcome."""

    @client_route(review="review_id")
    def add_preview(self, review_id: str, digest: str, preview: str) -> None:
        """Add a description of a call's impact to its review."""

    @client_route()
    def look_up_call(
        self, run_options: RunOptions, tool: ToolSpec | None, key: str | None
    ) -> Lookup:
        """Read a call and the rules that cover its tool."""

    @client_route(AGENT + ADMIN)
    def define_tools(self, tools: list[ToolSpec]) -> None:
        """Store the definitions of tools."""

    @client_route()
    def declare_names(
        self, agent: str | None, tools: list[str], idle_options: list[str] | None = None
    ) -> None:
        """Record the names of a process's agent and tools."""

    @client_route()
    def secret_names(self, tool_id: None) -> list[str]:
        """List the argument names that the policy masks."""
