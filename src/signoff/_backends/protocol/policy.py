"""Publishing the policy, and learning from past decisions."""

from typing import Protocol

from signoff._backends.route import ADMIN, AGENT, OVERSEERS, client_route, route
from signoff._core.insight import RiskExamples, RiskModel, Suggestion
from signoff._core.policy import Names, Publication
from signoff._core.reviewing import Actor


class PolicyOperations(Protocol):
    @route("GET /policy", OVERSEERS)
    def get_policy(self) -> Publication | None:
        """Read the current policy."""

    @route("POST /policy/apply", ADMIN, idempotent=True)
    def apply_policy(self, source: str, by: Actor, name: str = "The policy") -> Publication:
        """Publish a policy."""

    @client_route(AGENT + ADMIN)
    def confirm_policy(self, source: str, name: str = "The policy") -> Publication:
        """Check that a policy file is the current policy."""

    @client_route(OVERSEERS)
    def known_names(self) -> Names:
        """List the known tools and agents."""

    @route("GET /policy/suggestions", OVERSEERS)
    def suggest_policy_changes(self) -> list[Suggestion]:
        """Propose changes, with evidence."""

    @client_route(ADMIN)
    def list_risk_examples(self, after: int | None) -> RiskExamples:
        """Read a page of the decisions that the risk model is fitted on."""

    @client_route(ADMIN)
    def save_risk_model(self, model: RiskModel, by: Actor) -> None:
        """Store a fitted risk model."""

    @client_route(ADMIN)
    def rescore_reviews(self, after: int | None) -> int | None:
        """Score a page of pending reviews again, and return the next cursor."""
