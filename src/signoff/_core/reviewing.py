"""The life of a review: which answers it takes, whose they must be, and when it has enough."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import timedelta

from signoff._core.errors import Invalid
from signoff._core.records import Action, Decision, Finding, Record, ReviewKind, ReviewStatus, Stage
from signoff._core.translatable import either, say
from signoff._core.values import shorten

WEEK = timedelta(days=7)

ACTIONS: dict[ReviewKind, tuple[Action, ...]] = {
    "approval": ("approve", "reject", "respond"),
    "verification": ("approve", "reject", "respond", "retry"),
    "sample": ("approve", "reject", "respond"),
    "question": ("reject", "respond"),
    "outcome": ("reject", "respond", "retry"),
}

CLOSES_AS: dict[Action, ReviewStatus] = {
    "approve": "approved",
    "reject": "rejected",
    "respond": "answered",
    "retry": "retried",
}


@dataclass(frozen=True)
class Actor:
    """The person behind a decision. A caller with access to the database counts as an admin."""

    name: str
    admin: bool = True
    via: str = "python"


class Escalation(Record):
    """From `after` on, the group `to` may decide in place of `groups`. None is every group."""

    after: timedelta
    to: str
    groups: list[str] | None = None


class ReviewRequirements(Record):
    """What a review asks for, and why."""

    findings: list[Finding]
    stages: list[Stage]
    timeout: timedelta | None = WEEK
    valid_for: timedelta = WEEK
    remind_after: timedelta | None = None
    escalations: list[Escalation] = []
    policy: str | None = None
    """The policy of the process that asked, if the store's was another by then."""

    def escalation(self, stage: int) -> Escalation | None:
        """The first that comes for a stage. One rule's escalation never opens another's stage."""
        current = self.stages[stage - 1]
        fitting = [
            each
            for each in self.escalations
            if each.groups is None or current.reviewers in each.groups
        ]
        return min(fitting, key=lambda each: each.after, default=None)


def check_action(kind: ReviewKind, action: Action, edits: bool) -> None:
    if action not in ACTIONS[kind]:
        raise Invalid(
            say(
                "A review of kind {kind} does not take {action}. Use {actions}.",
                kind=kind,
                action=action,
                actions=either(ACTIONS[kind]),
            )
        )
    if not edits or lets_run(kind, action):
        return
    if "retry" in ACTIONS[kind]:
        cure = say("Use respond to give another result, or retry to run it with other arguments.")
    else:
        cure = say("Use respond to give another result.")
    raise Invalid(
        say(
            "The call under this {kind} review has already run, so approve takes no arguments. "
            "{cure}",
            kind=kind,
            cure=cure,
        )
    )


def lets_run(kind: ReviewKind, action: Action) -> bool:
    """Whether this answer is consent for the call to start."""
    return action == "retry" or (kind, action) == ("approval", "approve")


def consent_to(kind: ReviewKind) -> Action:
    """The answer that a review's stages collect, or for a question the one that it wants."""
    return "retry" if kind == "outcome" else "respond" if kind == "question" else "approve"


def needs_stages(kind: ReviewKind, action: Action) -> bool:
    """Whether this answer takes every stage's quorum. Any other closes the review at once.

    The retry of a verification closes it too: the stages of the call follow in an approval.
    """
    return action == "approve" or (kind, action) == ("outcome", "retry")


def standing(decisions: Iterable[Decision], action: Action) -> list[Decision]:
    return [decision for decision in decisions if decision.action == action and not decision.void]


def audience_mark(group: str | None) -> str:
    """How a group stands in a review's audience. No name holds a control character."""
    return f"\t{group or ''}\n"


def widen_audience(audience: str, groups: Iterable[str | None]) -> str:
    """Add groups to those who see a review. None is every reviewer."""
    marks = dict.fromkeys(map(audience_mark, groups))
    return audience + "".join(mark for mark in marks if mark not in audience)


def merge(stages: Iterable[Stage]) -> list[Stage]:
    """One stage for each group, at its highest quorum, in order of first appearance."""
    merged: dict[tuple[str | None, str | None], Stage] = {}
    for stage in stages:
        first = merged.setdefault((stage.reviewers, stage.via), stage)
        if first.quorum != "all" and (stage.quorum == "all" or stage.quorum > first.quorum):
            merged[stage.reviewers, stage.via] = stage
    # A group's approval is also somebody's approval, so "anyone" asks for nothing more.
    return [stage for stage in merged.values() if stage != Stage()] or [Stage()]


def after_edit(
    old: ReviewRequirements, new: ReviewRequirements | None, stage: int, kind: ReviewKind
) -> ReviewRequirements:
    """The terms of a review whose arguments were edited in `stage`. `new` is the policy's word."""
    # Where no rule asks for the new arguments, the editor's own approval is enough. An outside
    # system's stage stays, as nobody here can give that approval.
    here = old.stages[stage - 1]
    stages = new.stages if new else [here if here.via else Stage(reviewers=here.reviewers)]
    if new is None or kind == "outcome":
        return old.model_copy(update={"stages": stages})
    return new


def kept_goal(goal: str | None) -> str | None:
    """As much of its run's goal as a review keeps in its `message`."""
    return goal and shorten(goal, 1000)
