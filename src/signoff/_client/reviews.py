"""`so.reviews`: listing and deciding reviews."""

import builtins
import os
from collections.abc import Callable, Iterable, Mapping
from datetime import datetime
from typing import Any, Literal

from signoff._agent.adviser import Adviser
from signoff._agent.explaining import Explainer
from signoff._agent.models import ModelFunction
from signoff._backends.answers import wait_for_answer
from signoff._backends.protocol import Backend
from signoff._client import batches
from signoff._core import clock
from signoff._core.batches import BatchAction, Item, Outcome
from signoff._core.policy import Absence
from signoff._core.records import Action, Review, ReviewKind, ReviewStatus
from signoff._core.reviewing import Actor
from signoff._core.values import Args
from signoff._executor.modes import BLOCKING, run_blocking


class Reviews:
    """Each method that decides a review returns it as it is afterwards.

    `digest` is the review's digest as the person saw it. Left out, it means the arguments as first
    proposed, so an answer never applies to an edit that its author has not seen.
    """

    def __init__(
        self,
        backend: Backend,
        agents: Mapping[str, Explainer],
        with_preview: Callable[[Review], Review],
    ) -> None:
        self._backend, self._agents, self._with_preview = backend, agents, with_preview

    def list(
        self,
        status: ReviewStatus | Literal["all"] | None = "pending",
        run: str | None = None,
        tool: str | None = None,
        kind: ReviewKind | Literal["all"] | None = None,
        limit: int = 100,
        after: str | None = None,
        conversation: str | None = None,
    ) -> builtins.list[Review]:
        """Oldest first. `status="all"` or None lists all, and `after` is the last id seen."""
        return self._backend.list_reviews(status, run, tool, kind, limit, after, conversation)

    def get(self, id: str) -> Review:
        return self._backend.get_review(id)

    def approve(
        self,
        id: str,
        *,
        by: str,
        args: Args | None = None,
        comment: str | None = None,
        digest: str | None = None,
    ) -> Review:
        """Let the call run, or accept its result. `args` is an edit: the complete new arguments."""
        return self._decide(id, "approve", by, args=args, comment=comment, digest=digest)

    def reject(
        self, id: str, *, by: str, comment: str | None = None, digest: str | None = None
    ) -> Review:
        return self._decide(id, "reject", by, comment=comment, digest=digest)

    def respond(
        self,
        id: str,
        result: Any,
        *,
        by: str,
        comment: str | None = None,
        digest: str | None = None,
    ) -> Review:
        """Give the call's result yourself, or answer a question."""
        return self._decide(id, "respond", by, result=result, comment=comment, digest=digest)

    def retry(
        self,
        id: str,
        *,
        by: str,
        args: Args | None = None,
        comment: str | None = None,
        digest: str | None = None,
    ) -> Review:
        """Run a call again, because it was interrupted before its effect or its result is wrong."""
        return self._decide(id, "retry", by, args=args, comment=comment, digest=digest)

    def withdraw(self, id: str, *, by: str, comment: str | None = None) -> Review:
        """Take a call back, at any stage until it starts. `by` must be its run's `requested_by`."""
        return self._backend.withdraw_review(id, Actor(by, side="either"), comment)

    def ask_agent(self, id: str, question: str, *, by: str) -> str:
        """Ask the agent a question about its call, and return the answer. No tool runs.

        The exchange stays on the review, and the run never sees it. If the agent is defined in
        another process, a worker answers.
        """
        local = self._backend.local
        if local and (agent := self._agents.get(self.get(id).agent or "")):
            agent._check_mode(BLOCKING)
            index = local.ask_agent(id, question, Actor(by), here=True)
            run_blocking(agent._answer(BLOCKING, id, index))
        else:
            index = self._backend.ask_agent(id, question, Actor(by))
        return wait_for_answer(self._backend, id, index)

    def advise(self, model: str | ModelFunction, *, policy: str | os.PathLike[str]) -> int:
        """Have a model give its opinion on each pending review that has none. Returns how many.

        `policy` is the path of the company's written policy, in plain words.
        """
        return Adviser(self._backend, model, policy).catch_up()

    def batch(
        self,
        action: BatchAction,
        reviews: Iterable[Review] | Mapping[str, str],
        *,
        by: str,
        comment: str | None = None,
    ) -> builtins.list[Outcome]:
        """Approve or reject many reviews, given as records or as `{id: digest}`.

        Each review gets its own outcome: the `review`, or an `error` and its `message`.
        """
        seen = reviews if isinstance(reviews, Mapping) else {r.id: r.digest for r in reviews}
        items = [Item(id=id, digest=digest) for id, digest in seen.items()]
        return batches.decide(
            self._backend.decide, action, items, Actor(by, side="either"), comment
        )

    def assign(self, id: str, to: str | None, *, by: str) -> Review:
        """Hand a review to another person who may decide it. With None, the policy reassigns it."""
        return self._backend.assign_review(id, to, Actor(by))

    def away(
        self,
        person: str,
        *,
        until: datetime | clock.Duration,
        since: datetime | clock.Duration | None = None,
        stand_in: str | None = None,
        by: str,
    ) -> Absence:
        """Assign nothing to a person until a time, or for a length of time such as `"7d"`.

        Meanwhile `stand_in` gets their reviews, and may decide in their place. The absence begins
        now, or at `since`: a time, or a length of time from now.
        """
        if since is not None and not isinstance(since, datetime):
            since = clock.now() + clock.duration(since, "`since`")
        if not isinstance(until, datetime):
            until = (since or clock.now()) + clock.duration(until, "`until`")
        return self._backend.begin_absence(person, until, stand_in, Actor(by), since)

    def back(self, person: str, *, by: str) -> None:
        """End an absence early."""
        self._backend.end_absence(person, Actor(by))

    def absences(self) -> builtins.list[Absence]:
        """List current and planned absences."""
        return self._backend.list_absences()

    def _decide(self, id: str, action: Action, by: str, **answer: Any) -> Review:
        review = self._backend.decide(id, action, Actor(by, side="either"), **answer)
        return review if answer.get("args") is None else self._with_preview(review)
