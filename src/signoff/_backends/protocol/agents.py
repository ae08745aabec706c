"""What the built-in agent and the adapters store about a run."""

from typing import Any, Protocol

from signoff._backends.route import APPLICATION, client_route
from signoff._core import history
from signoff._core.calls import Lease, RunOptions, ToolSpec, Watch
from signoff._core.conversations import Conversation
from signoff._core.history import History, Reply
from signoff._core.insight import Correction
from signoff._core.records import Ability, Message, Review, Run, RunStatus
from signoff._core.reviewing import Actor
from signoff._core.turns import TurnStatus, TurnSummary, TurnView


class AgentOperations(Protocol):
    @client_route()
    def record_messages(
        self,
        run_options: RunOptions,
        messages: list[Message],
        abilities: list[Ability] | None = None,
        lease: Lease | None = None,
    ) -> TurnStatus:
        """Add a framework's messages to a run."""

    @client_route()
    def update_turn(
        self,
        run_options: RunOptions,
        *,
        abilities: list[Ability],
        lease: Lease | None,
        messages: list[Message],
        state: Any = None,
        state_version: int | None = None,
        rewinds: int | None = None,
        reads_directions: bool = True,
        tools: list[ToolSpec],
        key: str | None = None,
    ) -> TurnView:
        """Store a framework's messages and state, and read what it needs for its next step."""

    @client_route()
    def finish_turn(
        self,
        run_options: RunOptions,
        abilities: list[Ability],
        messages: list[Message],
        output: Any,
    ) -> None:
        """Store a framework's answer, and finish its run."""

    @client_route(run="run_id")
    def get_turn_status(self, run_id: str) -> TurnStatus:
        """Read a run's status, without its steps."""

    @client_route()
    def list_turns(self, conversation: str, statuses: list[RunStatus]) -> list[TurnSummary]:
        """List a conversation's runs with their saved states."""

    @client_route()
    def read_conversation(self, conversation: str, agent: str) -> Conversation:
        """Read an agent's conversation in the order in which it happened."""

    @client_route()
    def answer_with_message(self, run_options: RunOptions, text: str) -> str | None:
        """Give a user's message to the question that waits for them, if one does."""

    @client_route(APPLICATION, review="id")
    def answer_review_with_message(self, id: str, message_id: str, text: str, by: Actor) -> None:
        """Give a user's message to this question, if it waits for them and the message fits."""

    @client_route(run="run_id")
    def list_withdrawable(self, run_id: str) -> list[str]:
        """List the reviews of other turns whose calls a run's model may withdraw."""

    @client_route(run="run_id")
    def withdraw_for_agent(self, run_id: str, review_id: str) -> str:
        """Withdraw a call of another turn, and say what became of it."""

    @client_route(run="run_id")
    def save_state(self, run_id: str, state: Any, lease: Lease | None = None) -> None:
        """Store a framework's state."""

    @client_route(run="run_id")
    def load_state(self, run_id: str) -> Any:
        """Read a framework's state."""

    @client_route(run="run_id")
    def abandon_run(self, run_id: str) -> TurnStatus:
        """Give up a run."""

    @client_route(run="run_id")
    def branch_conversation(self, run_id: str) -> TurnStatus:
        """Go back to an earlier point of a conversation."""

    @client_route(run="id")
    def get_run_input(self, id: str) -> Any:
        """Read a workflow's arguments."""

    @client_route(run="run_id")
    def read_history(self, run_id: str, lease: Lease, first: int) -> History:
        """Read an agent's history."""

    @client_route(run="run_id")
    def save_reply(
        self, run_id: str, lease: Lease, reply: Reply, ends: bool
    ) -> Run | History | None:
        """Store a model's reply."""

    @client_route(run="run_id")
    def finish_agent(self, run_id: str, lease: Lease, seen: int, output: Any) -> Run | None:
        """Record an agent's final answer."""

    @client_route(run="run_id")
    def refuse_call(
        self, run_id: str, lease: Lease, key: str, message: Message, if_new: bool
    ) -> None:
        """Answer a model's call with an error."""

    @client_route(run="run_id")
    def withdraw_and_report(
        self, run_id: str, lease: Lease, key: str, call_id: str, review_id: str
    ) -> None:
        """Withdraw a call for the built-in agent, and store what its model is told."""

    @client_route(run="run_id")
    def record_model_failure(self, run_id: str, lease: Lease, why: history.Failure) -> None:
        """Record that the model gave no reply."""

    @client_route(run="run_id")
    def save_summary(
        self, run_id: str, lease: Lease, text: str, last_run: str, last_step: int
    ) -> None:
        """Store a summary of older messages."""

    @client_route(run="run_id")
    def is_due(self, run_id: str) -> bool | None:
        """Say whether a run can continue."""

    @client_route(run="run_id")
    def watches_until_due(self, run_id: str) -> list[Watch]:
        """List what to watch while a run cannot continue, and nothing once it can or has ended."""

    @client_route(run="run_id")
    def get_run_unless_due(self, run_id: str) -> Run | None:
        """Read a run, unless it can continue."""

    @client_route(run="run_id")
    def recent_corrections(self, run_id: str, tools: list[str], count: int) -> list[Correction]:
        """List reviewers' latest corrections of some tools."""

    @client_route(review="id")
    def get_question_context(self, id: str) -> tuple[Review, History]:
        """Read the review and the history from which to answer a question."""

    @client_route(review="id")
    def answer_question(self, id: str, place: int, answer: str | None, error: str | None) -> None:
        """Store the agent's answer to a reviewer's question."""
