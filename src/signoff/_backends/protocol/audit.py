"""The audit trail, erasure, statistics and exports."""

from collections.abc import Sequence
from typing import Protocol

from signoff._backends.route import (
    ADMIN,
    EVERYONE,
    OVERSEERS,
    route,
)
from signoff._core.audit_lines import Checkpoint, TrailPage
from signoff._core.insight import Dialect, ExportFormat, Lines, Stats, When
from signoff._core.records import Event, Verification
from signoff._core.reviewing import Actor


class AuditOperations(Protocol):
    @route("GET /audit/events", EVERYONE)
    def list_events(self, run: str | None, limit: int, after: int | None) -> list[Event]:
        """List events, oldest first."""

    @route("GET /audit/feed", OVERSEERS)
    def read_event_feed(self, limit: int, after: int | None) -> list[Event]:
        """List events, never passing one over."""

    @route("GET /audit/verify", OVERSEERS)
    def verify_trail(self, run: str | None) -> Verification:
        """Check the hash chains."""

    @route("POST /audit/compare", OVERSEERS, idempotent=True)
    def compare_checkpoints(self, checkpoints: Sequence[Checkpoint]) -> Verification:
        """Check chains against checkpoints."""

    @route("GET /audit/export", OVERSEERS, defaults={"events": True})
    def export_trail(self, run: str | None, events: bool, after: int | None) -> TrailPage:
        """Read whole chains, with checkpoints."""

    @route("POST /runs/{id}/erase", ADMIN, run="id", idempotent=True)
    def erase_run(self, id: str, by: Actor, comment: str | None = None) -> list[str]:
        """Erase what a run and all below it hold."""

    @route("POST /conversations/erase", ADMIN, idempotent=True)
    def erase_conversation(
        self, conversation: str, by: Actor, comment: str | None = None
    ) -> list[str]:
        """Erase every run of a conversation."""

    @route("GET /stats", OVERSEERS)
    def get_stats(
        self,
        since: When | None = None,
        until: When | None = None,
        by: str = "tool",
        timezone: str | None = None,
    ) -> Stats:
        """Add up what was asked and decided."""

    @route("POST /export", OVERSEERS, idempotent=True)
    def export_reviews(
        self,
        format: ExportFormat,
        dialect: Dialect | None = None,
        system: str | None = None,
        since: When | None = None,
        until: When | None = None,
        tool: str | None = None,
        agent: str | None = None,
        after: int | None = None,
    ) -> Lines:
        """Read a page of training data, or of CSV."""
