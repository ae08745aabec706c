"""The rules of a review: which decisions it accepts, and which stages it needs."""

from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal

from signoff._core.errors import Invalid
from signoff._core.records import Action, Decision, Finding, Record, ReviewKind, ReviewStatus, Stage
from signoff._core.translatable import either, say
from signoff._core.values import shorten

Side = Literal["staff", "requester", "either"]

WEEK = timedelta(days=7)
REQUESTER = "requester"
"""As `reviewers`, it means the run's `requested_by`, unless the policy has a group of that name."""
REQUESTER_STAGE = Stage(reviewers=REQUESTER, requester=True)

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
    side: Side = "staff"
    """Whose name it is. A customer may have the same name as a member of staff.

    Only a caller with access to the database can speak for either.
    """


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
    """The id of the asking process's own policy, if the store had a different one by then."""

    def escalation(self, stage: int) -> Escalation | None:
        """The earliest escalation for a stage. A rule escalates only its own stages."""
        current = self.stages[stage - 1]
        if current.requester:
            return None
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
    """Whether this decision allows the call to start."""
    return action == "retry" or (kind, action) == ("approval", "approve")


def consent_to(kind: ReviewKind) -> Action:
    """The action that a review's stages collect. For a question, that is `respond`."""
    return "retry" if kind == "outcome" else "respond" if kind == "question" else "approve"


def needs_stages(kind: ReviewKind, action: Action) -> bool:
    """Whether this action needs every stage's quorum. Any other closes the review at once.

    A retry closes a verification at once too. The call's stages then follow in a new approval.
    """
    return action == "approve" or (kind, action) == ("outcome", "retry")


def standing(decisions: Iterable[Decision], action: Action) -> list[Decision]:
    """The decisions with this action that no later edit has made void."""
    return [decision for decision in decisions if decision.action == action and not decision.void]


def timed_from(opened: datetime, decisions: Sequence[Decision]) -> datetime:
    """When reminders and escalations count from. A wait for the requester is not the staff's."""
    return max(decisions[0].at, opened) if decisions and decisions[0].requester else opened


def audience_mark(group: str | None) -> str:
    """How a group is written in a review's `audience`. Names cannot contain these delimiters."""
    return f"\t{group or ''}\n"


def widen_audience(audience: str, groups: Iterable[str | None]) -> str:
    """Add groups to those who see a review. None is every reviewer."""
    marks = dict.fromkeys(map(audience_mark, groups))
    return audience + "".join(mark for mark in marks if mark not in audience)


def stage_of(reviewers: str | None, groups: Container[str]) -> Stage:
    """The stage that a `reviewers` setting means, under a policy that declares these groups."""
    is_requester = (reviewers or "").lower() == REQUESTER and reviewers not in groups
    return REQUESTER_STAGE if is_requester else Stage(reviewers=reviewers)


def of_staff(stages: Iterable[Stage]) -> list[Stage]:
    """The stages for judging a call that has started. The requester has no say in that."""
    return [stage for stage in stages if not stage.requester] or [Stage()]


def merge(stages: Iterable[Stage]) -> list[Stage]:
    """One stage for each group, at its highest quorum, in order of first appearance."""
    merged: dict[tuple[str | None, str | None, bool], Stage] = {}
    for stage in stages:
        key = stage.reviewers, stage.via, stage.requester
        first = merged.setdefault(key, stage)
        if first.quorum != "all" and (stage.quorum == "all" or stage.quorum > first.quorum):
            merged[key] = stage
    # A group's approval also satisfies a stage that anyone may approve. The requester's does not.
    named = [stage for stage in merged.values() if stage != Stage()]
    return named if any(not stage.requester for stage in named) else [*merged.values()] or [Stage()]


def after_edit(
    old: ReviewRequirements, new: ReviewRequirements | None, stage: int, kind: ReviewKind
) -> ReviewRequirements:
    """A review's requirements after an edit in `stage`. `new` is what the policy now asks for."""
    # Where no rule asks for the new arguments, the editor's own approval is enough. An outside
    # system's stage stays, as nobody here can give that approval.
    here = old.stages[stage - 1]
    stages = new.stages if new else [here if here.via else here.model_copy(update={"quorum": 1})]
    if kind == "outcome":
        stages = of_staff(stages)
    if new is None or kind == "outcome":
        return old.model_copy(update={"stages": stages})
    return new


def kept_goal(goal: str | None) -> str | None:
    """The start of a run's goal, which a review keeps in its `message`."""
    return goal and shorten(goal, 1000)
