"""What the inbox shows of runs: their list, one run with its tree, and the audit log."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

from signoff._accounts import access
from signoff._core import images
from signoff._core.calls import ToolSpec
from signoff._core.errors import Invalid, NotFound
from signoff._core.people import Caller
from signoff._core.queues import EventsView, RunsView
from signoff._core.records import Effect, Event, Review, Run, Step
from signoff._core.translatable import say
from signoff._history import review_detail
from signoff._history.queries import HistoryQueries
from signoff._history.review_detail import Window
from signoff._reviews import queues, reviews, said_since
from signoff._reviews.queues import PAGE
from signoff._runs import rewinding, steering, toolsets, views
from signoff._runs.hold_queries import HoldEvents
from signoff._runs.holds import Holds
from signoff._store import find, policies
from signoff._store.transaction import Tx

_STEPS = 100


@dataclass(frozen=True)
class Branch:
    """A run in a tree. One that the person may not open shows its agent and status alone."""

    run: Run
    seen: bool
    children: list[Branch]


@dataclass(frozen=True)
class RunDetail:
    run: Run
    """With the steps of `window` alone."""
    window: Window
    tree: Branch
    pending: list[Review]
    """Its own and its sub-agents', as far as the person may see them."""
    hidden: int
    """How many more wait, for other groups."""
    events: list[Event]
    change_count: int
    """A number that grows whenever anything happens in a run or below it."""
    can_rewind: bool
    takes_goal: bool
    is_code: bool


@dataclass(frozen=True)
class Rewind:
    """What a rewind to `step` would come to."""

    step: Step
    standing: list[Effect]
    tool: ToolSpec | None
    """What would be called in its place. None if the step is not a tool's call."""
    secrets: list[str]
    tools: list[str]


def runs(tx: Tx, caller: Caller, view: RunsView) -> tuple[list[Run], int | None]:
    """The newest runs, without their steps, and where the next page begins."""
    rows = HistoryQueries(tx.reader).runs(caller, view, PAGE + 1)
    more = rows[PAGE - 1].seq if len(rows) > PAGE else None
    return [views.run(tx, row, [], []) for row in rows[:PAGE]], more


def image(tx: Tx, caller: Caller, id: str, step: int, number: int) -> images.Picture:
    """One image of a message, counted from 1."""
    access.see_run(tx, caller, id)
    return _picture(images.of(find.step(tx, id, step).message or {}), number)


def later_image(tx: Tx, caller: Caller, review_id: str, id: str, number: int) -> images.Picture:
    """One that was sent while a review waited. Its reviewers may not see the rest of that run."""
    access.see_review(tx, caller, review_id)
    return _picture(said_since.images_of(tx, find.review(tx, review_id), id), number)


def _picture(urls: list[str], number: int) -> images.Picture:
    if 1 <= number <= len(urls):
        with suppress(Invalid):
            return images.picture(urls[number - 1])
    raise NotFound(say("This run has no such image."))


def agent_hold(tx: Tx, agent: str) -> Holds:
    if not tx.runs.is_agent_held(agent):
        return Holds()
    return Holds(agent=agent, agent_event=HoldEvents(tx.reader).of_agent(agent))


def of_run(tx: Tx, caller: Caller, id: str, before: int | None = None) -> RunDetail:
    access.see_run(tx, caller, id)
    row = find.run(tx, id, lock=False)
    last = min(before - 1, row.steps) if before else row.steps
    run, window = review_detail.excerpt(tx, row, last - _STEPS + 1, last)
    tree = [each.id for each in find.tree(tx, id, lock=False)]
    waiting = [
        review for each in tree for review in HistoryQueries(tx.reader).pending_reviews(each, PAGE)
    ][:PAGE]
    pending = [reviews.view(tx, each) for each in queues.among(tx, caller, waiting)]
    return RunDetail(
        run=run,
        window=window,
        tree=_tree(tx, caller, id),
        pending=pending,
        hidden=len(waiting) - len(pending),
        events=HistoryQueries(tx.reader).steering(id, PAGE),
        change_count=change_count(tx, caller, id),
        can_rewind=rewinding.obstacle(tx, row) is None,
        takes_goal=steering.goal_obstacle(row) is None,
        is_code=steering.is_code(row),
    )


def change_count(tx: Tx, caller: Caller, id: str) -> int:
    """A number that grows whenever anything happens in a run or below it."""
    access.see_run(tx, caller, id)
    return sum(each.events for each in find.tree(tx, id, lock=False))


def rewind(tx: Tx, id: str, number: int, tool: str | None) -> Rewind:
    run, target = find.run(tx, id, lock=False), find.step(tx, id, number)
    rewinding.check_step(tx, target)
    step, standing = views.step(tx, target), rewinding.effects_after(tx, run, target)
    if target.kind != "call" or (spec := tx.tools.get(target.tool_id)).question:
        return Rewind(step, standing, None, step.secrets, [])
    names = sorted({*toolsets.of(tx, run), spec.name})
    if tool and tool != spec.name:
        spec = toolsets.named(tx, run, tool)
    return Rewind(step, standing, spec, [*step.secrets, *policies.secret_names(tx, spec.id)], names)


def events(
    tx: Tx, view: EventsView, since: datetime | None, until: datetime | None
) -> tuple[list[Event], int | None]:
    """The newest events that match, and where the next page begins."""
    if view.review and not view.run:  # Events are indexed by their run.
        view = view.replace(run=tx.reviews.run_of(view.review))
    found = HistoryQueries(tx.reader).search_events(view, since, until, PAGE + 1)
    return found[:PAGE], found[PAGE - 1].id if len(found) > PAGE else None


def _tree(tx: Tx, caller: Caller, id: str) -> Branch:
    family = find.family(tx, id, lock=False)
    seen = HistoryQueries(tx.reader).runs_seen(caller, [row.id for row in family])
    branches = {row.id: Branch(views.run(tx, row, [], []), row.id in seen, []) for row in family}
    tenants = {None, *(row.tenant for row in family if row.id in seen)}
    for row in family[1:]:
        if row.tenant in tenants:
            branches[str(row.parent_id)].children.append(branches[row.id])
    return branches[family[0].id]
