"""Reading and deciding reviews, and granting consent in advance."""

from collections.abc import Callable
from datetime import timedelta
from typing import Any, Protocol

from signoff._backends.route import (
    ADMIN,
    APPLICATION,
    DECIDERS,
    EVERYONE,
    PEOPLE,
    F,
    client_route,
    route,
)
from signoff._core.calls import Watch
from signoff._core.policy import Grant
from signoff._core.records import Action, Exchange, Opinion, Review, Run
from signoff._core.reviewing import Actor
from signoff._core.values import Args


def _decision(action: Action, summary: str, without: list[str]) -> Callable[[F], F]:
    fixed = {"action": action} | dict.fromkeys(without)
    line = f"POST /reviews/{{id}}/{action}"
    roles = DECIDERS if action == "retry" else DECIDERS + APPLICATION
    return route(line, roles, summary, review="id", idempotent=True, fixed=fixed)


class ReviewOperations(Protocol):
    @route("GET /reviews", EVERYONE, defaults={"status": "pending"})
    def list_reviews(
        self,
        status: str | None,
        run: str | None,
        tool: str | None,
        kind: str | None,
        limit: int,
        after: str | None,
        conversation: str | None = None,
    ) -> list[Review]:
        """List reviews, oldest first."""

    @route("GET /reviews/{id}", EVERYONE, review="id", long_poll=True)
    def get_review(self, id: str) -> Review:
        """Read a review."""

    @client_route(EVERYONE)
    def find_review_id(self, prefix: str) -> str:
        """Find the id of the review that begins with a prefix."""

    @_decision("approve", "Approve a review, with `args` as edited", without=["result"])
    @_decision("reject", "Reject a review", without=["args", "result"])
    @_decision("respond", "Give the result yourself, or answer a question", without=["args"])
    @_decision("retry", "Have a call run again", without=["result"])
    def decide(
        self,
        id: str,
        action: Action,
        by: Actor,
        *,
        args: Args | None = None,
        result: Any = None,
        comment: str | None = None,
        digest: str | None = None,
    ) -> Review:
        """Record a person's answer to a review."""

    @route("POST /reviews/{id}/withdraw", APPLICATION, review="id", idempotent=True)
    def withdraw_review(self, id: str, by: Actor, comment: str | None = None) -> Review:
        """Take a call back for its requester, before it starts."""

    @route("POST /reviews/{id}/assign", DECIDERS, review="id")
    def assign_review(self, id: str, to: str | None, by: Actor) -> Review:
        """Hand a review to someone."""

    @client_route(DECIDERS, review="id")
    def ask_agent(self, id: str, question: str, by: Actor) -> int:
        """Record a reviewer's question to the agent, and return its index."""

    @client_route(EVERYONE, review="id")
    def watches_until_answered(self, id: str, place: int) -> list[Watch]:
        """List what to watch while a question is open, and nothing once it is not."""

    @client_route(PEOPLE, review="id")
    def get_exchange(self, id: str, place: int) -> Exchange:
        """Read a reviewer's question, and the agent's answer if there is one."""

    @client_route(ADMIN)
    def take_review_to_advise(self) -> tuple[Review, Run] | None:
        """Reserve a pending review that has no model's opinion yet."""

    @client_route(ADMIN, review="id")
    def save_opinion(self, id: str, digest: str, opinion: Opinion) -> bool:
        """Store a model's opinion of a review."""

    @route("GET /grants", PEOPLE, defaults={"status": "active"})
    def list_grants(
        self,
        status: str | None,
        conversation: str | None,
        tool: str | None,
        limit: int,
        after: str | None,
    ) -> list[Grant]:
        """List grants: as a reviewer, your own."""

    @route("POST /grants", DECIDERS, defaults={"uses": 1, "valid_for": timedelta(minutes=10)})
    def create_grant(
        self,
        tool: str,
        conversation: str,
        when: str | None,
        uses: int,
        valid_for: timedelta,
        by: Actor,
        comment: str | None = None,
    ) -> Grant:
        """Consent in advance to calls of a tool."""

    @route("POST /grants/{id}/revoke", DECIDERS, idempotent=True)
    def revoke_grant(self, id: str, by: Actor) -> Grant:
        """End a grant."""
