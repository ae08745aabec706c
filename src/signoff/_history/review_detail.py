"""All that a person needs to judge one review or one run, read in one snapshot."""

from dataclasses import dataclass
from typing import Literal

from signoff._accounts import access, people
from signoff._core import reviewing
from signoff._core.people import Caller
from signoff._core.records import Action, Event, Review, Run
from signoff._core.reviewing import Actor
from signoff._core.state import ReviewRow, RunState
from signoff._history.queries import HistoryQueries
from signoff._reviews import eligibility, liveness, reviews
from signoff._runs import views
from signoff._store import find, policies
from signoff._store.transaction import Tx

_STEPS_BEFORE, _STEPS_AFTER = 30, 10


@dataclass(frozen=True)
class Window:
    """How many of a run's steps lie before and after those that were read."""

    earlier: int
    later: int


@dataclass(frozen=True)
class Rights:
    """The answers that a person may give now. `obstacle` is why not their consent."""

    actions: list[Action]
    edits: bool
    obstacle: str | None


@dataclass(frozen=True)
class ReviewDetail:
    review: Review
    run: Run
    """With the steps of `window` alone."""
    window: Window
    events: list[Event]
    rights: Rights
    waiting_for: list[str]
    candidates: list[str]
    """To whom this person could assign it."""
    unstaffed: Literal["no value", "no members"] | None
    """Why it has fallen to the admins, if it has."""


def of_review(tx: Tx, caller: Caller, id: str) -> ReviewDetail:
    access.see_review(tx, caller, id)
    row = find.review(tx, id)
    run = find.run(tx, row.run_id, lock=False)
    shown, window = excerpt(tx, run, row.step - _STEPS_BEFORE, row.step + _STEPS_AFTER)
    own, pending = rights(tx, caller, row), row.status == "pending"
    assigns = pending and (own.actions or caller.role == "admin")
    return ReviewDetail(
        review=reviews.view_with_similar_cases(tx, row, caller),
        run=shown,
        window=window,
        events=_own_events(tx.events.of_step(run.id, row.step), id),
        rights=own,
        waiting_for=eligibility.responsible(tx, run, row) if pending else [],
        candidates=_candidates(tx, run, row) if assigns else [],
        unstaffed=_why_unstaffed(tx, row),
    )


def rights(tx: Tx, caller: Caller, row: ReviewRow) -> Rights:
    if row.status != "pending":
        return Rights([], False, None)
    if not caller.acts:
        return Rights([], False, "auditor")
    run, by = find.run(tx, row.run_id, lock=False), caller.actor
    offered = reviewing.ACTIONS[row.kind]
    if row.kind == "outcome" and liveness.living_holder(tx, find.step(tx, run.id, row.step)):
        offered = tuple(action for action in offered if action != "retry")
    seats = {action: eligibility.check(tx, run, row, by, action) for action in offered}
    edits = any(
        reviewing.lets_run(row.kind, action)
        and not eligibility.check(tx, run, row, by, action, edits=True).obstacle
        for action in offered
    )
    obstacle = next((seat.obstacle for seat in seats.values() if seat.obstacle), None)
    return Rights([action for action in offered if not seats[action].obstacle], edits, obstacle)


def excerpt(tx: Tx, run: RunState, first: int, last: int) -> tuple[Run, Window]:
    first, last = max(first, 1), min(last, run.steps)
    shown = views.run(tx, run, HistoryQueries(tx.reader).steps(run.id, first, last), [])
    # A message may hold the arguments of a call that is not among these steps.
    hidden = {"secrets": _secrets_of(tx, run.id)}
    steps = [step.model_copy(update=hidden) if step.message else step for step in shown.steps]
    return shown.model_copy(update={"steps": steps}), Window(first - 1, run.steps - last)


def _candidates(tx: Tx, run: RunState, row: ReviewRow) -> list[str]:
    if people.members(tx, row.reviewers):
        return eligibility.available(tx, run, row, row.reviewers)
    # It is open to every reviewer, or has fallen to the admins.
    out = {*people.barred(tx), *people.away(tx)}
    able = (Actor(user.id, admin=user.role == "admin") for user in people.accounts(tx).values())
    return [
        each.name
        for each in able
        if each.name not in out and not eligibility.check(tx, run, row, each).obstacle
    ]


def _why_unstaffed(tx: Tx, row: ReviewRow) -> Literal["no value", "no members"] | None:
    if not row.reviewers or row.via or row.for_requester or people.members(tx, row.reviewers):
        return None
    return "no value" if policies.current(tx).template(row.reviewers) else "no members"


def _secrets_of(tx: Tx, run_id: str) -> list[str]:
    tools = [None, *HistoryQueries(tx.reader).tools_called(run_id)]
    return sorted({name for tool in tools for name in policies.secret_names(tx, tool)})


def _own_events(of_step: list[Event], id: str) -> list[Event]:
    """A review's events, and what became of its call up to the next review of that call."""
    own: list[Event] = []
    latest = None
    for event in of_step:
        latest = event.review_id if event.type == "review.opened" else latest
        if (event.review_id or latest) == id:
            own.append(event)
    return own
